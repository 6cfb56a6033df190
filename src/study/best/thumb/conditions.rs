//! The tests that a rule of thumb may make, as text and as columns for the search.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::search::{Column, Test};
use super::spelling::Spelling;
use crate::program::{Type, Value};
use crate::study::best::features::{
    Feature, FeatureKind, is_scalar, is_whole, linear, multiple_text, offset_text, summaries,
};
use crate::study::best::sample::Sample;
use crate::study::best::situations::{SharedName, Situation, is_same_kind};

const MAX_SUMMARIES: usize = 64;
/// How many amounts that vary are paired with each other, and with how many that do not.
const MAX_PAIRED: usize = 8;
const MAX_FIXED_PAIRED: usize = 4;
/// Ratios such as 3:2 are tried only among this many.
const MAX_IN_RATIOS: usize = 3;
const MAX_LEVELS: usize = 255;
/// A number with more values than this is not tested for equality.
const MAX_EQUALITIES: usize = 12;
const EQUALITY_COST: f64 = 0.2;

pub struct Conditions<'n> {
    /// Those that vary, one for each column.
    pub features: Vec<Feature<'n>>,
    /// By the id of its test.
    all: Vec<Condition>,
}

struct Condition {
    feature: usize,
    /// Otherwise it is a test of equality.
    is_at_least: bool,
    value: Value,
}

impl<'n> Conditions<'n> {
    pub fn new(
        names: &'n [SharedName],
        sample: &Sample,
        spelling: &Spelling,
        options: &[&Value],
    ) -> (Self, Vec<Column>) {
        let all = names.iter().flat_map(|name| summaries(name, sample));
        let (fixed, mut varying): (Vec<_>, Vec<_>) = all.partition(|x| x.is_constant(sample));
        varying.sort_by(|x, y| x.cost.total_cmp(&y.cost));
        varying.truncate(MAX_SUMMARIES);
        let (comparisons, combinations) =
            (with_settings(&varying, &fixed, spelling), combinations(&varying));
        let general = [varying, memberships(names), offers(spelling, options), combinations];
        let mut conditions = Self { features: Vec::new(), all: Vec::new() };
        let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
        for (position, features) in [comparisons].into_iter().chain(general).enumerate() {
            for feature in features {
                let Some((codes, levels)) = rank(&feature, sample) else { continue };
                let is_comparison = position == 0;
                if levels.len() > 1 && (is_comparison || seen.insert(codes.clone())) {
                    let tests = conditions.add(feature, &levels, is_comparison);
                    columns.push(Column { codes, tests });
                }
            }
        }
        (conditions, columns)
    }

    /// A comparison with a setting is tested only as it stands, since any other is one with a number.
    fn add(&mut self, feature: Feature<'n>, levels: &[Value], is_comparison: bool) -> Vec<Test> {
        let (column, last, mut tests) = (self.features.len(), levels.len() as u8 - 1, Vec::new());
        let is_ordered = match &feature.ty {
            Type::Enum(words) => words.is_ranked,
            ty => *ty != Type::Bool,
        };
        let has_equalities = !is_ordered || (levels.len() <= MAX_EQUALITIES && !is_comparison);
        let cap = feature.saturates_at();
        for (code, value) in (0..=last).zip(levels) {
            let mut add = |is_at_least, value: &Value, codes, cost| {
                let id = self.all.len();
                self.all.push(Condition { feature: column, is_at_least, value: value.clone() });
                tests.extend([false, true].map(|is_negated| {
                    let cost = cost + if is_negated && !is_at_least { 0.05 } else { 0.0 };
                    Test { id, column, codes, is_negated, cost }
                }));
            };
            if is_ordered && code > 0 && cap.is_none_or(|cap| value.as_int() <= cap) {
                // Between two values that occur, a plain comparison reads best.
                let previous = &levels[usize::from(code) - 1];
                let mut plain = [0, 1].map(Value::Int).into_iter();
                let plain = plain.find(|x| is_difference(&feature) && previous < x && x <= value);
                match plain {
                    Some(plain) => add(true, &plain, (code, last), feature.cost - 0.2),
                    None if !is_comparison => add(true, value, (code, last), feature.cost),
                    None => {}
                }
            }
            let is_inner = 0 < code && code < last && cap.is_none_or(|cap| value.as_int() < cap);
            // `guards == 0` reads better than `guards <= 0`.
            if code == 0
                && *value == Value::Int(0)
                && matches!(feature.kind, FeatureKind::Summary(..))
            {
                add(false, value, (0, 0), feature.cost - 0.01);
            }
            if has_equalities && (is_inner || !is_ordered) {
                let cost = feature.cost + if is_ordered { EQUALITY_COST } else { 0.0 };
                add(false, value, (code, code), cost);
            }
        }
        self.features.push(feature);
        tests
    }

    /// `None` if its text would fail here.
    pub fn holds(&self, test: &Test, situation: Situation) -> Option<bool> {
        let Condition { feature, is_at_least, value } = &self.all[test.id];
        let found = self.features[*feature].evaluate(situation)?;
        Some(if *is_at_least { found >= *value } else { found == *value } != test.is_negated)
    }

