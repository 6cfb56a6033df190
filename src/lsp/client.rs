//! What the client said of itself in `initialize`.
//!
//! A client that describes a feature gets only what it lists there. One that says nothing of a
//! feature gets its fullest form.

use gen_lsp_types::MarkupKind;
use serde_json::Value;

#[derive(Default)]
pub struct Client(Value);

impl Client {
    pub fn new(initialize_params: Value) -> Self {
        Self(initialize_params)
    }

    /// The URI of the first open folder.
    pub fn root(&self) -> Option<&str> {
        self.0["workspaceFolders"][0]["uri"].as_str().or(self.0["rootUri"].as_str())
    }

    pub fn hover_format(&self) -> MarkupKind {
        match self.feature("hover") {
            Value::Null => MarkupKind::Markdown,
            hover => preferred_format(&hover["contentFormat"]),
        }
    }

    pub fn completion_doc_format(&self) -> MarkupKind {
        preferred_format(&self.feature("completion")["completionItem"]["documentationFormat"])
    }

    pub fn has_nested_symbols(&self) -> bool {
        self.supports("documentSymbol", "hierarchicalDocumentSymbolSupport")
    }

    pub fn has_quick_fixes(&self) -> bool {
        self.supports("codeAction", "codeActionLiteralSupport")
    }

    pub fn has_related_information(&self) -> bool {
        self.supports("publishDiagnostics", "relatedInformation")
    }

    pub fn can_watch_files(&self) -> bool {
        self.watching()["dynamicRegistration"] == true
    }

    pub fn can_watch_any_folder(&self) -> bool {
        self.watching()["relativePatternSupport"] == true
    }

    fn watching(&self) -> &Value {
        &self.0["capabilities"]["workspace"]["didChangeWatchedFiles"]
    }

    fn feature(&self, name: &str) -> &Value {
        &self.0["capabilities"]["textDocument"][name]
    }

    fn supports(&self, feature: &str, part: &str) -> bool {
        let feature = self.feature(feature);
        feature.is_null() || !matches!(feature[part], Value::Null | Value::Bool(false))
    }
}

fn preferred_format(formats: &Value) -> MarkupKind {
    if formats[0] == "markdown" { MarkupKind::Markdown } else { MarkupKind::PlainText }
}
