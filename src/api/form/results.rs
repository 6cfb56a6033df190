//! Derives from a rule's result type the `of` expressions offered for charts and heat maps.

use super::SelectOption;
use crate::check::FieldInfo;
use crate::program::Type;
use crate::sheet::{Lexicon, humanise};
use crate::study::is_number;

/// A longer list would be no help. Anything else can still be typed.
const MAX_OPTIONS: usize = 200;
const RESULT: &str = "result";

pub struct ResultOptions {
    /// The first is the whole result, with an empty expression.
    pub parts: Vec<SelectOption>,
    /// Boolean or numeric expressions. Those on enums come first: they say how a fight ended.
    pub figures: Vec<SelectOption>,
}

impl ResultOptions {
    pub fn new(ty: &Type, inputs: &[FieldInfo], lexicon: &Lexicon) -> Self {
        let label = if matches!(ty, Type::Record(_)) { "Everything" } else { "The result" };
        let whole = SelectOption { label: label.into(), text: String::new() };
        let mut leaves = Vec::new();
        collect_leaves(ty, RESULT.into(), RESULT.into(), lexicon, &mut leaves);
        let parts = leaves.iter().filter(|leaf| leaf.text != RESULT);
        let parts =
            parts.map(|leaf| SelectOption { label: leaf.label.clone(), text: leaf.text.clone() });
        let parts = [whole].into_iter().chain(parts).collect();
        leaves.sort_by_key(|leaf| !matches!(leaf.ty, Type::Enum(_)));
        let fields = leaves.iter().map(|leaf| (&leaf.text, &leaf.ty));
        let names: Vec<_> = inputs.iter().map(|x| (&x.name, &x.ty)).chain(fields).collect();
        let figures = leaves.iter().flat_map(|leaf| leaf.figures(&names)).take(MAX_OPTIONS);
        Self { parts, figures: figures.collect() }
    }
}

struct ResultLeaf {
    label: String,
    text: String,
    ty: Type,
}

fn collect_leaves(
    ty: &Type,
    text: String,
    name: String,
    lexicon: &Lexicon,
    leaves: &mut Vec<ResultLeaf>,
) {
    let leaf = |text, suffix, ty| ResultLeaf { label: lexicon.to_label(&name) + suffix, text, ty };
    match ty {
        _ if leaves.len() >= MAX_OPTIONS => {}
        Type::Record(record) => record.fields.iter().for_each(|field| {
            let own = &field.name;
            let (text, name) = match text == RESULT && own != RESULT {
                true => (own.clone(), own.clone()),
                false => (format!("{text}.{own}"), format!("{name} {own}")),
            };
            collect_leaves(&field.ty, text, name, lexicon, leaves);
        }),
        Type::Pool(item) if is_number(item) => leaves.push(leaf(text, "", Type::INT)),
        Type::List(item) | Type::Pool(item) => {
            let total =
                is_number(item).then(|| leaf(format!("{text}.sum()"), ", in all", Type::INT));
            leaves.extend(total);
            leaves.push(leaf(format!("{text}.len()"), ", how many", Type::INT));
        }
        _ => leaves.push(leaf(text, "", ty.clone())),
    }
}

impl ResultLeaf {
    /// Qualifies a variant that is shadowed by one of `names` with the same type.
    fn figures(&self, names: &[(&String, &Type)]) -> Vec<SelectOption> {
        let Self { label, text, ty } = self;
        let is_whole = text == RESULT;
        let choice = |label, text: &str| SelectOption { label, text: text.into() };
        let label_for = |what: &str| match is_whole {
            true => humanise(what),
            false => format!("{label}: {what}"),
        };
        match ty {
            Type::Bool => vec![choice(label_for("chance of yes"), text)],
            Type::Enum(declared) => {
                let chance = |word: &String| {
                    let label = label_for(&format!("chance of {}", word.replace('_', " ")));
                    match names.contains(&(word, ty)) {
                        true => choice(label, &format!("{text} == {ty}.{word}")),
                        false => choice(label, &format!("{text} == {word}")),
                    }
                };
                declared.words.iter().map(chance).collect()
            }
            _ if is_number(ty) => vec![
                choice(label_for("average"), text),
                choice(label_for("chance of 1 or more"), &format!("{text} >= 1")),
            ],
            _ => Vec::new(),
        }
    }
}
