//! A discrete distribution: weighted rows of results, plus the mass that yields no result.
//!
//! Every possible event has an entry, even when its float weight has underflowed to zero.

use std::rc::Rc;

use super::prelude::*;
use crate::odds::plan::{SlotRow, SpannedFault};
use crate::odds::row_set::RowSet;
use crate::program::Fault;
use crate::source::Span;

/// Why a run yields no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Failed,
    Discarded,
    /// Part of an infinite tail, too improbable to follow.
    Truncated,
    Divergent,
}

pub const ABORTS: [Abort; 4] =
    [Abort::Failed, Abort::Discarded, Abort::Truncated, Abort::Divergent];

/// The probability `x * y / scale`, multiplied out only when it is added to a weight.
pub struct Mass<'a, W>(pub &'a W, pub &'a W, pub &'a W);

/// Weights over a common denominator, `scale`, which grows to fit whatever is added.
#[derive(Clone, Debug)]
pub struct Weights<W> {
    pub values: Vec<W>,
    pub scale: W,
    /// Caches the last foreign scale added, and the factor that converts from it.
    conversion: Option<(W, W)>,
}

impl<W: Weight> Weights<W> {
    pub fn new(values: Vec<W>, scale: W) -> Self {
        Self { values, scale, conversion: None }
    }

    /// Adds to a weight, or appends one if `position` is one past the end.
    #[inline(always)]
    pub fn add(&mut self, position: usize, Mass(x, y, scale): Mass<W>) {
        if position == self.values.len() {
            self.values.push(W::ZERO);
        }
        if !W::IS_EXACT || *scale == self.scale {
            self.values[position].add_product(x, y);
        } else {
            self.add_rescaled(position, Mass(x, y, scale));
        }
    }

    fn add_rescaled(&mut self, position: usize, Mass(x, y, scale): Mass<W>) {
        let known = self.conversion.take().filter(|(from, _)| from == scale);
        let (from, factor) = known.unwrap_or_else(|| {
            let (factor, scale_factor) = self.scale.divide(scale);
            if scale_factor != W::ONE {
                for number in self.values.iter_mut().chain([&mut self.scale]) {
                    *number = number.times(&scale_factor);
                }
            }
            (scale.clone(), factor)
        });
        self.values[position].add_product(x, &y.times(&factor));
        self.conversion = Some((from, factor));
    }

    /// Removes the weights, and resets the scale.
    pub fn drain(&mut self) -> impl Iterator<Item = W> {
        (self.scale, self.conversion) = (W::ONE, None);
        self.values.drain(..)
    }
}

#[derive(Clone, Debug)]
pub struct Distribution<W> {
    pub rows: RowSet,
    /// One for each of [`ABORTS`], then one for each row.
    pub masses: Weights<W>,
    pub has_abort: [bool; ABORTS.len()],
    /// One of the faults behind [`Abort::Failed`].
    pub error: Option<Rc<SpannedFault>>,
}

/// The distribution of a kernel or a pool, unless the engine gives up.
pub type Evaluated<W> = Result<Distribution<W>>;

/// Accumulates the mass of finished paths.
pub trait Sink<W> {
    /// `continues` requests another loop iteration.
    fn emit(&mut self, row: &[i64], continues: bool, mass: Mass<W>);
    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>);
    /// Approximate memory use.
    fn bytes(&self) -> usize;
}

impl<W: Weight> Sink<W> for Distribution<W> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], _: bool, mass: Mass<W>) {
        self.add(row, mass);
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>) {
        self.record_abort(abort, error);
        self.masses.add(abort as usize, mass);
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.rows.bytes() + self.len() * (W::BYTES + 8 * self.scale().words())
    }
}

impl<W: Weight> Distribution<W> {
    pub fn new(width: usize) -> Self {
        Self::with_scale(width, W::ONE)
    }

    pub fn with_scale(width: usize, scale: W) -> Self {
        let mut values = Vec::with_capacity(2 * ABORTS.len());
        values.resize(ABORTS.len(), W::ZERO);
        let masses = Weights::new(values, scale);
        Self { rows: RowSet::new(width), masses, has_abort: Default::default(), error: None }
    }

    pub fn point_mass(row: &[i64]) -> Self {
        let mut distribution = Self::new(row.len());
        distribution.push(row, W::ONE);
        distribution
    }

