//! The exact engine's budget. It counts work rather than time, so results are reproducible.
//!
//! A job is charged before it starts, or it [foresees](Budget::foresee) the least that it can cost,
//! so that a hopeless one is refused at once. A job that is only likely to be hopeless raises a
//! [doubt](Budget::doubt). Loops report their [`Budget::progress`], which polls for cancellation.

use std::cell::Cell;
use std::cmp::Ordering;
use std::ops::Range;

use crate::odds::{GameError, Plan};
use crate::source::{Cancellation, GameProgress, Span};

/// About ten seconds. One unit is a nanosecond or two: an addition in a tight loop is less.
pub const MAX_WORK: u64 = if cfg!(fuzzing) { 3_000_000 } else { 6_000_000_000 };
/// The work after which a doubt stops a question that cannot end in a sample.
pub const HASTY_WORK: u64 = MAX_WORK / 6;
/// The work between two polls for cancellation.
pub const POLL_WORK: u64 = 200_000;
/// The most items that are sorted between two polls.
const MAX_SORT_RUN: usize = 4096;
/// Applies to each table of states, and separately to the whole memo.
pub const MAX_BYTES: usize = 400 << 20;
/// The cost of one hash lookup of a state.
pub const LOOKUP_COST: usize = 12;

#[derive(Clone, Debug)]
pub enum EngineError {
    Game(Box<GameError>),
    OverBudget,
    /// A hasty budget was not spent in full, since the job showed no sign of fitting.
    Unpromising,
    Cancelled,
    /// Fractions were requested, but the dice or loop here have infinitely many outcomes.
    InfiniteSupport(Span),
    /// A rule's distribution depends on itself, and the weights are floats.
    CyclicDependency(Span),
    DepthExceeded(Span),
    /// A divisor is too small for a float.
    Underflow,
}

impl EngineError {
    pub fn is_too_much_work(&self) -> bool {
        matches!(self, Self::OverBudget | Self::Unpromising)
    }
}

pub type Result<T = (), E = EngineError> = std::result::Result<T, E>;

#[derive(Clone, Default)]
pub struct Budget {
    spent: u64,
    /// Spending past this takes the slow path, which checks the limit and polls.
    checkpoint: u64,
    /// In a hasty budget, the spending past which a doubt is an error.
    gives_up_at: Option<u64>,
    /// The most work that any doubt has looked ahead.
    largest_doubt: Cell<Option<u64>>,
    cancellation: Cancellation,
}

impl Budget {
    pub fn new(work: u64, cancellation: Cancellation) -> Self {
        Self { spent: MAX_WORK.saturating_sub(work), cancellation, ..Self::default() }
    }

    pub fn full(plan: &Plan) -> Self {
        Self::new(MAX_WORK, plan.cancellation.clone())
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, count: usize, cost: usize) -> Result {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(cost as u64));
        if self.spent <= self.checkpoint { Ok(()) } else { self.check() }
    }

    /// The same budget, for a caller who would sooner be refused than wait for a likely refusal.
    /// After this much work, a doubt stops it.
    pub fn hasty(self, work: u64) -> Self {
        Self { gives_up_at: Some(self.spent + work), ..self }
    }

    /// Fails now if work that is sure to be charged later cannot fit. It charges nothing.
    #[inline]
    pub fn foresee(&self, count: usize, cost: usize) -> Result {
        if self.fits(count, cost as u64) { Ok(()) } else { Err(EngineError::OverBudget) }
    }

    /// Reports that the job may never fit, before about `work` more of it.
    #[inline]
    pub fn doubt(&self, work: u64) -> Result {
        self.largest_doubt.set(self.largest_doubt.get().max(Some(work)));
        let gives_up = self.gives_up_at.is_some_and(|at| self.spent.saturating_add(work) > at);
        if gives_up { Err(EngineError::Unpromising) } else { Ok(()) }
    }

    /// Whether an earlier doubt would stop the job if it came now.
    pub fn has_late_doubt(&self) -> bool {
        self.largest_doubt.get().is_some_and(|work| self.doubt(work).is_err())
    }

    /// Doubts a job if `left` more pieces would not fit, at the cost of the one that began when
    /// [`Self::spent`] was `start`.
    #[inline]
    pub fn extrapolate(&self, start: u64, left: usize) -> Result {
        let piece = self.spent - start;
        if self.fits(left, piece) { Ok(()) } else { self.doubt(piece) }
    }

    #[inline]
    fn fits(&self, count: usize, cost: u64) -> bool {
        self.spent.saturating_add(cost.saturating_mul(count as u64)) <= MAX_WORK
    }

    /// Brings the next poll nearer by work that is already charged, or free. It charges nothing.
    #[inline]
    pub fn progress(&mut self, work: usize) -> Result {
        self.checkpoint = self.checkpoint.saturating_sub(work as u64);
        if self.spent <= self.checkpoint { Ok(()) } else { self.check() }
    }

    pub fn report(&self, progress: Option<GameProgress>) {
        self.cancellation.report(progress);
    }

    /// The positions in ascending order, by a stable merge sort that polls as it goes.
    pub fn argsort(
        &mut self,
        positions: Range<usize>,
        compare: &impl Fn(usize, usize) -> Ordering,
    ) -> Result<Vec<usize>> {
        let mut order = Vec::with_capacity(positions.len());
        if positions.len() <= MAX_SORT_RUN {
            self.progress(positions.len() * 8 * LOOKUP_COST)?;
            order.extend(positions);
            order.sort_by(|x, y| compare(*x, *y));
            return Ok(order);
        }
        let middle = positions.start.midpoint(positions.end);
        let mut lower = self.argsort(positions.start..middle, compare)?.into_iter().peekable();
        let mut upper = self.argsort(middle..positions.end, compare)?.into_iter().peekable();
        while let (Some(&x), Some(&y)) = (lower.peek(), upper.peek()) {
            self.progress(LOOKUP_COST)?;
            order.extend(if compare(x, y).is_le() { lower.next() } else { upper.next() });
        }
        order.extend(lower.chain(upper));
        Ok(order)
    }

    #[cold]
    fn check(&mut self) -> Result {
        self.checkpoint = MAX_WORK.min(self.spent.saturating_add(POLL_WORK));
        if self.cancellation.is_requested() {
            return Err(EngineError::Cancelled);
        }
        if self.spent <= MAX_WORK { Ok(()) } else { Err(EngineError::OverBudget) }
    }

    /// Checks that `count` items of this size fit in memory.
    #[inline]
    pub fn check_memory(count: usize, bytes: usize) -> Result {
        if count.saturating_mul(bytes) <= MAX_BYTES { Ok(()) } else { Err(EngineError::OverBudget) }
    }
}

/// The cost of a multiply-add on numbers of these lengths in words.
#[inline]
pub fn multiply_cost(first: usize, second: usize) -> usize {
    match first.max(second) {
        0 => 1,
        longer => 30 + longer + longer.saturating_mul(first.min(second).min(200)),
    }
}
