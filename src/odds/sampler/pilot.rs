//! A few pilot trials, which measure what a sample would cost before it starts.

use super::interpreter::{TrialAbort, TrialInterpreter};
use super::vectorised::{MAX_LANES, VectorInterpreter};
use crate::odds::plan::{Aggregate, KernelKind, Repr};
use crate::odds::{Plan, SolveError};
use crate::program::Value;

const MAX_TRIALS: u64 = 8;
/// No further trial starts after this many steps.
const MAX_STEPS: u64 = 1_000_000;
/// The lanes of one run should build lists of no more than this size between them.
const MAX_RUN_BYTES: usize = 128 << 20;
/// Instructions outside loops run in lockstep, and this many of them take as long as a step.
const INSTRUCTIONS_PER_STEP: usize = 16;

pub struct Pilot {
    /// The mean for a trial, and at least 1.
    pub steps: u64,
    /// A fault that a trial met. The trials are too few to give its probability.
    pub fault: Option<SolveError>,
    /// The mean size of the lists that a trial builds.
    bytes: usize,
}

impl Pilot {
    pub fn run(plan: &Plan, inputs: &[Value]) -> Self {
        let mut vector = VectorInterpreter::new(TrialInterpreter::new(plan, inputs), 1);
        let bytes_before = vector.interpreter.machine.interner.bytes();
        let (mut trials, mut fault) = (0, None);
        while trials < MAX_TRIALS && vector.steps < MAX_STEPS {
            vector.run(1);
            trials += 1;
            if let Some(TrialAbort::Failed(error)) = vector.aborts.pop() {
                fault.get_or_insert(super::faulted(*error, 1.0));
            }
        }
        let length = match &plan.sampler_code().kernels[0].kind {
            KernelKind::Block(body) => body.stages[0].length,
            _ => 0,
        };
        let steps = (vector.steps / trials).max((length / INSTRUCTIONS_PER_STEP) as u64).max(1);
        let bytes = vector.interpreter.machine.interner.bytes() - bytes_before;
        Self { steps, fault, bytes: bytes / trials as usize }
    }
}

/// How many trials may run in lockstep. Their lists cannot be freed until all have ended.
pub fn affordable_lanes(plan: &Plan, inputs: &[Value]) -> usize {
    let code = plan.sampler_code();
    let lists_dice = code.kernels.iter().any(|kernel| match &kernel.kind {
        KernelKind::Pool(pool) => pool
            .statistics
            .iter()
            .any(|statistic| matches!(statistic.aggregate, Aggregate::Sorted | Aggregate::AsDrawn)),
        _ => false,
    });
    let mut results = code.computations.iter().filter_map(|computation| computation.out);
    if !lists_dice && results.all(|out| out.repr != Repr::Interned) {
        return MAX_LANES;
    }
    MAX_RUN_BYTES / Pilot::run(plan, inputs).bytes.max(1)
}
