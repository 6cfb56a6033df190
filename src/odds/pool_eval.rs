//! Evaluates a statistic on the faces of a rolled pool.

use super::plan::{Aggregate, PoolView, Repr, Statistic, ValueInterner};
use crate::program::Value;

impl Statistic<Value> {
    /// The encoded value, or `None` on overflow. The faces must be sorted if their rank matters.
    pub fn evaluate(
        &self,
        faces: &[i64],
        repr: Repr,
        interner: &mut ValueInterner,
        scratch: &mut Vec<i64>,
    ) -> Option<i64> {
        scratch.clear();
        scratch.extend_from_slice(faces);
        for view in &self.views {
            match view {
                PoolView::Filter { pattern, keeps } => {
                    scratch.retain(|face| pattern.matches(&interner.decode(repr, *face)) == *keeps);
                }
                PoolView::Rank { count, from_top, keeps } => {
                    let count = count.as_count().min(scratch.len());
                    let boundary = if *from_top { scratch.len() - count } else { count };
                    let dropped =
                        if from_top == keeps { 0..boundary } else { boundary..scratch.len() };
                    scratch.drain(dropped);
                }
            }
        }
        let values = scratch.iter().map(|face| interner.decode(repr, *face));
        let list = match self.aggregate {
            Aggregate::Sum => return scratch.iter().copied().try_fold(0, i64::checked_add),
            Aggregate::Count => return Some(scratch.len() as i64),
            Aggregate::Card => return scratch.first().copied(),
            Aggregate::Sorted => Value::pool(values.collect()),
            Aggregate::AsDrawn => Value::List(values.collect()),
        };
        Some(interner.encode(Repr::Interned, &list))
    }

    /// What one die adds to an additive statistic.
    #[inline]
    pub fn contribution(&self, face: &Value) -> i64 {
        let is_kept = self.views.iter().all(|view| match view {
            PoolView::Filter { pattern, keeps } => pattern.matches(face) == *keeps,
            PoolView::Rank { .. } => true,
        });
        if is_kept && self.aggregate == Aggregate::Sum { face.as_int() } else { is_kept.into() }
    }
}
