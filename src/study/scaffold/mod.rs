//! Generates a new rule file: a small game, or a house rule with examples drawn from its base.
//!
//! Each example is validated against the base, alone and with the earlier examples, so that the
//! file still checks and passes its test when it is uncommented.

mod examples;
mod rule;
#[cfg(feature = "cli")]
mod starter;

use std::io;
use std::path::Path;

use super::run_tests;
use crate::check::{Checker, DeclarationKind, ModuleRef, ModuleSnapshot};
use crate::source::{Diagnostic, Loader, Sources, Span};
use examples::{EXAMPLE_KINDS, candidates};

/// The number of candidates tried for each example, and for the test.
const MAX_CANDIDATES: usize = 12;

/// A file that is about to be written.
pub struct Scaffold<'a> {
    pub loader: &'a dyn Loader,
    pub path: &'a Path,
}

impl Scaffold<'_> {
    /// For each kind of change, its title and an example that is valid between `head` and `test`.
    pub fn select_examples(
        &self,
        base: &ModuleSnapshot,
        sources: &Sources,
        head: &str,
        test: &str,
    ) -> Vec<(&'static str, String)> {
        let (mut chosen, mut accepted) = (Vec::new(), String::new());
        for (kind, candidates) in EXAMPLE_KINDS.into_iter().zip(candidates(base, sources)) {
            let is_valid = |example: &String| {
                let is_valid_with =
                    |others: &str| self.is_valid(&format!("{head}{others}{example}{test}"));
                is_valid_with("") && (accepted.is_empty() || is_valid_with(&accepted))
            };
            if let Some(example) = candidates.into_iter().take(MAX_CANDIDATES).find(is_valid) {
                accepted += &example;
                chosen.push((kind, example));
            }
        }
        chosen
    }

    /// The errors that the file would have with this text, and the sources that they point into.
    pub fn errors(&self, text: &str) -> (Vec<Diagnostic>, Sources) {
        let draft = DraftLoader { scaffold: self, text };
        let mut checker = Checker::new(&draft);
        let mut found = checker.check(&ModuleRef::File(self.path.into()));
        found.retain(|diagnostic| diagnostic.is_error());
        (found, checker.sources().clone())
    }

    /// Whether the file would pass its test with this text, with no warnings of its own.
    fn is_valid(&self, text: &str) -> bool {
        let draft = DraftLoader { scaffold: self, text };
        let mut checker = Checker::new(&draft);
        let Ok(suite) = checker.suite(&ModuleRef::File(self.path.into())) else { return false };
        let is_own = |span: Span| checker.sources().file(span.file).text == text;
        !suite.warnings.iter().flat_map(|warning| &warning.labels).any(|label| is_own(label.span))
            && run_tests(&suite, &checker).iter().all(|test| test.failures.is_empty())
    }
}

/// A loader that also serves the unwritten file.
struct DraftLoader<'a> {
    scaffold: &'a Scaffold<'a>,
    text: &'a str,
}

impl Loader for DraftLoader<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Scaffold { loader, path: new } = self.scaffold;
        let is_new = path.file_name() == new.file_name();
        if path == *new {
            return Ok(self.text.into());
        }
        loader.read(path).or_else(|error| if is_new { Ok(self.text.into()) } else { Err(error) })
    }
}

/// The rules that need no settings: those with dice first, then those that reach most functions.
pub fn main_rules(snapshot: &ModuleSnapshot) -> impl Iterator<Item = &str> {
    let rules = snapshot.callables().filter(|declaration| {
        declaration.kind == DeclarationKind::Rule
            && !declaration.is_helper
            && declaration.has_all_defaults()
    });
    let mut names: Vec<_> = rules.map(|rule| rule.name.as_str()).collect();
    let priority =
        |name: &str| (snapshot.rolls_dice(name), snapshot.reachable_functions(name).len());
    names.sort_by_cached_key(|name| std::cmp::Reverse(priority(name)));
    names.into_iter().take(MAX_CANDIDATES)
}
