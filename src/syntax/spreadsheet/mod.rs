//! Parses a CSV export as the rows of an enum, a ladder or a table.
//!
//! [`fields`] splits the text, [`region`] finds the header and rows among titles and blanks, and
//! [`cells`] parses each cell. The result is the same AST as for rows between `{ }`, and every span
//! points into the export.

mod cells;
mod enum_sheet;
mod fields;
mod figures;
mod header;
mod lines;
mod mangled;
mod misreadings;
mod names;
mod notes;
mod numbers;
mod region;
mod tidy;
mod titles;

pub use enum_sheet::{EnumSheetRequest, RuleNames, defer_ladder_columns, read_enum_sheet};
pub use figures::{bare_figure, split_figures, split_unit, strip_footnote};
pub use misreadings::{judge_dice_codes, judge_fractions};
pub use names::{SpreadsheetVocabulary, to_identifier, to_type_name, translated_truth};
pub use numbers::parse_mixed_fraction;
pub use tidy::complete_cells;

use super::context::ParseContext;
use super::tree::{Cell, CellKind, Row};
use crate::source::{Diagnostic, FileId, Sources, Span};
use cells::CellParser;
use fields::CsvRecord;
use numbers::DecimalStyle;

/// A note for an invalid cell that may only be a remark.
pub const IGNORE_COLUMN_NOTE: &str =
    "To leave out a column of remarks, start its heading with `#`.";

/// The header and then the other rows of `file`, which a rule file names at `referenced_at`.
pub fn read_spreadsheet(
    sources: &mut Sources,
    file: FileId,
    referenced_at: Span,
    vocabulary: &SpreadsheetVocabulary,
) -> Result<Vec<Row>, Vec<Diagnostic>> {
    let (separator, records) = load_records(sources, file, referenced_at);
    let context = ParseContext::new(file, &sources.file(file).text);
    let Some(grid) = region::find_table(&context, &records, vocabulary) else {
        return Err(context.into_diagnostics());
    };
    let column = |at: usize| grid.iter().map(move |row| row[at]).map(|span| context.slice(span));
    // A key's `2,3` may be two numbers, so it says nothing of the other columns' decimals.
    let is_key = |&at: &usize| {
        let heading = context.slice(grid[0][at]);
        at == 0 && !vocabulary.parameters.is_empty()
            || vocabulary.is_parameter(heading)
            || heading.contains('\\')
    };
    let figures = (0..grid[0].len()).filter(|at| !is_key(at)).flat_map(|at| column(at).skip(1));
    let sheet_style = DecimalStyle::of_sheet(figures, separator);
    let styles: Vec<_> =
        (0..grid[0].len()).map(|index| DecimalStyle::infer(column(index), sheet_style)).collect();

    let mut parser = CellParser::new(&context, vocabulary);
    let rows = grid.iter().enumerate().map(|(position, spans)| {
        let each = spans.iter().zip(&styles);
        let parsed = each.filter_map(|(&span, &style)| {
            // What a table's cell means depends on its type, which the checker knows.
            let missing =
                || (!vocabulary.parameters.is_empty()).then(|| context.take_last_error())?;
            let kind = parser.parse(span, style, position == 0);
            Some(Cell { kind: kind.or_else(|| Some(CellKind::Missing(missing()?.into())))?, span })
        });
        Row { cells: parsed.collect(), doc: Vec::new(), span: spans[0].to(spans[spans.len() - 1]) }
    });
    let rows = rows.collect();
    let diagnostics = context.into_diagnostics();
    if diagnostics.is_empty() { Ok(rows) } else { Err(diagnostics) }
}

/// The file's separator and records. It also gives `sources` the position of each cell.
fn load_records(sources: &mut Sources, file: FileId, referenced_at: Span) -> (u8, Vec<CsvRecord>) {
    let (separator, records) =
        fields::parse_csv(&sources.file(file).text, sources.file(file).sheet.is_some());
    let positions = records.iter().flatten().map(|field| field.position).collect();
    sources.mark_spreadsheet(file, referenced_at, positions);
    (separator, records)
}
