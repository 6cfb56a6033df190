//! The axes of a diff's search: a rule's parameters, and their fields.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{InputValue, PerSide, Sides};
use crate::check::{FieldInfo, ModuleSnapshot, Setting};
use crate::program::{Bounds, EnumType, Type, Value, d66_faces};
use crate::source::with_stack;

/// A wider range is sampled at this many evenly spaced points.
const MAX_VALUES: i128 = 50;
const MAX_ADDED_WORDS: usize = 8;
/// The search for leads may try every value of a range that is no wider than this.
const MAX_PROBED_WIDTH: i128 = 1_000;
/// In any other it tries this many from the value nearest zero, and those around the rules' numbers.
const SMALL_NUMBERS: i64 = 20;
/// A list of words whose default is longer is taken for a deck, which is solved faster if it is fixed.
const MAX_LIST_LENGTH: usize = 8;

pub struct SearchAxis {
    /// The values that every side with this input allows. An open range or a list has none.
    pub choices: Vec<InputValue>,
    /// The words that only the variant has. Their indices follow those of `choices`.
    added_words: Vec<InputValue>,
    /// Further numbers or lists, which only the search for leads tries. Their indices come last.
    extra_values: Vec<InputValue>,
    /// False if `choices` only sample the domain.
    pub is_exhaustive: bool,
    sides: PerSide<Option<ScalarInput>>,
}

/// A non-record parameter, or a leaf field of a record parameter at any depth.
#[derive(Clone)]
pub struct ScalarInput {
    pub name: String,
    pub ty: Type,
    pub default: Option<Value>,
}

/// One-sided inputs come first, as the likeliest to matter, and then those with at most two values.
pub fn search_axes(sides: &Sides, rule: &str) -> Vec<SearchAxis> {
    let [old, new] = sides.each_ref().map(|side| scalar_inputs(&side.snapshot, rule));
    let named =
        |all: &[ScalarInput], name: &str| all.iter().find(|input| input.name == name).cloned();
    let dropped = old.iter().filter(|input| named(&new, &input.name).is_none());
    let pairs = new.iter().chain(dropped).map(|x| [named(&old, &x.name), named(&new, &x.name)]);
    let mut axes: Vec<_> = pairs.filter_map(SearchAxis::new).collect();
    axes.sort_by_cached_key(|axis| (!axis.is_one_sided(), axis.choices.len() > 2));
    axes
}

/// The non-default values of each bounded constant that only the variant has, in round-robin order.
pub fn added_constant_values([baseline, variant]: &Sides) -> Vec<InputValue> {
    let is_new = |name: &str| baseline.snapshot.constants().all(|constant| constant.name != name);
    let mut ranked = Vec::new();
    for constant in variant.snapshot.constants().filter(|constant| is_new(&constant.name)) {
        let (ty, default) = (&constant.ty, constant.value.as_ref());
        let others = domain(ty).into_iter().filter(|value| Some(value) != default);
        let choices = others.map(|value| InputValue::new(&constant.name, value, &constant.ty));
        ranked.extend(last_first(choices.collect()).into_iter().enumerate());
    }
    ranked.sort_by_cached_key(|&(round, _)| round);
    ranked.into_iter().map(|(_, choice)| choice).collect()
}

/// The last, and then the rest in order.
fn last_first<T>(mut values: Vec<T>) -> Vec<T> {
    let moved = values.len().min(1);
    values.rotate_right(moved);
    values
}

pub fn scalar_inputs(snapshot: &ModuleSnapshot, rule: &str) -> Vec<ScalarInput> {
    let mut inputs = Vec::new();
    let parameters = snapshot.callable(rule).into_iter().flat_map(|rule| &rule.inputs);
    for input in parameters.filter_map(|slot| declared_input(slot.name.clone(), slot)) {
        collect_scalars(snapshot, input, &mut inputs);
    }
    inputs
}

/// `None` for an input whose default rolls dice or reads another parameter.
fn declared_input(name: String, slot: &FieldInfo) -> Option<ScalarInput> {
    let default = slot.default.as_ref().map(|default| default.value.clone());
    let is_fixed = default != Some(None);
    is_fixed.then(|| ScalarInput { name, ty: slot.ty.clone(), default: default.flatten() })
}

