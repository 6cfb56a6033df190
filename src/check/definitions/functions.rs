//! Checks callables, and infers the result types of recursive rules by fixed-point iteration.
//!
//! A rule called while it is still being checked has the provisional result type `Never`. Rules
//! that depend on a provisional type form a strongly connected component, found by Tarjan's
//! algorithm. Its root rechecks them until no result type changes, at most `WIDENINGS` times.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Definitions, Signature};
use crate::check::body::{BodyChecker, FunctionSpec, LoweredFunction, PoolInfo};
use crate::check::ir_builders::{nothing, with_temporaries};
use crate::check::symbol_table::{DefId, DefInfo};
use crate::check::types::without_bounds;
use crate::program::{Expr, Function, FunctionId, FunctionKind, Type};
use crate::source::{Diagnostic, Span, limits, with_stack};
use crate::syntax::tree::Definition;

pub struct Callee<'a> {
    pub id: FunctionId,
    pub signature: Rc<Signature<'a>>,
    pub result: Type,
    /// False while the result type is provisional.
    pub is_final: bool,
}

#[derive(Default)]
pub struct FunctionTable {
    /// Indexed by function id.
    pub finished: Vec<Option<FinishedFunction>>,
    /// The values in `say` lines that could not yet be checked for dice.
    pub deferred_braces: Vec<Expr>,
    entries: FxHashMap<DefId, FunctionEntry>,
    /// Tarjan's index counter: the number of checks started.
    next_index: usize,
    /// The lowest index whose provisional type the current check depends on.
    lowlink: Option<usize>,
    /// The rules of components that are not yet finished.
    scc_stack: Vec<DefId>,
}

#[derive(Clone)]
pub struct FinishedFunction {
    pub is_broken: bool,
    pub is_deterministic: bool,
    pool: PoolInfo,
    counted_parameters: u128,
}

struct FunctionEntry {
    id: FunctionId,
    state: CheckState,
    result: Type,
}

enum CheckState {
    Unchecked,
    /// Holds its Tarjan index.
    InProgress(usize),
    /// Checked against a provisional type. The flag says whether its own result type changed.
    Provisional(usize, Box<LoweredFunction>, bool),
    Done,
}

impl FunctionTable {
    pub fn def_of(&self, id: FunctionId) -> Option<DefId> {
        self.entries.iter().find(|(_, entry)| entry.id == id).map(|(&def, _)| def)
    }

    fn update_lowlink(&mut self, index: Option<usize>) {
        self.lowlink = self.lowlink.into_iter().chain(index).min();
    }

    fn set_state(&mut self, def: DefId, state: CheckState) -> Option<CheckState> {
        Some(std::mem::replace(&mut self.entries.get_mut(&def)?.state, state))
    }

    fn has_changed(&self, def: &DefId) -> bool {
        matches!(self.entries[def].state, CheckState::Provisional(_, _, true))
    }
}

