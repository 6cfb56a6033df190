//! A rule's parameters as the fields of a form. Every value is the text that a setting would give.

use serde::Serialize;

use super::SelectOption;
use crate::check::{Declaration, DeclarationKind, FieldInfo, ModuleDescription, ModuleSnapshot};
use crate::program::{Bounds, EnumType, RecordType, Type, Value, d66_faces};
use crate::report::sheet::doc_to_html;
use crate::sheet::Lexicon;
use crate::source::limits::Limit;

/// Past this limit, a field falls back to a formula text box.
const FIELDS: Limit = Limit { max: 1_000, unit: "fields, and values in a field, in a form" };
/// The largest integer that a JavaScript number holds exactly.
const MAX_SAFE_INTEGER: i64 = 1 << 53;
/// The midpoint of a wide range is seldom typical, so a start is at most this far above `low`.
const MAX_START_OFFSET: i64 = 5;

#[derive(Serialize)]
pub struct FormField {
    pub(super) name: String,
    label: String,
    doc: String,
    pub(super) shape: FieldKind,
    pub(super) default: Option<String>,
    /// A literal initial value, for when the default is missing or is a formula.
    pub(super) start: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum FieldKind {
    Whole { low: Option<i64>, high: Option<i64> },
    Fraction,
    YesNo,
    Choice { name: String, choices: Vec<SelectOption> },
    Record { fields: Vec<FormField>, presets: Vec<FieldPreset> },
    List { item: Box<FormField>, presets: Vec<FieldPreset> },
    Pool,
    Formula,
}

/// A constant that a field can be set to.
#[derive(Serialize)]
pub(super) struct FieldPreset {
    label: String,
    pub text: String,
    value: String,
}

pub struct FormBuilder<'a> {
    pub snapshot: &'a ModuleSnapshot,
    pub rule: &'a Declaration,
    /// The modules that it uses, by alias, for their enums and their records' fields.
    pub used: Vec<(String, ModuleDescription)>,
    pub lexicon: &'a Lexicon,
}

impl FormBuilder<'_> {
    pub fn build(&self) -> Vec<FormField> {
        let mut remaining = FIELDS.max;
        let field = |slot: &FieldInfo| self.field(&slot.name, &slot.ty, Some(slot), &mut remaining);
        self.rule.inputs.iter().map(field).collect()
    }

    fn field(
        &self,
        name: &str,
        ty: &Type,
        slot: Option<&FieldInfo>,
        left: &mut usize,
    ) -> FormField {
        let shape = if *left == 0 { FieldKind::Formula } else { self.shape(ty, left) };
        let default = slot.and_then(|slot| slot.default.as_ref()).map(|default| {
            let is_preset = shape.presets().iter().any(|preset| preset.text == default.text);
            let plain = default.value.as_ref().and_then(|value| show_if_small(ty, value));
            plain.filter(|_| !is_preset).unwrap_or_else(|| default.text.clone())
        });
        let doc = slot.map(|slot| doc_to_html(&slot.doc.text())).unwrap_or_default();
        let (label, start) = (self.lexicon.to_label(name), shape.start());
        FormField { name: name.into(), label, doc, shape, default, start }
    }

    fn shape(&self, ty: &Type, remaining: &mut usize) -> FieldKind {
        *remaining -= 1;
        let choice = |text: String| SelectOption { label: self.lexicon.to_label(&text), text };
        let safe =
            |bound: i64| (-MAX_SAFE_INTEGER..MAX_SAFE_INTEGER).contains(&bound).then_some(bound);
        match ty {
            Type::Int(Bounds { low, high }) => {
                FieldKind::Whole { low: safe(*low), high: safe(*high) }
            }
            Type::Number => FieldKind::Fraction,
            Type::Bool => FieldKind::YesNo,
            Type::D66 => {
                let faces = d66_faces().map(|face| choice(face.to_string()));
                FieldKind::Choice { name: ty.to_string(), choices: faces.collect() }
            }
            Type::Enum(declared) => {
                let name = self.enum_name(ty, declared);
                // Qualify a variant named `all` (a sweep keyword) or shadowed by a parameter.
                let is_shadowed =
                    |word: &str| self.rule.inputs.iter().any(|x| x.name == word && x.ty == *ty);
                let word = |(at, word): (u32, String)| SelectOption {
                    label: self.lexicon.word_label(declared, at),
                    text: if word == "all" || is_shadowed(&word) {
                        format!("{name}.{word}")
                    } else {
                        word
                    },
                };
                let choices = (0..).zip(declared.sources()).map(word).collect();
                FieldKind::Choice { name, choices }
            }
            Type::Record(record) => {
                let slots = self.slots_of(ty, record);
                let fields = record.fields.iter().enumerate();
                let fields =
                    fields.map(|(at, x)| self.field(&x.name, &x.ty, slots.get(at), remaining));
                FieldKind::Record { fields: fields.collect(), presets: self.presets(ty) }
            }
            Type::List(item) => {
                let item = Box::new(self.field(item_name(item), item, None, remaining));
                FieldKind::List { item, presets: self.presets(ty) }
            }
            Type::Pool(_) => FieldKind::Pool,
            Type::Nothing | Type::Never => FieldKind::Formula,
        }
    }

    /// As a question writes it: `cards.Rank`, if it is declared in a module that this one uses.
    fn enum_name(&self, ty: &Type, declared: &EnumType) -> String {
        let is_same = |known: &Declaration| {
            matches!(&known.ty, Type::Enum(x) if x.words == declared.words)
                && known.name == declared.name
        };
        let is_own = self
            .snapshot
            .description
            .declarations
            .iter()
            .any(|known| known.ty == *ty && is_same(known));
        match self.used.iter().find(|(_, module)| module.declarations.iter().any(is_same)) {
            Some((alias, _)) if !is_own => format!("{alias}.{ty}"),
            _ => ty.to_string(),
        }
    }

    /// An imported module is described separately, so its records are matched by name and fields.
    fn slots_of(&self, ty: &Type, record: &RecordType) -> &[FieldInfo] {
        let is_same_record = |known: &&Declaration| {
            known.kind == DeclarationKind::Record
                && record.declared.as_ref().is_some_and(|(_, name)| *name == known.name)
                && known.inputs.iter().map(|x| &x.name).eq(record.fields.iter().map(|x| &x.name))
        };
        let used =
            self.used.iter().flat_map(|(_, module)| &module.declarations).filter(is_same_record);
        match (self.snapshot.fields_of(ty), &used.collect::<Vec<_>>()[..]) {
            ([], [only]) => &only.inputs,
            (own, _) => own,
        }
    }

    /// Omits constants that a parameter shadows in a setting.
    fn presets(&self, ty: &Type) -> Vec<FieldPreset> {
        let is_shadowed = |name| self.rule.inputs.iter().any(|input| input.name == name);
        let matching = self
            .snapshot
            .constants()
            .filter(|x| x.ty == *ty && !x.is_helper && !is_shadowed(&*x.name));
        let preset = |Declaration { name, value, .. }: &Declaration| {
            let value = show_if_small(ty, value.as_ref()?)?;
            Some(FieldPreset { label: self.lexicon.to_label(name), text: name.clone(), value })
        };
        matching.filter_map(preset).collect()
    }
}

