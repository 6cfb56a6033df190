//! The response types: a JSON result, or diagnostics.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use crate::report::DiagnosticRecord;
use crate::report::text::truncate_middle;
use crate::source::{Diagnostic, Sources};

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
    /// Its line number in the house rule editor, if it points there.
    pub typed_line: Option<usize>,
}

/// A list entry in the page: a display label, and the wgr source that it stands for.
#[derive(Serialize)]
pub struct SelectOption {
    pub label: String,
    pub text: String,
}

impl PageDiagnostic {
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let mut placed = DiagnosticRecord::new(diagnostic, sources);
        let excerpt = diagnostic.span().zip(placed.line).and_then(|(span, line)| {
            let text = sources.file(span.file).text.lines().nth(line - 1)?;
            Some(truncate_middle(text.trim(), MAX_EXCERPT_LEN).into_owned())
        });
        if diagnostic.code == "unreadable-file" {
            let help = "The workbench reads only rule and table files inside what `wgr serve` was \
                given. Serve a folder that holds them all, and see that you may open them.";
            placed.help = Some(help.into());
        }
        Self { placed, notes: diagnostic.notes.clone(), excerpt, typed_line: None }
    }
}

/// For a diagnostic with no source location.
impl From<Diagnostic> for WorkbenchError {
    fn from(diagnostic: Diagnostic) -> Self {
        let unlabelled = Diagnostic { labels: Vec::new(), ..diagnostic };
        Self::Diagnostics(vec![PageDiagnostic::new(&unlabelled, &Sources::default())])
    }
}

impl IntoResponse for WorkbenchError {
    fn into_response(self) -> Response {
        let Self::Diagnostics(diagnostics) = self else {
            let message = "this question passes the workbench's limit on work, even as a sample";
            let help = "Roll fewer dice or try fewer values, or ask it on the command line.";
            return Self::from(Diagnostic::error("limit", message).help(help)).into_response();
        };
        Json(json!({ "mistakes": diagnostics })).into_response()
    }
}
