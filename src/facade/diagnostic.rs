//! The public error and diagnostic types, which own their source text.

use std::fmt;

use crate::report::{self, DiagnosticRecord, Theme};
use crate::source::{self, Sources};

/// Why a question has no answer. It displays as the command would draw it, without colour.
///
/// ```
/// let error = wgr::Question::new("6 / (d6 - 1)").odds().unwrap_err();
/// assert_eq!(error.diagnostics()[0].code(), "divide-by-zero");
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

/// A mistake or a warning. It displays with the text that it is about, and its repair.
#[derive(Clone)]
pub struct Diagnostic {
    record: DiagnosticRecord,
    inner: source::Diagnostic,
    sources: Sources,
}

impl Error {
    pub(super) fn new(diagnostics: &[source::Diagnostic], sources: &Sources) -> Self {
        Self { diagnostics: Diagnostic::from_slice(diagnostics, sources) }
    }

    /// At least one mistake, and any warnings that were found on the way.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl Diagnostic {
    pub(super) fn from_slice(diagnostics: &[source::Diagnostic], sources: &Sources) -> Vec<Self> {
        let owned = |inner: &source::Diagnostic| Self {
            record: DiagnosticRecord::new(inner, sources),
            inner: inner.clone(),
            sources: sources.clone(),
        };
        diagnostics.iter().map(owned).collect()
    }

    /// Whether it is a mistake rather than a warning.
    pub fn is_error(&self) -> bool {
        self.inner.is_error()
    }

    /// A name such as `ladder-gap`, which never changes.
    pub fn code(&self) -> &str {
        self.record.code
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.record.message
    }

    /// How to put it right.
    pub fn help(&self) -> Option<&str> {
        self.record.help.as_deref()
    }

    /// The file, the line and the column in characters, both counted from 1.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        Some((self.record.file.as_deref()?, self.record.line?, self.record.column?))
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        out.write_str(&rendered.join("\n"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let single = std::slice::from_ref(&self.inner);
        out.write_str(&report::diagnostics(single, &self.sources, Theme::PLAIN))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.record.fmt(out)
    }
}
