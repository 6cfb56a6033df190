//! Explains calls to the library's mechanisms, such as `pools.hits`, by their dice alone.
//!
//! Their names and intermediate steps are implementation details, so only the lines that throw
//! dice are kept, with values in place of names.

use super::Explainer;
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use crate::program::Function;
use crate::source::with_stack;

impl Explainer<'_> {
    /// Whether the callee is in a mechanism module other than the current function's module.
    pub fn enters_mechanism(self, callee: &Function) -> bool {
        let file = callee.span.file;
        file != self.function.span.file && self.program.mechanisms.contains(&file)
    }
}

/// The steps that show dice, without the calls that led to them.
pub fn retain_dice_steps(steps: Steps) -> Steps {
    let mut kept = Vec::new();
    for mut step in steps {
        let inner = with_stack(|| retain_dice_steps(std::mem::take(&mut step.steps)));
        let has_dice =
            step.parts.iter().any(|part| matches!(part, StepPart::Dice(_) | StepPart::Pool(_)));
        match step.kind {
            StepKind::Line | StepKind::Row if !has_dice => kept.extend(inner),
            StepKind::Round if inner.is_empty() => {}
            _ => kept.push(step.with_children(inner)),
        }
    }
    // A loop with one iteration needs no heading.
    if let [ExplanationStep { kind: StepKind::Round, steps: inner, .. }] = &mut kept[..] {
        return std::mem::take(inner);
    }
    kept
}
