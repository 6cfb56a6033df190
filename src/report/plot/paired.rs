//! One part of a result before and after: paired bars, or two lines for a number with many values.

use super::bars::{BarChart, BarRow};
use super::canvas::{BLUE, SILVER};
use super::data::{Datum, Dimension};
use super::figure::Panel;
use super::lines::{BASELINE_STYLE, LINE_STYLES, LineChart, Series};
use crate::report::diff::table::largest_changes;
use crate::report::text::format_count;
use crate::report::units::DisplayUnit;
use crate::report::units::DisplayUnit::Probability;
use crate::study::diff::{Delta, PartDeltas, PartKind};

pub const UNIT_NOTE: &str = "Chances change in percentage points.";
/// A numeric part with fewer values than this is clearer as bars.
const MIN_LINE_POINTS: usize = 13;

/// The index and placeholder text of the side with no solution, if there is one.
type Missing<'a> = Option<(usize, &'a str)>;

/// Bars are drawn for the `limit` outcomes that change most.
pub fn panel(part: &PartDeltas, projection: Option<&str>, missing: Missing, limit: usize) -> Panel {
    let pair = |delta: &Delta, unit: DisplayUnit| -> DatumPair {
        let mut data = [&delta.before, &delta.after]
            .map(|number| Datum::new(Some(number.clone()), unit.number(number)));
        missing.inspect(|&(side, text)| data[side] = Datum::new(None, text.into()));
        (data, missing.map_or(unit.format_change(delta), |_| String::new()))
    };
    let describe = |name: &str, delta: &Delta, unit| {
        let ([before, after], change) = pair(delta, unit);
        let change = if missing.is_some() { change } else { format!(" ({change})") };
        format!("{name} {} → {}{change}", before.text, after.text)
    };
    let mean = part.mean.iter().map(|mean| describe("mean", mean, DisplayUnit::for_mean(mean)));
    let mut captions: Vec<_> = mean.collect();
    let (heading, category) = match part.kind {
        PartKind::Result => ("", projection.unwrap_or(&part.name)),
        _ => (part.name.as_str(), ""),
    };
    let labels = part.outcomes.iter().map(|delta| delta.label.clone()).collect();
    let numbers = part.numbers.clone().unwrap_or_default();
    let values = Dimension { name: category.into(), labels, numbers };

    let is_line = part.outcomes.len() >= MIN_LINE_POINTS && values.is_continuous();
    let panel = if is_line && missing.is_none() {
        for x in largest_changes(&part.outcomes, 1).into_iter().filter(|x| x.change() != 0.0) {
            captions.push(describe(&format!("largest change at {}:", x.label), x, Probability));
        }
        let pairs = part.outcomes.iter().map(|delta| pair(delta, Probability));
        Panel::new(heading, line_chart(values, "chance".into(), Probability, pairs))
    } else {
        let deltas = largest_changes(&part.outcomes, limit);
        if deltas.len() < part.outcomes.len() {
            let all = format_count(part.outcomes.len(), "outcome");
            captions.push(match part.max_change() > 0.0 {
                true => format!("the {limit} of {all} that change most"),
                false => format!("the first {limit} of {all}"),
            });
        }
        let rows = deltas.into_iter().map(|delta| bar_row(&delta.label, pair(delta, Probability)));
        Panel::new(heading, bar_chart(category, "chance", Probability, rows.collect()))
    };
    Panel { caption: captions.join(" · "), ..panel }
}

/// Before, after and the signed change.
pub type DatumPair = ([Datum; 2], String);

pub fn bar_row(label: &str, (data, change): DatumPair) -> BarRow {
    BarRow { label: label.into(), bars: data.into(), annotation: change }
}

pub fn bar_chart(category: &str, title: &str, unit: DisplayUnit, rows: Vec<BarRow>) -> BarChart {
    let bars = BarChart::new(category, title, unit.into(), rows);
    let legend = vec![("before", SILVER), ("after", BLUE)];
    BarChart { legend, annotation_title: "change", ..bars }
}

pub fn line_chart(
    x_axis: Dimension,
    axis_title: String,
    unit: DisplayUnit,
    pairs: impl Iterator<Item = DatumPair>,
) -> LineChart {
    let sides = pairs.map(|([before, after], change)| (before, after, change));
    let (before, after, changes) = sides.collect();
    let series = [("before", BASELINE_STYLE, before), ("after", LINE_STYLES[0], after)];
    let series = series.map(|(name, style, data)| Series { name: name.into(), style, data });
    LineChart { changes, ..LineChart::new(x_axis, axis_title, unit.into(), series.into()) }
}
