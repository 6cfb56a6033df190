//! Splits CSV into records and fields with byte offsets, detecting the separator.

use std::ops::Range;

use super::notes::{is_prose, opens_note};
use crate::source::CellPosition;

/// Commas come last, since they also occur in decimals and lists.
const SEPARATORS: [u8; 3] = [b';', b'\t', b','];
const PIPE: u8 = b'|';
/// How many rows are used to detect the separator.
const SAMPLE_ROWS: usize = 200;

pub struct CsvField {
    pub position: CellPosition,
    /// Its bytes in the text, without the quotes and spaces around them.
    pub content: Range<usize>,
    pub lacks_closing_quote: bool,
}

pub type CsvRecord = Vec<CsvField>;

impl CsvField {
    pub fn is_filled(&self) -> bool {
        !self.content.is_empty()
    }

    /// Where its record ends, if it is the last field. A line break in quotes ends nothing.
    pub fn record_end(&self, text: &str) -> usize {
        let raw = &text.as_bytes()[self.position.start as usize..];
        let rest = raw.strip_prefix(b"\"").and_then(skip_quoted).map_or(raw, |(_, after)| after);
        text.len() - rest.len() + rest.iter().take_while(|&&byte| byte != b'\n').count()
    }
}

/// `is_workbook` says that the text was made from a sheet, with commas.
pub fn parse_csv(text: &str, is_workbook: bool) -> (u8, Vec<CsvRecord>) {
    if is_workbook {
        return (b',', read_records(text, b',').collect());
    }
    let declared = declared_separator(text);
    let separator = declared.unwrap_or_else(|| detect_separator(text));
    let mut records: Vec<_> = read_records(text, separator).collect();
    if declared.is_some() {
        // Excel hides that line, and numbers the rows from the next.
        records.remove(0);
        records.iter_mut().flatten().for_each(|field| field.position.row -= 1);
    }
    if separator == PIPE {
        strip_markdown(text, &mut records);
    }
    (separator, records)
}

/// The separator in a first line of `sep=;`, if the rows do use it.
fn declared_separator(text: &str) -> Option<u8> {
    let (first, rest) = text.split_once('\n')?;
    let (key, value) = first.trim_matches(['\u{feff}', '"']).split_once('=')?;
    let separator = value.bytes().next().filter(|x| x.is_ascii_punctuation() || *x == b'\t')?;
    (key.eq_ignore_ascii_case("sep") && separator_score(rest, separator) > 0).then_some(separator)
}

fn detect_separator(text: &str) -> u8 {
    let scores = SEPARATORS.map(|separator| (separator, separator_score(text, separator)));
    if is_piped(text, scores.iter().map(|&(_, rows)| rows).max().unwrap_or_default()) {
        return PIPE;
    }
    let mut scoring = [2, 1].into_iter().flat_map(|least| {
        scores.into_iter().filter(move |&(_, rows)| rows >= least).map(|(separator, _)| separator)
    });
    let with_header = scoring.clone().find(|&separator| may_have_header(text, separator));
    with_header.or_else(|| scoring.next()).unwrap_or(b',')
}

/// Whether pipes part the columns, given how many rows the best other separator splits. They may
/// instead part a list within a cell, but then the header has none.
fn is_piped(text: &str, rival: usize) -> bool {
    let mut piped = text.lines().take(SAMPLE_ROWS).filter(|line| line.contains('|'));
    let Some(header) = piped.find(|line| !line.starts_with("# ")) else { return false };
    let is_plain = !header.bytes().any(|byte| SEPARATORS.contains(&byte));
    piped.next().is_some_and(is_ruling)
        || separator_score(text, PIPE) >= (rival + usize::from(!is_plain)).max(2)
}

/// `|---|:--:|`, as under a Markdown table's header.
fn is_ruling(line: &str) -> bool {
    line.chars().all(|x| "|-:+= \t".contains(x))
        && ["--", ":-", "-:", "==", "|-|"].iter().any(|x| line.contains(x))
}

/// Drops the rulings, the bar that opens each row, and the marks of bold and code.
fn strip_markdown(text: &str, records: &mut Vec<CsvRecord>) {
    let line = |x: &CsvRecord| &text[x[0].position.start as usize..x[x.len() - 1].content.end];
    let is_barred = records.iter().filter(|x| x.len() > 1).all(|x| !x[0].is_filled());
    let mut rulings = 0;
    records.retain_mut(|record| {
        if is_ruling(line(record)) {
            rulings += 1;
            return false;
        }
        let opening = usize::from(is_barred && record.len() > 1);
        record.drain(..opening);
        for field in record {
            field.position.row -= rulings;
            field.position.column -= opening as u32;
            for mark in ["**", "`"] {
                let inside = text[field.content.clone()].strip_prefix(mark);
                if inside.and_then(|x| x.strip_suffix(mark)).is_some_and(|x| !x.is_empty()) {
                    field.content =
                        field.content.start + mark.len()..field.content.end - mark.len();
                }
            }
        }
        true
    });
}

