//! Convolution as schoolbook multiplication of weight polynomials, in O(nm).
//!
//! Unlike an FFT, nothing here subtracts floats, so tiny probabilities keep their precision.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::prelude::*;

/// 2^511. Scaling both factors by it keeps their product out of the subnormal range, where
/// processors are very slow.
const PRESCALE: f64 = f64::from_bits((1023 + 511) << 52);

/// The coefficients of a polynomial, from the constant term up.
type Terms<W> = Result<Vec<W>>;

/// Polynomial arithmetic with this type of coefficient.
pub trait Polynomial: Clone {
    /// The terms `start * C(dice, k) * success^k * failure^(dice - k)` for each `k`, where `odds` is
    /// `[success, failure]`. For floats they are normalised to sum to `start`.
    fn binomial(start: &Self, dice: usize, odds: [&Self; 2], budget: &mut Budget) -> Terms<Self>;
    /// The weights of the sum of two independent numbers, each indexed by value from 0.
    fn convolve(first: &[Self], second: &[Self], budget: &mut Budget) -> Terms<Self>;
    /// The `dice`-fold convolution of `base`, whose first entry must be a possible value.
    fn convolution_power(base: &[Self], dice: usize, budget: &mut Budget) -> Terms<Self>;
}

impl Polynomial for f64 {
    /// Recurs outwards from the mode, since the extreme terms may underflow.
    fn binomial(start: &Self, dice: usize, odds: [&Self; 2], budget: &mut Budget) -> Terms<Self> {
        budget.progress(dice)?;
        let [success, failure] = odds;
        let mut terms = vec![0.0; dice + 1];
        let mode = (((dice + 1) as f64 * (success / (success + failure))) as usize).min(dice);
        terms[mode] = 1.0;
        let (odds_for, odds_against) = (success / failure, failure / success);
        for k in mode..dice {
            let term = terms[k] * (odds_for * (dice - k) as f64 / (k + 1) as f64);
            if !term.is_normal() {
                break;
            }
            terms[k + 1] = term;
        }
        for k in (0..mode).rev() {
            let term = terms[k + 1] * (odds_against * (k + 1) as f64 / (dice - k) as f64);
            if !term.is_normal() {
                break;
            }
            terms[k] = term;
        }
        let factor = start / terms.iter().sum::<f64>();
        terms.iter_mut().for_each(|term| *term *= factor);
        Ok(terms)
    }

    fn convolve(first: &[Self], second: &[Self], budget: &mut Budget) -> Terms<Self> {
        let is_square = std::ptr::eq(first, second);
        let mut product = vec![0.0; first.len() + second.len() - 1];
        let [(first_start, first), (second_start, second)] = [first, second].map(trim_and_prescale);
        let work = 4 + second.len() / if is_square { 6 } else { 3 };
        budget.spend(first.iter().filter(|term| **term != 0.0).count(), work)?;
        budget.spend(product.len(), 2)?;
        let window = &mut product[first_start + second_start..];
        for (position, &term) in first.iter().enumerate().filter(|(_, term)| **term != 0.0) {
            budget.progress(work)?;
            if is_square {
                window[2 * position] += term * term;
                add_multiple(&mut window[2 * position + 1..], &second[position + 1..], 2.0 * term);
            } else {
                add_multiple(&mut window[position..], &second, term);
            }
        }
        for chunk in product.chunks_mut(1 << 16) {
            budget.progress(chunk.len())?;
            for term in chunk {
                *term = if *term < 1.0 { 0.0 } else { *term / (PRESCALE * PRESCALE) };
            }
        }
        Ok(product)
    }

