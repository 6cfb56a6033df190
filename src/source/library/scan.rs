//! Lists the rule files under `stdlib/`, for the build script and for builds that read them live.

use std::io;
use std::path::{Path, PathBuf};

/// Each file's module name, its folder relative to `root`, and its path.
pub fn rule_files(root: &Path) -> io::Result<Vec<(String, String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let path = entry?.into_path();
        let parts = path.iter().skip(root.iter().count()).map(|part| part.to_string_lossy());
        let mut parts: Vec<_> = parts.collect();
        if let Some(name) = parts.pop().unwrap_or_default().strip_suffix(".wgr") {
            files.push((name.to_owned(), parts.join("/"), path.clone()));
        }
    }
    Ok(files)
}
