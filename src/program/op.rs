//! The deterministic primitive operations, defined once for every engine.

use std::sync::Arc;

use num_rational::{Ratio, Rational64};
use rustc_hash::FxHashMap;

use super::subsets::subsets;
use super::{Attribute, ComparisonOperator, Fault, Type, Value};
use crate::source::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Takes the sign of its second operand.
    Modulo,
    Negate,
    Abs,
    /// Of one or more operands, as is `Max`.
    Min,
    Max,
    /// Value, lowest, highest.
    Clamp,
    Round(Rounding),
    Compare(ComparisonOperator),
    Not,

    MakeRecord,
    Field(usize),
    /// Record, new value.
    WithField(usize),
    Attribute(Arc<Attribute>),
    /// Returns its operand if the type admits it. The text names what is checked: "`figures`".
    CheckBounds(Type, Arc<str>),

    MakeList,
    /// The list of whole numbers from one operand to the other.
    Range,
    Concat,
    /// A list and a number of copies, in either order.
    Repeat,
    /// List, position from 1.
    Index,
    /// List, position from 1, new value.
    WithItem,
    /// List, value.
    Contains,
    Len,
    Sum,
    ListMin,
    ListMax,
    Any,
    All,
    First,
    Rest,
    Reversed,
    Sorted,
    /// Multiset difference of two lists.
    Without,
    /// A list, and optionally a size.
    Subsets,

    /// Pool and a number of dice, as are the next three.
    KeepHighest,
    KeepLowest,
    DropHighest,
    DropLowest,
    Beats,
    /// One pool of all the dice of its operands, which are pools.
    Merge,
    /// Forgets which dice showed the faces of the pools in a value.
    Untracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    /// Halves go up.
    Nearest,
    TowardsZero,
}

impl Rounding {
    /// Rounds `numer / denom`, where `denom` is not zero and neither is wider than 65 bits.
    pub fn divide(self, numer: i128, denom: i128) -> i128 {
        let (numer, denom) = if denom < 0 { (-numer, -denom) } else { (numer, denom) };
        match self {
            Self::Floor => numer.div_euclid(denom),
            Self::Ceil => -(-numer).div_euclid(denom),
            Self::TowardsZero => numer / denom,
            Self::Nearest => (2 * numer + denom).div_euclid(2 * denom),
        }
    }
}

impl Op {
    pub fn apply(&self, operands: &[Value]) -> Result<Value, Fault> {
        let operand = |position: usize| operands.get(position).unwrap_or(&Value::Nothing);
        let (x, y) = (operand(0), operand(1));
        let items = x.items();
        let or_empty_fault =
            |item: Option<&Value>, wanted| item.cloned().ok_or(Fault::EmptyList(wanted));
        Ok(match self {
            Self::Add => add(x, y)?,
            Self::Subtract => narrow(x.as_ratio() - y.as_ratio())?,
            Self::Multiply => narrow(x.as_ratio() * y.as_ratio())?,
            Self::Divide | Self::Modulo if *y == Value::Int(0) => return Err(Fault::DivideByZero),
            Self::Divide => narrow(x.as_ratio() / y.as_ratio())?,
            Self::Modulo => {
                let (remainder, y) = (x.as_ratio() % y.as_ratio(), y.as_ratio());
                let signs_differ = remainder.numer().signum() * y.numer().signum() < 0;
                narrow(if signs_differ { narrow(remainder)?.as_ratio() + y } else { remainder })?
            }
            Self::Abs if *x >= Value::Int(0) => x.clone(),
            Self::Negate | Self::Abs => narrow(-x.as_ratio())?,
            Self::Min => or_empty_fault(operands.iter().min(), "lowest")?,
            Self::Max => or_empty_fault(operands.iter().max(), "highest")?,
            Self::Clamp if y > operand(2) => {
                let [low, high] = [y, operand(2)].map(|bound| Type::Number.show(bound));
                return Err(Fault::InvertedBounds { low, high });
            }
            Self::Clamp => x.clamp(y, operand(2)).clone(),
            Self::Round(rounding) => {
                let (numer, denom) = x.as_ratio().into_raw();
                narrow(rounding.divide(numer, denom).into())?
            }
            Self::Compare(comparison) => Value::Bool(comparison.holds(x, y)),
            Self::Not => Value::Bool(!x.is_true()),

            Self::MakeRecord => Value::Record(operands.into()),
            Self::Field(field) => items[*field].clone(),
            Self::WithField(field) => Value::Record(with_item(items, *field, y)),
            Self::Attribute(attribute) => match attribute.missing.get(&(x.as_int() as u32)) {
                Some(error) => return Err(Fault::MissingCell(error.clone())),
                None => attribute.values[x.as_int() as usize].clone(),
            },
            Self::CheckBounds(ty, _) if ty.admits(x) => x.clone(),
            Self::CheckBounds(ty, what) => {
                let (what, value, allowed) = (what.to_string(), x.clone(), ty.clone());
                return Err(Fault::OutOfBounds { what, value, allowed });
            }

            Self::MakeList => Value::List(operands.into()),
            Self::Range => {
                check_length(i128::from(y.as_int()) - i128::from(x.as_int()) + 1)?;
                Value::List((x.as_int()..=y.as_int()).map(Value::Int).collect())
            }
            Self::Concat => {
                check_length((items.len() + y.items().len()) as i128)?;
                Value::List(items.iter().chain(y.items()).cloned().collect())
            }
            Self::Repeat if matches!(x, Value::Int(_)) => repeat(y.items(), x.as_int())?,
            Self::Repeat => repeat(items, y.as_int())?,
            Self::Index => items[resolve_index(items, y)?].clone(),
            Self::WithItem => Value::List(with_item(items, resolve_index(items, y)?, operand(2))),
            Self::Contains => Value::Bool(items.contains(y)),
            Self::Len => Value::Int(items.len() as i64),
            Self::Sum => items.iter().try_fold(Value::Int(0), |sum, item| add(&sum, item))?,
            Self::ListMin => or_empty_fault(items.iter().min(), "lowest")?,
            Self::ListMax => or_empty_fault(items.iter().max(), "highest")?,
            Self::Any => Value::Bool(items.iter().any(Value::is_true)),
            Self::All => Value::Bool(items.iter().all(Value::is_true)),
            Self::First => or_empty_fault(items.first(), "first")?,
            Self::Rest => Value::List(items.get(1..).unwrap_or_default().into()),
            Self::Reversed => Value::List(items.iter().rev().cloned().collect()),
            Self::Sorted => Value::pool(items.to_vec()),
            Self::Without => without(items, y.items()),
            Self::Subsets => subsets(items, operands.get(1).map(Value::as_int))?,

            Self::KeepHighest => x.subset(items[items.len() - clamp_count(items, y)?..].into()),
            Self::KeepLowest => x.subset(items[..clamp_count(items, y)?].into()),
            Self::DropHighest => x.subset(items[..items.len() - clamp_count(items, y)?].into()),
            Self::DropLowest => x.subset(items[clamp_count(items, y)?..].into()),
            Self::Merge => {
                check_dice_count(operands.iter().map(|pool| pool.items().len() as i64).sum())?;
                Value::from_dice(operands.iter().flat_map(|x| x.dice().into_owned()).collect())
            }
            Self::Untracked => x.untracked(),
            Self::Beats => {
                let pairs = items.iter().rev().zip(y.items().iter().rev());
                Value::Int(pairs.filter(|(ours, theirs)| ours > theirs).count() as i64)
            }
        })
    }
}

