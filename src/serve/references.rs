//! The files that a rule file names, after `use`, `extends` and `from`.
//!
//! They are taken from its tree, so a path in a comment or a label is not among them.

use std::path::{Path, PathBuf};

use crate::api::normalise_path;
use crate::source::FileId;
use crate::source::paths::is_rule_file;
use crate::syntax;
use crate::syntax::tree::{Amendment, Definition, ItemKind, ModuleName, RowSource};

/// Each path starts from the folder of `rule_file`, whose text is `text`.
pub fn files_named_in(rule_file: &Path, text: &str) -> Vec<PathBuf> {
    use Definition::{Enum, Ladder, Table};

    let locate = |path: &str| rule_file.with_file_name("").join(path.replace('\\', "/"));
    let module_file = |module: &ModuleName| match module {
        ModuleName::Path(path) => Some(locate(&path.text)).filter(|path| is_rule_file(path)),
        ModuleName::Library(_) => None,
    };
    let mut paths = Vec::new();
    for item in &syntax::parse(FileId::default(), text).0.items {
        match &item.kind {
            ItemKind::Use { module, .. } => paths.extend(module_file(module)),
            ItemKind::Extends(modules) => paths.extend(modules.iter().filter_map(module_file)),
            ItemKind::Amend { amendment: Amendment::Rows(rows), .. }
            | ItemKind::Define {
                definition: Enum(rows) | Ladder { rows, .. } | Table { rows, .. },
                ..
            } => {
                if let RowSource::Spreadsheet(source) = rows {
                    paths.push(locate(&source.path.text));
                }
            }
            _ => {}
        }
    }
    paths.iter().map(|path| normalise_path(path)).collect()
}
