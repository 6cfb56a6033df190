//! The transitions of a loop whose [tallies](LoopTally) are kept out of its states.
//!
//! Each state is explored once, with its tallies at 0, and each transition is labelled with its
//! *step*: what it adds to them.

use std::hash::Hasher;
use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::builder::{ChainBuilder, may_exit};
use super::last_stage::LastStageMemo;
use super::{ChainLoop, EXIT_BASE};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{LoopTally, SlotRow};
use crate::odds::row_set::RowSet;
use crate::program::Fault;

/// The step that adds nothing.
const NO_STEP: u32 = 0;
/// Stands for the step of a transition that leaves the loop.
pub const EXITS: u32 = u32::MAX;
/// With no larger steps, the budget runs out before a sum of them can overflow.
const MAX_STEP: u64 = u32::MAX as u64;

pub struct StepMatrix<W> {
    /// Its "states" are *moves*: a next state, with the step in its tallies' columns. The targets of
    /// its finished rows are positions in `states`.
    builder: ChainBuilder<W>,
    last_stage: LastStageMemo<W>,
    states: RowSet,
    steps: RowSet,
    /// The state and the step of each move.
    moves: Vec<(u32, u32)>,
    /// The sign of each tally's steps so far.
    signs: SlotRow,
    /// One for each explored state.
    rows: Vec<Row<W>>,
    /// The first state with each hash of its weights.
    first_with_hash: FxHashMap<u64, u32>,
}

struct Row<W> {
    runs: SmallVec<[Run; 2]>,
    /// The weight of its transitions, without a self-loop that adds nothing.
    outflow: W,
    /// The first state with the same weights. Every layer reads the whole matrix, which is bound by
    /// memory unless rows are shared.
    weights_of: u32,
}

/// Adjacent transitions with the same step.
pub struct Run {
    pub step: u32,
    count: u32,
    /// One more than their greatest target.
    pub target_end: u32,
}

struct Transition<W> {
    target: u32,
    step: u32,
    weight: W,
}

impl<W: Weight> Engine<'_, W> {
    /// Adds the first unexplored state's row. Returns whether the loop still suits such a matrix.
    pub(super) fn add_row(&mut self, source: &ChainLoop, to: &mut StepMatrix<W>) -> Result<bool> {
        self.machine.load(source.state_registers(), to.states.get(to.explored()));
        self.run_memoised(source.body, &mut to.builder, &mut to.last_stage)?;
        to.builder.finish_state();
        if !to.split_moves(source.tallies) {
            return Ok(false);
        }
        let row = to.group_by_step(to.explored());
        let can_leave = row.outflow.to_float(&W::ONE).is_normal();
        to.rows.push(row);
        Ok(can_leave && to.exits().error.as_ref().is_none_or(|x| x.fault != Fault::Overflow))
    }
}

impl<W: Weight> StepMatrix<W> {
    pub fn new(source: &ChainLoop, initial: &[i64]) -> Self {
        let mut first = SlotRow::from(initial);
        source.tallies.iter().for_each(|tally| first[tally.column] = 0);
        let zeros = SlotRow::from_elem(0, source.tallies.len());
        let (mut states, mut steps) = (RowSet::new(first.len()), RowSet::new(zeros.len()));
        states.push(&first);
        steps.push(&zeros);
        Self {
            builder: ChainBuilder::new(&first, source.kernel.width),
            last_stage: LastStageMemo::new(source.body),
            states,
            steps,
            moves: vec![(0, NO_STEP)],
            signs: zeros,
            rows: Vec::new(),
            first_with_hash: FxHashMap::default(),
        }
    }

    pub fn explored(&self) -> usize {
        self.rows.len()
    }

    /// What each step adds to each tally. The first adds nothing.
    pub fn steps(&self) -> &RowSet {
        &self.steps
    }

    pub fn signs(&self) -> &[i64] {
        &self.signs
    }

    /// The loop's results for tallies of 0, unweighted.
    pub fn exits(&self) -> &Distribution<W> {
        &self.builder.exits
    }

