//! `textDocument/completion`

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, Documentation, MarkupContent,
    MarkupKind, TextDocumentPositionParams, TextEdit,
};

use super::hover::render_doc;
use super::workspace::Workspace;
use crate::ide::{DeclarationKind, SymbolKind};

pub fn complete(
    workspace: &Workspace,
    at: TextDocumentPositionParams,
) -> Option<Vec<CompletionItem>> {
    let document = workspace.document(&at.text_document.uri)?;
    let (loader, lines) = (workspace.loader(document), &document.line_index);
    let found = loader.open().complete(&lines.text, lines.offset(at.position)).ok()??;
    let range = lines.range(found.range);
    let items = found.items.into_iter().enumerate().map(|(rank, item)| {
        let doc = Some(item.symbol.doc.text()).filter(|doc| !doc.is_empty());
        let edit = TextEdit { range, new_text: item.insert };
        CompletionItem {
            label: item.label,
            kind: Some(completion_kind(item.symbol.kind)),
            detail: Some(item.symbol.short_heading()),
            documentation: doc
                .map(|doc| documentation(&doc, workspace.client.completion_doc_format())),
            sort_text: Some(format!("{rank:06}")),
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..CompletionItem::default()
        }
    });
    Some(items.collect())
}

fn documentation(doc: &str, kind: MarkupKind) -> Documentation {
    let value = render_doc(doc, &kind);
    match kind {
        MarkupKind::Markdown => Documentation::MarkupContent(MarkupContent { kind, value }),
        _ => Documentation::String(value),
    }
}

fn completion_kind(kind: SymbolKind) -> CompletionItemKind {
    match kind {
        SymbolKind::Declared(DeclarationKind::Record) => CompletionItemKind::Struct,
        SymbolKind::Declared(DeclarationKind::Enum) => CompletionItemKind::Enum,
        SymbolKind::Declared(DeclarationKind::Const) => CompletionItemKind::Constant,
        SymbolKind::Declared(_) | SymbolKind::BuiltIn | SymbolKind::Test => {
            CompletionItemKind::Function
        }
        SymbolKind::Module | SymbolKind::Amendment => CompletionItemKind::Module,
        SymbolKind::Parameter | SymbolKind::Local => CompletionItemKind::Variable,
        SymbolKind::Field => CompletionItemKind::Field,
        SymbolKind::Word => CompletionItemKind::EnumMember,
        SymbolKind::Label => CompletionItemKind::Value,
        SymbolKind::Keyword => CompletionItemKind::Keyword,
    }
}
