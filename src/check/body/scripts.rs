//! Scripts, and the implicit outcome enum that only a script may declare.

use rustc_hash::FxHashSet;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{TailExprs, strip_brackets};
use crate::check::ir_builders::{nothing, sequence};
use crate::program::{Expr, FunctionKind, Type};
use crate::source::Span;
use crate::syntax::tree::{Expr as Ast, ExprKind};
use crate::syntax::words::settle_keys;

impl<'a> BodyChecker<'_, 'a> {
    /// The last statement is the result.
    pub fn lower_script(&mut self, statements: &'a [Ast], expected: Expected) -> Expr {
        let play = (self.spec.kind == FunctionKind::Script).then(|| self.take_goal(statements));
        let statements = play.flatten().unwrap_or(statements);
        let Some((last, others)) = statements.split_last() else {
            return self.error_expr(self.spec.span);
        };
        self.prescan(statements);
        self.outcome_enum = self.infer_outcome_enum(last).filter(|_| expected.ty().is_none());
        self.infer_result_enum(last);
        if self.outcome_enum.is_some() {
            self.result_enum = self.outcome_enum.clone();
        }
        let lowered = others.iter().map(|statement| self.lower_line(statement)).collect();
        let hint = expected.ty().cloned().or_else(|| self.result_hint());
        let result = self.lower_expr(last, Expected::of(hint.as_ref()));
        self.result_enum = None;
        sequence(lowered, result, statements[0].span.to(last.span))
    }

    /// A script with no result.
    pub fn lower_statements(&mut self, statements: &'a [Ast], span: Span) -> Expr {
        self.prescan(statements);
        let lowered = statements.iter().map(|statement| self.lower_line(statement)).collect();
        sequence(lowered, nothing(span), span)
    }

    fn lower_line(&mut self, statement: &'a Ast) -> Expr {
        let lowered = self.lower_expr(statement, Expected::Statement);
        let ExprKind::Assign { target, operator: None, .. } = &statement.kind else {
            return lowered;
        };
        for name in target.assigned_names() {
            if let Some(local) = self.lookup_local(name) {
                let slot = &mut self.locals[local.0];
                slot.is_overwritten |= !slot.is_read;
            }
        }
        lowered
    }

    /// The script's implicit enum, if it ends in a conditional whose branches are undeclared words.
    fn infer_outcome_enum(&mut self, last: &'a Ast) -> Option<Type> {
        if !matches!(strip_brackets(last).kind, ExprKind::If { .. } | ExprKind::Match { .. }) {
            return None;
        }
        let TailExprs { values, missing_else } = TailExprs::of([last]);
        let mut words = Vec::new();
        let mut has_new = false;
        for value in values {
            let (span, scope) = (value.span, self.scope_at(value.span));
            let (key, spelling, is_new) = match &value.kind {
                ExprKind::Name(name) => (&**name, &**name, self.is_undeclared(name, span)),
                ExprKind::Word(word) => {
                    let owners = self.spelling_owners_with(scope, &word.spelling, false, span);
                    (&*word.key, &*word.spelling, owners.is_empty())
                }
                _ => return None,
            };
            // A missing `else` yields `none`, even if other enums also have that word.
            // Nor does a word of the library's helpers stop a script from making it up.
            let gives_way = |all: &Vec<_>| all.iter().all(|&x| self.symbols.gives_way(scope, x));
            let is_free = key == "none" || scope.words.get(key).is_some_and(gives_way);
            if !is_new && (!is_free || self.is_variable(key, span)) {
                return None;
            }
            has_new |= is_new;
            words.push((key, spelling));
        }
        let has_none = words.iter().any(|(_, spelling)| spelling.eq_ignore_ascii_case("none"));
        words.extend(missing_else.filter(|_| !has_none).map(|_| ("none", "none")));
        let mut seen = FxHashSet::default();
        words.retain(|&(_, spelling)| seen.insert(spelling));
        let mut keys: Vec<String> = words.iter().map(|&(key, _)| key.into()).collect();
        let spellings = words.iter().map(|&(_, spelling)| Some(spelling));
        settle_keys(&mut keys.iter_mut().zip(spellings).collect::<Vec<_>>());
        for ((key, spelling), _) in
            words.iter_mut().zip(&keys).filter(|(word, key)| word.0 != **key)
        {
            *key = spelling;
        }
        has_new.then(|| self.definitions.outcome_enum(&words))
    }
}
