//! Detects `vbu + 2 d6` and `vbu + 2 of wound()`, where the count could be `2` or `vbu + 2`.

use super::BodyChecker;
use crate::check::ast_queries::left_spine;
use crate::source::{Diagnostic, Span, help};
use crate::syntax::tree::{Expr, ExprKind};

/// `2 d6` or `2 of wound()`.
struct CountedExpr<'a> {
    count: &'a Expr,
    /// All that follows the count.
    rest: Span,
    is_dice: bool,
}

impl BodyChecker<'_, '_> {
    /// Takes the operands of a sum or product. Dice are an error (`true`), and `of` a warning.
    pub fn check_ambiguous_count(&mut self, left: &Expr, right: &Expr) -> bool {
        let mut before = left;
        while let ExprKind::Binary(_, _, last) = &before.kind {
            before = last;
        }
        let Some(CountedExpr { count, rest, is_dice }) = leading_count(right) else { return false };
        // After `a d6 +`, the writer plainly means one roll and then another.
        if matches!(count.kind, ExprKind::Parenthesised(_)) || leading_count(before).is_some() {
            return false;
        }

        let start = Span { end: count.span.start, ..left.span };
        let [start, number, what] = [start, count.span, rest].map(|span| self.snippet(span));
        let what = what.trim_start();
        let message = format!("`{start}{number} {what}` can be read in two ways");
        let new = if is_dice { Diagnostic::error } else { Diagnostic::warning };
        let label = match is_dice {
            true => "how many dice is this?".into(),
            false => format!("only `{number}` is taken as the count"),
        };
        let help = help!(
            "Write {} or {}.",
            self.wrap(left.span.to(count.span), "(", ")").amid("", &format!(" {what}")),
            self.wrap(count.span.to(rest), "(", ")").amid(start, "")
        );
        self.report(new("unclear-count", message).label(left.span.to(rest), label).help(help));
        is_dice
    }
}

/// The counted expression that `expr` starts with, if a space follows its count.
fn leading_count(expr: &Expr) -> Option<CountedExpr<'_>> {
    left_spine(expr).find_map(|part| match &part.kind {
        ExprKind::Dice { count: Some(count), die } if count.span.end < die.span.start => {
            Some(CountedExpr { count, rest: die.span, is_dice: true })
        }
        ExprKind::Of(count, _) => {
            let rest = Span { start: count.span.end, ..part.span };
            Some(CountedExpr { count, rest, is_dice: false })
        }
        _ => None,
    })
}
