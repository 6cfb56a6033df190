//! The sum, difference or comparison of two independent numbers with n and m values.
//!
//! Contiguous sums are dense convolutions, and other sums hash each pair; both are O(nm). A
//! comparison is an O(n + m) merge of the sorted supports.

use std::rc::Rc;

use super::budget::{EngineResult, LOOKUP_COST, WorkBudget, multiply_cost};
use super::distribution::{Abort, Distribution, Mass, MassSink};
use super::engine::Engine;
use super::weight::Weight;
use crate::odds::plan::{CallSite, Primitive, SpannedFault};
use crate::program::{ComparisonOperator, Fault};
use crate::source::Span;

/// With fewer pairs than this, enumerating them is faster than setting up a convolution.
const MIN_CONVOLUTION_PAIRS: usize = 16;

impl<W: Weight> Engine<'_, W> {
    pub fn evaluate_pair(
        &mut self,
        primitive: Primitive,
        sides: &[CallSite; 2],
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        let first = self.distribution_with(&sides[0], Distribution::into_sorted)?;
        if first.len() == 0 {
            return Ok(Distribution::clone(&first));
        }
        let second = self.distribution_with(&sides[1], Distribution::into_sorted)?;
        let mut distribution = Distribution::with_scale(1, first.scale().times(second.scale()));
        let work = multiply_cost(first.scale().words(), second.scale().words());
        self.budget.spend(first.len() + second.len(), 2 * work)?;
        if let Primitive::Compare(comparison) = primitive {
            compare(comparison, &first, &second, &mut distribution);
        } else if let Some(lowest) = contiguous_minimum(primitive, &first, &second) {
            let mut addend = second.weights().to_vec();
            if primitive == Primitive::Subtract {
                addend.reverse();
            }
            let sums = W::convolve(first.weights(), &addend, &mut self.budget)?;
            sums.into_iter()
                .enumerate()
                .for_each(|(step, weight)| distribution.push(&[lowest + step as i64], weight));
        } else {
            self.budget.spend(first.len().saturating_mul(second.len()), LOOKUP_COST + work)?;
            combine_pairwise(primitive, &first, &second, span, &mut distribution)?;
        }
        first.propagate_aborts(&mut distribution, &W::ONE, &W::ONE);
        if second.may_abort() {
            second.propagate_aborts(&mut distribution, &first.total(), first.scale());
        }
        Ok(distribution)
    }
}

/// The lowest result, if both supports are contiguous and nothing overflows.
fn contiguous_minimum<W: Weight>(
    primitive: Primitive,
    first: &Distribution<W>,
    second: &Distribution<W>,
) -> Option<i64> {
    let ends = |side: &Distribution<W>| {
        let (low, high) = (side.rows.get(0)[0], side.rows.get(side.len() - 1)[0]);
        (high.abs_diff(low) == side.len() as u64 - 1).then_some([low, high])
    };
    if first.len() * second.len() < MIN_CONVOLUTION_PAIRS {
        return None;
    }
    let ([low, high], mut other) = (ends(first)?, ends(second)?);
    if primitive == Primitive::Subtract {
        other.reverse();
    }
    primitive.apply(high, other[1]).and(primitive.apply(low, other[0]))
}

fn combine_pairwise<W: Weight>(
    primitive: Primitive,
    first: &Distribution<W>,
    second: &Distribution<W>,
    span: Span,
    distribution: &mut Distribution<W>,
) -> EngineResult<()> {
    let scale = distribution.scale().clone();
    for (x, x_weight) in first.iter() {
        WorkBudget::check_memory(distribution.bytes(), 1)?;
        for (y, y_weight) in second.iter() {
            let mass = Mass(x_weight, y_weight, &scale);
            match primitive.apply(x[0], y[0]) {
                Some(result) => distribution.add(&[result], mass),
                None => distribution.abort(
                    Abort::Failed,
                    Some(&Rc::new(SpannedFault { fault: Fault::Overflow, span })),
                    mass,
                ),
            }
        }
    }
    Ok(())
}

fn compare<W: Weight>(
    comparison: ComparisonOperator,
    first: &Distribution<W>,
    second: &Distribution<W>,
    distribution: &mut Distribution<W>,
) {
    let [greater, equal] = greater_and_equal(first, second);
    let [less, _] = greater_and_equal(second, first);
    let mut answers = [None, None];
    for (order, weight) in [(-1, less), (0, equal), (1, greater)] {
        if let Some(weight) = weight {
            let answer = &mut answers[usize::from(comparison.holds(&order, &0))];
            answer.get_or_insert(W::ZERO).add(&weight);
        }
    }
    for (answer, weight) in (0..).zip(answers) {
        if let Some(weight) = weight {
            distribution.push(&[answer], weight);
        }
    }
}

/// The weights of `first > second` and `first == second`, or `None` where impossible.
fn greater_and_equal<W: Weight>(
    first: &Distribution<W>,
    second: &Distribution<W>,
) -> [Option<W>; 2] {
    let (mut greater, mut equal) = (None, None);
    let (mut cursor, mut cumulative) = (0, W::ZERO);
    for (x, weight) in first.iter() {
        while cursor < second.len() && second.rows.get(cursor)[0] < x[0] {
            cumulative.add(&second.weights()[cursor]);
            cursor += 1;
        }
        if cursor > 0 {
            greater.get_or_insert(W::ZERO).add_product(weight, &cumulative);
        }
        if cursor < second.len() && second.rows.get(cursor)[0] == x[0] {
            equal.get_or_insert(W::ZERO).add_product(weight, &second.weights()[cursor]);
        }
    }
    [greater, equal]
}
