//! Solves an unbounded loop as an absorbing Markov chain, whose absorbing states are its exits.
//!
//! States are explored breadth first. The chain may be infinite, as when a loop counts its rounds.
//! So while its values keep growing it is solved each time the state count doubles, and truncated
//! once the probability of reaching the frontier is below epsilon.

mod absorption;
mod dixon;
mod elimination;

use std::rc::Rc;

pub use dixon::solve_exact;
pub use elimination::{ChainComponent, solve_floats};

use super::budget::{EngineError, EngineResult};
use super::distribution::{ABORTS, Abort, Distribution, Mass, MassSink, Weights};
use super::engine::Engine;
use super::weight::Weight;
use crate::odds::plan::{Kernel, KernelBody, Repr, SlotRow, SpannedFault, Var};
use crate::odds::row_set::RowSet;
use crate::odds::scc::Components;
use absorption::{EXIT_BASE, TransitionMatrix};

/// States to explore before truncation is allowed, so that most finite chains stay whole.
const STATES_BEFORE_TRUNCATION: usize = 2048;
/// The alternative threshold, for loops with expensive iterations.
const WORK_BEFORE_TRUNCATION: u64 = 50_000_000;
/// Fractions cannot be truncated, so they explore further before giving up.
const STATES_BEFORE_ERROR: usize = 1 << 17;

impl<W: Weight> Engine<'_, W> {
    pub fn solve_markov_chain(
        &mut self,
        kernel: &Kernel,
        body: &KernelBody,
        state: &[Var],
        controls_exit: &[bool],
    ) -> EngineResult<Distribution<W>> {
        let mut has_tail = false;
        match self.explore(kernel, body, state, controls_exit, &mut has_tail) {
            Err(EngineError::OverBudget) if has_tail => {
                Err(EngineError::InfiniteSupport(kernel.span))
            }
            distribution => distribution,
        }
    }

    fn explore(
        &mut self,
        kernel: &Kernel,
        body: &KernelBody,
        state: &[Var],
        controls_exit: &[bool],
        has_tail: &mut bool,
    ) -> EngineResult<Distribution<W>> {
        let registers = &kernel.parameters[..state.len()];
        let mut chain = ChainBuilder::new(&self.machine.row(registers), kernel.width);
        let (mut next_check, spent_before) = (32, self.budget.spent());
        while chain.transitions.explored() < chain.states.len() {
            self.machine.load(registers, chain.states.get(chain.transitions.explored()));
            self.run_body(body, None, &mut chain)?;
            chain.finish_state();

            let explored = chain.transitions.explored();
            if explored < next_check {
                continue;
            }
            next_check *= 2;
            let may_truncate = explored >= STATES_BEFORE_TRUNCATION
                || self.budget.spent() - spent_before > WORK_BEFORE_TRUNCATION;
            if !may_truncate || !chain.is_growing(state) {
                continue;
            }
            let frontier = chain.classify_frontier(controls_exit);
            let approximate = chain.transitions.to_floats();
            let absorbed = absorption::absorption_probabilities(
                &approximate,
                &frontier,
                chain.exit_count(),
                &mut self.budget,
            )?;
            *has_tail = W::IS_EXACT && absorbed.weights[Abort::Truncated as usize] < self.epsilon;
            if !frontier.contains(&Abort::Truncated)
                || !W::IS_EXACT && absorbed.weights[Abort::Truncated as usize] < self.epsilon
            {
                return Ok(truncate_least_likely(chain.solve(&frontier, self)?, self.epsilon));
            } else if *has_tail && explored >= STATES_BEFORE_ERROR {
                return Err(EngineError::InfiniteSupport(kernel.span));
            }
        }
        *has_tail = false;
        chain.solve(&[], self)
    }
}

/// Truncates the least likely results of an already truncated loop, up to `epsilon` in total.
fn truncate_least_likely<W: Weight>(
    distribution: Distribution<W>,
    epsilon: f64,
) -> Distribution<W> {
    if distribution.abort_weight(Abort::Truncated).is_none() {
        return distribution;
    }
    let probability =
        |position: usize| distribution.weights()[position].to_float(distribution.scale());
    let mut order: Vec<_> = (0..distribution.len()).collect();
    order.sort_by(|&x, &y| probability(x).total_cmp(&probability(y)));
    let mut allowance = epsilon;
    let negligible = order.iter().take_while(|&&position| {
        allowance -= probability(position);
        allowance > 0.0
    });
    let mut kept = order.split_off(negligible.count());
    kept.sort_unstable();
    let mut trimmed = distribution.select_rows(kept);
    let dropped = W::sum(order.iter().map(|&position| &distribution.weights()[position]));
    trimmed.abort(Abort::Truncated, None, Mass(&W::ONE, &dropped, distribution.scale()));
    trimmed
}

struct ChainBuilder<W> {
    states: RowSet,
    transitions: TransitionMatrix<W>,
    /// The loop's results, unweighted until the chain is solved.
    exits: Distribution<W>,
    /// The weights of the transitions from the state being explored.
    current_row: Weights<W>,
    /// The 1-based index of the last transition to each state and to each exit.
    last_transition: [Vec<u32>; 2],
}

