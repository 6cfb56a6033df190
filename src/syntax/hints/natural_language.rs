//! Hints for natural-language phrasing: `x is not 3`, `3-`, `repeat 3 times`.

use super::ErrorSite;
use crate::source::Diagnostic;
use crate::syntax::recovery::LineKind::{Row, Statement};
use crate::syntax::token::TokenKind::*;
use crate::syntax::tree::ComparisonOperator::{Equal, NotEqual};

pub fn is_as_operator(site: &ErrorSite) -> Option<Diagnostic> {
    if site.text(0) != "is" || !site.follows_value() {
        return None;
    }
    let (last, correct) = match (site.kind(1), site.kind(2)) {
        (Not, In) => (2, "not in".into()),
        (In, _) => (1, "in".into()),
        (Not, _) => (1, "!=".into()),
        (Number, OrMore) => (2, format!(">= {}", site.text(1))),
        (Number, DotDot) => (0, "in".into()),
        _ => (0, "==".into()),
    };
    Some(site.foreign_spelling(site.span(0, last), &correct))
}

/// `score == 1..3`
pub fn equal_to_range(site: &ErrorSite) -> Option<Diagnostic> {
    let correct = match (site.kind(-2), site.kind(0)) {
        (Comparison(Equal), DotDot) => "in",
        (Comparison(NotEqual), DotDot) => "not in",
        _ => return None,
    };
    let error =
        site.error(-2, format!("a range is tested with `{correct}`"), "this takes one value");
    Some(error.help(format!("Change `{}` to `{correct}`.", site.text(-2))))
}

/// `3-` for 3 or less, and `1-12` outside a table.
pub fn dash_as_range(site: &ErrorSite) -> Option<Diagnostic> {
    let dash = if site.is_in(Row) && site.kind(-1) == Minus { -1 } else { 0 };
    if site.kind(dash) != Minus || site.kind(dash - 1) != Number {
        return None;
    }
    let first = site.text(dash - 1);
    let (span, message, correct) = match site.kind(dash + 1) {
        Pipe | Comma | FatArrow => (
            site.span(dash - 1, dash),
            "\"or less\" is written with two dots",
            format!("..{first}"),
        ),
        Number if site.expects("..") => {
            let correct = format!("{first}..{}", site.text(1));
            (site.span(-1, 1), "a range is written with two dots here", correct)
        }
        _ => return None,
    };
    Some(site.error_with_fix(span, message, &correct))
}

/// `repeat 3 times`
pub fn counted_loop(site: &ErrorSite) -> Option<Diagnostic> {
    let mut rest = site.line[site.index..].iter().take_while(|token| token.kind != OpenBrace);
    let count = rest.find(|token| token.kind == Number)?;
    (site.kind(-1) == Repeat).then(|| {
        let count = site.context.lexeme(*count);
        site.error(-1, "`repeat` takes no count", "this goes on until a condition holds").help(
            format!("Write `for _ in 1..{count} {{ … }}`. In a rule, `return` ends it early."),
        )
    })
}

/// `return a, b` and `1,000`.
pub fn misplaced_comma(site: &ErrorSite) -> Option<Diagnostic> {
    let ends_statement =
        site.is_in(Statement) && site.expects("END") && !matches!(site.line[0].kind, Use | Extends);
    if site.kind(0) != Comma || !ends_statement {
        return None;
    }
    let (before, after) = (site.text(-1), site.text(1));
    let is_in_number = [site.kind(-1), site.kind(1)] == [Number; 2] && site.is_joined(1);
    let one_number = format!("Write `{before}{}{after}`.", if after.len() == 3 { "" } else { "." });
    let (message, help) = match is_in_number {
        true => ("a number has no comma in it", one_number.as_str()),
        false => (
            "several values go together in a record or a list",
            "Write `(hits: 2, lost: no)` and read its fields with a dot, or write `[2, 3]`.",
        ),
    };
    Some(site.error(0, message, "only one value can stand here").help(help))
}
