//! Cuts the table out of a spreadsheet, from among its titles, notes and blank rows and columns.

use super::fields::{CsvField, CsvRecord};
use super::header::Header;
use super::lines::{FilledRow, is_quantity};
use super::names::{SpreadsheetVocabulary, to_identifier};
use super::notes::without_notes;
use crate::source::limits::SHEET_CELLS;
use crate::source::{Diagnostic, Span};
use crate::syntax::PrintedOdds;
use crate::syntax::context::ParseContext;

/// The cells of the header and then of each row: a non-empty rectangle. Of the headings only the
/// corner may be empty. `None` means that an error has been reported.
pub fn find_table(
    context: &ParseContext,
    records: &[CsvRecord],
    vocabulary: &SpreadsheetVocabulary,
) -> Option<Vec<Vec<Span>>> {
    if let Some(open) = records.iter().flatten().find(|field| field.lacks_closing_quote) {
        let quote = open.position.start as usize;
        context.report(unclosed_quote(context.span(quote..quote + 1)));
        return None;
    }
    let (lines, width) = FilledRow::all(context.text, records);
    let lines: Vec<_> = lines.iter().collect();
    let Some(header) = Header::find(&lines, width, vocabulary) else {
        context.report(no_header(context, lines.first().copied(), &vocabulary.item_name));
        return None;
    };
    let table = Table::new(context, &header, vocabulary).map_err(|x| context.report(*x)).ok()?;

    // A long sheet may repeat its header for each printed page.
    let is_repeat = |line: &FilledRow| {
        line.texts == header.line.texts || header.upper.is_some_and(|x| line.texts == x.texts)
    };
    let rows: Vec<_> = header
        .body
        .iter()
        .copied()
        .filter(|line| !is_repeat(line) && !table.is_label(line))
        .collect();
    let rows = without_notes(&rows, header.line, table.headings.len());
    let headings: Vec<_> = table.headings.iter().map(|(_, field)| table.span(field)).collect();
    if headings.len().saturating_mul(rows.len()) > SHEET_CELLS.max {
        let help = "Delete the rows and columns that the rules have no use for.";
        context.report(SHEET_CELLS.exceeded().label(headings[0], "in this table").help(help));
        return None;
    }
    // One missing heading strands a cell in every row, and is reported once.
    if let Some(stray) = rows.iter().find_map(|line| table.stray_cell(line)) {
        context.report(no_heading(stray, header.line.row()));
        return None;
    }
    let rows = rows.iter().filter_map(|line| table.cells(line));
    Some(std::iter::once(headings).chain(rows).collect())
}

