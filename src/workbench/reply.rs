//! The response types: a JSON result, or diagnostics.

use serde::Serialize;
use serde_json::json;

use super::advice;
use crate::api::Diagnostic;
use crate::report::DiagnosticRecord;
use crate::report::text::truncate_middle;
use crate::source;

const MAX_EXCERPT_LEN: usize = 200;

pub type HandlerReply = Result<serde_json::Value, WorkbenchError>;

#[derive(Debug)]
pub enum WorkbenchError {
    Diagnostics(Vec<PageDiagnostic>),
    OverBudget,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageDiagnostic {
    #[serde(flatten)]
    pub placed: DiagnosticRecord,
    notes: Vec<String>,
    /// The text of its source line.
    excerpt: Option<String>,
    /// In a spreadsheet, the cell: `B3`.
    cell: Option<String>,
}

impl PageDiagnostic {
    pub(super) fn new(found: &Diagnostic, has_disk: bool) -> Self {
        let (Diagnostic { inner: diagnostic, sources }, mut placed) = (found, found.record());
        let excerpt = diagnostic.span().zip(placed.line).and_then(|(span, line)| {
            let text = sources.file(span.file).text.lines().nth(line - 1)?;
            Some(truncate_middle(text.trim(), MAX_EXCERPT_LEN).into_owned())
        });
        let (help, notes) = advice::reword(diagnostic, sources);
        placed.help = advice::file_help(diagnostic, has_disk).map(String::from).or(help);
        let cell = diagnostic.span().and_then(|x| sources.file(x.file).cell_reference(x.start));
        Self { placed, notes, cell, excerpt }
    }
}

/// For a diagnostic with no source location.
impl From<source::Diagnostic> for WorkbenchError {
    fn from(diagnostic: source::Diagnostic) -> Self {
        Self::Diagnostics(vec![PageDiagnostic::new(&Diagnostic::unplaced(diagnostic), true)])
    }
}

impl WorkbenchError {
    pub fn into_json(self) -> serde_json::Value {
        let Self::Diagnostics(diagnostics) = self else {
            let message = "this question passes the workbench's limit on work or time";
            let help = "Try fewer dice or values, or ask the `wgr` command, which allows more.";
            return Self::from(source::Diagnostic::error("limit", message).help(help)).into_json();
        };
        json!({ "mistakes": diagnostics })
    }
}
