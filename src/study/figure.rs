//! The one figure by which a result is measured: the chance of a condition, or the mean of a number.

use super::{Number, UNKNOWN_MEAN, leaf_parts};
use crate::odds::Solution;
use crate::program::Type;
use crate::source::{Diagnostic, Refusal, Remedy};

pub fn has_figure(ty: &Type) -> bool {
    *ty == Type::Bool || ty.is_number()
}

/// Whether the figure is a mean rather than a chance. `measured` is what it is wanted for.
pub fn is_mean_figure(ty: &Type, measured: &str) -> Result<bool, Diagnostic> {
    match has_figure(ty) {
        true => Ok(ty.is_number()),
        false => Err(no_figure_error(ty, &format!("measure {measured}"))),
    }
}

pub fn evaluate_figure(solution: &Solution, is_mean: bool) -> Result<Number, Diagnostic> {
    if !is_mean {
        let successes = solution.outcomes.iter().filter(|outcome| outcome.value.is_true());
        return Ok(Number::probability_of(solution, successes));
    }
    Number::mean(solution).ok_or_else(|| {
        let message = match solution.is_mean_unknown() {
            true => format!("the mean is {UNKNOWN_MEAN}"),
            false => "play may never end, so there is no mean".into(),
        };
        Diagnostic::refused(Refusal::NoFigure, message).remedy(Remedy::AskForChance)
    })
}

/// `purpose` is such as "rank the cells".
pub fn no_figure_error(ty: &Type, purpose: &str) -> Diagnostic {
    let message = format!("a result of type `{ty}` has no one figure to {purpose} by");
    let example = example_figure(ty).map_or_else(|| "result.len()".into(), |(text, _)| text);
    Diagnostic::refused(Refusal::NoFigure, message).remedy(Remedy::AskForFigure(example))
}

/// An expression that makes one figure of a result of this type, and whether it is a number.
pub fn example_figure(ty: &Type) -> Option<(String, bool)> {
    leaf_parts(ty).into_iter().find_map(|part| match &part.ty {
        Type::Enum(ty) => Some((format!("{} == {}", part.name, ty.sources().last()?), false)),
        ty => has_figure(ty).then_some((part.name, ty.is_number())),
    })
}
