//! Finds which parameter each printed heading stands for, and sets notes aside.

use rustc_hash::FxHashSet;

use super::keys::KeyKind;
use super::{PrintedTable, SHIFT};
use crate::check::ast_queries::{name_of, names_in_text};
use crate::check::rows::{cell_name, single_entry};
use crate::source::Span;
use crate::syntax::tree::{Cell, CellKind, Expr, ExprKind, Field, Row};

const NOTE_HEADINGS: [&str; 7] =
    ["note", "remark", "comment", "description", "explanation", "detail", "reference"];

impl<'a> PrintedTable<'a> {
    /// Heads a spreadsheet that starts with its first row: the key, `result`, `column_3` and so on.
    pub(super) fn supply_header(&mut self) {
        let [param] = self.params else { return };
        let first = &self.header()[0];
        if !self.is_spreadsheet || self.kind_of_cell(first) == KeyKind::Words {
            return;
        }
        let span = Span { end: first.span.start, ..first.span };
        let cells = (0..self.header().len()).map(|at| {
            let named = |name| Expr { kind: ExprKind::Name(name), span };
            let heading = match at {
                0 => reference_to(param),
                1 => named("result".into()),
                _ => named(format!("column_{}", at + 1)),
            };
            Cell { kind: CellKind::Entries(vec![heading]), span }
        });
        let header = Row { cells: cells.collect(), doc: Vec::new(), span };
        self.rows.insert(0, header);
    }

    /// Makes a grid of a header such as `Die Roll | 1:2 | 1:1`, if its two keys can be told apart.
    pub(super) fn name_corner(&mut self) {
        let Some(at) = self.find_corner() else { return };
        let (before, corner) = (&self.header()[..at], &self.header()[at]);
        let heads = |param: &Field| before.iter().any(|x| cell_name(x) == Some(&param.name.text));
        let mut free: Vec<_> = self.params.iter().filter(|param| !heads(param)).collect();
        if free.len() > 2 {
            free.retain(|param| param.name.text != SHIFT);
        }
        let [first, second] = free[..] else { return };
        let text = self.text(corner);
        let (down, across) = text.split_once(['\\', '/']).unwrap_or((text, ""));
        let side = self.kind_of_cells(self.column(at));
        let top = self.kind_of_cells(self.header()[at + 1..].iter());
        let only = |fits: &dyn Fn([&Field; 2]) -> bool| {
            let ways = [[first, second], [second, first]];
            (fits(ways[0]) != fits(ways[1])).then(|| ways[usize::from(fits(ways[1]))])
        };
        let by_kind = || only(&|[a, b]| side.suits(a) && top.suits(b));
        let by_name = || only(&|[a, b]| names(down, a) || names(across, b));
        let Some(keys) = by_kind().or_else(by_name) else { return };
        let [down, across] = keys.map(|key| Box::new(reference_to(key)));
        self.rows[0].cells[at].kind = CellKind::Corner(down, across);
    }

    /// The heading that would be a grid's corner, unless the header makes sense as it is.
    fn find_corner(&self) -> Option<usize> {
        let header = self.header();
        if let Some(at) = header.iter().position(|cell| self.text(cell).contains('\\')) {
            let is_loose = |half: &Expr| match &half.kind {
                ExprKind::Dice { .. } => true,
                _ => name_of(half).is_some_and(|name| self.is_unknown(name)),
            };
            return match &header[at].kind {
                CellKind::Corner(down, across) if !is_loose(down) && !is_loose(across) => None,
                _ => self.is_printed().then_some(at),
            };
        }
        let at = header.iter().take_while(|cell| self.is_key_heading(cell)).count().max(1) - 1;
        let are_keys = |at: usize| {
            let headings = header.get(at + 1..).unwrap_or_default();
            let is_word = |cell: &&Cell| match single_entry(cell).map(|entry| &entry.kind) {
                Some(ExprKind::Bool(_)) => true,
                _ => cell_name(cell).is_some_and(|name| self.scope.knows(name)),
            };
            headings.first().is_some_and(|first| self.kind_of_cell(first) != KeyKind::Words)
                || self.has_one_result() && headings.iter().take_while(is_word).count() > 1
        };
        [at, at + 1].into_iter().find(|&at| are_keys(at))
    }

    /// Renames the headings, such as `Die Roll` or `d100`, that stand for a parameter.
    pub(super) fn name_key_columns(&mut self) {
        if self.corner().is_some() || !self.is_printed() {
            return;
        }
        let lacks_keys = self.result_columns().len() == self.header().len();
        for param in self.params {
            let (others, name) = (self.result_columns(), &param.name.text);
            let is_needed = others.len() > 1 && (lacks_keys || self.has_one_result());
            let is_headed = self.header().iter().filter_map(single_entry).any(|heading| {
                self.parameter_of(heading).is_some_and(|own| own.name.text == *name)
            });
            if !is_needed || is_headed {
                continue;
            }
            let suits = |at: usize| self.kind_of_cells(self.column(at)).suits(param);
            let named = others
                .iter()
                .copied()
                .find(|&at| names(self.text(&self.header()[at]), param) && suits(at));
            let first = || (self.params.len() == 1 && suits(0)).then_some(0);
            if let Some(at) = named.or_else(first) {
                self.rows[0].cells[at].kind = CellKind::Entries(vec![reference_to(param)]);
            }
        }
    }

