//! Explains the conditions of an `if` or a `match`, and the branch that was taken.

use super::Explainer;
use super::formatting::{append_parts, to_single_line};
use super::interpolation::Interpolator;
use super::pools::PoolUsage;
use super::statements::Destination;
use super::step::{ExplanationStep, StepPart};
use crate::eval::trace::TraceNode;
use crate::program::{Expr, ExprKind, Origin, Value};
use crate::source::Span;

impl Explainer<'_> {
    pub(super) fn explain_if(
        self,
        node: &TraceNode,
        dest: Destination,
        steps: &mut Vec<ExplanationStep>,
    ) {
        let (tried, taken) = node.as_conditional();
        if !taken.is_some_and(|taken| self.is_negligible(node, tried, taken)) {
            steps.extend(tried.iter().map(|test| self.explain_condition("if", test)));
        }
        taken.into_iter().for_each(|body| self.explain(body, dest, steps));
    }

    /// Whether the conditions are special cases that were all false. Like a modifier that does not
    /// apply, they are omitted, unless they depend on dice.
    fn is_negligible(self, choice: &TraceNode, tried: &[TraceNode], taken: &TraceNode) -> bool {
        let Some(ExprKind::If { branches, .. }) = choice.kind() else { return false };
        let is_fail = |(_, body): &(Expr, Expr)| matches!(body.kind, ExprKind::Fail(..));
        let is_tainted = |test| self.taint.is_some_and(|taint| taint.is_tainted(test));
        let does_nothing = taken.is_statement() && taken.children.is_empty();
        if tried.iter().any(|test| test.throw_count > 0 || test.value != Some(Value::Bool(false))) {
            false
        } else if tried.iter().any(is_tainted) {
            // A boolean variable's own step has already shown its value.
            does_nothing && (branches.iter().all(is_fail) || tried.iter().all(TraceNode::is_access))
        } else {
            does_nothing || taken.throw_count > 0
        }
    }

    /// `match d6 [5]: case 5+`, and then the arm.
    pub(super) fn explain_match(
        self,
        node: &TraceNode,
        header: Span,
        dest: Destination,
        steps: &mut Vec<ExplanationStep>,
    ) {
        let mut tests = Vec::new();
        let arm = node.selected_arm(&mut tests);
        let mut step = self.quote(header, tests).into_step();
        if let Some((_, keys)) = arm {
            let case = match keys.first().map(|keys| self.sources.text(*keys)) {
                None | Some("_") => Some("any other case".into()),
                Some(key)
                    if step.parts.get(1..)
                        == Some(&[StepPart::Value(key.into()), StepPart::text(")")]) =>
                {
                    None
                }
                Some(keys) => Some(format!("case {}", to_single_line(keys))),
            };
            if let Some(case) = case {
                append_parts(&mut step.parts, [StepPart::text(": "), StepPart::Result(case)]);
            }
        }
        steps.push(step);
        arm.into_iter().for_each(|(arm, _)| self.explain(arm, dest, steps));
    }
}

impl<'a> Interpolator<'a> {
    /// An inline `if` is replaced by the branch taken. Its conditions become child steps, unless a
    /// single boolean variable selected a literal: `+ 2 (officer)`.
    pub(super) fn interpolate_if(&mut self, node: &'a TraceNode<'a>, usage: PoolUsage) {
        let (explainer, (tried, taken)) = (self.explainer, node.as_conditional());
        let is_quotable = |branch: &&TraceNode| {
            let core = branch.core();
            self.line.contains(node.span())
                && node.span().contains(core.span())
                && core.value.is_some()
                && !explainer.text(core).is_empty()
                && (!core.is_compound() || core.origin() == Origin::If)
        };
        let Some(taken) = taken.filter(is_quotable) else {
            self.interpolate_operands(node, usage);
            return self.annotate_value(node);
        };
        let branch = taken.core();
        let is_one_term = branch.is_access() || branch.is_dice() || branch.is_call();
        let whole = if is_one_term { self.line.with_brackets(node.span()) } else { node.span() };
        match tried {
            [flag] if branch.is_literal() && flag.throw_count == 0 && flag.is_access() => {
                let not = if flag.value == Some(Value::Bool(true)) { "" } else { "not " };
                let reason = StepPart::Aside(format!("{not}{}", explainer.access_path(flag)));
                let literal =
                    StepPart::Text(format!("{} ", to_single_line(explainer.text(branch))));
                self.line.replace(whole, vec![literal, reason]);
            }
            _ => {
                self.line
                    .details
                    .extend(tried.iter().map(|test| explainer.explain_condition("if", test)));
                self.line.remove(Span { end: branch.span().start, ..whole });
                self.interpolate_with_usage(taken, usage);
                self.line.remove(Span { start: branch.span().end, ..whole });
            }
        }
    }
}
