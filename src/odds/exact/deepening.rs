//! Iterative deepening, for unbounded recursion that is not tail recursion.
//!
//! In floats, the call depth limit doubles until the mass beyond it is below epsilon. Fractions
//! cannot be truncated, and use [`super::fixed_point`] instead.

use std::rc::Rc;

use super::budget::{EngineError, EngineResult};
use super::distribution::{Abort, Distribution};
use super::engine::Engine;
use super::weight::Weight;
use crate::odds::Plan;
use crate::program::Value;
use crate::source::limits::CALL_DEPTH;

const INITIAL_DEPTH: usize = 24;

impl<W: Weight> Engine<'_, W> {
    pub fn evaluate_entry(
        &mut self,
        plan: &Plan,
        inputs: &[Value],
    ) -> EngineResult<Distribution<W>> {
        let arguments = plan.encode_inputs(self.code, inputs, &mut self.machine.interner);
        match self.run(&arguments, None) {
            Err(EngineError::CyclicDependency) => self.deepen(&arguments, Abort::Divergent),
            Err(EngineError::DepthExceeded(_)) if !W::IS_EXACT => {
                self.deepen(&arguments, Abort::Failed)
            }
            distribution => distribution,
        }
    }

    fn run(
        &mut self,
        arguments: &[i64],
        depth_limit: Option<(usize, Abort)>,
    ) -> EngineResult<Distribution<W>> {
        self.memo.start_run(depth_limit);
        if self.code.used_inputs.iter().all(|is_used| *is_used) {
            return self.evaluate_kernel(&self.code.kernels[0], arguments);
        }
        // Inputs that differ only in unused fields share a memo entry.
        self.memoised(0, arguments, std::convert::identity).map(Rc::unwrap_or_clone)
    }

    /// `residual` classifies the mass that does not shrink as the depth grows.
    fn deepen(&mut self, arguments: &[i64], residual: Abort) -> EngineResult<Distribution<W>> {
        let (mut depth, mut previous) = (INITIAL_DEPTH, f64::INFINITY);
        loop {
            let distribution = self.run(arguments, Some((depth, Abort::Truncated)))?;
            let truncated = distribution
                .abort_weight(Abort::Truncated)
                .map_or(0.0, |truncated| truncated.to_float(distribution.scale()));
            let has_converged = previous - truncated <= truncated * 1e-13;
            // The remainder may come from other tails, which deepening does not shrink.
            if truncated <= self.epsilon
                || truncated <= 1e3 * self.epsilon && truncated > previous / 2.0
            {
                return Ok(distribution);
            } else if depth == CALL_DEPTH.max {
                return self.run(
                    arguments,
                    Some((depth, if has_converged { residual } else { Abort::Failed })),
                );
            }
            (depth, previous) = (CALL_DEPTH.max.min(2 * depth), truncated);
        }
    }
}
