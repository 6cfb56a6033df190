//! Value-set analysis: finds gaps in a roll's range, so that `match d{2, 4, 6}` needs no arm for 3.
//!
//! Most numbers are described by their interval alone, and get no set. A set over-approximates the
//! possible values. An operation costs the product of its operands' set sizes, which are capped.

use std::collections::BTreeSet;

use super::BodyChecker;
use crate::check::coverage::bounds_of;
use crate::check::ir_builders::constant_value;
use crate::check::types::{bounds, has_sum};
use crate::program::{Expr, ExprKind, Op, Pattern, PatternTest, RollExpr, RollFaces, Value};
use crate::source::with_stack;

/// Nobody writes an arm for each of more values than this.
const MAX_SET_SIZE: usize = 100;

pub type ValueSet = BTreeSet<i64>;

impl BodyChecker<'_, '_> {
    /// A pattern for the gaps between the possible values of `subject`, if any are known.
    pub fn gap_pattern(&self, subject: &Expr) -> Option<Pattern<Value>> {
        let values = self.value_set(subject)?;
        let neighbours = values.iter().zip(values.iter().skip(1));
        let gaps = neighbours.filter(|&(low, high)| low + 1 < *high);
        let gaps: Vec<_> = gaps
            .map(|(low, high)| PatternTest::Between(Value::Int(low + 1), Value::Int(high - 1)))
            .collect();
        (!gaps.is_empty()).then_some(Pattern(gaps))
    }

    /// The possible values of an integer or of a pool's sum, if they may have gaps.
    pub fn value_set(&self, value: &Expr) -> Option<ValueSet> {
        if bounds(&value.ty).is_none() && !has_sum(&value.ty) {
            return None;
        }
        with_stack(|| match &value.kind {
            ExprKind::Local(local) => self.locals[local.0].value_set.clone(),
            ExprKind::Roll(roll) => roll_totals(roll),
            ExprKind::Draw { deck, count: None } => {
                collect_ints(constant_value(deck)?.items().iter().map(Some))
            }
            ExprKind::Decide(lone) => {
                collect_ints(constant_value(&lone[0].options)?.items().iter().map(Some))
            }
            ExprKind::Op(op, operands) => self.value_set_of_op(op, operands),
            _ => None,
        })
    }

    fn value_set_of_op(&self, op: &Op, operands: &[Expr]) -> Option<ValueSet> {
        let (x, y, operation): (_, _, fn(i64, i64) -> Option<i64>) = match (op, operands) {
            (Op::Sum, [pool]) => return self.value_set(pool),
            (Op::Add, [x, y]) => (x, y, i64::checked_add),
            (Op::Subtract, [x, y]) => (x, y, i64::checked_sub),
            (Op::Multiply, [x, y]) => (x, y, i64::checked_mul),
            _ => return None,
        };
        let (first, second) = (self.value_set(x), self.value_set(y));
        if first.is_none() && second.is_none() && *op != Op::Multiply {
            return None;
        }
        combine(&first.or_else(|| enumerate(x))?, &second.or_else(|| enumerate(y))?, operation)
    }
}

/// For a constant number of dice with listed faces. A re-roll adds no new face.
fn roll_totals(roll: &RollExpr) -> Option<ValueSet> {
    let faces = match (&roll.faces, &roll.explosion) {
        (RollFaces::Listed(faces), None) => collect_ints(faces.iter().map(constant_value))?,
        (RollFaces::Items(list), None) => {
            collect_ints(constant_value(list)?.items().iter().map(Some))?
        }
        _ => return None,
    };
    let count =
        Some(constant_value(&roll.count)?.as_int()).filter(|&n| n <= MAX_SET_SIZE as i64)?;
    (0..count).try_fold(ValueSet::from([0]), |sums, _| combine(&sums, &faces, i64::checked_add))
}

fn collect_ints<'v>(values: impl Iterator<Item = Option<&'v Value>>) -> Option<ValueSet> {
    collect_bounded(
        values.map(|value| if let Value::Int(number) = value? { Some(*number) } else { None }),
    )
}

fn enumerate(value: &Expr) -> Option<ValueSet> {
    let bounds = bounds_of(value);
    (bounds.high.abs_diff(bounds.low) < MAX_SET_SIZE as u64)
        .then(|| (bounds.low..=bounds.high).collect())
}

fn combine(xs: &ValueSet, ys: &ValueSet, op: fn(i64, i64) -> Option<i64>) -> Option<ValueSet> {
    collect_bounded(xs.iter().flat_map(|&x| ys.iter().map(move |&y| op(x, y))))
}

/// `None` if any value is unknown, or there are too many.
fn collect_bounded(mut each: impl Iterator<Item = Option<i64>>) -> Option<ValueSet> {
    each.try_fold(ValueSet::new(), |mut values, value| {
        values.insert(value?);
        (values.len() <= MAX_SET_SIZE).then_some(values)
    })
}
