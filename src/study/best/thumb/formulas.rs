//! Formulas that pick one option without dice: a value, an end of the options, a name, or the
//! items to keep.

use rustc_hash::FxHashSet;

use super::spelling::{OptionSource, Spelling, has_literals};
use crate::program::{Type, Value};
use crate::study::best::features::{
    Feature, FeatureKind, distinct_items, is_scalar, is_whole, offset_text,
};
use crate::study::best::sample::Sample;
use crate::study::best::situations::{SharedName, Situation, is_same_kind};

const MAX_CONSTANTS: usize = 24;
const MAX_POSITIONS: usize = 12;
const MAX_FEATURES: usize = 16;
const MAX_CAPS: usize = 6;
const MAX_THRESHOLDS: usize = 12;

pub struct Formula<'n> {
    pub text: String,
    /// How hard it is to use, where a test of a plain name is 1.
    pub cost: f64,
    /// The position of the option that it gives in each situation of the sample.
    pub picks: Vec<Option<usize>>,
    kind: FormulaKind<'n>,
}

#[derive(Clone)]
enum FormulaKind<'n> {
    Constant(Value),
    Position(usize),
    Last,
    Lowest,
    Highest,
    /// A feature, with a number added to it.
    Feature(Feature<'n>, i64),
    /// A number held to a range of options: from below, and from above.
    Clamped(Box<Self>, [bool; 2]),
    /// The lesser of a feature and a number.
    Capped(Feature<'n>, Value),
    /// Some items of a list, which may first be sorted.
    Kept(&'n SharedName, bool, Keep),
}

#[derive(Clone)]
enum Keep {
    All,
    AtLeast(Value),
    AtMost(Value),
    Highest,
    Lowest,
    /// One of each item in this range.
    OneOfEach(i64, i64),
    /// The item that there are most of, and the highest of several such.
    Commonest,
}

struct Formulas<'a, 'n> {
    all: Vec<Formula<'n>>,
    sample: &'a Sample<'a>,
}

/// `options` come with the most taken first. Of formulas that agree on the sample, only the
/// simplest is kept.
pub fn formulas<'n>(
    names: &'n [SharedName],
    features: &[Feature<'n>],
    options: &[&Value],
    spelling: &Spelling,
    sample: &Sample,
) -> Vec<Formula<'n>> {
    let Some(ty) = spelling.option_type else { return Vec::new() };
    let mut formulas = Formulas { all: Vec::new(), sample };
    formulas.add_positions(&spelling.source, ty);
    for option in options.iter().take(if has_literals(ty) { MAX_CONSTANTS } else { 0 }) {
        let (text, cost) = (spelling.value(ty, option), 0.1 + 0.1 * option.items().len() as f64);
        formulas.add_clamped(text, cost, FormulaKind::Constant((*option).clone()), spelling);
    }
    let is_value = |x: &&Feature| match &x.kind {
        FeatureKind::Linear(terms) => is_whole(ty) && terms.iter().all(|term| term.0.abs() == 1),
        _ => is_same_kind(&x.ty, ty) && x.saturates_at().is_none() && *ty != Type::Bool,
    };
    for feature in features.iter().filter(is_value).take(MAX_FEATURES) {
        for offset in [0, 1, -1].into_iter().filter(|offset| *offset == 0 || is_whole(ty)) {
            let (text, kind) = (offset_text(&feature.text, offset), feature.clone());
            let cost = 1.5 * feature.cost - 1.0 + offset.abs() as f64;
            formulas.add_clamped(text, cost, FormulaKind::Feature(kind, offset), spelling);
        }
        for cap in options.iter().take(MAX_CAPS).filter(|_| is_whole(ty) && feature.cost < 1.2) {
            let text = format!("min({}, {})", cap.as_int(), feature.text);
            formulas.add(
                text,
                feature.cost - 0.3,
                FormulaKind::Capped(feature.clone(), (*cap).clone()),
            );
        }
    }
    if let Type::List(item) = ty {
        let holds_items = |x: &&SharedName| !is_scalar(&x.ty) && is_same_kind(x.ty.item(), item);
        names.iter().filter(holds_items).for_each(|name| formulas.add_kept(name));
    }
    let (mut all, mut seen) = (formulas.all, FxHashSet::default());
    all.sort_by(|x, y| x.cost.total_cmp(&y.cost));
    all.retain(|x| x.picks.iter().any(Option::is_some) && seen.insert(x.picks.clone()));
    all
}

impl<'n> Formulas<'_, 'n> {
    fn add(&mut self, text: String, cost: f64, kind: FormulaKind<'n>) {
        let picks = self.sample.situations.iter().map(|situation| kind.pick(*situation)).collect();
        self.all.push(Formula { text, cost, picks, kind });
    }

    fn add_positions(&mut self, source: &OptionSource, ty: &Type) {
        match source {
            OptionSource::Range(low, high) => {
                self.add(low.clone(), 0.05, FormulaKind::Position(0));
                self.add(high.clone(), 0.05, FormulaKind::Last);
            }
            OptionSource::Items(items) => {
                for (position, item) in items.iter().enumerate().take(MAX_CONSTANTS) {
                    self.add(item.clone(), 0.05, FormulaKind::Position(position));
                }
            }
            OptionSource::List(list) => {
                let cost = 0.6 + list.len() as f64 / 40.0;
                if is_whole(ty) {
                    self.add(format!("{list}.min()"), cost, FormulaKind::Lowest);
                    self.add(format!("{list}.max()"), cost, FormulaKind::Highest);
                }
                self.add(format!("{list}.first()"), cost, FormulaKind::Position(0));
                self.add(format!("{list}.reversed().first()"), cost + 0.4, FormulaKind::Last);
                // Nobody can find the tenth of a hand's selections at the table.
                let positions = if matches!(ty, Type::List(_)) { 0 } else { MAX_POSITIONS };
                for position in 1..positions {
                    let text = format!("{list}[{}]", position + 1);
                    self.add(text, cost + 0.5, FormulaKind::Position(position));
                }
            }
            OptionSource::Unknown => {}
        }
    }

    /// Adds a formula as it is, and held to the options if they are a range.
    fn add_clamped(&mut self, text: String, cost: f64, kind: FormulaKind<'n>, spelling: &Spelling) {
        if let OptionSource::Range(low, high) = &spelling.source {
            let clamped = |ends| FormulaKind::Clamped(Box::new(kind.clone()), ends);
            let [lower, upper] = [low, high].map(|end| 0.4 + end.len() as f64 / 40.0);
            self.add(format!("min({text}, {high})"), cost + upper, clamped([false, true]));
            self.add(format!("max({text}, {low})"), cost + lower, clamped([true, false]));
            self.add(
                format!("clamp({text}, {low}, {high})"),
                cost + lower + upper,
                clamped([true, true]),
            );
        }
        self.add(text, cost, kind);
    }

    fn add_kept(&mut self, name: &'n SharedName) {
        let is_sorted = self.sample.situations.iter().all(|x| x.read(name).items().is_sorted());
        let sorts = matches!(name.ty, Type::Pool(_)) || !is_sorted;
        let (list, item) =
            (name.text.clone() + if sorts { ".sorted()" } else { "" }, name.ty.item());
        let (x, y) = if name.text == "x" || name.text == "y" { ("i", "j") } else { ("x", "y") };
        let kept = |test: String| format!("[{x} for {x} in {list} if {x} {test}]");
        let seen = if is_whole(item) { distinct_items(name, self.sample) } else { Vec::new() };
        self.add(list.clone(), 0.2, FormulaKind::Kept(name, sorts, Keep::All));
        for value in seen.iter().step_by(seen.len().div_ceil(MAX_THRESHOLDS).max(1)) {
            let (above, below) = (Keep::AtLeast(value.clone()), Keep::AtMost(value.clone()));
            let shown = item.show_source(value);
            self.add(kept(format!(">= {shown}")), 0.8, FormulaKind::Kept(name, sorts, above));
            self.add(kept(format!("<= {shown}")), 0.8, FormulaKind::Kept(name, sorts, below));
        }
        if let (Type::Int(_), 2..=MAX_THRESHOLDS) = (item, seen.len()) {
            let high = seen[seen.len() - 1].as_int();
            for low in seen
                .iter()
                .map(Value::as_int)
                .filter(|low| high.abs_diff(*low) < MAX_THRESHOLDS as u64)
            {
                let text = format!("[{x} for {x} in {low}..{high} if {x} in {list}]");
                self.add(text, 1.2, FormulaKind::Kept(name, true, Keep::OneOfEach(low, high)));
            }
        }
        if is_whole(item) {
            for (method, keep) in [("max", Keep::Highest), ("min", Keep::Lowest)] {
                self.add(format!("[{list}.{method}()]"), 0.6, FormulaKind::Kept(name, sorts, keep));
            }
            let counts = format!("[(n: {}.count(== {y}), {y}: {y}) for {y} in {list}]", name.text);
            let text = kept(format!("== {counts}.max().{y}"));
            self.add(text, 2.5, FormulaKind::Kept(name, sorts, Keep::Commonest));
        }
    }
}

