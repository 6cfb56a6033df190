//! Amends an enum or a ladder, whose rows are keyed by word and columns by heading.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::RulebookBuilder;
use crate::check::messages::{duplicate, error, format_list, with_suggestion};
use crate::check::rows::{TableRows, bad_cell, cell_name, key_column, word_column};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::tree::{
    Cell, CellKind, DeferredColumn, Definition, EnumWord, Expr, ExprKind, Name, Row, RowSource,
    Word,
};
use crate::syntax::words::{fold_apostrophes, word_source};

/// The rows of an enum or a ladder, being amended.
struct EnumGrid<'g> {
    owner: &'g Name,
    header: Row,
    /// One slot per base row, holding it or its replacements; then one per new word.
    slots: Vec<Vec<Row>>,
    /// The slots of each word.
    words: FxHashMap<String, Vec<usize>>,
    word_column: usize,
    /// A ladder's column of numbers.
    key_column: Option<usize>,
    /// For each column, its source if that is a spreadsheet.
    sheet_columns: Vec<Option<Arc<DeferredColumn>>>,
}

/// For each of the grid's columns, new ones included, its position in the amendment.
type ColumnMap = Vec<Option<usize>>;

impl RulebookBuilder<'_> {
    /// `amend Cover { wood }`
    pub(super) fn add_words(
        &mut self,
        owner: &Name,
        definition: &mut Definition,
        new: &[EnumWord],
    ) -> Option<()> {
        if let Definition::Words(words) = definition {
            let existing = || words.iter().map(|word| (&*word.name.text, word.name.span));
            new.iter()
                .for_each(|word| self.warn_if_typo(&word.name.text, word.name.span, existing()));
            words.extend_from_slice(new);
            return Some(());
        }
        let Definition::Enum(RowSource::Inline(rows)) = definition else { return None };
        let header = Row { cells: vec![rows[0].cells.first()?.clone()], ..rows[0].clone() };
        for EnumWord { name, .. } in new {
            let mut existing = rows[1..].iter().filter_map(|row| row.cells.first());
            if let Some(first) = existing.find(|cell| cell_name(cell) == Some(&name.text)) {
                self.diagnostics.push(duplicate("word", &name.text, name.span, first.span));
            }
        }
        self.amend_words(owner, definition, &words_to_rows(header, new))
    }

    pub(super) fn amend_words(
        &mut self,
        owner: &Name,
        definition: &mut Definition,
        amendment: &RowSource,
    ) -> Option<()> {
        let table = TableRows::from_ast(amendment, &mut self.diagnostics)?;
        let mut grid = EnumGrid::new(owner, definition, table.header)?;
        let inherited = grid.header.cells.len();
        let columns = self.match_columns(&mut grid, &table)?;
        let mut seen_words = FxHashMap::default();
        for row in &table.rows {
            self.amend_row(&mut grid, row, &columns, &mut seen_words);
        }
        if grid.header.cells.len() > inherited {
            grid.fill_new_columns();
            self.require_full_columns(&grid, inherited)?;
        }
        let rows = std::iter::once(grid.header).chain(grid.slots.into_iter().flatten()).collect();
        match definition {
            Definition::Ladder { rows: old, .. } => *old = RowSource::Inline(rows),
            _ => *definition = Definition::Enum(RowSource::Inline(rows)),
        }
        table.is_complete.then_some(())
    }

    fn match_columns(&mut self, grid: &mut EnumGrid, table: &TableRows) -> Option<ColumnMap> {
        let inherited = grid.header.cells.clone();
        let names = || inherited.iter().filter_map(cell_name);
        let mut columns = vec![None; inherited.len()];
        for (position, heading) in table.header.cells.iter().enumerate() {
            let Some(name) = cell_name(heading) else {
                let help = "Head the column with a single name, as the base does.";
                return self.reject(bad_cell(heading, "the column's name", help)?);
            };
            match grid.header.cells.iter().position(|existing| cell_name(existing) == Some(name)) {
                Some(column) => {
                    if let Some(first) = columns[column].replace(position) {
                        let first = table.header.cells[first].span;
                        return self.reject(duplicate("column", name, heading.span, first));
                    }
                }
                None if self.likely_typo_of(name, names()).is_some() => {
                    return self.reject_unknown_column(grid.owner, heading, &inherited, None);
                }
                None => {
                    grid.header.cells.push(heading.clone());
                    grid.sheet_columns.push(sheet_column(table, position));
                    columns.push(Some(position));
                }
            }
        }
        if columns[grid.word_column].is_none() {
            let words = &inherited[grid.word_column];
            let name = cell_name(words)?;
            let message = format!("these rows need a column headed `{name}`");
            let diagnostic = error("missing-column", message, table.header.span, "in this header")
                .label(words.span, "this holds the words, by which rows are known");
            return self.reject(diagnostic.help(format!("Head the column of words `{name}`.")));
        }
        Some(columns)
    }

    /// `seen_words` holds the words in earlier rows of this amendment.
    fn amend_row<'r>(
        &mut self,
        grid: &mut EnumGrid,
        row: &'r Row,
        columns: &[Option<usize>],
        seen_words: &mut FxHashMap<&'r str, Span>,
    ) -> Option<()> {
        let new_cell = |column: usize| Some(&row.cells[columns[column]?]);
        let cell = new_cell(grid.word_column)?;
        let Some(word) = cell_name(cell) else {
            return self.reject(bad_cell(cell, "a word", "Give each word a row of its own.")?);
        };
        let changes_key = grid.key_column.and_then(new_cell).is_some();
        let earlier = seen_words.insert(word, cell.span);
        if let Some(first) = earlier.filter(|_| !changes_key) {
            return self.reject(duplicate("word", word, cell.span, first));
        }
        let overlay = |old: &Row| {
            // A spreadsheet's empty cell changes nothing.
            let is_given = |cell: &&Cell| !cell.span.range().is_empty();
            let cells = (0..columns.len()).map(|at| {
                new_cell(at).filter(is_given).or(old.cells.get(at)).or(new_cell(at)).cloned()
            });
            let doc = if row.doc.is_empty() { &old.doc } else { &row.doc };
            Some(Row { cells: cells.collect::<Option<_>>()?, doc: doc.clone(), span: row.span })
        };
        let Some(slots) = grid.words.get(word) else {
            let mut is_typo =
                || self.likely_typo_of(word, grid.known_words().map(|x| x.0)).is_some();
            let filled = || {
                let cells = (0..columns.len())
                    .map(|at| new_cell(at).cloned().or_else(|| grid.absent_cell(at, cell)));
                Some(Row { cells: cells.collect::<Option<_>>()?, ..row.clone() })
                    .filter(|_| !is_typo())
            };
            let Some(new) = overlay(&Row { cells: Vec::new(), ..row.clone() }).or_else(filled)
            else {
                return self.reject_unknown_word(grid, word, cell.span, columns);
            };
            self.warn_if_typo(word, cell.span, grid.known_words());
            grid.words.insert(word.into(), vec![grid.slots.len()]);
            grid.slots.push(vec![new]);
            return Some(());
        };
        if changes_key {
            let rung = overlay(grid.slots[slots[0]].first()?)?;
            if earlier.is_none() {
                slots.iter().for_each(|&slot| grid.slots[slot].clear());
            }
            grid.slots[slots[0]].push(rung);
        } else {
            for &slot in slots {
                grid.slots[slot] = grid.slots[slot].iter().filter_map(overlay).collect();
            }
        }
        Some(())
    }

    /// A column that the base lacks has to be given for every word.
    fn require_full_columns(&mut self, grid: &EnumGrid, inherited: usize) -> Option<()> {
        let short = grid.slots.iter().flatten().filter(|row| row.cells.len() == inherited);
        let mut seen = FxHashSet::default();
        let words = short.filter_map(|row| cell_name(&row.cells[grid.word_column]));
        let words: Vec<_> = words.filter(|word| seen.insert(*word)).collect();
        if words.is_empty() {
            return Some(());
        }
        let (existing, new) = grid.header.cells.split_at(inherited);
        self.reject_unknown_column(grid.owner, &new[0], existing, Some(format_list(words, "and")))
    }

    fn reject_unknown_column<T>(
        &mut self,
        owner: &Name,
        heading: &Cell,
        existing: &[Cell],
        missing: Option<String>,
    ) -> Option<T> {
        let (name, names) = (cell_name(heading)?, || existing.iter().filter_map(cell_name));
        let suggestion = self.suggest(name, names());
        let near =
            existing.iter().find(|cell| suggestion.is_some() && cell_name(cell) == suggestion);
        let message = format!("`{}` has no column `{name}`", owner.text);
        let diagnostic = error("not-in-base", message, heading.span, "not one of its columns");
        let diagnostic = match near {
            Some(near) => diagnostic.label(near.span, "it has this"),
            None => diagnostic.label(owner.span, "declared here"),
        };
        self.reject(with_suggestion(diagnostic, heading.span, suggestion, || {
            let (all, missing) = (format_list(names(), "and"), missing.unwrap_or_default());
            format!("It has {all}. A new column needs a row for every word: add {missing}.")
        }))
    }

    /// Rejects a word that the base lacks, in a row with too few columns to add it.
    fn reject_unknown_word(
        &mut self,
        grid: &EnumGrid,
        word: &str,
        span: Span,
        columns: &[Option<usize>],
    ) -> Option<()> {
        let headings = grid.header.cells.iter().zip(columns).filter(|(_, given)| given.is_none());
        let missing = format_list(headings.filter_map(|(heading, _)| cell_name(heading)), "and");
        let suggestion = self.suggest(word, grid.known_words().map(|(existing, _)| existing));
        let near = grid.known_words().find(|(existing, _)| Some(*existing) == suggestion);
        let diagnostic = match near {
            Some((_, near)) => {
                let message = format!("`{}` has no word `{word}`", grid.owner.text);
                error("not-in-base", message, span, "not one of its words")
                    .label(near, "it has this")
                    .note(format!("A word that really is new needs {missing} too."))
            }
            None => {
                let message = format!("the new word `{word}` needs {missing}");
                error("missing-column", message, span, "the base has no row to take that from")
                    .label(grid.header.span, "a new word needs every column")
            }
        };
        let help = || "Give it a row under the same header as the base's.";
        self.reject(with_suggestion(diagnostic, span, suggestion, help))
    }

    fn warn_if_typo<'k>(
        &mut self,
        word: &str,
        span: Span,
        mut existing: impl Iterator<Item = (&'k str, Span)> + Clone,
    ) {
        let inherited = existing.clone().filter(|(_, word_span)| word_span.file != span.file);
        let spelling = |at: Span| fold_apostrophes(self.sources.text(at).trim_matches('"'));
        if word.contains(['\'', '’'])
            && let Some((key, twin)) = inherited.clone().find(|x| spelling(x.1) == spelling(span))
        {
            let fix = Fix::replace(span, word_source(key));
            let warning =
                Diagnostic::warning("near-word", format!("`{word}` is added as a new word"))
                    .label(span, "this has one kind of apostrophe")
                    .label(twin, "the base has the other");
            return self
                .diagnostics
                .push(warning.help(help!("For the base's word, write {}.", fix)));
        }
        let suggestion = self.likely_typo_of(word, inherited.map(|(existing, _)| existing));
        let Some((_, near)) = existing.find(|(known, _)| Some(*known) == suggestion) else {
            return;
        };
        let warning = Diagnostic::warning("near-word", format!("`{word}` is added as a new word"))
            .label(span, "nothing else in this file names it")
            .label(near, "the base has this")
            .note("If it really is new, name it in a test or a comment.");
        self.diagnostics.push(with_suggestion(warning, span, suggestion, String::new));
    }
}

