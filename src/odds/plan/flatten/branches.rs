//! Lowers conditionals and early returns to structured SSA.
//!
//! A block has no jumps. When one branch returns, the code after the conditional is nested in the
//! other branch, which stays open until the enclosing block ends.

use std::mem::{replace, take};

use super::{FlatValue, Flattener, Locals, Lowered};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Rewrite, Var};
use crate::program::Expr;
use crate::source::{Span, with_stack};

#[derive(Default)]
pub struct BlockBuilder {
    pub steps: Vec<IrStep>,
    /// The conditionals whose non-returning branch this is, outermost first.
    pending: Vec<PendingIf>,
    /// How many are pending here and in the enclosing blocks. Each nests what follows it.
    pub deferred: usize,
    /// The value just returned.
    result: Option<FlatValue>,
}

struct PendingIf {
    steps_before: Vec<IrStep>,
    point: BranchPoint,
    returning: FlatBranch,
    returns_if: bool,
}

#[derive(Clone, Copy)]
struct BranchPoint {
    condition: Var,
    /// Variables below this register were defined before the conditional.
    first_inner: u32,
    span: Span,
}

#[derive(Default)]
struct Joined {
    /// Each as `[then, otherwise, merged]`.
    phis: Vec<[Var; 3]>,
    /// The steps that build lists again from their merged items.
    rebuilt: Vec<IrStep>,
}

#[derive(Default)]
pub struct FlatBranch {
    pub steps: Vec<IrStep>,
    pub exit: ExitState,
}

/// The environment at the end of a block. `None` marks what no path defines.
#[derive(Default)]
pub struct ExitState {
    pub locals: Locals,
    pub value: Option<FlatValue>,
    pub has_returned: Option<FlatValue>,
    pub result: Option<FlatValue>,
}

impl ExitState {
    fn always_returns(&self) -> bool {
        self.value.is_none() && self.result.is_some()
    }
}

