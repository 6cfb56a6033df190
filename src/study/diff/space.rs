//! The search space of a rule's inputs. Each side is compiled once, with every axis as
//! an argument, and the variant once more for each setting of an added constant.

use std::collections::BTreeSet;

use super::axes::{SearchAxis, added_constant_values, search_axes};
use super::record_lists::{RecordList, record_lists};
use super::{DiffRow, DiffTarget, InputValue, PerSide, RowOrigin, Sides};
use crate::check::{Checker, Query};
use crate::eval::SeededDice;
use crate::odds::{Plan, Solution};
use crate::program::{Expr, ExprKind, FunctionId, Op, Program, Type, Value};
use crate::source::{Cancellation, Diagnostic, with_stack};
use crate::study::solve_failure::SolveFailure;
use crate::study::{ResultShape, leaf_parts};

/// Each setting of an added constant needs its own compilation.
const MAX_CONSTANT_SETTINGS: usize = 4;

pub struct SearchSpace<'a> {
    pub target: &'a DiffTarget,
    /// Those that are arguments, and then those of each of the `lists`.
    pub axes: Vec<SearchAxis>,
    argument_count: usize,
    lists: Vec<RecordList>,
    /// False if some values of the axes, or of the added constants, are omitted.
    pub is_exhaustive: bool,
    pub cancellation: Cancellation,
    baseline: PlannedQuestion,
    /// The variant as written, and then once for each setting of an added constant.
    variants: Vec<(Option<InputValue>, PlannedQuestion)>,
}

pub struct PlannedQuestion {
    pub program: Program,
    pub entry: FunctionId,
    pub plan: Plan,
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
        Self::compile(checker, sides, target, query, axes, Vec::new())
    }

    /// A space that also varies the items of lists of records, if the rule takes any.
    pub(super) fn with_lists(
        checker: &mut Checker,
        sides: &Sides,
        target: &'a DiffTarget,
        query: &Query,
    ) -> Option<Self> {
        let rule = target.text.as_ref()?.trim();
        let mut axes = search_axes(sides, rule);
        let lists = record_lists(sides, rule, &mut axes);
        (!lists.is_empty())
            .then(|| Self::compile(checker, sides, target, query, axes, lists).ok())?
    }

    fn compile(
        checker: &mut Checker,
        sides: &Sides,
        target: &'a DiffTarget,
        query: &Query,
        mut axes: Vec<SearchAxis>,
        lists: Vec<RecordList>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let argument_count = lists.first().map_or(axes.len(), |list| list.first_axis);
        let mut compile = |side: usize, constant: Option<&InputValue>| {
            let constant = constant.map(InputValue::to_setting);
            let settings = axes[..argument_count].iter().filter_map(|axis| axis.setting(side));
            let settings =
                settings.chain(lists.iter().filter_map(|x| x.setting(side))).chain(constant);
            let query = sides[side].query(target, query, settings.collect());
            checker.cancellation().check().map_err(|error| [error])?;
            let compiled = checker.compile(&query)?;
            let plan = Plan::new(&compiled.program, compiled.entry);
            let plan = plan.with_cancellation(checker.cancellation().clone());
            let shape = ResultShape::new(&query, &compiled);
            Ok::<_, Vec<_>>(PlannedQuestion {
                program: compiled.program,
                entry: compiled.entry,
                plan,
                shape,
            })
        };
        let (mut variants, baseline) = (vec![(None, compile(1, None)?)], compile(0, None)?);
        let constants = if target.is_affected { added_constant_values(sides) } else { Vec::new() };
        let is_exhaustive = constants.len() <= MAX_CONSTANT_SETTINGS
            && lists.is_empty()
            && axes.iter().all(|axis| axis.is_exhaustive);
        for constant in constants.into_iter().take(MAX_CONSTANT_SETTINGS) {
            let planned = compile(1, Some(&constant)).ok();
            variants.extend(planned.map(|planned| (Some(constant), planned)));
        }
        if axes.iter().any(|axis| !axis.is_exhaustive) {
            let mut numbers = BTreeSet::new();
            [&baseline, &variants[0].1].iter().for_each(|side| side.collect_numbers(&mut numbers));
            axes.iter_mut().for_each(|axis| axis.add_numbers(&numbers));
        }
        axes[argument_count..].iter_mut().for_each(SearchAxis::withhold_choices);
        let cancellation = checker.cancellation().clone();
        Ok(Self {
            target,
            axes,
            argument_count,
            lists,
            is_exhaustive,
            cancellation,
            baseline,
            variants,
        })
    }

    /// The baseline's, then each variant's.
    pub fn questions(&self) -> impl Iterator<Item = &PlannedQuestion> {
        std::iter::once(&self.baseline).chain(self.variants.iter().map(|(_, planned)| planned))
    }

    pub fn question(&self, side: usize, point: &SearchPoint) -> &PlannedQuestion {
        [&self.baseline, &self.variants[point.variant].1][side]
    }

    pub fn variant_count(&self) -> usize {
        self.variants.len()
    }

    pub fn result_types(&self) -> PerSide<&Type> {
        [&self.baseline.shape.ty, &self.variants[0].1.shape.ty]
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
        ranked.sort_by_cached_key(|&(round, _)| round);
        ranked.into_iter().map(|(_, point)| point).collect()
    }

    pub fn arguments(&self, side: usize, point: &SearchPoint) -> Vec<Value> {
        let axes = self.axes[..self.argument_count].iter().zip(&point.choices);
        let lists = self.lists.iter().filter_map(|list| list.argument(side, &self.axes, point));
        axes.filter_map(|(axis, &choice)| axis.argument(side, choice)).chain(lists).collect()
    }

    /// The settings that select a point.
    pub fn inputs(&self, point: &SearchPoint) -> Vec<InputValue> {
        let axes = self.axes[..self.argument_count].iter().zip(&point.choices);
        let mut inputs: Vec<_> = axes.filter_map(|(d, &at)| Some(d.choice(at?).clone())).collect();
        inputs.extend(self.lists.iter().filter_map(|list| list.input(&self.axes, point)));
        inputs.extend(self.variants[point.variant].0.clone());
        inputs.sort_by_cached_key(|choice| (choice.baseline_value.is_some(), choice.name.clone()));
        inputs
    }

    pub fn row(
        &self,
        origin: RowOrigin,
        point: &SearchPoint,
        solutions: PerSide<Result<Solution, SolveFailure>>,
    ) -> DiffRow {
        let (inputs, variant) = (self.inputs(point), self.question(1, point));
        let result = |solution: Result<_, SolveFailure>, shape: &ResultShape| {
            Ok((solution.map_err(|failure| failure.to_diagnostic(shape).message)?, shape.clone()))
        };
        let ([old, new], baseline) = (solutions, &self.baseline);
        DiffRow::new(origin, inputs, [result(old, &baseline.shape), result(new, &variant.shape)])
    }

    /// The number of points with every bounded axis set.
    pub fn size(&self) -> usize {
        let counts = self.axes.iter().map(|axis| axis.choices.len().max(1));
        counts.fold(self.variants.len(), usize::saturating_mul)
    }

    /// One of those points, by its position among them.
    pub fn point(&self, mut position: usize) -> SearchPoint {
        let digit = |axis: &SearchAxis| {
            let digit = position.checked_rem(axis.choices.len())?;
            position /= axis.choices.len();
            Some(digit)
        };
        let choices = self.axes.iter().map(digit).collect();
        SearchPoint { choices, variant: position }
    }

    /// One of those points at random. There may be too many to number.
    pub fn random_point(&self, random: &mut SeededDice) -> SearchPoint {
        let counts = self.axes.iter().map(|axis| axis.choices.len());
        let choices = counts.map(|count| (count > 0).then(|| random.below(count))).collect();
        SearchPoint { choices, variant: random.below(self.variants.len()) }
    }
}

