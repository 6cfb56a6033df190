//! A span of source text, with pending edits and child steps, from which one step is built.

use super::formatting::{is_identifier_char, one_line_after};
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use crate::source::{Sources, Span};

/// A line is truncated after this many edits.
const MAX_EDITS: usize = 60;

pub struct QuotedLine<'a> {
    sources: &'a Sources,
    span: Span,
    edits: Vec<(Span, Vec<StepPart>)>,
    pub details: Steps,
    /// Whether a single detail is replaced by its children, because the line already names it.
    pub inline_single_detail: bool,
}

impl<'a> QuotedLine<'a> {
    pub fn new(sources: &'a Sources, span: Span) -> Self {
        Self { sources, span, edits: Vec::new(), details: Vec::new(), inline_single_detail: false }
    }

    pub fn contains(&self, span: Span) -> bool {
        self.span.contains(span)
    }

    /// Ignores a span outside the quoted text, such as a parameter's default.
    pub fn replace(&mut self, span: Span, parts: Vec<StepPart>) {
        if self.contains(span) && !parts.is_empty() {
            self.edits.push((span, parts));
        }
    }

    pub fn remove(&mut self, span: Span) {
        self.replace(span, vec![StepPart::text("")]);
    }

    pub fn insert_after(&mut self, span: Span, parts: Vec<StepPart>) {
        if self.contains(span) {
            self.replace(Span { start: span.end, ..span }, parts);
        }
    }

    pub fn text_before(&self, span: Span) -> &'a str {
        self.sources.text(Span { end: span.start, ..self.span })
    }

    pub fn text_after(&self, span: Span) -> &'a str {
        self.sources.text(Span { start: span.end, ..self.span })
    }

    /// The span, with any brackets that were put around just it.
    pub fn with_brackets(&self, span: Span) -> Span {
        let (before, after) = (self.text_before(span), self.text_after(span));
        let opens =
            before.strip_suffix('(').is_some_and(|before| !before.ends_with(is_identifier_char));
        let wider = Span { start: span.start.saturating_sub(1), end: span.end + 1, ..span };
        if opens && after.starts_with(')') { wider } else { span }
    }

    pub fn into_step(mut self) -> ExplanationStep {
        let text = |start, end| {
            let before = self.sources.text(Span { end: start, ..self.span });
            StepPart::Text(one_line_after(
                before,
                self.sources.text(Span { start, end, ..self.span }),
            ))
        };
        // A `match` reads its subject once for each arm, but it is interpolated only once.
        let is_thrown =
            |parts: &[StepPart]| parts.iter().any(|part| matches!(part, StepPart::Dice(_)));
        self.edits.sort_by_cached_key(|(span, _)| *span);
        self.edits.dedup_by(|later, earlier| later == earlier && !is_thrown(&later.1));

        let mut line = ExplanationStep::new(StepKind::Line, Vec::new(), self.span);
        let mut cursor = self.span.start;
        let is_truncated = self.edits.len() > MAX_EDITS;
        for (span, parts) in self.edits.into_iter().take(MAX_EDITS) {
            line.append([text(cursor, span.start.max(cursor))].into_iter().chain(parts));
            cursor = cursor.max(span.end);
        }
        if is_truncated {
            line.append([StepPart::text(" …")]);
            self.details.push(ExplanationStep::gap("the rest of this line is left out", self.span));
        } else {
            line.append([text(cursor, self.span.end)]);
        }
        if self.inline_single_detail && self.details.len() == 1 {
            self.details = self.details.swap_remove(0).steps;
        }
        line.with_children(self.details)
    }
}
