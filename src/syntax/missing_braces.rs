//! Restores the `{` of an item that has one `}` too many, where its indentation shows the place.
//!
//! Otherwise the heading, each line of the body and the `}` would all be errors. Linear in the text.

use super::context::ParseContext;
use super::keywords::{item_keyword, kind_at};
use super::token::Token;
use super::token::TokenKind::*;
use crate::source::{Diagnostic, Fix, help};

/// A line that is not blank. `start` is the index of its first token, and `end` of its line break.
#[derive(Clone, Copy)]
struct Line {
    start: usize,
    end: usize,
    indent: usize,
}

pub fn restore_braces(context: &ParseContext, tokens: Vec<Token>) -> Vec<Token> {
    if surplus_closers(&tokens) <= 0 {
        return tokens;
    }
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in tokens.split(|token| token.kind == Newline) {
        if let Some(first) = line.first() {
            let indent = context.line_before(first.span).len();
            lines.push(Line { start, end: start + line.len(), indent });
        }
        start += line.len() + 1;
    }
    let starts_item =
        |line: &Line| line.indent == 0 && item_keyword(context, &tokens[line.start..]).is_some();
    let items = lines.chunk_by(|_, next| !starts_item(next));
    let (mut output, mut copied) = (Vec::with_capacity(tokens.len()), 0);
    for at in items.filter_map(|item| missing_opener(context, &tokens, item)) {
        let last = tokens[at - 1];
        let error = Diagnostic::error("unmatched-bracket", "a `{` is missing here")
            .label(last.span, "the body starts after this");
        context.report(error.help(help!("Add {} after it.", Fix::after(last.span, " {"))));
        output.extend(&tokens[copied..at]);
        output.push(last.synthetic_after(OpenBrace));
        copied = at;
    }
    output.extend(&tokens[copied..]);
    output
}

fn surplus_closers(tokens: &[Token]) -> isize {
    let change = |token: &Token| match token.kind {
        CloseBrace => 1,
        OpenBrace | OpenDieBrace => -1,
        _ => 0,
    };
    tokens.iter().map(change).sum()
}

/// The index of the token that the `{` belongs before.
fn missing_opener(context: &ParseContext, tokens: &[Token], item: &[Line]) -> Option<usize> {
    let (heading, last) = (item.first()?, item.last()?);
    if surplus_closers(&tokens[heading.start..last.end]) != 1 {
        return None;
    }
    // `amend Unit uphill = no }`
    let first_line = &tokens[heading.start..heading.end];
    if matches!(item_keyword(context, first_line), Some(Amend | Enum | Record))
        && first_line.len() > 2
        && first_line.iter().all(|token| token.kind != OpenBrace)
        && surplus_closers(first_line) == 1
    {
        return Some(heading.start + 2);
    }
    // The lines that enclose the current one, by their indentation.
    let mut enclosing: Vec<(usize, Line)> = Vec::new();
    for (position, &line) in item.iter().enumerate() {
        while enclosing.pop_if(|(_, outer)| outer.indent > line.indent).is_some() {}
        if let Some((above, opener)) = enclosing.pop_if(|(_, outer)| outer.indent == line.indent)
            && kind_at(tokens, line.start) == CloseBrace
            && above + 1 < position
            && surplus_closers(&tokens[opener.start + 1..opener.end]) == 0
            && !tokens[opener.end - 1].kind.is_binary_operator()
            && kind_at(tokens, opener.start) != OpenBrace
        {
            return Some(opener.end);
        }
        enclosing.push((position, line));
    }
    // With no indentation to go by, only a heading that needs a body is certain.
    let needs_body = matches!(
        item_keyword(context, first_line),
        Some(Amend | Enum | Record | Modifiers | Table | Ladder | Test)
    );
    let is_whole = first_line.iter().map(|token| token.kind.depth_change()).sum::<i32>() == 0;
    (needs_body && is_whole && first_line.iter().all(|token| token.kind != OpenBrace))
        .then_some(heading.end)
}
