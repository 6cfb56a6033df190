//! Lowers a question to one function: its settings, its rule or script, then `given` and `of`.
//!
//! [`parsing`] reads its parts, and [`settings`] finds what each setting sets. One on a constant or
//! a cell changes that definition; [`call_frame`] makes assignments of the others. [`sweeps`] turns
//! a setting with several values into an input of the function, and [`filter`] picks among them.
//! [`bindings`] carries the REPL's variables from one question to the next.

mod bindings;
mod call_frame;
mod cell_settings;
mod filter;
mod fixed_figures;
mod parsing;
mod settings;
mod shadowing;
mod sweeps;
mod unbound;
mod unquoted;

use rustc_hash::FxHashSet;

pub use bindings::{PendingBindings, ReplBinding};
pub use cell_settings::apply_cell_setting;
pub use parsing::{ParsedPlay, ParsedQuery, PlayReading, play_divisions};
pub use settings::{BoundSetting, apply_constant_settings, find_parameter, swept_paths};

use call_frame::{SettingsFrame, ValueSource};
use settings::SettingTarget;
use sweeps::SettingSweep;

use super::assumptions::{ModuleAssumptions, reachable_assumptions};
use super::ast_queries::name_of;
use super::body::{BodyChecker, Expected, FunctionSpec};
use super::definitions::Definitions;
use super::ir_builders::{assign, choose, nothing, sequence};
use super::messages::format_list;
use super::query::SweepInput;
use super::symbol_table::{DefId, ScopeId, SymbolTable};
use super::types::{item_type, without_bounds};
use crate::program::{Expr, ExprKind, FunctionId, FunctionKind, Type};
use crate::source::{Diagnostic, Span};
use crate::syntax::tree::{self, Definition, Name};

pub struct BoundQuestion<'a> {
    parsed: &'a ParsedQuery,
    scope: ScopeId,
    kind: QuestionKind<'a>,
    pub settings: Vec<BoundSetting<'a>>,
}

#[derive(Clone, Copy)]
enum QuestionKind<'a> {
    /// A callable named without arguments, and the span of the name.
    Rule(DefId, Span),
    Script(&'a [tree::Expr]),
}

impl<'a> QuestionKind<'a> {
    /// Empty for a rule.
    fn script(self) -> &'a [tree::Expr] {
        if let Self::Script(script) = self { script } else { &[] }
    }
}

/// A script as a function of its free names, with whether it reads each of them.
type ScriptFunction<'a> = (FunctionId, Vec<(&'a Name, bool)>);

impl<'a> BoundQuestion<'a> {
    pub fn new(symbols: &'a SymbolTable<'a>, scope: ScopeId, parsed: &'a ParsedQuery) -> Self {
        let script = parsed.script.as_deref().unwrap_or(symbols[scope].script);
        let rule = match parsed.script.as_deref() {
            Some([only]) => resolve_rule_name(symbols, scope, only).map(|def| (def, only.span)),
            _ => None,
        };
        let bind = |setting| {
            BoundSetting::new(symbols, scope, rule.map(|(def, _)| def), setting, &parsed.settings)
        };
        let kind =
            rule.map_or(QuestionKind::Script(script), |(def, span)| QuestionKind::Rule(def, span));
        Self { parsed, scope, kind, settings: parsed.settings.iter().map(bind).collect() }
    }

    /// For each setting, its values if any is a word without its quotes.
    pub fn unquoted_words(&self, definitions: &mut Definitions) -> Vec<Option<Vec<tree::Expr>>> {
        unquoted::read_unquoted_words(definitions, &self.settings, &self.parsed.settings)
    }

    /// Adds the question's entry function, and returns it with its swept inputs and their filter.
    pub fn lower(
        &'a self,
        definitions: &mut Definitions<'a>,
    ) -> Option<(FunctionId, Vec<SweepInput>, Option<FunctionId>)> {
        let span = match self.kind {
            QuestionKind::Rule(_, span) => span,
            QuestionKind::Script([]) if definitions.has_errors() => return None,
            QuestionKind::Script([]) => {
                return definitions.reject(self.no_question_error(definitions));
            }
            QuestionKind::Script(all @ [first, ..]) => first.span.to(all[all.len() - 1].span),
        };
        let mut unbound = self.check_unbound_settings(definitions);
        for setting in &self.settings {
            unbound.extend(cell_settings::check_column_of_input(definitions, setting));
        }
        if !unbound.is_empty() {
            definitions.diagnostics.extend(unbound);
            return None;
        }
        let sweeps: Vec<_> =
            (0..self.settings.len()).map(|at| SettingSweep::evaluate(definitions, at)).collect();
        let spec = FunctionSpec {
            name: "question".into(),
            sums_result: true,
            ..question_spec(self.scope, span)
        };
        definitions.diagnostics.extend(self.check_overwritten_sweeps(&sweeps));
        let mut script = None;
        let lowered = BodyChecker::lower(definitions, spec, |body| {
            self.lower_entry(body, &sweeps, &mut script, span)
        });
        let entry = definitions.add_function(lowered);
        let outcome = match (self.kind, script) {
            _ if self.parsed.filter.is_none() => None,
            (QuestionKind::Rule(def, span), _) => {
                definitions.callee(def, span).map(|callee| callee.result)
            }
            (_, script) => script.map(|(id, _)| definitions.program[id].result_type.clone()),
        };
        let filter = outcome.and_then(|outcome| self.lower_filter(definitions, &sweeps, &outcome));
        let each = self.settings.iter().zip(sweeps);
        let inputs = each
            .filter_map(|(setting, sweep)| sweep.into_input(setting, definitions.sources))
            .collect();
        Some((entry, inputs, filter))
    }

