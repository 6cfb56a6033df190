//! List scheduling: orders one block's steps to keep few random values live at once.
//!
//! Rolls come as late as possible, and deterministic steps as early as possible, since that ends
//! their operands' live ranges. The best order is NP-hard to find, so a few heuristics are tried,
//! each in linear time, and judged by their *pressure*: about how many bits of state a roll meets.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::IrBlock;
use super::{Repr, Var};

/// An order with no more pressure than this is good enough.
pub const LOW_PRESSURE: usize = 9;
/// The most steps that are brought forward to use one live value, and the most values that wait.
const MAX_TURN_STEPS: usize = 48;
const MAX_WAITING: usize = 16;

pub struct Order {
    /// The steps' indexes.
    pub steps: Vec<usize>,
    pub pressure: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Walk {
    DepthFirst,
    TakingTurns,
    /// Keeps the rolls in the block's order, which suits pools that are dealt side by side.
    AsWritten,
}

/// The best order found. If `keeps_aborts_in_order`, steps that may abort are not swapped.
pub fn best_order(block: &IrBlock, keeps_aborts_in_order: bool) -> Order {
    let mut graph = DependenceGraph::new(block, keeps_aborts_in_order);
    let mut best = graph.order(Walk::DepthFirst);
    for walk in [Walk::DepthFirst, Walk::TakingTurns, Walk::AsWritten] {
        if best.pressure <= LOW_PRESSURE {
            break;
        }
        graph.sort_by_need();
        let order = graph.order(walk);
        if order.pressure < best.pressure {
            best = order;
        }
    }
    best
}

/// The variables that depend on the block's own dice.
pub fn random_vars(block: &IrBlock) -> FxHashSet<Var> {
    let mut random = FxHashSet::default();
    for step in &block.steps {
        if step.effects.rolls || step.free_vars.iter().any(|var| random.contains(var)) {
            random.extend(&step.outputs);
        }
    }
    random
}

struct DependenceGraph<'a> {
    block: &'a IrBlock,
    random: FxHashSet<Var>,
    /// In the order in which to visit them.
    predecessors: Vec<Vec<usize>>,
    successors: Vec<Vec<usize>>,
}

impl<'a> DependenceGraph<'a> {
    fn new(block: &'a IrBlock, keeps_aborts_in_order: bool) -> Self {
        let (mut predecessors, mut successors) = (Vec::new(), vec![Vec::new(); block.steps.len()]);
        let (mut definitions, mut last_abort) = (FxHashMap::default(), None);
        for (index, step) in block.steps.iter().enumerate() {
            let is_ordered = step.effects.may_abort && keeps_aborts_in_order;
            let abort = if is_ordered { last_abort.replace(index) } else { None };
            let operands = step.free_vars.iter().filter_map(|var| definitions.get(var).copied());
            predecessors.push(abort.into_iter().chain(operands).collect::<Vec<usize>>());
            predecessors[index].iter().for_each(|&earlier| successors[earlier].push(index));
            definitions.extend(step.outputs.iter().map(|out| (out, index)));
        }
        Self { block, random: random_vars(block), predecessors, successors }
    }

    /// Sethi-Ullman order: the operand that needs the most live values is computed first.
    fn sort_by_need(&mut self) {
        let mut needs = Vec::<usize>::new();
        for (earlier, step) in self.predecessors.iter_mut().zip(&self.block.steps) {
            earlier.sort_unstable_by_key(|&index| (Reverse(needs[index]), index));
            let random = earlier.iter().map(|&index| needs[index]).take_while(|need| *need > 0);
            let need = random.enumerate().map(|(held, need)| held + need).max();
            needs.push(need.unwrap_or(step.effects.rolls.into()));
        }
    }

    /// Schedules each sink after what it depends on, depth first.
    fn order(&self, walk: Walk) -> Order {
        let count = self.block.steps.len();
        let mut scheduler = ListScheduler {
            graph: self,
            pending: self.predecessors.iter().map(Vec::len).collect(),
            is_scheduled: vec![false; count],
            next_successor: vec![0; count],
            waiting: (walk == Walk::TakingTurns).then(VecDeque::new),
            order: Vec::new(),
        };
        let is_source =
            |&x: &usize| !self.block.steps[x].effects.rolls && self.predecessors[x].is_empty();
        let sinks =
            (0..count).filter(|&x| walk == Walk::AsWritten || self.successors[x].is_empty());
        for root in (0..count).filter(is_source).chain(sinks) {
            scheduler.schedule_with_dependencies(root);
        }
        Order { pressure: self.pressure(&scheduler.order), steps: scheduler.order }
    }

