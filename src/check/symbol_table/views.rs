//! What each file of a house rule sees, when its base is a library module.
//!
//! The library gains names, and a house rule that had one first must keep working. So its own
//! definition *hides* the library's, from itself and from the files that extend it. Any other file
//! resolves names in a *view*: a copy of the scope without what it must not see.
//!
//! Invariant: the library's text resolves every name as it does with no house rule.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::{DefId, ModuleScope, Namespace, ScopeId, SymbolTable};
use crate::check::ModuleRef;
use crate::check::modules::ModuleId;
use crate::check::rows::word_keys;
use crate::source::{FileId, Span};
use crate::syntax::tree::Name;

impl ModuleScope<'_> {
    /// The scope in which the text of `file` is resolved.
    pub fn seen_from(&self, file: FileId) -> &Self {
        self.views.get(&file).unwrap_or(self)
    }

    /// The file of the library module that this one is a house rule for.
    pub fn library_base(&self) -> Option<FileId> {
        let [root, _, ..] = self.layers[..] else { return None };
        matches!(root.module_ref, ModuleRef::Library(_)).then_some(root.file)
    }

    pub fn is_hidden(&self, def: DefId) -> bool {
        self.namesakes.iter().any(|&(hidden, _)| hidden == def)
    }

    /// Whether this definition hides one of the library's.
    pub fn hides_another(&self, def: DefId) -> bool {
        self.namesakes.iter().any(|&(_, own)| own == def)
    }
}

impl<'a> SymbolTable<'a> {
    /// The scope in which the text at `span` is resolved.
    pub fn scope_at(&self, scope: ScopeId, span: Span) -> &ModuleScope<'a> {
        self[scope].seen_from(self.sources.rule_file(span))
    }

    /// Whether the text at `span` is in, or extends, a file that has this definition.
    pub fn is_in_sight(&self, scope: &ModuleScope, def: DefId, span: Span) -> bool {
        let file = self.sources.rule_file(span);
        self[def].entry.files.iter().any(|&other| scope.sees(file, other))
    }

    /// Whether it is one of the library's helpers or hidden definitions, seen from a house rule.
    pub fn gives_way(&self, scope: &ModuleScope, def: DefId) -> bool {
        let entry = self[def].entry;
        scope.library_base().is_some()
            && !scope.is_library
            && entry.is_library
            && (entry.is_helper || scope.is_hidden(def))
    }

    /// Those of a word's `owners` that it may belong to at `span`, where no type decides.
    pub fn likeliest(&self, scope: &ModuleScope, owners: &[DefId], span: Span) -> Vec<DefId> {
        let mut owners = owners.to_vec();
        if owners.iter().any(|&def| self.gives_way(scope, def)) {
            owners.retain(|&def| self.is_in_sight(scope, def, span));
        }
        if owners.iter().any(|&def| !self.gives_way(scope, def)) {
            owners.retain(|&def| !self.gives_way(scope, def));
        }
        owners
    }

    /// Gives a view to each file that does not see the scope as it is.
    pub(super) fn add_views(&self, scope: &mut ModuleScope<'a>) {
        if scope.library_base().is_none() {
            return;
        }
        let is_same_module = |(alias, used): &(Name, Option<ModuleId>)| {
            scope.modules[&*alias.text] == used.map(|used| self.module_scopes[&used])
        };
        let hides = !scope.namesakes.is_empty() || !scope.layers[0].uses.iter().all(is_same_module);
        let layers = &scope.layers[..if hides { scope.layers.len() - 1 } else { 1 }];
        let views = layers.iter().map(|x| (x.file, self.view(scope, &x.rulebook.files)));
        scope.views = views.collect();
    }

    /// The scope as a text sees it that knows only `files`.
    pub(super) fn view(&self, scope: &ModuleScope<'a>, files: &[FileId]) -> ModuleScope<'a> {
        let is_library = files.len() == 1;
        let is_seen = |def: DefId| self[def].entry.files.iter().any(|file| files.contains(file));
        let is_kept = |def: DefId| is_seen(def) || !is_library && !scope.hides_another(def);
        let mut view = ModuleScope { is_library, ..scope.clone() };
        view.namesakes.retain(|&(_, own)| is_seen(own));
        for table in [&mut view.types, &mut view.callables, &mut view.constants] {
            table.retain(|_, def| is_kept(*def));
        }
        for &(def, _) in &scope.namesakes {
            if !view.is_hidden(def) {
                for &namespace in Namespace::of(self[def].definition) {
                    view.table_mut(namespace).insert(&self[def].name.text, def);
                }
            }
        }
        let kept = scope.definitions().filter(|&def| is_library && is_kept(def));
        let original: FxHashSet<_> = kept.flat_map(|def| self.original_words(def)).collect();
        view.words.retain(|&word, owners| {
            owners.retain(
                |&def| if is_library { original.contains(&(def, word)) } else { is_kept(def) },
            );
            !owners.is_empty()
        });
        if is_library {
            view.modules.clear();
        }
        let layers = scope.layers.iter().filter(|layer| files.contains(&layer.file));
        for (alias, used) in layers.flat_map(|layer| &layer.uses) {
            view.modules.insert(&alias.text, used.map(|used| self.module_scopes[&used]));
        }
        view
    }

    /// The words that an enum or a ladder had before any house rule.
    fn original_words(&self, def: DefId) -> impl Iterator<Item = (DefId, &'a str)> + use<'a> {
        let first = successors(Some(def), |&later| self[later].previous).last().unwrap_or(def);
        word_keys(self[first].definition).into_iter().map(move |word| (def, word))
    }
}
