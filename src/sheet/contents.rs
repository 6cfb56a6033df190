//! Selects a sheet's definitions by a worklist over their dependencies, and groups them by heading.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{EntryId, Modules};
use super::headings::HeadingIndex;
use super::writer::{Dependencies, Writer};
use super::{ProcedureStep, SheetBlock, SheetSection, parameters};
use crate::check::DeclarationKind::*;
use crate::program::Type;
use crate::syntax::tree::Definition;

/// A procedure that exceeds these limits is shown by its doc alone.
const MAX_STEPS: usize = 14;
const MAX_BRACKET_DEPTH: usize = 2;
const MAX_STEP_LENGTH: usize = 170;

struct SheetBuilder<'a> {
    modules: &'a Modules<'a>,
    /// The names that a house rule changes, which are always shown in full.
    changed: &'a FxHashSet<String>,
    /// Every reachable definition.
    blocks: BTreeMap<EntryId, SheetBlock>,
    /// Those that a printed block refers to, and all the printed blocks' dependencies.
    referenced: FxHashSet<EntryId>,
    needs: Dependencies,
}

pub fn build_sections(modules: &Modules, changed: &FxHashSet<String>) -> Vec<SheetSection> {
    let (blocks, referenced, needs) = Default::default();
    let mut builder = SheetBuilder { modules, changed, blocks, referenced, needs };
    let script = builder.collect_blocks();
    let mut headings = HeadingIndex::default();
    let mut groups: Vec<(String, Vec<EntryId>)> = Vec::new();
    for &def in builder.blocks.keys().filter(|&&def| builder.is_shown(def)) {
        let title = headings.heading_for(modules, def);
        match groups.iter_mut().rfind(|(other, _)| *other == title) {
            Some((_, defs)) => defs.push(def),
            None => groups.push((title, vec![def])),
        }
    }
    let enums = groups.iter().flat_map(|(_, defs)| defs).copied();
    let enums: Vec<_> = enums.filter(|&def| builder.is_plain_enum(def)).collect();
    let mut sections = vec![SheetSection { title: String::new(), blocks: Vec::from_iter(script) }];
    sections.extend(groups.into_iter().map(|(title, defs)| builder.build_section(title, &defs)));
    if !enums.is_empty() {
        let mut writer = builder.aggregate_writer("Terms", "");
        writer.write_glossary(&enums, |def| builder.needs.ordered_enums.contains(&def));
        let title = writer.block.title.clone();
        sections.push(SheetSection { title, blocks: vec![writer.block] });
    }
    sections.retain(|section| !section.blocks.is_empty());
    sections
}

impl<'a> SheetBuilder<'a> {
    /// Renders every reachable definition. Returns the script's block, if there is a script.
    fn collect_blocks(&mut self) -> Option<SheetBlock> {
        let modules = self.modules;
        let mut pending: Vec<_> = modules.root_definitions().collect();
        let mut trees = modules.layers.iter().map(|layer| &layer.tree);
        let script = trees.rfind(|tree| !tree.script.is_empty()).map(|tree| {
            let mut writer = self.aggregate_writer("Procedure", "");
            writer.block.steps = writer.render_steps(&tree.script);
            let is_outside_items = |at| tree.items.iter().all(|item| !item.extent.contains(at));
            let notes =
                tree.assumptions.iter().filter(|x| !x.is_file_level && is_outside_items(x.span));
            writer.block.notes.extend(notes.map(|note| note.text.clone()));
            pending.extend(self.record_dependencies(writer.needs));
            writer.block
        });
        let mut edges = FxHashMap::default();
        while let Some(def) = pending.pop() {
            if !self.blocks.contains_key(&def) {
                let Writer { block, needs, .. } = self.write_definition(def);
                pending.extend(&needs.definitions);
                let is_printed = !(block.steps.is_empty() && block.tables.is_empty());
                edges.extend(is_printed.then_some((def, needs)));
                self.blocks.insert(def, block);
            }
        }
        let mut pending: Vec<_> = self.blocks.keys().copied().collect();
        while let Some(def) = pending.pop() {
            if let Some(dependencies) = self.is_shown(def).then(|| edges.remove(&def)).flatten() {
                pending.extend(self.record_dependencies(dependencies));
            }
        }
        script
    }

    fn record_dependencies(&mut self, dependencies: Dependencies) -> Vec<EntryId> {
        self.referenced.extend(&dependencies.definitions);
        self.needs.defaults.extend(dependencies.defaults);
        self.needs.ordered_enums.extend(dependencies.ordered_enums);
        dependencies.definitions
    }

