//! Exact inference, in floats or in fractions.
//!
//! The [`engine`] propagates a [`distribution`] of [`weight`]ed states through a plan, within a
//! [`budget`], and keeps each kernel's in a [`memo`]. It has specialised algorithms for [`pools`],
//! independent [`pair`]s, [`conditioned`] draws, loops ([`markov`]) and recursion ([`deepening`],
//! [`fixed_point`]). [`tails`] chooses where to truncate infinite tails, [`output`] makes the
//! solution, and [`survey`] says what was too large. This file keeps engines between solves.

mod budget;
mod conditioned;
mod deepening;
mod distribution;
mod engine;
mod fixed_point;
mod markov;
mod memo;
mod output;
mod pair;
mod polynomial;
mod pools;
mod survey;
mod tails;
#[cfg(test)]
mod tests;
mod weight;

/// The vocabulary that every part of the engine shares.
pub(super) mod prelude {
    pub use super::INITIAL_EPSILON;
    pub use super::budget::{
        Budget, EngineError, LOOKUP_COST, MAX_BYTES, MAX_WORK, Result, multiply_cost,
    };
    pub use super::distribution::{ABORTS, Abort, Distribution, Evaluated, Mass, Sink, Weights};
    pub use super::engine::Engine;
    pub use super::polynomial::{Polynomial, power_words};
    pub use super::weight::Weight;
}

use std::mem::take;

use dashu_int::UBig;

use super::game::GameSolvers;
use super::{Cause, Plan, Precision, Solution, SolveError};
use crate::program::Value;
pub(super) use markov::{EXIT_BASE, TransitionMatrix, absorb};
use output::to_solution;
pub(super) use pools::small_pool_distribution;
use prelude::*;
use tails::Tails;

/// The first truncation threshold. Truncated tails add up, and a rare condition magnifies them.
pub const INITIAL_EPSILON: f64 = 1e-15;

/// What a finished evaluation says about the question.
type Verdict = Result<Solution, SolveError>;

/// Solves a plan exactly. Its memo is reused from one set of inputs to the next.
pub struct ExactSolver<'a> {
    plan: &'a Plan,
    precision: Precision,
    /// The budget that each engine starts with.
    budget: Budget,
    has_strict_means: bool,
    retains_chains: bool,
    floats: Option<Engine<'a, f64>>,
    fractions: Option<Engine<'a, UBig>>,
    /// What made the last solve too large, if it was.
    pub causes: Vec<Cause>,
}

impl From<EngineError> for SolveError {
    fn from(error: EngineError) -> Self {
        use EngineError::*;
        match error {
            Cancelled => Self::Cancelled,
            Game(error) => Self::Game(error),
            InfiniteSupport(span) | DepthExceeded(span) => Self::InfiniteSupport(span),
            OverBudget | Unpromising | Underflow | CyclicDependency(_) => Self::OverBudget,
        }
    }
}

impl<'a> ExactSolver<'a> {
    pub fn new(plan: &'a Plan, precision: Precision) -> Self {
        let budget = Budget::full(plan);
        Self {
            plan,
            precision,
            budget: budget.hasty(budget::HASTY_WORK),
            has_strict_means: false,
            retains_chains: false,
            floats: None,
            fractions: None,
            causes: Vec::new(),
        }
    }

    /// Limits the work of each later solve.
    pub fn set_budget(&mut self, work: u64) {
        self.budget = Budget::new(work, self.plan.cancellation.clone());
    }

    /// Follows tails until the whole bound on each mean's error is tiny, as a comparison needs.
    pub fn with_strict_means(self) -> Self {
        Self { has_strict_means: true, ..self }
    }

    /// In floats, keeps each loop's chain for later solves that start it from another state. The last
    /// digits of an answer then depend on earlier solves, so their order must be fixed.
    pub fn retaining_chains(self) -> Self {
        // A game is solved afresh each time, and its loops read that solution.
        Self { retains_chains: !self.plan.has_games(), ..self }
    }

    /// About how much memory the engine in floats holds between solves.
    pub fn bytes(&self) -> usize {
        self.floats.as_ref().map_or(0, |engine| {
            let chains = engine.chains.as_ref().map_or(0, markov::RetainedChains::bytes);
            engine.memo.bytes + engine.machine.interner.bytes() + chains
        })
    }

    /// The work of the last [`Self::resume`] in floats, excluding passes with a smaller epsilon.
    pub fn spent(&self) -> u64 {
        self.floats.as_ref().map_or(0, |x| x.budget.spent().saturating_sub(self.budget.spent()))
    }

    /// Gives up early on a question that shows no sign of fitting the budget.
    pub fn solve(&mut self, inputs: &[Value]) -> Verdict {
        self.solve_persisting(inputs, || false)
    }

    /// As [`Self::solve`], but such a question gets the whole budget if `persists` says so.
    pub fn solve_persisting(
        &mut self,
        inputs: &[Value],
        persists: impl FnOnce() -> bool,
    ) -> Verdict {
        if let Some(plan) = self.plan.specialised(inputs) {
            let mut specialised = self.for_plan(&plan);
            let verdict = specialised.solve_persisting(inputs, persists);
            self.causes = specialised.causes;
            return verdict;
        }
        let result = self.attempt_as_new(inputs);
        if matches!(result, Err(EngineError::Unpromising)) && persists() {
            let budget = Budget::full(self.plan);
            let mut patient =
                Self { budget, floats: None, fractions: None, causes: Vec::new(), ..*self };
            let result = patient.attempt(inputs);
            self.causes = patient.causes;
            return result?;
        }
        result?
    }

