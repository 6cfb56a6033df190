//! The result of solving a question: its outcomes' probabilities, or an error.

use dashu_base::Gcd;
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
    /// For each number in the result, if any mass is truncated and none is divergent.
    pub mean_bounds: Vec<MeanBound>,
    /// The probability of non-termination, if that is possible.
    pub divergent: Option<Probability>,
    /// The probability of the `given` condition, on which everything else here is conditional.
    pub given: Option<Probability>,
    /// If the fields of a record were solved apart, the path and the odds of each. There are then no
    /// `outcomes`.
    pub fields: Vec<(Vec<usize>, Self)>,
    /// What made exact odds too much work, if they were tried and these are sampled instead.
    pub causes: Vec<super::Cause>,
}

/// What truncation can do to the mean of one number in a result.
#[derive(Clone, Debug, PartialEq)]
pub struct MeanBound {
    /// The fields that lead to the number.
    pub path: Vec<usize>,
    /// The most by which the true mean can differ; `None` if that is too much for it to be given.
    pub error: Option<f64>,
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
    /// With nothing truncated, divergent or given.
    pub(super) fn new(method: Method, outcomes: Vec<WeightedOutcome>) -> Self {
        Self {
            method,
            outcomes,
            truncated: None,
            mean_bounds: Vec::new(),
            divergent: None,
            given: None,
            fields: Vec::new(),
            causes: Vec::new(),
        }
    }

    /// The mean of numeric outcomes. `None` if the rules may not terminate, or if it is unknown.
    pub fn mean(&self) -> Option<Probability> {
        if !self.has_mean() {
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

    pub(super) fn has_mean(&self) -> bool {
        let is_number = |o: &WeightedOutcome| matches!(o.value, Value::Int(_) | Value::Fraction(_));
        let is_numeric = self.outcomes.first().is_some_and(is_number);
        is_numeric && self.divergent.is_none() && !self.is_mean_unknown()
    }

    /// Whether the outcomes are numbers, whose mean the truncated tail could move.
    pub fn is_mean_unknown(&self) -> bool {
        self.mean_error().is_none()
    }

    /// The most that truncation can have moved the mean, unless the mean is unknown.
    pub fn mean_error(&self) -> Option<f64> {
        self.mean_bounds.iter().find(|bound| bound.path.is_empty()).map_or(Some(0.0), |x| x.error)
    }

    fn exact_mean(&self) -> Option<RBig> {
        sum_of_terms(&self.outcomes).map(|(numerator, scale)| RBig::from_parts(numerator, scale))
    }

    /// Whether the rules can end with a result.
    pub fn has_outcomes(&self) -> bool {
        !self.outcomes.is_empty() || self.fields.iter().any(|(_, field)| field.has_outcomes())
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

/// Each value times its exact probability, summed over a common denominator.
///
/// Reducing only at the end saves a quadratic step for each outcome. Summing by halves keeps most
/// denominators short, when the values are fractions.
fn sum_of_terms(outcomes: &[WeightedOutcome]) -> Option<(IBig, UBig)> {
    if let [only] = outcomes {
        let (fraction, value) = (only.probability.fraction.as_ref()?, only.value.as_ratio());
        let scale = fraction.denominator() * value.denom().unsigned_abs();
        return Some((fraction.numerator() * *value.numer(), scale));
    }
    let (first, second) = outcomes.split_at(outcomes.len().checked_sub(1)?.div_ceil(2));
    let ((x, x_scale), (y, y_scale)) = (sum_of_terms(first)?, sum_of_terms(second)?);
    let shared = (&x_scale).gcd(&y_scale);
    let (x_factor, y_factor) = (y_scale / &shared, &x_scale / shared);
    Some((x * &x_factor + y * y_factor, x_scale * x_factor))
}
