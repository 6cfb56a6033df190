//! Solves an unbounded loop as an absorbing Markov chain, whose absorbing states are its exits.
//!
//! States are explored breadth first. The chain may be infinite, as when a loop counts its rounds.
//! So while its values keep growing it is solved whenever the state count may suffice, and truncated
//! once the probability of reaching the frontier is below epsilon. If that is not soon, and the
//! values that grow are tallies, floats solve it as a [`tallied`] chain instead.

mod absorption;
mod dixon;
mod elimination;
mod last_stage;
mod retained;
mod tallied;

use std::rc::Rc;

pub use dixon::solve_exact;
pub use elimination::{ChainComponent, Visits, solve_floats};
pub use retained::RetainedChains;

use super::prelude::*;
use crate::odds::plan::{Kernel, KernelBody, LoopTally, Repr, SlotRow, SpannedFault, Var};
use crate::odds::row_set::RowSet;
use crate::odds::scc::Components;
pub use absorption::{EXIT_BASE, TransitionMatrix, absorb};

/// States to explore before truncation is allowed, so that most finite chains stay whole.
const STATES_BEFORE_TRUNCATION: usize = 2048;
/// The alternative threshold, for loops with expensive iterations.
const WORK_BEFORE_TRUNCATION: u64 = 50_000_000;
/// Fractions cannot be truncated, so they explore further before giving up.
const STATES_BEFORE_ERROR: usize = 1 << 17;

/// What each state adds to the cost of a test for truncation, before the chain is solved.
const STATE_CHECK_COST: usize = 100;

/// A loop that may revisit a state.
pub struct ChainLoop<'a> {
    pub kernel: &'a Kernel,
    pub body: &'a KernelBody,
    pub state: &'a [Var],
    pub controls_exit: &'a [bool],
    pub tallies: &'a [LoopTally],
}

