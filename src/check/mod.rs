//! Semantic analysis: from ASTs to a checked program, by names, types and coverage.
//!
//! [`modules`] parses the files, [`house_rules`] applies a house rule's changes to its base, and
//! [`symbol_table`] lists what each module then declares. [`definitions`] checks each definition on
//! demand, using [`body`] to type-check and lower expressions. A [`question`] is lowered to one
//! more function, which calls the rest.
//!
//! Constants, defaults and keys are evaluated during checking by the evaluator in `eval`, so they
//! have the same semantics as at run time.

mod assumptions;
mod ast_queries;
mod body;
mod coverage;
mod definitions;
mod description;
mod flow;
mod house_rules;
mod ir_builders;
mod layers;
mod messages;
mod module_snapshot;
mod modules;
mod query;
mod question;
mod rows;
mod semantic_model;
mod spreadsheets;
mod suggest;
mod suite;
mod symbol_table;
mod types;

pub use assumptions::ModuleAssumptions;
pub use ast_queries::{left_spine, name_of, path_of, strip_brackets};
pub use body::{BUILT_INS, LIST_METHODS, POOL_METHODS, RETHROW_METHODS, Resolution, SemanticInfo};
pub use definitions::{BUILT_IN_TYPES, Definitions};
pub use description::{
    Declaration, DeclarationKind, FieldInfo, ModuleDescription, describe_definition,
};
pub use house_rules::RulebookEntry;
pub use layers::ModuleLayer;
pub use module_snapshot::ModuleSnapshot;
pub use modules::{ModuleId, ModuleSet, normalise_path, read_error};
pub use query::{CompiledQuery, ModuleRef, Query, Setting, SweepInput};
pub use question::{PendingBindings, ReplBinding};
pub use rows::{key_column, word_column};
pub use semantic_model::SemanticModel;
pub use suite::TestSuite;
pub use symbol_table::{DefId, ScopeId};

use crate::program::FunctionId;
use crate::source::{Cancellation, Diagnostic, Loader, Sources, library};
use definitions::sorted_unique;
use house_rules::{assign_blame, check_signatures};
use question::{BoundQuestion, ParsedQuery, check_script};
use suite::check_tests;
use symbol_table::{ModuleScope, SymbolTable};

/// Checks modules and questions, reading each file once.
pub struct Checker<'a> {
    sources: Sources,
    modules: ModuleSet<'a>,
    /// Kept because a module is loaded only once.
    load_diagnostics: Vec<Diagnostic>,
    cancellation: Cancellation,
}

