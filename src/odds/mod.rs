//! The odds of a question: exact where the budget allows, and sampled otherwise.
//!
//! [`plan`] compiles a program, which [`exact`] solves or [`sampler`] estimates, so they differ only
//! in how they treat a roll. Either gives a [`Solution`]. [`game`] works out the play that both look
//! up. The other files are what they share.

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
