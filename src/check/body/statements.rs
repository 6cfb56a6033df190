//! Blocks, loops and function exits: the result and `return`.

use super::cases::unreachable_expr;
use super::{BodyChecker, Expected, TypeConstraint};
use crate::check::ast_queries::{TailExprs, strip_brackets};
use crate::check::ir_builders::{constant_value, nothing, sequence};
use crate::check::messages::error;
use crate::check::types::has_same_representation;
use crate::program::{Expr, ExprKind, FunctionKind, Iterable, Type, Value};
use crate::source::Span;
use crate::syntax::tree::{self, Expr as Ast, Name};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_rule(&mut self, ast: &'a Ast) -> Expr {
        self.prescan([ast]);
        self.infer_result_enum(ast);
        let hint = self.result_hint();
        if let tree::ExprKind::Block(statements) = &ast.kind
            && let Some(play) = self.take_goal(statements)
        {
            return self.lower_block(play, ast.span, Expected::of(hint.as_ref()));
        }
        self.lower_expr(ast, Expected::of(hint.as_ref()))
    }

    /// Lets the enum words in one result resolve those in the others.
    pub fn infer_result_enum(&mut self, last: &'a Ast) {
        if self.spec.declared_result.is_none() && !self.return_values.is_empty() {
            let results = TailExprs::of(self.return_values.iter().copied().chain([last]));
            self.result_enum = self.sibling_hint(&results.values, Expected::Any);
        }
    }

    pub fn result_hint(&self) -> Option<Type> {
        let so_far = Some(&self.inferred.result.ty).filter(|ty| matches!(ty, Type::Enum(_)));
        let so_far = so_far.filter(|_| !self.return_values.is_empty());
        self.spec.declared_result.as_ref().or(self.result_enum.as_ref()).or(so_far).cloned()
    }

    /// Coerces `value` to the declared result type, or joins it into the inferred one.
    pub fn coerce_result(&mut self, value: Expr) -> Expr {
        // A goal sees the same result whatever is asked.
        let is_summed = self.spec.sums_result && self.goal.is_none();
        let value = if is_summed { self.sum_pools(value) } else { value };
        let what = format!("the result of `{}`", self.spec.name);
        if let Some(declared) = &self.spec.declared_result {
            if matches!(declared, Type::Pool(_)) {
                let source = self.pool_info(&value);
                self.inferred.result.pool = self.inferred.result.pool.with_source(source);
            }
            return self.coerce(value, declared, &what);
        }
        let Some(joined) = self.inferred.result.join(&self.value_info(&value)) else {
            let first = self.inferred.first_result_at.unwrap_or(self.spec.span);
            self.has_mixed_results = true;
            self.report(self.type_clash("results", &value, &self.inferred.result.ty, first));
            return self.poison(value);
        };
        if !has_same_representation(&self.inferred.result.ty, &joined.ty) {
            self.widened_at = Some(value.span);
        }
        if value.ty != Type::Never {
            self.inferred.first_result_at.get_or_insert(value.span);
        }
        self.inferred.result = joined.clone();
        self.coerce(value, &joined.ty, &what)
    }

    pub fn lower_return(&mut self, value: &'a Ast, span: Span) -> Expr {
        let may_return = matches!(self.spec.kind, FunctionKind::Rule | FunctionKind::Script);
        if !may_return || self.names.value_context.is_some() {
            let message = match self.names.value_context {
                Some((_, what)) => format!("{what} can only give a value, and cannot `return`"),
                None => "`return` stands only in a rule or a script".into(),
            };
            let diagnostic =
                error("misplaced-return", message, span, "there is nothing to leave here");
            return self
                .emit_error(diagnostic.help("Leave `return` out, and give just the value."));
        }
        let hint = self.result_hint();
        let value = self.lower_expr(value, Expected::of(hint.as_ref()));
        Expr::new(ExprKind::Return(Box::new(self.coerce_result(value))), Type::Never, span)
    }

    pub fn lower_block(&mut self, ast: &'a [Ast], span: Span, expected: Expected) -> Expr {
        let Some((last, others)) = ast.split_last() else { return nothing(span) };
        let statements = others.iter().map(|x| self.lower_expr(x, Expected::Statement)).collect();
        sequence(statements, self.lower_expr(last, expected), span)
    }

    /// A `for`, as a statement or in a comprehension. `body` is checked with the name in scope.
    pub fn lower_for(
        &mut self,
        name: &'a Name,
        over: &'a Ast,
        span: Span,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let (over, item) = match &strip_brackets(over).kind {
            tree::ExprKind::Range(Some(first), Some(last)) => {
                let ([first, last], item) = self.lower_range_ends(first, last);
                (Iterable::Range(first, last), item)
            }
            _ => {
                let list = self.lower_expr(over, Expected::Any);
                let item = self.require_list(&list, "walked").unwrap_or(Type::Never);
                (Iterable::List(list), item)
            }
        };
        let shadowed = self.names.get(&name.text);
        let local = match name.text.as_str() {
            "_" => self.new_temporary(item, name.span),
            text => self.declare_local(text, name.span, item, TypeConstraint::SameBaseType),
        };
        let body = Box::new(self.in_loop(body));
        self.names.restore(&name.text, shadowed);
        Expr::new(ExprKind::For { local, iterable: Box::new(over), body }, Type::Nothing, span)
    }

    pub fn lower_while(&mut self, condition: &'a Ast, body: &'a Ast, span: Span) -> Expr {
        let is_infinite = matches!(condition.kind, tree::ExprKind::Bool(true));
        let (condition, body) = self.in_loop(|this| {
            (this.lower_condition(condition), this.lower_expr(body, Expected::Statement))
        });
        let kind = ExprKind::While { condition: Box::new(condition), body: Box::new(body) };
        build_loop(kind, is_infinite, span)
    }

    pub fn lower_repeat(&mut self, body: &'a Ast, until: &'a Ast, span: Span) -> Expr {
        let is_literal = matches!(until.kind, tree::ExprKind::Bool(_));
        let (body, until) = self.in_loop(|this| {
            (this.lower_expr(body, Expected::Statement), this.lower_condition(until))
        });
        let is_infinite = is_literal && constant_value(&until) == Some(&Value::Bool(false));
        let kind = ExprKind::Repeat { body: Box::new(body), until: Box::new(until) };
        build_loop(kind, is_infinite, span)
    }

    fn in_loop<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.loop_depth += 1;
        let result = check(self);
        self.loop_depth -= 1;
        result
    }
}

/// An infinite loop diverges, so it needs no value after it.
fn build_loop(kind: ExprKind, is_infinite: bool, span: Span) -> Expr {
    let loop_expr = Expr::new(kind, Type::Nothing, span);
    if is_infinite { sequence(vec![loop_expr], unreachable_expr(span), span) } else { loop_expr }
}
