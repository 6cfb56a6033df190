//! Finds, reads and parses the files that a question needs, each of them once.
//!
//! Make one `ModuleSet::new(loader)`, `load` a module, then read `modules[id]`. Loading follows
//! every `use` and `extends`. One that fails (a missing file, a cycle) is reported and stored as
//! `None`, so the dependency graph is acyclic.

use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ModuleRef;
use super::files::{bare_name, file_name, read_text, resolve_relative};
use super::house_rules::{Combiner, Rulebook, RulebookBuilder, settle};
use super::suggest::closest_match;
use super::{printed_tables, spreadsheets};
use crate::source::{
    Decoded, Diagnostic, FileId, Fix, Loader, Sources, Span, decode, help, library, stack,
};
use crate::syntax::{self, tree};

/// Ids are in topological order: a module's is greater than its dependencies'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub usize);

#[derive(Clone, Debug)]
pub struct ParsedModule {
    pub module_ref: ModuleRef,
    /// The library module's name, or the file stem.
    pub name: String,
    pub file: FileId,
    pub tree: Arc<tree::File>,
    /// Each `use` alias with its module, in source order.
    pub uses: Vec<(tree::Name, Option<ModuleId>)>,
    /// Each module that `extends` names, in source order.
    pub extends: Vec<(Span, Option<ModuleId>)>,
    /// The modules that it extends, directly or not, in the order of its rulebook's files.
    pub beneath: Vec<ModuleId>,
    /// The rulebook that its own changes are made to.
    pub base: Option<Arc<Rulebook>>,
    pub rulebook: Arc<Rulebook>,
}

impl ParsedModule {
    /// `None` for a combination that a question asks for, whose text nobody can edit.
    pub fn extends_line(&self) -> Option<Span> {
        let names = self.extends.iter().map(|(span, _)| *span).reduce(Span::to);
        names.filter(|_| !matches!(self.module_ref, ModuleRef::Combined(_)))
    }
}

pub struct ModuleSet<'a> {
    loader: &'a dyn Loader,
    parsed: Vec<ParsedModule>,
    ids: FxHashMap<ModuleRef, ModuleId>,
    /// The stack of modules being loaded, each imported by the previous one.
    loading: Vec<ModuleRef>,
}

impl Index<ModuleId> for ModuleSet<'_> {
    type Output = ParsedModule;

    fn index(&self, id: ModuleId) -> &ParsedModule {
        &self.parsed[id.0]
    }
}

