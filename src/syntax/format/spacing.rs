//! Decides the spacing between the tokens of one line.

use super::lines::FormatToken;
use crate::syntax::may_separate_thousands;
use crate::syntax::token::TokenKind::*;

pub fn render_tokens(tokens: &[FormatToken]) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && has_space(&tokens[index - 1], token) && !is_inside_number(tokens, index) {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}

/// Whether this is a die after a count, where `2d6` and `2 d6` are kept distinct.
pub fn follows_count(token: &FormatToken) -> bool {
    matches!(token.kind, Die | OpenDieParen | OpenDieBrace) && token.previous.ends_operand()
}

fn has_space(left: &FormatToken, right: &FormatToken) -> bool {
    match (left.kind, right.kind) {
        (Pipe, _) | (_, Pipe) => true,
        (OpenParen | OpenBracket | OpenDieParen | OpenDieBrace | Dot, _) => false,
        (_, CloseParen | CloseBracket | CloseDieBrace | Shorthand | OrMore) => false,
        (_, Comma | Semicolon | Colon | Dot) => false,
        (opener, CloseBrace) => opener.closer().is_none(),
        (Plus | Minus | Star, _) => left.previous.ends_operand(),
        (DotDot, next) => !next.starts_operand(),
        // Without the space, a call of a rule named `d` would be a die.
        (Name, OpenParen) => left.text.eq_ignore_ascii_case("d"),
        (previous, OpenParen | OpenBracket | DotDot) => !previous.ends_operand(),
        _ => !(follows_count(right) && right.is_adjacent),
    }
}

/// Whether the gap before `index` is inside what reads as one number.
fn is_inside_number(tokens: &[FormatToken], index: usize) -> bool {
    joins_number(tokens, index) || joins_number(tokens, index - 1)
}

/// Whether the token at `index` is the separator in `1/6`, or in a cell's `2-3` or `1,000`.
fn joins_number(tokens: &[FormatToken], index: usize) -> bool {
    let Some([first, separator, last]) = tokens.get(index.saturating_sub(1)..index + 2) else {
        return false;
    };
    let is_tight_in_cell =
        separator.enclosing == OpenRows && separator.is_adjacent && last.is_adjacent;
    let is_count = tokens.get(index + 2).is_some_and(|next| follows_count(next) || next.kind == Of);
    (first.kind, last.kind) == (Number, Number)
        && match separator.kind {
            // In `x / 2 / 3` and `1 / 2d6` the two numbers are no fraction.
            Slash => first.previous != Slash && !is_count,
            Minus => is_tight_in_cell,
            // The checker reports this as ambiguous, and adding a space would silently resolve it.
            Comma => is_tight_in_cell && may_separate_thousands(&first.text, &last.text),
            _ => false,
        }
}
