//! Handlers for the editor: a module's colours, mistakes, completions, hovers and tidy text.
//!
//! Every offset in a request or a reply counts UTF-16 units of the text as the page holds it.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value, json};

use super::context::RequestContext;
use super::reply::{HandlerReply, WorkbenchError};
use crate::api::ModuleRef;
use crate::ide::{DeclarationKind, Document, PlacedDiagnostic, QuickOdds, SymbolKind};
use crate::report::sheet::doc_to_editor_html;
use crate::report::text::sanitise_lines;
use crate::source::{Edit, Fix, library};
use crate::syntax;

/// More than anyone reads at once.
const MAX_MISTAKES: usize = 50;

#[derive(Deserialize)]
struct Position {
    offset: usize,
}

/// Each token that has a colour, as `[from, to, class]`.
pub fn colours(context: &RequestContext) -> HandlerReply {
    let text = PageText::read(context)?;
    let tokens = syntax::highlight(&text.decoded).into_iter();
    Ok(tokens.map(|(at, class)| json!([text.units[at.start], text.units[at.end], class])).collect())
}

/// Errors come first. One that lies in another file has the range of its import.
pub fn mistakes(context: &RequestContext) -> HandlerReply {
    let text = PageText::read(context)?;
    let index = document(context).index().map_err(|error| context.to_error(error))?;
    let mut placed: Vec<_> = index.placed_diagnostics().collect();
    placed.sort_by_cached_key(|each| !each.diagnostic.is_error());
    let edit = |edit: &Edit| text.ranged(edit.span.range(), json!({ "insert": edit.replacement }));
    let fix = |fix: &Fix| {
        let edits: Value = fix.edits.iter().map(edit).collect();
        json!({ "title": index.fix_title(fix), "edits": edits })
    };
    let mistake = |PlacedDiagnostic { diagnostic, span }: &PlacedDiagnostic| {
        let mut mistake = json!(context.page_diagnostics([diagnostic]).pop());
        mistake["fixes"] = diagnostic.inner.fixes.iter().map(fix).collect();
        mistake["isElsewhere"] = (diagnostic.inner.span() != *span).into();
        text.ranged(span.unwrap_or_default().range(), mistake)
    };
    Ok(placed.iter().take(MAX_MISTAKES).map(mistake).collect())
}

/// The likeliest come first.
pub fn complete(context: &RequestContext) -> HandlerReply {
    let text = PageText::read(context)?;
    let offset = text.byte_offset(context.body::<Position>()?.offset);
    let found = document(context).complete(&text.decoded, offset);
    let Some(found) = found.map_err(|error| context.to_error(error))? else {
        return Ok(Value::Null);
    };
    let items = found.items.iter().map(|item| {
        json!({
            "label": item.label,
            "insert": item.insert,
            "kind": kind_name(item.symbol.kind),
            "heading": item.symbol.short_heading(),
            "doc": doc_to_editor_html(&item.symbol.doc.text()),
        })
    });
    Ok(text.ranged(found.range.clone(), json!({ "items": Value::from_iter(items) })))
}

pub fn hover(context: &RequestContext) -> HandlerReply {
    let text = PageText::read(context)?;
    let offset = text.byte_offset(context.body::<Position>()?.offset);
    let found = document(context).hover(offset).map_err(|error| context.to_error(error))?;
    let Some(found) = found else { return Ok(Value::Null) };
    let (heading, doc) = found.symbol.unzip();
    let odds = found.odds.map(|odds| match odds {
        QuickOdds::Chart(chart) => sanitise_lines(chart.trim_end()),
        QuickOdds::Unavailable => "Its odds cannot be shown at once.".into(),
    });
    let doc = doc_to_editor_html(&doc.unwrap_or_default());
    Ok(text.ranged(found.range, json!({ "heading": heading, "doc": doc, "odds": odds })))
}

/// The tidy text, or the mistakes that stand in its way.
pub fn format(context: &RequestContext) -> HandlerReply {
    match document(context).format().map_err(|error| context.to_error(error))? {
        Some(tidy) => Ok(tidy.into()),
        None => Ok(PageText::read(context)?.decoded.into()),
    }
}

fn document<'a>(context: &'a RequestContext) -> Document<'a> {
    Document { context: context.api(), module: context.base.clone() }
}

fn kind_name(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Declared(DeclarationKind::Const) => "constant",
        SymbolKind::Declared(kind) => kind.keyword(),
        SymbolKind::Module | SymbolKind::Amendment => "module",
        SymbolKind::Test => "test",
        SymbolKind::Parameter => "input",
        SymbolKind::Field => "field",
        SymbolKind::Word => "word",
        SymbolKind::Label => "modifier",
        SymbolKind::Local => "name",
        SymbolKind::BuiltIn => "built in",
        SymbolKind::Keyword => "keyword",
    }
}

/// A module's text as the core reads it, and where each of its bytes lies in the page's text.
struct PageText {
    decoded: String,
    /// The UTF-16 offset of each byte's character, and then of the end.
    units: Vec<usize>,
}

impl PageText {
    fn read(context: &RequestContext) -> Result<Self, WorkbenchError> {
        let (api, to_error) = (context.api(), |error| context.to_error(error));
        Ok(match &context.base {
            ModuleRef::File(path) => {
                let decoded = api.read_text(path).map_err(to_error)?;
                let original = api.loader.read(path).ok().and_then(|x| String::from_utf8(x).ok());
                // A file in another encoding reaches the page decoded.
                Self::new(&decoded, original.as_deref().unwrap_or(&decoded))
            }
            name if let Some(module) = library::find(&name.to_string()) => {
                Self::new(module.text, module.text)
            }
            _ => {
                let index = document(context).index().map_err(to_error)?;
                Self::new(index.text(), index.text())
            }
        })
    }

    /// Decoding drops a byte-order mark and the `\r` of `\r\n`, and is otherwise one for one.
    fn new(decoded: &str, original: &str) -> Self {
        let mut originals = original.chars().peekable();
        let mut offset = usize::from(originals.next_if_eq(&'\u{feff}').is_some());
        let mut units = Vec::with_capacity(decoded.len() + 1);
        for character in decoded.chars() {
            units.extend(std::iter::repeat_n(offset, character.len_utf8()));
            let is_pair = originals.next() == Some('\r') && originals.next_if_eq(&'\n').is_some();
            offset += character.len_utf16() + usize::from(is_pair);
        }
        units.push(offset);
        Self { decoded: decoded.into(), units }
    }

    /// Always a character boundary. An offset past the end is clamped.
    fn byte_offset(&self, offset: usize) -> usize {
        self.units.partition_point(|&unit| unit < offset).min(self.decoded.len())
    }

    /// `object`, with `from` and `to`.
    fn ranged(&self, bytes: Range<usize>, mut object: Value) -> Value {
        for (key, byte) in [("from", bytes.start), ("to", bytes.end)] {
            object[key] = self.units[byte.min(self.decoded.len())].into();
        }
        object
    }
}