impl<W: Weight> Engine<'_, W> {
    #[inline(never)]
    pub fn solve_chain(&mut self, chain: &ChainLoop) -> Evaluated<W> {
        if let Some(distribution) = self.solve_retained(chain)? {
            return Ok(distribution);
        }
        let (mut has_tail, span) = (false, chain.kernel.span);
        let registers = &chain.kernel.parameters[..chain.state.len()];
        let mut builder = ChainBuilder::new(&self.machine.row(registers), chain.kernel.width);
        let explored = self.explore(chain, &mut builder, &mut has_tail);
        match explored.map_err(|error| self.survey(error, registers, &builder.states, None)) {
            Err(EngineError::OverBudget | EngineError::Unpromising) if has_tail => {
                Err(EngineError::InfiniteSupport(span))
            }
            distribution => distribution,
        }
    }

    fn explore(
        &mut self,
        source: &ChainLoop,
        chain: &mut ChainBuilder<W>,
        has_tail: &mut bool,
    ) -> Evaluated<W> {
        let &ChainLoop { kernel, body, state, controls_exit, tallies } = source;
        // A search for faults follows every state, however unlikely.
        let mut may_tally = !W::IS_EXACT && !tallies.is_empty() && self.reach == 0;
        let registers = &kernel.parameters[..state.len()];

        let (mut next_check, spent_before) = (self.reach.max(32), self.unshared_work());
        // The cost of the last test for truncation, and the forecast for the next.
        let (mut is_growing, mut check_cost, mut next_cost) = (false, u64::MAX, 0);
        let mut last_check = None;
        while chain.transitions.explored() < chain.states.len() {
            if is_growing {
                self.budget.doubt(0)?;
            }
            self.machine.load(registers, chain.states.get(chain.transitions.explored()));
            self.run(body, None, chain)?;
            chain.transitions.finish_state(chain.current_row.drain());

            let explored = chain.transitions.explored();
            if explored < next_check {
                continue;
            }
            next_check *= 2;
            let may_truncate = explored >= STATES_BEFORE_TRUNCATION
                || self.unshared_work() - spent_before > WORK_BEFORE_TRUNCATION;
            let budget = &mut self.budget;
            is_growing = may_truncate && chain.is_growing(state, budget)?;
            if !is_growing {
                if may_tally
                    && may_truncate
                    && chain.counts_down(tallies)
                    && let Some(distribution) = self.try_tallied(source, chain, &mut may_tally)?
                {
                    return Ok(distribution);
                }
                continue;
            }
            let start = budget.spent();
            budget.doubt(next_cost)?;
            budget.spend(chain.states.len(), STATE_CHECK_COST)?;
            let frontier = chain.classify_frontier(controls_exit, budget)?;
            // Fractions are worked out only once floats have shown that the chain is complete.
            let absorbed = (!W::IS_EXACT).then(|| chain.absorb(&frontier, budget)).transpose()?;
            let truncated = match &absorbed {
                Some((masses, _)) => masses.values[Abort::Truncated as usize].to_float(&W::ONE),
                None => {
                    let (floats, exits) =
                        (chain.transitions.to_floats(budget)?, chain.exit_count());
                    let (masses, _) = absorb(&floats, &frontier, exits, budget, |_, _| {})?;
                    masses.values[Abort::Truncated as usize]
                }
            };
            let is_negligible = truncated < self.epsilon;
            if let Some(last) = last_check.replace((explored, truncated)).filter(|_| !W::IS_EXACT) {
                next_check = states_needed(last, (explored, truncated), self.epsilon);
            }
            *has_tail = W::IS_EXACT && is_negligible;
            if !frontier.contains(&Abort::Truncated) || !W::IS_EXACT && is_negligible {
                let absorbed = absorbed.map_or_else(|| chain.absorb(&frontier, budget), Ok)?;
                return self.trim(chain.take_distribution(&frontier, absorbed));
            } else if *has_tail && explored >= STATES_BEFORE_ERROR {
                return Err(EngineError::InfiniteSupport(kernel.span));
            }
            let cost = budget.spent() - start;
            (check_cost, next_cost) = (cost, cost * (cost / check_cost).clamp(2, 8));
            if let Some(distribution) = self.try_tallied(source, chain, &mut may_tally)? {
                return Ok(distribution);
            }
        }
        *has_tail = false;
        if self.may_retain() {
            return self.retain(source, chain);
        }
        (chain.states, chain.last_transition) = Default::default();
        let absorbed = chain.absorb(&[], &mut self.budget)?;
        Ok(chain.take_distribution(&[], absorbed))
    }

    /// Tries at most once to solve the loop with its tallies apart.
    fn try_tallied(
        &mut self,
        source: &ChainLoop,
        chain: &ChainBuilder<W>,
        may_tally: &mut bool,
    ) -> Result<Option<Distribution<W>>> {
        if !std::mem::take(may_tally) {
            return Ok(None);
        }
        self.solve_tallied(source, chain.states.get(0))?.map(|x| self.trim(x)).transpose()
    }

    /// Truncates the least likely results of an already truncated loop, up to `epsilon` in total.
    fn trim(&mut self, distribution: Distribution<W>) -> Evaluated<W> {
        let (mut epsilon, budget) = (self.epsilon, &mut self.budget);
        if distribution.abort_weight(Abort::Truncated).is_none() || self.reach > 0 {
            return Ok(distribution);
        }
        let (weights, scale) = (distribution.weights(), distribution.scale());
        let p = |position: usize| weights[position].to_float(scale);
        let (mut dropped, mut is_kept) = (W::ZERO, vec![true; weights.len()]);
        for position in budget.argsort(0..weights.len(), &|x, y| p(x).total_cmp(&p(y)))? {
            epsilon -= p(position);
            if epsilon <= 0.0 {
                break;
            }
            dropped += &weights[position];
            is_kept[position] = false;
        }
        let kept = (0..weights.len()).filter(|x| is_kept[*x]).collect();
        let mut trimmed = distribution.select_rows(kept, budget)?;
        trimmed.abort(Abort::Truncated, None, Mass(&W::ONE, &dropped, scale));
        Ok(trimmed)
    }
}

/// When to test for truncation next, from the states explored and the mass cut at the last two
/// tests: a little after a geometric tail would pass `epsilon`, but at the latest on doubling.
fn states_needed(before: (usize, f64), (states, cut): (usize, f64), epsilon: f64) -> usize {
    let strides = libm::log(epsilon / cut) / libm::log(cut / before.1);
    let more = if strides > 0.0 { 1.1 * strides * (states - before.0) as f64 } else { f64::MAX };
    states + (more as usize).clamp(states / 8, states)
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

impl<W: Weight> Sink<W> for ChainBuilder<W> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], continues: bool, mass: Mass<W>) {
        let target = self.target_of(row, continues);
        self.add_transition(target, !continues, mass);
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>) {
        self.exits.record_abort(abort, error);
        self.add_transition(abort as usize, true, mass);
    }

    #[inline]
    fn bytes(&self) -> usize {
        // Solving takes several more words for each state.
        let states = self.states.bytes() + 48 * self.states.len();
        states + self.exits.rows.bytes() + self.transitions.bytes()
    }
}

