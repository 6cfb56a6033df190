//! Applies the [lumpings](crate::odds::plan::cards) of decks, hands and lists of like rolls.

use super::folds::Fold;
use super::{FlatValue, Flattener, Lowered};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Primitive, Repr};
use crate::program::ComparisonOperator::AtMost;
use crate::program::{Bounds, Expr, ExprKind, Iterable, Op, Type};
use crate::source::limits;

impl Flattener<'_> {
    /// Such code must not be lowered from a copy, since a lumping is found by its address.
    pub fn has_lumping(&self, expr: &Expr) -> bool {
        let classes = &self.lumpings.classes;
        !classes.is_empty() && expr.contains(|part| classes.contains_key(&std::ptr::from_ref(part)))
    }

    /// Whether the order of the hand that this draws is never observed.
    pub fn is_unordered(&self, draw: &Expr) -> bool {
        self.lumpings.classes.contains_key(&std::ptr::from_ref(draw))
    }

    /// Lowers a comprehension of like rolls, whose order is never observed, as a sorted pool.
    pub fn lower_like_rolls(&mut self, item: &Expr, over: &Iterable, expr: &Expr) -> Lowered {
        let span = expr.span;
        let length = match over {
            Iterable::Range(first, last) => {
                let (first, last) = (self.scalar(first)?, self.scalar(last)?);
                // In this form an empty range cannot overflow.
                let end = self.emit_primitive(Primitive::Max, first, last, span);
                let later = self.emit_primitive(Primitive::Subtract, end, first, span);
                let starts = self.emit_compare(AtMost, first, last, span);
                self.emit_primitive(Primitive::Add, later, starts, span)
            }
            Iterable::List(list) => {
                let list = self.scalar(list)?;
                let known = self.known_fold(list, &Fold::Len);
                known
                    .or_else(|| self.op_on_items(&Op::Len, &[list], &Type::INT, span))
                    .unwrap_or_else(|| {
                        let bounds = Bounds::new(0, limits::LIST_LENGTH.max as i64);
                        self.emit_op(ValueOp::Op(Op::Len), vec![list], Repr::Int, bounds, span)
                    })
            }
        };
        const { assert!(limits::LIST_LENGTH.max <= limits::DICE.max) };
        let length = self.emit_range_check(ValueOp::CheckListLength, length, span);
        let pool = self.emit_repeats(length, item, expr);
        let list = self.emit_interned(ValueOp::Op(Op::Sorted), vec![pool], span);
        self.sorted_lists.insert(list);
        Some(list.into())
    }

    /// The value of `expr`, with its cards merged if it makes a deck, or adds to a hand.
    pub fn lump(&mut self, expr: &Expr, value: FlatValue) -> Lowered {
        let classes = self.lumpings.classes.get(&std::ptr::from_ref(expr));
        let Some(classes) =
            classes.filter(|_| !matches!(expr.kind, ExprKind::Draw { .. })).cloned()
        else {
            return Some(value);
        };
        let mut operands = vec![self.pack(&value, expr.span)];
        for input in &classes.inputs {
            let input = self.frame.get(input.0)?;
            operands.push(self.pack(&input, expr.span));
        }
        Some(self.emit_interned(ValueOp::Represent(classes), operands, expr.span).into())
    }
}
