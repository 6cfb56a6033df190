//! Solves each fight once, when it is first needed, and blends them for numbers that are not whole.
//!
//! Each ordered pair of types has a solver of its own, which retains its loops' chains. Its fights
//! come in an order that no thread affects, so the answers repeat to the last digit.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Roster;
use crate::odds::{Cause, ExactSolver, Precision, SolveError};
use crate::source::{Diagnostic, Refusal};
use crate::study::figure::evaluate_figure;
use crate::study::parallel::{Dispatch, with_workers};
use crate::study::solve_failure::SolveFailure;
use crate::study::{Number, Progress, ProgressCallback};

/// The memory that the solvers may hold between batches, shared equally.
const RETAINED_BYTES: usize = 1 << 30;
/// Relative to the largest success, a smaller edge may be rounding or a truncated tail.
const NOISE: f64 = 1e-11;
/// The largest edge that is not certain. A mean of such edges cannot round to 1 either.
const NEARLY_CERTAIN: f64 = 1.0 - 1e-13;

/// The first side's type and number, then the second's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fight {
    pub types: [usize; 2],
    pub numbers: [i64; 2],
}

/// Two types, in numbers that need not be whole, who fight once from each side.
#[derive(Clone, Copy)]
pub struct Matchup {
    pub types: [usize; 2],
    pub numbers: [f64; 2],
}

/// An antisymmetric matrix: the edge of each row's type over each column's.
pub struct Edges {
    pub rows: Vec<Vec<f64>>,
    /// The magnitude of the largest success.
    pub scale: f64,
}

/// The first side's success, and whether the fight may never end.
type Solved = (Fight, Number, bool);
/// The key of a pair of types, and its fights' results.
type Batch = (usize, Result<Vec<Solved>, Diagnostic>);

pub struct Fights<'a, 'd> {
    pub may_diverge: bool,
    roster: &'a Roster,
    successes: FxHashMap<Fight, f64>,
    /// Those in which the first side cannot fail.
    certain: FxHashSet<Fight>,
    dispatch: &'a mut Dispatch<'d, Vec<Fight>, Batch>,
    on_progress: ProgressCallback<'a>,
}

pub fn with_fights<T>(
    roster: &Roster,
    on_progress: ProgressCallback,
    body: impl FnOnce(&mut Fights) -> T,
) -> T {
    // Only the error with the least key is reported, so later pairs need not be solved.
    let first_failure = &AtomicUsize::new(usize::MAX);
    let allowance = RETAINED_BYTES / (roster.len() * (roster.len() - 1));
    let make_worker = || {
        let mut solvers = FxHashMap::<usize, ExactSolver>::default();
        move |fights: Vec<Fight>| -> Batch {
            let key = fights[0].key();
            if key > first_failure.load(Ordering::Relaxed) {
                return (key, Ok(Vec::new()));
            }
            let mut solver = solvers.remove(&key).unwrap_or_else(|| {
                ExactSolver::new(roster.locate(fights[0]).0, Precision::Floats).retaining_chains()
            });
            let results: Result<_, _> =
                fights.into_iter().map(|fight| solve(roster, &mut solver, fight)).collect();
            match results {
                Ok(_) if solver.bytes() <= allowance => _ = solvers.insert(key, solver),
                Ok(_) => {}
                Err(_) => _ = first_failure.fetch_min(key, Ordering::Relaxed),
            }
            (key, results)
        }
    };
    with_workers(make_worker, |dispatch| {
        let (successes, certain) = Default::default();
        body(&mut Fights { may_diverge: false, roster, successes, certain, dispatch, on_progress })
    })
}

fn solve(roster: &Roster, solver: &mut ExactSolver, fight: Fight) -> Result<Solved, Diagnostic> {
    roster.cancellation.check()?;
    let place = || format!("The fight is `{}`.", roster.settings(fight));
    let solution = solver.solve(&roster.locate(fight).1).map_err(|error| {
        let error = match error {
            SolveError::OverBudget => {
                let message = "the exact odds of a fight would pass the limit on work";
                let error = Diagnostic::refused(Refusal::OverBudget, message)
                    .help("Make the fight smaller, or ask about one round of it.");
                Cause::explain(&solver.causes, error)
            }
            error => SolveFailure::exact(error).to_diagnostic(&roster.shape),
        };
        error.note(place())
    })?;
    let success = evaluate_figure(&solution, roster.is_mean).map_err(|x| x.note(place()))?;
    Ok((fight, success, solution.divergent.is_some()))
}

impl Fight {
    /// Numbers the ordered pairs. A pair and its reverse cost alike, and go to different threads.
    fn key(self) -> usize {
        let [first, second] = self.types;
        let (low, high) = (first.min(second), first.max(second));
        high * (high - 1) + 2 * low + usize::from(first > second)
    }
}

