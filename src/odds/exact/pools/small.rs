//! Solves one small pool on the sampler's behalf, for its alias tables.

use std::mem::take;

use crate::odds::exact::prelude::*;
use crate::odds::plan::{Bytecode, FaceSource, Kernel, Machine, PoolSpec};

/// The rows and probabilities of a pool of plain dice, if cheap to compute and free of aborts.
pub fn small_pool_distribution(
    code: &Bytecode,
    kernel: &Kernel,
    machine: &mut Machine,
) -> Option<(Vec<i64>, Vec<f64>)> {
    // With parameters there may be many tables, and each must cost less than it saves.
    let work = if kernel.parameters.is_empty() { 2_000_000 } else { 50_000 };
    let pools = kernel.kind.pools();
    let mut sources = pools.iter().flat_map(PoolSpec::face_sources);
    if pools.is_empty() || !sources.all(|source| matches!(source, FaceSource::Dice(_))) {
        return None;
    }
    let (arguments, steps) = (machine.row(&kernel.parameters), take(&mut machine.steps));
    let mut engine = Engine::<f64>::without_memo(code, take(machine), INITIAL_EPSILON);
    engine.budget = Budget::new(work, Default::default());
    let distribution = engine.evaluate_kernel(kernel, &arguments);
    *machine = engine.machine;
    machine.steps = steps;
    let distribution = distribution.ok().filter(|distribution| !distribution.may_abort())?;
    Some((distribution.rows.iter().flatten().copied().collect(), distribution.weights().to_vec()))
}
