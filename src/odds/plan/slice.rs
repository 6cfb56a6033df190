//! Interprocedural backward slicing: removes dead steps, but keeps those that may abort.
//!
//! A rule is specialised for each set of results that callers use. A slice takes only its live
//! parameters, so calls that differ in a dead field share a memo entry. Liveness in loops and
//! recursion is iterated to a least fixed point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Var;
use super::ir::{IrBlock, IrOp, IrStep, Loop, Routine};
use crate::source::with_stack;

/// The slices reachable from the first routine, itself first, and its live parameters.
pub fn slice(original: &[Routine]) -> (Vec<Routine>, Vec<bool>) {
    let all_results = vec![true; original[0].body.results.len()];
    let mut used_parameters = FxHashMap::default();
    // A recursive rule starts with no live parameters, and is resliced until they stop changing.
    loop {
        let (slices, slice_indexes) = (Vec::new(), FxHashMap::default());
        let mut slicer =
            Slicer { original, slices, slice_indexes, used_parameters, has_changed: false };
        let (_, used) = slicer.slice_routine(0, all_results.clone());
        if !slicer.has_changed {
            return (slicer.slices, used);
        }
        used_parameters = slicer.used_parameters;
    }
}

/// A routine, and which of its results are live.
type SliceCriterion = (usize, Vec<bool>);
type LiveSet = FxHashSet<Var>;

struct Slicer<'a> {
    original: &'a [Routine],
    slices: Vec<Routine>,
    slice_indexes: FxHashMap<SliceCriterion, usize>,
    used_parameters: FxHashMap<SliceCriterion, Vec<bool>>,
    has_changed: bool,
}

impl Slicer<'_> {
    fn slice_routine(&mut self, index: usize, wanted: Vec<bool>) -> (usize, Vec<bool>) {
        let (original, criterion) = (&self.original[index], (index, wanted));
        let unused = || vec![false; original.parameters.len()];
        let assumed = self.used_parameters.entry(criterion.clone()).or_insert_with(unused).clone();
        if let Some(&slice_index) = self.slice_indexes.get(&criterion) {
            return (slice_index, assumed);
        }
        let slice_index = self.slices.len();
        self.slices.push(Routine::default());
        self.slice_indexes.insert(criterion.clone(), slice_index);
        let mut live: LiveSet = select(&original.parameters, &assumed).into_iter().collect();
        let body = self.slice_block(&original.body, &criterion.1, &mut live);
        let used = live_mask(&original.parameters, &live);
        self.has_changed |= original.is_recursive && used != assumed;
        self.slices[slice_index] =
            Routine { parameters: select(&original.parameters, &used), body, ..*original };
        self.used_parameters.insert(criterion, used.clone());
        (slice_index, used)
    }

    fn slice_block(&mut self, block: &IrBlock, wanted: &[bool], live: &mut LiveSet) -> IrBlock {
        let results = select(&block.results, wanted);
        live.extend(&results);
        let mut steps = Vec::new();
        for step in block.steps.iter().rev() {
            let wanted = live_mask(&step.outputs, live);
            if step.effects.may_abort || wanted.contains(&true) {
                let step = with_stack(|| self.slice_step(step, wanted, live));
                live.extend(&step.free_vars);
                steps.push(step);
            }
        }
        steps.reverse();
        IrBlock { steps, results }
    }

    fn slice_step(&mut self, step: &IrStep, wanted: Vec<bool>, live: &mut LiveSet) -> IrStep {
        let outputs = select(&step.outputs, &wanted);
        let (op, arguments) = match &step.op {
            IrOp::If(blocks) => {
                let blocks = blocks.each_ref().map(|block| self.slice_block(block, &wanted, live));
                (IrOp::If(Box::new(blocks)), step.arguments.clone())
            }
            IrOp::Loop(loop_op) => {
                let (loop_op, carried) = self.slice_loop(loop_op, &wanted, live);
                (IrOp::Loop(Box::new(loop_op)), select(&step.arguments, &carried))
            }
            IrOp::Call(routine) => {
                let (slice, used) = self.slice_routine(*routine, wanted);
                (IrOp::Call(slice), select(&step.arguments, &used))
            }
            IrOp::Pool(pool) => {
                let mut pool = pool.map_items(|item| self.slice_block(item, &wanted, live));
                pool.statistics = select(&pool.statistics, &wanted);
                if outputs.is_empty() {
                    pool.items_mut().for_each(|item| item.results.clear());
                }
                (IrOp::Pool(Box::new(pool)), Vec::new())
            }
            _ => return step.clone(),
        };
        step.with_op(op, arguments, outputs)
    }

    /// The sliced loop, and which of its state variables are live.
    fn slice_loop(&mut self, old: &Loop, wanted: &[bool], live: &mut LiveSet) -> (Loop, Vec<bool>) {
        loop {
            let carried = live_mask(&old.state, live);
            let body = self.slice_block(&old.body, &[&[true], &carried[..], wanted].concat(), live);
            if live_mask(&old.state, live) == carried {
                let state = select(&old.state, &carried);
                let controls_exit = exit_dependencies(&state, &body);
                return (Loop { state, body, last: old.last, controls_exit }, carried);
            }
        }
    }
}

/// Which of a loop's state variables affect when it exits or aborts.
fn exit_dependencies(state: &[Var], body: &IrBlock) -> Vec<bool> {
    let mut live: LiveSet = [body.results[0]].into_iter().collect();
    loop {
        let before = live.len();
        live.extend(select(&body.results[1..], &live_mask(state, &live)));
        mark_live(body, &mut live);
        if live.len() == before {
            return live_mask(state, &live);
        }
    }
}

fn mark_live(block: &IrBlock, live: &mut LiveSet) {
    for step in block.steps.iter().rev() {
        let wanted = live_mask(&step.outputs, live);
        match &step.op {
            _ if !step.effects.may_abort && !wanted.contains(&true) => {}
            IrOp::If(blocks) => {
                live.extend(&step.arguments);
                for block in blocks.iter() {
                    live.extend(select(&block.results, &wanted));
                    with_stack(|| mark_live(block, live));
                }
            }
            _ => live.extend(&step.free_vars),
        }
    }
}

fn live_mask(vars: &[Var], live: &LiveSet) -> Vec<bool> {
    vars.iter().map(|var| live.contains(var)).collect()
}

fn select<T: Clone>(items: &[T], wanted: &[bool]) -> Vec<T> {
    items.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(item, _)| item.clone()).collect()
}