fn collect_scalars(snapshot: &ModuleSnapshot, whole: ScalarInput, inputs: &mut Vec<ScalarInput>) {
    let Type::Record(record) = &whole.ty else { return inputs.push(whole) };
    let declared = snapshot.fields_of(&whole.ty);
    for (position, field) in record.fields.iter().enumerate() {
        let name = format!("{}.{}", whole.name, field.name);
        let default = whole.default.as_ref().map(|record| record.items()[position].clone());
        let input = match declared.get(position).filter(|_| default.is_none()) {
            Some(slot) => declared_input(name, slot),
            None => Some(ScalarInput { name, ty: field.ty.clone(), default }),
        };
        input.into_iter().for_each(|input| with_stack(|| collect_scalars(snapshot, input, inputs)));
    }
}

/// The values of a type, or none if it has no bounds.
fn domain(ty: &Type) -> Vec<Value> {
    match *ty {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Enum(ref ty) => ty.values().collect(),
        Type::D66 => d66_faces().map(Value::Int).collect(),
        Type::Int(Bounds { low, high }) if low > i64::MIN && high < i64::MAX => {
            let (low, width) = (i128::from(low), i128::from(high) - i128::from(low));
            let steps = width.min(MAX_VALUES - 1);
            (0..=steps).map(|step| Value::Int((low + width * step / steps.max(1)) as i64)).collect()
        }
        _ => Vec::new(),
    }
}

impl SearchAxis {
    fn new(sides: PerSide<Option<ScalarInput>>) -> Option<Self> {
        let ScalarInput { name, ty, .. } = sides.iter().flatten().last()?;
        let is_exhaustive = match ty {
            Type::Int(bounds) => i128::from(bounds.high) - i128::from(bounds.low) < MAX_VALUES,
            Type::Number | Type::List(_) => false,
            _ => true,
        };
        let choices = domain(ty).into_iter().map(|value| InputValue::new(name, value, ty));
        let is_common =
            |choice: &InputValue| sides.iter().flatten().all(|x| x.translate(choice).is_some());
        let (choices, mut added_words): (Vec<_>, Vec<_>) = choices.partition(is_common);
        let Some(first) = choices.first() else {
            let is_open = domain(ty).is_empty() && sides.iter().flatten().all(ScalarInput::is_open);
            let words =
                if matches!(ty, Type::List(_)) && is_open { domain(ty.item()) } else { Vec::new() };
            let lists =
                words.into_iter().map(|word| InputValue::new(name, Value::List([word].into()), ty));
            let (added_words, extra_values) = (Vec::new(), lists.filter(is_common).collect());
            return is_open.then_some(Self {
                choices,
                added_words,
                extra_values,
                is_exhaustive,
                sides,
            });
        };
        let default =
            sides[0].as_ref().and_then(|old| Some(old.ty.show_key(old.default.as_ref()?)));
        let default_text = default.unwrap_or_else(|| first.ty.show_key(&first.value));
        added_words.retain(|choice| matches!(choice.ty, Type::Enum(_)));
        added_words.truncate(MAX_ADDED_WORDS);
        added_words.iter_mut().for_each(|word| word.baseline_value = Some(default_text.clone()));
        Some(Self { choices, added_words, extra_values: Vec::new(), is_exhaustive, sides })
    }

    /// For a field of a list's item. It is no argument of a question, but a part of one.
    pub fn for_item(field: ScalarInput) -> Option<Self> {
        Self::new([None, Some(field)])
    }

    /// Leaves all its values to the search for leads.
    pub fn withhold_choices(&mut self) {
        self.extra_values.append(&mut self.choices);
    }

    /// Fills the gaps in a sampled or open-ended range, given the numbers that the rules hold.
    pub fn add_numbers(&mut self, known: &BTreeSet<i64>) {
        let input = self.sides.iter().flatten().last().filter(|_| !self.is_exhaustive);
        let Some(ScalarInput { name, ty: ty @ (Type::Int(_) | Type::Number), default }) = input
        else {
            return;
        };
        let Bounds { low, high } = if let Type::Int(bounds) = ty { *bounds } else { Bounds::ANY };
        let mut numbers = BTreeSet::new();
        if i128::from(high) - i128::from(low) <= MAX_PROBED_WIDTH {
            numbers.extend(low..=high);
        } else {
            let least = 0.clamp(low, high);
            numbers.extend(least..=least.saturating_add(SMALL_NUMBERS));
            // A count that is declared as `Int` should not go below zero just because 0 is mentioned.
            let around = |&x: &i64| x.saturating_sub((x != 0).into())..=x.saturating_add(1);
            numbers.extend(known.iter().take(MAX_PROBED_WIDTH as usize).flat_map(around));
            if default.as_ref().is_some_and(|default| *default < Value::Int(0)) {
                numbers.extend(numbers.clone().into_iter().map(i64::saturating_neg));
            }
        }
        numbers.retain(|&number| self.choices.iter().all(|x| x.value != Value::Int(number)));
        let values =
            numbers.into_iter().map(|number| InputValue::new(name, Value::Int(number), ty));
        let is_common =
            |value: &InputValue| self.sides.iter().flatten().all(|x| x.translate(value).is_some());
        self.extra_values = values.filter(is_common).collect();
    }

