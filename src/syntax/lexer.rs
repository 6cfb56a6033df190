//! Tokenises text, keeping comments and newlines, and reports lexical errors.

use logos::Logos;

use super::context::ParseContext;
use super::token::{Token, TokenKind, first_line};
use super::{dice, lexical_errors, shorthand, verbatim_cells};
use crate::source::Diagnostic;

/// Every token of the text, in order. Only spaces lie between them.
pub fn lex(context: &ParseContext) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = context.start.start as usize;
    let mut verbatim = verbatim_cells::find(context.text, start).into_iter().peekable();
    while let Some(token) = next_token(context, start, tokens.last().copied()) {
        start = token.span.end as usize;
        tokens.push(token);
        while verbatim.next_if(|cell| cell.start < start).is_some() {}
        if token.kind == TokenKind::Pipe
            && let Some(cell) = verbatim.next_if(|cell| {
                cell.start == context.text.len() - context.text[start..].trim_start().len()
            })
        {
            start = cell.end;
            tokens.push(Token { kind: TokenKind::Name, span: context.span(cell) });
        }
    }
    tokens
}

fn next_token(context: &ParseContext, offset: usize, previous: Option<Token>) -> Option<Token> {
    let token =
        |kind, start, length| Some(Token { kind, span: context.span(start..start + length) });
    if let Some(previous) = previous
        && let length @ 1.. = shorthand::shorthand_length(previous.kind, &context.text[offset..])
    {
        return token(TokenKind::Shorthand, offset, length);
    }

    let mut lexer = TokenKind::lexer(&context.text[offset..]);
    let kind = lexer.next()?;
    let start = offset + lexer.span().start;
    let rest = &context.text[start..];
    if let Some(foreign) = lexical_errors::lex_foreign(context, start) {
        return Some(foreign);
    }
    let follows_number = start == offset && previous.is_some_and(|x| x.kind == TokenKind::Number);
    match kind {
        Ok(TokenKind::Die) => token(TokenKind::Die, start, dice::die_length(rest)),
        Ok(TokenKind::Text)
            if follows_number && let Some(unit) = lexical_errors::lex_inch_mark(context, start) =>
        {
            Some(unit)
        }
        Ok(TokenKind::Text) => Some(lex_quoted(context, start)),
        Ok(TokenKind::Comment) if follows_number => {
            lexical_errors::warn_of_troll_repetition(context, start);
            token(TokenKind::Comment, start, lexer.slice().len())
        }
        Ok(kind) => token(kind, start, lexer.slice().len()),
        Err(()) => Some(lexical_errors::lex_unknown(context, start)),
    }
}

/// Lexes the quoted text at `start`. If unterminated, it takes the rest of the line.
fn lex_quoted(context: &ParseContext, start: usize) -> Token {
    let rest = &context.text[start..];
    if let Some(length) = quoted_length(rest) {
        return Token { kind: TokenKind::Text, span: context.span(start..start + length) };
    }
    let span = context.span(start..start + first_line(rest).trim_end().len());
    let error = Diagnostic::error("unclosed-quote", "this text has no closing quote")
        .label(span, "the line ends before the text does");
    context
        .report(error.help("End the text with `\"` on the same line. For inches, write `\\\"`."));
    Token { kind: TokenKind::Invalid, span }
}

/// Any quote closes a text, except that straight quotes may hold a pair of curly ones.
fn quoted_length(text: &str) -> Option<usize> {
    let is_straight = text.starts_with('"');
    let mut in_curly_pair = false;
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((offset, character)) = characters.next() {
        match character {
            '\n' => break,
            '\\' => _ = characters.next_if(|&(_, next)| next == '"'),
            '“' | '”' if in_curly_pair => in_curly_pair = false,
            '“' | '„' if is_straight => in_curly_pair = true,
            '"' | '“' | '”' => return Some(offset + character.len_utf8()),
            _ => {}
        }
    }
    None
}
