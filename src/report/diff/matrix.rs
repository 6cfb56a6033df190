//! A rule before and after over ranges of inputs: a list for one input, and matrices for more.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::DiffPageBuilder;
use super::wording::{
    describe_probability, failure_messages, failure_style, format_settings, part_name,
    single_projection, truncate_label,
};
use crate::report::page::TextStyle::{Dim, Error, Plain};
use crate::report::page::{Align, TableCell, TextTable};
use crate::report::text::format_count;
use crate::report::units::DisplayUnit;
use crate::report::units::DisplayUnit::Probability;
use crate::study::Number;
use crate::study::diff::{
    Delta, Diff, DiffRow, OddsComparison, PartDeltas, PartKind, RuleDiff, SettingAxis,
};

const MAX_FAILURES: usize = 10;
const MAX_MEASURES: usize = 40;

/// A quantity that every row has: a numeric part's mean, or an outcome's probability.
pub struct DiffMeasure {
    /// `mean hits`, or `chance of win`.
    pub name: String,
    part: String,
    kind: PartKind,
    label: String,
    pub unit: DisplayUnit,
}

pub(super) fn add(builder: &mut DiffPageBuilder, rule: &RuleDiff) {
    let measures = changed_measures(builder.diff, rule);
    for measure in measures.iter().take(MAX_MEASURES) {
        let size = rule.axes.iter().rev().take(2).map(|axis| axis.values.len()).product();
        for rows in rule.rows.chunks(size) {
            let outer = format_settings(rule, &rows[0].inputs[..rule.axes.len().saturating_sub(2)]);
            let suffix = if outer.is_empty() { outer } else { format!(", with {outer}") };
            let title = format!("{}{suffix}: {}", rule.name, measure.name);
            builder.heading(title, measure.unit);
            builder.page.table(match &rule.axes[..] {
                [.., down, across] => matrix_table(rows, measure, [down, across]),
                _ => list_table(rows, measure),
            });
        }
    }
    builder.page.blank_line();
    if measures.len() > MAX_MEASURES {
        let more = format_count(measures.len() - MAX_MEASURES, "other outcome");
        let of = builder.diff.query.vocabulary.of;
        builder.page.line(Plain, format!("… and {more}. Pick one with `{of}`."));
    }
    if rule.is_unchanged() {
        builder.page.line(Plain, format!("No change in {} at these settings.", rule.name));
    }
    add_failures(builder, rule);
}

/// The measures that change in any row, or all of them if none does.
pub fn changed_measures(diff: &Diff, rule: &RuleDiff) -> Vec<DiffMeasure> {
    let mut measures: Vec<(DiffMeasure, bool)> = Vec::new();
    let mut indices = FxHashMap::default();
    for row in &rule.rows {
        let comparison = comparison_of(row);
        for part in comparison.iter().flat_map(|comparison| &comparison.parts) {
            for (unit, delta) in displayed_deltas(part) {
                let (kind, label, of) = (part.kind, delta.label.clone(), single_projection(diff));
                let key = (kind, part.name.clone(), label.clone());
                let index = *indices.entry(key).or_insert_with(|| {
                    let name = match unit {
                        DisplayUnit::Mean { .. } => format!("mean {}", part_name(of, part)),
                        Probability => describe_probability(of, part, &label),
                    };
                    let part = part.name.clone();
                    measures.push((DiffMeasure { name, part, kind, label, unit }, false));
                    measures.len() - 1
                });
                measures[index].1 |= delta.change() != 0.0;
            }
        }
    }
    let any_changed = measures.iter().any(|(_, has_changed)| *has_changed);
    measures.retain(|(m, changed)| *changed || !any_changed || m.kind == PartKind::Condition);
    measures.into_iter().map(|(measure, _)| measure.with_common_precision(rule)).collect()
}

/// A numeric part shows only its mean, unless its distribution changes while the mean does not.
fn displayed_deltas(part: &PartDeltas) -> Vec<(DisplayUnit, &Delta)> {
    let mean = part.mean.iter().map(|mean| (DisplayUnit::for_mean(mean), mean));
    let mean_suffices =
        part.mean.as_ref().is_some_and(|m| m.change() != 0.0 || part.max_change() == 0.0);
    let outcomes = part.outcomes.iter().filter(|_| !mean_suffices);
    mean.chain(outcomes.map(|delta| (Probability, delta))).collect()
}

