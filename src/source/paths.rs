//! Platform-independent path helpers.

use std::path::{MAIN_SEPARATOR, Path};

pub fn is_rule_file(path: &Path) -> bool {
    has_extension(path, "wgr")
}

/// Case-insensitive.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

#[cfg(feature = "cli")]
pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The path with `/` separators, as in a URL or a `use`.
pub fn to_portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
