//! The odds of one row of a diff as a table: before, after and the change.

use super::DiffPageBuilder;
use super::wording::{part_name, shell_quote, single_projection, truncate_label};
use crate::report::page::{Align, TableCell, TextStyle, TextTable};
use crate::report::units::DisplayUnit;
use crate::study::diff::{Delta, Diff, OddsComparison, PartDeltas, SideResult};

/// The outcomes shown for a part that is not abbreviated. Those that change most are kept.
const MAX_OUTCOMES: usize = 12;

/// `show_unchanged` shows the table even if nothing in it changes.
pub(super) fn add_comparison(
    builder: &mut DiffPageBuilder,
    comparison: &OddsComparison,
    show_unchanged: bool,
) {
    let (diff, changed) = (builder.diff, visible_parts(comparison, show_unchanged));
    if !changed.is_empty() {
        builder.page.table(comparison_table(diff, &changed));
        add_omission_note(builder, &changed);
    }
    if comparison.max_change() == 0.0 {
        builder.page.line(TextStyle::Plain, "No change.");
    }
    unchanged_remark(comparison, single_projection(diff))
        .into_iter()
        .for_each(|x| builder.page.line(TextStyle::Dim, x));
    for (module, fields) in diff.modules.iter().zip(&comparison.unmatched) {
        if !fields.is_empty() {
            builder
                .page
                .line(TextStyle::Dim, format!("Only {module} gives {}.", fields.join(", ")));
        }
    }
}

/// The parts that change, the largest change first.
pub fn visible_parts(comparison: &OddsComparison, show_unchanged: bool) -> Vec<&PartDeltas> {
    if comparison.max_change() == 0.0 {
        // Someone who asked for these very settings still wants to see the figures.
        return comparison.parts.iter().filter(|_| show_unchanged).collect();
    }
    let mut changed: Vec<_> = comparison.parts.iter().filter(|part| !is_unchanged(part)).collect();
    changed.sort_by(|a, b| b.max_change().total_cmp(&a.max_change()));
    changed
}

fn is_unchanged(part: &PartDeltas) -> bool {
    part.max_change() == 0.0 && part.name != "given"
}

/// Names the parts that are omitted because they do not change.
pub fn unchanged_remark(comparison: &OddsComparison, projection: Option<&str>) -> Option<String> {
    let unchanged = comparison.parts.iter().filter(|part| is_unchanged(part));
    let names: Vec<_> = unchanged.map(|part| part_name(projection, &part.name)).collect();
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
    let is_named = parts.iter().any(|part| part.name != "result");
    let (first, second) = if is_named { ("field", Some("value")) } else { ("outcome", None) };
    table.column(Align::Left, truncate_label(single_projection(diff).unwrap_or(first)));
    second.into_iter().for_each(|title| table.column(Align::Left, title));
    ["before", "after", "change"].into_iter().for_each(|title| table.column(Align::Right, title));
    for part in parts {
        let limit = if is_abbreviated(part, parts) { 1 } else { MAX_OUTCOMES };
        let outcomes = largest_changes(&part.outcomes, limit)
            .into_iter()
            .map(|shift| (DisplayUnit::Probability, shift));
        let mut name = part_name(single_projection(diff), &part.name);
        for (unit, shift) in
            outcomes.chain(part.mean.iter().map(|mean| (DisplayUnit::for_mean(mean), mean)))
        {
            let field = is_named.then(|| truncate_label(std::mem::take(&mut name)));
            let [before, after] = [&shift.before, &shift.after].map(|number| unit.number(number));
            let cells = [truncate_label(&shift.label), before, after, unit.format_change(shift)];
            table.rows.push(field.into_iter().chain(cells).map(TableCell::plain).collect());
        }
        if limit > 1 && part.outcomes.len() > limit {
            let more =
                TableCell::new(TextStyle::Dim, format!("{} more", part.outcomes.len() - limit));
            let row = is_named.then(TableCell::default).into_iter().chain([more]).collect();
            table.rows.insert(table.rows.len() - usize::from(part.mean.is_some()), row);
        }
    }
    table
}

/// Among other fields, a numeric one shows only its mean and the value that changes most.
fn is_abbreviated(part: &PartDeltas, parts: &[&PartDeltas]) -> bool {
    part.is_number && parts.iter().filter(|other| other.name != "given").count() > 1
}

fn add_omission_note(builder: &mut DiffPageBuilder, parts: &[&PartDeltas]) {
    if let Some(part) =
        parts.iter().find(|part| part.outcomes.len() > 1 && is_abbreviated(part, parts))
    {
        let (name, option) = (truncate_label(&part.name), shell_quote(&part.name));
        builder.page.line(
            TextStyle::Dim,
            format!("For the other values of {name}, ask for `--of {option}`."),
        );
    }
}

/// The `limit` shifts that change most, in their original order.
pub fn largest_changes(shifts: &[Delta], limit: usize) -> Vec<&Delta> {
    let mut kept: Vec<_> = (0..shifts.len()).collect();
    kept.sort_by(|&a, &b| shifts[b].change().abs().total_cmp(&shifts[a].change().abs()));
    kept.truncate(limit);
    kept.sort_unstable();
    kept.into_iter().map(|index| &shifts[index]).collect()
}
