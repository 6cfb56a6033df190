//! Explains the conditions of an `if` or a `match`, and the branch that was taken.

use super::Explainer;
use super::interpolation::Interpolator;
use super::pools::PoolUsage;
use super::statements::Sink;
use super::step::{StepPart, Steps};
use crate::eval::trace::Node;
use crate::program::{Expr, ExprKind, Origin, Value};
use crate::source::Span;

impl Explainer<'_> {
    pub fn explain_if(self, node: &Node, sink: Sink, steps: &mut Steps) {
        let (tried, taken) = node.as_conditional();
        if !taken.is_some_and(|taken| self.is_negligible(node, tried, taken)) {
            steps.extend(tried.iter().map(|test| self.explain_condition("if", test)));
        }
        taken.into_iter().for_each(|body| self.explain(body, sink, steps));
    }

    /// Whether the conditions are special cases that were all false. Like a modifier that does not
    /// apply, they are omitted, unless they depend on dice.
    fn is_negligible(self, choice: &Node, tried: &[Node], taken: &Node) -> bool {
        let Some(ExprKind::If { branches, .. }) = choice.kind() else { return false };
        let is_fail = |(_, body): &(Expr, Expr)| matches!(body.kind, ExprKind::Fail(..));
        let is_tainted = |test| self.taint.is_some_and(|taint| taint.is_tainted(test));
        let does_nothing = taken.is_statement() && taken.children.is_empty();
        if tried.iter().any(|test| test.throw_count > 0 || test.value != Some(Value::Bool(false))) {
            false
        } else if tried.iter().any(is_tainted) {
            // A boolean variable's own step has already shown its value.
            does_nothing && (branches.iter().all(is_fail) || tried.iter().all(Node::is_access))
        } else {
            does_nothing || taken.throw_count > 0
        }
    }

    /// `match d6 [5]: case 5+`, and then the arm.
    pub fn explain_match(self, node: &Node, header: Span, sink: Sink, steps: &mut Steps) {
        let mut tests = Vec::new();
        let arm = node.selected_arm(&mut tests);
        let mut step = self.quote(header, tests).into_step();
        if let Some((_, keys)) = arm {
            let key = keys.first().map(|key| self.excerpt(*key)).filter(|key| key != "_");
            let is_shown = |key: &String| {
                step.parts.get(1..).unwrap_or_default()
                    == [StepPart::Value(key.clone()), StepPart::text(")")]
            };
            if !key.as_ref().is_some_and(is_shown) {
                let case = key.map_or("any other case".into(), |key| format!("case {key}"));
                step.append([StepPart::text(": "), StepPart::Result(case)]);
            }
        }
        steps.push(step);
        arm.into_iter().for_each(|(arm, _)| self.explain(arm, sink, steps));
    }
}

impl<'a> Interpolator<'a> {
    /// An inline `if` is replaced by the branch taken. Its conditions become child steps, unless a
    /// single boolean variable selected a literal: `+ 2 (officer)`.
    pub fn interpolate_if(&mut self, node: &'a Node<'a>, usage: PoolUsage) {
        let (explainer, (tried, taken)) = (self.explainer, node.as_conditional());
        let is_quotable = |branch: &&Node| {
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
                let literal = StepPart::Text(format!("{} ", explainer.excerpt(branch.span())));
                self.line.replace(whole, vec![literal, reason]);
            }
            _ => {
                let conditions = tried.iter().map(|test| explainer.explain_condition("if", test));
                self.line.details.extend(conditions);
                self.line.remove(Span { end: branch.span().start, ..whole });
                self.interpolate_used(taken, usage);
                self.line.remove(Span { start: branch.span().end, ..whole });
            }
        }
    }
}
