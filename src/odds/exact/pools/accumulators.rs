//! What the dynamic programme over faces keeps of a statistic, as columns of its state.

use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, Machine, PoolView, Repr};
use crate::program::{Pattern, Value};

/// A reader of one pool's dice, which meets them in order of face.
pub struct Accumulator<'a> {
    filters: Vec<DiceFilter<'a>>,
    target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    Statistic {
        column: usize,
        aggregate: Aggregate,
    },
    /// The pool before `.beats`.
    Ours(Pairing),
    Theirs(Pairing),
}

/// The columns of one `beats`, whose dice are met from the highest down.
#[derive(Clone, Copy)]
pub struct Pairing {
    /// Which pool is ours.
    pub winner: usize,
    wins: usize,
    /// Our dice so far, less theirs.
    lead: usize,
    /// Our unpaired dice on higher faces than the current one. Each wins against their next die.
    above: usize,
}

enum DiceFilter<'a> {
    /// Passes the dice that match, or else those that do not.
    Pattern(&'a Pattern<Value>, bool),
    /// Passes only the first dice to arrive, or else all but those. `column` counts them down.
    Window { count: usize, counts_first: bool, passes_first: bool, column: usize },
}

impl<'a> Accumulator<'a> {
    /// No view may count from the end that is met last once a pattern has made the size unknown.
    pub fn new(
        views: &'a [PoolView<Value>],
        target: Target,
        descends: bool,
        width: &mut usize,
    ) -> Self {
        let filters = views.iter().map(|view| match view {
            PoolView::Filter { pattern, keeps } => DiceFilter::Pattern(pattern, *keeps),
            PoolView::Rank { count, from_top, keeps } => {
                let (count, counts_first, column) =
                    (count.as_count(), *from_top == descends, *width);
                *width += 1;
                DiceFilter::Window {
                    count,
                    counts_first,
                    passes_first: counts_first == *keeps,
                    column,
                }
            }
        });
        Self { filters: filters.collect(), target }
    }

    /// Sets its columns for a pool of this size.
    pub fn start(&self, state: &mut [i64], mut size: usize, machine: &mut Machine) {
        for filter in &self.filters {
            if let DiceFilter::Window { count, counts_first, passes_first, column } = *filter {
                let first = if counts_first { count.min(size) } else { size.saturating_sub(count) };
                state[column] = first as i64;
                size = if passes_first { first } else { size - first };
            }
        }
        if let Target::Statistic { column, aggregate: Aggregate::Sorted } = self.target {
            state[column] = machine.interner.encode(Repr::Interned, &Value::pool(Vec::new()));
        }
    }

    /// Adds `dice` dice that show this face.
    pub fn add(
        &self,
        state: &mut [i64],
        face: &Value,
        dice: usize,
        machine: &mut Machine,
    ) -> Result {
        let mut dice = dice as i64;
        for filter in &self.filters {
            match *filter {
                DiceFilter::Pattern(pattern, keeps) if pattern.matches(face) != keeps => dice = 0,
                DiceFilter::Pattern(..) => {}
                DiceFilter::Window { passes_first, column, .. } => {
                    let first = dice.min(state[column]);
                    state[column] -= first;
                    dice = if passes_first { first } else { dice - first };
                }
            }
        }
        match self.target {
            _ if dice == 0 => {}
            Target::Statistic { column, aggregate: Aggregate::Count } => state[column] += dice,
            Target::Statistic { column, aggregate: Aggregate::Sum } => {
                let sum =
                    face.as_int().checked_mul(dice).and_then(|x| x.checked_add(state[column]));
                state[column] = sum.ok_or(EngineError::OverBudget)?;
            }
            Target::Statistic { column, .. } => {
                let mut faces =
                    machine.interner.decode(Repr::Interned, state[column]).items().to_vec();
                faces.resize(faces.len() + dice as usize, face.clone());
                machine.steps += 10 + 2 * faces.len() as u64;
                state[column] = machine.interner.encode(Repr::Interned, &Value::pool(faces));
            }
            Target::Ours(pairing) => state[pairing.lead] += dice,
            Target::Theirs(Pairing { wins, lead, above, .. }) => {
                let won = dice.min(state[above]);
                state[wins] += won;
                state[above] -= won;
                state[lead] -= dice;
            }
        }
        Ok(())
    }

    /// Whether no later die can change it.
    pub fn is_saturated(&self, state: &[i64]) -> bool {
        self.filters.iter().any(|filter| match *filter {
            DiceFilter::Window { passes_first, column, .. } => passes_first && state[column] == 0,
            DiceFilter::Pattern(..) => false,
        })
    }
}

impl Pairing {
    pub fn new(winner: usize, wins: usize, width: &mut usize) -> Self {
        *width += 2;
        Self { winner, wins, lead: *width - 2, above: *width - 1 }
    }

    /// Forgets what only their dice on the current face could read, so that states merge.
    pub fn end_their_face(self, state: &mut [i64]) {
        state[self.above] = 0;
    }

    /// Moves on to a lower face. A lead counts only as far as the dice left in each pool can use it.
    pub fn end_face(self, state: &mut [i64], left: [i64; 2]) {
        state[self.lead] = state[self.lead].clamp(-left[self.winner], left[1 - self.winner]);
        state[self.above] = state[self.lead].max(0);
    }
}
