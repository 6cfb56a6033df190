//! Reads the cells of each key: as odds if all of them are, or else as printed ranges.

use rustc_hash::FxHashSet;

use super::{PrintedTable, set_entry};
use crate::check::ast_queries::name_of;
use crate::check::messages::error;
use crate::check::rows::single_entry;
use crate::source::{Fix, help};
use crate::syntax::tree::ComparisonOperator::{AtLeast, AtMost, Greater};
use crate::syntax::tree::{
    BinaryOperator, Cell, CellKind, Definition, ExprKind, Field, RowSource, TypeKind,
};
use crate::syntax::{DashedPair, OddsNotation, PrintedOdds, is_half_open, parse_whole_key};

/// A cell's row and column.
pub type Coordinates = (usize, usize);

/// What a key's cells look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyKind {
    Odds,
    Numbers,
    Words,
}

impl KeyKind {
    pub fn suits(self, param: &Field) -> bool {
        match (self, kind_of_parameter(param)) {
            (Self::Numbers, Self::Odds) => true,
            (_, own) => self == own,
        }
    }
}

/// `Odds` if it takes fractions.
fn kind_of_parameter(param: &Field) -> KeyKind {
    match (param.ty.as_ref().map(|ty| &ty.kind), param.default.as_ref().map(|x| &x.kind)) {
        (Some(TypeKind::Named(path)), _) if path[0].text == "Number" => KeyKind::Odds,
        (Some(TypeKind::Named(path)), _) if path[0].text == "Int" => KeyKind::Numbers,
        (Some(TypeKind::Range(..) | TypeKind::D66), _) | (None, Some(ExprKind::Int(_))) => {
            KeyKind::Numbers
        }
        (None, Some(ExprKind::Number(_))) => KeyKind::Odds,
        _ => KeyKind::Words,
    }
}

