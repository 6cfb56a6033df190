//! Any statistics of one pool or two, by dynamic programming over the faces in order.
//!
//! A state is the number of dice remaining of each kind, and each statistic's partial value. It
//! branches on how many dice of one kind show the current face, so the cost is
//! O(faces × states × dice). Two kinds become one once their remaining faces are alike.

use std::ops::Range;

use super::Pool;
use super::accumulators::{Accumulator, Pairing, Target};
use super::face_stack::FaceStack;
use super::makeup::{FaceSet, Makeup};
use super::multinomial::compositions;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, SlotRow, Statistic, VALUE_BYTES};
use crate::program::Value;

/// The layout of a state: the results, the dice remaining of each kind, then working columns.
struct Deal<'a, W> {
    results: usize,
    width: usize,
    kinds: Vec<FaceStack<W>>,
    sides: Vec<Side<'a>>,
    pairings: Vec<Pairing>,
}

/// One pool of a deal.
struct Side<'a> {
    kinds: Range<usize>,
    accumulators: Vec<Accumulator<'a>>,
}

impl<W: Weight> Engine<'_, W> {
    pub(super) fn by_face(&mut self, makeup: &Makeup<W>, pool: &Pool) -> Evaluated<W> {
        let statistics = &pool.statistics;
        // A rank among the dice that match a pattern is known only from the end that is met first.
        let suits = |descends: &bool| !statistics.iter().any(|x| x.ranks_matches(!descends));
        let Some(descends) = [true, false].into_iter().find(suits) else {
            let statistics = vec![Statistic::unfiltered(Aggregate::Sorted)];
            let hands = self.by_face(makeup, &Pool { statistics, ..*pool })?;
            return self.statistics_of(&hands, pool);
        };
        if statistics.contains(&Statistic::unfiltered(Aggregate::Sorted)) {
            check_hands_fit(makeup)?;
        }
        self.deal_pools(&[(makeup, pool)], &[], descends)
    }

    /// The pairs won by each of `winners`, then each pool's other statistics. Each pool's first
    /// statistics select the dice that are paired.
    pub(super) fn deal_pools(
        &mut self,
        pools: &[(&Makeup<W>, &Pool)],
        winners: &[usize],
        descends: bool,
    ) -> Evaluated<W> {
        let mut deal = self.lay_out(pools, winners, descends)?;
        let mut counts = pools[0].0.counts.clone();
        for (makeup, _) in &pools[1..] {
            counts = self.joint(&counts, &makeup.counts)?;
        }
        let (mut states, mut finished) = self.first_states(&mut deal, &counts)?;
        let alike = deal.alike_kinds(&mut self.budget)?;
        while states.len() > 0
            && let Some(face) = deal.next_face(descends)
        {
            for &(from, into, shared) in &alike {
                let [left, other] = [from, into].map(|kind| deal.kinds[kind].faces().len());
                if left == other && (1..=shared).contains(&left) {
                    states = self.merge_kinds(&mut deal, &states, from, into)?;
                }
            }
            let shows_face = |kind: &usize| deal.kinds[*kind].faces().last() == Some(&face);
            // The second pool goes first, since a loser dealt before its winner makes fewer states.
            let mut kinds: Vec<_> = (0..deal.kinds.len()).filter(shows_face).collect();
            while let Some(kind) = kinds.pop() {
                let (start, following) = (self.budget.spent(), kinds.last().copied());
                let next =
                    self.deal_face(&mut deal, (kind, &face, following), &states, &mut finished)?;
                if next.len() >= states.len() {
                    self.budget.extrapolate(start, deal.kinds[kind].faces().len())?;
                }
                states = next;
            }
        }
        counts.propagate_aborts(&mut finished, &W::ONE, &W::ONE);
        Ok(finished)
    }

    fn lay_out<'p>(
        &self,
        pools: &[(&Makeup<W>, &'p Pool)],
        winners: &[usize],
        descends: bool,
    ) -> Result<Deal<'p, W>> {
        let paired = winners.len();
        let results = paired + pools.iter().map(|x| x.1.statistics.len() - paired).sum::<usize>();
        let mut width = results + pools.iter().map(|x| x.0.kinds.len()).sum::<usize>();
        let pairings: Vec<_> =
            (0..paired).map(|wins| Pairing::new(winners[wins], wins, &mut width)).collect();
        let (mut kinds, mut sides, mut column) = (Vec::new(), Vec::new(), paired);
        for (side, &(makeup, pool)) in pools.iter().enumerate() {
            let (first, mut accumulators) = (kinds.len(), Vec::new());
            for (kind, set) in makeup.kinds.iter().enumerate() {
                let decode = |face| self.machine.interner.decode(pool.repr, face);
                kinds.push(FaceStack::new(set, makeup.most(kind), descends, decode)?);
            }
            for (position, Statistic { views, aggregate }) in pool.statistics.iter().enumerate() {
                let target = match winners.get(position) {
                    Some(winner) if *winner == side => Target::Ours(pairings[position]),
                    Some(_) => Target::Theirs(pairings[position]),
                    None => {
                        column += 1;
                        Target::Statistic { column: column - 1, aggregate: *aggregate }
                    }
                };
                accumulators.push(Accumulator::new(views, target, descends, &mut width));
            }
            sides.push(Side { kinds: first..kinds.len(), accumulators });
        }
        Ok(Deal { results, width, kinds, sides, pairings })
    }

    /// The states before any face is dealt, and the results of those that have no dice.
    fn first_states(
        &mut self,
        deal: &mut Deal<W>,
        counts: &Distribution<W>,
    ) -> Result<(Distribution<W>, Distribution<W>)> {
        let (mut states, mut finished) =
            (Distribution::new(deal.width), Distribution::new(deal.results));
        for (row, mass) in counts.iter() {
            self.budget
                .spend(row.len(), LOOKUP_COST + multiply_cost(mass.words(), mass.words()))?;
            let mut state = SlotRow::from_elem(0, deal.width);
            state[deal.remaining()].copy_from_slice(row);
            for side in &deal.sides {
                let size = row[side.kinds.clone()].iter().sum::<i64>() as usize;
                side.accumulators.iter().for_each(|x| x.start(&mut state, size, &mut self.machine));
            }
            // Dealing multiplies each die's weight in, so it is first taken out.
            let mut deferred = W::ONE;
            for (kind, dice) in deal.kinds.iter_mut().zip(row) {
                deferred = deferred.times(kind.deferred(*dice as usize, &mut self.budget)?);
            }
            let (weight, factor) = mass.divide(&deferred);
            let scale = counts.scale().times(&factor);
            deal.add_state(&state, Mass(&weight, &W::ONE, &scale), &mut states, &mut finished);
        }
        Ok((states, finished))
    }

    fn merge_kinds(
        &mut self,
        deal: &mut Deal<W>,
        states: &Distribution<W>,
        from: usize,
        into: usize,
    ) -> Evaluated<W> {
        deal.kinds[from].truncate(0);
        deal.kinds[into].words += deal.kinds[from].words;
        self.budget.spend(states.len(), 2 * LOOKUP_COST)?;
        states.map_rows(deal.width, &mut self.budget, |state, _| {
            let mut state = SlotRow::from_slice(state);
            let moved = std::mem::take(&mut state[deal.results + from]);
            state[deal.results + into] += moved;
            Ok(state)
        })
    }

    /// Branches each state on how many dice of one kind show its next face. `following` is the
    /// next kind that has that face.
    fn deal_face(
        &mut self,
        deal: &mut Deal<W>,
        (kind, face, following): (usize, &Value, Option<usize>),
        states: &Distribution<W>,
        finished: &mut Distribution<W>,
    ) -> Evaluated<W> {
        let (column, words) = (deal.results + kind, deal.kinds[kind].words);
        let faces_left = deal.kinds[kind].faces().len() - 1;
        deal.kinds[kind].truncate(faces_left);
        let pool = deal.sides.partition_point(|side| side.kinds.end <= kind);
        let side = &deal.sides[pool];
        let branches = || states.rows.iter().map(|state| state[column] as usize + 1);
        let most_branches = branches().max().unwrap_or_default();
        self.budget.progress(LOOKUP_COST + most_branches)?;
        self.budget.foresee(branches().fold(0, usize::saturating_add), 4 * LOOKUP_COST)?;
        let mut next = Distribution::new(deal.width);
        let (mut splits, mut cached_splits) = (vec![None; most_branches], 0);
        let mut state = vec![0; deal.width];
        for (before, mass) in states.iter() {
            let remaining = before[column] as usize;
            let work = 4 * LOOKUP_COST + multiply_cost(mass.words(), words);
            self.charge(remaining + 1, work, next.bytes() + finished.bytes())?;
            let (fewest, splits) = match &mut splits[remaining] {
                Some(known) => known,
                vacant => {
                    cached_splits += remaining + 1;
                    Budget::check_memory(cached_splits, 8 * words + W::BYTES)?;
                    vacant.insert(deal.kinds[kind].split(remaining, &mut self.budget)?)
                }
            };
            let scale = states.scale().times(&splits.scale);
            for (dice, weight) in (*fewest..).zip(&splits.values) {
                self.budget.progress(work + dice)?;
                state.copy_from_slice(before);
                state[column] -= dice as i64;
                for accumulator in &side.accumulators {
                    accumulator.add(&mut state, face, dice, &mut self.machine)?;
                }
                if self.machine.steps > 1 << 16 {
                    self.charge(0, 0, next.bytes() + finished.bytes())?;
                }

                let mut settled = None;
                if side.accumulators.iter().all(|x| x.is_saturated(&state)) {
                    // Nothing reads this pool's other dice, so they may show any remaining face.
                    for other in side.kinds.clone() {
                        let unread = std::mem::take(&mut state[deal.results + other]) as usize;
                        let rest = deal.kinds[other].deferred(unread, &mut self.budget)?;
                        settled = Some(settled.as_ref().unwrap_or(weight).times(rest));
                    }
                }
                for pairing in &deal.pairings {
                    match following {
                        None => {
                            let left = [0, 1].map(|pool| deal.dice_left(&state, pool));
                            pairing.end_face(&mut state, left);
                        }
                        Some(next) if pairing.winner != pool && !side.kinds.contains(&next) => {
                            pairing.end_their_face(&mut state)
                        }
                        Some(_) => {}
                    }
                }
                let weight = settled.as_ref().unwrap_or(weight);
                deal.add_state(&state, Mass(mass, weight, &scale), &mut next, finished);
            }
        }
        Ok(next)
    }
}

