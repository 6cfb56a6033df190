//! The pairs that one sorted pool wins against another, by dynamic programming over the faces.
//!
//! Going down the faces, the other side places its dice first. Each that pairs with one of ours
//! already placed, and so higher, is a win. For n dice a side this costs O(faces × n⁴).

use super::{PoolMember, prefix_sums};
use crate::odds::exact::budget::{EngineError, EngineResult, WorkBudget, multiply_cost};
use crate::odds::exact::distribution::Distribution;
use crate::odds::exact::engine::Engine;
use crate::odds::exact::polynomial::power_words;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::{CallSite, PoolSpec};
use crate::source::Span;

impl<W: Weight> Engine<'_, W> {
    pub fn evaluate_beats(
        &mut self,
        pools: &[PoolSpec<CallSite>; 2],
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        let [ours, theirs] =
            pools.each_ref().map(|pool| self.machine.get(pool.count.register) as usize);
        if ours == 0 || theirs == 0 {
            return Ok(Distribution::point_mass(&[0]));
        }
        let (PoolMember::Fixed(our_die), PoolMember::Fixed(their_die)) =
            (self.resolve_member(&pools[0], 1, span)?, self.resolve_member(&pools[1], 1, span)?)
        else {
            return Err(EngineError::OverBudget);
        };
        let sides = [BeatsSide::new(&our_die, ours), BeatsSide::new(&their_die, theirs)];
        let wins = pairs_won(&sides, &mut self.budget)?;
        // Only truncation can abort either side, so it does not matter which is rolled first.
        self.repeat_die(&our_die, ours, 1, |_| Ok(wins)).and_then(|wins| {
            let others =
                self.repeat_die(&their_die, theirs, 0, |_| Ok(Distribution::point_mass(&[])))?;
            let mut distribution = wins;
            distribution.masses.scale = distribution.scale().times(others.scale());
            others.propagate_aborts(&mut distribution, &W::ONE, &W::ONE);
            Ok(distribution)
        })
    }
}

struct BeatsSide<'a, W> {
    die: &'a Distribution<W>,
    cumulative: Vec<W>,
    dice: usize,
}

impl<'a, W: Weight> BeatsSide<'a, W> {
    fn new(die: &'a Distribution<W>, dice: usize) -> Self {
        Self { die, cumulative: prefix_sums(die.weights()), dice }
    }

    /// For each number of dice placed, the fewest more that show this face and the weights from there.
    fn splits(&self, face: usize) -> Vec<(usize, Vec<W>)> {
        let weight = &self.die.weights()[face];
        let splits = (0..=self.dice).rev().map(|left| match face {
            0 => (left, vec![weight.deferred_power(left)]),
            _ => (0, W::binomial(&W::ONE, left, weight, self.cumulative[face].deferred_factor())),
        });
        splits.collect()
    }
}

/// For each pair of counts of dice placed, the weight of each possible number of wins.
type WinTable<W> = Vec<Vec<Option<W>>>;

fn pairs_won<W: Weight>(
    sides: &[BeatsSide<W>; 2],
    budget: &mut WorkBudget,
) -> EngineResult<Distribution<W>> {
    let [ours, theirs] = sides.each_ref().map(|side| side.dice);
    let [our_words, their_words] =
        sides.each_ref().map(|side| power_words(side.die.scale(), side.dice));
    let (cells, longest) = ((ours + 1) * (theirs + 1), ours.max(theirs) + 1);
    WorkBudget::check_memory(
        cells * (ours.min(theirs) + 2) + longest * longest,
        8 * (our_words + their_words + 2),
    )?;

    let mut events: Vec<_> =
        (0..2).flat_map(|side| (0..sides[side].die.len()).map(move |face| (side, face))).collect();
    events.sort_by_key(|&(side, face)| (sides[side].die.rows.get(face)[0], side));
    let mut table: WinTable<W> = vec![Vec::new(); cells];
    table[0].push(Some(W::ONE));
    for &(side, face) in events.iter().rev() {
        let (splits, mut next) = (sides[side].splits(face), vec![Vec::new(); cells]);
        for (cell, wins) in table.iter().enumerate().filter(|(_, wins)| !wins.is_empty()) {
            let placed = [cell / (theirs + 1), cell % (theirs + 1)];
            let (fewest, weights) = &splits[placed[side]];
            budget.spend(
                weights.len() * (wins.len() + 4),
                multiply_cost(our_words + their_words, 1),
            )?;
            for (dice, weight) in (*fewest..).zip(weights) {
                let (moved, won) = match side {
                    0 => (dice * (theirs + 1), 0),
                    _ => (dice, dice.min(placed[0].saturating_sub(placed[1]))),
                };
                add_shifted(&mut next[cell + moved], wins, won, weight);
            }
        }
        table = next;
    }
    let mut distribution = Distribution::new(1);
    for (wins, mass) in (0..).zip(table.pop().unwrap_or_default()) {
        mass.into_iter().for_each(|mass| distribution.push(&[wins], mass));
    }
    Ok(distribution)
}

fn add_shifted<W: Weight>(
    sums: &mut Vec<Option<W>>,
    masses: &[Option<W>],
    shift: usize,
    weight: &W,
) {
    if sums.len() < shift + masses.len() {
        sums.resize(shift + masses.len(), None);
    }
    for (sum, mass) in sums[shift..].iter_mut().zip(masses) {
        if let Some(mass) = mass {
            sum.get_or_insert(W::ZERO).add_product(mass, weight);
        }
    }
}
