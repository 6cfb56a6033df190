//! Branch fission: splits an `if` over many random values into one `if` for each of its steps.
//!
//! Whole, it needs all that it reads, and gives all that it assigns, in one joint distribution.
//! Apart, each step can be scheduled beside the values that it concerns. Every step keeps its
//! condition, so none runs that would not have.

use std::mem::{replace, take};

use rustc_hash::FxHashSet;

use super::ir::{IrBlock, IrOp, IrStep};
use super::ordering::random_vars;
use super::{Var, Variables};

/// An `if` is wide if it has this many outputs and random operands.
const MIN_WIDTH: usize = 5;
/// Each level of nesting adds a condition to every step inside it.
const MAX_DEPTH: usize = 3;

/// A copy of the block with its wide branches split, if it has any.
pub fn split_wide_branches(block: &IrBlock, variables: &mut Variables) -> Option<IrBlock> {
    let random = random_vars(block);
    block.steps.iter().any(|step| is_wide(step, &random)).then(|| {
        let mut block = block.clone();
        split_within(&mut block, &random, MAX_DEPTH, variables);
        block
    })
}

fn is_wide(step: &IrStep, random: &FxHashSet<Var>) -> bool {
    let operands = step.free_vars.iter().filter(|var| random.contains(var));
    matches!(step.op, IrOp::If(_)) && operands.count() + step.outputs.len() >= MIN_WIDTH
}

fn split_within(
    block: &mut IrBlock,
    random: &FxHashSet<Var>,
    depth: usize,
    variables: &mut Variables,
) {
    for mut step in take(&mut block.steps) {
        if depth == 0 || !is_wide(&step, random) {
            block.steps.push(step);
            continue;
        }
        let (condition, span) = (step.arguments[0], step.span);
        let branch = |sides, outputs| {
            IrStep::pure(IrOp::If(Box::new(sides)), vec![condition], outputs, span)
        };
        let mut results = Vec::new();
        for (side, inner) in step.op.blocks_mut().into_iter().enumerate() {
            split_within(inner, random, depth - 1, variables);
            for mut guarded in take(&mut inner.steps) {
                // The new `if` defines the old variables, so their readers need no change.
                let fresh = |out: &Var| variables.fresh(out.repr, variables.bounds(*out));
                let renamed: Vec<_> = guarded.outputs.iter().map(fresh).collect();
                let outputs = replace(&mut guarded.outputs, renamed.clone());
                let unread = outputs.iter().map(|out| variables.placeholder(out.repr)).collect();
                let mut sides = [
                    IrBlock { steps: vec![guarded], results: renamed },
                    IrBlock { steps: Vec::new(), results: unread },
                ];
                sides.rotate_left(side);
                block.steps.push(branch(sides, outputs));
            }
            results.push(take(&mut inner.results));
        }
        for (position, out) in step.outputs.iter().enumerate() {
            let side =
                |side: usize| IrBlock { steps: Vec::new(), results: vec![results[side][position]] };
            block.steps.push(branch([0, 1].map(side), vec![*out]));
        }
    }
}
