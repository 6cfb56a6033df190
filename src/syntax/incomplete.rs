//! Detects interactive input that needs another line.

use super::context::ParseContext;
use super::lexer;
use super::token::{Token, TokenKind};
use crate::source::FileId;

/// Whether a bracket is still open, or the last token continues the line.
pub fn is_incomplete(text: &str) -> bool {
    let mut tokens = lexer::lex(&ParseContext::new(FileId::default(), text));
    tokens.retain(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline));
    let depth: i32 = tokens.iter().map(|token| token.kind.depth_change()).sum();
    depth > 0 || depth == 0 && ends_in_continuation(&tokens)
}

fn ends_in_continuation(tokens: &[Token]) -> bool {
    match *tokens {
        [.., number, plus] if (number.kind, plus.kind) == (TokenKind::Number, TokenKind::Plus) => {
            !number.is_adjacent_to(plus)
        }
        [.., last] => last.kind.continues_line(),
        [] => false,
    }
}
