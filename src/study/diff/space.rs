//! The search space of a rule's inputs. Each side is compiled once, with every bounded input as
//! an argument, and the variant once more for each setting of an added constant.

use super::axes::{SearchAxis, added_constant_values, search_axes};
use super::{DiffRow, DiffTarget, InputValue, PerSide, RowOrigin, Sides};
use crate::check::{Checker, Query, Setting};
use crate::odds::{Plan, Solution};
use crate::program::Value;
use crate::source::Diagnostic;
use crate::study::solve_failure::SolveFailure;
use crate::study::{ResultShape, leaf_parts};

/// Each setting of an added constant needs its own compilation.
const MAX_CONSTANT_SETTINGS: usize = 4;

pub struct SearchSpace<'a> {
    pub target: &'a DiffTarget,
    pub axes: Vec<SearchAxis>,
    /// False if some values of the bounded inputs, or of the added constants, are omitted.
    pub is_exhaustive: bool,
    baseline: PlannedQuestion,
    /// The variant as written, and then once for each setting of an added constant.
    variants: Vec<(Option<InputValue>, PlannedQuestion)>,
}

struct PlannedQuestion {
    plan: Plan,
    shape: ResultShape,
}

/// An index into the variants, and one for each axis. `None` leaves each side its own default.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SearchPoint {
    pub variant: usize,
    pub choices: Vec<Option<usize>>,
}

impl<'a> SearchSpace<'a> {
    pub(super) fn new(
        checker: &mut Checker,
        sides: &Sides,
        target: &'a DiffTarget,
        query: &Query,
    ) -> Result<Self, Vec<Diagnostic>> {
        let axes = target.text.as_ref().map_or(Vec::new(), |rule| search_axes(sides, rule.trim()));
        let mut compile = |side: usize, constant: Option<&InputValue>| {
            let constant =
                constant.map(|c| Setting { name: c.name.clone(), value: c.text.clone() });
            let settings = axes.iter().filter_map(|axis| axis.setting(side)).chain(constant);
            let query = sides[side].query(target, query, settings.collect());
            checker.cancellation().check().map_err(|error| [error])?;
            let compiled = checker.compile(&query)?;
            let plan = Plan::new(&compiled.program, compiled.entry);
            let plan = plan.with_cancellation(checker.cancellation().clone());
            Ok::<_, Vec<_>>(PlannedQuestion { plan, shape: ResultShape::new(&query, &compiled) })
        };
        let (mut variants, baseline) = (vec![(None, compile(1, None)?)], compile(0, None)?);
        let constants = if target.is_affected { added_constant_values(sides) } else { Vec::new() };
        let is_exhaustive =
            constants.len() <= MAX_CONSTANT_SETTINGS && axes.iter().all(|axis| axis.is_exhaustive);
        for constant in constants.into_iter().take(MAX_CONSTANT_SETTINGS) {
            let planned = compile(1, Some(&constant)).ok();
            variants.extend(planned.map(|planned| (Some(constant), planned)));
        }
        Ok(Self { target, axes, is_exhaustive, baseline, variants })
    }

    /// The baseline's, then each variant's.
    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        let variants = self.variants.iter().map(|(_, planned)| &planned.plan);
        std::iter::once(&self.baseline.plan).chain(variants)
    }

    /// The number of marginals compared for each outcome.
    pub fn field_count(&self) -> usize {
        leaf_parts(&self.baseline.shape.ty).len()
    }

    /// The defaults, with the value nearest zero for each input that has none.
    pub fn start(&self) -> SearchPoint {
        SearchPoint { variant: 0, choices: self.axes.iter().map(SearchAxis::start).collect() }
    }

    /// The points that differ from the start in one coordinate, with that coordinate's value.
    /// There is a list for each setting of a constant, and then one for each axis.
    pub fn neighbours(&self) -> Vec<Vec<(SearchPoint, &InputValue)>> {
        let start = self.start();
        let constants = self.variants.iter().enumerate().filter_map(|(variant, (constant, _))| {
            Some(vec![(SearchPoint { variant, ..start.clone() }, constant.as_ref()?)])
        });
        let axis_points = self.axes.iter().enumerate().map(|(at, axis)| {
            let choices = axis.choices.iter().enumerate();
            choices.map(|(position, choice)| (start.with(at, Some(position)), choice)).collect()
        });
        constants.chain(axis_points).collect()
    }

    /// The neighbours that set a constant or input which only one side has, in round-robin order.
    pub fn addition_points(&self) -> Vec<SearchPoint> {
        let start = self.start();
        let constants =
            (1..self.variants.len()).map(|variant| SearchPoint { variant, ..start.clone() });
        let mut ranked: Vec<_> = constants.map(|point| (0, point)).collect();
        for (at, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.is_one_sided()) {
            let points =
                axis.non_default_indices().into_iter().map(|choice| start.with(at, Some(choice)));
            ranked.extend(points.enumerate());
        }
        ranked.sort_by_key(|&(round, _)| round);
        ranked.into_iter().map(|(_, point)| point).collect()
    }

    pub fn arguments(&self, side: usize, point: &SearchPoint) -> Vec<Value> {
        let axes = self.axes.iter().zip(&point.choices);
        axes.filter_map(|(axis, &choice)| axis.argument(side, choice)).collect()
    }

    pub fn row(
        &self,
        origin: RowOrigin,
        point: &SearchPoint,
        solutions: PerSide<Result<Solution, SolveFailure>>,
    ) -> DiffRow {
        let (constant, variant) = &self.variants[point.variant];
        let axes = self.axes.iter().zip(&point.choices);
        let mut inputs: Vec<_> = axes.filter_map(|(d, &at)| Some(d.choice(at?).clone())).collect();
        inputs.extend(constant.clone());
        inputs.sort_by_cached_key(|choice| (choice.baseline_value.is_some(), choice.name.clone()));
        let result = |solution: Result<_, SolveFailure>, shape: &ResultShape| {
            Ok((solution.map_err(|failure| failure.to_diagnostic(shape).message)?, shape.clone()))
        };
        let ([old, new], baseline) = (solutions, &self.baseline);
        DiffRow::new(origin, inputs, [result(old, &baseline.shape), result(new, &variant.shape)])
    }

    /// The number of points with every axis set.
    pub fn size(&self) -> usize {
        let counts = self.axes.iter().map(|axis| axis.choices.len());
        counts.fold(self.variants.len(), usize::saturating_mul)
    }

    /// Builds a point by calling `choose` with the length of each axis.
    pub fn point(&self, mut choose: impl FnMut(usize) -> usize) -> SearchPoint {
        let choices = self.axes.iter().map(|axis| Some(choose(axis.choices.len()))).collect();
        SearchPoint { choices, variant: choose(self.variants.len()) }
    }
}

impl SearchPoint {
    pub fn with(&self, axis: usize, choice: Option<usize>) -> Self {
        let mut point = self.clone();
        point.choices[axis] = choice;
        point
    }
}