impl<'a> Definitions<'a> {
    /// A rule, modifier list, ladder or table.
    pub fn callee(&mut self, def: DefId, use_span: Span) -> Option<Callee<'a>> {
        let signature = self.signature(def, use_span)?;
        self.references.insert((use_span, def));
        if !self.functions.entries.contains_key(&def) {
            let result = signature.result.clone().unwrap_or(Type::Never);
            let entry =
                FunctionEntry { id: self.reserve(use_span), state: CheckState::Unchecked, result };
            self.functions.entries.insert(def, entry);
        }
        if matches!(self.functions.entries[&def].state, CheckState::Unchecked) {
            with_stack(|| self.check_function(def, &signature));
        }
        let FunctionEntry { id, state, result } = &self.functions.entries[&def];
        let assumed = match state {
            CheckState::InProgress(index) | CheckState::Provisional(index, ..) => Some(*index),
            _ => None,
        };
        let assumed = assumed.filter(|_| signature.result.is_none());
        let callee =
            Callee { id: *id, result: result.clone(), is_final: assumed.is_none(), signature };
        self.functions.update_lowlink(assumed);
        Some(callee)
    }

    /// Adds a function that has no named definition.
    pub fn add_function(&mut self, lowered: LoweredFunction) -> FunctionId {
        let id = self.reserve(lowered.function.span);
        self.finish_function(id, lowered);
        id
    }

    /// Adds a function that needs no check of its own: a cell of a checked column, or a hole.
    pub fn add_checked_function(&mut self, function: Function, pool: PoolInfo) -> FunctionId {
        let finished = FinishedFunction {
            is_broken: false,
            is_deterministic: false,
            pool,
            counted_parameters: 0,
        };
        self.push_function(function, Some(finished))
    }

    /// The function of each definition that has been checked, in the order of their ids.
    pub fn checked_functions(&self) -> Vec<(FunctionId, DefId)> {
        let mut all: Vec<_> = self.functions.entries.iter().map(|(&def, x)| (x.id, def)).collect();
        all.sort_unstable();
        all
    }

    /// Adds a variant of a function that has been checked.
    pub fn add_variant(&mut self, original: FunctionId, variant: Function) -> FunctionId {
        self.push_function(variant, self.functions.finished[original.0].clone())
    }

    /// What is known statically about the pool that a function returns.
    pub fn result_pool_info(&self, id: FunctionId) -> PoolInfo {
        self.functions.finished[id.0].as_ref().map_or(PoolInfo::UNKNOWN, |finished| finished.pool)
    }

    /// The parameters whose dice a function counts, as a bit set.
    pub fn counted_parameters(&self, id: FunctionId) -> u128 {
        self.functions.finished[id.0].as_ref().map_or(0, |finished| finished.counted_parameters)
    }

    fn reserve(&mut self, span: Span) -> FunctionId {
        self.push_function(Function::synthetic(nothing(span)), None)
    }

    fn push_function(
        &mut self,
        function: Function,
        finished: Option<FinishedFunction>,
    ) -> FunctionId {
        self.program.functions.push(Arc::new(function));
        self.functions.finished.push(finished);
        FunctionId(self.program.functions.len() - 1)
    }

    fn finish_function(&mut self, id: FunctionId, mut lowered: LoweredFunction) {
        self.take_diagnostics(&mut lowered);
        let LoweredFunction {
            function,
            has_errors: is_broken,
            result_pool: pool,
            counted_parameters,
            ..
        } = lowered;
        self.program.functions[id.0] = Arc::new(function);
        self.functions.finished[id.0] =
            Some(FinishedFunction { is_broken, is_deterministic: false, pool, counted_parameters });
    }

    fn check_function(&mut self, def: DefId, signature: &Signature<'a>) {
        let index = self.functions.next_index;
        self.functions.next_index += 1;
        let (outer, first) = (self.functions.lowlink.take(), self.functions.scc_stack.len());
        let mut members = Vec::new();
        for iteration in 1.. {
            self.check_once(def, signature, index, &members);
            let lowlink = self.functions.lowlink.take();
            if lowlink.is_some_and(|earlier| earlier < index) {
                self.functions.update_lowlink(lowlink);
                break;
            }
            members = self.functions.scc_stack.split_off(first);
            let is_stable =
                lowlink.is_none() || !members.iter().any(|x| self.functions.has_changed(x));
            if is_stable || iteration == limits::WIDENINGS.max {
                self.diagnostics.extend((!is_stable).then(|| self.widening_limit_error(def)));
                self.finish_component(&members);
                break;
            }
            members.iter().for_each(|&x| _ = self.functions.set_state(x, CheckState::Unchecked));
        }
        self.functions.update_lowlink(outer);
    }

    /// Checks a body, then the `scc` of its component from the previous iteration.
    fn check_once(&mut self, def: DefId, signature: &Signature<'a>, index: usize, scc: &[DefId]) {
        self.functions.set_state(def, CheckState::InProgress(index));
        let assumed = self.functions.entries[&def].result.clone();
        let lowered = self.lower(def, signature, assumed.clone());
        for &member in scc.iter().filter(|&&member| member != def) {
            self.callee(member, self.symbols[member].name.span);
        }
        // Widening: bounds that grow with each call would never converge.
        let is_provisional = self.functions.lowlink.is_some() && signature.result.is_none();
        let inferred = &lowered.function.result_type;
        let result = if is_provisional { without_bounds(inferred) } else { inferred.clone() };
        let state = CheckState::Provisional(index, Box::new(lowered), result != assumed);
        let id = self.functions.entries[&def].id;
        self.functions.entries.insert(def, FunctionEntry { id, state, result });
        self.functions.scc_stack.push(def);
    }

    fn finish_component(&mut self, component: &[DefId]) {
        for &def in component {
            let state = self.functions.set_state(def, CheckState::Done);
            if let Some(CheckState::Provisional(_, lowered, _)) = state {
                self.finish_function(self.functions.entries[&def].id, *lowered);
            }
        }
        for value in std::mem::take(&mut self.functions.deferred_braces) {
            let found = self.check_brace(&value);
            self.diagnostics.extend(found);
        }
    }

    fn lower(&mut self, def: DefId, signature: &Signature<'a>, guess: Type) -> LoweredFunction {
        let DefInfo { name, definition, scope, entry, .. } = self.symbols[def];
        let kind = match definition {
            Definition::Modifiers { .. } => FunctionKind::Modifiers,
            Definition::Ladder { .. } => FunctionKind::Ladder,
            Definition::Table { .. } => FunctionKind::Table,
            _ => FunctionKind::Rule,
        };
        self.program.helpers.extend(entry.is_helper.then_some(name.span));
        let spec = FunctionSpec {
            name: name.text.clone(),
            kind,
            declared_result: signature.result.clone(),
            provisional_result: guess,
            ..FunctionSpec::hidden(scope, name.span)
        };
        let mut lowered = BodyChecker::lower(self, spec, |body| {
            let start = body.declare_parameters(&signature.parameters, entry);
            let value = match definition {
                Definition::Rule { body: ast, .. } => body.lower_rule(ast),
                Definition::Modifiers { lines, .. } => body.lower_modifiers(lines),
                Definition::Table { rows, .. } => body.lower_table(rows, &entry.amendment_rows),
                _ => body.lower_ladder(def),
            };
            let span = value.span;
            with_temporaries(start, value, span)
        });
        // The body cannot name an inherited parameter, but reports do.
        for (local, parameter) in lowered.function.locals.iter_mut().zip(&signature.parameters) {
            local.name.get_or_insert_with(|| parameter.name.text.clone());
        }
        lowered
    }

    fn widening_limit_error(&self, def: DefId) -> Diagnostic {
        let name = self.symbols[def].name;
        let diagnostic = limits::WIDENINGS.exceeded().label(name.span, "its result keeps growing");
        diagnostic.help(format!("Say what it gives: `{}(…) -> Int`, for example.", name.text))
    }
}
