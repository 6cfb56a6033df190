//! File system access: discovery and bounded reads.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::question::try_parse_module;
use crate::api::ModuleRef;
use crate::source::paths::{is_hidden, is_rule_file};
use crate::source::{Diagnostic, Loader, limits};

pub struct DiskLoader;

impl Loader for DiskLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could block for ever.
        match fs::metadata(path)? {
            metadata if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            metadata if !metadata.is_file() => return Err(io::ErrorKind::Unsupported.into()),
            _ => {}
        }
        // One byte past the largest limit is enough for the decoder to reject the file.
        let mut bytes = Vec::new();
        File::open(path)?.take(limits::SHEET_SIZE.max as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Removes the `./` that walking the current directory adds.
pub fn strip_current_dir(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// Whether two names lead to one ordinary file, by any kind of link.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    // Comparing opens them, which could block on a pipe.
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Expands `[PATH …]` to modules: files, library modules, and the rule files in directories.
/// The default is the current directory.
pub fn expand_paths(paths: &[PathBuf]) -> Result<Vec<ModuleRef>, Diagnostic> {
    let current_dir = [PathBuf::from(".")];
    let mut subjects = Vec::new();
    for path in if paths.is_empty() { &current_dir } else { paths } {
        if path.is_dir() {
            subjects.extend(find_rule_files(path)?.into_iter().map(ModuleRef::File));
        } else {
            let named = path.to_str().filter(|_| !path.exists()).and_then(try_parse_module);
            subjects.push(named.unwrap_or_else(|| ModuleRef::File(path.clone())));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    subjects.retain(|subject| seen.insert(subject.to_string()));
    Ok(subjects)
}

/// The `.wgr` files under a directory, sorted by name, skipping hidden entries.
fn find_rule_files(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let path = entry.map_err(walk_error)?.into_path();
        files.extend((is_rule_file(&path) && !path.is_dir()).then_some(path));
    }
    if files.is_empty() {
        let message = format!("there are no `.wgr` files in the folder `{}`", folder.display());
        return Err(Diagnostic::error("missing-file", message)
            .help("Name a rule file, or a folder that holds some."));
    }
    Ok(files)
}

fn walk_error(error: walkdir::Error) -> Diagnostic {
    let folder = error.path().unwrap_or(Path::new(".")).display();
    let reason = error.io_error().map_or(io::ErrorKind::Other, io::Error::kind);
    Diagnostic::error("unreadable-file", format!("cannot read `{folder}`: {reason}"))
        .help("Name the rule files, or a folder that you are allowed to open.")
}
