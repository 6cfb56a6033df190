//! Solves a chain component in exact fractions, by Dixon's p-adic lifting.
//!
//! Elimination over big integers makes every entry huge. So the matrix is factorised once modulo a
//! prime, and each base-p digit of the solution costs one O(n²) substitution. Rational
//! reconstruction gives a candidate, which is verified against the original equations.

use std::ops::{AddAssign, Mul};

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::elimination::{ChainComponent, LuFactors, Scalar, Visits};
use crate::odds::exact::prelude::*;

/// The prime is 2^62 minus this, a pseudo-Mersenne form that makes reduction cheap.
const PRIME_OFFSET: u64 = 57;
const PRIME: u64 = (1 << 62) - PRIME_OFFSET;

pub fn solve_exact(component: &ChainComponent<UBig>, budget: &mut Budget) -> Visits<UBig> {
    let factors = LuFactors::factorise(component, |weight| Residue(weight % PRIME), budget)?;
    let diagonal = component.transitions.iter().zip(&component.exit_weights);
    let diagonal = diagonal.map(|(transitions, exit_weight)| {
        Weight::sum(transitions.iter().map(|(_, weight)| weight).chain([exit_weight]))
    });
    let equations = BalanceEquations { component, diagonal: diagonal.collect() };
    let states = component.transitions.len();
    let transitions: usize = component.transitions.iter().map(Vec::len).sum();
    let max_words =
        equations.diagonal.iter().chain(&component.inflow).map(Weight::words).max().unwrap_or(1);

    let mut residual: Vec<IBig> = component.inflow.iter().cloned().map(IBig::from).collect();
    let (mut digits, mut next_attempt) = (Vec::new(), 2);
    loop {
        budget.spend(factors.size(), Residue::COST)?;
        budget.spend(transitions + 4 * states, multiply_cost(max_words, 1))?;
        Budget::check_memory(states * digits.len(), 24)?;
        let digit = factors.solve(residual.iter().map(Residue::from_integer).collect(), budget)?;
        let correction: Vec<_> = digit.iter().map(|digit| UBig::from(digit.0)).collect();
        equations.subtract(&mut residual, &correction, budget)?;
        residual.iter_mut().for_each(|residual| *residual /= PRIME);
        digits.push(digit);
        if digits.len() >= next_attempt {
            next_attempt += next_attempt.div_ceil(3);
            budget.spend(digits.len() * digits.len(), 200)?;
            if let Some((visits, denominator)) = reconstruct(&digits, budget)?
                && equations.hold_for(&visits, &denominator, budget)?
            {
                return Ok((visits, denominator));
            }
        }
    }
}

/// For each state, the outflow equals the inflow from outside and from the other states.
struct BalanceEquations<'a> {
    component: &'a ChainComponent<UBig>,
    diagonal: Vec<UBig>,
}

impl BalanceEquations<'_> {
    /// Subtracts the matrix times `visits` from the residual.
    fn subtract(&self, residual: &mut [IBig], visits: &[UBig], budget: &mut Budget) -> Result {
        for (state, visits) in visits.iter().enumerate() {
            let transitions = &self.component.transitions[state];
            let work = multiply_cost(visits.words(), self.diagonal[state].words());
            budget.progress(work * (1 + transitions.len()))?;
            residual[state] -= IBig::from(visits * &self.diagonal[state]);
            for (target, weight) in transitions {
                residual[*target as usize] += IBig::from(visits * weight);
            }
        }
        Ok(())
    }

    fn hold_for(&self, visits: &[UBig], denominator: &UBig, budget: &mut Budget) -> Result<bool> {
        let mut residual: Vec<_> =
            self.component.inflow.iter().map(|x| IBig::from(x * denominator)).collect();
        self.subtract(&mut residual, visits, budget)?;
        Ok(residual.iter().all(IBig::is_zero))
    }
}

/// Fractions over one denominator with these p-adic digits, if there are enough digits yet.
fn reconstruct(digits: &[Vec<Residue>], budget: &mut Budget) -> Result<Option<(Vec<UBig>, UBig)>> {
    let modulus = UBig::from(PRIME).pow(digits.len());
    // The margin makes a false reconstruction from too few digits very unlikely.
    let max_bits = modulus.bit_len().saturating_sub(40) / 2;
    let (mut numerators, mut denominator) = (Vec::<UBig>::new(), UBig::ONE);
    for state in 0..digits[0].len() {
        budget.spend(4, multiply_cost(digits.len(), digits.len()))?;
        let mut number = UBig::ZERO;
        for digit in digits.iter().rev() {
            budget.progress(digits.len())?;
            number = number * PRIME + digit[state].0;
        }
        // The extended Euclidean algorithm finds a congruent fraction with a small numerator.
        let (mut larger, mut numerator) = (modulus.clone(), number * &denominator % &modulus);
        let (mut previous, mut factor) = (IBig::ZERO, IBig::ONE);
        while numerator.bit_len() > max_bits {
            budget.progress(4 * digits.len())?;
            let (quotient, remainder) = larger.div_rem(&numerator);
            (larger, numerator) = (numerator, remainder);
            previous -= &factor * quotient;
            std::mem::swap(&mut previous, &mut factor);
        }
        if factor <= IBig::ZERO {
            return Ok(None);
        }
        let factor = factor.unsigned_abs();
        if !factor.is_one() {
            for number in numerators.iter_mut().chain([&mut denominator]) {
                budget.progress(multiply_cost(number.words(), factor.words()))?;
                *number *= &factor;
            }
        }
        if denominator.bit_len() > max_bits {
            return Ok(None);
        }
        numerators.push(numerator);
    }
    Ok(Some((numerators, denominator)))
}

/// A number modulo [`PRIME`].
#[derive(Clone, Copy, Default)]
struct Residue(u64);

impl Residue {
    fn from_integer(number: &IBig) -> Self {
        Self(number.rem_euclid(IBig::from(PRIME)) % PRIME)
    }

    #[inline(always)]
    fn reduce_once(number: u64) -> Self {
        Self(number.min(number.wrapping_sub(PRIME)))
    }
}

impl AddAssign for Residue {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = Self::reduce_once(self.0 + other.0);
    }
}

impl Mul for Residue {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        const LOW_BITS: u64 = (1 << 62) - 1;
        let product = u128::from(self.0) * u128::from(other.0);
        let folded = u128::from((product >> 62) as u64) * u128::from(PRIME_OFFSET)
            + u128::from(product as u64 & LOW_BITS);
        Self::reduce_once((folded >> 62) as u64 * PRIME_OFFSET + (folded as u64 & LOW_BITS))
    }
}

impl Scalar for Residue {
    const COST: usize = 4;

    /// By Fermat's little theorem.
    fn reciprocal(self) -> Self {
        (0..62).rev().fold(Self(1), |power, bit| match (PRIME - 2) >> bit & 1 {
            1 => power * power * self,
            _ => power * power,
        })
    }
}
