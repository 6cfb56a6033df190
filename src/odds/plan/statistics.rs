//! Operator fusion: a pool yields its counts and sums directly, so it is never materialised.
//!
//! If every use of a pool is a statistic whose operands can be hoisted above the roll, the uses are
//! fused into the rolling step. For a pool produced by a branch or loop, they are first sunk into
//! it.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{IrBlock, IrOp, IrStep};
use super::operation::{ValueOp, with_operands};
use super::{Aggregate, PoolSpec, PoolView, Repr, Statistic, Var, Variables};
use crate::program::Op::{self, All, Any, Contains, ListMax, ListMin, Without};
use crate::program::PatternOp;
use crate::source::with_stack;

pub fn fuse(block: &mut IrBlock, variables: &mut Variables) {
    // Backwards, since sinking statistics into a branch gives earlier pools new uses.
    let mut visited = VisitedSteps::default();
    visited.last_use.extend(block.results.iter().map(|var| (*var, 0)));
    while let Some(mut step) = block.steps.pop() {
        for pool in step.outputs.clone() {
            if !produces_pool(&step, pool) {
                continue;
            }
            let steps = visited.take_through_last_use(pool);
            let mut rest = IrBlock { steps, results: take(&mut block.results) };
            if let Some(uses) = Uses::trace(pool, &step, &rest)
                && let Some(operand_steps) = take_operand_steps(&uses, &step, &mut rest)
            {
                block.steps.extend(operand_steps);
                rest.remove_steps(&uses.outputs());
                let copies = fuse_into(&mut step, pool, uses, variables);
                rest.steps.splice(..0, copies);
            }
            block.results = take(&mut rest.results);
            rest.steps.drain(..).rev().for_each(|step| visited.push(step));
        }
        step.update_blocks(|inner| fuse(inner, variables));
        visited.push(step);
    }
    block.steps = visited.steps.into_iter().rev().map(|(_, step)| step).collect();
}

/// The steps after the current one, in reverse, indexed so that finding uses needs no full scan.
#[derive(Default)]
struct VisitedSteps {
    /// Each with a sequence number, higher than those of all later steps.
    steps: Vec<(usize, IrStep)>,
    pushed: usize,
    /// For each variable, a lower bound on the number of the last step to use it or a view of it.
    last_use: FxHashMap<Var, usize>,
}

impl VisitedSteps {
    fn push(&mut self, step: IrStep) {
        self.pushed += 1;
        let view = as_pool_op(&step).map(|_| step.outputs[0]).filter(|x| x.repr == Repr::Interned);
        let last_use = *view.and_then(|view| self.last_use.get(&view)).unwrap_or(&self.pushed);
        for var in &step.free_vars {
            let known = self.last_use.entry(*var).or_insert(last_use);
            *known = last_use.min(*known);
        }
        self.steps.push((self.pushed, step));
    }

    /// Removes and returns the next steps, in order, up to the last use of this pool.
    fn take_through_last_use(&mut self, pool: Var) -> Vec<IrStep> {
        let last_use = self.last_use.get(&pool).copied().unwrap_or(usize::MAX);
        let kept = self.steps.partition_point(|(number, _)| *number < last_use);
        self.steps.drain(kept..).rev().map(|(_, step)| step).collect()
    }
}

/// Whether this output of the step is, on some path, a freshly rolled whole pool.
fn produces_pool(step: &IrStep, out: Var) -> bool {
    let from_end = step.outputs.iter().rev().position(|var| *var == out).unwrap_or_default();
    match &step.op {
        _ if out.repr != Repr::Interned || !step.effects.rolls => false,
        IrOp::Pool(pool) => {
            pool.face_repr != Repr::Interned && (pool.yields_sorted() || pool.yields_as_drawn())
        }
        IrOp::If(_) | IrOp::Loop(_) => step.op.blocks().into_iter().any(|block| {
            let mut wanted = block.results[block.results.len() - 1 - from_end];
            for step in block.steps.iter().rev() {
                match as_pool_op(step) {
                    _ if !step.outputs.contains(&wanted) => {}
                    Some((Some(_), None)) => wanted = step.arguments[0],
                    _ => return with_stack(|| produces_pool(step, wanted)),
                }
            }
            false
        }),
        _ => false,
    }
}

