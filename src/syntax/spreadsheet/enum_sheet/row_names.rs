//! Finds the columns that name the rows of an enum's sheet, and the rows that have no use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::headings::{self, Heading, JOINER, key_of};
use super::reading::is_placeholder;
use super::{EnumSheetRequest, spelling_of};
use crate::source::limits::format_count;
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::context::ParseContext;
use crate::syntax::spreadsheet::figures::is_figure;
use crate::syntax::spreadsheet::mangled::is_error_value;
use crate::syntax::spreadsheet::names::{folded, parse_truth, to_identifier};
use crate::syntax::tree::{Name, Word};
use crate::syntax::words::{is_name, word_source};

pub struct RowName {
    pub word: Word,
    pub span: Span,
    /// Another row's name that is the same, with the help for telling them apart.
    pub twin: Option<(Span, Help)>,
}

type Grid = [Vec<Span>];

/// The columns that `by` gives, or else the one that looks as if it holds the names.
pub fn find_columns(
    context: &ParseContext,
    headings: &[Heading],
    rows: &Grid,
    request: &EnumSheetRequest,
) -> Option<Vec<usize>> {
    let find = |name: &Name| headings::find(context, headings, name);
    if !request.source.by.is_empty() {
        return request.source.by.iter().map(find).collect::<Vec<_>>().into_iter().collect();
    }
    let position = |key: &str| headings.iter().position(|heading| heading.word.key == key);
    let of_base = request.base.and_then(|base| key_of(base.first()?.cells.first()?));
    let as_base = of_base.and_then(|key| match position(key) {
        Some(whole) => Some(vec![whole]),
        None => key.split(JOINER).map(position).collect(),
    });
    as_base.or_else(|| Some(vec![guess_column(context, headings, rows, request)]))
}

fn guess_column(
    context: &ParseContext,
    headings: &[Heading],
    rows: &Grid,
    request: &EnumSheetRequest,
) -> usize {
    let vocabulary = request.vocabulary;
    let texts = |at: usize| rows.iter().map(move |row| context.slice(row[at]));
    let is_value = |text: &str| is_figure(text) || parse_truth(&to_identifier(text)).is_some();
    let has_words = |at: &usize| texts(*at).any(|text| !text.is_empty() && !is_value(text));
    let ranks = headings.iter().map(|x| rank(&x.word.spelling, &vocabulary.item_name));
    let ranked: Vec<_> = ranks.zip(0..).filter_map(|(rank, at)| Some((rank?, at))).collect();
    let headed = ranked.iter().min_by_key(|&&(rank, at)| (at > 0 || !has_words(&0), rank, at));
    let Some(&(_, headed)) = headed else {
        return (0..headings.len()).find(has_words).unwrap_or(0);
    };
    // Under `Kind, Troop`, a `Troop` that holds only values is a column of the rows in `Kind`.
    let is_column_of_first = || {
        let mut first = FxHashSet::default();
        let is_known = |text: &str, first: &FxHashSet<String>| {
            let name = to_identifier(text);
            is_value(text)
                || first.contains(&name)
                || vocabulary.declared.contains_key(&name)
                || vocabulary.is_variable(text)
        };
        texts(0).all(|text| vocabulary.is_phrase(text) && first.insert(to_identifier(text)))
            && texts(headed).all(|text| is_known(text, &first))
    };
    if headed > 0 && is_column_of_first() { 0 } else { headed }
}

/// How surely a heading stands over the names, best first: `Unit`, `Unit Name`, `Name`.
fn rank(heading: &str, enum_name: &str) -> Option<u8> {
    let [heading, own] = [heading, enum_name].map(folded);
    let is_plural = |plural: &str, of: &str| {
        [("s", ""), ("es", ""), ("ies", "y")].iter().any(|(many, one)| {
            plural.strip_suffix(many).is_some_and(|stem| of.strip_suffix(one) == Some(stem))
        })
    };
    let is_own = |text: &str| text == own || is_plural(text, &own) || is_plural(&own, text);
    match heading.strip_suffix("name").or(heading.strip_suffix("names")) {
        _ if is_own(&heading) => Some(0),
        Some("") => Some(2),
        stem => stem.filter(|stem| is_own(stem)).map(|_| 1),
    }
}

