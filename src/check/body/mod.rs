//! Type-checks one function body and lowers it to IR in a single bidirectional pass.
//!
//! A local's type is the join of everything assigned to it, which a later line may widen. The pass
//! is then repeated to a fixed point, and only the last pass's diagnostics are kept.
//!
//! An erroneous expression gets the bottom type `Never`, which coerces to anything, so the rest is
//! still checked and errors do not cascade.
//!
//! Every file adds methods to [`BodyChecker`]. Start at [`expressions`], which dispatches on the
//! syntax to the file named for each construct. Beneath those, [`locals`] holds the variables,
//! [`names`] and [`words`] resolve, and [`coercions`] converts. [`tables`], [`ladders`] and `match`
//! all end in [`cases`]. [`pool_info`] and [`value_sets`] are small static analyses. [`mismatches`],
//! [`unresolved`], [`unknown_methods`] and [`missing_fields`] only word errors, with [`fixes`].

mod ambiguous_counts;
mod amended_tables;
mod arguments;
mod assignments;
mod calls;
mod cases;
mod coercions;
mod collections;
mod columns;
mod conditionals;
mod decisions;
mod dice;
mod expectations;
mod expressions;
mod fields;
mod fixes;
mod goals;
mod headers;
mod house_overrides;
mod inherited;
mod ladders;
mod locals;
mod methods;
mod mismatches;
mod missing_fields;
mod modifiers;
mod names;
mod narration;
mod odds_keys;
mod operators;
mod pasted_cells;
mod patterns;
mod pool_info;
mod pools;
mod scripts;
mod semantic_info;
mod statements;
mod table_clashes;
mod tables;
mod tag_helps;
mod tags;
mod unknown_methods;
mod unpacking;
mod unresolved;
mod value_sets;
mod words;

use rustc_hash::FxHashSet;

pub use calls::BUILT_INS;
pub use columns::ColumnAccess;
pub use locals::{TypeConstraint, ValueInfo};
pub use methods::{LIST_METHODS, POOL_METHODS, RETHROW_METHODS};
pub use pool_info::PoolInfo;
pub use semantic_info::{Resolution, SemanticInfo, WrittenWords};

use super::ast_queries::{names_in_text, walk};
use super::definitions::Definitions;
use super::flow::check_flow;
use super::ir_builders::{constant, constant_value};
use super::messages::quote;
use super::symbol_table::{ModuleScope, ScopeId, SymbolTable};
use crate::program::{Expr, Function, FunctionKind, HouseOverride, Local, Type, Value};
use crate::source::{Diagnostic, Sources, Span, limits};
use crate::syntax::tree::{Expr as Ast, ExprKind, Goal};

/// What is known of a function before its body is checked.
pub struct FunctionSpec {
    pub scope: ScopeId,
    pub name: String,
    pub kind: FunctionKind,
    pub span: Span,
    pub declared_result: Option<Type>,
    /// The result type that recursive callers were given.
    pub provisional_result: Type,
    /// Whether the source comes from the command line, where library modules need no `use`.
    pub is_question: bool,
    /// Whether pools in the result are coerced to their sums.
    pub sums_result: bool,
    /// The position of the setting whose value this is.
    pub setting: Option<usize>,
}

pub struct LoweredFunction {
    pub function: Function,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether it has an error, or depends on one, and so must not be run.
    pub has_errors: bool,
    pub result_pool: PoolInfo,
    /// The parameters whose dice it counts, as a bit set.
    pub counted_parameters: u128,
    /// For each parameter, whether its argument is read.
    pub parameters_read: Vec<bool>,
}

/// What the context expects of an expression.
#[derive(Clone, Copy)]
pub enum Expected<'t> {
    Statement,
    Any,
    /// Resolves bare enum words. The caller must still coerce the value.
    Hint(&'t Type),
}

