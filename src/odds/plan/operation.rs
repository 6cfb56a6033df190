//! A plan's deterministic operations: integer primitives, and the rest through [`Op::apply`].

use std::sync::Arc;

use super::Repr;
use super::cards::CardClasses;
use super::tracking::TrackingOp;
use crate::program::{
    Bounds, ComparisonOperator, Die, DieKind, Fault, Op, Pattern, PatternOp, Rounding, Type, Value,
    check_dice_count, check_length,
};
use crate::source::limits;

/// A binary operation on the raw contents of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Add,
    Subtract,
    Multiply,
    Divide(Rounding),
    Modulo,
    /// Also "and", as `Max` is "or".
    Min,
    Max,
    Compare(ComparisonOperator),
}

impl Primitive {
    /// `None` if it fails; [`Self::fault`] then says why.
    #[inline(always)]
    pub fn apply(self, x: i64, y: i64) -> Option<i64> {
        match self {
            Self::Add => x.checked_add(y),
            Self::Subtract => x.checked_sub(y),
            Self::Multiply => x.checked_mul(y),
            Self::Divide(_) | Self::Modulo if y == 0 => None,
            Self::Divide(Rounding::Floor) if y > 0 => Some(x.div_euclid(y)),
            Self::Divide(rounding) => rounding.divide(x.into(), y.into()).try_into().ok(),
            Self::Modulo => {
                let remainder = x.wrapping_rem(y);
                let has_wrong_sign = remainder != 0 && (remainder < 0) != (y < 0);
                Some(if has_wrong_sign { remainder + y } else { remainder })
            }
            Self::Min => Some(x.min(y)),
            Self::Max => Some(x.max(y)),
            Self::Compare(comparison) => Some(comparison.holds(&x, &y).into()),
        }
    }

    /// The representation of the result, from that of the first operand.
    pub fn result_repr(self, first: Repr) -> Repr {
        match self {
            Self::Compare(_) => Repr::Bool,
            Self::Min | Self::Max => first,
            _ => Repr::Int,
        }
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::Divide(_) | Self::Modulo)
    }

    pub fn fault(self, y: i64) -> Fault {
        if self.is_division() && y == 0 { Fault::DivideByZero } else { Fault::Overflow }
    }

    /// Interval arithmetic: bounds on the result, for operands within these.
    pub fn bounds(self, x: Bounds, y: Bounds) -> Bounds {
        let at_corners = |apply: &dyn Fn(i128, i128) -> i128| {
            let corners = [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)];
            let corners = corners.map(|(x, y)| {
                let corner = apply(x.into(), y.into()).clamp(i64::MIN.into(), i64::MAX.into());
                Bounds::new(corner as i64, corner as i64)
            });
            corners.into_iter().fold(corners[0], Bounds::hull)
        };
        match self {
            Self::Add => at_corners(&|x, y| x + y),
            Self::Subtract => at_corners(&|x, y| x - y),
            Self::Multiply => at_corners(&|x, y| x * y),
            Self::Divide(rounding) if !y.contains(0) => at_corners(&|x, y| rounding.divide(x, y)),
            Self::Modulo if y.low > 0 => Bounds::new(0, y.high - 1),
            Self::Divide(_) | Self::Modulo => Bounds::ANY,
            Self::Min => at_corners(&i128::min),
            Self::Max => at_corners(&i128::max),
            Self::Compare(_) => Bounds::new(0, 1),
        }
    }
}

/// An operation on decoded values.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueOp {
    Op(Op),
    /// The operands are the subject, then those of the pattern.
    Sift(PatternOp, Pattern<()>),
    Tracking(TrackingOp),
    /// Copies its operand, possibly into another representation.
    Identity,
    /// List, item.
    Append,
    /// Raises all but this many of a pool's highest dice to the lowest of those.
    RaiseLowDice(usize),
    /// A list of cards, then the inputs that their classes depend on.
    Represent(Arc<CardClasses>),
    /// Checks a number of dice to roll.
    CheckDiceCount,
    /// Checks a number of dice to keep or drop.
    CheckKeptCount,
    /// Checks the number of items in a list.
    CheckListLength,
    /// Always fails. Each type formats one operand, after the text paired with it.
    Fail(&'static str, Arc<[(String, Option<Type>)]>),
}

