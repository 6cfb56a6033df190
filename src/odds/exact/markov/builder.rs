//! A loop's chain as far as it is explored: its states, their transitions, and its exits.

use std::rc::Rc;

use super::absorption::{EXIT_BASE, TransitionMatrix, absorb};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{LoopTally, Repr, SlotRow, SpannedFault, Var};
use crate::odds::row_set::RowSet;
use crate::program::scc::Components;

pub struct ChainBuilder<W> {
    pub states: RowSet,
    pub transitions: TransitionMatrix<W>,
    /// The loop's results, unweighted until the chain is solved.
    pub exits: Distribution<W>,
    /// The weights of the transitions from the state being explored.
    current_row: Weights<W>,
    /// The 1-based index of the last transition to each state and to each exit.
    last_transition: [Vec<u32>; 2],
}

impl<W: Weight> Sink<W> for ChainBuilder<W> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], continues: bool, mass: Mass<W>) {
        let target = self.target_of(row, continues);
        self.add_transition(target, !continues, mass);
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>) {
        self.exits.record_abort(abort, error);
        self.add_transition(abort as usize, true, mass);
    }

    #[inline]
    fn bytes(&self) -> usize {
        // Solving takes several more words for each state.
        let states = self.states.bytes() + 48 * self.states.len();
        states + self.exits.rows.bytes() + self.transitions.bytes()
    }
}

impl<W: Weight> ChainBuilder<W> {
    pub fn new(initial: &[i64], width: usize) -> Self {
        let mut states = RowSet::new(initial.len());
        states.push(initial);
        let (transitions, exits) = (TransitionMatrix::default(), Distribution::new(width));
        let current_row = Weights::new(Vec::new(), W::ONE);
        Self { states, transitions, exits, current_row, last_transition: Default::default() }
    }

    /// The first state whose transitions are not yet known.
    #[inline]
    pub fn next_state(&self) -> Option<&[i64]> {
        let explored = self.transitions.explored();
        (explored < self.states.len()).then(|| self.states.get(explored))
    }

    /// Ends the transitions of the state being explored.
    #[inline]
    pub fn finish_state(&mut self) {
        self.transitions.finish_state(self.current_row.drain());
    }

    /// Frees what only exploration needs.
    pub fn drop_states(&mut self) {
        (self.states, self.last_transition) = Default::default();
    }

    pub fn exit_count(&self) -> usize {
        ABORTS.len() + self.exits.len()
    }

    #[inline(always)]
    pub fn target_of(&mut self, row: &[i64], continues: bool) -> usize {
        if continues { self.states.intern(row) } else { ABORTS.len() + self.exits.rows.intern(row) }
    }

    #[inline(always)]
    pub fn add_transition(&mut self, target: usize, is_exit: bool, mass: Mass<W>) {
        let last_transition = &mut self.last_transition[usize::from(is_exit)];
        if last_transition.len() <= target {
            last_transition.resize(2 * target + 1, 0);
        }
        let row_start = self.transitions.weights.len();
        if last_transition[target] as usize <= row_start {
            self.transitions.targets.push(target as u32 + if is_exit { EXIT_BASE } else { 0 });
            last_transition[target] = self.transitions.targets.len() as u32;
        }
        self.current_row.add(last_transition[target] as usize - 1 - row_start, mass);
    }

