//! The small tables: constants, unit profiles, a record's fields, and enum words.

use super::definitions::EntryId;
use super::names::format_number;
use super::writer::Writer;
use super::{SheetBlock, SheetCell, SheetRow, SheetTable, TableLayout};
use crate::program::{Type, Value};
use crate::source::english::{capitalise, join_list};
use crate::syntax::tree::{Definition, EnumWord, Field};

/// A longer list of records, such as a pack of cards, is only counted.
const MAX_RECORDS_LISTED: usize = 12;

impl<'a> Writer<'a> {
    pub fn value_text(&self, ty: &Type, value: &Value) -> String {
        match (ty, value) {
            (Type::Enum(ty), &Value::Word(position)) => self.lexicon.word_text(ty, position),
            (Type::List(ty) | Type::Pool(ty), Value::List(items)) => {
                let each = items.iter().map(|item| self.part_text(ty, item));
                match (&**ty, items.len()) {
                    (_, 0) => "none".into(),
                    (Type::Record(_), n) if n > MAX_RECORDS_LISTED => format!("{n} in all"),
                    (Type::Record(_), _) => each.collect::<Vec<_>>().join("; "),
                    (Type::List(_), _) => join_list(each.map(|x| format!("({x})")), "and"),
                    _ => each.collect::<Vec<_>>().join(", "),
                }
            }
            (Type::Record(record), Value::Record(values)) => {
                let each = self.telling_fields(ty, &[value]).into_iter().map(|at| {
                    let (field, value) = (&record.fields[at], &values[at]);
                    let (name, rendered) =
                        (self.lexicon.to_words(&field.name), self.part_text(&field.ty, value));
                    let alike = record.fields.iter().filter(|other| other.ty == field.ty);
                    match value {
                        Value::Bool(true) => name,
                        Value::Bool(false) => format!("not {name}"),
                        // A leading word says what the record is.
                        Value::Word(_) if at == 0 && alike.count() == 1 => rendered,
                        Value::Word(_) => format!("{name}: {rendered}"),
                        Value::Record(_) | Value::List(_) => format!("{name} ({rendered})"),
                        _ => format!("{name} {rendered}"),
                    }
                });
                let text = each.collect::<Vec<_>>().join(", ");
                if text.is_empty() { "nothing special".into() } else { text }
            }
            _ => format_number(ty.show(value)),
        }
    }

    /// A field or an item. A record that is printed as a constant goes by that name.
    fn part_text(&self, ty: &Type, value: &Value) -> String {
        let constants = matches!(ty, Type::Record(_)).then(|| self.modules.root_definitions());
        let mut all = constants.into_iter().flatten().map(|def| self.modules.declaration(def));
        match all.find(|x| !x.is_helper && x.ty == *ty && x.value.as_ref() == Some(value)) {
            Some(constant) => self.lexicon.to_words(&constant.name),
            None => self.value_text(ty, value),
        }
    }

    /// The fields in which any of `records` differs from the default, or if there are none, those
    /// that have something to say.
    fn telling_fields(&self, ty: &Type, records: &[&Value]) -> Vec<usize> {
        let fields = |is_telling: &dyn Fn(usize, &Value) -> bool| {
            let all = 0..records.first().map_or(0, |first| first.items().len());
            all.filter(|&at| records.iter().any(|x| is_telling(at, &x.items()[at])))
                .collect::<Vec<_>>()
        };
        let differing = fields(&|at, value| !self.is_default(ty, at, value));
        if !differing.is_empty() {
            return differing;
        }
        fields(&|_, value| match value {
            Value::List(items) => !items.is_empty(),
            _ => !matches!(value, Value::Bool(false) | Value::Int(0)),
        })
    }

    fn is_default(&self, record: &Type, field: usize, value: &Value) -> bool {
        let declared = self.modules.type_definition(record).map(|x| self.modules.declaration(x));
        let default = declared.and_then(|declared| declared.inputs.get(field)?.default.as_ref());
        default.is_some_and(|default| default.value.as_ref() == Some(value))
    }

