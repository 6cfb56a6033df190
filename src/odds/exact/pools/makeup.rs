//! A pool as so many independent dice of each of a few kinds, which is how it is dealt by face.
//!
//! A pool that grows has this form too. Given how many of its throws explode, those are independent
//! over the exploding faces and the rest over the others, so only the numbers are random.

use super::one_die::throw_weights;
use super::{Pool, PoolDie, Spec, additive, top_sum};
use crate::odds::die::ResolvedDie;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, SlotRow};
use crate::program::Value;
use crate::source::Span;

pub struct Makeup<W> {
    pub kinds: Vec<FaceSet<W>>,
    /// How many dice there are of each kind. It carries the pool's aborts.
    pub counts: Distribution<W>,
}

/// The faces of one kind of die, from low to high.
pub enum FaceSet<W> {
    /// Only the weights' proportions matter.
    Dice(Distribution<W>),
    /// Each card, and how many copies there are.
    Cards(Vec<(i64, usize)>),
}

impl<W> Makeup<W> {
    /// The most dice of one kind that the pool can have.
    pub fn most(&self, kind: usize) -> usize {
        self.counts.rows.iter().map(|row| row[kind] as usize).max().unwrap_or_default()
    }
}

impl<W: Weight> Engine<'_, W> {
    /// Statistics that depend on which dice are highest, or that list the dice.
    pub(super) fn order_statistics(
        &mut self,
        spec: &Spec,
        pool: &Pool,
        span: Span,
    ) -> Evaluated<W> {
        let dice = self.dice_of(spec, span)?;
        if let [(PoolDie::Fixed(die), count)] = &dice[..] {
            check_sums(die, pool, *count)?;
            if let Some(sums) = top_sum::top_sum(die, pool, &mut self.budget)? {
                return self.repeat_die(die, *count, 1, |_| Ok(sums));
            }
        }
        let makeup = self.makeup(dice, pool, span)?;
        self.by_face(&makeup, pool)
    }

    /// Each group's die, and how many are rolled.
    pub(super) fn dice_of(&mut self, spec: &Spec, span: Span) -> Result<Vec<(PoolDie<W>, usize)>> {
        let groups = spec.groups.iter().map(|group| {
            let count = self.machine.get(group.count.register) as usize;
            Ok((self.die_of(group, spec.face_repr, 1, span)?, count))
        });
        groups.collect()
    }

    pub(super) fn makeup(
        &mut self,
        dice: Vec<(PoolDie<W>, usize)>,
        pool: &Pool,
        span: Span,
    ) -> Result<Makeup<W>> {
        let (mut kinds, mut counts) = (Vec::new(), Distribution::point_mass(&[]));
        for (die, count) in dice {
            let more = match die {
                PoolDie::Fixed(die) => {
                    let all = self.repeat_die(&die, count, 1, |_| {
                        let mut all = Distribution::new(1);
                        all.push(&[count as i64], die.total().deferred_power(count));
                        Ok(all)
                    })?;
                    kinds.push(die);
                    all
                }
                PoolDie::Growing(die) => {
                    let throws = self.classify_throws(&die, &mut kinds, span)?;
                    let width = throws.rows.width();
                    self.repeat_die(&throws, count, width, |engine| engine.totals(&throws, count))?
                }
            };
            counts = self.joint(&counts, &more)?;
        }
        let most = counts.rows.iter().map(|row| row.iter().sum::<i64>()).max().unwrap_or_default();
        kinds.iter().try_for_each(|die| check_sums(die, pool, most as usize))?;
        Ok(Makeup { kinds: kinds.into_iter().map(FaceSet::Dice).collect(), counts })
    }

    /// The distribution of two independent rows, side by side.
    pub(super) fn joint(
        &mut self,
        first: &Distribution<W>,
        second: &Distribution<W>,
    ) -> Evaluated<W> {
        let width = first.rows.width() + second.rows.width();
        self.product(first, second, width, |x, y| Ok(x.iter().chain(y).copied().collect()))
    }

    /// Adds the kinds of throw that a growing die makes, and gives how many it makes of each. They
    /// stop or explode, and a first throw differs from the later ones if it may be re-rolled.
    fn classify_throws(
        &mut self,
        die: &ResolvedDie,
        kinds: &mut Vec<Distribution<W>>,
        span: Span,
    ) -> Evaluated<W> {
        let explodes = |face: &Value| die.explosion.iter().any(|(_, x)| x.pattern.matches(face));
        let before = kinds.len();
        for reroll in die.reroll.iter().map(Some).chain([None]) {
            let (faces, scale) = throw_weights::<W>(die, reroll, &mut self.budget)?;
            let mut halves = [(); 2].map(|()| Distribution::<W>::with_scale(1, scale.clone()));
            for (face, weight) in &faces {
                self.budget.progress(LOOKUP_COST + scale.words())?;
                halves[usize::from(explodes(face))]
                    .add(&[face.as_int()], Mass(weight, &W::ONE, &scale));
            }
            for half in halves {
                kinds.push(half.into_sorted(&mut self.budget)?);
            }
        }
        let width = kinds.len() - before;
        self.fold_throws(die, &SlotRow::from_elem(0, width), span, |counts, face| {
            let stopping = if counts.iter().all(|count| *count == 0) { 0 } else { width - 2 };
            let mut counts = SlotRow::from_slice(counts);
            counts[stopping + usize::from(explodes(face))] += 1;
            Ok(counts)
        })
    }
}

fn check_sums<W: Weight>(die: &Distribution<W>, pool: &Pool, count: usize) -> Result {
    let has_sum = pool.statistics.iter().any(|statistic| statistic.aggregate == Aggregate::Sum);
    if has_sum { additive::check_overflow(die, count) } else { Ok(()) }
}
