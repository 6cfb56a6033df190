//! Renders look-up tables, ladders, and enums with attributes.

use super::keys::{TableKey, resolve_row_order};
use super::writer::Writer;
use super::{NOT_ALLOWED, SheetCell, SheetRow, SheetTable, TableLayout};
use crate::check::{
    cell_name, cell_spelling, key_column, left_spine, name_of, path_of, word_column,
};
use crate::source::english::capitalise;
use crate::syntax::parse_whole_key;
use crate::syntax::tree::{self, CellKind, Definition, Expr, ExprKind, OddsKey, RowSource};
use crate::syntax::words::is_name;

/// A table whose keys are still structured, so that they can be compared.
#[derive(Clone)]
pub struct LookupTable {
    /// The headings of the key columns.
    pub headings: Vec<String>,
    /// In a grid, the variable whose values head the columns.
    pub column_variable: Option<String>,
    /// The headings of the results. Outside a grid only their text means anything.
    pub columns: Vec<TableKey>,
    /// Each row's keys, and a row that so far holds only its results.
    pub rows: Vec<(Vec<TableKey>, SheetRow)>,
}

impl<'a> Writer<'a> {
    /// Amendments are merged where that preserves the meaning, or else printed above the table.
    pub fn write_table(&mut self, rows: &'a RowSource, amendments: &'a [RowSource]) {
        let mut lookups = Vec::from_iter(self.build_lookup(rows));
        for amendment in amendments.iter().filter_map(|rows| self.build_lookup(rows)) {
            match lookups.first().and_then(|first| first.merge_amendment(&amendment)) {
                Some(amended) => lookups[0] = amended,
                None => lookups.insert(0, amendment),
            }
        }
        // Only after merging, which matches the headings by their parameters.
        if let (Some(own), Some((header, _))) = (lookups.last_mut(), split_header(rows)) {
            self.restore_typed_headings(own, header);
        }
        lookups.iter().for_each(|lookup| self.record_dashes(lookup));
        let count = lookups.len();
        for (position, lookup) in lookups.into_iter().enumerate() {
            let caption = match position {
                _ if count == 1 => "",
                0 => "Look here first",
                _ => "If nothing above fits",
            };
            let table = self.finish_table(lookup);
            self.block.tables.push(SheetTable { caption: caption.into(), ..table });
        }
        self.explain_odds(rows);
        // A result that the cells declare may be spelt as a dash too.
        let mut written = amendments.iter().chain([rows]).flat_map(all_cells);
        if !written.any(is_forbidden) {
            self.dashes.clear();
        }
        self.explain_dashes();
    }

    fn explain_dashes(&mut self) {
        if !self.dashes.is_empty() {
            self.add_remark(&format!("A dash ({NOT_ALLOWED}) means not allowed."));
        }
    }

    /// Heads the keys as they were typed, where the checker put a parameter in a heading's place.
    fn restore_typed_headings(&self, lookup: &mut LookupTable, header: &tree::Row) {
        let keys = header.cells.iter().filter_map(|cell| match (&cell.kind, entries(cell)) {
            (CellKind::Corner(down, _), _) => Some((cell, &**down)),
            (_, [key]) if self.starts_with_parameter(key) => Some((cell, key)),
            _ => None,
        });
        for ((cell, key), heading) in keys.zip(&mut lookup.headings) {
            let is_replaced = self.params.iter().any(|param| param.name.span == key.span);
            let Some(typed) = Some(self.typed(cell)).filter(|_| is_replaced) else { continue };
            let is_corner = matches!(cell.kind, CellKind::Corner(..));
            let halves = typed.split_once(['\\', '/']).filter(|_| is_corner);
            let (down, across) = halves.map_or((&*typed, ""), |(a, b)| (a.trim(), b.trim()));
            let is_as_printed = |text: &str| !text.is_empty() && !text.contains('_');
            // A corner may name the key along the top instead.
            let names_top = |top: &String| top.eq_ignore_ascii_case(down);
            if is_corner && lookup.column_variable.as_ref().is_some_and(names_top) {
                continue;
            }
            if is_as_printed(down) {
                *heading = capitalise(down);
            }
            if is_as_printed(across) {
                lookup.column_variable = Some(capitalise(across));
            }
        }
    }

    /// Says how a key of odds is read.
    fn explain_odds(&mut self, rows: &RowSource) {
        let Some((cell, worst)) = odds_cells(rows).min_by_key(|(_, odds)| odds.rank()) else {
            return;
        };
        self.add_remark("Round the odds down. A shift stops at either end of the table.");
        if !worst.is_open_below() {
            self.add_remark(&format!("Odds worse than {} are not allowed.", self.typed(cell)));
        }
    }

    fn typed(&self, cell: &tree::Cell) -> String {
        let text = self.modules.model.sources.text(cell.span);
        // The formatter puts spaces around what it takes for operators.
        text.replace("\"\"", "\"").replace(" - ", "-").replace(" / ", "/")
    }

