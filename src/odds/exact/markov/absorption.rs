//! Absorption probabilities, by propagating mass through the components in topological order.
//!
//! Only the ratios within a state's row matter, so self-loops are dropped and the row renormalised.
//! An otherwise acyclic chain takes one O(V + E) pass; each larger component is a linear solve.

use std::mem::replace;

use super::ChainComponent;
use crate::odds::exact::prelude::*;
use crate::program::scc::Components;

/// Targets from here up are absorbing: first the aborts, then the results.
pub const EXIT_BASE: u32 = 1 << 31;

/// From this many states, a component's lists outgrow the cache, and each state has these costs.
const LARGE_COMPONENT: usize = 4096;
const MEMBER_COST: usize = 400;
const MEMBER_BYTES: usize = 160;

/// The transitions from each explored state to distinct targets, in compressed sparse row form.
pub struct TransitionMatrix<W> {
    pub targets: Vec<u32>,
    pub weights: Vec<W>,
    /// Where each state's row starts, then where the last one ends.
    row_starts: Vec<u32>,
    words: usize,
}

impl<W> Default for TransitionMatrix<W> {
    fn default() -> Self {
        Self { targets: Vec::new(), weights: Vec::new(), row_starts: vec![0], words: 0 }
    }
}

impl<W: Weight> TransitionMatrix<W> {
    pub fn explored(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// Appends the weights of the targets added since the last state.
    #[inline]
    pub fn finish_state(&mut self, weights: impl Iterator<Item = W>) {
        self.weights.extend(weights.inspect(|weight| self.words += weight.words()));
        self.row_starts.push(self.weights.len() as u32);
    }

    pub fn bytes(&self) -> usize {
        self.targets.len() * (4 + W::BYTES) + 8 * self.words
    }

    #[inline]
    pub fn range(&self, state: usize) -> std::ops::Range<usize> {
        self.row_starts[state] as usize..self.row_starts[state + 1] as usize
    }

    #[inline]
    pub fn targets_of(&self, state: usize) -> &[u32] {
        &self.targets[self.range(state)]
    }

    /// A state's transitions, without its self-loop.
    #[inline]
    fn outgoing(&self, state: u32) -> impl Iterator<Item = (u32, &W)> {
        let range = self.range(state as usize);
        let transitions = self.targets[range.clone()].iter().copied().zip(&self.weights[range]);
        transitions.filter(move |(target, _)| *target != state)
    }

    pub fn to_floats(&self, budget: &mut Budget) -> Result<TransitionMatrix<f64>> {
        let mut floats = TransitionMatrix::default();
        for state in 0..self.explored() {
            let weights = &self.weights[self.range(state)];
            let total = W::sum(weights);
            budget.progress(weights.len() * multiply_cost(total.words(), 0))?;
            floats.targets.extend(self.targets_of(state));
            floats.finish_state(weights.iter().map(|weight| weight.to_float(&total)));
        }
        Ok(floats)
    }
}

/// The mass that reaches each exit from state 0, and whether some states can reach none.
///
/// `frontier` gives the abort that each unexplored state counts as. In floats, `on_visits` gets the
/// mean visits to each state, over its row's total.
pub fn absorb<W: Weight>(
    transitions: &TransitionMatrix<W>,
    frontier: &[Abort],
    exit_count: usize,
    budget: &mut Budget,
    on_visits: impl FnMut(u32, &W),
) -> Result<(Weights<W>, bool)> {
    let explored = transitions.explored();
    budget.spend(transitions.targets.len(), 10)?;
    let successors = |state| transitions.targets_of(state);
    let components = Components::try_tarjan(explored, successors, |work| budget.progress(work))?;
    absorb_from(0, components.iter(), transitions, frontier, exit_count, budget, on_visits)
}

/// As [`absorb`], from `start`. `components` are those that it reaches, in topological order.
pub fn absorb_from<'c, W: Weight>(
    start: usize,
    components: impl Iterator<Item = &'c [u32]>,
    transitions: &TransitionMatrix<W>,
    frontier: &[Abort],
    exit_count: usize,
    budget: &mut Budget,
    mut on_visits: impl FnMut(u32, &W),
) -> Result<(Weights<W>, bool)> {
    let explored = transitions.explored();
    let mut flow = MassFlow {
        transitions,
        frontier,
        budget,
        masses: vec![W::ZERO; explored + exit_count],
        factors_applied: vec![0; if W::IS_EXACT { explored + exit_count } else { 0 }],
        scale_factors: Vec::new(),
        scale: W::ONE,
        words_held: 0,
        local_indexes: Vec::new(),
        has_closed_class: false,
    };
    flow.masses[start] = W::ONE;
    for component in components {
        match component {
            [state] => flow.propagate_state(*state, &mut on_visits)?,
            _ => flow.propagate_component(component, &mut on_visits)?,
        }
    }
    Budget::check_memory(exit_count, 8 * flow.scale.words())?;
    flow.budget.spend(exit_count, multiply_cost(flow.scale.words(), flow.scale.words()))?;
    let exits = (explored..explored + exit_count).map(|exit| flow.take(exit));
    let weights = exits.collect::<Result<Vec<_>>>()?;
    if !W::IS_EXACT && !W::sum(&weights).to_float(&W::ONE).is_finite() {
        return Err(EngineError::Underflow);
    }
    Ok((Weights::new(weights, flow.scale), flow.has_closed_class))
}

