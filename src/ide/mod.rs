//! What an editor asks about a file, for the language server and the workbench alike. Offsets count
//! bytes of the decoded text, and answers are as complete as the file's errors allow.
//!
//! A [`Document`] is checked into a [`FileIndex`], in which [`symbols`] lists the declarations. A
//! [`cursor`] scans the text around an offset, since a line being typed has no AST. [`resolve`],
//! [`completion`], [`hover`] and [`mistakes`] build on those.

mod completion;
mod cursor;
mod document;
mod hover;
mod mistakes;
mod resolve;
mod symbols;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use crate::check::DeclarationKind;
pub use cursor::Cursor;
pub use document::Document;
pub use hover::QuickOdds;
pub use mistakes::PlacedDiagnostic;
pub use symbols::{Symbol, SymbolKind};

use crate::api::Diagnostic;
use crate::check::{DefId, Definitions, ModuleId, ModuleSet, ScopeId, SemanticInfo};
use crate::source::{FileId, Sources, Span};
use crate::syntax::DocText;
use crate::syntax::tree::{ExprKind, ItemKind};

pub struct FileIndex {
    pub file: FileId,
    pub sources: Sources,
    /// Includes those of its dependencies.
    diagnostics: Vec<Diagnostic>,
    /// The file's own items, in source order.
    pub items: Vec<Rc<Symbol>>,
    /// For each transitive dependency, the name in the `use` or `extends` that leads to it.
    import_spans: FxHashMap<FileId, Span>,
    /// Every loaded definition, indexed by `DefId`.
    definitions: Vec<Rc<Symbol>>,
    /// The definitions and modules that a bare name can resolve to.
    globals: Vec<Rc<Symbol>>,
    /// The span of each module name in a `use` or `extends`, with its module.
    module_links: Vec<(Span, Rc<Symbol>)>,
    /// In source order.
    locals: Vec<Rc<Symbol>>,
    goals: Vec<(Span, Vec<Rc<Symbol>>)>,
    /// The first statement of the file's script, after any goal.
    first_step: Option<Span>,
    info: SemanticInfo,
    scope: ScopeId,
}

impl FileIndex {
    fn build(mut defs: Definitions, modules: &ModuleSet, module: ModuleId) -> Self {
        let (file, symbols) = (modules[module].file, defs.symbols);
        let sources = defs.sources.clone();
        let mut script = modules[module].tree.script.iter();
        let first_step = script.find(|step| !matches!(step.kind, ExprKind::Goal(_)));
        let symbol = |def| Rc::new(symbols::definition_symbol(&mut defs, DefId(def)));
        let definitions: Vec<_> = (0..symbols.definitions.len()).map(symbol).collect();
        let mut index = Self {
            file,
            items: symbols::item_symbols(&modules[module].tree, &definitions, &sources),
            sources,
            diagnostics: Vec::new(),
            import_spans: FxHashMap::default(),
            definitions,
            globals: Vec::new(),
            module_links: Vec::new(),
            locals: symbols::local_symbols(&defs.program, file),
            goals: symbols::goal_symbols(&defs.program, file),
            first_step: first_step.map(|step| step.span),
            info: defs.semantic_info.take().unwrap_or_default(),
            scope: symbols.module_scopes[&module],
        };
        index.globals = index.symbols_in(&defs, index.scope);
        index.add_modules(&defs, modules, module);
        index
    }

    pub fn text(&self) -> &str {
        &self.sources.file(self.file).text
    }

    /// The longest queryable method chain on the innermost dice at the cursor, and whether
    /// computing its odds needs the module.
    fn roll_at(&self, cursor: &Cursor) -> Option<(Span, bool)> {
        let rolls = self.info.rolls.iter().map(|(&span, &needs_module)| (span, needs_module));
        let here = rolls.filter(|(span, _)| span.range().contains(&cursor.offset));
        here.max_by_key(|(span, _)| (span.start, span.end))
    }

    fn symbols_in(&self, defs: &Definitions, scope: ScopeId) -> Vec<Rc<Symbol>> {
        let scope = &defs.symbols[scope];
        let tables = [&scope.callables, &scope.constants, &scope.types];
        let mut ids: Vec<_> = tables.iter().flat_map(|x| x.values()).map(|def| def.0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| self.definitions[id].clone()).collect()
    }

    fn add_modules(&mut self, defs: &Definitions, modules: &ModuleSet, own: ModuleId) {
        let scope = defs.symbols.scope_of(own);
        let base = modules[own].extends.iter().filter_map(|(_, base)| Some(("base", (*base)?)));
        let uses = modules.layers(own).into_iter().flat_map(|layer| &modules[layer].uses);
        let uses = uses.filter_map(|(alias, used)| Some((alias.text.as_str(), (*used)?)));
        let mut loaded = FxHashMap::default();
        for (name, module) in uses.chain(base) {
            let Some(Some(inner)) = scope.module(name, self.file) else { continue };
            // The house rule has given the library's alias to another module.
            if name != "base" && defs.symbols.module_scopes.get(&module) != Some(&inner) {
                continue;
            }
            let symbol = Rc::new(Symbol {
                heading: format!("module {}", modules[module].name),
                doc: DocText::new(&modules[module].tree.doc),
                members: self.symbols_in(defs, inner),
                ..Symbol::new(name, SymbolKind::Module, Some(Span::new(modules[module].file, 0, 0)))
            });
            // Each module that the file extends has a symbol, and the first stands for `base`.
            let is_known =
                |other: &Rc<Symbol>| other.kind == SymbolKind::Module && other.name == name;
            loaded.insert(module, symbol.clone());
            if !self.globals.iter().any(is_known) {
                self.globals.push(symbol);
            }
        }
        let used = modules[own].tree.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Use { module, .. } => Some(module.as_name().span),
            _ => None,
        });
        let used = used.zip(&modules[own].uses).map(|(span, (_, module))| (span, *module));
        let mut named: Vec<_> = used.chain(modules[own].extends.iter().copied()).collect();
        named.sort_unstable();
        for (span, module) in named {
            self.module_links.extend(module.and_then(|id| Some((span, loaded.get(&id)?.clone()))));
            self.record_import_span(span, module, modules);
        }
    }

    fn record_import_span(&mut self, span: Span, module: Option<ModuleId>, modules: &ModuleSet) {
        let mut worklist = Vec::from_iter(module);
        while let Some(next) = worklist.pop().map(|next| &modules[next]) {
            if !self.import_spans.contains_key(&next.file) {
                worklist.extend(next.uses.iter().filter_map(|(_, used)| *used));
                worklist.extend(next.extends.iter().filter_map(|(_, base)| *base));
            }
            self.import_spans.entry(next.file).or_insert(span);
        }
    }
}
