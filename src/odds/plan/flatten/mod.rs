//! Lowers the checked tree to SSA blocks over scalars.
//!
//! Records are split into fields (scalar replacement), so an unused field costs nothing. Constants
//! are folded, and interval analysis removes checks that cannot fail.
//!
//! Each kind of expression has a file: [`operations`], [`branches`] and their [`search`], [`loops`],
//! [`calls`], [`dice`] and [`alterations`]. A value is a [`flat_value`], kept in the [`locals`] under
//! its [`names`]. The rest keep values apart: [`lists`], [`folds`], [`unroll`], [`loop_fusion`],
//! [`pool_terms`] and [`cards`].

mod alterations;
mod branches;
mod calls;
mod cards;
mod dice;
mod flat_value;
mod folds;
mod lists;
mod locals;
mod loop_fusion;
mod loops;
mod names;
mod operations;
mod pool_terms;
mod search;
mod unroll;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cards::{Lumpings, as_simple_comprehension, find_lumpings};
use super::ir::{Effects, IrOp, IrStep, Routine};
use super::operation::ValueOp;
use super::{Intrinsics, Options, Rewrite, Var, Variables};
use crate::program::{
    Expr, ExprKind, Function, FunctionId, MessagePart, Op, PathStep, Program, Type, Value,
};
use crate::source::{Span, stack};
use flat_value::FlatValue;
use folds::Fold;
use locals::Locals;

/// An expression's value, or `None` when the code after it is unreachable.
type Lowered = Option<FlatValue>;

/// The routines, of which the first is the rule `id` with some flattened parameters `fixed`; their
/// variables; and the other parameters that would let a loop unroll, unless any are fixed.
pub fn flatten(
    program: &Program,
    intrinsics: &Intrinsics,
    id: FunctionId,
    fixed: &[(usize, Value)],
    options: Options,
) -> (Vec<Routine>, Variables, Vec<usize>) {
    // A player sees every card, so those of a game are all told apart.
    let lumps = options.applies(Rewrite::Lumping) && intrinsics.is_empty();
    let mut flattener = Flattener {
        program,
        lumpings: if lumps { find_lumpings(program, id) } else { Lumpings::default() },
        intrinsics,
        options,
        variables: Variables::default(),
        routines: Vec::new(),
        summaries: FxHashMap::default(),
        known_folds: FxHashMap::default(),
        known_parts: FxHashMap::default(),
        sorted_lists: FxHashSet::default(),
        wanted_constants: Vec::new(),
        producers: FxHashMap::default(),
        repetition: 0,
        repetitions: 0,
        pool_terms: FxHashMap::default(),
        visited: 0,
        folded_items: 0,
        saw_recursion: false,
        frame: FlattenFrame::new(&program[id]),
        builder: branches::BlockBuilder::default(),
    };
    flattener.variables.ignores_ranges = !options.applies(Rewrite::RangeAnalysis);
    let constants =
        fixed.iter().map(|(at, value)| (*at, flattener.variables.constant_of(value))).collect();
    let summary = flattener.summarise(id, constants);
    let static_inputs = if fixed.is_empty() { summary.static_parameters } else { Vec::new() };
    (flattener.routines, flattener.variables, static_inputs)
}

struct Flattener<'a> {
    program: &'a Program,
    lumpings: Lumpings,
    intrinsics: &'a Intrinsics,
    options: Options,
    variables: Variables,
    routines: Vec<Routine>,
    summaries: FxHashMap<(FunctionId, calls::FixedArguments), calls::Summary>,
    /// The aggregates of each list or pool that are known without reading its items.
    known_folds: FxHashMap<Var, Vec<(Fold, Var)>>,
    known_parts: FxHashMap<Var, lists::Parts>,
    /// The lists of like rolls, which `.sorted()` leaves as they are.
    sorted_lists: FxHashSet<Var>,
    /// The variables of the current routine which, if they were constants, would let a loop unroll.
    wanted_constants: Vec<Var>,
    /// The comprehension that built each list, if a loop over the list may run it again.
    producers: FxHashMap<Var, loop_fusion::Producer>,
    /// Identifies the innermost code that repeats; `repetitions` is the last number given out.
    repetition: usize,
    repetitions: usize,
    pool_terms: FxHashMap<Var, pool_terms::PoolTerms>,
    /// The number of expressions lowered, which bounds inlining.
    visited: usize,
    /// The number of list items processed by constant folding.
    folded_items: usize,
    saw_recursion: bool,
    frame: FlattenFrame<'a>,
    builder: branches::BlockBuilder,
}

/// The rule being flattened.
struct FlattenFrame<'a> {
    function: &'a Function,
    /// The types of its locals, then of those that loops add.
    types: Vec<Type>,
    locals: Locals,
    /// For each list being collected, the locals that hold it and its running folds.
    accumulators: Vec<Vec<(Fold, usize)>>,
    /// In the list being collected: the most times that the current code runs, and the most items.
    iterations: [u64; 2],
    takes_lists_apart: OnceCell<bool>,
    linear_locals: loop_fusion::LinearLocals,
}

impl<'a> FlattenFrame<'a> {
    fn new(function: &'a Function) -> Self {
        let types = function.locals.iter().map(|local| local.ty.clone()).collect();
        Self {
            function,
            types,
            locals: Locals::default(),
            accumulators: Vec::new(),
            iterations: [1, 0],
            takes_lists_apart: OnceCell::new(),
            linear_locals: Default::default(),
        }
    }

    fn takes_lists_apart(&self) -> bool {
        *self.takes_lists_apart.get_or_init(|| unroll::takes_lists_apart(self.function))
    }

    fn get(&self, local: usize) -> Option<FlatValue> {
        self.locals.get(local).cloned()
    }