/// The row's comparison. If only one side has a solution, that is compared with itself.
pub fn comparison_of(row: &DiffRow) -> Option<Cow<'_, OddsComparison>> {
    let answer = row.results.iter().flatten().next()?;
    let with_itself = || Cow::Owned(OddsComparison::new([answer, answer]));
    Some(row.comparison.as_ref().map_or_else(with_itself, Cow::Borrowed))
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
        let values = numbers.map(|number| number.value);
        Self { unit: DisplayUnit::for_values(self.unit != Probability, values), ..self }
    }

    /// The measure's delta, if the row has its part. An impossible outcome has no delta.
    fn find(&self, row: &DiffRow) -> Option<Option<Delta>> {
        let comparison = comparison_of(row)?;
        let part = comparison.parts.iter().find(|x| x.kind == self.kind && x.name == self.part)?;
        Some(match self.unit {
            DisplayUnit::Mean { .. } => part.mean.clone(),
            Probability => part.outcomes.iter().find(|delta| delta.label == self.label).cloned(),
        })
    }

    /// The value before and after, on each side that has one.
    pub fn numbers(&self, row: &DiffRow) -> [Option<Number>; 2] {
        let delta = self.find(row);
        [0, 1].map(|side| match delta.as_ref().filter(|_| row.results[side].is_ok())? {
            Some(delta) => Some([&delta.before, &delta.after][side].clone()),
            None => (self.unit == Probability).then(Number::default),
        })
    }

    /// The value before and after, and the change if both sides have one.
    pub fn format_cells(&self, row: &DiffRow) -> [String; 3] {
        let [before, after, change] = match self.find(row) {
            Some(Some(delta)) => self.unit.format_delta(&delta),
            Some(None) if self.unit == Probability => ["0%", "0%", "0"].map(String::from),
            Some(None) => ["no mean", "no mean", ""].map(String::from),
            None => ["-", "-", ""].map(String::from),
        };
        let shown = |side: usize, text: String| placeholder(row, side).map_or(text, String::from);
        let change = if row.comparison.is_some() { change } else { String::new() };
        [shown(0, before), shown(1, after), change]
    }
}

fn list_table(rows: &[DiffRow], measure: &DiffMeasure) -> TextTable {
    let mut table = TextTable::default();
    table.add_columns(Align::Left, rows[0].inputs.iter().map(|choice| &choice.name));
    table.add_columns(Align::Right, ["before", "after", "change"]);
    for row in rows {
        let keys = row.inputs.iter().map(|choice| truncate_label(&choice.label()));
        table.add_row(keys.chain(measure.format_cells(row)));
    }
    table
}

fn matrix_table(rows: &[DiffRow], measure: &DiffMeasure, axes: [&SettingAxis; 2]) -> TextTable {
    let [down, across] = axes;
    let mut table = TextTable { key_columns: 1, ..TextTable::default() };
    table.column(Align::Left, format!("{} \\ {}", down.name, across.name));
    table.add_columns(
        Align::Left,
        across.values.iter().map(|choice| truncate_label(&choice.label())),
    );
    for (choice, rows) in down.values.iter().zip(rows.chunks(across.values.len())) {
        let cells = rows.iter().map(|row| match measure.format_cells(row) {
            [old, new, change] if old == new && change.len() <= 1 => TableCell::new(Dim, old),
            [old, new, change] if change.is_empty() => {
                TableCell::new(failure_style(row), format!("{old} → {new}"))
            }
            [old, new, change] => TableCell::plain(format!("{old} → {new} ({change})")),
        });
        let key = TableCell::plain(truncate_label(&choice.label()));
        table.rows.push([key].into_iter().chain(cells).collect());
    }
    table
}

/// Adds each distinct error once, with the first row in which it occurs.
fn add_failures(builder: &mut DiffPageBuilder, rule: &RuleDiff) {
    let (diff, mut seen) = (builder.diff, FxHashSet::default());
    let failures = |row| failure_messages(diff, row).map(move |reason| (row, reason));
    let all = rule.rows.iter().flat_map(failures);
    let distinct: Vec<_> = all.filter(|(_, reason)| seen.insert(reason.clone())).collect();
    for (row, reason) in distinct.iter().take(MAX_FAILURES) {
        let place = format!(" (first at {})", format_settings(rule, &row.inputs));
        let style = failure_style(row);
        builder.page.line(style, reason.clone() + if style == Error { &place } else { "" });
    }
    if distinct.len() > MAX_FAILURES {
        let others = format_count(distinct.len() - MAX_FAILURES, "other reason");
        let csv = builder.diff.query.vocabulary.csv;
        builder.page.line(Error, format!("… and {others}, which `{csv}` lists."));
    }
}
