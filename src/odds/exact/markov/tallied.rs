//! Solves a loop in floats with its [tallies](LoopTally) kept out of the chain's states.
//!
//! Each state is explored once, with its tallies at 0, and each transition is labelled with its
//! *step*: what it adds to them. Mass is held in *layers*, one for each value of the tallies, and
//! flows over the same matrix from each layer to later ones. Negligible masses are truncated.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::last_stage::LastStageMemo;
use super::{ChainBuilder, ChainLoop, EXIT_BASE, may_exit};
use crate::odds::exact::prelude::*;
use crate::odds::plan::SlotRow;
use crate::odds::row_set::RowSet;
use crate::program::Fault;

/// The share of epsilon below which one state's mass in one layer is truncated.
const NEGLIGIBLE: f64 = 1e-5;
/// A layer that needs more sweeps has slow cycles, which are better solved as linear systems.
const MAX_SWEEPS: usize = 256;
/// The layers before the first search for states that cannot exit.
const FIRST_CHECK: usize = 64;
/// The fixed cost of opening a layer.
const LAYER_COST: usize = 100;
/// The step that adds nothing.
const NO_STEP: u32 = 0;
/// Stands for the step of a transition that leaves the loop.
const EXITS: u32 = u32::MAX;

/// The mass in each state, as far as any has some.
type Layer<W> = Vec<W>;

struct TalliedChain<W> {
    /// Its "states" are *moves*: a next state, with the step in its tallies' columns. The targets of
    /// its finished rows are positions in `states`.
    builder: ChainBuilder<W>,
    last_stage: LastStageMemo<W>,
    states: RowSet,
    steps: RowSet,
    /// The state and the step of each move.
    moves: Vec<(u32, u32)>,
    /// Each explored state's transitions, grouped by step so that the inner loop has one layer.
    runs: Vec<SmallVec<[Run; 2]>>,
    /// The sign of each tally's steps so far.
    signs: SlotRow,
    /// For each explored state, the weight of its transitions without a self-loop that adds nothing.
    outflows: Vec<W>,
    /// For each explored state, one with the same weights. Every layer reads the whole
    /// matrix, which is bound by memory unless rows are shared.
    alike: Vec<u32>,
    /// The first state with each hash of its weights.
    first_with: FxHashMap<u64, u32>,
}

/// Adjacent transitions with the same step.
struct Run {
    step: u32,
    count: u32,
    /// One more than their greatest target.
    reach: u32,
}

