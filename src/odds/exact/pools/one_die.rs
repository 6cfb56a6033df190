//! The distribution of a single die: re-rolls as a geometric series, explosions throw by throw.

use super::{additive, geometric_sum};
use crate::odds::die::{ResolvedDie, RethrowRule};
use crate::odds::exact::budget::{
    EngineError, EngineResult, LOOKUP_COST, WorkBudget, multiply_cost,
};
use crate::odds::exact::distribution::{Abort, Distribution, Mass, MassSink};
use crate::odds::exact::engine::Engine;
use crate::odds::exact::polynomial::power_words;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::{Machine, SlotRow};
use crate::program::Value;
use crate::source::Span;

impl<W: Weight> Engine<'_, W> {
    /// For a die whose explosions add to its own face.
    pub(super) fn die_distribution(
        &mut self,
        die: &ResolvedDie,
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        self.fold_throws(die, &[0], span, |_, sum, face| additive::add_rows(sum, &[face.as_int()]))
    }

    /// The distribution of folding `combine` from `start` over each kept throw of one die.
    pub(super) fn fold_throws(
        &mut self,
        die: &ResolvedDie,
        start: &[i64],
        span: Span,
        mut combine: impl FnMut(&mut Machine, &[i64], &Value) -> EngineResult<SlotRow>,
    ) -> EngineResult<Distribution<W>> {
        let explosion = die.explosion.as_ref().map(|(_, rule)| rule);
        let mut throw = throw_weights(die, die.reroll.as_ref(), &mut self.budget)?;
        let (mut finished, mut active) =
            (Distribution::new(start.len()), Distribution::<W>::point_mass(start));
        for further_throws in 0.. {
            let rule = explosion.filter(|rule| rule.limit != Some(further_throws));
            let (mut next, scale) =
                (Distribution::new(start.len()), active.scale().times(&throw.scale));
            for (accumulator, mass) in active.iter() {
                let work = 2 * LOOKUP_COST + multiply_cost(scale.words(), 1);
                self.charge(throw.faces.len(), work, finished.bytes() + next.bytes())?;
                for (face, weight) in &throw.faces {
                    let explodes = rule.is_some_and(|rule| rule.pattern.matches(face));
                    let row = combine(&mut self.machine, accumulator, face)?;
                    if explodes { &mut next } else { &mut finished }
                        .add(&row, Mass(mass, weight, &scale));
                }
            }
            if next.len() == 0 {
                break;
            } else if rule.is_some_and(|rule| rule.limit.is_none()) {
                if W::IS_EXACT {
                    return Err(EngineError::InfiniteSupport(span));
                } else if next.total().to_float(next.scale()) < self.epsilon {
                    finished.abort(
                        Abort::Truncated,
                        None,
                        Mass(&next.total(), &W::ONE, next.scale()),
                    );
                    break;
                }
            }
            (active, throw) = (next, throw_weights(die, None, &mut self.budget)?);
        }
        Ok(finished)
    }
}

/// The faces that a throw can end on after re-rolls, with their weights.
struct ThrowWeights<W> {
    faces: Vec<(Value, W)>,
    scale: W,
}

fn throw_weights<W: Weight>(
    die: &ResolvedDie,
    reroll: Option<&RethrowRule>,
    budget: &mut WorkBudget,
) -> EngineResult<ThrowWeights<W>> {
    budget.spend(die.sides, 4 * LOOKUP_COST)?;
    let is_rerolled = |face: &Value| reroll.is_some_and(|rule| rule.pattern.matches(face));
    let rerolled = die.faces().filter(is_rerolled).count();
    let (kept_weight, rerolled_weight, scale) = match reroll.and_then(|rule| rule.limit) {
        Some(limit) if rerolled > 0 => {
            let (per_face, one_throw) = W::ratio(1_u8, die.sides);
            let (repeat, _) = W::ratio(rerolled, die.sides);
            WorkBudget::check_memory(power_words(&one_throw, limit as usize), 8 * die.sides)?;
            let (tries, scale) =
                geometric_sum(&repeat, &one_throw, limit.saturating_add(1), budget)?;
            let last = repeat.power(limit as usize).times(&per_face);
            (tries.times(&per_face), Some(last), scale.times(&one_throw))
        }
        _ => {
            let (per_face, scale) = W::ratio(1_u8, die.sides - rerolled);
            (per_face, None, scale)
        }
    };
    let faces = die.faces().filter_map(|face| {
        let mass = if is_rerolled(&face) { rerolled_weight.clone()? } else { kept_weight.clone() };
        Some((face, mass))
    });
    Ok(ThrowWeights { faces: faces.collect(), scale })
}
