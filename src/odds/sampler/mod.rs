//! Monte Carlo estimation of a plan's distribution, with rejection sampling for `given`.
//!
//! Each batch of trials has its own generator, derived from the seed and the batch number, and only
//! integer counts are merged. So the result is the same on any number of threads.
//!
//! Trials run in lockstep ([`vectorised`]), as many as a [`pilot`] finds room for, and alone where
//! they must ([`interpreter`]). [`pools`] throws dice, or draws from an [`alias`] table.

mod alias;
mod interpreter;
mod pilot;
mod pools;
mod vectorised;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

pub use pilot::Pilot;

use super::plan::SpannedFault;
use super::row_set::RowSet;
use super::{Method, Plan, Probability, Solution, SolveError, WeightedOutcome};
use crate::program::{Fault, Value};
use crate::source::limits::{ANSWER_VALUES, Limit, ROLL_STEPS};
use interpreter::{TrialAbort, TrialInterpreter};
use vectorised::VectorInterpreter;

pub const BATCH_SIZE: u64 = 4096;
/// A thread flushes its counts and its interner once they exceed this.
const MAX_INTERNED_BYTES: usize = 64 << 20;
/// Bounds a sample's memory; no one could read more.
const OUTCOME_LIMIT: Limit = Limit { max: 2_000_000, unit: "different outcomes in a sample" };

/// `progress` receives each batch's number of trials, on the thread that ran it.
pub fn sample(
    plan: &Plan,
    inputs: &[Value],
    trials: u64,
    seed: u64,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Solution, SolveError> {
    let (next_batch, first_failing) = (AtomicU64::new(0), AtomicU64::new(u64::MAX));
    let (lanes, merged) = (pilot::affordable_lanes(plan, inputs), Mutex::default());
    let job = SamplingJob {
        plan,
        inputs,
        trials,
        seed,
        lanes,
        progress,
        next_batch,
        first_failing,
        merged,
    };
    // Each thread would have to solve the games for itself.
    let threads = if plan.games().is_empty() { trials.div_ceil(BATCH_SIZE) } else { 1 };
    run_in_parallel(threads, &|| job.run_batches());
    let MergedCounts { counts, failure, .. } =
        std::mem::take(&mut *job.merged.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, error)) = failure {
        return Err(error);
    }
    let kept: u64 = counts.values().sum();
    if kept == 0 {
        return Err(SolveError::ImpossibleCondition);
    }
    let frequency =
        |count: u64, total: u64| Probability { p: count as f64 / total as f64, fraction: None };
    let mut outcomes = Vec::with_capacity(counts.len());
    for (value, count) in counts {
        job.poll()?;
        outcomes.push(WeightedOutcome { value, probability: frequency(count, kept) });
    }
    let method = Method::Sampled { trials: kept, seed };
    let given = plan.is_conditional.then(|| frequency(kept, trials));
    Ok(Solution { given, ..Solution::new(method, outcomes) })
}

#[cfg(feature = "parallel")]
fn run_in_parallel(max_threads: u64, work: &(dyn Fn() + Sync)) {
    if max_threads <= 1 {
        return work();
    }
    rayon::scope(|scope| {
        (1..max_threads.min(rayon::current_num_threads() as u64))
            .for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

#[cfg(not(feature = "parallel"))]
fn run_in_parallel(_: u64, work: &(dyn Fn() + Sync)) {
    work();
}

struct SamplingJob<'a> {
    plan: &'a Plan,
    inputs: &'a [Value],
    trials: u64,
    seed: u64,
    lanes: usize,
    progress: &'a (dyn Fn(u64) + Sync),
    next_batch: AtomicU64,
    /// Later batches are skipped, since the earliest failure is the one reported.
    first_failing: AtomicU64,
    merged: Mutex<MergedCounts>,
}

#[derive(Default)]
struct MergedCounts {
    counts: BTreeMap<Value, u64>,
    /// How many values the outcomes hold between them.
    size: usize,
    /// With its batch number.
    failure: Option<(u64, SolveError)>,
}

impl MergedCounts {
    fn add(&mut self, outcome: Value, count: u64) -> Result<(), Limit> {
        let (size, before) = (outcome.size(ANSWER_VALUES.max), self.counts.len());
        *self.counts.entry(outcome).or_default() += count;
        self.size += size * (self.counts.len() - before);
        let used = [(OUTCOME_LIMIT, self.counts.len()), (ANSWER_VALUES, self.size)];
        used.into_iter().find(|(limit, used)| *used > limit.max).map_or(Ok(()), |x| Err(x.0))
    }
}

/// One thread's counts, keyed by rows that only its own interner can decode.
struct ThreadCounts<'a> {
    vector: VectorInterpreter<'a>,
    rows: RowSet,
    row_counts: Vec<u64>,
    /// The counts of rows that are one small integer, which need no hashing.
    small_counts: [u64; 64],
}

impl ThreadCounts<'_> {
    fn add_outcomes(&mut self, registers: &[u32]) {
        let mut row = vec![0; registers.len()];
        for lane in self.vector.completed_lanes() {
            if let [only] = registers
                && let Ok(small) = usize::try_from(self.vector.get(*only, lane))
                && let Some(count) = self.small_counts.get_mut(small)
            {
                *count += 1;
                continue;
            }
            row.iter_mut().zip(registers).for_each(|(cell, x)| *cell = self.vector.get(*x, lane));
            match self.row_counts.get_mut(self.rows.intern_hashed(&row)) {
                Some(count) => *count += 1,
                None => self.row_counts.push(1),
            }
        }
    }
}

