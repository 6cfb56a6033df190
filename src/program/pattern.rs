//! Patterns such as `5+` or `1, 2`, generic over the operand type of each compiler stage.

use std::convert::Infallible;

use super::{ComparisonOperator, Value};
use PatternTest::*;

/// A disjunction of tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern<T>(pub Vec<PatternTest<T>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PatternTest<T> {
    Wildcard,
    Compare(ComparisonOperator, T),
    /// Inclusive at both ends.
    Between(T, T),
}

/// How a pattern is applied: to one value for `Matches`, else to each item of a pool or list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PatternOp {
    Matches,
    Count,
    Keep,
    Drop,
}

impl<T> Pattern<T> {
    pub fn from_comparison(comparison: ComparisonOperator, operand: T) -> Self {
        Self(vec![Compare(comparison, operand)])
    }

    pub fn equal_to(operand: T) -> Self {
        Self::from_comparison(ComparisonOperator::Equal, operand)
    }

    /// The operands, from left to right.
    pub fn operands(&self) -> impl Iterator<Item = &T> {
        let operands = self.0.iter().flat_map(|test| match test {
            Wildcard => [None, None],
            Compare(_, operand) => [Some(operand), None],
            Between(low, high) => [Some(low), Some(high)],
        });
        operands.flatten()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let operands = self.0.iter_mut().flat_map(|test| match test {
            Wildcard => [None, None],
            Compare(_, operand) => [Some(operand), None],
            Between(low, high) => [Some(low), Some(high)],
        });
        operands.flatten()
    }

    /// Converts the operands from left to right, and stops at the first that fails.
    pub fn try_map<'p, U, E>(
        &'p self,
        mut convert: impl FnMut(&'p T) -> Result<U, E>,
    ) -> Result<Pattern<U>, E> {
        let tests = self.0.iter().map(|test| {
            Ok(match test {
                Wildcard => Wildcard,
                Compare(comparison, operand) => Compare(*comparison, convert(operand)?),
                Between(low, high) => Between(convert(low)?, convert(high)?),
            })
        });
        tests.collect::<Result<_, _>>().map(Pattern)
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Pattern<U> {
        let Ok(pattern) = self.try_map(|operand| Ok::<_, Infallible>(convert(operand)));
        pattern
    }
}

impl<T: Ord> Pattern<T> {
    pub fn matches(&self, value: &T) -> bool {
        self.0.iter().any(|test| match test {
            Wildcard => true,
            Compare(comparison, operand) => comparison.holds(value, operand),
            Between(low, high) => low <= value && value <= high,
        })
    }
}

impl PatternOp {
    pub fn apply(self, subject: &Value, pattern: &Pattern<Value>) -> Value {
        let select =
            |is_match| subject.items().iter().filter(move |x| pattern.matches(x) == is_match);
        match self {
            Self::Matches => Value::Bool(pattern.matches(subject)),
            Self::Count => Value::Int(select(true).count() as i64),
            Self::Keep => subject.subset(select(true).cloned().collect()),
            Self::Drop => subject.subset(select(false).cloned().collect()),
        }
    }
}