impl<'g> EnumGrid<'g> {
    /// `None` if the base's rows have an error. A plain list of words takes its heading from the
    /// amendment's `header`.
    fn new(owner: &'g Name, definition: &Definition, header: &Row) -> Option<Self> {
        let rows = match definition {
            Definition::Words(words) => {
                &words_to_rows(Row { cells: header.cells[..1].into(), ..header.clone() }, words)
            }
            Definition::Enum(rows) | Definition::Ladder { rows, .. } => rows,
            _ => return None,
        };
        let table = TableRows::from_ast(rows, &mut Vec::new()).filter(|table| table.is_complete)?;
        let column = word_column(definition, table.header);
        let mut words = FxHashMap::<_, Vec<_>>::default();
        for (slot, row) in table.rows.iter().enumerate() {
            words.entry(cell_name(row.cells.get(column)?)?.into()).or_default().push(slot);
        }
        Some(Self {
            owner,
            header: table.header.clone(),
            slots: table.rows.iter().map(|&row| vec![row.clone()]).collect(),
            words,
            word_column: column,
            key_column: key_column(definition, table.header),
            sheet_columns: (0..table.header.cells.len())
                .map(|at| sheet_column(&table, at))
                .collect(),
        })
    }

    /// `None` unless the column comes from a spreadsheet.
    fn absent_cell(&self, column: usize, name: &Cell) -> Option<Cell> {
        absent_cell(self.sheet_columns.get(column)?.as_ref()?, &self.header.cells[column], name)
    }

