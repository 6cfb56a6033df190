//! Resolves `{name}` in a doc comment, to a constant's value or to another definition.
//!
//! Braces round anything else are prose, so there is no diagnostic.

use rustc_hash::FxHashMap;
use unicode_ident::is_xid_continue;
use unicode_normalization::UnicodeNormalization;

use super::definitions::Definitions;
use super::symbol_table::{DefId, ModuleScope, ScopeId};
use super::types::field_named;
use crate::program::{Type, Value};
use crate::source::FileId;
use crate::source::english::join_list;
use crate::syntax::DocText;
use crate::syntax::tree::{Definition, ExprKind, Note};

pub struct DocReference {
    /// The definition that it names, or the constant or enum that holds its value.
    pub def: DefId,
    /// `None` for anything that is referred to by name, which includes a record.
    pub value: Option<(Type, Value)>,
    /// `50%`, `3:2` and `4+` are shown as they were written.
    pub literal: Option<String>,
}

/// By the scope and file of the doc, and the text between the braces.
pub type DocReferences = FxHashMap<(ScopeId, FileId, String), DocReference>;

/// Replaces each `{name}` or `{name.name}` for which `replace` gives a text. Code spans are kept.
pub fn replace_references(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = text.split('{');
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    let ends_in_code = |was: bool, piece: &str| match piece.rsplit_once('\n') {
        Some((_, last_line)) => last_line.matches('`').count() % 2 == 1,
        None => was != (piece.matches('`').count() % 2 == 1),
    };
    let mut is_in_code = ends_in_code(false, &replaced);
    for piece in pieces {
        let is_path = |path: &str| path.chars().all(|x| is_xid_continue(x) || x == '.');
        let closed = piece.split_once('}').filter(|(path, _)| !is_in_code && is_path(path));
        match closed.and_then(|(path, rest)| Some((replace(path)?, rest))) {
            Some((value, rest)) => replaced.extend([&*value, rest]),
            None => replaced.extend(["{", piece]),
        }
        is_in_code = ends_in_code(is_in_code, piece);
    }
    replaced
}

impl Definitions<'_> {
    /// Gives each value in `text`, and puts any other name in backticks.
    pub fn expand_text(&mut self, scope: ScopeId, file: FileId, text: &str) -> String {
        replace_references(text, |path| {
            let DocReference { value, literal, .. } = self.doc_reference(scope, file, path)?;
            Some(literal.unwrap_or_else(|| match value {
                Some((Type::List(ty), list)) if !list.items().is_empty() => {
                    join_list(list.items().iter().map(|item| ty.show(item)), "and")
                }
                Some((ty, value)) => ty.show(&value),
                None => format!("`{path}`"),
            }))
        })
    }

    pub fn expand_doc(&mut self, scope: ScopeId, file: FileId, doc: &mut DocText) {
        for text in doc.paragraphs.iter_mut().chain(doc.notes.iter_mut().map(|(_, text)| text)) {
            *text = self.expand_text(scope, file, text);
        }
    }

    pub(super) fn expand_notes(&mut self, scope: ScopeId, notes: &[Note]) -> Vec<Note> {
        let expand = |note: &Note| Note {
            text: self.expand_text(scope, note.span.file, &note.text),
            ..*note
        };
        notes.iter().map(expand).collect()
    }

    /// Every reference in the files of `scopes`.
    pub(super) fn doc_references(
        &mut self,
        scopes: impl Iterator<Item = ScopeId>,
    ) -> DocReferences {
        let (mut found, symbols, sources) = (DocReferences::default(), self.symbols, self.sources);
        for (scope, &file) in scopes.flat_map(|x| symbols[x].files.iter().map(move |y| (x, y))) {
            replace_references(&sources.file(file).text, |path| {
                found.insert((scope, file, path.into()), self.doc_reference(scope, file, path)?);
                None
            });
        }
        found
    }

    fn doc_reference(&mut self, scope: ScopeId, file: FileId, path: &str) -> Option<DocReference> {
        let path: String = path.nfc().collect();
        let names: Vec<_> = path.split('.').collect();
        let symbols = self.symbols;
        let module = symbols[scope].module(names[0], file).flatten();
        let imported = module.and_then(|module| self.reference_in(&symbols[module], &names[1..]));
        imported.or_else(|| self.reference_in(symbols[scope].seen_from(file), &names))
    }

    /// A constant comes before a rule of the same name.
    fn reference_in(&mut self, scope: &ModuleScope, names: &[&str]) -> Option<DocReference> {
        let (symbols, (&name, mut fields)) = (self.symbols, names.split_first()?);
        let (def, mut ty, mut value) = if let Some(&def) = scope.constants.get(name) {
            let constant = self.declared_constant(def, symbols[def].name.span)?;
            (def, constant.ty, constant.value)
        } else if fields.is_empty() {
            let def = *scope.callables.get(name).or(scope.types.get(name))?;
            return Some(DocReference { def, value: None, literal: None });
        } else {
            let (def, word) = match (scope.types.get(name), scope.words.get(name).map(|x| &x[..])) {
                (Some(&def), _) => (def, *fields.split_off_first()?),
                (_, Some(&[def])) => (def, name),
                _ => return None,
            };
            let ty = self.named_type(def, symbols[def].name.span);
            let Type::Enum(words) = &ty else { return None };
            let word = Value::Word(words.find(word)?);
            (def, ty, word)
        };
        for field in fields {
            (ty, value) = self.field_of(&ty, &value, field)?;
        }
        let literal = match symbols[def].definition {
            Definition::Const { value, .. }
                if matches!(value.kind, ExprKind::Number(_) | ExprKind::OrMore(_))
                    && !self.sources.text(value.span).contains(char::is_alphabetic) =>
            {
                Some(self.sources.text(value.span).into())
            }
            _ => None,
        };
        let has_records = ty.contains(&|part| matches!(part, Type::Record(_)));
        let value = (!has_records || !fields.is_empty()).then_some((ty, value));
        Some(DocReference { def, value, literal })
    }

    /// A record's field, or a word's cell if that rolls no dice.
    fn field_of(&mut self, ty: &Type, value: &Value, name: &str) -> Option<(Type, Value)> {
        if let Type::Record(record) = ty {
            let (at, field) = field_named(record, name)?;
            return Some((field.clone(), value.items().get(at)?.clone()));
        }
        let (words, &Value::Word(word)) = (self.enum_of_type(ty)?, value) else { return None };
        let span = self.symbols[words.def()].name.span;
        let column = self.column(&words, words.find_column(name)?, span)?;
        Some((column.ty.clone(), column.cell(word)?.plain()?.clone()))
    }
}
