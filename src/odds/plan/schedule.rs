//! List scheduling: orders a block's steps to keep few random values live at once.
//!
//! Rolls are scheduled as late as possible, and deterministic steps as early as possible, since
//! that ends their operands' live ranges. Steps that may abort keep their order.

use rustc_hash::FxHashMap;

use super::Var;
use super::ir::{IrBlock, IrOp, IrStep};

pub fn schedule(block: &mut IrBlock) {
    sink_into_branches(block);
    for step in &mut block.steps {
        step.update_blocks(schedule);
    }
    let order = ListScheduler::new(&block.steps).run();
    let mut steps: Vec<_> = block.steps.drain(..).map(Some).collect();
    block.steps = order.into_iter().filter_map(|index| steps[index].take()).collect();
}

/// Code sinking: moves a step into the only branch that uses its outputs.
fn sink_into_branches(block: &mut IrBlock) {
    let mut readers = FxHashMap::<Var, Option<usize>>::default();
    readers.extend(block.results.iter().map(|var| (*var, None)));
    let mut steps: Vec<_> = block.steps.drain(..).map(Some).collect();
    for index in (0..steps.len()).rev() {
        let Some(step) = steps[index].take() else { continue };
        let mut read_by = step.outputs.iter().filter_map(|out| readers.get(out).copied());
        let only_reader =
            read_by.next().flatten().filter(|&first| read_by.all(|x| x == Some(first)));
        let branch = only_reader
            .filter(|_| !step.effects.may_abort)
            .and_then(|reader| only_branch_reading(steps[reader].as_mut()?, &step.outputs));
        let position = only_reader.filter(|_| branch.is_some()).unwrap_or(index);
        for var in &step.free_vars {
            let reader = readers.entry(*var).or_insert(Some(position));
            *reader = reader.filter(|reader| *reader == position);
        }
        match branch {
            Some(branch) => branch.steps.insert(0, step),
            None => steps[index] = Some(step),
        }
    }
    block.steps = steps.into_iter().flatten().collect();
}

fn only_branch_reading<'a>(if_step: &'a mut IrStep, vars: &[Var]) -> Option<&'a mut IrBlock> {
    let IrOp::If(blocks) = &mut if_step.op else { return None };
    let reads = |block: &IrBlock| block.free_vars().iter().any(|var| vars.contains(var));
    let [then, otherwise] = &mut **blocks;
    match (vars.contains(&if_step.arguments[0]), reads(then), reads(otherwise)) {
        (false, true, false) => Some(then),
        (false, false, true) => Some(otherwise),
        _ => None,
    }
}

struct ListScheduler<'a> {
    steps: &'a [IrStep],
    predecessors: Vec<Vec<usize>>,
    successors: Vec<Vec<usize>>,
    /// Each step's number of unscheduled predecessors.
    pending: Vec<usize>,
    is_scheduled: Vec<bool>,
    order: Vec<usize>,
}

impl<'a> ListScheduler<'a> {
    fn new(steps: &'a [IrStep]) -> Self {
        let (mut predecessors, mut successors) = (Vec::new(), vec![Vec::new(); steps.len()]);
        let (mut definitions, mut last_abort) = (FxHashMap::default(), None);
        for (index, step) in steps.iter().enumerate() {
            let abort = if step.effects.may_abort { last_abort.replace(index) } else { None };
            let operands = step.free_vars.iter().filter_map(|var| definitions.get(var).copied());
            predecessors.push(abort.into_iter().chain(operands).collect::<Vec<usize>>());
            predecessors[index].iter().for_each(|&earlier| successors[earlier].push(index));
            definitions.extend(step.outputs.iter().map(|out| (out, index)));
        }
        let pending = predecessors.iter().map(Vec::len).collect();
        let is_scheduled = vec![false; steps.len()];
        Self { steps, predecessors, successors, pending, is_scheduled, order: Vec::new() }
    }

    /// The steps' indexes, in their new order.
    fn run(mut self) -> Vec<usize> {
        let is_source =
            |&x: &usize| !self.steps[x].effects.rolls && self.predecessors[x].is_empty();
        let sinks = (0..self.steps.len()).filter(|&x| self.successors[x].is_empty());
        let roots: Vec<_> = (0..self.steps.len()).filter(is_source).chain(sinks).collect();
        roots.into_iter().for_each(|root| self.schedule_with_dependencies(root));
        self.order
    }

    fn schedule_with_dependencies(&mut self, wanted: usize) {
        let mut stack = vec![wanted];
        while let Some(&index) = stack.last() {
            match self.predecessors[index].iter().find(|&&earlier| !self.is_scheduled[earlier]) {
                Some(&earlier) => stack.push(earlier),
                None => {
                    stack.pop();
                    self.schedule_ready(index);
                }
            }
        }
    }

    /// Schedules a step, then the deterministic steps that become ready.
    fn schedule_ready(&mut self, first: usize) {
        let mut ready = std::collections::VecDeque::from([first]);
        while let Some(index) = ready.pop_front() {
            if std::mem::replace(&mut self.is_scheduled[index], true) {
                continue;
            }
            self.order.push(index);
            for &later in &self.successors[index] {
                self.pending[later] -= 1;
                if self.pending[later] == 0 && !self.steps[later].effects.rolls {
                    ready.push_back(later);
                }
            }
        }
    }
}
