//! Histogram binning, so that thousands of outcomes still fit on a screen.
//!
//! The bins partition the outcomes, so no mass is lost. Costs O(n log n) at most, for n outcomes.

use super::text::format_count;
use crate::odds::{Solution, WeightedOutcome};
use crate::program::Type;
use crate::study::{Number, ResultPart};
use BinExtent::{Categorical, Interval, LowerTail, Point, Remainder, UpperTail};

/// Up to this many outcomes get a bin each: enough for a d66 or for 8d6.
const MAX_BINS: usize = 42;
/// With more outcomes, a numeric tail with less mass than this is merged into one bin.
const TAIL_MASS: f64 = 0.001;
const MILLION: i128 = 1_000_000;

#[derive(Clone)]
pub struct Bin {
    pub label: String,
    /// The label of the only outcome, or of a tail's innermost one.
    pub edge: String,
    /// Whether the values in the label are whole numbers.
    pub is_integer: bool,
    pub probability: Number,
    pub extent: BinExtent,
}

/// A bin's position on the number line.
#[derive(Clone, Copy, PartialEq)]
pub enum BinExtent {
    Point(f64),
    Interval {
        start: f64,
        width: f64,
    },
    /// Holds the tail's greatest value.
    LowerTail(f64),
    /// Holds the tail's least value.
    UpperTail(f64),
    Categorical,
    /// All the less likely categorical outcomes, merged.
    Remainder,
}

impl Bin {
    fn new(odds: &Solution, part: &ResultPart, run: &[WeightedOutcome], extent: BinExtent) -> Self {
        let (first, last) = (&run[0].value, &run[run.len() - 1].value);
        let ends = match extent {
            LowerTail(_) => [last; 2],
            UpperTail(_) => [first; 2],
            _ => [first, last],
        };
        let [edge, other] = ends.map(|value| part.ty.show(value));
        let label = match extent {
            _ if run.len() == 1 => other,
            LowerTail(_) => format!("{edge} or less"),
            UpperTail(_) => format!("{edge} or more"),
            _ => format!("{edge} to {other}"),
        };
        let is_integer = part.is_number() && ends.iter().all(|end| end.as_ratio().is_integer());
        Self { label, edge, is_integer, probability: Number::probability_of(odds, run), extent }
    }

    pub fn is_tail(&self) -> bool {
        matches!(self.extent, LowerTail(_) | UpperTail(_))
    }
}

pub fn bin_outcomes(solution: &Solution, part: &ResultPart) -> Vec<Bin> {
    let singleton = |outcome: &WeightedOutcome| {
        let point = part.is_number().then(|| Point(outcome.value.as_float()));
        Bin::new(solution, part, std::slice::from_ref(outcome), point.unwrap_or(Categorical))
    };
    // An infinite tail is mostly outcomes too rare to be worth a bin, however few they are.
    let has_tail = solution.truncated.is_some() && part.is_number();
    if solution.outcomes.len() <= MAX_BINS && !has_tail {
        return solution.outcomes.iter().map(singleton).collect();
    }
    if part.is_number() {
        return numeric_bins(solution, part);
    }
    let mut likeliest: Vec<_> = solution.outcomes.iter().collect();
    // Comparing as `f32` lets equal probabilities tie despite rounding error.
    likeliest.sort_by(|a, b| (b.probability.p as f32).total_cmp(&(a.probability.p as f32)));
    let others = likeliest.split_off(MAX_BINS / 2);
    let label = format_count(others.len(), "other");
    let probability = Number::probability_of(solution, others);
    let rest =
        Bin { edge: label.clone(), label, is_integer: false, probability, extent: Remainder };
    likeliest.into_iter().map(singleton).chain([rest]).collect()
}

/// Whether the bins are ordered, so that an "at least" column is meaningful.
pub fn is_ordinal(solution: &Solution, part: &ResultPart, bins: &[Bin]) -> bool {
    let is_ladder = matches!(&part.ty, Type::Enum(ty) if ty.is_ranked && !names_a_side(&ty.name) && !names_a_side(&part.name))
        && bins.len() == solution.outcomes.len();
    (part.is_number() && bins.len() > 1) || (is_ladder && bins.len() > 2)
}

