//! Lowers rules and calls, and decides which calls to inline.
//!
//! A call that remains is memoised on its arguments, which suits rules that roll. Inlining suits
//! small deterministic rules, and exposes a pool's statistics to fusion. The sampler has no memo,
//! so for it every rule is inlined and constant-folded.
//!
//! A rule is also inlined to keep a list's items apart, and specialised for constant arguments that
//! let its loops unroll.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::FlatBranch;
use super::{FlatValue, FlattenFrame, Flattener, Lowered};
use crate::odds::plan::ir::{Effects, IrBlock, IrOp, IrStep, Routine};
use crate::odds::plan::{Backend, Intrinsic, Rewrite, Var};
use crate::program::{Expr, Function, FunctionId, Type};
use crate::source::Span;

/// The most expressions in a rule that is faster to recompute than to look up.
const INLINE_THRESHOLD: usize = 150;
/// Inlining stops after this many expressions in all, since nested inlining can be exponential.
const INLINE_BUDGET: usize = 300_000;

/// A shorter list costs less as one value than a rule would without its memo.
const MIN_ITEMS_TO_INLINE: usize = 4;

/// Constants for some of a rule's flattened parameters, by position.
pub type FixedArguments = Vec<(usize, Var)>;

#[derive(Clone, Default)]
pub struct Summary {
    routine: usize,
    effects: Effects,
    size: usize,
    /// Whether it reaches a recursive rule.
    is_recursive: bool,
    returns_items: bool,
    /// The positions of the flattened parameters that set the lengths of loops worth unrolling.
    pub static_parameters: Vec<usize>,
}

impl<'a> Flattener<'a> {
    pub fn summarise(&mut self, id: FunctionId, fixed: FixedArguments) -> Summary {
        let key = (id, fixed);
        if let Some(summary) = self.summaries.get(&key) {
            return summary.clone();
        }
        let routine = self.routines.len();
        self.routines.push(Routine::default());
        // A conservative summary, for recursive calls met while the rule is being lowered.
        let effects = Effects { rolls: true, may_abort: true };
        let assumed = Summary { routine, effects, is_recursive: true, ..Summary::default() };
        self.summaries.insert(key.clone(), assumed);

        let function = &self.program[id];
        let declared = &function.locals[..function.parameter_count];
        let arguments: Vec<_> = declared.iter().map(|local| self.fresh(&local.ty, true)).collect();
        let parameters: Vec<_> = arguments.iter().flat_map(FlatValue::vars).collect();
        let fixed: FxHashMap<_, _> = key.1.iter().map(|&(at, var)| (parameters[at], var)).collect();
        let mut substitute = |var: Var| {
            let value =
                fixed.get(&var).and_then(|constant| self.variables.constant_value(*constant));
            value.map_or(var, |value| self.variables.constant_from(var.repr, &value))
        };
        let arguments = arguments.iter().map(|argument| argument.map(&mut substitute)).collect();
        let outer_wanted = take(&mut self.wanted_constants);
        let (outer_recursion, start) = (replace(&mut self.saw_recursion, false), self.visited);
        let FlatBranch { steps, exit } = self.inline_body(function, arguments);
        let result = exit.result.unwrap_or_else(|| {
            self.fresh(&function.result_type, false)
                .map(&mut |var| self.variables.placeholder(var.repr))
        });
        let body = IrBlock { steps, results: result.vars() };
        let is_recursive = replace(&mut self.saw_recursion, outer_recursion);
        let size = self.visited - start;
        let wanted = replace(&mut self.wanted_constants, outer_wanted);
        let static_parameters = determining_parameters(&wanted, &body, &parameters);
        let (effects, returns_items) = (body.effects(), self.has_many_items(&body.results));
        let summary =
            Summary { routine, effects, size, is_recursive, returns_items, static_parameters };
        self.routines[routine] =
            Routine { parameters, body, is_recursive, span: function.span, function: Some(id) };
        self.summaries.insert(key, summary.clone());
        summary
    }

