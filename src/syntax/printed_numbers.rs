//! Rulebook number notation that the grammar parses differently: `2-3` as a subtraction, and
//! `1,000` as two values.

use super::builder::integer_literal;
use super::tree::{BinaryOperator, Expr, ExprKind, UnaryOperator};

/// Two numbers with a dash between them, as rulebooks write both ranges and odds.
#[derive(Clone, Copy)]
pub struct DashedPair<'a> {
    pub first: &'a Expr,
    pub second: &'a Expr,
}

impl<'a> DashedPair<'a> {
    pub fn new(entry: &'a Expr) -> Option<Self> {
        let ExprKind::Binary(first, BinaryOperator::Subtract, second) = &entry.kind else {
            return None;
        };
        let is_number =
            |end| matches!(strip_sign(end).kind, ExprKind::Int(_) | ExprKind::Number(_));
        (is_number(first) && is_number(second)).then_some(Self { first, second })
    }

    /// The integer bounds, unless it could be odds (`3-1`) or the dash could be a sign (`-2-4`).
    /// Where fractions are allowed it is always ambiguous.
    pub fn to_range(self) -> Option<(i64, i64)> {
        let (first, second) = (integer_literal(self.first)?, integer_literal(self.second)?);
        let is_unambiguous = match self.second.kind {
            ExprKind::Unary(UnaryOperator::Plus | UnaryOperator::Minus, _) => true,
            _ if first < 0 => second == 0 || second == -first,
            _ => first < second,
        };
        is_unambiguous.then_some((first.min(second), first.max(second)))
    }

    pub fn sorted_ends(self) -> [&'a Expr; 2] {
        let size = |end: &Expr| match end.kind {
            ExprKind::Number(size) => Some(size),
            _ => integer_literal(end).map(Into::into),
        };
        let is_descending = size(self.second).is_some_and(|second| size(self.first) > Some(second));
        if is_descending { [self.second, self.first] } else { [self.first, self.second] }
    }
}

/// Whether a comma directly between the texts may be that of `1,000`. `100,200` is taken as a list.
pub fn may_separate_thousands(before: &str, after: &str) -> bool {
    let leading = before.bytes().rev().take_while(u8::is_ascii_digit).count();
    matches!(leading, 1 | 2) && after.bytes().take_while(u8::is_ascii_digit).count() == 3
}

fn strip_sign(number: &Expr) -> &Expr {
    if let ExprKind::Unary(_, size) = &number.kind { size } else { number }
}
