//! Sparse LU factorisation of a chain component, in floats or modulo a prime: O(n³) at worst.
//!
//! Each pivot is the sum of its row's other transitions (the Grassmann-Taksar-Heyman algorithm).
//! Nothing is subtracted, so floats stay accurate however small the probability of exit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{AddAssign, Mul, Range};

use crate::odds::exact::prelude::*;

/// A strongly connected component of the chain, numbered in elimination order.
///
/// Solving it gives each state's *visits*: the factor that, times a transition's weight, is the
/// total mass that flows along that transition.
#[derive(Default)]
pub struct ChainComponent<W> {
    /// The transitions to other states of the component.
    pub transitions: Vec<Vec<(u32, W)>>,
    /// Each state's total weight of transitions out of the component.
    pub exit_weights: Vec<W>,
    /// The mass that enters each state from outside.
    pub inflow: Vec<W>,
}

/// The visits of each state as numerators, and their common denominator.
pub type Visits<W> = Result<(Vec<W>, W)>;

pub trait Scalar: Copy + Default + AddAssign + Mul<Output = Self> {
    /// The cost of one multiply-add.
    const COST: usize;

    fn reciprocal(self) -> Self;
}

impl Scalar for f64 {
    const COST: usize = 1;

    fn reciprocal(self) -> Self {
        self.recip()
    }
}

pub fn solve_floats(component: &ChainComponent<f64>, budget: &mut Budget) -> Visits<f64> {
    let factors = LuFactors::factorise(component, |weight| *weight, budget)?;
    Ok((factors.solve(component.inflow.clone(), budget)?, 1.0))
}

/// A factorised component, which can be solved for any inflow.
pub struct LuFactors<F> {
    rows: Vec<LuRow<F>>,
    /// Each row's part of L, then its part of U.
    entries: Vec<(u32, F)>,
}

struct LuRow<F> {
    /// The multipliers of earlier rows: this row of L.
    lower: Range<u32>,
    /// The transitions to later states after elimination: this row of U.
    upper: Range<u32>,
    exit_weight: F,
    /// One over the sum of `upper` and `exit_weight`.
    inverse_pivot: F,
}

impl<F: Scalar> LuFactors<F> {
    pub fn factorise<W>(
        component: &ChainComponent<W>,
        convert: impl Fn(&W) -> F,
        budget: &mut Budget,
    ) -> Result<Self> {
        let states = component.transitions.len();
        let mut factors = Self { rows: Vec::with_capacity(states), entries: Vec::new() };
        let mut row = SparseRow::new(states);
        for (state, transitions) in (0..).zip(&component.transitions) {
            budget.progress(LOOKUP_COST * (transitions.len() + 4))?;
            transitions.iter().for_each(|(to, weight)| row.add(state, *to, convert(weight)));
            let exit_weight = &component.exit_weights[state as usize];
            let (start, mut exit_weight) = (factors.size() as u32, convert(exit_weight));
            while let Some(Reverse(pivot)) = row.lower.pop() {
                let other = &factors.rows[pivot as usize];
                let multiplier = row.take(pivot) * other.inverse_pivot;
                budget.spend(other.upper.len() + 20, F::COST + 1)?;
                let upper = factors.part(&other.upper);
                upper.iter().for_each(|&(to, x)| row.add(state, to, multiplier * x));
                exit_weight += multiplier * other.exit_weight;
                factors.entries.push((pivot, multiplier));
            }
            // Drop the self-loop.
            row.take(state);
            let (mut targets, middle) = (std::mem::take(&mut row.upper), factors.size() as u32);
            factors.entries.extend(targets.drain(..).map(|target| (target, row.take(target))));
            row.upper = targets;
            let (lower, upper) = (start..middle, middle..factors.size() as u32);
            let mut diagonal = exit_weight;
            factors.part(&upper).iter().for_each(|(_, weight)| diagonal += *weight);
            Budget::check_memory(factors.size(), 20)?;
            let inverse_pivot = diagonal.reciprocal();
            factors.rows.push(LuRow { lower, upper, exit_weight, inverse_pivot });
        }
        Ok(factors)
    }

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    fn part(&self, range: &Range<u32>) -> &[(u32, F)] {
        &self.entries[range.start as usize..range.end as usize]
    }

    pub fn solve(&self, mut flow: Vec<F>, budget: &mut Budget) -> Result<Vec<F>> {
        for (state, row) in self.rows.iter().enumerate() {
            budget.progress(F::COST * (1 + row.upper.len()))?;
            let visits = flow[state] * row.inverse_pivot;
            flow[state] = visits;
            let upper = self.part(&row.upper);
            upper.iter().for_each(|&(target, weight)| flow[target as usize] += visits * weight);
        }
        for (state, row) in self.rows.iter().enumerate().rev() {
            budget.progress(F::COST * (1 + row.lower.len()))?;
            let visits = flow[state];
            let lower = self.part(&row.lower);
            lower.iter().for_each(|&(pivot, factor)| flow[pivot as usize] += visits * factor);
        }
        Ok(flow)
    }
}

/// A sparse accumulator for the row being eliminated, split at the diagonal.
struct SparseRow<F> {
    weights: Vec<F>,
    is_present: Vec<bool>,
    lower: BinaryHeap<Reverse<u32>>,
    upper: Vec<u32>,
}

impl<F: Scalar> SparseRow<F> {
    fn new(states: usize) -> Self {
        let (weights, is_present) = (vec![F::default(); states], vec![false; states]);
        Self { weights, is_present, lower: BinaryHeap::new(), upper: Vec::new() }
    }

    #[inline(always)]
    fn add(&mut self, state: u32, target: u32, weight: F) {
        self.weights[target as usize] += weight;
        if !self.is_present[target as usize] {
            self.is_present[target as usize] = true;
            if target < state {
                self.lower.push(Reverse(target));
            } else if target > state {
                self.upper.push(target);
            }
        }
    }

    fn take(&mut self, target: u32) -> F {
        self.is_present[target as usize] = false;
        std::mem::take(&mut self.weights[target as usize])
    }
}
