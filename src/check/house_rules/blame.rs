//! Attributes an error in a base to the house-rule change that caused it, by bisection.
//!
//! A new word can leave a gap in a table that the house rule's author never touched, and may not be
//! able to edit. The module is rechecked with prefixes of its n changes, in O(log n) checks per
//! error. An error that appears with no changes belongs to the base.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CLASH, RulebookBuilder, change_syntax};
use crate::check::definitions::Definitions;
use crate::check::modules::{ModuleId, ModuleSet};
use crate::check::question::check_script;
use crate::check::symbol_table::SymbolTable;
use crate::source::{Diagnostic, Label, Sources, Span};
use crate::syntax::tree::{ExprKind, Item, ItemKind, Name};

/// Each trial is a full check. Past this many, the `extends` line is blamed instead.
const MAX_TRIALS: usize = 64;

/// The search state for a house rule and those beneath it.
struct Bisector<'a> {
    modules: &'a ModuleSet<'a>,
    sources: &'a Sources,
    /// The root base, then each house rule.
    layers: Vec<ModuleId>,
    /// Every change, with its layer. In each layer, additions come first, since the rest use them.
    changes: Vec<(usize, &'a Item)>,
    /// The diagnostics found with each prefix length of `changes`.
    trials: FxHashMap<usize, FxHashSet<(&'static str, Option<Span>)>>,
}

/// Moves the diagnostics that the house rule `module` causes in its bases into its own file.
pub fn assign_blame(
    modules: &ModuleSet,
    sources: &Sources,
    module: ModuleId,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if diagnostics.is_empty() || modules[module].rulebook.files.len() == 1 {
        return;
    }
    let mut bisector = Bisector::new(modules, sources, module);
    let rejected = diagnostics.iter().filter(|diagnostic| is_rejected_change(diagnostic));
    let rejected: Vec<_> = rejected.filter_map(Diagnostic::span).collect();
    // A line that did not parse may be the change that would mend the base.
    let has_lost_line =
        modules[module].tree.script.iter().any(|x| matches!(x.kind, ExprKind::Error));
    diagnostics.retain_mut(|diagnostic| {
        let Some(cause) = bisector.find_cause(diagnostic) else {
            bisector.label_amended_definition(diagnostic);
            return true;
        };
        bisector.move_to_cause(cause, diagnostic);
        !has_lost_line
            && !rejected.iter().any(|&span| cause.span.contains(sources.rule_file_span(span)))
    });
}

/// Whether this error rejects a change, so that other errors from that change are redundant.
fn is_rejected_change(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code, "changed-signature" | "not-in-base" | "missing-column")
}

impl<'a> Bisector<'a> {
    fn new(modules: &'a ModuleSet, sources: &'a Sources, module: ModuleId) -> Self {
        let layers = modules.layers(module);
        let mut changes = Vec::new();
        for (layer, &module) in layers.iter().enumerate().skip(1) {
            changes.extend(modules[module].tree.items.iter().map(|item| (layer, item)));
        }
        changes.retain(|(_, item)| !matches!(item.kind, ItemKind::Test { .. }));
        changes.sort_by_cached_key(|&(layer, item)| match item.kind {
            ItemKind::Extends(_) => (layer, 0),
            ItemKind::Amend { .. } | ItemKind::Define { is_override: true, .. } => (layer, 2),
            _ => (layer, 1),
        });
        Self { modules, sources, layers, changes, trials: FxHashMap::default() }
    }

    fn layer_of(&self, span: Span) -> Option<usize> {
        let file = self.sources.rule_file(span);
        self.layers.iter().position(|&module| self.modules[module].file == file)
    }

