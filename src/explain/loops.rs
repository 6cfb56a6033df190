//! Explains loops as numbered rounds.

use super::Explainer;
use super::formatting::{append_parts, format_value, is_scalar};
use super::statements::Destination;
use super::step::{ExplanationStep, StepKind, StepPart};
use crate::eval::trace::{HEAD_ITERATIONS, TAIL_ITERATIONS, TraceEvent, TraceNode};
use crate::program::{ExprKind, Iterable, Origin};
use crate::source::Span;
use crate::source::limits::{format_count, format_thousands};

/// How the iterations of a loop are labelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationLabel {
    Rounds,
    /// For an `of` or a comprehension.
    Items,
}

impl Explainer<'_> {
    pub(super) fn explain_loop(
        self,
        node: &TraceNode,
        label: IterationLabel,
        steps: &mut Vec<ExplanationStep>,
    ) {
        let first =
            node.children.iter().position(|child| matches!(child.event, TraceEvent::Iteration(_)));
        let (operands, iterations) = node.children.split_at(first.unwrap_or(node.children.len()));
        if matches!(node.kind(), Some(ExprKind::For { .. }))
            && operands.iter().any(|operand| operand.throw_count > 0)
        {
            steps.push(self.explain_for_header(node, operands));
        }
        let elided = node.iterations - iterations.len();
        for (position, iteration) in iterations.iter().enumerate() {
            if position == HEAD_ITERATIONS && elided > 0 {
                steps.push(label.gap(elided, node.span()));
            }
            let number = 1 + position + if position < HEAD_ITERATIONS { 0 } else { elided };
            self.explain_iteration(node, iteration, number, label, steps);
        }
    }

    /// `for x in 1..d6 [3]`
    fn explain_for_header(self, node: &TraceNode, operands: &[TraceNode]) -> ExplanationStep {
        let last = operands.last().map_or(node.span(), TraceNode::span);
        let start = if node.origin() == Origin::For { node } else { &operands[0] }.span().start;
        self.quote(Span { start, ..last }, operands).into_step()
    }

    fn explain_iteration(
        self,
        node: &TraceNode,
        iteration: &TraceNode,
        number: usize,
        label: IterationLabel,
        steps: &mut Vec<ExplanationStep>,
    ) {
        let mut inner = Vec::new();
        match (node.kind(), &iteration.children[..]) {
            (Some(ExprKind::While { .. }), [last_test]) => {
                return steps.push(self.explain_condition("while", last_test));
            }
            (Some(ExprKind::While { .. }), [test, body]) => {
                inner.push(self.explain_condition("while", test));
                self.explain(body, Destination::Statement, &mut inner);
            }
            (Some(ExprKind::Repeat { .. }), [body, test]) => {
                self.explain(body, Destination::Statement, &mut inner);
                inner.push(self.explain_condition("until", test));
            }
            (Some(ExprKind::Of { .. }), [item]) => {
                self.explain(item, Destination::Item, &mut inner)
            }
            (_, [body]) if label == IterationLabel::Items => {
                self.explain(body, Destination::Item, &mut inner)
            }
            (_, [body]) => self.explain(body, Destination::Statement, &mut inner),
            _ => {}
        }
        let heading = self.iteration_heading(node, iteration, number, label);
        steps.extend(round_step(vec![heading], inner, node.span()));
    }

    /// `turn 2` or `range = long` if the loop variable is named, else `round 2` or `#2`.
    fn iteration_heading(
        self,
        node: &TraceNode,
        iteration: &TraceNode,
        number: usize,
        label: IterationLabel,
    ) -> StepPart {
        let (Some(ExprKind::For { local, iterable: over, .. }), TraceEvent::Iteration(Some(item))) =
            (node.kind(), &iteration.event)
        else {
            return label.numbered(number);
        };
        let is_over_list = matches!(**over, Iterable::List(_));
        let Some(name) = self.local_name(*local).filter(|name| *name != "_" && is_scalar(item))
        else {
            return if is_over_list { IterationLabel::Items } else { label }.numbered(number);
        };
        let separator = if is_over_list || name.len() == 1 { " = " } else { " " };
        StepPart::Text(format!(
            "{name}{separator}{}",
            format_value(item, &self.function.locals[local.0].ty)
        ))
    }
}

impl IterationLabel {
    /// The indexes of the iterations that are elided, out of this many.
    pub fn elided_range(iterations: usize) -> std::ops::Range<usize> {
        HEAD_ITERATIONS..iterations.saturating_sub(TAIL_ITERATIONS)
    }

    pub fn numbered(self, number: usize) -> StepPart {
        let number = format_thousands(number as u64);
        StepPart::Text(if self == Self::Rounds {
            format!("round {number}")
        } else {
            format!("#{number}")
        })
    }

    pub fn gap(self, elided: usize, span: Span) -> ExplanationStep {
        let noun = if self == Self::Rounds { "round" } else { "item" };
        ExplanationStep::gap(&format!("{} left out", format_count(elided, noun)), span)
    }
}

/// A round of one step is merged into that step's line, and an empty round is omitted.
pub fn round_step(
    mut heading: Vec<StepPart>,
    mut steps: Vec<ExplanationStep>,
    span: Span,
) -> Option<ExplanationStep> {
    match &mut steps[..] {
        [] => None,
        [only] if matches!(only.kind, StepKind::Line | StepKind::Row) => {
            append_parts(&mut heading, [StepPart::text(": ")]);
            append_parts(&mut heading, std::mem::take(&mut only.parts));
            only.parts = heading;
            steps.pop()
        }
        _ => Some(ExplanationStep::new(StepKind::Round, heading, span).with_children(steps)),
    }
}
