//! A checked module and its transitive imports, with a symbol table for each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Lexicon;
use crate::check::{
    Checker, Declaration, DeclarationKind, ModuleLayer, ModuleRef, ModuleSnapshot, RulebookEntry,
};
use crate::program::Type;
use crate::source::{Diagnostic, Sources, Span};

pub struct SheetModules {
    /// The game's own comes first.
    pub loaded: Vec<SheetModule>,
    pub sources: Sources,
    pub lexicon: Lexicon,
}

pub struct SheetModule {
    pub snapshot: ModuleSnapshot,
    pub layers: Vec<ModuleLayer>,
    /// The module index for each `use` alias.
    pub uses: FxHashMap<String, usize>,
    /// The type of each expression that is a word, a record or a list.
    pub types: FxHashMap<Span, Type>,
    /// The words of its enums and ladders.
    pub words: FxHashSet<String>,
    positions: FxHashMap<(SheetNamespace, String), usize>,
}

/// Types, calls and values have separate names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SheetNamespace {
    Type,
    Call,
    Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefinitionId {
    pub module: usize,
    pub position: usize,
    /// How many overrides to skip, for the earlier version that `base` resolves to.
    pub override_depth: usize,
}

impl SheetModules {
    pub fn new(checker: &mut Checker, subject: &ModuleRef) -> Result<Self, Vec<Diagnostic>> {
        let (mut subjects, mut loaded) = (vec![subject.clone()], Vec::new());
        while let Some(subject) = subjects.get(loaded.len()) {
            let mut module = SheetModule::new(checker.snapshot(subject)?, checker.layers(subject));
            for (alias, used) in module.layers.iter().flat_map(|layer| &layer.uses) {
                let known = subjects.iter().position(|known| known == used);
                module.uses.insert(alias.clone(), known.unwrap_or(subjects.len()));
                subjects.extend(known.is_none().then(|| used.clone()));
            }
            loaded.push(module);
        }
        let sources = checker.sources().clone();
        let entries = loaded[0].snapshot.entries.iter().flat_map(RulebookEntry::versions);
        let lines = entries.flat_map(|entry| &entry.spans).flat_map(|&x| sources.text(x).lines());
        let prose = lines.filter_map(|line| Some(line.split_once("##")?.1));
        let module_docs = loaded[0].layers.iter().flat_map(|layer| &layer.tree.doc);
        let module_docs = module_docs.map(String::as_str).filter(|line| !line.contains("wgr "));
        let lexicon = Lexicon::new(prose.chain(module_docs));
        Ok(Self { loaded, sources, lexicon })
    }

    pub fn find(
        &self,
        module: usize,
        namespace: SheetNamespace,
        name: &str,
    ) -> Option<DefinitionId> {
        let position = *self.loaded[module].positions.get(&(namespace, name.into()))?;
        Some(DefinitionId { module, position, override_depth: 0 })
    }

    /// The enum, ladder or record that declares a type, looking in `module` first.
    pub fn type_definition(&self, module: usize, ty: &Type) -> Option<DefinitionId> {
        let (name, loaded) = (ty.to_string(), std::iter::once(module).chain(0..self.loaded.len()));
        let mut candidates =
            loaded.filter_map(|module| self.find(module, SheetNamespace::Type, &name));
        // Modules are checked separately, so a type has a different identity in each.
        candidates.find(|&def| member_names(&self.declaration(def).ty) == member_names(ty))
    }

    pub fn entry(&self, def: DefinitionId) -> &RulebookEntry {
        let current = &self.loaded[def.module].snapshot.entries[def.position];
        current.versions().nth(def.override_depth).unwrap_or(current)
    }

    /// The current version's declaration, whatever the override depth.
    pub fn declaration(&self, def: DefinitionId) -> &Declaration {
        &self.loaded[def.module].snapshot.description.declarations[def.position]
    }

    pub fn rolls_dice(&self, def: DefinitionId) -> bool {
        self.loaded[def.module].snapshot.rolls_dice(&self.declaration(def).name)
    }

    /// The game's own definitions, in the order first declared.
    pub fn root_definitions(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.loaded[0].snapshot.entries.len()).map(|position| DefinitionId {
            module: 0,
            position,
            override_depth: 0,
        })
    }

    /// The names of whatever a house rule adds or changes.
    pub fn changed_names(&self) -> FxHashSet<String> {
        let changed = self.loaded[0].snapshot.entries.iter().filter(|entry| entry.layer > 0);
        changed.map(|entry| entry.name.text.clone()).collect()
    }
}

impl SheetModule {
    fn new(snapshot: ModuleSnapshot, layers: Vec<ModuleLayer>) -> Self {
        let (mut positions, mut words) = (FxHashMap::default(), FxHashSet::default());
        for (position, declared) in snapshot.description.declarations.iter().enumerate() {
            let namespaces: &[_] = match declared.kind {
                DeclarationKind::Enum => &[SheetNamespace::Type],
                DeclarationKind::Record | DeclarationKind::Ladder => {
                    &[SheetNamespace::Type, SheetNamespace::Call]
                }
                DeclarationKind::Const => &[SheetNamespace::Value],
                _ => &[SheetNamespace::Call],
            };
            positions.extend(namespaces.iter().map(|&x| ((x, declared.name.clone()), position)));
            if let (DeclarationKind::Enum | DeclarationKind::Ladder, Type::Enum(ty)) =
                (declared.kind, &declared.ty)
            {
                words.extend(ty.words.iter().cloned());
            }
        }
        let mut types = FxHashMap::default();
        for function in &snapshot.program.functions {
            function.body.walk(&mut |expr| {
                if matches!(expr.ty, Type::Enum(_) | Type::Record(_) | Type::List(_)) {
                    types.entry(expr.span).or_insert_with(|| expr.ty.clone());
                }
            });
        }
        Self { snapshot, layers, uses: FxHashMap::default(), types, words, positions }
    }
}

fn member_names(ty: &Type) -> Vec<&String> {
    match ty {
        Type::Enum(ty) => ty.words.iter().collect(),
        Type::Record(ty) => ty.fields.iter().map(|field| &field.name).collect(),
        _ => Vec::new(),
    }
}