    /// Declares a parameter for each swept setting, and returns where each setting's value is.
    fn declare_inputs(
        &self,
        body: &mut BodyChecker<'_, 'a>,
        sweeps: &[SettingSweep],
    ) -> Vec<ValueSource> {
        let sources = self.settings.iter().zip(sweeps).map(|(setting, sweep)| match sweep {
            SettingSweep::Single => ValueSource::Ast,
            SettingSweep::Broken => ValueSource::Broken,
            SettingSweep::Values(values) => {
                let ty = item_type(&values.ty).cloned().unwrap_or(Type::Never);
                ValueSource::Input(body.declare_anonymous_parameter(ty, setting.span()))
            }
        });
        sources.collect()
    }

    fn lower_entry(
        &'a self,
        body: &mut BodyChecker<'_, 'a>,
        sweeps: &[SettingSweep],
        script: &mut Option<ScriptFunction<'a>>,
        span: Span,
    ) -> Expr {
        let value_sources = self.declare_inputs(body, sweeps);
        let mut frame = SettingsFrame::default();
        for (setting, source) in self.settings.iter().zip(value_sources) {
            match setting.target {
                SettingTarget::Constant(def) => _ = body.definitions.constant(def, setting.span()),
                SettingTarget::Cell(cell) => cell_settings::check_cell_setting(body, setting, cell),
                _ => frame.apply(body, setting, source),
            }
        }
        let outcome = match self.kind {
            QuestionKind::Rule(def, span) => frame.lower_call(body, def, span),
            QuestionKind::Script(statements) => {
                let script =
                    script.get_or_insert_with(|| self.lower_script(body, statements, span));
                call_script(body, script, span)
            }
        };
        let answer = self.apply_given_and_of(body, outcome, &mut frame.statements);
        self.check_unread_settings(body, script.as_ref());
        sequence(frame.statements, answer, span)
    }