    /// In a table of odds, which `is_printed` marks, a spreadsheet's figures stay as they were typed.
    fn key_cell(&mut self, cell: &'a tree::Cell, subject: &Expr, is_printed: bool) -> TableKey {
        if let CellKind::Odds(odds) = cell.kind {
            return TableKey::odds(self.typed(cell), odds);
        }
        let (mut key, sources) = (self.key(entries(cell), subject), self.modules.model.sources);
        let is_figure = parse_whole_key(sources.text(cell.span), cell.span).is_some();
        if is_printed && is_figure && sources.rule_file_span(cell.span) != cell.span {
            key.text = self.typed(cell);
        }
        key
    }

    fn build_lookup(&mut self, rows: &'a RowSource) -> Option<LookupTable> {
        let is_printed = odds_cells(rows).next().is_some();
        let (header, rows) = split_header(rows)?;
        let (mut keys, mut results, mut column_variable) = (Vec::new(), Vec::new(), None);
        for (position, cell) in header.cells.iter().enumerate() {
            match (&cell.kind, entries(cell)) {
                (CellKind::Corner(down, along), _) => {
                    keys.push((position, &**down));
                    column_variable = Some(&**along);
                }
                (_, [key]) if column_variable.is_none() && self.starts_with_parameter(key) => {
                    keys.push((position, key));
                }
                _ => results.push(position),
            }
        }
        let columns = results.iter().map(|&at| match column_variable {
            Some(subject) => Some(self.key_cell(&header.cells[at], subject, is_printed)),
            None => Some(TableKey::named(self.heading(entries(&header.cells[at]).first()?))),
        });
        let columns = columns.collect::<Option<_>>()?;
        let rows = rows.iter().map(|row| {
            let own = keys
                .iter()
                .map(|&(at, subject)| self.key_cell(&row.cells[at], subject, is_printed));
            let own = own.collect();
            let written = self.make_row(String::new(), Vec::new(), &row.doc);
            let cells = results.iter().map(|&at| self.render_cell(&row.cells[at], &written.doc));
            (own, SheetRow { cells: cells.collect(), ..written })
        });
        Some(LookupTable {
            rows: rows.collect(),
            headings: keys.iter().map(|(_, heading)| self.heading(heading)).collect(),
            column_variable: column_variable.map(|heading| self.heading(heading)),
            columns,
        })
    }

