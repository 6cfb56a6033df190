//! Solves a chain component in exact fractions, by Dixon's p-adic lifting.
//!
//! Elimination over big integers makes every entry huge. So the matrix is factorised once modulo a
//! prime, and each base-p digit of the solution costs one O(n²) substitution. Rational
//! reconstruction gives a candidate, which is verified against the original equations.

use std::ops::{AddAssign, Mul};

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::elimination::{ChainComponent, LuFactors, Scalar};
use crate::odds::exact::budget::{EngineResult, WorkBudget, multiply_cost};
use crate::odds::exact::weight::Weight;

/// The prime is 2^62 minus this, a pseudo-Mersenne form that makes reduction cheap.
const PRIME_OFFSET: u64 = 57;
const PRIME: u64 = (1 << 62) - PRIME_OFFSET;

/// The visits as numerators, and their common denominator.
pub fn solve_exact(
    component: &ChainComponent<UBig>,
    budget: &mut WorkBudget,
) -> EngineResult<(Vec<UBig>, UBig)> {
    let factors = LuFactors::factorise(component, |weight| Residue(weight % PRIME), budget)?;
    let diagonal = component.transitions.iter().zip(&component.exit_weights);
    let diagonal = diagonal.map(|(transitions, exit_weight)| {
        Weight::sum(transitions.iter().map(|(_, weight)| weight).chain([exit_weight]))
    });
    let equations = BalanceEquations { component, diagonal: diagonal.collect() };
    let (states, transitions) =
        (component.transitions.len(), component.transitions.iter().map(Vec::len).sum::<usize>());
    let max_words =
        equations.diagonal.iter().chain(&component.inflow).map(Weight::words).max().unwrap_or(1);

    let mut residual: Vec<IBig> = component.inflow.iter().cloned().map(IBig::from).collect();
    let (mut digits, mut next_attempt) = (Vec::new(), 2);
    loop {
        budget.spend(factors.entries, Residue::COST)?;
        budget.spend(transitions + 4 * states, multiply_cost(max_words, 1))?;
        WorkBudget::check_memory(states * digits.len(), 24)?;
        let digit = factors.solve(residual.iter().map(Residue::from_integer).collect());
        let correction: Vec<_> = digit.iter().map(|digit| UBig::from(digit.0)).collect();
        equations.subtract_product(&mut residual, &correction);
        residual.iter_mut().for_each(|residual| *residual /= PRIME);
        digits.push(digit);
        if digits.len() >= next_attempt {
            next_attempt += next_attempt.div_ceil(3);
            budget.spend(digits.len() * digits.len(), 200)?;
            if let Some((visits, denominator)) = reconstruct_vector(&digits, budget)?
                && equations.are_satisfied_by(&visits, &denominator)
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
    fn subtract_product(&self, residual: &mut [IBig], visits: &[UBig]) {
        for (state, visits) in visits.iter().enumerate() {
            residual[state] -= IBig::from(visits * &self.diagonal[state]);
            for (target, weight) in &self.component.transitions[state] {
                residual[*target as usize] += IBig::from(visits * weight);
            }
        }
    }

    fn are_satisfied_by(&self, visits: &[UBig], denominator: &UBig) -> bool {
        let mut residual: Vec<_> =
            self.component.inflow.iter().map(|x| IBig::from(x * denominator)).collect();
        self.subtract_product(&mut residual, visits);
        residual.iter().all(IBig::is_zero)
    }
}

/// Fractions over one denominator with these p-adic digits, if there are enough digits yet.
fn reconstruct_vector(
    digits: &[Vec<Residue>],
    budget: &mut WorkBudget,
) -> EngineResult<Option<(Vec<UBig>, UBig)>> {
    let modulus = UBig::from(PRIME).pow(digits.len());
    // The margin makes a false reconstruction from too few digits very unlikely.
    let max_bits = modulus.bit_len().saturating_sub(40) / 2;
    let (mut numerators, mut denominator) = (Vec::<UBig>::new(), UBig::ONE);
    for state in 0..digits[0].len() {
        budget.spend(4, multiply_cost(digits.len(), digits.len()))?;
        let number =
            digits.iter().rev().fold(UBig::ZERO, |number, digit| number * PRIME + digit[state].0);
        let Some((numerator, factor)) =
            reconstruct_rational(number * &denominator % &modulus, &modulus, max_bits)
        else {
            return Ok(None);
        };
        if !factor.is_one() {
            numerators.iter_mut().chain([&mut denominator]).for_each(|number| *number *= &factor);
        }
        if denominator.bit_len() > max_bits {
            return Ok(None);
        }
        numerators.push(numerator);
    }
    Ok(Some((numerators, denominator)))
}

/// The positive fraction with a small numerator congruent to `number`, by extended Euclid.
fn reconstruct_rational(number: UBig, modulus: &UBig, max_bits: usize) -> Option<(UBig, UBig)> {
    let (mut larger, mut numerator) = (modulus.clone(), number);
    let (mut previous, mut coefficient) = (IBig::ZERO, IBig::ONE);
    while numerator.bit_len() > max_bits {
        let (quotient, remainder) = larger.div_rem(&numerator);
        (larger, numerator) = (numerator, remainder);
        previous -= &coefficient * quotient;
        std::mem::swap(&mut previous, &mut coefficient);
    }
    (coefficient > IBig::ZERO).then(|| (numerator, coefficient.unsigned_abs()))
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
