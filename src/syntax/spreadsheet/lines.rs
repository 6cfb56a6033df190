//! A spreadsheet's filled rows, and the signs that one is a header, data or a note.

use rustc_hash::FxHashMap;

use super::fields::{CsvField, CsvRecord};
use super::mangled::is_error_value;
use super::names::{SpreadsheetVocabulary, parse_truth, to_identifier};
use super::numbers::{NumericCell, is_vulgar_fraction};

/// How many rows are used to judge what a column holds.
const SAMPLE_ROWS: usize = 200;

pub struct FilledRow<'a> {
    source: &'a str,
    pub fields: &'a [CsvField],
    /// The texts of the fields that are not empty.
    pub texts: Vec<&'a str>,
}

impl<'a> FilledRow<'a> {
    /// The records that are neither blank nor comments, and their usual number of filled cells.
    pub fn all(source: &'a str, records: &'a [CsvRecord]) -> (Vec<Self>, usize) {
        let lines = records.iter().map(|fields| Self::new(source, fields));
        let mut lines: Vec<_> = lines.filter(|line| !line.texts.is_empty()).collect();
        let width = modal_width(&lines);
        lines.retain(|line| !line.is_comment(width));
        (lines, width)
    }

    fn new(source: &'a str, fields: &'a [CsvField]) -> Self {
        let filled = fields.iter().filter(|field| field.is_filled());
        Self { source, fields, texts: filled.map(|field| &source[field.content.clone()]).collect() }
    }

    /// The text in a column, which is empty past the row's end.
    pub fn text(&self, column: usize) -> &'a str {
        self.fields.get(column).map_or("", |field| &self.source[field.content.clone()])
    }

    pub fn first_column(&self) -> usize {
        self.fields.iter().position(CsvField::is_filled).unwrap_or_default()
    }

    pub fn follows(&self, above: &Self) -> bool {
        above.row() + 1 == self.row()
    }

    pub fn has_quantity(&self) -> bool {
        self.texts.iter().any(|text| is_quantity(text))
    }

    pub fn row(&self) -> u32 {
        self.fields[0].position.row
    }

    pub fn has_number(&self) -> bool {
        self.texts.iter().any(|text| is_number(text))
    }

    fn has_grid_corner(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let mut halves = self.texts.iter().filter_map(|text| text.split_once('\\'));
        halves
            .any(|(down, across)| vocabulary.is_parameter(down) || vocabulary.is_parameter(across))
    }

    /// Whether a cell names the item, a parameter or a column of names.
    pub fn names_subject(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        // A key's heading may be an expression, such as `unit.troop` or `range > 3`.
        let has_parameter = |text: &str| {
            let mut words = text.split(|x: char| !x.is_alphanumeric() && x != '_');
            text.split(['.', '\\']).chain(words.next()).any(|part| vocabulary.is_parameter(part))
        };
        self.texts.iter().any(|text| {
            vocabulary.is_item_name(text)
                || has_parameter(text)
                || text.eq_ignore_ascii_case("name")
        })
    }

    /// Whether it reads as a header and could not be data: it has a corner, or a word over a figure.
    pub fn is_surely_header(&self, below: &Self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let is_word = |text: &str| {
            vocabulary.is_phrase(text)
                && (vocabulary.is_parameter(text) || !vocabulary.is_variable(text))
        };
        let mut pairs = self.texts.iter().zip(&below.texts);
        self.has_grid_corner(vocabulary)
            || self.names_subject(vocabulary)
                && !self.has_number()
                && pairs.any(|(text, under)| is_word(text) && is_number(under))
    }

    /// A header names the parameters, if there are any, and holds no figure, yes or no.
    pub fn is_surely_data(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let is_truth = |text: &&str| parse_truth(&to_identifier(text)).is_some();
        let has_value = self.has_number() || self.texts[1..].iter().any(is_truth);
        !self.names_subject(vocabulary) && (has_value || !vocabulary.parameters.is_empty())
    }

    /// The empty field just before this row's first text, if the row below starts under it.
    pub fn empty_corner(&self, below: &Self) -> Option<&'a CsvField> {
        let corner = below.first_column();
        (self.first_column() == corner + 1).then(|| &self.fields[corner])
    }

    /// A `#` alone may head a column of row numbers, and `#1` may start a name.
    fn is_comment(&self, width: usize) -> bool {
        match self.texts[0].strip_prefix('#') {
            Some("") => self.texts.len() < width.max(2),
            Some(rest) => !rest.starts_with(char::is_numeric) && !is_error_value(self.texts[0]),
            // The fence of a block of code, as when the rows were copied from a chat or a page.
            None => self.texts.len() == 1 && self.texts[0].starts_with("```"),
        }
    }
}

/// The commonest number of filled cells, among rows that have several.
fn modal_width(lines: &[FilledRow]) -> usize {
    let mut counts = FxHashMap::<usize, usize>::default();
    let widths = lines.iter().map(|line| line.texts.len()).filter(|&width| width > 1);
    widths.for_each(|width| *counts.entry(width).or_default() += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(1, |(width, _)| width)
}

/// The first filled cells of a column.
pub fn sample<'a>(lines: &[&FilledRow<'a>], column: usize) -> impl Iterator<Item = &'a str> {
    lines.iter().take(SAMPLE_ROWS).map(move |line| line.text(column)).filter(|x| !x.is_empty())
}

/// A number or a target such as `4+`, with no unit.
fn is_number(text: &str) -> bool {
    NumericCell::parse(text.trim_end_matches('+')).is_some()
}

/// Whether the text starts like a figure: `24"`, `-1`, `4+*`, `1:2` or `D6`.
pub fn is_quantity(text: &str) -> bool {
    text.trim_start_matches(['+', '-', '−', '–', '.', '<', '>', '=', ' ', 'd', 'D'])
        .starts_with(|x: char| x.is_ascii_digit() || is_vulgar_fraction(x))
}