struct MassFlow<'a, W> {
    transitions: &'a TransitionMatrix<W>,
    frontier: &'a [Abort],
    budget: &'a mut Budget,
    /// The mass that has reached each explored state, then each exit.
    masses: Vec<W>,
    /// How many of `scale_factors` each mass has been multiplied by; the rest are applied lazily.
    factors_applied: Vec<u32>,
    /// The successive factors of `scale`.
    scale_factors: Vec<W>,
    scale: W,
    words_held: usize,
    /// Each state's index in the component being solved.
    local_indexes: Vec<Option<u32>>,
    has_closed_class: bool,
}

impl<W: Weight> MassFlow<'_, W> {
    #[inline]
    fn propagate_state(&mut self, state: u32, on_visits: &mut impl FnMut(u32, &W)) -> Result {
        let (transitions, inflow) = (self.transitions, self.take(state as usize)?);
        if transitions.outgoing(state).next().is_none() {
            on_visits(state, &inflow);
            return self.absorb_as_divergent(&inflow);
        }
        let outflow = W::sum(transitions.outgoing(state).map(|(_, weight)| weight));
        let (visits, scale_factor) = inflow.divide(&outflow);
        on_visits(state, &visits);
        self.rescale(scale_factor);
        transitions.outgoing(state).try_for_each(|(to, weight)| self.add(to, &visits, weight))?;
        if W::IS_EXACT {
            let work = multiply_cost(visits.words(), outflow.words());
            self.budget.spend(transitions.range(state as usize).len() + 4, work)?;
            return Budget::check_memory(self.words_held, 8);
        }
        self.budget.progress(5 * transitions.range(state as usize).len())
    }

    fn propagate_component(
        &mut self,
        members: &[u32],
        on_visits: &mut impl FnMut(u32, &W),
    ) -> Result {
        if members.len() >= LARGE_COMPONENT {
            Budget::check_memory(members.len(), MEMBER_BYTES)?;
            self.budget.spend(members.len(), MEMBER_COST)?;
        }
        // Eliminating in reverse order of discovery reduces fill-in.
        let mut members = members.to_vec();
        members.sort_unstable_by(|x, y| y.cmp(x));
        self.local_indexes.resize(self.transitions.explored(), None);
        (0..).zip(&members).for_each(|(local, x)| self.local_indexes[*x as usize] = Some(local));
        let (mut component, mut exit_edges) = (ChainComponent::default(), Vec::new());
        for (local, &state) in members.iter().enumerate() {
            self.budget.progress(LOOKUP_COST * self.transitions.range(state as usize).len())?;
            let mut inside = Vec::with_capacity(self.transitions.range(state as usize).len());
            let mut exit_weight = W::ZERO;
            for (target, weight) in self.transitions.outgoing(state) {
                if let Some(&Some(other)) = self.local_indexes.get(target as usize) {
                    inside.push((other, weight.clone()));
                } else {
                    exit_weight += weight;
                    exit_edges.push((local, target, weight));
                }
            }
            component.transitions.push(inside);
            component.exit_weights.push(exit_weight);
            component.inflow.push(self.take(state as usize)?);
        }
        members.iter().for_each(|state| self.local_indexes[*state as usize] = None);
        if exit_edges.is_empty() {
            let inflow = W::sum(&component.inflow);
            members.iter().for_each(|state| on_visits(*state, &inflow));
            return self.absorb_as_divergent(&inflow);
        }
        let (visits, scale_factor) = W::solve_component(&component, self.budget)?;
        members.iter().zip(&visits).for_each(|(state, visits)| on_visits(*state, visits));
        self.rescale(scale_factor);
        for (local, target, weight) in exit_edges {
            self.add(target, &visits[local], weight)?;
        }
        Budget::check_memory(self.words_held, 8)
    }

    fn absorb_as_divergent(&mut self, inflow: &W) -> Result {
        self.has_closed_class = true;
        self.add(EXIT_BASE + Abort::Divergent as u32, inflow, &W::ONE)
    }

    #[inline]
    fn rescale(&mut self, scale_factor: W) {
        if W::IS_EXACT && scale_factor != W::ONE {
            self.scale = self.scale.times(&scale_factor);
            self.scale_factors.push(scale_factor);
        }
    }

    #[inline]
    fn add(&mut self, target: u32, visits: &W, weight: &W) -> Result {
        let explored = self.transitions.explored();
        let position = match target.checked_sub(EXIT_BASE) {
            Some(exit) => explored + exit as usize,
            None if (target as usize) < explored => target as usize,
            None => explored + self.frontier[target as usize - explored] as usize,
        };
        if !W::IS_EXACT {
            self.masses[position].add_product(visits, weight);
            return Ok(());
        }
        let mut mass = self.take(position)?;
        mass.add_product(visits, weight);
        self.words_held += mass.words();
        self.masses[position] = mass;
        Ok(())
    }

    /// Removes a mass, converted to the current scale.
    #[inline]
    fn take(&mut self, position: usize) -> Result<W> {
        let mass = replace(&mut self.masses[position], W::ZERO);
        self.budget.progress(4 + multiply_cost(mass.words(), mass.words()))?;
        if !W::IS_EXACT {
            return Ok(mass);
        }
        self.words_held -= mass.words().min(self.words_held);
        let applied =
            replace(&mut self.factors_applied[position], self.scale_factors.len() as u32) as usize;
        if applied == self.scale_factors.len() || mass == W::ZERO {
            return Ok(mass);
        }
        let mut product = W::ONE;
        for factor in &self.scale_factors[applied..] {
            self.budget.progress(multiply_cost(product.words(), factor.words()))?;
            product = product.times(factor);
        }
        Ok(mass.times(&product))
    }
}
