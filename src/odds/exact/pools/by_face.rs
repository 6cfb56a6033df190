//! Any statistics of a pool, by dynamic programming over the faces from the highest down.
//!
//! A state is the number of dice remaining and each statistic's partial value. It branches on how
//! many dice show the current face, so the cost is O(faces × states × dice).

use super::{decks, prefix_sums};
use crate::odds::exact::budget::{
    EngineError, EngineResult, LOOKUP_COST, WorkBudget, multiply_cost,
};
use crate::odds::exact::distribution::{Distribution, Mass, MassSink, Weights};
use crate::odds::exact::engine::Engine;
use crate::odds::exact::polynomial::power_words;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::{Aggregate, Machine, PoolView, Repr, SlotRow, Statistic};
use crate::program::{Pattern, Value};

/// The faces, from low to high.
pub enum FaceSet<'a, W> {
    Dice(&'a Distribution<W>),
    /// Each card, and how many copies there are.
    Cards(&'a [(i64, usize)]),
}

/// A statistic, accumulated from the highest die down.
struct StatisticAccumulator<'a> {
    filters: Vec<DiceFilter<'a>>,
    aggregate: Aggregate,
}

enum DiceFilter<'a> {
    Pattern(&'a Pattern<Value>, bool),
    /// Passes the incoming dice whose rank is in `from..to`. The state's `column` counts the dice
    /// seen so far.
    Window {
        from: usize,
        to: Option<usize>,
        column: usize,
    },
}

impl<W: Weight> Engine<'_, W> {
    pub(super) fn by_face(
        &mut self,
        face_set: &FaceSet<W>,
        count: usize,
        repr: Repr,
        statistics: &[Statistic<Value>],
    ) -> EngineResult<Distribution<W>> {
        // The columns are the statistics, the dice remaining, then the windows' counts.
        let (remaining_column, mut width) = (statistics.len(), statistics.len() + 1);
        let accumulators = statistics
            .iter()
            .map(|statistic| StatisticAccumulator::new(statistic, count, &mut width));
        let Some(accumulators) = accumulators.collect::<Option<Vec<_>>>() else {
            let hands =
                self.by_face(face_set, count, repr, &[Statistic::unfiltered(Aggregate::Sorted)])?;
            return self.evaluate_statistics(&hands, repr, statistics);
        };
        let mut start = SlotRow::from_elem(0, width);
        start[remaining_column] = count as i64;
        for (cell, _) in
            start.iter_mut().zip(statistics).filter(|(_, x)| x.aggregate == Aggregate::Sorted)
        {
            *cell = self.machine.interner.encode(Repr::Interned, &Value::pool(Vec::new()));
        }
        if count == 0 {
            return Ok(Distribution::point_mass(&start[..remaining_column]));
        }
        let mut splitter = FaceSplitter::new(face_set, count)?;
        let (mut states, mut finished) =
            (Distribution::<W>::point_mass(&start), Distribution::new(remaining_column));
        for face in (0..splitter.faces.len()).rev() {
            let (value, mut next) = (
                self.machine.interner.decode(repr, splitter.faces[face]),
                Distribution::new(width),
            );
            let (mut splits, mut cached_splits) = (vec![None; count + 1], 0);
            for (state, mass) in states.iter() {
                let remaining = state[remaining_column] as usize;
                let work = 4 * LOOKUP_COST + multiply_cost(mass.words(), splitter.words);
                self.charge(remaining + 1, work, next.bytes() + finished.bytes())?;
                cached_splits += if splits[remaining].is_none() { remaining + 1 } else { 0 };
                WorkBudget::check_memory(cached_splits, 8 * splitter.words + size_of::<W>())?;
                let (fewest, splits) =
                    splits[remaining].get_or_insert_with(|| splitter.splits(face, remaining));
                let scale = states.scale().times(&splits.scale);
                for (dice, weight) in (*fewest..).zip(&splits.values) {
                    let mut state = SlotRow::from_slice(state);
                    state[remaining_column] -= dice as i64;
                    for (column, accumulator) in accumulators.iter().enumerate() {
                        accumulator.accumulate(
                            &mut state,
                            column,
                            &value,
                            dice,
                            &mut self.machine,
                        )?;
                    }
                    if dice == remaining
                        || accumulators.iter().all(|accumulator| accumulator.is_saturated(&state))
                    {
                        let weight =
                            weight.times(splitter.lower_faces_weight(face, remaining - dice));
                        finished.add(&state[..remaining_column], Mass(mass, &weight, &scale));
                    } else {
                        next.add(&state, Mass(mass, weight, &scale));
                    }
                }
            }
            states = next;
        }
        Ok(finished)
    }
}

