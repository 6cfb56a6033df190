//! Renders a distribution as text bar charts: one for the result, or one per field of a record.

use super::bins::{Bin, bin_outcomes, is_ordinal, upper_tail_sums};
use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::text::{Theme, display_width, truncate_middle};
use crate::odds::{Method, Solution};
use crate::source::limits::format_thousands;
use crate::study::{Number, ResultPart, ResultShape, UNKNOWN_MEAN, format_decimal, leaf_parts};

const MAX_BAR_WIDTH: usize = 40;
const MIN_BAR_WIDTH: usize = 8;
const MAX_LABEL_WIDTH: usize = 60;
const MAX_PROJECTION_WIDTH: usize = 30;
/// A longer fraction replaces the bar, so that the other columns stay in view.
const MAX_FRACTION_WIDTH: usize = 30;

pub fn chart(solution: &Solution, shape: &ResultShape, theme: Theme) -> Page {
    let mut page = Page::default();
    let parts = leaf_parts(&shape.ty);
    let max_bar_width = if parts.len() > 1 { MAX_BAR_WIDTH * 3 / 5 } else { MAX_BAR_WIDTH };
    for part in parts.iter().filter(|_| solution.has_outcomes()) {
        let solution = part.marginal(solution);
        if let Some(value) = constant_value(&solution, part).filter(|_| parts.len() > 1) {
            page.line(TextStyle::Plain, format!("{} is always {value}", part.name));
            page.blank_line();
            continue;
        }
        let bins = bin_outcomes(&solution, part);
        let mut table = bin_table(&solution, part, &bins, shape);
        let is_grouped = bins.len() < solution.outcomes.len();
        // The remainder bin gets no bar, since it would dwarf the rest.
        let bar_count = bins.len() - usize::from(is_grouped && !part.is_number());
        if add_fractions(&mut table, &bins) {
            add_bars(&mut table, relative_lengths(&bins[..bar_count]), max_bar_width, theme);
        }
        page.table(table);
        let spread = solution.standard_deviation().zip(solution.median());
        let spread = spread.map_or(String::new(), |(sd, median)| {
            format!(", sd {}, median {}", format_decimal(sd), part.ty.show(median))
        });
        let unknown = solution.is_mean_unknown().then(|| UNKNOWN_MEAN.into());
        let mean = Number::mean(&solution).map(|mean| mean.format_mean()).or(unknown);
        page.lines(TextStyle::Bold, mean.map(|mean| format!("mean {mean}{spread}")));
        if is_grouped {
            let csv = shape.vocabulary.csv;
            let remark = format!("Some rows hold several results; `{csv}` lists every one.");
            page.line(TextStyle::Dim, remark);
        }
        page.blank_line();
    }
    page.lines(TextStyle::Plain, remarks(solution, shape));
    page
}

/// The text of `of`, if the part is the whole result and the text fits a column header.
pub fn projection_title<'a>(part: &ResultPart, shape: &'a ResultShape) -> Option<&'a str> {
    shape.of.as_deref().filter(|text| part.is_root() && display_width(text) <= MAX_PROJECTION_WIDTH)
}

/// The part's value, if only one is possible.
pub fn constant_value(solution: &Solution, part: &ResultPart) -> Option<String> {
    let ([only], Method::Exact) = (&solution.outcomes[..], solution.method) else { return None };
    (solution.unresolved_mass() == 0.0).then(|| part.ty.show(&only.value))
}

/// `±0.31`, in percentage points, if the probability is sampled.
pub fn format_margin(probability: &Number) -> Option<String> {
    probability.margin().map(|margin| format!("±{}", format_decimal(100.0 * margin)))
}

