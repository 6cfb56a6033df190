//! Compares two distributions, marginal by marginal, matching fields and outcomes by name.

use rustc_hash::FxHashMap;

use super::PerSide;
use crate::odds::{Probability, Solution, WeightedOutcome};
use crate::program::{Type, Value};
use crate::study::number::{ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE};
use crate::study::{Number, RESULT, ResultPart, ResultShape, leaf_parts};

type Show = fn(&Type, &Value) -> String;
type EventSides<'a> = PerSide<&'a Option<Probability>>;

#[derive(Clone)]
pub struct OddsComparison {
    /// In the order of the variant's fields.
    pub parts: Vec<PartDeltas>,
    /// The fields that only the baseline has, and those that only the variant has.
    pub unmatched: PerSide<Vec<String>>,
}

/// The changes in one marginal distribution.
#[derive(Clone)]
pub struct PartDeltas {
    /// `result`, or a field.
    pub name: String,
    pub kind: PartKind,
    pub is_boolean: bool,
    /// Each outcome's value, if they are numbers.
    pub numbers: Option<Vec<f64>>,
    pub mean: Option<Delta>,
    /// Whether a truncated tail could move the mean on either side.
    pub is_mean_unknown: bool,
    /// The union of both sides' supports. A boolean has only `yes`.
    pub outcomes: Vec<Delta>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PartKind {
    /// The whole result, or a field that is named for it.
    Result,
    Field,
    /// The joint distribution of the fields.
    Joint,
    /// The probability of the query's condition.
    Condition,
    /// The probability that play never ends.
    Divergence,
}

/// A number before and after.
#[derive(Clone, Default)]
pub struct Delta {
    pub label: String,
    /// For an outcome, the label with words as their keys, by which the two sides are matched.
    pub key: Option<String>,
    pub before: Number,
    pub after: Number,
}

impl OddsComparison {
    pub fn new(sides: PerSide<&(Solution, ResultShape)>) -> Self {
        let odds = sides.map(|side| &side.0);
        let [old, new] = sides.map(|side| leaf_parts(&side.1.ty));
        let named =
            |parts: &[ResultPart]| parts.iter().map(|part| part.name.clone()).zip(0..).collect();
        let indices: PerSide<FxHashMap<_, usize>> = [named(&old), named(&new)];
        let common = new.iter().filter_map(|part| Some([&old[*indices[0].get(&part.name)?], part]));
        let common: Vec<_> = common.collect();
        let unmatched = [(&old, &indices[1]), (&new, &indices[0])].map(|(own, other)| {
            own.iter().map(|part| part.name.clone()).filter(|n| !other.contains_key(n)).collect()
        });

        let mut parts: Vec<_> =
            common.iter().map(|&pair| PartDeltas::from_marginals(pair, odds)).collect();
        if common.is_empty() {
            let label = |side: usize, value: &Value, show: Show| show(&sides[side].1.ty, value);
            parts.push(PartDeltas::new(PartKind::Result, RESULT, group_by_label(odds, label)));
        } else if common.len() > 1 && parts.iter().all(|part| part.max_change() == 0.0) {
            parts.extend(PartDeltas::from_joint(&common, odds));
        }
        let (divergent, given) = (odds.map(|odds| &odds.divergent), odds.map(|odds| &odds.given));
        let condition = sides[1].1.given.as_deref().unwrap_or_default();
        parts.extend(PartDeltas::from_event(PartKind::Divergence, "play", "never ends", divergent));
        parts.extend(PartDeltas::from_event(PartKind::Condition, "given", condition, given));
        Self { parts, unmatched }
    }

    /// The largest absolute change in any outcome's probability.
    pub fn max_change(&self) -> f64 {
        self.parts.iter().map(PartDeltas::max_change).fold(0.0, f64::max)
    }
}

impl PartDeltas {
    fn new(kind: PartKind, name: &str, outcomes: Vec<(Value, Delta)>) -> Self {
        let outcomes = outcomes.into_iter().map(|(_, delta)| delta).collect();
        let (is_boolean, is_mean_unknown, numbers, mean) = Default::default();
        Self { name: name.into(), kind, is_boolean, numbers, mean, is_mean_unknown, outcomes }
    }

