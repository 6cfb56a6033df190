//! Handlers for browsing: the library, the designer's games, and a module's form and sheet.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::context::{RequestContext, module_name};
use super::reply::HandlerReply;
use crate::api::{Outline, SheetRequest};
use crate::source::library::{self, Module};

/// As much of a file as its entry is made from. Its introduction and `extends` line come first.
const OPENING_LINES: usize = 60;

pub fn library(_: &RequestContext) -> HandlerReply {
    static LIBRARY: LazyLock<Value> = LazyLock::new(|| {
        let groups = library::modules().chunk_by(|a, b| a.folder == b.folder).map(|group| {
            let modules = group.iter().map(|Module { name, text, .. }| entry(name, text));
            json!({ "label": group[0].category(), "modules": Value::from_iter(modules) })
        });
        json!({ "groups": Value::from_iter(groups) })
    });
    Ok(LIBRARY.clone())
}

#[derive(Deserialize)]
struct ContentsRequest {
    modules: Vec<String>,
}

/// An entry for each of the designer's rule files, even one that cannot be read.
pub fn contents(context: &RequestContext) -> HandlerReply {
    let (ContentsRequest { modules }, api) = (context.body()?, context.api());
    let read = |name: &String| entry(name, &api.read_text(Path::new(name)).unwrap_or_default());
    Ok(Value::from_iter(modules.iter().map(read)))
}

fn entry(module: &str, text: &str) -> Value {
    let opening: String = text.split_inclusive('\n').take(OPENING_LINES).collect();
    let outline = Outline::new(Path::new(module), &opening);
    let (title, doc) = outline.introduction();
    let bases = outline.bases().map(|base| module_name(&base));
    json!({
        "module": module, "title": title, "summary": doc.first_sentence(), "words": doc.text(),
        "bases": Value::from_iter(bases),
    })
}

pub fn form(context: &RequestContext) -> HandlerReply {
    let params = context.params;
    let house = (!params.with.is_empty()).then(|| context.subject());
    let form = context.api().form(&context.base, house.as_ref(), params.rule.as_deref());
    let form = form.map_err(|error| context.to_error(error))?;
    let mut reply = json!(form);
    reply["warnings"] = json!(context.page_diagnostics(&form.warnings));
    reply["houseMistakes"] = json!(context.page_diagnostics(&form.house_diagnostics));
    Ok(reply)
}

pub fn sheet(context: &RequestContext) -> HandlerReply {
    let request = SheetRequest::new(context.subject());
    let sheet = context.api().sheet(&request).map_err(|error| context.to_error(error))?;
    let named = context.params.with.first().unwrap_or(&context.params.module);
    let file = Path::new(named).with_extension("html");
    Ok(json!({ "html": sheet.html(), "file": file.file_name().unwrap_or_default().to_str() }))
}
