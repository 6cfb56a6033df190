//! `textDocument/hover`

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::workspace::Workspace;
use crate::ide::QuickOdds;
use crate::report::page::code_fence;
use crate::report::sheet::{doc_to_editor_markdown, doc_to_plain_text};
use crate::report::text::sanitise_lines;

pub fn hover(workspace: &Workspace, params: TextDocumentPositionParams) -> Option<Hover> {
    let document = workspace.document(&params.text_document.uri)?;
    let offset = document.line_index.offset(params.position);
    let found = workspace.loader(document).open().hover(offset).ok()??;
    let kind = workspace.client.hover_format();
    let symbol = found.symbol.map(|(heading, doc)| {
        format!("{}\n{}\n\n", code_block("wgr", &heading, &kind), render_doc(&doc, &kind))
    });
    let odds = found.odds.map(|odds| match odds {
        QuickOdds::Chart(chart) => code_block("text", &chart, &kind),
        QuickOdds::Unavailable => {
            render_doc("Its odds cannot be shown at once. Ask `wgr odds` for them.", &kind)
        }
    });
    let value = symbol.into_iter().chain(odds).collect();
    Some(Hover {
        contents: Contents::MarkupContent(MarkupContent { kind, value }),
        range: Some(document.line_index.range(found.range)),
    })
}

pub fn render_doc(doc: &str, format: &MarkupKind) -> String {
    match format {
        MarkupKind::Markdown => doc_to_editor_markdown(doc),
        _ => doc_to_plain_text(doc),
    }
}

fn code_block(language: &str, text: &str, format: &MarkupKind) -> String {
    let lines = sanitise_lines(text.trim_end()) + "\n";
    if *format == MarkupKind::Markdown { code_fence(language, &lines) } else { lines }
}
