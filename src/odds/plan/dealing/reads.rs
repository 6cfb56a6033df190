//! Finds the statistics that are read from a whole pool, wherever their operands are defined.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::odds::plan::ir::{IrBlock, IrStep};
use crate::odds::plan::statistics::as_pool_op;
use crate::odds::plan::{Aggregate, PoolView, Statistic, Var};
use crate::source::with_stack;

pub struct Read {
    pub statistic: Statistic<Var>,
    pub out: Var,
    /// The position of the block's step that makes it, or that contains it.
    pub position: usize,
}

#[derive(Default)]
pub struct Reads {
    /// In program order.
    pub reads: Vec<Read>,
    /// The pool and each view of it, with the views applied.
    derived: FxHashMap<Var, Vec<PoolView<Var>>>,
}

impl Reads {
    /// `None` unless the block only takes counts and sums of the pool.
    pub fn trace(block: &IrBlock, pool: Var) -> Option<Self> {
        let mut reads = Self::default();
        reads.derived.insert(pool, Vec::new());
        reads.trace_block(block, None)?;
        (!reads.reads.is_empty()).then_some(reads)
    }

    /// Removes the steps that take the views and statistics. Each insertion goes before the step
    /// that has its position, and they are in ascending order.
    pub fn replace(&self, block: &mut IrBlock, insertions: Vec<(usize, Vec<IrStep>)>) {
        let views = self.derived.iter().filter(|(_, views)| !views.is_empty()).map(|(var, _)| *var);
        let outputs: FxHashSet<_> = views.chain(self.reads.iter().map(|read| read.out)).collect();
        let mut steps = Vec::new();
        for (position, new) in insertions.into_iter().rev() {
            let mut later = IrBlock { steps: block.steps.split_off(position), results: Vec::new() };
            later.remove_steps(&outputs);
            steps.splice(..0, new.into_iter().chain(later.steps.drain(..)));
        }
        block.remove_steps(&outputs);
        block.steps.extend(steps);
    }

    fn trace_block(&mut self, block: &IrBlock, outer: Option<usize>) -> Option<()> {
        for (position, step) in block.steps.iter().enumerate() {
            if self.any_derived(&step.free_vars) {
                with_stack(|| self.trace_step(step, outer.unwrap_or(position)))?;
            }
        }
        (!self.any_derived(&block.results)).then_some(())
    }

    fn trace_step(&mut self, step: &IrStep, position: usize) -> Option<()> {
        let subject = step.arguments.first().and_then(|var| self.derived.get(var));
        let (Some(views), Some((view, aggregate))) = (subject, as_pool_op(step)) else {
            step.operands().all(|var| !self.derived.contains_key(&var)).then_some(())?;
            return step
                .op
                .blocks()
                .into_iter()
                .try_for_each(|x| self.trace_block(x, Some(position)));
        };
        (!self.any_derived(&step.arguments[1..])).then_some(())?;
        let (views, out) = (views.iter().cloned().chain(view).collect(), step.outputs[0]);
        match aggregate {
            None => drop(self.derived.insert(out, views)),
            Some(aggregate @ (Aggregate::Sum | Aggregate::Count)) => {
                self.reads.push(Read { statistic: Statistic { views, aggregate }, out, position });
            }
            Some(_) => return None,
        }
        Some(())
    }

    fn any_derived(&self, vars: &[Var]) -> bool {
        vars.iter().any(|var| self.derived.contains_key(var))
    }
}
