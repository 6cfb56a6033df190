//! The signed arithmetic of a game's values, generic over floats and fractions.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;
use num_rational::Ratio;

use crate::odds::exact::prelude::Weight;

/// Worths that agree to this, relatively, are equal.
const TIE_TOLERANCE: f64 = 1e-12;
/// A smaller relative gain may be rounding error, and taking it could make iteration cycle.
const GAIN_TOLERANCE: f64 = 1e-13;

/// The rounding error of a sum, relative to the size of its terms.
pub const NOISE: f64 = 4e-15;

pub trait Field: Clone + Default + PartialOrd + std::fmt::Debug + 'static {
    /// The exact engine's weight of the same precision.
    type Weight: Weight<Field = Self>;
    const IS_EXACT: bool = Self::Weight::IS_EXACT;
    const ZERO: Self;
    const ONE: Self;

    fn from_ratio(number: Ratio<i128>) -> Self;
    fn from_weight(weight: &Self::Weight, scale: &Self::Weight) -> Self;
    /// A weight and its scale, for a value that is not negative.
    fn to_weight(&self) -> (Self::Weight, Self::Weight);
    fn to_float(&self) -> f64;
    fn to_fraction(&self) -> Option<RBig>;
    fn add(&mut self, other: &Self);
    fn add_product(&mut self, x: &Self, y: &Self);
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    /// The work of one operation on it.
    fn cost(&self) -> usize;
    /// Whether it is greater by more than rounding error, of which `noise` is the absolute part.
    fn exceeds(&self, other: &Self, noise: f64) -> bool;

    /// Zero, if it is only the rounding error of terms of this size that cancel.
    #[inline]
    fn without_noise(self, magnitude: f64) -> Self {
        let is_noise = !Self::IS_EXACT && self.to_float().abs() <= NOISE * magnitude;
        if is_noise { Self::ZERO } else { self }
    }

    fn negated(&self) -> Self {
        Self::ZERO.minus(self)
    }

    /// Whether two worths count as equal. Fractions use the same test, to pick the same option.
    #[inline]
    fn ties_with(&self, other: &Self, noise: f64) -> bool {
        let (x, y) = (self.to_float(), other.to_float());
        (x - y).abs() <= TIE_TOLERANCE * x.abs().max(y.abs()) + noise
    }
}

impl Field for f64 {
    type Weight = f64;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn from_ratio(number: Ratio<i128>) -> Self {
        // Converting from 128 bits is slow, and is seldom needed.
        let convert = |part: i128| i64::try_from(part).map_or_else(|_| part as f64, |x| x as f64);
        convert(*number.numer()) / convert(*number.denom())
    }

    #[inline(always)]
    fn from_weight(weight: &f64, _: &f64) -> Self {
        *weight
    }

    fn to_weight(&self) -> (f64, f64) {
        (*self, 1.0)
    }

    #[inline(always)]
    fn to_float(&self) -> f64 {
        *self
    }

    fn to_fraction(&self) -> Option<RBig> {
        None
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    #[inline(always)]
    fn add_product(&mut self, x: &Self, y: &Self) {
        *self += x * y;
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn over(&self, other: &Self) -> Self {
        self / other
    }

    #[inline(always)]
    fn cost(&self) -> usize {
        1
    }

    #[inline(always)]
    fn exceeds(&self, other: &Self, noise: f64) -> bool {
        self - other > GAIN_TOLERANCE * self.abs() + noise
    }
}

impl Field for RBig {
    type Weight = UBig;
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn from_ratio(number: Ratio<i128>) -> Self {
        Self::from_parts_signed((*number.numer()).into(), (*number.denom()).into())
    }

    fn from_weight(weight: &UBig, scale: &UBig) -> Self {
        Self::from_parts(weight.clone().into(), scale.clone())
    }

    fn to_weight(&self) -> (UBig, UBig) {
        (self.numerator().unsigned_abs(), self.denominator().clone())
    }

    fn to_float(&self) -> f64 {
        self.to_f64_fast()
    }

    fn to_fraction(&self) -> Option<RBig> {
        Some(self.clone())
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn add_product(&mut self, x: &Self, y: &Self) {
        *self += x * y;
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    /// Reducing to lowest terms is quadratic.
    fn cost(&self) -> usize {
        let words = self.denominator().bit_len().max(self.numerator().bit_len()) / 64;
        100 + words * (100 + 2 * words)
    }

    fn exceeds(&self, other: &Self, _: f64) -> bool {
        self > other
    }
}
