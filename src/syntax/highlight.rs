//! Token-based syntax highlighting, which also works on text with errors.

use std::ops::Range;

use super::context::ParseContext;
use super::layout::{self, StartSymbol};
use super::token::TokenKind;
use super::{brackets, lexer};
use crate::source::FileId;

/// The bytes and the class of each token that has a colour, in order. None spans two lines.
pub fn highlight(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let context = ParseContext::new(FileId::default(), text);
    let tokens = lexer::lex(&context);
    // Only the layout pass resolves contextual keywords.
    let code: Vec<_> =
        tokens.iter().copied().filter(|token| token.kind != TokenKind::Comment).collect();
    let balanced = brackets::match_brackets(&context, &code);
    let laid_out = layout::resolve_layout(&context, &balanced, StartSymbol::File);
    let laid_out = laid_out.unwrap_or_default().into_iter();
    let resolved_kinds: rustc_hash::FxHashMap<_, _> = laid_out.map(|x| (x.span, x.kind)).collect();

    let mut coloured = Vec::new();
    for token in tokens {
        let class = match token.kind {
            TokenKind::Comment if context.lexeme(token).starts_with("##") => "doc",
            TokenKind::Comment => "comment",
            // A word looks the same with quotes as without.
            TokenKind::Text if resolved_kinds.get(&token.span) == Some(&TokenKind::QuotedWord) => {
                continue;
            }
            TokenKind::Text => "label",
            TokenKind::Number | TokenKind::Bool(_) => "number",
            TokenKind::Die | TokenKind::Shorthand => "thrown",
            TokenKind::Name if resolved_kinds.get(&token.span).is_some_and(is_keyword) => "keyword",
            kind if kind.is_reserved() => "keyword",
            _ => continue,
        };
        coloured.push((token.span.range(), class));
    }
    coloured
}

fn is_keyword(kind: &TokenKind) -> bool {
    !matches!(kind, TokenKind::Name | TokenKind::Invalid)
}
