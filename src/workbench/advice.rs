//! Words a diagnostic's help for the page, which has controls where the command has flags.

use crate::source::english::capitalise;
use crate::source::{Diagnostic, Refusal, Remedy, Sources, Vocabulary};

/// The page's controls, by their labels. It has none for the parts that keep the API's names.
pub const CONTROLS: &Vocabulary = &Vocabulary {
    of: "Expression to show",
    given: "Only when",
    dice: "dice",
    cost: "Costs",
    points: "Points a side",
    numbers: "Each side's number",
    pin: "Keep the cost of",
    csv: "CSV",
    json: "CSV",
    update: "Accept",
    ..*Vocabulary::API
};

/// Each command that a help may name, with the view that does its job.
const VIEWS: [(&str, &str); 4] = [
    ("`wgr odds`", "the Odds view"),
    ("`wgr sweep`", "the Heat map view"),
    ("`wgr show`", "the Source view"),
    ("`wgr test`", "the Tests view"),
];

/// The help and the notes.
pub fn reword(diagnostic: &Diagnostic, sources: &Sources) -> (Option<String>, Vec<String>) {
    let file = diagnostic.span().map(|span| sources.file(span.file));
    let is_in_form = file.is_some_and(|file| file.is_question || file.name == "setting");

    // A help that spells a fix is about the text, wherever that is shown.
    let remedy = diagnostic.remedy.as_ref().filter(|_| diagnostic.fixes.is_empty());
    let help = match remedy.and_then(word_remedy) {
        Some(help) => Some(help),
        None if diagnostic.refusal == Some(Refusal::SeveralValues) => {
            Some("Give it one value, or try each in the Heat map view.".into())
        }
        None if diagnostic.code == "out-of-bounds" && is_in_form => {
            Some("Give a value within the bounds.".into())
        }
        None => diagnostic.help.as_deref().map(name_views),
    };
    // A control holds a setting's value, without its name.
    let setting = file.filter(|file| file.name == "setting").and_then(|x| x.text.split_once('='));
    let help = help.map(|help| match setting {
        Some((name, _)) => help.replace(&format!("`{name}="), "`"),
        None => help,
    });
    let notes = diagnostic.notes.iter().map(|note| match &diagnostic.remedy {
        Some(Remedy::Replay { choices, .. }) if choices.is_empty() => {
            note.replace(&format!(": {} ", CONTROLS.dice), ": ")
        }
        _ => name_views(note),
    });
    (help, notes.collect())
}

/// The help for a file that cannot be had. With no disk, the only files are the browser's.
pub fn file_help(diagnostic: &Diagnostic, has_disk: bool) -> Option<&'static str> {
    match diagnostic.code {
        "missing-file" | "unreadable-file" if !has_disk => {
            Some("Check its name, or drop the file onto this page.")
        }
        "unreadable-file" => Some(
            "Drop the file on this page. From the disk, the workbench reads only rule and table \
             files inside what `wgr serve` was given, and a `.txt` only if a rule file there \
             names it.",
        ),
        _ => None,
    }
}

fn name_views(text: &str) -> String {
    VIEWS.iter().fold(text.into(), |text, (command, view)| {
        text.replace(&format!(". {command}"), &format!(". {}", capitalise(view)))
            .replace(command, view)
    })
}

/// `None` if the usual words will do.
fn word_remedy(remedy: &Remedy) -> Option<String> {
    use Remedy::*;
    let own = |example: &str| format!("ask in your own words, as in `{example}`");
    Some(match remedy {
        Replay { .. } | TargetAsNumber | TargetAsPercentage | MoveToTestFile => return None,
        AskAboutCondition => {
            "Change or clear “Only when”. Show each of its parts, to see what they can come to."
                .into()
        }
        MoreTrials => "Put a likelier condition in “Only when”.".into(),
        BoundOrUseFloats => "Bound it with `limit:` on the dice, or `min` on the count.".into(),
        SampleInstead | SmallerSample => "Roll fewer dice.".into(),
        SmallerTest => "Test a smaller case.".into(),
        AskForFigure(example) => format!("Show one yes or no, or one number: {}.", own(example)),
        AskForChance => format!("Show a chance instead: {}.", own("result >= 3")),
        MeasureOrExport => format!("Choose a figure under Show, or {}.", own("result.len()")),
        FewerFigures => "Try fewer values, or choose one figure under Show.".into(),
        KeepSnapshots => "If they are right, accept them in the Tests view.".into(),
        AcceptSnapshots => "If the change is right, accept it in the Tests view.".into(),
        DropSnapshots => "Accept the results in the Tests view to take them out.".into(),
        MendSnapshots => "Mend that line, or remove the file and accept the results anew.".into(),
        SetName(name) => format!("Set it first, as in `{name} = 1`."),
    })
}
