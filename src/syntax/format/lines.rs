//! Splits a text that parses into lines of tokens, each in its canonical spelling.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::source::FileId;
use crate::syntax::context::ParseContext;
use crate::syntax::layout::{StartSymbol, resolve_layout};
use crate::syntax::lexer::lex;
use crate::syntax::token::{Token, TokenKind};

/// A line that is not blank.
#[derive(Default)]
pub struct TokenLine<'text> {
    pub tokens: Vec<FormatToken<'text>>,
    pub comment: Option<&'text str>,
    pub follows_blank: bool,
    /// Whether it is Markdown's `|---|`, which has no tokens.
    pub is_delimiter_row: bool,
}

pub struct FormatToken<'text> {
    pub kind: TokenKind,
    pub text: Cow<'text, str>,
    /// The previous token, on any line, or `End` at the start of a statement.
    pub previous: TokenKind,
    /// The innermost bracket that is open before it. The file itself counts as a block.
    pub enclosing: TokenKind,
    /// Whether its author left no space before it.
    pub is_adjacent: bool,
}

impl TokenLine<'_> {
    pub fn first(&self) -> Option<TokenKind> {
        self.tokens.first().map(|token| token.kind)
    }

    pub fn last(&self) -> Option<TokenKind> {
        self.tokens.last().map(|token| token.kind)
    }

    fn is_blank(&self) -> bool {
        self.tokens.is_empty() && self.comment.is_none() && !self.is_delimiter_row
    }
}

pub fn split_lines(text: &str) -> Vec<TokenLine<'_>> {
    let context = ParseContext::new(FileId::default(), text);
    let lexed = lex(&context);
    let code: Vec<_> = lexed.iter().copied().filter(|x| x.kind != TokenKind::Comment).collect();
    let laid_out = resolve_layout(&context, &code, StartSymbol::File).unwrap_or_default();
    let mut laid_out = laid_out.into_iter().peekable();

    let (mut lines, mut line) = (Vec::new(), TokenLine::default());
    let (mut open, mut previous, mut end) = (Vec::new(), TokenKind::End, 0);
    for token in lexed {
        if laid_out.next_if(|next| next.kind == TokenKind::End).is_some() {
            previous = TokenKind::End;
        }
        // The layout pass refines token kinds, but drops the tokens that only affect layout.
        let resolved = laid_out.next_if(|next| next.span.start == token.span.start);
        match token.kind {
            TokenKind::Newline if line.is_blank() => line.follows_blank = true,
            TokenKind::Newline => lines.push(std::mem::take(&mut line)),
            TokenKind::Comment => line.comment = Some(context.lexeme(token).trim_end()),
            // The second word of `or more`.
            _ if token.span.start < end => {}
            kind if resolved.is_none() && kind != TokenKind::Semicolon => {
                line.is_delimiter_row = true
            }
            _ => {
                let Token { kind, span } = resolved.unwrap_or(token);
                let enclosing = open.last().copied().unwrap_or(TokenKind::OpenBrace);
                let (text, is_adjacent) =
                    (canonical_text(kind, context.slice(span)), span.start == end);
                line.tokens.push(FormatToken { kind, text, previous, enclosing, is_adjacent });
                open.extend(kind.closer().map(|_| kind));
                open.pop_if(|_| kind.is_closer());
                previous = if kind == TokenKind::Semicolon { TokenKind::End } else { kind };
                end = span.end;
            }
        }
    }
    lines.extend((!line.is_blank()).then_some(line));
    lines
}

fn canonical_text(kind: TokenKind, written: &str) -> Cow<'_, str> {
    match kind {
        TokenKind::Comparison(comparison) => comparison.symbol().into(),
        TokenKind::Minus => "-".into(),
        TokenKind::MinusEquals => "-=".into(),
        TokenKind::Arrow => "->".into(),
        TokenKind::Star => "*".into(),
        TokenKind::OrMore => "+".into(),
        TokenKind::Name if !written.is_ascii() => written.nfc().collect::<String>().into(),
        TokenKind::Text | TokenKind::QuotedWord => straighten_quotes(written),
        _ => written.into(),
    }
}

fn straighten_quotes(written: &str) -> Cow<'_, str> {
    let mut characters = written.chars();
    characters.next();
    characters.next_back();
    let inside = characters.as_str();
    // A backslash would keep a straight quote from closing the text.
    if inside.ends_with('\\') { written.into() } else { format!("\"{inside}\"").into() }
}