struct Table<'a> {
    context: &'a ParseContext<'a>,
    header: &'a Header<'a>,
    /// The columns that are read, with their headings.
    headings: Vec<(usize, &'a CsvField)>,
    is_enum: bool,
    /// The label of a grid's side, such as `Die roll`, with its column.
    side_label: Option<(usize, &'a CsvField)>,
}

impl<'a> Table<'a> {
    fn new(
        context: &'a ParseContext<'a>,
        header: &'a Header<'a>,
        vocabulary: &SpreadsheetVocabulary,
    ) -> Result<Self, Box<Diagnostic>> {
        let text = |field: &CsvField| &context.text[field.content.clone()];
        let headed = header.fields.iter().copied().enumerate().filter(|(_, x)| x.is_filled());
        let first_headed = headed.clone().next().map(|(column, _)| column);
        let mut headings: Vec<_> = headed.filter(|(_, x)| !text(x).starts_with('#')).collect();
        let is_enum = vocabulary.parameters.is_empty();
        let below = header.body.iter().find(|line| line.texts.len() > 1).or(header.body.first());
        let side_label = first_headed.filter(|_| vocabulary.parameters.len() > 1);
        let side_label = side_label.and_then(|first| find_side_label(header.body, first));
        if let Some((_, label)) = side_label {
            headings.insert(0, (first_headed.unwrap_or(1) - 1, label));
        } else if let Some(column) = below.map(|line| line.first_column())
            && first_headed == Some(column + 1)
        {
            let corner = header.fields[column];
            let texts = || header.fields.iter().map(|field| text(field));
            let missing = vocabulary.parameters.iter().map(String::as_str);
            let missing: Vec<_> =
                missing.filter(|name| !texts().any(|x| vocabulary.resolve(x) == *name)).collect();
            // Odds along the top show which key is which.
            let has_odds = texts()
                .any(|text| PrintedOdds::parse(text).is_some_and(|x| x.figures[0] >= x.figures[1]));
            if !missing.is_empty() && vocabulary.parameters.len() > 1 && !has_odds {
                return Err(empty_corner(context.span(corner.content.clone()), &missing).into());
            }
            if !missing.is_empty() || is_enum && !texts().any(|x| vocabulary.is_item_name(x)) {
                headings.insert(0, (column, corner));
            }
        }
        if headings.is_empty() {
            return Err(no_header(context, Some(header.line), &vocabulary.item_name).into());
        }
        Ok(Self { context, header, headings, is_enum, side_label })
    }

    fn is_label(&self, line: &FilledRow) -> bool {
        line.texts.len() == 1 && self.side_label.is_some_and(|(_, x)| x.position.row == line.row())
    }

    fn span(&self, field: &CsvField) -> Span {
        self.context.span(field.content.clone())
    }

    /// `None` if the line has nothing in the table's columns.
    fn cells(&self, line: &FilledRow) -> Option<Vec<Span>> {
        if self.headings.iter().all(|&(column, _)| line.text(column).is_empty()) {
            return None;
        }
        let end = line.fields[line.fields.len() - 1].content.end;
        let cell = |&(column, _): &(usize, &CsvField)| {
            line.fields.get(column).map_or(self.context.span(end..end), |x| self.span(x))
        };
        Some(self.headings.iter().map(cell).collect())
    }

    /// A cell that has no heading, and is more than a remark beside the table.
    ///
    /// A row that runs past the header may have been split at a comma of its own, which moves its
    /// other cells. A table reads every column, so only a gap sets a remark apart from it.
    fn stray_cell(&self, line: &FilledRow) -> Option<Span> {
        if self.is_enum && line.fields.len() <= self.header.fields.len() {
            return None;
        }
        let is_headed = |at: usize| {
            self.header.fields.get(at).is_some_and(|x| x.is_filled())
                || at == self.headings[0].0
                || self.side_label.is_some_and(|(column, _)| at == column)
        };
        let last = self.headings[self.headings.len() - 1].0;
        let unheaded = line.fields.iter().enumerate().filter(|&(at, _)| !is_headed(at));
        let mut before_gap = unheaded.take_while(|(at, field)| *at < last || field.is_filled());
        before_gap.find(|(_, field)| field.is_filled()).map(|(_, field)| self.span(field))
    }
}

/// A label with a column of its own beside a grid's keys, or a row of its own above them. The keys
/// have no heading, and lie just before the column `first_headed`.
fn find_side_label<'a>(
    body: &[&FilledRow<'a>],
    first_headed: usize,
) -> Option<(usize, &'a CsvField)> {
    let keys = first_headed.checked_sub(1)?;
    let is_label = |text: &str| text.starts_with(char::is_alphabetic) && !is_quantity(text);
    if let [label, row, ..] = body
        && label.texts.len() == 1
        && is_label(label.text(keys))
        && !label.texts[0].contains(char::is_numeric)
        && is_quantity(row.text(keys))
    {
        return Some((keys, &label.fields[keys]));
    }
    let column = keys.checked_sub(1)?;
    let mut beside =
        body.iter().filter(|line| line.texts.len() > 1 && !line.text(column).is_empty());
    let first =
        beside.next().filter(|line| is_label(line.text(column)) && !line.text(keys).is_empty())?;
    beside
        .all(|line| line.text(column) == first.text(column))
        .then_some((column, &first.fields[column]))
}

/// `missing` are the parameters that head no column.
fn empty_corner(corner: Span, missing: &[&str]) -> Diagnostic {
    let help = match missing {
        [.., down, across] => format!(
            "Write `{down} \\ {across}` in it: first what runs down the side, then what runs along the top."
        ),
        _ => format!("Write `{}` in it.", missing.concat()),
    };
    Diagnostic::error("bad-header", "the corner of this chart is empty")
        .label(corner, "it must say what is under it")
        .help(help)
}

fn unclosed_quote(quote: Span) -> Diagnostic {
    Diagnostic::error("unclosed-quote", "this cell has no closing quote")
        .label(quote, "the rest of the file is inside it")
        .help("End the cell with `\"`, or export the sheet again.")
}

fn no_header(context: &ParseContext, first: Option<&FilledRow>, item_name: &str) -> Diagnostic {
    let name = to_identifier(item_name);
    let Some(first) = first else {
        return Diagnostic::error("no-rows", "this spreadsheet is empty")
            .label(context.span(0..0), "a header and rows belong here")
            .help("Export the sheet that holds the rows, or name it after the workbook.");
    };
    Diagnostic::error("bad-header", "this spreadsheet has no header")
        .label(context.span(first.fields[0].content.clone()), "it starts here")
        .help(format!("Put a row of headings on top. A single column is headed `{name}`."))
        .note("Columns are parted by commas, semicolons, tabs or `|` marks.")
}

fn no_heading(cell: Span, header: u32) -> Diagnostic {
    Diagnostic::error("bad-header", "this cell's column has no heading")
        .label(cell, format!("there is nothing above it in row {header}"))
        .help("Give the column a heading. To have it left out, start that with `#`.")
        .note("Between commas, a cell with a comma of its own needs quotes: `\"1,5\"`.")
}
