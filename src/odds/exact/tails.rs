//! Decides how far infinite tails are followed, in floats.
//!
//! A question is solved again with a smaller epsilon while too much mass is truncated, while that
//! mass could move a mean, and to look for a fault that only a tail reaches. These passes have
//! engines and a budget of their own, so that they do not depend on earlier questions.

use std::mem::swap;

use super::Verdict;
use super::output::to_solution;
use super::prelude::*;
use crate::odds::game::GameSolvers;
use crate::odds::plan::{MAX_MAGNITUDE, leaves};
use crate::odds::{MeanBound, Plan, SolveError};
use crate::program::{Fault, Value};
use crate::source::limits::ROLL_STEPS;

const MAX_TRUNCATED_MASS: f64 = 1e-12;
/// Below this, a float is too close to underflow to divide by.
const MIN_DIVISOR: f64 = 1e-280;
/// The most that truncation may move a mean, relative to the mean magnitude.
const MEAN_TOLERANCE: f64 = 1e-9;
/// Smaller mean magnitudes have the tolerance of this one.
const MIN_MAGNITUDE: f64 = 1e-3;
/// The tolerance is this much wider for the part of a bound that supposes every truncated roll to
/// run to the step limit, which overstates a geometric tail about a millionfold.
const STEP_SLACK: f64 = 1e3;
/// The work allowed for settling means: a multiple of the first pass's, plus a constant.
const MEAN_WORK: (u64, u64) = (64, 300_000_000);
/// The same for finding a fault.
const FAULT_WORK: (u64, u64) = (3, 10_000_000);
/// The epsilon and the reach of each pass that looks for a fault.
const FAULT_PASSES: [(f64, usize); 4] =
    [(1e-30, 0), (1e-90, 0), (MIN_DIVISOR, 0), (MIN_DIVISOR, 8192)];

pub struct Tails<'a, 'i> {
    pub plan: &'a Plan,
    pub inputs: &'i [Value],
    /// Lent to each pass, so that a game is solved once.
    pub games: GameSolvers<'a, f64>,
    /// What is left for later passes.
    pub budget: Budget,
    /// Whether a mean's whole bound must be within the tolerance, with no slack.
    pub is_strict: bool,
}

/// One solution of the question.
struct Pass {
    verdict: Verdict,
    epsilon: f64,
    truncated: Option<f64>,
    /// The mass that the outcomes' probabilities are relative to.
    normaliser: f64,
    has_overflow: bool,
    /// The entry's flattened arguments.
    arguments: Vec<Value>,
}

