//! Plots a distribution, one chart per field: a histogram for a number, otherwise a bar chart.

use super::bars::{BarChart, BarRow};
use super::data::Datum;
use super::figure::{Figure, MAX_PANELS, Panel};
use super::histogram::{Histogram, format_with_margin};
use super::scale::TickFormat;
use super::{FigureSpec, Wording};
use crate::odds::Solution;
use crate::report::bins::{Bin, BinExtent, bin_outcomes, is_ordinal, upper_tail_sums};
use crate::report::chart::{constant_value, remarks};
use crate::study::{Number, ResultPart, ResultShape, leaf_parts};

pub fn odds(odds: &Solution, shape: &ResultShape, spec: &FigureSpec) -> String {
    let (mut figure, parts) = (Figure::default(), leaf_parts(&shape.ty));
    let (wording, mut omitted) = (&spec.wording, 0);
    for part in parts.iter().filter(|_| odds.has_outcomes()) {
        let solution = part.marginal(odds);
        match constant_value(&solution, part).filter(|_| parts.len() > 1) {
            Some(value) => figure.findings.push(format!(
                "{} is always {}",
                wording.name(&part.name),
                wording.value(&value)
            )),
            None if figure.panels.len() == MAX_PANELS => omitted += 1,
            None => figure.panels.push(panel(&solution, part, shape, wording)),
        }
    }
    if !figure.findings.is_empty() {
        figure.findings = vec![figure.findings.join("; ") + "."];
    }
    figure.note_omitted(omitted, &format!("pick fields with {}", shape.vocabulary.of));
    figure.notes.extend(remarks(odds, shape));
    figure.to_svg(spec)
}

/// The text of `of` if the part is the whole result, or else the part's name.
pub(super) fn part_title<'a>(part: &'a ResultPart, shape: &'a ResultShape) -> &'a str {
    shape.of.as_deref().filter(|_| part.is_root()).unwrap_or(&part.name)
}

fn panel(solution: &Solution, part: &ResultPart, shape: &ResultShape, wording: &Wording) -> Panel {
    let (mut bins, mean) = (bin_outcomes(solution, part), Number::mean(solution));
    for bin in bins.iter_mut().filter(|bin| bin.extent == BinExtent::Categorical) {
        bin.label = wording.value(&bin.label);
    }
    let name = wording.name(part_title(part, shape));
    let (heading, key) = if part.is_root() { ("", &*name) } else { (&*name, "") };
    let may_diverge = solution.divergent.is_some();
    if let Some(histogram) = Histogram::new(key, &bins, mean.clone(), may_diverge) {
        return Panel::new(heading, histogram);
    }
    let rows = bins.iter().map(bar_row).collect();
    let mut bars = BarChart::new(key, "chance", TickFormat::Percent, rows);
    if is_ordinal(solution, part, &bins) {
        bars.annotation_title = "at least";
        for (row, sum) in bars.rows.iter_mut().zip(upper_tail_sums(&bins, may_diverge)) {
            row.annotation = sum.format_probability();
        }
    }
    let caption = mean.map(|mean| format!("mean {}", mean.format_mean())).unwrap_or_default();
    Panel { caption, ..Panel::new(heading, bars) }
}

fn bar_row(Bin { label, probability: chance, extent, .. }: &Bin) -> BarRow {
    // The remainder bin gets no bar, since it would dwarf the rest.
    let number = (*extent != BinExtent::Remainder).then(|| chance.clone());
    BarRow::new(label, Datum::new(number, format_with_margin(chance)))
}