impl<'a> StatisticAccumulator<'a> {
    /// `None` if it takes the lowest of an unknown number of dice, whose rank is then unknown.
    fn new(statistic: &'a Statistic<Value>, count: usize, width: &mut usize) -> Option<Self> {
        let mut size = Some(count);
        let filters = statistic.views.iter().map(|view| match view {
            PoolView::Filter { pattern, keeps } => {
                size = None;
                Some(DiceFilter::Pattern(pattern, *keeps))
            }
            PoolView::Rank { count, from_top, keeps } => {
                let end = (count.as_int() as usize).min(size.unwrap_or(usize::MAX));
                let boundary = if *from_top { end } else { size? - end };
                let (from, to) =
                    if from_top == keeps { (0, Some(boundary)) } else { (boundary, None) };
                size = size.map(|size| to.unwrap_or(size) - from);
                *width += 1;
                Some(DiceFilter::Window { from, to, column: *width - 1 })
            }
        });
        Some(Self { filters: filters.collect::<Option<_>>()?, aggregate: statistic.aggregate })
    }

    /// Adds `dice` dice that show this face.
    fn accumulate(
        &self,
        state: &mut [i64],
        column: usize,
        face: &Value,
        mut dice: usize,
        machine: &mut Machine,
    ) -> EngineResult<()> {
        for filter in &self.filters {
            match *filter {
                DiceFilter::Pattern(pattern, keeps) if pattern.matches(face) != keeps => dice = 0,
                DiceFilter::Pattern(..) => {}
                DiceFilter::Window { from, to, column } => {
                    let (before, after) = (state[column] as usize, state[column] as usize + dice);
                    state[column] = after.min(to.unwrap_or(from)) as i64;
                    dice = after.min(to.unwrap_or(usize::MAX)).saturating_sub(before.max(from));
                }
            }
        }
        state[column] = match self.aggregate {
            _ if dice == 0 => state[column],
            Aggregate::Count => state[column] + dice as i64,
            Aggregate::Sum => {
                let sum = face
                    .as_int()
                    .checked_mul(dice as i64)
                    .and_then(|x| x.checked_add(state[column]));
                sum.ok_or(EngineError::OverBudget)?
            }
            _ => insert_faces(machine, state[column], &vec![face.clone(); dice], usize::MAX)[0],
        };
        Ok(())
    }

    /// Whether no lower die can change it.
    fn is_saturated(&self, state: &[i64]) -> bool {
        self.filters.iter().any(|filter| matches!(*filter, DiceFilter::Window { to: Some(to), column, .. } if state[column] as usize == to))
    }
}

/// Adds faces to an interned pool, and keeps only the `kept` highest.
pub fn insert_faces(machine: &mut Machine, pool: i64, faces: &[Value], kept: usize) -> SlotRow {
    let mut faces = [faces, machine.interner.decode(Repr::Interned, pool).items()].concat();
    machine.steps += 10 + 2 * faces.len() as u64;
    faces.sort();
    let pool = Value::List(faces[faces.len().saturating_sub(kept)..].into());
    SlotRow::from_elem(machine.interner.encode(Repr::Interned, &pool), 1)
}

/// Splits the remaining dice between one face and those below it.
struct FaceSplitter<'a, W> {
    face_set: &'a FaceSet<'a, W>,
    faces: Vec<i64>,
    cumulative: Vec<W>,
    /// A position in `cumulative`, and the cached powers of that entry.
    powers: (usize, Vec<W>),
    /// The most words in a split's weight.
    words: usize,
}

impl<'a, W: Weight> FaceSplitter<'a, W> {
    fn new(face_set: &'a FaceSet<W>, count: usize) -> EngineResult<Self> {
        let (faces, cumulative, words) = match face_set {
            FaceSet::Dice(die) => {
                let faces = die.rows.iter().map(|row| row[0]).collect();
                (faces, prefix_sums(die.weights()), power_words(die.scale(), count))
            }
            FaceSet::Cards(cards) => {
                (cards.iter().map(|(card, _)| *card).collect(), Vec::new(), count / 8 + 1)
            }
        };
        WorkBudget::check_memory(count, 8 * words)?;
        Ok(Self { face_set, faces, cumulative, powers: (usize::MAX, Vec::new()), words })
    }

    /// The fewest remaining dice that can show this face, and the weights from that number up.
    fn splits(&self, face: usize, remaining: usize) -> (usize, Weights<W>) {
        let (fewest, weights) = match self.face_set {
            FaceSet::Cards(cards) => return decks::hypergeometric(&cards[..=face], remaining),
            FaceSet::Dice(die) if face == 0 => {
                (remaining, vec![die.weights()[0].deferred_power(remaining)])
            }
            FaceSet::Dice(die) => (
                0,
                W::binomial(
                    &W::ONE,
                    remaining,
                    &die.weights()[face],
                    self.cumulative[face].deferred_factor(),
                ),
            ),
        };
        (fewest, Weights::new(weights, W::ONE))
    }

    fn lower_faces_weight(&mut self, face: usize, dice: usize) -> &W {
        if self.powers.0 != face {
            self.powers = (face, vec![W::ONE]);
        }
        let (powers, base) =
            (&mut self.powers.1, self.cumulative.get(face).map_or(W::ONE, |x| x.deferred_power(1)));
        while powers.len() <= dice {
            powers.push(powers[powers.len() - 1].times(&base));
        }
        &powers[dice]
    }
}
