//! Semantic analysis: from ASTs to a checked program, by names, types and coverage.
//!
//! [`modules`] parses the files, [`spreadsheets`] and [`printed_tables`] turn rows as people keep
//! them into plain syntax, [`house_rules`] applies a house rule's changes to its base, and
//! [`symbol_table`] lists what each module then declares. [`definitions`] checks each definition on
//! demand, using [`body`] to type-check and lower expressions, then [`coverage`] and [`flow`]. Last,
//! [`games`] checks decisions over the whole call graph.
//!
//! [`compile`] lowers a [`question`] to one more function, which calls the rest; a [`template`] does
//! so once for a whole sweep. [`description`], [`module_snapshot`] and [`semantic_model`] hand what
//! was learnt to those who read a module and ask nothing of it.
//!
//! Constants, defaults and keys are evaluated during checking by the evaluator in `eval`, so they
//! have the same semantics as at run time.

mod assumptions;
mod ast_queries;
mod body;
mod combining;
mod compile;
mod coverage;
mod definitions;
mod description;
mod doc_references;
mod files;
mod flow;
mod games;
mod house_rules;
mod input_facts;
pub mod ir_builders;
mod layers;
mod member_reads;
mod messages;
mod module_snapshot;
mod modules;
mod printed_tables;
mod query;
mod question;
mod references;
mod rows;
mod semantic_model;
mod sheet_files;
mod spreadsheets;
mod suggest;
mod suite;
mod symbol_table;
mod template;
mod transposed;
mod types;

pub use assumptions::ModuleAssumptions;
pub use ast_queries::{left_spine, name_of, path_of, strip_brackets, walk};
pub use body::{Resolution, SemanticInfo};
pub use definitions::Definitions;
pub use description::{
    Declaration, DeclarationKind, FieldInfo, ModuleDescription, describe_definition,
};
pub use doc_references::{DocReference, replace_references};
pub use files::{normalise_path, read_error, resolve_relative};
pub use games::{PlayerDecision, check_play_is_known, outsiders, player_decisions};
pub use house_rules::RulebookEntry;
pub use input_facts::{ColumnCells, InputFacts};
pub use layers::ModuleLayer;
pub use messages::wants;
pub use module_snapshot::ModuleSnapshot;
pub use modules::{ModuleId, ModuleSet};
pub use query::{CompiledQuery, ModuleRef, Query, Setting, SweepInput};
#[cfg(feature = "cli")]
pub use question::{PendingBindings, ReplBinding};
pub use rows::{cell_name, cell_spelling, key_column, word_column};
pub use semantic_model::SemanticModel;
pub use suggest::closest_match;
pub use suite::TestSuite;
pub use symbol_table::{DefId, ScopeId};
pub use template::Template;
// For the editor.
pub use {
    body::{BUILT_INS, LIST_METHODS, POOL_METHODS, RETHROW_METHODS},
    rows::word_rows,
};

use crate::program::FunctionId;
use crate::source::{Cancellation, Diagnostic, Loader, Sources, library};
use definitions::sorted_unique;
use house_rules::{assign_blame, check_signatures};
use question::check_script;
use suite::check_tests;
use symbol_table::{ModuleScope, SymbolTable};

/// Checks modules and questions, reading each file once.
pub struct Checker<'a> {
    sources: Sources,
    modules: ModuleSet<'a>,
    /// Kept because a module is loaded only once. Each is with the module that was asked for.
    load_diagnostics: Vec<(Option<ModuleId>, Diagnostic)>,
    cancellation: Cancellation,
}

