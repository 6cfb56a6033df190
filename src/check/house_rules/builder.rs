//! Builds a module's rulebook: its base's entries, if any, then its own items in order.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::spellings::align_words;
use super::{Rulebook, RulebookEntry, change_syntax, describe_kind};
use crate::check::ModuleRef;
use crate::check::ast_queries::names_in_text;
use crate::check::messages::{duplicate, error, format_list, with_suggestion};
use crate::check::modules::ParsedModule;
use crate::check::printed_tables::mentions_shift;
use crate::check::rows::settle_words;
use crate::check::suggest::closest_match;
use crate::source::{Diagnostic, FileId, Sources, Span, limits};
use crate::syntax::DocText;
use crate::syntax::tree::{self, Amendment, Definition, Item, ItemKind, Name, Note};

/// A suggestion scans every name, so their number is capped for files with very many errors.
const MAX_SUGGESTIONS: usize = 200;

pub struct RulebookBuilder<'a> {
    pub(super) rulebook: Rulebook,
    pub(super) file: FileId,
    pub(super) is_library: bool,
    pub(super) tree: &'a tree::File,
    text: &'a str,
    pub(super) sources: &'a Sources,
    /// The positions of the base's entries, by name, except those that are hidden.
    inherited: FxHashMap<&'a str, Vec<usize>>,
    /// Where this file first changed an entry, and whether it overrode it.
    changed: FxHashMap<usize, (Span, bool)>,
    /// How often each name occurs in this file.
    mentions: OnceCell<FxHashMap<&'a str, usize>>,
    suggestions: usize,
    /// The spans and docs of the parts that the current amendment has replaced.
    pub(super) replaced: Vec<(Span, tree::Doc)>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> RulebookBuilder<'a> {
    pub fn new(module: &'a ParsedModule, sources: &'a Sources) -> Self {
        let (base, file, tree) = (module.base.as_deref(), module.file, &*module.tree);
        let mut builder = Self {
            rulebook: Rulebook::default(),
            file,
            is_library: matches!(module.module_ref, ModuleRef::Library(_)),
            tree,
            text: &sources.file(file).text,
            sources,
            inherited: FxHashMap::default(),
            changed: FxHashMap::default(),
            mentions: OnceCell::new(),
            suggestions: 0,
            replaced: Vec::new(),
            diagnostics: Vec::new(),
        };
        if let Some(line) = extends_line(tree) {
            builder.inherit(base, line);
        }
        builder.rulebook.files.push(file);
        builder
    }

    /// Applies these items of the file, and returns the rulebook and its diagnostics.
    pub fn build(mut self, items: impl Iterator<Item = &'a Item>) -> (Rulebook, Vec<Diagnostic>) {
        for item in items {
            let applied = match &item.kind {
                ItemKind::Define { name, definition, is_override } => {
                    self.define(item, name, definition, *is_override)
                }
                ItemKind::Amend { name, amendment } => self.amend(item, name, amendment),
                _ => continue,
            };
            self.rulebook.rejected.extend(applied.is_none().then_some(item.span));
        }
        // An entry that is shared is the base's, whose words are settled.
        for entry in self.rulebook.entries.iter_mut().filter_map(Arc::get_mut) {
            settle_words(&mut entry.definition);
        }
        (self.rulebook, self.diagnostics)
    }

    fn inherit(&mut self, base: Option<&'a Rulebook>, line: Span) {
        let Some(base) = base else { return self.rulebook.is_base_missing = true };
        if base.files.len() > limits::HOUSE_RULES.max {
            self.diagnostics
                .push(limits::HOUSE_RULES.exceeded().label(line, "this is one too many"));
            return self.rulebook.is_base_missing = true;
        }
        self.rulebook = base.clone();
        let namesakes = base.namesakes();
        for (position, entry) in base.entries.iter().enumerate() {
            if namesakes.iter().all(|&(hidden, _)| hidden != position) {
                self.inherited.entry(&entry.name.text).or_default().push(position);
            }
        }
    }

    fn amend(&mut self, item: &Item, name: &Name, amendment: &Amendment) -> Option<()> {
        let non_constant = self.find(name, |old| !matches!(old, Definition::Const { .. }));
        let Some(position) = non_constant.or_else(|| self.find(name, |_| true)) else {
            self.report_not_in_base(name, "amend");
            return None;
        };
        self.record_change(position, name, false)?;
        let (file, current) = (self.file, self.rulebook.entries[position].clone());
        let mut entry = RulebookEntry::clone(&current);
        if entry.files.last() != Some(&file) {
            entry.files.push(file);
            (entry.is_house_rule, entry.previous) = (true, Some(current));
            (entry.branches, entry.contested) = Default::default();
        }
        if let Amendment::Lines(changes) = amendment {
            entry.dropped.extend(changes.iter().filter_map(|change| match change {
                tree::LineChange::Drop { label } => Some(label.clone()),
                _ => None,
            }));
        }
        let old_len = self.diagnostics.len();
        let is_complete = self.apply_amendment(&mut entry, name, amendment).is_some();
        entry.spans.push(item.extent);
        for (span, doc) in self.replaced.drain(..) {
            remove_notes(&mut entry.notes, span, &doc);
        }
        let added = Note::within(&self.tree.notes, item.extent);
        entry.notes.extend_from_slice(added);
        self.rulebook.entries[position] = Arc::new(entry);
        (is_complete && !self.diagnostics[old_len..].iter().any(Diagnostic::is_error)).then_some(())
    }

    fn apply_amendment(
        &mut self,
        entry: &mut RulebookEntry,
        name: &Name,
        amendment: &Amendment,
    ) -> Option<()> {
        let RulebookEntry { name: owner, definition, amendment_rows, .. } = entry;
        let aligned = align_words(definition, amendment, self.sources);
        match (&mut *definition, aligned.as_ref().unwrap_or(amendment)) {
            (Definition::Error, _) => return None,
            (_, Amendment::Fields(fields)) if fields.is_empty() => {}
            (Definition::Record(old), Amendment::Fields(new)) => self.amend_fields(owner, old, new),
            (Definition::Modifiers { lines, .. }, Amendment::Lines(changes)) => {
                self.amend_lines(owner, lines, changes)
            }
            (Definition::Table { params, .. }, Amendment::Rows(rows)) => {
                // An implicit `shift` would hide the author's own name.
                if matches!(rows, tree::RowSource::Inline(rows) if mentions_shift(rows)) {
                    params.retain(|param| !param.is_implicit());
                }
                amendment_rows.push(rows.clone())
            }
            (Definition::Words(_) | Definition::Enum(_), Amendment::Words(words)) => {
                self.add_words(owner, definition, words)?
            }
            (
                Definition::Words(_) | Definition::Enum(_) | Definition::Ladder { .. },
                Amendment::Rows(rows),
            ) => self.amend_words(owner, definition, rows)?,
            (_, Amendment::Fields(fields)) if fields.iter().all(tree::Field::is_error) => {
                return None;
            }
            _ => return self.reject(invalid_amendment_error(name, entry)),
        }
        Some(())
    }

    /// The position of the base's first entry of this name that passes `test`.
    pub(super) fn find(&self, name: &Name, test: impl Fn(&Definition) -> bool) -> Option<usize> {
        self.positions_of(name).find(|&position| test(&self.rulebook.entries[position].definition))
    }

    pub(super) fn positions_of(&self, name: &Name) -> impl Iterator<Item = usize> {
        self.inherited.get(name.text.as_str()).into_iter().flatten().copied()
    }

    /// Amendments compose, but an override with any other change would lose one of the two.
    pub(super) fn record_change(&mut self, at: usize, name: &Name, overrides: bool) -> Option<()> {
        let (first, overrode) = *self.changed.entry(at).or_insert((name.span, overrides));
        if first == name.span || !(overrides || overrode) {
            return Some(());
        }
        let help = "An `override` replaces it whole, so put every change in that.";
        self.reject(duplicate("change to", &name.text, name.span, first).help(help))
    }

    pub(super) fn report_not_in_base(&mut self, Name { text, span }: &Name, keyword: &str) {
        if self.rulebook.is_base_missing {
            return;
        }
        let Some(line) = extends_line(self.tree) else {
            let message = format!("`{keyword}` needs a base, and this file extends nothing");
            let help = "Start the file with a line such as `extends \"game.wgr\"`.";
            let diagnostic = error("no-base", message, *span, "whose is this?");
            return self.diagnostics.push(diagnostic.help(help));
        };
        let mut candidates: Vec<_> = self.inherited.keys().copied().collect();
        candidates.sort_by_cached_key(|name| self.inherited[name][0]);
        let suggestion = self.suggest(text, candidates.iter().copied());
        let message = format!("the base has nothing called `{text}` to {keyword}");
        let diagnostic = error("not-in-base", message, *span, "not declared there");
        let near = suggestion.map(|name| self.rulebook.entries[self.inherited[name][0]].name.span);
        let (place, label) = near.map_or((line, "this is the base"), |near| (near, "it has this"));
        let (diagnostic, all) = (diagnostic.label(place, label), || format_list(candidates, "and"));
        let help = || format!("Something new needs no `{keyword}`. The base has {}.", all());
        self.diagnostics.push(with_suggestion(diagnostic, *span, suggestion, help));
    }

    pub(super) fn suggest<'n>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        self.suggestions += 1;
        (self.suggestions <= MAX_SUGGESTIONS).then(|| closest_match(name, candidates))?
    }

    /// The candidate that a new name is probably a typo of, if the file mentions it only once.
    pub(super) fn likely_typo_of<'n>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        let mentions = self.mentions.get_or_init(|| {
            let mut mentions = FxHashMap::default();
            names_in_text(self.text).for_each(|name| *mentions.entry(name).or_default() += 1);
            mentions
        });
        (mentions.get(name) == Some(&1)).then(|| self.suggest(name, candidates))?
    }

    pub(super) fn reject<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }
}

