//! Published diagnostics and their quick fixes.

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, DiagnosticRelatedInformation,
    DiagnosticSeverity, PublishDiagnosticsParams, Range, TextEdit, Uri, WorkspaceEdit,
};

use super::workspace::{Document, Workspace};
use crate::ide::{FileIndex, PlacedDiagnostic};
use crate::source::{Diagnostic, Label, Span};

/// A file that is not wgr at all has errors on every line.
const MAX_DIAGNOSTICS: usize = 500;

/// A closed document gets an empty list, which clears those sent before.
pub fn publish_params(workspace: &Workspace, uri: Uri) -> PublishDiagnosticsParams {
    let document = workspace.document(&uri);
    let diagnostics = document.map_or(Vec::new(), |document| match workspace.index(document) {
        Ok(index) => {
            let shown = index.placed_diagnostics().take(MAX_DIAGNOSTICS);
            shown.map(|placed| to_lsp_in_document(&placed, &index, document, workspace)).collect()
        }
        Err(error) => {
            error.diagnostics().iter().map(|x| to_lsp(&x.inner, "", Range::default())).collect()
        }
    });
    PublishDiagnosticsParams { uri, version: document.map(|open| open.version), diagnostics }
}

pub fn quick_fixes(workspace: &Workspace, params: CodeActionParams) -> Option<Vec<CodeAction>> {
    let uri = params.text_document.uri;
    let document = workspace.document(&uri).filter(|_| workspace.client.has_quick_fixes())?;
    let (index, line_index) = (workspace.index(document).ok()?, &document.line_index);
    let (start, end) = (line_index.offset(params.range.start), line_index.offset(params.range.end));
    let overlaps_range = |span: Span| {
        span.file == index.file && span.start as usize <= end && start <= span.end as usize
    };
    let all: Vec<_> = index.placed_diagnostics().collect();
    let fixes = all.iter().flat_map(|x| x.diagnostic.inner.fixes.iter().map(move |fix| (x, fix)));
    let actions = fixes.filter_map(|(placed, fix)| {
        let diagnostic = &placed.diagnostic.inner;
        diagnostic.span().into_iter().chain([fix.span()]).find(|&span| overlaps_range(span))?;
        let edits = fix.edits.iter().map(|edit| TextEdit {
            range: line_index.range(edit.span.range()),
            new_text: document.match_line_endings(&edit.replacement),
        });
        let changes = Some([(uri.clone(), edits.collect())].into());
        Some(CodeAction {
            title: index.fix_title(fix),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![to_lsp_in_document(placed, &index, document, workspace)]),
            is_preferred: Some(diagnostic.fixes.len() == 1),
            edit: Some(WorkspaceEdit { changes, ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        })
    });
    Some(actions.take(MAX_DIAGNOSTICS).collect())
}

fn to_lsp_in_document(
    placed: &PlacedDiagnostic,
    index: &FileIndex,
    document: &Document,
    workspace: &Workspace,
) -> lsp::Diagnostic {
    let (diagnostic, span) = (&placed.diagnostic.inner, placed.span);
    let file_prefix = diagnostic.span().filter(|first| first.file != index.file).map(|first| {
        let name = &index.sources.file(first.file).name;
        format!("in `{}`: ", name.rsplit(['/', '\\']).next().unwrap_or(name))
    });
    let related = |label: &Label| {
        let location = workspace.location(label.span, &index.sources)?;
        Some(DiagnosticRelatedInformation { location, message: label.message.clone() })
    };
    let others = diagnostic.labels.iter().filter(|label| Some(label.span) != span);
    let range = document.line_index.range(span.unwrap_or_default().range());
    let is_supported = workspace.client.has_related_information();
    lsp::Diagnostic {
        related_information: is_supported.then(|| others.filter_map(related).collect()),
        ..to_lsp(diagnostic, &file_prefix.unwrap_or_default(), range)
    }
}

fn to_lsp(diagnostic: &Diagnostic, prefix: &str, range: Range) -> lsp::Diagnostic {
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.help);
    let lines: Vec<_> = lines.map(String::as_str).collect();
    lsp::Diagnostic {
        range,
        severity: Some(match diagnostic.is_error() {
            true => DiagnosticSeverity::Error,
            false => DiagnosticSeverity::Warning,
        }),
        code: Some(lsp::Code::String(diagnostic.code.into())),
        source: Some("wgr".into()),
        message: lsp::Message::String(format!("{prefix}{}", lines.join("\n"))),
        ..lsp::Diagnostic::default()
    }
}
