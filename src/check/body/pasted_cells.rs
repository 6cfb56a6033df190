//! Keys and cells in rulebook or spreadsheet notation, whose meaning depends on the key's type.

use super::BodyChecker;
use crate::check::ir_builders::int;
use crate::check::messages::error;
use crate::check::types::bounds;
use crate::program::{ComparisonOperator, Expr, PatternTest, Type};
use crate::source::{Diagnostic, Fix, Help, help};
use crate::syntax::tree::{Expr as Ast, ExprKind};
use crate::syntax::{DashedPair, may_separate_thousands};

impl BodyChecker<'_, '_> {
    /// The tests for `2-3`, or for a spreadsheet's `2,3` where no decimal could match.
    pub fn pasted_key(&mut self, key: &Ast, subject: &Type) -> Option<Vec<PatternTest<Expr>>> {
        let is_integer = bounds(subject).is_some();
        let exactly = |value| PatternTest::Compare(ComparisonOperator::Equal, value);
        if is_integer && let ExprKind::Number(_) = key.kind {
            let (first, second) = self.sources.text(key.span).split_once(',')?;
            let both = [first.parse().ok()?, second.parse().ok()?];
            return Some(both.map(|number| exactly(int(number, key.span))).into());
        }
        let dashed = DashedPair::new(key)?;
        Some(vec![match dashed.to_range().filter(|_| is_integer) {
            Some((low, high)) => PatternTest::Between(int(low, key.span), int(high, key.span)),
            None if *subject == Type::Never => exactly(self.error_expr(key.span)),
            None => exactly(self.report_ambiguous_dash(dashed, subject)),
        }])
    }

    /// The error for a comma in a key that may be part of a number, as in `1,000+` or `>= 1,5`.
    pub fn check_ambiguous_comma(&self, entries: &[Ast], subject: &Type) -> Option<Diagnostic> {
        entries.array_windows().find_map(|[first, second]| {
            let [before, after] = [first, second].map(|entry| self.sources.text(entry.span));
            let is_between_digits = first.span.end + 1 == second.span.start
                && before.ends_with(|c: char| c.is_ascii_digit())
                && after.starts_with(|c: char| c.is_ascii_digit());
            let mark = match is_between_digits {
                true if may_separate_thousands(before, after) => "",
                true if *subject == Type::Number => ".",
                _ => return None,
            };
            let span = first.span.to(second.span);
            let message = format!("`{}` can be read in two ways", self.snippet(span));
            let [one, two] =
                [mark, ", "].map(|mark| Fix::replace(span, format!("{before}{mark}{after}")));
            let help = match after.starts_with('0') {
                true => help!("For one number, write {}.", one),
                false => help!("For one number write {}; for two keys, {}.", one, two),
            };
            Some(error("unclear-comma", message, span, "is the comma part of a number?").help(help))
        })
    }

    /// Rejects a dash that may mean a range or odds.
    pub fn report_ambiguous_dash(&mut self, dashed: DashedPair, subject: &Type) -> Expr {
        self.emit_dash_error(dashed, self.dash_help(dashed, subject))
    }

    pub fn dash_help(&self, dashed: DashedPair, subject: &Type) -> Help {
        let write = |text: String| Fix::replace(dashed.first.span.to(dashed.second.span), text);
        let [first, second] = [dashed.first, dashed.second].map(|end| self.snippet(end.span));
        let [low, high] = dashed.sorted_ends().map(|end| self.snippet(end.span));
        match dashed.first.kind {
            ExprKind::Unary(..) => {
                help!(
                    "Write {} or {}.",
                    write(format!("{first} to {second}")),
                    write(format!("{first} to -{second}"))
                )
            }
            _ if bounds(subject).is_some() => help!(
                "For a range, write {}. Odds such as `{first}:{second}` need a `Number`.",
                write(format!("{low}..{high}"))
            ),
            _ => help!(
                "For a range write {}; for odds, {}.",
                write(format!("{low}..{high}")),
                write(format!("{first}:{second}"))
            ),
        }
    }

    /// Rejects a result such as `1-3`, which nobody writes to mean -2.
    pub fn report_dashed_result(&mut self, dashed: DashedPair) -> Expr {
        let [first, second] = [dashed.first, dashed.second].map(|end| self.snippet(end.span));
        let write = |text: String| Fix::replace(dashed.first.span.to(dashed.second.span), text);
        let help = help!(
            "Give a range's ends a column each. For odds write {}, and to subtract, {}.",
            write(format!("{first}:{second}")),
            write(format!("({first} - {second})"))
        );
        self.emit_dash_error(dashed, help)
    }

    fn emit_dash_error(&mut self, dashed: DashedPair, help: Help) -> Expr {
        let span = dashed.first.span.to(dashed.second.span);
        let message = format!("`{}` can be read in more than one way", self.snippet(span));
        self.emit_error(
            error("unclear-dash", message, span, "what does this dash mean?").help(help),
        )
    }
}
