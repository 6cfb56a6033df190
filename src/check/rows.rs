//! The rows and cells that enums, ladders and tables are written in.

use super::ast_queries::key_of;
use super::messages::{error, format_count};
use crate::source::{Diagnostic, Sources};
use crate::syntax::tree::{Cell, CellKind, Definition, Expr, ExprKind, Row, RowSource};
use crate::syntax::words::{settle_keys, tidy_spelling};

/// A header, and the rows whose width matches it.
pub struct TableRows<'a> {
    pub header: &'a Row,
    pub rows: Vec<&'a Row>,
    /// False if a row was dropped, in which case coverage gaps should not be reported.
    pub is_complete: bool,
}

impl<'a> TableRows<'a> {
    pub fn from_ast(rows: &'a RowSource, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        // Spreadsheets have been inlined by now, unless they had errors, which were reported.
        let RowSource::Inline(rows) = rows else { return None };
        let (header, body_rows) = rows.split_first()?;
        let width = Some(header.cells.len()).filter(|&width| width > 0)?;
        if body_rows.is_empty() {
            let diagnostic = error("no-rows", "there are no rows", header.span, "only a header");
            diagnostics
                .push(diagnostic.help("Add a row under the header, with a cell per column."));
            return None;
        }
        let (rows, malformed): (Vec<_>, Vec<_>) =
            body_rows.iter().partition(|row| row.cells.len() == width);
        let parsed = malformed.iter().filter(|row| !row.cells.is_empty());
        diagnostics.extend(parsed.map(|row| wrong_width(row, header)));
        Some(Self { header, rows, is_complete: malformed.is_empty() })
    }
}

fn wrong_width(row: &Row, header: &Row) -> Diagnostic {
    let (cells, columns) =
        (format_count(row.cells.len(), "cell"), format_count(header.cells.len(), "column"));
    let message = format!("this row has {cells}, but the header has {columns}");
    error("row-width", message, row.span, cells)
        .label(header.span, columns)
        .help("Give the row one cell under each heading, each between two `|`.")
}

/// A ladder's key column: the one headed by its parameter, or else the first.
pub fn key_column(definition: &Definition, header: &Row) -> Option<usize> {
    let Definition::Ladder { params, .. } = definition else { return None };
    let is_key = |cell| params.iter().any(|param| cell_name(cell) == Some(&param.name.text));
    Some(header.cells.iter().position(is_key).unwrap_or(0))
}

/// The column that declares the words of an enum or a ladder.
pub fn word_column(definition: &Definition, header: &Row) -> usize {
    usize::from(key_column(definition, header) == Some(0))
}

/// The header and rows of an enum with attributes, or of a ladder.
pub fn word_rows(definition: &Definition) -> Option<&[Row]> {
    let (Definition::Enum(rows) | Definition::Ladder { rows, .. }) = definition else {
        return None;
    };
    if let RowSource::Inline(rows) = rows { Some(rows) } else { None }
}

pub fn word_header(definition: &Definition) -> Option<&Row> {
    word_rows(definition)?.first()
}

/// The heading of the column that declares the words.
pub fn word_heading(definition: &Definition) -> Option<&str> {
    let header = word_header(definition)?;
    cell_name(header.cells.get(word_column(definition, header))?)
}

/// Gives each word that the definition declares its final key.
pub fn settle_words(definition: &mut Definition) {
    let column = word_header(definition).map_or(0, |header| word_column(definition, header));
    let mut words: Vec<_> = match definition {
        Definition::Words(list) => {
            list.iter_mut().map(|word| (&mut word.name.text, word.spelling.as_deref())).collect()
        }
        Definition::Enum(RowSource::Inline(rows))
        | Definition::Ladder { rows: RowSource::Inline(rows), .. } => {
            let cells = rows.iter_mut().skip(1).filter_map(|row| row.cells.get_mut(column));
            cells.filter_map(key_and_spelling).collect()
        }
        _ => return,
    };
    settle_keys(&mut words);
}

fn key_and_spelling(cell: &mut Cell) -> Option<(&mut String, Option<&str>)> {
    let CellKind::Entries(entries) = &mut cell.kind else { return None };
    match &mut entries.first_mut()?.kind {
        ExprKind::Name(name) => Some((name, None)),
        ExprKind::Word(word) => Some((&mut word.key, Some(&word.spelling))),
        _ => None,
    }
}

/// The name in a cell, or the key of the word in it.
pub fn cell_name(cell: &Cell) -> Option<&str> {
    single_entry(cell).and_then(key_of)
}

/// How the author spelt the word in a cell, unless as a name in a rule file.
pub fn cell_spelling(cell: &Cell, sources: &Sources) -> Option<String> {
    match &single_entry(cell)?.kind {
        ExprKind::Word(word) => Some(word.spelling.clone()),
        ExprKind::Name(_) if sources.is_in_spreadsheet(cell.span) => {
            Some(tidy_spelling(sources.text(cell.span)))
        }
        _ => None,
    }
}

pub fn single_entry(cell: &Cell) -> Option<&Expr> {
    match &cell.read().kind {
        CellKind::Entries(entries) if entries.len() == 1 => entries.first(),
        _ => None,
    }
}

/// The error for a cell with the wrong content. `None` if it already has a parse error.
pub fn bad_cell(cell: &Cell, expected: &str, help: &str) -> Option<Diagnostic> {
    let label = match &cell.read().kind {
        CellKind::Missing(error) => return Some((**error).clone()),
        CellKind::Deferred(..) => return None,
        CellKind::Odds(_) => "these are odds, and the table's own keys here are not",
        CellKind::NotAllowed => "`-` stands only among a table's results",
        CellKind::Corner(..) => "`\\` stands only in a table's last key heading",
        CellKind::Entries(entries) => match &entries[..] {
            [Expr { kind: ExprKind::Error, .. }] => return None,
            [_] => "this is something else",
            _ => "only keys can list several",
        },
    };
    let message = format!("this cell should hold {expected}");
    Some(error("bad-cell", message, cell.span, label).help(help))
}

/// The keys of the words that the definition declares.
pub fn word_keys(definition: &Definition) -> Vec<&str> {
    if let Definition::Words(list) = definition {
        return list.iter().map(|word| &*word.name.text).collect();
    }
    word_cells(definition).filter_map(cell_name).collect()
}

/// As [`word_keys`], each with its spelling unless it is written as a name in a rule file.
pub fn spelt_words<'a>(
    definition: &'a Definition,
    sources: &Sources,
) -> Vec<(&'a str, Option<String>)> {
    if let Definition::Words(list) = definition {
        return list.iter().map(|word| (&*word.name.text, word.spelling.clone())).collect();
    }
    word_cells(definition)
        .filter_map(|x| Some((cell_name(x)?, cell_spelling(x, sources))))
        .collect()
}

fn word_cells(definition: &Definition) -> impl Iterator<Item = &Cell> {
    let column = word_header(definition).map_or(0, |header| word_column(definition, header));
    word_rows(definition).into_iter().flatten().skip(1).filter_map(move |row| row.cells.get(column))
}
