//! Solves one question over the Cartesian product of its inputs.
//!
//! Most inputs are arguments of one compiled function, so that cells share the engine's memo. A
//! constant may change the program itself, so each of its values is compiled separately.

use rustc_hash::FxHashMap;

use super::by_field::gains_from_fields;
use super::solver::Solver;
use super::specialise::specialise;
use super::{Progress, ProgressCallback, Reads, ResultShape, SolveOptions, parallel};
use crate::check::{Checker, CompiledQuery, ModuleAssumptions, Query, SweepInput};
use crate::odds::{Plan, Solution};
use crate::program::Value;
use crate::source::limits::Limit;
use crate::source::{Cancellation, Diagnostic, Refusal};

const MAX_CELLS: Limit = Limit { max: 1_000_000, unit: "cells in a sweep" };
const MAX_SPECIALISATIONS: Limit =
    Limit { max: 5_000, unit: "combinations of constants in a sweep" };
const MAX_CACHED_SOLVERS: usize = 32;

pub struct Sweep {
    pub inputs: Vec<SweepInput>,
    pub shape: ResultShape,
    pub warnings: Vec<Diagnostic>,
    pub assumed: Vec<ModuleAssumptions>,
    /// One plan for each combination of the swept constants.
    plans: Vec<Result<Plan, Diagnostic>>,
    cancellation: Cancellation,
}

#[derive(Clone)]
pub struct SweepCell {
    /// The row-major index: the last setting changes fastest.
    pub position: usize,
    pub solution: Result<Solution, Box<Diagnostic>>,
}

/// The index of each input's value in the cell at `position`.
pub fn value_indices(inputs: &[SweepInput], position: usize) -> impl Iterator<Item = usize> {
    mixed_radix_digits(inputs.iter().map(|input| input.values.len()), position)
}

/// The digits of `number` with these radices, the most significant first.
pub fn mixed_radix_digits(
    radices: impl Iterator<Item = usize> + Clone,
    number: usize,
) -> impl Iterator<Item = usize> {
    let mut stride = radices.clone().fold(1, usize::saturating_mul);
    radices.map(move |radix| {
        stride /= radix;
        number / stride % radix
    })
}

pub(super) fn count_combinations(inputs: &[SweepInput]) -> usize {
    inputs.iter().fold(1, |count, input| count.saturating_mul(input.values.len()))
}

impl Sweep {
    pub fn new(checker: &mut Checker, query: &Query) -> Result<Self, Vec<Diagnostic>> {
        let compiled = checker.compile(query)?;
        let shape = ResultShape::new(query, &compiled);
        let constants: Vec<_> = compiled.inputs.iter().filter(|i| i.is_constant).cloned().collect();
        check_size(&compiled.inputs, MAX_CELLS)
            .and(check_size(&constants, MAX_SPECIALISATIONS))
            .map_err(|e| [e])?;
        let plans = match constants.is_empty() {
            true => vec![Ok(Plan::new(&compiled.program, compiled.entry))],
            false => {
                specialise(checker, query, &compiled.inputs, &constants, &shape).map_err(|e| [e])?
            }
        };
        let cancellable = |plan: Plan| plan.with_cancellation(checker.cancellation().clone());
        let plans = plans.into_iter().map(|plan| plan.map(cancellable)).collect();
        let cancellation = checker.cancellation().clone();
        let CompiledQuery { inputs, warnings, assumed, .. } = compiled;
        Ok(Self { inputs, shape, warnings, assumed, plans, cancellation })
    }

    pub fn size(&self) -> usize {
        count_combinations(&self.inputs)
    }

    /// Sets a cell's arguments, and returns the index of its plan.
    fn locate(&self, position: usize, arguments: &mut Vec<Value>) -> usize {
        let mut plan_index = 0;
        arguments.clear();
        for (input, index) in self.inputs.iter().zip(value_indices(&self.inputs, position)) {
            match input.is_constant {
                true => plan_index = plan_index * input.values.len() + index,
                false => arguments.push(input.values[index].clone()),
            }
        }
        plan_index
    }

    /// Passes each cell to `consume` in order, stopping at its first error. It stops too when it
    /// is cancelled, or when a budget that the caller set runs out.
    pub fn run(
        &self,
        options: SolveOptions,
        reads: Reads,
        on_progress: ProgressCallback,
        mut consume: impl FnMut(SweepCell) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let is_budgeted = matches!(options, SolveOptions::Budgeted { .. });
        let gains_at = |position| {
            let mut arguments = Vec::new();
            let plan = &self.plans[self.locate(position, &mut arguments)];
            plan.as_ref().is_ok_and(|plan| gains_from_fields(plan, &arguments, options))
        };
        let is_by_field = reads == Reads::Marginals
            && (0..self.size()).next_back().is_some_and(|last| gains_at(last) || gains_at(0));
        let make_worker = || {
            let (solvers, arguments) = Default::default();
            let mut worker = SweepWorker { sweep: self, options, is_by_field, solvers, arguments };
            move |position| SweepCell { position, solution: worker.solve(position) }
        };
        let total = self.size() as u64;
        let report = |done| on_progress(Progress { done, total, unit: "cells" });
        report(0);
        parallel::map_ordered(self.size(), make_worker, |cell| {
            report(cell.position as u64 + 1);
            self.cancellation.check()?;
            match cell.solution {
                Err(error) if is_budgeted && error.refusal == Some(Refusal::OverBudget) => {
                    Err(*error)
                }
                _ => consume(cell),
            }
        })
    }
}

fn check_size(inputs: &[SweepInput], limit: Limit) -> Result<(), Diagnostic> {
    let widest = inputs.iter().max_by_key(|input| input.values.len());
    match widest.filter(|_| count_combinations(inputs) > limit.max) {
        Some(input) => Err(limit.exceeded().help(format!("Give `{}` fewer values.", input.name))),
        None => Ok(()),
    }
}

struct SweepWorker<'a> {
    sweep: &'a Sweep,
    options: SolveOptions,
    is_by_field: bool,
    solvers: FxHashMap<usize, Solver<'a>>,
    arguments: Vec<Value>,
}

impl SweepWorker<'_> {
    fn solve(&mut self, position: usize) -> Result<Solution, Box<Diagnostic>> {
        let Sweep { plans: versions, shape, .. } = self.sweep;
        self.sweep.cancellation.check()?;
        let plan_index = self.sweep.locate(position, &mut self.arguments);
        let plan = versions[plan_index].as_ref().map_err(Diagnostic::clone)?;
        if self.solvers.len() > MAX_CACHED_SOLVERS {
            self.solvers.clear();
        }
        let solver = self.solvers.entry(plan_index).or_insert_with(|| {
            let solver = Solver::new(plan, self.options);
            if self.is_by_field { solver.by_field() } else { solver }
        });
        solver.solve(&self.arguments, &|_| {}).map_err(|failure| {
            let mut diagnostic = failure.to_diagnostic(shape);
            if let Some(chance) = failure.format_probability() {
                diagnostic.message += &format!("; the rules fail with a chance of {chance}");
            }
            Box::new(diagnostic)
        })
    }
}
