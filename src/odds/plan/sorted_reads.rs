//! Turns reads of a pool's `.sorted()` into views and statistics of the pool, ready for fusion.
//!
//! `sorted()[k]` is the highest of the lowest k. A list is rewritten only if none of its uses needs
//! it whole, since it would otherwise be materialised anyway. The least and the greatest of an
//! unordered hand are read in the same way.

use rustc_hash::FxHashMap;

use super::ir::{IrBlock, IrOp, IrStep};
use super::operation::ValueOp;
use super::{Primitive, Repr, Var, Variables};
use crate::program::{Bounds, ComparisonOperator, Op, Pattern, PatternOp};
use crate::source::{Span, limits, with_stack};

/// Reading more positions than this tells the hands apart, much as the list does.
pub const MAX_POSITIONS: usize = 6;

pub fn read_from_pools(body: &mut IrBlock, variables: &mut Variables) {
    let mut lists = SortedLists::default();
    lists.trace(body, 0, variables);
    if !lists.min_sizes.is_empty() {
        lists.rewrite(body, variables);
    }
}

#[derive(Default)]
struct SortedLists {
    /// The least size of each rolled pool, and of each view of one.
    min_sizes: FxHashMap<Var, i64>,
    lists: FxHashMap<Var, SortedList>,
    /// For each `.sorted()`, how many positions are read. It saturates if the list is needed.
    positions_read: FxHashMap<Var, usize>,
}

#[derive(Clone, Copy)]
struct SortedList {
    /// The `.sorted()` that it comes from.
    root: Var,
    /// The pool that holds the same dice once it is rewritten.
    pool: Var,
    is_reversed: bool,
    /// How many loops enclose its root.
    depth: usize,
}

impl SortedLists {
    fn trace(&mut self, block: &IrBlock, depth: usize, variables: &Variables) {
        for step in &block.steps {
            let inner = depth + usize::from(matches!(step.op, IrOp::Loop(_)));
            for block in step.op.blocks() {
                with_stack(|| self.trace(block, inner, variables));
            }
            self.trace_pool(step, variables);
            let is_understood = self.trace_list(step, depth).is_some();
            self.need_whole(step.operands().skip(is_understood.into()));
        }
        self.need_whole(block.results.iter().copied());
    }

