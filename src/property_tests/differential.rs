//! Compares the exact engine and the sampler with the oracle.

use std::collections::{BTreeMap, BTreeSet};

use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::oracle::{GroundTruth, enumerate_outcomes};
use super::{CompiledCase, for_each_program};
use crate::odds::{
    ExactSolver, Method, Plan, Precision, Probability, Solution, SolveError, sample,
};
use crate::program::Value;

/// How many sequences of faces the oracle follows.
const ORACLE_ROLLS: usize = 3_000;
const TRIALS: u64 = 2_000;

#[test]
fn bounded_programs_have_exactly_the_true_odds() {
    for_each_program(false, |case| check_against_oracle(case, false));
}

#[test]
fn unbounded_programs_have_odds_within_the_true_bounds() {
    for_each_program(true, |case| check_against_oracle(case, true));
}

fn check_against_oracle(
    CompiledCase { compiled, arguments, .. }: &CompiledCase,
    is_unbounded: bool,
) -> TestCaseResult {
    let plan = Plan::new(&compiled.program, compiled.entry);
    // One engine solves every input, as in a sweep, so that its memo is tested too.
    let mut engines =
        [Precision::Fractions, Precision::Floats].map(|p| (p, ExactSolver::new(&plan, p)));
    // Solving an infinite tail is slow, and once is enough.
    for arguments in arguments.iter().take(if is_unbounded { 1 } else { 2 }) {
        let truth = enumerate_outcomes(&compiled.program, compiled.entry, arguments, ORACLE_ROLLS);
        if truth.outcomes.is_empty()
            && truth.failure_mass.is_zero()
            && !truth.unexplored_mass.is_zero()
        {
            // Such bounds are almost vacuous, and the engine would exhaust its budget.
            continue;
        }
        for (precision, engine) in &mut engines {
            let answer = engine.solve(arguments);
            let validator =
                SolutionValidator { truth: &truth, precision: *precision, is_unbounded };
            validator
                .check_result(&answer)
                .map_err(|error| with_context(error, *precision, arguments))?;
        }
        let sampled = sample(&plan, arguments, TRIALS, 1, &|_| ());
        check_sample(&sampled, &truth)
            .map_err(|error| with_context(error, "sampling", arguments))?;
    }
    Ok(())
}

fn with_context(
    error: TestCaseError,
    method: impl std::fmt::Debug,
    arguments: &[Value],
) -> TestCaseError {
    TestCaseError::fail(format!("with {method:?} and {arguments:?}: {error}"))
}

struct SolutionValidator<'a> {
    truth: &'a GroundTruth,
    precision: Precision,
    is_unbounded: bool,
}

