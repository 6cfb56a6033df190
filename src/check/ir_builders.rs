//! Constructors for IR expressions.

use super::types::list_of;
use crate::program::{
    ComparisonOperator, Expr, ExprKind, LocalId, Op, Origin, Pattern, PatternOp, SourceTag, Type,
    Value,
};
use crate::source::Span;

pub fn constant(value: Value, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Constant(value), ty, span)
}

pub fn int(number: i64, span: Span) -> Expr {
    constant(Value::Int(number), Type::INT, span)
}

pub fn boolean(value: bool, span: Span) -> Expr {
    constant(Value::Bool(value), Type::Bool, span)
}

pub fn nothing(span: Span) -> Expr {
    Expr::new(ExprKind::Block(Vec::new()), Type::Nothing, span)
}

/// `None` for a non-constant or an error placeholder.
pub fn constant_value(expr: &Expr) -> Option<&Value> {
    match &expr.kind {
        ExprKind::Constant(value) if expr.ty != Type::Never => Some(value),
        _ => None,
    }
}

pub fn constant_pattern(pattern: &Pattern<Expr>) -> Option<Pattern<Value>> {
    pattern.try_map(|operand| constant_value(operand).cloned().ok_or(())).ok()
}

/// Builds an operation, constant-folding it if possible. A failing operation is left to fail at
/// run time. Ranges, joins, repeats and subsets are not folded, since they can be very long.
pub fn op(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    if operands.iter().any(|operand| operand.ty == Type::Never) {
        return Expr::new(ExprKind::Op(op, operands), Type::Never, span);
    }
    let values: Option<Vec<Value>> = operands.iter().map(|x| constant_value(x).cloned()).collect();
    let values =
        values.filter(|_| !matches!(op, Op::Range | Op::Concat | Op::Repeat | Op::Subsets));
    match values.and_then(|values| op.apply(&values).ok()) {
        Some(value) => {
            // A coercion keeps the span of its operand, and so its origin.
            let coerced = operands.iter().find(|operand| operand.span == span);
            constant(value, ty, span).with_origin(coerced.map_or(Origin::Plain, |x| x.origin))
        }
        None => Expr::new(ExprKind::Op(op, operands), ty, span),
    }
}

pub fn equal(left: Expr, right: Expr, span: Span) -> Expr {
    op(Op::Compare(ComparisonOperator::Equal), vec![left, right], Type::Bool, span)
}

pub fn pattern_op(
    op: PatternOp,
    subject: Expr,
    pattern: Pattern<Expr>,
    ty: Type,
    span: Span,
) -> Expr {
    Expr::new(ExprKind::PatternOp(op, Box::new(subject), pattern), ty, span)
}

pub fn tagged(tag: SourceTag, value: Expr) -> Expr {
    let (ty, span) = (value.ty.clone(), value.span);
    Expr::new(ExprKind::Tagged(tag, Box::new(value)), ty, span).with_origin(Origin::Implicit)
}

pub fn assign(local: LocalId, value: Expr, span: Span) -> Expr {
    let kind = ExprKind::Assign { local, path: Vec::new(), value: Box::new(value) };
    Expr::new(kind, Type::Nothing, span)
}

/// A block of `statements` then `last`, or just `last` if there are none.
pub fn sequence(mut statements: Vec<Expr>, last: Expr, span: Span) -> Expr {
    if statements.is_empty() {
        return last;
    }
    let ty = last.ty.clone();
    statements.push(last);
    Expr::new(ExprKind::Block(statements), ty, span)
}

/// As [`sequence`], for statements that only fill the temporaries that `last` reads.
pub fn with_temporaries(statements: Vec<Expr>, last: Expr, span: Span) -> Expr {
    let origin = if statements.is_empty() { last.origin } else { Origin::Temporaries };
    sequence(statements, last, span).with_origin(origin)
}

/// An operation that the checker inserts around `value`.
pub fn implicit(operation: Op, value: Expr, ty: Type) -> Expr {
    let span = value.span;
    let wrapped = op(operation, vec![value], ty, span);
    if constant_value(&wrapped).is_some() { wrapped } else { wrapped.with_origin(Origin::Implicit) }
}

pub fn choose(branches: Vec<(Expr, Expr)>, otherwise: Expr, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::If { branches, otherwise: Box::new(otherwise) }, ty, span)
}

/// A statement that runs only if the condition holds.
pub fn when(condition: Expr, statement: Expr, span: Span) -> Expr {
    choose(vec![(condition, statement)], nothing(span), Type::Nothing, span)
}

/// Short-circuit conjunction.
pub fn all(mut conditions: Vec<Expr>, span: Span) -> Expr {
    let last = conditions.pop().unwrap_or_else(|| boolean(true, span));
    let no = || boolean(false, span);
    match conditions.len() {
        0 => last,
        1 => choose(vec![(conditions.remove(0), last)], no(), Type::Bool, span),
        _ => {
            let fails = |condition| (op(Op::Not, vec![condition], Type::Bool, span), no());
            choose(conditions.into_iter().map(fails).collect(), last, Type::Bool, span)
        }
    }
}

/// Short-circuit disjunction.
pub fn any(mut conditions: Vec<Expr>, span: Span) -> Expr {
    let last = conditions.pop().unwrap_or_else(|| boolean(false, span));
    if conditions.is_empty() {
        return last;
    }
    let holds = |condition| (condition, boolean(true, span));
    choose(conditions.into_iter().map(holds).collect(), last, Type::Bool, span)
}

pub fn yield_item(item: Expr) -> Expr {
    let span = item.span;
    Expr::new(ExprKind::Yield(Box::new(item)), Type::Nothing, span)
}

pub fn collect(body: Expr, item: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Collect(Box::new(body)), list_of(item), span)
}
