//! Iterative deepening, for unbounded recursion that is not tail recursion.
//!
//! In floats, the call depth limit doubles until the mass beyond it is below epsilon. Fractions
//! cannot be truncated, and use [`super::fixed_point`] instead.

use std::rc::Rc;

use super::budget::EngineError::{CyclicDependency, DepthExceeded};
use super::prelude::*;
use crate::odds::Plan;
use crate::program::Value;
use crate::source::limits::CALL_DEPTH;

const INITIAL_DEPTH: usize = 24;

impl<W: Weight> Engine<'_, W> {
    pub fn evaluate_entry(&mut self, plan: &Plan, inputs: &[Value]) -> Evaluated<W> {
        let arguments = plan.encode_inputs(self.code, inputs, &mut self.machine.interner);
        match self.run_entry(&arguments, None) {
            Err(CyclicDependency(_)) => self.deepen(&arguments, Abort::Divergent),
            Err(DepthExceeded(_)) if !W::IS_EXACT => self.deepen(&arguments, Abort::Failed),
            distribution => distribution,
        }
    }

    fn run_entry(&mut self, arguments: &[i64], limit: Option<(usize, Abort)>) -> Evaluated<W> {
        self.memo.start_run(limit);
        self.machine.steps = 0;
        if self.code.used_inputs.iter().all(|is_used| *is_used) {
            return self.evaluate_kernel(&self.code.kernels[0], arguments);
        }
        // Inputs that differ only in unused fields share a memo entry.
        self.memoised(0, arguments, false).map(Rc::unwrap_or_clone)
    }

    /// `residual` classifies the mass that does not shrink as the depth grows.
    fn deepen(&mut self, arguments: &[i64], residual: Abort) -> Evaluated<W> {
        let (mut depth, mut previous) = (INITIAL_DEPTH, f64::INFINITY);
        loop {
            let start = self.budget.spent();
            let distribution = self.run_entry(arguments, Some((depth, Abort::Truncated)))?;
            let truncated = distribution.abort_weight(Abort::Truncated);
            let truncated = truncated.map_or(0.0, |weight| weight.to_float(distribution.scale()));
            let has_converged = previous - truncated <= truncated * 1e-13;
            // The remainder may come from other tails, which deepening does not shrink.
            let is_stuck = truncated <= 1e3 * self.epsilon && truncated > previous / 2.0;
            if truncated <= self.epsilon || is_stuck {
                return Ok(distribution);
            } else if depth == CALL_DEPTH.max {
                let abort = if has_converged { residual } else { Abort::Failed };
                return self.run_entry(arguments, Some((depth, abort)));
            }
            self.budget.doubt(2 * (self.budget.spent() - start))?;
            (depth, previous) = (CALL_DEPTH.max.min(2 * depth), truncated);
        }
    }
}
