//! The odds of one row of a diff as a table: before, after and the change.

use super::DiffPageBuilder;
use super::wording::{part_name, shell_quote, single_projection, truncate_label};
use crate::report::page::TextStyle::{Dim, Plain};
use crate::report::page::{Align, TableCell, TextTable};
use crate::report::units::DisplayUnit;
use crate::report::units::DisplayUnit::Probability;
use crate::study::diff::{Delta, Diff, OddsComparison, PartDeltas, PartKind, SideResult};

/// The outcomes shown for a part that is not abbreviated. Those that change most are kept.
const MAX_OUTCOMES: usize = 12;

/// `keep_all` shows the table even if nothing in it changes.
pub(super) fn add(builder: &mut DiffPageBuilder, comparison: &OddsComparison, keep_all: bool) {
    let (diff, changed) = (builder.diff, visible_parts(comparison, keep_all));
    if !changed.is_empty() {
        builder.page.table(comparison_table(diff, &changed));
        add_omission_note(builder, &changed);
    }
    if comparison.max_change() == 0.0 {
        builder.page.line(Plain, "No change.");
    }
    builder.page.lines(Dim, unchanged_remark(comparison, single_projection(diff)));
    for (module, fields) in diff.modules.iter().zip(&comparison.unmatched) {
        if !fields.is_empty() {
            builder.page.line(Dim, format!("Only {module} gives {}.", fields.join(", ")));
        }
    }
}

/// The parts that change, the largest change first.
pub fn visible_parts(comparison: &OddsComparison, keep_all: bool) -> Vec<&PartDeltas> {
    if comparison.max_change() == 0.0 {
        // Someone who asked for these very settings still wants to see the figures.
        return comparison.parts.iter().filter(|_| keep_all).collect();
    }
    let mut changed: Vec<_> = comparison.parts.iter().filter(|part| !is_unchanged(part)).collect();
    changed.sort_by(|a, b| b.max_change().total_cmp(&a.max_change()));
    changed
}

fn is_unchanged(part: &PartDeltas) -> bool {
    part.max_change() == 0.0 && part.kind != PartKind::Condition
}

/// Names the parts that are omitted because they do not change.
pub fn unchanged_remark(comparison: &OddsComparison, projection: Option<&str>) -> Option<String> {
    let unchanged = comparison.parts.iter().filter(|part| is_unchanged(part));
    let names: Vec<_> = unchanged.map(|part| part_name(projection, part)).collect();
    let is_needed = comparison.max_change() > 0.0 && !names.is_empty();
    is_needed.then(|| format!("No change in {}.", names.join(", ")))
}

/// Adds a table for the only side that has a solution.
pub(super) fn add_one_sided(builder: &mut DiffPageBuilder, answers: &[SideResult; 2]) {
    for (title, answer) in ["before", "after"].into_iter().zip(answers) {
        let Ok(answer) = answer else { continue };
        let comparison = OddsComparison::new([answer, answer]);
        let parts: Vec<_> = comparison.parts.iter().collect();
        let mut table = comparison_table(builder.diff, &parts);
        let width = table.columns.len() - 2;
        table.columns.truncate(width);
        table.columns[width - 1].title = title.into();
        table.rows.iter_mut().for_each(|row| row.truncate(width));
        builder.page.table(table);
        add_omission_note(builder, &parts);
    }
}

fn comparison_table(diff: &Diff, parts: &[&PartDeltas]) -> TextTable {
    let mut table = TextTable::default();
    let is_named = parts.iter().any(|part| part.kind != PartKind::Result);
    let (first, second) = if is_named { ("field", Some("value")) } else { ("outcome", None) };
    table.column(Align::Left, truncate_label(single_projection(diff).unwrap_or(first)));
    table.add_columns(Align::Left, second);
    table.add_columns(Align::Right, ["before", "after", "change"]);
    for part in parts {
        let limit = if is_abbreviated(part, parts) { 1 } else { MAX_OUTCOMES };
        let outcomes = largest_changes(&part.outcomes, limit).into_iter().map(|x| (Probability, x));
        let mean = part.mean.iter().map(|mean| (DisplayUnit::for_mean(mean), mean));
        let mut name = part_name(single_projection(diff), part);
        for (unit, delta) in outcomes.chain(mean) {
            let field = is_named.then(|| truncate_label(std::mem::take(&mut name)));
            let keys = field.into_iter().chain([truncate_label(&delta.label)]);
            table.add_row(keys.chain(unit.format_delta(delta)));
        }
        if limit > 1 && part.outcomes.len() > limit {
            let more = TableCell::new(Dim, format!("{} more", part.outcomes.len() - limit));
            let row = is_named.then(TableCell::default).into_iter().chain([more]).collect();
            table.rows.insert(table.rows.len() - usize::from(part.mean.is_some()), row);
        }
        if part.is_mean_unknown {
            let field = is_named.then(|| truncate_label(name));
            table.add_row(field.into_iter().chain([truncate_label("mean not known")]));
        }
    }
    table
}

/// Among other fields, a numeric one shows only its mean and the value that changes most.
fn is_abbreviated(part: &PartDeltas, parts: &[&PartDeltas]) -> bool {
    part.numbers.is_some()
        && parts.iter().filter(|other| other.kind != PartKind::Condition).count() > 1
}

fn add_omission_note(builder: &mut DiffPageBuilder, parts: &[&PartDeltas]) {
    let mut abbreviated = parts.iter().filter(|part| is_abbreviated(part, parts));
    if let Some(part) = abbreviated.find(|part| part.outcomes.len() > 1) {
        let (name, option) = (truncate_label(&part.name), shell_quote(&part.name));
        let of = builder.diff.query.vocabulary.of;
        builder.page.line(Dim, format!("For the other values of {name}, ask for `{of} {option}`."));
    }
}

/// The `limit` deltas that change most, in their original order.
pub fn largest_changes(deltas: &[Delta], limit: usize) -> Vec<&Delta> {
    keep_largest(deltas, limit, |delta| delta.change().abs()).collect()
}

/// The `limit` items of the greatest `size`, in their original order. A tie goes to the earlier.
pub(super) fn keep_largest<T>(
    items: &[T],
    limit: usize,
    size: impl Fn(&T) -> f64,
) -> impl Iterator<Item = &T> {
    let mut kept: Vec<_> = items.iter().map(size).enumerate().collect();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1));
    kept.truncate(limit);
    kept.sort_unstable_by_key(|&(index, _)| index);
    kept.into_iter().map(move |(index, _)| &items[index])
}
