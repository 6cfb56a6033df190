//! A rule before and after over ranges of inputs: a list for one input, and matrices for more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DiffPageBuilder;
use super::wording::{
    describe_probability, failure_messages, failure_style, format_settings, part_name,
    single_projection, truncate_label,
};
use crate::report::page::{Align, TableCell, TextStyle, TextTable};
use crate::report::text::format_count;
use crate::report::units::DisplayUnit;
use crate::study::Number;
use crate::study::diff::{Delta, DiffRow, OddsComparison, PartDeltas, RuleDiff, SettingAxis};

const MAX_FAILURES: usize = 10;
const MAX_MEASURES: usize = 40;

/// A quantity that every row has: a numeric part's mean, or an outcome's probability.
#[derive(PartialEq)]
pub struct DiffMeasure {
    part: String,
    label: String,
    pub unit: DisplayUnit,
}

pub(super) fn add(builder: &mut DiffPageBuilder, rule: &RuleDiff) {
    let (diff, measures) = (builder.diff, changed_measures(rule));
    for measure in measures.iter().take(MAX_MEASURES) {
        let size = rule.axes.iter().rev().take(2).map(|axis| axis.values.len()).product();
        for rows in rule.rows.chunks(size) {
            let outer = format_settings(rule, &rows[0].inputs[..rule.axes.len().saturating_sub(2)]);
            let suffix = if outer.is_empty() { outer } else { format!(", with {outer}") };
            let title = format!("{}{suffix}: {}", rule.name, measure.name(single_projection(diff)));
            builder.heading(title, measure.unit);
            builder.page.table(match &rule.axes[..] {
                [.., row_axis, column_axis] => matrix_table(rows, measure, row_axis, column_axis),
                _ => list_table(rows, measure),
            });
        }
    }
    builder.page.blank_line();
    if measures.len() > MAX_MEASURES {
        let more = format_count(measures.len() - MAX_MEASURES, "other outcome");
        builder.page.line(TextStyle::Plain, format!("… and {more}. Pick one with `--of`."));
    }
    if rule.is_unchanged() {
        builder
            .page
            .line(TextStyle::Plain, format!("No change in {} at these settings.", rule.name));
    }
    add_failures(builder, rule);
}

/// The measures that change in any row, or all of them if none does.
pub fn changed_measures(rule: &RuleDiff) -> Vec<DiffMeasure> {
    let mut measures: Vec<(DiffMeasure, bool)> = Vec::new();
    let mut indices = FxHashMap::default();
    for row in &rule.rows {
        let fallback = self_comparison(row);
        for part in row.comparison.iter().chain(&fallback).flat_map(|comparison| &comparison.parts)
        {
            for (unit, shift) in displayed_shifts(part) {
                let (part, label) = (part.name.clone(), shift.label.clone());
                let index = *indices.entry((part.clone(), label.clone())).or_insert_with(|| {
                    measures.push((DiffMeasure { part, label, unit }, false));
                    measures.len() - 1
                });
                measures[index].1 |= shift.change() != 0.0;
            }
        }
    }
    let any_changed = measures.iter().any(|(_, has_changed)| *has_changed);
    let is_visible = |(measure, has_changed): &(DiffMeasure, bool)| {
        *has_changed || !any_changed || measure.part == "given"
    };
    measures
        .into_iter()
        .filter(is_visible)
        .map(|(measure, _)| measure.with_common_precision(rule))
        .collect()
}

/// A numeric part shows only its mean, unless its distribution changes while the mean does not.
fn displayed_shifts(part: &PartDeltas) -> Vec<(DisplayUnit, &Delta)> {
    let mean = part.mean.iter().map(|mean| (DisplayUnit::for_mean(mean), mean));
    let mean_suffices =
        part.mean.as_ref().is_some_and(|m| m.change() != 0.0 || part.max_change() == 0.0);
    mean.chain(
        part.outcomes.iter().filter(|_| !mean_suffices).map(|x| (DisplayUnit::Probability, x)),
    )
    .collect()
}

/// If only one side has a solution, compares that solution with itself.
pub fn self_comparison(row: &DiffRow) -> Option<OddsComparison> {
    let answer = row.results.iter().flatten().next().filter(|_| row.comparison.is_none())?;
    Some(OddsComparison::new([answer, answer]))
}

/// The text to show for a side that has no solution.
pub fn placeholder(row: &DiffRow, side: usize) -> Option<&'static str> {
    let is_new = side == 0 && row.new_name.is_some();
    row.results[side].is_err().then_some(if is_new { "new" } else { "fails" })
}

impl DiffMeasure {
    /// Gives a mean the same decimals in every row.
    fn with_common_precision(self, rule: &RuleDiff) -> Self {
        let numbers = rule.rows.iter().flat_map(|row| self.numbers(row)).flatten();
        let unit = DisplayUnit::for_values(
            self.unit != DisplayUnit::Probability,
            numbers.map(|number| number.value),
        );
        Self { unit, ..self }
    }

