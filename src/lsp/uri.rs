//! Converts between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;

use crate::source::paths::to_portable;

/// `None` unless the URI names an absolute local path.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let local = ["///", "//localhost/"].iter().find_map(|start| rest.strip_prefix(start));
    let path = match local {
        Some(path) if cfg!(windows) => percent_decode(path),
        Some(path) => format!("/{}", percent_decode(path)),
        None if rest.starts_with("//") && !cfg!(windows) => return None,
        None => percent_decode(rest),
    };
    Some(crate::check::normalise_path(Path::new(&path))).filter(|path| path.is_absolute())
}

pub fn from_path(path: &Path) -> Uri {
    let path = to_portable(path);
    let parts: Vec<_> = path.split('/').map(percent_encode).collect();
    // On Windows a drive path has no leading slash, and a UNC path has two.
    let slashes = parts.iter().take_while(|part| part.is_empty()).count();
    Uri(format!("file:{}{}", ["///", "//"].get(slashes).unwrap_or(&""), parts.join("/")))
}

/// The result is safe both in a URI and as a file name.
pub fn percent_encode(text: &str) -> String {
    let encode_byte = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode_byte).collect()
}

fn percent_decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