impl<'a> SamplingJob<'a> {
    fn run_batches(&self) {
        let (mut counts, batches) = (self.new_counts(), self.trials.div_ceil(BATCH_SIZE));
        loop {
            let batch = self.next_batch.fetch_add(1, Ordering::Relaxed);
            if batch >= batches.min(self.first_failing.load(Ordering::Relaxed)) {
                // After a failure no counts are needed, and that failure is the one to report.
                if self.first_failing.load(Ordering::Relaxed) == u64::MAX {
                    self.merge(&counts).unwrap_or_else(|error| self.record_failure(batch, error));
                }
                return;
            }
            let trials = BATCH_SIZE.min(self.trials - batch * BATCH_SIZE);
            counts.vector.interpreter.start_batch(self.seed, batch);
            match self.run_batch(&mut counts, trials) {
                Ok(()) => {}
                Err(SolveError::Cancelled) => return self.record_failure(0, SolveError::Cancelled),
                Err(error) => self.record_failure(batch, error),
            }
            (self.progress)(trials);
        }
    }

    /// A fault comes with the fraction of the batch's trials that failed.
    fn run_batch(&self, counts: &mut ThreadCounts<'a>, trials: u64) -> Result<(), SolveError> {
        let (mut first, mut failures, mut completed, mut steps) = (None, 0.0, 0, 0);
        // Once a trial has failed, the others only refine its probability.
        while completed < trials && (first.is_none() || steps < ROLL_STEPS.max as u64) {
            self.poll()?;
            let lane_count = (trials - completed).min(counts.vector.width as u64);
            let registers = counts.vector.run(lane_count as usize);
            steps += std::mem::take(&mut counts.vector.steps);
            counts.add_outcomes(registers);
            for (earlier, abort) in (0..).zip(counts.vector.aborts.drain(..)) {
                let ends_batch = abort.ends_batch();
                let error = match abort {
                    TrialAbort::Failed(error) => error,
                    TrialAbort::Discarded => continue,
                    TrialAbort::Stopped(error) => return Err(*error),
                };
                failures += 1.0;
                if ends_batch {
                    return Err(faulted(*error, failures / (completed + earlier + 1) as f64));
                }
                first.get_or_insert(error);
            }
            completed += lane_count;
            let interned = counts.vector.interpreter.machine.interner.bytes();
            if interned + counts.rows.bytes() > MAX_INTERNED_BYTES {
                self.flush(counts)?;
            }
        }
        first.map_or(Ok(()), |error| Err(faulted(*error, failures / completed as f64)))
    }

    fn poll(&self) -> Result<(), SolveError> {
        if self.plan.cancellation.is_requested() { Err(SolveError::Cancelled) } else { Ok(()) }
    }

    #[cold]
    fn flush(&self, counts: &mut ThreadCounts<'a>) -> Result<(), SolveError> {
        let full = std::mem::replace(counts, self.new_counts());
        let merged = self.merge(&full);
        counts.vector.interpreter.rng = full.vector.interpreter.rng;
        counts.vector.interpreter.games = full.vector.interpreter.games;
        merged
    }

    fn new_counts(&self) -> ThreadCounts<'a> {
        let interpreter = TrialInterpreter::new(self.plan, self.inputs);
        let rows = RowSet::new(interpreter.code.kernels[0].width);
        let vector = VectorInterpreter::new(interpreter, self.lanes);
        ThreadCounts { vector, rows, row_counts: Vec::new(), small_counts: [0; 64] }
    }

    fn merge(&self, counts: &ThreadCounts) -> Result<(), SolveError> {
        let Ok(mut merged) = self.merged.lock() else { return Ok(()) };
        let interner = &counts.vector.interpreter.machine.interner;
        let mut add = |row: &[i64], count: u64| {
            merged.add(self.plan.decode_outcome(row, interner), count).map_err(|limit| {
                let span = self.plan.sampler_code().kernels[0].span;
                faulted(SpannedFault { fault: Fault::Limit(limit), span }, 1.0)
            })?;
            self.poll()
        };
        counts.rows.iter().zip(&counts.row_counts).try_for_each(|(row, count)| add(row, *count))?;
        let mut small = (0..).zip(counts.small_counts).filter(|(_, count)| *count > 0);
        small.try_for_each(|(only, count)| add(&[only], count))
    }

    fn record_failure(&self, batch: u64, error: SolveError) {
        self.first_failing.fetch_min(batch, Ordering::Relaxed);
        if let Ok(mut merged) = self.merged.lock()
            && merged.failure.as_ref().is_none_or(|(earlier, _)| batch < *earlier)
        {
            merged.failure = Some((batch, error));
        }
    }
}

fn faulted(SpannedFault { fault, span }: SpannedFault, p: f64) -> SolveError {
    let probability = Probability { p, fraction: None };
    SolveError::Faulted { fault: Box::new(fault), span, probability }
}