/// Caveats on the whole solution: conditioning, unresolved mass and sampling.
pub fn remarks(solution: &Solution, shape: &ResultShape) -> Vec<String> {
    let mut remarks = Vec::new();
    if let (Some(condition), Some(probability)) = (&shape.given, &solution.given) {
        let probability = Number::from_probability(probability).format_exact_probability();
        let about = if solution.method == Method::Exact { "" } else { "about " };
        remarks.push(format!("Given `{condition}`, which has a chance of {about}{probability}."));
    }
    if let Some(probability) = solution.divergent.as_ref().map(Number::from_probability) {
        let probability = Number { is_certain: !solution.has_outcomes(), ..probability }
            .format_exact_probability();
        remarks.push(format!("Unresolved: play never ends, with a chance of {probability}."));
    }
    if let Some(value) = solution.truncated {
        let probability = Number { value: value.max(f64::MIN_POSITIVE), ..Number::default() };
        let chance = probability.format_probability();
        remarks.push(format!("Unresolved: an endless tail was cut, with a chance of {chance}."));
    }
    remarks.extend(sampling_remark(solution.method, ""));
    remarks
}

pub fn sampling_remark(method: Method, suffix: &str) -> Option<String> {
    let Method::Sampled { trials, seed } = method else { return None };
    let trials = format_thousands(trials);
    Some(format!("Sampled from {trials} trials{suffix} with seed {seed}; ± is the 95% margin."))
}

fn bin_table(odds: &Solution, part: &ResultPart, bins: &[Bin], shape: &ResultShape) -> TextTable {
    let mut table = TextTable::default();
    let align = if part.is_number() { Align::Right } else { Align::Left };
    let title = projection_title(part, shape).unwrap_or(&part.name);
    table.column(align, truncate_middle(title, MAX_LABEL_WIDTH));
    table.column(Align::Right, "chance");
    for Bin { label, probability, .. } in bins {
        let label = truncate_middle(label, MAX_LABEL_WIDTH).into();
        table.add_row([label, probability.format_probability()]);
    }
    if odds.method != Method::Exact {
        let margins = bins.iter().map(|bin| format_margin(&bin.probability).unwrap_or_default());
        let cells = margins.map(|margin| TableCell::new(TextStyle::Dim, margin));
        table.fill_column(Align::Left, "margin", cells.collect());
    }
    if is_ordinal(odds, part, bins) {
        let sums = upper_tail_sums(bins, odds.divergent.is_some());
        let cells = sums.iter().map(|sum| TableCell::plain(sum.format_probability()));
        table.fill_column(Align::Right, "at least", cells.collect());
    }
    table
}

/// Adds a column of fractions, if there are any, and returns whether bars still fit.
fn add_fractions(table: &mut TextTable, bins: &[Bin]) -> bool {
    let fractions = bins.iter().filter_map(|bin| bin.probability.fraction.as_ref());
    let fractions: Vec<_> =
        fractions.map(|fraction| TableCell::plain(fraction.to_string())).collect();
    let are_short = fractions.iter().all(|cell| cell.text.len() <= MAX_FRACTION_WIDTH);
    if !fractions.is_empty() {
        let align = if are_short { Align::Right } else { Align::Left };
        table.fill_column(align, "exactly", fractions);
    }
    are_short
}

/// Each bin's probability divided by the maximum.
fn relative_lengths(bins: &[Bin]) -> impl Iterator<Item = f64> {
    let max = bins.iter().map(|bin| bin.probability.value).fold(0.0, f64::max);
    bins.iter().map(move |bin| bin.probability.value / max)
}

/// Adds a column of bars. `shares` are fractions of the widest bar that fits, up to `max` columns.
pub fn add_bars(
    table: &mut TextTable,
    shares: impl Iterator<Item = f64>,
    max: usize,
    theme: Theme,
) {
    let used: usize = table.column_widths(theme).iter().map(|width| width + 2).sum();
    let length = theme.width.unwrap_or(80).saturating_sub(used).clamp(MIN_BAR_WIDTH, max);
    let bars = shares.map(|share| TableCell::bar(share * length as f64));
    table.fill_column(Align::Left, "", bars.collect());
}