    pub fn name(&self, projection: Option<&str>) -> String {
        match self.unit {
            DisplayUnit::Mean { .. } => format!("mean {}", part_name(projection, &self.part)),
            DisplayUnit::Probability => describe_probability(projection, &self.part, &self.label),
        }
    }

    /// The measure's part and its shift in that part. An impossible outcome has no shift.
    fn find<'a>(
        &self,
        comparison: Option<&'a OddsComparison>,
    ) -> (Option<&'a PartDeltas>, Option<&'a Delta>) {
        let part = comparison
            .and_then(|comparison| comparison.parts.iter().find(|part| part.name == self.part));
        let shift = part.and_then(|part| match self.unit {
            DisplayUnit::Mean { .. } => part.mean.as_ref(),
            DisplayUnit::Probability => {
                part.outcomes.iter().find(|shift| shift.label == self.label)
            }
        });
        (part, shift)
    }

    /// The value before and after, on each side that has one.
    pub fn numbers(&self, row: &DiffRow) -> [Option<Number>; 2] {
        let fallback = self_comparison(row);
        let (part, shift) = self.find(row.comparison.as_ref().or(fallback.as_ref()));
        [0, 1].map(|side| match shift {
            _ if row.results[side].is_err() => None,
            Some(shift) => Some([&shift.before, &shift.after][side].clone()),
            None => (part.is_some() && self.unit == DisplayUnit::Probability).then(Number::default),
        })
    }

    /// The value before and after, and the change if both sides have one.
    pub fn format_cells(&self, row: &DiffRow) -> [String; 3] {
        let fallback = self_comparison(row);
        let (part, shift) = self.find(row.comparison.as_ref().or(fallback.as_ref()));
        let format_side = |side: usize| match (placeholder(row, side), shift) {
            (Some(text), _) => text.into(),
            _ if part.is_none() => "-".into(),
            (_, Some(shift)) => self.unit.number([&shift.before, &shift.after][side]),
            _ => if self.unit == DisplayUnit::Probability { "0%" } else { "no mean" }.into(),
        };
        let change = match shift {
            Some(shift) => self.unit.format_change(shift),
            None if part.is_some() && self.unit == DisplayUnit::Probability => "0".into(),
            None => String::new(),
        };
        [
            format_side(0),
            format_side(1),
            if row.comparison.is_some() { change } else { String::new() },
        ]
    }
}

fn list_table(rows: &[DiffRow], measure: &DiffMeasure) -> TextTable {
    let mut table = TextTable::default();
    rows[0].inputs.iter().for_each(|choice| table.column(Align::Left, &choice.name));
    let titles = ["before", "after", "change"];
    titles.into_iter().for_each(|title| table.column(Align::Right, title));
    for row in rows {
        let keys = row.inputs.iter().map(|choice| truncate_label(&choice.text));
        table.rows.push(keys.chain(measure.format_cells(row)).map(TableCell::plain).collect());
    }
    table
}

fn matrix_table(
    rows: &[DiffRow],
    measure: &DiffMeasure,
    row_axis: &SettingAxis,
    column_axis: &SettingAxis,
) -> TextTable {
    let mut table = TextTable { key_columns: 1, ..TextTable::default() };
    table.column(Align::Left, format!("{} \\ {}", row_axis.name, column_axis.name));
    column_axis
        .values
        .iter()
        .for_each(|choice| table.column(Align::Left, truncate_label(&choice.text)));
    for (choice, rows) in row_axis.values.iter().zip(rows.chunks(column_axis.values.len())) {
        let cells = rows.iter().map(|row| match measure.format_cells(row) {
            [before, after, change] if before == after && change.len() <= 1 => {
                TableCell::new(TextStyle::Dim, before)
            }
            [before, after, change] if change.is_empty() => {
                TableCell::new(failure_style(row), format!("{before} → {after}"))
            }
            [before, after, change] => TableCell::plain(format!("{before} → {after} ({change})")),
        });
        table.rows.push(
            [TableCell::plain(truncate_label(&choice.text))].into_iter().chain(cells).collect(),
        );
    }
    table
}

/// Adds each distinct error once, with the first row in which it occurs.
fn add_failures(builder: &mut DiffPageBuilder, rule: &RuleDiff) {
    let (diff, mut seen) = (builder.diff, FxHashSet::default());
    let all = rule
        .rows
        .iter()
        .flat_map(|row| failure_messages(diff, row).map(move |reason| (row, reason)));
    let distinct: Vec<_> = all.filter(|(_, reason)| seen.insert(reason.clone())).collect();
    for (row, reason) in distinct.iter().take(MAX_FAILURES) {
        let line = match failure_style(row) {
            TextStyle::Error => {
                format!("{reason} (first at {})", format_settings(rule, &row.inputs))
            }
            _ => reason.clone(),
        };
        builder.page.line(failure_style(row), line);
    }
    if distinct.len() > MAX_FAILURES {
        let others = format_count(distinct.len() - MAX_FAILURES, "other reason");
        builder.page.line(TextStyle::Error, format!("… and {others}, which `--format csv` lists."));
    }
}
