//! Reads the files that rules name, and resolves their paths.

use std::io;
use std::path::{Path, PathBuf};

use super::ModuleRef;
use crate::source::{Decoded, Diagnostic, Loader, decode, library};

pub fn read_text(loader: &dyn Loader, path: &Path) -> Result<Decoded, Diagnostic> {
    decode(&path.display().to_string(), &read_bytes(loader, path)?)
}

pub fn read_bytes(loader: &dyn Loader, path: &Path) -> Result<Vec<u8>, Diagnostic> {
    loader.read(path).map_err(|error| {
        let diagnostic = read_error(&ModuleRef::File(path.into()), &error);
        match find_similar_file(loader, path).filter(|_| error.kind() == io::ErrorKind::NotFound) {
            Some(near) => diagnostic.help(format!("Did you mean `{}`?", near.display())),
            None => diagnostic,
        }
    })
}

/// A file whose name differs only in case, or by the `.txt` that Notepad adds.
fn find_similar_file(loader: &dyn Loader, path: &Path) -> Option<PathBuf> {
    let (stem, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
    let lowercase = stem.to_lowercase();
    let (initial, rest) = lowercase.split_at(lowercase.ceil_char_boundary(1));
    let stems =
        [stem.into(), lowercase.clone(), initial.to_uppercase() + rest, stem.to_uppercase()];
    let extensions =
        [extension.to_lowercase(), extension.to_uppercase(), format!("{extension}.txt")];
    let names = stems.iter().flat_map(|stem| extensions.iter().map(move |x| format!("{stem}.{x}")));
    names.map(|name| path.with_file_name(name)).find(|other| loader.read(other).is_ok())
}

/// Resolves `path` relative to the folder of `importer`. Accepts Windows separators.
pub fn resolve_relative(importer: &Path, path: &str) -> PathBuf {
    normalise_path(&importer.with_file_name("").join(path.replace('\\', "/")))
}

/// Normalises lexically, so that `club/../a.wgr` and `./a.wgr` are the same module.
pub fn normalise_path(path: &Path) -> PathBuf {
    // The current folder is the empty path, so that joining a name to it adds no `./`.
    Some(path_clean::clean(path)).filter(|clean| clean != Path::new(".")).unwrap_or_default()
}

pub fn file_name(module_ref: &ModuleRef) -> String {
    match module_ref {
        ModuleRef::Library(name) => format!("{name}.wgr"),
        ModuleRef::File(path) => path.display().to_string(),
        ModuleRef::Combined(_) => module_ref.to_string(),
    }
}

pub fn bare_name(module_ref: &ModuleRef) -> String {
    match module_ref {
        ModuleRef::Library(name) => name.clone(),
        ModuleRef::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        ModuleRef::Combined(parts) => parts.iter().map(bare_name).collect::<Vec<_>>().join(" + "),
    }
}

pub fn read_error(module_ref: &ModuleRef, error: &io::Error) -> Diagnostic {
    let file = file_name(module_ref);
    if error.kind() != io::ErrorKind::NotFound {
        let reason = error.get_ref().map_or_else(|| error.kind().to_string(), ToString::to_string);
        let message = format!("cannot read `{file}`: {reason}");
        return Diagnostic::error("unreadable-file", message)
            .help("Name a file that you are allowed to open.");
    }
    let help = match library::find(&bare_name(module_ref).to_lowercase()) {
        Some(module) => format!("For the library's module, write just `{}`.", module.name),
        None if file.contains(".wgr,") => "Name each file by itself.".into(),
        None => "Check the spelling, and the folder that it is in.".into(),
    };
    Diagnostic::error("missing-file", format!("there is no file `{file}`")).help(help)
}