/// The view and the aggregate that a step applies to its first argument.
pub fn as_pool_op(step: &IrStep) -> Option<(Option<PoolView<Var>>, Option<Aggregate>)> {
    let IrOp::Value(general) = &step.op else { return None };
    let end = |from_top, keeps| Some(PoolView::Rank { count: step.arguments[1], from_top, keeps });
    let reads = |aggregate| (step.outputs[0].repr == Repr::Int).then_some((None, Some(aggregate)));
    match general {
        ValueOp::Op(Op::Sum) => reads(Aggregate::Sum),
        ValueOp::Op(Op::Len) => reads(Aggregate::Count),
        ValueOp::Op(Op::Sorted) => Some((None, Some(Aggregate::Sorted))),
        ValueOp::Op(Op::KeepHighest) => Some((end(true, true), None)),
        ValueOp::Op(Op::KeepLowest) => Some((end(false, true), None)),
        ValueOp::Op(Op::DropHighest) => Some((end(true, false), None)),
        ValueOp::Op(Op::DropLowest) => Some((end(false, false), None)),
        ValueOp::Sift(PatternOp::Matches, _) => None,
        ValueOp::Sift(sift, shape) => {
            let pattern = with_operands(shape, &step.arguments[1..]);
            let view = PoolView::Filter { pattern, keeps: *sift != PatternOp::Drop };
            Some((Some(view), (*sift == PatternOp::Count).then_some(Aggregate::Count)))
        }
        _ => None,
    }
}

/// The operation and the operands that take a view of a pool: the inverse of [`as_pool_op`].
pub fn view_op(pool: Var, view: &PoolView<Var>) -> (ValueOp, Vec<Var>) {
    match view {
        PoolView::Filter { pattern, keeps } => {
            let sift = if *keeps { PatternOp::Keep } else { PatternOp::Drop };
            let operands = [pool].into_iter().chain(pattern.operands().copied());
            (ValueOp::Sift(sift, pattern.map(|_| ())), operands.collect())
        }
        PoolView::Rank { count, from_top, keeps } => {
            let op = match (keeps, from_top) {
                (true, true) => Op::KeepHighest,
                (true, false) => Op::KeepLowest,
                (false, true) => Op::DropHighest,
                (false, false) => Op::DropLowest,
            };
            (ValueOp::Op(op), vec![pool, *count])
        }
    }
}

/// The uses of one pool.
#[derive(Default)]
struct Uses {
    /// The steps that take views and statistics of it, in order.
    steps: Vec<IrStep>,
    /// The pool and each variable derived from it, with the views applied.
    derived: FxHashMap<Var, Vec<PoolView<Var>>>,
    statistics: Vec<(Statistic<Var>, Var)>,
    /// Copies of the arithmetic in nested blocks that the operands depend on.
    hoisted: Vec<IrStep>,
    /// The variables defined in nested blocks, with the defining step if it can be hoisted.
    inner_defs: FxHashMap<Var, Option<IrStep>>,
    /// Drawn cards are ordered, so only order-independent uses may see them sorted.
    is_ordered: bool,
}

impl Uses {
    /// `None` if the pool must be materialised anyway.
    fn trace(pool: Var, producer: &IrStep, rest: &IrBlock) -> Option<Self> {
        let mut is_ordered = false;
        producer.walk(&mut |step| is_ordered |= step.op.pools().iter().any(PoolSpec::is_drawn));
        let mut uses = Self { is_ordered, ..Self::default() };
        uses.derived.insert(pool, Vec::new());
        uses.trace_block(rest, false)?;
        let is_whole = uses.statistics.iter().any(|(_, var)| *var == pool);
        let is_direct = matches!(producer.op, IrOp::Pool(_));
        (!is_whole || is_direct && is_ordered).then_some(uses)
    }

    fn trace_block(&mut self, block: &IrBlock, is_inner: bool) -> Option<()> {
        for step in &block.steps {
            if step.free_vars.iter().any(|var| self.derived.contains_key(var)) {
                self.trace_step(step)?;
            }
            if is_inner {
                let can_hoist = matches!(step.op, IrOp::Primitive(_)) && !step.effects.may_abort;
                self.inner_defs
                    .extend(step.outputs.iter().map(|out| (*out, can_hoist.then(|| step.clone()))));
            }
        }
        block.results.iter().try_for_each(|var| self.record_whole_use(*var, false))
    }