impl<W: Weight> ChainBuilder<W> {
    fn new(initial: &[i64], width: usize) -> Self {
        let mut states = RowSet::new(initial.len());
        states.push(initial);
        let (transitions, exits) = (TransitionMatrix::default(), Distribution::new(width));
        let current_row = Weights::new(Vec::new(), W::ONE);
        Self { states, transitions, exits, current_row, last_transition: Default::default() }
    }

    fn exit_count(&self) -> usize {
        ABORTS.len() + self.exits.len()
    }

    #[inline(always)]
    fn target_of(&mut self, row: &[i64], continues: bool) -> usize {
        if continues { self.states.intern(row) } else { ABORTS.len() + self.exits.rows.intern(row) }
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

    /// Whether the later half of the states has, or may have, larger values than the earlier half.
    fn is_growing(&self, state: &[Var], budget: &mut Budget) -> Result<bool> {
        let half = self.states.len() / 2;
        for (column, var) in state.iter().enumerate() {
            budget.progress(self.states.len())?;
            let size = |position| self.states.get(position)[column].unsigned_abs();
            let [earlier, later] = [0..half, half..self.states.len()].map(|x| x.map(size).max());
            if var.repr == Repr::Interned || later > earlier.max(Some(0)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some tally has fallen from its first value, as a store of ammunition does.
    fn counts_down(&self, tallies: &[LoopTally]) -> bool {
        let [first, latest] = [0, self.states.len() - 1].map(|state| self.states.get(state));
        tallies.iter().any(|tally| latest[tally.column] < first[tally.column])
    }

    /// Classifies each unexplored state as certainly divergent, or else as truncated.
    fn classify_frontier(&self, controls_exit: &[bool], budget: &mut Budget) -> Result<Vec<Abort>> {
        let may_exit = may_exit(&self.states, &self.transitions, controls_exit, budget)?;
        let classify =
            |may_exit: &bool| if *may_exit { Abort::Truncated } else { Abort::Divergent };
        Ok(may_exit[self.transitions.explored()..].iter().map(classify).collect())
    }

    fn absorb(&self, frontier: &[Abort], budget: &mut Budget) -> Result<(Weights<W>, bool)> {
        absorb(&self.transitions, frontier, self.exit_count(), budget, |_, _| {})
    }

    fn take_distribution(
        &mut self,
        frontier: &[Abort],
        (masses, has_closed_class): (Weights<W>, bool),
    ) -> Distribution<W> {
        let mut distribution = std::mem::replace(&mut self.exits, Distribution::new(0));
        frontier.iter().for_each(|abort| distribution.record_abort(*abort, None));
        if has_closed_class {
            distribution.record_abort(Abort::Divergent, None);
        }
        Distribution { masses, ..distribution }
    }
}

/// Whether each state may reach an exit, as far as the chain is explored.
///
/// States equal in the variables that control exit behave alike, so reachability is by class.
fn may_exit<W: Weight>(
    states: &RowSet,
    transitions: &TransitionMatrix<W>,
    controls_exit: &[bool],
    budget: &mut Budget,
) -> Result<Vec<bool>> {
    let columns: Vec<_> = (0..controls_exit.len()).filter(|x| controls_exit[*x]).collect();
    let (mut classes, mut class_of) = (RowSet::new(columns.len()), Vec::new());
    for row in states.iter() {
        budget.progress(LOOKUP_COST + columns.len())?;
        let projected: SlotRow = columns.iter().map(|column| row[*column]).collect();
        class_of.push(classes.intern(&projected) as u32);
    }
    let explored = &class_of[..transitions.explored()];
    let mut successors: Vec<Option<Vec<u32>>> = vec![None; classes.len()];
    for (state, class) in explored.iter().enumerate() {
        let targets = transitions.targets_of(state).iter();
        budget.progress(LOOKUP_COST + targets.len())?;
        let classes = targets.map(|x| class_of.get(*x as usize).copied().unwrap_or(EXIT_BASE));
        successors[*class as usize].get_or_insert_with(|| classes.collect());
    }
    let next = |class: usize| successors[class].as_deref().unwrap_or(&[EXIT_BASE]);
    let mut may_exit = vec![false; classes.len()];
    let components = Components::try_tarjan(classes.len(), next, |work| budget.progress(work))?;
    for component in components.iter().rev() {
        budget.progress(LOOKUP_COST * component.len())?;
        let mut targets = component.iter().flat_map(|class| next(*class as usize));
        let ends = targets.any(|target| *may_exit.get(*target as usize).unwrap_or(&true));
        component.iter().for_each(|class| may_exit[*class as usize] = ends);
    }
    Ok(class_of.iter().map(|class| may_exit[*class as usize]).collect())
}