    /// The change in a later layer that causes a diagnostic, if any.
    fn find_cause(&mut self, diagnostic: &Diagnostic) -> Option<&'a Item> {
        let layer = self.layer_of(diagnostic.span().filter(|_| diagnostic.code != CLASH)?)?;
        let mut good = self.changes.partition_point(|&(own, _)| own <= layer);
        let mut bad = self.changes.len();
        if good == bad || !self.reproduces(diagnostic, bad) || self.reproduces(diagnostic, good) {
            return None;
        }
        // A house rule is checked without those beside it, so prefixes can be bisected only within one.
        if self.layers.iter().any(|&module| self.modules[module].extends.len() > 1) {
            for layer in (layer + 1..self.layers.len()).take(MAX_TRIALS) {
                let end = self.changes.partition_point(|&(own, _)| own <= layer);
                if self.reproduces(diagnostic, end) {
                    bad = end;
                    break;
                }
                good = end;
            }
        }
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.trials.len() >= MAX_TRIALS && !self.trials.contains_key(&middle) {
                let layer = self.changes[bad - 1].0;
                return Some(self.changes.iter().find(|change| change.0 == layer)?.1);
            }
            *(if self.reproduces(diagnostic, middle) { &mut bad } else { &mut good }) = middle;
        }
        Some(self.changes[good].1)
    }

    fn reproduces(&mut self, diagnostic: &Diagnostic, changes: usize) -> bool {
        if !self.trials.contains_key(&changes) {
            let found = self.check_with(changes).into_iter();
            self.trials.insert(changes, found.map(|found| (found.code, found.span())).collect());
        }
        self.trials[&changes].contains(&(diagnostic.code, diagnostic.span()))
    }

    fn check_with(&self, changes: usize) -> Vec<Diagnostic> {
        let applied = &self.changes[..changes];
        let layer = applied.last().map_or(0, |&(layer, _)| layer);
        let (module, parsed) = (self.layers[layer], &self.modules[self.layers[layer]]);
        let rulebook = match parsed.base.as_deref().filter(|_| layer > 0) {
            Some(_) => {
                let own = applied.iter().filter(|change| change.0 == layer).map(|change| change.1);
                &RulebookBuilder::new(parsed, self.sources).build(own).0
            }
            None => &*parsed.rulebook,
        };
        let mut symbols = SymbolTable::new(self.sources);
        let scope = symbols.add_with_rulebook(self.modules, module, rulebook);
        let mut definitions = Definitions::new(self.sources, &symbols, &[]);
        symbols[scope].definitions().for_each(|def| definitions.check(def));
        check_script(&mut definitions, scope);
        definitions.diagnostics
    }

    fn move_to_cause(&self, cause: &Item, diagnostic: &mut Diagnostic) {
        let Some(original_span) = diagnostic.span() else { return };
        let is_in_cause =
            |label: &Label| cause.span.contains(self.sources.rule_file_span(label.span));
        let label = match diagnostic.labels.iter().position(is_in_cause) {
            Some(own) => diagnostic.labels.remove(own),
            None if matches!(&cause.kind, ItemKind::Extends(all) if all.len() > 1) => {
                Label { span: cause.span, message: "because these are combined".into() }
            }
            None => Label { span: item_name(cause).span, message: "because of this change".into() },
        };
        diagnostic.labels.insert(0, label);
        diagnostic.fixes.retain(|fix| fix.span().file == cause.span.file);
        let top = &self.modules[self.layers[self.layers.len() - 1]].rulebook;
        let in_rules = self.sources.rule_file_span(original_span);
        if let Some(owner) = top.entries.iter().find(|entry| entry.contains_span(in_rules)) {
            let (base, syntax) =
                (&self.sources.file(original_span.file).name, change_syntax(owner));
            let note = format!("Leave `{base}` as it is, and put this right with {syntax}.");
            diagnostic.notes.push(note);
        }
    }

    /// Adds a label at the amended definition to an error that lies wholly in the amendment.
    fn label_amended_definition(&self, diagnostic: &mut Diagnostic) {
        let Some(error_span) = diagnostic.span().filter(|_| diagnostic.is_error()) else { return };
        let Some(layer) = self.layer_of(error_span) else { return };
        let entries = &self.modules[self.layers[layer]].rulebook.entries;
        let in_rules = self.sources.rule_file_span(error_span);
        let amended = entries.iter().find(|entry| entry.contains_span(in_rules));
        let name = amended.map(|entry| entry.name.span).filter(|name| name.file != in_rules.file);
        let is_in_one_file = diagnostic.labels.iter().all(|x| x.span.file == error_span.file);
        if let Some(span) = name.filter(|_| is_in_one_file) {
            diagnostic.labels.push(Label { span, message: "this is what is amended".into() });
        }
    }
}

fn item_name(item: &Item) -> &Name {
    match &item.kind {
        ItemKind::Define { name, .. } | ItemKind::Amend { name, .. } => name,
        ItemKind::Test { title, .. } => title,
        ItemKind::Use { module, .. } => module.as_name(),
        ItemKind::Extends(modules) => modules[0].as_name(),
    }
}