fn extends_line(tree: &tree::File) -> Option<Span> {
    tree.items.iter().find(|item| matches!(item.kind, ItemKind::Extends(_))).map(|item| item.span)
}

/// Removes the notes in the doc of a part that has been replaced.
fn remove_notes(notes: &mut Vec<Note>, part: Span, doc: &[String]) {
    for (_, text) in DocText::new(doc).notes {
        let is_match = |&at: &usize| notes[at].span.file == part.file && notes[at].text == text;
        let distance =
            |span: Span| span.end.abs_diff(part.start).min(span.start.abs_diff(part.end));
        let matching = (0..notes.len()).filter(is_match);
        if let Some(at) = matching.min_by_key(|&at| distance(notes[at].span)) {
            notes.remove(at);
        }
    }
}

fn invalid_amendment_error(name: &Name, old: &RulebookEntry) -> Diagnostic {
    let inside = |example| format!("Between the braces, give {example}.");
    let help = match old.definition {
        Definition::Record(_) => inside("fields with their defaults, as in `uphill: Bool = no`"),
        Definition::Modifiers { .. } => inside("lines that start with `add`, `change` or `drop`"),
        Definition::Words(_) | Definition::Enum(_) => inside("new words, or a header and rows"),
        Definition::Ladder { .. } | Definition::Table { .. } => inside("a header and rows"),
        _ => format!("Replace it whole, with {}.", change_syntax(old)),
    };
    let kind = describe_kind(&old.definition);
    let message = format!("`{}` is {kind}, and cannot be amended like this", name.text);
    error("wrong-amendment", message, name.span, "amended here")
        .label(old.name.span, "declared here")
        .help(help)
}