    fn set(&mut self, local: usize, flat: Option<FlatValue>) {
        self.locals.set(local, flat);
    }

    fn add_local(&mut self, ty: Type, initial: Var) -> usize {
        self.types.push(ty);
        self.set(self.types.len() - 1, Some(initial.into()));
        self.types.len() - 1
    }
}

impl Flattener<'_> {
    fn expr(&mut self, expr: &Expr) -> Lowered {
        self.visited += 1;
        if stack::overflows(1 + 2 * self.builder.deferred, expr.span) {
            return self.emit_abort(IrOp::Discard, Vec::new(), expr.span);
        }
        let value =
            stack::with_levels(3, || self.lower_kind(expr)).filter(|_| expr.ty != Type::Never)?;
        self.name_total(expr, &value);
        self.lump(expr, value)
    }

    fn lower_kind(&mut self, expr: &Expr) -> Lowered {
        let span = expr.span;
        use ExprKind::*;
        match &expr.kind {
            Constant(value) => Some(self.constant(value, &expr.ty)),
            Local(local) => self.read_local(local.0),
            Op(op, operands) => self.lower_op(op, operands, expr),
            PatternOp(sift, subject, pattern) => {
                let (subject, pattern) = (self.scalar(subject)?, self.lower_pattern(pattern)?);
                Some(self.emit_sift(*sift, subject, &pattern, span).into())
            }
            Call(function, arguments) => self.lower_call(*function, arguments, span),
            Roll(roll) => self.lower_roll(roll, expr),
            Alter(alteration) => self.lower_alteration(alteration, expr),
            Of { count, item } => self.lower_of(count, item, expr),
            Draw { deck, count } => self.lower_draw(deck, count.as_deref(), expr),
            Block(body) => body.iter().try_fold(FlatValue::unit(), |_, x| self.expr(x)),
            Assign { local, path, value } => self.lower_assignment(local.0, path, value),
            If { branches, otherwise } => self.lower_if(branches, otherwise, expr),
            For { local, iterable: over, body } => self.lower_for(local.0, over, body, expr),
            While { condition, body } => {
                self.repeatedly(|this| this.lower_while(condition, body, expr))
            }
            Repeat { body, until } => self.lower_repeat(body, until, expr),
            Collect(_)
                if self.lumpings.pools.contains(&std::ptr::from_ref(expr))
                    && let Some((item, _, over)) = as_simple_comprehension(expr) =>
            {
                self.lower_like_rolls(item, over, expr)
            }
            Collect(body) => self.lower_collect(body, expr),
            Yield(item) => self.lower_yield(item),
            Return(value) => self.lower_return(value),
            Fail(code, pieces) => self.lower_fail(code, pieces, span),
            // No question holds a test's operation, and its decisions have been substituted.
            Discard | TestOp(..) | Decide(_) => self.emit_abort(IrOp::Discard, Vec::new(), span),
            Tagged(_, inner) => self.expr(inner),
        }
    }

    /// Lowers an expression into one variable.
    fn scalar(&mut self, expr: &Expr) -> Option<Var> {
        let flat = self.expr(expr)?;
        Some(self.pack(&flat, expr.span))
    }

    fn emit(&mut self, step: IrStep) {
        self.builder.steps.push(step);
    }

    fn lower_assignment(&mut self, local: usize, path: &[PathStep], value: &Expr) -> Lowered {
        let mut indexes = Vec::new();
        for step in path {
            let PathStep::Index(index) = step else { continue };
            indexes.push((self.scalar(index)?, index.span));
        }
        let new = self.expr(value)?;
        let old = self.frame.get(local).unwrap_or_else(FlatValue::unit);
        let ty = self.frame.types[local].clone();
        let changed = self.replace_at_path(old, &ty, path, &indexes, (new, value.span))?;
        self.frame.set(local, Some(changed));
        Some(FlatValue::unit())
    }

    /// `whole`, with `new` at the end of the path.
    fn replace_at_path(
        &mut self,
        whole: FlatValue,
        ty: &Type,
        path: &[PathStep],
        indexes: &[(Var, Span)],
        new: (FlatValue, Span),
    ) -> Lowered {
        match (path.split_first(), ty) {
            (Some((PathStep::Field(field), rest)), Type::Record(record)) => {
                let (old, ty) = (whole.fields()[*field].clone(), &record.fields[*field].ty);
                Some(whole.with_field(*field, self.replace_at_path(old, ty, rest, indexes, new)?))
            }
            (Some((PathStep::Index(_), rest)), Type::List(item_type)) => {
                let (index, span) = indexes[0];
                let list = self.pack(&whole, span);
                let old = self.emit_list_op(Op::Index, vec![list, index], item_type, span);
                let item = self.replace_at_path(old, item_type, rest, &indexes[1..], new)?;
                let item = self.pack(&item, span);
                Some(self.emit_list_op(Op::WithItem, vec![list, index, item], ty, span))
            }
            _ => Some(self.coerce(new.0, ty, new.1)),
        }
    }

    fn lower_fail(&mut self, code: &'static str, pieces: &[MessagePart], span: Span) -> Lowered {
        let (mut message, mut shown) = (Vec::new(), Vec::new());
        for piece in pieces {
            match piece {
                MessagePart::Text(text) => message.push((text.clone(), None)),
                MessagePart::Value(value) => {
                    shown.push(self.scalar(value)?);
                    message.push((String::new(), Some(value.ty.clone())));
                }
            }
        }
        self.emit_abort(IrOp::Value(ValueOp::Fail(code, message.into())), shown, span)
    }

    fn emit_abort(&mut self, op: IrOp, arguments: Vec<Var>, span: Span) -> Lowered {
        self.emit(IrStep::new(op, arguments, Vec::new(), Effects::aborting_if(true), span));
        None
    }
}
