//! The symbol table: each module's declarations by name, built before type checking.
//!
//! A module is a list of named definitions, each with the scope in which its names are resolved.
//!
//! A house rule's scope has its own copy of every inherited definition, so its base is unchanged
//! for other importers. Replaced versions are numbered after the current ones, and are reachable
//! only through `base`.

mod views;

use std::cmp::Reverse;
use std::ops::{Index, Range};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ModuleRef;
use super::ast_queries::names_in_text;
use super::house_rules::{Rulebook, RulebookEntry};
use super::messages::duplicate;
use super::modules::{ModuleId, ModuleSet, ParsedModule};
use super::rows::{cell_name, word_column};
use crate::source::{Diagnostic, FileId, Sources, Span, with_stack};
use crate::syntax::tree::{Definition, Expr, ExprKind, Field, ItemKind, Name, Note, RowSource};
use crate::syntax::words::to_identifier;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(usize);

#[derive(Clone, Copy)]
pub struct DefInfo<'a> {
    pub name: &'a Name,
    pub definition: &'a Definition,
    pub scope: ScopeId,
    pub entry: &'a RulebookEntry,
    /// The version that a house rule changed into this one.
    pub previous: Option<DefId>,
    /// The current version: this one, unless it has been replaced.
    pub latest: DefId,
}

type Versions = FxHashMap<DefId, Vec<DefId>>;

/// Namespaces are disjoint, so a rule and a constant may share a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    Types,
    Callables,
    Constants,
}

impl Namespace {
    /// The namespaces in which a definition binds its name.
    pub fn of(definition: &Definition) -> &'static [Self] {
        match definition {
            Definition::Words(_) | Definition::Enum(_) => &[Self::Types],
            Definition::Record(_) | Definition::Ladder { .. } => &[Self::Types, Self::Callables],
            Definition::Const { .. } => &[Self::Constants],
            Definition::Error => &[Self::Types, Self::Callables, Self::Constants],
            _ => &[Self::Callables],
        }
    }
}

#[derive(Clone, Default)]
pub struct ModuleScope<'a> {
    pub name: &'a str,
    /// The bases' files, then its own. Empty for a question that names no module.
    pub files: &'a [FileId],
    /// The module of each of `files`.
    pub layers: Vec<&'a ParsedModule>,
    /// Whether some of `files` stand side by side, rather than each on the last.
    pub is_combined: bool,
    pub module_ref: Option<&'a ModuleRef>,
    /// Whether the text that it resolves is the library's.
    pub is_library: bool,
    /// The ids of the current definitions, in source order.
    def_range: Range<usize>,
    pub notes: Vec<Note>,
    pub script: &'a [Expr],
    /// Each with its title.
    pub tests: Vec<(&'a Name, &'a Expr)>,
    pub types: FxHashMap<&'a str, DefId>,
    pub callables: FxHashMap<&'a str, DefId>,
    pub constants: FxHashMap<&'a str, DefId>,
    /// The enums and ladders that declare each word.
    pub words: FxHashMap<&'a str, Vec<DefId>>,
    /// Imports by alias; `None` for a module that failed to load.
    pub modules: FxHashMap<&'a str, Option<ScopeId>>,
    /// The scope that `base` refers to in each of `files`.
    bases: Vec<Option<ScopeId>>,
    /// Each hidden definition of the library's, with a house rule's that hides it.
    namesakes: Vec<(DefId, DefId)>,
    /// For each of `files` that does not see these names, those that it does: see [`views`].
    views: FxHashMap<FileId, ModuleScope<'a>>,
    /// Names that unparsable text may have declared, so are not reported as unknown.
    suppressed: FxHashSet<&'a str>,
    /// Whether any name may be missing, even one that this file's text never mentions.
    is_partial: bool,
}

pub struct SymbolTable<'a> {
    pub definitions: Vec<DefInfo<'a>>,
    pub scopes: Vec<ModuleScope<'a>>,
    /// The library modules that a question names with no `use`.
    pub libraries: FxHashMap<&'a str, ScopeId>,
    pub diagnostics: Vec<Diagnostic>,
    pub module_scopes: FxHashMap<ModuleId, ScopeId>,
    sources: &'a Sources,
}

impl<'a> Index<DefId> for SymbolTable<'a> {
    type Output = DefInfo<'a>;

    fn index(&self, id: DefId) -> &DefInfo<'a> {
        &self.definitions[id.0]
    }
}

