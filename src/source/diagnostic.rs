//! Errors and warnings as data. Front ends render them.

use super::{Fix, Help, Refusal, Remedy, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A message attached to a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A name such as `ladder-gap`, which never changes once released.
    pub code: &'static str,
    pub message: String,
    /// The first label is the primary span. A missing file has none.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    /// How to fix it, using the user's own names.
    pub help: Option<String>,
    /// The alternatives that the help offers.
    pub fixes: Vec<Fix>,
    pub refusal: Option<Refusal>,
    pub remedy: Option<Remedy>,
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        let (labels, notes, help, fixes, refusal, remedy) = Default::default();
        Self { severity, code, message, labels, notes, help, fixes, refusal, remedy }
    }

    pub fn refused(refusal: Refusal, message: impl Into<String>) -> Self {
        Self { refusal: Some(refusal), ..Self::error(refusal.code(), message) }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<Help>) -> Self {
        let Help { text, fixes } = help.into();
        Self { help: Some(text), fixes, ..self }
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
