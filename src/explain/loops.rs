//! Explains loops as numbered rounds.

use super::Explainer;
use super::formatting::{format_value, is_scalar};
use super::statements::Sink;
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use crate::eval::trace::{Event, HEAD_ITERATIONS, Node, TAIL_ITERATIONS};
use crate::program::{ExprKind, Iterable, Origin};
use crate::source::Span;
use crate::source::limits::{format_count, format_thousands};

/// How the iterations of a loop are labelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    Rounds,
    /// For an `of` or a comprehension.
    Items,
}

impl Explainer<'_> {
    pub fn explain_loop(self, node: &Node, noun: Noun, steps: &mut Steps) {
        let first =
            node.children.iter().position(|child| matches!(child.event, Event::Iteration(_)));
        let (operands, iterations) = node.children.split_at(first.unwrap_or(node.children.len()));
        if matches!(node.kind(), Some(ExprKind::For { .. }))
            && operands.iter().any(|operand| operand.throw_count > 0)
        {
            steps.push(self.explain_for_header(node, operands));
        }
        let elided = node.iterations - iterations.len();
        for (position, round) in iterations.iter().enumerate() {
            if position == HEAD_ITERATIONS && elided > 0 {
                steps.push(noun.gap(elided, node.span()));
            }
            let number = 1 + position + if position < HEAD_ITERATIONS { 0 } else { elided };
            if let (Some(ExprKind::While { .. }), [last_test]) = (node.kind(), &round.children[..])
            {
                return steps.push(self.explain_condition("while", last_test));
            }
            let heading = self.heading_of(node, round, number, noun);
            steps.extend(round_step(heading, self.explain_round(node, round, noun), node.span()));
        }
    }

    /// `for x in 1..d6 [3]`
    fn explain_for_header(self, node: &Node, operands: &[Node]) -> ExplanationStep {
        let last = operands.last().map_or(node.span(), Node::span);
        let start = if node.origin() == Origin::For { node } else { &operands[0] }.span().start;
        self.quote(Span { start, ..last }, operands).into_step()
    }

    fn explain_round(self, node: &Node, round: &Node, noun: Noun) -> Steps {
        let mut inner = Vec::new();
        match (node.kind(), &round.children[..]) {
            (Some(ExprKind::While { .. }), [test, body]) => {
                inner.push(self.explain_condition("while", test));
                self.explain(body, Sink::Statement, &mut inner);
            }
            (Some(ExprKind::Repeat { .. }), [body, test]) => {
                self.explain(body, Sink::Statement, &mut inner);
                inner.push(self.explain_condition("until", test));
            }
            (Some(ExprKind::Of { .. }), [item]) => self.explain(item, Sink::Item, &mut inner),
            (_, [body]) if noun == Noun::Items => self.explain(body, Sink::Item, &mut inner),
            (_, [body]) => self.explain(body, Sink::Statement, &mut inner),
            _ => {}
        }
        inner
    }

    /// `turn 2` or `range = long` if the loop variable is named, else `round 2` or `#2`.
    fn heading_of(self, node: &Node, round: &Node, number: usize, noun: Noun) -> String {
        let (Some(ExprKind::For { local, iterable: over, .. }), Event::Iteration(Some(item))) =
            (node.kind(), &round.event)
        else {
            return noun.numbered(number);
        };
        let is_over_list = matches!(**over, Iterable::List(_));
        let Some(name) = self.local_name(*local).filter(|name| *name != "_" && is_scalar(item))
        else {
            return if is_over_list { Noun::Items } else { noun }.numbered(number);
        };
        let separator = if is_over_list || name.len() == 1 { " = " } else { " " };
        format!("{name}{separator}{}", format_value(item, &self.function.locals[local.0].ty))
    }
}

impl Noun {
    /// The indexes of the iterations that are elided, out of this many.
    pub fn elided_range(iterations: usize) -> std::ops::Range<usize> {
        HEAD_ITERATIONS..iterations.saturating_sub(TAIL_ITERATIONS)
    }

    pub fn numbered(self, number: usize) -> String {
        let number = format_thousands(number as u64);
        if self == Self::Rounds { format!("round {number}") } else { format!("#{number}") }
    }

    pub fn gap(self, elided: usize, span: Span) -> ExplanationStep {
        let noun = if self == Self::Rounds { "round" } else { "item" };
        ExplanationStep::gap(&format!("{} left out", format_count(elided, noun)), span)
    }
}

/// A round of one step is merged into that step's line, and an empty round is omitted.
pub fn round_step(heading: String, mut steps: Steps, span: Span) -> Option<ExplanationStep> {
    let round = ExplanationStep::new(StepKind::Round, vec![StepPart::text(&heading)], span);
    match &steps[..] {
        [] => None,
        [only] if matches!(only.kind, StepKind::Line | StepKind::Row) => {
            Some(steps.pop()?.with_prefix(&format!("{heading}: ")))
        }
        _ => Some(round.with_children(steps)),
    }
}