impl Matchup {
    /// Every pair of types, the earlier first.
    pub fn all(numbers: &[f64]) -> Vec<Self> {
        let pairs = (0..numbers.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs.map(|types| Self { types, numbers: types.map(|at| numbers[at]) }).collect()
    }

    fn both_ways(self) -> [Self; 2] {
        let Self { types: [a, b], numbers: [x, y] } = self;
        [self, Self { types: [b, a], numbers: [y, x] }]
    }

    /// The fights of whole numbers around it, with their weights in a bilinear interpolation.
    fn corners(self) -> impl Iterator<Item = (Fight, f64)> {
        let [first, second] =
            self.numbers.map(|x| [(x as i64, 1.0 - x.fract()), (x as i64 + 1, x.fract())]);
        let corners = first.into_iter().flat_map(move |(x, p)| {
            second.map(|(y, q)| (Fight { types: self.types, numbers: [x, y] }, p * q))
        });
        corners.filter(|(_, weight)| *weight > 0.0)
    }
}

impl Fights<'_, '_> {
    /// For each matchup, each type's success as the first side.
    pub fn successes(&mut self, matchups: &[Matchup]) -> Result<Vec<[f64; 2]>, Diagnostic> {
        let corners = matchups.iter().flat_map(|x| x.both_ways()).flat_map(Matchup::corners);
        let fights = corners.map(|(fight, _)| fight).filter(|x| !self.successes.contains_key(x));
        self.solve_all(fights.collect())?;
        let blend = |x: Matchup| x.corners().map(|(at, weight)| weight * self.successes[&at]).sum();
        Ok(matchups.iter().map(|matchup| matchup.both_ways().map(blend)).collect())
    }

    pub fn edges(&mut self, numbers: &[f64]) -> Result<Edges, Diagnostic> {
        let matchups = Matchup::all(numbers);
        let successes = self.successes(&matchups)?;
        let scale = successes.iter().flatten().fold(0.0, |scale, x| x.abs().max(scale));
        let mut rows = vec![vec![0.0; numbers.len()]; numbers.len()];
        for (matchup, [ours, theirs]) in matchups.into_iter().zip(successes) {
            let [we_always_win, they_always_win] =
                matchup.both_ways().map(|x| x.corners().all(|(at, _)| self.certain.contains(&at)));
            let edge = match ours - theirs {
                // Equal types must not differ by their rounding errors.
                edge if edge.abs() <= 1e-14 * scale => continue,
                edge if self.roster.is_mean => edge,
                _ if we_always_win && theirs == 0.0 => 1.0,
                _ if they_always_win && ours == 0.0 => -1.0,
                edge => edge.clamp(-NEARLY_CERTAIN, NEARLY_CERTAIN),
            };
            let [a, b] = matchup.types;
            (rows[a][b], rows[b][a]) = (edge, -edge);
        }
        Ok(Edges { rows, scale })
    }

    fn solve_all(&mut self, mut fights: Vec<Fight>) -> Result<(), Diagnostic> {
        self.roster.cancellation.check()?;
        // The largest first, since the smaller are then among its states.
        fights.sort_unstable_by_key(|fight| (fight.key(), Reverse(*fight)));
        fights.dedup();
        let jobs = fights.chunk_by(|x, y| x.types == y.types).map(|x| (x[0].key(), x.to_vec()));
        let (total, mut failures) = ((self.successes.len() + fights.len()) as u64, Vec::new());
        (self.dispatch)(jobs.collect(), &mut |(key, results)| {
            match results {
                Ok(solved) => {
                    for (fight, success, may_diverge) in solved {
                        self.successes.insert(fight, success.value);
                        self.certain.extend(success.is_certain.then_some(fight));
                        self.may_diverge |= may_diverge;
                    }
                }
                Err(error) => failures.push((key, error)),
            }
            let done = self.successes.len() as u64;
            (self.on_progress)(Progress { done, total, unit: "fights" });
        });
        failures.into_iter().min_by_key(|(key, _)| *key).map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl Edges {
    /// Edges that differ by no more than this are equal.
    pub fn noise(&self) -> f64 {
        NOISE * self.scale
    }

    /// Each type's mean edge over the others.
    pub fn means(&self) -> Vec<f64> {
        self.rows.iter().map(|row| row.iter().sum::<f64>() / (row.len() - 1) as f64).collect()
    }

    /// Each pair in which the first has an edge over the second, the largest first.
    pub fn lopsided_pairs(&self) -> Vec<([usize; 2], f64)> {
        let rows = self.rows.iter().enumerate();
        let pairs =
            rows.flat_map(|(a, row)| row.iter().enumerate().map(move |(b, x)| ([a, b], *x)));
        let mut pairs: Vec<_> = pairs.filter(|(_, edge)| *edge > self.noise()).collect();
        pairs.sort_by_cached_key(|(_, edge)| Reverse(self.rank(*edge)));
        pairs
    }

    /// A key to sort by, in which rounding error does not part equal edges.
    pub fn rank(&self, edge: f64) -> i64 {
        (edge / self.noise()).round() as i64
    }
}