/// False for a mark that only occurs in notes: each row that it splits then starts with several
/// cells run together, or is cut inside quotes, and so cannot be a header.
fn may_have_header(text: &str, separator: u8) -> bool {
    let rows = read_records(text, separator).filter(|record| record.len() > 1);
    rows.take(SAMPLE_ROWS).any(|record| {
        let filled = record.iter().filter(|field| field.is_filled());
        let mut texts = filled.map(|field| &text[field.content.clone()]).peekable();
        let is_one_cell = |first: &&str| !first.bytes().any(|byte| SEPARATORS.contains(&byte));
        texts.peek().is_some_and(|first| is_one_cell(first) && !first.starts_with("# "))
            && texts.all(|text| text.starts_with('#') || !text.contains('"'))
    })
}

/// How many rows it splits, or 0 if that is under half of the rows from the first that it splits.
fn separator_score(text: &str, separator: u8) -> usize {
    let rows =
        read_records(text, separator).filter(|record| record.iter().any(CsvField::is_filled));
    // A footnote is split by nothing, unlike a row that is split by another mark.
    let is_footnote = |record: &CsvRecord| {
        let first = &text[record[0].content.clone()];
        record.len() == 1
            && (opens_note(first) || is_prose(first) && !first.contains([',', ';', '\t', '|']))
    };
    let rows = rows.filter(|record| !is_footnote(record));
    let is_split = |record: CsvRecord| {
        // Tabs may only be padding between comma-separated fields.
        let is_padding = text[record[0].content.clone()].ends_with(',');
        let filled = record.iter().filter(|field| field.is_filled()).count();
        (filled > 1 || record.len() > 1 && separator == b';') && !is_padding
    };
    let rows: Vec<_> = rows.take(SAMPLE_ROWS).map(is_split).skip_while(|split| !split).collect();
    let split = rows.iter().filter(|&&split| split).count();
    if 2 * split >= rows.len() { split } else { 0 }
}

/// Skips empty lines, which still count towards row numbers.
fn read_records(text: &str, separator: u8) -> impl Iterator<Item = CsvRecord> {
    let mut options = csv::ReaderBuilder::new();
    options.delimiter(separator).has_headers(false).flexible(true);
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let (mut offset, mut row) = (start, 1);
    let found = options.from_reader(&text.as_bytes()[start..]).into_byte_records();
    found.map_while(Result::ok).map(move |values| {
        let line_ends = text.bytes().skip(offset).take_while(|&byte| byte == b'\n').count();
        (offset, row) = (offset + line_ends, row + line_ends as u32);
        let fields = values.iter().zip(0..).map(|(value, column)| {
            let start = (offset + usize::from(column > 0)).min(text.len());
            let (length, lacks_closing_quote) = raw_length(&text.as_bytes()[start..], value);
            offset = start + length;
            let position = CellPosition { start: start as u32, row, column };
            CsvField { position, content: content_range(text, start..offset), lacks_closing_quote }
        });
        fields.collect()
    })
}

/// How many bytes of `rest` encode `value`, quotes included, and whether the last quote is missing.
fn raw_length(rest: &[u8], value: &[u8]) -> (usize, bool) {
    let Some(inside) = rest.strip_prefix(b"\"") else { return (value.len(), false) };
    skip_quoted(inside)
        .map_or((rest.len(), true), |(doubled, _)| (value.len() + doubled + 2, false))
}

/// Given what follows an opening quote, the number of doubled ones and what follows the closer.
fn skip_quoted(inside: &[u8]) -> Option<(usize, &[u8])> {
    let (mut bytes, mut doubled) = (inside.iter(), 0);
    while bytes.any(|&byte| byte == b'"') {
        let after = bytes.as_slice();
        if bytes.next() != Some(&b'"') {
            return Some((doubled, after));
        }
        doubled += 1;
    }
    None
}

/// Also strips the escapes that stop a spreadsheet converting a cell to a date: `'2-3`, `="2-3"`.
fn content_range(text: &str, raw: Range<usize>) -> Range<usize> {
    let whole = text.get(raw.clone()).unwrap_or_default();
    let mut inside = whole.trim_matches(is_blank);
    for (open, close) in [("\"", "\""), ("=\"\"", "\"\""), ("=\"", "\""), ("'", "'"), ("'", "")] {
        let wrapped = inside.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inside = wrapped.unwrap_or(inside).trim_matches(is_blank);
    }
    let start = raw.start + (inside.as_ptr().addr() - whole.as_ptr().addr());
    start..start + inside.len()
}

pub fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}')
        || matches!(character, '\u{2060}' | '\u{feff}')
}