impl ValueOp {
    /// The result, and its cost as the number of values processed.
    pub fn apply(&self, operands: &[Value]) -> Result<(Value, usize), Fault> {
        let (result, max_size) = (self.evaluate(operands)?, limits::ROLL_STEPS.max);
        let scanned = if self.scans_operands() { operands } else { &[] };
        // A value with more parts than the step limit could not be built within it.
        let size = result.size(max_size);
        if size > max_size {
            return Err(Fault::Limit(limits::ROLL_STEPS));
        }
        Ok((result, size + scanned.iter().map(|operand| operand.size(max_size)).sum::<usize>()))
    }

    fn evaluate(&self, operands: &[Value]) -> Result<Value, Fault> {
        let first = || operands[0].clone();
        match self {
            Self::Op(op) => op.apply(operands),
            Self::Sift(op, shape) => Ok(op.apply(&first(), &with_operands(shape, &operands[1..]))),
            Self::RaiseLowDice(count) => Ok(raise_low_dice(&operands[0], *count)),
            Self::Tracking(op) => op.apply(operands),
            Self::Represent(classes) => Ok(classes.represent(operands[0].items(), &operands[1..])),
            Self::Identity => Ok(first()),
            Self::Append => Op::Concat.apply(&[first(), Value::List(operands[1..].into())]),
            Self::CheckDiceCount => check_dice_count(operands[0].as_int()).map(|_| first()),
            Self::CheckKeptCount => {
                Op::KeepHighest.apply(&[Value::pool(Vec::new()), first()]).map(|_| first())
            }
            Self::CheckListLength => check_length(operands[0].as_int().into()).map(|()| first()),
            Self::Fail(code, pieces) => {
                let mut operands = operands.iter();
                let mut message = String::new();
                for (text, ty) in pieces.iter() {
                    message.push_str(text);
                    message.extend(ty.iter().zip(&mut operands).map(|(ty, value)| ty.show(value)));
                }
                Err(Fault::ExplicitFail { code, message })
            }
        }
    }

    fn scans_operands(&self) -> bool {
        !matches!(self, Self::Identity | Self::Op(Op::Index | Op::Len | Op::First | Op::Field(_)))
    }

    /// The integers that this passes through unchanged, if it is only a range check.
    pub fn accepted_range(&self) -> Option<Bounds> {
        match self {
            Self::Op(Op::CheckBounds(Type::Int(bounds), _)) => Some(*bounds),
            Self::CheckDiceCount => Some(Bounds::new(0, limits::DICE.max as i64)),
            Self::CheckListLength => Some(Bounds::new(0, limits::LIST_LENGTH.max as i64)),
            Self::CheckKeptCount | Self::Tracking(TrackingOp::CheckMost) => {
                Some(Bounds::new(0, i64::MAX))
            }
            _ => None,
        }
    }
}

/// A pattern of this shape, with these operands from left to right.
pub fn with_operands<T: Clone>(shape: &Pattern<()>, operands: &[T]) -> Pattern<T> {
    let mut taken = 0;
    shape.map(|()| {
        taken += 1;
        operands[taken - 1].clone()
    })
}

/// The pool that stands for all those of its size with the same `count` highest dice.
pub fn raise_low_dice(pool: &Value, count: usize) -> Value {
    let (faces, lowest) = (pool.items(), pool.items().len().saturating_sub(count));
    if !matches!(pool, Value::Tracked(_)) {
        return Value::List((0..faces.len()).map(|at| faces[at.max(lowest)].clone()).collect());
    }
    // The highest may be kept and thrown again. They go first, since the first of equals are kept.
    let mut dice = pool.subset(faces[lowest..].into()).dice().into_owned();
    dice.resize_with(faces.len(), || Die { kind: DieKind::Unknown, face: faces[lowest].clone() });
    Value::from_dice(dice)
}
