//! Plots a rule's diff over swept inputs: lines or bars for one input, and heat maps for more.

use super::Wording;
use super::bars::{BarChart, MAX_ROWS};
use super::colour_map::ColourMap;
use super::data::{Datum, Dimension};
use super::diff::describe_rule;
use super::figure::{Figure, MAX_PANELS};
use super::heat_map::{self, HeatMap};
use super::lines::LineChart;
use super::paired::{self, DatumPair};
use super::scale::TickFormat;
use crate::report::diff::matrix::{DiffMeasure, changed_measures, placeholder};
use crate::report::units::DisplayUnit::Probability;
use crate::source::english::join_list;
use crate::study::diff::{Delta, Diff, DiffRow, RuleDiff, SettingAxis};

/// Adds a rule's charts and returns how many were omitted. `cells` is the heat-map cell budget.
pub fn add(
    figure: &mut Figure,
    diff: &Diff,
    rule: &RuleDiff,
    cells: &mut usize,
    wording: &Wording,
) -> usize {
    let (outer, inner) = rule.axes.split_at(rule.axes.len().saturating_sub(2));
    let dimensions: Vec<_> = inner.iter().map(|axis| to_dimension(axis, wording)).collect();
    let size = dimensions.iter().map(|dimension| dimension.labels.len()).product();
    let (first, mut omitted) = (figure.panels.len(), 0);
    let measures = changed_measures(diff, rule);
    // Line charts of probabilities appear side by side, so they share a y scale.
    let chances = measures.iter().take(MAX_PANELS).filter(|measure| measure.unit == Probability);
    let numbers = chances.flat_map(|measure| rule.rows.iter().flat_map(|row| measure.numbers(row)));
    let max_probability = numbers.flatten().map(|number| number.value).fold(0.0, f64::max);
    for measure in measures {
        let name = wording.sentence(&measure.name);
        figure.notes.extend((measure.unit == Probability).then(|| paired::UNIT_NOTE.into()));
        let is_full = |figure: &Figure, cells| figure.panels.len() >= MAX_PANELS || cells == 0;
        if is_full(figure, *cells) {
            omitted += rule.rows.len() / size;
        } else if let [y_axis, x_axis] = &dimensions[..] {
            let changes = rule.rows.iter().filter_map(|row| change_datum(&measure, row).value());
            let title = format!("change in the {name}");
            let colour_map = ColourMap::new(title, changes, TickFormat::Change(measure.unit));
            for rows in rule.rows.chunks(size) {
                if is_full(figure, *cells) {
                    omitted += 1;
                    continue;
                }
                let cell =
                    |row, column| change_datum(&measure, &rows[row * x_axis.labels.len() + column]);
                let outer = rows[0].inputs[..outer.len()].iter();
                let settings: Vec<_> = outer.map(|x| format!("{}={}", x.name, x.label())).collect();
                figure.add(
                    wording.sentence(&settings.join(" ")),
                    HeatMap::new([y_axis, x_axis], &colour_map, cell),
                );
                *cells = cells.saturating_sub(heat_map::cell_count([y_axis, x_axis]));
            }
            figure.add("", colour_map);
            figure.notes.extend(dimensions.iter().filter_map(heat_map::omission_note));
        } else if dimensions[0].is_continuous() {
            let pairs = rule.rows.iter().map(|row| to_pair(&measure, row));
            let lines = paired::line_chart(dimensions[0].clone(), name, measure.unit, pairs);
            let min_y_max = if measure.unit == Probability { max_probability } else { 0.0 };
            figure.add("", LineChart { min_y_max, ..lines });
        } else {
            let rows = dimensions[0].labels.iter().zip(&rule.rows).take(MAX_ROWS);
            let rows = rows.map(|(label, row)| paired::bar_row(label, to_pair(&measure, row)));
            let bars = paired::bar_chart(&dimensions[0].name, &name, measure.unit, rows.collect());
            figure.add("", bars);
            figure.notes.extend(BarChart::omission_note(&dimensions[0]));
        }
    }
    if let Some(panel) = figure.panels.get_mut(first) {
        let (label, fixed) = describe_rule(rule, wording);
        let fixed = fixed.join(", ");
        let suffix = if fixed.is_empty() { fixed } else { format!(", with {fixed}") };
        let names = join_list(rule.axes.iter().map(|axis| wording.name(&axis.name)), "and");
        panel.section = Some(format!("{label}, by {names}{suffix}"));
    }
    omitted
}

fn to_pair(measure: &DiffMeasure, row: &DiffRow) -> DatumPair {
    let ([before, after], [old, new, change]) = (measure.numbers(row), measure.format_cells(row));
    ([Datum::new(before, old), Datum::new(after, new)], change)
}

fn change_datum(measure: &DiffMeasure, row: &DiffRow) -> Datum {
    let [Some(before), Some(after)] = measure.numbers(row) else {
        let reason = placeholder(row, 1).or(placeholder(row, 0));
        return Datum::new(None, reason.unwrap_or("-").into());
    };
    Datum::from_change(&Delta { before, after, ..Delta::default() }, measure.unit)
}

fn to_dimension(axis: &SettingAxis, wording: &Wording) -> Dimension {
    let is_numeric = axis.values.iter().all(|choice| choice.ty.is_number());
    Dimension {
        name: wording.name(&axis.name),
        labels: axis.values.iter().map(|choice| wording.value(&choice.label())).collect(),
        numbers: axis.values.iter().filter(|_| is_numeric).map(|x| x.value.as_float()).collect(),
    }
}
