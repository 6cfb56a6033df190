//! Renders rolls as text: each one's explanation, its result, and how to replay it.

use super::explanation::render_explanation;
use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::remedy::replay_options;
use super::text::{Theme, truncate_middle};
use crate::eval::{Face, to_dice_argument};
use crate::explain::RollResult;
use crate::program::{Type, Value};
use crate::source::Vocabulary;
use crate::study::ResultShape;

/// More rolls than this are listed, a line each, rather than explained.
pub const MAX_EXPLAINED: usize = 20;
/// If the dice and choices take more columns than this, the replay hint gives only the seed.
const MAX_REPLAY_WIDTH: usize = 40;
const MAX_DICE_WIDTH: usize = 120;
const MAX_RESULT_WIDTH: usize = 2000;

pub fn page(rolls: &[RollResult], seed: Option<u64>, shape: &ResultShape, theme: Theme) -> Page {
    let ty = &shape.ty;
    let mut page = Page::default();
    if rolls.len() > MAX_EXPLAINED {
        page.table(summary_table(rolls, ty));
    } else {
        for (number, rolled) in (1..).zip(rolls) {
            if rolls.len() > 1 {
                page.heading(format!("Roll {number}"));
            }
            page.wrappable(render_explanation(rolled, theme));
            if rolls.len() == 1 {
                page.blank_line();
            }
            page.lines(TextStyle::Bold, rolled.result.iter().map(|value| format_result(value, ty)));
        }
    }
    if rolls.len() > 1 {
        page.blank_line();
    }
    page.lines(TextStyle::Dim, replay_hint(rolls, seed, shape.vocabulary));
    page
}

/// One roll at the REPL, where the input may only bind names and have no result.
#[cfg(feature = "cli")]
pub fn repl_page(rolled: &RollResult, ty: &Type, theme: Theme) -> Page {
    let mut page = Page::default();
    page.wrappable(render_explanation(rolled, theme));
    let values = rolled.result.iter().filter(|value| **value != Value::Nothing);
    page.lines(TextStyle::Bold, values.map(|value| format_result(value, ty)));
    page
}

fn summary_table(rolls: &[RollResult], ty: &Type) -> TextTable {
    let mut table = TextTable::default();
    table.column(Align::Right, "roll");
    table.add_columns(Align::Left, ["result", "dice"]);
    let has_choices = rolls.iter().any(|rolled| !rolled.choices.made.is_empty());
    if has_choices {
        table.column(Align::Left, "choices");
    }
    let list = |faces: &[Face]| {
        TableCell::plain(truncate_middle(&to_dice_argument(faces), MAX_DICE_WIDTH))
    };
    for (number, rolled) in (1_usize..).zip(rolls) {
        let outcome =
            rolled.result.as_ref().map_or("fails".into(), |value| format_result(value, ty));
        let mut row = vec![
            TableCell::new(TextStyle::Dim, number.to_string()),
            TableCell::new(TextStyle::Bold, outcome),
            list(&rolled.faces),
        ];
        row.extend(has_choices.then(|| list(&rolled.choices.made)));
        table.rows.push(row);
    }
    table
}

/// The value as it would be written, without the brackets around a record.
fn format_result(value: &Value, ty: &Type) -> String {
    let text = ty.show(value);
    let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    truncate_middle(bare.unwrap_or(&text), MAX_RESULT_WIDTH).into_owned()
}

fn replay_hint(rolls: &[RollResult], seed: Option<u64>, names: &Vocabulary) -> Option<String> {
    let given = rolls.iter().flat_map(|rolled| rolled.choices.given()).cloned();
    let given = replay_options("", &to_dice_argument(&given.collect::<Vec<_>>()), names);
    let again = format!("again with {} {} {given}", names.seed, seed?).trim_end().to_owned();
    let [dice, choices] = match rolls {
        [only] if only.result.is_ok() => {
            [&only.faces, only.choices.to_replay()].map(to_dice_argument)
        }
        _ => return Some(again),
    };
    Some(match dice.len() + choices.len() {
        1..=MAX_REPLAY_WIDTH => format!("{again}, or {}", replay_options(&dice, &choices, names)),
        _ => again,
    })
}