    /// Turns each column of notes into its rows' descriptions, and drops a repeat of the first.
    pub(super) fn drop_notes(&mut self) {
        if !self.is_printed() {
            return;
        }
        let (is_grid, named) = (self.corner().is_some(), self.named_result_columns());
        let across = self.corner().map(|at| self.kind_of_cells(self.header()[at + 1..].iter()));
        for at in self.result_columns().into_iter().rev() {
            let heading = &self.header()[at];
            let title = self.text(heading).to_lowercase();
            let is_titled = self.heads_notes(at);
            let is_notes = match across {
                Some(KeyKind::Words) => is_titled && self.is_text(heading),
                Some(_) => self.is_text(heading) && !title.contains(char::is_numeric),
                None if !named.is_empty() => {
                    !named.contains(&at)
                        && (self.has_one_result() || self.column(at).any(|x| self.is_text(x)))
                }
                None => is_titled && self.column(at).any(|cell| self.is_text(cell)),
            };
            let is_repeat = is_grid
                && (is_notes
                    || self.is_key_heading(heading)
                    || self.text(heading) == self.text(&self.header()[0]))
                && self.column(at).zip(self.column(0)).all(|(a, b)| self.text(a) == self.text(b));
            if (is_notes || is_repeat) && self.result_columns().len() > 1 {
                self.remove_column(at, !is_repeat);
            }
        }
    }

    /// Does the same for a ladder, whose words are in the first column that is not headed as notes.
    pub(super) fn drop_ladder_notes(&mut self) {
        let columns = self.result_columns();

        let is_result = |at: usize| cell_name(&self.header()[at]) == Some("result");
        let words = match columns[..] {
            [first, second, ..]
                if self.heads_notes(first)
                    && is_result(second)
                    && self.column(first).any(|x| cell_name(x).is_none()) =>
            {
                second
            }
            [first, ..] => first,
            [] => return,
        };
        // The scope lacks the ladder's own words, which its other columns may hold.
        let own: FxHashSet<_> = self.column(words).filter_map(cell_name).collect();
        let is_text =
            |cell: &Cell| self.is_text(cell) && cell_name(cell).is_none_or(|x| !own.contains(x));
        let is_all_text = |at: usize| self.column(at).all(is_text);
        let is_notes = |&at: &usize| {
            at != words
                && !self.is_declared(at)
                && (at < words
                    || is_all_text(at) && self.kind_of_cells(self.column(at)) == KeyKind::Words
                    || self.heads_notes(at) && self.column(at).any(is_text))
        };
        let notes: Vec<_> = columns.into_iter().filter(is_notes).collect();
        notes.into_iter().rev().for_each(|at| self.remove_column(at, true));
    }

    fn heads_notes(&self, at: usize) -> bool {
        NOTE_HEADINGS.contains(&self.text(&self.header()[at]).to_lowercase().trim_end_matches('s'))
    }

    fn remove_column(&mut self, at: usize, describes_rows: bool) {
        for position in 0..self.rows.len() {
            let cell = self.rows[position].cells.remove(at);
            let note = Some(escape_markdown(&self.spelling(&cell))).filter(|note| !note.is_empty());
            self.rows[position].doc.splice(..0, note.filter(|_| position > 0 && describes_rows));
        }
    }
}

/// It has the span of the parameter's name, which is what messages then quote.
fn reference_to(param: &Field) -> Expr {
    Expr { kind: ExprKind::Name(param.name.text.clone()), span: param.name.span }
}

/// A description is Markdown, and a note is plain text.
fn escape_markdown(text: &str) -> String {
    let escaped =
        text.chars().flat_map(|c| "\\`*_[]<>#".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}

/// Whether a heading names the parameter: by some or all of its words, or by their initials.
fn names(heading: &str, param: &Field) -> bool {
    let words = |text: &str| -> Vec<String> {
        let words = names_in_text(text).flat_map(|word| word.split('_'));
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let (written, own) = (words(heading), words(&param.name.text));
    let abbreviates = |short: &[String], long: &[String]| {
        long.len() > 1 && short.concat().chars().eq(long.iter().filter_map(|x| x.chars().next()))
    };
    let is_roll = |words: &[String]| {
        words.iter().any(|word| matches!(&**word, "die" | "dice" | "roll" | "dr"))
    };
    written.iter().any(|word| own.contains(word))
        || abbreviates(&written, &own)
        || abbreviates(&own, &written)
        || is_roll(&written) && is_roll(&own)
}
