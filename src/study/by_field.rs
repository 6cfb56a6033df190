//! Solves each field of a record alone, for reports that never read the joint distribution.
//!
//! Four fields of 50 values have six million outcomes together, and 200 apart. But fields that
//! follow from one fight are cheaper together, so a small sample decides.

use rustc_hash::FxHashSet;

use super::solver::{FALLBACK_SEED, SolveOptions, check_fallback};
use crate::odds::{self, ExactSolver, Plan, Precision, Solution, SolveError, leaves};
use crate::program::{Type, Value};

/// A joint distribution that takes less work than this is not worth avoiding.
const SMALL_WORK: u64 = 1_000_000;
const TRIALS: u64 = 256;
/// Each field is a plan to compile.
const MAX_FIELDS: usize = 64;

/// Whether the result has far more outcomes than any of its fields.
pub fn gains_from_fields(plan: &Plan, arguments: &[Value], options: SolveOptions) -> bool {
    let leaves = leaves(plan.result_type());
    let numbers = leaves.iter().filter(|(_, ty)| !matches!(ty, Type::Bool | Type::Enum(_)));
    let may_be_wide = (numbers.count() >= 2 || leaves.len() >= 8) && leaves.len() <= MAX_FIELDS;
    // Each field would solve a game again.
    if !may_be_wide || matches!(options, SolveOptions::Sample { .. }) || plan.has_games() {
        return false;
    }
    let mut joint = ExactSolver::new(plan, Precision::Floats);
    joint.set_budget(SMALL_WORK);
    let is_large = matches!(joint.solve(arguments), Err(SolveError::OverBudget));
    if !is_large || check_fallback(plan, arguments).is_err() {
        return false;
    }
    odds::sample(plan, arguments, TRIALS, FALLBACK_SEED, &|_| {}).is_ok_and(|sample| {
        let count_values = |path: &[usize]| {
            let wholes = sample.outcomes.iter().map(|outcome| &outcome.value);
            let values = wholes.map(|whole| whole.field_at(path));
            values.collect::<FxHashSet<_>>().len()
        };
        let odds::Method::Sampled { trials, .. } = sample.method else { return false };
        let distinct = sample.outcomes.len();
        4 * distinct as u64 >= 3 * trials && leaves.iter().all(|x| count_values(&x.0) < distinct)
    })
}

/// Keeps an exact solver, and so a memo, for each field.
pub struct FieldSolver<'a>(Vec<(&'a [usize], ExactSolver<'a>)>);

impl<'a> FieldSolver<'a> {
    pub fn new(plan: &'a Plan, precision: Precision, budget: Option<u64>) -> Self {
        let solver = |(path, field): &'a (Vec<usize>, Plan)| {
            let mut solver = ExactSolver::new(field, precision);
            budget.inspect(|work| solver.set_budget(*work));
            (&path[..], solver)
        };
        Self(plan.fields().iter().map(solver).collect())
    }

    /// `None` unless every field has an exact answer. The joint solve then reports why not.
    pub fn solve(&mut self, arguments: &[Value]) -> Option<Solution> {
        let solved =
            self.0.iter_mut().map(|(path, x)| Some((path.to_vec(), x.solve(arguments).ok()?)));
        let fields: Vec<_> = solved.collect::<Option<_>>()?;
        let Solution { method, divergent, given, .. } = &fields.first()?.1;
        Some(Solution {
            method: *method,
            outcomes: Vec::new(),
            truncated: fields.iter().filter_map(|(_, field)| field.truncated).reduce(f64::max),
            mean_bounds: Vec::new(),
            causes: Vec::new(),
            divergent: divergent.clone(),
            given: given.clone(),
            fields,
        })
    }
}
