//! Merges pools whose statistics are only ever added to each other's, as those of `pool(2d6, 3d8)`
//! are. Dealt as one pool, their dice share a count once the same faces are left to them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::odds::plan::ir::{IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Primitive, Statistic, Var, Variables};

/// Each attempt scans the block.
const MAX_ATTEMPTS: usize = 64;

/// Considers the pools that have at least this many statistics.
pub fn merge_added_pools(block: &mut IrBlock, least: usize, variables: &mut Variables) {
    let is_candidate = |step: &IrStep| {
        matches!(&step.op, IrOp::Pool(spec) if spec.statistics.len() >= least
            && spec.statistics.iter().all(Statistic::is_additive)
            && !spec.is_drawn()
            && !spec.can_grow()
            && !step.effects.may_abort)
    };
    let (mut earlier, mut position, mut attempts) = (None, 0, 0);
    while position < block.steps.len() && attempts < MAX_ATTEMPTS {
        if is_candidate(&block.steps[position]) {
            attempts += 1;
            let merged = earlier.and_then(|earlier| merge(block, [earlier, position], variables));
            position = merged.unwrap_or(position);
            earlier = Some(position);
        }
        position += 1;
    }
}

/// Moves the first pool's dice into the second, and gives its new position.
fn merge(block: &mut IrBlock, positions: [usize; 2], variables: &mut Variables) -> Option<usize> {
    let [first, second] = positions.map(|position| &block.steps[position]);
    let (ours, theirs) = (first.op.pools().first()?, second.op.pools().first()?);
    (ours.statistics == theirs.statistics && ours.face_repr == theirs.face_repr).then_some(())?;
    // The side and the column of each statistic, and of each copy of one.
    let mut sources = FxHashMap::default();
    for (side, step) in [first, second].into_iter().enumerate() {
        sources.extend(step.outputs.iter().enumerate().map(|(column, out)| (*out, (side, column))));
    }
    let (mut sums, mut copies, mut is_only_added) = (Vec::new(), FxHashSet::default(), true);
    block.walk(&mut |step| {
        let read: Vec<_> = step.arguments.iter().map(|var| sources.get(var).copied()).collect();
        match (&step.op, &read[..]) {
            (IrOp::Value(ValueOp::Identity), &[Some(source)])
                if step.outputs[0].repr == step.arguments[0].repr =>
            {
                sources.insert(step.outputs[0], source);
                copies.insert(step.outputs[0]);
            }
            (IrOp::Primitive(Primitive::Add), &[Some(x), Some(y)]) if x.0 != y.0 && x.1 == y.1 => {
                sums.push((step.outputs[0], x.1));
            }
            _ => is_only_added &= step.operands().all(|var| !sources.contains_key(&var)),
        }
    });
    let exports = |block: &IrBlock| block.results.iter().any(|var| sources.contains_key(var));
    let is_exported = exports(block) || block.any(|step| step.op.blocks().into_iter().any(exports));
    (is_only_added && !is_exported).then_some(())?;

    let total = |(x, y): (&Var, &Var)| {
        let bounds = Primitive::Add.bounds(variables.bounds(*x), variables.bounds(*y));
        variables.fresh(x.repr, bounds)
    };
    let totals: Vec<_> = first.outputs.iter().zip(&second.outputs).map(total).collect();
    let mut merged = theirs.clone();
    merged.groups.splice(..0, ours.groups.iter().cloned());
    let merged = second.with_op(IrOp::Pool(Box::new(merged)), Vec::new(), totals.clone());
    block.steps[positions[1]] = merged;
    let sums = sums.into_iter().map(|(out, column)| (out, totals[column])).collect();
    replace_sums(block, &sums);
    block.steps.remove(positions[0]);
    block.remove_steps(&copies);
    block.steps.iter().position(|step| step.outputs == totals)
}

/// Turns each of these additions into a copy of its total.
fn replace_sums(block: &mut IrBlock, sums: &FxHashMap<Var, Var>) {
    for step in &mut block.steps {
        if let Some(total) = step.outputs.first().and_then(|out| sums.get(out)) {
            *step =
                step.with_op(IrOp::Value(ValueOp::Identity), vec![*total], step.outputs.clone());
        }
        step.update_blocks(|inner| replace_sums(inner, sums));
    }
}
