//! Reduces each sweep cell's distribution to the summary statistics that a matrix shows.
//!
//! A boolean gives its probability, a number its mean, and an enum a probability for each word.

use std::iter::repeat_n;

use rustc_hash::FxHashMap;

use super::sweep::count_combinations;
use super::{Number, Ranking, ResultPart, ResultShape, Sweep, SweepCell, leaf_parts};
use crate::check::SweepInput;
use crate::odds::{Method, Solution};
use crate::program::{Type, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Refusal, Remedy};

const MAX_NUMBERS: Limit = Limit { max: 4_000_000, unit: "figures in a sweep's tables" };

/// A named statistic of one part of the result.
#[derive(Clone, Debug)]
pub struct Metric {
    /// `chance`, `mean losses` or `outcome: victory`.
    pub name: String,
    /// The name, with a word as its author spelt it.
    pub label: String,
    pub kind: MetricKind,
    /// The part of the result that it reads; `None` for the `given` condition.
    part: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetricKind {
    ProbabilityOf(Value),
    Mean,
}

/// Every metric of every cell in a sweep, filled in cell by cell.
pub struct SweepGrid {
    pub inputs: Vec<SweepInput>,
    pub shape: ResultShape,
    pub metrics: Vec<Metric>,
    /// Each cell's row-major index among all the combinations. They rise, unless they are ranked.
    pub positions: Vec<usize>,
    /// Each cell's rank, if they are ranked.
    pub ranks: Vec<usize>,
    pub ranking: Option<Ranking>,
    pub filter: Option<FilterSummary>,
    pub failures: Failures,
    /// The greatest unresolved probability mass of any cell.
    pub unresolved: f64,
    /// Whether some cell may not terminate.
    pub may_diverge: bool,
    /// The cells, in order, that have a mean that is not known.
    pub unknown_means: Vec<usize>,
    parts: Vec<ResultPart>,
    /// Row-major: a row for each cell, and a column for each metric.
    numbers: Vec<Option<Number>>,
    statuses: Vec<Result<Method, usize>>,
}

pub struct FilterSummary {
    pub condition: String,
    pub kept: usize,
    pub total: usize,
}

#[derive(Default)]
pub struct Failures {
    /// The distinct errors, in order of first occurrence.
    pub all: Vec<CellFailure>,
    by_message: FxHashMap<String, usize>,
}

#[derive(Clone)]
pub struct CellFailure {
    pub message: String,
    pub first_position: usize,
    pub cell_count: usize,
}

impl Failures {
    /// Counts a cell that fails, and returns the index of its error.
    pub(super) fn add(&mut self, message: &str, first_position: usize) -> usize {
        let index = *self.by_message.entry(message.into()).or_insert_with(|| {
            self.all.push(CellFailure { message: message.into(), first_position, cell_count: 0 });
            self.all.len() - 1
        });
        self.all[index].cell_count += 1;
        index
    }
}

impl Metric {
    /// A part that is a list has no metrics.
    pub(super) fn for_parts(parts: &[ResultPart]) -> Vec<Self> {
        let mut metrics = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            let mut add = |short_name: &str, qualified_name: String, kind| {
                let name: String =
                    if part.is_result() { short_name.into() } else { qualified_name };
                let label = match &kind {
                    MetricKind::ProbabilityOf(word @ Value::Word(_)) => {
                        name[..name.len() - short_name.len()].to_owned() + &part.ty.show(word)
                    }
                    _ => name.clone(),
                };
                metrics.push(Self { name, label, kind, part: Some(position) });
            };
            match &part.ty {
                Type::Bool => {
                    add("chance", part.name.clone(), MetricKind::ProbabilityOf(Value::Bool(true)))
                }
                Type::Enum(ty) => (0..).zip(&ty.words).for_each(|(index, word)| {
                    let kind = MetricKind::ProbabilityOf(Value::Word(index));
                    add(word, format!("{}: {word}", part.name), kind);
                }),
                _ if part.is_number() => {
                    add("mean", format!("mean {}", part.name), MetricKind::Mean)
                }
                _ => {}
            }
        }
        metrics
    }

    /// `solution` is the marginal distribution of this metric's part.
    pub(super) fn evaluate(&self, solution: &Solution) -> Option<Number> {
        let MetricKind::ProbabilityOf(wanted) = &self.kind else { return Number::mean(solution) };
        let found = solution.outcomes.binary_search_by(|outcome| outcome.value.cmp(wanted));
        Some(Number::probability_of(solution, found.ok().map(|at| &solution.outcomes[at])))
    }

