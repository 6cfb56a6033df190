//! Decides what a column of an enum's sheet holds, from its declared type or else from its cells.

use rustc_hash::FxHashSet;

use super::reading::{CellReader, Reading};
use super::{EnumSheet, RuleNames};
use crate::source::Span;
use crate::syntax::spreadsheet::names::{folded, translated_truth};
use crate::syntax::tree::ExprKind::{Bool, Dice, Int, Number, OrMore, Unary};
use crate::syntax::tree::{Expr, ExprKind, Type, TypeKind, Word};

const TICKS: [&str; 12] = ["✓", "✔", "✔️", "☑", "✅", "√", "•", "●", "■", "+", "y", "x"];
const CROSSES: [&str; 7] = ["✗", "✘", "×", "☐", "❌", "○", "n"];

/// What a column holds.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Figures {
        are_whole: bool,
    },
    /// With only ticks, a blank is `no`.
    Truths {
        has_only_ticks: bool,
        has_real_tick: bool,
    },
    /// Words that are declared. With their enum, any other is missing.
    Words(Option<(&'a str, &'a FxHashSet<String>)>),
    OwnWords,
    Tags,
    List,
    Record(&'a Type),
}

impl Content<'_> {
    /// What belongs in each cell, for a message.
    pub fn wanted(self) -> String {
        match self {
            Self::Figures { are_whole: true } => "a whole number or dice".into(),
            Self::Figures { .. } => "a number or dice".into(),
            Self::Truths { .. } => "yes or no".into(),
            Self::Words(Some((name, _))) => format!("a word of `{name}`"),
            Self::Words(None) | Self::OwnWords => "a word".into(),
            Self::Tags => "a list of tags".into(),
            Self::List => "a row of figures such as `4/6`".into(),
            Self::Record(_) => "a figure for each field".into(),
        }
    }
}

/// What a column of this type holds.
pub fn declared<'a>(ty: &'a Type, names: &'a RuleNames) -> Content<'a> {
    let name = match &ty.kind {
        TypeKind::Range(..) | TypeKind::D66 => return Content::Figures { are_whole: true },
        TypeKind::List(_) => return Content::List,
        TypeKind::Record(_) => return Content::Record(ty),
        TypeKind::Named(path) => match &path[..] {
            [only] => only.text.as_str(),
            _ => return Content::Words(None),
        },
    };
    match name {
        _ if names.records.contains_key(name) => Content::Record(ty),
        _ if let Some(words) = names.enums.get(name) => Content::Words(Some((name, words))),
        "Int" | "Pool" => Content::Figures { are_whole: true },
        "Number" => Content::Figures { are_whole: false },
        "Bool" => Content::Truths { has_only_ticks: false, has_real_tick: false },
        "Tags" => Content::Tags,
        _ => Content::OwnWords,
    }
}

/// What a column with no declared type holds.
pub fn infer<'a>(
    sheet: &'a EnumSheet,
    column: usize,
    reader: &CellReader,
    readings: &[Reading],
    stand_in: Option<&Expr>,
) -> Content<'a> {
    let names = sheet.names();
    let count = |test: fn(&Reading) -> bool| readings.iter().filter(|x| test(x)).count();
    let stands_in = |test: fn(&ExprKind) -> bool| stand_in.is_some_and(|x| test(&x.kind));
    let texts = texts(readings);
    let heading = &sheet.headings[column].word.key;
    let is_headed = |name: &str| folded(name) == heading.replace('_', "");
    let headed = names.enums.iter().filter(|(name, _)| is_headed(name)).min_by_key(|x| x.0);
    // `6 pdr` is a word of the enum that heads its column, but `6` is a number.
    let is_of_headed = |(span, _): (Span, &str)| {
        headed.is_some_and(|(_, words)| words.contains(&reader.word(span).key))
    };
    let cells = sheet.cells(column).zip(readings);
    let has_figures = cells.clone().any(|(cell, reading)| match reading {
        Reading::Figure(_, unit) => unit.is_empty() || !is_of_headed(cell),
        Reading::Figures => !is_of_headed(cell),
        _ => false,
    });

    let is_figure =
        |x: &ExprKind| matches!(x, Int(_) | Number(_) | OrMore(_) | Dice { .. } | Unary(..));
    if has_figures || stands_in(is_figure) {
        return Content::Figures { are_whole: false };
    }
    let marks = texts.clone().filter(|word| mark(reader, word, false).is_some()).count();
    let truth_count = marks + count(|x| matches!(x, Reading::Truth(_)));
    let others = texts.clone().count() - marks;
    let has_literal = truth_count > marks;
    if truth_count > others && (has_literal || others == 0) || stands_in(|x| matches!(x, Bool(_))) {
        return truths(reader, readings);
    }
    let has_all = |words: &FxHashSet<String>| texts.clone().all(|x| words.contains(&x.key));
    let has_expression = count(|x| matches!(x, Reading::Expression(_))) > 0;
    let has_other_enum = names.enums.values().any(has_all);
    // A stray word is missing from a column that an enum heads, unless another enum has them all.
    let is_its_column = |(_, words): &(&String, &FxHashSet<String>)| {
        cells.clone().any(|(cell, _)| is_of_headed(cell)) && (has_all(words) || !has_other_enum)
    };
    match headed.filter(is_its_column) {
        Some((name, words)) => Content::Words(Some((name, words))),
        _ if has_expression && texts.clone().all(|x| reader.is_word(&x.key)) => {
            Content::Words(None)
        }
        _ if others > 0 && !has_literal && has_other_enum => Content::Words(None),
        _ if others == 0 && stand_in.is_none() => Content::Figures { are_whole: false },
        _ => Content::OwnWords,
    }
}

/// The content of a column of yes and no, by the marks that it uses.
pub fn truths(reader: &CellReader, readings: &[Reading]) -> Content<'static> {
    let has_real_tick = texts(readings)
        .any(|word| !word.spelling.is_ascii() && TICKS.contains(&word.spelling.as_str()));
    let has_only_ticks = readings.iter().all(|reading| match reading {
        Reading::Text(word) => mark(reader, word, has_real_tick) != Some(false),
        Reading::Truth(_) => false,
        _ => true,
    });
    Content::Truths { has_only_ticks, has_real_tick }
}

/// The truth of a tick, a cross or `WAHR`. Beside a real tick, `x` is a cross.
pub fn mark(reader: &CellReader, word: &Word, has_real_tick: bool) -> Option<bool> {
    match &*word.spelling.to_lowercase() {
        _ if reader.is_word(&word.key) || reader.is_item(&word.key) => None,
        "x" if has_real_tick => Some(false),
        mark if TICKS.contains(&mark) => Some(true),
        mark if CROSSES.contains(&mark) => Some(false),
        _ => translated_truth(&word.spelling),
    }
}

pub fn texts(readings: &[Reading]) -> impl Iterator<Item = &Word> + Clone {
    readings.iter().filter_map(|x| if let Reading::Text(word) = x { Some(word) } else { None })
}
