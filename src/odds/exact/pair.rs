//! The sum, difference or comparison of two independent numbers with n and m values.
//!
//! Contiguous sums are dense convolutions, and other sums hash each pair; both are O(nm). A
//! comparison is an O(n + m) merge of the sorted supports.

use std::rc::Rc;

use super::prelude::*;
use crate::odds::plan::{CallSite, Primitive, SpannedFault};
use crate::program::Fault;
use crate::source::Span;

/// With fewer pairs than this, enumerating them is faster than setting up a convolution.
const MIN_CONVOLUTION_PAIRS: usize = 16;

impl<W: Weight> Engine<'_, W> {
    #[inline(never)]
    pub fn pair(&mut self, op: Primitive, sides: &[CallSite; 2], span: Span) -> Evaluated<W> {
        let first = self.distribution(&sides[0], true)?;
        if first.len() == 0 {
            return Ok(Distribution::clone(&first));
        }
        let second = self.distribution(&sides[1], true)?;
        let mut distribution = Distribution::with_scale(1, first.scale().times(second.scale()));
        let work = multiply_cost(first.scale().words(), second.scale().words());
        self.budget.spend(first.len() + second.len(), 2 * work)?;
        if let Primitive::Compare(comparison) = op {
            let [greater, equal] = self.compare([&first, &second])?;
            let [less, _] = self.compare([&second, &first])?;
            let mut answers = [None, None];
            for (order, weight) in (-1..).zip([less, equal, greater]) {
                let answer = &mut answers[usize::from(comparison.holds(&order, &0))];
                weight.inspect(|weight| *answer.get_or_insert(W::ZERO) += weight);
            }
            for (answer, weight) in (0..).zip(answers) {
                weight.into_iter().for_each(|weight| distribution.push(&[answer], weight));
            }
        } else if let Some(lowest) = contiguous_minimum(op, [&first, &second]) {
            let mut addend = second.weights().to_vec();
            if op == Primitive::Subtract {
                addend.reverse();
            }
            let sums = W::convolve(first.weights(), &addend, &mut self.budget)?;
            distribution.push_from(lowest, sums, &mut self.budget)?;
        } else {
            self.budget.spend(first.len().saturating_mul(second.len()), LOOKUP_COST + work)?;
            let scale = distribution.scale().clone();
            let overflow = Rc::new(SpannedFault { fault: Fault::Overflow, span });
            for (x, x_weight) in first.iter() {
                Budget::check_memory(distribution.bytes(), 1)?;
                for (y, y_weight) in second.iter() {
                    self.budget.progress(LOOKUP_COST + work)?;
                    let mass = Mass(x_weight, y_weight, &scale);
                    match op.apply(x[0], y[0]) {
                        Some(result) => distribution.add(&[result], mass),
                        None => distribution.abort(Abort::Failed, Some(&overflow), mass),
                    }
                }
            }
        }
        first.propagate_aborts(&mut distribution, &W::ONE, &W::ONE);
        if second.may_abort() {
            second.propagate_aborts(&mut distribution, &first.total(), first.scale());
        }
        Ok(distribution)
    }

    /// The weights of `first > second` and `first == second`, or `None` where impossible.
    fn compare(&mut self, [first, second]: [&Distribution<W>; 2]) -> Result<[Option<W>; 2]> {
        let (mut greater, mut equal) = (None, None);
        let (mut cursor, mut cumulative) = (0, W::ZERO);
        self.budget.progress(first.len() + second.len() * (1 + second.scale().words()))?;
        for (x, weight) in first.iter() {
            if W::IS_EXACT {
                self.budget.progress(multiply_cost(weight.words(), cumulative.words()))?;
            }
            while cursor < second.len() && second.rows.get(cursor)[0] < x[0] {
                cumulative += &second.weights()[cursor];
                cursor += 1;
            }
            if cursor > 0 {
                greater.get_or_insert(W::ZERO).add_product(weight, &cumulative);
            }
            if cursor < second.len() && second.rows.get(cursor)[0] == x[0] {
                equal.get_or_insert(W::ZERO).add_product(weight, &second.weights()[cursor]);
            }
        }
        Ok([greater, equal])
    }
}

/// The lowest result, if both supports are contiguous and nothing overflows.
fn contiguous_minimum<W: Weight>(op: Primitive, sides: [&Distribution<W>; 2]) -> Option<i64> {
    let [first, second] = sides;
    let ends = |side: &Distribution<W>| {
        let (low, high) = (side.rows.get(0)[0], side.rows.get(side.len() - 1)[0]);
        (high.abs_diff(low) == side.len() as u64 - 1).then_some([low, high])
    };
    if first.len().saturating_mul(second.len()) < MIN_CONVOLUTION_PAIRS {
        return None;
    }
    let ([low, high], mut other) = (ends(first)?, ends(second)?);
    if op == Primitive::Subtract {
        other.reverse();
    }
    op.apply(high, other[1]).and(op.apply(low, other[0]))
}
