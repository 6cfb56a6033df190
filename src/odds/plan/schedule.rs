//! List scheduling: orders a block's steps to keep few random values live at once.
//!
//! Rolls are scheduled as late as possible, and deterministic steps as early as possible, since
//! that ends their operands' live ranges. Steps that may abort keep their order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Var;
use super::ir::{IrBlock, IrOp, IrStep};

/// A step sinks through at most this many branches. In a long run of `if c then x = …`, each would
/// otherwise sink into all the later ones, in quadratic time.
const MAX_SINKING_DEPTH: usize = 32;

pub fn schedule(block: &mut IrBlock) {
    schedule_within(block, MAX_SINKING_DEPTH);
}

fn schedule_within(block: &mut IrBlock, depth_left: usize) {
    let has_sunk = depth_left > 0 && sink_into_branches(block);
    for step in &mut block.steps {
        step.update_blocks(|inner| schedule_within(inner, depth_left - usize::from(has_sunk)));
    }
    let order = ListScheduler::new(&block.steps).run();
    let mut steps: Vec<_> = block.steps.drain(..).map(Some).collect();
    block.steps = order.into_iter().filter_map(|index| steps[index].take()).collect();
}

/// Code sinking: moves a step into the only branch that uses its outputs. Says whether any moved.
fn sink_into_branches(block: &mut IrBlock) -> bool {
    // The draws of a dealt pool stay in their chain, so a branch that sank would keep its count live.
    let is_dealt = block.steps.iter().any(super::dealing::is_later_draw);
    let stays = |step: &IrStep| {
        step.effects.may_abort || is_dealt && !step.effects.rolls && matches!(step.op, IrOp::If(_))
    };
    let mut readers = FxHashMap::<Var, Option<usize>>::default();
    readers.extend(block.results.iter().map(|var| (*var, None)));
    let mut targets = FxHashMap::<usize, Option<SinkTarget>>::default();
    let mut steps: Vec<_> = block.steps.drain(..).map(Some).collect();
    for index in (0..steps.len()).rev() {
        let Some(step) = steps[index].take() else { continue };
        let mut read_by = step.outputs.iter().filter_map(|out| readers.get(out).copied());
        let only_reader =
            read_by.next().flatten().filter(|&first| read_by.all(|x| x == Some(first)));
        let branch = only_reader.filter(|_| !stays(&step)).and_then(|reader| {
            let target = || SinkTarget::new(steps[reader].as_ref()?);
            targets.entry(reader).or_insert_with(target).as_mut()?.only_reading(&step.outputs)
        });
        let position = only_reader.filter(|_| branch.is_some()).unwrap_or(index);
        for var in &step.free_vars {
            let reader = readers.entry(*var).or_insert(Some(position));
            *reader = reader.filter(|reader| *reader == position);
        }
        match branch {
            Some((reads, sunk)) => {
                reads.extend(&step.free_vars);
                sunk.push(step);
            }
            None => steps[index] = Some(step),
        }
    }
    let has_sunk = steps.iter().any(Option::is_none);
    for (reader, target) in targets {
        let (Some(step), Some(target)) = (&mut steps[reader], target) else { continue };
        for (branch, (_, sunk)) in step.op.blocks_mut().into_iter().zip(target.branches) {
            branch.steps.splice(..0, sunk.into_iter().rev());
        }
    }
    block.steps = steps.into_iter().flatten().collect();
    has_sunk
}

/// What a branch reads, and the steps that sink into it, the last first.
type SinkBranch = (FxHashSet<Var>, Vec<IrStep>);

struct SinkTarget {
    condition: Var,
    branches: [SinkBranch; 2],
}

impl SinkTarget {
    fn new(step: &IrStep) -> Option<Self> {
        let IrOp::If(blocks) = &step.op else { return None };
        let branches = blocks.each_ref().map(|x| (x.free_vars().into_iter().collect(), Vec::new()));
        Some(Self { condition: step.arguments[0], branches })
    }

    fn only_reading(&mut self, vars: &[Var]) -> Option<&mut SinkBranch> {
        let reads = |(reads, _): &SinkBranch| vars.iter().any(|var| reads.contains(var));
        let [then, otherwise] = &mut self.branches;
        match (vars.contains(&self.condition), reads(then), reads(otherwise)) {
            (false, true, false) => Some(then),
            (false, false, true) => Some(otherwise),
            _ => None,
        }
    }
}

struct ListScheduler<'a> {
    steps: &'a [IrStep],
    /// Those still to visit, the first of them last.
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
        predecessors.iter_mut().for_each(|earlier: &mut Vec<usize>| earlier.reverse());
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
            match self.predecessors[index].pop() {
                Some(earlier) if self.is_scheduled[earlier] => {}
                Some(earlier) => stack.push(earlier),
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
