//! Analyses of a checked program: rolls, odds, sweeps, tests, best play, balance, and the effect of a
//! house rule or a modifier.
//!
//! A [`question`] and a [`sweep`] both get their odds from a [`solver`]. [`marginal`] splits those by
//! field, and [`metric`] and [`figure`] reduce them to [`number`]s.

pub mod balance;
pub mod best;
mod by_field;
pub mod diff;
mod figure;
mod filter;
mod impact;
mod marginal;
mod metric;
mod number;
mod parallel;
mod question;
mod ranking;
mod scaffold;
mod shared_plan;
mod solve_failure;
mod solver;
mod specialise;
mod sweep;
mod target;
mod testing;

pub use impact::{Impact, LineImpact};
pub use marginal::{RESULT, ResultPart, leaf_parts};
pub use metric::{CellFailure, MetricKind, SweepGrid};
pub use number::{Number, UNKNOWN_MEAN, decimals_for, format_decimal, format_rounded};
#[cfg(feature = "cli")]
pub use parallel::map_ordered;
pub use question::{CompiledQuestion, ResultShape};
pub use ranking::{Ranker, Ranking, RankingOptions};
pub use scaffold::{Scaffold, main_rules};
pub use solver::{FALLBACK_SEED, Progress, ProgressCallback, Reads, SolveOptions};
pub use sweep::{Sweep, SweepCell, mixed_radix_digits, value_indices};
pub use target::{SweepTarget, TargetMiss, TargetValue};
pub use testing::{
    SnapshotChange, SnapshotFile, TestResult, run_tests, snapshot_changes, snapshot_heading,
};