impl<W: Weight> Deal<'_, W> {
    fn remaining(&self) -> Range<usize> {
        self.results..self.results + self.kinds.len()
    }

    fn dice_left(&self, state: &[i64], pool: usize) -> i64 {
        state[self.results..][self.sides[pool].kinds.clone()].iter().sum()
    }

    fn next_face(&self, descends: bool) -> Option<Value> {
        let faces = self.kinds.iter().filter_map(|kind| kind.faces().last());
        if descends { faces.max() } else { faces.min() }.cloned()
    }

    /// Each two kinds of one pool, and how many faces can remain for them to be the same.
    fn alike_kinds(&self, budget: &mut Budget) -> Result<Vec<(usize, usize, usize)>> {
        let mut alike = Vec::new();
        for Side { kinds, .. } in &self.sides {
            for from in kinds.clone() {
                for into in kinds.start..from {
                    let shared = self.kinds[from].shared_faces(&self.kinds[into]);
                    budget.spend(1 + shared, LOOKUP_COST)?;
                    alike.extend((shared > 0).then_some((from, into, shared)));
                }
            }
        }
        Ok(alike)
    }

    /// Adds a state to `open`, or its results to `finished` if it has no dice left.
    #[inline]
    fn add_state(
        &self,
        state: &[i64],
        mass: Mass<W>,
        open: &mut Distribution<W>,
        finished: &mut Distribution<W>,
    ) {
        if state[self.remaining()].iter().all(|dice| *dice == 0) {
            finished.add(&state[..self.results], mass);
        } else {
            open.add(state, mass);
        }
    }
}

/// Refuses to list a pool if the hands of one kind of its dice would not fit.
fn check_hands_fit<W: Weight>(makeup: &Makeup<W>) -> Result {
    for (kind, set) in makeup.kinds.iter().enumerate() {
        let FaceSet::Dice(die) = set else { continue };
        let most = makeup.most(kind);
        Budget::check_memory(compositions(most, die.len()), most * VALUE_BYTES)?;
    }
    Ok(())
}