impl PrintedTable<'_> {
    pub(super) fn kind_of_cell(&self, cell: &Cell) -> KeyKind {
        let text = self.text(cell);
        let is_range = parse_whole_key(text, cell.span).is_some();
        match (PrintedOdds::parse(text), single_entry(cell).map(|entry| &entry.kind)) {
            (Some(odds), _) if !is_range || odds.figures[0] > odds.figures[1] => KeyKind::Odds,
            _ if is_range => KeyKind::Numbers,
            (
                _,
                Some(
                    ExprKind::Number(_)
                    | ExprKind::Range(..)
                    | ExprKind::OrMore(_)
                    | ExprKind::ComparisonPattern(..),
                ),
            ) => KeyKind::Numbers,
            _ => KeyKind::Words,
        }
    }

    /// The most particular kind among the cells.
    pub(super) fn kind_of_cells<'c>(&self, cells: impl Iterator<Item = &'c Cell>) -> KeyKind {
        cells
            .map(|cell| self.kind_of_cell(cell))
            .min_by_key(|&kind| kind as u8)
            .unwrap_or(KeyKind::Words)
    }

    pub(super) fn cell(&self, (row, column): Coordinates) -> &Cell {
        &self.rows[row].cells[column]
    }

    /// Marks cells whose mistake has been reported.
    pub(super) fn poison(&mut self, cells: impl IntoIterator<Item = Coordinates>) {
        for (row, column) in cells {
            set_entry(&mut self.rows[row].cells[column], ExprKind::Error);
        }
    }

    pub(super) fn read_keys(&mut self, may_be_odds: bool) {
        let (results, mut keys) = (self.result_columns(), Vec::new());
        for (at, cell) in self.header().iter().enumerate().filter(|(at, _)| !results.contains(at)) {
            let under: Vec<_> = (1..self.rows.len()).map(|row| (row, at)).collect();
            if let CellKind::Corner(down, across) = &cell.kind {
                keys.push(((**down).clone(), under));
                keys.push(((**across).clone(), results.iter().map(|&at| (0, at)).collect()));
            } else {
                keys.extend(single_entry(cell).map(|heading| (heading.clone(), under)));
            }
        }
        for (heading, cells) in keys {
            let param = name_of(&heading).and_then(|_| self.parameter_of(&heading));
            let takes_fractions = param.map(kind_of_parameter) == Some(KeyKind::Odds)
                || matches!(heading.kind, ExprKind::Binary(_, BinaryOperator::Divide, _));
            let are_odds = may_be_odds && self.read_odds(&cells, takes_fractions);
            if !are_odds && self.is_printed() {
                self.read_ranges(&cells, param, takes_fractions);
            }
        }
    }

    /// Marks the cells as odds, or reports that they may be. Returns whether it did either.
    fn read_odds(&mut self, cells: &[Coordinates], takes_fractions: bool) -> bool {
        let parse = |&at: &Coordinates| {
            let odds = PrintedOdds::parse(self.text(self.cell(at)))?;
            (takes_fractions || odds.notation == OddsNotation::Colon).then_some((at, odds))
        };
        if !self.is_amendment && cells.first().and_then(parse).is_none() {
            return false;
        }
        let found: Vec<_> = cells.iter().filter_map(parse).collect();
        let is_scale = match self.is_amendment {
            true => self.amends_odds(),
            false => found.len() == cells.len() && forms_scale(&found),
        };
        if !is_scale {
            return false;
        }
        if !self.is_amendment && may_be_ranges(&found) {
            self.report_ranges_or_odds(&found);
            return true;
        }
        for ((row, column), odds) in found {
            self.rows[row].cells[column].kind = CellKind::Odds(odds.key);
        }
        true
    }

    fn amends_odds(&self) -> bool {
        matches!(self.scope.inherited_callable(&self.name.text),
            Some(Definition::Table { rows: RowSource::Inline(rows), .. }) if super::has_odds(rows))
    }

    fn report_ranges_or_odds(&mut self, found: &[(Coordinates, PrintedOdds)]) {
        let mut closed = found.iter().filter(|(_, odds)| odds.key.open_end.is_none());
        let as_odds = |(at, odds): &(Coordinates, PrintedOdds)| {
            Fix::replace(self.cell(*at).span, format!("{}:{}", odds.figures[0], odds.figures[1]))
        };
        let Some(first) = closed.next() else { return };
        let mut fix = closed.map(as_odds).fold(as_odds(first), Fix::and);
        fix.spellings.truncate(1);
        let (cell, [low, high]) = (self.cell(first.0), first.1.figures);
        let message = format!("`{}` can be read in more than one way", self.text(cell));
        let help = help!(
            "For odds write {}, and the others likewise. A range is `{low}..{high}`.",
            fix.only_if(!self.is_spreadsheet)
        );
        self.diagnostics
            .push(error("unclear-dash", message, cell.span, "a range, or odds?").help(help));
        self.poison(found.iter().map(|&(at, _)| at));
    }

    /// Reads the keys that are not wgr's own syntax: `96-00`, `7 or higher`, `0-12"`.
    fn read_ranges(&mut self, cells: &[Coordinates], param: Option<&Field>, takes_fractions: bool) {
        let excludes_zero = matches!(param.and_then(|x| x.ty.as_ref()).map(|ty| &ty.kind),
            Some(TypeKind::Range(Some(low), _)) if matches!(low.kind, ExprKind::Int(1..)));
        let takes_words =
            param.is_some_and(|x| x.ty.is_some() && kind_of_parameter(x) == KeyKind::Words);
        let is_whole = param.map(kind_of_parameter) == Some(KeyKind::Numbers);
        let mut units = Vec::new();
        for (position, &(row, at)) in cells.iter().enumerate() {
            let (cell, text) = (self.cell((row, at)), self.text(self.cell((row, at))));
            let entry = single_entry(cell);
            let is_foreign = self.is_text(cell)
                || entry
                    .is_some_and(|x| matches!(x.kind, ExprKind::Binary(_, BinaryOperator::Or, _)))
                || !takes_fractions
                    && entry.and_then(DashedPair::new).is_some_and(|x| x.to_range().is_none());
            if takes_words && self.can_only_be_word(cell) {
                let word = ExprKind::word(&self.spelling(cell));
                set_entry(&mut self.rows[row].cells[at], word);
            } else if text == "00" && excludes_zero {
                set_entry(&mut self.rows[row].cells[at], ExprKind::Int(100));
            } else if is_foreign && let Some((entries, unit)) = parse_whole_key(text, cell.span) {
                units.extend((!unit.is_empty()).then_some((unit, cell.span)));
                self.rows[row].cells[at].kind = CellKind::Entries(entries);
                if !is_whole && is_half_open(text) {
                    self.close_band((row, at), cells[..position].last().copied());
                }
            }
        }
        self.check_units(&units);
    }

    /// Among fractions, `over 6 to 12` is `6..12`, provided that the key before it takes the 6.
    fn close_band(&mut self, (row, at): Coordinates, before: Option<Coordinates>) {
        let has_one_key_column = self.result_columns().len() + 1 == self.header().len();
        let before = before.filter(|_| has_one_key_column).and_then(|x| single_entry(self.cell(x)));
        let end = match before.map(|x| &x.kind) {
            Some(ExprKind::Range(_, Some(end)) | ExprKind::ComparisonPattern(AtMost, end))
                if let ExprKind::Int(end) = end.kind =>
            {
                Some(end)
            }
            _ => None,
        };
        let cell = &mut self.rows[row].cells[at];
        let CellKind::Entries(entries) = &mut cell.kind else { return };
        let ExprKind::Range(Some(start), _) = &mut entries[0].kind else { return };
        let ExprKind::Int(start) = &mut start.kind else { return };
        *start -= 1;
        if end != Some(*start) {
            let help = format!(
                "The first row that fits is used, so put the one that ends at {start} first, and start this `{start} to`."
            );
            let message = format!("this key cannot leave out {start}");
            self.diagnostics
                .push(error("bad-cell", message, cell.span, "it takes fractions").help(help));
        }
    }
}

/// Whether the odds are columns to round down to. Ranges such as `>= 2:1` may only be at the ends;
/// a table that has nothing else says itself what lies between.
fn forms_scale(cells: &[(Coordinates, PrintedOdds)]) -> bool {
    let keys = || cells.iter().map(|(_, odds)| odds.key);
    let (lowest, highest) = (keys().map(|x| x.rank()).min(), keys().map(|x| x.rank()).max());
    let is_placed = keys().all(|key| match key.open_end {
        None => true,
        Some(AtLeast | Greater) => Some(key.rank()) == highest,
        Some(_) => Some(key.rank()) == lowest,
    });
    is_placed
        && keys().any(|key| key.open_end.is_none())
        && lowest.map(|x| x.0) != highest.map(|x| x.0)
}

/// `1-2` and `3-4` may be ranges. Beside `2-1`, `1:1` or `1-3` they cannot.
fn may_be_ranges(cells: &[(Coordinates, PrintedOdds)]) -> bool {
    let pairs: FxHashSet<_> = cells.iter().map(|(_, odds)| odds.figures).collect();
    let starts: FxHashSet<_> = pairs.iter().map(|[first, _]| first).collect();
    starts.len() == pairs.len()
        && cells.iter().all(|(_, odds)| {
            matches!(odds.notation, OddsNotation::Dash | OddsNotation::To)
                && odds.figures[0] <= odds.figures[1]
        })
}
