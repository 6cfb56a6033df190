//! `if` and `match`.

use super::cases::{RowKeys, lower_first_match};
use super::{BodyChecker, Expected};
use crate::check::ir_builders::{choose, nothing, sequence};
use crate::check::messages::{error, format_count};
use crate::program::{Expr, Pattern, PatternTest, Type};
use crate::source::Span;
use crate::syntax::tree::{Arm, Expr as Ast, ExprKind};

/// What is expected of each branch of one conditional.
struct BranchContext<'t> {
    expected: Expected<'t>,
    /// The hint that resolves their enum words: the expected type, or one inferred from them.
    shared_type: Option<Type>,
}

impl<'a> BodyChecker<'_, 'a> {
    /// An `if`, with every `else if` that follows it.
    pub fn lower_if_chain(&mut self, chain: &'a Ast, expected: Expected) -> Expr {
        let mut context = self.branch_context([chain], expected);
        let (mut conditions, mut bodies, mut link) = (Vec::new(), Vec::new(), chain);
        let last = loop {
            let ExprKind::If { condition, then, otherwise } = &link.kind else {
                break self.lower_branch(link, &mut context);
            };
            conditions.push(self.lower_condition(condition));
            bodies.push(self.lower_branch(then, &mut context));
            match otherwise {
                Some(otherwise) => link = otherwise,
                None => break self.lower_missing_else(link, expected, &bodies),
            }
        };
        bodies.push(last);
        let (mut bodies, ty) = self.unify_branches(bodies, expected);
        let otherwise = bodies.pop().unwrap_or_else(|| nothing(chain.span));
        choose(conditions.into_iter().zip(bodies).collect(), otherwise, ty, chain.span)
    }

    fn lower_missing_else(&mut self, link: &Ast, expected: Expected, bodies: &[Expr]) -> Expr {
        let end = Span { start: link.span.end, ..link.span };
        let outcomes =
            self.outcome_enum.as_ref().filter(|outcomes| expected.ty() == Some(outcomes));
        if let Some(none) = outcomes.and_then(|outcomes| self.resolve_word(outcomes, "none", end)) {
            return none;
        }
        if matches!(expected, Expected::Statement) {
            return nothing(end);
        }
        if self.has_errors && bodies.iter().all(|body| body.ty == Type::Never) {
            return self.error_expr(end);
        }
        let message = "this `if` has no value when its condition does not hold";
        let diagnostic = error("missing-else", message, link.span, "its value is used");
        self.emit_error(diagnostic.help("Add `else` and the value for that case."))
    }

    fn branch_context<'t>(
        &mut self,
        branches: impl IntoIterator<Item = &'a Ast>,
        expected: Expected<'t>,
    ) -> BranchContext<'t> {
        match expected {
            Expected::Statement => BranchContext { expected, shared_type: None },
            _ => BranchContext { expected, shared_type: self.branch_hint(branches, expected) },
        }
    }

    fn lower_branch(&mut self, ast: &'a Ast, context: &mut BranchContext) -> Expr {
        if matches!(context.expected, Expected::Statement) {
            return self.lower_expr(ast, Expected::Statement);
        }
        let before = context.shared_type.clone();
        let value = self.lower_sibling(ast, &mut context.shared_type);
        self.lint_shadowed_word(ast, Expected::of(before.as_ref()));
        value
    }

    fn unify_branches(&mut self, bodies: Vec<Expr>, expected: Expected) -> (Vec<Expr>, Type) {
        if !matches!(expected, Expected::Statement) {
            return self.unify(bodies, "branches");
        }
        let falls_through = bodies.iter().any(|body| body.ty != Type::Never);
        (bodies, if falls_through { Type::Nothing } else { Type::Never })
    }

    pub fn lower_match(
        &mut self,
        subject_asts: &'a [Ast],
        arms: &'a [Arm],
        span: Span,
        expected: Expected,
    ) -> Expr {
        let subjects: Vec<_> =
            subject_asts.iter().map(|subject| self.lower_subject(subject)).collect();
        let types: Vec<_> = subjects.iter().map(|subject| subject.ty.clone()).collect();
        let mut context = self.branch_context(arms.iter().map(|arm| &arm.body), expected);
        let each = arms.iter().map(|arm| {
            (self.lower_arm_keys(arm, &types), self.lower_branch(&arm.body, &mut context))
        });
        let (rows, bodies): (Vec<_>, Vec<_>) = each.unzip();

        let subjects_span =
            subject_asts.iter().map(|subject| subject.span).reduce(Span::to).unwrap_or(span);
        self.check_rows(None, &subjects, &rows, subjects_span);
        let (bodies, ty) = self.unify_branches(bodies, expected);
        let may_change = subjects.len() > 1 || !rows.iter().all(RowKeys::is_constant);
        let spill = if may_change { Self::spill } else { Self::spill_unless_local };
        let mut statements = Vec::new();
        let subjects: Vec<_> =
            subjects.into_iter().map(|x| spill(self, x, &mut statements)).collect();
        sequence(statements, lower_first_match(&subjects, rows, bodies, ty, span), span)
    }

    pub fn lower_subject(&mut self, ast: &'a Ast) -> Expr {
        let value = self.lower_expr(ast, Expected::Any);
        self.sum_pools(value)
    }

    fn lower_arm_keys(&mut self, arm: &'a Arm, types: &[Type]) -> RowKeys {
        let pattern_spans = arm.cases.iter().flatten().flatten().map(|pattern| pattern.span);
        let span = pattern_spans.reduce(Span::to).unwrap_or(arm.span);
        let alternatives = match types {
            [only] if arm.cases.iter().all(|case| case.len() == 1) => {
                vec![vec![self.lower_pattern(arm.cases.iter().flatten().flatten(), only)]]
            }
            _ => arm.cases.iter().map(|case| self.arm_case(case, types, span)).collect(),
        };
        let guard = arm.guard.as_ref().map(|guard| self.lower_condition(guard));
        RowKeys { alternatives, guard, display_spans: vec![arm.head], span: arm.head, column: None }
    }

    fn arm_case(&mut self, case: &'a [Vec<Ast>], types: &[Type], span: Span) -> Vec<Pattern<Expr>> {
        if case.len() == types.len() {
            return case.iter().zip(types).map(|(each, ty)| self.lower_pattern(each, ty)).collect();
        }
        let mut kinds = case.iter().flatten().map(|pattern| &pattern.kind);
        let filler = match (kinds.next(), kinds.next()) {
            (Some(ExprKind::Wildcard), None) => Pattern(vec![PatternTest::Wildcard]),
            (Some(ExprKind::Error), _) => Pattern::equal_to(self.error_expr(span)),
            _ => {
                let (given, wanted) =
                    (format_count(case.len(), "pattern"), format_count(types.len(), "value"));
                let message = format!("this arm has {given}, but the `match` looks at {wanted}");
                let help = match types.len() {
                    1 => "For alternatives, leave the brackets out.",
                    _ => "Give one for each in brackets, with `_` where anything will do.",
                };
                let diagnostic = error("arm-width", message, span, given).help(help);
                Pattern::equal_to(self.emit_error(diagnostic))
            }
        };
        vec![filler; types.len()]
    }
}
