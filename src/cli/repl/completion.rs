//! Tab completion of commands, modules, files, names, enum variants and fields.

use std::collections::{BTreeMap, BTreeSet};

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper, Result};
use unicode_ident::is_xid_continue;

use super::entry::COMMANDS;
use crate::api::{ModuleRef, Session};
use crate::cli::context;
use crate::cli::disk::DiskLoader;
use crate::program::Type;
use crate::source::library;

#[derive(Default)]
pub struct NameCompleter {
    /// Each with the type of its value, if it has one.
    names: BTreeMap<String, Type>,
}

impl NameCompleter {
    pub fn new(session: &Session) -> Self {
        Self { names: session.names() }
    }

    /// The start offset of the last word of `prefix`, and its completions.
    fn candidates(&self, prefix: &str) -> (usize, Vec<String>) {
        let start = match prefix.starts_with(':') && !prefix.contains(' ') {
            true => 0,
            false => prefix.trim_end_matches(is_xid_continue).len(),
        };
        let (before, word) = prefix.split_at(start);
        let owner = before.strip_suffix('.').filter(|owner| !owner.ends_with('.'));
        let path = owner.and_then(|text| text.rsplit(|x| x != '.' && !is_xid_continue(x)).next());
        let all_names: BTreeSet<String> = match path {
            _ if word.starts_with(':') => COMMANDS.map(|name| format!(":{name}")).into(),
            Some(path) => self.members(path).into_iter().collect(),
            None if before.starts_with(":load") => module_names().collect(),
            None => self.names.keys().cloned().chain(module_names()).collect(),
        };
        (start, all_names.into_iter().filter(|name| name.starts_with(word)).collect())
    }

    /// What may follow `path` and a dot.
    fn members(&self, path: &str) -> Vec<String> {
        let mut parts = path.split('.').filter(|part| !part.is_empty());
        let Some(first) = parts.next() else { return self.names.keys().cloned().collect() };
        let Some(ty) = self.names.get(first) else {
            let module = library::find(first).map(|module| ModuleRef::Library(module.name.into()));
            let Some(module) = module else { return Vec::new() };
            let inner = Self::new(&Session::new(context(&DiskLoader), Some(module)));
            return inner.members(&path[first.len()..]);
        };
        let fields = |ty: &Type| match ty {
            Type::Record(record) => record.fields.clone(),
            _ => Vec::new(),
        };
        let field_type =
            |ty: Type, part| Some(fields(&ty).into_iter().find(|f| f.name == part)?.ty);
        let owner = parts.try_fold(ty.clone(), field_type);
        owner.iter().flat_map(fields).map(|field| field.name).collect()
    }
}

fn module_names() -> impl Iterator<Item = String> {
    library::modules().iter().map(|module| module.name.into())
}

impl Completer for NameCompleter {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> Result<(usize, Vec<String>)> {
        let (start, mut candidates) = self.candidates(&line[..cursor]);
        if !line[..cursor].starts_with(":load ") {
            return Ok((start, candidates));
        }
        let (path_start, paths) = FilenameCompleter::new().complete_path(line, cursor)?;
        if path_start != start {
            candidates.clear();
        }
        let paths = paths.into_iter().map(|path| path.replacement);
        candidates
            .extend(paths.filter(|path| path.ends_with(".wgr") || path.ends_with(['/', '\\'])));
        Ok((path_start, candidates))
    }
}

impl Hinter for NameCompleter {
    type Hint = String;
}

impl Highlighter for NameCompleter {}
impl Validator for NameCompleter {}
impl Helper for NameCompleter {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_names_words_fields_and_library_items_are_offered() {
        let mut session = Session::new(context(&DiskLoader), None);
        let items = "enum Cover { open, hedge }; record Unit { figures = 6, cover = open }
                     const guards = Unit()";
        assert!(session.declare(items).is_ok());
        let completer = NameCompleter::new(&session);
        assert_eq!(completer.candidates(":re"), (0, vec![":reload".into()]));
        assert_eq!(completer.candidates("1 + gua"), (4, vec!["guards".into()]));
        assert_eq!(completer.candidates("x == hed").1, ["hedge"]);
        assert_eq!(completer.candidates("f(guards.").1, ["cover", "figures"]);
        assert!(completer.candidates(":odds impetus.mel").1.contains(&"melee".into()));
    }
}
