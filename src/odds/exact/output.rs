//! Charges for an answer itself: its outcomes, the digits of its fractions, and its mean.
//!
//! Reports use an answer without a budget, so one that they could not afford is refused here.

use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::odds::plan::VALUE_BYTES;
use crate::program::Value;

/// An outcome in a solution, with what it takes to sort it.
const OUTCOME_BYTES: usize = 104;
/// For each word of the scale: a word of a numerator and of a denominator, and their digits.
const FRACTION_BYTES: usize = 2 * (8 + 20);

pub fn charge_outcomes<W: Weight>(distribution: &Distribution<W>, budget: &mut Budget) -> Result {
    let (count, words) = (distribution.len(), distribution.scale().words());
    let values = VALUE_BYTES * distribution.rows.width();
    Budget::check_memory(count, OUTCOME_BYTES + values + FRACTION_BYTES * words)?;
    // Putting a fraction in its lowest terms takes quadratic time.
    budget.spend(count, words.saturating_mul(words))
}

/// An exact mean's denominator may be the product of all the outcomes' own.
pub fn charge_mean<W: Weight>(values: &[Value], budget: &mut Budget) -> Result {
    if !W::IS_EXACT {
        return Ok(());
    }
    let denominators: FxHashSet<_> = values.iter().map(|x| *x.as_ratio().denom()).collect();
    let bits: u64 = denominators.iter().map(|x| u64::from(x.ilog2())).sum();
    let words = (bits / 64) as usize;
    budget.spend(words, words)
}
