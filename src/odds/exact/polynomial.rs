//! Convolution as schoolbook multiplication of weight polynomials, in O(nm).
//!
//! Unlike an FFT, nothing here subtracts floats, so tiny probabilities keep their precision.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::budget::{EngineResult, WorkBudget, multiply_cost};
use super::weight::Weight;

/// 2^511. Scaling both factors by it keeps their product out of the subnormal range, where
/// processors are very slow.
const PRESCALE: f64 = f64::from_bits((1023 + 511) << 52);

pub fn float_product(
    first: &[f64],
    second: &[f64],
    budget: &mut WorkBudget,
) -> EngineResult<Vec<f64>> {
    let is_square = std::ptr::eq(first, second);
    let mut product = vec![0.0; first.len() + second.len() - 1];
    let ((first_start, first), (second_start, second)) =
        (trim_and_prescale(first), trim_and_prescale(second));
    let terms = first.iter().filter(|term| **term != 0.0).count();
    budget.spend(terms, 4 + second.len() / if is_square { 6 } else { 3 })?;
    budget.spend(product.len(), 2)?;
    let window = &mut product[first_start + second_start..];
    for (position, &term) in first.iter().enumerate().filter(|(_, term)| **term != 0.0) {
        if is_square {
            window[2 * position] += term * term;
            add_multiple(&mut window[2 * position + 1..], &second[position + 1..], 2.0 * term);
        } else {
            add_multiple(&mut window[position..], &second, term);
        }
    }
    for term in &mut product {
        *term = if *term < 1.0 { 0.0 } else { *term / (PRESCALE * PRESCALE) };
    }
    Ok(product)
}

/// The offset of the first normal term, and the scaled terms from there to the last normal one.
fn trim_and_prescale(terms: &[f64]) -> (usize, Vec<f64>) {
    let start = terms.iter().position(|term| term.is_normal()).unwrap_or_default();
    let end = terms.iter().rposition(|term| term.is_normal()).map_or(0, |last| last + 1);
    let prescale = |term: &f64| if term.is_normal() { term * PRESCALE } else { 0.0 };
    (start, terms[start..end].iter().map(prescale).collect())
}

fn add_multiple(sums: &mut [f64], terms: &[f64], factor: f64) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// By repeated squaring, or by repeated multiplication if `base` is sparse enough.
pub fn float_power(base: &[f64], dice: usize, budget: &mut WorkBudget) -> EngineResult<Vec<f64>> {
    let terms = base.iter().filter(|term| **term != 0.0).count();
    // Terms underflow some 37 standard deviations out, which limits a large power's width.
    let width = base.len() * dice.min(30 * dice.isqrt());
    if 3 * dice * terms < width {
        return (0..dice).try_fold(vec![1.0], |power, _| float_product(base, &power, budget));
    }
    let mut power = vec![1.0];
    for bit in (0..usize::BITS - dice.leading_zeros()).rev() {
        power = float_product(&power, &power, budget)?;
        if dice >> bit & 1 == 1 {
            power = float_product(base, &power, budget)?;
        }
    }
    Ok(power)
}

pub fn exact_product(
    first: &[UBig],
    second: &[UBig],
    budget: &mut WorkBudget,
) -> EngineResult<Vec<UBig>> {
    let work = multiply_cost(max_words(first), max_words(second));
    budget.spend(first.len().saturating_mul(second.len()), work)?;
    let mut product = vec![UBig::ZERO; first.len() + second.len() - 1];
    for (position, term) in first.iter().enumerate().filter(|(_, term)| !term.is_zero()) {
        for (sum, other) in product[position..].iter_mut().zip(second) {
            sum.add_product(term, other);
        }
    }
    Ok(product)
}

/// By J. C. P. Miller's recurrence: one multiplication per term of `base` for each coefficient.
pub fn exact_power(base: &[UBig], dice: usize, budget: &mut WorkBudget) -> EngineResult<Vec<UBig>> {
    let length = dice * (base.len() - 1) + 1;
    let terms: Vec<_> =
        base.iter().enumerate().skip(1).filter(|(_, term)| !term.is_zero()).collect();
    let words = power_words(&Weight::sum(base), dice);
    WorkBudget::check_memory(length, 8 * words + 24)?;
    budget.spend(length.saturating_mul(terms.len() + 2), multiply_cost(words, max_words(base)))?;
    let mut power = Vec::with_capacity(length);
    power.push(base[0].pow(dice));
    for k in 1..length {
        let mut sum = IBig::ZERO;
        for &(i, term) in terms.iter().take_while(|(i, _)| *i <= k) {
            sum += IBig::from((dice + 1) as i128 * i as i128 - k as i128) * term * &power[k - i];
        }
        power.push(sum.unsigned_abs() / (&base[0] * k));
    }
    Ok(power)
}

/// The size of a power of this number, in words.
pub fn power_words<W: Weight>(base: &W, exponent: usize) -> usize {
    let bits = match base.words() {
        0 => return 0,
        1 => base.to_float(&W::ONE).log2(),
        words => 64.0 * words as f64,
    };
    (bits * exponent as f64 / 64.0) as usize + 1
}

fn max_words(terms: &[UBig]) -> usize {
    terms.iter().map(Weight::words).max().unwrap_or_default()
}
