//! Lexical errors: other languages' operators and comments, and unknown characters.

use logos::Logos;

use super::context::ParseContext;
use super::token::{Token, TokenKind, first_line};
use super::tree::ComparisonOperator;
use crate::source::{Diagnostic, Fix, Help, help};

/// Each foreign operator, its wgr spelling, and the token to recover with.
const FOREIGN_OPERATORS: [(&str, &str, TokenKind); 7] = [
    ("&&", "and", TokenKind::And),
    ("&", "and", TokenKind::And),
    ("===", "==", TokenKind::Comparison(ComparisonOperator::Equal)),
    ("<>", "!=", TokenKind::Comparison(ComparisonOperator::NotEqual)),
    ("=<", "<=", TokenKind::Comparison(ComparisonOperator::AtMost)),
    ("..=", "..", TokenKind::DotDot),
    ("...", "..", TokenKind::DotDot),
];

/// Reports another language's operator or comment at `start`, and returns the equivalent token.
pub fn lex_foreign(context: &ParseContext, start: usize) -> Option<Token> {
    let rest = &context.text[start..];
    if rest.starts_with("//") || rest.starts_with("/*") {
        return Some(lex_foreign_comment(context, start));
    }
    let &(found, correct, kind) =
        FOREIGN_OPERATORS.iter().find(|(found, ..)| rest.starts_with(found))?;
    let span = context.span(start..start + found.len());
    context.report(foreign_operator_error(context, Token { kind, span }, correct));
    Some(Token { kind, span })
}

/// The error for an operator that wgr spells as `correct`.
pub fn foreign_operator_error(context: &ParseContext, found: Token, correct: &str) -> Diagnostic {
    let lexeme = context.lexeme(found);
    // A keyword needs spaces where a symbol did not.
    let (before, after) =
        (&context.text[..found.span.start as usize], &context.text[found.span.end as usize..]);
    let gap = |is_spaced: bool| {
        if is_spaced || !correct.starts_with(char::is_alphabetic) { "" } else { " " }
    };
    let starts_clause = before.is_empty() || before.ends_with([' ', '\n', '(', '[']);
    let replacement = format!("{}{correct}{}", gap(starts_clause), gap(after.starts_with(' ')));
    Diagnostic::error("foreign-spelling", format!("wgr writes `{lexeme}` as `{correct}`"))
        .label(found.span, "not an operator in wgr")
        .help(help!("Change `{lexeme}` to {}.", Fix::replace(found.span, replacement)))
}

fn lex_foreign_comment(context: &ParseContext, start: usize) -> Token {
    let rest = &context.text[start..];
    let opener = context.span(start..start + 2);
    let error = Diagnostic::error("foreign-spelling", "a comment starts with `#`")
        .label(opener, "this does not start a comment");
    let (length, error) = if rest.starts_with("//") {
        let help = help!(
            "Change `//` to {}. A division is rounded down as in `floor(a / b)`.",
            Fix::replace(opener, "#")
        );
        (first_line(rest).len(), error.help(help))
    } else {
        let length = rest.find("*/").map_or(rest.len(), |end| end + 2);
        (length, error.help("Start each line of the comment with `#`."))
    };
    context.report(error);
    Token { kind: TokenKind::Comment, span: context.span(start..start + length) }
}

/// Reports and skips the quote at `start`, just after a number, if it is an inch mark.
pub fn lex_inch_mark(context: &ParseContext, start: usize) -> Option<Token> {
    let mut rest = context.text[start..].chars();
    let span = context.span(start..start + rest.next()?.len_utf8());
    if rest.next().is_some_and(|next| !next.is_whitespace() && !"|,;.)]}+-–".contains(next)) {
        return None;
    }
    let error = Diagnostic::error("unknown-character", "a distance is written without its unit")
        .label(span, "the mark for inches");
    context.report(error.help(
        Help::from("Leave it out, and keep to one unit throughout.").with(Fix::replace(span, "")),
    ));
    Some(Token { kind: TokenKind::Comment, span })
}

/// Troll's `3#d6` is a number and a comment here. `start` is at a `#` just after a number.
pub fn warn_of_troll_repetition(context: &ParseContext, start: usize) {
    let after = context.text[start + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
    let is_die =
        after.starts_with(['d', 'D']) && TokenKind::lexer(after).next() == Some(Ok(TokenKind::Die));
    if is_die || after.starts_with('(') {
        let warning = Diagnostic::warning("foreign-spelling", "`#` starts a comment")
            .label(context.span(start..start + 1), "nothing after this is rolled");
        context.report(warning.help(help!(
            "To roll something several times, write {} in place of `#`.",
            Fix::replace(context.span(start..start + 1), " of ")
        )));
    }
}

/// Reports the characters at `start` that begin no token, as one error.
pub fn lex_unknown(context: &ParseContext, start: usize) -> Token {
    let rest = &context.text[start..];
    let character = rest.chars().next().unwrap_or_default();
    let span = context.span(start..start + unknown_length(rest));
    let shown = match character.escape_debug().len() {
        1 | 2 if !character.is_control() && character != '`' => format!("`{character}`"),
        _ => format!("the character U+{:04X}", character as u32),
    };
    let error = Diagnostic::error("unknown-character", format!("{shown} has no meaning here"));
    context.report(error.label(span, "not part of wgr").help(help_for(character)));
    Token { kind: TokenKind::Invalid, span }
}

fn unknown_length(text: &str) -> usize {
    const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
    if let Some(inside) = text.strip_prefix(SINGLE_QUOTES)
        && let Some(end) = inside.find(|c| c == '\n' || SINGLE_QUOTES.contains(&c))
        && let Some(after) = inside[end..].strip_prefix(SINGLE_QUOTES)
    {
        return text.len() - after.len();
    }
    let is_known = |c: char| TokenKind::lexer(c.encode_utf8(&mut [0; 4])).next() != Some(Err(()));
    let mut later = text.char_indices().skip(1);
    later.find(|&(_, character)| is_known(character)).map_or(text.len(), |(offset, _)| offset)
}

fn help_for(character: char) -> &'static str {
    match character {
        '½' | '¼' | '¾' | '⅓' | '⅔' => {
            "In a rulebook `5½` is seldom a number. If it is one, write `5.5` or `11/2`; \
             if it stands for a second roll, write that roll out."
        }
        '\'' | '‘' | '’' => {
            "Put text in double quotes, as in \"uphill\". A name has no apostrophe, and plain words \
             belong in a comment, after `#`."
        }
        '%' => {
            "A percentage touches its number, as in `80%`. A remainder is written like `mod(a, b)`."
        }
        '@' => "The highest dice of a pool are written like `3d6.highest(1)`.",
        '″' => "A distance is written without its unit.",
        '?' => "For a choice, write `if … then … else …`.",
        '^' | '²' => "There are no powers. Multiply instead, as in `x * x`.",
        '÷' => "To divide, write `/`.",
        '—' | '‐' | '‑' | '‒' => "For a minus, or a case that is not allowed, write `-`.",
        '…' => "A range has two dots, as in `2..4`.",
        _ => "Remove it, or put `#` before it to make the rest of the line a comment.",
    }
}
