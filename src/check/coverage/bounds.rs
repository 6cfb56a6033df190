//! Interval analysis by structural recursion on the IR, so that `match d6` needs no arm for 7.
//!
//! Bounds are over-approximations. They come from constants, dice and arithmetic, and from the
//! types of expressions, so a local's type must cover everything assigned to it, in later loop
//! iterations too. A fraction's bounds are rounded outwards to integers.

use crate::check::types::{bounds, item_type};
use crate::program::{
    Bounds, Explosion, Expr, ExprKind, Op, PatternOp, RollExpr, RollFaces, Rounding, Type, Value,
};
use crate::source::with_stack;

/// An unbounded endpoint. It is large enough that arithmetic leaves it unbounded.
const INFINITY: i128 = 1 << 100;
const NON_NEGATIVE: Bounds = Bounds { low: 0, high: i64::MAX };

/// Bounds on the length of a pool or list, and on each of its items.
struct ListBounds {
    count: Bounds,
    item: Bounds,
}

pub fn narrowest_type(value: &Expr) -> Type {
    match value.ty {
        Type::Int(_) => Type::Int(bounds_of(value)),
        _ => value.ty.clone(),
    }
}

pub fn bounds_of(expr: &Expr) -> Bounds {
    intersect(structural_bounds(expr), type_bounds(&expr.ty))
}

/// How many items a pool or list has.
pub fn count_bounds(list: &Expr) -> Bounds {
    list_bounds(list).count
}

/// The range of one throw of one die.
pub fn face_bounds(roll: &RollExpr) -> Bounds {
    match &roll.faces {
        RollFaces::Sides(sides) => Bounds::new(1, bounds_of(sides).high.max(1)),
        RollFaces::Items(list) => intersect(list_bounds(list).item, type_bounds(list.ty.item())),
        RollFaces::Listed(faces) => hull(faces.iter().map(bounds_of)),
    }
}

pub fn multiply_bounds(x: Bounds, y: Bounds) -> Bounds {
    corner_hull(x, y, i128::saturating_mul)
}

/// An empty intersection means that no value is produced, so any bounds are sound.
fn intersect(x: Bounds, y: Bounds) -> Bounds {
    let both = Bounds::new(x.low.max(y.low), x.high.min(y.high));
    if both.low <= both.high { both } else { y }
}

fn structural_bounds(expr: &Expr) -> Bounds {
    with_stack(|| match &expr.kind {
        _ if expr.ty == Type::Never => Bounds::ANY,
        ExprKind::Constant(value) => constant_bounds(value),
        ExprKind::Op(op, operands) => op_bounds(op, operands, &expr.ty),
        ExprKind::PatternOp(PatternOp::Count, pool, _) => zero_to(list_bounds(pool).count),
        ExprKind::Draw { deck, count: None } => list_bounds(deck).item,
        ExprKind::Tagged(_, inner) => bounds_of(inner),
        ExprKind::Block(statements) => statements.last().map_or(Bounds::ANY, bounds_of),
        ExprKind::If { branches, otherwise } => {
            let bodies = branches.iter().map(|(_, body)| body).chain([&**otherwise]);
            hull(bodies.filter(|body| body.ty != Type::Never).map(bounds_of))
        }
        _ => Bounds::ANY,
    })
}

fn op_bounds(op: &Op, operands: &[Expr], ty: &Type) -> Bounds {
    let operand_bounds = || operands.iter().map(bounds_of);
    match (op, operands) {
        (Op::Add, [x, y]) => corner_hull(bounds_of(x), bounds_of(y), |x, y| x + y),
        (Op::Subtract, [x, y]) => corner_hull(bounds_of(x), bounds_of(y), |x, y| x - y),
        (Op::Multiply, [x, y]) => multiply_bounds(bounds_of(x), bounds_of(y)),
        (Op::Negate, [x]) => negate_bounds(bounds_of(x)),
        (Op::Abs, [x]) => {
            let x = bounds_of(x);
            max_bounds(max_bounds(x, negate_bounds(x)), Bounds::new(0, 0))
        }
        (Op::Min, _) => operand_bounds().reduce(min_bounds).unwrap_or(Bounds::ANY),
        (Op::Max, _) => operand_bounds().reduce(max_bounds).unwrap_or(Bounds::ANY),
        (Op::Clamp, [x, low, high]) => {
            min_bounds(max_bounds(bounds_of(x), bounds_of(low)), bounds_of(high))
        }
        (Op::Modulo, [_, divisor]) => modulo_bounds(bounds_of(divisor), *ty != Type::Number),
        (Op::Round(rounding), [x]) => rounding_bounds(*rounding, x),
        (Op::CheckBounds(..), [x]) => bounds_of(x),

        (Op::Len, [list]) => list_bounds(list).count,
        (Op::Sum, [list]) => {
            let ListBounds { count, item } = list_bounds(list);
            multiply_bounds(count, item)
        }
        (Op::ListMin | Op::ListMax | Op::First | Op::Index, [list, ..]) => list_bounds(list).item,
        (Op::Beats, [x, y]) => zero_to(min_bounds(count_bounds(x), count_bounds(y))),
        _ => Bounds::ANY,
    }
}

fn modulo_bounds(divisor: Bounds, is_integer: bool) -> Bounds {
    let ([low, high], step) = (endpoints(divisor), i128::from(is_integer));
    saturate((low + step).min(0), (high - step).max(0))
}

