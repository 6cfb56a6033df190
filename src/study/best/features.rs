//! Features of a situation that a person can see at the table, each with its text in wgr.

use std::collections::BTreeSet;

use super::sample::Sample;
use super::situations::{SharedName, Situation};
use crate::program::{Type, Value};

/// The most faces or words that are counted in one pool or list.
const MAX_COUNTED: usize = 10;
const MAX_INDEXED: usize = 4;

#[derive(Clone)]
pub struct Feature<'n> {
    pub text: String,
    pub ty: Type,
    /// How hard it is to use, where a plain name is 1.
    pub cost: f64,
    pub kind: FeatureKind<'n>,
}

#[derive(Clone)]
pub enum FeatureKind<'n> {
    Summary(&'n SharedName, Summary),
    /// The sum of two whole numbers' multiples. The first multiple is positive.
    Linear(Box<[(i64, Feature<'n>); 2]>),
    /// Whether a name's value is in a list.
    Member(&'n SharedName, &'n SharedName),
    /// Whether this is one of the options.
    Offered(Value),
}

#[derive(Clone, PartialEq)]
pub enum Summary {
    Whole,
    Sum,
    Length,
    /// The sum of a pool's highest dice.
    Highest(usize),
    /// That of a pool, which is 0 if it is empty.
    Lowest,
    Min,
    Max,
    Item(usize),
    CountAtLeast(i64),
    CountOf(Value),
}

pub fn is_whole(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::D66)
}

pub fn is_scalar(ty: &Type) -> bool {
    is_whole(ty) || matches!(ty, Type::Number | Type::Bool | Type::Enum(_))
}

impl<'n> Feature<'n> {
    /// `None` if the text would fail here, as the highest item of an empty list does.
    pub fn evaluate(&self, situation: Situation) -> Option<Value> {
        match &self.kind {
            FeatureKind::Summary(name, summary) => summary.apply(situation.read(name)),
            FeatureKind::Linear(terms) => {
                let term =
                    |(times, x): &(i64, Self)| times.checked_mul(x.evaluate(situation)?.as_int());
                Some(Value::Int(term(&terms[0])?.checked_add(term(&terms[1])?)?))
            }
            FeatureKind::Member(item, list) => {
                Some(Value::Bool(situation.read(list).items().contains(situation.read(item))))
            }
            FeatureKind::Offered(option) => Some(Value::Bool(situation.options().contains(option))),
        }
    }

    /// Its value in each situation, if it has one in them all.
    pub fn column(&self, sample: &Sample) -> Option<Vec<Value>> {
        sample.situations.iter().map(|situation| self.evaluate(*situation)).collect()
    }

    pub fn is_constant(&self, sample: &Sample) -> bool {
        let mut values = sample.situations.iter().map(|situation| self.evaluate(*situation));
        let first = values.next().flatten();
        values.all(|value| value == first)
    }

    /// A name that the solver caps hides its greater values, so it may only be compared with a
    /// number up to the cap.
    pub fn saturates_at(&self) -> Option<i64> {
        if let FeatureKind::Summary(name, _) = self.kind { name.saturates_at } else { None }
    }

    pub fn is_of_same_name(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (FeatureKind::Summary(x, _), FeatureKind::Summary(y, _)) => x.text == y.text,
            _ => false,
        }
    }

    /// Whether it is an amount that makes sense in a sum.
    pub fn is_principal(&self) -> bool {
        !matches!(
            self.kind,
            FeatureKind::Summary(_, Summary::CountAtLeast(_) | Summary::Highest(2))
        )
    }
}

impl Summary {
    fn apply(&self, value: &Value) -> Option<Value> {
        let items = value.items();
        let sum = |items: &[Value]| {
            items.iter().try_fold(0_i64, |sum, x| sum.checked_add(x.as_int())).map(Value::Int)
        };
        let count = |is_counted: &dyn Fn(&&Value) -> bool| {
            Some(Value::Int(items.iter().filter(is_counted).count() as i64))
        };
        match self {
            Self::Whole => Some(value.clone()),
            Self::Sum => sum(items),
            Self::Length => count(&|_| true),
            Self::Highest(kept) => sum(&items[items.len().saturating_sub(*kept)..]),
            Self::Lowest => sum(&items[..items.len().min(1)]),
            Self::Min => items.iter().min().cloned(),
            Self::Max => items.iter().max().cloned(),
            Self::Item(position) => items.get(*position).cloned(),
            Self::CountAtLeast(least) => count(&|x| x.as_int() >= *least),
            Self::CountOf(item) => count(&|x| *x == item),
        }
    }
}

/// A scalar name itself, or the ways to sum up a pool or a list.
pub fn summaries<'n>(name: &'n SharedName, sample: &Sample) -> Vec<Feature<'n>> {
    let (mut features, item) = (Vec::new(), name.ty.item());
    let mut add = |suffix: &str, ty: &Type, cost: f64, summary| {
        let (text, kind) = (format!("{}{suffix}", name.text), FeatureKind::Summary(name, summary));
        features.push(Feature { text, ty: ty.clone(), cost, kind });
    };
    if is_scalar(&name.ty) {
        add("", &name.ty, 1.0, Summary::Whole);
        return features;
    }
    let is_pool = matches!(name.ty, Type::Pool(_));
    if name.is_lone_die {
        add("", &Type::INT, 1.0, Summary::Sum);
        return features;
    }
    if is_whole(item) {
        add(".sum()", &Type::INT, 1.1, Summary::Sum);
        if is_pool {
            add(".highest()", &Type::INT, 1.1, Summary::Highest(1));
            add(".lowest()", &Type::INT, 1.1, Summary::Lowest);
            add(".highest(2)", &Type::INT, 1.4, Summary::Highest(2));
        } else {
            add(".max()", &Type::INT, 1.1, Summary::Max);
            add(".min()", &Type::INT, 1.1, Summary::Min);
        }
    }
    add(".len()", &Type::INT, 1.05, Summary::Length);
    if is_scalar(item) {
        for position in (0..MAX_INDEXED).filter(|_| !is_pool) {
            add(&format!("[{}]", position + 1), item, 1.3, Summary::Item(position));
        }
        let seen = distinct_items(name, sample);
        for value in seen.iter().take(if seen.len() <= MAX_COUNTED { MAX_COUNTED } else { 0 }) {
            let shown = item.show_source(value);
            if is_whole(item) && value.as_int() >= 0 {
                let summary = Summary::CountAtLeast(value.as_int());
                add(&format!(".count({shown}+)"), &Type::INT, 1.3, summary);
            } else if matches!(item, Type::Bool | Type::Enum(_)) {
                add(&format!(".count({shown})"), &Type::INT, 1.1, Summary::CountOf(value.clone()));
            }
        }
    }
    features.retain(|feature| sample.situations.iter().all(|x| feature.evaluate(*x).is_some()));
    features
}

