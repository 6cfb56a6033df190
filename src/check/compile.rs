//! Compiles a query: loads what it names, binds its settings, and lowers it to an entry function.

use super::definitions::{Definitions, sorted_unique};
use super::question::{BoundQuestion, ParsedQuery, PendingBindings, ReplBinding};
use super::symbol_table::{ModuleScope, ScopeId, SymbolTable};
use super::template::{Holes, Template};
use super::{Checker, CompiledQuery, InputFacts, ModuleRef, Query, SweepInput, games};
use crate::source::Diagnostic;

impl Checker<'_> {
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
        self.compile_with_holes(query, bindings, &mut None, &mut |_, _| {})
    }

    /// Checks a sweep once for all the values of its constants, if they only feed other values.
    pub fn compile_template(&mut self, query: &Query) -> Option<Template> {
        let mut holes = Some(Holes::default());
        let (compiled, _) =
            self.compile_with_holes(query, None, &mut holes, &mut |_, _| {}).ok()?;
        Template::new(compiled, holes?)
    }

    /// As `compile`, with the facts of each swept input, which include its cells in `columns`.
    pub fn compile_with_facts(
        &mut self,
        query: &Query,
        columns: &[String],
    ) -> Result<(CompiledQuery, Vec<InputFacts>), Vec<Diagnostic>> {
        let mut facts = Vec::new();
        let (compiled, _) =
            self.compile_with_holes(query, None, &mut None, &mut |defs, input| {
                facts.extend(InputFacts::read(defs, input, columns));
            })?;
        Ok((compiled, facts))
    }

    fn compile_with_holes(
        &mut self,
        query: &Query,
        bindings: Option<&[ReplBinding]>,
        holes: &mut Option<Holes>,
        on_input: &mut dyn FnMut(&mut Definitions, &SweepInput),
    ) -> Result<(CompiledQuery, PendingBindings), Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        let module = match &query.module {
            Some(module_ref) => {
                Some(self.load(module_ref, &mut diagnostics).ok_or_else(|| diagnostics.clone())?)
            }
            None => None,
        };
        let mut parsed = ParsedQuery::parse(query, &mut self.sources, &mut diagnostics);
        let inherited = bindings.into_iter().flatten();
        let names = inherited.clone().map(|x| (x.to_source_name(&mut self.sources), x));
        let names: Vec<_> = names.collect();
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
        diagnostics.extend(self.read_unquoted_words(&mut parsed, &symbols, scope));
        let question = BoundQuestion::new(&symbols, scope, &parsed);
        let mut defs = self.new_definitions(&symbols, &question.settings, diagnostics);
        defs.is_for_best_play = query.is_for_best_play;
        (defs.omitted_modifier, defs.holes) = (query.omitted_modifier, holes.take());
        let user_scopes = symbols.scopes.iter().filter(|scope| !scope.is_library);
        user_scopes.flat_map(ModuleScope::definitions).for_each(|def| defs.check(def));
        let lowered = match bindings.and_then(|_| question.resumable_script(&names)) {
            Some(script) => question
                .lower_with_bindings(&mut defs, script, &names)
                .map(|(entry, pending)| (entry, Vec::new(), None, pending)),
            None => question
                .lower(&mut defs)
                .map(|(entry, inputs, filter)| (entry, inputs, filter, PendingBindings::new())),
        };
        if let Some((entry, inputs, ..)) = &lowered {
            games::apply_plays(&mut defs, &parsed, scope, *entry);
            inputs.iter().for_each(|input| on_input(&mut defs, input));
        }
        self.finish(&mut defs);
        if let Some((entry, ..)) = lowered.as_ref().filter(|_| !defs.has_errors()) {
            defs.diagnostics.extend(games::check_playable(&defs.program, *entry));
        }
        let lowered = lowered.filter(|_| !defs.has_errors());
        let assumed = question.assumptions(&defs);
        *holes = defs.holes.take();

        let (program, diagnostics) = (defs.program, sorted_unique(defs.diagnostics));
        let Some((entry, inputs, filter, pending)) = lowered else { return Err(diagnostics) };
        Ok((
            CompiledQuery { program, entry, filter, inputs, warnings: diagnostics, assumed },
            pending,
        ))
    }

    /// Reads each setting again if its type shows that it holds words without their quotes.
    /// Returns the syntax errors of the others.
    fn read_unquoted_words(
        &self,
        parsed: &mut ParsedQuery,
        symbols: &SymbolTable,
        scope: ScopeId,
    ) -> Vec<Diagnostic> {
        let unquoted = {
            // Only the settings' types are wanted of these definitions.
            let question = BoundQuestion::new(symbols, scope, parsed);
            question.unquoted_words(&mut self.new_definitions(symbols, &[], Vec::new()))
        };
        let mut errors = Vec::new();
        for (setting, words) in parsed.settings.iter_mut().zip(unquoted) {
            match words {
                Some(values) => setting.values = values,
                None => errors.append(&mut setting.errors),
            }
        }
        errors
    }
}
