//! Selects the definitions that a sheet prints, by a worklist over what they refer to and reach.
//!
//! Invariant: whatever a printed block names is printed. A definition that it reaches and that is
//! not printed hands its notes, and what it does not allow, to the printed ones.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::definitions::{EntryId, Modules};
use super::entries::Entry;
use super::writer::Dependencies;
use crate::check::DeclarationKind::*;
use crate::program::Type;

pub struct Selection<'a> {
    modules: &'a Modules<'a>,
    /// Every definition that is printed or reached.
    pub entries: BTreeMap<EntryId, Entry>,
    pub printed: BTreeSet<EntryId>,
    /// The enums whose words are compared by their order.
    pub ordered_enums: FxHashSet<EntryId>,
    /// The constants whose values some printed words give.
    pub given: FxHashSet<EntryId>,
    /// Each with whether it is to be printed.
    pending: Vec<(EntryId, bool)>,
}

impl<'a> Selection<'a> {
    /// `changed` names what a house rule changes, which is always printed. `intro` is what the
    /// file's doc refers to.
    pub fn new(
        modules: &'a Modules<'a>,
        changed: &FxHashSet<String>,
        intro: &Dependencies,
        script: Option<&Entry>,
    ) -> Self {
        let (entries, printed, ordered_enums, given, pending) = Default::default();
        let mut selection = Self { modules, entries, printed, ordered_enums, given, pending };
        selection.require(intro);
        if let Some(script) = script {
            selection.require(&script.needs);
            selection.follow(script);
        }
        // Constants come last, since the rest may give their values.
        for wants_constants in [false, true] {
            let own = modules.root_definitions();
            for def in own.filter(|&def| modules.is_constant(def) == wants_constants) {
                let entry = modules.entry(def);
                if entry.is_house_rule
                    || changed.contains(&entry.name.text)
                    || selection.is_wanted(def)
                {
                    selection.pending.push((def, true));
                }
            }
            selection.drain();
            while selection.queue_imported_lookups(script) {
                selection.drain();
            }
        }
        selection
    }

    fn drain(&mut self) {
        while let Some((def, is_printed)) = self.pending.pop() {
            let entry = self.entries.remove(&def).unwrap_or_else(|| {
                let entry = Entry::new(self.modules, def);
                self.follow(&entry);
                entry
            });
            if is_printed && self.printed.insert(def) {
                self.require(&entry.needs);
            }
            self.entries.insert(def, entry);
        }
    }

    /// Queues the tables and ladders of other modules that are behind an entry with no worded steps,
    /// since an author's steps name those that they need. Returns whether there are any.
    fn queue_imported_lookups(&mut self, script: Option<&Entry>) -> bool {
        let printed = self.printed.iter().map(|def| &self.entries[def]).chain(script);
        let unworded = printed.filter(|x| x.block.steps.is_empty() || x.block.is_generated);
        let hidden = unworded.flat_map(|entry| self.hidden_behind(entry).into_keys());
        let wanted =
            hidden.filter(|&x| self.is_imported_lookup(x) && !self.modules.entry(x).is_helper);
        self.pending = wanted.map(|def| (def, true)).collect();
        !self.pending.is_empty()
    }

    fn is_imported_lookup(&self, def: EntryId) -> bool {
        def.module != 0 && matches!(self.modules.declaration(def).kind, Table | Ladder)
    }

    /// Any other table, ladder or modifier list is printed wherever it is reached from.
    fn follow(&mut self, entry: &Entry) {
        self.require(&entry.aside_needs);
        for &def in &entry.callees {
            let kind = self.modules.declaration(def).kind;
            let is_chart =
                matches!(kind, Table | Ladder | Modifiers | Enum) && !self.is_imported_lookup(def);
            self.pending.push((def, is_chart && !self.modules.entry(def).is_helper));
        }
    }

    fn require(&mut self, needs: &Dependencies) {
        self.pending.extend(needs.definitions.iter().map(|&def| (def, true)));
        self.pending.extend(needs.values.iter().map(|&def| (def, false)));
        self.given.extend(&needs.values);
        self.ordered_enums.extend(&needs.ordered_enums);
    }

    /// Whether one of the game's own definitions is printed even if nothing refers to it.
    fn is_wanted(&self, def: EntryId) -> bool {
        let declared = self.modules.declaration(def);
        let has_defaults = declared.inputs.iter().any(|field| field.default.is_some());
        let has_notes = !declared.notes.is_empty();
        let is_input = || self.is_input_type(&declared.ty);
        match (declared.kind, &declared.ty) {
            _ if declared.is_helper => false,
            (Const, ty) if self.given.contains(&def) && !matches!(ty, Type::Record(_)) => false,
            _ if has_notes => true,
            // A record that only carries results between rules is omitted.
            (Record, _) => has_defaults && is_input(),
            _ if self.modules.is_plain_enum(def) => {
                !declared.doc.paragraphs.is_empty() || is_input()
            }
            // A list of records is an example scenario.
            (Const, Type::List(item)) if matches!(**item, Type::Record(_)) => false,
            _ => true,
        }
    }

    /// Whether a type occurs in the inputs of a callable or in a constant, other than a helper.
    fn is_input_type(&self, ty: &Type) -> bool {
        let all = self.modules.root_definitions().map(|def| self.modules.declaration(def));
        all.filter(|other| other.kind != Record && !other.is_helper).any(|other| {
            let own = (other.kind == Const).then_some(&other.ty);
            other.inputs.iter().map(|x| &x.ty).chain(own).any(|x| x.contains(&|part| part == ty))
        })
    }

    /// The entries that are not printed, and that `entry` reaches through none that is.
    pub fn hidden_behind(&self, entry: &Entry) -> BTreeMap<EntryId, &Entry> {
        let mut pending: Vec<_> = entry.callees.iter().chain(&entry.needs.values).collect();
        let mut hidden = BTreeMap::new();
        while let Some(def) = pending.pop() {
            if let Some(next) = self.entries.get(def).filter(|_| !self.printed.contains(def))
                && hidden.insert(*def, next).is_none()
            {
                pending.extend(&next.callees);
            }
        }
        hidden
    }
}
