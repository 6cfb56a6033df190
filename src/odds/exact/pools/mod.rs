//! The joint distribution of a pool's statistics: selects an algorithm that avoids enumeration.
//!
//! Each algorithm takes one die's distribution. With fractions it returns weights over that die's
//! scale to the power of the number of dice; with floats they need only be proportional.

mod additive;
mod beats;
mod by_face;
mod decks;
mod multinomial;
mod one_die;
mod top_sum;

use std::rc::Rc;

use super::budget::{EngineError, EngineResult, WorkBudget, multiply_cost};
use super::distribution::{Abort, Distribution, MassSink};
use super::engine::Engine;
use super::polynomial::power_words;
use super::weight::Weight;
use crate::odds::die::ResolvedDie;
use crate::odds::plan::{
    Aggregate, CallSite, FaceSource, KernelKind, PoolSpec, PoolView, Repr, SlotRow, SpannedFault,
    Statistic,
};
use crate::program::{Explosion, Value};
use crate::source::Span;
use multinomial::Multinomial;

/// One of a pool's dice.
enum PoolMember<W> {
    /// The distribution of its face, in ascending order.
    Fixed(Distribution<W>),
    /// A die whose explosions add dice to the pool.
    Growing(ResolvedDie),
}

impl<W: Weight> Engine<'_, W> {
    pub fn evaluate_pool(
        &mut self,
        pool: &PoolSpec<CallSite>,
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        let statistics = self.resolve_statistics(pool);
        if let FaceSource::Deck(deck) = pool.face_source {
            return self.evaluate_draw(pool, &self.machine.value(deck), &statistics, span);
        }
        let (count, repr) = (self.machine.get(pool.count.register) as usize, pool.face_repr);
        let is_additive = statistics.iter().all(Statistic::is_additive);
        match self.resolve_member(pool, statistics.len(), span)? {
            PoolMember::Fixed(die) if is_additive => {
                let die = self.contribution_distribution(&die, repr, &statistics);
                self.repeat_die(&die, count, statistics.len(), |engine| {
                    engine.additive_statistics(&die, count)
                })
            }
            PoolMember::Fixed(die) => self.repeat_die(&die, count, statistics.len(), |engine| {
                engine.order_statistics(&die, count, repr, &statistics)
            }),
            PoolMember::Growing(die) if is_additive => {
                let start = SlotRow::from_elem(0, statistics.len());
                let die = self.fold_throws(&die, &start, span, |_, sums, face| {
                    additive::add_rows(sums, &contributions(&statistics, face))
                })?;
                self.repeat_die(&die, count, statistics.len(), |engine| {
                    engine.additive_statistics(&die, count)
                })
            }
            PoolMember::Growing(die) => {
                let hands = self.exploded_pools(&die, count, highest_needed(&statistics), span)?;
                self.evaluate_statistics(&hands, repr, &statistics)
            }
        }
    }

    /// A call's distribution in chunks, if it is several counts of many plain dice.
    #[inline]
    pub fn chunked_multinomial(&mut self, site: &CallSite) -> EngineResult<Option<Multinomial<W>>> {
        // A memoised distribution is kept whole, unless it would be too large.
        let min_dice = if site.should_memoise { 2000 } else { 64 };
        let kernel = &self.code.kernels[site.kernel];
        let KernelKind::Pool(pool @ PoolSpec { face_source: FaceSource::Dice(_), .. }) =
            &kernel.kind
        else {
            return Ok(None);
        };
        let count = self.machine.get(pool.count.register);
        if count < min_dice
            || pool.statistics.len() < 2
            || !pool.statistics.iter().all(Statistic::is_additive)
        {
            return Ok(None);
        }
        let PoolMember::Fixed(die) = self.resolve_member(pool, kernel.width, kernel.span)? else {
            return Ok(None);
        };
        let die =
            self.contribution_distribution(&die, pool.face_repr, &self.resolve_statistics(pool));
        additive::check_overflow(&die, count as usize)?;
        let is_suitable = Multinomial::is_suitable(&die) && !die.may_abort();
        is_suitable.then(|| Multinomial::new(die, count as usize, &mut self.budget)).transpose()
    }

    fn resolve_statistics(&self, pool: &PoolSpec<CallSite>) -> Vec<Statistic<Value>> {
        pool.statistics
            .iter()
            .map(|statistic| statistic.map(|var| self.machine.value(*var)))
            .collect()
    }

    /// The distribution of what one die adds to each statistic.
    fn contribution_distribution(
        &self,
        die: &Distribution<W>,
        repr: Repr,
        statistics: &[Statistic<Value>],
    ) -> Distribution<W> {
        die.map_rows(statistics.len(), |face| {
            let face = face.first().map(|face| self.machine.interner.decode(repr, *face));
            face.map(|face| contributions(statistics, &face)).unwrap_or_default()
        })
    }

    /// `wanted` is the number of statistics; with none, only failure matters.
    fn resolve_member(
        &mut self,
        pool: &PoolSpec<CallSite>,
        wanted: usize,
        span: Span,
    ) -> EngineResult<PoolMember<W>> {
        let is_unused = self.machine.get(pool.count.register) == 0;
        let die = match &pool.face_source {
            FaceSource::Repeats(item) if !is_unused => {
                let faces = Rc::unwrap_or_clone(self.distribution(item)?);
                return Ok(PoolMember::Fixed(self.sort_faces(faces, pool.face_repr)));
            }
            FaceSource::Dice(dice) => ResolvedDie::new(&dice.map(|var| self.machine.value(*var))),
            _ => return Ok(PoolMember::Fixed(Distribution::new(1))),
        };
        Ok(match die {
            // An invalid die fails even when the count is zero.
            Err(fault) => PoolMember::Fixed(Distribution::aborted(
                1,
                Abort::Failed,
                Some(SpannedFault { fault, span }),
            )),
            Ok(_) if is_unused => PoolMember::Fixed(Distribution::new(1)),
            Ok(_) if wanted == 0 => PoolMember::Fixed(Distribution::point_mass(&[])),
            Ok(die) if matches!(die.explosion, Some((Explosion::Extra, _))) => {
                PoolMember::Growing(die)
            }
            Ok(die) => PoolMember::Fixed(self.die_distribution(&die, span)?.into_sorted()),
        })
    }

    fn sort_faces(&self, faces: Distribution<W>, repr: Repr) -> Distribution<W> {
        let mut order: Vec<_> = (0..faces.len()).collect();
        let value = |face: &i64| self.machine.interner.decode(repr, *face);
        order.sort_by_cached_key(|&position| faces.rows.get(position).first().map(value));
        faces.select_rows(order)
    }

    /// Normalises `method`'s result for `count` of this die, and adds the mass of any die aborting.
    fn repeat_die(
        &mut self,
        die: &Distribution<W>,
        count: usize,
        width: usize,
        method: impl FnOnce(&mut Self) -> EngineResult<Distribution<W>>,
    ) -> EngineResult<Distribution<W>> {
        if die.len() == 0 && die.may_abort() {
            return Ok(die.map_rows(width, <[i64]>::to_vec));
        }
        let words = power_words(die.scale(), count);
        self.budget.spend(1, multiply_cost(words, words))?;
        let mut distribution = method(self)?;
        distribution.masses.scale = die.scale().power(count);
        let survival = if die.may_abort() { die.total() } else { die.scale().clone() };
        if !W::IS_EXACT && distribution.total() != W::ZERO {
            let correction = survival.power(count).divide(&distribution.total()).0;
            distribution
                .weights_mut()
                .iter_mut()
                .for_each(|weight| *weight = weight.times(&correction));
        }
        if die.may_abort() {
            let (tries, scale) =
                geometric_sum(&survival, die.scale(), count as u64, &mut self.budget)?;
            die.propagate_aborts(&mut distribution, &tries, &scale);
        }
        Ok(distribution)
    }

    /// Statistics that depend on which dice are highest, or that list the dice.
    fn order_statistics(
        &mut self,
        die: &Distribution<W>,
        count: usize,
        repr: Repr,
        statistics: &[Statistic<Value>],
    ) -> EngineResult<Distribution<W>> {
        if statistics.iter().any(|statistic| statistic.aggregate == Aggregate::Sum) {
            additive::check_overflow(die, count)?;
        }
        if let Some(distribution) = top_sum::top_sum(die, count, statistics, &mut self.budget)? {
            return Ok(distribution);
        }
        self.by_face(&by_face::FaceSet::Dice(die), count, repr, statistics)
    }

    /// The distribution of sorted pools of growing dice, each limited to its `kept` highest.
    fn exploded_pools(
        &mut self,
        die: &ResolvedDie,
        count: usize,
        kept: usize,
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        let empty = [self.machine.interner.encode(Repr::Interned, &Value::pool(Vec::new()))];
        let one = self.fold_throws(die, &empty, span, |machine, hand, face| {
            Ok(by_face::insert_faces(machine, hand[0], std::slice::from_ref(face), kept))
        })?;
        self.fold_dice(Distribution::point_mass(&empty), &one, count, |machine, hand, more| {
            let more = machine.interner.decode(Repr::Interned, more[0]);
            Ok(by_face::insert_faces(machine, hand[0], more.items(), kept))
        })
    }

    /// Maps a distribution of whole pools to that of their statistics.
    fn evaluate_statistics(
        &mut self,
        hands: &Distribution<W>,
        repr: Repr,
        statistics: &[Statistic<Value>],
    ) -> EngineResult<Distribution<W>> {
        let (interner, mut scratch, mut overflows) =
            (&mut self.machine.interner, Vec::new(), false);
        let distribution = hands.map_rows(statistics.len(), |hand| {
            let hand = interner.decode(Repr::Interned, hand[0]);
            let faces: Vec<_> =
                hand.items().iter().map(|face| interner.encode(repr, face)).collect();
            let statistic_values =
                statistics.iter().map(|x| x.evaluate(&faces, repr, interner, &mut scratch));
            statistic_values
                .inspect(|statistic_value| overflows |= statistic_value.is_none())
                .map(Option::unwrap_or_default)
                .collect::<SlotRow>()
        });
        WorkBudget::check_memory(distribution.bytes() + interner.bytes(), 1)?;
        if overflows { Err(EngineError::OverBudget) } else { Ok(distribution) }
    }
}