    pub fn lower_call(&mut self, id: FunctionId, given: &[(usize, Expr)], span: Span) -> Lowered {
        let function = &self.program[id];
        let mut arguments = vec![FlatValue::unit(); function.parameter_count];
        for (position, argument) in given {
            let value = self.expr(argument)?;
            arguments[*position] = self.coerce(value, &function.locals[*position].ty, span);
        }
        let vars: Vec<_> = arguments.iter().flat_map(FlatValue::vars).collect();
        let intrinsic = self.intrinsics.get(&id);
        if let Some((op, operands)) = intrinsic.and_then(|x| self.intrinsic_op(x, &vars)) {
            let result = self.fresh(&function.result_type, false);
            let effects = Effects { rolls: true, may_abort: true };
            self.emit(IrStep::new(op, operands, result.vars(), effects, span));
            return Some(result);
        }
        let mut summary = self.summarise(id, Vec::new());
        if !summary.is_recursive && intrinsic.is_none() && self.visited < INLINE_BUDGET {
            let arguments = summary.static_parameters.iter().map(|&at| (at, vars[at]));
            let (fixed, unknown): (Vec<_>, Vec<_>) = arguments.partition(|x| x.1.is_constant);
            self.wanted_constants.extend(unknown.into_iter().map(|(_, var)| var));
            summary = self.summarise(id, fixed);
        }
        self.saw_recursion |= summary.is_recursive;

        let is_constant = vars.iter().all(|var| var.is_constant);
        let is_cheap = self.options.backend == Backend::Sampler
            || !summary.effects.rolls && (summary.size <= INLINE_THRESHOLD || is_constant);
        let may_inline = self.options.applies(Rewrite::Inlining) && self.visited < INLINE_BUDGET;
        let mut types = function.locals[..function.parameter_count].iter().map(|local| &local.ty);
        let passes_pool = contains_pool(&function.result_type) || types.any(contains_pool);
        let passes_items = summary.returns_items || self.has_many_items(&vars);
        let gains = is_cheap || passes_pool || passes_items;
        if gains && !summary.is_recursive && may_inline && intrinsic.is_none() {
            let FlatBranch { steps, exit } = self.inline_body(function, arguments);
            self.builder.steps.extend(steps);
            return exit.result;
        }
        let result = self.fresh(&function.result_type, true);
        let op = IrOp::Call(summary.routine);
        self.emit(IrStep::new(op, vars, result.vars(), summary.effects, span));
        Some(result)
    }

    fn has_many_items(&self, vars: &[Var]) -> bool {
        let is_long = |list| self.known_parts[list].vars.len() >= MIN_ITEMS_TO_INLINE;
        vars.iter().any(|var| {
            self.has_separate_items(*var) && is_long(var) || self.producers.contains_key(var)
        })
    }

    /// The step that stands for a call, and its operands, unless the function's body does.
    fn intrinsic_op(&self, intrinsic: &Intrinsic, arguments: &[Var]) -> Option<(IrOp, Vec<Var>)> {
        match intrinsic {
            Intrinsic::Cut => None,
            Intrinsic::Offer => Some((IrOp::Offer, arguments.to_vec())),
            Intrinsic::Outcome { .. } if self.options.backend == Backend::Sampler => None,
            Intrinsic::Strategy { call, key } | Intrinsic::Outcome { call, key } => {
                Some((IrOp::Play(*call), key.iter().map(|leaf| arguments[*leaf]).collect()))
            }
        }
    }

    fn inline_body(&mut self, function: &'a Function, arguments: Vec<FlatValue>) -> FlatBranch {
        let caller = replace(&mut self.frame, FlattenFrame::new(function));
        arguments.into_iter().enumerate().for_each(|(local, x)| self.frame.set(local, Some(x)));
        let branch = self.in_new_block(|this| this.lower_return(&function.body));
        self.frame = caller;
        branch
    }
}

/// The positions of the parameters from which any of `wanted` is computed without a roll.
fn determining_parameters(wanted: &[Var], body: &IrBlock, parameters: &[Var]) -> Vec<usize> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let (mut determined, mut steps) = (FxHashSet::from_iter(parameters), Vec::new());
    body.walk(&mut |step| {
        if !step.effects.rolls && step.free_vars.iter().all(|var| determined.contains(var)) {
            determined.extend(&step.outputs);
            steps.push(step);
        }
    });
    let mut needed: FxHashSet<_> = wanted.iter().filter(|var| determined.contains(var)).collect();
    for step in steps.into_iter().rev() {
        if step.outputs.iter().any(|out| needed.contains(out)) {
            needed.extend(&step.free_vars);
        }
    }
    (0..parameters.len()).filter(|&at| needed.contains(&parameters[at])).collect()
}

fn contains_pool(ty: &Type) -> bool {
    match ty {
        Type::Record(record) => record.fields.iter().any(|field| contains_pool(&field.ty)),
        _ => matches!(ty, Type::Pool(_)),
    }
}
