//! The exact fixed point of a linearly recursive rule, such as `if d6 > 4 then yes else not
//! duel()`.
//!
//! If no path recurses twice, the rule's distribution is an affine function of the inner call's.
//! Evaluating it on a point mass at each of its n results gives an n × n linear system, solved as a
//! Markov chain component. Non-linear recursion may have irrational solutions, and is rejected.

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::markov::ChainComponent;
use super::prelude::*;
use crate::odds::plan::Kernel;
use crate::odds::row_set::RowSet;

/// A rule with more results than this is assumed to have infinite support.
const MAX_SUPPORT: usize = 1000;

impl<'a, W: Weight> Engine<'a, W> {
    /// `base` is the rule's distribution when the inner call diverges.
    pub fn solve_fixed_point(
        &mut self,
        kernel: &'a Kernel,
        arguments: &[i64],
        base: &Distribution<W>,
    ) -> Evaluated<W> {
        let evaluate_with = |engine: &mut Self, estimate: Distribution<W>| {
            engine.memo.set_estimate(estimate);
            engine.evaluate_kernel(kernel, arguments)
        };
        let mut results = RowSet::new(kernel.width);
        let direct = self.tabulate(base, &mut results)?;
        let mut conditionals = Vec::new();
        while conditionals.len() < results.len() {
            let distribution =
                evaluate_with(self, Distribution::point_mass(results.get(conditionals.len())))?;
            conditionals.push(self.tabulate(&distribution, &mut results)?);
            if results.len() > MAX_SUPPORT {
                return Err(EngineError::InfiniteSupport(kernel.span));
            }
        }
        let solution = solve_linear_system(&direct, &conditionals, kernel, &mut self.budget)?;
        let at_solution = evaluate_with(self, to_distribution(&results, &solution, None))?;
        // Linearity check: only an affine map takes the midpoint to the mean of the two ends.
        let halves: Vec<_> = solution.iter().map(|p| p / RBig::from(2)).collect();
        let midpoint = evaluate_with(self, to_distribution(&results, &halves, None))?;
        let failing = |distribution: &Distribution<W>| {
            distribution.abort_weight(Abort::Failed).map(|weight| to_fraction(weight, distribution))
        };
        let failure = match failing(&at_solution) {
            Some(probability) => {
                let failure = Distribution::aborted(kernel.width, Abort::Failed, None);
                let all_failing = evaluate_with(self, failure)?;
                let p_recurse =
                    failing(&all_failing).unwrap_or_default() - failing(base).unwrap_or_default();
                let p_stop = RBig::ONE - p_recurse;
                Some(if p_stop.is_zero() { probability } else { probability / p_stop })
            }
            None => None,
        };
        let found = self.tabulate(&at_solution, &mut results)?;
        let found_midpoint = self.tabulate(&midpoint, &mut results)?;
        let agrees = |result| {
            let [solved, found, midpoint, direct] =
                [&solution, &found, &found_midpoint, &direct].map(|x| entry_or_zero(x, result));
            found == solved && &midpoint + &midpoint == solved + direct
        };
        if !(0..results.len()).all(agrees) {
            return Err(EngineError::InfiniteSupport(kernel.span));
        }
        let error = at_solution.error;
        Ok(Distribution { error, ..to_distribution(&results, &solution, failure) })
    }

    /// A probability for each of `results`, to which new rows are added. Missing entries are zero.
    fn tabulate(&mut self, from: &Distribution<W>, results: &mut RowSet) -> Result<Vec<RBig>> {
        let mut probabilities = Vec::new();
        for (row, weight) in from.iter() {
            self.budget.progress(8 * multiply_cost(weight.words(), from.scale().words()))?;
            let result = results.intern(row);
            probabilities.resize(probabilities.len().max(result + 1), RBig::ZERO);
            probabilities[result] += to_fraction(weight, from);
        }
        Ok(probabilities)
    }
}

fn solve_linear_system(
    direct: &[RBig],
    conditionals: &[Vec<RBig>],
    kernel: &Kernel,
    budget: &mut Budget,
) -> Result<Vec<RBig>> {
    budget.spend(conditionals.len() * conditionals.len(), 300)?;
    let mut scale = UBig::ONE;
    for denominator in conditionals.iter().flatten().chain(direct).map(RBig::denominator) {
        budget.progress(8 * multiply_cost(scale.words(), denominator.words()))?;
        scale = &scale / (&scale).gcd(denominator) * denominator;
    }
    let weight = |probability: RBig| (probability * &scale).into_parts().0.unsigned_abs();
    let mut component = ChainComponent::default();
    for (inner, conditional) in conditionals.iter().enumerate() {
        budget.progress(8 * conditional.len() * multiply_cost(scale.words(), scale.words()))?;
        let via_inner = |result| entry_or_zero(conditional, result) - entry_or_zero(direct, result);
        let transitions =
            (0..conditional.len()).map(|result| (result as u32, weight(via_inner(result))));
        let mut transitions: Vec<_> = transitions.filter(|(_, weight)| !weight.is_zero()).collect();
        let row_sum = Weight::sum(transitions.iter().map(|(_, weight)| weight));
        if row_sum >= scale {
            return Err(EngineError::InfiniteSupport(kernel.span));
        }
        component.exit_weights.push(&scale - row_sum);
        transitions.retain(|(result, _)| *result as usize != inner);
        component.transitions.push(transitions);
        component.inflow.push(weight(entry_or_zero(direct, inner)));
    }
    if conditionals.is_empty() {
        return Ok(Vec::new());
    }
    let (visits, denominator) = UBig::solve_component(&component, budget)?;
    let fraction = |numerator: UBig| {
        budget.progress(8 * multiply_cost(numerator.words(), denominator.words()))?;
        Ok(RBig::from_parts(numerator.into(), denominator.clone()))
    };
    visits.into_iter().map(fraction).collect()
}

fn entry_or_zero(probabilities: &[RBig], result: usize) -> RBig {
    probabilities.get(result).cloned().unwrap_or_default()
}

fn to_fraction<W: Weight>(weight: &W, distribution: &Distribution<W>) -> RBig {
    weight.to_probability(distribution.scale()).fraction.unwrap_or_default()
}

/// The mass that neither fails nor yields a result is divergent.
fn to_distribution<W: Weight>(rows: &RowSet, p: &[RBig], failure: Option<RBig>) -> Distribution<W> {
    let (mut distribution, mut rest) = (Distribution::new(rows.width()), RBig::ONE);
    let ratio = |p: &RBig| W::ratio(p.numerator().unsigned_abs(), p.denominator().clone());
    for (row, probability) in rows.iter().zip(p) {
        let (weight, scale) = ratio(probability);
        distribution.add(row, Mass(&W::ONE, &weight, &scale));
        rest -= probability;
    }
    let divergent = rest - failure.clone().unwrap_or_default();
    let divergent = (divergent > RBig::ZERO).then_some(divergent);
    for (abort, probability) in [(Abort::Failed, failure), (Abort::Divergent, divergent)] {
        if let Some((weight, scale)) = probability.as_ref().map(ratio) {
            distribution.abort(abort, None, Mass(&W::ONE, &weight, &scale));
        }
    }
    distribution
}
