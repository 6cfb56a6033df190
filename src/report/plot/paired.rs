//! One part of a result before and after: paired bars, or two lines for a number with many values.

use super::bars::{BarChart, BarRow};
use super::canvas::{BLUE, SILVER};
use super::data::{Datum, Dimension};
use super::figure::Panel;
use super::lines::{BASELINE_STYLE, LINE_STYLES, LineChart, Series};
use super::scale::TickFormat;
use crate::report::diff::table::largest_changes;
use crate::report::text::format_count;
use crate::report::units::DisplayUnit;
use crate::study::diff::{Delta, PartDeltas};

pub const UNIT_NOTE: &str = "Chances change in percentage points.";
/// A numeric part with fewer values than this is clearer as bars.
const MIN_LINE_POINTS: usize = 13;

/// `missing` is the index and placeholder text of the side with no solution, if there is one.
/// Bars are drawn for the `limit` outcomes that change most.
pub fn panel(
    part: &PartDeltas,
    projection: Option<&str>,
    missing: Option<(usize, &str)>,
    limit: usize,
) -> Panel {
    let data = |shift: &Delta, unit: DisplayUnit| {
        let mut pair = [&shift.before, &shift.after]
            .map(|number| Datum::new(Some(number.clone()), unit.number(number)));
        missing.inspect(|&(side, text)| pair[side] = Datum::new(None, text.into()));
        pair
    };
    let change = |shift: &Delta, unit: DisplayUnit| {
        missing.map_or(unit.format_change(shift), |_| String::new())
    };
    let describe = |name: &str, shift: &Delta, unit| {
        let [before, after] = data(shift, unit).map(|datum| datum.text);
        let change = if missing.is_some() {
            String::new()
        } else {
            format!(" ({})", unit.format_change(shift))
        };
        format!("{name} {before} → {after}{change}")
    };
    let mut captions = Vec::from_iter(
        part.mean.iter().map(|mean| describe("mean", mean, DisplayUnit::for_mean(mean))),
    );
    let (heading, category_title) = match part.name.as_str() {
        "result" => ("", projection.unwrap_or("result")),
        field => (field, ""),
    };
    let numbers =
        part.outcomes.iter().filter(|_| part.is_number).map(|shift| parse_number(&shift.label));
    let numbers = numbers.collect::<Option<_>>().unwrap_or_default();
    let labels = part.outcomes.iter().map(|shift| shift.label.clone()).collect();
    let values = Dimension { name: category_title.into(), labels, numbers };

    let panel = if part.outcomes.len() >= MIN_LINE_POINTS
        && values.is_continuous()
        && missing.is_none()
    {
        let largest_shift =
            largest_changes(&part.outcomes, 1).into_iter().filter(|shift| shift.change() != 0.0);
        captions.extend(largest_shift.map(|x| {
            describe(&format!("largest change at {}:", x.label), x, DisplayUnit::Probability)
        }));
        let pairs = part
            .outcomes
            .iter()
            .map(|x| (data(x, DisplayUnit::Probability), change(x, DisplayUnit::Probability)));
        Panel::new(heading, line_chart(values, "chance".into(), DisplayUnit::Probability, pairs))
    } else {
        let shifts = largest_changes(&part.outcomes, limit);
        if shifts.len() < part.outcomes.len() {
            let all = format_count(part.outcomes.len(), "outcome");
            captions.push(match part.max_change() > 0.0 {
                true => format!("the {limit} of {all} that change most"),
                false => format!("the first {limit} of {all}"),
            });
        }
        let rows = shifts.into_iter().map(|x| {
            bar_row(
                &x.label,
                (data(x, DisplayUnit::Probability), change(x, DisplayUnit::Probability)),
            )
        });
        Panel::new(
            heading,
            bar_chart(category_title, "chance", DisplayUnit::Probability, rows.collect()),
        )
    };
    Panel { caption: captions.join(" · "), ..panel }
}

/// Before, after and the signed change.
pub type DatumPair = ([Datum; 2], String);

pub fn bar_row(label: &str, (data, change): DatumPair) -> BarRow {
    BarRow { label: label.into(), bars: data.into(), annotation: change }
}

pub fn bar_chart(
    category_title: &str,
    axis_title: &str,
    unit: DisplayUnit,
    rows: Vec<BarRow>,
) -> BarChart {
    let legend = vec![("before", SILVER), ("after", BLUE)];
    BarChart {
        legend,
        annotation_title: "change",
        ..BarChart::new(category_title, axis_title, TickFormat::from(unit), rows)
    }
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
    LineChart {
        x_axis,
        axis_title,
        tick_format: unit.into(),
        series: series.into(),
        reference_line: None,
        changes,
        min_y_max: 0.0,
    }
}

/// Outcomes are matched by their labels, such as `7` or `3/2`, which is all that a shift keeps.
fn parse_number(label: &str) -> Option<f64> {
    let (numerator, denominator) = label.split_once('/').unwrap_or((label, "1"));
    Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
}
