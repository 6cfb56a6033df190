//! Any statistics of a pool, by dynamic programming over the faces from the highest down.
//!
//! A state is the number of dice remaining and each statistic's partial value. It branches on how
//! many dice show the current face, so the cost is O(faces × states × dice).

use super::multinomial::compositions;
use super::{DieSplitter, Pool, decks};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, Machine, PoolView, Repr, SlotRow, Statistic, VALUE_BYTES};
use crate::program::{Pattern, Value};

/// The faces, from low to high.
pub enum FaceSet<'a, W> {
    Dice(&'a Distribution<W>),
    /// Each card, and how many copies there are.
    Cards(&'a [(i64, usize)]),
}

/// A statistic, accumulated from the highest die down.
struct Accumulator<'a> {
    column: usize,
    filters: Vec<DiceFilter<'a>>,
    aggregate: Aggregate,
}

enum DiceFilter<'a> {
    /// Passes the dice that match, or else those that do not.
    Pattern(&'a Pattern<Value>, bool),
    /// Passes the incoming dice whose rank is in `from..to`. The state's `column` counts the dice
    /// seen so far.
    Window { from: usize, to: Option<usize>, column: usize },
}

impl<W: Weight> Engine<'_, W> {
    pub(super) fn by_face(&mut self, face_set: &FaceSet<W>, pool: &Pool) -> Evaluated<W> {
        let Pool { count, repr, ref statistics } = *pool;
        // The columns are the statistics, the dice remaining, then the windows' counts.
        let (remaining_column, mut width) = (statistics.len(), statistics.len() + 1);
        let accumulators = (0..statistics.len()).map(|x| Accumulator::new(pool, x, &mut width));
        let Some(accumulators) = accumulators.collect::<Option<Vec<_>>>() else {
            let statistics = vec![Statistic::unfiltered(Aggregate::Sorted)];
            let hands = self.by_face(face_set, &Pool { count, repr, statistics })?;
            return self.statistics_of(&hands, pool);
        };
        let mut start = SlotRow::from_elem(0, width);
        start[remaining_column] = count as i64;
        let is_list = |column: &usize| statistics[*column].aggregate == Aggregate::Sorted;
        for column in (0..remaining_column).filter(is_list) {
            start[column] = self.machine.interner.encode(Repr::Interned, &Value::pool(Vec::new()));
        }
        if count == 0 {
            return Ok(Distribution::point_mass(&start[..remaining_column]));
        }
        let mut splitter = FaceSplitter::new(face_set, count)?;
        let is_whole = |x: &Statistic<_>| x.views.is_empty() && x.aggregate == Aggregate::Sorted;
        if matches!(face_set, FaceSet::Dice(_)) && statistics.iter().any(is_whole) {
            let hands = compositions(count, splitter.faces.len());
            Budget::check_memory(hands, count * VALUE_BYTES)?;
        }
        let (mut states, mut finished) =
            (Distribution::<W>::point_mass(&start), Distribution::new(remaining_column));
        for face in (0..splitter.faces.len()).rev() {
            self.budget.progress(LOOKUP_COST + count)?;
            let branches = states.rows.iter().map(|state| state[remaining_column] as usize + 1);
            self.budget.foresee(branches.fold(0, usize::saturating_add), 4 * LOOKUP_COST)?;
            let start = self.budget.spent();
            let value = self.machine.interner.decode(repr, splitter.faces[face]);
            let mut next = Distribution::new(width);
            let (mut splits, mut cached_splits) = (vec![None; count + 1], 0);
            for (state, mass) in states.iter() {
                let remaining = state[remaining_column] as usize;
                let work = 4 * LOOKUP_COST + multiply_cost(mass.words(), splitter.words);
                self.charge(remaining + 1, work, next.bytes() + finished.bytes())?;
                let (fewest, splits) = match &mut splits[remaining] {
                    Some(known) => known,
                    vacant => {
                        cached_splits += remaining + 1;
                        Budget::check_memory(cached_splits, 8 * splitter.words + W::BYTES)?;
                        vacant.insert(splitter.split(face, remaining, &mut self.budget)?)
                    }
                };
                let scale = states.scale().times(&splits.scale);
                for (dice, weight) in (*fewest..).zip(&splits.values) {
                    self.budget.progress(work + dice)?;
                    let mut state = SlotRow::from_slice(state);
                    state[remaining_column] -= dice as i64;
                    let machine = &mut self.machine;
                    accumulators
                        .iter()
                        .try_for_each(|x| x.add(&mut state, &value, dice, machine))?;
                    if self.machine.steps > 1 << 16 {
                        self.charge(0, 0, next.bytes() + finished.bytes())?;
                    }
                    if dice == remaining || accumulators.iter().all(|x| x.is_saturated(&state)) {
                        let rest = splitter.below(face, remaining - dice, &mut self.budget)?;
                        let weight = weight.times(rest);
                        finished.add(&state[..remaining_column], Mass(mass, &weight, &scale));
                    } else {
                        next.add(&state, Mass(mass, weight, &scale));
                    }
                }
            }
            if next.len() >= states.len() {
                self.budget.extrapolate(start, face)?;
            }
            states = next;
        }
        Ok(finished)
    }
}

