//! The chances and means of several sides, matched by name.

use rustc_hash::FxHashMap;

use crate::report::diff::table::keep_largest;
use crate::report::diff::wording::{describe_probability, part_name};
use crate::report::units::DisplayUnit;
use crate::study::Number;
use crate::study::diff::{Delta, OddsComparison, PartKind, SideBySideRow};

/// The outcomes shown of a part, or in all if inputs are swept. Those that change most are kept.
const MAX_OUTCOMES: usize = 12;

/// One part of the result, in some rows of a rule.
pub struct Part {
    pub name: String,
    pub kind: PartKind,
    pub is_number: bool,
    /// The outcomes in order, and then any mean.
    pub figures: Vec<Figure>,
}

pub struct Figure {
    /// `mean hits`, or `chance of win`.
    pub name: String,
    /// The outcome as people read it, or `mean`; and with words as their keys.
    pub label: String,
    pub key: String,
    pub unit: DisplayUnit,
    /// The outcome, if it is a number.
    order: f64,
    /// By row and then by side. A side that fails, or lacks the part or the mean, has none.
    pub numbers: Vec<Vec<Option<Number>>>,
}

/// `projection` is the text of `of`, if there is just one.
pub fn parts(rows: &[SideBySideRow], projection: Option<&str>) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut indices = FxHashMap::default();
    // The rows and sides that have each part.
    let mut holders: Vec<Vec<(usize, usize)>> = Vec::new();
    for (row, SideBySideRow { results, .. }) in rows.iter().enumerate() {
        for (side, result) in results.iter().enumerate() {
            let Ok(odds) = result else { continue };
            for found in &OddsComparison::new([odds, odds]).parts {
                let (name, kind) = (part_name(projection, found), found.kind);
                let at = parts.iter().position(|x| x.kind == kind && x.name == name);
                let at = at.unwrap_or_else(|| {
                    let is_number = found.numbers.is_some();
                    parts.push(Part { name: name.into(), kind, is_number, figures: Vec::new() });
                    holders.push(Vec::new());
                    parts.len() - 1
                });
                holders[at].push((row, side));
                let figures = &mut parts[at].figures;
                for (position, delta) in found.outcomes.iter().chain(&found.mean).enumerate() {
                    let is_mean = position == found.outcomes.len();
                    let key = delta.key.as_ref().unwrap_or(&delta.label);
                    let index = *indices.entry((at, is_mean, key.clone())).or_insert_with(|| {
                        let order = found.numbers.as_ref().map_or(Some(&0.0), |x| x.get(position));
                        figures.push(Figure {
                            name: match is_mean {
                                true => format!("mean {name}"),
                                false => describe_probability(projection, found, &delta.label),
                            },
                            label: delta.label.clone(),
                            key: key.clone(),
                            unit: DisplayUnit::for_values(is_mean, std::iter::empty()),
                            order: order.copied().unwrap_or(f64::INFINITY),
                            numbers: vec![vec![None; results.len()]; rows.len()],
                        });
                        figures.len() - 1
                    });
                    figures[index].numbers[row][side] = Some(delta.after.clone());
                }
            }
        }
    }
    for (part, mut holders) in parts.iter_mut().zip(holders) {
        if part.kind == PartKind::Divergence {
            let sides = rows.iter().enumerate().flat_map(|(row, x)| {
                (0..x.results.len())
                    .filter(|&side| x.results[side].is_ok())
                    .map(move |side| (row, side))
            });
            holders = sides.collect();
        }
        part.figures.sort_by(|a, b| a.order.total_cmp(&b.order));
        for figure in &mut part.figures {
            if figure.is_mean() {
                let values = figure.numbers.iter().flatten().flatten().map(|number| number.value);
                figure.unit = DisplayUnit::for_values(true, values);
                continue;
            }
            // An outcome that a side lacks is impossible there.
            holders
                .iter()
                .for_each(|&(row, side)| _ = figure.numbers[row][side].get_or_insert_default());
        }
    }
    parts
}

/// The parts that some side changes, or all if none does; and then the names of the rest.
pub fn changed_parts(parts: &[Part]) -> (Vec<&Part>, Vec<&str>) {
    let is_changed = |part: &Part| part.figures.iter().any(Figure::differs);
    let is_any_changed = parts.iter().any(is_changed);
    let (shown, rest): (Vec<_>, Vec<_>) = parts
        .iter()
        .partition(|part| !is_any_changed || is_changed(part) || part.kind == PartKind::Condition);
    (shown, rest.iter().map(|part| &*part.name).collect())
}

impl Part {
    /// Its figures, with at most [`MAX_OUTCOMES`] outcomes. If `is_brief`, a number has only its
    /// mean, unless a side changes its odds and not its mean.
    pub fn shown(&self, is_brief: bool) -> Vec<&Figure> {
        let (means, outcomes): (Vec<_>, Vec<_>) = self.figures.iter().partition(|x| x.is_mean());
        let tells_all = |mean: &&Figure| {
            let mut places = mean.places();
            places.all(|(row, side)| match mean.change(row, side) {
                Some(0.0) => outcomes.iter().all(|x| x.change(row, side) == Some(0.0)),
                Some(_) => true,
                None => outcomes.iter().all(|x| x.change(row, side).is_none()),
            })
        };
        let limit = if is_brief && means.first().is_some_and(tells_all) { 0 } else { MAX_OUTCOMES };
        keep_largest(&outcomes, limit, |x| x.largest_change()).copied().chain(means).collect()
    }
}

impl Figure {
    pub fn is_mean(&self) -> bool {
        self.unit != DisplayUnit::Probability
    }

    /// From the baseline to another side, if both have the figure.
    pub fn delta(&self, row: usize, side: usize) -> Option<Delta> {
        let (before, after) = (self.numbers[row][0].clone()?, self.numbers[row][side].clone()?);
        (side > 0).then(|| Delta { before, after, ..Delta::default() })
    }

    fn change(&self, row: usize, side: usize) -> Option<f64> {
        self.delta(row, side).map(|delta| delta.change())
    }

    /// Each row, with each side after the baseline.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.numbers.iter().enumerate();
        rows.flat_map(|(row, sides)| (1..sides.len()).map(move |side| (row, side)))
    }

    fn largest_change(&self) -> f64 {
        let changes = self.places().filter_map(|(row, side)| self.change(row, side));
        changes.map(f64::abs).fold(0.0, f64::max)
    }

    /// Whether a side changes it, or has it though the baseline does not.
    fn differs(&self) -> bool {
        let is_new =
            |sides: &Vec<Option<Number>>| sides[0].is_none() && sides.iter().any(Option::is_some);
        self.largest_change() > 0.0 || self.numbers.iter().any(is_new)
    }
}
