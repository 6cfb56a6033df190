//! House rules: applies `extends`, `amend` and `override` to a module's definitions.
//!
//! Every module has a [`Rulebook`]. A house rule's is a copy of its base's with the ASTs rewritten,
//! so the rest of the checker treats it as an ordinary module. Each field, line and cell keeps its
//! original span, which identifies the file that it came from.
//!
//! A file that extends several house rules starts from their [`merge`](mod@merge).
//!
//! `Checker::snapshot` exposes the entries. An entry's `definition` is complete except for a table:
//! see [`RulebookEntry::amendment_rows`].
//!
//! Checks that need types run later: [`signatures`] checks that changes preserve them, and
//! [`blame`] moves an error that appears in the base to the change that caused it.

mod blame;
mod builder;
mod enums;
mod merge;
mod modifiers;
mod overrides;
mod records;
mod signatures;
mod spellings;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use blame::assign_blame;
pub use builder::RulebookBuilder;
pub use merge::{
    CLASH, Clash, Combiner, Fingerprint, cell_fingerprint, fingerprint, merge, script_clash, settle,
};
pub use signatures::check_signatures;

use crate::source::{FileId, Span};
use crate::syntax::tree::{Definition, Doc, Field, File, Name, Note, RowSource};

#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    /// The root base, then each house rule after those that it extends. The module's own is last.
    pub files: Vec<FileId>,
    /// In order of first declaration.
    pub entries: Vec<Arc<RulebookEntry>>,
    /// The spans of changes that could not be applied, each already reported.
    pub rejected: Vec<Span>,
    /// Whether a base failed to load or has a clash, so that any name may be missing.
    pub is_base_missing: bool,
}

/// One version of a definition.
#[derive(Clone, Debug)]
pub struct RulebookEntry {
    /// Where it was declared, or last overridden.
    pub name: Name,
    pub definition: Definition,
    /// The amendments of a table, oldest first. Each has a header of its own, and its rows are
    /// tried before the older ones and the definition's.
    pub amendment_rows: Vec<RowSource>,
    pub doc: Doc,
    /// Whether it, or a version that it overrides, is marked `helper`.
    pub is_helper: bool,
    /// The definition, then each amendment, docs included.
    pub spans: Vec<Span>,
    /// The notes within `spans`, except those on values that have been replaced.
    pub notes: Vec<Note>,
    /// The labels of the modifier lines that amendments have dropped.
    pub dropped: Vec<Name>,
    /// The file that declared it, then each that changed it.
    pub files: Vec<FileId>,
    /// Whether any of `files` is a house rule.
    pub is_house_rule: bool,
    /// Whether the first of `files` is a library module.
    pub is_library: bool,
    /// The version before the last of `files`, if any; or the one that `branches` have in common.
    pub previous: Option<Arc<RulebookEntry>>,
    /// The versions that it was merged from, if several house rules changed it side by side.
    pub branches: Vec<Arc<RulebookEntry>>,
    /// The pieces that `branches` clash over, whose values here are only placeholders.
    pub contested: FxHashSet<merge::Piece>,
}

impl Rulebook {
    /// The position of each library entry that a house rule's own hides, and of that one.
    pub fn namesakes(&self) -> Vec<(usize, usize)> {
        let (mut library, mut pairs) = (FxHashMap::<_, Vec<usize>>::default(), Vec::new());
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.is_library {
                library.entry(&entry.name.text).or_default().push(position);
            } else if let Some(named) = library.get(&entry.name.text) {
                let is_hidden = |&&at: &&usize| {
                    overrides::shares_namespace(&self.entries[at].definition, &entry.definition)
                };
                pairs.extend(named.iter().filter(is_hidden).map(|&at| (at, position)));
            }
        }
        pairs
    }

    /// The notes that still apply, given the AST of each of `files`.
    pub(super) fn notes(&self, trees: &[&File]) -> Vec<Note> {
        let Some((own, bases)) = trees.split_last() else { return Vec::new() };
        let mut notes = own.notes.clone();
        let inherited = self.entries.iter().flat_map(|entry| &entry.notes);
        let mut inherited: Vec<_> =
            inherited.filter(|note| Some(&note.span.file) != self.files.last()).collect();
        let script_layer = trees.iter().rposition(|tree| !tree.script.is_empty());
        for (layer, tree) in bases.iter().enumerate() {
            let is_in_script = |note: &Note| {
                script_layer == Some(layer)
                    && !tree.items.iter().any(|x| x.extent.contains(note.span))
            };
            inherited.extend(tree.notes.iter().filter(|x| x.is_file_level || is_in_script(x)));
        }
        inherited.sort_by_cached_key(|note| note.span);
        notes.extend(inherited.into_iter().cloned());
        notes
    }
}

impl RulebookEntry {
    /// This version, then each earlier one.
    pub fn versions(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |entry| entry.previous.as_deref())
    }

    /// Every version that it builds on, by any branch, each once.
    pub fn earlier_versions(&self) -> Vec<&Arc<Self>> {
        let (mut all, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(version) = pending.pop() {
            for old in version.previous.iter().chain(&version.branches) {
                if seen.insert(Arc::as_ptr(old)) {
                    all.push(old);
                    pending.push(old);
                }
            }
        }
        all
    }

    /// Whether every file that had a hand in it passes `test`.
    pub fn is_from(&self, test: impl Fn(&FileId) -> bool) -> bool {
        self.files.iter().rev().all(test)
    }

    /// Its parameters, or a record's fields.
    pub fn inputs(&self) -> &[Field] {
        match &self.definition {
            Definition::Record(fields) => fields,
            other => other.parameters().unwrap_or_default(),
        }
    }

    /// Whether the parameter at `span` is one of the base's that an override left out.
    pub fn inherits_parameter(&self, span: Span) -> bool {
        let is_implicit = span.range().is_empty();
        self.previous.is_some() && span.file != self.name.span.file && !is_implicit
    }

    pub fn contains_span(&self, span: Span) -> bool {
        self.spans.iter().any(|text| text.contains(span))
    }
}

/// Describes a definition for a message: "a modifier list".
fn describe_kind(definition: &Definition) -> &'static str {
    match definition {
        Definition::Words(_) | Definition::Enum(_) => "an enum",
        Definition::Record(_) => "a record",
        Definition::Const { .. } => "a constant",
        Definition::Rule { .. } | Definition::Error => "a rule",
        Definition::Modifiers { .. } => "a modifier list",
        Definition::Ladder { .. } => "a ladder",
        Definition::Table { .. } => "a table",
    }
}

/// The syntax with which a house rule changes a definition: "`amend Unit`".
fn change_syntax(entry: &RulebookEntry) -> String {
    let name = &entry.name.text;
    match entry.definition {
        Definition::Const { .. } => format!("`override const {name}`"),
        Definition::Rule { .. } | Definition::Error => format!("`override rule {name}`"),
        _ => format!("`amend {name}`"),
    }
}
