//! The words of enums and ladders, and the headings of their columns.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Definitions;
use crate::check::messages::duplicate;
use crate::check::rows::{TableRows, bad_cell, cell_name, spelt_words};
use crate::check::symbol_table::DefId;
use crate::program::{EnumType, Pattern, Type, Value};
use crate::source::Span;
use crate::syntax::tree::{Definition, Row};
use crate::syntax::words::{find_word, find_word_loosely, plain_name, to_identifier, unquote_word};

pub struct EnumInfo<'a> {
    pub declared: Arc<EnumType>,
    pub positions: FxHashMap<&'a str, u32>,
    /// The name of each attribute, and its column.
    pub columns: Vec<(&'a str, usize)>,
    /// Each row, with the position of its word.
    pub rows: Vec<(u32, &'a Row)>,
    /// A ladder's key for each of `rows`, with the spans of the key and the word.
    pub rungs: Vec<(Pattern<Value>, [Span; 2])>,
    /// A word whose rungs are not adjacent, which makes the enum unordered.
    pub noncontiguous_word: Option<&'a str>,
    /// The positions of the words whose spellings have the same letters and figures.
    by_letters: OnceCell<FxHashMap<String, Vec<u32>>>,
}

impl<'a> EnumInfo<'a> {
    pub fn new(id: u32, name: &str, words: &[&'a str], is_ranked: bool) -> Self {
        let owned = words.iter().map(|&word| word.into()).collect();
        Self {
            declared: Arc::new(EnumType::new(id, name, owned, is_ranked)),
            positions: words.iter().copied().zip(0..).collect(),
            columns: Vec::new(),
            rows: Vec::new(),
            rungs: Vec::new(),
            noncontiguous_word: None,
            by_letters: OnceCell::new(),
        }
    }

    /// Records how the author spelt these keys. The first spelling of a key stands.
    pub fn spell<'k>(&mut self, spellings: impl DoubleEndedIterator<Item = (&'k str, String)>) {
        let declared = Arc::make_mut(&mut self.declared);
        for (key, spelling) in spellings.rev() {
            if let Some(&position) = self.positions.get(key) {
                declared.spellings[position as usize] = spelling;
            }
        }
    }

    /// As [`EnumType::find`], but indexed, since every cell of a table may ask.
    pub fn find(&self, typed: &str) -> Option<u32> {
        self.find_with(typed, true)
    }

    /// Unless `is_loose`, the kind of apostrophe must match.
    pub fn find_with(&self, typed: &str, is_loose: bool) -> Option<u32> {
        let EnumType { words, spellings, .. } = &*self.declared;
        self.positions.get(typed).copied().or_else(|| {
            let index = self.by_letters.get_or_init(|| {
                let mut index = FxHashMap::<_, Vec<_>>::default();
                (0..)
                    .zip(spellings)
                    .for_each(|(at, x)| index.entry(to_identifier(x)).or_default().push(at));
                index
            });
            let alike = index.get(&to_identifier(typed))?.iter();
            let alike = alike.map(|&at| (at, &*words[at as usize], &*spellings[at as usize]));
            if is_loose { find_word_loosely(typed, alike) } else { find_word(typed, alike) }
        })
    }

    pub fn sources(&self) -> impl Iterator<Item = String> {
        self.declared.sources()
    }

    /// The enum or the ladder that declares it. An implicit enum has none.
    pub fn def(&self) -> DefId {
        DefId(self.declared.id as usize)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &'a str> {
        self.columns.iter().map(|&(name, _)| name)
    }

    pub fn find_column(&self, name: &str) -> Option<(&'a str, usize)> {
        self.columns.iter().copied().find(|(column, _)| *column == name)
    }

    /// The column that a rule names, perhaps by its heading in quotes.
    pub fn column_called(&self, name: &str) -> Option<(&'a str, usize)> {
        let Some(spelling) = unquote_word(name) else { return self.find_column(name) };
        self.find_column(&spelling).or_else(|| self.find_column(&plain_name(&spelling)?))
    }

    pub fn ty(&self) -> Type {
        Type::Enum(self.declared.clone())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.names()
    }
}

