//! Rewrites tables and ladders from the way that rulebooks print them to the way that wgr spells them.
//!
//! It runs on the AST once spreadsheets are inlined, and reads each cell's text by its span.
//! [`header`] names the keys, [`keys`] reads their cells, [`results`] and [`words`] the rest. An enum
//! that the cells declare and a table's `shift` join the AST as if they had been written.
//!
//! Invariant: it rewrites only what would otherwise be an error, or reports what would be misread.

mod header;
mod keys;
mod results;
mod scope;
mod words;

use std::cell::OnceCell;

use super::ast_queries::{key_of, leading_name, names_in};
use super::house_rules::Rulebook;
use super::rows::single_entry;
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::tree::{
    Amendment, Cell, CellKind, Definition, Expr, ExprKind, Field, Item, ItemKind, Name, Row,
    RowSource, Type,
};
use scope::Scope;
use words::{CellEnum, unread_result};

/// The parameter that moves a key of odds by whole columns.
pub const SHIFT: &str = "shift";

/// A header and the rows that match its width, with the definition that they belong to.
struct PrintedTable<'a> {
    name: &'a Name,
    params: &'a [Field],
    result: Option<&'a Type>,
    rows: Vec<Row>,
    is_spreadsheet: bool,
    is_amendment: bool,
    /// The end of the parameter list, where a result type may be added.
    signature_end: Option<Span>,
    scope: &'a Scope<'a>,
    sources: &'a Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
    enums: &'a mut Vec<CellEnum>,
}

/// `base` is what the file extends, and `loaded` includes all that it uses.
pub fn rewrite(
    items: &mut Vec<Item>,
    (base, loaded): (Option<&Rulebook>, &[&Rulebook]),
    sources: &Sources,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let (mut enums, types) = (Vec::new(), &scope::type_positions(items));
    // Ladders go first, since tables may use their words.
    for wants_ladders in [true, false] {
        let mut known = OnceCell::new();
        for position in 0..items.len() {
            let scope = Scope { items, types, base, loaded, known: &known };
            let (name, is_ladder) = match scope.definition_of(&items[position]) {
                Some((name, Definition::Ladder { .. })) => (name.clone(), true),
                Some((name, Definition::Table { .. })) => (name.clone(), false),
                _ => continue,
            };
            let rows = inline_rows(&mut items[position]).filter(|_| is_ladder == wants_ladders);
            let Some(rows) = rows.filter(|rows| !rows[0].cells.is_empty()) else { continue };
            let width = rows[0].cells.len();
            let (rows, malformed): (Vec<_>, Vec<_>) =
                std::mem::take(rows).into_iter().partition(|row| row.cells.len() == width);
            let scope = Scope { items, types, base, loaded, known: &known };
            let mut table = PrintedTable::new(
                (&name, &items[position]),
                rows,
                &scope,
                sources,
                diagnostics,
                &mut enums,
            );
            if is_ladder {
                table.rewrite_ladder()
            } else {
                table.rewrite_table()
            }
            let mut rows = table.rows;
            let takes_shift = has_odds(&rows) && !mentions_shift(&rows);
            rows.extend(malformed);
            inline_rows(&mut items[position])
                .into_iter()
                .for_each(|own| std::mem::swap(own, &mut rows));
            if is_ladder {
                // It was gathered without this ladder's words.
                known.take();
            }
            if takes_shift {
                add_shift(&mut items[position]);
            }
        }
    }
    let scope = Scope { items, types, base, loaded, known: &OnceCell::new() };
    let stand_ins: Vec<_> =
        items.iter().filter_map(|item| unread_result(item, &scope, &enums)).collect();
    items.extend(stand_ins);
    items.extend(enums.into_iter().filter_map(CellEnum::into_item));
}

impl<'a> PrintedTable<'a> {
    fn new(
        (name, item): (&'a Name, &'a Item),
        rows: Vec<Row>,
        scope: &'a Scope<'a>,
        sources: &'a Sources,
        diagnostics: &'a mut Vec<Diagnostic>,
        enums: &'a mut Vec<CellEnum>,
    ) -> Self {
        let is_amendment = matches!(item.kind, ItemKind::Amend { .. });
        let definition = scope.definition_of(item).map(|(_, definition)| definition);
        let params = definition.and_then(Definition::parameters).unwrap_or_default();
        let is_new = matches!(item.kind, ItemKind::Define { is_override: false, .. });
        let result = [definition, scope.inherited_callable(&name.text).filter(|_| !is_new)]
            .into_iter()
            .find_map(|x| match x? {
                Definition::Table { result, .. } | Definition::Rule { result, .. } => {
                    result.as_ref()
                }
                _ => None,
            });
        let signature_end = params.last().filter(|_| !is_amendment).and_then(|last| {
            let rest = Span { start: last.span.end, ..item.span };
            let end = rest.start + sources.text(rest).find(')')? as u32 + 1;
            Some(Span { start: end, end, ..rest })
        });
        let is_spreadsheet = rows[0].span.file != item.span.file;
        Self {
            name,
            params,
            result,
            rows,
            is_spreadsheet,
            is_amendment,
            signature_end,
            scope,
            sources,
            diagnostics,
            enums,
        }
    }

