//! Amends a modifier list, whose lines are keyed by label.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::RulebookBuilder;
use crate::check::messages::{error, format_list};
use crate::source::{Fix, help};
use crate::syntax::tree::{LineChange, ModifierKind, ModifierLine, Name};

impl RulebookBuilder<'_> {
    pub(super) fn amend_lines(
        &mut self,
        list: &Name,
        lines: &mut Vec<ModifierLine>,
        changes: &[LineChange],
    ) {
        let is_cap = |line: &&ModifierLine| matches!(line.kind, ModifierKind::Cap(_));
        let trailing_caps =
            lines.split_off(lines.len() - lines.iter().rev().take_while(is_cap).count());
        // A label briefly has two lines if the new one is added before the old one is dropped.
        let mut positions = FxHashMap::<_, Vec<usize>>::default();
        for (at, label) in lines.iter().enumerate().filter_map(|(at, x)| Some((at, label_of(x)?))) {
            positions.entry(label.text.clone()).or_default().push(at);
        }
        // A house rule's line beneath this file stands beside the library's, and is the one meant.
        for same in positions.values_mut() {
            same.sort_by_cached_key(|&at| (lines[at].span.file == self.file, Reverse(at)));
        }
        let mut slots: Vec<_> = lines.drain(..).map(Some).collect();
        for change in changes {
            match change {
                LineChange::Add(line) => {
                    if let Some(label) = label_of(line) {
                        positions.entry(label.text.clone()).or_default().push(slots.len());
                    }
                    slots.push(Some(line.clone()));
                }
                LineChange::Change { label, .. } | LineChange::Drop { label } => {
                    let mut indices = positions.get(&label.text).into_iter().flatten();
                    let Some((at, old)) = indices.find_map(|&at| Some((at, slots[at].take()?)))
                    else {
                        self.report_unknown_label(list, label, slots.iter().flatten());
                        continue;
                    };
                    self.replaced.push((old.span, old.doc.clone()));
                    slots[at] = apply_change(old, change);
                }
            }
        }
        lines.extend(slots.into_iter().flatten().chain(trailing_caps));
    }

    fn report_unknown_label<'l>(
        &mut self,
        list: &Name,
        Name { text, span }: &Name,
        lines: impl Iterator<Item = &'l ModifierLine> + Clone,
    ) {
        // The label may be on a line that failed to parse.
        if lines.clone().any(|line| matches!(line.kind, ModifierKind::Error)) {
            return;
        }
        let labels = || lines.clone().filter_map(label_of);
        let texts = || labels().map(|label| label.text.as_str());
        let suggestion = self.suggest(text, texts()).or_else(|| {
            let mut longer = texts().filter(|candidate| candidate.contains(text.as_str()));
            longer.next().filter(|_| longer.next().is_none())
        });
        let message = format!("`{}` has no line labelled \"{text}\"", list.text);
        let diagnostic = error("not-in-base", message, *span, "not one of its labels");
        self.diagnostics.push(match labels().find(|label| Some(&*label.text) == suggestion) {
            Some(near) => diagnostic.label(near.span, "it has this").help(help!(
                "Did you mean {}?",
                Fix::replace(*span, format!("\"{}\"", near.text.replace('"', "\\\"")))
            )),
            None => {
                let all = format_list(texts(), "and").replace('`', "\"");
                diagnostic.label(list.span, "declared here").help(format!("Its labels are {all}."))
            }
        });
    }
}

/// Applies a `change` to a line, or returns `None` for a `drop`.
fn apply_change(mut line: ModifierLine, change: &LineChange) -> Option<ModifierLine> {
    let (ModifierKind::Line(modifier), LineChange::Change { operation, amount, span, .. }) =
        (&mut line.kind, change)
    else {
        return None;
    };
    (modifier.operation, modifier.amount, line.span) = (*operation, amount.clone(), *span);
    Some(line)
}

fn label_of(line: &ModifierLine) -> Option<&Name> {
    match &line.kind {
        ModifierKind::Line(modifier) => Some(&modifier.label),
        _ => None,
    }
}
