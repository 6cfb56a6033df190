//! Evaluation errors, with a backtrace of rules and the faces that reproduce them.

use super::face::{Choices, Face, to_dice_argument};
use crate::program::Fault;
use crate::source::limits::{self, format_thousands};
use crate::source::{Cancellation, Diagnostic, Remedy, Span};

const MAX_CALLS_LABELLED: usize = 3;
/// A longer backtrace has its middle elided.
const MAX_RULES_NAMED: usize = 10;
/// More faces than this are too many to type again.
const MAX_FACES_SHOWN: usize = 200;
/// In their place, this many of the last are shown.
const LAST_FACES_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvalError(Box<EvalErrorInner>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct EvalErrorInner {
    kind: EvalErrorKind,
    span: Span,
    /// Innermost first.
    backtrace: Vec<BacktraceFrame>,
    faces: Vec<Face>,
    choices: Choices,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EvalErrorKind {
    Fault(Fault),
    /// The faces or choices of a replay do not fit the roll.
    ReplayMismatch(Box<Diagnostic>),
    /// The outcome does not meet the `given` condition. This is not a fault in the rules.
    Discarded,
    Cancelled,
    /// A person is to make the next decision. This is not a fault in the rules either.
    Paused,
    /// The odds that a test asks for, or that best play needs, could not be computed.
    OddsUnavailable {
        diagnostic: Box<Diagnostic>,
        is_rule_fault: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct BacktraceFrame {
    rule: String,
    /// `None` for a call that the checker generated.
    span: Option<Span>,
}

impl EvalError {
    pub fn new(kind: EvalErrorKind, span: Span) -> Self {
        let (backtrace, faces, choices) = Default::default();
        Self(Box::new(EvalErrorInner { kind, span, backtrace, faces, choices }))
    }

    pub(super) fn with_frame(mut self, rule: &str, call: Option<Span>) -> Self {
        self.0.backtrace.push(BacktraceFrame { rule: rule.into(), span: call });
        self
    }

    pub(super) fn with_replay(mut self, faces: Vec<Face>, choices: Choices) -> Self {
        (self.0.faces, self.0.choices) = (faces, choices);
        self
    }

    pub fn kind(&self) -> &EvalErrorKind {
        &self.0.kind
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The faces thrown before the error, in replay order.
    pub fn faces(&self) -> &[Face] {
        &self.0.faces
    }

    pub fn to_diagnostic(&self) -> Diagnostic {
        use EvalErrorKind::{OddsUnavailable, ReplayMismatch};
        let mut diagnostic = self.base_diagnostic();
        for call in &self.0.backtrace {
            let is_new = |span: &Span| diagnostic.labels.iter().all(|label| label.span != *span);
            if let Some(span) = call.span.filter(is_new)
                && diagnostic.labels.len() <= MAX_CALLS_LABELLED
            {
                diagnostic = diagnostic.label(span, format!("`{}` was called here", call.rule));
            }
        }
        diagnostic.notes.extend(self.backtrace_note());
        let (faces, choices) = (self.faces(), self.0.choices.to_replay());
        match (&self.0.kind, faces.len() + choices.len()) {
            (ReplayMismatch(_) | OddsUnavailable { .. }, _) | (_, 0) => diagnostic,
            (_, ..=MAX_FACES_SHOWN) => diagnostic.remedy(Remedy::Replay {
                faces: to_dice_argument(faces),
                choices: to_dice_argument(choices),
            }),
            _ if faces.len() <= LAST_FACES_SHOWN => diagnostic,
            _ => {
                let count = format_thousands(faces.len() as u64);
                let last = to_dice_argument(&faces[faces.len() - LAST_FACES_SHOWN..]);
                diagnostic.note(format!("{count} dice led here, of which the last were {last}."))
            }
        }
    }

    fn base_diagnostic(&self) -> Diagnostic {
        let span = self.0.span;
        match &self.0.kind {
            EvalErrorKind::Fault(fault @ Fault::Limit(limits::ROLL_STEPS)) => fault
                .to_diagnostic(span)
                .help("If this loop or rule should stop, check that its condition can be met."),
            EvalErrorKind::Fault(fault @ Fault::Limit(limits::CALL_DEPTH)) => fault
                .to_diagnostic(span)
                .help("Give the rule a case in which it does not call itself, or use a loop."),
            EvalErrorKind::Fault(fault) => fault.to_diagnostic(span),
            EvalErrorKind::ReplayMismatch(diagnostic)
            | EvalErrorKind::OddsUnavailable { diagnostic, .. } => (**diagnostic).clone(),
            EvalErrorKind::Cancelled | EvalErrorKind::Paused => Cancellation::diagnostic(),
            EvalErrorKind::Discarded => {
                Diagnostic::error("discarded", "this roll does not meet the condition")
                    .label(span, "this did not hold")
            }
        }
    }

    fn backtrace_note(&self) -> Option<String> {
        let runs = self.0.backtrace.chunk_by(|inner, outer| inner.rule == outer.rule).rev();
        let mut names: Vec<_> = runs
            .map(|run| match run.len() {
                1 => format!("`{}`", run[0].rule),
                times => format!("`{}` ({} times)", run[0].rule, format_thousands(times as u64)),
            })
            .collect();
        if names.len() > MAX_RULES_NAMED {
            let middle = MAX_RULES_NAMED / 2..names.len() - MAX_RULES_NAMED / 2;
            let elided = format!("{} more", format_thousands(middle.len() as u64));
            names.splice(middle, [elided]);
        }
        (!names.is_empty()).then(|| format!("It happened in {}.", names.join(" → ")))
    }
}