pub struct BodyChecker<'w, 'a> {
    pub definitions: &'w mut Definitions<'a>,
    symbols: &'a SymbolTable<'a>,
    sources: &'a Sources,
    spec: &'w FunctionSpec,
    inferred: &'w mut locals::InferredTypes,
    names: locals::LocalScope<'a>,
    locals: Vec<locals::LocalSlot<'a>>,
    parameter_count: usize,
    /// Every name assigned anywhere in the body.
    assigned: FxHashSet<&'a str>,
    /// Names assigned more than once, or by a compound assignment.
    reassigned: FxHashSet<&'a str>,
    /// Names that are not to be reported as unknown, or not again.
    suppressed_names: FxHashSet<&'a str>,
    return_values: Vec<&'a Ast>,
    /// The enum that the results belong to, if their words determine it.
    result_enum: Option<Type>,
    /// A script's implicit enum.
    outcome_enum: Option<Type>,
    loop_depth: usize,
    /// Inside an `expect`, but not inside a `chance` or `mean` there.
    is_in_expect: bool,
    diagnostics: Vec<Diagnostic>,
    has_errors: bool,
    /// Whether its result types conflict, so that callers should not be checked against the first.
    has_mixed_results: bool,
    /// If so, locals may wrongly seem unread.
    has_unlowered_code: bool,
    /// If so, locals may wrongly seem unassigned.
    has_unparsed_code: bool,
    /// Where a type was widened after it had been used, which requires another pass.
    widened_at: Option<Span>,
    house_overrides: Vec<HouseOverride>,
    has_narration: bool,
    /// The `wants` line that the body starts with.
    goal: Option<(&'a Goal, Span)>,
    inherited: Vec<inherited::InheritedParameter<'a>>,
}

impl FunctionSpec {
    pub fn hidden(scope: ScopeId, span: Span) -> Self {
        Self {
            scope,
            name: String::new(),
            kind: FunctionKind::Synthetic,
            span,
            declared_result: None,
            provisional_result: Type::Never,
            is_question: false,
            sums_result: false,
            setting: None,
        }
    }
}

impl<'t> Expected<'t> {
    pub fn of(ty: Option<&'t Type>) -> Self {
        ty.map_or(Self::Any, Self::Hint)
    }

    fn ty(self) -> Option<&'t Type> {
        match self {
            Self::Hint(ty) => Some(ty),
            _ => None,
        }
    }
}

impl<'w, 'a> BodyChecker<'w, 'a> {
    /// Makes a function whose body is the result of `build`, which is rerun whenever a type widens.
    pub fn lower(
        definitions: &mut Definitions<'a>,
        spec: FunctionSpec,
        mut build: impl FnMut(&mut BodyChecker<'_, 'a>) -> Expr,
    ) -> LoweredFunction {
        let mut inferred = locals::InferredTypes::new(spec.provisional_result.clone());
        loop {
            let mut body = BodyChecker::new(definitions, &spec, &mut inferred);
            let value = build(&mut body);
            let value = body.coerce_result(value);
            match body.widened_at {
                None => return body.finish(value),
                Some(span) if body.inferred.passes == limits::WIDENINGS.max => {
                    let diagnostic =
                        limits::WIDENINGS.exceeded().label(span, "its type keeps growing");
                    body.report(diagnostic.help("Use a new name for a value of a new kind."));
                    return body.finish(value);
                }
                Some(_) => inferred.passes += 1,
            }
        }
    }

    fn new(
        definitions: &'w mut Definitions<'a>,
        spec: &'w FunctionSpec,
        inferred: &'w mut locals::InferredTypes,
    ) -> Self {
        Self {
            symbols: definitions.symbols,
            sources: definitions.sources,
            definitions,
            spec,
            inferred,
            names: locals::LocalScope::default(),
            locals: Vec::new(),
            parameter_count: 0,
            assigned: FxHashSet::default(),
            reassigned: FxHashSet::default(),
            suppressed_names: FxHashSet::default(),
            return_values: Vec::new(),
            result_enum: None,
            outcome_enum: None,
            loop_depth: 0,
            is_in_expect: false,
            diagnostics: Vec::new(),
            has_errors: false,
            has_mixed_results: false,
            has_unlowered_code: false,
            has_unparsed_code: false,
            widened_at: None,
            house_overrides: Vec::new(),
            has_narration: false,
            inherited: Vec::new(),
            goal: None,
        }
    }

