//! Go to definition, and document symbols.

use gen_lsp_types::{
    self as lsp, DocumentSymbol, DocumentSymbolParams, Location, TextDocumentPositionParams,
};
use serde_json::{Value, json};

use super::line_index::LineIndex;
use super::workspace::Workspace;
use crate::ide::DeclarationKind::*;
use crate::ide::{Cursor, Symbol, SymbolKind};

pub fn definition(workspace: &Workspace, params: TextDocumentPositionParams) -> Option<Location> {
    let document = workspace.document(&params.text_document.uri)?;
    let index = workspace.index(document).ok()?;
    let cursor = Cursor::new(index.text(), document.line_index.offset(params.position));
    workspace.location(index.resolve(&cursor)?.span?, &index.sources)
}

pub fn symbols(workspace: &Workspace, params: DocumentSymbolParams) -> Option<Value> {
    let uri = params.text_document.uri;
    let document = workspace.document(&uri)?;
    let items = workspace.index(document).ok()?.items;
    let nested = items.iter().filter_map(|item| to_document_symbol(item, &document.line_index));
    let nested: Vec<_> = nested.collect();
    if workspace.client.has_nested_symbols() {
        return Some(json!(nested));
    }
    let flat = |symbol: &DocumentSymbol, container: Option<&str>| {
        let location = json!({ "uri": uri, "range": symbol.range });
        let mut flat = json!({ "name": symbol.name, "kind": symbol.kind, "location": location });
        if let Some(container) = container {
            flat["containerName"] = container.into();
        }
        flat
    };
    let with_members = nested.iter().flat_map(|item| {
        let members = item.children.iter().flatten().map(|member| flat(member, Some(&item.name)));
        [flat(item, None)].into_iter().chain(members)
    });
    Some(with_members.collect())
}

fn to_document_symbol(symbol: &Symbol, line_index: &LineIndex) -> Option<DocumentSymbol> {
    // Editors reject the whole outline if one name is blank.
    let name = symbol.span.filter(|_| !symbol.name.trim().is_empty())?;
    let members = symbol.members.iter().filter(|member| member.kind != SymbolKind::Parameter);
    Some(DocumentSymbol {
        name: symbol.name.clone(),
        detail: Some(symbol.short_heading()),
        kind: symbol_kind(symbol.kind),
        range: line_index.range(symbol.extent.unwrap_or(name).range()),
        selection_range: line_index.range(name.range()),
        children: Some(members.filter_map(|x| to_document_symbol(x, line_index)).collect()),
        tags: None,
        #[expect(deprecated, reason = "the struct cannot be made without it")]
        deprecated: None,
    })
}

fn symbol_kind(kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Declared(Record) => lsp::SymbolKind::Struct,
        SymbolKind::Declared(Enum | Ladder) => lsp::SymbolKind::Enum,
        SymbolKind::Declared(Const) => lsp::SymbolKind::Constant,
        SymbolKind::Amendment => lsp::SymbolKind::Namespace,
        SymbolKind::Test => lsp::SymbolKind::Method,
        SymbolKind::Field => lsp::SymbolKind::Field,
        SymbolKind::Word => lsp::SymbolKind::EnumMember,
        SymbolKind::Label => lsp::SymbolKind::String,
        _ => lsp::SymbolKind::Function,
    }
}