    /// Records the pools that a step yields.
    fn trace_pool(&mut self, step: &IrStep, variables: &Variables) -> Option<()> {
        let size_of = |var: &Var| self.min_sizes.get(var).copied();
        let size = match &step.op {
            IrOp::Pool(pool) if pool.face_repr != Repr::Interned && pool.yields_sorted() => {
                pool.groups.iter().map(|group| variables.bounds(group.count).low.max(0)).sum()
            }
            IrOp::If(sides) => {
                let results = sides[0].results.iter().zip(&sides[1].results).zip(&step.outputs);
                let sizes =
                    results.filter_map(|((x, y), out)| Some((*out, size_of(x)?.min(size_of(y)?))));
                let sizes: Vec<_> = sizes.collect();
                self.min_sizes.extend(sizes);
                return None;
            }
            IrOp::Value(op) => {
                let size = size_of(step.arguments.first()?)?;
                let count = || variables.bounds(step.arguments[1]);
                match op {
                    ValueOp::Op(Op::KeepHighest | Op::KeepLowest) => size.min(count().low),
                    ValueOp::Op(Op::DropHighest | Op::DropLowest) => size - count().high.max(0),
                    ValueOp::Sift(PatternOp::Keep | PatternOp::Drop, _) => 0,
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.min_sizes.insert(step.outputs[0], size.max(0));
        Some(())
    }

    /// `None` unless the step makes or reads a sorted list in a way that can be rewritten.
    fn trace_list(&mut self, step: &IrStep, depth: usize) -> Option<()> {
        let IrOp::Value(op) = &step.op else { return None };
        let (&subject, &out) = (step.arguments.first()?, step.outputs.first()?);
        let Some(&list) = self.lists.get(&subject) else {
            self.min_sizes.get(&subject).filter(|_| matches!(op, ValueOp::Op(Op::Sorted)))?;
            self.lists
                .insert(out, SortedList { root: out, pool: subject, is_reversed: false, depth });
            return Some(());
        };
        let derived = match op {
            ValueOp::Op(Op::Sorted) => SortedList { is_reversed: false, ..list },
            ValueOp::Op(Op::Reversed) => SortedList { is_reversed: !list.is_reversed, ..list },
            ValueOp::Op(Op::Rest) => SortedList { pool: out, ..list },
            ValueOp::Op(Op::Len | Op::Sum | Op::Contains) | ValueOp::Sift(PatternOp::Count, _) => {
                return Some(());
            }
            // A loop may read every position.
            ValueOp::Op(Op::Index) if depth > list.depth && !step.arguments[1].is_constant => {
                return None;
            }
            ValueOp::Op(Op::Index | Op::First | Op::ListMin | Op::ListMax) => {
                let read = self.positions_read.entry(list.root).or_default();
                *read = read.saturating_add(1);
                return Some(());
            }
            _ => return None,
        };
        self.lists.insert(out, derived);
        Some(())
    }

    fn need_whole(&mut self, vars: impl Iterator<Item = Var>) {
        let lists = vars.filter_map(|var| self.lists.get(&var));
        self.positions_read.extend(lists.map(|list| (list.root, usize::MAX)));
    }

    fn rewritten(&self, var: Option<&Var>) -> Option<SortedList> {
        let list = self.lists.get(var?)?;
        self.positions_read
            .get(&list.root)
            .is_none_or(|read| *read <= MAX_POSITIONS)
            .then_some(*list)
    }

    /// The pool as a sorted list, if the step takes its least or greatest directly.
    fn as_extreme(&self, step: &IrStep) -> Option<SortedList> {
        let is_extreme = matches!(step.op, IrOp::Value(ValueOp::Op(Op::ListMin | Op::ListMax)));
        let &pool =
            step.arguments.first().filter(|x| is_extreme && self.min_sizes.contains_key(x))?;
        Some(SortedList { root: pool, pool, is_reversed: false, depth: 0 })
    }

    fn rewrite(&self, block: &mut IrBlock, variables: &mut Variables) {
        for mut step in std::mem::take(&mut block.steps) {
            step.update_blocks(|inner| self.rewrite(inner, variables));
            let is_alias =
                self.rewritten(step.outputs.first()).is_some_and(|x| x.pool != step.outputs[0]);
            match self.rewritten(step.arguments.first()).or_else(|| self.as_extreme(&step)) {
                _ if is_alias => {}
                Some(list) => {
                    let min_size = self.min_sizes.get(&list.pool).copied().unwrap_or_default();
                    let (steps, variables) = (&mut block.steps, &mut *variables);
                    Emitter { steps, variables, span: step.span }.read(&step, list, min_size);
                }
                None => block.steps.push(step),
            }
        }
    }
}

struct Emitter<'a> {
    steps: &'a mut Vec<IrStep>,
    variables: &'a mut Variables,
    span: Span,
}

impl Emitter<'_> {
    /// Emits the steps that do to the pool what this one did to its list.
    fn read(&mut self, step: &IrStep, list: SortedList, min_size: i64) {
        let SortedList { pool, is_reversed, .. } = list;
        let (out, [zero, one]) = (step.outputs[0], [0, 1].map(|x| self.variables.int(x)));
        let (from_top, mut position) = match &step.op {
            IrOp::Value(ValueOp::Op(Op::Index)) => (is_reversed, step.arguments[1]),
            IrOp::Value(ValueOp::Op(Op::First)) => (is_reversed, one),
            IrOp::Value(ValueOp::Op(Op::ListMin)) => (false, one),
            IrOp::Value(ValueOp::Op(Op::ListMax)) => (true, one),
            IrOp::Value(ValueOp::Op(Op::Rest)) => {
                let drop = if is_reversed { Op::DropHighest } else { Op::DropLowest };
                return self.define(drop.into(), vec![pool, one], out);
            }
            IrOp::Value(ValueOp::Op(Op::Contains)) => {
                let count = IrOp::Value(ValueOp::Sift(PatternOp::Count, Pattern::equal_to(())));
                let count = self.emit(count, vec![pool, step.arguments[1]], Repr::Int);
                let differs = IrOp::Primitive(Primitive::Compare(ComparisonOperator::NotEqual));
                return self.define(differs, vec![count, zero], out);
            }
            op => {
                let arguments = [&[pool], &step.arguments[1..]].concat();
                return self.steps.push(step.with_op(op.clone(), arguments, vec![out]));
            }
        };
        if !Bounds::new(1, min_size).covers(self.variables.bounds(position)) {
            self.check_position(step, pool);
            if self.variables.bounds(position).low < 0 {
                // A view may be moved above the check, so it must not fail itself.
                position =
                    self.emit(IrOp::Primitive(Primitive::Max), vec![position, zero], Repr::Int);
            }
        }
        let mut ends = [Op::KeepLowest, Op::KeepHighest];
        ends.rotate_left(from_top.into());
        let [near, far] = ends;
        let mut die = self.emit(near.into(), vec![pool, position], Repr::Interned);
        if position != one {
            die = self.emit(far.into(), vec![die, one], Repr::Interned);
        }
        if out.repr == Repr::Int {
            self.define(Op::Sum.into(), vec![die], out);
        } else {
            self.steps.push(step.with_op(Op::First.into(), vec![die], vec![out]));
        }
    }

    /// Makes the same read of any list of the pool's length, so that it fails in the same way.
    fn check_position(&mut self, read: &IrStep, pool: Var) {
        const { assert!(limits::DICE.max <= limits::LIST_LENGTH.max) };
        let (one, length) =
            (self.variables.int(1), self.emit(Op::Len.into(), vec![pool], Repr::Int));
        let list = self.emit(Op::Range.into(), vec![one, length], Repr::Interned);
        let (arguments, unused) =
            ([&[list], &read.arguments[1..]].concat(), self.variables.fresh_like(length));
        self.steps.push(read.with_op(read.op.clone(), arguments, vec![unused]));
    }

    fn emit(&mut self, op: IrOp, arguments: Vec<Var>, repr: Repr) -> Var {
        let out = self.variables.fresh(repr, Bounds::ANY);
        self.define(op, arguments, out);
        out
    }

    fn define(&mut self, op: IrOp, arguments: Vec<Var>, out: Var) {
        self.steps.push(IrStep::pure(op, arguments, vec![out], self.span));
    }
}
