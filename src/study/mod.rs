//! Analyses of a checked program: rolls, odds, sweeps, tests, and the effect of a house rule or a
//! modifier.

#[cfg(feature = "cli")]
pub mod diff;
#[cfg(feature = "cli")]
mod impact;
mod marginal;
mod metric;
mod number;
mod parallel;
mod question;
#[cfg(feature = "cli")]
mod scaffold;
mod session;
mod solve_failure;
mod solver;
mod specialise;
mod sweep;
mod target;
#[cfg(feature = "cli")]
mod testing;

#[cfg(feature = "cli")]
pub use impact::{Impact, LineImpact};
pub use marginal::{ResultPart, is_number, leaf_parts};
pub use metric::{MeasureKind, SweepGrid};
pub use number::{Number, decimals_for, format_decimal, format_rounded, to_f64};
pub use parallel::map_ordered;
pub use question::{CompiledQuestion, ResultShape};
#[cfg(feature = "cli")]
pub use scaffold::{Scaffold, main_rules};
pub use session::{Session, SourcedDiagnostics};
pub use solve_failure::OVER_BUDGET;
pub use solver::{Progress, ProgressCallback, SolveOptions};
pub use sweep::{Sweep, SweepCell, value_indices};
pub use target::{SweepTarget, TargetMiss, TargetValue};
#[cfg(feature = "cli")]
pub use testing::{SnapshotFile, TestResult, run_tests};