fn rounding_bounds(rounding: Rounding, number: &Expr) -> Bounds {
    let ExprKind::Op(Op::Divide, operands) = &number.kind else { return bounds_of(number) };
    match operands.iter().map(bounds_of).collect::<Vec<_>>()[..] {
        [numerator, denominator] if !denominator.contains(0) => {
            corner_hull(numerator, denominator, |x, y| rounding.divide(x, y))
        }
        _ => Bounds::ANY,
    }
}

fn list_bounds(list: &Expr) -> ListBounds {
    let exactly = |n: usize, item| ListBounds { count: Bounds::new(n as i64, n as i64), item };
    with_stack(|| match &list.kind {
        ExprKind::Roll(roll) => roll_bounds(roll),
        ExprKind::Of { count, item } => {
            ListBounds { count: non_negative(count), item: bounds_of(item) }
        }
        ExprKind::Constant(Value::List(items)) => {
            exactly(items.len(), item_type(&list.ty).map_or(Bounds::ANY, type_bounds))
        }
        ExprKind::Op(Op::MakeList, all) => exactly(all.len(), hull(all.iter().map(bounds_of))),
        ExprKind::Op(op, operands) => list_op_bounds(op, operands),
        ExprKind::Draw { deck, count: Some(count) } => {
            ListBounds { count: non_negative(count), ..list_bounds(deck) }
        }
        ExprKind::PatternOp(PatternOp::Keep | PatternOp::Drop, pool, _) => {
            let ListBounds { count, item } = list_bounds(pool);
            ListBounds { count: zero_to(count), item }
        }
        ExprKind::Alter(alteration) => {
            ListBounds { count: count_bounds(&alteration.pool), item: type_bounds(list.ty.item()) }
        }
        ExprKind::Tagged(_, inner) => list_bounds(inner),
        _ => ListBounds::UNKNOWN,
    })
}

fn list_op_bounds(op: &Op, operands: &[Expr]) -> ListBounds {
    match (op, operands) {
        (Op::Sorted | Op::Reversed, [list]) => list_bounds(list),
        (Op::Merge, parts) => {
            let each = parts.iter().map(list_bounds).reduce(|x, y| ListBounds {
                count: corner_hull(x.count, y.count, |x, y| x + y),
                item: x.item.hull(y.item),
            });
            each.unwrap_or(ListBounds::UNKNOWN)
        }
        (Op::Range, [first, last]) => {
            ListBounds { item: bounds_of(first).hull(bounds_of(last)), ..ListBounds::UNKNOWN }
        }
        (Op::KeepHighest | Op::KeepLowest, [pool, kept]) => {
            let ListBounds { count, item } = list_bounds(pool);
            ListBounds { count: min_bounds(count, non_negative(kept)), item }
        }
        (Op::DropHighest | Op::DropLowest, [pool, dropped]) => {
            let ListBounds { count, item } = list_bounds(pool);
            let count = corner_hull(count, non_negative(dropped), |all, gone| (all - gone).max(0));
            ListBounds { count, item }
        }
        _ => ListBounds::UNKNOWN,
    }
}

fn roll_bounds(roll: &RollExpr) -> ListBounds {
    let count = non_negative(&roll.count);
    let item = face_bounds(roll);
    let Some((explosion, rethrow)) = &roll.explosion else { return ListBounds { count, item } };
    let further = rethrow.limit.as_ref().map_or(NON_NEGATIVE, non_negative);
    let throws = Bounds::new(1, further.high.saturating_add(1));
    match explosion {
        Explosion::Add => ListBounds { count, item: multiply_bounds(item, throws) },
        Explosion::Extra => ListBounds { count: multiply_bounds(count, throws), item },
    }
}

impl ListBounds {
    const UNKNOWN: Self = Self { count: NON_NEGATIVE, item: Bounds::ANY };
}

/// A negative count is a run-time error, so it produces no value.
fn non_negative(count: &Expr) -> Bounds {
    max_bounds(bounds_of(count), Bounds::new(0, 0))
}

fn type_bounds(ty: &Type) -> Bounds {
    bounds(ty).unwrap_or(Bounds::ANY)
}

fn constant_bounds(value: &Value) -> Bounds {
    let number = value.as_ratio();
    saturate(number.floor().to_integer(), number.ceil().to_integer())
}

/// The bounds of an operation whose extrema lie at its operands' endpoints.
fn corner_hull(x: Bounds, y: Bounds, operation: impl Fn(i128, i128) -> i128) -> Bounds {
    let results = endpoints(x).into_iter().flat_map(|x| endpoints(y).map(|y| operation(x, y)));
    hull(results.map(|result| saturate(result, result)))
}

fn endpoints(bounds: Bounds) -> [i128; 2] {
    let low = if bounds.low == i64::MIN { -INFINITY } else { bounds.low.into() };
    let high = if bounds.high == i64::MAX { INFINITY } else { bounds.high.into() };
    [low, high]
}

/// Overflowing 64 bits is a run-time error, so clamping is sound.
fn saturate(low: i128, high: i128) -> Bounds {
    let [low, high] = [low, high].map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    Bounds::new(low, high)
}

fn hull(each: impl Iterator<Item = Bounds>) -> Bounds {
    each.reduce(Bounds::hull).unwrap_or(Bounds::ANY)
}

fn negate_bounds(x: Bounds) -> Bounds {
    let [low, high] = endpoints(x);
    saturate(-high, -low)
}

fn min_bounds(x: Bounds, y: Bounds) -> Bounds {
    Bounds::new(x.low.min(y.low), x.high.min(y.high))
}

fn max_bounds(x: Bounds, y: Bounds) -> Bounds {
    Bounds::new(x.low.max(y.low), x.high.max(y.high))
}

fn zero_to(count: Bounds) -> Bounds {
    Bounds::new(0, count.high)
}
