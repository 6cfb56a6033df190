//! Builds dice for the grammar's actions.

use super::builder::{Builder, TokenRange};
use super::literals::number_too_large;
use super::shorthand::{ShorthandParser, leading_digits};
use super::token::TokenKind;
use super::tree::{DieTerm, Expr, ExprKind, FaceSpec};
use crate::source::Span;

/// The length of the `d6`, `d%` or `dF` that starts `text`.
pub fn die_length(text: &str) -> usize {
    1 + leading_digits(&text[1..]).len().max(1)
}

impl Builder<'_> {
    /// Too large a number of sides gives an error node.
    pub fn faces(&self, index: usize) -> FaceSpec {
        let span = self.tokens[index].span;
        match &self.context.slice(span)[1..] {
            "%" => FaceSpec::Sides(100),
            "F" => FaceSpec::Fudge,
            "66" => FaceSpec::D66,
            sides => sides.parse().map(FaceSpec::Sides).unwrap_or_else(|_| {
                self.context.report(number_too_large(span));
                error_faces(span)
            }),
        }
    }

    pub fn die(&self, range: TokenRange, faces: FaceSpec) -> DieTerm {
        let (last, span) = (self.tokens[range.end - 1], self.span(range.clone()));
        if last.kind != TokenKind::Shorthand {
            return DieTerm { faces, shorthand: Vec::new(), span };
        }
        let has_count = range.start > 0 && self.tokens[range.start - 1].kind == TokenKind::Number;
        let first = range.start - usize::from(has_count);
        let dice = self.context.excerpt(self.span(first..range.end - 1));
        let count = match has_count {
            true => self.context.lexeme(self.tokens[first]).parse().ok(),
            false => None,
        };
        let max_face = match faces {
            FaceSpec::Sides(sides) => sides.to_string(),
            _ => "…".to_owned(),
        };
        let (text, whole) = (self.context.lexeme(last), self.span(first..range.end));
        match (ShorthandParser { dice, count, max_face, text, span: last.span, whole }).parse() {
            Ok(shorthand) => DieTerm { faces, shorthand, span },
            Err(error) => {
                self.context.report(*error);
                DieTerm { faces: error_faces(span), shorthand: Vec::new(), span }
            }
        }
    }

    pub fn dice(&self, count: Option<Box<Expr>>, die: DieTerm) -> ExprKind {
        match &die.faces {
            FaceSpec::Computed(sides) if matches!(sides.kind, ExprKind::Error) => ExprKind::Error,
            _ => ExprKind::Dice { count, die: Box::new(die) },
        }
    }
}

fn error_faces(span: Span) -> FaceSpec {
    FaceSpec::Computed(Box::new(Expr { kind: ExprKind::Error, span }))
}
