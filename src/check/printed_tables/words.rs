//! Reads cells as words, each as it is spelt, and declares the enums that only cells define.

use rustc_hash::FxHashSet;

use super::keys::Coordinates;
use super::scope::Scope;
use super::{PrintedTable, set_entry};
use crate::check::ast_queries::names_in;
use crate::check::messages::error;
use crate::check::rows::{cell_name, single_entry, spelt_words, word_header};
use crate::check::suggest::closest_match;
use crate::check::symbol_table::Namespace;
use crate::source::Span;
use crate::syntax::tree::{
    Amendment, Cell, CellKind, Definition, EnumWord, Expr, ExprKind, Item, ItemKind, Name,
    RowSource, TypeKind,
};
use crate::syntax::words::tidy_spelling;
use crate::syntax::{BUILT_IN_TYPES, parse_values, to_type_name};

/// The word that a blank stands for. Printed tables use either for "no effect".
const BLANK: &str = "-";

/// The words that one file's cells declare for a type, in the order that they first appear.
pub struct CellEnum {
    name: Name,
    words: Vec<EnumWord>,
    /// Whether the base's cells declare the type, so that these words are added to it.
    is_inherited: bool,
}

impl CellEnum {
    /// The item has only its name for an extent, which marks it as declared by cells.
    pub fn into_item(self) -> Option<Item> {
        let (span, name) = (self.name.span, self.name);
        let kind = match self.is_inherited {
            _ if self.words.is_empty() => return None,
            true => ItemKind::Amend { name, amendment: Amendment::Words(self.words) },
            false => ItemKind::Define {
                name,
                definition: Definition::Words(self.words),
                is_override: false,
            },
        };
        Some(Item { kind, doc: Vec::new(), is_helper: false, span, extent: span })
    }
}

/// Declares the result type of a table whose spreadsheet could not be read, with unknown words, so
/// that their uses draw no more errors.
pub fn unread_result(item: &Item, scope: &Scope, enums: &[CellEnum]) -> Option<Item> {
    let ItemKind::Define { definition: Definition::Table { result, rows, .. }, .. } = &item.kind
    else {
        return None;
    };
    let (TypeKind::Named(path), RowSource::Spreadsheet(_)) = (&result.as_ref()?.kind, rows) else {
        return None;
    };
    let [name] = &path[..] else { return None };
    let is_first = || {
        let mut results = scope.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Define {
                definition: Definition::Table { result, rows: RowSource::Spreadsheet(_), .. },
                ..
            } => result.as_ref(),
            _ => None,
        });
        let same = results
            .find(|ty| matches!(&ty.kind, TypeKind::Named(other) if other[0].text == name.text));
        same.is_some_and(|ty| ty.span == name.span)
    };
    let is_declared = BUILT_IN_TYPES.contains(&&*name.text)
        || scope.find_type(&name.text).is_some()
        || enums.iter().any(|own| own.name.text == name.text);
    (!is_declared && is_first()).then(|| {
        let definition = Definition::Enum(rows.clone());
        let kind = ItemKind::Define { name: name.clone(), definition, is_override: false };
        Item { kind, doc: Vec::new(), is_helper: false, span: name.span, extent: name.span }
    })
}

