//! Files as the browser keeps them, and the handlers that work on whole files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context::RequestContext;
use super::reply::{HandlerReply, WorkbenchError};
use crate::api::{CheckRequest, Loader, ModuleRef};
use crate::source::paths::{is_rule_file, to_portable};
use crate::source::{library, lock};

/// Typed text, or bytes that only the core decodes.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum Contents {
    Text(String),
    Bytes { base64: String },
}

impl Contents {
    fn new(bytes: Vec<u8>) -> Self {
        let encode = |bytes| Self::Bytes { base64: BASE64_STANDARD.encode(bytes) };
        String::from_utf8(bytes).map_or_else(|error| encode(error.into_bytes()), Self::Text)
    }

    pub(super) fn bytes(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Text(text) => Ok(text.clone().into()),
            Self::Bytes { base64 } => BASE64_STANDARD.decode(base64).map_err(io::Error::other),
        }
    }
}

/// A module's text, whatever mistakes it has.
pub fn source(context: &RequestContext) -> HandlerReply {
    let (api, to_error) = (context.api(), |error| context.to_error(error));
    if let ModuleRef::File(path) = &context.base {
        let text = api.read_text(path).map_err(to_error)?;
        return Ok(json!({ "file": to_portable(path), "text": text }));
    }
    match library::find(&context.params.module) {
        Some(module) => Ok(json!({ "file": format!("{}.wgr", module.name), "text": module.text })),
        None => {
            let checked = api.check(&CheckRequest::new(vec![context.base.clone()]));
            let mistakes = context.page_diagnostics(checked.map_err(to_error)?.diagnostics());
            Err(WorkbenchError::Diagnostics(mistakes))
        }
    }
}

/// For each of the browser's files that hides one of the host's, whether the two are the same.
pub fn copies(context: &RequestContext) -> HandlerReply {
    let compare = |(path, contents): (&PathBuf, &Contents)| {
        let is_same = context.host_files.read(path).ok()? == contents.bytes().ok()?;
        Some(json!({ "path": to_portable(path), "isSame": is_same }))
    };
    Ok(Value::from_iter(context.params.files.iter().filter_map(compare)))
}

/// Every file that the question reads, and their snapshots: all that a friend needs.
pub fn needs(context: &RequestContext) -> HandlerReply {
    let recorder = Recorder { files: context, read: Mutex::default() };
    let api = context.api_over(&recorder);
    api.check(&CheckRequest::new(vec![context.subject()])).map_err(|x| context.to_error(x))?;
    // A script in the question may `use` more. Its mistakes are handed on with it.
    _ = api.prepare(&context.query());
    let mut read = std::mem::take(&mut *lock(&recorder.read));
    let snapshots = read.keys().filter(|path| is_rule_file(path)).map(|x| x.with_extension("snap"));
    let found = |path: PathBuf| context.read(&path).ok().map(|bytes| (path, bytes));
    read.extend(snapshots.filter_map(found).collect::<Vec<_>>());
    let entry = |(path, bytes): (PathBuf, _)| json!([to_portable(&path), Contents::new(bytes)]);
    Ok(Value::from_iter(read.into_iter().map(entry)))
}

/// A loader that remembers what it supplied.
struct Recorder<'a> {
    files: &'a dyn Loader,
    read: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
}

impl Loader for Recorder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        lock(&self.read).insert(path.into(), bytes.clone());
        Ok(bytes)
    }
}
