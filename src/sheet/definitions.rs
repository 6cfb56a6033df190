//! Numbers the semantic model's definitions in the order that a sheet prints them.

use rustc_hash::FxHashSet;

use super::ANCHOR_PREFIX;
use super::names::Lexicon;
use crate::check::{
    Declaration, DefId, DocReference, ModuleLayer, RulebookEntry, ScopeId, SemanticModel,
};
use crate::program::Type;
use crate::source::FileId;
use crate::syntax::tree::{Definition, File};

pub struct Modules<'a> {
    pub model: SemanticModel<'a>,
    /// The game's own, then its imports, breadth first.
    pub scopes: Vec<ScopeId>,
    /// The files of the game itself.
    pub layers: &'a [ModuleLayer],
    pub lexicon: Lexicon,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntryId {
    /// A position in [`Modules::scopes`].
    pub module: usize,
    pub latest: DefId,
    /// How many overrides to skip, for the earlier version that `base` resolves to.
    pub override_depth: usize,
}

impl<'a> Modules<'a> {
    pub fn new(model: SemanticModel<'a>, layers: &'a [ModuleLayer]) -> Self {
        let SemanticModel { modules, symbols, sources, root, .. } = model;
        let (mut order, mut scopes) = (vec![root], Vec::new());
        while let Some(&module) = order.get(scopes.len()) {
            scopes.push(symbols.module_scopes[&module]);
            for (_, used) in modules.layers(module).into_iter().flat_map(|x| &modules[x].uses) {
                order.extend(used.filter(|used| !order.contains(used)));
            }
        }
        let entries = modules[root].rulebook.entries.iter().flat_map(|entry| entry.versions());
        let lines = entries.flat_map(|entry| &entry.spans).flat_map(|&x| sources.text(x).lines());
        let prose = lines.filter_map(|line| Some(line.split_once("##")?.1));
        let module_docs = layers.iter().flat_map(|layer| &layer.tree.doc);
        let module_docs = module_docs.map(String::as_str).filter(|line| !line.contains("wgr "));
        Self { lexicon: Lexicon::new(prose.chain(module_docs)), model, scopes, layers }
    }

    pub fn id(&self, def: DefId) -> Option<EntryId> {
        let symbols = self.model.symbols;
        let (latest, scope) = (symbols[def].latest, symbols[def].scope);
        let mut versions = std::iter::successors(Some(latest), |&later| symbols[later].previous);
        let module = self.scopes.iter().position(|&other| other == scope)?;
        Some(EntryId { module, latest, override_depth: versions.position(|x| x == def)? })
    }

    /// The enum, ladder or record that declares a type.
    pub fn type_definition(&self, ty: &Type) -> Option<EntryId> {
        self.id(self.model.symbols.definitions.get(ty.declaration_id()?)?.latest)
    }

    pub fn entry(&self, def: EntryId) -> &RulebookEntry {
        let current = self.model.symbols[def.latest].entry;
        current.versions().nth(def.override_depth).unwrap_or(current)
    }

    /// The current version's declaration, whatever the override depth.
    pub fn declaration(&self, def: EntryId) -> &Declaration {
        &self.model.declarations[&def.latest].0
    }

    pub fn is_constant(&self, def: EntryId) -> bool {
        matches!(self.entry(def).definition, Definition::Const { .. })
    }

    /// Whether it is an enum whose words have neither columns nor docs.
    pub fn is_plain_enum(&self, def: EntryId) -> bool {
        let Definition::Words(words) = &self.entry(def).definition else { return false };
        words.iter().all(|word| word.doc.is_empty())
    }

    /// Identifies a definition in links, and between a house rule's sheet and its base's.
    pub fn anchor(&self, def: EntryId) -> String {
        let entry = self.entry(def);
        let module =
            if def.module == 0 { "" } else { self.model.symbols[self.scopes[def.module]].name };
        let namespace = match entry.definition {
            Definition::Words(_) | Definition::Enum(_) => "-enum",
            Definition::Const { .. } => "-const",
            _ => "",
        };
        let age = "-base".repeat(def.override_depth);
        let own = if self.hides_another(def) { "-own" } else { "" };
        let name = format!("{}{namespace}{own}{age}-{module}", entry.name.text);
        let encode = |x: char| match x.is_ascii_alphanumeric() || "-_".contains(x) {
            true => x.to_string(),
            false => format!(".{:x}", x as u32),
        };
        ANCHOR_PREFIX.to_owned()
            + &name.trim_end_matches('-').chars().map(encode).collect::<String>()
    }

    /// The syntax tree of one of a module's files.
    pub fn tree(&self, module: usize, file: FileId) -> Option<&File> {
        let layers = &self.model.symbols[self.scopes[module]].layers;
        layers.iter().find(|layer| layer.file == file).map(|layer| &*layer.tree)
    }

    /// What `{path}` means in `file`, or else in the file of an amendment.
    pub fn doc_reference(&self, module: usize, file: FileId, path: &str) -> Option<&DocReference> {
        let scope = self.scopes[module];
        let mut files = [&file].into_iter().chain(self.model.symbols[scope].files);
        files.find_map(|&file| self.model.doc_references.get(&(scope, file, path.into())))
    }

    pub fn rolls_dice(&self, def: EntryId) -> bool {
        self.model.program.rolls_dice(&self.model.declarations[&def.latest].1)
    }

    /// The game's own definitions, in the order first declared.
    pub fn root_definitions(&self) -> impl Iterator<Item = EntryId> + use<> {
        let own = self.model.symbols[self.scopes[0]].definitions();
        own.map(|latest| EntryId { module: 0, latest, override_depth: 0 })
    }

    fn hides_another(&self, def: EntryId) -> bool {
        self.model.symbols[self.scopes[def.module]].hides_another(def.latest)
    }

    /// The names of whatever a house rule adds or changes, except those that hide the library's.
    pub fn changed_names(&self) -> FxHashSet<String> {
        let entries = self
            .root_definitions()
            .filter(|&def| !self.hides_another(def))
            .map(|def| self.entry(def));
        entries.filter(|entry| entry.is_house_rule).map(|entry| entry.name.text.clone()).collect()
    }
}