impl<'a> PrintedTable<'a> {
    /// The words of a type that the base's cells declare.
    pub(super) fn inherited_cell_enum(&self, name: &str) -> Option<&'a [EnumWord]> {
        let entry = self.scope.inherited(name, Namespace::Types)?;
        let Definition::Words(words) = &entry.definition else { return None };
        (entry.spans[0] == entry.name.span).then_some(words)
    }

    /// The cell's text, without the quotes that a rule file or a spreadsheet adds.
    pub(super) fn spelling(&self, cell: &Cell) -> String {
        match single_entry(cell).map(|entry| &entry.kind) {
            Some(ExprKind::Word(word)) if !self.is_spreadsheet => word.spelling.clone(),
            _ if self.is_spreadsheet => tidy_spelling(&self.text(cell).replace("\"\"", "\"")),
            _ => tidy_spelling(self.text(cell)),
        }
    }

    fn word_spelling(&self, cell: &Cell) -> String {
        Some(self.spelling(cell)).filter(|text| !text.is_empty()).unwrap_or(BLANK.into())
    }

    pub(super) fn declare_words(&mut self, name: &Name, cells: &[Coordinates]) {
        let inherited = self.inherited_cell_enum(&name.text);
        if inherited.is_none() && self.is_misspelt_type(name, cells) {
            // The unknown type is reported, with its suggestion.
            return self.poison(cells.iter().copied());
        }
        let position = self.enums.iter().position(|own| own.name.text == name.text);
        let position = position.unwrap_or_else(|| {
            let span = if inherited.is_some() { self.name.span } else { name.span };
            let name = Name { text: name.text.clone(), span };
            self.enums.push(CellEnum {
                name,
                words: Vec::new(),
                is_inherited: inherited.is_some(),
            });
            self.enums.len() - 1
        });
        let declared = self.enums[position].words.iter();
        let mut seen: FxHashSet<_> = declared.filter_map(|word| word.spelling.clone()).collect();
        for &(row, at) in cells {
            let cell = self.cell((row, at));
            let is_code = |entry: &Expr| {
                !self.is_spreadsheet
                    && matches!(
                        entry.kind,
                        ExprKind::If { .. }
                            | ExprKind::Match { .. }
                            | ExprKind::Call(..)
                            | ExprKind::Field(..)
                            | ExprKind::Fail(_)
                            | ExprKind::Error
                    )
            };
            if cell.is_mangled() || single_entry(cell).is_some_and(is_code) {
                continue;
            }
            let spelling = self.word_spelling(cell);
            let old = inherited.into_iter().flatten().find(|word| is_same_word(word, &spelling));
            if old.is_none() && seen.insert(spelling.clone()) {
                let word = EnumWord::spelt(&spelling, cell.span);
                self.enums[position].words.push(word);
            }
            let spelling = old.and_then(|word| word.spelling.as_ref()).unwrap_or(&spelling);
            set_entry(&mut self.rows[row].cells[at], ExprKind::word(spelling));
        }
    }

    /// Whether the name is close to a type's, and every cell is already a value.
    fn is_misspelt_type(&self, name: &Name, cells: &[Coordinates]) -> bool {
        let types = || self.scope.type_names().chain(BUILT_IN_TYPES).chain(["Integer", "Boolean"]);
        let is_value = |&at: &Coordinates| {
            let (cell, text) = (self.cell(at), self.text(self.cell(at)));
            let (values, errors) = parse_values(cell.span.file, text, 0);
            let names = names_in(&values);
            text == BLANK
                || cell_name(cell).is_some_and(|word| !self.is_unknown(word))
                || errors.is_empty() && names.iter().all(|name| !self.is_unknown(name))
        };
        (types().any(|other| other == name.text) || closest_match(&name.text, types()).is_some())
            && cells.iter().all(is_value)
    }

    /// A name for the words of a column, or of a grid, in a table that gives no result type.
    pub(super) fn implicit_enum_name(&self, column: Option<usize>) -> Name {
        let heading = column.map(|at| &self.header()[at]);
        let parts = [Some(&*self.name.text), heading.and_then(cell_name)].into_iter().flatten();
        let parts = parts.chain(column.is_none().then_some("result"));
        let mut text: String = parts.map(to_type_name).collect();
        while self.scope.find_type(&text).is_some() && self.inherited_cell_enum(&text).is_none() {
            text += "Word";
        }
        Name { text, span: Span { start: self.name.span.end, ..self.name.span } }
    }

    /// Reads a spreadsheet's `D2` or `1/2R` as a word of a declared enum.
    pub(super) fn match_words(&mut self, definition: &Definition, cells: &[Coordinates]) {
        if !matches!(definition, Definition::Words(_)) && word_header(definition).is_none() {
            return;
        }
        let words = spelt_words(definition, self.sources).into_iter();
        let spellings: FxHashSet<_> = words.filter_map(|(_, spelling)| spelling).collect();
        for &(row, at) in cells {
            let cell = self.cell((row, at));
            let spelling = self.word_spelling(cell);
            if spellings.contains(&spelling) || self.can_only_be_word(cell) {
                set_entry(&mut self.rows[row].cells[at], ExprKind::word(&spelling));
            }
        }
    }

    /// Whether a cell where a word belongs is neither a name nor an expression that might give one.
    pub(super) fn can_only_be_word(&self, cell: &Cell) -> bool {
        let text = self.text(cell);
        match single_entry(cell).map(|entry| &entry.kind) {
            Some(ExprKind::Dice { .. } | ExprKind::Binary(..)) => !text.contains(['{', '(']),
            _ => {
                matches!(cell.kind, CellKind::Missing(_)) && !text.is_empty() && !cell.is_mangled()
            }
        }
    }

    /// A ladder's words may be whole sentences.
    pub(super) fn read_rungs(&mut self) {
        let Some(&at) = self.result_columns().first() else { return };
        if self.rows.len() > 1
            && !self.is_amendment
            && self.column(at).all(|cell| self.text(cell).is_empty())
        {
            let message = format!("ladder `{}` has no results", self.name.text);
            let label = "every cell under this heading is blank";
            let diagnostic = error("bad-cell", message, self.header()[at].span, label);
            self.diagnostics
                .push(diagnostic.help("Give each row its result, or delete this column."));
            return self.poison((1..self.rows.len()).map(|row| (row, at)));
        }
        for row in 1..self.rows.len() {
            let cell = self.cell((row, at));
            let spelling = self.word_spelling(cell);
            if cell_name(cell).is_none() && !cell.is_mangled() {
                set_entry(&mut self.rows[row].cells[at], ExprKind::word(&spelling));
            }
        }
    }
}

/// A house rule may give a word's plain name, and the formatter may have spaced its spelling.
fn is_same_word(word: &EnumWord, text: &str) -> bool {
    let unspaced = |text: &str| text.replace(' ', "");
    word.name.text == text || word.spelling.as_ref().is_some_and(|x| unspaced(x) == unspaced(text))
}
