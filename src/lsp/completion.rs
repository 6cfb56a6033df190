//! `textDocument/completion`

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, Documentation, MarkupContent,
    MarkupKind, TextDocumentPositionParams, TextEdit,
};

use super::hover::{MAX_HEADING_LEN, render_doc};
use super::workspace::Workspace;
use crate::ide::DeclarationKind;
use crate::ide::{Cursor, SymbolKind};
use crate::report::text::truncate_middle;

/// Inserted at an empty cursor, so that the line can be parsed and checked.
const PLACEHOLDER: &str = "unwritten";

pub fn complete(
    workspace: &Workspace,
    at: TextDocumentPositionParams,
) -> Option<Vec<CompletionItem>> {
    let document = workspace.document(&at.text_document.uri)?;
    let mut text = document.line_index.text.clone();
    let cursor = Cursor::new(&document.line_index.text, document.line_index.offset(at.position));
    if cursor.word.is_empty() && !cursor.is_quoted {
        // Every dot and quote triggers a request, even the end of `..` or of a label.
        if ["..", "\""].iter().any(|mark| text[..cursor.offset].ends_with(mark)) {
            return None;
        }
        text.insert_str(cursor.offset, PLACEHOLDER);
    }
    let index = workspace.loader(document, &text).index().ok()?;
    let choices = index.completions(&Cursor::new(index.text(), cursor.offset));

    let is_closed = cursor.is_quoted && ['"', '”'].into_iter().any(|x| cursor.is_followed_by(x));
    let end = if is_closed { cursor.word.end } else { cursor.offset };
    let range = document.line_index.range(cursor.word.start..end);
    let items = choices.iter().enumerate().map(|(rank, choice)| {
        let spelling =
            choice.spelling.as_ref().filter(|_| cursor.is_quoted).unwrap_or(&choice.name);
        let needs_quotes = cursor.is_quoted || choice.needs_quotes();
        let quote = |is_present| if is_present || !needs_quotes { "" } else { "\"" };
        let name = spelling.replace('"', "\\\"");
        let new_text = [quote(cursor.is_quoted), &name, quote(is_closed)].concat();
        let doc = Some(choice.doc.text()).filter(|doc| !doc.is_empty());
        CompletionItem {
            label: spelling.clone(),
            kind: Some(completion_kind(choice.kind)),
            detail: Some(truncate_middle(&choice.heading, MAX_HEADING_LEN).to_string()),
            documentation: doc
                .map(|doc| documentation(&doc, workspace.client.completion_doc_format())),
            sort_text: Some(format!("{rank:06}")),
            text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text })),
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

fn completion_kind(role: SymbolKind) -> CompletionItemKind {
    match role {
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