impl PlannedQuestion {
    /// Visits every expression that the question can reach.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        for function in self.program.reachable_from(&[self.entry]) {
            self.program[function].body.walk(visit);
        }
    }

    /// The whole numbers in its constants and columns, any of which may be a threshold.
    fn collect_numbers(&self, numbers: &mut BTreeSet<i64>) {
        self.walk(&mut |expr| match &expr.kind {
            ExprKind::Constant(value) => collect_numbers(std::slice::from_ref(value), numbers),
            ExprKind::Op(Op::Attribute(column), _) => collect_numbers(&column.values, numbers),
            _ => {}
        });
        // These stand for the open ends of ranges.
        numbers.retain(|number| number.unsigned_abs() < i64::MAX as u64);
    }
}

fn collect_numbers(values: &[Value], numbers: &mut BTreeSet<i64>) {
    for value in values {
        match value {
            Value::Int(number) => numbers.extend([number]),
            Value::Fraction(number) => numbers.extend([number.to_integer()]),
            Value::Record(fields) => with_stack(|| collect_numbers(fields, numbers)),
            _ => {}
        }
    }
}

impl SearchPoint {
    /// The number of coordinates in which they differ.
    pub fn distance(&self, other: &Self) -> usize {
        let axes = self.choices.iter().zip(&other.choices).filter(|(a, b)| a != b).count();
        axes + usize::from(self.variant != other.variant)
    }

    pub fn with(&self, axis: usize, choice: Option<usize>) -> Self {
        let mut point = self.clone();
        point.choices[axis] = choice;
        point
    }
}
