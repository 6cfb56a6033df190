//! Values at run time. They carry no names; [`Type::show`](super::Type::show) supplies those.

use std::cmp::Ordering;
use std::sync::Arc;

use num_rational::{Ratio, Rational64};

use super::tracked::TrackedPool;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An `Int`, or a `Number` that is whole, so widening one to the other changes nothing.
    Int(i64),
    /// A `Number` that is not whole.
    Fraction(Rational64),
    Bool(bool),
    /// An index into an enum's words (its variants).
    Word(u32),
    Record(Arc<[Value]>),
    /// A list, or a pool with its faces from low to high.
    List(Arc<[Value]>),
    /// A pool that remembers its dice.
    Tracked(Arc<TrackedPool>),
    Nothing,
}

impl Value {
    pub fn number(number: Rational64) -> Self {
        if number.is_integer() { Self::Int(*number.numer()) } else { Self::Fraction(number) }
    }

    pub fn pool(mut faces: Vec<Self>) -> Self {
        faces.sort();
        Self::List(faces.into())
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    /// The number in an `Int`; also a word's position, and 1 or 0 for yes or no.
    pub fn as_int(&self) -> i64 {
        match *self {
            Self::Int(number) => number,
            Self::Word(position) => position.into(),
            _ => self.is_true().into(),
        }
    }

    /// A number of dice to keep or drop. It saturates alike at any word size, far above any pool's.
    pub fn as_count(&self) -> usize {
        self.as_int().clamp(0, i32::MAX.into()) as usize
    }

    /// The number widened to 128 bits, so that one arithmetic operation cannot overflow.
    pub fn as_ratio(&self) -> Ratio<i128> {
        match self {
            Self::Fraction(x) => Ratio::new_raw((*x.numer()).into(), (*x.denom()).into()),
            _ => Ratio::from_integer(self.as_int().into()),
        }
    }

    pub fn as_float(&self) -> f64 {
        let (numerator, denominator) = self.as_ratio().into_raw();
        numerator as f64 / denominator as f64
    }

    /// The part of a record that these positions of fields lead to.
    pub fn field_at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |whole, field| &whole.items()[*field])
    }

    /// Counts nested values at any depth. May stop early once the count exceeds `limit`.
    ///
    /// Lists share their items, so the count can be exponential in the length of the source.
    pub fn size(&self, limit: usize) -> usize {
        let mut size = self.items().len();
        for item in self.items().iter().filter(|item| !item.items().is_empty()) {
            let Some(remaining) = limit.checked_sub(size) else { break };
            size += item.size(remaining);
        }
        size
    }

    /// Tells a record, a list or a pool from an equal one, for as long as both exist.
    pub fn address(&self) -> usize {
        self.items().as_ptr().addr()
    }

    /// The items of a list or pool, or the fields of a record.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) | Self::Record(items) => items,
            Self::Tracked(pool) => &pool.faces,
            _ => &[],
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Fraction(_), _) | (_, Self::Fraction(_)) => {
                self.as_ratio().cmp(&other.as_ratio())
            }
            (Self::Tracked(_), _) | (_, Self::Tracked(_)) => {
                self.items().cmp(other.items()).then_with(|| self.dice().cmp(&other.dice()))
            }
            (Self::List(_) | Self::Record(_), _) => self.items().cmp(other.items()),
            _ => self.as_int().cmp(&other.as_int()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