/// What a pool or a list ever holds, in ascending order.
pub fn distinct_items(name: &SharedName, sample: &Sample) -> Vec<Value> {
    let items = sample.situations.iter().flat_map(|situation| situation.read(name).items());
    items.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

/// `first.0 * first.1 + second.0 * second.1`
pub fn linear<'n>(first: (i64, &Feature<'n>), second: (i64, &Feature<'n>)) -> Feature<'n> {
    let sign = if second.0 < 0 { '-' } else { '+' };
    let multiples = 0.4 * (first.0 + second.0.abs() - 2).min(2) as f64;
    Feature {
        text: format!("{} {sign} {}", multiple_text(first), multiple_text(second)),
        ty: Type::INT,
        cost: first.1.cost + second.1.cost - 0.5 + multiples,
        kind: FeatureKind::Linear(Box::new([first, second].map(|(times, x)| (times, x.clone())))),
    }
}

/// Without its sign.
pub fn multiple_text((times, feature): (i64, &Feature)) -> String {
    match times.abs() {
        1 => feature.text.clone(),
        times => format!("{times} * {}", feature.text),
    }
}

/// `text + offset`, as a person would write it.
pub fn offset_text(text: &str, offset: i64) -> String {
    match offset {
        0 => text.into(),
        ..0 => format!("{text} - {}", offset.unsigned_abs()),
        _ => format!("{text} + {offset}"),
    }
}