    fn lower_script(
        &'a self,
        entry: &mut BodyChecker<'_, 'a>,
        statements: &'a [tree::Expr],
        span: Span,
    ) -> ScriptFunction<'a> {
        let mut seen = FxHashSet::default();
        let names =
            self.free_settings().map(BoundSetting::root).filter(|name| seen.insert(&name.text));
        let typed = names.filter_map(|name| {
            Some((
                name,
                without_bounds(&entry.peek_local(entry.lookup_local(&name.text)?, span).ty),
            ))
        });
        let free: Vec<_> = typed.collect();
        let spec = FunctionSpec {
            is_question: self.parsed.script.is_some(),
            sums_result: self.parsed.of.is_empty() && self.parsed.given.is_none(),
            ..script_spec(self.scope, span)
        };
        let lowered = BodyChecker::lower(entry.definitions, spec, |body| {
            free.iter().for_each(|(name, ty)| body.declare_free_variable(name, ty.clone()));
            body.lower_script(statements, Expected::Any)
        });
        let reads =
            free.iter().map(|(name, _)| *name).zip(lowered.parameters_read.clone()).collect();
        (entry.definitions.add_function(lowered), reads)
    }

    fn apply_given_and_of(
        &'a self,
        body: &mut BodyChecker<'_, 'a>,
        outcome: Expr,
        statements: &mut Vec<Expr>,
    ) -> Expr {
        let (ParsedQuery { of, given, of_name, given_name, .. }, span) =
            (self.parsed, outcome.span);
        if (of.is_empty() && given.is_none()) || outcome.ty == Type::Never {
            return outcome;
        }
        // A parameter's default may roll.
        let inputs_are_fixed = statements.iter().all(|x| fixed_figures::is_deterministic(body, x));
        let result = body.new_temporary_for(&outcome);
        shadowing::warn_shadowed_inputs(body, self.parsed, &outcome.ty);
        body.bind_outcome(result, &outcome.ty);
        statements.push(assign(result, outcome, span));
        if let Some(given) = given {
            let holds = body.in_value_context(given_name, |body| {
                body.lower_script(given, Expected::Hint(&Type::Bool))
            });
            let holds = body.coerce(holds, &Type::Bool, &format!("the {given_name} condition"));
            if inputs_are_fixed {
                fixed_figures::warn_if_fixed(body, given, &holds, result);
            }
            let at = holds.span;
            let discard = Expr::new(ExprKind::Discard, Type::Never, at);
            statements.push(choose(vec![(holds, nothing(at))], discard, Type::Nothing, at));
        }

        let mut lower =
            |of| body.in_value_context(of_name, |body| body.lower_script(of, Expected::Any));
        let mut fields: Vec<_> = of.iter().map(|(text, of)| (text.clone(), lower(of))).collect();
        for ((_, script), (_, figure)) in of.iter().zip(&fields).filter(|_| inputs_are_fixed) {
            fixed_figures::warn_if_fixed(body, script, figure, result);
        }
        match fields.len() {
            0 => body.read_local(result, span),
            1 => fields.remove(0).1,
            _ => body.build_record(fields, span),
        }
    }

    /// The assumed values that the question reaches, once it has been lowered.
    pub fn assumptions(&self, definitions: &Definitions) -> Vec<ModuleAssumptions> {
        let replaced = self.settings.iter().filter_map(|setting| match setting.target {
            SettingTarget::Constant(def) if setting.path.len() == 1 => Some(def),
            _ => None,
        });
        let script = self.parsed.script.is_none().then_some(self.scope);
        reachable_assumptions(definitions, script, &replaced.collect::<Vec<_>>())
    }

    fn free_settings(&self) -> impl Iterator<Item = &BoundSetting<'a>> {
        self.settings.iter().filter(|setting| setting.target == SettingTarget::Free)
    }

    fn no_question_error(&self, definitions: &Definitions) -> Diagnostic {
        let scope = &definitions.symbols[self.scope];
        let diagnostic = Diagnostic::error("no-question", "there is nothing to work out");
        let callable = scope.callables.values().map(|&def| definitions.symbols[def]);
        let rules = callable.filter(|info| matches!(info.definition, Definition::Rule { .. }));
        let rules = rules.filter(|info| !info.entry.is_helper);
        let mut rules: Vec<_> = rules.map(|info| info.name).collect();
        rules.sort_by_cached_key(|name| name.span);
        if rules.is_empty() {
            return diagnostic.help("Give an expression, such as `2d6 + 1`.");
        }
        let rules = format_list(rules.iter().map(|name| name.text.as_str()), "or");
        diagnostic.help(format!("After the module, name one of its rules: {rules}."))
    }
}

/// Checks a module's own script, as `wgr check` does, with no settings.
pub fn check_script(definitions: &mut Definitions, scope: ScopeId) {
    let statements = definitions.symbols[scope].script;
    if let Some(span) = statements.iter().map(|statement| statement.span).reduce(Span::to) {
        let lowered = BodyChecker::lower(definitions, script_spec(scope, span), |body| {
            body.lower_script(statements, Expected::Any)
        });
        definitions.add_function(lowered);
    }
}

fn script_spec(scope: ScopeId, span: Span) -> FunctionSpec {
    FunctionSpec {
        name: "script".into(),
        kind: FunctionKind::Script,
        ..FunctionSpec::hidden(scope, span)
    }
}

fn question_spec(scope: ScopeId, span: Span) -> FunctionSpec {
    FunctionSpec { is_question: true, ..FunctionSpec::hidden(scope, span) }
}

fn call_script(entry: &mut BodyChecker, (function, free): &ScriptFunction, span: Span) -> Expr {
    let locals = free.iter().filter_map(|(name, _)| entry.lookup_local(&name.text));
    let arguments = locals.map(|local| entry.peek_local(local, span)).enumerate().collect();
    let result = entry.definitions.program[*function].result_type.clone();
    Expr::new(ExprKind::Call(*function, arguments), result, span)
}

/// Resolves a bare name such as `melee` or `impetus.melee` to a callable with a parameter list.
fn resolve_rule_name(symbols: &SymbolTable, scope: ScopeId, text: &tree::Expr) -> Option<DefId> {
    let (scope, name) = match &text.kind {
        tree::ExprKind::Field(module, name) => {
            let module = name_of(module)?;
            let used = symbols[scope].module(module, text.span.file).flatten();
            (used.or(symbols.libraries.get(module).copied())?, name.text.as_str())
        }
        _ => (scope, name_of(text)?),
    };
    let def = *symbols[scope].callables.get(name)?;
    symbols[def].definition.parameters().map(|_| def)
}
