//! Deals a sorted pool that is read at constant positions, each die just before its first read.
//!
//! A die that has been used is dead. So two pools that are paired off, by any comparison, advance
//! side by side, and a state holds only a [`Cursor`] for each and the running totals.

use std::mem::take;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::Cursor;
use super::emitter::Emitter;
use super::{LazyPool, MAX_TRACED_POOLS, count_hands};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::sorted_reads::MAX_POSITIONS;
use crate::odds::plan::{Repr, Var, Variables};
use crate::program::{Op, PatternOp};
use crate::source::with_stack;

/// Fewer positions, or fewer hands of that many dice, are as cheap to draw together.
const MIN_POSITIONS: usize = 3;
const MIN_JOINT_HANDS: f64 = 60.0;
/// The most dice to go through. Each adds steps to the plan, even if it is not read.
const MAX_DEPTH: i64 = 128;
/// The most for each position read, where the positions could be statistics instead.
const MAX_DEPTH_PER_POSITION: i64 = 4;

/// Runs before fusion, which would draw the positions together.
pub fn deal_by_rank(block: &mut IrBlock, variables: &mut Variables) {
    for step in &mut block.steps {
        step.update_blocks(|inner| deal_by_rank(inner, variables));
    }
    let mut traced = 0;
    for at in (0..block.steps.len()).rev() {
        if traced < MAX_TRACED_POOLS
            && let Some((pool, size)) = as_sorted_pool(&block.steps[at], variables)
        {
            traced += 1;
            deal(block, at, &pool, size, variables);
        }
    }
}

/// The pool and its constant size, if the step gives all of its numbers in order.
fn as_sorted_pool(step: &IrStep, variables: &Variables) -> Option<(LazyPool, i64)> {
    let IrOp::Pool(spec) = &step.op else { return None };
    let counts = spec.groups.iter().map(|group| variables.constant_bits(group.count));
    let size =
        counts.map(|count| count.filter(|x| *x <= i64::from(u32::MAX))).sum::<Option<i64>>()?;
    let mut is_suitable =
        spec.yields_sorted() && spec.face_repr == Repr::Int && size >= MIN_POSITIONS as i64;
    // Each draw copies the item, and fusion would count the reads of a pool in every copy.
    for item in spec.items() {
        is_suitable &= item.free_vars().iter().all(|var| var.repr != Repr::Interned);
        is_suitable &= !item.any(|step| step.is(&Op::Sorted));
    }
    is_suitable.then(|| Some((LazyPool::new(step, variables)?, size)))?
}

/// Replaces the pool that is step `at` of the block. `None` if it is left as it was.
fn deal(
    block: &mut IrBlock,
    at: usize,
    pool: &LazyPool,
    size: i64,
    variables: &mut Variables,
) -> Option<()> {
    let mut uses = Uses::default();
    uses.windows.insert(block.steps[at].outputs[0], Window { low: 1, high: size, descends: false });
    uses.trace(block, variables)?;
    let count = uses.singled_out.len();
    let hands = count_hands(count as f64, pool.face_count(variables));
    (count >= MIN_POSITIONS && hands >= MIN_JOINT_HANDS).then_some(())?;

    let from_top = uses.singled_out.first() > uses.singled_out.last();
    let mut emitter = Emitter::new(pool, variables);
    let dealt = Dealt { cursor: Cursor::start(&mut emitter, from_top), dice: FxHashMap::default() };
    let mut dealer = Dealer { emitter, uses: &uses, size, from_top, wanted: Vec::new() };
    let ends = uses.reads.values().map(|read| dealer.positions(*read));
    let depth = ends.clone().map(|positions| *positions.end()).max()?;
    let is_near = count > MAX_POSITIONS || depth <= MAX_DEPTH_PER_POSITION * count as i64;
    (is_near && depth <= MAX_DEPTH).then_some(())?;
    let wanted: FxHashSet<_> = ends.flatten().collect();
    dealer.wanted = (1..=depth).filter(|position| wanted.contains(position)).collect();

    block.steps.splice(at..=at, pool.check());
    dealer.deal_in(block, dealt);
    Some(())
}

