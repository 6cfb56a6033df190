//! Solves an unbounded loop as an absorbing Markov chain, whose absorbing states are its exits.
//!
//! States are explored breadth first. The chain may be infinite, as when a loop counts its rounds.
//! So while its values keep growing it is solved whenever the state count may suffice, and truncated
//! once the probability of reaching the frontier is below epsilon. If that is not soon, and the
//! values that grow are tallies, floats solve it as a [`tallied`] chain instead.
//!
//! [`builder`] holds what has been explored, and [`absorption`] solves it: each cycle by
//! [`elimination`] in floats, or by [`dixon`] in fractions. [`retained`] keeps it for another start.

mod absorption;
mod builder;
mod dixon;
mod elimination;
mod last_stage;
mod retained;
mod step_matrix;
mod tallied;

pub use absorption::{EXIT_BASE, TransitionMatrix, absorb};
pub use dixon::solve_exact;
pub use elimination::{ChainComponent, Visits, solve_floats};
pub use retained::RetainedChains;

use super::prelude::*;
use crate::odds::plan::{Kernel, KernelBody, LoopTally, Var};
use builder::ChainBuilder;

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

impl ChainLoop<'_> {
    fn state_registers(&self) -> &[u32] {
        &self.kernel.parameters[..self.state.len()]
    }
}

impl<W: Weight> Engine<'_, W> {
    /// The loop's distribution from the state in the registers.
    #[inline(never)]
    pub fn solve_chain(&mut self, source: &ChainLoop) -> Evaluated<W> {
        if let Some(distribution) = self.solve_retained(source)? {
            return Ok(distribution);
        }
        let (registers, mut has_tail) = (source.state_registers(), false);
        let mut chain = ChainBuilder::new(&self.machine.row(registers), source.kernel.width);
        let explored = self.explore(source, &mut chain, &mut has_tail);
        explored.map_err(|error| match self.survey(error, registers, &chain.states, None) {
            error if error.is_too_much_work() && has_tail => {
                EngineError::InfiniteSupport(source.kernel.span)
            }
            error => error,
        })
    }

    /// `has_tail` says whether fractions have found the chain to go on with negligible mass.
    fn explore(
        &mut self,
        source: &ChainLoop,
        chain: &mut ChainBuilder<W>,
        has_tail: &mut bool,
    ) -> Evaluated<W> {
        let &ChainLoop { kernel, body, state, controls_exit, tallies } = source;
        // A search for faults follows every state, however unlikely.
        let mut may_tally = !W::IS_EXACT && !tallies.is_empty() && self.reach == 0;
        let (mut next_check, spent_before) = (self.reach.max(32), self.unshared_work());
        // The cost of the last test for truncation, and the forecast for the next.
        let (mut check_cost, mut next_cost) = (u64::MAX, 0);
        let (mut is_growing, mut last_check) = (false, None);
        while let Some(next) = chain.next_state() {
            if is_growing {
                self.budget.doubt(0)?;
            }
            self.machine.load(source.state_registers(), next);
            self.run(body, None, chain)?;
            chain.finish_state();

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
                None => chain.estimate_truncated(&frontier, budget)?,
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
        chain.drop_states();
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
