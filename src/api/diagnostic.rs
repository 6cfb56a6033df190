//! The public error and diagnostic types, which own their source text.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::Refusal;
use crate::report::{self, DiagnosticRecord, Theme, word_remedy};
use crate::source::{self, Sources, Vocabulary};

/// Why a question has no answer. It displays as the command would draw it, without colour.
///
/// ```
/// let error = wgr::Question::new("6 / (d6 - 1)").odds().unwrap_err();
/// assert_eq!(error.diagnostics()[0].code(), "divide-by-zero");
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Error {
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A mistake or a warning. It displays with the text that it is about, and its repair.
#[derive(Clone)]
pub struct Diagnostic {
    pub(crate) inner: source::Diagnostic,
    pub(crate) sources: Arc<Sources>,
}

impl Error {
    pub(super) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }

    pub(crate) fn unplaced(diagnostic: source::Diagnostic) -> Self {
        Self::new(vec![Diagnostic::unplaced(diagnostic)])
    }

    /// At least one mistake, and any warnings that were found on the way.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Why the request was refused; `None` if the rules or the query have a mistake.
    pub fn refusal(&self) -> Option<Refusal> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())?.inner.refusal
    }
}

impl Diagnostic {
    pub(super) fn all(
        found: impl IntoIterator<Item = source::Diagnostic>,
        sources: &Sources,
        vocabulary: &Vocabulary,
    ) -> Vec<Self> {
        let sources = Arc::new(sources.clone());
        let owned =
            |inner| Self { inner: word_remedy(inner, vocabulary), sources: sources.clone() };
        found.into_iter().map(owned).collect()
    }

    pub(crate) fn unplaced(diagnostic: source::Diagnostic) -> Self {
        let inner = source::Diagnostic { labels: Vec::new(), ..diagnostic };
        Self { inner, sources: Arc::default() }
    }

    /// Diagnostics from one request share their sources.
    pub(crate) fn unzip(all: &[Self]) -> (Vec<source::Diagnostic>, Arc<Sources>) {
        let sources = all.first().map(|first| first.sources.clone()).unwrap_or_default();
        (all.iter().map(|each| each.inner.clone()).collect(), sources)
    }

    pub(crate) fn record(&self) -> DiagnosticRecord {
        DiagnosticRecord::new(&self.inner, &self.sources)
    }

    /// Whether it is a mistake rather than a warning.
    pub fn is_error(&self) -> bool {
        self.inner.is_error()
    }

    /// A name such as `ladder-gap`, which never changes.
    pub fn code(&self) -> &str {
        self.inner.code
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.inner.message
    }

    /// How to put it right.
    pub fn help(&self) -> Option<&str> {
        self.inner.help.as_deref()
    }

    /// For this crate's tests: each fix's spellings, and the text of its file before and after.
    #[doc(hidden)]
    pub fn applied_fixes(&self) -> Vec<(&[String], &str, String)> {
        let each = self.inner.fixes.iter().map(|fix| {
            let text = self.sources.file(fix.span().file).text.as_str();
            (&fix.spellings[..], text, fix.apply(text))
        });
        each.collect()
    }

    /// The file, the line and the column in characters, both counted from 1.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        let span = self.inner.span()?;
        let file = self.sources.file(span.file);
        let position = file.position(span.start);
        Some((&file.name, position.line, position.column))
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
        self.record().fmt(out)
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.record().serialize(serializer)
    }
}
