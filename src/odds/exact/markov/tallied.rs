//! Solves a loop in floats with its tallies kept out of the chain's states.
//!
//! Mass is held in *layers*, one for each value of the tallies, and flows over the same
//! [`StepMatrix`] from each layer to later ones. Negligible masses are truncated.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use super::step_matrix::{EXITS, StepMatrix};
use super::{ChainLoop, EXIT_BASE};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{LoopTally, SlotRow};

/// The share of epsilon below which one state's mass in one layer is truncated.
const NEGLIGIBLE: f64 = 1e-5;
/// A layer that needs more sweeps has slow cycles, which are better solved as linear systems.
const MAX_SWEEPS: usize = 256;
/// The layers before the first search for states that cannot exit.
const FIRST_CHECK: usize = 64;
/// The fixed cost of lengthening a layer.
const LAYER_COST: usize = 100;

/// The mass in each state, as far as any has some.
type Layer<W> = Vec<W>;

/// The mass that is still in the loop.
#[derive(Default)]
struct Layers<W> {
    /// By each tally's distance from its first value, which no step reduces.
    waiting: BTreeMap<SlotRow, Layer<W>>,
    /// The total length of those.
    waiting_cells: usize,
    /// Those of the layer being drained.
    distances: SlotRow,
    /// By step, the layers that it has added to. It is itself the first.
    open: Vec<Layer<W>>,
    /// The mass that has gone from it to each abort, and then to each result.
    exits: Vec<W>,
}