impl<'a> Tails<'a, '_> {
    pub fn solve(mut self, engine: &mut Engine<'a, f64>) -> Result<Verdict> {
        let before = engine.budget.spent();
        let mut pass = self.run(engine, false)?;
        let work = engine.unshared_work() - before;
        while let Some(truncated) = pass.truncated
            && truncated > MAX_TRUNCATED_MASS * pass.normaliser
            && pass.epsilon > MIN_DIVISOR
            && pass.failure().is_none()
        {
            let allowed = MAX_TRUNCATED_MASS * pass.normaliser / truncated;
            let shrink = if pass.normaliser > 0.0 { allowed / 100.0 } else { pass.epsilon };
            pass = self.rerun(pass.epsilon * shrink, 0, false)?;
        }
        if pass.normaliser < MIN_DIVISOR && pass.verdict.is_ok() {
            return Err(EngineError::Underflow);
        } else if pass.truncated.is_none() {
            return Ok(pass.verdict);
        }
        let allowed = MAX_WORK.saturating_sub(self.budget.spent());
        let [means, faults] = [MEAN_WORK, FAULT_WORK].map(|(times, plus)| {
            let work = work.saturating_mul(times).saturating_add(plus);
            Budget::new(allowed.min(work), self.plan.cancellation.clone())
        });
        self.budget = means;
        let pass = self.settle_means(pass)?;
        self.budget = faults;
        Ok(self.find_fault(pass)?.verdict)
    }

    /// Stops when every mean is known, or when the truncated mass cannot be made smaller.
    fn settle_means(&mut self, mut pass: Pass) -> Result<Pass> {
        while let (Some(shrink), Some(truncated)) = (self.bound_means(&mut pass), pass.truncated) {
            let epsilon = pass.epsilon.min(truncated) * shrink / 100.0;
            match self.try_rerun(epsilon, 0)? {
                Some(finer) if finer.truncated < Some(truncated / 2.0) => pass = finer,
                _ => break,
            }
        }
        Ok(pass)
    }

    /// Records what truncation can add to each mean. Returns the factor by which the truncated mass
    /// must shrink to settle those that are not known.
    fn bound_means(&self, pass: &mut Pass) -> Option<f64> {
        let solution = pass.verdict.as_mut().ok().filter(|x| x.divergent.is_none())?;
        let (truncated, mut shrink) = (solution.truncated?, None::<f64>);
        let leaves = leaves(self.plan.result_type());
        for ((path, ty), growth) in leaves.into_iter().zip(&self.plan.exact_code().result_growth) {
            if !ty.is_number() {
                continue;
            }
            let terms = solution.outcomes.iter().map(|outcome| {
                outcome.probability.p * outcome.value.field_at(&path).as_float().abs()
            });
            let magnitude: f64 = terms.sum();
            // A number that has overflowed stands for one that is larger still.
            let most = if pass.has_overflow { f64::INFINITY } else { MAX_MAGNITUDE };
            let (fixed, rate) = growth.at(&pass.arguments);
            let bound = |steps: f64| truncated * ((fixed + rate * steps).min(most) + magnitude);
            let steps = ROLL_STEPS.max as f64;
            let judged = bound(if self.is_strict { steps } else { steps / STEP_SLACK });
            let ratio = MEAN_TOLERANCE * magnitude.max(MIN_MAGNITUDE) / judged;
            if ratio < 1.0 && ratio > 0.0 {
                shrink = Some(shrink.map_or(ratio, |other| other.min(ratio)));
            }
            let error = (ratio >= 1.0).then(|| bound(steps));
            solution.mean_bounds.push(MeanBound { path, error });
        }
        shrink
    }

    /// Follows the tails until a fault is found and the truncated mass is small beside its own.
    fn find_fault(&mut self, mut pass: Pass) -> Result<Pass> {
        for (epsilon, reach) in FAULT_PASSES {
            let is_settled = match pass.failure() {
                Some(failing) => pass.truncated <= Some(1e-6 * failing),
                None => !self.plan.exact_code().may_fail_in_tail,
            };
            if is_settled {
                break;
            } else if epsilon >= pass.epsilon && reach == 0 {
                continue;
            }
            match self.try_rerun(epsilon, reach)? {
                Some(finer) if finer.failure().is_some() => pass = finer,
                Some(finer) if finer.truncated.is_some() => {}
                _ => break,
            }
        }
        Ok(pass)
    }

    /// A pass that the question can do without.
    fn try_rerun(&mut self, epsilon: f64, reach: usize) -> Result<Option<Pass>> {
        match self.rerun(epsilon, reach, true) {
            Err(EngineError::Cancelled) => Err(EngineError::Cancelled),
            pass => Ok(pass.ok()),
        }
    }

    fn rerun(&mut self, epsilon: f64, reach: usize, cuts_at_limits: bool) -> Result<Pass> {
        let mut engine = Engine::new(self.plan, epsilon.max(MIN_DIVISOR));
        (engine.budget, engine.reach) = (self.budget.clone(), reach);
        let pass = self.run(&mut engine, cuts_at_limits);
        self.budget = engine.budget;
        pass
    }

    /// A number that doubles each round overflows in the end, and a tail that is followed far enough
    /// meets other limits. With negligible probability, that is truncation and not a fault.
    fn run(&mut self, engine: &mut Engine<'a, f64>, cuts_at_limits: bool) -> Result<Pass> {
        let plan = self.plan;
        swap(&mut self.games, &mut engine.games);
        let distribution = engine.evaluate_entry(plan, self.inputs);
        swap(&mut self.games, &mut engine.games);
        let mut distribution = distribution?;
        let fault = distribution.error.as_ref().map(|error| &error.fault);
        let has_overflow = fault == Some(&Fault::Overflow);
        if let Some(&failing) = distribution.abort_weight(Abort::Failed)
            && (has_overflow || cuts_at_limits && matches!(fault, Some(Fault::Limit(_))))
            && failing < MAX_TRUNCATED_MASS / 10.0
        {
            distribution.has_abort[Abort::Failed as usize] = false;
            distribution.masses.values[Abort::Failed as usize] = 0.0;
            distribution.abort(Abort::Truncated, None, Mass(&failing, &1.0, &1.0));
        }
        let truncated = distribution.abort_weight(Abort::Truncated).copied();
        let (code, interner) = (engine.code, &mut engine.machine.interner);
        let arguments = match truncated {
            Some(_) => plan.decode_arguments(code, self.inputs, interner),
            None => Vec::new(),
        };
        Ok(Pass {
            verdict: to_solution(plan, engine, &distribution)?,
            epsilon: engine.epsilon,
            truncated,
            normaliser: if plan.is_conditional { distribution.total() } else { 1.0 },
            has_overflow,
            arguments,
        })
    }
}

impl Pass {
    /// The probability of a fault, if one is possible.
    fn failure(&self) -> Option<f64> {
        match &self.verdict {
            Err(SolveError::Faulted { probability, .. }) => Some(probability.p),
            _ => None,
        }
    }
}