    pub fn bytes(&self) -> usize {
        self.builder.bytes()
    }

    pub fn outflow(&self, state: usize) -> &W {
        &self.rows[state].outflow
    }

    pub fn transition_count(&self, state: usize) -> usize {
        self.builder.transitions.range(state).len()
    }

    /// A state's runs, each with its targets and their weights.
    #[inline]
    pub fn runs(&self, state: usize) -> impl Iterator<Item = (&Run, &[u32], &[W])> {
        let row = &self.rows[state];
        let mut targets = self.builder.transitions.targets_of(state);
        let mut weights = self.weights(row.weights_of as usize);
        row.runs.iter().map(move |run| {
            let (own_targets, own_weights);
            (own_targets, targets) = targets.split_at(run.count as usize);
            (own_weights, weights) = weights.split_at(run.count as usize);
            (run, own_targets, own_weights)
        })
    }

    /// Whether every state may reach an exit, as far as they are explored.
    pub fn may_always_exit(&self, controls_exit: &[bool], budget: &mut Budget) -> Result<bool> {
        let each = may_exit(&self.states, &self.builder.transitions, controls_exit, budget)?;
        Ok(!each.contains(&false))
    }

    #[inline]
    fn weights(&self, state: usize) -> &[W] {
        &self.builder.transitions.weights[self.builder.transitions.range(state)]
    }

    /// Splits each new move into its state and its step. Returns whether every tally still goes
    /// one way, in small steps.
    fn split_moves(&mut self, tallies: &[LoopTally]) -> bool {
        for position in self.moves.len()..self.builder.states.len() {
            let mut state = SlotRow::from(self.builder.states.get(position));
            let step: SlotRow = tallies.iter().map(|x| take(&mut state[x.column])).collect();
            for (sign, amount) in self.signs.iter_mut().zip(&step).filter(|(_, x)| **x != 0) {
                let turns = replace(sign, amount.signum()) == -amount.signum();
                if turns || amount.unsigned_abs() > MAX_STEP {
                    return false;
                }
            }
            self.moves.push((self.states.intern(&state) as u32, self.steps.intern(&step) as u32));
        }
        true
    }

    /// Points a state's transitions at states in place of moves, and sorts them by step.
    fn group_by_step(&mut self, state: usize) -> Row<W> {
        let (moves, matrix) = (&self.moves, &mut self.builder.transitions);
        let labelled = matrix.range(state).map(|at| {
            let to = matrix.targets[at];
            let (target, step) = moves.get(to as usize).copied().unwrap_or((to, EXITS));
            Transition { target, step, weight: matrix.weights[at].clone() }
        });
        let mut transitions: Vec<_> = labelled.collect();
        transitions.sort_by_key(|transition| transition.step);
        let runs = transitions.chunk_by(|x, y| x.step == y.step).map(|run| Run {
            step: run[0].step,
            count: run.len() as u32,
            target_end: run.iter().map(|x| x.target % EXIT_BASE + 1).fold(0, u32::max),
        });
        let runs = runs.collect();
        let leaving =
            transitions.iter().filter(|x| (x.target as usize, x.step) != (state, NO_STEP));
        let outflow = W::sum(leaving.map(|transition| &transition.weight));
        for (at, Transition { target, weight, .. }) in matrix.range(state).zip(transitions) {
            (matrix.targets[at], matrix.weights[at]) = (target, weight);
        }
        Row { runs, outflow, weights_of: self.first_with_same_weights(state) }
    }

    fn first_with_same_weights(&mut self, state: usize) -> u32 {
        let mut hasher = FxHasher::default();
        self.weights(state).iter().for_each(|x| hasher.write_u64(x.to_float(&W::ONE).to_bits()));
        let first = *self.first_with_hash.entry(hasher.finish()).or_insert(state as u32);
        if self.weights(first as usize) == self.weights(state) { first } else { state as u32 }
    }
}
