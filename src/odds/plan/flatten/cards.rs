//! Applies the [lumpings](crate::odds::plan::cards) of decks and hands.

use super::{FlatValue, Flattener, Lowered};
use crate::odds::plan::operation::ValueOp;
use crate::program::{Expr, ExprKind};

impl Flattener<'_> {
    /// Such code must not be lowered from a copy, since a lumping is found by its address.
    pub fn has_lumping(&self, expr: &Expr) -> bool {
        let mut found = false;
        if !self.lumpings.is_empty() {
            expr.walk(&mut |part| found |= self.lumpings.contains_key(&std::ptr::from_ref(part)));
        }
        found
    }

    /// Whether the order of the hand that this draws is never observed.
    pub fn is_unordered(&self, draw: &Expr) -> bool {
        self.lumpings.contains_key(&std::ptr::from_ref(draw))
    }

    /// The value of `expr`, with its cards merged if it makes a deck, or adds to a hand.
    pub fn lump(&mut self, expr: &Expr, value: FlatValue) -> Lowered {
        let classes = self.lumpings.get(&std::ptr::from_ref(expr));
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
