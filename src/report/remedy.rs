//! Words a diagnostic's remedy in a front end's vocabulary.

use crate::source::{Diagnostic, Remedy, Vocabulary};

/// A remedy that needs no vocabulary keeps the help that it came with.
pub fn word_remedy(diagnostic: Diagnostic, vocabulary: &Vocabulary) -> Diagnostic {
    use Remedy::*;
    let Vocabulary { of, fractions, trials, dice, target, json, update, .. } = vocabulary;
    let help = match diagnostic.remedy.clone() {
        None | Some(SetName(_) | MoveToTestFile) => return diagnostic,
        Some(Replay(faces)) => {
            return diagnostic.note(format!("These dice lead here: {dice} {faces}"));
        }
        Some(AskAboutCondition) => {
            format!("Ask `{of}` the condition's parts, to see what they can come to.")
        }
        Some(MoreTrials) => format!("Take more `{trials}`, or give a likelier condition."),
        Some(BoundOrUseFloats) => format!(
            "Bound it with `limit:` on the dice or `min` on the count, or leave out `{fractions}`."
        ),
        Some(SampleInstead) => {
            format!("Sample instead: put `{trials} 100000` in place of `{fractions}`.")
        }
        Some(SmallerSample) => {
            format!("Ask for a small sample with `{trials} 1000`, or roll fewer dice.")
        }
        Some(SmallerTest) => format!("Test a smaller case. `wgr odds {trials}` samples this one."),
        Some(AskForFigure(example)) => {
            format!("Ask for one yes or no, or one number, as in `{of} '{example}'`.")
        }
        Some(AskForChance) => format!("Ask for a chance instead, as in `{of} 'result >= 3'`."),
        Some(MeasureOrExport) => {
            format!("Say what to measure, as in `{of} 'result.len()'`, or ask for `{json}`.")
        }
        Some(FewerFigures) => format!("Narrow the settings, or pick one figure with `{of}`."),
        Some(TargetAsNumber) => {
            format!("Give a plain number, or ask for a chance, as in `{of} 'result >= 3'`.")
        }
        Some(TargetAsPercentage) => format!("Write it as a percentage, as in `{target} 60%`."),
        Some(KeepSnapshots) => format!("If they are right, run `{update}` to keep them."),
        Some(AcceptSnapshots) => format!("If the change is right, run `{update}` to accept it."),
        Some(DropSnapshots) => format!("Run `{update}` to take them out."),
        Some(MendSnapshots) => format!("Mend that line, or move the file away and run `{update}`."),
    };
    diagnostic.help(help)
}
