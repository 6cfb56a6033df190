//! Which diagnostics an editor shows in a file, where it shows them, and their fixes.

use super::FileIndex;
use crate::api::Diagnostic;
use crate::program::Type;
use crate::source::{Fix, Remedy, Span, help};

/// A diagnostic, placed in the indexed file.
pub struct PlacedDiagnostic {
    /// Its fixes all edit this file.
    pub diagnostic: Diagnostic,
    /// `None` if nothing in the file leads to it.
    pub span: Option<Span>,
}

impl FileIndex {
    /// An error in another file is shown at its import. A warning in another file is dropped.
    pub fn placed_diagnostics(&self) -> impl Iterator<Item = PlacedDiagnostic> {
        self.diagnostics.iter().filter_map(|found| {
            let labels = found.inner.labels.iter();
            let mut spans = labels.map(|label| self.sources.rule_file_span(label.span));
            let local_span = spans.clone().find(|span| span.file == self.file);
            if local_span.is_none() && !found.is_error() {
                return None;
            }
            let span = local_span.or_else(|| self.import_spans.get(&spans.next()?.file).copied());
            let mut diagnostic = found.clone();
            if let (Some(Remedy::SetName(name)), Some(span)) = (&found.inner.remedy, local_span)
                && let Some(fix) = self.assignment(name, span)
            {
                diagnostic.inner = diagnostic.inner.help(help!("Set it first, as in {}.", fix));
            }
            diagnostic.inner.fixes.retain(|fix| fix.span().file == self.file);
            Some(PlacedDiagnostic { diagnostic, span })
        })
    }

    /// What a menu or a button calls a fix.
    pub fn fix_title(&self, fix: &Fix) -> String {
        let new = fix.edits[0].replacement.trim();
        match (self.sources.text(fix.span()).trim(), fix.spellings[0].as_str()) {
            _ if fix.edits.len() > 1 => format!("Write {fix}"),
            (old, "") => format!("Remove `{old}`"),
            ("", _) => format!("Add `{new}`"),
            (old, _) => format!("Change `{old}` to `{new}`"),
        }
    }

    /// An editor has no settings, so a script's free name is given a value before the first step.
    fn assignment(&self, name: &str, used_at: Span) -> Option<Fix> {
        let is_condition = self.info.expected_types.get(&used_at) == Some(&Type::Bool);
        let assignment = format!("{name} = {}", if is_condition { "yes" } else { "1" });
        let before = &self.text()[..self.first_step?.start as usize];
        let mut lines = before.rsplit('\n');
        let indent = lines.next().unwrap_or_default();
        // The `##` lines above a step are its wording, and stay with it.
        let docs = lines.take_while(|line| line.trim_start().starts_with("##"));
        let (offset, separator) = match indent.trim().is_empty() {
            true => {
                let docs_len: usize = docs.map(|line| line.len() + 1).sum();
                (before.len() - indent.len() - docs_len, "\n")
            }
            false => (before.len(), "; "),
        };
        let fix = Fix::before(Span::new(self.file, offset, offset), assignment.clone() + separator);
        Some(Fix { spellings: vec![assignment], ..fix })
    }
}