    pub fn is_mean(&self) -> bool {
        self.kind == MetricKind::Mean
    }
}

impl SweepGrid {
    pub fn new(sweep: &Sweep) -> Result<Self, Diagnostic> {
        let ty = &sweep.shape.ty;
        let parts = leaf_parts(ty);
        let mut metrics = Metric::for_parts(&parts);
        if metrics.is_empty() {
            let message = format!("a result of type `{ty}` has no one figure for a sweep to show");
            return Err(
                Diagnostic::refused(Refusal::NoFigure, message).remedy(Remedy::MeasureOrExport)
            );
        }
        if let Some(condition) = &sweep.shape.given {
            let kind = MetricKind::ProbabilityOf(Value::Bool(true));
            let name = format!("given {condition}");
            metrics.push(Metric { label: name.clone(), name, kind, part: None });
        }
        if metrics.len().saturating_mul(sweep.size()) > MAX_NUMBERS.max {
            return Err(MAX_NUMBERS.exceeded().remedy(Remedy::FewerFigures));
        }
        let filter = sweep.filter.as_ref().map(|(condition, kept)| FilterSummary {
            condition: condition.clone(),
            kept: kept.len(),
            total: count_combinations(&sweep.inputs),
        });
        Ok(Self {
            inputs: sweep.inputs.clone(),
            shape: sweep.shape.clone(),
            metrics,
            positions: Vec::new(),
            ranks: Vec::new(),
            ranking: None,
            filter,
            failures: Failures::default(),
            unresolved: 0.0,
            may_diverge: false,
            unknown_means: Vec::new(),
            parts,
            numbers: Vec::new(),
            statuses: Vec::new(),
        })
    }

    pub fn push(&mut self, cell: &SweepCell) {
        let status = match &cell.solution {
            Ok(solution) => Ok(self.push_numbers(solution)),
            Err(error) => {
                self.numbers.extend(repeat_n(None, self.metrics.len()));
                Err(self.failures.add(&error.message, cell.position))
            }
        };
        self.statuses.push(status);
        self.positions.push(cell.position);
        self.ranks.extend(cell.rank);
    }

    fn push_numbers(&mut self, solution: &Solution) -> Method {
        let marginals: Vec<_> = self.parts.iter().map(|part| part.marginal(solution)).collect();
        self.numbers.extend(self.metrics.iter().map(|metric| match metric.part {
            Some(part) => metric.evaluate(&marginals[part]),
            None => solution.given.as_ref().map(Number::from_probability),
        }));
        if marginals.iter().any(|marginal| marginal.is_mean_unknown()) {
            self.unknown_means.push(self.statuses.len());
        }
        self.unresolved = self.unresolved.max(solution.unresolved_mass());
        self.may_diverge |= solution.divergent.is_some();
        solution.method
    }

    /// The cell at a row-major index, unless it was dropped. The cells must not be ranked.
    pub fn cell_at(&self, position: usize) -> Option<usize> {
        match self.filter {
            Some(_) => self.positions.binary_search(&position).ok(),
            None => Some(position),
        }
    }

    pub fn size(&self) -> usize {
        self.statuses.len()
    }

    /// `None` if the cell failed, or if it has no mean.
    pub fn number(&self, cell: usize, metric: usize) -> Option<&Number> {
        self.numbers[cell * self.metrics.len() + metric].as_ref()
    }

    /// The part of the result that a metric reads; `None` for the `given` condition.
    pub fn part(&self, metric: usize) -> Option<&ResultPart> {
        self.metrics[metric].part.map(|part| &self.parts[part])
    }

    /// The method that solved the cell, or its index in `failures`.
    pub fn status(&self, cell: usize) -> Result<Method, usize> {
        self.statuses[cell]
    }

    /// The minimum and maximum of a metric.
    pub fn range(&self, metric: usize) -> Option<(f64, f64)> {
        let values = (0..self.size()).filter_map(|cell| self.number(cell, metric));
        values.map(|x| (x.value, x.value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The unweighted mean over those of `cells` that have a value.
    pub fn average(&self, cells: impl Iterator<Item = usize>, metric: usize) -> Option<Number> {
        let numbers: Vec<_> = cells.filter_map(|cell| self.number(cell, metric)).collect();
        let sum: f64 = numbers.iter().map(|number| number.value).sum();
        let certain = numbers.iter().all(|number| number.is_certain);
        let value = sum / numbers.len() as f64;
        (!numbers.is_empty()).then(|| Number { value, is_certain: certain, ..Number::default() })
    }
}
