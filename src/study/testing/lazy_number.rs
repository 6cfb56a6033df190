//! A lazily evaluated number in an `expect`: its dice are rolled, but its odds are not yet solved.
//!
//! It can then be evaluated in floats first, and in fractions only if those are inconclusive.

use dashu_ratio::RBig;

use super::interval::RationalInterval;
use crate::eval::{EvalError, EvalErrorKind};
use crate::odds::{ExactSolver, Precision, Solution, SolveError};
use crate::program::{Op, Value};
use crate::source::{Diagnostic, Refusal, Remedy, Span, with_stack};
use crate::study::number::RELATIVE_TOLERANCE;
use crate::study::solve_failure::SolveFailure;
use crate::study::{CompiledQuestion, UNKNOWN_MEAN};

pub enum LazyNumber {
    Constant(Value),
    Chance(Box<CompiledQuestion>),
    Mean(Box<CompiledQuestion>),
    Op(Op, Vec<LazyNumber>, Span),
}

impl LazyNumber {
    pub fn evaluate(&self, precision: Precision) -> Result<RationalInterval, EvalError> {
        match self {
            Self::Constant(number) => Ok(RationalInterval::from_value(number)),
            Self::Chance(question) => {
                Ok(probability_bounds(&solve_exact(question, precision)?, precision))
            }
            Self::Mean(question) => {
                let solution = solve_exact(question, precision)?;
                mean_bounds(&solution).ok_or_else(|| no_mean_error(question, &solution))
            }
            Self::Op(op, operands, span) => {
                let intervals =
                    operands.iter().map(|operand| with_stack(|| operand.evaluate(precision)));
                RationalInterval::apply(op, &intervals.collect::<Result<Vec<_>, _>>()?)
                    .map_err(|fault| EvalError::new(EvalErrorKind::Fault(fault), *span))
            }
        }
    }

    /// Converts to an ordinary value, to be put in a list or passed to a rule.
    pub fn to_value(&self, span: Span) -> Result<Value, EvalError> {
        let exact = self.evaluate(Precision::Fractions)?;
        exact.to_value().ok_or_else(|| {
            let message = "this fraction passes the limit of 64 bits for a value";
            let error = Diagnostic::error("overflow", message)
                .label(span, format!("this is {}", exact.render(false)))
                .help(
                    "Use it directly in `+`, `-`, `*`, `/` and comparisons, which take any size.",
                );
            to_eval_error(error, false)
        })
    }
}

/// A test is never sampled.
pub fn solve_exact(
    question: &CompiledQuestion,
    precision: Precision,
) -> Result<Solution, EvalError> {
    ExactSolver::new(&question.plan(), precision).with_strict_means().solve(&[]).map_err(
        |solve_error| {
            let is_rule_fault = solve_error.is_rule_fault();
            let mut error = diagnose(question, solve_error, precision);
            if error.labels.iter().all(|label| label.span != span_of(question)) {
                error = error.label(span_of(question), "in the odds of this");
            }
            to_eval_error(error, is_rule_fault)
        },
    )
}

fn diagnose(
    question: &CompiledQuestion,
    solve_error: SolveError,
    precision: Precision,
) -> Diagnostic {
    match solve_error {
        SolveError::InfiniteSupport(span) if precision == Precision::Fractions => {
            Diagnostic::refused(
                Refusal::EndlessTail,
                "this has no last outcome, so no exact fraction",
            )
            .label(span, "this can always go on")
            .help("Compare with `~`, `<` or `>`, or bound it with `limit:` or `min`.")
        }
        SolveError::OverBudget => {
            let message = "exact odds would pass the limit on work";
            let error = Diagnostic::refused(Refusal::OverBudget, message);
            match precision {
                Precision::Fractions => {
                    error.help("Compare with `~`, `<` or `>`, which need no fractions.")
                }
                Precision::Floats => error.remedy(Remedy::SmallerTest),
            }
        }
        solve_error => question.diagnose(&SolveFailure::exact(solve_error)),
    }
}

fn no_mean_error(question: &CompiledQuestion, solution: &Solution) -> EvalError {
    let error = match solution.is_mean_unknown() {
        true => Diagnostic::error("no-mean", format!("the mean is {UNKNOWN_MEAN}"))
            .label(span_of(question), "this has rare results that may be vast")
            .help("Ask for a `chance` instead, or hold the number down with `min`."),
        false => Diagnostic::error("no-mean", "play may never end, so it has no mean")
            .label(span_of(question), "this can go on for ever")
            .help("Ask for a `chance` instead, or let play always end."),
    };
    to_eval_error(error, false)
}

pub fn to_eval_error(error: Diagnostic, is_rule_fault: bool) -> EvalError {
    let span = error.span().unwrap_or_default();
    let diagnostic = Box::new(error);
    EvalError::new(EvalErrorKind::OddsUnavailable { diagnostic, is_rule_fault }, span)
}

fn span_of(question: &CompiledQuestion) -> Span {
    question.compiled.program[question.compiled.entry].span
}

fn probability_bounds(solution: &Solution, precision: Precision) -> RationalInterval {
    let yes = solution.outcomes.iter().find(|outcome| outcome.value.is_true());
    let yes = yes.map(|outcome| outcome.probability.clone()).unwrap_or_default();
    match precision {
        Precision::Fractions => RationalInterval::exact(yes.fraction.unwrap_or(RBig::ZERO)),
        Precision::Floats => {
            let upper = yes.p + solution.truncated.unwrap_or(0.0);
            let lower = yes.p * (1.0 - RELATIVE_TOLERANCE);
            RationalInterval::from_bounds(lower, upper * (1.0 + RELATIVE_TOLERANCE))
        }
    }
}

fn mean_bounds(solution: &Solution) -> Option<RationalInterval> {
    let mean = solution.mean()?;
    let magnitude: f64 =
        solution.outcomes.iter().map(|o| o.probability.p * o.value.as_float().abs()).sum();
    let error_bound = magnitude * RELATIVE_TOLERANCE + solution.mean_error()?;
    let approximate = || RationalInterval::from_bounds(mean.p - error_bound, mean.p + error_bound);
    Some(mean.fraction.clone().map_or_else(approximate, RationalInterval::exact))
}