/// The rows that have names. The others draw one warning.
pub fn read(
    context: &ParseContext,
    grid: Vec<Vec<Span>>,
    headings: &[Heading],
    columns: &[usize],
    request: &EnumSheetRequest,
) -> Vec<(RowName, Vec<Span>)> {
    let (mut rows, mut nameless) = (Vec::new(), Vec::new());
    for row in grid {
        let Some(&first) = row.iter().find(|span| !span.range().is_empty()) else { continue };
        // A subheading in merged cells may be exported once for each of them.
        let is_merged = |text: &str| {
            row.len() > 3
                && !is_figure(text)
                && row.iter().all(|&x| context.slice(x) == text)
                && !request.vocabulary.declared.contains_key(&to_identifier(text))
        };
        match name_of_row(context, &row, columns, request) {
            _ if is_merged(context.slice(first)) => {}
            Some(name) => rows.push((name, row)),
            None => nameless.push(first),
        }
    }
    if let [first, ref others @ ..] = nameless[..] {
        let message =
            format!("this row has no name under `{}`", headings[columns[0]].word.spelling);
        let label = match others.len() {
            0 => "it is passed over".into(),
            count => {
                format!("it is passed over, with {} like it", format_count(count, "other row"))
            }
        };
        let warning = Diagnostic::warning("nameless-row", message).label(first, label);
        context.report(warning.help("Name it or, to leave it out, start it with `#`."));
    }
    mark_twins(context, &mut rows, headings, columns, request);
    rows
}

fn name_of_row(
    context: &ParseContext,
    row: &[Span],
    columns: &[usize],
    request: &EnumSheetRequest,
) -> Option<RowName> {
    let parts = columns.iter().map(|&at| (row[at], context.slice(row[at])));
    let is_blank = |text: &str| {
        is_error_value(text) || is_placeholder(text) && !text.starts_with(char::is_alphabetic)
    };
    let (spans, texts): (Vec<_>, Vec<_>) = parts.filter(|(_, text)| !is_blank(text)).unzip();
    let (span, mut word) = (*spans.first()?, spelling_of(&texts.join(" ")));
    if let Some(declared) = request.vocabulary.declared.get(&word.key).filter(|x| is_name(x)) {
        word.key.clone_from(declared);
    }
    Some(RowName { word, span, twin: None })
}

/// Marks the rows that share a name, with one warning for them all.
fn mark_twins(
    context: &ParseContext,
    rows: &mut [(RowName, Vec<Span>)],
    headings: &[Heading],
    columns: &[usize],
    request: &EnumSheetRequest,
) {
    let mut firsts = FxHashMap::default();
    let pairs = rows.iter().enumerate().filter_map(|(at, (name, _))| {
        let first = *firsts.entry(name.word.spelling.to_lowercase()).or_insert(at);
        (first != at).then_some((first, at))
    });
    let pairs: Vec<_> = pairs.collect();
    let Some(&(first, second)) = pairs.first() else { return };
    let separates = |column: &usize| {
        let mut seen = FxHashSet::default();
        let both = pairs.iter().flat_map(|&(first, other)| [(first, first), (first, other)]);
        let members: FxHashSet<_> = both.collect();
        members.iter().all(|&(first, at)| seen.insert((first, context.slice(rows[at].1[*column]))))
    };
    let help = match (0..headings.len()).filter(|at| !columns.contains(at)).find(separates) {
        Some(extra) => {
            let keys =
                columns.iter().chain([&extra]).map(|&at| word_source(&headings[at].word.key));
            let (source, keys) = (request.source, keys.collect::<Vec<_>>().join(", "));
            let path = source.sheet.as_ref().unwrap_or(&source.path).span;
            let end = source.by.last().map_or(path.end, |last| last.span.end);
            let fix = Fix::replace(Span { start: path.end, end, ..path }, format!(" by {keys}"));
            help!("Rename one, or join columns into the names: {}.", fix)
        }
        None => "Rename or remove one, or join columns into the names with `by`.".into(),
    };
    let names: FxHashSet<_> = pairs.iter().map(|&(first, _)| first).collect();
    let message = format!("more than one row is called `{}`", rows[first].0.word.spelling);
    let mut warning = Diagnostic::warning("shared-name", message)
        .label(rows[second].0.span, "neither can be read")
        .label(rows[first].0.span, "it is first here");
    if names.len() > 1 {
        warning = warning.note(format!("{} are shared in all.", format_count(names.len(), "name")));
    }
    context.report(warning.help(help.clone()));
    for (first, other) in pairs {
        rows[other].0.word = rows[first].0.word.clone();
        rows[other].0.twin = Some((rows[first].0.span, help.clone()));
        rows[first].0.twin = Some((rows[other].0.span, help.clone()));
    }
}