impl SolutionValidator<'_> {
    fn check_result(&self, answer: &Result<Solution, SolveError>) -> TestCaseResult {
        let truth = self.truth;
        match answer {
            Ok(odds) => self.check_solution(odds)?,
            Err(SolveError::Faulted { probability: chance, span, .. }) => {
                prop_assert!(
                    truth.failing_spans.contains(span) || !truth.unexplored_mass.is_zero()
                );
                self.check_probability("failing", chance, None, &truth.failure_mass, 0.0)?;
            }
            Err(SolveError::ImpossibleCondition) => {
                prop_assert!(
                    truth.outcomes.is_empty() && truth.failure_mass.is_zero(),
                    "{:?}",
                    truth
                );
            }
            Err(SolveError::InfiniteSupport(_)) => {
                prop_assert!(
                    self.precision == Precision::Fractions && !truth.unexplored_mass.is_zero()
                );
                prop_assert!(self.is_unbounded, "a bounded program has no endless tail");
            }
            Err(SolveError::Cancelled) => prop_assert!(false, "nothing cancels it"),
            Err(SolveError::OverBudget) => {
                prop_assert!(!truth.unexplored_mass.is_zero(), "over budget")
            }
        }
        Ok(())
    }

    fn check_solution(&self, odds: &Solution) -> TestCaseResult {
        let truth = self.truth;
        let cut = odds.truncated.unwrap_or(0.0);
        let is_truncated = |chance: &RBig| odds.truncated.is_some() && to_f64(chance) < 1e-10;
        prop_assert!(
            truth.failure_mass.is_zero() || is_truncated(&truth.failure_mass),
            "fails {}",
            truth.failure_mass
        );
        prop_assert!(odds.outcomes.is_sorted_by(|a, b| a.value < b.value), "{:?}", odds);
        prop_assert!(
            cut < 1e-9 && (self.is_unbounded || odds.unresolved_mass() == 0.0),
            "{:?}",
            odds
        );
        let total: f64 = odds.outcomes.iter().map(|outcome| outcome.probability.p).sum();
        prop_assert!(
            (total + odds.unresolved_mass() - 1.0).abs() < 1e-11,
            "the total is {}",
            total
        );

        let given = odds.given.as_ref();
        for outcome in &odds.outcomes {
            let least = truth.outcomes.get(&outcome.value);
            prop_assert!(
                least.is_some() || !truth.unexplored_mass.is_zero(),
                "impossible: {:?}",
                outcome
            );
            let what = format!("{:?}", outcome.value);
            self.check_probability(
                &what,
                &outcome.probability,
                given,
                least.unwrap_or(&RBig::ZERO),
                cut,
            )?;
        }
        let listed: BTreeSet<_> = odds.outcomes.iter().map(|outcome| &outcome.value).collect();
        for (value, least) in &truth.outcomes {
            prop_assert!(listed.contains(value) || is_truncated(least), "{:?} is missing", value);
        }
        if let Some(endless) = &odds.divergent {
            self.check_probability("endless play", endless, given, &RBig::ZERO, cut)?;
        }
        match given {
            Some(given) => {
                self.check_probability("the condition", given, None, &truth.outcome_mass(), cut)
            }
            None if truth.discarded_mass.is_zero() => Ok(()),
            None => Err(TestCaseError::fail("the condition's chance is missing")),
        }
    }

    /// Checks that the unconditional probability exceeds `least` by at most the unexplored mass.
    fn check_probability(
        &self,
        what: &str,
        chance: &Probability,
        given: Option<&Probability>,
        least: &RBig,
        cut: f64,
    ) -> TestCaseResult {
        let most = least + &self.truth.unexplored_mass;
        let p = chance.p * given.map_or(1.0, |given| given.p);
        let (low, high) = (to_f64(least) - cut - 1e-12, to_f64(&most) + cut + 1e-12);
        prop_assert!(chance.p > 0.0 && low <= p && p <= high, "{what}: {p}, not {low} to {high}");
        if self.precision == Precision::Fractions {
            let fraction_of =
                |chance: &Probability| chance.fraction.clone().unwrap_or(RBig::NEG_ONE);
            let fraction = fraction_of(chance) * given.map_or(RBig::ONE, fraction_of);
            let is_within = *least <= fraction && fraction <= most;
            prop_assert!(is_within, "{what}: {fraction}, not {least} to {most}");
        }
        Ok(())
    }
}

fn check_sample(answer: &Result<Solution, SolveError>, truth: &GroundTruth) -> TestCaseResult {
    let rest = to_f64(&truth.unexplored_mass);
    let is_plausible = |count: f64, least: &RBig| {
        // Six standard deviations plus a few trials: a false-positive rate of about 1e-9.
        let slack = |expected: f64| 6.0 * expected.sqrt() + 8.0;
        let [low, high] = [0.0, rest].map(|more| (to_f64(least) + more) * TRIALS as f64);
        low - slack(low) <= count && count <= high + slack(high)
    };
    match answer {
        Ok(odds @ Solution { method: Method::Sampled { trials, .. }, .. }) => {
            prop_assert!(is_plausible(0.0, &truth.failure_mass), "no trial failed");
            // A sampler may go on until enough trials meet the condition.
            let kept = odds.given.as_ref().map_or(1.0, |given| given.p) * TRIALS as f64;
            prop_assert!(
                *trials > 0 && is_plausible(kept, &truth.outcome_mass()),
                "{} were kept",
                kept
            );
            let mut counts: BTreeMap<_, _> = truth.outcomes.keys().map(|x| (x, 0.0)).collect();
            counts.extend(odds.outcomes.iter().map(|x| (&x.value, x.probability.p * kept)));
            for (value, count) in counts {
                let least = truth.outcomes.get(value);
                prop_assert!(least.is_some() || rest > 0.0, "{:?} is impossible", value);
                let least = least.cloned().unwrap_or_default();
                prop_assert!(is_plausible(count, &least), "{value:?}: {count} times, not {least}");
            }
        }
        Err(SolveError::Faulted { .. }) => {
            prop_assert!(!truth.failure_mass.is_zero() || rest > 0.0)
        }
        Err(SolveError::ImpossibleCondition) => {
            prop_assert!(is_plausible(0.0, &truth.outcome_mass()))
        }
        Err(SolveError::OverBudget) if rest > 0.0 => {}
        _ => prop_assert!(false, "{:?}", answer),
    }
    Ok(())
}

fn to_f64(chance: &RBig) -> f64 {
    chance.to_f64().value()
}
