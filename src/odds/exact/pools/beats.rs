//! The pairs that one sorted pool wins against another, by dynamic programming over the faces.
//!
//! Going down the faces, the other side places its dice first. Each that pairs with one of ours
//! already placed, and so higher, is a win. For n dice a side this costs O(faces × n⁴). A lone
//! `beats` between like dice has a dense table here, and any other contest goes to `by_face`.

use super::{DieSplitter, Group, PoolDie};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{CallSite, Contest, PoolSpec, Repr};
use crate::source::Span;

impl<W: Weight> Engine<'_, W> {
    #[inline(never)]
    pub fn beats(&mut self, contest: &Contest<CallSite>, span: Span) -> Evaluated<W> {
        let Contest { pools: specs, winners } = contest;
        if contest.is_lone()
            && let [Some(first), Some(second)] = specs.each_ref().map(PoolSpec::only_group)
        {
            return self.lone_beats([first, second], specs[0].face_repr, span);
        }
        let (pools, mut makeups) =
            (specs.each_ref().map(|spec| self.resolve_pool(spec)), Vec::new());
        for (spec, pool) in specs.iter().zip(&pools) {
            let dice = self.dice_of(spec, span)?;
            makeups.push(self.makeup(dice, pool, span)?);
        }
        self.deal_pools(&[(&makeups[0], &pools[0]), (&makeups[1], &pools[1])], winners, true)
    }

    fn lone_beats(&mut self, [first, second]: [&Group; 2], repr: Repr, span: Span) -> Evaluated<W> {
        let [ours, theirs] = [first, second].map(|x| self.machine.get(x.count.register) as usize);

        if ours == 0 || theirs == 0 {
            return Ok(Distribution::point_mass(&[0]));
        }
        let (PoolDie::Fixed(our_die), PoolDie::Fixed(their_die)) =
            (self.die_of(first, repr, 1, span)?, self.die_of(second, repr, 1, span)?)
        else {
            return Err(EngineError::OverBudget);
        };

        let wins = wins_of([(&our_die, ours), (&their_die, theirs)], &mut self.budget)?;
        // Only truncation can abort either side, so it does not matter which is rolled first.
        let mut wins = self.repeat_die(&our_die, ours, 1, |_| Ok(wins))?;
        let other =
            self.repeat_die(&their_die, theirs, 0, |_| Ok(Distribution::point_mass(&[])))?;
        wins.masses.scale = wins.scale().times(other.scale());
        other.propagate_aborts(&mut wins, &W::ONE, &W::ONE);
        Ok(wins)
    }
}

/// For each pair of counts of dice placed, the weight of each possible number of wins.
type WinTable<W> = Vec<Vec<Option<W>>>;

fn wins_of<W: Weight>(pools: [(&Distribution<W>, usize); 2], budget: &mut Budget) -> Evaluated<W> {
    let (faces, counts) = (pools.map(|pool| pool.0), pools.map(|pool| pool.1));
    let ([ours, theirs], sides) =
        (counts, faces.map(|die| DieSplitter::new(die.weights().to_vec())));
    let words = power_words(faces[0].scale(), ours) + power_words(faces[1].scale(), theirs);
    let (cells, longest) = ((ours + 1).saturating_mul(theirs + 1), ours.max(theirs) + 1);
    let weights = cells.saturating_mul(ours.min(theirs) + 2);
    Budget::check_memory(weights.saturating_add(longest.saturating_mul(longest)), 8 * (words + 2))?;

    let mut events: Vec<_> =
        (0..2).flat_map(|side| (0..faces[side].len()).map(move |face| (side, face))).collect();
    events.sort_by_key(|&(side, face)| (faces[side].rows.get(face)[0], side));
    let mut table: WinTable<W> = vec![Vec::new(); cells];
    table[0].push(Some(W::ONE));
    for (left, &(side, face)) in events.iter().enumerate().rev() {
        let start = budget.spent();
        // Indexed by the number of dice already placed.
        let splits = (0..=counts[side]).rev().map(|left| sides[side].split(face, left, budget));
        let (splits, mut next) = (splits.collect::<Result<Vec<_>>>()?, vec![Vec::new(); cells]);
        for (cell, wins) in table.iter().enumerate().filter(|(_, wins)| !wins.is_empty()) {
            let placed = [cell / (theirs + 1), cell % (theirs + 1)];
            let (fewest, weights) = &splits[placed[side]];
            budget.spend(weights.len() * (wins.len() + 4), multiply_cost(words, 1))?;
            for (dice, weight) in (*fewest..).zip(weights) {
                let (moved, won) = match side {
                    0 => (dice * (theirs + 1), 0),
                    _ => (dice, dice.min(placed[0].saturating_sub(placed[1]))),
                };
                add_shifted(&mut next[cell + moved], wins, won, weight);
            }
        }
        budget.extrapolate(start, left)?;
        table = next;
    }
    let mut distribution = Distribution::new(1);
    for (wins, mass) in (0..).zip(table.pop().unwrap_or_default()) {
        mass.into_iter().for_each(|mass| distribution.push(&[wins], mass));
    }
    Ok(distribution)
}

fn add_shifted<W: Weight>(sums: &mut Vec<Option<W>>, masses: &[Option<W>], shift: usize, by: &W) {
    if sums.len() < shift + masses.len() {
        sums.resize(shift + masses.len(), None);
    }
    for (sum, mass) in sums[shift..].iter_mut().zip(masses) {
        if let Some(mass) = mass {
            sum.get_or_insert(W::ZERO).add_product(mass, by);
        }
    }
}