fn show_if_small(ty: &Type, value: &Value) -> Option<String> {
    (value.size(FIELDS.max) <= FIELDS.max).then(|| ty.show_source(value))
}

fn item_name(ty: &Type) -> &str {
    match ty {
        Type::Enum(ty) => &ty.name,
        Type::Record(record) => record.declared.as_ref().map_or("item", |(_, name)| name),
        _ => "item",
    }
}

/// A record with one field given. Others with defaults are omitted, as a house rule may change them.
pub(super) fn record(fields: &[FormField], given: &FormField, value: &str) -> String {
    let entries = fields.iter().filter_map(|FormField { name, default, start, .. }| {
        let value =
            if *name == given.name { Some(value) } else { default.is_none().then_some(&**start) };
        Some(format!("{name}: {}", value?))
    });
    format!("({})", entries.collect::<Vec<_>>().join(", "))
}

impl FieldKind {
    pub fn presets(&self) -> &[FieldPreset] {
        match self {
            Self::Record { presets, .. } | Self::List { presets, .. } => presets,
            _ => &[],
        }
    }

    fn start(&self) -> String {
        if let Some(preset) = self.presets().first() {
            return preset.text.clone();
        }
        match self {
            Self::Whole { low: Some(low @ 0..), high: Some(high) } => {
                low.midpoint(*high).min(low + MAX_START_OFFSET).to_string()
            }
            Self::Whole { low, high } => {
                1.max(low.unwrap_or(i64::MIN)).min(high.unwrap_or(i64::MAX)).to_string()
            }
            Self::Fraction | Self::Formula => "1".into(),
            Self::YesNo => "no".into(),
            Self::Choice { choices, .. } => choices.iter().take(1).map(|x| &*x.text).collect(),
            Self::Record { fields, .. } => {
                let first = fields.iter().find(|x| x.default.is_none()).or(fields.first());
                let start =
                    |x: &FormField| record(fields, x, x.default.as_ref().unwrap_or(&x.start));
                first.map_or_else(|| "()".into(), start)
            }
            Self::List { item, .. } => format!("[{}]", item.start),
            Self::Pool => "3d6".into(),
        }
    }
}