pub fn check_dice_count(count: i64) -> Result<usize, Fault> {
    match usize::try_from(count) {
        Ok(count) if count <= limits::DICE.max => Ok(count),
        _ if count < 0 => Err(Fault::NegativeCount { count, action: "roll" }),
        _ => Err(Fault::Limit(limits::DICE)),
    }
}

pub fn check_die_sides(sides: i64) -> Result<usize, Fault> {
    match usize::try_from(sides) {
        _ if sides < 1 => Err(Fault::InvalidSides(sides)),
        Ok(sides) if sides <= limits::SIDES.max => Ok(sides),
        _ => Err(Fault::Limit(limits::SIDES)),
    }
}

/// The `most:` of a re-roll or a change.
pub fn check_most(most: &Value) -> Result<usize, Fault> {
    match most.as_int() {
        count @ ..0 => Err(Fault::NegativeCount { count, action: "re-roll or change" }),
        _ => Ok(most.as_count()),
    }
}

fn repeat(items: &[Value], count: i64) -> Result<Value, Fault> {
    if count < 0 {
        return Err(Fault::NegativeCount { count, action: "repeat a list by" });
    }
    let length = items.len() as i128 * i128::from(count);
    check_length(length)?;
    Ok(Value::List(items.iter().cycle().take(length as usize).cloned().collect()))
}

fn add(x: &Value, y: &Value) -> Result<Value, Fault> {
    match (x, y) {
        (Value::Int(x), Value::Int(y)) => x.checked_add(*y).map(Value::Int).ok_or(Fault::Overflow),
        _ => narrow(x.as_ratio() + y.as_ratio()),
    }
}

/// The number as a value, if it fits in 64 bits.
fn narrow(number: Ratio<i128>) -> Result<Value, Fault> {
    match (i64::try_from(*number.numer()), i64::try_from(*number.denom())) {
        (Ok(numer), Ok(denom)) => Ok(Value::number(Rational64::new_raw(numer, denom))),
        _ => Err(Fault::Overflow),
    }
}

pub fn check_length(length: i128) -> Result<(), Fault> {
    let fits = length <= limits::LIST_LENGTH.max as i128;
    if fits { Ok(()) } else { Err(Fault::Limit(limits::LIST_LENGTH)) }
}

fn resolve_index(items: &[Value], index: &Value) -> Result<usize, Fault> {
    let (index, length) = (index.as_int(), items.len());
    let in_range = 1 <= index && index <= length as i64;
    if in_range { Ok(index as usize - 1) } else { Err(Fault::IndexOutOfRange { index, length }) }
}

fn with_item(items: &[Value], position: usize, new: &Value) -> Arc<[Value]> {
    let each = items.iter().enumerate();
    each.map(|(at, old)| if at == position { new } else { old }.clone()).collect()
}

fn without(items: &[Value], unwanted: &[Value]) -> Value {
    let mut to_skip = FxHashMap::<&Value, usize>::default();
    unwanted.iter().for_each(|item| *to_skip.entry(item).or_default() += 1);
    let kept = items.iter().filter(|item| match to_skip.get_mut(item) {
        Some(copies @ 1..) => {
            *copies -= 1;
            false
        }
        _ => true,
    });
    Value::List(kept.cloned().collect())
}

/// Clamps a keep or drop count to the size of the pool. A negative count is a fault.
fn clamp_count(faces: &[Value], count: &Value) -> Result<usize, Fault> {
    match count.as_int() {
        count @ ..0 => Err(Fault::NegativeCount { count, action: "keep or drop" }),
        count => Ok(count.min(faces.len() as i64) as usize),
    }
}
