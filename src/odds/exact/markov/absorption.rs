//! Absorption probabilities, by propagating mass through the components in topological order.
//!
//! Only the ratios within a state's row matter, so self-loops are dropped and the row renormalised.
//! An otherwise acyclic chain takes one O(V + E) pass; each larger component is a linear solve.

use std::mem::replace;

use super::ChainComponent;
use crate::odds::exact::budget::{EngineError, EngineResult, WorkBudget, multiply_cost};
use crate::odds::exact::distribution::Abort;
use crate::odds::exact::weight::Weight;
use crate::odds::scc::Components;

/// Targets from here up are absorbing: first the aborts, then the results.
pub const EXIT_BASE: u32 = 1 << 31;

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
        self.targets.len() * (4 + size_of::<W>()) + 8 * self.words
    }

    #[inline]
    fn range(&self, state: usize) -> std::ops::Range<usize> {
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

    pub fn to_floats(&self) -> TransitionMatrix<f64> {
        let mut floats = TransitionMatrix {
            targets: self.targets[..self.weights.len()].to_vec(),
            ..TransitionMatrix::default()
        };
        for state in 0..self.explored() {
            let weights = &self.weights[self.range(state)];
            let total = W::sum(weights);
            floats.finish_state(weights.iter().map(|weight| weight.to_float(&total)));
        }
        floats
    }
}

pub struct Absorption<W> {
    pub weights: Vec<W>,
    pub scale: W,
    /// Whether some states can never reach an exit.
    pub has_closed_class: bool,
}

/// Starts from state 0. `frontier` gives the abort that each unexplored state counts as.
pub fn absorption_probabilities<W: Weight>(
    transitions: &TransitionMatrix<W>,
    frontier: &[Abort],
    exit_count: usize,
    budget: &mut WorkBudget,
) -> EngineResult<Absorption<W>> {
    let explored = transitions.explored();
    budget.spend(transitions.targets.len(), 10)?;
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
    flow.masses[0] = W::ONE;
    for component in Components::tarjan(explored, |state| transitions.targets_of(state)).iter() {
        match component {
            [state] => flow.propagate_state(*state)?,
            _ => flow.propagate_component(component)?,
        }
    }
    WorkBudget::check_memory(exit_count, 8 * flow.scale.words())?;
    flow.budget.spend(exit_count, multiply_cost(flow.scale.words(), flow.scale.words()))?;
    let weights: Vec<_> = (explored..explored + exit_count).map(|exit| flow.take(exit)).collect();
    if !W::IS_EXACT && !W::sum(&weights).to_float(&W::ONE).is_finite() {
        return Err(EngineError::Underflow);
    }
    Ok(Absorption { weights, scale: flow.scale, has_closed_class: flow.has_closed_class })
}

struct MassFlow<'a, W> {
    transitions: &'a TransitionMatrix<W>,
    frontier: &'a [Abort],
    budget: &'a mut WorkBudget,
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
    fn propagate_state(&mut self, state: u32) -> EngineResult<()> {
        let (transitions, inflow) = (self.transitions, self.take(state as usize));
        if transitions.outgoing(state).next().is_none() {
            self.absorb_as_divergent(&inflow);
            return Ok(());
        }
        let outflow = W::sum(transitions.outgoing(state).map(|(_, weight)| weight));
        let (visits, scale_factor) = inflow.divide(&outflow);
        self.rescale(scale_factor);
        transitions.outgoing(state).for_each(|(target, weight)| self.add(target, &visits, weight));
        if W::IS_EXACT {
            let work = multiply_cost(visits.words(), outflow.words());
            self.budget.spend(transitions.range(state as usize).len() + 4, work)?;
            WorkBudget::check_memory(self.words_held, 8)?;
        }
        Ok(())
    }

    fn propagate_component(&mut self, members: &[u32]) -> EngineResult<()> {
        // Eliminating in reverse order of discovery reduces fill-in.
        let mut members = members.to_vec();
        members.sort_unstable_by(|x, y| y.cmp(x));
        self.local_indexes.resize(self.transitions.explored(), None);
        (0..)
            .zip(&members)
            .for_each(|(local, state)| self.local_indexes[*state as usize] = Some(local));
        let (mut component, mut exit_edges) = (ChainComponent::default(), Vec::new());
        for (local, &state) in members.iter().enumerate() {
            let (mut inside, mut exit_weight) = (Vec::new(), W::ZERO);
            for (target, weight) in self.transitions.outgoing(state) {
                if let Some(&Some(other)) = self.local_indexes.get(target as usize) {
                    inside.push((other, weight.clone()));
                } else {
                    exit_weight.add(weight);
                    exit_edges.push((local, target, weight));
                }
            }
            component.transitions.push(inside);
            component.exit_weights.push(exit_weight);
            component.inflow.push(self.take(state as usize));
        }
        members.iter().for_each(|state| self.local_indexes[*state as usize] = None);
        if exit_edges.is_empty() {
            self.absorb_as_divergent(&W::sum(&component.inflow));
            return Ok(());
        }
        let (visits, scale_factor) = W::solve_component(&component, self.budget)?;
        self.rescale(scale_factor);
        exit_edges
            .into_iter()
            .for_each(|(local, target, weight)| self.add(target, &visits[local], weight));
        WorkBudget::check_memory(self.words_held, 8)
    }

    fn absorb_as_divergent(&mut self, inflow: &W) {
        self.has_closed_class = true;
        self.add(EXIT_BASE + Abort::Divergent as u32, inflow, &W::ONE);
    }

    #[inline]
    fn rescale(&mut self, scale_factor: W) {
        if W::IS_EXACT && scale_factor != W::ONE {
            self.scale = self.scale.times(&scale_factor);
            self.scale_factors.push(scale_factor);
        }
    }

    #[inline]
    fn add(&mut self, target: u32, visits: &W, weight: &W) {
        let explored = self.transitions.explored();
        let position =
            match (target.checked_sub(EXIT_BASE), (target as usize).checked_sub(explored)) {
                (Some(exit), _) => explored + exit as usize,
                (None, Some(unexplored)) => explored + self.frontier[unexplored] as usize,
                (None, None) => target as usize,
            };
        let mut mass = self.take(position);
        mass.add_product(visits, weight);
        self.words_held += mass.words();
        self.masses[position] = mass;
    }

    /// Removes a mass, converted to the current scale.
    #[inline]
    fn take(&mut self, position: usize) -> W {
        let mass = replace(&mut self.masses[position], W::ZERO);
        if !W::IS_EXACT {
            return mass;
        }
        self.words_held -= mass.words().min(self.words_held);
        let applied =
            replace(&mut self.factors_applied[position], self.scale_factors.len() as u32) as usize;
        match &self.scale_factors[applied..] {
            [] => mass,
            _ if mass == W::ZERO => mass,
            [first, rest @ ..] => mass.times(&rest.iter().fold(first.clone(), |x, y| x.times(y))),
        }
    }
}
