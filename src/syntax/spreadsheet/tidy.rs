//! Completes a spreadsheet's text before it becomes a source file, so that each cell has a span.
//!
//! A short row gains empty cells, and headings that repeat under different groups gain their
//! group's name. Every cell keeps its row and column.

use rustc_hash::FxHashMap;

use super::fields::parse_csv;
use super::header::Header;
use super::lines::FilledRow;
use super::names::SpreadsheetVocabulary;
use crate::source::Decoded;
use crate::source::limits::SHEET_CELLS;

/// An offset in the text, and what goes there.
type Insertion = (usize, String);

pub fn complete_cells(sheet: &mut Decoded, vocabulary: &SpreadsheetVocabulary) {
    let mut insertions = find_insertions(sheet, vocabulary).unwrap_or_default();
    if insertions.is_empty() {
        return;
    }
    insertions.sort_by_cached_key(|&(offset, _)| offset);
    let (mut text, mut copied) = (String::new(), 0);
    for (offset, added) in insertions {
        text.extend([&sheet.text[copied..offset], &added]);
        copied = offset;
    }
    sheet.text = text + &sheet.text[copied..];
}

/// `None` for a spreadsheet that the reader will refuse.
fn find_insertions(sheet: &Decoded, vocabulary: &SpreadsheetVocabulary) -> Option<Vec<Insertion>> {
    let (text, is_workbook) = (&sheet.text, sheet.sheet.is_some());
    let (separator, records) = parse_csv(text, is_workbook);
    if records.last()?.last()?.lacks_closing_quote {
        return None;
    }
    let (lines, width) = FilledRow::all(text, &records);
    let lines: Vec<_> = lines.iter().collect();
    let header = Header::find(&lines, width, vocabulary)?;
    let columns = header.fields.iter().rposition(|field| field.is_filled())? + 1;
    if columns.saturating_mul(header.body.len()) > SHEET_CELLS.max {
        return None;
    }
    let pad = |line: &FilledRow, length: usize| {
        let missing = length.checked_sub(line.fields.len()).filter(|&missing| missing > 0)?;
        let end = line.fields.last()?.record_end(text);
        Some((end, char::from(separator).to_string().repeat(missing)))
    };
    let mut insertions: Vec<_> = header.body.iter().filter_map(|line| pad(line, columns)).collect();
    if is_workbook {
        // Its cells are aligned, so one past the header is no sign of a stray comma.
        let longest = header.body.iter().map(|line| line.fields.len()).max();
        insertions.extend(pad(header.line, longest.unwrap_or_default()));
    }
    let above = lines.iter().find(|line| header.line.follows(line));
    if let Some(groups) = above.filter(|_| vocabulary.parameters.is_empty()) {
        insertions.extend(group_names(groups, header.line));
    }
    Some(insertions)
}

/// `Melee ` before an `A` that lies under `Melee`, if another group has an `A` too.
fn group_names(groups: &FilledRow, headings: &FilledRow) -> Vec<Insertion> {
    let is_plain = |text: &str| text.chars().all(|x| x.is_alphanumeric() || x == ' ');
    let (mut group, mut by_heading) = ("", FxHashMap::<_, Vec<_>>::default());
    // What lies over the first column is a title, or that column's own heading.
    let first = groups.first_column().min(headings.first_column());
    for (column, field) in headings.fields.iter().enumerate().skip(first + 1) {
        group = Some(groups.text(column)).filter(|text| !text.is_empty()).unwrap_or(group);
        if field.is_filled() && !headings.text(column).starts_with(['#', '(', '[']) {
            let places = by_heading.entry(headings.text(column).to_lowercase()).or_default();
            places.push((field.content.start, group));
        }
    }
    let shared = by_heading.into_values().filter(|all| all.iter().any(|x| x.1 != all[0].1));
    let named = shared.flatten().filter(|(_, group)| !group.is_empty() && is_plain(group));
    named.map(|(offset, group)| (offset, format!("{group} "))).collect()
}