impl<W: Weight> MassSink<W> for ChainBuilder<W> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], continues: bool, mass: Mass<W>) {
        let target = if continues {
            self.states.intern(row)
        } else {
            ABORTS.len() + self.exits.rows.intern(row)
        };
        self.add_transition(target, !continues, mass);
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>) {
        self.exits.record_abort(abort, error);
        self.add_transition(abort as usize, true, mass);
    }

    #[inline]
    fn bytes(&self) -> usize {
        // Solving takes several more words for each state.
        self.states.bytes()
            + 48 * self.states.len()
            + self.exits.rows.bytes()
            + self.transitions.bytes()
    }
}

impl<W: Weight> ChainBuilder<W> {
    fn new(initial: &[i64], width: usize) -> Self {
        let mut states = RowSet::new(initial.len());
        states.push(initial);
        let (transitions, exits, current_row) = (
            TransitionMatrix::default(),
            Distribution::new(width),
            Weights::new(Vec::new(), W::ONE),
        );
        Self { states, transitions, exits, current_row, last_transition: Default::default() }
    }

    fn exit_count(&self) -> usize {
        ABORTS.len() + self.exits.len()
    }

    #[inline(always)]
    fn add_transition(&mut self, target: usize, is_exit: bool, mass: Mass<W>) {
        let last_transition = &mut self.last_transition[usize::from(is_exit)];
        if last_transition.len() <= target {
            last_transition.resize(2 * target + 1, 0);
        }
        let row_start = self.transitions.weights.len();
        if last_transition[target] as usize <= row_start {
            self.transitions.targets.push(target as u32 + if is_exit { EXIT_BASE } else { 0 });
            last_transition[target] = self.transitions.targets.len() as u32;
        }
        self.current_row.add(last_transition[target] as usize - 1 - row_start, mass);
    }

    fn finish_state(&mut self) {
        self.transitions.finish_state(self.current_row.drain());
    }

    /// Whether the later half of the states has, or may have, larger values than the earlier half.
    fn is_growing(&self, state: &[Var]) -> bool {
        let half = self.states.len() / 2;
        state.iter().enumerate().any(|(column, var)| {
            let sizes = self.states.iter().map(|row| row[column].unsigned_abs());
            let (mut earlier, mut later) = (0, 0);
            sizes.enumerate().for_each(|(position, size)| {
                let maximum = if position < half { &mut earlier } else { &mut later };
                *maximum = size.max(*maximum);
            });
            var.repr == Repr::Interned || later > earlier
        })
    }

    /// Classifies each unexplored state as certainly divergent, or else as truncated.
    ///
    /// States equal in the variables that control exit behave alike, so reachability is by class.
    fn classify_frontier(&self, controls_exit: &[bool]) -> Vec<Abort> {
        let mut classes =
            RowSet::new(controls_exit.iter().filter(|controls_exit| **controls_exit).count());
        let project = |row: &[i64]| -> SlotRow {
            row.iter().zip(controls_exit).filter(|(_, x)| **x).map(|(x, _)| *x).collect()
        };
        let class_of: Vec<_> =
            self.states.iter().map(|row| classes.intern(&project(row)) as u32).collect();
        let mut successors: Vec<Option<Vec<u32>>> = vec![None; classes.len()];
        for (state, class) in class_of.iter().enumerate().take(self.transitions.explored()) {
            let targets = self.transitions.targets_of(state).iter();
            let classes =
                targets.map(|target| class_of.get(*target as usize).copied().unwrap_or(EXIT_BASE));
            successors[*class as usize].get_or_insert_with(|| classes.collect());
        }
        let next = |class: usize| successors[class].as_deref().unwrap_or(&[EXIT_BASE]);
        let mut may_exit = vec![false; classes.len()];
        for component in Components::tarjan(classes.len(), next).iter().rev() {
            let mut targets = component.iter().flat_map(|class| next(*class as usize));
            let ends = targets.any(|target| *may_exit.get(*target as usize).unwrap_or(&true));
            component.iter().for_each(|class| may_exit[*class as usize] = ends);
        }
        let classify = |class: &u32| {
            if may_exit[*class as usize] { Abort::Truncated } else { Abort::Divergent }
        };
        class_of[self.transitions.explored()..].iter().map(classify).collect()
    }

    fn solve(self, frontier: &[Abort], engine: &mut Engine<W>) -> EngineResult<Distribution<W>> {
        let (count, mut distribution) = (self.exit_count(), self.exits);
        drop((self.states, self.last_transition));
        let exits = absorption::absorption_probabilities(
            &self.transitions,
            frontier,
            count,
            &mut engine.budget,
        )?;
        frontier.iter().for_each(|abort| distribution.record_abort(*abort, None));
        if exits.has_closed_class {
            distribution.record_abort(Abort::Divergent, None);
        }
        distribution.masses = Weights::new(exits.weights, exits.scale);
        Ok(distribution)
    }
}
