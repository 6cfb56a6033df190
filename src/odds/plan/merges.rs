//! Makes a merge of fresh pools one roll of unlike dice, into which statistics can be fused.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Effects, IrBlock, IrOp, IrStep};
use super::{PoolSpec, Var};
use crate::program::Op;

/// Runs before fusion, while each roll still yields its whole pool.
pub fn fuse_merges(block: &mut IrBlock) {
    block.steps.iter_mut().for_each(|step| step.update_blocks(fuse_merges));
    let is_merge = |step: &IrStep| step.is(&Op::Merge);
    if !block.steps.iter().any(is_merge) {
        return;
    }
    let readers = block.reader_counts();
    let (mut producers, mut fused) = (FxHashMap::<Var, usize>::default(), FxHashSet::default());
    // A roll that may abort can move only past other parts of the same pool.
    let mut aborting = Vec::new();
    for position in 0..block.steps.len() {
        let step = &block.steps[position];
        producers.extend(step.outputs.iter().map(|out| (*out, position)));
        aborting.extend(step.effects.may_abort.then_some(position));
        if !is_merge(step) || step.free_vars.len() != step.arguments.len() {
            continue;
        }
        let parts = step.arguments.iter().map(|part| {
            let at = *producers.get(part).filter(|_| readers[part] == 1)?;
            let IrOp::Pool(pool) = &block.steps[at].op else { return None };
            (!pool.is_drawn()).then_some((at, &**pool))
        });
        let Some(parts) = parts.collect::<Option<Vec<_>>>() else { continue };
        let moved = parts.iter().map(|(at, _)| *at).filter(|at| block.steps[*at].effects.may_abort);
        let moved: Vec<_> = moved.collect();
        if !aborting.ends_with(&moved) {
            continue;
        }
        let groups = parts.iter().flat_map(|(_, pool)| pool.groups.clone()).collect();
        let pool = IrOp::Pool(Box::new(PoolSpec { groups, ..parts[0].1.clone() }));
        let effects = Effects { rolls: true, may_abort: !moved.is_empty() };
        fused.extend(step.arguments.iter().copied());
        block.steps[position] =
            IrStep::new(pool, Vec::new(), step.outputs.clone(), effects, step.span);
        aborting.truncate(aborting.len() - moved.len());
        aborting.extend(effects.may_abort.then_some(position));
    }
    block.steps.retain(|step| !step.outputs.iter().any(|out| fused.contains(out)));
}