    pub fn aborted(width: usize, abort: Abort, error: Option<SpannedFault>) -> Self {
        let mut distribution = Self::new(width);
        distribution.abort(abort, error.map(Rc::new).as_ref(), Mass(&W::ONE, &W::ONE, &W::ONE));
        distribution
    }

    pub fn failed(width: usize, fault: Fault, span: Span) -> Self {
        Self::aborted(width, Abort::Failed, Some(SpannedFault { fault, span }))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn scale(&self) -> &W {
        &self.masses.scale
    }

    /// The rows' weights, without those of the aborts.
    #[inline]
    pub fn weights(&self) -> &[W] {
        &self.masses.values[ABORTS.len()..]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&[i64], &W)> {
        self.rows.iter().zip(self.weights())
    }

    pub fn total(&self) -> W {
        W::sum(self.weights())
    }

    #[inline]
    pub fn may_abort(&self) -> bool {
        self.has_abort != [false; ABORTS.len()]
    }

    pub fn abort_weight(&self, abort: Abort) -> Option<&W> {
        self.has_abort[abort as usize].then(|| &self.masses.values[abort as usize])
    }

    #[inline(always)]
    pub fn add(&mut self, row: &[i64], mass: Mass<W>) {
        let position = self.rows.intern(row);
        self.masses.add(ABORTS.len() + position, mass);
    }

    /// Appends a row without merging it. The weight is over this distribution's scale.
    #[inline]
    pub fn push(&mut self, row: &[i64], weight: W) {
        self.rows.push(row);
        self.masses.values.push(weight);
    }

    /// Appends a row for each consecutive number from `lowest` up.
    pub fn push_from(&mut self, lowest: i64, weights: Vec<W>, budget: &mut Budget) -> Result {
        for (step, weight) in (0..).zip(weights) {
            budget.progress(LOOKUP_COST)?;
            self.push(&[lowest + step], weight);
        }
        Ok(())
    }

    /// Prefers any other fault to an overflow, since a rare overflow may later be truncated.
    pub fn record_abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>) {
        self.has_abort[abort as usize] = true;
        if error.is_some() && self.error.as_ref().is_none_or(|x| x.fault == Fault::Overflow) {
            self.error = error.cloned();
        }
    }

    /// Adds the abort masses to `sink`, multiplied by `weight / scale`.
    #[inline]
    pub fn propagate_aborts(&self, sink: &mut impl Sink<W>, weight: &W, scale: &W) {
        if !self.may_abort() {
            return;
        }
        let scale = scale.times(self.scale());
        for abort in ABORTS {
            if let Some(abort_weight) = self.abort_weight(abort) {
                sink.abort(abort, self.error.as_ref(), Mass(weight, abort_weight, &scale));
            }
        }
    }

    /// The pushforward: transforms each row, and merges equal results.
    pub fn map_rows(
        &self,
        width: usize,
        budget: &mut Budget,
        mut transform: impl FnMut(&[i64], &mut Budget) -> Result<SlotRow>,
    ) -> Result<Self> {
        let mut mapped = Self::with_scale(width, self.scale().clone());
        for (row, weight) in self.iter() {
            budget.progress(LOOKUP_COST + weight.words())?;
            mapped.add(&transform(row, budget)?, Mass(&W::ONE, weight, self.scale()));
        }
        self.propagate_aborts(&mut mapped, &W::ONE, &W::ONE);
        Ok(mapped)
    }

    /// Keeps only these rows, in this order, and the aborts.
    pub fn select_rows(&self, order: Vec<usize>, budget: &mut Budget) -> Result<Self> {
        let mut selected = Self::with_scale(self.rows.width(), self.scale().clone());
        for position in order {
            budget.progress(LOOKUP_COST + self.scale().words())?;
            selected.push(self.rows.get(position), self.weights()[position].clone());
        }
        self.propagate_aborts(&mut selected, &W::ONE, &W::ONE);
        Ok(selected)
    }

    pub fn into_sorted(self, budget: &mut Budget) -> Result<Self> {
        if self.rows.iter().is_sorted() {
            return Ok(self);
        }
        let order =
            budget.argsort(0..self.len(), &|x, y| self.rows.get(x).cmp(self.rows.get(y)))?;
        self.select_rows(order, budget)
    }
}