impl<'a> Checker<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        Self {
            sources: Sources::default(),
            modules: ModuleSet::new(loader),
            load_diagnostics: Vec::new(),
            cancellation: Cancellation::default(),
        }
    }

    /// Once cancelled, every check fails with [`Cancellation::diagnostic`] alone.
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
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
        self.with_module(module_ref, |checker, mut definitions, module| {
            let tests = checker.check_all(&mut definitions, module);
            let (program, warnings) = definitions.into_program()?;
            Ok(TestSuite { program, tests, warnings })
        })?
    }

    /// Describes a module's declarations, as far as its errors allow. Tests are not checked.
    pub fn describe(
        &mut self,
        module_ref: &ModuleRef,
    ) -> (Option<ModuleDescription>, Vec<Diagnostic>) {
        let described = self.with_module(module_ref, |checker, mut definitions, module| {
            let description = ModuleDescription::new(&mut definitions, &checker.modules, module);
            checker.finish(&mut definitions);
            (Some(description), sorted_unique(definitions.diagnostics))
        });
        described.unwrap_or_else(|errors| (None, errors))
    }

    /// Snapshots an error-free module, with any house rules applied. Tests are not checked.
    pub fn snapshot(&mut self, module_ref: &ModuleRef) -> Result<ModuleSnapshot, Vec<Diagnostic>> {
        self.with_module(module_ref, |checker, mut definitions, module| {
            definitions
                .symbols
                .scope_of(module)
                .definitions()
                .for_each(|def| definitions.check(def));
            let snapshot = ModuleSnapshot::new(&mut definitions, &checker.modules, module);
            checker.finish(&mut definitions);
            let (program, warnings) = definitions.into_program()?;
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
        self.with_module(module_ref, |checker, mut definitions, module| {
            let file = Some(checker.modules[module].file);
            definitions.semantic_info = Some(SemanticInfo { file, ..SemanticInfo::default() });
            checker.check_all(&mut definitions, module);
            definitions.diagnostics = sorted_unique(definitions.diagnostics);
            read(definitions, &checker.modules, module)
        })
    }

    /// Compiles a query. The user's files are checked in full, so that unreached errors are still
    /// reported; library definitions are checked only on demand.
    pub fn compile(&mut self, query: &Query) -> Result<CompiledQuery, Vec<Diagnostic>> {
        self.compile_with_bindings(query, None).map(|(compiled, _)| compiled)
    }

    /// As `compile`. In the REPL the script can read `bindings`, and need not yield a value.
    pub fn compile_with_bindings(
        &mut self,
        query: &Query,
        bindings: Option<&[ReplBinding]>,
    ) -> Result<(CompiledQuery, PendingBindings), Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        let module = match &query.module {
            Some(module_ref) => {
                Some(self.load(module_ref, &mut diagnostics).ok_or_else(|| diagnostics.clone())?)
            }
            None => None,
        };
        let parsed = ParsedQuery::parse(query, &mut self.sources, &mut diagnostics);
        let inherited = bindings.into_iter().flatten();
        let names: Vec<_> = inherited
            .clone()
            .map(|binding| (binding.to_source_name(&mut self.sources), binding))
            .collect();
        let mut library_names: Vec<&str> = parsed.libraries();
        library_names.extend(inherited.flat_map(ReplBinding::libraries));
        let libraries = library_names.into_iter().filter_map(|name| {
            Some((name, self.load(&ModuleRef::Library(name.into()), &mut diagnostics)?))
        });
        let libraries: Vec<_> = libraries.collect();

        let mut symbols = SymbolTable::new(&self.sources);
        let scope = module.map_or(SymbolTable::EMPTY, |module| symbols.add(&self.modules, module));
        for (name, library) in libraries {
            let library = symbols.add(&self.modules, library);
            symbols.libraries.insert(name, library);
        }
        let question = BoundQuestion::new(&symbols, scope, &parsed);
        let mut definitions = self.new_definitions(&symbols, &question.settings, diagnostics);
        definitions.omitted_modifier = query.omitted_modifier;
        let user_scopes = symbols.scopes.iter().filter(|scope| !scope.is_library);
        user_scopes.flat_map(ModuleScope::definitions).for_each(|def| definitions.check(def));
        let lowered = match bindings.and_then(|_| question.resumable_script(&names)) {
            Some(script) => question
                .lower_with_bindings(&mut definitions, script, &names)
                .map(|(entry, pending)| (entry, Vec::new(), pending)),
            None => question
                .lower(&mut definitions)
                .map(|(entry, inputs)| (entry, inputs, PendingBindings::new())),
        };
        self.finish(&mut definitions);
        let lowered = lowered.filter(|_| !definitions.has_errors());
        let assumed = question.assumptions(&definitions);

        let (program, diagnostics) = (definitions.program, sorted_unique(definitions.diagnostics));
        let Some((entry, inputs, pending)) = lowered else { return Err(diagnostics) };
        Ok((CompiledQuery { program, entry, inputs, warnings: diagnostics, assumed }, pending))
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

    fn load(
        &mut self,
        module_ref: &ModuleRef,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<ModuleId> {
        let old_len = diagnostics.len();
        let module = self.modules.load(module_ref, None, &mut self.sources, diagnostics);
        self.load_diagnostics.extend_from_slice(&diagnostics[old_len..]);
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
        let is_relevant = |diagnostic: &&Diagnostic| {
            diagnostic
                .labels
                .iter()
                .any(|label| files.contains(&self.sources.rule_file_span(label.span).file))
        };
        let mut definitions = Definitions::new(&self.sources, symbols, settings);
        definitions.cancellation = self.cancellation.clone();
        definitions
            .diagnostics
            .extend(self.load_diagnostics.iter().filter(is_relevant).cloned().chain(diagnostics));
        definitions.diagnostics.extend(check_signatures(&self.sources, symbols));
        definitions.program.house_rules =
            symbols.scopes.iter().flat_map(|scope| scope.files.iter().skip(1)).copied().collect();
        let is_mechanism = |scope: &&ModuleScope| {
            scope.is_library && library::find(scope.name).is_some_and(|x| x.folder == "mechanisms")
        };
        let mechanisms = symbols.scopes.iter().filter(is_mechanism);
        definitions.program.mechanisms = mechanisms.flat_map(|x| x.files).copied().collect();
        definitions
    }

    /// Checks every loaded definition, then the module's script and tests. Returns the tests.
    fn check_all(&self, definitions: &mut Definitions, module: ModuleId) -> Vec<FunctionId> {
        let scope = definitions.symbols.module_scopes[&module];
        definitions
            .symbols
            .scopes
            .iter()
            .flat_map(ModuleScope::definitions)
            .for_each(|def| definitions.check(def));
        check_script(definitions, scope);
        let tests = check_tests(definitions, scope);
        self.finish(definitions);
        tests
    }

    fn finish(&self, definitions: &mut Definitions) {
        if self.cancellation.is_requested() {
            return definitions.diagnostics = vec![Cancellation::diagnostic()];
        }
        definitions.finish();
        let mut loaded: Vec<_> = definitions.symbols.module_scopes.keys().copied().collect();
        loaded.sort_unstable();
        for module in loaded {
            assign_blame(&self.modules, &self.sources, module, &mut definitions.diagnostics);
        }
    }
}
