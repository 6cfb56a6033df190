//! Truncates an explanation to a readable length.

use super::step::{ExplanationStep, Steps};
use crate::source::limits::format_count;

const MAX_STEPS: usize = 400;
const MAX_SIBLINGS: usize = 80;

/// Elides the middle of long sibling lists, and then the deepest levels of the tree.
pub fn truncate(mut steps: Steps) -> Steps {
    elide_siblings(&mut steps);
    if count_steps(&steps, usize::MAX) > MAX_STEPS {
        let levels = (3..).take_while(|levels| count_steps(&steps, *levels) <= MAX_STEPS).last();
        limit_depth(&mut steps, levels.unwrap_or(2));
    }
    steps
}

/// Elides the earliest steps, but for the headings of those that are kept.
pub fn keep_end(mut steps: Steps) -> Steps {
    let mut room = MAX_STEPS;
    elide_earliest(&mut steps, &mut room);
    steps
}

fn elide_earliest(steps: &mut Steps, room: &mut usize) {
    let mut first_kept = steps.len();
    while first_kept > 0 && *room > 0 {
        (first_kept, *room) = (first_kept - 1, *room - 1);
        elide_earliest(&mut steps[first_kept].steps, room);
    }
    if first_kept > 0 {
        let gap = gap_for(&steps[..first_kept]);
        steps.splice(..first_kept, [gap]);
    }
}

fn elide_siblings(steps: &mut Steps) {
    if steps.len() > MAX_SIBLINGS {
        let middle = MAX_SIBLINGS / 2..steps.len() - MAX_SIBLINGS / 4;
        let gap = gap_for(&steps[middle.clone()]);
        steps.splice(middle, [gap]);
    }
    steps.iter_mut().for_each(|step| elide_siblings(&mut step.steps));
}

/// Counts the steps in the top `levels` levels, plus a gap for each that has children below.
fn count_steps(steps: &[ExplanationStep], levels: usize) -> usize {
    match levels {
        0 => steps.len().min(1),
        _ => steps.iter().map(|step| 1 + count_steps(&step.steps, levels - 1)).sum(),
    }
}

fn limit_depth(steps: &mut Steps, levels: usize) {
    if levels > 0 {
        steps.iter_mut().for_each(|step| limit_depth(&mut step.steps, levels - 1));
    } else if count_steps(steps, usize::MAX) > 1 {
        *steps = vec![gap_for(steps)];
    }
}

fn gap_for(steps: &[ExplanationStep]) -> ExplanationStep {
    let count = format_count(count_steps(steps, usize::MAX), "step");
    ExplanationStep::gap(&format!("{count} left out"), steps[0].span)
}