impl<'a> Index<ScopeId> for SymbolTable<'a> {
    type Output = ModuleScope<'a>;

    fn index(&self, id: ScopeId) -> &ModuleScope<'a> {
        &self.scopes[id.0]
    }
}

impl<'a> ModuleScope<'a> {
    /// The enums and ladders that may have a word of this spelling. Only their words can tell.
    pub fn possible_owners(&self, spelling: &str) -> Vec<DefId> {
        let name = to_identifier(spelling);
        let known = [spelling, &name].into_iter().filter_map(|key| self.words.get(key));
        let mut owners: Vec<_> = known.flatten().copied().collect();
        if owners.is_empty() {
            let alike = self.words.iter().filter(|(key, _)| to_identifier(key) == name);
            owners.extend(alike.flat_map(|(_, owners)| owners));
        }
        owners.sort_by_cached_key(|def| def.0);
        owners.dedup();
        owners
    }

    pub fn definitions(&self) -> impl Iterator<Item = DefId> + use<> {
        self.def_range.clone().map(DefId)
    }

    /// The position of `file` in `files`, where the root base is 0. A question is at the top layer.
    pub fn layer_of(&self, file: FileId) -> usize {
        let own = self.files.iter().position(|&own| own == file);
        own.unwrap_or(self.files.len().saturating_sub(1))
    }

    /// Whether `file` is `other` or extends it, directly or not. A question sees every file.
    pub fn sees(&self, file: FileId, other: FileId) -> bool {
        let layer = self.layers.get(self.layer_of(file));
        layer.is_none_or(|layer| layer.rulebook.files.contains(&other))
    }

    /// The parameters or fields in the order that `file` knows them, for its positional arguments.
    pub fn inputs_seen_from<'e>(&self, entry: &'e RulebookEntry, file: FileId) -> &'e [Field] {
        let is_seen = |version: &RulebookEntry| version.is_from(|&other| self.sees(file, other));
        if !entry.is_house_rule || is_seen(entry) {
            return entry.inputs();
        }
        let seen = entry.earlier_versions().into_iter().filter(|version| is_seen(version));
        seen.max_by_key(|version| version.files.len()).map_or(entry, |old| old).inputs()
    }

    /// The first layer that brings two files together.
    pub fn combiner(&self, files: [FileId; 2]) -> Option<&'a ParsedModule> {
        let has_both =
            |layer: &&ParsedModule| files.iter().all(|x| layer.rulebook.files.contains(x));
        self.layers.iter().copied().find(has_both)
    }

    /// Resolves a module name used in `file`; `Some(None)` if the module failed to load.
    pub fn module(&self, name: &str, file: FileId) -> Option<Option<ScopeId>> {
        let base = || self.bases.get(self.layer_of(file)).copied()?.map(Some);
        self.seen_from(file).modules.get(name).copied().or_else(|| (name == "base").then(base)?)
    }

    fn table_mut(&mut self, namespace: Namespace) -> &mut FxHashMap<&'a str, DefId> {
        match namespace {
            Namespace::Types => &mut self.types,
            Namespace::Callables => &mut self.callables,
            Namespace::Constants => &mut self.constants,
        }
    }

    /// Whether this name may be missing only because of an error already reported.
    pub fn suppresses(&self, name: &str) -> bool {
        self.is_partial || self.suppressed.contains(name)
    }
}

impl<'a> SymbolTable<'a> {
    /// The scope of a question that names no module.
    pub const EMPTY: ScopeId = ScopeId(0);

    pub fn new(sources: &'a Sources) -> Self {
        Self {
            definitions: Vec::new(),
            scopes: vec![ModuleScope::default()],
            libraries: FxHashMap::default(),
            diagnostics: Vec::new(),
            module_scopes: FxHashMap::default(),
            sources,
        }
    }

    /// Adds a module and its imports.
    pub fn add(&mut self, modules: &'a ModuleSet, module: ModuleId) -> ScopeId {
        if let Some(&id) = self.module_scopes.get(&module) {
            return id;
        }
        let id = self.add_with_rulebook(modules, module, &modules[module].rulebook);
        self.module_scopes.insert(module, id);
        id
    }