    /// Whether the later half of the states has, or may have, larger values than the earlier half.
    pub fn is_growing(&self, state: &[Var], budget: &mut Budget) -> Result<bool> {
        let half = self.states.len() / 2;
        for (column, var) in state.iter().enumerate() {
            budget.progress(self.states.len())?;
            let size = |position| self.states.get(position)[column].unsigned_abs();
            let [earlier, later] = [0..half, half..self.states.len()].map(|x| x.map(size).max());
            if var.repr == Repr::Interned || later > earlier.max(Some(0)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some tally has fallen from its first value, as a store of ammunition does.
    pub fn counts_down(&self, tallies: &[LoopTally]) -> bool {
        let [first, latest] = [0, self.states.len() - 1].map(|state| self.states.get(state));
        tallies.iter().any(|tally| latest[tally.column] < first[tally.column])
    }

    /// Classifies each unexplored state as certainly divergent, or else as truncated.
    pub fn classify_frontier(
        &self,
        controls_exit: &[bool],
        budget: &mut Budget,
    ) -> Result<Vec<Abort>> {
        let may_exit = may_exit(&self.states, &self.transitions, controls_exit, budget)?;
        let classify =
            |may_exit: &bool| if *may_exit { Abort::Truncated } else { Abort::Divergent };
        Ok(may_exit[self.transitions.explored()..].iter().map(classify).collect())
    }

    pub fn absorb(&self, frontier: &[Abort], budget: &mut Budget) -> Result<(Weights<W>, bool)> {
        absorb(&self.transitions, frontier, self.exit_count(), budget, |_, _| {})
    }

    /// The mass that reaches the truncated part of the frontier, worked out in floats.
    pub fn estimate_truncated(&self, frontier: &[Abort], budget: &mut Budget) -> Result<f64> {
        let floats = self.transitions.to_floats(budget)?;
        let (masses, _) = absorb(&floats, frontier, self.exit_count(), budget, |_, _| {})?;
        Ok(masses.values[Abort::Truncated as usize])
    }

    pub fn take_distribution(
        &mut self,
        frontier: &[Abort],
        (masses, has_closed_class): (Weights<W>, bool),
    ) -> Distribution<W> {
        let mut distribution = std::mem::replace(&mut self.exits, Distribution::new(0));
        frontier.iter().for_each(|abort| distribution.record_abort(*abort, None));
        if has_closed_class {
            distribution.record_abort(Abort::Divergent, None);
        }
        Distribution { masses, ..distribution }
    }
}

/// Whether each state may reach an exit, as far as the chain is explored.
///
/// States equal in the variables that control exit behave alike, so reachability is by class.
pub fn may_exit<W: Weight>(
    states: &RowSet,
    transitions: &TransitionMatrix<W>,
    controls_exit: &[bool],
    budget: &mut Budget,
) -> Result<Vec<bool>> {
    let columns: Vec<_> = (0..controls_exit.len()).filter(|x| controls_exit[*x]).collect();
    let (mut classes, mut class_of) = (RowSet::new(columns.len()), Vec::new());
    for row in states.iter() {
        budget.progress(LOOKUP_COST + columns.len())?;
        let projected: SlotRow = columns.iter().map(|column| row[*column]).collect();
        class_of.push(classes.intern(&projected) as u32);
    }
    let explored = &class_of[..transitions.explored()];
    let mut successors: Vec<Option<Vec<u32>>> = vec![None; classes.len()];
    for (state, class) in explored.iter().enumerate() {
        let targets = transitions.targets_of(state).iter();
        budget.progress(LOOKUP_COST + targets.len())?;
        let classes = targets.map(|x| class_of.get(*x as usize).copied().unwrap_or(EXIT_BASE));
        successors[*class as usize].get_or_insert_with(|| classes.collect());
    }
    let next = |class: usize| successors[class].as_deref().unwrap_or(&[EXIT_BASE]);
    let mut may_exit = vec![false; classes.len()];
    let components = Components::try_tarjan(classes.len(), next, |work| budget.progress(work))?;
    for component in components.iter().rev() {
        budget.progress(LOOKUP_COST * component.len())?;
        let mut targets = component.iter().flat_map(|class| next(*class as usize));
        let ends = targets.any(|target| *may_exit.get(*target as usize).unwrap_or(&true));
        component.iter().for_each(|class| may_exit[*class as usize] = ends);
    }
    Ok(class_of.iter().map(|class| may_exit[*class as usize]).collect())
}
