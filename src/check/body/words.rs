//! Resolves a word that is written with its spelling, as in `"88mm Flak"`.

use super::{BodyChecker, Expected};
use crate::program::Expr;
use crate::source::Span;
use crate::syntax::tree::Word;

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_word(&mut self, word: &'a Word, span: Span, expected: Expected) -> Expr {
        let spelt = expected.ty().and_then(|ty| self.resolve_word(ty, &word.spelling, span));
        let found =
            spelt.or_else(|| self.resolve_module_value(self.scope(), &word.key, span, expected));
        found.unwrap_or_else(|| self.report_unknown_name(&word.key, span, expected))
    }
}
