//! Keeps a finite loop's chain, in floats, to solve it again from other starting states.
//!
//! A fight of 40 against 40 passes through every smaller one. So a later start explores only the
//! states that are new, and then costs one O(V + E) pass with no bytecode to run.

use std::mem::replace;

use super::absorption::absorb_from;
use super::builder::ChainBuilder;
use super::{ChainLoop, EXIT_BASE, STATES_BEFORE_TRUNCATION};
use crate::odds::exact::prelude::*;
use crate::odds::plan::SlotRow;
use crate::program::scc::Components;

/// A chain that outgrows its size this many times may be infinite, and is solved afresh.
const MAX_GROWTH: usize = 4;

/// The latest complete chain of each loop.
#[derive(Default)]
pub struct RetainedChains<W>(Vec<RetainedChain<W>>);

struct RetainedChain<W> {
    kernel: usize,
    /// The loop's arguments that are not part of its state.
    invariants: SlotRow,
    builder: ChainBuilder<W>,
    components: Components,
}

impl<W: Weight> RetainedChains<W> {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|chain| chain.builder.bytes()).sum()
    }
}

impl<W: Weight> Engine<'_, W> {
    /// Under recursion, a transition may rest on an estimate or on the depth of the calls.
    pub(super) fn may_retain(&self) -> bool {
        self.chains.is_some() && self.memo.depth == 0 && !self.memo.is_order_dependent
    }

    /// Solves a chain that is wholly explored, and keeps it.
    pub(super) fn retain(
        &mut self,
        source: &ChainLoop,
        explored: &mut ChainBuilder<W>,
    ) -> Evaluated<W> {
        let (kernel, invariants) = self.identify(source);
        let builder = replace(explored, ChainBuilder::new(&[], 0));
        let mut chain =
            RetainedChain { kernel, invariants, builder, components: Components::default() };
        let distribution = chain.solve(0, &mut self.budget)?;
        self.keep(chain);
        Ok(distribution)
    }

    /// The loop's distribution from the state in the registers, if its chain was kept.
    pub(super) fn solve_retained(&mut self, source: &ChainLoop) -> Result<Option<Distribution<W>>> {
        let Some(mut chain) = self.take_retained(source) else { return Ok(None) };
        let registers = source.state_registers();
        let (initial, builder) = (self.machine.row(registers), &mut chain.builder);
        let max_states = MAX_GROWTH * builder.states.len() + STATES_BEFORE_TRUNCATION;
        let start = builder.states.intern(&initial);
        while let Some(next) = builder.next_state() {
            if builder.states.len() > max_states {
                self.machine.load(registers, &initial);
                return Ok(None);
            }
            self.machine.load(registers, next);
            self.run(source.body, None, builder)?;
            builder.finish_state();
        }
        let distribution = chain.solve(start, &mut self.budget)?;
        self.keep(chain);
        Ok(Some(distribution))
    }

    /// Removes the loop's chain, and returns it if it was made with the same invariants.
    fn take_retained(&mut self, source: &ChainLoop) -> Option<RetainedChain<W>> {
        let (kernel, invariants) = self.may_retain().then(|| self.identify(source))?;
        let RetainedChains(chains) = self.chains.as_mut()?;
        let chain = chains.swap_remove(chains.iter().position(|chain| chain.kernel == kernel)?);
        (chain.invariants == invariants).then_some(chain)
    }

    /// A chain that can fail is not kept, since its one fault may be out of another start's reach.
    fn keep(&mut self, chain: RetainedChain<W>) {
        if let Some(RetainedChains(chains)) = &mut self.chains
            && chain.builder.exits.error.is_none()
        {
            chains.push(chain);
        }
    }

    fn identify(&self, source: &ChainLoop) -> (usize, SlotRow) {
        let kernel = self.code.kernels.iter().position(|x| std::ptr::eq(x, source.kernel));
        let invariants = self.machine.row(&source.kernel.parameters[source.state.len()..]);
        (kernel.expect("a loop is a kernel of the code"), invariants)
    }
}

impl<W: Weight> RetainedChain<W> {
    /// The exits that `start` can reach, with their weights.
    fn solve(&mut self, start: usize, budget: &mut Budget) -> Evaluated<W> {
        let (ChainBuilder { transitions, exits, .. }, exit_count) =
            (&self.builder, self.builder.exit_count());
        let explored = transitions.explored();
        let successors = |state| transitions.targets_of(state);
        self.components.try_extend(explored, successors, |work| budget.progress(work))?;

        // Marked apart from the masses, since what is possible may underflow.
        let (mut is_reached, mut reached) = (vec![false; explored + exit_count], Vec::new());
        is_reached[start] = true;
        budget.spend(explored, 2)?;
        for component in self.components.iter() {
            if !component.iter().any(|state| is_reached[*state as usize]) {
                continue;
            }
            reached.push(component);
            for targets in component.iter().map(|state| successors(*state as usize)) {
                budget.spend(targets.len(), 4)?;
                for &target in targets {
                    let exit = target.checked_sub(EXIT_BASE).map(|exit| explored + exit as usize);
                    is_reached[exit.unwrap_or(target as usize)] = true;
                }
            }
        }
        let reached = reached.into_iter();
        let (masses, has_closed_class) =
            absorb_from(start, reached, transitions, &[], exit_count, budget, |_, _| {})?;

        let mut distribution = Distribution::new(exits.rows.width());
        let is_exit_reached = &is_reached[explored..];
        for (position, weight) in masses.values.into_iter().enumerate() {
            match ABORTS.get(position) {
                Some(&abort)
                    if is_exit_reached[position]
                        || abort == Abort::Divergent && has_closed_class =>
                {
                    let error = exits.error.as_ref().filter(|_| abort == Abort::Failed);
                    distribution.abort(abort, error, Mass(&W::ONE, &weight, &W::ONE));
                }
                None if is_exit_reached[position] => {
                    distribution.push(exits.rows.get(position - ABORTS.len()), weight);
                }
                _ => {}
            }
        }
        Ok(distribution)
    }
}
