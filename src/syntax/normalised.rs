//! Source text without layout or comments, for comparing by tokens.

use unicode_normalization::UnicodeNormalization;

use super::context::ParseContext;
use super::lexer::lex;
use super::token::{Token, TokenKind};
use crate::source::FileId;

/// One line of text. Two are equal if only spaces, separators or the spelling of symbols differ.
#[derive(Clone, Debug, Default)]
pub struct NormalisedText {
    /// As it was written, with single spaces.
    pub display: String,
    pub tokens: Vec<String>,
}

impl PartialEq for NormalisedText {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl NormalisedText {
    /// All of the text, on one line.
    pub fn new(text: &str) -> Self {
        Self::join(Self::lines(text))
    }

    /// Each line that has any code.
    pub fn lines(text: &str) -> Vec<Self> {
        let context = ParseContext::new(FileId::default(), text);
        let mut tokens = lex(&context);
        tokens.retain(|token| token.kind != TokenKind::Comment);
        let lines = tokens.split(|token| token.kind == TokenKind::Newline);
        let lines = lines.filter(|line| !line.is_empty());
        lines.map(|line| Self::from_tokens(line, &context)).collect()
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let (display, tokens): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.display, part.tokens)).unzip();
        Self { display: display.join(" "), tokens: tokens.concat() }
    }

    fn from_tokens(tokens: &[Token], context: &ParseContext) -> Self {
        let (mut line, mut previous) = (Self::default(), None::<Token>);
        for &token in tokens {
            let text = context.lexeme(token);
            line.display
                .extend(previous.filter(|before| !before.is_adjacent_to(token)).map(|_| ' '));
            line.display += text;
            line.tokens.extend(match token.kind {
                TokenKind::Comma | TokenKind::Semicolon => None,
                TokenKind::Name | TokenKind::Number => Some(text.nfc().collect()),
                TokenKind::Die | TokenKind::Shorthand => Some(text.to_lowercase()),
                TokenKind::Text => Some(text.replace(['“', '”', '„'], "\"")),
                mark => Some(format!("<{mark:?}>")),
            });
            previous = Some(token);
        }
        line
    }
}
