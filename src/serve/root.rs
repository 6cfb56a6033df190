//! The files that the workbench may read: rules and tables whose canonical path is under `PATH`.
//!
//! Invariant: every path outside gives the same error, whether or not it exists.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::api::normalise_path;
use crate::source::limits::Limit;
use crate::source::paths::{has_extension, is_hidden, is_rule_file, to_portable};
use crate::source::{Loader, decode};

const ENTRIES: Limit = Limit { max: 20_000, unit: "files and folders that the workbench lists" };
const EXTENSIONS: [&str; 8] = ["wgr", "snap", "csv", "tsv", "tab", "xlsx", "xlsm", "ods"];
/// Such a file may be anybody's notes, so it is read only once a rule file has named it.
const PROSE_EXTENSIONS: [&str; 2] = ["txt", "md"];

pub struct ServedRoot {
    disk: &'static dyn Loader,
    /// The canonical path of the served directory or file.
    root: PathBuf,
    /// The canonical directory that file names are relative to.
    folder: PathBuf,
    pub folder_as_given: PathBuf,
    /// Files that have been read. They are watched even if the listing omits them.
    read: Mutex<BTreeSet<PathBuf>>,
    /// The files with one of `PROSE_EXTENSIONS` that rule files have named.
    named: Mutex<BTreeSet<PathBuf>>,
}

impl ServedRoot {
    /// `path` is a folder or a rule file.
    pub fn new(path: &Path, disk: &'static dyn Loader) -> io::Result<Self> {
        let root = fs::canonicalize(path)?;
        let (folder, folder_as_given) = match root.is_dir() {
            true => (root.clone(), path.into()),
            false if !is_rule_file(&root) => return Err(io::ErrorKind::InvalidInput.into()),
            false if path.is_symlink() => (root.with_file_name(""), root.with_file_name("")),
            false => (root.with_file_name(""), path.with_file_name("")),
        };
        Ok(Self {
            disk,
            root,
            folder,
            folder_as_given,
            read: Mutex::default(),
            named: Mutex::default(),
        })
    }

    /// The rule files, for the page. Hidden ones are left out, and links to folders not followed.
    pub fn listing(&self) -> serde_json::Value {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
        let mut walk = WalkDir::new(&self.root).into_iter().filter_entry(is_visible).flatten();
        let relative = |entry: DirEntry| Some(entry.path().strip_prefix(&self.folder).ok()?.into());
        let found =
            BTreeSet::<PathBuf>::from_iter(walk.by_ref().take(ENTRIES.max).filter_map(relative));

        let (mut rule_files, mut fingerprint) = (Vec::new(), DefaultHasher::new());
        let read = lock(&self.read).clone();
        for name in found.union(&read) {
            let file = self.resolve(name).and_then(fs::metadata);
            if let Some(file) = file.ok().filter(fs::Metadata::is_file) {
                (name, file.modified().ok(), file.len()).hash(&mut fingerprint);
                rule_files.extend(
                    (is_rule_file(name) && found.contains(name)).then(|| to_portable(name)),
                );
            }
        }
        let name = self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy();
        serde_json::json!({
            "name": name,
            "files": rule_files,
            "isComplete": walk.next().is_none(),
            // It changes when any file is saved, added or removed.
            "stamp": fingerprint.finish().to_string(),
        })
    }

    fn resolve(&self, name: &Path) -> io::Result<PathBuf> {
        let is_allowed = |path: &Path| {
            path.starts_with(&self.root)
                && (EXTENSIONS.iter().any(|extension| has_extension(path, extension))
                    || lock(&self.named).contains(path))
        };
        // Reject a path that is lexically outside before touching the disk.
        let path = normalise_path(&self.folder.join(name));
        if !is_allowed(&path) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut ancestors = path.ancestors().take_while(|ancestor| *ancestor != self.folder);
        match fs::canonicalize(&path) {
            Ok(real) if is_allowed(&real) => Ok(real),
            Err(reason) if !ancestors.any(Path::is_symlink) => Err(reason),
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }

    fn note_files_named_in(&self, rule_file: &Path, bytes: &[u8]) {
        let Ok(decoded) = decode("", bytes) else { return };
        let pieces: Vec<_> = decoded.text.split(['"', '“', '”', '„']).collect();
        let paths =
            pieces.array_windows().filter(|[before, _]| before.trim_end().ends_with("from"));
        let folder = self.folder.join(rule_file).with_file_name("");
        let paths = paths.map(|[_, path]| normalise_path(&folder.join(path.replace('\\', "/"))));
        let is_prose = |path: &PathBuf| PROSE_EXTENSIONS.iter().any(|x| has_extension(path, x));
        lock(&self.named).extend(paths.filter(is_prose));
    }
}

fn lock(paths: &Mutex<BTreeSet<PathBuf>>) -> MutexGuard<'_, BTreeSet<PathBuf>> {
    paths.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Loader for ServedRoot {
    fn read(&self, name: &Path) -> io::Result<Vec<u8>> {
        let real = self.resolve(name)?;
        let mut read = lock(&self.read);
        if read.len() < ENTRIES.max {
            read.insert(name.into());
        }
        drop(read);
        let bytes = self.disk.read(&real)?;
        if is_rule_file(name) {
            self.note_files_named_in(name, &bytes);
        }
        Ok(bytes)
    }
}