    /// Lengthens the rows that a spreadsheet's new columns leave out.
    fn fill_new_columns(&mut self) {
        let mut slots = std::mem::take(&mut self.slots);
        for row in slots.iter_mut().flatten() {
            let absent = (row.cells.len()..self.header.cells.len())
                .map(|column| self.absent_cell(column, &row.cells[self.word_column]));
            row.cells.extend(absent.collect::<Option<Vec<_>>>().into_iter().flatten());
        }
        self.slots = slots;
    }

    fn known_words(&self) -> impl Iterator<Item = (&str, Span)> + Clone {
        let cells = self.slots.iter().flatten().map(|row| &row.cells[self.word_column]);
        cells.filter_map(|cell| Some((cell_name(cell)?, cell.span)))
    }
}

/// The cell of the word in `name` for a spreadsheet's column that its own rows lack: the column's
/// stand-in, or a missing cell.
pub(super) fn absent_cell(sheet: &DeferredColumn, heading: &Cell, name: &Cell) -> Option<Cell> {
    let span = Span { start: name.span.end, ..name.span };
    let kind = match sheet.declaration.as_ref().and_then(|field| field.default.clone()) {
        Some(stand_in) => CellKind::Entries(vec![stand_in]),
        None => {
            let message = format!("`{}` has no `{}`", cell_name(name)?, cell_name(heading)?);
            let missing = error("missing-cell", message, name.span, "its row lacks the column")
                .label(heading.span, "the column is here");
            CellKind::Missing(missing.help("Give it a cell under that heading.").into())
        }
    };
    Some(Cell { kind, span })
}

fn sheet_column(table: &TableRows, column: usize) -> Option<Arc<DeferredColumn>> {
    table.rows.iter().find_map(|row| match &row.cells[column].kind {
        CellKind::Deferred(sheet, _) => Some(sheet.clone()),
        _ => None,
    })
}

/// A list of words, as a single column.
pub(super) fn words_to_rows(header: Row, words: &[EnumWord]) -> RowSource {
    let rows = words.iter().map(|EnumWord { name: Name { text, span }, spelling, doc }| {
        let kind = match spelling.clone() {
            Some(spelling) => ExprKind::Word(Box::new(Word { key: text.clone(), spelling })),
            None => ExprKind::Name(text.clone()),
        };
        let entry = Expr { kind, span: *span };
        let cell = Cell { kind: CellKind::Entries(vec![entry]), span: *span };
        Row { cells: vec![cell], doc: doc.clone(), span: *span }
    });
    RowSource::Inline(std::iter::once(header).chain(rows).collect())
}
