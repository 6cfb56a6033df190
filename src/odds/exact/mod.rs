//! Exact inference, in floats or in fractions.
//!
//! The [`engine`] propagates weighted states through a plan, with specialised algorithms for
//! [`pools`], independent [`pair`]s and loops ([`markov`]). This file chooses where to truncate
//! infinite tails, and normalises the weights into a solution.

mod budget;
mod deepening;
mod distribution;
mod engine;
mod fixed_point;
mod markov;
mod memo;
mod pair;
mod polynomial;
mod pools;
mod weight;

use std::mem::take;

use dashu_int::UBig;

use super::plan::{Bytecode, FaceSource, Kernel, KernelKind, Machine};
use super::{Method, Plan, Precision, Probability, Solution, SolveError, WeightedOutcome};
use crate::program::{Fault, Value};
use budget::{EngineError, EngineResult, MAX_WORK, WorkBudget};
use distribution::{Abort, Distribution};
use engine::Engine;
use weight::Weight;

const MAX_TRUNCATED_MASS: f64 = 1e-12;
/// The first truncation threshold. Truncated tails add up, and a rare condition magnifies them.
const INITIAL_EPSILON: f64 = 1e-15;
/// Below this, a float is too close to underflow to divide by.
const MIN_DIVISOR: f64 = 1e-280;

/// Solves a plan exactly. Its memo is reused from one set of inputs to the next.
pub struct ExactSolver<'a> {
    plan: &'a Plan,
    precision: Precision,
    /// The budget that each solve starts with.
    budget: WorkBudget,
    floats: Option<Engine<'a, f64>>,
    fractions: Option<Engine<'a, UBig>>,
}

impl<'a> ExactSolver<'a> {
    pub fn new(plan: &'a Plan, precision: Precision) -> Self {
        let budget = WorkBudget::new(MAX_WORK, plan.cancellation.clone());
        Self { plan, precision, budget, floats: None, fractions: None }
    }

    /// Limits the work of each later solve.
    pub fn set_budget(&mut self, work: u64) {
        self.budget = WorkBudget::new(work, self.plan.cancellation.clone());
    }

    /// The work of the last solve in floats, excluding retries with a smaller epsilon.
    pub fn spent(&self) -> u64 {
        self.floats.as_ref().map_or(0, |x| x.budget.spent().saturating_sub(self.budget.spent()))
    }

    pub fn solve(&mut self, inputs: &[Value]) -> Result<Solution, SolveError> {
        let result = match self.precision {
            Precision::Fractions => self.solve_fractions(inputs),
            Precision::Floats => match self.solve_floats(inputs) {
                Err(EngineError::Underflow) => self.solve_floats_via_fractions(inputs),
                result => result,
            },
        };
        result.unwrap_or_else(|error| match error {
            EngineError::Cancelled => Err(SolveError::Cancelled),
            EngineError::InfiniteSupport(span) | EngineError::DepthExceeded(span) => {
                Err(SolveError::InfiniteSupport(span))
            }
            EngineError::OverBudget | EngineError::Underflow | EngineError::CyclicDependency => {
                Err(SolveError::OverBudget)
            }
        })
    }

    fn solve_fractions(&mut self, inputs: &[Value]) -> EngineResult<Result<Solution, SolveError>> {
        let engine = prepare_engine(&mut self.fractions, self.plan, self.budget.clone());
        let distribution = engine.evaluate_entry(self.plan, inputs)?;
        Ok(to_solution(self.plan, engine, &distribution))
    }

    fn solve_floats(&mut self, inputs: &[Value]) -> EngineResult<Result<Solution, SolveError>> {
        let mut engine = prepare_engine(&mut self.floats, self.plan, self.budget.clone());
        let mut finer;
        loop {
            let distribution = truncate_rare_overflow(engine.evaluate_entry(self.plan, inputs)?);
            let normaliser = if self.plan.is_conditional { distribution.total() } else { 1.0 };
            let truncated =
                distribution.abort_weight(Abort::Truncated).copied().unwrap_or_default();
            let is_final =
                distribution.abort_weight(Abort::Failed).is_some() || engine.epsilon <= MIN_DIVISOR;
            if is_final || truncated <= MAX_TRUNCATED_MASS * normaliser {
                let underflows = normaliser < MIN_DIVISOR && distribution.len() > 0;
                return if underflows {
                    Err(EngineError::Underflow)
                } else {
                    Ok(to_solution(self.plan, engine, &distribution))
                };
            }
            let shrink = if normaliser > 0.0 {
                MAX_TRUNCATED_MASS * normaliser / truncated / 100.0
            } else {
                engine.epsilon
            };
            let (epsilon, budget) = (engine.epsilon * shrink, engine.budget.clone());
            finer = Engine::new(self.plan, epsilon.max(MIN_DIVISOR));
            engine = &mut finer;
            engine.budget = budget;
        }
    }

