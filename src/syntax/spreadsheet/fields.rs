//! Splits CSV into records and fields with byte offsets, detecting the separator.

use std::ops::Range;

use crate::source::CellPosition;

/// Commas come last, since they also occur in decimals and lists.
const SEPARATORS: [u8; 3] = [b';', b'\t', b','];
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
}

pub fn parse_csv(text: &str) -> (u8, Vec<CsvRecord>) {
    let scores = SEPARATORS.map(|separator| (separator, separator_score(text, separator)));
    let mut scoring = [2, 1].into_iter().flat_map(|least| {
        scores.into_iter().filter(move |&(_, rows)| rows >= least).map(|(separator, _)| separator)
    });
    let with_header = scoring.clone().find(|&separator| may_have_header(text, separator));
    let separator = with_header.or_else(|| scoring.next()).unwrap_or(b',');
    (separator, read_records(text, separator).collect())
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
    let (mut bytes, mut doubled) = (inside.iter(), 0);
    while bytes.any(|&byte| byte == b'"') {
        if bytes.next() != Some(&b'"') {
            return (value.len() + doubled + 2, false);
        }
        doubled += 1;
    }
    (rest.len(), true)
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
