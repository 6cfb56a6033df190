//! Normalises a distribution into a solution, and charges for the answer itself: its outcomes, the
//! digits of its fractions, and its mean.
//!
//! Reports use an answer without a budget, so one that they could not afford is refused here.

use std::mem::replace;

use rustc_hash::FxHashSet;

use super::Verdict;
use super::prelude::*;
use crate::odds::plan::VALUE_BYTES;
use crate::odds::{Method, Plan, Solution, SolveError, WeightedOutcome};
use crate::program::Value;

/// An outcome in a solution, with what it takes to sort it.
const OUTCOME_BYTES: usize = 104;
/// For each word of the scale: a word of a numerator and of a denominator, and their digits.
const FRACTION_BYTES: usize = 2 * (8 + 20);

pub fn to_solution<W: Weight>(
    plan: &Plan,
    engine: &mut Engine<W>,
    distribution: &Distribution<W>,
) -> Result<Verdict> {
    // Normalising by the actual total cancels float drift.
    let total = W::sum(&distribution.masses.values);
    let failing = distribution.abort_weight(Abort::Failed);
    if let (Some(failing), Some(error)) = (failing, &distribution.error) {
        let (fault, probability) = (Box::new(error.fault.clone()), failing.to_probability(&total));
        return Ok(Err(SolveError::Faulted { fault, span: error.span, probability }));
    }
    if plan.is_conditional && distribution.len() == 0 {
        return Ok(Err(SolveError::ImpossibleCondition));
    }
    // A divergent run does not satisfy a condition on its outcome.
    let evidence = plan.is_conditional.then(|| distribution.total());
    let normaliser = evidence.as_ref().unwrap_or(&total);
    charge_outcomes(distribution, &mut engine.budget)?;
    let (budget, mut values) = (&mut engine.budget, Vec::with_capacity(distribution.len()));
    for row in distribution.rows.iter() {
        budget.progress(LOOKUP_COST * (1 + row.len()))?;
        values.push(plan.decode_outcome(row, &engine.machine.interner));
    }
    charge_mean::<W>(&values, budget)?;
    let mut outcomes = Vec::with_capacity(values.len());
    for position in budget.argsort(0..values.len(), &|x, y| values[x].cmp(&values[y]))? {
        budget.progress(8 * multiply_cost(total.words(), total.words()))?;
        let probability = distribution.weights()[position].to_probability(normaliser);
        let value = replace(&mut values[position], Value::Nothing);
        outcomes.push(WeightedOutcome { value, probability });
    }
    let aborted = |abort| distribution.abort_weight(abort).map(|x| x.to_probability(normaliser));
    let truncated = aborted(Abort::Truncated).map(|truncated| truncated.p);
    let divergent = aborted(Abort::Divergent).filter(|_| evidence.is_none());
    let mut given = evidence.as_ref().map(|evidence| evidence.to_probability(&total));
    if let Some(given) = given.as_mut().filter(|_| distribution.may_abort()) {
        // A condition that can fail must not round up to probability 1.
        given.p = given.p.min(1.0_f64.next_down());
    }
    Ok(Ok(Solution { truncated, divergent, given, ..Solution::new(Method::Exact, outcomes) }))
}

fn charge_outcomes<W: Weight>(distribution: &Distribution<W>, budget: &mut Budget) -> Result {
    let (count, words) = (distribution.len(), distribution.scale().words());
    let values = VALUE_BYTES * distribution.rows.width();
    Budget::check_memory(count, OUTCOME_BYTES + values + FRACTION_BYTES * words)?;
    // Putting a fraction in its lowest terms takes quadratic time.
    budget.spend(count, words.saturating_mul(words))
}

/// An exact mean's denominator may be the product of all the outcomes' own.
fn charge_mean<W: Weight>(values: &[Value], budget: &mut Budget) -> Result {
    if !W::IS_EXACT {
        return Ok(());
    }
    let denominators: FxHashSet<_> = values.iter().map(|x| *x.as_ratio().denom()).collect();
    let bits: u64 = denominators.iter().map(|x| u64::from(x.ilog2())).sum();
    let words = (bits / 64) as usize;
    budget.spend(words, words)
}
