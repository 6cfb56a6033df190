//! The odds of a question: exact where the budget allows, and sampled otherwise.
//!
//! Both run the same [`Plan`], so they differ only in how they treat a roll.

mod causes;
mod die;
mod exact;
mod game;
mod plan;
mod pool_eval;
mod row_set;
mod sampler;
mod solution;
mod spread;

use crate::program::scc;

pub use causes::Cause;
pub use exact::ExactSolver;
pub use game::{
    BestPlay, DecisionInfo, Deviation, GameAnalysis, GameError, GameSolutions, SituationName,
    SolvedSituation, VisibleValue, VisitsUnder, analyse_game, maximal_equilibrium, with_deviations,
};
#[cfg(test)]
pub use plan::Rewrite;
pub use plan::{Plan, leaves};
pub use sampler::{BATCH_SIZE, Pilot, sample};
pub use solution::{
    MeanBound, Method, Precision, Probability, Solution, SolveError, WeightedOutcome,
};
