//! Explains the errors that come of a stat sheet with its names along the top.

use rustc_hash::FxHashSet;

use super::messages::error;
use super::rows::{cell_name, word_rows};
use crate::source::{Diagnostic, Sources};
use crate::syntax::tree::Definition;

/// If the rules take several of a sheet's rows for columns, or columns for rows, replaces those
/// errors with one.
pub fn merge_errors(definition: &Definition, sources: &Sources, found: &mut Vec<Diagnostic>) {
    let (Definition::Enum(_), Some([header, rows @ ..])) = (definition, word_rows(definition))
    else {
        return;
    };
    let (Some(top), Some(side)) = (header.cells.get(1), rows.first().and_then(|x| x.cells.first()))
    else {
        return;
    };
    if !sources.is_in_spreadsheet(top.span) {
        return;
    }
    let swapped_name = |diagnostic: &Diagnostic| {
        let name =
            sources.text(diagnostic.labels.first()?.span).rsplit('.').next()?.trim_matches('"');
        let cells: Vec<_> = match diagnostic.code {
            "unknown-name" => header.cells[1..].iter().collect(),
            "unknown-field" => rows.iter().filter_map(|row| row.cells.first()).collect(),
            _ => return None,
        };
        cells
            .iter()
            .any(|x| cell_name(x) == Some(name) || sources.text(x.span) == name)
            .then_some(name)
    };
    let names: FxHashSet<_> = found.iter().filter_map(swapped_name).collect();
    let reads_row = found.iter().any(|x| x.code == "unknown-field" && swapped_name(x).is_some());
    if names.len() > 1 && reads_row {
        found.retain(|diagnostic| swapped_name(diagnostic).is_none());
        let message = "this spreadsheet seems to have its names along the top";
        found.push(
            error("bad-header", message, top.span, "this is read as a column")
                .label(side.span, "and this as a row's name")
                .help("Give each name a row: copy the table, and paste it with Paste Special, Transpose."),
        );
    }
}