/// A run of the sorted dice, by their ranks. The lowest die of the pool has rank 1.
#[derive(Clone, Copy)]
struct Window {
    low: i64,
    high: i64,
    descends: bool,
}

impl Window {
    fn len(self) -> i64 {
        self.high - self.low + 1
    }

    /// Up to `count` of its dice, from one end.
    fn keep(self, count: i64, from_top: bool) -> Self {
        let dropped = self.len() - count.clamp(0, self.len());
        match from_top {
            true => Self { low: self.low + dropped, ..self },
            false => Self { high: self.high - dropped, ..self },
        }
    }

    fn die(self, position: i64, from_top: bool) -> Option<Self> {
        let is_held = (1..=self.len()).contains(&position);
        is_held.then(|| self.keep(position, from_top).keep(1, !from_top))
    }
}

/// The steps that use a pool, by their outputs.
#[derive(Default)]
struct Uses {
    /// The pool, and each view or list of it.
    windows: FxHashMap<Var, Window>,
    lengths: FxHashMap<Var, i64>,
    /// The dice that each count or sum takes. One die is the sum of a window of one.
    reads: FxHashMap<Var, Window>,
    /// The distinct ranks that are read alone, in the order first read.
    singled_out: Vec<i64>,
}

impl Uses {
    /// `None` if some step needs a list whole, or may fail to read it.
    fn trace(&mut self, block: &IrBlock, variables: &Variables) -> Option<()> {
        for step in &block.steps {
            if !self.any_window(&step.free_vars) {
                continue;
            }
            let subject = step.arguments.first().and_then(|var| self.windows.get(var)).copied();
            let mut others = step.operands().skip(subject.is_some().into());
            others.all(|var| !self.windows.contains_key(&var)).then_some(())?;
            if let Some(window) = subject {
                self.trace_step(step, window, variables)?;
            }
            for inner in step.op.blocks() {
                with_stack(|| self.trace(inner, variables))?;
            }
        }
        (!self.any_window(&block.results)).then_some(())
    }

    fn trace_step(&mut self, step: &IrStep, of: Window, variables: &Variables) -> Option<()> {
        let (IrOp::Value(op), &[out]) = (&step.op, &step.outputs[..]) else { return None };
        let number = || variables.constant_bits(*step.arguments.get(1)?).filter(|x| *x >= 0);
        if out.repr == Repr::Interned {
            let ValueOp::Op(op) = op else { return None };
            let window = match op {
                Op::Sorted => Window { descends: false, ..of },
                Op::Reversed => Window { descends: !of.descends, ..of },
                Op::Rest => of.keep(of.len() - 1, !of.descends),
                Op::KeepHighest => of.keep(number()?, true),
                Op::KeepLowest => of.keep(number()?, false),
                Op::DropHighest => of.keep(of.len() - number()?, false),
                Op::DropLowest => of.keep(of.len() - number()?, true),
                _ => return None,
            };
            self.windows.insert(out, window);
            return Some(());
        }
        let read = match op {
            _ if out.repr != Repr::Int => return None,
            ValueOp::Op(Op::Len) => {
                self.lengths.insert(out, of.len());
                return Some(());
            }
            ValueOp::Op(Op::Index) => of.die(number()?, of.descends)?,
            ValueOp::Op(Op::First) => of.die(1, of.descends)?,
            ValueOp::Op(Op::ListMin) => of.die(1, false)?,
            ValueOp::Op(Op::ListMax) => of.die(1, true)?,
            ValueOp::Op(Op::Sum) | ValueOp::Sift(PatternOp::Count, _) => of,
            _ => return None,
        };
        let Window { low, high, .. } = read;
        if low == high && !self.singled_out.contains(&low) {
            self.singled_out.push(low);
        }
        self.reads.insert(out, read);
        Some(())
    }

    fn any_window(&self, vars: &[Var]) -> bool {
        vars.iter().any(|var| self.windows.contains_key(var))
    }
}

