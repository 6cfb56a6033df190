//! Turns solver errors into diagnostics.

use super::solver::MAX_FALLBACK_STEPS;
use super::{Number, ResultShape};
use crate::odds::SolveError;
use crate::source::Diagnostic;

/// The message for a question that exceeds its budget and is not sampled.
pub const OVER_BUDGET: &str = "exact fractions would pass the limit on work";

/// A solver error, and whether it came from the sampler.
pub struct SolveFailure {
    pub error: SolveError,
    pub is_sampled: bool,
}

impl SolveFailure {
    pub fn to_diagnostic(&self, shape: &ResultShape) -> Diagnostic {
        let condition = shape.given.as_deref().unwrap_or("--given");
        match (&self.error, self.is_sampled) {
            (SolveError::Faulted { fault, span, .. }, _) => fault.to_diagnostic(*span),
            (SolveError::ImpossibleCondition, false) => {
                Diagnostic::error("impossible-condition", format!("`{condition}` cannot happen"))
                    .help("Ask `--of` the condition's parts, to see what they can come to.")
            }
            (SolveError::ImpossibleCondition, true) => {
                let message = format!("`{condition}` did not happen in any trial");
                Diagnostic::error("impossible-condition", message)
                    .help("Take more `--trials`, or give a likelier condition.")
            }
            (SolveError::InfiniteSupport(span), _) => {
                let message = "this has no last outcome, so its odds cannot be listed as fractions";
                Diagnostic::error("endless-tail", message)
                    .label(*span, "this can always go on")
                    .help(
                        "Bound it with `limit:` on the dice or `min` on the count, \
                     or leave out `--fractions`.",
                    )
            }
            (SolveError::Cancelled, _) => Diagnostic::error("cancelled", "this was cancelled"),
            (SolveError::OverBudget, false) => Diagnostic::error("over-budget", OVER_BUDGET)
                .help("Sample instead: put `--trials 100000` in place of `--fractions`."),
            (SolveError::OverBudget, true) => MAX_FALLBACK_STEPS
                .exceeded()
                .note("Exact odds would take too much work, and so would the usual sample.")
                .help("Ask for a small sample with `--trials 1000`, or roll fewer dice."),
        }
    }

    /// The probability that the rules fail, unless it is 1: `16.67%` or `about 3.10%`.
    pub fn format_probability(&self) -> Option<String> {
        let SolveError::Faulted { probability: chance, .. } = &self.error else { return None };
        let number = Number::from_probability(chance);
        let about = if self.is_sampled { "about " } else { "" };
        (!number.is_certain).then(|| format!("{about}{}", number.format_exact_probability()))
    }
}
