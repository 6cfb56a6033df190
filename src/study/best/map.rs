//! What best play takes, over the two features of a decision's situations that predict it best.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::DecisionStudy;
use super::features::{Feature, summaries};
use super::sample::Sample;
use super::situations::Situation;
use crate::program::{Type, Value};

pub const MAX_CATEGORIES: usize = 8;
const MAX_FEATURES: usize = 40;
/// Features are scored in this many bins, so that one with many values gains nothing by that.
const BINS: usize = 12;
const SMOOTHING: f64 = 0.3;
/// How much better a later or larger choice of axes must be, as a fraction of all the weight.
const MARGIN: f64 = 1e-6;
/// What a situation that best play never meets counts for in its cell, beside the likeliest.
const UNMET_WEIGHT: f64 = 1e-12;

pub struct OptionMap {
    /// The one with more values is the last. There are fewer than two if fewer features matter.
    pub axes: Vec<MapAxis>,
    /// The options, or groups of them if there are many.
    pub categories: Vec<String>,
    /// By position on each axis, or 0 for one that is missing: each category's share of the play.
    pub cells: FxHashMap<[usize; 2], Vec<f64>>,
}

pub struct MapAxis {
    pub name: String,
    pub ty: Type,
    /// Ascending.
    pub values: Vec<Value>,
    pub saturates_at: Option<i64>,
}

struct Categories {
    names: Vec<String>,
    by_option: FxHashMap<Value, usize>,
}

impl OptionMap {
    pub fn new(decision: &DecisionStudy) -> Self {
        let (table, categories) = (&decision.table, Categories::new(decision));
        let (names, sample) = (table.shared_names(), Sample::new(table, SMOOTHING, |x| x.visits()));
        let features = names.iter().flat_map(|name| summaries(name, &sample));
        let mut features: Vec<_> = features.filter(|x| !x.is_constant(&sample)).collect();
        features.sort_by(|x, y| x.cost.total_cmp(&y.cost));
        features.truncate(MAX_FEATURES);
        let axis = |feature: &Feature| {
            let values: BTreeSet<_> = table.iter().filter_map(|x| feature.evaluate(x)).collect();
            let (name, ty) = (feature.text.clone(), feature.ty.clone());
            let (values, saturates_at) = (values.into_iter().collect(), feature.saturates_at());
            MapAxis { name, ty, values, saturates_at }
        };
        let chosen = choose_axes(&features, &sample, &categories).into_iter();
        let mut axes: Vec<_> = chosen.map(|feature| (feature, axis(feature))).collect();
        axes.sort_by_cached_key(|(_, axis)| axis.values.len());

        let unmet = UNMET_WEIGHT * table.iter().map(Situation::visits).fold(1e-100, f64::max);
        let mut cells = FxHashMap::<_, Vec<f64>>::default();
        for situation in table.iter() {
            let position = |slot: usize| match (slot + axes.len()).checked_sub(2) {
                Some(at) => axes[at].1.values.binary_search(&axes[at].0.evaluate(situation)?).ok(),
                None => Some(0),
            };
            let Some(place) = position(0).zip(position(1)) else { continue };
            let cell = cells.entry(place.into()).or_insert_with(|| categories.zeros());
            categories.add_play(situation, situation.visits().max(unmet), cell);
        }
        for cell in cells.values_mut() {
            let total: f64 = cell.iter().sum();
            cell.iter_mut().for_each(|share| *share /= total);
        }
        let axes = axes.into_iter().map(|(_, axis)| axis).collect();
        Self { axes, categories: categories.names, cells }
    }
}

impl Categories {
    /// Many lists are grouped by their length. Past that, the rarest are grouped as "other".
    fn new(decision: &DecisionStudy) -> Self {
        let best = || decision.options.iter().filter(|x| x.is_ever_best);
        let is_many = best().count() > MAX_CATEGORIES;
        let mut groups = BTreeMap::<_, (String, f64, Vec<&Value>)>::new();
        for (position, known) in best().enumerate() {
            let (key, name) = match (&known.ty, known.option.items().len()) {
                (Type::List(_) | Type::Pool(_), length) if is_many => {
                    (length, format!("{length} of them"))
                }
                _ => (position, known.ty.show(&known.option)),
            };
            let (_, taken, options) = groups.entry(key).or_insert((name, 0.0, Vec::new()));
            *taken += known.taken;
            options.push(&known.option);
        }
        let mut ranked: Vec<_> = groups.iter().map(|(key, group)| (*key, group.1)).collect();
        ranked.sort_by(|x, y| y.1.total_cmp(&x.1));
        let kept = if ranked.len() > MAX_CATEGORIES { MAX_CATEGORIES - 1 } else { ranked.len() };
        let (mut names, mut by_option) = (Vec::new(), FxHashMap::default());
        for (key, (name, _, options)) in groups {
            let is_kept = ranked[..kept].iter().any(|(other, _)| *other == key);
            let category = if is_kept { names.len() } else { kept };
            names.extend(is_kept.then_some(name));
            by_option.extend(options.into_iter().map(|option| (option.clone(), category)));
        }
        names.extend((kept < ranked.len()).then(|| "other".into()));
        Self { names, by_option }
    }

    fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.names.len()]
    }

    fn add_play(&self, situation: Situation, weight: f64, sums: &mut [f64]) {
        for (option, advice) in situation.options().iter().zip(situation.advice()) {
            if advice.play > 0.0 {
                sums[self.by_option[option]] += weight * advice.play;
            }
        }
    }
}

/// The features, at most two, whose cells have the least Gini impurity. They are of different
/// names, unless only one name varies.
fn choose_axes<'f, 'n>(
    features: &'f [Feature<'n>],
    sample: &Sample,
    categories: &Categories,
) -> Vec<&'f Feature<'n>> {
    let rows: Vec<_> =
        sample.iter().map(|(x, weight)| (x, if x.has_choice() { weight } else { 0.0 })).collect();
    let play = |(situation, weight): &(Situation, f64)| {
        let mut sums = categories.zeros();
        categories.add_play(*situation, *weight, &mut sums);
        sums
    };
    let mut plays: Vec<_> = rows.iter().map(play).collect();
    if rows.iter().any(|(situation, _)| situation.site().is_secret) {
        centre_by_options(&rows, &mut plays);
    }
    let bins: Vec<_> = features.iter().map(|feature| bins_of(feature, sample)).collect();
    let purity = |axes: &[usize]| {
        let mut cells = vec![(f64::MIN_POSITIVE, categories.zeros()); BINS * BINS];
        for (row, play) in plays.iter().enumerate() {
            let cell = axes.iter().fold(0, |cell, axis| cell * BINS + bins[*axis][row]);
            cells[cell].0 += rows[row].1;
            cells[cell].1.iter_mut().zip(play).for_each(|(sum, share)| *sum += share);
        }
        let score =
            |(weight, sums): &(f64, Vec<f64>)| sums.iter().map(|x| x * x).sum::<f64>() / weight;
        cells.iter().map(score).sum::<f64>()
    };
    let margin = MARGIN * rows.iter().map(|(_, weight)| weight).sum::<f64>();
    let singles = (0..features.len()).map(|only| vec![only]);
    let pairs = (0..features.len()).flat_map(|second| (0..second).map(move |x| vec![x, second]));
    let has_one_name = features.iter().all(|feature| feature.is_of_same_name(&features[0]));
    let pairs = pairs.filter(|x| has_one_name || !features[x[0]].is_of_same_name(&features[x[1]]));
    let mut best = (purity(&[]), Vec::new());
    for axes in singles.chain(pairs) {
        let score = purity(&axes);
        if score > best.0 + margin {
            best = (score, axes);
        }
    }
    best.1.into_iter().map(|axis| &features[axis]).collect()
}

/// Takes from each play the mean of those with the same options. A mixture spreads over whatever is
/// offered, so otherwise the axes would only tell what that is.
fn centre_by_options(rows: &[(Situation, f64)], plays: &mut [Vec<f64>]) {
    let mut totals = FxHashMap::default();
    for ((situation, weight), play) in rows.iter().zip(&*plays) {
        let new = || (f64::MIN_POSITIVE, vec![0.0; play.len()]);
        let (total, sums) = totals.entry(situation.options_id()).or_insert_with(new);
        *total += weight;
        sums.iter_mut().zip(play).for_each(|(sum, share)| *sum += share);
    }
    for ((situation, weight), play) in rows.iter().zip(plays) {
        let (total, sums) = &totals[&situation.options_id()];
        play.iter_mut().zip(sums).for_each(|(share, sum)| *share -= weight * sum / total);
    }
}

fn bins_of(feature: &Feature, sample: &Sample) -> Vec<usize> {
    let column = feature.column(sample).unwrap_or_default();
    let values: Vec<_> = column.iter().collect::<BTreeSet<_>>().into_iter().collect();
    column.iter().map(|x| values.partition_point(|y| *y < x) * BINS / values.len()).collect()
}