fn contributions(statistics: &[Statistic<Value>], face: &Value) -> SlotRow {
    statistics.iter().map(|statistic| statistic.contribution(face)).collect()
}

/// How many of the highest dice these statistics can see.
fn highest_needed(statistics: &[Statistic<Value>]) -> usize {
    let seen = statistics.iter().map(|statistic| match statistic.views.first() {
        Some(PoolView::Rank { count, from_top: true, keeps: true }) => count.as_int() as usize,
        _ => usize::MAX,
    });
    seen.max().unwrap_or_default()
}

/// The geometric series `1 + p + … + p^(terms - 1)`, as a weight and a scale.
fn geometric_sum<W: Weight>(
    weight: &W,
    scale: &W,
    terms: u64,
    budget: &mut WorkBudget,
) -> EngineResult<(W, W)> {
    let (mut sum, mut sum_scale) = (W::ONE, W::ONE);
    for _ in 1..terms {
        budget.spend(3, multiply_cost(sum_scale.words(), scale.words()))?;
        sum_scale = sum_scale.times(scale);
        let mut longer = sum_scale.clone();
        longer.add_product(&sum, weight);
        if !W::IS_EXACT && longer == sum {
            break;
        }
        sum = longer;
    }
    Ok((sum, sum_scale))
}

/// For each position, the sum of the weights strictly before it.
fn prefix_sums<W: Weight>(weights: &[W]) -> Vec<W> {
    let mut sum = W::ZERO;
    let below = weights.iter().map(|weight| {
        let below = sum.clone();
        sum.add(weight);
        below
    });
    below.collect()
}
