//! The arithmetic of probabilities, generic over floats and big integers.
//!
//! A probability is a *weight* over a *scale*, a common denominator. For fractions both are big
//! integers, so sums need no reduction. For floats the scale is always 1.

use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::budget::{EngineResult, WorkBudget};
use super::markov::{self, ChainComponent};
use super::polynomial;
use crate::odds::Probability;

pub trait Weight: Clone + PartialEq + std::fmt::Debug + 'static {
    const IS_EXACT: bool;
    const ZERO: Self;
    const ONE: Self;

    /// A weight and a scale for this fraction.
    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self);
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn add_product(&mut self, x: &Self, y: &Self);
    fn power(&self, exponent: usize) -> Self;
    /// A quotient, and the least factor on the scale that makes it an integer.
    fn divide(&self, divisor: &Self) -> (Self, Self);
    /// Divides the weights and their scale by their greatest common divisor.
    fn reduce(weights: &mut [Self], scale: &mut Self);
    /// Its size in machine words, for the cost model.
    fn words(&self) -> usize;
    fn to_float(&self, scale: &Self) -> f64;
    fn to_probability(&self, scale: &Self) -> Probability;

    /// The binomial terms `start * C(dice, k) * success^k * failure^(dice - k)` for each `k`. For
    /// floats they are normalised to sum to `start`.
    fn binomial(start: &Self, dice: usize, success: &Self, failure: &Self) -> Vec<Self>;
    /// The weights of the sum of two independent numbers, each indexed by value from 0.
    fn convolve(
        first: &[Self],
        second: &[Self],
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>>;
    /// The `dice`-fold convolution of `base`, whose first entry must be a possible value.
    fn convolution_power(
        base: &[Self],
        dice: usize,
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>>;
    /// The visits of a [`ChainComponent`], and the factor to multiply the scale by.
    fn solve_component(
        cycle: &ChainComponent<Self>,
        budget: &mut WorkBudget,
    ) -> EngineResult<(Vec<Self>, Self)>;

    fn sum<'a>(weights: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::ZERO;
        weights.into_iter().for_each(|weight| sum.add(weight));
        sum
    }

    /// The argument to [`Self::binomial`] for faces whose own weights are multiplied in later.
    fn deferred_factor(&self) -> &Self;

    /// The factor that [`Self::deferred_factor`] left out, for `dice` dice on any of those faces.
    fn deferred_power(&self, dice: usize) -> Self {
        if Self::IS_EXACT { self.power(dice) } else { Self::ONE }
    }
}

impl Weight for f64 {
    const IS_EXACT: bool = false;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self) {
        (numerator.into().to_float(&denominator.into()), 1.0)
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn add_product(&mut self, x: &Self, y: &Self) {
        *self += x * y;
    }

    fn power(&self, exponent: usize) -> Self {
        self.powi(exponent.min(i32::MAX as usize) as i32)
    }

    #[inline(always)]
    fn divide(&self, divisor: &Self) -> (Self, Self) {
        (self / divisor, 1.0)
    }

    fn reduce(_: &mut [Self], _: &mut Self) {}

    #[inline(always)]
    fn words(&self) -> usize {
        0
    }

    fn to_float(&self, scale: &Self) -> f64 {
        self / scale
    }

    fn to_probability(&self, scale: &Self) -> Probability {
        Probability { p: (self / scale).clamp(f64::MIN_POSITIVE, 1.0), fraction: None }
    }

    /// Recurs outwards from the mode, since the extreme terms may underflow.
    fn binomial(start: &Self, dice: usize, success: &Self, failure: &Self) -> Vec<Self> {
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
        terms
    }

    fn convolve(
        first: &[Self],
        second: &[Self],
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>> {
        polynomial::float_product(first, second, budget)
    }

    fn convolution_power(
        base: &[Self],
        dice: usize,
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>> {
        polynomial::float_power(base, dice, budget)
    }

    fn solve_component(
        cycle: &ChainComponent<Self>,
        budget: &mut WorkBudget,
    ) -> EngineResult<(Vec<Self>, Self)> {
        Ok((markov::solve_floats(cycle, budget)?, 1.0))
    }

    fn deferred_factor(&self) -> &Self {
        self
    }
}

impl Weight for UBig {
    const IS_EXACT: bool = true;
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self) {
        (numerator.into(), denominator.into())
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn add_product(&mut self, x: &Self, y: &Self) {
        if x.is_one() {
            *self += y
        } else if y.is_one() {
            *self += x
        } else {
            *self += x * y
        }
    }

    fn power(&self, exponent: usize) -> Self {
        self.pow(exponent)
    }

    fn divide(&self, divisor: &Self) -> (Self, Self) {
        let (quotient, remainder) = self.div_rem(divisor);
        if remainder.is_zero() {
            return (quotient, Self::ONE);
        }
        let gcd = (&remainder).gcd(divisor);
        (self / &gcd, divisor / gcd)
    }

    fn reduce(weights: &mut [Self], scale: &mut Self) {
        let mut gcd = scale.clone();
        for weight in weights.iter().filter(|weight| !weight.is_zero()) {
            gcd = gcd.gcd(weight);
            if gcd.is_one() {
                return;
            }
        }
        weights.iter_mut().chain([scale]).for_each(|number| *number /= &gcd);
    }

    #[inline]
    fn words(&self) -> usize {
        self.as_words().len()
    }

    fn to_float(&self, scale: &Self) -> f64 {
        // Each is reduced to its leading bits, so that neither overflows a float.
        let [(numerator, numerator_shift), (denominator, denominator_shift)] =
            [self, scale].map(|number| {
                let shift = number.bit_len().saturating_sub(120);
                ((number >> shift).to_f64().value(), shift as f64)
            });
        let half_shift = ((numerator_shift - denominator_shift) / 2.0).floor();
        numerator / denominator
            * half_shift.exp2()
            * (numerator_shift - denominator_shift - half_shift).exp2()
    }

    fn to_probability(&self, scale: &Self) -> Probability {
        let fraction = RBig::from_parts(self.clone().into(), scale.clone());
        Probability { p: self.to_float(scale).max(f64::MIN_POSITIVE), fraction: Some(fraction) }
    }

    fn binomial(start: &Self, dice: usize, success: &Self, failure: &Self) -> Vec<Self> {
        let mut terms = Vec::with_capacity(dice + 1);
        terms.push(start * failure.pow(dice));
        for k in 0..dice {
            terms.push(&terms[k] * (success * (dice - k)) / (failure * (k + 1)));
        }
        terms
    }

    fn convolve(
        first: &[Self],
        second: &[Self],
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>> {
        polynomial::exact_product(first, second, budget)
    }

    fn convolution_power(
        base: &[Self],
        dice: usize,
        budget: &mut WorkBudget,
    ) -> EngineResult<Vec<Self>> {
        polynomial::exact_power(base, dice, budget)
    }

    fn solve_component(
        cycle: &ChainComponent<Self>,
        budget: &mut WorkBudget,
    ) -> EngineResult<(Vec<Self>, Self)> {
        markov::solve_exact(cycle, budget)
    }

    fn deferred_factor(&self) -> &Self {
        static ONE: UBig = UBig::ONE;
        &ONE
    }
}