impl<'a> Checker<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        let (sources, load_diagnostics, cancellation) = Default::default();
        Self { sources, modules: ModuleSet::new(loader), load_diagnostics, cancellation }
    }

    /// Once cancelled, every check fails with [`Cancellation::diagnostic`] alone.
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The diagnostics of a module and its dependencies, in source order.
    pub fn check(&mut self, module_ref: &ModuleRef) -> Vec<Diagnostic> {
        self.suite(module_ref).map_or_else(|errors| errors, |suite| suite.warnings)
    }

    /// Checks a whole module and returns its tests.
    pub fn suite(&mut self, module_ref: &ModuleRef) -> Result<TestSuite, Vec<Diagnostic>> {
        self.with_module(module_ref, |checker, mut defs, module| {
            let tests = checker.check_all(&mut defs, module);
            let (program, warnings) = defs.into_program()?;
            Ok(TestSuite { program, tests, warnings })
        })?
    }

    /// Describes a module's declarations, as far as its errors allow. Tests are not checked.
    pub fn describe(
        &mut self,
        module_ref: &ModuleRef,
    ) -> (Option<ModuleDescription>, Vec<Diagnostic>) {
        let described = self.with_module(module_ref, |checker, mut defs, module| {
            let description = ModuleDescription::new(&mut defs, &checker.modules, module);
            checker.finish(&mut defs);
            (Some(description), sorted_unique(defs.diagnostics))
        });
        described.unwrap_or_else(|errors| (None, errors))
    }

    /// Snapshots an error-free module, with any house rules applied. Tests are not checked.
    pub fn snapshot(&mut self, module_ref: &ModuleRef) -> Result<ModuleSnapshot, Vec<Diagnostic>> {
        self.with_module(module_ref, |checker, mut defs, module| {
            defs.symbols.scope_of(module).definitions().for_each(|x| defs.check(x));
            let snapshot = ModuleSnapshot::new(&mut defs, &checker.modules, module);
            checker.finish(&mut defs);
            let (program, warnings) = defs.into_program()?;
            Ok(ModuleSnapshot { program, warnings, ..snapshot })
        })?
    }

    /// Checks all of a module for an editor, and lets `read` see the result, errors and all. It
    /// fails only if the file cannot be read as text.
    pub fn analyse<T>(
        &mut self,
        module_ref: &ModuleRef,
        read: impl FnOnce(Definitions, &ModuleSet, ModuleId) -> T,
    ) -> Result<T, Vec<Diagnostic>> {
        self.with_module(module_ref, |checker, mut defs, module| {
            let file = Some(checker.modules[module].file);
            defs.semantic_info = Some(SemanticInfo { file, ..SemanticInfo::default() });
            checker.check_all(&mut defs, module);
            defs.diagnostics = sorted_unique(defs.diagnostics);
            read(defs, &checker.modules, module)
        })
    }

    /// Loads a module and calls `action` with its definitions, all still unchecked.
    fn with_module<T>(
        &mut self,
        module_ref: &ModuleRef,
        action: impl FnOnce(&Self, Definitions, ModuleId) -> T,
    ) -> Result<T, Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        let Some(module) = self.load(module_ref, &mut diagnostics) else { return Err(diagnostics) };
        let mut symbols = SymbolTable::new(&self.sources);
        symbols.add(&self.modules, module);
        Ok(action(self, self.new_definitions(&symbols, &[], diagnostics), module))
    }

    fn load(&mut self, module_ref: &ModuleRef, found: &mut Vec<Diagnostic>) -> Option<ModuleId> {
        let old_len = found.len();
        let module = self.modules.load(module_ref, None, &mut self.sources, found);
        self.load_diagnostics.extend(found[old_len..].iter().map(|each| (module, each.clone())));
        module
    }

    /// Seeds the diagnostics with `diagnostics` and those from earlier loads of the same files.
    fn new_definitions<'w>(
        &'w self,
        symbols: &'w SymbolTable,
        settings: &'w [question::BoundSetting],
        diagnostics: Vec<Diagnostic>,
    ) -> Definitions<'w> {
        let files: rustc_hash::FxHashSet<_> =
            symbols.scopes.iter().flat_map(|scope| scope.files).collect();
        // A failure to combine modules has no label, and leaves their files out of the scope.
        let is_relevant = |(loaded, diagnostic): &&(Option<ModuleId>, Diagnostic)| {
            loaded.is_some_and(|module| files.contains(&self.modules[module].file))
                || diagnostic.labels.iter().any(|x| files.contains(&self.sources.rule_file(x.span)))
        };
        let earlier = self.load_diagnostics.iter().filter(is_relevant).map(|(_, x)| x.clone());
        let mut defs = Definitions::new(&self.sources, symbols, settings);
        defs.cancellation = self.cancellation.clone();
        defs.diagnostics.extend(earlier.chain(diagnostics));
        defs.diagnostics.extend(check_signatures(&self.sources, symbols));
        defs.program.house_rules =
            symbols.scopes.iter().flat_map(|scope| scope.files.iter().skip(1)).copied().collect();
        let is_mechanism = |scope: &&ModuleScope| {
            scope.is_library && library::find(scope.name).is_some_and(|x| x.folder == "mechanisms")
        };
        let mechanisms = symbols.scopes.iter().filter(is_mechanism);
        defs.program.mechanisms = mechanisms.flat_map(|x| x.files).copied().collect();
        defs
    }

    /// Checks every loaded definition, then the module's script and tests. Returns the tests.
    fn check_all(&self, defs: &mut Definitions, module: ModuleId) -> Vec<FunctionId> {
        let scope = defs.symbols.module_scopes[&module];
        let all = defs.symbols.scopes.iter().flat_map(ModuleScope::definitions);
        all.for_each(|def| defs.check(def));
        check_script(defs, scope);
        let tests = check_tests(defs, scope);
        self.finish(defs);
        tests
    }

    fn finish(&self, defs: &mut Definitions) {
        if self.cancellation.is_requested() {
            return defs.diagnostics = vec![Cancellation::diagnostic()];
        }
        if defs.diagnostics.iter().any(|x| x.code == "unknown-field") {
            for entry in self.modules.entries() {
                transposed::merge_errors(&entry.definition, &self.sources, &mut defs.diagnostics);
            }
        }
        defs.finish();
        games::check_games(defs);
        let mut loaded: Vec<_> = defs.symbols.module_scopes.keys().copied().collect();
        loaded.sort_unstable();
        for module in loaded {
            assign_blame(&self.modules, &self.sources, module, &mut defs.diagnostics);
        }
    }
}
