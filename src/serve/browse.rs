//! Handlers for browsing: the library, the served files, and a module's source and sheet.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::context::RequestContext;
use super::reply::HandlerReply;
use super::root::ServedRoot;
use crate::check::{Checker, ModuleRef, read_error};
use crate::report::sheet::html;
use crate::sheet::{Sheet, humanise, split_title};
use crate::source::library::{self, Module};
use crate::source::limits::Limit;
use crate::source::paths::to_portable;
use crate::source::{FileId, Loader, decode};
use crate::syntax::{self, DocText};

const LINES: Limit = Limit { max: 5_000, unit: "lines of a file that the workbench shows" };

pub fn library(_: &RequestContext) -> HandlerReply {
    static LIBRARY: LazyLock<Value> = LazyLock::new(|| {
        let entry = |module: &Module| {
            let (tree, _) = syntax::parse(FileId::default(), module.text);
            let (title, doc) = split_title(module.name, &tree.doc);
            let doc = DocText::new(&doc.lines().map(String::from).collect::<Vec<_>>());
            json!({ "module": module.name, "title": title, "summary": doc.first_sentence() })
        };
        let groups = library::modules().chunk_by(|a, b| a.folder == b.folder).map(|group| {
            json!({ "label": group[0].category(), "modules": Value::from_iter(group.iter().map(entry)) })
        });
        json!({ "groups": Value::from_iter(groups) })
    });
    Ok(LIBRARY.clone())
}

pub fn files(root: &ServedRoot) -> Value {
    let listing = root.listing();
    let files = listing.rule_files.iter().map(|path| {
        let title = humanise(&path.file_stem().unwrap_or_default().to_string_lossy());
        json!({ "module": to_portable(path), "title": title, "summary": to_portable(path) })
    });
    json!({
        "folder": root.name(),
        "files": Value::from_iter(files),
        "isComplete": listing.is_complete,
        "stamp": listing.fingerprint.to_string(),
    })
}

pub fn source(context: &RequestContext) -> HandlerReply {
    let mut checker = Checker::new(context);
    let diagnostics = checker.check(&context.base);
    let (file, text) = match &context.base {
        ModuleRef::Library(name) => match library::find(name) {
            Some(module) => (format!("{name}.wgr"), module.text.into()),
            None => return Err(context.to_error(&diagnostics, checker.sources())),
        },
        ModuleRef::File(path) => {
            let bytes = context.read(path).map_err(|error| read_error(&context.base, &error))?;
            let name = path.display().to_string();
            (name.clone(), decode(&name, &bytes)?.text)
        }
    };
    let shown: String = text.split_inclusive('\n').take(LINES.max).collect();
    Ok(json!({
        "file": file,
        "lines": syntax::highlight_lines(&shown),
        "isComplete": shown.len() == text.len(),
        "mistakes": context.page_diagnostics(&diagnostics, checker.sources()),
    }))
}

pub fn sheet(context: &RequestContext) -> HandlerReply {
    let (subject, mut checker) = (context.subject(), Checker::new(context));
    let sheet = Sheet::new(&mut checker, &subject);
    let sheet = sheet.map_err(|errors| context.to_error(&errors, checker.sources()))?;
    let file = Path::new(&subject.to_string()).with_extension("html");
    Ok(json!({ "html": html(&sheet), "file": file.file_name().unwrap_or_default().to_str() }))
}