    fn trace_step(&mut self, step: &IrStep) -> Option<()> {
        let subject = step.arguments.first().and_then(|var| self.derived.get(var));
        if let (Some(views), Some((view, aggregate))) = (subject, as_pool_op(step)) {
            let views: Vec<_> = views.iter().cloned().chain(view).collect();
            step.arguments[1..].iter().try_for_each(|operand| self.hoist_operand(*operand))?;
            let out = step.outputs[0];
            match aggregate {
                Some(aggregate) => self.statistics.push((Statistic { views, aggregate }, out)),
                None => drop(self.derived.insert(out, views)),
            }
            self.steps.push(step.clone());
            return Some(());
        }
        let order_free = match &step.op {
            IrOp::Value(ValueOp::Op(Without)) => Some(1),
            IrOp::Value(ValueOp::Op(Contains | ListMin | ListMax | Any | All)) => Some(0),
            _ => None,
        };
        for (position, var) in step.operands().enumerate() {
            self.record_whole_use(var, order_free == Some(position))?;
        }
        if let IrOp::Loop(loop_op) = &step.op {
            self.inner_defs.extend(loop_op.state.iter().map(|var| (*var, None)));
        }
        let mut blocks = step.op.blocks().into_iter();
        with_stack(|| blocks.try_for_each(|block| self.trace_block(block, true)))
    }

    fn record_whole_use(&mut self, var: Var, is_order_free: bool) -> Option<()> {
        let Some(views) = self.derived.get(&var) else { return Some(()) };
        if self.statistics.iter().all(|(_, read)| *read != var) {
            let sorted = Statistic { views: views.clone(), aggregate: Aggregate::Sorted };
            self.statistics.push((sorted, var));
        }
        (is_order_free || !self.is_ordered).then_some(())
    }

    fn hoist_operand(&mut self, operand: Var) -> Option<()> {
        let Some(definition) = self.inner_defs.get(&operand) else { return Some(()) };
        let step = definition.clone()?;
        with_stack(|| step.free_vars.iter().try_for_each(|var| self.hoist_operand(*var)))?;
        self.inner_defs.remove(&operand);
        self.hoisted.push(step);
        Some(())
    }

    fn outputs(&self) -> FxHashSet<Var> {
        self.steps.iter().chain(&self.hoisted).map(|step| step.outputs[0]).collect()
    }
}

/// Removes the later steps that compute the operands, unless those depend on the roll.
fn take_operand_steps(uses: &Uses, roll: &IrStep, rest: &mut IrBlock) -> Option<Vec<IrStep>> {
    let operands = uses.steps.iter().flat_map(|step| &step.arguments[1..]);
    let mut needed: FxHashSet<Var> = operands.copied().collect();
    needed.extend(uses.hoisted.iter().flat_map(|step| &step.free_vars));
    let mut moves = vec![false; rest.steps.len()];
    let mut crosses_abort = false;
    for (step, moves) in rest.steps.iter().zip(&mut moves).rev() {
        *moves = step.outputs.iter().any(|out| needed.contains(out))
            || crosses_abort && step.effects.may_abort;
        if *moves {
            needed.extend(&step.free_vars);
            crosses_abort |= step.effects.may_abort;
        }
    }
    let is_blocked = crosses_abort && roll.effects.may_abort;
    if is_blocked || roll.outputs.iter().any(|out| needed.contains(out)) {
        return None;
    }
    let mut moves = moves.into_iter();
    let operand_steps = rest.steps.extract_if(.., |_| moves.next() == Some(true));
    Some(operand_steps.chain(uses.hoisted.iter().cloned()).collect())
}

/// Makes `roll` output the statistics in place of the pool. Returns copy steps for duplicates.
fn fuse_into(roll: &mut IrStep, pool: Var, uses: Uses, variables: &mut Variables) -> Vec<IrStep> {
    let (mut statistics, mut outputs, mut copies) = (Vec::new(), Vec::<Var>::new(), Vec::new());
    for (statistic, var) in uses.statistics {
        if let Some(same) = statistics.iter().position(|known| *known == statistic) {
            let copy = IrOp::Value(ValueOp::Identity);
            copies.push(IrStep::pure(copy, vec![outputs[same]], vec![var], roll.span));
        } else {
            statistics.push(statistic);
            outputs.push(var);
        }
    }
    let from_end = roll.outputs.iter().rev().position(|out| *out == pool).unwrap_or_default();
    roll.outputs.retain(|out| *out != pool);
    roll.outputs.extend(&outputs);
    if let IrOp::Pool(rolled) = &mut roll.op {
        rolled.statistics = statistics;
        roll.reanalyse();
        return copies;
    }
    roll.update_blocks(|block| {
        let inner_pool = block.results.remove(block.results.len() - 1 - from_end);
        let mut renamed: FxHashMap<_, _> = [(pool, inner_pool)].into_iter().collect();
        for step in &uses.steps {
            let mut arguments = step.arguments.clone();
            arguments[0] = renamed[&arguments[0]];
            let out = variables.fresh_like(step.outputs[0]);
            renamed.insert(step.outputs[0], out);
            block.steps.push(step.with_op(step.op.clone(), arguments, vec![out]));
        }
        block.results.extend(outputs.iter().map(|out| renamed[out]));
    });
    copies
}
