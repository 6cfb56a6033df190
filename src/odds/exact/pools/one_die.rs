//! The distribution of a single die: re-rolls as a geometric series, explosions throw by throw.

use super::geometric_sum;
use crate::odds::die::{ResolvedDie, RethrowRule};
use crate::odds::exact::prelude::*;
use crate::odds::plan::SlotRow;
use crate::program::Value;
use crate::source::Span;

impl<W: Weight> Engine<'_, W> {
    /// The distribution of folding `combine` from `start` over each kept throw of one die.
    pub(super) fn fold_throws(
        &mut self,
        die: &ResolvedDie,
        start: &[i64],
        span: Span,
        mut combine: impl FnMut(&[i64], &Value) -> Result<SlotRow>,
    ) -> Evaluated<W> {
        let explosion = die.explosion.as_ref().map(|(_, rule)| rule);
        let (mut faces, mut throw_scale) =
            throw_weights(die, die.reroll.as_ref(), &mut self.budget)?;
        let mut finished = Distribution::new(start.len());
        let mut active = Distribution::<W>::point_mass(start);
        let exploding = explosion.map(|x| die.faces().filter(|y| x.pattern.matches(y)).count());
        let explodes_with = exploding.unwrap_or(0) as f64 / die.sides as f64;
        for further_throws in 0.. {
            let rule = explosion.filter(|rule| rule.limit != Some(further_throws));
            let (mut next, scale) =
                (Distribution::new(start.len()), active.scale().times(&throw_scale));
            for (accumulator, mass) in active.iter() {
                let work = 2 * LOOKUP_COST + multiply_cost(scale.words(), 1);
                self.charge(faces.len(), work, finished.bytes() + next.bytes())?;
                for (face, weight) in &faces {
                    self.budget.progress(work)?;
                    let explodes = rule.is_some_and(|rule| rule.pattern.matches(face));
                    let row = combine(accumulator, face)?;
                    let target = if explodes { &mut next } else { &mut finished };
                    target.add(&row, Mass(mass, weight, &scale));
                }
            }
            if next.len() == 0 {
                break;
            } else if rule.is_some_and(|rule| rule.limit.is_none()) {
                if W::IS_EXACT {
                    return Err(EngineError::InfiniteSupport(span));
                } else if next.total().to_float(next.scale()) < self.epsilon
                    && further_throws >= self.reach as u64
                {
                    let tail = next.total();
                    finished.abort(Abort::Truncated, None, Mass(&tail, &W::ONE, next.scale()));
                    break;
                }
            }
            let throws_left = match rule.and_then(|rule| rule.limit) {
                Some(limit) => usize::try_from(limit - further_throws).unwrap_or(usize::MAX),
                None => {
                    let mass = next.total().to_float(next.scale());
                    // One less than it seems, in case of rounding.
                    (libm::log(self.epsilon / mass) / libm::log(explodes_with) - 1.0) as usize
                }
            };
            // A die that goes on has no fewer states after each throw.
            let paths = throws_left.saturating_mul(next.len()).saturating_mul(die.sides);
            self.budget.foresee(if explodes_with > 0.0 { paths } else { 0 }, 2 * LOOKUP_COST)?;
            (active, (faces, throw_scale)) = (next, throw_weights(die, None, &mut self.budget)?);
        }
        Ok(finished)
    }
}

/// The faces that a throw can end on after re-rolls, with their weights, and the scale.
pub fn throw_weights<W: Weight>(
    die: &ResolvedDie,
    reroll: Option<&RethrowRule>,
    budget: &mut Budget,
) -> Result<(Vec<(Value, W)>, W)> {
    budget.spend(die.sides, 4 * LOOKUP_COST)?;
    let is_rerolled = |face: &Value| reroll.is_some_and(|rule| rule.pattern.matches(face));
    let rerolled = die.faces().filter(is_rerolled).count();
    let (kept_weight, rerolled_weight, scale) = match reroll.and_then(|rule| rule.limit) {
        Some(limit) if rerolled > 0 => {
            let throws = limit.min(i32::MAX as u64) as usize;
            let (per_face, one_throw) = W::ratio(1_u8, die.sides);
            let (repeat, _) = W::ratio(rerolled, die.sides);
            Budget::check_memory(power_words(&one_throw, throws), 8 * die.sides)?;
            let (tries, scale) =
                geometric_sum(&repeat, &one_throw, limit.saturating_add(1), budget)?;
            let last = repeat.power(throws).times(&per_face);
            (tries.times(&per_face), Some(last), scale.times(&one_throw))
        }
        _ => {
            let (per_face, scale) = W::ratio(1_u8, die.sides - rerolled);
            (per_face, None, scale)
        }
    };
    let mut faces = Vec::with_capacity(die.sides);
    for face in die.faces() {
        budget.progress(LOOKUP_COST + scale.words())?;
        let weight = if is_rerolled(&face) { rerolled_weight.as_ref() } else { Some(&kept_weight) };
        faces.extend(weight.map(|weight| (face, weight.clone())));
    }
    Ok((faces, scale))
}