    /// The scope of a module that has been added.
    pub fn scope_of(&self, module: ModuleId) -> &ModuleScope<'a> {
        &self[self.module_scopes[&module]]
    }

    /// Adds a module, using `rulebook` in place of its own.
    pub fn add_with_rulebook(
        &mut self,
        modules: &'a ModuleSet,
        module: ModuleId,
        rulebook: &'a Rulebook,
    ) -> ScopeId {
        let (parsed, layers) = (&modules[module], modules.layers(module));
        let trees: Vec<_> = layers.iter().map(|&layer| &*modules[layer].tree).collect();
        let script = trees.iter().map(|tree| &tree.script[..]).rfind(|script| !script.is_empty());
        let tests = parsed.tree.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Test { title, body } => Some((title, body)),
            _ => None,
        });
        let mut scope = ModuleScope {
            name: &parsed.name,
            files: &rulebook.files,
            layers: layers.iter().map(|&layer| &modules[layer]).collect(),
            is_combined: (0..).zip(&layers).any(|(at, &layer)| modules[layer].beneath.len() < at),
            is_library: matches!(parsed.module_ref, ModuleRef::Library(_)),
            module_ref: Some(&parsed.module_ref),
            notes: rulebook.notes(&trees),
            script: script.unwrap_or_default(),
            tests: tests.collect(),
            is_partial: rulebook.is_base_missing,
            ..ModuleScope::default()
        };
        self.import(modules, &layers, &mut scope);
        let id = ScopeId(self.scopes.len());
        let versions = self.add_entries(rulebook, id, &mut scope);
        let statements = trees.iter().flat_map(|tree| &tree.script);
        let broken = statements.filter(|s| matches!(s.kind, ExprKind::Error)).map(|s| s.span);
        for span in broken.chain(rulebook.rejected.iter().copied()) {
            // A file rejected as a whole is one broken statement with an empty span.
            scope.is_partial |= span.range().is_empty();
            self.suppress_names_in(span, &mut scope);
        }
        let bases = scope.layers[1..].iter().map(|layer| {
            let name = layer.beneath.last().map_or("base", |&base| &modules[base].name);
            self.base_scope(&scope, layer, name, &versions)
        });
        let bases: Vec<_> = bases.collect();
        scope.bases = (0..layers.len()).map(|at| (at > 0).then_some(ScopeId(id.0 + at))).collect();
        self.add_views(&mut scope);
        self.scopes.extend([scope].into_iter().chain(bases));
        id
    }

    /// A house rule inherits its bases' imports, and may repeat one, or reuse a library's alias.
    fn import(&mut self, modules: &'a ModuleSet, files: &[ModuleId], scope: &mut ModuleScope<'a>) {
        let (mut aliases, library) = (FxHashMap::default(), scope.library_base());
        for (alias, used) in files.iter().flat_map(|&layer| &modules[layer].uses) {
            let earlier = aliases.insert(&alias.text, (alias.span, used));
            if earlier.is_some_and(|(first, _)| Some(first.file) == library) {
                scope.modules.remove(&*alias.text);
            } else if let Some((first, first_module)) = earlier
                && (first.file == alias.span.file || first_module != used)
            {
                self.diagnostics.push(duplicate("module name", &alias.text, alias.span, first));
            }
            let used = used.map(|used| with_stack(|| self.add(modules, used)));
            scope.modules.entry(&alias.text).or_insert(used);
        }
    }

    /// Returns every version of each current definition, newest first.
    fn add_entries(
        &mut self,
        rulebook: &'a Rulebook,
        id: ScopeId,
        scope: &mut ModuleScope<'a>,
    ) -> Versions {
        let def_info = |entry: &'a RulebookEntry, latest| {
            let RulebookEntry { name, definition, .. } = entry;
            DefInfo { name, definition, scope: id, entry, previous: None, latest }
        };
        scope.def_range = self.definitions.len()..self.definitions.len() + rulebook.entries.len();
        let def_at = |position| DefId(self.definitions.len() + position);
        let namesakes = rulebook.namesakes().into_iter();
        scope.namesakes = namesakes.map(|(hidden, own)| (def_at(hidden), def_at(own))).collect();
        for (entry, def) in rulebook.entries.iter().zip(scope.definitions()) {
            self.definitions.push(def_info(entry, def));
            if !scope.is_hidden(def) {
                self.declare(def, scope);
            }
            self.declare_words(def, scope);
        }
        let mut versions = Versions::default();
        for (entry, latest) in rulebook.entries.iter().zip(scope.definitions()) {
            let mut all = vec![latest];
            for version in entry.earlier_versions() {
                all.push(DefId(self.definitions.len()));
                self.definitions.push(def_info(version, latest));
            }
            let ids: FxHashMap<_, _> =
                all.iter().map(|&def| (std::ptr::from_ref(self[def].entry), def)).collect();
            for &def in &all {
                let previous = self[def].entry.previous.as_ref();
                self.definitions[def.0].previous = previous.map(|old| ids[&Arc::as_ptr(old)]);
            }
            all.sort_by_cached_key(|&def| Reverse(self[def].entry.files.len()));
            versions.insert(latest, all);
        }
        versions
    }

    /// The scope of `base` in a layer: bodies from the files that it extends, with the current types.
    fn base_scope(
        &self,
        scope: &ModuleScope<'a>,
        layer: &ParsedModule,
        name: &'a str,
        versions: &Versions,
    ) -> ModuleScope<'a> {
        let files = layer.base.as_ref().map_or(&[][..], |base| &base.files);
        let view = (!scope.namesakes.is_empty()).then(|| self.view(scope, files));
        let (scope, beneath) = (view.as_ref().unwrap_or(scope), FxHashSet::from_iter(files));
        let base_version = |(&name, &def): (&&'a str, &DefId)| {
            let mut versions = versions[&def].iter().copied();
            let old =
                versions.find(|&def| self[def].entry.is_from(|file| beneath.contains(file)))?;
            let is_type = matches!(self[def].definition, Definition::Record(_));
            Some((name, if is_type { def } else { old }))
        };
        let owned = |(&name, &def): (&&'a str, &DefId)| (name, def);
        ModuleScope {
            name,
            types: scope.types.iter().filter(|&ty| base_version(ty).is_some()).map(owned).collect(),
            callables: scope.callables.iter().filter_map(base_version).collect(),
            constants: scope.constants.iter().filter_map(base_version).collect(),
            words: scope.words.clone(),
            is_partial: scope.is_partial,
            ..ModuleScope::default()
        }
    }

    fn declare(&mut self, def: DefId, scope: &mut ModuleScope<'a>) {
        let DefInfo { name, definition, .. } = self[def];

        let is_broken = |def: DefId| matches!(self[def].definition, Definition::Error);
        let mut clash = None;
        for &namespace in Namespace::of(definition) {
            let first = scope.table_mut(namespace).entry(&name.text).or_insert(def);
            if is_broken(*first) {
                *first = def;
            } else if *first != def && !is_broken(def) {
                clash = Some(self[*first].name.span);
            }
        }
        self.diagnostics.extend(clash.map(|first| duplicate("name", &name.text, name.span, first)));
    }

    fn declare_words(&self, def: DefId, scope: &mut ModuleScope<'a>) {
        let definition = self[def].definition;
        let mut words: Vec<&'a str> = Vec::new();
        match definition {
            Definition::Words(list) => words.extend(list.iter().map(|word| &*word.name.text)),
            Definition::Enum(rows) | Definition::Ladder { rows, .. } => {
                let RowSource::Inline(rows) = rows else { return scope.is_partial = true };
                let column = word_column(definition, &rows[0]);
                // A header containing a number may be a data row whose header is missing.
                if rows[0].cells.iter().any(|cell| cell_name(cell).is_none()) {
                    self.suppress_names_in(rows[0].span, scope);
                }
                for row in &rows[1..] {
                    let word = row.cells.get(column).and_then(cell_name);
                    match word.filter(|_| row.cells.len() == rows[0].cells.len()) {
                        Some(word) => words.push(word),
                        None => self.suppress_names_in(row.span, scope),
                    }
                }
            }
            Definition::Error => self.suppress_names_in(self[def].entry.spans[0], scope),
            _ => {}
        }
        for word in words {
            let owners = scope.words.entry(word).or_default();
            if owners.last() != Some(&def) {
                owners.push(def);
            }
        }
    }

    fn suppress_names_in(&self, span: Span, scope: &mut ModuleScope<'a>) {
        scope.suppressed.extend(names_in_text(self.sources.text(span)));
    }

    /// A definition's parameters or fields, in the order that the text at `span` knows them.
    pub fn inputs_seen_at(&self, def: DefId, span: Span) -> &'a [Field] {
        self[self[def].scope].inputs_seen_from(self[def].entry, self.sources.rule_file(span))
    }

    /// Whether any loaded module declares this word.
    pub fn has_word(&self, word: &str) -> bool {
        self.scopes.iter().any(|scope| scope.words.contains_key(word))
    }
}
