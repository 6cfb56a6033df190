//! Words a diagnostic's remedy in a front end's vocabulary.

use crate::source::{Diagnostic, Remedy, Vocabulary};

/// The options that replay these faces and choices, less any that would be empty.
pub(super) fn replay_options(faces: &str, choices: &str, vocabulary: &Vocabulary) -> String {
    let options = [(vocabulary.dice, faces), (vocabulary.choices, choices)];
    let given = options.iter().filter(|(_, text)| !text.is_empty());
    given.map(|(option, text)| format!("{option} {text}")).collect::<Vec<_>>().join(" ")
}

/// A remedy that needs no vocabulary keeps the help that it came with.
pub fn word_remedy(diagnostic: Diagnostic, vocabulary: &Vocabulary) -> Diagnostic {
    use Remedy::*;
    let Vocabulary { of, fractions, trials, target, json, update, .. } = vocabulary;
    let help = match diagnostic.remedy.clone() {
        None | Some(SetName(_) | MoveToTestFile) => return diagnostic,
        Some(Replay { faces, choices }) => {
            let what = match (faces.is_empty(), choices.is_empty()) {
                (_, true) => "dice",
                (true, _) => "choices",
                _ => "dice and choices",
            };
            let options = replay_options(&faces, &choices, vocabulary);
            return diagnostic.note(format!("These {what} lead here: {options}"));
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