    fn finish(mut self, body: Expr) -> LoweredFunction {
        let mut function = self.build_function(body, self.parameter_count);
        function.house_overrides = std::mem::take(&mut self.house_overrides);
        function.house_overrides.sort_by_cached_key(|value| value.read_at);
        if self.has_mixed_results {
            function.result_type = Type::Never;
        }
        function.goal = self.lower_goal(&function.result_type);
        if !self.has_unparsed_code && constant_value(&function.body).is_none() {
            let reads_are_complete = !self.has_errors && !self.has_unlowered_code;
            let found = check_flow(&function, self.sources).into_iter();
            self.report_all(found.filter(|found| found.is_error() || reads_are_complete));
        }
        if self.has_narration && !self.has_errors {
            self.set_narration_aside(&mut function.body);
        }
        let parameters = self.locals[..self.parameter_count].iter();
        LoweredFunction {
            function,
            diagnostics: self.diagnostics,
            has_errors: self.has_errors,
            result_pool: self.inferred.result.pool,
            counted_parameters: self.inferred.counted_parameters,
            parameters_read: parameters.map(|x| x.is_read && !x.is_overwritten).collect(),
        }
    }

    fn build_function(&self, body: Expr, parameter_count: usize) -> Function {
        let locals = self.locals.iter().map(|slot| Local {
            name: slot.name.map(String::from),
            ty: slot.info.ty.clone(),
            span: slot.span,
        });
        let result_type = self.spec.declared_result.as_ref().unwrap_or(&self.inferred.result.ty);
        Function {
            name: self.spec.name.clone(),
            kind: self.spec.kind,
            parameter_count,
            locals: locals.collect(),
            result_type: result_type.clone(),
            body,
            span: self.spec.span,
            house_overrides: Vec::new(),
            goal: None,
        }
    }

    /// Collects the assigned names and returned values ahead of checking.
    pub fn prescan(&mut self, exprs: impl IntoIterator<Item = &'a Ast>) {
        let sources = self.sources;
        let mut visit = |expr: &'a Ast| match &expr.kind {
            ExprKind::Assign { target, operator, .. } => {
                let is_reassignment =
                    |name: &&'a str| operator.is_some() || !self.assigned.insert(name);
                self.reassigned.extend(target.assigned_names().filter(is_reassignment));
            }
            ExprKind::Return(value) => self.return_values.push(value),
            ExprKind::Error => self.suppressed_names.extend(names_in_text(sources.text(expr.span))),
            _ => {}
        };
        exprs.into_iter().for_each(|expr| walk(expr, &mut visit));
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.has_errors |= diagnostic.is_error();
        self.diagnostics.push(diagnostic);
    }

    pub fn report_all(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        found.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }

    /// Reports an error, and returns a placeholder for the erroneous expression.
    pub fn emit_error(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span().unwrap_or(self.spec.span);
        self.report(diagnostic);
        self.error_expr(span)
    }

    /// The placeholder for an expression whose error has been reported.
    pub fn error_expr(&mut self, span: Span) -> Expr {
        self.has_errors = true;
        constant(Value::Nothing, Type::Never, span)
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    fn scope(&self) -> &'a ModuleScope<'a> {
        &self.symbols[self.spec.scope]
    }

    /// The scope of the names at `span`. One body may have text from several files.
    fn scope_at(&self, span: Span) -> &'a ModuleScope<'a> {
        self.symbols.scope_at(self.spec.scope, span)
    }

    pub fn snippet(&self, span: Span) -> &'a str {
        quote(self.sources, span)
    }
}
