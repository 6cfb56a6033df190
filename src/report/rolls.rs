//! Renders rolls as text: each one's story or steps, its result, and how to replay it.

use super::explanation::{render_explanation, render_story};
use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::remedy::replay_options;
use super::text::{Theme, display_width, sanitise, truncate_middle};
use super::wrapping::wrap;
use crate::eval::{Face, to_dice_argument};
use crate::explain::RollResult;
use crate::program::{FieldType, RecordType, Type, Value};
use crate::source::Vocabulary;
use crate::study::ResultShape;

/// More rolls than this are listed, a line each, rather than explained.
pub const MAX_EXPLAINED: usize = 20;
/// If the dice and choices take more columns than this, the replay hint gives only the seed.
const MAX_REPLAY_WIDTH: usize = 40;
const MAX_DICE_WIDTH: usize = 120;
const MAX_RESULT_WIDTH: usize = 2000;
/// A story's result that is wider than this has a line for each field.
const MAX_INLINE_RESULT_WIDTH: usize = 60;

/// A roll that has a story tells it, unless `shows_steps`.
pub fn page(
    rolls: &[RollResult],
    seed: Option<u64>,
    shape: &ResultShape,
    shows_steps: bool,
    theme: Theme,
) -> Page {
    let ty = &shape.ty;
    let mut page = Page::default();
    if rolls.len() > MAX_EXPLAINED {
        page.table(summary_table(rolls, ty));
    } else {
        for (number, rolled) in (1..).zip(rolls) {
            if rolls.len() > 1 {
                page.heading(format!("Roll {number}"));
            }
            let is_story = add_account(&mut page, rolled, shows_steps, theme);
            if rolls.len() == 1 {
                page.blank_line();
            }
            rolled
                .result
                .iter()
                .for_each(|value| add_result(&mut page, value, ty, is_story, theme));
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
pub fn repl_page(rolled: &RollResult, ty: &Type, shows_steps: bool, theme: Theme) -> Page {
    let mut page = Page::default();
    let is_story = add_account(&mut page, rolled, shows_steps, theme);
    let values = rolled.result.iter().filter(|value| **value != Value::Nothing);
    values.for_each(|value| add_result(&mut page, value, ty, is_story, theme));
    page
}

/// Adds the story or the steps, and returns whether it was the story.
fn add_account(page: &mut Page, rolled: &RollResult, shows_steps: bool, theme: Theme) -> bool {
    let is_story = !shows_steps && !rolled.story.is_empty();
    match is_story {
        true => page.prose(render_story(rolled, theme)),
        false => page.wrappable(render_explanation(rolled, theme)),
    }
    is_story
}

/// After a story the result is in plain words too.
fn add_result(page: &mut Page, value: &Value, ty: &Type, is_story: bool, theme: Theme) {
    if !is_story {
        return page.line(TextStyle::Bold, format_result(value, ty));
    }
    let whole = format_result(value, &in_words(ty));
    let (Type::Record(record), true) = (ty, display_width(&whole) > MAX_INLINE_RESULT_WIDTH) else {
        return page.line(TextStyle::Bold, whole);
    };
    let width = record.fields.iter().map(|field| display_width(&field.name)).max().unwrap_or(0);
    let lines = record.fields.iter().zip(value.items()).map(|(field, value)| {
        let (name, gap) = (field.name.replace('_', " "), width - display_width(&field.name));
        let text = sanitise(&format_result(value, &in_words(&field.ty))).into_owned();
        let lines = wrap(&text, width + 2, theme).into_iter();
        let lines: Vec<_> = lines.map(|x| theme.paint(TextStyle::Bold.to_ansi(), x)).collect();
        format!("{name}{:gap$}  {}\n", "", lines.join(&format!("\n{:width$}  ", "")))
    });
    page.preformatted(lines.collect());
}

/// The type with spaces for underscores, in its fields as well as its words.
fn in_words(ty: &Type) -> Type {
    match ty {
        Type::Record(record) => {
            let spaced =
                |x: &FieldType| FieldType { name: x.name.replace('_', " "), ty: in_words(&x.ty) };
            let fields = record.fields.iter().map(spaced).collect();
            Type::Record(RecordType { declared: None, fields, tags: None }.into())
        }
        Type::List(item) => Type::List(in_words(item).into()),
        _ => ty.to_prose(),
    }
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
    // A word may be spelt with brackets of its own.
    let bare = bare.filter(|_| matches!(ty, Type::Record(_)));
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
