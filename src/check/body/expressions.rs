//! Dispatches on the kind of an expression.

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{left_spine, path_of};
use crate::check::ir_builders::{boolean, constant, constant_value, int};
use crate::check::messages::error;
use crate::program::{Expr, FunctionKind, Origin, Type, Value};
use crate::source::{Diagnostic, Span, stack};
use crate::syntax::tree::{Expr as Ast, ExprKind::*};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_expr(&mut self, expr: &'a Ast, expected: Expected) -> Expr {
        if stack::overflows(1, expr.span) || self.definitions.cancellation.is_requested() {
            self.has_unparsed_code = true;
            return self.error_expr(expr.span);
        }
        let reported = self.diagnostics.len();
        let mut value = stack::with_levels(5, || self.lower_expr_kind(expr, expected));
        value.origin = self.origin_of(expr, &value);
        self.record_semantic_info(expr, &value, expected);
        if value.ty != Type::Nothing || matches!(expected, Expected::Statement) {
            return value;
        }
        // An erroneous assignment may have been meant as an expression with a value.
        let already_reported = match &expr.kind {
            Assign { value, .. } => {
                matches!(value.kind, Error)
                    || self.diagnostics[reported..].iter().any(Diagnostic::is_error)
            }
            _ => false,
        };
        if !already_reported {
            self.report(self.no_value_error(expr));
        }
        self.poison(value)
    }

    pub fn lower_condition(&mut self, expr: &'a Ast) -> Expr {
        self.lower_expr_as(expr, &Type::Bool, "a condition")
    }

    pub fn lower_int(&mut self, expr: &'a Ast, what: &str) -> Expr {
        self.lower_expr_as(expr, &Type::INT, what)
    }

    fn lower_expr_kind(&mut self, expr: &'a Ast, expected: Expected) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Int(number) => int(*number, span),
            Number(number) => constant(Value::number(*number), Type::Number, span),
            Bool(is_yes) => boolean(*is_yes, span),
            Name(name) => self.lower_name(name, span, expected),
            Word(word) => self.lower_word(word, span, expected),
            Parenthesised(inner) => self.lower_expr(inner, expected),
            List(items) | Names(items) => self.lower_list(items, span, expected),
            Comprehension { item, generators, condition } => {
                self.lower_comprehension(item, generators, condition.as_deref(), span, expected)
            }
            Record(fields) => self.lower_record(fields, span, expected),
            With(record, changes) => self.lower_record_update(record, changes, span, expected),
            Field(owner, name) => self.lower_field(owner, name, span, expected),
            Index(list, index) => self.lower_index(list, index, span),
            Call(callee, args) => self.lower_call(callee, args, span, expected),
            Dice { count, die } => self.lower_dice(count.as_deref(), die, span, expected),
            Of(count, item) => self.lower_of(count, item, span, expected),
            Unary(operator, operand) => self.lower_unary(*operator, operand, span),
            Binary(..) if let Some(error) = self.report_options_as_label(expr) => error,
            Binary(left, sign, right) => self.lower_binary(left, *sign, right, span, expected),
            OrMore(target) => Expr { span, ..self.lower_int(target, "a target") },
            Range(Some(first), Some(last)) => self.lower_range(first, last, span),
            Range(..) | ComparisonPattern(..) | Wildcard => {
                let message =
                    format!("`{}` is a pattern, and a value is needed", self.snippet(span));
                self.emit_error(error("misplaced-pattern", message, span, "not one value").help(
                    "Give a single value. Patterns stand in `.count(…)` and its like, in a \
                     `match`, and among a table's keys.",
                ))
            }

            If { .. } => self.lower_if_chain(expr, expected),
            Match { subjects, arms, .. } => self.lower_match(subjects, arms, span, expected),
            Block(statements) => self.lower_block(statements, span, expected),
            Assign { target, operator, value } => {
                self.lower_assignment(target, *operator, value, span)
            }
            For { name, iterable, body } => self
                .lower_for(name, iterable, span, |this| this.lower_expr(body, Expected::Statement)),
            While { condition, body } => self.lower_while(condition, body, span),
            Repeat { body, until } => self.lower_repeat(body, until, span),
            Return(value) => self.lower_return(value, span),
            Fail(pieces) => self.lower_fail(pieces, span),
            Say(pieces) => self.lower_say(pieces, span),

            Decision(decision) => self.lower_decision(decision, span, expected),
            Secretly(block) => self.lower_secretly(block, span),
            Goal(_) => self.report_misplaced_goal(span),

            LoadDice(entries) => self.lower_loaded_dice(entries, span),
            Expect(expectation) => self.lower_expect(expectation, span),
            Snapshot(question) => self.lower_snapshot(question, span),
            Error => {
                self.has_unparsed_code = true;
                self.error_expr(span)
            }
        }
    }

    /// The origin of `value`, which `ast` was lowered to.
    fn origin_of(&self, ast: &Ast, value: &Expr) -> Origin {
        let is_int = |expr: &Ast| matches!(expr.kind, Int(_));
        match &ast.kind {
            // Brackets and braces around one expression leave no instruction.
            _ if value.span != ast.span => value.origin,
            If { .. } => Origin::If,
            Match { header_end: end, .. } => {
                Origin::Match { header: Span { end: *end, ..ast.span } }
            }
            For { .. } => Origin::For,

            _ if constant_value(value).is_none() => value.origin,
            Int(_) => Origin::Literal,
            Unary(_, unsigned) if is_int(unsigned) => Origin::Literal,
            // `yes` and `no` are shown as words are, and `true` and `false` as numbers are.
            Bool(_) if matches!(self.snippet(ast.span), "yes" | "no") => Origin::Name,
            Word(_) => Origin::Name,
            _ if path_of(ast).is_some() => Origin::Name,
            Field(owner, _) if matches!(owner.kind, Word(_)) => Origin::Name,
            _ => Origin::Plain,
        }
    }

    fn no_value_error(&self, expr: &Ast) -> Diagnostic {
        let (label, help) = match &expr.kind {
            Assign { target, .. } => {
                let name = self.snippet(left_spine(target).last().unwrap_or(target).span);
                let mut help = format!("Follow it with the value, as in `{name}`.");
                if self.spec.kind == FunctionKind::Rule
                    && self.lookup_local(name).is_some_and(|local| local.0 < self.parameter_count)
                {
                    let rule = &self.spec.name;
                    help += &format!(
                        " A rule changes only its own copy, so use it as `{name} = {rule}(…)`."
                    );
                }
                ("this only sets a name", help)
            }
            Block(_) => ("this is empty", "Write the value between the braces.".into()),
            Say(_) => (
                "this only tells the story",
                "Put the `say` before the value, which comes last.".into(),
            ),
            Secretly(_) => ("this only sets two names", "Follow it with what they lead to.".into()),
            _ => ("a loop has no value", "Follow the loop with the value that it led to.".into()),
        };
        error("no-value", "a value is needed here, and this gives none", expr.span, label)
            .help(help)
    }
}
