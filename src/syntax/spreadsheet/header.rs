//! A spreadsheet's headings, which may take two rows.

use super::fields::CsvField;
use super::lines::{FilledRow, is_quantity, sample};
use super::names::SpreadsheetVocabulary;
use super::titles::{header_position, is_subject};

pub struct Header<'a> {
    /// The row of headings, or the lower of two.
    pub line: &'a FilledRow<'a>,
    /// The row just above it, if that supplies a heading.
    pub upper: Option<&'a FilledRow<'a>>,
    /// Each column's heading, which may be empty.
    pub fields: Vec<&'a CsvField>,
    /// The lines below it.
    pub body: &'a [&'a FilledRow<'a>],
}

impl<'a> Header<'a> {
    /// `width` is the usual number of filled cells in a row.
    pub fn find(
        lines: &'a [&'a FilledRow<'a>],
        width: usize,
        vocabulary: &SpreadsheetVocabulary,
    ) -> Option<Self> {
        let found = header_position(lines, width, vocabulary)?;
        let is_data = lines[found].has_quantity() && !lines[found].names_subject(vocabulary);
        let mut pairs = found.saturating_sub(if is_data { 2 } else { 1 })..=found;
        let upper = pairs.find(|&at| width > 1 && starts_two_row_header(&lines[at..], vocabulary));
        let position = upper.map_or(found, |upper| upper + 1);
        let (line, body) = (lines[position], &lines[position + 1..]);
        let mut header = Self { line, upper: None, fields: line.fields.iter().collect(), body };
        let above = lines[..position].last().filter(|above| width > 1 && line.follows(above));
        if let Some(above) = above {
            header.take_headings_from(above, upper.is_some(), vocabulary);
        }
        Some(header)
    }

    /// Takes the headings that the lower row lacks. Only in a two-row header may it hold units.
    fn take_headings_from(
        &mut self,
        above: &'a FilledRow<'a>,
        is_upper_row: bool,
        vocabulary: &SpreadsheetVocabulary,
    ) {
        for (column, field) in above.fields.iter().enumerate().filter(|(_, x)| x.is_filled()) {
            let (heading, lower) = (above.text(column), self.line.text(column));
            let is_title = column <= self.line.first_column()
                || !vocabulary.parameters.is_empty()
                || above.has_quantity();
            let is_heading = is_upper_row || !is_title || is_subject(heading, vocabulary);
            let has_data = || sample(self.body, column).next().is_some();
            if is_heading && (lower.is_empty() || is_upper_row && is_unit(lower)) && has_data() {
                // The lower row may stop short.
                self.fields.extend(above.fields.iter().take(column + 1).skip(self.fields.len()));
                (self.fields[column], self.upper) = (field, Some(above));
            }
        }
    }
}

/// Whether the first line heads the first column and groups the others, which the second heads.
fn starts_two_row_header(lines: &[&FilledRow], vocabulary: &SpreadsheetVocabulary) -> bool {
    let [upper, lower, data, ..] = lines else { return false };
    let first = upper.first_column();
    let (corner, under_corner) = (upper.text(first), lower.text(first));
    let is_merged_down = under_corner == corner;
    let is_subheading = |column: usize| {
        let (above, text) = (upper.text(column), lower.text(column));
        let is_grouped = above.is_empty() || above == upper.text(column - 1) && above != text;
        !text.is_empty() && (is_grouped || is_unit(text))
    };
    let may_be_headings = match vocabulary.parameters.is_empty() {
        true => !lower.texts.iter().any(|text| is_quantity(text)) || is_merged_down,
        false => upper.names_subject(vocabulary),
    };
    lower.follows(upper)
        && upper.texts.len() > 1
        && !upper.has_quantity()
        && lower.first_column() >= first
        && (under_corner.is_empty() || is_merged_down)
        && !data.text(first).is_empty()
        && may_be_headings
        && (first + 1..lower.fields.len()).any(is_subheading)
}

/// `(cm)`, `[pts]`, `$` or `inches`, under the heading that it belongs to.
fn is_unit(text: &str) -> bool {
    text.starts_with(['(', '[']) && text.ends_with([')', ']'])
        || !text.contains(char::is_alphanumeric)
        || matches!(text, "mm" | "cm" | "km" | "in" | "inches" | "hexes" | "yards" | "pts" | "kg")
}
