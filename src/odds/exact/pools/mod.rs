//! The joint distribution of a pool's statistics: selects an algorithm that avoids enumeration.
//!
//! An algorithm for like dice takes one die's distribution. With fractions it returns weights over
//! that die's scale to the power of the number of dice; with floats they need only be proportional.
//!
//! Everything starts from [`one_die`]. Counts and sums are [`additive`] or [`multinomial`], and
//! [`top_sum`] and [`beats`] are special cases. The rest, and [`decks`], go [`by_face`], from a pool's
//! [`makeup`], with a [`face_stack`] for each kind of die and [`accumulators`] for the statistics.

mod accumulators;
mod additive;
mod beats;
mod by_face;
mod decks;
mod face_stack;
mod makeup;
mod multinomial;
mod one_die;
mod small;
mod top_sum;

pub use small::small_pool_distribution;

use super::prelude::*;
use crate::odds::die::{ResolvedDie, check_draw_count};
use crate::odds::plan::{
    CallSite, DiceGroup, FaceSource, KernelKind, PoolSpec, Repr, SlotRow, Statistic,
};
use crate::program::{Explosion, Value};
use crate::source::Span;
use multinomial::Multinomial;

type Spec = PoolSpec<CallSite>;
type Group = DiceGroup<CallSite>;

/// One of a pool's dice.
enum PoolDie<W> {
    /// The distribution of its face, in ascending order.
    Fixed(Distribution<W>),
    /// A die whose explosions add dice to the pool.
    Growing(ResolvedDie),
}

/// A pool's size and the statistics read from it, with their operands evaluated.
struct Pool {
    count: usize,
    repr: Repr,
    statistics: Vec<Statistic<Value>>,
}

impl<W: Weight> Engine<'_, W> {
    #[inline(never)]
    pub fn pool(&mut self, spec: &Spec, span: Span) -> Evaluated<W> {
        let pool = self.resolve_pool(spec);
        if let Some(&DiceGroup { count, face_source: FaceSource::Deck(deck) }) = spec.only_group() {
            let (wanted, deck) = (self.machine.get(count.register), self.machine.value(deck));
            return match check_draw_count(wanted, deck.items().len()) {
                Ok(_) => self.draw(&pool, deck.items()),
                Err(fault) => Ok(Distribution::failed(pool.statistics.len(), fault, span)),
            };
        } else if !pool.is_additive() {
            return self.order_statistics(spec, &pool, span);
        }
        let mut totals = self.group_totals(&spec.groups[0], &pool, span)?;
        for group in &spec.groups[1..] {
            let more = self.group_totals(group, &pool, span)?;
            totals = self.product(&totals, &more, pool.statistics.len(), additive::add_rows)?;
        }
        Ok(totals)
    }

    /// What one group of dice adds to a pool's additive statistics.
    fn group_totals(&mut self, group: &Group, pool: &Pool, span: Span) -> Evaluated<W> {
        let (count, width) =
            (self.machine.get(group.count.register) as usize, pool.statistics.len());
        let die = match self.die_of(group, pool.repr, width, span)? {
            PoolDie::Fixed(die) => self.contributions(&die, pool)?,
            PoolDie::Growing(die) => {
                self.fold_throws(&die, &SlotRow::from_elem(0, width), span, |sums, face| {
                    additive::add_rows(sums, &pool.contribution(face))
                })?
            }
        };
        self.repeat_die(&die, count, width, |engine| engine.totals(&die, count))
    }

    /// A call's distribution in chunks, if it is several counts of many plain dice.
    #[inline]
    pub fn chunked_multinomial(&mut self, site: &CallSite) -> Result<Option<Multinomial<W>>> {
        // A memoised distribution is kept whole, unless it would be too large.
        let min_dice = if site.should_memoise { 2000 } else { 64 };
        let kernel = &self.code.kernels[site.kernel];
        let KernelKind::Pool(spec) = &kernel.kind else { return Ok(None) };
        let Some(group) = spec.only_group() else { return Ok(None) };
        if self.machine.get(group.count.register) < min_dice || spec.statistics.len() < 2 {
            return Ok(None);
        }
        let pool = self.resolve_pool(spec);
        if matches!(group.face_source, FaceSource::Dice(_))
            && pool.is_additive()
            && let PoolDie::Fixed(die) = self.die_of(group, pool.repr, kernel.width, kernel.span)?
        {
            let die = self.contributions(&die, &pool)?;
            additive::check_overflow(&die, pool.count)?;
            if Multinomial::is_suitable(&die) && !die.may_abort() {
                return Multinomial::new(die, pool.count, &mut self.budget).map(Some);
            }
        }
        Ok(None)
    }

    fn resolve_pool(&self, spec: &Spec) -> Pool {
        let statistics = spec.statistics.iter().map(|x| x.map(|var| self.machine.value(*var)));
        let count = spec.groups.iter().map(|x| self.machine.get(x.count.register) as usize).sum();
        Pool { count, repr: spec.face_repr, statistics: statistics.collect() }
    }

    /// The distribution of what one die adds to each statistic.
    fn contributions(&mut self, die: &Distribution<W>, pool: &Pool) -> Evaluated<W> {
        die.map_rows(pool.statistics.len(), &mut self.budget, |face, _| {
            let face = face.first().map(|face| self.machine.interner.decode(pool.repr, *face));
            Ok(face.map(|face| pool.contribution(&face)).unwrap_or_default())
        })
    }

    /// `width` is the number of statistics; with none, only failure matters.
    fn die_of(
        &mut self,
        group: &Group,
        repr: Repr,
        width: usize,
        span: Span,
    ) -> Result<PoolDie<W>> {
        let is_unused = self.machine.get(group.count.register) == 0;
        let die = match &group.face_source {
            FaceSource::Repeats(item) if !is_unused => {
                let (faces, interner) = (self.distribution(item, false)?, &self.machine.interner);
                let face = |x| faces.rows.get(x).first().map(|x| interner.decode(repr, *x));
                let order = self.budget.argsort(0..faces.len(), &|x, y| face(x).cmp(&face(y)))?;
                return Ok(PoolDie::Fixed(faces.select_rows(order, &mut self.budget)?));
            }
            FaceSource::Dice(dice) => ResolvedDie::new(&dice.map(|var| self.machine.value(*var))),
            _ => return Ok(PoolDie::Fixed(Distribution::new(1))),
        };
        Ok(PoolDie::Fixed(match die {
            // An invalid die fails even when the count is zero.
            Err(fault) => Distribution::failed(1, fault, span),
            Ok(_) if is_unused => Distribution::new(1),
            Ok(_) if width == 0 => Distribution::point_mass(&[]),
            Ok(die) if matches!(die.explosion, Some((Explosion::Extra, _))) => {
                return Ok(PoolDie::Growing(die));
            }
            Ok(die) => {
                let add = |sum: &_, x: &Value| additive::add_rows(sum, &[x.as_int()]);
                self.fold_throws(&die, &[0], span, add)?.into_sorted(&mut self.budget)?
            }
        }))
    }

    /// Normalises `method`'s result for `count` of this die, and adds the mass of any die aborting.
    fn repeat_die(
        &mut self,
        die: &Distribution<W>,
        count: usize,
        width: usize,
        method: impl FnOnce(&mut Self) -> Evaluated<W>,
    ) -> Evaluated<W> {
        if die.len() == 0 && die.may_abort() {
            return die.map_rows(width, &mut self.budget, |row, _| Ok(row.into()));
        }
        let words = power_words(die.scale(), count);
        self.budget.spend(1, multiply_cost(words, words))?;
        let mut distribution = method(self)?;
        distribution.masses.scale = die.scale().power(count);
        let survival = if die.may_abort() { die.total() } else { die.scale().clone() };
        if !W::IS_EXACT && distribution.total() != W::ZERO {
            let correction = survival.power(count).divide(&distribution.total()).0;
            let weights = &mut distribution.masses.values[ABORTS.len()..];
            weights.iter_mut().for_each(|x| *x = x.times(&correction));
        }
        if die.may_abort() {
            let (tries, scale) =
                geometric_sum(&survival, die.scale(), count as u64, &mut self.budget)?;
            die.propagate_aborts(&mut distribution, &tries, &scale);
        }
        Ok(distribution)
    }

    /// Maps a distribution of whole pools to that of their statistics.
    fn statistics_of(&mut self, hands: &Distribution<W>, pool: &Pool) -> Evaluated<W> {
        let Pool { repr, ref statistics, .. } = *pool;
        let (interner, mut scratch) = (&mut self.machine.interner, Vec::new());
        let distribution = hands.map_rows(statistics.len(), &mut self.budget, |hand, budget| {
            let hand = interner.decode(Repr::Interned, hand[0]);
            budget.progress(LOOKUP_COST * hand.items().len() * statistics.len())?;
            let faces: Vec<_> = hand.items().iter().map(|x| interner.encode(repr, x)).collect();
            let row = statistics.iter().map(|x| x.evaluate(&faces, repr, interner, &mut scratch));
            // An overflow is left to the sampler, which reports it.
            row.collect::<Option<_>>().ok_or(EngineError::OverBudget)
        })?;
        Budget::check_memory(distribution.bytes() + interner.bytes(), 1)?;
        Ok(distribution)
    }
}

