//! The open documents, which overlay the files on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gen_lsp_types::{Location, Uri};
use rustc_hash::{FxHashMap, FxHashSet};

use super::client::Client;
use super::line_index::LineIndex;
use super::uri;
use crate::api::{Context, Error, ModuleRef};
use crate::ide::{self, FileIndex};
use crate::source::library::{self, Module};
use crate::source::{Loader, Sources, Span, decode, lock};

/// The file system services that the server needs.
pub struct LspHost {
    pub disk: &'static dyn Loader,
    /// The base directory for the imports of an unsaved document.
    pub folder: PathBuf,
    /// Writes a library module to a file that an editor can open.
    pub library_file: fn(Module) -> Option<PathBuf>,
}

pub struct Workspace {
    pub client: Client,
    host: LspHost,
    documents: FxHashMap<Uri, Document>,
    /// Documents whose diagnostics may have changed since they were last published.
    dirty: Vec<Uri>,
}

pub struct Document {
    pub version: i32,
    /// The editor's text, before decoding.
    original: String,
    pub line_index: LineIndex,
    path: PathBuf,
    /// Every path that checking it has tried to read, including missing ones.
    dependencies: Mutex<FxHashSet<PathBuf>>,
}

/// Loads `document`, then other open documents, then the disk. Records dependencies.
pub struct OverlayLoader<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
}

impl Workspace {
    pub fn new(host: LspHost) -> Self {
        Self { client: Client::default(), host, documents: FxHashMap::default(), dirty: Vec::new() }
    }

    pub fn set_client(&mut self, client: Client) {
        if let Some(folder) = client.root().and_then(uri::to_path) {
            self.host.folder = folder;
        }
        self.client = client;
    }

    pub fn set_text(&mut self, uri: Uri, version: i32, original: String) {
        let unsaved = || self.host.folder.join(uri::to_file_name(&uri));
        let path = uri::to_path(&uri.0).unwrap_or_else(unsaved);
        let text = decode("", original.as_bytes()).map(|decoded| decoded.text);
        let line_index = LineIndex::new(text.unwrap_or_default(), &original);
        self.invalidate(uri.clone(), &path);
        let dependencies = Mutex::default();
        self.documents.insert(uri, Document { version, original, line_index, path, dependencies });
    }

    pub fn close(&mut self, uri: Uri) {
        if let Some(closed) = self.documents.remove(&uri) {
            self.invalidate(uri, &closed.path);
        }
    }

    fn invalidate(&mut self, changed: Uri, path: &Path) {
        let dependents = self
            .documents
            .iter()
            .filter(|(_, dependent)| lock(&dependent.dependencies).contains(path));
        self.dirty.extend([changed].into_iter().chain(dependents.map(|(uri, _)| uri.clone())));
    }

    /// For when anything on the disk may have changed.
    pub fn invalidate_all(&mut self) {
        self.dirty.extend(self.documents.keys().cloned());
    }

    pub fn take_dirty(&mut self) -> Vec<Uri> {
        let mut seen = FxHashSet::default();
        self.dirty.drain(..).filter(|uri| seen.insert(uri.clone())).collect()
    }

    /// Every path that checking the open documents has tried to read.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        self.documents.values().flat_map(|document| lock(&document.dependencies).clone()).collect()
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri)
    }

    pub fn loader<'a>(&'a self, document: &'a Document) -> OverlayLoader<'a> {
        OverlayLoader { workspace: self, document }
    }

    pub fn index(&self, document: &Document) -> Result<FileIndex, Error> {
        self.loader(document).open().index()
    }

    /// The LSP location of a span in any file, including a library module.
    pub fn location(&self, span: Span, sources: &Sources) -> Option<Location> {
        let file = sources.file(span.file);
        let path = match file.name.strip_suffix(".wgr").and_then(library::find) {
            Some(module) => (self.host.library_file)(module)?,
            None => PathBuf::from(&file.name),
        };
        let open = self.document_at(&path).filter(|(_, open)| open.line_index.text == file.text);
        if let Some((uri, open)) = open {
            return Some(Location { uri: uri.clone(), range: open.line_index.range(span.range()) });
        }
        let range = LineIndex::new(file.text.clone(), &file.text).range(span.range());
        Some(Location { uri: uri::from_path(&path)?, range })
    }

    fn document_at(&self, path: &Path) -> Option<(&Uri, &Document)> {
        self.documents.iter().find(|(_, open)| open.path == path)
    }
}

impl Document {
    pub fn match_line_endings(&self, text: &str) -> String {
        if self.original.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() }
    }
}

impl OverlayLoader<'_> {
    pub fn open(&self) -> ide::Document<'_> {
        let module = ModuleRef::File(self.document.path.clone());
        ide::Document { context: Context::new(self), module }
    }
}

impl Loader for OverlayLoader<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == self.document.path {
            return Ok(self.document.original.clone().into());
        }
        lock(&self.document.dependencies).insert(path.into());
        match self.workspace.document_at(path) {
            Some((_, open)) => Ok(open.original.clone().into()),
            None => self.workspace.host.disk.read(path),
        }
    }
}
