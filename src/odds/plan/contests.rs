//! Fuses two pools that `beats` compares into one step, so that neither is materialised.
//!
//! The step also yields their counts and sums. It needs every use of both to be one of those or a
//! `beats` between them, with operands that are known before any result is used.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Effects, IrBlock, IrOp, IrStep};
use super::statistics::as_pool_op;
use super::{Aggregate, Contest, PoolSpec, PoolView, Repr, Statistic, Var};
use crate::program::Op;
use crate::source::with_stack;

/// The sampler throws every die anyway, so it asks for only a lone `beats` to be fused.
pub fn fuse_contests(block: &mut IrBlock, only_lone: bool) {
    if block.any(|step| step.is(&Op::Beats)) {
        fuse_within(block, only_lone);
    }
}

fn fuse_within(block: &mut IrBlock, only_lone: bool) {
    for step in &mut block.steps {
        step.update_blocks(|inner| fuse_within(inner, only_lone));
    }
    if block.steps.iter().filter(|step| rolled_pool(step).is_some()).count() < 2 {
        return;
    }
    let mut trace = Trace::of(block);
    let (mut fused, mut removed) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    let (mut checks, mut operands) = (FxHashSet::default(), FxHashSet::<Var>::default());
    for (ours, theirs) in trace.rivals() {
        let Some((position, step)) = trace.contest(block, [ours, theirs], only_lone) else {
            continue;
        };
        // One contest may read another's results, but only an earlier one's.
        if step.outputs.iter().any(|out| operands.contains(out)) {
            continue;
        }
        operands.extend(step.free_vars.iter().copied());
        trace.ready_at.extend(step.outputs.iter().map(|out| (*out, position)));
        fused.entry(position).or_default().push(step);
        for roll in [ours, theirs] {
            removed.extend(trace.uses[&roll].outputs.iter().copied());
            checks.extend(block.steps[roll].effects.may_abort.then_some(roll));
        }
    }
    if fused.is_empty() {
        return;
    }
    let mut steps = Vec::new();
    for (position, mut step) in std::mem::take(&mut block.steps).into_iter().enumerate() {
        steps.extend(fused.remove(&position).unwrap_or_default());
        if let (IrOp::Pool(pool), true) = (&mut step.op, checks.contains(&position)) {
            // A die that may be invalid must still fail here.
            pool.statistics.clear();
            step.outputs.clear();
        }
        if !step.outputs.first().is_some_and(|out| removed.contains(out)) {
            step.update_blocks(|inner| inner.remove_steps(&removed));
            steps.push(step);
        }
    }
    block.steps = steps;
}

/// The whole pool that a step rolls, if it could be rolled later.
fn rolled_pool(step: &IrStep) -> Option<&PoolSpec<IrBlock>> {
    let IrOp::Pool(pool) = &step.op else { return None };
    let can_move = !step.effects.may_abort || pool.items().next().is_none();
    (pool.yields_sorted() && can_move && !pool.is_drawn() && pool.face_repr != Repr::Interned)
        .then_some(&**pool)
}

/// The uses of a block's pools. A position is that of one of its steps, and covers those nested in
/// it. A pool is named by the position of its roll.
#[derive(Default)]
struct Trace {
    uses: FxHashMap<usize, Uses>,
    /// Each pool and each view of one.
    derived: FxHashMap<Var, (usize, Vec<PoolView<Var>>)>,
    /// The first position that can read each variable defined here. None can for a nested one.
    ready_at: FxHashMap<Var, usize>,
    first_read: FxHashMap<Var, usize>,
}

#[derive(Default)]
struct Uses {
    is_materialised: bool,
    /// The variables of the pool, its views and its statistics.
    outputs: Vec<Var>,
    statistics: Vec<(Statistic<Var>, Var)>,
    comparisons: Vec<Comparison>,
}

#[derive(Clone, Copy)]
struct Comparison {
    /// Ours, then theirs.
    dice: [Var; 2],
    wins: Var,
    position: usize,
    is_nested: bool,
}

impl Trace {
    fn of(block: &IrBlock) -> Self {
        let mut trace = Self::default();
        for (position, step) in block.steps.iter().enumerate() {
            trace.visit(step, position, false);
            if rolled_pool(step).is_some() {
                trace.derived.insert(step.outputs[0], (position, Vec::new()));
                trace.uses.entry(position).or_default().outputs.push(step.outputs[0]);
            }
        }
        trace.read_whole(&block.results);
        trace
    }

