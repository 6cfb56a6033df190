//! Adds a definition to a rulebook, either as a new entry or as an override of the base's.

use std::mem::discriminant;
use std::sync::Arc;

use super::{RulebookBuilder, RulebookEntry, change_syntax, describe_kind};
use crate::check::messages::error;
use crate::check::symbol_table::Namespace;
use crate::source::{Diagnostic, Fix, Severity, Span, help};
use crate::syntax::tree::{self, Definition, Field, Item, Name, Note};

impl RulebookBuilder<'_> {
    pub(super) fn define(
        &mut self,
        item: &Item,
        name: &Name,
        definition: &Definition,
        overrides: bool,
    ) -> Option<()> {
        let entry = RulebookEntry {
            name: name.clone(),
            definition: definition.clone(),
            amendment_rows: Vec::new(),
            doc: item.doc.clone(),
            is_helper: item.is_helper,
            spans: vec![item.extent],
            notes: Note::within(&self.tree.notes, item.extent).into(),
            dropped: Vec::new(),
            files: vec![self.file],
            is_house_rule: self.rulebook.files.len() > 1,
            is_library: self.is_library,
            previous: None,
            branches: Vec::new(),
            contested: Default::default(),
        };
        let entries = &self.rulebook.entries;
        let conflicts = self.positions_of(name);
        let conflicts =
            conflicts.filter(|&at| shares_namespace(&entries[at].definition, definition));
        // What only the library has may be hidden. A helper is hidden in silence.
        let may_hide =
            |at: usize| !overrides && entries[at].is_library && !entries[at].is_house_rule;
        let conflict =
            conflicts.min_by_key(|&at| (may_hide(at), may_hide(at) && entries[at].is_helper));
        match (conflict, definition) {
            (Some(_), Definition::Error) => None,
            (Some(position), _) if may_hide(position) => {
                let old = Some(&entries[position]).filter(|old| !old.is_helper);
                self.diagnostics.extend(old.map(|old| hiding_warning(&entry, old, item.span)));
                self.rulebook.entries.push(Arc::new(entry));
                Some(())
            }
            (Some(position), _) => self.replace(position, entry, item.span, overrides),
            (None, _) => {
                if overrides && !matches!(definition, Definition::Error) {
                    self.report_nothing_to_override(name, definition);
                }
                self.rulebook.entries.push(Arc::new(entry));
                Some(())
            }
        }
    }

    fn replace(
        &mut self,
        position: usize,
        mut new: RulebookEntry,
        line: Span,
        overrides: bool,
    ) -> Option<()> {
        let old = self.rulebook.entries[position].clone();
        if !overrides {
            return self.reject(redeclaration_error(&new, &old, line));
        }
        if !can_override(&old.definition, &new.definition) {
            return self.reject(invalid_override_error(&new.name, &new.definition, &old));
        }
        self.record_change(position, &new.name, true)?;
        if let (Some(unwritten @ None), Some(written)) =
            (declared_type(&mut new.definition), declared_type(&mut old.definition.clone()))
        {
            *unwritten = written.take();
        }
        inherit_parameters(&mut new.definition, &old.definition);
        if new.doc.is_empty() {
            new.doc.clone_from(&old.doc);
        }
        new.is_helper |= old.is_helper;
        new.is_library = old.is_library;
        new.files.splice(..0, old.files.iter().copied());
        self.rulebook.entries[position] = Arc::new(RulebookEntry { previous: Some(old), ..new });
        Some(())
    }

    fn report_nothing_to_override(&mut self, name: &Name, definition: &Definition) {
        let Some(other) = self.find(name, |_| true) else {
            return self.report_not_in_base(name, "override");
        };
        let other = &self.rulebook.entries[other];
        self.diagnostics.push(invalid_override_error(name, definition, other));
    }
}

pub(super) fn shares_namespace(old: &Definition, new: &Definition) -> bool {
    Namespace::of(old).iter().any(|namespace| Namespace::of(new).contains(namespace))
}

/// Rules, tables and modifier lists share a call syntax, so each may override another.
fn can_override(old: &Definition, new: &Definition) -> bool {
    use Definition::{Const, Error, Ladder, Modifiers, Rule, Table};
    let is_callable = |x: &Definition| matches!(x, Rule { .. } | Table { .. } | Modifiers { .. });
    match old {
        Error => true,
        Const { .. } | Ladder { .. } => discriminant(old) == discriminant(new),
        _ => is_callable(old) && is_callable(new),
    }
}

/// A parameter with no default inherits the base's, and the base's last parameters follow the
/// override's own if it leaves them out. So the base can gain a default or a parameter with one.
fn inherit_parameters(new: &mut Definition, old: &Definition) {
    let (Definition::Rule { params, .. }
    | Definition::Modifiers { params, .. }
    | Definition::Ladder { params, .. }
    | Definition::Table { params, .. }) = new
    else {
        return;
    };
    for (new, old) in params.iter_mut().zip(old.parameters().unwrap_or_default()) {
        if new.default.is_none() && new.name.text == old.name.text {
            new.default.clone_from(&old.default);
        }
    }
    let written = |all: &[Field]| all.iter().take_while(|field| !field.is_implicit()).count();
    let (old, end) = (old.parameters().unwrap_or_default(), written(params));
    let old = &old[..written(old)];
    let same = params.iter().zip(old).take_while(|(new, old)| new.name.text == old.name.text);
    let omitted = &old[same.count()..];
    let can_omit = |old: &Field| {
        old.default.is_some() && params.iter().all(|new| new.name.text != old.name.text)
    };
    if omitted.iter().all(can_omit) {
        params.splice(end..end, omitted.iter().cloned());
    }
}

/// The result or value type annotation, if this kind of definition can have one.
fn declared_type(definition: &mut Definition) -> Option<&mut Option<tree::Type>> {
    match definition {
        Definition::Rule { result, .. } | Definition::Table { result, .. } => Some(result),
        Definition::Const { ty, .. } => Some(ty),
        _ => None,
    }
}

fn redeclaration_error(new: &RulebookEntry, old: &RulebookEntry, line: Span) -> Diagnostic {
    let Name { text, span } = &new.name;
    let message = format!("the base has a `{text}` already");
    let diagnostic = error("declared-again", message, *span, "declared again")
        .label(old.name.span, format!("there it is {}", describe_kind(&old.definition)));
    let advice = match can_override(&old.definition, &new.definition) {
        true => {
            help!("To replace the base's, start this line with {}.", Fix::before(line, "override "))
        }
        false => format!("To change the base's, write {}.", change_syntax(old)).into(),
    };
    diagnostic.help(advice.then("For something new, choose another name."))
}

fn hiding_warning(new: &RulebookEntry, old: &RulebookEntry, line: Span) -> Diagnostic {
    let message = format!("the base has a `{}` already, and goes on using its own", new.name.text);
    Diagnostic { severity: Severity::Warning, message, ..redeclaration_error(new, old, line) }
}

fn invalid_override_error(name: &Name, new: &Definition, old: &RulebookEntry) -> Diagnostic {
    let (old_kind, new_kind) = (describe_kind(&old.definition), describe_kind(new));
    let message = match old_kind == new_kind {
        true => format!("{old_kind} cannot be overridden"),
        false => format!("{new_kind} cannot override {old_kind}"),
    };
    error("wrong-override", message, name.span, format!("this is {new_kind}"))
        .label(old.name.span, format!("the base's is {old_kind}"))
        .help(format!("To change it, write {}.", change_syntax(old)))
}
