//! The result of solving a question: its outcomes' probabilities, or an error.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::program::{Fault, Value};
use crate::source::Span;

/// A mean this small relative to its terms is cancellation error, and counts as zero.
const CANCELLATION_TOLERANCE: f64 = 1e-14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Floats,
    Fractions,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probability {
    /// Positive for any possible event, even when the true probability underflows a float.
    pub p: f64,
    /// Present with [`Precision::Fractions`].
    pub fraction: Option<RBig>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WeightedOutcome {
    pub value: Value,
    pub probability: Probability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Up to rounding, and any truncated mass.
    Exact,
    /// `trials` counts the trials that met the `given` condition.
    Sampled { trials: u64, seed: u64 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub method: Method,
    /// In ascending order, without impossible outcomes.
    pub outcomes: Vec<WeightedOutcome>,
    /// The mass truncated from an infinite tail, if any.
    pub truncated: Option<f64>,
    /// The probability of non-termination, if that is possible.
    pub divergent: Option<Probability>,
    /// The probability of the `given` condition, on which everything else here is conditional.
    pub given: Option<Probability>,
}

#[derive(Clone, Debug)]
pub enum SolveError {
    /// The rules fail with this probability. `fault` is one of the faults raised.
    Faulted { fault: Box<Fault>, span: Span, probability: Probability },
    /// The `given` condition has probability zero.
    ImpossibleCondition,
    /// Fractions were requested, but the dice or loop here have infinitely many outcomes.
    InfiniteSupport(Span),
    /// An exact solution would exceed the work or memory budget.
    OverBudget,
    /// A game has no best play, or none within the budget. It is never sampled instead.
    Game(Box<super::GameError>),
    /// The plan's cancellation was requested. It says nothing about the question.
    Cancelled,
}

impl Solution {
    /// The mean of numeric outcomes. Undefined if the rules may not terminate.
    pub fn mean(&self) -> Option<Probability> {
        let is_number = |o: &WeightedOutcome| matches!(o.value, Value::Int(_) | Value::Fraction(_));
        if self.divergent.is_some() || !self.outcomes.first().is_some_and(is_number) {
            return None;
        }
        if let Some(fraction) = self.exact_mean() {
            return Some(Probability { p: fraction.to_f64().value(), fraction: Some(fraction) });
        }
        let terms = self.outcomes.iter().map(|outcome| {
            let (numerator, denominator) = outcome.value.as_ratio().into_raw();
            outcome.probability.p * numerator as f64 / denominator as f64
        });
        let (sum, magnitude) =
            terms.fold((0.0_f64, 0.0), |(sum, magnitude), x: f64| (sum + x, magnitude + x.abs()));
        let p = if sum.abs() <= CANCELLATION_TOLERANCE * magnitude { 0.0 } else { sum };
        Some(Probability { p, fraction: None })
    }

    fn exact_mean(&self) -> Option<RBig> {
        self.outcomes.iter().try_fold(RBig::ZERO, |sum, outcome| {
            let (numerator, denominator) = outcome.value.as_ratio().into_raw();
            let value =
                RBig::from_parts(IBig::from(numerator), UBig::from(denominator.unsigned_abs()));
            Some(sum + outcome.probability.fraction.as_ref()? * value)
        })
    }

    /// The truncated mass plus the divergent mass.
    pub fn unresolved_mass(&self) -> f64 {
        self.truncated.unwrap_or(0.0) + self.divergent.as_ref().map_or(0.0, |x| x.p)
    }
}

impl SolveError {
    /// Whether the rules can fail, as opposed to the question having no answer.
    pub fn is_rule_fault(&self) -> bool {
        match self {
            Self::Game(error) => matches!(**error, super::GameError::Fault { .. }),
            _ => matches!(self, Self::Faulted { .. }),
        }
    }
}
