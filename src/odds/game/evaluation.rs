//! Policy evaluation: the values of a component's nodes when every action is fixed.
//!
//! One pass writes each node's value in terms of the feedback nodes, and sparse Gaussian elimination
//! solves for those. With k of them it costs O(kE + k³) at worst. As in the Markov chain solver, a
//! pivot is the sum of its row's other entries, so nothing is subtracted and a slow leak is exact.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

use super::component::Component;
use super::field::Field;
use crate::odds::exact::prelude::*;

/// A node's value as `constant` plus a weighted sum of feedback nodes' values.
#[derive(Clone)]
struct Equation<F> {
    constant: F,
    /// The probability of leaving the component before meeting any of those nodes.
    exit: F,
    terms: (u32, u32),
}

/// Its buffers are reused from one component to the next.
#[derive(Default)]
pub struct PolicyEvaluator<F> {
    equations: Vec<Equation<F>>,
    /// Each with a position in the component's `feedback`.
    terms: Vec<(u32, F)>,
    positions: Vec<u32>,
    /// A sparse accumulator for the terms of the equation being written.
    sums: Vec<Option<F>>,
    columns: Vec<u32>,
}

impl<F: Field> PolicyEvaluator<F> {
    /// Sets the values of the feedback nodes. A closed class is worth 0; a node of one is returned.
    pub fn solve_feedback(
        &mut self,
        component: &Component<F>,
        policy: &[usize],
        values: &mut [F],
        budget: &mut Budget,
    ) -> Result<Option<usize>> {
        let blank = Equation { constant: F::ZERO, exit: F::ZERO, terms: (0, 0) };
        self.equations.resize(component.len(), blank);
        self.positions.resize(component.len(), 0);
        self.sums.resize(component.feedback.len(), None);
        self.terms.clear();
        (0..).zip(&component.feedback).for_each(|(at, node)| self.positions[*node as usize] = at);
        for node in (0..component.len()).filter(|&node| !component.is_feedback[node]) {
            let (constant, exit) = self.expand(component, policy[node], budget)?;
            self.store(node, constant, exit)?;
        }
        let mut closed = None;
        for (position, &node) in (0..).zip(&component.feedback) {
            if !self.eliminate(component, position, policy[node as usize], budget)? {
                closed = Some(node as usize);
            }
        }
        for &node in component.feedback.iter().rev() {
            let Equation { constant, terms, .. } = &self.equations[node as usize];
            let mut value = constant.clone();
            for (column, weight) in &self.terms[terms.0 as usize..terms.1 as usize] {
                value.add_product(weight, &values[component.feedback[*column as usize] as usize]);
            }
            values[node as usize] = value;
        }
        Ok(closed)
    }

    /// Accumulates an action's terms, and gives its constant and its probability of exit.
    #[inline]
    fn expand(
        &mut self,
        component: &Component<F>,
        action: usize,
        budget: &mut Budget,
    ) -> Result<(F, F)> {
        let own = &component.actions[action];
        let (mut sums, edges) =
            ((own.constant.clone(), own.exit.clone()), component.edges_of(action));
        for (target, probability) in edges {
            let target = *target as usize;
            if component.is_feedback[target] {
                let sum = accumulator(&mut self.sums, &mut self.columns, self.positions[target]);
                sum.add(probability);
            } else {
                self.substitute(target, probability, &mut sums);
            }
        }
        budget.spend(edges.len().saturating_mul(self.columns.len() + 2), sums.0.cost())?;
        Ok(sums)
    }

    #[inline]
    fn substitute(&mut self, node: usize, factor: &F, (constant, exit): &mut (F, F)) {
        let equation = &self.equations[node];
        constant.add_product(factor, &equation.constant);
        exit.add_product(factor, &equation.exit);
        for (column, weight) in &self.terms[equation.terms.0 as usize..equation.terms.1 as usize] {
            accumulator(&mut self.sums, &mut self.columns, *column).add_product(factor, weight);
        }
    }

    #[inline]
    fn store(&mut self, node: usize, constant: F, exit: F) -> Result {
        let start = self.terms.len() as u32;
        for column in self.columns.drain(..) {
            self.terms.extend(self.sums[column as usize].take().map(|sum| (column, sum)));
        }
        self.equations[node] = Equation { constant, exit, terms: (start, self.terms.len() as u32) };
        Budget::check_memory(self.terms.len(), 2 * size_of::<(u32, F)>())
    }

    /// Writes a feedback node in terms of later ones. Returns whether play can get away from it.
    fn eliminate(
        &mut self,
        component: &Component<F>,
        position: u32,
        action: usize,
        budget: &mut Budget,
    ) -> Result<bool> {
        let mut sums = self.expand(component, action, budget)?;
        let (mut earlier, mut queued) = (BinaryHeap::new(), 0);
        loop {
            let new = &self.columns[replace(&mut queued, self.columns.len())..];
            earlier.extend(new.iter().filter(|&&column| column < position).copied().map(Reverse));
            let Some(Reverse(column)) = earlier.pop() else { break };
            let node = component.feedback[column as usize] as usize;
            let factor = self.sums[column as usize].take().unwrap_or(F::ZERO);
            let (start, end) = self.equations[node].terms;
            budget.spend((end - start) as usize + 10, 2 * factor.cost())?;
            self.substitute(node, &factor, &mut sums);
        }
        self.sums[position as usize] = None;
        let (constant, exit) = sums;
        let mut pivot = exit.clone();
        self.columns.iter().flat_map(|x| &self.sums[*x as usize]).for_each(|sum| pivot.add(sum));
        let node = component.feedback[position as usize] as usize;
        if pivot == F::ZERO {
            self.store(node, F::ZERO, F::ONE)?;
            return Ok(false);
        }
        for column in &self.columns {
            self.sums[*column as usize].iter_mut().for_each(|sum| *sum = sum.over(&pivot));
        }
        self.store(node, constant.over(&pivot), exit.over(&pivot))?;
        Ok(true)
    }
}

#[inline(always)]
fn accumulator<'a, F: Field>(
    sums: &'a mut [Option<F>],
    columns: &mut Vec<u32>,
    column: u32,
) -> &'a mut F {
    sums[column as usize].get_or_insert_with(|| {
        columns.push(column);
        F::ZERO
    })
}
