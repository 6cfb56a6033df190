//! Converts between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use url::Url;

/// `None` unless the URI names an absolute local path.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    url.to_file_path().ok().map(path_clean::clean)
}

/// `None` unless the path is absolute.
pub fn from_path(path: &Path) -> Option<Uri> {
    Some(Uri(Url::from_file_path(path).ok()?.into()))
}

/// A file name that stands for a document with no path.
pub fn to_file_name(uri: &Uri) -> String {
    url::form_urlencoded::byte_serialize(uri.0.as_bytes()).collect()
}
