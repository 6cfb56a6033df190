//! Shared helpers for building diagnostics.

use std::fmt::Display;

use super::types::describe;
use crate::program::Expr;
use crate::source::english::join_list;
pub use crate::source::limits::format_count;
use crate::source::{Diagnostic, Fix, Help, Sources, Span, help};

pub const NO_EMPTY_VALUE: &str =
    "Among numbers, \"none\" is `0`, or a score that cannot be rolled, such as `7+`.";

const MAX_QUOTE_LEN: usize = 60;
const MAX_LISTED: usize = 16;

/// An error with a primary label.
pub fn error(
    code: &'static str,
    message: impl Into<String>,
    span: Span,
    label: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(code, message).label(span, label)
}

/// The error for a value of a type that cannot stand there.
pub fn wrong_type(message: impl Into<String>, value: &Expr) -> Diagnostic {
    error("wrong-type", message, value.span, format!("this is {}", describe(&value.ty)))
}

pub fn unknown_name(name: &str, span: Span) -> Diagnostic {
    error("unknown-name", format!("nothing is called `{name}`"), span, "not set or declared")
}

pub fn ambiguous_word(
    word: &str,
    owners: impl IntoIterator<Item = impl Display>,
    span: Span,
) -> Diagnostic {
    let message = format!("`{word}` is a word of {}", format_list(owners, "and"));
    error("ambiguous-word", message, span, "nothing here says which")
}

/// `what`, at `span`, leads to dice: elsewhere, if there is a span for them.
pub fn misplaced_dice(what: &str, span: Span, dice: Option<Span>) -> Diagnostic {
    let found =
        error("rolls-dice", format!("{what} may not roll dice"), span, "this has to stay fixed");
    dice.into_iter().fold(found, |found, dice| found.label(dice, "but it is left to chance here"))
}

/// The text at `span`, or an ellipsis if it is too long to quote inline.
pub fn quote(sources: &Sources, span: Span) -> &str {
    let text = sources.text(span);
    if text.len() <= MAX_QUOTE_LEN && !text.contains('\n') { text } else { "…" }
}

/// The start of a player's goal.
pub fn wants(player: &str) -> String {
    if player == "you" { "you want".into() } else { format!("{player} wants") }
}

/// "`a`, `b` and `c`"
pub fn format_list(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let quoted = names.into_iter().take(MAX_LISTED + 1).map(|name| format!("`{name}`"));
    let mut quoted: Vec<_> = quoted.collect();
    if let Some(surplus) = quoted.get_mut(MAX_LISTED) {
        *surplus = "more".into();
    }
    if quoted.is_empty() { "none".into() } else { join_list(quoted, conjunction) }
}

/// Adds a "did you mean" fix for the name at `span`, or else the fallback help.
pub fn with_suggestion<H: Into<Help>>(
    diagnostic: Diagnostic,
    span: Span,
    suggestion: Option<&str>,
    fallback_help: impl FnOnce() -> H,
) -> Diagnostic {
    match suggestion {
        Some(suggestion) => {
            diagnostic.help(help!("Did you mean {}?", Fix::replace(span, suggestion)))
        }
        None => diagnostic.help(fallback_help()),
    }
}

/// `what` is the kind of name: "field".
pub fn duplicate(what: &str, name: &str, second: Span, first: Span) -> Diagnostic {
    let message = format!("the {what} `{name}` is given twice");
    error("duplicate-name", message, second, "this is the second")
        .label(first, "this is the first")
        .help("Take one of them out, or give it another name.")
}

/// `prefix` is the text before the range: "cap ".
pub fn inverted_bounds(low: &str, high: &str, prefix: &str, span: Span) -> Diagnostic {
    let message = format!("no number is at least {low} and at most {high}");
    error("crossed-bounds", message, span, "the lowest is above the highest").help(help!(
        "Give the lowest first: {}.",
        Fix::replace(span, format!("{high}..{low}")).amid(prefix, "")
    ))
}