    /// Solves with a full budget, and whatever is memoised for free. The answer may depend on
    /// earlier solves, so their order must be fixed.
    pub fn resume(&mut self, inputs: &[Value]) -> Verdict {
        self.floats.iter_mut().for_each(|engine| engine.budget = self.budget.clone());
        self.fractions.iter_mut().for_each(|engine| engine.budget = self.budget.clone());
        self.attempt(inputs)?
    }

    /// Gives the answer or the error that a new solver would, whatever was solved before.
    ///
    /// An engine has one budget for all its solves. It paid for all that it has memoised, so what it
    /// can finish a new engine could too. What it cannot finish is tried again on a new one.
    fn attempt_as_new(&mut self, inputs: &[Value]) -> Result<Verdict> {
        loop {
            let is_new = self.floats.is_none() && self.fractions.is_none();
            let result = self.attempt(inputs);
            let is_order_dependent = self.floats.iter().any(Engine::is_order_dependent)
                || self.fractions.iter().any(Engine::is_order_dependent);
            if result.is_ok() && !is_order_dependent {
                return result;
            }
            (self.floats, self.fractions) = (None, None);
            if is_new || matches!(result, Err(EngineError::Cancelled)) {
                return result;
            }
        }
    }

    fn for_plan<'p>(&self, plan: &'p Plan) -> ExactSolver<'p> {
        let (budget, has_strict_means) = (self.budget.clone(), self.has_strict_means);
        ExactSolver { budget, has_strict_means, ..ExactSolver::new(plan, self.precision) }
    }

    fn attempt(&mut self, inputs: &[Value]) -> Result<Verdict> {
        let result = self.attempt_once(inputs);
        let aborts = match &result {
            Ok(Ok(solution)) => solution.divergent.is_some(),
            Ok(Err(_)) | Err(EngineError::InfiniteSupport(_) | EngineError::DepthExceeded(_)) => {
                true
            }
            Err(_) => false,
        };
        match aborts.then(|| self.plan.with_aborts_in_order()).flatten() {
            Some(plan) => self.for_plan(&plan).attempt_once(inputs),
            None => result,
        }
    }

    fn attempt_once(&mut self, inputs: &[Value]) -> Result<Verdict> {
        let result = match self.precision {
            Precision::Fractions => self.solve_fractions(inputs),
            Precision::Floats => match self.solve_floats(inputs) {
                Err(EngineError::Underflow) => self.solve_underflow(inputs),
                result => result,
            },
        };
        let floats = self.floats.iter_mut().flat_map(|engine| take(&mut engine.causes));
        let fractions = self.fractions.iter_mut().flat_map(|engine| take(&mut engine.causes));
        self.causes = Cause::greatest(floats.chain(fractions).collect());
        result
    }

    fn solve_fractions(&mut self, inputs: &[Value]) -> Result<Verdict> {
        let engine = Engine::prepare(&mut self.fractions, self.plan, self.budget.clone());
        let distribution = engine.evaluate_entry(self.plan, inputs)?;
        to_solution(self.plan, engine, &distribution)
    }

    fn solve_floats(&mut self, inputs: &[Value]) -> Result<Verdict> {
        let (plan, budget, is_strict) = (self.plan, self.budget.clone(), self.has_strict_means);
        let engine = Engine::prepare(&mut self.floats, plan, budget.clone());
        if self.retains_chains {
            engine.chains.get_or_insert_with(Default::default);
        }
        Tails { plan, inputs, games: GameSolvers::new(plan.games()), budget, is_strict }
            .solve(engine)
    }

    /// Solves in fractions a question whose floats underflow, and rounds the answer to floats.
    fn solve_underflow(&mut self, inputs: &[Value]) -> Result<Verdict> {
        let result = self.solve_fractions(inputs).map_err(|error| match error {
            EngineError::Cancelled => error,
            _ => EngineError::OverBudget,
        })?;
        Ok(result.map(|mut solution| {
            let outcomes = solution.outcomes.iter_mut().map(|outcome| &mut outcome.probability);
            let probabilities = outcomes.chain(&mut solution.divergent).chain(&mut solution.given);
            probabilities.for_each(|probability| probability.fraction = None);
            solution
        }))
    }
}

impl<'a, W: Weight> Engine<'a, W> {
    /// Whether another order of calls might have given another result.
    fn is_order_dependent(&self) -> bool {
        self.memo.is_order_dependent || self.budget.has_late_doubt()
    }

    /// The cached engine, or a new one with this budget.
    fn prepare<'e>(cached: &'e mut Option<Self>, plan: &'a Plan, budget: Budget) -> &'e mut Self {
        // A large memo is dropped between solves, to free memory.
        cached.take_if(|old| old.memo.bytes + old.machine.interner.bytes() > MAX_BYTES / 8);
        let engine =
            cached.get_or_insert_with(|| Self { budget, ..Engine::new(plan, INITIAL_EPSILON) });
        // A game is solved afresh, since the order in which its situations are found affects rounding.
        engine.games = GameSolvers::new(plan.games());
        engine
    }
}