    fn from_marginals(pair: PerSide<&ResultPart>, whole: PerSide<&Solution>) -> Self {
        let odds = [pair[0].marginal(whole[0]), pair[1].marginal(whole[1])];
        let mut outcomes =
            group_by_label([&odds[0], &odds[1]], |side, value, show| show(&pair[side].ty, value));
        let is_number = pair.iter().all(|part| part.is_number());
        let is_boolean = pair.iter().all(|part| part.ty == Type::Bool);
        match &pair[1].ty {
            _ if is_number => outcomes.sort_by(|a, b| a.0.cmp(&b.0)),
            _ if is_boolean => {
                outcomes.retain(|(value, _)| value.is_true());
                if outcomes.is_empty() {
                    let never = Delta { label: "yes".into(), ..Delta::default() };
                    outcomes.push((Value::Bool(true), never));
                }
            }
            Type::Enum(ty) => outcomes.sort_by_cached_key(|(_, delta)| {
                ty.words.iter().position(|w| Some(w) == delta.key.as_ref())
            }),
            _ => {}
        }
        let means = Number::mean(&odds[0]).zip(Number::mean(&odds[1]));
        let mean =
            means.map(|(before, after)| Delta { label: "mean".into(), key: None, before, after });
        let numbers =
            is_number.then(|| outcomes.iter().map(|(value, _)| value.as_float()).collect());
        let is_mean_unknown = odds.iter().any(|odds| odds.is_mean_unknown());
        let kind = if pair[1].is_result() { PartKind::Result } else { PartKind::Field };
        Self {
            is_boolean,
            numbers,
            mean,
            is_mean_unknown,
            ..Self::new(kind, &pair[1].name, outcomes)
        }
    }

    /// The joint distribution may differ even when every marginal is unchanged.
    fn from_joint(common: &[PerSide<&ResultPart>], odds: PerSide<&Solution>) -> Option<Self> {
        if odds[0].outcomes == odds[1].outcomes {
            return None;
        }
        let label = |side: usize, whole: &Value, show: Show| {
            let show = |part: &ResultPart| show(&part.ty, &part.project(whole));
            let fields =
                common.iter().map(|pair| format!("{}: {}", pair[side].name, show(pair[side])));
            fields.collect::<Vec<_>>().join(", ")
        };
        Some(Self::new(PartKind::Joint, "together", group_by_label(odds, label)))
            .filter(|joint| joint.max_change() > 0.0)
    }

    /// For a probability that is reported apart from the outcomes.
    fn from_event(kind: PartKind, name: &str, label: &str, sides: EventSides) -> Option<Self> {
        let [before, after] =
            sides.map(|p| p.as_ref().map(Number::from_probability).unwrap_or_default());
        let delta = Delta { label: label.into(), key: None, before, after };
        let is_present = sides.iter().any(|side| side.is_some());
        is_present.then(|| Self::new(kind, name, vec![(Value::Nothing, delta)]))
    }

    pub fn max_change(&self) -> f64 {
        self.outcomes.iter().map(|delta| delta.change().abs()).fold(0.0, f64::max)
    }
}

impl Delta {
    /// Exactly 0 if the numbers differ only by rounding error.
    pub fn change(&self) -> f64 {
        let (before, after) = (self.before.value, self.after.value);
        let tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * before.abs().max(after.abs());
        if (after - before).abs() <= tolerance { 0.0 } else { after - before }
    }
}

/// Each side's total probability for each label, with a representative value.
fn group_by_label(
    odds: PerSide<&Solution>,
    label: impl Fn(usize, &Value, Show) -> String,
) -> Vec<(Value, Delta)> {
    let mut indices = FxHashMap::default();
    let mut groups: Vec<(_, _, PerSide<Vec<&WeightedOutcome>>)> = Vec::new();
    for (side, odds) in odds.iter().enumerate() {
        for outcome in &odds.outcomes {
            let index = *indices
                .entry(label(side, &outcome.value, Type::show_key))
                .or_insert_with_key(|key| {
                    let texts = [key.clone(), label(side, &outcome.value, Type::show)];
                    groups.push((&outcome.value, texts, Default::default()));
                    groups.len() - 1
                });
            groups[index].2[side].push(outcome);
        }
    }
    let deltas = groups.into_iter().map(|(value, [key, label], [old, new])| {
        let before = Number::probability_of(odds[0], old);
        let after = Number::probability_of(odds[1], new);
        (value.clone(), Delta { label, key: Some(key), before, after })
    });
    deltas.collect()
}