    pub fn text(&self, test: &Test, spelling: &Spelling) -> String {
        let Condition { feature, is_at_least, value } = &self.all[test.id];
        let (feature, number) = (&self.features[*feature], value.as_int());
        let operator = match (is_at_least, test.is_negated) {
            (true, false) => ">=",
            (true, true) => "<",
            (false, false) => "==",
            (false, true) => "!=",
        };
        let Feature { text, ty, kind, .. } = feature;
        match kind {
            _ if *ty == Type::Bool && value.is_true() != test.is_negated => text.clone(),
            FeatureKind::Member(item, list) => format!("{} not in {}", item.text, list.text),
            FeatureKind::Offered(option)
                if let Some((option, list)) = spelling.option_and_list(option) =>
            {
                format!("{option} not in {list}")
            }
            _ if *ty == Type::Bool => format!("not {text}"),
            FeatureKind::Linear(terms) if is_difference(feature) => {
                let [left, right] = [0, 1].map(|at| multiple_text((terms[at].0, &terms[at].1)));
                let (left, operator, right, offset) = match (operator, number) {
                    (">=", 1) => (left, ">", right, 0),
                    ("<", 1..) => (left, "<=", right, number - 1),
                    (">=", ..=-1) => (right, "<=", left, number.saturating_neg()),
                    ("<", ..=-1) => (right, ">=", left, 1_i64.saturating_sub(number)),
                    (_, ..=-1) => (right, operator, left, number.saturating_neg()),
                    _ => (left, operator, right, number),
                };
                format!("{left} {operator} {}", offset_text(&right, offset))
            }
            _ if is_whole(ty) && operator == "<" && number % 10 != 0 => {
                format!("{text} <= {}", number - 1)
            }
            _ => format!("{text} {operator} {}", spelling.value(ty, value)),
        }
    }
}

fn is_difference(feature: &Feature) -> bool {
    matches!(&feature.kind, FeatureKind::Linear(terms) if terms[1].0 < 0)
}

/// Each row's code, and the least value of each code. Many values share codes.
fn rank(feature: &Feature, sample: &Sample) -> Option<(Vec<u8>, Vec<Value>)> {
    let column = feature.column(sample)?;
    let distinct: BTreeSet<_> = column.iter().collect();
    let stride = distinct.len().div_ceil(MAX_LEVELS);
    let levels: Vec<_> = distinct.into_iter().step_by(stride).cloned().collect();
    let code = |value: &Value| levels.partition_point(|level| level <= value) as u8 - 1;
    let is_usable = stride == 1 || !matches!(&feature.ty, Type::Enum(_));
    is_usable.then(|| column.iter().map(code).collect()).map(|codes| (codes, levels))
}

fn amounts<'f, 'n>(features: &'f [Feature<'n>], most: usize) -> Vec<&'f Feature<'n>> {
    let is_amount =
        |x: &&Feature| is_whole(&x.ty) && x.is_principal() && x.saturates_at().is_none();
    features.iter().filter(is_amount).take(most).collect()
}

/// `roll.sum() >= distance` says more than `roll.sum() >= 9`, so it is made to cost less if the rule
/// compares the two. Otherwise the setting only happens to be 9, and it costs more.
fn with_settings<'n>(
    varying: &[Feature<'n>],
    fixed: &[Feature<'n>],
    spelling: &Spelling,
) -> Vec<Feature<'n>> {
    let fixed: Vec<_> = fixed.iter().filter(|feature| feature.cost == 1.0).cloned().collect();
    let mut features = Vec::new();
    for amount in amounts(varying, MAX_PAIRED) {
        let compare = |setting: &Feature<'n>| {
            let extra = if spelling.compares(&amount.text, &setting.text) { 0.15 } else { 0.5 };
            Feature { cost: amount.cost + extra, ..linear((1, amount), (-1, setting)) }
        };
        features.extend(amounts(&fixed, MAX_FIXED_PAIRED).into_iter().map(compare));
    }
    features
}

fn combinations<'n>(varying: &[Feature<'n>]) -> Vec<Feature<'n>> {
    let (amounts, mut features) = (amounts(varying, MAX_PAIRED), Vec::new());
    for (second, y) in amounts.iter().enumerate() {
        // Two summaries of one pool, such as its sum less its lowest, are too hard to picture.
        for x in amounts[..second].iter().filter(|x| !x.is_of_same_name(y)) {
            let ratios = [(1, -2), (2, -1), (2, -3), (3, -2)].into_iter();
            let ratios = ratios.filter(|_| second < MAX_IN_RATIOS && x.cost + y.cost == 2.0);
            let multiples = [(1, -1), (1, 1)].into_iter().chain(ratios);
            features.extend(multiples.map(|(first, second)| linear((first, x), (second, y))));
        }
    }
    features
}

fn memberships(names: &[SharedName]) -> Vec<Feature<'_>> {
    let mut features = Vec::new();
    for list in names.iter().filter(|name| matches!(name.ty, Type::List(_))) {
        let fits =
            |x: &&SharedName| is_same_kind(&x.ty, list.ty.item()) && x.saturates_at.is_none();
        features.extend(names.iter().filter(fits).take(MAX_PAIRED).map(|item| Feature {
            text: format!("{} in {}", item.text, list.text),
            ty: Type::Bool,
            cost: 1.3,
            kind: FeatureKind::Member(item, list),
        }));
    }
    features.truncate(MAX_SUMMARIES);
    features
}

fn offers<'n>(spelling: &Spelling, options: &[&Value]) -> Vec<Feature<'n>> {
    let offer = |option: &&Value| {
        let (text, list) = spelling.option_and_list(option)?;
        Some(Feature {
            text: format!("{text} in {list}"),
            ty: Type::Bool,
            cost: 1.3 + list.len() as f64 / 30.0,
            kind: FeatureKind::Offered((*option).clone()),
        })
    };
    let count = if spelling.option_type.is_some_and(is_scalar) { MAX_EQUALITIES } else { 0 };
    options.iter().take(count).filter_map(offer).collect()
}