    fn finish_table(&mut self, lookup: LookupTable) -> SheetTable {
        let LookupTable { headings, column_variable, columns, rows } = lookup;
        let (mut keys, mut rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        for (keys, row) in keys.iter().zip(&mut rows) {
            let named = keys.iter().filter(|key| !key.is_anything());
            row.id = named.map(|key| &*key.text).collect::<Vec<_>>().join(" | ");
        }
        if resolve_row_order(&mut keys) {
            self.add_remark("Read from the top, and use the first row that fits.");
        }
        let mut columns: Vec<_> = columns.into_iter().map(|column| vec![column]).collect();
        if column_variable.is_some() && resolve_row_order(&mut columns) {
            self.add_remark("Read from the left, and use the first column that fits.");
        }
        for (keys, row) in keys.into_iter().zip(&mut rows) {
            row.cells.splice(..0, keys.into_iter().map(|key| SheetCell::new(key.text)));
        }
        let (keys, results) = (headings.len(), columns.into_iter().flatten().map(|key| key.text));
        let header = headings.into_iter().chain(results).map(SheetCell::new).collect();
        SheetTable { column_variable, header, key_count: keys, rows, ..SheetTable::default() }
    }

    /// A ladder, or an enum with attributes. Each row is identified by its word.
    pub fn write_word_table(&mut self, definition: &Definition, rows: &'a RowSource) {
        let Some((header, all)) = split_header(rows) else { return };
        let (numbers, words) = (key_column(definition, header), word_column(definition, header));
        let rest = (0..header.cells.len()).filter(|&at| Some(at) != numbers);
        let order: Vec<_> = numbers.into_iter().chain(rest).collect();
        let key_heading = numbers.and_then(|at| entries(&header.cells[at]).first());
        let rows = all.iter().map(|row| {
            let id = self.word_cell(&row.cells[words]);
            let written = self.make_row(id, Vec::new(), &row.doc);
            let cells = order.iter().map(|&at| match (&row.cells[at], key_heading) {
                (cell, Some(key)) if Some(at) == numbers => {
                    SheetCell::new(self.key(entries(cell), key).text)
                }
                (cell, _) if at == words => SheetCell::new(self.word_cell(cell)),
                (cell, _) => self
                    .typed_text(cell)
                    .map_or_else(|| self.render_cell(cell.read(), &written.doc), SheetCell::new),
            });
            SheetRow { cells: cells.collect(), ..written }
        });
        let rows = rows.collect();
        let headings = order.iter().map(|&at| &header.cells[at]);
        let header: Vec<_> = headings
            .map(|cell| self.typed_text(cell).unwrap_or_else(|| self.word_cell(cell)))
            .map(SheetCell::new)
            .collect();
        for (&at, heading) in order.iter().zip(&header) {
            if let Some(value) = all.iter().find_map(|row| stand_in(&row.cells[at])) {
                let value = self.text(value);
                self.add_remark(&format!("Where {} gives no value, use {value}.", heading.text));
            }
        }
        let table = SheetTable::new(TableLayout::Columns, header, rows);
        if all.iter().flat_map(|row| &row.cells).any(|x| matches!(x.kind, CellKind::NotAllowed)) {
            self.record_missing_cells(&table);
            self.explain_dashes();
        }
        self.block.tables.push(table);
    }

    /// A spreadsheet's cell as it was typed, unless that is a name such as `light_horse`.
    fn typed_text(&self, cell: &tree::Cell) -> Option<String> {
        let sources = self.modules.model.sources;
        let text = sources.text(cell.span);
        let is_code = || match entries(cell.read()) {
            [only] => name_of(only) == Some(text) && !text.contains(char::is_uppercase),
            _ => false,
        };
        let is_typed = sources.rule_file_span(cell.span) != cell.span && !is_code();
        is_typed.then(|| text.replace("\"\"", "\""))
    }

    fn word_cell(&mut self, cell: &'a tree::Cell) -> String {
        let spelling = cell_spelling(cell, self.modules.model.sources);
        let is_name = |text: &String| Some(&**text) == cell_name(cell) && is_name(text);
        spelling.filter(|text| !is_name(text)).map_or_else(
            || entries(cell).iter().map(|word| self.heading(word)).collect(),
            |text| capitalise(&text),
        )
    }

    fn starts_with_parameter(&self, heading: &Expr) -> bool {
        let start = left_spine(heading).last().and_then(name_of);
        start.is_some_and(|name| self.has_parameter(name))
    }

    /// `winner.mounted` is "Winner mounted".
    fn heading(&mut self, heading: &'a Expr) -> String {
        if let ExprKind::Binary(subject, tree::BinaryOperator::Compare(how), with) = &heading.kind {
            return format!(
                "{}: {}?",
                self.heading(subject),
                self.relation(*how, with, Some(subject))
            );
        }
        // Rendered even when unused, to record the enums that the heading depends on.
        let rendered = self.text(heading);
        match path_of(heading) {
            Some(path) if path.len() == 1 || !matches!(path[0], "us" | "them") => {
                self.lexicon.to_label(&path.join("_"))
            }
            _ => capitalise(&rendered),
        }
    }

    /// `doc` is its row's.
    fn render_cell(&mut self, cell: &'a tree::Cell, doc: &str) -> SheetCell {
        match entries(cell) {
            // Figures such as `2/1`, which all have the span of their cell.
            [Expr { kind: ExprKind::Record(fields), .. }]
                if fields.iter().all(|(_, x)| x.span == cell.span) =>
            {
                let names: Vec<_> =
                    fields.iter().map(|(name, _)| self.lexicon.to_words(&name.text)).collect();
                self.add_remark(&format!("The figures are {}.", names.join(" / ")));
                SheetCell::new(self.typed(cell))
            }
            [Expr { kind: ExprKind::List(items), .. }]
                if items.first().is_some_and(|x| x.span == cell.span) =>
            {
                SheetCell::new(self.typed(cell))
            }
            [value] if let Some(spelling) = self.spelling_of(value) => {
                SheetCell::new(capitalise(spelling))
            }
            [Expr { kind: ExprKind::Fail(_), .. }] => SheetCell::new(NOT_ALLOWED),
            [value] => SheetCell::new(match self.if_plain(|writer| Some(writer.text(value))) {
                Some(text) => capitalise(&text),
                None => capitalise(&self.defer_to(doc, "special")),
            }),
            _ => SheetCell::new(NOT_ALLOWED),
        }
    }
}

fn is_forbidden(cell: &tree::Cell) -> bool {
    matches!(cell.kind, CellKind::NotAllowed | CellKind::Missing(_))
        || matches!(entries(cell), [Expr { kind: ExprKind::Fail(_), .. }])
}

pub fn all_cells(rows: &RowSource) -> impl Iterator<Item = &tree::Cell> {
    let rows = if let RowSource::Inline(rows) = rows { &rows[..] } else { &[] };
    rows.iter().flat_map(|row| &row.cells)
}

fn odds_cells(rows: &RowSource) -> impl Iterator<Item = (&tree::Cell, OddsKey)> {
    all_cells(rows).filter_map(|cell| match cell.kind {
        CellKind::Odds(odds) => Some((cell, odds)),
        _ => None,
    })
}

/// What the block after `from` puts in place of this cell, if it is missing.
fn stand_in(cell: &tree::Cell) -> Option<&Expr> {
    entries(cell.read()).first().filter(|value| value.span.file != cell.span.file)
}

fn split_header(rows: &RowSource) -> Option<(&tree::Row, &[tree::Row])> {
    let RowSource::Inline(rows) = rows else { return None };
    rows.split_first()
}

fn entries(cell: &tree::Cell) -> &[Expr] {
    if let CellKind::Entries(entries) = &cell.kind { entries } else { &[] }
}
