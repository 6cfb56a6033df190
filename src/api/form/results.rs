//! Derives from a rule's result type the `of` expressions offered for charts and heat maps.

use serde::Serialize;

use super::SelectOption;
use crate::check::FieldInfo;
use crate::program::{FieldType, Type};
use crate::report::plot::LIST_SUMMARIES;
use crate::sheet::Lexicon;
use crate::source::english::capitalise;
use crate::study::RESULT;
use crate::syntax::words::word_source;

/// A longer list would be no help. Anything else can still be typed.
const MAX_OPTIONS: usize = 200;

/// Stands for an item's number, in both a label and an expression.
const ITEM_NUMBER: &str = "#";

#[derive(Serialize)]
pub struct ResultOptions {
    /// The first is the whole result, with an empty expression.
    pub parts: Vec<SelectOption>,
    /// Boolean or numeric expressions. Those on enums come first: they say how a fight ended.
    pub figures: Vec<SelectOption>,
    /// The words that its parts can come to.
    pub words: Vec<SelectOption>,
    pub lists: Vec<ItemOptions>,
}

/// The options for any one item of a list in the result, with [`ITEM_NUMBER`] in each.
#[derive(Serialize)]
pub struct ItemOptions {
    list: String,
    parts: Vec<SelectOption>,
    figures: Vec<SelectOption>,
}

impl ResultOptions {
    pub fn new(ty: &Type, inputs: &[FieldInfo], lexicon: &Lexicon) -> Self {
        let label = if matches!(ty, Type::Record(_)) { "Everything" } else { "The result" };
        let whole = SelectOption { label: label.into(), text: String::new() };
        let root = ResultLeaf {
            label: lexicon.to_label(RESULT),
            text: RESULT.into(),
            ty: ty.clone(),
            is_whole: true,
        };
        let (mut leaves, mut lists) = Default::default();
        root.collect(lexicon, &mut leaves, &mut lists);
        let fields = leaves.iter().map(|leaf| (&leaf.text, &leaf.ty));
        let names: Vec<_> = inputs.iter().map(|x| (&x.name, &x.ty)).chain(fields).collect();
        let mut words: Vec<SelectOption> = Vec::new();
        let mut options = |leaves: &[ResultLeaf]| {
            words.extend(leaves.iter().flat_map(|x| x.words(&names, lexicon)).take(MAX_OPTIONS));
            let parts = leaves.iter().filter(|leaf| !leaf.is_whole);
            let parts =
                parts.map(|x| SelectOption { label: x.label.clone(), text: x.text.clone() });
            let (enums, others): (Vec<_>, Vec<_>) =
                leaves.iter().partition(|leaf| matches!(leaf.ty, Type::Enum(_)));
            let figures = enums.into_iter().chain(others).flat_map(|x| x.figures(&names, lexicon));
            (parts.collect::<Vec<_>>(), figures.take(MAX_OPTIONS).collect())
        };
        let (mut parts, figures) = options(&leaves);
        parts.insert(0, whole);
        let lists = lists.iter().map(|list| {
            let item = ResultLeaf {
                label: format!("{} {ITEM_NUMBER}", list.label),
                text: format!("{}[{ITEM_NUMBER}]", list.text),
                ty: list.ty.item().clone(),
                is_whole: false,
            };
            let mut leaves = Vec::new();
            item.collect(lexicon, &mut leaves, &mut Vec::new());
            let (parts, figures) = options(&leaves);
            ItemOptions { list: list.text.clone(), parts, figures }
        });
        let lists = lists.collect();
        Self { parts, figures, words, lists }
    }
}

struct ResultLeaf {
    label: String,
    text: String,
    ty: Type,
    is_whole: bool,
}

impl ResultLeaf {
    /// Adds the parts of this one that can be charted, and those that are lists.
    fn collect(self, lexicon: &Lexicon, leaves: &mut Vec<Self>, lists: &mut Vec<Self>) {
        let [sum, length] = LIST_SUMMARIES.map(|(method, suffix)| Self {
            label: self.label.clone() + suffix,
            text: self.text.clone() + method,
            ty: Type::INT,
            is_whole: false,
        });
        match &self.ty {
            _ if leaves.len() >= MAX_OPTIONS => {}
            Type::Record(record) => record.fields.iter().for_each(|FieldType { name, ty }| {
                let (label, text) = (lexicon.to_label(name), name.clone());
                // A field is asked for by its bare name, unless that would mean the whole result.
                let (label, text) = match self.is_whole {
                    true if name == RESULT => (label, format!("{RESULT}.{text}")),
                    true => (label, text),
                    false => (format!("{}: {label}", self.label), format!("{}.{text}", self.text)),
                };
                Self { label, text, ty: ty.clone(), is_whole: false }
                    .collect(lexicon, leaves, lists);
            }),
            Type::Pool(item) if item.is_number() => leaves.push(Self { ty: Type::INT, ..self }),
            Type::List(item) | Type::Pool(item) => {
                leaves.extend(item.is_number().then_some(sum).into_iter().chain([length]));
                lists.extend(matches!(self.ty, Type::List(_)).then_some(self));
            }
            _ => leaves.push(self),
        }
    }

    /// Qualifies a variant that is shadowed by one of `names` with the same type.
    fn words(&self, names: &[(&String, &Type)], lexicon: &Lexicon) -> Vec<SelectOption> {
        let ty @ Type::Enum(declared) = &self.ty else { return Vec::new() };
        let word = |(at, key): (u32, &String)| SelectOption {
            label: lexicon.word_label(declared, at),
            text: match names.contains(&(key, ty)) {
                true => format!("{ty}.{}", word_source(key)),
                false => word_source(key),
            },
        };
        (0..).zip(&declared.words).take(MAX_OPTIONS).map(word).collect()
    }

    fn figures(&self, names: &[(&String, &Type)], lexicon: &Lexicon) -> Vec<SelectOption> {
        let Self { label, text, ty, is_whole } = self;
        let choice = |what: &str, text: &str| {
            let label = match is_whole {
                true => capitalise(what),
                false if label.contains(':') => format!("{label}, {what}"),
                false => format!("{label}: {what}"),
            };
            SelectOption { label, text: text.into() }
        };
        match ty {
            Type::Bool => vec![choice("chance of yes", text)],
            Type::Enum(declared) => {
                let chance = |(at, word): (u32, SelectOption)| {
                    let what = format!("chance of {}", lexicon.word_text(declared, at));
                    choice(&what, &format!("{text} == {}", word.text))
                };
                (0..).zip(self.words(names, lexicon)).map(chance).collect()
            }
            _ if ty.is_number() => {
                vec![
                    choice("average", text),
                    choice("chance of 1 or more", &format!("{text} >= 1")),
                ]
            }
            _ => Vec::new(),
        }
    }
}
