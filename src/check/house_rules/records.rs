//! Amends a record: appends new fields, and merges changes into existing ones.

use rustc_hash::FxHashMap;

use super::RulebookBuilder;
use crate::check::messages::{duplicate, error, with_suggestion};
use crate::source::Diagnostic;
use crate::syntax::tree::{Field, Name};

impl RulebookBuilder<'_> {
    pub(super) fn amend_fields(&mut self, record: &Name, fields: &mut Vec<Field>, new: &[Field]) {
        let positions: FxHashMap<_, _> =
            fields.iter().map(|f| f.name.text.clone()).zip(0..).collect();
        let (inherited, mut seen) = (fields.len(), FxHashMap::default());
        for field in new {
            let Name { text, span } = &field.name;
            if let Some(first) = seen.insert(text, *span) {
                self.diagnostics.push(duplicate("field", text, *span, first));
            } else if let Some(&position) = positions.get(text) {
                self.merge_field(&mut fields[position], field);
            } else {
                let diagnostic = self.check_new(record, &fields[..inherited], field);
                fields.extend(diagnostic.is_none().then(|| field.clone()));
                self.diagnostics.extend(diagnostic);
            }
        }
    }

    fn merge_field(&mut self, existing: &mut Field, new: &Field) {
        if new.default.is_some() {
            self.replaced.push((existing.span, existing.doc.clone()));
        }
        *existing = Field {
            ty: new.ty.clone().or(existing.ty.take()),
            default: new.default.clone().or(existing.default.take()),
            doc: if new.doc.is_empty() { existing.doc.clone() } else { new.doc.clone() },
            ..new.clone()
        };
    }

    fn check_new(&mut self, record: &Name, old: &[Field], new: &Field) -> Option<Diagnostic> {
        let (Name { text, span }, names) = (&new.name, old.iter().map(|f| f.name.text.as_str()));
        let suggestion = match new.default {
            Some(_) => Some(self.likely_typo_of(text, names)?),
            None => self.suggest(text, names),
        };
        let diagnostic = match old.iter().find(|field| Some(&*field.name.text) == suggestion) {
            Some(near) => {
                let message = format!("`{}` has no field `{text}`", record.text);
                error("not-in-base", message, *span, "not one of its fields")
                    .label(near.name.span, "it has this")
                    .note("A field that really is new needs a default, and a rule that reads it.")
            }
            None => {
                let message = format!("the new field `{text}` needs a default");
                let label = format!("the base makes each `{}` without it", record.text);
                error("needs-default", message, new.span, "no default").label(record.span, label)
            }
        };
        Some(with_suggestion(diagnostic, *span, suggestion, || "Add `= …` after its type."))
    }
}