    fn rewrite_ladder(&mut self) {
        if self.is_spreadsheet && self.params.len() == 1 {
            self.supply_header();
            self.name_key_columns();
            self.drop_ladder_notes();
            self.read_keys(false);
            self.read_rungs();
            self.read_rung_figures();
        }
    }

    fn rewrite_table(&mut self) {
        self.supply_header();
        self.name_corner();
        self.name_key_columns();
        self.drop_notes();
        self.read_keys(true);
        self.read_results();
    }

    fn text(&self, cell: &Cell) -> &'a str {
        self.sources.text(cell.span)
    }

    fn header(&self) -> &[Cell] {
        &self.rows[0].cells
    }

    /// The cells under a heading.
    fn column(&self, at: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.rows[1..].iter().map(move |row| &row.cells[at])
    }

    /// Whether the block after a ladder's `from` says how to read the column.
    fn is_declared(&self, at: usize) -> bool {
        self.column(at).any(|cell| cell.deferred_column().is_some())
    }

    fn corner(&self) -> Option<usize> {
        self.header().iter().position(|cell| matches!(cell.kind, CellKind::Corner(..)))
    }

    /// The parameter that a key's heading starts with.
    fn parameter_of(&self, heading: &Expr) -> Option<&'a Field> {
        let start = leading_name(heading)?;
        self.params.iter().find(|param| param.name.text == start)
    }

    fn is_key_heading(&self, cell: &Cell) -> bool {
        single_entry(cell).is_some_and(|heading| self.parameter_of(heading).is_some())
    }

    fn result_columns(&self) -> Vec<usize> {
        let all = 0..self.header().len();
        match self.corner() {
            Some(corner) => all.skip(corner + 1).collect(),
            None => all.filter(|&at| !self.is_key_heading(&self.header()[at])).collect(),
        }
    }

    /// Whether the name means nothing in the rules.
    fn is_unknown(&self, name: &str) -> bool {
        self.params.iter().all(|param| param.name.text != name) && !self.scope.knows(name)
    }

    /// Whether the cell holds no value: it is blank, prose, or a word that is declared nowhere.
    fn is_text(&self, cell: &Cell) -> bool {
        match &cell.read().kind {
            CellKind::Missing(_) => true,
            CellKind::Entries(entries) => {
                entries.iter().any(|entry| key_of(entry).is_some_and(|x| self.is_unknown(x)))
            }
            _ => false,
        }
    }
}

/// Whether the rows use `shift` as a name, so that it cannot also move their odds.
pub fn mentions_shift(rows: &[Row]) -> bool {
    rows.iter().flat_map(|row| &row.cells).any(|cell| match &cell.kind {
        CellKind::Entries(entries) => names_in(entries).contains(&SHIFT),
        CellKind::Corner(down, across) => names_in([&**down, across]).contains(&SHIFT),
        _ => false,
    })
}

fn has_odds(rows: &[Row]) -> bool {
    rows.iter().flat_map(|row| &row.cells).any(|cell| matches!(cell.kind, CellKind::Odds(_)))
}

/// Adds `shift = 0`, unless the author has declared it.
fn add_shift(item: &mut Item) {
    if let ItemKind::Define { definition: Definition::Table { params, .. }, .. } = &mut item.kind
        && let Some(last) = params.last()
        && params.iter().all(|param| param.name.text != SHIFT)
    {
        let span = Span { start: last.span.end, ..last.span };
        let default = Some(Expr { kind: ExprKind::Int(0), span });
        params.push(Field {
            name: Name { text: SHIFT.into(), span },
            ty: None,
            default,
            doc: Vec::new(),
            span,
        });
    }
}

fn inline_rows(item: &mut Item) -> Option<&mut Vec<Row>> {
    match &mut item.kind {
        ItemKind::Amend { amendment: Amendment::Rows(RowSource::Inline(rows)), .. }
        | ItemKind::Define {
            definition:
                Definition::Ladder { rows: RowSource::Inline(rows), .. }
                | Definition::Table { rows: RowSource::Inline(rows), .. },
            ..
        } => Some(rows),
        _ => None,
    }
}

fn set_entry(cell: &mut Cell, kind: ExprKind) {
    cell.kind = CellKind::Entries(vec![Expr { kind, span: cell.span }]);
}
