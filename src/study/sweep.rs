//! Solves one question over the Cartesian product of its inputs.
//!
//! Inputs are arguments of one compiled function, so that cells share the engine's memo. So are
//! constants, unless the checker or a rewrite needs their values; each then has a plan of its own.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::by_field::gains_from_fields;
use super::filter::CellFilter;
use super::shared_plan::does_as_well;
use super::solver::{SolveResult, Solver};
use super::specialise::{is_compatible, specialise, swept_constants};
use super::{Progress, ProgressCallback, Reads, ResultShape, SolveOptions, parallel};
use crate::check::{Checker, CompiledQuery, ModuleAssumptions, Query, SweepInput, Template};
use crate::odds::{Plan, Solution};
use crate::program::Value;
use crate::source::limits::Limit;
use crate::source::{Cancellation, Diagnostic, Refusal};

pub(super) const MAX_CELLS: Limit = Limit { max: 1_000_000, unit: "cells in a sweep" };
const MAX_SPECIALISATIONS: Limit =
    Limit { max: 5_000, unit: "combinations of constants that are checked one by one" };
const SHAPING_NOTE: &str = "Each needs a check of its own if a constant is not a plain number, or is read by a type, a key, a default or another constant.";
const MAX_CACHED_SOLVERS: usize = 32;

pub struct Sweep {
    pub inputs: Vec<SweepInput>,
    pub shape: ResultShape,
    pub warnings: Vec<Diagnostic>,
    pub assumed: Vec<ModuleAssumptions>,
    /// The text of the condition that picks the cells, and the positions of those that meet it.
    pub(super) filter: Option<(String, Vec<usize>)>,
    plans: Plans,
    cancellation: Cancellation,
}

/// One plan for each combination of the swept constants.
enum Plans {
    Checked(Vec<Result<Plan, Diagnostic>>),
    /// Each is made when it is needed, and kept if they are few and each has several cells.
    Filled(Box<Template>, Vec<OnceLock<Plan>>),
}

