//! Moves steps into, out of and within blocks, to keep few random values live at once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fission::split_wide_branches;
use super::ir::{IrBlock, IrOp, IrStep};
use super::ordering::{LOW_PRESSURE, Order, best_order};
use super::{Options, Rewrite, Var, Variables};

/// Splitting a branch or reordering aborts has a cost, so it must lower the pressure by this much.
const MIN_GAIN: usize = 6;
/// A step may always sink through this many branches, and further until the routine's steps have
/// moved this many times. In a long run of `if c then x = …`, each would otherwise sink into all the
/// later ones, in quadratic time.
const FREE_SINKING_DEPTH: usize = 32;
const SINKING_ALLOWANCE: usize = 100_000;

/// Returns whether steps that may abort have changed places.
pub fn schedule(block: &mut IrBlock, variables: &mut Variables, options: Options) -> bool {
    let mut scheduler = Scheduler { variables, options, sunk: 0, reorders_aborts: false };
    scheduler.schedule(block, 0);
    scheduler.reorders_aborts
}

struct Scheduler<'a> {
    variables: &'a mut Variables,
    options: Options,
    sunk: usize,
    reorders_aborts: bool,
}

impl Scheduler<'_> {
    fn schedule(&mut self, block: &mut IrBlock, depth: usize) {
        let may_sink = depth < FREE_SINKING_DEPTH || self.sunk < SINKING_ALLOWANCE;
        let sunk = if may_sink { sink_into_branches(block) } else { 0 };
        self.sunk += sunk;
        for step in &mut block.steps {
            step.update_blocks(|inner| self.schedule(inner, depth + usize::from(sunk > 0)));
        }
        let (mut order, mut reorders_aborts) = self.order(block);
        if order.pressure > LOW_PRESSURE
            && self.options.applies(Rewrite::Fission)
            && let Some(split) = split_wide_branches(block, self.variables)
            && let better = self.order(&split)
            && better.0.pressure + MIN_GAIN <= order.pressure
        {
            (*block, (order, reorders_aborts)) = (split, better);
        }
        self.reorders_aborts |= reorders_aborts;
        let mut steps: Vec<_> = block.steps.drain(..).map(Some).collect();
        block.steps = order.steps.into_iter().filter_map(|index| steps[index].take()).collect();
    }

    /// An order, and whether it may swap steps that abort. Those seldom do abort, and if none does
    /// then their order is immaterial. A `given` does, and must not hide a fault.
    fn order(&self, block: &IrBlock) -> (Order, bool) {
        let strict = best_order(block, true);
        let aborts = block.steps.iter().filter(|step| step.effects.may_abort);
        if strict.pressure <= LOW_PRESSURE
            || !self.options.applies(Rewrite::AbortOrder)
            || aborts.count() < 2
        {
            return (strict, false);
        }
        let free = best_order(block, false);
        let gains = free.pressure + MIN_GAIN <= strict.pressure
            && !block.any(|step| matches!(step.op, IrOp::Discard));
        if gains { (free, true) } else { (strict, false) }
    }
}

/// Code sinking: moves a step into the only branch that uses its outputs. Says how many moved.
fn sink_into_branches(block: &mut IrBlock) -> usize {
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
    let moved = steps.iter().filter(|step| step.is_none()).count();
    for (reader, target) in targets {
        let (Some(step), Some(target)) = (&mut steps[reader], target) else { continue };
        for (branch, (_, sunk)) in step.op.blocks_mut().into_iter().zip(target.branches) {
            branch.steps.splice(..0, sunk.into_iter().rev());
        }
    }
    block.steps = steps.into_iter().flatten().collect();
    moved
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
