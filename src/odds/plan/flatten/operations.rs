//! Lowers operations, to primitives where the operands are integers, enums or booleans.

use super::flat_value::bounds_of;
use super::folds::Fold;
use super::{FlatValue, Flattener, Lowered};
use crate::odds::plan::ir::{Effects, IrOp, IrStep};
use crate::odds::plan::operation::{ValueOp, with_operands};
use crate::odds::plan::tracking::TrackingOp;
use crate::odds::plan::{Primitive, Repr, Rewrite, Var};
use crate::program::ComparisonOperator::{self, AtLeast, AtMost, Equal, NotEqual};
use crate::program::{Bounds, Expr, ExprKind, Op, Pattern, PatternOp, PatternTest, Type, Value};
use crate::source::{Span, limits};

/// Beyond this, operations on constant lists are left to run time, which has a budget.
const MAX_FOLDED_ITEMS: usize = 2_000_000;

impl Flattener<'_> {
    pub fn lower_op(&mut self, op: &Op, operands: &[Expr], expr: &Expr) -> Lowered {
        let span = expr.span;
        if let (Op::Round(rounding), [quotient]) = (op, operands)
            && let ExprKind::Op(Op::Divide, parts) = &quotient.kind
            && parts.iter().all(|part| Repr::of(&part.ty) == Repr::Int)
        {
            let (numerator, denominator) = (self.scalar(&parts[0])?, self.scalar(&parts[1])?);
            let divide = Primitive::Divide(*rounding);
            return Some(self.emit_primitive(divide, numerator, denominator, quotient.span).into());
        }
        let flats: Vec<_> = operands.iter().map(|x| self.expr(x)).collect::<Option<_>>()?;
        match op {
            Op::MakeRecord => return Some(FlatValue::Record(flats.into())),
            Op::Field(field) => return Some(flats[0].fields()[*field].clone()),
            Op::WithField(field) => return Some(flats[0].with_field(*field, flats[1].clone())),
            Op::Untracked => return Some(self.untrack(&flats[0], &expr.ty, span)),
            Op::CheckBounds(ty, _) if self.is_within(&flats[0], ty) => {
                return flats.first().cloned();
            }
            _ => {}
        }
        let mut vars: Vec<_> = flats.iter().map(|flat| self.pack(flat, span)).collect();
        match op {
            Op::MakeList => return self.lower_list(vars, &expr.ty, span),
            Op::KeepHighest | Op::KeepLowest | Op::DropHighest | Op::DropLowest => {
                vars[1] = self.emit_range_check(ValueOp::CheckKeptCount, vars[1], span);
            }
            _ => {}
        }
        match op {
            Op::Merge => {
                let is_fresh = |x: &Expr| matches!(x.kind, ExprKind::Roll(_) | ExprKind::Of { .. });
                return Some(self.lower_merge(&vars, operands.iter().all(is_fresh), span).into());
            }
            Op::Sorted if self.sorted_lists.contains(&vars[0]) => return Some(vars[0].into()),
            Op::Sorted | Op::First | Op::Beats => vars.iter_mut().for_each(|x| *x = self.plain(*x)),
            _ => {}
        }
        let scalar =
            self.op_on_terms(op, &vars, span).or_else(|| self.try_primitive(op, &vars, span));
        if let Some(var) = scalar.or_else(|| self.fold_for_op(op, *vars.first()?, expr)) {
            return Some(var.into());
        }
        if let Some(var) = self.op_on_items(op, &vars, &expr.ty, span) {
            return Some(self.unpack_as(var, &expr.ty, span));
        }
        let is_aggregate = matches!(op, Op::Sum | Op::Len | Op::Beats | Op::Attribute(_));
        let var = if matches!(op, Op::CheckBounds(Type::Int(_), _)) {
            self.emit_range_check(ValueOp::Op(op.clone()), vars[0], span)
        } else if is_aggregate && Repr::of(&expr.ty) == Repr::Int {
            let bounds = self.aggregate_bounds(op, vars[0]);
            self.emit_op(ValueOp::Op(op.clone()), vars, Repr::Int, bounds, span)
        } else {
            let result = self.emit_typed_op(op.clone(), vars.clone(), &expr.ty, span);
            self.record_length(op, &vars, &result);
            return Some(result);
        };
        Some(var.into())
    }

    /// Keeps a constant length through sorting and ranking, so that a loop up to it can be unrolled.
    fn record_length(&mut self, op: &Op, operands: &[Var], result: &FlatValue) -> Option<()> {
        let list = result.var().filter(|list| !list.is_constant)?;
        let length = self.known_fold(*operands.first()?, &Fold::Len)?;
        let length = self.variables.constant_bits(length)?;
        let count = || Some(self.variables.constant_bits(operands[1])?.max(0).min(length));
        let length = match op {
            Op::Sorted | Op::Reversed => length,
            Op::KeepHighest | Op::KeepLowest => count()?,
            Op::DropHighest | Op::DropLowest => length - count()?,
            _ => return None,
        };
        self.known_folds.insert(list, vec![(Fold::Len, self.variables.int(length))]);
        Some(())
    }

    fn try_primitive(&mut self, op: &Op, operands: &[Var], span: Span) -> Option<Var> {
        let interned = operands.iter().filter(|operand| operand.repr == Repr::Interned).count();
        // Equal values are interned at the same index.
        let is_equality = matches!(op, Op::Compare(Equal | NotEqual));
        if interned > 0 && !(interned == operands.len() && is_equality) {
            return None;
        }
        let bounds = |position: usize| self.variables.bounds(operands[position]);
        let (&x, rest) = operands.split_first()?;
        let primitive = match *op {
            Op::Add => Primitive::Add,
            Op::Subtract => Primitive::Subtract,
            Op::Multiply => Primitive::Multiply,
            Op::Modulo => Primitive::Modulo,
            Op::Min => Primitive::Min,
            Op::Max => Primitive::Max,
            Op::Compare(comparison) => Primitive::Compare(comparison),
            Op::Round(_) => return Some(x),
            Op::Not => return Some(self.not(x, span)),
            Op::Negate | Op::Abs => {
                let zero = self.variables.int(0);
                let negated = self.emit_primitive(Primitive::Subtract, zero, x, span);
                if *op == Op::Negate {
                    return Some(negated);
                }
                let size = self.emit_primitive(Primitive::Max, x, negated, span);
                return Some(self.emit_primitive(Primitive::Max, size, zero, span));
            }
            Op::Clamp if bounds(1).high <= bounds(2).low => {
                let raised = self.emit_primitive(Primitive::Max, x, rest[0], span);
                return Some(self.emit_primitive(Primitive::Min, raised, rest[1], span));
            }
            _ => return None,
        };
        Some(rest.iter().fold(x, |x, &y| self.emit_primitive(primitive, x, y, span)))
    }

    fn aggregate_bounds(&self, op: &Op, subject: Var) -> Bounds {
        match op {
            Op::Attribute(attribute) => {
                let each = attribute.values.iter().map(|x| Bounds::new(x.as_int(), x.as_int()));
                each.reduce(Bounds::hull).unwrap_or(Bounds::ANY)
            }
            Op::Sum => self.sum_bounds(subject),
            _ => self.count_bounds(subject),
        }
    }

    pub fn count_bounds(&self, subject: Var) -> Bounds {
        let most = self.known_fold(subject, &Fold::Len).map(|len| self.variables.bounds(len).high);
        Bounds::new(0, most.unwrap_or(limits::DICE.max as i64))
    }

    pub fn emit_sift(&mut self, op: PatternOp, of: Var, pattern: &Pattern<Var>, span: Span) -> Var {
        if let Some(result) = self.sift_terms(op, of, pattern, span) {
            return result;
        }
        let operands: Vec<_> = [of].into_iter().chain(pattern.operands().copied()).collect();
        let is_inline = operands.iter().all(|var| var.repr != Repr::Interned);
        let known = pattern.try_map(|var| self.variables.constant_value(*var).ok_or(()));
        let folded = known.ok().and_then(|known| self.known_fold(of, &Fold::Count(known)));
        let (repr, bounds) = match op {
            PatternOp::Matches if is_inline => return self.emit_match(of, pattern, span),
            PatternOp::Matches => (Repr::Bool, Bounds::ANY),
            PatternOp::Count if let Some(count) = folded => return count,
            PatternOp::Count if let Some(count) = self.count_items(of, pattern, span) => {
                return count;
            }
            PatternOp::Count => (Repr::Int, self.count_bounds(of)),
            PatternOp::Keep | PatternOp::Drop => (Repr::Interned, Bounds::ANY),
        };
        self.emit_op(ValueOp::Sift(op, pattern.map(|_| ())), operands, repr, bounds, span)
    }

    pub fn lower_pattern(&mut self, pattern: &Pattern<Expr>) -> Option<Pattern<Var>> {
        let vars: Vec<_> = pattern.operands().map(|x| self.scalar(x)).collect::<Option<_>>()?;
        Some(with_operands(&pattern.map(|_| ()), &vars))
    }

    fn emit_match(&mut self, subject: Var, pattern: &Pattern<Var>, span: Span) -> Var {
        let mut any = None;
        for test in &pattern.0 {
            let holds = match *test {
                PatternTest::Wildcard => return self.variables.boolean(true),
                PatternTest::Compare(op, other) => self.emit_compare(op, subject, other, span),
                PatternTest::Between(low, high) => {
                    let above = self.emit_compare(AtLeast, subject, low, span);
                    let below = self.emit_compare(AtMost, subject, high, span);
                    self.emit_primitive(Primitive::Min, above, below, span)
                }
            };
            any = Some(any.map_or(holds, |x| self.emit_primitive(Primitive::Max, x, holds, span)));
        }
        any.unwrap_or_else(|| self.variables.boolean(false))
    }

    pub fn not(&mut self, condition: Var, span: Span) -> Var {
        let no = self.variables.boolean(false);
        self.emit_compare(Equal, condition, no, span)
    }

    pub fn emit_compare(&mut self, op: ComparisonOperator, x: Var, y: Var, span: Span) -> Var {
        self.emit_primitive(Primitive::Compare(op), x, y, span)
    }

    pub fn emit_primitive(&mut self, op: Primitive, x: Var, y: Var, span: Span) -> Var {
        let repr = op.result_repr(x.repr);
        let known = [x, y].map(|var| self.variables.constant_bits(var));
        match (op, known) {
            _ if !self.options.applies(Rewrite::ConstantFolding) => {}
            (_, [Some(x), Some(y)]) if let Some(result) = op.apply(x, y) => {
                return self.variables.constant(repr, result);
            }
            (Primitive::Add | Primitive::Subtract, [_, Some(0)]) => return x,
            (Primitive::Add, [Some(0), _]) if y.repr == Repr::Int => return y,
            (Primitive::Min, [_, Some(0)]) if repr == Repr::Bool => return y,
            _ => {}
        }
        let [x_bounds, y_bounds] = [x, y].map(|var| self.variables.bounds(var));
        let out = self.variables.fresh(repr, op.bounds(x_bounds, y_bounds));
        let overflows = matches!(known, [Some(x), Some(y)] if op.apply(x, y).is_none());
        let effects = Effects::aborting_if(overflows || op.is_division() && y_bounds.contains(0));
        self.emit(IrStep::new(IrOp::Primitive(op), vec![x, y], vec![out], effects, span));
        out
    }

    /// The checked integer. The check is omitted if it cannot fail.
    pub fn emit_range_check(&mut self, check: ValueOp, number: Var, span: Span) -> Var {
        let possible = self.variables.bounds(number);
        let accepted = check.accepted_range().unwrap_or(Bounds::ANY);
        if accepted.covers(possible) {
            return number;
        }
        let [low, high] =
            [possible.low, possible.high].map(|x| x.max(accepted.low).min(accepted.high));
        self.emit_op(check, vec![number], Repr::Int, Bounds::new(low, high), span)
    }

    fn is_within(&self, flat: &FlatValue, ty: &Type) -> bool {
        match (flat, ty) {
            (FlatValue::Scalar(var), Type::Int(range)) => range.covers(self.variables.bounds(*var)),
            (FlatValue::Record(fields), Type::Record(record)) => {
                fields.iter().zip(&record.fields).all(|(x, field)| self.is_within(x, &field.ty))
            }
            (FlatValue::Scalar(list), Type::List(item))
                if let Some(parts) = self.known_parts.get(list) =>
            {
                parts.vars.iter().all(|var| self.is_within(&(*var).into(), item))
            }
            _ => is_unbounded(ty),
        }
    }

    pub fn emit_typed_op(&mut self, op: Op, inputs: Vec<Var>, ty: &Type, span: Span) -> FlatValue {
        let var = self.emit_op(ValueOp::Op(op), inputs, Repr::of(ty), Bounds::ANY, span);
        self.unpack(var, ty, span)
    }

    pub fn emit_interned(&mut self, op: ValueOp, operands: Vec<Var>, span: Span) -> Var {
        self.emit_op(op, operands, Repr::Interned, Bounds::ANY, span)
    }

    pub fn emit_op(
        &mut self,
        op: ValueOp,
        operands: Vec<Var>,
        repr: Repr,
        bounds: Bounds,
        span: Span,
    ) -> Var {
        let known = operands.iter().map(|var| self.variables.constant_value(*var));
        let may_fold =
            self.options.applies(Rewrite::ConstantFolding) && self.folded_items < MAX_FOLDED_ITEMS;
        let known = known.collect::<Option<Vec<Value>>>().filter(|_| may_fold);
        let outcome = known.map(|values| op.apply(&values));
        if let Some(Ok((value, items))) = &outcome {
            self.folded_items += items;
            let out = self.variables.constant_from(repr, value);
            self.record_parts(&op, &operands, out);
            return out;
        }
        let effects = Effects::aborting_if(outcome.is_some() || self.may_fail(&op, &operands));
        let out = self.variables.fresh(repr, bounds);
        self.record_parts(&op, &operands, out);
        self.emit(IrStep::new(IrOp::Value(op), operands, vec![out], effects, span));
        out
    }

    fn may_fail(&self, op: &ValueOp, operands: &[Var]) -> bool {
        match op {
            ValueOp::Op(Op::Divide | Op::Modulo) => self.variables.bounds(operands[1]).contains(0),
            ValueOp::Op(Op::Clamp | Op::CheckBounds(..) | Op::Index | Op::WithItem) => true,
            ValueOp::Op(Op::Range) => {
                let [first, last] = [0, 1].map(|end| self.variables.bounds(operands[end]));
                last.high.saturating_sub(first.low) >= limits::LIST_LENGTH.max as i64
            }
            ValueOp::Op(Op::Attribute(attribute)) => !attribute.missing.is_empty(),
            ValueOp::Op(op) => matches!(op, Op::ListMin | Op::ListMax | Op::First | Op::Repeat),
            ValueOp::Tracking(op) => matches!(op, TrackingOp::CheckMost | TrackingOp::Lift(_)),
            ValueOp::Sift(..)
            | ValueOp::Identity
            | ValueOp::Append
            | ValueOp::RaiseLowDice(_)
            | ValueOp::Represent(_) => false,
            ValueOp::CheckDiceCount
            | ValueOp::CheckKeptCount
            | ValueOp::CheckListLength
            | ValueOp::Fail(..) => true,
        }
    }
}

/// Whether the type has no bounds to check. A declared record has none.
fn is_unbounded(ty: &Type) -> bool {
    match ty {
        Type::List(item) | Type::Pool(item) => is_unbounded(item),
        Type::Record(record) => {
            record.declared.is_some() || record.fields.iter().all(|field| is_unbounded(&field.ty))
        }
        _ => bounds_of(ty) == Bounds::ANY,
    }
}
