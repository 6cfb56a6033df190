//! Balances brackets with a stack, in linear time, and reports unmatched ones.
//!
//! Lines continue inside brackets, so an unclosed one would consume the rest of the file. Finding
//! it before parsing confines the error to its own statement or item.
//!
//! Invariant: the returned tokens are balanced.

use super::context::ParseContext;
use super::keywords;
use super::token::{Token, TokenKind};
use crate::source::{Diagnostic, Fix, help};

pub fn match_brackets(context: &ParseContext, tokens: &[Token]) -> Vec<Token> {
    let (output, open, open_counts, likely_unclosed) = Default::default();
    let mut matcher = BracketMatcher { context, output, open, open_counts, likely_unclosed };
    let (mut line_start, mut indent) = (0, 0);
    for (index, &token) in tokens.iter().enumerate() {
        let starts_line = index == 0 || tokens[index - 1].kind == TokenKind::Newline;
        if starts_line {
            indent = token.span.start - line_start;
            if indent == 0 && keywords::item_keyword(context, &tokens[index..]).is_some() {
                matcher.recover_all_unclosed();
            }
        }
        match token.kind {
            TokenKind::Newline => {
                line_start = token.span.end;
                matcher.output.push(token);
            }
            kind if kind.is_closer() => matcher.close(token, starts_line.then_some(indent)),
            _ => matcher.push(token, indent),
        }
    }
    matcher.recover_all_unclosed();
    matcher.output
}

struct BracketMatcher<'a> {
    context: &'a ParseContext<'a>,
    output: Vec<Token>,
    open: Vec<UnclosedBracket>,
    /// The number of open brackets of each kind, by `closer_index`.
    open_counts: [usize; 3],
    /// A `{` matched with a `}` that is indented for an outer one.
    likely_unclosed: Option<Token>,
}

#[derive(Clone, Copy)]
struct UnclosedBracket {
    /// Its index in the output.
    index: usize,
    closer: TokenKind,
    /// The indent of its line.
    indent: u32,
}

impl BracketMatcher<'_> {
    fn push(&mut self, token: Token, indent: u32) {
        if let Some(closer) = token.kind.closer() {
            self.open.push(UnclosedBracket { index: self.output.len(), closer, indent });
            self.open_counts[closer_index(closer)] += 1;
        }
        self.output.push(token);
    }

    fn pop(&mut self) -> Option<UnclosedBracket> {
        self.open.pop().inspect(|opener| self.open_counts[closer_index(opener.closer)] -= 1)
    }

    /// `indent` is given if the closer starts its line.
    fn close(&mut self, closer: Token, indent: Option<u32>) {
        if self.open_counts[closer_index(closer.kind)] == 0 {
            return self.recover_stray_closer(closer);
        }
        while let Some(opener) = self.pop() {
            if opener.closer != closer.kind {
                self.recover_unclosed(opener);
                continue;
            }
            if self.open.is_empty() {
                self.likely_unclosed = None;
            } else if closer.kind == TokenKind::CloseBrace
                && indent.is_some_and(|own| own < opener.indent)
            {
                self.likely_unclosed.get_or_insert(self.output[opener.index]);
            }
            break;
        }
        self.output.push(closer);
    }

    /// Handles a closer with no matching opener: either the wrong kind, or one too many.
    fn recover_stray_closer(&mut self, closer: Token) {
        let found = self.context.lexeme(closer);
        let innermost = self.open.last().map(|opener| self.output[opener.index].kind);
        let error = if innermost.is_some_and(|kind| kind != TokenKind::OpenBrace)
            && let Some(opener) = self.pop()
        {
            let (opening, expected) = (self.output[opener.index], closer_text(opener.closer));
            self.output[opener.index].kind = TokenKind::Invalid;
            let message = format!("`{}` is closed by `{found}`", self.context.lexeme(opening));
            Diagnostic::error("unmatched-bracket", message)
                .label(closer.span, "closed here")
                .label(opening.span, "opened here")
                .help(help!("Change `{found}` to {}.", Fix::replace(closer.span, expected)))
        } else {
            Diagnostic::error("unmatched-bracket", format!("this `{found}` closes nothing"))
                .label(closer.span, "no such bracket is open here")
                .help("Remove it, or add the bracket that it should close.")
        };
        self.context.report(error);
        self.output.push(Token { kind: TokenKind::Invalid, ..closer });
    }

    fn recover_all_unclosed(&mut self) {
        while let Some(opener) = self.pop() {
            self.recover_unclosed(opener);
        }
    }

    fn recover_unclosed(&mut self, opener: UnclosedBracket) {
        let opening = self.output[opener.index];
        self.output[opener.index].kind = TokenKind::Invalid;
        let mut blamed = opening;
        if opening.kind == TokenKind::OpenBrace {
            // Its extent is unknown, so one invalid token stands for all its contents.
            let last = self.output.iter().rfind(|token| token.kind != TokenKind::Newline);
            self.output[opener.index].span =
                last.map_or(opening.span, |last| opening.span.to(last.span));
            let line_end =
                self.output.last().copied().filter(|last| last.kind == TokenKind::Newline);
            self.output.truncate(opener.index + 1);
            self.output.extend(line_end);
            blamed = self.likely_unclosed.take().unwrap_or(opening);
        }
        let message = format!("this `{}` is never closed", self.context.lexeme(blamed));
        self.context.report(
            Diagnostic::error("unclosed-bracket", message)
                .label(blamed.span, "opened here")
                .help(format!("Add `{}` where it should end.", closer_text(opener.closer))),
        );
    }
}

fn closer_index(closer: TokenKind) -> usize {
    match closer {
        TokenKind::CloseParen => 0,
        TokenKind::CloseBracket => 1,
        _ => 2,
    }
}

fn closer_text(closer: TokenKind) -> &'static str {
    [")", "]", "}"][closer_index(closer)]
}
