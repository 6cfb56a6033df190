//! The enums that a spreadsheet's columns declare by their own words.
//!
//! Such an enum is made only when a rule reads the column, or names the column or one of its words,
//! so a column of notes adds nothing to the rules. Columns with one heading that share a word share
//! their enum, which lets `unit.faction == weapon.faction`.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Definitions, EnumInfo};
use crate::check::rows::{cell_name, cell_spelling, single_entry, word_rows};
use crate::check::symbol_table::ScopeId;
use crate::program::Type;
use crate::source::Fix;
use crate::syntax::tree::ExprKind::{Name, Word};
use crate::syntax::tree::{Cell, DeferredColumn, Row, TypeKind};
use crate::syntax::words::settle_keys;
use crate::syntax::{to_identifier, to_type_name};

#[derive(Default)]
pub struct ColumnEnums<'a> {
    columns: FxHashMap<ScopeId, Rc<[SheetColumn<'a>]>>,
    /// By the address of the column's rows, and its position.
    types: FxHashMap<(usize, usize), Type>,
    /// By an enum's id, the fix that would make its column one of `Tags`.
    as_tags: FxHashMap<usize, &'a Fix>,
}

/// A column of an enum that comes, at least in part, from a spreadsheet.
#[derive(Clone, Copy)]
struct SheetColumn<'a> {
    heading: &'a str,
    sheet: &'a DeferredColumn,
    rows: &'a [Row],
    position: usize,
}

impl<'a> SheetColumn<'a> {
    fn cells(self) -> impl Iterator<Item = &'a Cell> {
        self.rows.iter().filter_map(move |row| row.cells.get(self.position))
    }

    fn supplies_words(self) -> bool {
        self.sheet.parsed().supplies_words
    }

    fn declared_name(self) -> Option<&'a str> {
        let TypeKind::Named(path) = &self.sheet.declaration.as_ref()?.ty.as_ref()?.kind else {
            return None;
        };
        Some(&path.last()?.text)
    }

    fn type_name(self) -> String {
        self.declared_name().map_or_else(|| to_type_name(self.heading), String::from)
    }
}

impl<'a> Definitions<'a> {
    /// The type of a column that supplies its own words.
    pub fn column_words(&mut self, scope: ScopeId, sheet: &DeferredColumn) -> Option<Type> {
        let columns = self.sheet_columns(scope);
        let own = *columns.iter().find(|column| std::ptr::eq(column.sheet, sheet))?;
        own.supplies_words().then(|| self.enum_of_column(own, &columns))
    }

    /// The enum of the first column that is called `name`, as `Faction` is.
    pub fn column_words_called(&mut self, scope: ScopeId, name: &str) -> Option<Type> {
        let columns = self.sheet_columns(scope);
        let own = *columns.iter().find(|x| x.type_name() == name && x.supplies_words())?;
        Some(self.enum_of_column(own, &columns))
    }

    /// The enums of the columns that supply this word.
    pub fn column_words_with(&mut self, scope: ScopeId, key: &str) -> Vec<Type> {
        let (columns, sources) = (self.sheet_columns(scope), self.sources);
        let initial =
            |text: &str| text.chars().flat_map(char::to_lowercase).find(|x| x.is_alphanumeric());
        let plain = to_identifier(key);
        // The text is searched first, so that no other column is parsed.
        let may_have = |column: &SheetColumn| {
            let mut texts = column.cells().map(|cell| sources.text(cell.span));
            column.sheet.declaration.is_some()
                || texts.any(|text| initial(text) == initial(key) && to_identifier(text) == plain)
        };
        let mut types = Vec::new();
        for &column in columns.iter().filter(|x| may_have(x) && x.supplies_words()) {
            let ty = self.enum_of_column(column, &columns);
            let has_word = self.enum_of_type(&ty).is_some_and(|x| x.positions.contains_key(key));
            if has_word && !types.contains(&ty) {
                types.push(ty);
            }
        }
        types
    }

    /// The fix that gives the type `Tags` to the untyped column whose words are `ty`.
    pub fn as_tags(&self, ty: &Type) -> Option<&'a Fix> {
        self.column_enums.as_tags.get(&ty.declaration_id()?).copied()
    }

    fn sheet_columns(&mut self, scope: ScopeId) -> Rc<[SheetColumn<'a>]> {
        let symbols = self.symbols;
        let tables = symbols[scope].definitions().filter_map(|x| word_rows(symbols[x].definition));
        let columns = tables.filter_map(<[Row]>::split_first).flat_map(|(header, rows)| {
            header.cells.iter().enumerate().skip(1).filter_map(move |(position, heading)| {
                let sheet =
                    rows.iter().find_map(|row| row.cells.get(position)?.deferred_column())?;
                Some(SheetColumn { heading: cell_name(heading)?, sheet, rows, position })
            })
        });
        self.column_enums.columns.entry(scope).or_insert_with(|| columns.collect()).clone()
    }

    fn enum_of_column(&mut self, own: SheetColumn<'a>, all: &[SheetColumn<'a>]) -> Type {
        let id = |column: &SheetColumn| (column.rows.as_ptr().addr(), column.position);
        if let Some(ty) = self.column_enums.types.get(&id(&own)) {
            return ty.clone();
        }
        let name = own.type_name();
        let namesakes = all.iter().filter(|x| x.type_name() == name && x.supplies_words());
        let mut keys: FxHashSet<_> = own.cells().filter_map(cell_name).collect();
        let mut members = FxHashSet::from_iter([id(&own)]);
        while let Some(next) = namesakes.clone().find(|other| {
            let is_declared_alike = own.declared_name().and(other.declared_name()).is_some();
            !members.contains(&id(other))
                && (is_declared_alike
                    || other.cells().filter_map(cell_name).any(|x| keys.contains(x)))
        }) {
            members.insert(id(next));
            keys.extend(next.cells().filter_map(cell_name));
        }
        let cells = namesakes.filter(|x| members.contains(&id(x))).flat_map(|x| x.cells());
        let ty = self.enum_of_cells(&name, cells);
        // Columns that share their words would each need a fix.
        let as_tags = own.sheet.parsed().as_tags.as_ref().filter(|_| members.len() == 1);
        self.column_enums.as_tags.extend(ty.declaration_id().zip(as_tags));
        self.column_enums.types.extend(members.into_iter().map(|member| (member, ty.clone())));
        ty
    }

    fn enum_of_cells(&mut self, name: &str, cells: impl Iterator<Item = &'a Cell>) -> Type {
        let mut seen = FxHashSet::default();
        let words = cells.filter_map(|cell| match &single_entry(cell)?.kind {
            Word(word) => Some((&*word.key, &*word.spelling, cell)),
            Name(name) => Some((&**name, &**name, cell)),
            _ => None,
        });
        let words: Vec<_> =
            words.filter(|word| seen.insert(word.1.to_lowercase().replace(' ', "_"))).collect();
        let mut settled: Vec<_> = words.iter().map(|word| word.0.to_owned()).collect();
        let pairs = settled.iter_mut().zip(&words).map(|(key, word)| (key, Some(word.1)));
        settle_keys(&mut pairs.collect::<Vec<_>>());
        let keys = words.iter().zip(&settled).map(|(x, key)| if x.0 == key { x.0 } else { x.1 });
        let keys: Vec<_> = keys.collect();
        let mut info = EnumInfo::new(self.next_implicit_enum_id(), name, &keys, false);
        let spellings = keys.iter().zip(&words);
        let sources = self.sources;
        info.spell(spellings.filter_map(|(key, x)| Some((*key, cell_spelling(x.2, sources)?))));
        self.register_enum(info).ty()
    }
}