impl<'a> ModuleSet<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        Self { loader, parsed: Vec::new(), ids: FxHashMap::default(), loading: Vec::new() }
    }

    /// Loads a module and its dependencies. `use_span` is where it was named.
    pub fn load(
        &mut self,
        module_ref: &ModuleRef,
        use_span: Option<Span>,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<ModuleId> {
        let module_ref = module_ref.normalised();
        if let Some(&id) = self.ids.get(&module_ref) {
            return Some(id);
        }
        if let ModuleRef::Combined(parts) = &module_ref {
            let each = parts.iter().map(|part| self.load(part, use_span, sources, diagnostics));
            let parts: Vec<_> = each.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
            if let [only] = self.branches(&parts, sources)[..] {
                return Some(only);
            }
        }
        if use_span.is_some_and(|span| stack::overflows(1, span)) {
            diagnostics.extend(stack::overflow_error());
            return None;
        }
        match self.read(&module_ref, use_span) {
            Ok(text) => {
                let file = text.add_to(sources, diagnostics);
                Some(stack::with_levels(2, || self.parse(module_ref, file, sources, diagnostics)))
            }
            Err(diagnostic) => {
                diagnostics.push(diagnostic);
                None
            }
        }
    }

    /// The module's root base, then each house rule up to the module itself.
    pub fn layers(&self, module: ModuleId) -> Vec<ModuleId> {
        // There is no base for a file that is past the limit on house rules.
        let beneath = self[module].beneath.iter().take(self[module].rulebook.files.len() - 1);
        beneath.copied().chain([module]).collect()
    }

    fn read(&self, module_ref: &ModuleRef, use_span: Option<Span>) -> Result<Decoded, Diagnostic> {
        let with_label = |diagnostic: Diagnostic| match use_span {
            Some(span) => diagnostic.label(span, "asked for here"),
            None => diagnostic,
        };
        if let Some(start) = self.loading.iter().position(|loading| loading == module_ref) {
            return Err(with_label(cycle_error(&self.loading[start..])));
        }
        let text = match module_ref {
            ModuleRef::Library(name) => match library::find(name) {
                Some(module) => decode(&file_name(module_ref), module.text.as_bytes()),
                None => Err(self.unknown_module(name, use_span)),
            },
            ModuleRef::File(path) => read_text(self.loader, path),
            ModuleRef::Combined(_) => {
                decode(&file_name(module_ref), module_ref.extends_line().as_bytes())
            }
        };
        text.map_err(with_label)
    }

    fn parse(
        &mut self,
        module_ref: ModuleRef,
        file: FileId,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> ModuleId {
        let (tree, errors) = syntax::parse(file, &sources.file(file).text);
        diagnostics.extend(errors);
        let (name, tree) = (bare_name(&module_ref), Arc::new(tree));
        let (uses, extends, beneath, base, rulebook) = Default::default();
        let mut parsed =
            ParsedModule { module_ref, name, file, tree, uses, extends, beneath, base, rulebook };
        self.loading.push(parsed.module_ref.clone());
        self.load_dependencies(&mut parsed, sources, diagnostics);
        self.loading.pop();
        let clashes = self.inherit(&mut parsed, sources, diagnostics);
        let base = parsed.base.as_deref();
        let layers = parsed.beneath.iter().map(|&layer| &self[layer]).chain([&parsed]);
        let aliases = layers.flat_map(|layer| &layer.uses).map(|(alias, _)| alias.text.clone());
        let aliases = aliases.chain(base.map(|_| "base".into())).collect();
        let (items, importer) =
            (&mut Arc::make_mut(&mut parsed.tree).items, file_path(&parsed.module_ref));
        let loaded: Vec<_> = self.parsed.iter().map(|module| &*module.rulebook).collect();
        let context = (importer, base, &loaded[..]);
        spreadsheets::inline_rows(items, context, aliases, self.loader, sources, diagnostics);
        printed_tables::rewrite(items, (base, &loaded), sources, diagnostics);
        let (mut rulebook, errors) =
            RulebookBuilder::new(&parsed, sources).build(parsed.tree.items.iter());
        diagnostics.extend(errors);
        if let Some(merged) = base {
            let combiner = Combiner { module: &parsed, sources };
            diagnostics.extend(settle(&clashes, merged, &mut rulebook, combiner));
        }
        parsed.rulebook = Arc::new(rulebook);

        let id = ModuleId(self.parsed.len());
        self.ids.insert(parsed.module_ref.clone(), id);
        self.parsed.push(parsed);
        id
    }

    /// What each loaded module defines or inherits.
    pub fn entries(&self) -> impl Iterator<Item = &super::RulebookEntry> {
        self.parsed.iter().flat_map(|module| &module.rulebook.entries).map(|entry| &**entry)
    }

    fn load_dependencies(
        &mut self,
        parsed: &mut ParsedModule,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for item in &parsed.tree.items {
            match &item.kind {
                tree::ItemKind::Use { module, alias } => {
                    let (module_ref, span) = self.locate(module);
                    let id = self.load(&module_ref, Some(span), sources, diagnostics);
                    let own_name = || tree::Name { text: bare_name(&module_ref), span };
                    parsed.uses.push((alias.clone().unwrap_or_else(own_name), id));
                }
                tree::ItemKind::Extends(modules) => match parsed.extends.last() {
                    Some(&(last, _)) => {
                        diagnostics.push(second_extends_error(last, item.span, modules, sources))
                    }
                    None => {
                        for (at, module) in modules.iter().enumerate() {
                            let (mut module_ref, span) = self.locate(module);
                            // Its text may not spell a path exactly.
                            if let ModuleRef::Combined(parts) = &parsed.module_ref {
                                module_ref = parts.get(at).cloned().unwrap_or(module_ref);
                            }
                            let id = self.load(&module_ref, Some(span), sources, diagnostics);
                            parsed.extends.push((span, id));
                        }
                    }
                },
                _ => {}
            }
        }
    }

    fn locate(&self, module: &tree::ModuleName) -> (ModuleRef, Span) {
        match module {
            tree::ModuleName::Library(name) => (ModuleRef::Library(name.text.clone()), name.span),
            tree::ModuleName::Path(path) => {
                (ModuleRef::File(self.resolve_path(&path.text)), path.span)
            }
        }
    }

    /// Resolves `path` relative to the file being loaded.
    fn resolve_path(&self, path: &str) -> PathBuf {
        resolve_relative(self.loading.last().map_or(Path::new(""), file_path), path)
    }

    fn unknown_module(&self, name: &str, use_span: Option<Span>) -> Diagnostic {
        let message = format!("the library has no module called `{name}`");
        let diagnostic = Diagnostic::error("unknown-module", message);
        let rename = |name: &str| {
            Fix::replace(use_span.unwrap_or_default(), name).only_if(use_span.is_some())
        };
        let file = format!("{name}.wgr");
        if self.loader.read(&self.resolve_path(&file)).is_ok() {
            let spelling = if self.loading.is_empty() { file } else { format!("\"{file}\"") };
            return diagnostic.help(help!("For your own file, write {}.", rename(&spelling)));
        }
        let Some(suggestion) = closest_match(name, library::modules().iter().map(|x| x.name))
        else {
            return diagnostic
                .help("Check the spelling. The name of a file of your own ends in `.wgr`.");
        };
        diagnostic.help(help!("Did you mean {}?", rename(suggestion)))
    }
}

fn file_path(module_ref: &ModuleRef) -> &Path {
    if let ModuleRef::File(path) = module_ref { path } else { Path::new("") }
}

/// Each module in `chain` depends on the next, and the last on the first.
fn cycle_error(chain: &[ModuleRef]) -> Diagnostic {
    let names: Vec<_> =
        chain.iter().map(|module_ref| format!("`{}`", file_name(module_ref))).collect();
    let (first, rest) = (&names[0], names[1..].join(", which needs "));
    if rest.is_empty() {
        return Diagnostic::error("module-cycle", format!("{first} needs itself"))
            .help("Take this line out: a file sees its own rules already.");
    }
    Diagnostic::error("module-cycle", format!("{first} needs {rest}, which needs {first} again"))
        .help("Move what they share into a new file, and `use` that from each of them.")
}

fn second_extends_error(
    last: Span,
    line: Span,
    modules: &[tree::ModuleName],
    sources: &Sources,
) -> Diagnostic {
    let names = modules.iter().map(|module| module.as_name().span).reduce(Span::to).unwrap_or(line);
    let mut fix =
        Fix::after(last, format!(", {}", sources.text(names))).amid(sources.text(last), "");
    fix.edits.extend(Fix::replace(line, "").edits);
    Diagnostic::error("second-extends", "a file has only one `extends` line")
        .label(names, "this is on a second")
        .label(last, "the first is here")
        .help(help!("To combine house rules, list them on one line: {}.", fix))
}
