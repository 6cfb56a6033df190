//! Specialises a sweep's program for each combination of the swept constants.
//!
//! A sweep's values are computed with each constant at its first value. If another value would give
//! a setting different values, as it may for `dp=all`, that is an error and not a silent omission.

use std::collections::BTreeSet;

use super::filter::CellFilter;
use super::sweep::count_combinations;
use super::{ResultShape, value_indices};
use crate::check::{Checker, CompiledQuery, Query, SweepInput};
use crate::odds::Plan;
use crate::program::{Type, Value};
use crate::source::{Diagnostic, with_stack};

/// The plan, or the error, for each combination in row-major order. One of which `filter` keeps
/// no cell gets no plan. `compiled` is the compiled `query`, and serves if no constant is swept.
pub fn specialise(
    checker: &mut Checker,
    query: &Query,
    compiled: &CompiledQuery,
    shape: &ResultShape,
    mut filter: Option<&mut CellFilter>,
) -> Result<Vec<Result<Plan, Diagnostic>>, Diagnostic> {
    let (inputs, cancellation) = (&compiled.inputs, checker.cancellation().clone());
    let constants = &swept_constants(inputs);
    let cancellable = |plan: Plan| plan.with_cancellation(cancellation.clone());
    if constants.is_empty() {
        if let Some((filter, id)) = filter.zip(compiled.filter) {
            filter.add(Some((&compiled.program, id)), &[])?;
        }
        return Ok(vec![Ok(cancellable(Plan::new(&compiled.program, compiled.entry)))]);
    }
    let mut dependent = None::<(&SweepInput, SweepInput)>;
    let mut compile = |fixed: &[(&SweepInput, usize)]| {
        cancellation.check().map_err(|error| [error])?;
        let compiled = checker.compile(&with_constants(query, fixed));
        for current in compiled.iter().flat_map(|compiled| &compiled.inputs) {
            let is_widest =
                dependent.as_ref().is_none_or(|x| x.1.values.len() < current.values.len());
            let original = inputs.iter().find(|original| original.name == current.name);
            if let Some(original) =
                original.filter(|original| is_widest && !covers(original, current))
            {
                dependent = Some((original, current.clone()));
            }
        }
        compiled
    };
    // One constant's values may depend on another, which is visible only while it is not fixed.
    for constant in constants.iter().filter(|_| constants.len() > 1) {
        (1..constant.values.len()).for_each(|index| _ = compile(&[(constant, index)]));
    }
    let mut plans = Vec::new();
    for combination in 0..count_combinations(constants) {
        let fixed: Vec<_> = constants.iter().zip(value_indices(constants, combination)).collect();
        let compiled = compile(&fixed);
        let condition = compiled.as_ref().ok().and_then(|x| Some((&x.program, x.filter?)));
        let is_kept = filter.as_mut().map_or(Ok(true), |filter| filter.add(condition, &fixed))?;
        plans.push(match is_kept {
            true => build_plan(compiled, shape).map(cancellable),
            false => Err(Diagnostic::error("no-cells", "the condition drops these constants")),
        });
    }
    dependent.map_or(Ok(plans), |(original, widest)| Err(dependent_input_error(original, &widest)))
}

pub fn swept_constants(inputs: &[SweepInput]) -> Vec<SweepInput> {
    inputs.iter().filter(|input| input.is_constant).cloned().collect()
}

/// The query with each of these constants fixed to one of its values.
fn with_constants(query: &Query, fixed: &[(&SweepInput, usize)]) -> Query {
    let mut query = query.clone();
    for (constant, index) in fixed {
        let settings = query.settings.iter_mut().filter(|setting| setting.name == constant.name);
        settings.for_each(|setting| setting.value = constant.text(*index));
    }
    query
}

/// Whether the sweep has all of `current`'s values. Those shown as typed must match exactly.
fn covers(original: &SweepInput, current: &SweepInput) -> bool {
    let is_subset =
        || BTreeSet::from_iter(&current.values).is_subset(&original.values.iter().collect());
    original.values == current.values || (original.source_texts.is_empty() && is_subset())
}

fn dependent_input_error(original: &SweepInput, widest: &SweepInput) -> Diagnostic {
    let (name, all) = (&original.name, original.values.iter().chain(&widest.values));
    let help = match (all.clone().min(), all.max()) {
        (Some(Value::Int(low)), Some(Value::Int(high))) => {
            format!("Write its values out, as in `{name}={low}..{high}`.")
        }
        _ => "Write its values out, or sweep again for each value of the constant.".into(),
    };
    let message = format!("the values of `{name}` depend on a constant that is swept too");
    Diagnostic::error("bad-setting", message).help(help)
}

fn build_plan(
    compiled: Result<CompiledQuery, Vec<Diagnostic>>,
    shape: &ResultShape,
) -> Result<Plan, Diagnostic> {
    let incompatible = || {
        Diagnostic::error("unlike-results", "this value changes the kind or order of the results")
            .help("Ask for its odds by itself, with `wgr odds`.")
    };
    let first_error =
        |all: Vec<_>| all.into_iter().find(Diagnostic::is_error).unwrap_or_else(incompatible);
    let CompiledQuery { program, entry, .. } = compiled.map_err(first_error)?;
    let is_same_shape = is_compatible(&program[entry].result_type, &shape.ty);
    is_same_shape.then(|| Plan::new(&program, entry)).ok_or_else(incompatible)
}

/// Whether a value of one type means the same when it is read as the other.
pub fn is_compatible(one: &Type, other: &Type) -> bool {
    with_stack(|| match (one, other) {
        (Type::Enum(one), Type::Enum(other)) => one.words == other.words,
        (Type::List(one), Type::List(other)) | (Type::Pool(one), Type::Pool(other)) => {
            is_compatible(one, other)
        }
        (Type::Record(one), Type::Record(other)) => {
            let mut pairs = one.fields.iter().zip(&other.fields);
            one.fields.len() == other.fields.len()
                && pairs
                    .all(|(one, other)| one.name == other.name && is_compatible(&one.ty, &other.ty))
        }
        _ => one == other || (one.is_number() && other.is_number()),
    })
}