    /// By repeated squaring, or by repeated multiplication if `base` is sparse enough.
    fn convolution_power(base: &[Self], dice: usize, budget: &mut Budget) -> Terms<Self> {
        let terms = base.iter().filter(|term| **term != 0.0).count();
        // Terms underflow some 37 standard deviations out, which limits a large power's width.
        let width = base.len() * dice.min(30 * dice.isqrt());
        if 3 * dice * terms < width {
            return (0..dice).rev().try_fold(vec![1.0], |power, left| {
                let start = budget.spent();
                let power = Self::convolve(base, &power, budget)?;
                budget.foresee(left, (budget.spent() - start) as usize).map(|()| power)
            });
        }
        let (mut power, mut last_cost) = (vec![1.0], f64::INFINITY);
        for bit in (0..usize::BITS - dice.leading_zeros()).rev() {
            let start = budget.spent();
            power = Self::convolve(&power, &power, budget)?;
            // The variance doubles at each squaring, so the cost's growth tends to 2.
            let cost = (budget.spent() - start) as f64;
            let growth = (cost / last_cost).min(1.9);
            let rest = (0..bit).fold(0.0, |rest, _| growth * (cost + rest));
            budget.foresee(1, rest as usize)?;
            last_cost = cost;
            if dice >> bit & 1 == 1 {
                power = Self::convolve(base, &power, budget)?;
            }
        }
        Ok(power)
    }
}

/// The offset of the first normal term, and the scaled terms from there to the last normal one.
fn trim_and_prescale(terms: &[f64]) -> (usize, Vec<f64>) {
    let start = terms.iter().position(|term| term.is_normal()).unwrap_or_default();
    let end = terms.iter().rposition(|term| term.is_normal()).map_or(0, |last| last + 1);
    let prescale = |term: &f64| if term.is_normal() { term * PRESCALE } else { 0.0 };
    (start, terms[start..end].iter().map(prescale).collect())
}

fn add_multiple(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

impl Polynomial for UBig {
    fn binomial(start: &Self, dice: usize, odds: [&Self; 2], budget: &mut Budget) -> Terms<Self> {
        let ([success, failure], mut terms) = (odds, Vec::with_capacity(dice + 1));
        terms.push(start * failure.pow(dice));
        for k in 0..dice {
            budget.progress(3 * multiply_cost(terms[k].words(), failure.words()))?;
            terms.push(&terms[k] * (success * (dice - k)) / (failure * (k + 1)));
        }
        Ok(terms)
    }

    fn convolve(first: &[Self], second: &[Self], budget: &mut Budget) -> Terms<Self> {
        let work = multiply_cost(max_words(first), max_words(second));
        budget.spend(first.len().saturating_mul(second.len()), work)?;
        let mut product = vec![UBig::ZERO; first.len() + second.len() - 1];
        for (position, term) in first.iter().enumerate().filter(|(_, term)| !term.is_zero()) {
            for (sum, other) in product[position..].iter_mut().zip(second) {
                budget.progress(work)?;
                sum.add_product(term, other);
            }
        }
        Ok(product)
    }

    /// By J. C. P. Miller's recurrence: each coefficient takes one product per term of `base`.
    fn convolution_power(base: &[Self], dice: usize, budget: &mut Budget) -> Terms<Self> {
        let length = dice * (base.len() - 1) + 1;
        let terms: Vec<_> =
            base.iter().enumerate().skip(1).filter(|(_, term)| !term.is_zero()).collect();
        let words = power_words(&Weight::sum(base), dice);
        Budget::check_memory(length, 8 * words + 24)?;
        let work = multiply_cost(words, max_words(base));
        budget.spend(length.saturating_mul(terms.len() + 2), work)?;
        let mut power = Vec::with_capacity(length);
        power.push(base[0].pow(dice));
        for k in 1..length {
            budget.progress((terms.len() + 2) * work)?;
            let mut sum = IBig::ZERO;
            for &(i, term) in terms.iter().take_while(|(i, _)| *i <= k) {
                let factor = (dice + 1) as i128 * i as i128 - k as i128;
                sum += IBig::from(factor) * term * &power[k - i];
            }
            power.push(sum.unsigned_abs() / (&base[0] * k));
        }
        Ok(power)
    }
}

/// The size of a power of this number, in words.
pub fn power_words<W: Weight>(base: &W, exponent: usize) -> usize {
    let bits = match base.words() {
        0 => return 0,
        1 => libm::log2(base.to_float(&W::ONE)),
        words => 64.0 * words as f64,
    };
    (bits * exponent as f64 / 64.0) as usize + 1
}

fn max_words(terms: &[UBig]) -> usize {
    terms.iter().map(Weight::words).max().unwrap_or_default()
}