impl Flattener<'_> {
    /// Tries each arm in turn.
    pub fn lower_arms(&mut self, arms: &[&(Expr, Expr)], otherwise: &Expr, expr: &Expr) -> Lowered {
        let body = |this: &mut Self, body: &Expr| {
            this.expr(body).map(|x| this.coerce(x, &expr.ty, body.span))
        };
        let Some(((condition, then), rest)) = arms.split_first() else {
            return body(self, otherwise);
        };
        let condition = self.scalar(condition)?;
        let otherwise = |this: &mut Self| with_stack(|| this.lower_arms(rest, otherwise, expr));
        self.emit_if(condition, expr.span, |this| body(this, then), otherwise)
    }

    pub fn lower_return(&mut self, value: &Expr) -> Lowered {
        let result = self.expr(value)?;
        let ty = &self.frame.function.result_type;
        self.builder.result = Some(self.coerce(result, ty, value.span));
        None
    }

    pub fn emit_if(
        &mut self,
        condition: Var,
        span: Span,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let may_fold = self.options.applies(Rewrite::ConstantFolding);
        match self.variables.constant_bits(condition).filter(|_| may_fold) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let point = BranchPoint { condition, first_inner: self.variables.count(), span };
        let then = self.in_new_block(then);
        if then.exit.always_returns() {
            self.defer_if(point, then, true);
            return otherwise(self);
        }
        let otherwise = self.in_new_block(otherwise);
        let exit = if otherwise.exit.always_returns() {
            self.defer_if(point, otherwise, false);
            self.builder.steps = then.steps;
            then.exit
        } else {
            self.join(point, [then, otherwise])
        };
        self.resume(exit, span)
    }

    /// Lowers into a new block, then restores the locals.
    pub fn in_new_block(&mut self, fill: impl FnOnce(&mut Self) -> Lowered) -> FlatBranch {
        let (outer, outer_locals) = (take(&mut self.builder), self.frame.locals.clone());
        self.builder.deferred = outer.deferred;
        let value = fill(self);
        let locals = replace(&mut self.frame.locals, outer_locals);
        let mut exit = match (value, self.builder.result.take()) {
            (None, None) => ExitState::default(),
            (None, result) => self.return_exit(result),
            (value, _) => {
                let has_returned = Some(self.variables.boolean(false).into());
                ExitState { locals, value, has_returned, result: None }
            }
        };
        while let Some(pending_if) = self.builder.pending.pop() {
            let steps = replace(&mut self.builder.steps, pending_if.steps_before);
            let mut branches = [FlatBranch { steps, exit }, pending_if.returning];
            branches.rotate_left(pending_if.returns_if.into());
            exit = self.join(pending_if.point, branches);
        }
        FlatBranch { steps: replace(&mut self.builder, outer).steps, exit }
    }

    /// Continues after a block, on the paths that did not return from it.
    pub fn resume(&mut self, exit: ExitState, span: Span) -> Lowered {
        if exit.value.is_none() {
            self.builder.result = exit.result;
            return None;
        }
        if let (Some(FlatValue::Scalar(condition)), Some(_)) = (exit.has_returned, &exit.result) {
            let point = BranchPoint { condition, first_inner: self.variables.count(), span };
            let returning = FlatBranch { steps: Vec::new(), exit: self.return_exit(exit.result) };
            self.defer_if(point, returning, true);
        }
        self.frame.locals = exit.locals;
        exit.value
    }

    fn return_exit(&mut self, result: Option<FlatValue>) -> ExitState {
        let has_returned = Some(self.variables.boolean(true).into());
        ExitState { has_returned, result, ..ExitState::default() }
    }

    fn defer_if(&mut self, point: BranchPoint, returning: FlatBranch, returns_if: bool) {
        let steps_before = take(&mut self.builder.steps);
        self.builder.deferred += 1;
        self.builder.pending.push(PendingIf { steps_before, point, returning, returns_if });
    }

    fn join(&mut self, point: BranchPoint, [then, otherwise]: [FlatBranch; 2]) -> ExitState {
        let (mut joined, outer_locals) = (Joined::default(), self.frame.locals.clone());
        let mut merge = |x: Option<&FlatValue>, y: Option<&FlatValue>| {
            (x.is_some() || y.is_some()).then(|| self.merge(point, [x, y], &mut joined))
        };
        let (x, y) = (&then.exit, &otherwise.exit);
        let exit = ExitState {
            locals: outer_locals.merge([&x.locals, &y.locals], &mut merge),
            value: merge(x.value.as_ref(), y.value.as_ref()),
            has_returned: merge(x.has_returned.as_ref(), y.has_returned.as_ref()),
            result: merge(x.result.as_ref(), y.result.as_ref()),
        };
        let column = |side: usize| joined.phis.iter().map(|vars| vars[side]).collect();
        let blocks = Box::new([
            IrBlock { steps: then.steps, results: column(0) },
            IrBlock { steps: otherwise.steps, results: column(1) },
        ]);
        self.emit(IrStep::pure(IrOp::If(blocks), vec![point.condition], column(2), point.span));
        self.builder.steps.extend(joined.rebuilt);
        exit
    }

    /// The value at the join.
    fn merge(
        &mut self,
        point: BranchPoint,
        sides: [Option<&FlatValue>; 2],
        joined: &mut Joined,
    ) -> FlatValue {
        let Some(some) = sides[0].or(sides[1]) else { return FlatValue::unit() };
        if sides[0] == sides[1] {
            return some.clone();
        }
        let FlatValue::Scalar(var) = *some else {
            let fields = (0..some.fields().len()).map(|field| {
                self.merge(point, sides.map(|side| side?.fields().get(field)), joined)
            });
            return FlatValue::Record(fields.collect());
        };
        let vars = sides.map(|side| side?.var());
        if vars.contains(&None) && (var.is_constant || var.register < point.first_inner) {
            return var.into();
        }
        if let Some((constructor, pairs)) = self.matching_parts(vars) {
            let parts = pairs.into_iter().flat_map(|pair| {
                let pair = pair.map(|side| side.map(FlatValue::Scalar));
                self.merge(point, pair.each_ref().map(Option::as_ref), joined).var()
            });
            let (op, parts): (_, Vec<_>) = (ValueOp::Op(constructor), parts.collect());
            let whole = self.variables.fresh_like(var);
            self.record_parts(&op, &parts, whole);
            joined.rebuilt.push(IrStep::pure(IrOp::Value(op), parts, vec![whole], point.span));
            return whole.into();
        }
        let [x, y] = vars.map(|side| self.variables.bounds(side.unwrap_or(var)));
        let merged = self.variables.fresh(var.repr, x.hull(y));
        self.join_terms(vars, merged, point.first_inner, &mut |this, [x, y]| {
            if x == y {
                return x;
            }
            let bounds = this.variables.bounds(x).hull(this.variables.bounds(y));
            joined.phis.push([x, y, this.variables.fresh(x.repr, bounds)]);
            joined.phis[joined.phis.len() - 1][2]
        });
        let [x, y] = vars.map(|side| side.unwrap_or_else(|| self.variables.placeholder(var.repr)));
        joined.phis.push([x, y, merged]);
        merged.into()
    }
}