    fn visit(&mut self, step: &IrStep, position: usize, is_nested: bool) {
        let ready_at = if is_nested { usize::MAX } else { position + 1 };
        self.ready_at.extend(step.outputs.iter().map(|out| (*out, ready_at)));
        if let IrOp::Loop(loop_op) = &step.op {
            self.ready_at.extend(loop_op.state.iter().map(|var| (*var, usize::MAX)));
        }
        let results = step.op.blocks().into_iter().flat_map(|block| &block.results);
        for var in step.free_vars.iter().chain(results) {
            self.first_read.entry(*var).or_insert(position);
        }
        let pool_of =
            |x: usize| step.arguments.get(x).and_then(|var| self.derived.get(var)).cloned();
        match (pool_of(0), pool_of(1), as_pool_op(step)) {
            (Some((ours, _)), Some((theirs, _)), _) if step.is(&Op::Beats) && ours != theirs => {
                let (dice, wins) = ([step.arguments[0], step.arguments[1]], step.outputs[0]);
                for roll in [ours, theirs] {
                    let uses = self.uses.entry(roll).or_default();
                    uses.comparisons.push(Comparison { dice, wins, position, is_nested });
                    uses.outputs.push(wins);
                }
            }
            (Some((roll, mut views)), _, Some((view, aggregate)))
                if aggregate != Some(Aggregate::Sorted) =>
            {
                let (uses, out) = (self.uses.entry(roll).or_default(), step.outputs[0]);
                views.extend(view);
                uses.outputs.push(out);
                match aggregate {
                    Some(aggregate) => uses.statistics.push((Statistic { views, aggregate }, out)),
                    None => drop(self.derived.insert(out, (roll, views))),
                }
                self.read_whole(&step.arguments[1..]);
            }
            _ => self.read_whole(&step.operands().collect::<Vec<_>>()),
        }
        for block in step.op.blocks() {
            with_stack(|| block.steps.iter().for_each(|x| self.visit(x, position, true)));
            self.read_whole(&block.results);
        }
    }

    fn read_whole(&mut self, vars: &[Var]) {
        for (roll, _) in vars.iter().filter_map(|var| self.derived.get(var)) {
            self.uses.entry(*roll).or_default().is_materialised = true;
        }
    }

    /// Each two pools that are compared with each other and with no third, in order.
    fn rivals(&self) -> Vec<(usize, usize)> {
        let rolls = |comparison: &Comparison| comparison.dice.map(|var| self.derived[&var].0);
        let rival = |(&ours, uses): (&usize, &Uses)| {
            let [first, theirs] = rolls(uses.comparisons.first()?);
            let others = &self.uses[&theirs];
            let mut all = uses.comparisons.iter().chain(&others.comparisons).map(rolls);
            let is_closed = all.all(|pair| pair == [ours, theirs] || pair == [theirs, ours]);
            let is_fusible = is_closed && !uses.is_materialised && !others.is_materialised;
            (first == ours && is_fusible).then_some((ours, theirs))
        };
        let mut rivals: Vec<_> = self.uses.iter().filter_map(rival).collect();
        rivals.sort_unstable_by_key(|(ours, _)| (self.uses[ours].comparisons[0].position, *ours));
        rivals
    }

    /// The step that replaces two pools and their uses, and the position that it goes before.
    fn contest(
        &self,
        block: &IrBlock,
        rolls: [usize; 2],
        only_lone: bool,
    ) -> Option<(usize, IrStep)> {
        let comparisons = &self.uses[&rolls[0]].comparisons;
        let mut outputs: Vec<_> = comparisons.iter().map(|comparison| comparison.wins).collect();
        let is_second = |x: &Comparison| usize::from(self.derived[&x.dice[0]].0 == rolls[1]);
        let winners: Vec<_> = comparisons.iter().map(is_second).collect();
        let mut pools =
            [rolled_pool(&block.steps[rolls[0]])?, rolled_pool(&block.steps[rolls[1]])?]
                .map(PoolSpec::clone);
        for (side, pool) in pools.iter_mut().enumerate() {
            let compared = comparisons.iter().zip(&winners).map(|(comparison, winner)| {
                let views = self.derived[&comparison.dice[side ^ winner]].1.clone();
                Statistic { views, aggregate: Aggregate::Sorted }
            });
            let others = &self.uses[&rolls[side]].statistics;
            pool.statistics = compared.chain(others.iter().map(|x| x.0.clone())).collect();
            outputs.extend(others.iter().map(|x| x.1));
        }
        let contest = Contest { pools, winners };
        let checked = rolls.into_iter().filter(|roll| block.steps[*roll].effects.may_abort).max();
        let is_lone = contest.is_lone() && checked.is_none() && !comparisons[0].is_nested;
        // The dice are dealt from the highest down.
        let ranks_from_below =
            contest.pools.iter().flat_map(|x| &x.statistics).any(|x| x.ranks_matches(false));
        if ranks_from_below || only_lone && !is_lone {
            return None;
        }
        let first = comparisons[0].position;
        let (op, effects) =
            (IrOp::Beats(Box::new(contest)), Effects { rolls: true, may_abort: false });
        let step = IrStep::new(op, Vec::new(), outputs, effects, block.steps[first].span);
        let ready = step.free_vars.iter().filter_map(|var| self.ready_at.get(var).copied());
        let earliest = ready.chain(checked.map(|roll| roll + 1)).max().unwrap_or_default();
        let reads = step.outputs.iter().filter_map(|var| self.first_read.get(var).copied());
        let latest = reads.min().unwrap_or(block.steps.len() - 1);
        let reads_itself = step.free_vars.iter().any(|var| step.outputs.contains(var));
        (earliest <= latest && !reads_itself).then(|| (first.clamp(earliest, latest), step))
    }
}
