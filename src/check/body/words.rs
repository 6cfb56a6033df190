//! Resolves a word that is written with its spelling, as in `"88mm Flak"`.

use rustc_hash::FxHashSet;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::walk;
use crate::check::ir_builders::constant;
use crate::check::messages::{error, format_list, with_suggestion};
use crate::check::symbol_table::{DefId, ModuleScope};
use crate::check::types::describe;
use crate::program::{EnumType, Expr, Type, Value};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::parse_values;
use crate::syntax::tree::{Expr as Ast, ExprKind, Word};
use crate::syntax::words::quote_word;

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_word(&mut self, word: &'a Word, span: Span, expected: Expected) -> Expr {
        if let Some(found) =
            self.find_spelt_word(self.scope_at(span), &word.spelling, span, expected)
        {
            return found;
        }
        let is_reported = self.is_suppressed(&word.key) || expected.ty() == Some(&Type::Never);
        if is_reported {
            return self.error_expr(span);
        }
        self.suppressed_names.insert(&word.key);
        self.emit_error(self.unknown_word_error(word, span, expected))
    }

    /// The expected type's word of this spelling, or else that of the only enum that has one.
    pub fn find_spelt_word(
        &mut self,
        scope: &ModuleScope,
        spelling: &str,
        span: Span,
        expected: Expected,
    ) -> Option<Expr> {
        if let Some(word) = expected.ty().and_then(|ty| self.resolve_spelling(ty, spelling, span)) {
            return Some(word);
        }
        let owners = self.spelling_owners(scope, spelling, span);
        match self.symbols.likeliest(scope, &owners, span)[..] {
            [] => None,
            [def] => {
                let ty = self.definitions.named_type(def, span);
                self.resolve_spelling(&ty, spelling, span)
            }
            _ if expected.ty() == Some(&Type::Never) => Some(self.error_expr(span)),
            ref owners => Some(self.emit_error(self.ambiguous_word_error(
                &quote_word(spelling),
                owners,
                span,
            ))),
        }
    }

    pub fn resolve_spelling(&self, ty: &Type, spelling: &str, span: Span) -> Option<Expr> {
        let position = self.definitions.enum_of_type(ty)?.find(spelling)?;
        Some(constant(Value::Word(position), ty.clone(), span))
    }

    /// The enums and ladders with a word that `spelling` stands for. Those that have the other kind
    /// of apostrophe count only if there are no others.
    pub fn spelling_owners(&mut self, scope: &ModuleScope, spelling: &str, at: Span) -> Vec<DefId> {
        let owners = self.spelling_owners_with(scope, spelling, false, at);
        if owners.is_empty() {
            self.spelling_owners_with(scope, spelling, true, at)
        } else {
            owners
        }
    }

    /// Unless `is_loose`, the kind of apostrophe must match.
    pub fn spelling_owners_with(
        &mut self,
        scope: &ModuleScope,
        spelling: &str,
        is_loose: bool,
        at: Span,
    ) -> Vec<DefId> {
        let mut owners = scope.possible_owners(spelling);
        owners.retain(|&def| {
            let words = self.definitions.enum_info(def, at);
            words.is_some_and(|words| words.find_with(spelling, is_loose).is_some())
        });
        owners
    }

    /// If every branch is a word in quotes that no enum has, reports one error: a missing `enum`.
    pub fn report_undeclared_spellings(&mut self, values: &[&'a Ast]) {
        let (mut words, mut seen) = (Vec::new(), FxHashSet::default());
        for value in values {
            let ExprKind::Word(word) = &value.kind else { return };
            if self.is_suppressed(&word.key)
                || !self.scope().possible_owners(&word.spelling).is_empty()
            {
                return;
            }
            words.extend(seen.insert(&word.spelling).then_some(word));
        }
        if words.len() < 2 {
            return;
        }
        let quoted: Vec<_> = words.iter().map(|word| quote_word(&word.spelling)).collect();
        self.report_missing_enum(&quoted, &quoted, values[0].span);
        self.suppressed_names.extend(words.iter().map(|word| &*word.key));
    }

    /// The word nearest to a misspelling, in quotes.
    pub fn similar_spelling(&self, words: &EnumType, spelling: &str) -> Option<String> {
        let all = words.spellings.iter().map(String::as_str);
        self.definitions.suggest(spelling, all).map(quote_word)
    }

    fn unknown_word_error(&self, word: &Word, span: Span, expected: Expected) -> Diagnostic {
        let (Word { key, spelling }, quoted) = (word, quote_word(&word.spelling));
        let words = expected.ty().and_then(|ty| self.definitions.enum_of_type(ty));
        if words.is_none() && self.is_value_without_quotes(spelling, span)
            || self.is_variable(spelling, span)
        {
            let message = format!("the quotes make `{quoted}` a word, and no enum has it");
            let help = help!("Take them off: {}.", Fix::replace(span, spelling));
            return error("unknown-name", message, span, "not declared").help(help);
        }
        if let Some(words) = words {
            let message = format!("`{}` has no word `{quoted}`", words.declared.name);
            let near = self.similar_spelling(&words.declared, spelling);
            let found = error("unknown-name", message, span, "not declared");
            return with_suggestion(found, span, near.as_deref(), || {
                let all = format_list(words.declared.sources(), "or");
                format!("Give {all}, or add `{quoted}` to its words.")
            });
        }
        let nearest = self.definitions.suggest(key, self.scope().words.keys().copied());
        let nearest = self.scope().words.get_key_value(nearest.unwrap_or(key));
        let near = nearest.map(|(key, owners)| {
            let words = self.definitions.checked_enum(owners[0]);
            let spelt = words.and_then(|x| x.declared.spelling(*x.positions.get(key)?));
            quote_word(spelt.unwrap_or(key))
        });
        let message = format!("no enum has the word `{quoted}`");
        let found = error("unknown-name", message, span, "text in quotes is a word");
        with_suggestion(found, span, near.as_deref(), || match expected.ty() {
            Some(ty) => format!("Give {} here. A remark starts with `#`.", describe(ty)),
            None => {
                format!("Declare it, as in `enum Kind {{ {quoted} }}`. A remark starts with `#`.")
            }
        })
    }

    /// Whether the text is a number, dice, or a calculation with names that are in scope.
    fn is_value_without_quotes(&self, text: &str, span: Span) -> bool {
        let (values, errors) = parse_values(span.file, text, 0);
        let mut is_known = errors.is_empty() && values.len() == 1;
        walk(&values[0], &mut |part| match &part.kind {
            ExprKind::Name(name) => {
                is_known &=
                    self.is_variable(name, span) || self.scope().callables.contains_key(&**name)
            }
            ExprKind::Word(_) | ExprKind::Wildcard => is_known = false,
            _ => {}
        });
        is_known
    }
}
