//! What a file declares and inherits, as far as its AST shows before names are resolved.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::ast_queries::definitions_in;
use crate::check::house_rules::{Rulebook, RulebookEntry};
use crate::check::rows::{cell_name, word_keys};
use crate::check::symbol_table::Namespace;
use crate::syntax::tree::{Amendment, Definition, Item, ItemKind, Name, RowSource};

pub struct Scope<'a> {
    pub items: &'a [Item],
    /// The position among `items` of each type.
    pub types: &'a FxHashMap<String, usize>,
    pub base: Option<&'a Rulebook>,
    pub loaded: &'a [&'a Rulebook],
    /// The name of every definition and word in any loaded module. Few tables need it.
    pub known: &'a OnceCell<FxHashSet<String>>,
}

impl<'a> Scope<'a> {
    /// What an item defines or amends.
    pub fn definition_of(&self, item: &'a Item) -> Option<(&'a Name, &'a Definition)> {
        match &item.kind {
            ItemKind::Define { name, definition, .. } => Some((name, definition)),
            ItemKind::Amend { name, .. } => Some((name, self.inherited_callable(&name.text)?)),
            _ => None,
        }
    }

    pub fn inherited_callable(&self, name: &str) -> Option<&'a Definition> {
        self.inherited(name, Namespace::Callables).map(|entry| &entry.definition)
    }

    pub fn inherited(&self, name: &str, namespace: Namespace) -> Option<&'a RulebookEntry> {
        let mut entries = self.base?.entries.iter().map(|entry| &**entry);
        // A house rule's own comes after the library's that it hides.
        entries.rfind(|x| x.name.text == name && Namespace::of(&x.definition).contains(&namespace))
    }

    /// Whether a name may be missing only because the base failed to load.
    pub fn is_partial(&self) -> bool {
        let extends = || self.items.iter().any(|item| matches!(item.kind, ItemKind::Extends(_)));
        self.base.map_or_else(extends, |base| base.is_base_missing)
    }

    pub fn find_type(&self, name: &str) -> Option<&'a Definition> {
        let own = self.types.get(name).and_then(|&at| self.definition_of(&self.items[at]));
        let inherited = || Some(&self.inherited(name, Namespace::Types)?.definition);
        own.map(|(_, definition)| definition).or_else(inherited)
    }

    /// The types of every loaded module.
    pub fn type_names(&self) -> impl Iterator<Item = &'a str> {
        self.everything().filter(|(_, definition)| is_type(definition)).map(|(name, _)| &*name.text)
    }

    pub fn knows(&self, name: &str) -> bool {
        let collect = || {
            let defined = self.everything().flat_map(|(name, definition)| {
                word_keys(definition).into_iter().chain([&*name.text])
            });
            let added = self.items.iter().flat_map(|item| match &item.kind {
                ItemKind::Amend { amendment: Amendment::Words(words), .. } => {
                    words.iter().map(|word| &*word.name.text).collect()
                }
                ItemKind::Amend { amendment: Amendment::Rows(RowSource::Inline(rows)), name }
                    if self.find_type(&name.text).is_some() =>
                {
                    rows.iter().flat_map(|row| &row.cells).filter_map(cell_name).collect()
                }
                _ => Vec::new(),
            });
            defined.chain(added).map(String::from).collect()
        };
        self.known.get_or_init(collect).contains(name)
    }

    fn everything(&self) -> impl Iterator<Item = (&'a Name, &'a Definition)> {
        let entries = self.loaded.iter().flat_map(|rulebook| &rulebook.entries);
        definitions_in(self.items).chain(entries.map(|entry| (&entry.name, &entry.definition)))
    }
}

pub fn type_positions(items: &[Item]) -> FxHashMap<String, usize> {
    let types = items.iter().enumerate().rev().filter_map(|(at, item)| match &item.kind {
        ItemKind::Define { name, definition, .. } if is_type(definition) => {
            Some((name.text.clone(), at))
        }
        _ => None,
    });
    types.collect()
}

fn is_type(definition: &Definition) -> bool {
    Namespace::of(definition).contains(&Namespace::Types)
}