/// What has been dealt on one path through the branches.
#[derive(Clone)]
struct Dealt {
    cursor: Cursor,
    /// By position.
    dice: FxHashMap<i64, Var>,
}

/// A die's *position* counts from the end at which dealing starts.
struct Dealer<'a> {
    emitter: Emitter<'a>,
    uses: &'a Uses,
    size: i64,
    from_top: bool,
    /// The positions that are read, in ascending order.
    wanted: Vec<i64>,
}

impl Dealer<'_> {
    fn positions(&self, window: Window) -> RangeInclusive<i64> {
        match self.from_top {
            _ if window.len() == 0 => RangeInclusive::new(1, 0),
            true => self.size + 1 - window.high..=self.size + 1 - window.low,
            false => window.low..=window.high,
        }
    }

    /// The furthest position that a step or its nested blocks read, or 0.
    fn reach(&self, step: &IrStep) -> i64 {
        let mut reach = 0;
        step.walk(&mut |step| {
            if let Some(read) = step.outputs.first().and_then(|out| self.uses.reads.get(out)) {
                reach = reach.max(*self.positions(*read).end());
            }
        });
        reach
    }

    fn deal_in(&mut self, block: &mut IrBlock, mut dealt: Dealt) {
        let last = block.steps.iter().rposition(|step| self.uses.any_window(&step.free_vars));
        for (at, mut step) in take(&mut block.steps).into_iter().enumerate() {
            if !self.uses.any_window(&step.free_vars) {
                block.steps.push(step);
                continue;
            }
            // Dice can wait for a branch only if nothing after it needs them.
            if Some(at) != last || !matches!(step.op, IrOp::If(_)) {
                self.deal_to(self.reach(&step), &mut dealt);
            }
            let is_replaced = self.replace(&step, &dealt).is_some();
            block.steps.extend(self.emitter.take_steps());
            if !is_replaced {
                step.update_blocks(|inner| self.deal_in(inner, dealt.clone()));
                block.steps.push(step);
            }
        }
    }

    /// Each draw is isolated, so that the dice that it skips meet no other random value.
    fn deal_to(&mut self, reach: i64, dealt: &mut Dealt) {
        while let Some(&position) = self.wanted.get(dealt.dice.len()).filter(|x| **x <= reach) {
            let previous = self.wanted[..dealt.dice.len()].last().copied().unwrap_or(0);
            let last = self.emitter.variables.int(self.wanted[self.wanted.len() - 1]);
            let vars = self.emitter.isolated(|emitter| {
                let mut cursor = dealt.cursor.clone();
                for position in previous + 1..=position {
                    let position = emitter.variables.int(position);
                    cursor = cursor.advance(emitter, position);
                }
                cursor.stopping_at(emitter, last).vars()
            });
            dealt.cursor = dealt.cursor.with_vars(&vars);
            dealt.dice.insert(position, dealt.cursor.face);
        }
    }

    /// Emits what stands for a step that uses the pool directly. `None` if it is another step.
    fn replace(&mut self, step: &IrStep, dealt: &Dealt) -> Option<()> {
        let &out = step.outputs.first()?;
        if self.uses.windows.contains_key(&out) {
            return Some(());
        }
        let value = match self.uses.lengths.get(&out) {
            Some(&length) => self.emitter.variables.int(length),
            None => {
                let positions = self.positions(*self.uses.reads.get(&out)?);
                let term = |position| match &step.op {
                    IrOp::Value(ValueOp::Sift(_, shape)) => {
                        let operands = [&[dealt.dice[&position]], &step.arguments[1..]].concat();
                        let matches = ValueOp::Sift(PatternOp::Matches, shape.clone());
                        let matches = self.emitter.value_op(matches, operands, Repr::Bool);
                        let [no, yes] = [0, 1].map(|x| self.emitter.variables.int(x));
                        self.emitter.branch(matches, |_| vec![yes], |_| vec![no])[0]
                    }
                    _ => dealt.dice[&position],
                };
                let terms: Vec<_> = positions.map(term).collect();
                self.emitter.sum(terms)
            }
        };
        self.emitter.define(out, value);
        Some(())
    }
}
