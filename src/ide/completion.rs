//! Completions at a cursor.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::resolve::{Symbols, built_in_symbols};
use super::{Cursor, Document, FileIndex, Symbol, SymbolKind};
use crate::api::{Error, Loader, ModuleRef};
use crate::check::BUILT_INS;
use crate::check::DeclarationKind::{self, Const, Rule};
use crate::source::library;
use crate::syntax::BUILT_IN_TYPES;
use crate::syntax::ITEM_KEYWORDS;

const STATEMENT_KEYWORDS: &str = "and choose chooses else expect fail for from if in least match \
    most no not of or per repeat return say secretly snapshot then until usually want wants while with \
    yes you";

/// Inserted at an empty cursor, so that the line can be parsed and checked.
const PLACEHOLDER: &str = "unwritten";

pub struct Completions {
    /// What any of the items replaces.
    pub range: Range<usize>,
    /// The likeliest come first.
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    /// The label, with any quotes that it lacks.
    pub insert: String,
    pub symbol: Rc<Symbol>,
}

impl Document<'_> {
    /// `text` is the decoded text, and `offset` one of its character boundaries.
    pub fn complete(&self, text: &str, offset: usize) -> Result<Option<Completions>, Error> {
        let ModuleRef::File(path) = &self.module else { return Ok(None) };
        let (cursor, mut text) = (Cursor::new(text, offset), text.to_owned());
        if cursor.word.is_empty() && !cursor.is_quoted {
            // Every dot and quote triggers a request, even the end of `..` or of a label.
            if ["..", "\""].iter().any(|mark| text[..offset].ends_with(mark)) {
                return Ok(None);
            }
            text.insert_str(offset, PLACEHOLDER);
        }
        // Decoding drops one byte-order mark, so the text comes through it unchanged.
        text.insert(0, '\u{feff}');
        let draft = Draft { path, text, others: self.context.loader };
        let context = self.context.clone().over(&draft);
        let index = Document { context, module: self.module.clone() }.index()?;

        let is_closed = cursor.is_quoted && ['"', '”'].iter().any(|&x| cursor.is_followed_by(x));
        let item = |symbol: Rc<Symbol>| {
            let spelling = symbol.spelling.as_ref().filter(|_| cursor.is_quoted);
            let label = spelling.unwrap_or(&symbol.name).clone();
            let needs_quotes = cursor.is_quoted || symbol.needs_quotes();
            let quote = |is_present| if is_present || !needs_quotes { "" } else { "\"" };
            let escaped = label.replace('"', "\\\"");
            let insert = [quote(cursor.is_quoted), &escaped, quote(is_closed)].concat();
            Completion { label, insert, symbol }
        };
        let symbols = index.completions(&Cursor::new(index.text(), offset));
        Ok(Some(Completions {
            range: cursor.word.start..if is_closed { cursor.word.end } else { offset },
            items: symbols.into_iter().map(item).collect(),
        }))
    }
}

/// Loads `text` for `path`.
struct Draft<'a> {
    path: &'a Path,
    text: String,
    others: &'a dyn Loader,
}

impl Loader for Draft<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == self.path { Ok(self.text.clone().into()) } else { self.others.read(path) }
    }
}

impl FileIndex {
    fn completions(&self, cursor: &Cursor) -> Symbols {
        let mut completions = match (cursor.line_prefix(), cursor.receiver_end()) {
            _ if cursor.in_comment => Vec::new(),
            (line, _) if starts_label(line, cursor) => self.amendable(cursor, &[SymbolKind::Label]),
            _ if cursor.is_quoted => self.quotable_words(cursor),
            (_, Some(end)) => self.members_after_dot(end),
            ("use" | "extends", _) => library_modules(),
            (line, _) if line.starts_with("extends ") && line.ends_with(',') => library_modules(),
            ("amend", _) => self.base_symbols_where(|kind| !matches!(kind, Rule | Const)),
            (line, _)
                if let Some(("override" | "helper override" | "override helper", keyword)) =
                    line.rsplit_once(' ') =>
            {
                self.base_symbols_where(|kind| kind.keyword() == keyword)
            }
            _ => self.general_completions(cursor),
        };
        // The word that is being typed may itself declare something.
        completions.retain(|choice| choice.span != Some(self.word_span(cursor)));
        let mut seen = FxHashSet::default();
        completions.retain(|choice| seen.insert((choice.name.clone(), choice.is_callable())));
        completions
    }

    /// The base's definitions of the wanted kinds.
    fn base_symbols_where(&self, is_wanted: impl Fn(DeclarationKind) -> bool) -> Symbols {
        let is_match = |kind| matches!(kind, SymbolKind::Declared(kind) if is_wanted(kind));
        self.base_symbols().iter().filter(|old| is_match(old.kind)).cloned().collect()
    }

    fn general_completions(&self, cursor: &Cursor) -> Symbols {
        let expected = self.info.expected_types.get(&self.word_span(cursor));
        let expected = expected.map(|ty| self.words_of(ty));
        let mut completions = [self.named_arguments(cursor), expected.unwrap_or_default()].concat();
        completions.extend(self.amendable(cursor, &[SymbolKind::Field, SymbolKind::Word]));
        completions.extend(self.in_scope(cursor));
        completions.extend(built_in_symbols(&BUILT_INS.map(|(name, ..)| name)));
        completions.extend(built_in_symbols(&BUILT_IN_TYPES));

        let mut keywords: Vec<_> = STATEMENT_KEYWORDS.split(' ').collect();
        if cursor.is_top_level()
            && cursor.line_prefix().split(' ').all(|x| matches!(x, "" | "override" | "helper"))
        {
            keywords.push("helper");
            keywords.extend(ITEM_KEYWORDS.map(|(word, _)| word));
        } else if cursor.line_prefix().is_empty()
            && !self.amendable(cursor, &[SymbolKind::Label]).is_empty()
        {
            (keywords, completions) = (vec!["add", "change", "drop"], Vec::new());
        }
        let keyword = |word| Rc::new(Symbol::new(word, SymbolKind::Keyword, None));
        completions.into_iter().chain(keywords.into_iter().map(keyword)).collect()
    }
}

/// Whether the word follows `change` or `drop` in an amendment, with or without its opening quote.
fn starts_label(line: &str, cursor: &Cursor) -> bool {
    let mut before = line.chars();
    if cursor.is_quoted {
        before.next_back();
    }
    let verb = before.as_str().trim_end().rsplit([' ', '{', ';']).next();
    matches!(verb, Some("change" | "drop")) && cursor.amended_name().is_some()
}

fn library_modules() -> Symbols {
    let symbol = |module: &library::Module| {
        let symbol = Symbol::new(module.name, SymbolKind::Module, None);
        Rc::new(Symbol { heading: module.category(), ..symbol })
    };
    library::modules().iter().map(symbol).collect()
}