    fn pressure(&self, order: &[usize]) -> usize {
        let bits = |var: &Var| match var.repr {
            _ if !self.random.contains(var) => 0,
            Repr::Bool => 1,
            _ => 3,
        };
        let mut live: FxHashSet<_> = self.block.results.iter().collect();
        let (mut current, mut peak) = (live.iter().copied().map(bits).sum::<usize>(), 0);
        for step in order.iter().rev().map(|&index| &self.block.steps[index]) {
            if step.effects.rolls {
                peak = current.max(peak);
            }
            current -= step.outputs.iter().filter(|var| live.remove(var)).map(bits).sum::<usize>();
            current +=
                step.free_vars.iter().filter(|var| live.insert(var)).map(bits).sum::<usize>();
        }
        peak
    }
}

struct ListScheduler<'a> {
    graph: &'a DependenceGraph<'a>,
    /// Each step's number of unscheduled predecessors.
    pending: Vec<usize>,
    is_scheduled: Vec<bool>,
    /// For each step, how many of its first successors are known to be scheduled.
    next_successor: Vec<usize>,
    /// If they take turns, the random steps whose values may be live, the longest waiting first.
    waiting: Option<VecDeque<usize>>,
    order: Vec<usize>,
}

impl ListScheduler<'_> {
    fn schedule_with_dependencies(&mut self, wanted: usize) {
        let graph = self.graph;
        let mut stack = vec![(wanted, graph.predecessors[wanted].iter())];
        while let Some((index, earlier)) = stack.last_mut() {
            if let Some(&next) = earlier.find(|&&x| !self.is_scheduled[x]) {
                stack.push((next, graph.predecessors[next].iter()));
                continue;
            }
            if !self.is_scheduled[*index] {
                self.schedule_ready(*index);
                self.take_turns();
            }
            stack.pop();
        }
    }

    /// Gives each live value in turn its next use, if that is near. Two tallies of the same rolls
    /// then advance together, where depth-first order would hold every roll for the second.
    fn take_turns(&mut self) {
        let mut idle = 0;
        while let Some(waiting) = self.waiting.as_mut().filter(|waiting| idle < waiting.len())
            && let Some(live) = waiting.pop_front()
        {
            let (users, next) = (&self.graph.successors[live], &mut self.next_successor[live]);
            *next += users[*next..].iter().take_while(|&&user| self.is_scheduled[user]).count();
            let Some(&user) = users.get(*next) else { continue };
            let (has_room, mut steps) = (waiting.len() < MAX_WAITING, Vec::new());
            let is_near = self.collect_unscheduled(user, &mut steps, &mut 0).is_some();
            if is_near {
                steps.into_iter().for_each(|step| self.schedule_ready(step));
            }
            idle = if is_near { 0 } else { idle + 1 };
            if is_near || has_room {
                self.waiting.iter_mut().for_each(|waiting| waiting.push_back(live));
            }
        }
    }

    /// Lists a step after the unscheduled ones that it depends on, unless they are too many.
    fn collect_unscheduled(
        &self,
        step: usize,
        steps: &mut Vec<usize>,
        seen: &mut usize,
    ) -> Option<()> {
        *seen += 1;
        (*seen <= MAX_TURN_STEPS && self.pending[step] <= MAX_TURN_STEPS).then_some(())?;
        for &earlier in &self.graph.predecessors[step] {
            if !self.is_scheduled[earlier] && !steps.contains(&earlier) {
                self.collect_unscheduled(earlier, steps, seen)?;
            }
        }
        steps.push(step);
        Some(())
    }

    /// Schedules a step, then the deterministic steps that become ready.
    fn schedule_ready(&mut self, first: usize) {
        let DependenceGraph { block, random, successors, .. } = self.graph;
        let mut ready = VecDeque::from([first]);
        while let Some(index) = ready.pop_front() {
            if std::mem::replace(&mut self.is_scheduled[index], true) {
                continue;
            }
            self.order.push(index);
            if let Some(waiting) = &mut self.waiting
                && block.steps[index].outputs.iter().any(|out| random.contains(out))
            {
                waiting.push_back(index);
            }
            for &later in &successors[index] {
                self.pending[later] -= 1;
                if self.pending[later] == 0 && !block.steps[later].effects.rolls {
                    ready.push_back(later);
                }
            }
        }
    }
}
