//! Patterns, as pool methods, `match` arms and table keys use them.

use super::operators::common_type;
use super::{BodyChecker, Expected};
use crate::check::ast_queries::{name_of, strip_brackets};
use crate::check::definitions::Fixed;
use crate::check::ir_builders::{constant, constant_value};
use crate::check::messages::error;
use crate::check::rows::bad_cell;
use crate::check::types::{has_same_representation, is_coercible, item_type, with_pools_summed};
use crate::program::{
    Expr, ExprKind as Lowered, Function, Pattern,
    PatternTest::{self, *},
    Type, Value,
};
use crate::source::{Diagnostic, Fix, help};
use crate::syntax::tree::ComparisonOperator::*;
use crate::syntax::tree::{self, Cell, CellKind, Expr as Ast, ExprKind};
use crate::syntax::{DashedPair, Precedence};

impl<'a> BodyChecker<'_, 'a> {
    /// Alternatives for a value of type `subject`, in which pools have been summed.
    pub fn lower_pattern(
        &mut self,
        alternatives: impl IntoIterator<Item = &'a Ast>,
        subject: &Type,
    ) -> Pattern<Expr> {
        let each = alternatives
            .into_iter()
            .flat_map(|one| self.lower_pattern_tests(strip_brackets(one), subject));
        Pattern(each.collect())
    }

    /// The pattern of a method or of `in`. Unlike a row, it gets no later reachability check.
    pub fn lower_filter(
        &mut self,
        alternatives: impl IntoIterator<Item = &'a Ast>,
        subject: &Type,
    ) -> Pattern<Expr> {
        let pattern = self.lower_pattern(alternatives, subject);
        for test in &pattern.0 {
            // A range made empty by a setting or a constant may be intended.
            let is_numeric_literal =
                |end: &Expr| !self.snippet(end.span).contains(char::is_alphabetic);
            if let Between(first, last) = test
                && is_numeric_literal(first)
                && is_numeric_literal(last)
                && constant_value(first)
                    .zip(constant_value(last))
                    .is_some_and(|(first, last)| first > last)
            {
                let [high, low] = [first, last].map(|end| self.snippet(end.span));
                let message = format!("nothing is in `{high}..{low}`");
                let warning = Diagnostic::warning("backwards-range", message)
                    .label(first.span.to(last.span), "this range runs backwards");
                self.report(warning.help(help!(
                    "Write the lower number first: {}.",
                    Fix::replace(first.span.to(last.span), format!("{low}..{high}"))
                )));
            }
        }
        pattern
    }

    /// Lowers a key cell. Operands may not roll, and are constant-folded if they read no parameter.
    pub fn lower_key(&mut self, cell: &'a Cell, subject: &Type) -> Pattern<Expr> {
        let CellKind::Entries(entries) = &cell.kind else {
            let help = "Write a pattern such as `3`, `2..4` or `5+`, or `_` for anything.";
            self.report_all(bad_cell(cell, "a key", help));
            return Pattern::equal_to(self.error_expr(cell.span));
        };
        if let Some(diagnostic) = self.check_ambiguous_comma(entries, subject) {
            return Pattern::equal_to(self.emit_error(diagnostic));
        }
        let first_inner = self.locals.len();
        let pattern = self.in_value_context("a key", |this| {
            let each = entries.iter().flat_map(|entry| {
                this.pasted_key(entry, subject)
                    .unwrap_or_else(|| this.lower_pattern_tests(strip_brackets(entry), subject))
            });
            Pattern(each.collect())
        });
        pattern.map(|operand| self.fold_key_operand(operand.clone(), first_inner))
    }

    fn fold_key_operand(&mut self, operand: Expr, first_inner: usize) -> Expr {
        if operand.contains(|x| x.ty == Type::Never && matches!(x.kind, Lowered::Constant(_))) {
            return self.error_expr(operand.span);
        }
        let reads_parameter =
            operand.contains(|x| matches!(x.kind, Lowered::Local(local) if local.0 < first_inner));
        if reads_parameter || constant_value(&operand).is_some() {
            return self.require_no_dice(operand, Fixed::KEY);
        }
        let (ty, span) = (operand.ty.clone(), operand.span);
        let function =
            Function { result_type: ty.clone(), span, ..self.build_function(operand, 0) };
        match self.definitions.evaluate(function, Fixed::KEY) {
            Ok(value) => constant(value, ty, span),
            Err(Some(diagnostic)) => self.emit_error(diagnostic),
            Err(None) => self.error_expr(span),
        }
    }

    /// Rejects `value` if it rolls.
    pub fn require_no_dice(&mut self, value: Expr, what: Fixed) -> Expr {
        match self.definitions.require_deterministic(&value, what) {
            Ok(()) => value,
            Err(Some(diagnostic)) => self.emit_error(diagnostic),
            Err(None) => self.error_expr(value.span),
        }
    }

    fn lower_pattern_tests(&mut self, ast: &'a Ast, subject: &Type) -> Vec<PatternTest<Expr>> {
        let bound = |this: &mut Self, operand| {
            let operand = this.lower_pattern_operand(operand, subject);
            if operand.ty != Type::Never {
                this.require_ordered_scalar(subject, ast.span);
            }
            operand
        };
        vec![match &ast.kind {
            ExprKind::Wildcard | ExprKind::Range(None, None) => PatternTest::Wildcard,
            ExprKind::ComparisonPattern(same @ (Equal | NotEqual), operand) => {
                Compare(*same, self.lower_pattern_operand(operand, subject))
            }
            ExprKind::ComparisonPattern(sign, operand) => Compare(*sign, bound(self, operand)),
            ExprKind::OrMore(x) | ExprKind::Range(Some(x), None) => {
                Compare(AtLeast, bound(self, x))
            }
            ExprKind::Range(None, Some(high)) => Compare(AtMost, bound(self, high)),
            ExprKind::Range(Some(low), Some(high)) => Between(bound(self, low), bound(self, high)),
            ExprKind::Binary(first, tree::BinaryOperator::Or, second)
                if *subject != Type::Never =>
            {
                let [first, second] = [first, second].map(|part| self.snippet(part.span));
                let help = help!(
                    "Write {}.",
                    Fix::replace(ast.span, format!("{}, {second}", first.replace(" or ", ", ")))
                );
                let message = "alternatives are listed with commas here";
                self.has_unlowered_code = true;
                let found = error("bare-pattern", message, ast.span, "`or` joins conditions");
                Compare(Equal, self.emit_error(found.help(help)))
            }
            _ => {
                let values = self.lower_bare_pattern(ast, subject).into_iter();
                return values.map(|value| Compare(Equal, value)).collect();
            }
        }]
    }

    fn lower_pattern_operand(&mut self, ast: &'a Ast, subject: &Type) -> Expr {
        let value = self.lower_expr(ast, Expected::Hint(subject));
        self.coerce_pattern_operand(value, subject)
    }

    fn coerce_pattern_operand(&mut self, value: Expr, subject: &Type) -> Expr {
        let value = self.sum_pools(value);
        self.lint_bare_percentage(subject, &value);
        match common_type(subject, &value.ty)
            .filter(|shared| has_same_representation(subject, shared))
        {
            Some(shared) => self.coerce(value, &shared, "this pattern"),
            None if subject.is_number() => self.coerce(value, &Type::Number, "this pattern"),
            None => self.coerce(value, subject, "this pattern"),
        }
    }

    /// The values that a plain number, a word or the name of a constant list stands for.
    fn lower_bare_pattern(&mut self, ast: &'a Ast, subject: &Type) -> Vec<Expr> {
        let span = ast.span;
        if let Some(word) = name_of(ast).and_then(|name| self.resolve_word(subject, name, span)) {
            self.record_word(&word);
            return vec![word];
        }
        let value = self.lower_expr(ast, Expected::Hint(subject));
        let last_name = match &ast.kind {
            ExprKind::Field(_, name) => Some(name.text.as_str()),
            _ => name_of(ast),
        };
        let is_word = matches!(ast.kind, ExprKind::Word(_))
            || last_name.is_some_and(|name| self.resolve_word(&value.ty, name, span).is_some());
        match (constant_value(&value), item_type(&value.ty)) {
            _ if *subject == Type::Never || value.ty == Type::Never => vec![value],
            (Some(Value::List(members)), Some(ty))
                if last_name.is_some() && !is_coercible(&value.ty, subject) =>
            {
                if common_type(&with_pools_summed(ty), subject).is_none() {
                    let member = constant(Value::Nothing, ty.clone(), span);
                    return vec![self.coerce(member, subject, "each member")];
                }
                let member = |x: &Value| constant(x.clone(), ty.clone(), span);
                let members = members.iter().map(|x| member(x).with_origin(value.origin));
                members.map(|member| self.coerce_pattern_operand(member, subject)).collect()
            }
            (found, _) if is_literal(ast) || (is_word && found.is_some()) => {
                vec![self.coerce_pattern_operand(value, subject)]
            }
            _ => vec![self.emit_error(self.bare_variable_error(ast, &value, subject))],
        }
    }

    fn bare_variable_error(&self, ast: &Ast, value: &Expr, subject: &Type) -> Diagnostic {
        let text = self.snippet(ast.span);
        let compare = |sign| self.wrap_operand(ast.span, Precedence::Arithmetic, sign, "");
        let help = match &value.ty {
            _ if let Some(dashed) = DashedPair::new(ast) => self.dash_help(dashed, subject),
            Type::List(_) if !is_coercible(&value.ty, subject) => {
                "List the alternatives with commas, or name a `const` list of them.".into()
            }
            _ if matches!(subject, Type::Bool | Type::List(_) | Type::Record(_)) => {
                help!("Write {}.", compare("== "))
            }
            _ => help!(
                "Write {} for exactly that, or {} for that or more.",
                compare("== "),
                compare(">= ")
            ),
        };
        let message = format!("`{text}` alone does not say what matches it");
        error("bare-pattern", message, ast.span, "this needs a comparison").help(help)
    }
}

/// Whether this is a numeric literal, such as `-2` or `3/2`, or a boolean one.
fn is_literal(ast: &Ast) -> bool {
    let is_plain = |expr: &Ast| {
        let unsigned = if let ExprKind::Unary(_, inner) = &expr.kind { inner } else { expr };
        matches!(unsigned.kind, ExprKind::Int(_) | ExprKind::Number(_) | ExprKind::Bool(_))
    };
    match &ast.kind {
        ExprKind::Binary(numerator, tree::BinaryOperator::Divide, denominator) => {
            is_plain(numerator) && is_plain(denominator)
        }
        _ => is_plain(ast),
    }
}
