//! The files that the workbench may read. Of a folder, those are the rules and tables whose
//! canonical path is under it. Of one rule file, they are itself, its snapshots and what it reaches.
//!
//! Invariants: every other path gives the same error, whether or not it exists. Only text on the
//! disk can name a file, so nothing in a request adds to what may be read.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::api::{Outline, normalise_path};
use crate::source::limits::Limit;
use crate::source::paths::{has_extension, is_hidden, is_rule_file, to_portable};
use crate::source::{Loader, decode, lock};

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
    /// The files that are readable only because a rule file names them.
    named: Mutex<BTreeSet<PathBuf>>,
    /// The stamp of the files when `named` was last worked out afresh.
    surveyed: Mutex<Option<u64>>,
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
            surveyed: Mutex::default(),
        })
    }

    /// The rule files, for the page. Hidden ones are left out, and links to folders not followed.
    pub fn listing(&self) -> serde_json::Value {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
        let mut walk = WalkDir::new(&self.root).into_iter().filter_entry(is_visible).flatten();
        let relative = |entry: DirEntry| Some(entry.path().strip_prefix(&self.folder).ok()?.into());
        let found =
            BTreeSet::<PathBuf>::from_iter(walk.by_ref().take(ENTRIES.max).filter_map(relative));

        let watched = &found | &*lock(&self.read);
        let mut stamp = self.stamp(&watched);
        let mut surveyed = lock(&self.surveyed);
        if *surveyed != Some(stamp) {
            let named = self.survey(&watched);
            *lock(&self.named) = named;
            // A file that is saved during the survey leads to another.
            *surveyed = Some(stamp);
            stamp = self.stamp(&watched);
        }
        drop(surveyed);

        let named = lock(&self.named).clone();
        let is_listed =
            |name: &PathBuf| is_rule_file(name) && self.metadata(name, &named).is_some();
        let rule_files: Vec<_> =
            found.into_iter().filter(is_listed).map(|x| to_portable(&x)).collect();
        let name = self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy();
        serde_json::json!({
            "name": name,
            "files": rule_files,
            "isComplete": walk.next().is_none(),
            // It changes when any file is saved, added or removed.
            "stamp": stamp.to_string(),
        })
    }

    /// Changes when one of `watched` or of the named files is saved, added or removed.
    fn stamp(&self, watched: &BTreeSet<PathBuf>) -> u64 {
        let (named, mut hasher) = (lock(&self.named).clone(), DefaultHasher::new());
        for name in watched.union(&named) {
            if let Some(file) = self.metadata(name, &named) {
                (name, file.modified().ok(), file.len()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn metadata(&self, name: &Path, named: &BTreeSet<PathBuf>) -> Option<fs::Metadata> {
        self.resolve(name, named).and_then(fs::metadata).ok().filter(fs::Metadata::is_file)
    }

    /// What the rule files among `starts` name, and what those name in turn. Reading notes the
    /// same, but a file is not read while the browser's copy stands over it.
    fn survey(&self, starts: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let (mut named, mut pending) = (BTreeSet::new(), Vec::from_iter(starts.iter().cloned()));
        while let Some(name) = pending.pop() {
            if is_rule_file(&name)
                && let Ok(bytes) = self.resolve(&name, &named).and_then(|x| self.disk.read(&x))
            {
                let paths = self.made_readable_by(&name, &bytes).into_iter();
                pending.extend(paths.filter(|path| named.insert(path.clone())));
            }
        }
        named
    }

    fn made_readable_by(&self, rule_file: &Path, bytes: &[u8]) -> Vec<PathBuf> {
        let Ok(decoded) = decode("", bytes) else { return Vec::new() };
        // Few of a folder's files need to be parsed.
        let lowercase = decoded.text.to_lowercase();
        let mentions = |extension: &&str| lowercase.contains(&format!(".{extension}"));
        if !self.is_one_file() && !PROSE_EXTENSIONS.iter().any(mentions) {
            return Vec::new();
        }
        let mut paths = Outline::new(&self.folder.join(rule_file), &decoded.text).named_files();
        paths.retain(|path| match has_any_extension(path, &PROSE_EXTENSIONS) {
            true => self.is_one_file() || path.starts_with(&self.root),
            false => self.is_one_file() && has_any_extension(path, &EXTENSIONS),
        });
        paths
    }

    fn is_one_file(&self) -> bool {
        self.root != self.folder
    }

    fn resolve(&self, name: &Path, named: &BTreeSet<PathBuf>) -> io::Result<PathBuf> {
        let is_table_or_rules_in = |path: &Path, place: &Path| {
            path.starts_with(place) && has_any_extension(path, &EXTENSIONS)
        };
        // Reject a path that is lexically outside before touching the disk.
        let path = normalise_path(&self.folder.join(name));
        let is_own_snapshot = self.is_one_file() && path == self.root.with_extension("snap");
        if !(is_table_or_rules_in(&path, &self.root) || is_own_snapshot || named.contains(&path)) {
            return Err(refusal(&path));
        }
        let mut ancestors = path.ancestors().take_while(|ancestor| *ancestor != self.folder);
        match fs::canonicalize(&path) {
            Ok(real) if is_table_or_rules_in(&real, &self.folder) || named.contains(&real) => {
                Ok(real)
            }
            Err(reason) if !ancestors.any(Path::is_symlink) => Err(reason),
            _ => Err(refusal(&path)),
        }
    }
}

fn has_any_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| has_extension(path, extension))
}

/// Snapshots that may not be read count as none, so that a browser's file can still be tested.
fn refusal(path: &Path) -> io::Error {
    match has_extension(path, "snap") {
        true => io::ErrorKind::NotFound.into(),
        false => io::Error::new(io::ErrorKind::PermissionDenied, "the workbench was not given it"),
    }
}

impl Loader for ServedRoot {
    fn read(&self, name: &Path) -> io::Result<Vec<u8>> {
        let real = self.resolve(name, &lock(&self.named))?;
        let mut read = lock(&self.read);
        if read.len() < ENTRIES.max {
            read.insert(name.into());
        }
        drop(read);
        let bytes = self.disk.read(&real)?;
        if is_rule_file(name) {
            let paths = self.made_readable_by(name, &bytes);
            lock(&self.named).extend(paths);
        }
        Ok(bytes)
    }
}