impl<'a> Accumulator<'a> {
    /// `None` if it takes the lowest of an unknown number of dice, whose rank is then unknown.
    fn new(pool: &'a Pool, column: usize, width: &mut usize) -> Option<Self> {
        let (statistic, mut size) = (&pool.statistics[column], Some(pool.count));
        let filters = statistic.views.iter().map(|view| match view {
            PoolView::Filter { pattern, keeps } => {
                size = None;
                Some(DiceFilter::Pattern(pattern, *keeps))
            }
            PoolView::Rank { count, from_top, keeps } => {
                let end = count.as_count().min(size.unwrap_or(usize::MAX));
                let boundary = if *from_top { end } else { size? - end };
                let (from, to) =
                    if from_top == keeps { (0, Some(boundary)) } else { (boundary, None) };
                size = size.map(|size| to.unwrap_or(size) - from);
                *width += 1;
                Some(DiceFilter::Window { from, to, column: *width - 1 })
            }
        });
        let filters = filters.collect::<Option<_>>()?;
        Some(Self { column, filters, aggregate: statistic.aggregate })
    }

    /// Adds `dice` dice that show this face.
    fn add(&self, state: &mut [i64], face: &Value, dice: usize, machine: &mut Machine) -> Result {
        let (column, mut dice) = (self.column, dice);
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
                let added = face.as_int().checked_mul(dice as i64);
                added.and_then(|x| x.checked_add(state[column])).ok_or(EngineError::OverBudget)?
            }
            _ => insert_faces(machine, state[column], &vec![face.clone(); dice], usize::MAX)[0],
        };
        Ok(())
    }

    /// Whether no lower die can change it.
    fn is_saturated(&self, state: &[i64]) -> bool {
        self.filters.iter().any(|filter| match *filter {
            DiceFilter::Window { to, column, .. } => to == Some(state[column] as usize),
            DiceFilter::Pattern(..) => false,
        })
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
    /// Empty for cards.
    die: DieSplitter<W>,
    /// A face, and the cached powers of the weight below it.
    powers: (usize, Vec<W>),
    /// The most words in a split's weight.
    words: usize,
}

impl<'a, W: Weight> FaceSplitter<'a, W> {
    fn new(face_set: &'a FaceSet<W>, count: usize) -> Result<Self> {
        let (faces, weights, words) = match face_set {
            FaceSet::Dice(die) => {
                let faces = die.rows.iter().map(|row| row[0]).collect();
                (faces, die.weights().to_vec(), power_words(die.scale(), count))
            }
            FaceSet::Cards(cards) => (cards.iter().map(|x| x.0).collect(), vec![], count / 8 + 1),
        };
        Budget::check_memory(count, 8 * words)?;
        let die = DieSplitter::new(weights);
        Ok(Self { face_set, faces, die, powers: (usize::MAX, Vec::new()), words })
    }

    /// The fewest remaining dice that can show this face, and the weights from that number up.
    fn split(&self, face: usize, dice: usize, budget: &mut Budget) -> Result<(usize, Weights<W>)> {
        if let FaceSet::Cards(cards) = self.face_set {
            return decks::hypergeometric(&cards[..=face], dice, budget);
        }
        let (fewest, weights) = self.die.split(face, dice, budget)?;
        Ok((fewest, Weights::new(weights, W::ONE)))
    }

    /// The factor that a split deferred, for this many dice on any lower faces.
    fn below(&mut self, face: usize, dice: usize, budget: &mut Budget) -> Result<&W> {
        if self.powers.0 != face {
            self.powers = (face, vec![W::ONE]);
        }
        let base = self.die.below.get(face).map_or(W::ONE, |x| x.deferred_power(1));
        let powers = &mut self.powers.1;
        while powers.len() <= dice {
            budget.progress(multiply_cost(self.words, base.words()))?;
            powers.push(powers[powers.len() - 1].times(&base));
        }
        Ok(&powers[dice])
    }
}