impl<'a> Definitions<'a> {
    /// The words that an enum or a ladder declares.
    pub fn enum_info(&mut self, def: DefId, use_span: Span) -> Option<Rc<EnumInfo<'a>>> {
        let definition = self.symbols[def].definition;
        // Values in rows are referenced only by calling a ladder or reading a column.
        if matches!(definition, Definition::Words(_)) {
            self.references.insert((use_span, def));
        }
        let compute = |defs: &mut Self| {
            let mut words = match definition {
                Definition::Words(list) => {
                    let keys = list.iter().map(|word| (&*word.name.text, word.name.span));
                    defs.enum_from_words(def, keys.collect())
                }
                Definition::Enum(rows) => {
                    let table = TableRows::from_ast(rows, &mut defs.diagnostics)?;
                    defs.enum_from_table(def, &table)?
                }
                Definition::Ladder { params, rows } => {
                    let table = TableRows::from_ast(rows, &mut defs.diagnostics)?;
                    defs.enum_from_ladder(def, params, &table)?
                }
                _ => return None,
            };
            let spelt = spelt_words(definition, defs.sources).into_iter();
            words.spell(spelt.filter_map(|(key, spelling)| Some((key, spelling?))));
            Some(defs.register_enum(words))
        };
        self.memoise(|defs| &mut defs.declared_enums, (def, 0), use_span, compute)
    }

    /// As [`Self::enum_info`], if that has been asked for.
    pub fn checked_enum(&self, def: DefId) -> Option<&EnumInfo<'a>> {
        self.enums_by_id.get(&(def.0 as u32)).map(|words| &**words)
    }

    pub fn enum_of_type(&self, ty: &Type) -> Option<Rc<EnumInfo<'a>>> {
        let Type::Enum(declared) = ty else { return None };
        self.enums_by_id.get(&declared.id).cloned()
    }

    /// A script's implicit enum, interned: the same keys and spellings give the same type.
    pub fn outcome_enum(&mut self, words: &[(&'a str, &'a str)]) -> Type {
        let first_id = self.symbols.definitions.len() as u32;
        let is_same = |existing: &&Rc<EnumInfo>| {
            let spellings = existing.declared.spellings.iter().map(String::as_str);
            existing.declared.id >= first_id
                && existing.declared.name == "outcome"
                && existing.names().zip(spellings).eq(words.iter().copied())
        };
        if let Some(existing) = self.enums_by_id.values().find(is_same) {
            return existing.ty();
        }
        let id = self.next_implicit_enum_id();
        let keys: Vec<_> = words.iter().map(|&(key, _)| key).collect();
        let mut outcomes = EnumInfo::new(id, "outcome", &keys, false);
        outcomes.spell(words.iter().map(|&(key, spelling)| (key, spelling.into())));
        self.register_enum(outcomes).ty()
    }

    pub(super) fn next_implicit_enum_id(&self) -> u32 {
        (self.symbols.definitions.len() + self.enums_by_id.len()) as u32
    }

    pub(super) fn register_enum(&mut self, words: EnumInfo<'a>) -> Rc<EnumInfo<'a>> {
        let words = Rc::new(words);
        self.enums_by_id.insert(words.declared.id, words.clone());
        words
    }

    fn enum_from_words(&mut self, def: DefId, written: Vec<(&'a str, Span)>) -> EnumInfo<'a> {
        let (mut seen, mut words) = (FxHashMap::default(), Vec::new());
        for (word, span) in written {
            match seen.insert(word, span) {
                // The spreadsheet's reader has warned of it.
                Some(_) if self.sources.is_in_spreadsheet(span) => {}
                Some(first) => self.diagnostics.push(duplicate("word", word, span, first)),
                None => words.push(word),
            }
        }
        EnumInfo::new(def.0 as u32, &self.symbols[def].name.text, &words, false)
    }

    fn enum_from_table(&mut self, def: DefId, table: &TableRows<'a>) -> Option<EnumInfo<'a>> {
        let rows = self.rows_by_word(table, 0);
        let written = rows.iter().map(|&(word, row)| (word, row.cells[0].span));
        let mut words = self.enum_from_words(def, written.collect());
        words.columns = self.columns_of(table.header, &[0]);
        let mut unseen = words.positions.clone();
        let firsts = rows.iter().filter_map(|&(word, row)| Some((unseen.remove(word)?, row)));
        words.rows = firsts.collect();
        (!rows.is_empty()).then_some(words)
    }

    /// Each row with the word in column `at`. A row that has none is reported.
    pub fn rows_by_word(&mut self, table: &TableRows<'a>, at: usize) -> Vec<(&'a str, &'a Row)> {
        let help = "Write a single name, as in `light_horse`, or put the word in quotes.";
        let rows = table.rows.iter().filter_map(|&row| match cell_name(&row.cells[at]) {
            Some(word) => Some((word, row)),
            None => self.reject(bad_cell(&row.cells[at], "a word", help)?),
        });
        rows.collect()
    }

    /// The named columns of `header`, apart from those `excluded`.
    pub fn columns_of(&mut self, header: &'a Row, excluded: &[usize]) -> Vec<(&'a str, usize)> {
        let mut seen = FxHashMap::default();
        let others =
            header.cells.iter().enumerate().filter(|(column, _)| !excluded.contains(column));
        let columns = others.filter_map(|(column, cell)| {
            let Some(name) = cell_name(cell) else {
                let help = "Head the column with a single name, as in `vs_foot`.";
                return self.reject(bad_cell(cell, "the column's name", help)?);
            };
            match seen.insert(name, cell.span) {
                Some(first) => self.reject(duplicate("column", name, cell.span, first)),
                None => Some((name, column)),
            }
        });
        columns.collect()
    }
}
