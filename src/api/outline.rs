//! What a rule file says of itself, read from its tree without loading or checking anything.

use std::path::Path;

use super::ModuleRef;
use crate::check::resolve_relative;
use crate::sheet::split_title;
use crate::source::FileId;
use crate::syntax::tree::{File, ItemKind, ModuleName};
use crate::syntax::{DocText, parse};

pub struct Outline<'a> {
    /// The paths in the file start from this one's folder.
    path: &'a Path,
    tree: File,
}

impl<'a> Outline<'a> {
    /// `text` may have any mistakes.
    pub fn new(path: &'a Path, text: &str) -> Self {
        Self { path, tree: parse(FileId::default(), text).0 }
    }

    /// Its title, and the rest of its opening comment.
    pub fn introduction(&self) -> (String, DocText) {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let (title, doc) = split_title(&name, &self.tree.doc);
        (title, DocText::new(&doc.lines().map(String::from).collect::<Vec<_>>()))
    }

    /// The modules that it extends.
    pub fn bases(&self) -> impl Iterator<Item = ModuleRef> {
        let names = self.tree.items.iter().flat_map(|item| match &item.kind {
            ItemKind::Extends(bases) => &bases[..],
            _ => &[],
        });
        names.map(|name| self.locate(name))
    }

    /// The files after its `use`, `extends` and `from`, and so none in a comment or a label.
    #[cfg(feature = "cli")]
    pub fn named_files(&self) -> Vec<std::path::PathBuf> {
        use crate::source::paths::is_rule_file;
        use crate::syntax::tree::Definition::{Enum, Ladder, Table};
        use crate::syntax::tree::{Amendment, RowSource};

        let module_file = |module: &ModuleName| match self.locate(module) {
            ModuleRef::File(path) if is_rule_file(&path) => Some(path),
            _ => None,
        };
        let mut paths = Vec::new();
        for item in &self.tree.items {
            match &item.kind {
                ItemKind::Use { module, .. } => paths.extend(module_file(module)),
                ItemKind::Extends(modules) => paths.extend(modules.iter().filter_map(module_file)),
                ItemKind::Amend { amendment: Amendment::Rows(rows), .. }
                | ItemKind::Define {
                    definition: Enum(rows) | Ladder { rows, .. } | Table { rows, .. },
                    ..
                } => {
                    if let RowSource::Spreadsheet(source) = rows {
                        paths.push(resolve_relative(self.path, &source.path.text));
                    }
                }
                _ => {}
            }
        }
        paths
    }

    fn locate(&self, module: &ModuleName) -> ModuleRef {
        match module {
            ModuleName::Library(name) => ModuleRef::library(&name.text),
            ModuleName::Path(path) => ModuleRef::File(resolve_relative(self.path, &path.text)),
        }
    }
}