impl Formula<'_> {
    /// The position of the option that it gives, if it gives one.
    pub fn pick(&self, situation: Situation) -> Option<usize> {
        self.kind.pick(situation)
    }
}

impl FormulaKind<'_> {
    fn pick(&self, situation: Situation) -> Option<usize> {
        let value = self.evaluate(situation)?;
        situation.options().iter().position(|option| *option == value)
    }

    fn evaluate(&self, situation: Situation) -> Option<Value> {
        let options = situation.options();
        match self {
            Self::Constant(value) => Some(value.clone()),
            Self::Position(position) => options.get(*position).cloned(),
            Self::Last => options.last().cloned(),
            Self::Lowest => options.iter().min().cloned(),
            Self::Highest => options.iter().max().cloned(),
            Self::Feature(feature, 0) => feature.evaluate(situation),
            Self::Feature(feature, offset) => {
                feature.evaluate(situation)?.as_int().checked_add(*offset).map(Value::Int)
            }
            Self::Capped(feature, cap) => Some(feature.evaluate(situation)?.min(cap.clone())),
            Self::Clamped(inner, [from_below, from_above]) => {
                let value = &inner.evaluate(situation)?;
                let value = if *from_below { value.max(options.first()?) } else { value };
                Some(if *from_above { value.min(options.last()?) } else { value }.clone())
            }
            Self::Kept(name, sorts, keep) => {
                let mut items = situation.read(name).items().to_vec();
                if *sorts {
                    items.sort();
                }
                match keep {
                    Keep::All => {}
                    Keep::AtLeast(least) => items.retain(|item| item >= least),
                    Keep::AtMost(most) => items.retain(|item| item <= most),
                    Keep::Highest => items = vec![items.into_iter().max()?],
                    Keep::Lowest => items = vec![items.into_iter().min()?],
                    Keep::OneOfEach(low, high) => {
                        items.retain(|item| (*low..=*high).contains(&item.as_int()));
                        items.dedup();
                    }
                    Keep::Commonest => {
                        let count = |x: &Value| items.iter().filter(|y| *y == x).count();
                        let commonest = items.iter().max_by_key(|x| (count(x), *x)).cloned();
                        items.retain(|item| Some(item) == commonest.as_ref());
                    }
                }
                Some(Value::List(items.into()))
            }
        }
    }
}