/// A ladder ranks the sides of a contest too, but neither is "at least" the other.
fn names_a_side(name: &str) -> bool {
    let name = name.to_lowercase();
    ["winner", "loser", "victor", "side"].iter().any(|side| name.ends_with(side))
}

/// The probability of each bin or a later one. Summed from the last bin, so that small tail
/// probabilities are not lost to rounding.
pub fn upper_tail_sums(bins: &[Bin], may_diverge: bool) -> Vec<Number> {
    let mut value = 0.0;
    let suffix_sums = bins.iter().enumerate().rev().map(|(position, bin)| {
        value += bin.probability.value;
        Number { value, is_certain: position == 0 && !may_diverge, ..Number::default() }
    });
    let mut sums: Vec<_> = suffix_sums.collect();
    sums.reverse();
    sums
}

/// One bin for each tail, and between them equal bins of a round width.
fn numeric_bins(solution: &Solution, part: &ResultPart) -> Vec<Bin> {
    let all = &solution.outcomes[..];
    let low = tail_length(all.iter()).min(all.len() - 1);
    let high = (all.len() - tail_length(all.iter().rev())).max(low + 1);
    let width = bin_width(&all[low..high]);
    // A die counts from 1, so its bins run from 1 to 10 rather than from 0 to 9.
    let starts_at_one =
        [&all[0], &all[low]].into_iter().any(|first| to_millionths(first) == MILLION);
    let origin = if starts_at_one { MILLION } else { 0 };
    let bin_index = |outcome: &WeightedOutcome| (to_millionths(outcome) - origin).div_euclid(width);
    // Align the tails to bin boundaries, so that no bin is partial.
    let low = all[..low].partition_point(|outcome| bin_index(outcome) < bin_index(&all[low]));
    let high = high + all[high..].partition_point(|o| bin_index(o) == bin_index(&all[high - 1]));

    let bin = |outcomes, extent| Bin::new(solution, part, outcomes, extent);
    let to_float = |millionths: i128| millionths as f64 / MILLION as f64;
    let middle = all[low..high].chunk_by(|a, b| bin_index(a) == bin_index(b));
    let is_grouped = middle.clone().any(|run| run.len() > 1);
    let start = |first: &WeightedOutcome| origin + bin_index(first) * width;
    let extent = |first: &WeightedOutcome| match is_grouped {
        true => Interval { start: to_float(start(first)), width: to_float(width) },
        false => Point(first.value.as_float()),
    };
    let middle = middle.map(|run| bin(run, extent(&run[0])));
    let lower = all[..low].last().map(|last| bin(&all[..low], LowerTail(last.value.as_float())));
    let upper = all.get(high).map(|first| bin(&all[high..], UpperTail(first.value.as_float())));
    lower.into_iter().chain(middle).chain(upper).collect()
}

fn tail_length<'a>(outcomes: impl Iterator<Item = &'a WeightedOutcome>) -> usize {
    let mut sum = 0.0;
    let is_in_tail = |outcome: &&WeightedOutcome| {
        sum += outcome.probability.p;
        sum < TAIL_MASS
    };
    outcomes.take_while(is_in_tail).count()
}

/// 1, 2, 5, 10, 20, 50 and so on.
pub fn nice_numbers() -> impl Iterator<Item = i128> {
    (0..30).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)))
}

/// The smallest nice width that gives few enough bins.
fn bin_width(outcomes: &[WeightedOutcome]) -> i128 {
    let (first, last) = (to_millionths(&outcomes[0]), to_millionths(&outcomes[outcomes.len() - 1]));
    let width = nice_numbers().find(|width| (last - first) / width < (MAX_BINS * 2 / 3) as i128);
    width.filter(|_| outcomes.len() > MAX_BINS).unwrap_or(1)
}

/// Bins use fixed-point millionths, so that fractional outcomes can have bins narrower than 1.
fn to_millionths(outcome: &WeightedOutcome) -> i128 {
    let (numerator, denominator) = outcome.value.as_ratio().into_raw();
    (numerator * MILLION).div_euclid(denominator)
}