impl Pool {
    fn is_additive(&self) -> bool {
        self.statistics.iter().all(Statistic::is_additive)
    }

    fn contribution(&self, face: &Value) -> SlotRow {
        self.statistics.iter().map(|statistic| statistic.contribution(face)).collect()
    }
}

/// The geometric series `1 + p + … + p^(terms - 1)`, as a weight and a scale.
fn geometric_sum<W: Weight>(p: &W, scale: &W, terms: u64, budget: &mut Budget) -> Result<(W, W)> {
    let (mut sum, mut sum_scale) = (W::ONE, W::ONE);
    for _ in 1..terms {
        budget.spend(3, multiply_cost(sum_scale.words(), scale.words()))?;
        sum_scale = sum_scale.times(scale);
        let mut longer = sum_scale.clone();
        longer.add_product(&sum, p);
        if !W::IS_EXACT && longer == sum {
            break;
        }
        sum = longer;
    }
    Ok((sum, sum_scale))
}

/// Splits dice between one face of a die and the faces below it.
struct DieSplitter<W> {
    faces: Vec<W>,
    /// For each face, the total weight of those before it.
    below: Vec<W>,
}

impl<W: Weight> DieSplitter<W> {
    fn new(faces: Vec<W>) -> Self {
        let (mut sum, mut below) = (W::ZERO, Vec::with_capacity(faces.len()));
        for weight in &faces {
            below.push(sum.clone());
            sum += weight;
        }
        Self { faces, below }
    }

    /// The fewest of these dice that can show this face, and the weights from that number up.
    fn split(&self, face: usize, dice: usize, budget: &mut Budget) -> Result<(usize, Vec<W>)> {
        if face == 0 {
            return Ok((dice, vec![self.faces[0].deferred_power(dice)]));
        }
        let odds = [&self.faces[face], &self.below[face].deferred_factor()];
        Ok((0, W::binomial(&W::ONE, dice, odds, budget)?))
    }
}
