//! The exact fixed point of a linearly recursive rule, such as `if d6 > 4 then yes else not
//! duel()`.
//!
//! If no path recurses twice, the rule's distribution is an affine function of the inner call's.
//! Evaluating it on a point mass at each of its n results gives an n × n linear system, solved as a
//! Markov chain component. Non-linear recursion may have irrational solutions, and is rejected.

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::budget::{EngineError, EngineResult, WorkBudget};
use super::distribution::{Abort, Distribution, Mass, MassSink};
use super::engine::Engine;
use super::markov::{ChainComponent, solve_exact};
use super::weight::Weight;
use crate::odds::plan::Kernel;
use crate::odds::row_set::RowSet;

/// A rule with more results than this is assumed to have infinite support.
const MAX_SUPPORT: usize = 1000;

/// A probability for each result found so far; missing entries are zero.
type ProbabilityVector = Vec<RBig>;

impl<'a, W: Weight> Engine<'a, W> {
    /// `base` is the rule's distribution when the inner call diverges.
    pub fn solve_fixed_point(
        &mut self,
        kernel: &'a Kernel,
        arguments: &[i64],
        base: &Distribution<W>,
    ) -> EngineResult<Distribution<W>> {
        let evaluate_with = |engine: &mut Self, estimate: Distribution<W>| {
            engine.memo.set_estimate(estimate);
            engine.evaluate_kernel(kernel, arguments)
        };
        let mut results = RowSet::new(kernel.width);
        let direct = to_vector(base, &mut results);
        let mut conditionals = Vec::new();
        while conditionals.len() < results.len() {
            let distribution =
                evaluate_with(self, Distribution::point_mass(results.get(conditionals.len())))?;
            conditionals.push(to_vector(&distribution, &mut results));
            if results.len() > MAX_SUPPORT {
                return Err(EngineError::InfiniteSupport(kernel.span));
            }
        }
        let solution = solve_linear_system(&direct, &conditionals, kernel, &mut self.budget)?;
        let at_solution = evaluate_with(self, to_distribution(&results, &solution, None))?;
        // Linearity check: only an affine map takes the midpoint to the mean of the two ends.
        let halves: Vec<_> =
            solution.iter().map(|probability| probability / RBig::from(2)).collect();
        let midpoint = evaluate_with(self, to_distribution(&results, &halves, None))?;
        let failing = |distribution: &Distribution<W>| {
            distribution.abort_weight(Abort::Failed).map(|weight| to_fraction(weight, distribution))
        };
        let failure = match failing(&at_solution) {
            Some(probability) => {
                let all_failing =
                    evaluate_with(self, Distribution::aborted(kernel.width, Abort::Failed, None))?;
                let p_recurse =
                    failing(&all_failing).unwrap_or_default() - failing(base).unwrap_or_default();
                let p_no_recursion = RBig::ONE - p_recurse;
                Some(if p_no_recursion.is_zero() {
                    probability
                } else {
                    probability / p_no_recursion
                })
            }
            None => None,
        };
        let (found, found_midpoint) =
            (to_vector(&at_solution, &mut results), to_vector(&midpoint, &mut results));
        let agrees = |result| {
            let [solved, found, midpoint, direct] =
                [&solution, &found, &found_midpoint, &direct].map(|x| entry_or_zero(x, result));
            found == solved && &midpoint + &midpoint == solved + direct
        };
        if !(0..results.len()).all(agrees) {
            return Err(EngineError::InfiniteSupport(kernel.span));
        }
        Ok(Distribution {
            error: at_solution.error,
            ..to_distribution(&results, &solution, failure)
        })
    }
}

fn solve_linear_system(
    direct: &ProbabilityVector,
    conditionals: &[ProbabilityVector],
    kernel: &Kernel,
    budget: &mut WorkBudget,
) -> EngineResult<ProbabilityVector> {
    budget.spend(conditionals.len() * conditionals.len(), 300)?;
    let denominators =
        conditionals.iter().flatten().chain(direct).filter(|x| !x.is_zero()).map(RBig::denominator);
    let scale = denominators.fold(UBig::ONE, |scale, next| &scale / (&scale).gcd(next) * next);
    let weight = |probability: RBig| (probability * &scale).into_parts().0.unsigned_abs();
    let mut component = ChainComponent::default();
    for (inner, conditional) in conditionals.iter().enumerate() {
        let via_inner = |result| entry_or_zero(conditional, result) - entry_or_zero(direct, result);
        let transitions =
            (0..conditional.len()).map(|result| (result as u32, weight(via_inner(result))));
        let transitions: Vec<_> = transitions.filter(|(_, weight)| !weight.is_zero()).collect();
        let row_sum = Weight::sum(transitions.iter().map(|(_, weight)| weight));
        if row_sum >= scale {
            return Err(EngineError::InfiniteSupport(kernel.span));
        }
        component.exit_weights.push(&scale - row_sum);
        component.transitions.push(
            transitions.into_iter().filter(|(result, _)| *result as usize != inner).collect(),
        );
        component.inflow.push(weight(entry_or_zero(direct, inner)));
    }
    if conditionals.is_empty() {
        return Ok(Vec::new());
    }
    let (visits, denominator) = solve_exact(&component, budget)?;
    Ok(visits
        .into_iter()
        .map(|numerator| RBig::from_parts(numerator.into(), denominator.clone()))
        .collect())
}

fn entry_or_zero(probabilities: &ProbabilityVector, result: usize) -> RBig {
    probabilities.get(result).cloned().unwrap_or_default()
}

fn to_fraction<W: Weight>(weight: &W, distribution: &Distribution<W>) -> RBig {
    weight.to_probability(distribution.scale()).fraction.unwrap_or_default()
}

/// Adds any new rows to `results`.
fn to_vector<W: Weight>(distribution: &Distribution<W>, results: &mut RowSet) -> ProbabilityVector {
    let mut probabilities = Vec::new();
    for (row, weight) in distribution.iter() {
        let result = results.intern(row);
        probabilities.resize(probabilities.len().max(result + 1), RBig::ZERO);
        probabilities[result] += to_fraction(weight, distribution);
    }
    probabilities
}

/// The mass that neither fails nor yields a result is divergent.
fn to_distribution<W: Weight>(
    results: &RowSet,
    probabilities: &ProbabilityVector,
    failure: Option<RBig>,
) -> Distribution<W> {
    let (mut distribution, mut rest) = (Distribution::new(results.width()), RBig::ONE);
    let ratio = |probability: &RBig| {
        W::ratio(probability.numerator().unsigned_abs(), probability.denominator().clone())
    };
    for (row, probability) in results.iter().zip(probabilities) {
        let (weight, scale) = ratio(probability);
        distribution.add(row, Mass(&W::ONE, &weight, &scale));
        rest -= probability;
    }
    let divergent = rest - failure.clone().unwrap_or_default();
    for (abort, probability) in [
        (Abort::Failed, failure),
        (Abort::Divergent, (divergent > RBig::ZERO).then_some(divergent)),
    ] {
        if let Some((weight, scale)) = probability.as_ref().map(ratio) {
            distribution.abort(abort, None, Mass(&W::ONE, &weight, &scale));
        }
    }
    distribution
}
