//! Isolates a listed pool together with the one operation that reduces it to fewer values.
//!
//! In a game a pool that was seen before a decision is often compared with one rolled after it. The
//! pair is then memoised on the first pool, and is not worked out again in every situation.

use super::ir::{IrBlock, IrOp, IrStep};
use super::operation::ValueOp;
use super::{Repr, Var};

pub fn isolate_reductions(block: &mut IrBlock) {
    block.steps.iter_mut().for_each(|step| step.update_blocks(isolate_reductions));
    for roll in (0..block.steps.len()).rev() {
        let Some(reader) = only_reduction(block, roll) else { continue };
        let reduction = block.steps.remove(reader);
        let (outputs, span) = (reduction.outputs.clone(), reduction.span);
        let steps = vec![block.steps.remove(roll), reduction];
        let isolated = IrOp::Isolated(Box::new(IrBlock { steps, results: outputs.clone() }));
        block.steps.insert(reader - 1, IrStep::pure(isolated, Vec::new(), outputs, span));
    }
}

/// The position of the step that reduces the pool rolled at this one, if nothing else reads it.
fn only_reduction(block: &IrBlock, roll: usize) -> Option<usize> {
    let step = &block.steps[roll];
    let (IrOp::Pool(_), [pool], false) = (&step.op, &step.outputs[..], step.effects.may_abort)
    else {
        return None;
    };
    let mut readers = block.steps.iter().enumerate().filter(|(_, x)| x.free_vars.contains(pool));
    let (position, reader) = readers.next().filter(|_| readers.next().is_none())?;
    let is_number = |var: &Var| var.repr != Repr::Interned;
    let reduces = match reader.op {
        IrOp::Value(ValueOp::RaiseLowDice(_)) => true,
        IrOp::Value(_) => reader.outputs.iter().any(is_number),
        _ => false,
    };
    (reduces && !is_number(pool) && !block.results.contains(pool)).then_some(position)
}
