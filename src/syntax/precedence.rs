//! How tightly a piece of source binds, so that a fix can keep the brackets that it needs.

use logos::Logos;

use super::token::TokenKind::{self, *};

/// From loosest to tightest. The grammar's levels are merged where no fix tells them apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Branch,
    Condition,
    Arithmetic,
    Postfix,
}

impl Precedence {
    /// That of the loosest operator outside any brackets in an expression.
    pub fn of(expression: &str) -> Self {
        let mut depth = 0;
        let outermost = TokenKind::lexer(expression).flatten().filter(|kind| {
            depth += kind.depth_change();
            depth == 0
        });
        let levels = outermost.map(|kind| match kind {
            If | Match => Self::Branch,
            And | Or | Not | In | With | Comparison(_) | DotDot => Self::Condition,
            Plus | Minus | Star | Slash | Of => Self::Arithmetic,
            _ => Self::Postfix,
        });
        levels.min().unwrap_or(Self::Postfix)
    }
}
