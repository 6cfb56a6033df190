//! Asks the client to report changes on the disk, so that diagnostics follow files that are not open.

use std::path::{Path, PathBuf};

use lsp_server::Request;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::uri;
use super::workspace::Workspace;

/// Watched throughout the open folders, from the start.
const EXTENSIONS: [&str; 2] = ["wgr", "csv"];

#[derive(Default)]
pub struct Watchers {
    registrations: usize,
    /// The files that have a watcher of their own.
    files: FxHashSet<PathBuf>,
}

impl Watchers {
    /// A request to watch whatever the open documents read and is not yet watched.
    pub fn register_new(&mut self, workspace: &Workspace) -> Option<Request> {
        let client = &workspace.client;
        if !client.can_watch_files() {
            return None;
        }
        let mut patterns = Vec::new();
        if self.registrations == 0 {
            patterns.push(json!(format!("**/*.{{{}}}", EXTENSIONS.join(","))));
        }
        let root = client.root().and_then(uri::to_path);
        let is_covered = |path: &Path| {
            root.as_ref().is_some_and(|root| path.starts_with(root))
                && path.extension().is_some_and(|ending| EXTENSIONS.iter().any(|x| ending == *x))
        };
        let new = workspace.dependencies().into_iter();
        let new = new.filter(|path| !is_covered(path) && self.files.insert(path.clone()));
        patterns.extend(new.filter_map(|path| pattern(&path, client.can_watch_any_folder())));
        if patterns.is_empty() {
            return None;
        }
        self.registrations += 1;
        let id = format!("watch-{}", self.registrations);
        let watchers: Vec<_> = patterns.iter().map(|x| json!({ "globPattern": x })).collect();
        let registration = json!({
            "id": id,
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": watchers },
        });
        let params = json!({ "registrations": [registration] });
        Some(Request::new(id.into(), "client/registerCapability".into(), params))
    }
}

fn pattern(file: &Path, is_relative: bool) -> Option<Value> {
    // The protocol's globs have no escapes.
    let name = file.file_name()?.to_str()?.replace(['*', '[', ']', '{', '}'], "?");
    Some(match is_relative {
        true => json!({ "baseUri": uri::from_path(file.parent()?)?, "pattern": name }),
        false => json!(format!("**/{name}")),
    })
}
