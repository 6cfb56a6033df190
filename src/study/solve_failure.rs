//! Turns solver errors into diagnostics.

use super::solver::MAX_FALLBACK_STEPS;
use super::{Number, ResultShape};
use crate::odds::{Cause, SolveError};
use crate::source::{Cancellation, Diagnostic, Refusal, Remedy};

/// A solver error, and whether it came from the sampler.
pub struct SolveFailure {
    pub error: SolveError,
    pub is_sampled: bool,
    /// What made exact odds too much work, if they were.
    pub causes: Vec<Cause>,
}

impl SolveFailure {
    pub fn exact(error: SolveError) -> Self {
        Self { error, is_sampled: false, causes: Vec::new() }
    }

    pub fn sampled(error: SolveError) -> Self {
        Self { is_sampled: true, ..Self::exact(error) }
    }

    pub fn to_diagnostic(&self, shape: &ResultShape) -> Diagnostic {
        let condition = shape.given.as_deref().unwrap_or(shape.vocabulary.given);
        match (&self.error, self.is_sampled) {
            (SolveError::Faulted { fault, span, .. }, _) => fault.to_diagnostic(*span),
            (SolveError::ImpossibleCondition, is_sampled) => {
                let (what, remedy) = match is_sampled {
                    true => ("did not happen in any trial", Remedy::MoreTrials),
                    false => ("cannot happen", Remedy::AskAboutCondition),
                };
                let message = format!("`{condition}` {what}");
                Diagnostic::refused(Refusal::ImpossibleCondition, message).remedy(remedy)
            }
            (SolveError::InfiniteSupport(span), _) => {
                let message = "this has no last outcome, so its odds cannot be listed as fractions";
                let error = Diagnostic::refused(Refusal::EndlessTail, message);
                error.label(*span, "this can always go on").remedy(Remedy::BoundOrUseFloats)
            }
            (SolveError::Game(error), _) => error.to_diagnostic(),
            (SolveError::Cancelled, _) => Cancellation::diagnostic(),
            (SolveError::OverBudget, false) => {
                let message = "exact fractions would pass the limit on work";
                let error = Diagnostic::refused(Refusal::OverBudget, message);
                Cause::explain(&self.causes, error.remedy(Remedy::SampleInstead))
            }
            (SolveError::OverBudget, true) => {
                let note = "Exact odds would take too much work, and so would the usual sample.";
                let error = MAX_FALLBACK_STEPS.exceeded().note(note);
                Cause::explain(&self.causes, error.remedy(Remedy::SmallerSample))
            }
        }
    }

    /// The probability that the rules fail, unless it is 1: `16.67%` or `about 3.10%`.
    pub fn format_probability(&self) -> Option<String> {
        let SolveError::Faulted { probability, .. } = &self.error else { return None };
        let number = Number::from_probability(probability);
        let about = if self.is_sampled { "about " } else { "" };
        (!number.is_certain).then(|| format!("{about}{}", number.format_exact_probability()))
    }
}