    /// The indices of all the values that both sides allow, in order of value.
    pub fn probes(&self) -> Vec<usize> {
        let extra = self.added_words().end..self.added_words().end + self.extra_values.len();
        let mut indices: Vec<_> = (0..self.choices.len()).chain(extra).collect();
        indices.sort_by_cached_key(|&at| &self.choice(at).value);
        indices
    }

    pub fn is_one_sided(&self) -> bool {
        self.sides.iter().any(Option::is_none)
    }

    /// The likeliest to matter come first.
    pub fn non_default_indices(&self) -> Vec<usize> {
        let default = self.sides.iter().flatten().find_map(|input| input.default.as_ref());
        let others = (0..self.choices.len()).filter(|&at| Some(&self.choices[at].value) != default);
        last_first(others.collect())
    }

    pub fn choice(&self, at: usize) -> &InputValue {
        let Range { start, end } = self.added_words();
        match at {
            _ if at < start => &self.choices[at],
            _ if at < end => &self.added_words[at - start],
            _ => &self.extra_values[at - end],
        }
    }

    /// The indices of the words that only the variant has.
    pub fn added_words(&self) -> Range<usize> {
        self.choices.len()..self.choices.len() + self.added_words.len()
    }

    /// The choice to start from, if a side has no default to fall back on.
    pub fn start(&self) -> Option<usize> {
        let nearest_zero = (0..self.choices.len())
            .min_by_key(|&at| self.choices[at].value.as_int().unsigned_abs());
        nearest_zero.filter(|_| self.sides.iter().flatten().any(|input| input.default.is_none()))
    }

    /// The setting that makes this an argument of a side's question, if that side has it.
    pub fn setting(&self, side: usize) -> Option<Setting> {
        let ScalarInput { name, ty, .. } = self.sides[side].as_ref()?;
        let value = match ty {
            // The endpoints give the argument its type, without enumerating the range.
            Type::Int(Bounds { low, high }) => format!("{},{high}", low.max(&-i64::MAX)),
            Type::Number => "0,1/2".into(),
            Type::List(item) => {
                let word = item.show_source(&Value::Word(0));
                format!("[{word}],[{word}, {word}]")
            }
            _ => "all".into(),
        };
        Some(Setting { name: name.clone(), value })
    }

    /// A side's argument for a choice, or with none for that side's own default.
    /// For a word that it lacks, the baseline uses its default, or else the first choice.
    pub fn argument(&self, side: usize, choice: Option<usize>) -> Option<Value> {
        let input = self.sides[side].as_ref()?;
        let chosen = choice.and_then(|at| input.translate(self.choice(at)));
        chosen.or_else(|| input.default.clone()).or_else(|| input.translate(&self.choices[0]))
    }
}

impl ScalarInput {
    /// Whether it is a number or a short list of words, with a default to fall back on.
    fn is_open(&self) -> bool {
        self.default.as_ref().is_some_and(|default| match &self.ty {
            Type::List(item) => {
                matches!(**item, Type::Enum(_)) && default.items().len() <= MAX_LIST_LENGTH
            }
            ty => matches!(ty, Type::Int(_) | Type::Number),
        })
    }

    /// This side's value for a choice, since an enum word may have a different index here.
    fn translate(&self, choice: &InputValue) -> Option<Value> {
        let word = |ty: &EnumType, text: &str| {
            ty.sources().position(|word| word == text).map(|at| Value::Word(at as u32))
        };
        match (&self.ty, &choice.value) {
            (Type::Enum(ty), Value::Word(_)) => word(ty, &choice.text),
            (Type::List(item), Value::List(items)) if let Type::Enum(ty) = &**item => {
                let words = items.iter().map(|x| word(ty, &choice.ty.item().show_source(x)));
                words.collect::<Option<_>>().map(Value::List)
            }
            (Type::Bool, Value::Bool(_))
            | (Type::Int(_) | Type::D66 | Type::Number, Value::Int(_)) => {
                self.ty.admits(&choice.value).then(|| choice.value.clone())
            }
            _ => None,
        }
    }
}