impl<W: Weight> Engine<'_, W> {
    /// `None` if the loop is better solved whole: a tally may go both ways or overflow, or some
    /// states are left slowly or never.
    pub(super) fn solve_tallied(
        &mut self,
        chain: &ChainLoop,
        initial: &[i64],
    ) -> Result<Option<Distribution<W>>> {
        let mut tallied = TalliedChain::new(chain, initial);
        let mut results = Distribution::new(chain.kernel.width);
        // By each tally's distance from its first value, which no step reduces.
        let mut layers = BTreeMap::from([(SlotRow::from(tallied.steps.get(0)), vec![W::ONE])]);
        let (mut held, mut finished) = (1, 0_usize);
        while let Some((distances, layer)) = layers.pop_first() {
            self.budget.doubt(0)?;
            held -= layer.len();
            let mut sweep = Sweep { distances, open: vec![layer], exits: Vec::new() };
            if !self.drain_layer(chain, &mut tallied, &mut sweep, (&mut layers, &mut held))? {
                return Ok(None);
            }
            for (step, layer) in sweep.open.into_iter().enumerate().skip(1) {
                if !layer.is_empty() {
                    held += layer.len();
                    layers.insert(tallied.after(&sweep.distances, step), layer);
                }
            }
            if !tallied.collect(chain, initial, &sweep.distances, &sweep.exits, &mut results) {
                return Ok(None);
            }
            let bytes = held * W::BYTES + tallied.builder.bytes() + results.bytes();
            self.charge(sweep.exits.len() + tallied.steps.len(), LOOKUP_COST, bytes)?;
            finished += 1;
            if finished >= FIRST_CHECK && finished.is_power_of_two() {
                let (states, transitions) = (&tallied.states, &tallied.builder.transitions);
                if may_exit(states, transitions, chain.controls_exit, &mut self.budget)?
                    .contains(&false)
                {
                    return Ok(None);
                }
            }
        }
        let exits = &tallied.builder.exits;
        let aborts = ABORTS.into_iter().filter(|abort| exits.has_abort[*abort as usize]);
        aborts.for_each(|abort| results.record_abort(abort, exits.error.as_ref()));
        Ok(Some(results))
    }

    /// Moves all the mass out of a layer. Returns whether it could.
    fn drain_layer(
        &mut self,
        chain: &ChainLoop,
        tallied: &mut TalliedChain<W>,
        sweep: &mut Sweep<W>,
        (layers, held): (&mut BTreeMap<SlotRow, Layer<W>>, &mut usize),
    ) -> Result<bool> {
        let negligible = self.epsilon * NEGLIGIBLE;
        for _ in 0..MAX_SWEEPS {
            let mut state = 0;
            while let Some(skipped) = sweep.open[0][state..].iter().position(|x| *x != W::ZERO) {
                state += skipped;
                let mass = replace(&mut sweep.open[0][state], W::ZERO);
                if mass.to_float(&W::ONE) < negligible {
                    *grown(&mut sweep.exits, Abort::Truncated as usize) += &mass;
                    continue;
                }
                while tallied.outflows.len() <= state {
                    if !self.explore_next(chain, tallied)? {
                        return Ok(false);
                    }
                }
                let (transitions, (visits, _)) =
                    (&tallied.builder.transitions, mass.divide(&tallied.outflows[state]));
                let range = transitions.range(state);
                self.budget.spend(range.len() + LOOKUP_COST, 1)?;
                sweep.open.resize(tallied.steps.len(), Vec::new());
                let shared = transitions.range(tallied.alike[state] as usize);
                let (mut targets, mut weights) =
                    (&transitions.targets[range], &transitions.weights[shared]);
                for run in &tallied.runs[state] {
                    let (step, count, reach) =
                        (run.step as usize, run.count as usize, run.reach as usize);
                    let masses = sweep.open.get_mut(step).unwrap_or(&mut sweep.exits);
                    if masses.is_empty() && run.step != EXITS {
                        let later = tallied.after(&sweep.distances, step);
                        *masses = layers.remove(&later).unwrap_or_default();
                        *held -= masses.len();
                    }
                    if reach > masses.len() {
                        self.budget.spend(reach - masses.len() + LAYER_COST, 1)?;
                        masses.resize(reach, W::ZERO);
                    }
                    spread(&visits, &targets[..count], weights, masses);
                    (targets, weights) = (&targets[count..], &weights[count..]);
                }
                // Only a self-loop can have added to it.
                sweep.open[0][state] = W::ZERO;
            }
            self.budget.spend(sweep.open[0].len(), 2)?;
            if sweep.open[0].iter().all(|mass| *mass == W::ZERO) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the transitions from the first unexplored state. Returns whether they suit this method.
    fn explore_next(&mut self, chain: &ChainLoop, tallied: &mut TalliedChain<W>) -> Result<bool> {
        let (
            state,
            TalliedChain {
                builder, last_stage, states, steps, moves, runs, signs, outflows, ..
            },
        ) = (tallied.outflows.len(), &mut *tallied);
        self.machine.load(&chain.kernel.parameters, states.get(state));
        self.run_memoised(chain.body, builder, last_stage)?;
        builder.transitions.finish_state(builder.current_row.drain());
        for position in moves.len()..builder.states.len() {
            let mut row = SlotRow::from(builder.states.get(position));
            let step: SlotRow = chain.tallies.iter().map(|x| take(&mut row[x.column])).collect();
            for (sign, amount) in signs.iter_mut().zip(&step).filter(|(_, x)| **x != 0) {
                if replace(sign, amount.signum()) == -amount.signum()
                    || amount.abs_diff(0) >> 32 > 0
                {
                    return Ok(false);
                }
            }
            moves.push((states.intern(&row) as u32, steps.intern(&step) as u32));
        }
        let (range, mut outflow) = (builder.transitions.range(state), W::ZERO);
        let transitions = &mut builder.transitions;
        let row =
            transitions.targets[range.clone()].iter().zip(&transitions.weights[range.clone()]);
        let mut row: Vec<_> = row
            .map(|(&to, weight)| (*moves.get(to as usize).unwrap_or(&(to, EXITS)), weight.clone()))
            .collect();
        row.sort_by_key(|((_, step), _)| *step);
        let run = |run: &[((u32, u32), W)]| {
            let reach = run.iter().fold(0, |most, ((to, _), _)| most.max(to % EXIT_BASE + 1));
            Run { step: run[0].0.1, count: run.len() as u32, reach }
        };
        runs.push(row.chunk_by(|x, y| x.0.1 == y.0.1).map(run).collect());
        for (at, ((target, step), weight)) in range.zip(row) {
            if (target as usize, step) != (state, NO_STEP) {
                outflow += &weight;
            }
            (transitions.targets[at], transitions.weights[at]) = (target, weight);
        }
        let overflows = builder.exits.error.as_ref().is_some_and(|x| x.fault == Fault::Overflow);
        let can_leave = outflow.to_float(&W::ONE).is_normal();
        outflows.push(outflow);
        tallied.find_alike(state);
        Ok(can_leave && !overflows)
    }
}

/// The layer being emptied.
struct Sweep<W> {
    distances: SlotRow,
    /// By step, the layers that have been added to. The first is this one.
    open: Vec<Layer<W>>,
    /// The mass that has reached each abort, and then each result.
    exits: Vec<W>,
}

impl<W: Weight> TalliedChain<W> {
    fn new(chain: &ChainLoop, initial: &[i64]) -> Self {
        let mut first = SlotRow::from(initial);
        chain.tallies.iter().for_each(|tally| first[tally.column] = 0);
        let signs = SlotRow::from_elem(0, chain.tallies.len());
        let (mut states, mut steps) = (RowSet::new(first.len()), RowSet::new(signs.len()));
        states.push(&first);
        steps.push(&signs);
        let (builder, moves) = (ChainBuilder::new(&first, chain.kernel.width), vec![(0, NO_STEP)]);
        let (runs, outflows, alike, first_with) = Default::default();
        let last_stage = LastStageMemo::new(chain.body);
        Self { builder, last_stage, states, steps, moves, runs, signs, outflows, alike, first_with }
    }

    fn find_alike(&mut self, state: usize) {
        let (transitions, mut hasher) = (&self.builder.transitions, FxHasher::default());
        let row = |state: usize| &transitions.weights[transitions.range(state)];
        row(state).iter().for_each(|weight| hasher.write_u64(weight.to_float(&W::ONE).to_bits()));
        let first = *self.first_with.entry(hasher.finish()).or_insert(state as u32);
        self.alike.push(if row(first as usize) == row(state) { first } else { state as u32 });
    }

    /// The layer that a step leads to. Steps are below 2³², so no budget lasts until an overflow.
    fn after(&self, distances: &[i64], step: usize) -> SlotRow {
        distances.iter().zip(self.steps.get(step)).map(|(x, step)| x + step.abs()).collect()
    }

    /// Adds a layer's exits to the results, with its tallies. Returns whether none overflows.
    fn collect(
        &self,
        chain: &ChainLoop,
        initial: &[i64],
        distances: &[i64],
        exits: &[W],
        results: &mut Distribution<W>,
    ) -> bool {
        for (exit, mass) in exits.iter().enumerate().filter(|(_, mass)| **mass != W::ZERO) {
            let mass = Mass(&W::ONE, mass, &W::ONE);
            let Some(position) = exit.checked_sub(ABORTS.len()) else {
                results.abort(ABORTS[exit], None, mass);
                continue;
            };
            let mut row = SlotRow::from(self.builder.exits.rows.get(position));
            for ((tally, distance), sign) in chain.tallies.iter().zip(distances).zip(&self.signs) {
                let value = initial[tally.column].checked_add(distance * sign);
                for output in &tally.outputs {
                    let Some(sum) = value.and_then(|x| x.checked_add(row[*output])) else {
                        return false;
                    };
                    row[*output] = sum;
                }
            }
            results.add(&row, mass);
        }
        true
    }
}

/// The hottest loop. As a function of its own, it knows that its slices do not overlap.
#[inline(never)]
fn spread<W: Weight>(visits: &W, targets: &[u32], weights: &[W], masses: &mut [W]) {
    for (target, weight) in targets.iter().zip(weights) {
        masses[(target % EXIT_BASE) as usize].add_product(visits, weight);
    }
}

#[inline]
fn grown<W: Weight>(masses: &mut Vec<W>, position: usize) -> &mut W {
    if position >= masses.len() {
        masses.resize(position + 1, W::ZERO);
    }
    &mut masses[position]
}