    fn solve_floats_via_fractions(
        &mut self,
        inputs: &[Value],
    ) -> EngineResult<Result<Solution, SolveError>> {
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

/// The rows and probabilities of a pool of plain dice, if cheap to compute and free of aborts.
pub fn small_pool_distribution(
    code: &Bytecode,
    kernel: &Kernel,
    machine: &mut Machine,
) -> Option<(Vec<i64>, Vec<f64>)> {
    // With parameters there may be many tables, and each must cost less than it saves.
    let work = if kernel.parameters.is_empty() { 2_000_000 } else { 50_000 };
    let pools = match &kernel.kind {
        KernelKind::Pool(pool) => std::slice::from_ref(pool),
        KernelKind::Beats(pools) => &pools[..],
        _ => return None,
    };
    if !pools.iter().all(|pool| matches!(pool.face_source, FaceSource::Dice(_))) {
        return None;
    }
    let (arguments, steps) = (machine.row(&kernel.parameters), take(&mut machine.steps));
    let mut engine = Engine::<f64>::without_memo(code, take(machine), INITIAL_EPSILON);
    engine.budget = WorkBudget::new(work, Default::default());
    let distribution = engine.evaluate_kernel(kernel, &arguments);
    *machine = Machine { steps, ..engine.machine };
    let distribution = distribution.ok().filter(|distribution| !distribution.may_abort())?;
    Some((distribution.rows.iter().flatten().copied().collect(), distribution.weights().to_vec()))
}

/// The cached engine, or a new one, with a full budget.
fn prepare_engine<'e, 'a, W: Weight>(
    cached: &'e mut Option<Engine<'a, W>>,
    plan: &'a Plan,
    budget: WorkBudget,
) -> &'e mut Engine<'a, W> {
    cached.take_if(|engine| engine.is_cache_full());
    let engine = cached.get_or_insert_with(|| Engine::new(plan, INITIAL_EPSILON));
    engine.budget = budget;
    engine
}

/// A number that doubles each round eventually overflows, but only with negligible probability.
fn truncate_rare_overflow(mut distribution: Distribution<f64>) -> Distribution<f64> {
    if let (Some(&failing), Some(error)) =
        (distribution.abort_weight(Abort::Failed), &distribution.error)
        && error.fault == Fault::Overflow
        && failing < MAX_TRUNCATED_MASS / 10.0
    {
        distribution.has_abort[Abort::Failed as usize] = false;
        distribution.record_abort(Abort::Truncated, None);
        distribution.masses.values[Abort::Failed as usize] = 0.0;
        distribution.masses.values[Abort::Truncated as usize] += failing;
    }
    distribution
}

fn to_solution<W: Weight>(
    plan: &Plan,
    engine: &Engine<W>,
    distribution: &Distribution<W>,
) -> Result<Solution, SolveError> {
    // Normalising by the actual total cancels float drift.
    let total = W::sum(&distribution.masses.values);
    if let (Some(failing), Some(error)) =
        (distribution.abort_weight(Abort::Failed), &distribution.error)
    {
        let (fault, span) = (Box::new(error.fault.clone()), error.span);
        return Err(SolveError::Faulted {
            fault,
            span,
            probability: failing.to_probability(&total),
        });
    }
    if plan.is_conditional && distribution.len() == 0 {
        return Err(SolveError::ImpossibleCondition);
    }
    // A divergent run does not satisfy a condition on its outcome.
    let evidence = plan.is_conditional.then(|| distribution.total());
    let normaliser = evidence.as_ref().unwrap_or(&total);
    let outcome = |(row, weight): (&[i64], &W)| WeightedOutcome {
        value: plan.decode_outcome(row, &engine.machine.interner),
        probability: weight.to_probability(normaliser),
    };
    let mut outcomes: Vec<_> = distribution.iter().map(outcome).collect();
    outcomes.sort_by(|x, y| x.value.cmp(&y.value));
    Ok(Solution {
        method: Method::Exact,
        outcomes,
        truncated: distribution
            .abort_weight(Abort::Truncated)
            .map(|truncated| truncated.to_probability(normaliser).p),
        divergent: distribution
            .abort_weight(Abort::Divergent)
            .filter(|_| evidence.is_none())
            .map(|x| x.to_probability(normaliser)),
        given: evidence.as_ref().map(|evidence| evidence.to_probability(&total)).map(|given| {
            match distribution.may_abort() {
                // A condition that can fail must not round up to probability 1.
                true => Probability { p: given.p.min(1.0_f64.next_down()), ..given },
                false => given,
            }
        }),
    })
}
