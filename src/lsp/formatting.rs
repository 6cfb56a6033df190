//! `textDocument/formatting`, the same as `wgr fmt`.

use gen_lsp_types::{DocumentFormattingParams, TextEdit};

use super::workspace::Workspace;

/// `None` if the document does not parse.
pub fn format(workspace: &Workspace, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let document = workspace.document(&params.text_document.uri)?;
    let text = &document.line_index.text;
    let formatted = workspace.loader(document).open().format().ok()??;
    let edit = (formatted != *text).then(|| TextEdit {
        range: document.line_index.range(0..text.len()),
        new_text: document.match_line_endings(&formatted),
    });
    Some(edit.into_iter().collect())
}