    /// A record's fields, with their defaults.
    pub fn write_record(&mut self, def: EntryId, fields: &[Field]) {
        let slots = &self.modules.declaration(def).inputs;
        let rows = fields.iter().zip(slots).map(|(field, slot)| {
            let default = slot.default.as_ref().and_then(|default| default.value.as_ref());
            let default_text = default.map(|value| capitalise(&self.part_text(&slot.ty, value)));
            let cells = [self.lexicon.to_label(&slot.name), default_text.unwrap_or_default()];
            self.make_row(slot.name.clone(), cells.map(SheetCell::new).into(), &field.doc)
        });
        let rows = rows.collect();
        match slots.iter().any(|slot| slot.default.is_some()) {
            true => self.push_pairs(TableLayout::Traits, ["Trait", "Unless stated"], rows),
            false => self.push_pairs(TableLayout::Pairs, ["Trait", ""], rows),
        }
    }

    /// Constants of one record type, with a column for each telling field.
    pub fn write_profiles(&mut self, ty: &Type, units: &[(EntryId, SheetBlock)]) {
        let Type::Record(record) = ty else { return };
        let modules = self.modules;
        let values = |def| modules.declaration(def).value.as_ref().map_or(&[][..], Value::items);
        let all: Vec<_> = units.iter().flat_map(|x| &modules.declaration(x.0).value).collect();
        let mut columns = self.telling_fields(ty, &all);
        if columns.is_empty() {
            columns.extend(0..record.fields.len());
        }
        let rows = units.iter().map(|(def, block)| {
            let text = |&at: &usize| self.part_text(&record.fields[at].ty, &values(*def)[at]);
            self.definition_row(*def, block, columns.iter().map(text).collect())
        });
        let rows = rows.collect();
        let headings = columns.iter().map(|&at| self.lexicon.to_label(&record.fields[at].name));
        let header = ["Name".into()].into_iter().chain(headings).map(SheetCell::new).collect();
        self.block.tables.push(SheetTable::new(TableLayout::Columns, header, rows));
    }

    pub fn write_constants(&mut self, constants: &[(EntryId, SheetBlock)]) {
        let rows = constants
            .iter()
            .map(|(def, block)| self.definition_row(*def, block, vec![self.render_constant(*def)]));
        let rows = rows.collect();
        self.push_pairs(TableLayout::Pairs, ["Name", "Value"], rows);
    }

    /// Enums without attributes, one to a line. `is_ordered` selects those compared by rank.
    pub fn write_glossary(
        &mut self,
        enums: &[(EntryId, SheetBlock)],
        is_ordered: impl Fn(EntryId) -> bool,
    ) {
        let rows = enums.iter().filter_map(|&(def, ref block)| {
            let Definition::Words(words) = &self.modules.entry(def).definition else { return None };
            let all: Vec<_> = words
                .iter()
                .map(|word| {
                    word.spelling.clone().unwrap_or_else(|| self.lexicon.to_words(&word.name.text))
                })
                .collect();
            let order = if is_ordered(def) { "lowest first: " } else { "" };
            Some(self.definition_row(def, block, vec![format!("{order}{}", all.join(", "))]))
        });
        let rows = rows.collect();
        self.push_pairs(TableLayout::Pairs, ["Term", "Choices"], rows);
    }

    /// An enum whose words have docs, and so need a row each.
    pub fn write_documented_words(&mut self, words: &[EnumWord]) {
        let rows = words.iter().map(|EnumWord { name, doc, spelling }| {
            let cell = SheetCell::new(
                spelling.as_deref().map_or_else(|| self.lexicon.to_label(&name.text), capitalise),
            );
            self.make_row(name.text.clone(), vec![cell], doc)
        });
        let (rows, header) = (rows.collect(), vec![SheetCell::new(self.block.title.clone())]);
        self.block.tables.push(SheetTable::new(TableLayout::Pairs, header, rows));
    }

    /// A row that stands for a definition, whose own block is `block`.
    fn definition_row(
        &mut self,
        def: EntryId,
        block: &SheetBlock,
        values: Vec<String>,
    ) -> SheetRow {
        let entry = self.modules.entry(def);
        let texts = [self.lexicon.to_words(&entry.name.text)].into_iter().chain(values);
        SheetRow {
            id: entry.name.text.clone(),
            cells: texts.map(|text| SheetCell::new(capitalise(&text))).collect(),
            anchor: Some(block.id.clone()),
            doc: block.doc.clone(),
            notes: block.notes.iter().map(|note| self.block.add_note(note.clone())).collect(),
            ..SheetRow::default()
        }
    }

    pub fn push_pairs(&mut self, layout: TableLayout, headings: [&str; 2], rows: Vec<SheetRow>) {
        let header = headings.map(SheetCell::new).into();
        self.block.tables.push(SheetTable::new(layout, header, rows));
    }
}
