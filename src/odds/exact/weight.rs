//! The arithmetic of probabilities, generic over floats and big integers.
//!
//! A probability is a *weight* over a *scale*, a common denominator. For fractions both are big
//! integers, so sums need no reduction. For floats the scale is always 1.

use std::ops::AddAssign;

use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::markov::{self, ChainComponent, Visits};
use super::prelude::*;
use crate::odds::Probability;
use crate::odds::game::Field;

pub trait Weight: Polynomial + Default + PartialEq + for<'a> AddAssign<&'a Self> + 'static {
    /// The signed number of the same precision.
    type Field: Field<Weight = Self>;
    const IS_EXACT: bool;
    /// Its size without its digits. It is fixed, so that budgets are the same on every platform.
    const BYTES: usize = if Self::IS_EXACT { 24 } else { 8 };
    const ZERO: Self;
    const ONE: Self;

    /// A weight and a scale for this fraction.
    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self);
    fn times(&self, other: &Self) -> Self;
    fn add_product(&mut self, x: &Self, y: &Self);
    fn power(&self, exponent: usize) -> Self;
    /// A quotient, and the least factor on the scale that makes it an integer.
    fn divide(&self, divisor: &Self) -> (Self, Self);
    /// Divides the weights and their scale by their greatest common divisor.
    fn reduce(masses: &mut Weights<Self>, budget: &mut Budget) -> Result;
    /// Its size in 64-bit words on any platform, for the cost model.
    fn words(&self) -> usize;
    fn to_float(&self, scale: &Self) -> f64;
    fn to_probability(&self, scale: &Self) -> Probability;
    fn solve_component(component: &ChainComponent<Self>, budget: &mut Budget) -> Visits<Self>;

    fn sum<'a>(weights: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::ZERO;
        weights.into_iter().for_each(|weight| sum += weight);
        sum
    }

    /// What [`Polynomial::binomial`] takes for faces whose own weights are multiplied in later.
    fn deferred_factor(&self) -> Self {
        if Self::IS_EXACT { Self::ONE } else { self.clone() }
    }

    /// The factor that [`Self::deferred_factor`] left out, for `dice` dice on any of those faces.
    fn deferred_power(&self, dice: usize) -> Self {
        if Self::IS_EXACT { self.power(dice) } else { Self::ONE }
    }
}

impl Weight for f64 {
    type Field = f64;
    const IS_EXACT: bool = false;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self) {
        (numerator.into().to_float(&denominator.into()), 1.0)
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
        // By squaring, since `powi` rounds differently on different platforms.
        let (mut power, mut square) = (1.0, *self);
        for bit in 0..usize::BITS - exponent.leading_zeros() {
            power *= if exponent >> bit & 1 == 1 { square } else { 1.0 };
            square *= square;
        }
        power
    }

    #[inline(always)]
    fn divide(&self, divisor: &Self) -> (Self, Self) {
        (self / divisor, 1.0)
    }

    fn reduce(_: &mut Weights<Self>, _: &mut Budget) -> Result {
        Ok(())
    }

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

    fn solve_component(component: &ChainComponent<Self>, budget: &mut Budget) -> Visits<Self> {
        markov::solve_floats(component, budget)
    }
}

impl Weight for UBig {
    type Field = RBig;
    const IS_EXACT: bool = true;
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> (Self, Self) {
        (numerator.into(), denominator.into())
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn add_product(&mut self, x: &Self, y: &Self) {
        match (x.is_one(), y.is_one()) {
            (true, _) => *self += y,
            (_, true) => *self += x,
            _ => *self += x * y,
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

    fn reduce(masses: &mut Weights<Self>, budget: &mut Budget) -> Result {
        let mut gcd = masses.scale.clone();
        for weight in masses.values.iter().filter(|weight| !weight.is_zero()) {
            budget.progress(multiply_cost(gcd.words(), weight.words()))?;
            gcd = gcd.gcd(weight);
            if gcd.is_one() {
                return Ok(());
            }
        }
        for number in masses.values.iter_mut().chain([&mut masses.scale]) {
            budget.progress(multiply_cost(gcd.words(), number.words()))?;
            *number /= &gcd;
        }
        Ok(())
    }

    #[inline]
    fn words(&self) -> usize {
        self.bit_len().div_ceil(64)
    }

    fn to_float(&self, scale: &Self) -> f64 {
        // Each is reduced to its leading bits, so that neither overflows a float.
        let [(numerator, up), (denominator, down)] = [self, scale].map(|number| {
            let shift = number.bit_len().saturating_sub(120);
            ((number >> shift).to_f64().value(), shift as i32)
        });
        libm::scalbn(numerator / denominator, up - down)
    }

    fn to_probability(&self, scale: &Self) -> Probability {
        let fraction = RBig::from_parts(self.clone().into(), scale.clone());
        Probability { p: self.to_float(scale).max(f64::MIN_POSITIVE), fraction: Some(fraction) }
    }

    fn solve_component(component: &ChainComponent<Self>, budget: &mut Budget) -> Visits<Self> {
        markov::solve_exact(component, budget)
    }
}