impl<W: Weight> Engine<'_, W> {
    /// `None` if the loop is better solved whole: a tally may go both ways or overflow, or some
    /// states are left slowly or never.
    pub(super) fn solve_tallied(
        &mut self,
        source: &ChainLoop,
        initial: &[i64],
    ) -> Result<Option<Distribution<W>>> {
        let (mut matrix, mut layers) = (StepMatrix::new(source, initial), Layers::default());
        layers.put(matrix.steps().get(0).into(), vec![W::ONE]);
        let (mut results, mut drained) = (Distribution::new(source.kernel.width), 0_usize);
        while layers.open_next() {
            self.budget.doubt(0)?;
            if !self.drain_layer(source, &mut matrix, &mut layers)?
                || layers.add_exits(&matrix, source.tallies, initial, &mut results).is_none()
            {
                return Ok(None);
            }
            layers.close(&matrix);
            let bytes = layers.waiting_cells * W::BYTES + matrix.bytes() + results.bytes();
            self.charge(layers.exits.len() + matrix.steps().len(), LOOKUP_COST, bytes)?;
            drained += 1;
            let is_check_due = drained >= FIRST_CHECK && drained.is_power_of_two();
            if is_check_due && !matrix.may_always_exit(source.controls_exit, &mut self.budget)? {
                return Ok(None);
            }
        }
        let exits = matrix.exits();
        let aborts = ABORTS.into_iter().filter(|abort| exits.has_abort[*abort as usize]);
        aborts.for_each(|abort| results.record_abort(abort, exits.error.as_ref()));
        Ok(Some(results))
    }

    /// Moves all the mass out of the current layer. Returns whether it could.
    fn drain_layer(
        &mut self,
        source: &ChainLoop,
        matrix: &mut StepMatrix<W>,
        layers: &mut Layers<W>,
    ) -> Result<bool> {
        let negligible = self.epsilon * NEGLIGIBLE;
        for _ in 0..MAX_SWEEPS {
            let mut state = 0;
            while let Some(skipped) = layers.open[0][state..].iter().position(|x| *x != W::ZERO) {
                state += skipped;
                let mass = replace(&mut layers.open[0][state], W::ZERO);
                if mass.to_float(&W::ONE) < negligible {
                    layers.truncate(&mass);
                    continue;
                }
                while matrix.explored() <= state {
                    if !self.add_row(source, matrix)? {
                        return Ok(false);
                    }
                }
                layers.propagate(matrix, state, &mass, &mut self.budget)?;
            }
            self.budget.spend(layers.open[0].len(), 2)?;
            if layers.open[0].iter().all(|mass| *mass == W::ZERO) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl<W: Weight> Layers<W> {
    fn put(&mut self, distances: SlotRow, layer: Layer<W>) {
        self.waiting_cells += layer.len();
        self.waiting.insert(distances, layer);
    }

    /// Makes the first waiting layer the current one. Returns whether there is any.
    fn open_next(&mut self) -> bool {
        let Some((distances, layer)) = self.waiting.pop_first() else { return false };
        self.waiting_cells -= layer.len();
        (self.distances, self.open, self.exits) = (distances, vec![layer], Vec::new());
        true
    }

    /// Puts back the layers that the current one has added to.
    fn close(&mut self, matrix: &StepMatrix<W>) {
        for (step, layer) in take(&mut self.open).into_iter().enumerate().skip(1) {
            if !layer.is_empty() {
                self.put(after(&self.distances, matrix.steps().get(step)), layer);
            }
        }
    }

    fn truncate(&mut self, mass: &W) {
        self.exits.resize(self.exits.len().max(Abort::Truncated as usize + 1), W::ZERO);
        self.exits[Abort::Truncated as usize] += mass;
    }

    /// Sends mass from a state of the current layer along that state's transitions.
    #[inline]
    fn propagate(
        &mut self,
        matrix: &StepMatrix<W>,
        state: usize,
        mass: &W,
        budget: &mut Budget,
    ) -> Result {
        let (visits, _) = mass.divide(matrix.outflow(state));
        budget.spend(matrix.transition_count(state) + LOOKUP_COST, 1)?;
        self.open.resize(matrix.steps().len(), Vec::new());
        for (run, targets, weights) in matrix.runs(state) {
            let (step, end) = (run.step as usize, run.target_end as usize);
            let masses = self.open.get_mut(step).unwrap_or(&mut self.exits);
            if masses.is_empty() && run.step != EXITS {
                let later = after(&self.distances, matrix.steps().get(step));
                *masses = self.waiting.remove(&later).unwrap_or_default();
                self.waiting_cells -= masses.len();
            }
            if end > masses.len() {
                budget.spend(end - masses.len() + LAYER_COST, 1)?;
                masses.resize(end, W::ZERO);
            }
            spread(&visits, targets, weights, masses);
        }
        // Only a self-loop can have added to it, and the outflow has allowed for that.
        self.open[0][state] = W::ZERO;
        Ok(())
    }

    /// Adds the current layer's exits to the results, with its tallies. `None` if one overflows.
    fn add_exits(
        &self,
        matrix: &StepMatrix<W>,
        tallies: &[LoopTally],
        initial: &[i64],
        results: &mut Distribution<W>,
    ) -> Option<()> {
        for (exit, mass) in self.exits.iter().enumerate().filter(|(_, mass)| **mass != W::ZERO) {
            let mass = Mass(&W::ONE, mass, &W::ONE);
            let Some(position) = exit.checked_sub(ABORTS.len()) else {
                results.abort(ABORTS[exit], None, mass);
                continue;
            };
            let mut row = SlotRow::from(matrix.exits().rows.get(position));
            for ((tally, distance), sign) in tallies.iter().zip(&self.distances).zip(matrix.signs())
            {
                let value = initial[tally.column].checked_add(distance * sign);
                for &output in &tally.outputs {
                    row[output] = value?.checked_add(row[output])?;
                }
            }
            results.add(&row, mass);
        }
        Some(())
    }
}

/// The distances of the layer that a step leads to.
fn after(distances: &[i64], step: &[i64]) -> SlotRow {
    distances.iter().zip(step).map(|(distance, amount)| distance + amount.abs()).collect()
}

/// The hottest loop. As a function of its own, it knows that its slices do not overlap.
#[inline(never)]
fn spread<W: Weight>(visits: &W, targets: &[u32], weights: &[W], masses: &mut [W]) {
    for (target, weight) in targets.iter().zip(weights) {
        masses[(target % EXIT_BASE) as usize].add_product(visits, weight);
    }
}