#[derive(Clone)]
pub struct SweepCell {
    /// The row-major index: the last setting changes fastest.
    pub position: usize,
    /// Its place from 1, once it is ranked. Cells that tie share one.
    pub rank: Option<usize>,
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
        let cancellation = checker.cancellation().clone();
        let mut filter = match compiled.filter {
            Some(_) => CellFilter::new(&compiled.inputs, query.vocabulary, &cancellation).map(Some),
            None => check_size(&compiled.inputs, MAX_CELLS).map(|()| None),
        }
        .map_err(|e| [e])?;
        let plans =
            Plans::new(checker, query, &compiled, &shape, filter.as_mut()).map_err(|e| [e])?;
        let kept = filter.map(CellFilter::finish).transpose().map_err(|e| [e])?;
        let filter = query.filter.as_ref().map(|text| text.trim().into()).zip(kept);
        let CompiledQuery { inputs, warnings, assumed, .. } = compiled;
        Ok(Self { inputs, shape, warnings, assumed, filter, plans, cancellation })
    }

    /// How many cells are solved.
    pub fn size(&self) -> usize {
        self.filter.as_ref().map_or_else(|| count_combinations(&self.inputs), |x| x.1.len())
    }

    /// The row-major index of one of the cells that are solved.
    fn position(&self, cell: usize) -> usize {
        self.filter.as_ref().map_or(cell, |(_, kept)| kept[cell])
    }

    /// Sets a cell's arguments, and returns the index of its plan.
    fn locate(&self, position: usize, arguments: &mut Vec<Value>) -> usize {
        let mut plan_index = 0;
        arguments.clear();
        for (input, index) in self.inputs.iter().zip(value_indices(&self.inputs, position)) {
            if input.is_constant {
                plan_index = plan_index * input.values.len() + index;
            }
            // A template's entry takes an argument for each constant too.
            if !input.is_constant || matches!(self.plans, Plans::Filled(..)) {
                arguments.push(input.values[index].clone());
            }
        }
        plan_index
    }

    /// The plan for the constants of the cell at `position`.
    fn fill(&self, template: &Template, position: usize) -> Plan {
        let chosen = self.inputs.iter().zip(value_indices(&self.inputs, position));
        let settings: Vec<_> =
            chosen.map(|(input, at)| (&*input.name, &input.values[at])).collect();
        Plan::new(&template.fill(&settings), template.entry)
            .with_cancellation(self.cancellation.clone())
    }

    /// One plan for all the values of the constants, if it suits the first cell and the last.
    fn shared_plan(&self, options: SolveOptions) -> Option<Plan> {
        let Plans::Filled(template, _) = &self.plans else { return None };
        // A seed's sample depends on the plan.
        options.exact_settings()?;
        let shared =
            Plan::new(&template.with_parameters(template.entry, &self.inputs)?, template.entry)
                .with_cancellation(self.cancellation.clone());
        let others = self.inputs.iter().filter(|input| !input.is_constant);
        let uses = others.map(|input| input.values.len()).product();
        let suits = |cell| {
            let (position, mut arguments) = (self.position(cell), Vec::new());
            self.locate(position, &mut arguments);
            does_as_well(&shared, &self.fill(template, position), &arguments, uses)
        };
        (suits(self.size() - 1) && suits(0)).then_some(shared)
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
        let gains_at = |cell| {
            let (position, mut arguments) = (self.position(cell), Vec::new());
            let index = self.locate(position, &mut arguments);
            let gains = |plan: &Plan| gains_from_fields(plan, &arguments, options);
            match &self.plans {
                Plans::Checked(plans) => plans[index].as_ref().is_ok_and(gains),
                Plans::Filled(template, _) => gains(&self.fill(template, position)),
            }
        };
        let is_by_field = reads == Reads::Marginals
            && (0..self.size()).next_back().is_some_and(|last| gains_at(last) || gains_at(0));
        let shared_plan = self.shared_plan(options);
        let make_worker = || {
            let shared = shared_plan.as_ref().map(|plan| new_solver(plan, options, is_by_field));
            let (solvers, arguments) = Default::default();
            let mut worker =
                SweepWorker { sweep: self, options, is_by_field, shared, solvers, arguments };
            move |cell| {
                let position = self.position(cell);
                SweepCell { position, rank: None, solution: worker.solve(position) }
            }
        };
        let total = self.size() as u64;
        let report = |done| on_progress(Progress { done, total, unit: "cells" });
        let mut done = 0;
        report(done);
        parallel::map_ordered(self.size(), make_worker, |cell| {
            done += 1;
            report(done);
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

impl Plans {
    /// It also has `filter` search the cells, since the condition may read the constants.
    fn new(
        checker: &mut Checker,
        query: &Query,
        compiled: &CompiledQuery,
        shape: &ResultShape,
        filter: Option<&mut CellFilter>,
    ) -> Result<Self, Diagnostic> {
        let constants = swept_constants(&compiled.inputs);
        let combinations = count_combinations(&constants);
        let template = (combinations > 2).then(|| checker.compile_template(query)).flatten();
        let template = template.filter(|x| is_compatible(x.result_type(), &shape.ty));
        let template = template.and_then(|template| match template.filter {
            Some(id) => {
                Some((Some((template.with_parameters(id, &compiled.inputs)?, id)), template))
            }
            None => Some((None, template)),
        });
        let Some((condition, template)) = template else {
            check_size(&constants, MAX_SPECIALISATIONS).map_err(|e| e.note(SHAPING_NOTE))?;
            return specialise(checker, query, compiled, shape, filter).map(Self::Checked);
        };
        if let Some((filter, (program, id))) = filter.zip(condition) {
            filter.add(Some((&program, id)), &[])?;
        }
        let are_kept = combinations <= MAX_SPECIALISATIONS.max
            && combinations < count_combinations(&compiled.inputs);
        let kept = (0..if are_kept { combinations } else { 0 }).map(|_| OnceLock::new());
        Ok(Self::Filled(Box::new(template), kept.collect()))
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
    shared: Option<Solver<'a>>,
    solvers: FxHashMap<usize, Solver<'a>>,
    arguments: Vec<Value>,
}

impl<'a> SweepWorker<'a> {
    fn solve(&mut self, position: usize) -> Result<Solution, Box<Diagnostic>> {
        let Sweep { plans, shape, cancellation, .. } = self.sweep;
        cancellation.check()?;
        let index = self.sweep.locate(position, &mut self.arguments);
        let sweep = self.sweep;
        let fill = |template| sweep.fill(template, position);
        let shared = self.shared.as_mut().and_then(|x| x.solve_if_certain(&self.arguments));
        let result = match plans {
            _ if let Some(result) = shared => result,
            Plans::Checked(plans) => {
                self.solve_kept(index, plans[index].as_ref().map_err(Diagnostic::clone)?)
            }
            Plans::Filled(template, kept) => match kept.get(index) {
                Some(plan) => self.solve_kept(index, plan.get_or_init(|| fill(template))),
                None => new_solver(&fill(template), self.options, self.is_by_field)
                    .solve(&self.arguments, &|_| {}),
            },
        };
        result.map_err(|failure| {
            let mut diagnostic = failure.to_diagnostic(shape);
            if let Some(chance) = failure.format_probability() {
                diagnostic.message += &format!("; the rules fail with a chance of {chance}");
            }
            Box::new(diagnostic)
        })
    }

    fn solve_kept(&mut self, index: usize, plan: &'a Plan) -> SolveResult {
        if self.solvers.len() > MAX_CACHED_SOLVERS {
            self.solvers.clear();
        }
        let solver = self
            .solvers
            .entry(index)
            .or_insert_with(|| new_solver(plan, self.options, self.is_by_field));
        solver.solve(&self.arguments, &|_| {})
    }
}

fn new_solver(plan: &Plan, options: SolveOptions, is_by_field: bool) -> Solver<'_> {
    let solver = Solver::new(plan, options);
    if is_by_field { solver.by_field() } else { solver }
}