    fn write_definition(&self, def: EntryId) -> Writer<'a> {
        let (entry, mut writer) =
            (self.modules.entry(def), Writer::for_definition(self.modules, def));
        match &entry.definition {
            Definition::Rule { body, .. } => {
                let steps = writer.render_steps(std::slice::from_ref(body));
                let is_clear = !writer.is_too_complex
                    && !self.is_bookkeeping(def)
                    && steps.len() <= MAX_STEPS
                    && steps.iter().all(is_readable);
                if is_clear || self.is_changed(def) || writer.block.doc.is_empty() {
                    writer.block.steps = steps;
                }
            }
            Definition::Modifiers { lines, .. } => writer.write_modifiers(lines),
            Definition::Table { rows, .. } => writer.write_table(rows, &entry.amendment_rows),
            Definition::Ladder { rows, .. } | Definition::Enum(rows) => {
                writer.write_word_table(&entry.definition, rows);
            }
            Definition::Record(fields) => writer.write_record(def, fields),
            Definition::Words(words) => writer.write_documented_words(words),
            Definition::Const { .. } | Definition::Error => {}
        }
        let is_earlier = |x: &&EntryId| {
            EntryId { override_depth: def.override_depth, ..**x } == def
                && x.override_depth > def.override_depth
        };
        let earlier = writer.needs.definitions.iter().find(is_earlier);
        writer.block.builds_on = earlier.map(|&earlier| writer.title(earlier));
        writer
    }

    /// Whether an imported rule only computes what players see on the table, such as a distance.
    fn is_bookkeeping(&self, def: EntryId) -> bool {
        let declared = self.modules.declaration(def);
        let mut types = declared.inputs.iter().map(|input| &input.ty).chain([&declared.ty]);
        let has_records = types.any(|ty| matches!(ty, Type::Record(_)));
        def.module != 0 && !self.modules.rolls_dice(def) && has_records
    }

    fn is_changed(&self, def: EntryId) -> bool {
        def.module == 0 && self.changed.contains(&self.modules.entry(def).name.text)
    }

    fn is_shown(&self, def: EntryId) -> bool {
        let (declared, is_own) = (self.modules.declaration(def), def.module == 0);
        let has_defaults = declared.inputs.iter().any(|field| field.default.is_some());
        let is_assumed = !declared.assumptions.is_empty();
        let is_input = || self.is_input_type(&declared.ty);
        match (declared.kind, &declared.ty) {
            _ if self.referenced.contains(&def) || self.is_changed(def) => true,
            (Modifiers | Ladder | Table, _) => true,
            _ if !is_own => false,
            // A record that only carries results between rules is omitted.
            (Record, _) => is_assumed || has_defaults && is_input(),
            _ if self.is_plain_enum(def) => {
                is_assumed || !declared.doc.paragraphs.is_empty() || is_input()
            }
            // A list of records is an example scenario.
            (Const, Type::List(item)) if matches!(**item, Type::Record(_)) => is_assumed,
            _ => true,
        }
    }

    /// Whether a type occurs in a callable's inputs, or in a constant.
    fn is_input_type(&self, ty: &Type) -> bool {
        let all = self.modules.root_definitions().map(|def| self.modules.declaration(def));
        all.filter(|other| other.kind != Record).any(|other| {
            let own = (other.kind == Const).then_some(&other.ty);
            other.inputs.iter().map(|x| &x.ty).chain(own).any(|x| x.contains(&|part| part == ty))
        })
    }

    fn is_plain_enum(&self, def: EntryId) -> bool {
        let Definition::Words(words) = &self.modules.entry(def).definition else { return false };
        words.iter().all(|word| word.doc.is_empty())
    }

    /// A block for several definitions.
    fn aggregate_writer(&self, title: &str, section: &str) -> Writer<'a> {
        let mut writer = Writer::new(self.modules);
        (writer.block.id, writer.block.title) = (format!("{section}: {title}"), title.into());
        writer
    }

    fn build_section(&mut self, title: String, defs: &[EntryId]) -> SheetSection {
        let (mut blocks, mut constants) = (Vec::new(), Vec::new());
        let mut units: Vec<(usize, &Type, Vec<EntryId>)> = Vec::new();
        for &def in defs {
            let declared = self.modules.declaration(def);
            match (declared.kind, &declared.ty) {
                (Const, ty @ Type::Record(record)) if record.declared.is_some() => {
                    match units.iter_mut().find(|(_, other, _)| *other == ty) {
                        Some((.., same)) => same.push(def),
                        None => units.push((blocks.len(), ty, vec![def])),
                    }
                }
                (Const, _) => constants.push(def),
                _ if self.is_plain_enum(def) => {}
                _ => blocks.push(self.finish_block(def)),
            }
        }
        for (position, ty, defs) in units.into_iter().rev() {
            let name = self.modules.lexicon.to_title(&ty.to_string());
            let mut writer = self.aggregate_writer(&format!("{name} Profiles"), &title);
            writer.write_profiles(ty, &defs);
            blocks.insert(position, writer.block);
        }
        if !constants.is_empty() {
            let mut writer = self.aggregate_writer("Values", &title);
            writer.write_constants(&constants);
            blocks.push(writer.block);
        }
        SheetSection { title, blocks }
    }

    /// A block, with the remarks and defaults that other blocks depend on.
    fn finish_block(&mut self, def: EntryId) -> SheetBlock {
        let mut block = self.blocks.remove(&def).unwrap_or_default();
        let kind = self.modules.declaration(def).kind;
        if self.needs.ordered_enums.contains(&def) && kind == Enum {
            block.remarks.push("Listed from lowest to highest.".into());
        }
        let is_referenced = self.referenced.contains(&def);
        parameters::document(&mut block, self.modules, def, &self.needs, is_referenced);
        block
    }
}

fn is_readable(step: &ProcedureStep) -> bool {
    let mut depth = 0;
    let is_shallow = step.text.chars().all(|letter| {
        depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
        depth <= MAX_BRACKET_DEPTH
    });
    is_shallow && step.text.chars().count() <= MAX_STEP_LENGTH
}
