//! Renders one rule of a diff: a table for its primary row, and a line for each other finding.

use super::wording::{
    describe_probability, failure_messages, failure_style, format_setting, format_settings,
    single_projection, truncate_label,
};
use super::{DiffPageBuilder, matrix, table};
use crate::report::page::TextStyle::{Dim, Error, Plain};
use crate::report::units::DisplayUnit::Probability;
use crate::report::units::format_points;
use crate::study::diff::{Delta, Diff, DiffRow, OddsComparison, PartKind, RowOrigin, RuleDiff};

const MAX_SINGLE_SETTINGS: usize = 3;

/// `is_summarised` if a summary has already given the change at its defaults.
pub(super) fn add(builder: &mut DiffPageBuilder, rule: &RuleDiff, is_summarised: bool) {
    if !rule.axes.is_empty() {
        return matrix::add(builder, rule);
    }
    let (diff, Some(primary)) = (builder.diff, rule.primary_row()) else { return };
    let title = row_title(rule, primary);
    if let Some(comparison) = &primary.comparison {
        builder.heading(title, Probability);
        table::add(builder, comparison, rule.search.is_none());
    } else {
        builder.page.heading(title);
        table::add_one_sided(builder, &primary.results);
        builder.page.lines(failure_style(primary), failure_messages(diff, primary));
    }
    let is_same = |row: &DiffRow| row.comparison.is_some() && !row.differs();
    if !is_summarised && rule.defaults().is_some_and(is_same) {
        builder.page.line(Dim, "No change at its defaults.");
    }
    add_single_settings(builder, rule);
    for row in rule.rows.iter().filter(|row| !std::ptr::eq(*row, primary)) {
        builder.page.lines(Dim, describe_largest_change(diff, rule, row));
        add_failures(builder, rule, row);
    }
}

/// `melee, with flank=yes`
pub fn row_title(rule: &RuleDiff, row: &DiffRow) -> String {
    match format_settings(rule, &row.inputs) {
        none if none.is_empty() => format!("{}, at its defaults", rule.name),
        settings => format!("{}, with {settings}", rule.name),
    }
}

/// Lists the settings that cause a change on their own, except those that a row already shows.
fn add_single_settings(builder: &mut DiffPageBuilder, rule: &RuleDiff) {
    let is_shown =
        |text: &str| rule.rows.iter().any(|row| format_settings(rule, &row.inputs) == text);
    let singles = rule.search.iter().flat_map(|search| &search.single_effects);
    let singles = singles.map(|(choice, size)| (format_setting(choice), format_points(*size)));
    let others = singles.filter(|(text, _)| !is_shown(text)).take(MAX_SINGLE_SETTINGS);
    let others: Vec<_> = others.map(|(text, size)| format!("{size} with {text}")).collect();
    if !others.is_empty() {
        builder.page.line(Dim, format!("A chance also moves by {}.", others.join(", by ")));
    }
}

/// Describes the probability that changes most in a row, if any changes.
pub fn describe_largest_change(diff: &Diff, rule: &RuleDiff, row: &DiffRow) -> Option<String> {
    let parts = row.comparison.iter().flat_map(|comparison| &comparison.parts);
    let mut deltas = parts.flat_map(|part| part.outcomes.iter().map(move |delta| (part, delta)));
    let is_largest =
        |delta: &Delta| row.max_change() > 0.0 && delta.change().abs() == row.max_change();
    let (part, delta) = deltas.find(|(_, delta)| is_largest(delta))?;
    let quantity = describe_probability(single_projection(diff), part, &delta.label);
    let [before, after, change] = Probability.format_delta(delta);
    let description = format!("the {quantity} goes from {before} to {after} ({change})");
    let settings = format_settings(rule, &row.inputs);
    Some(match row.origin {
        RowOrigin::AddedWord | RowOrigin::OtherChange => format!("With {settings}, {description}."),
        _ => format!("Largest change found: {description}, with {settings}."),
    })
}

pub(super) fn add_failures(builder: &mut DiffPageBuilder, rule: &RuleDiff, row: &DiffRow) {
    for reason in failure_messages(builder.diff, row) {
        builder.page.line(Error, format!("{}: {reason}", row_title(rule, row)));
    }
}

/// A rule without dice has one result on each side, so one line describes its change.
pub(super) fn add_deterministic_rules(builder: &mut DiffPageBuilder, rules: &[&RuleDiff]) {
    let (swept, rules): (Vec<&RuleDiff>, Vec<_>) = rules.iter().partition(|r| !r.axes.is_empty());
    swept.into_iter().for_each(|rule| matrix::add(builder, rule));
    if !rules.is_empty() {
        builder.page.heading("Rules that roll no dice");
    }
    let descriptions = rules.iter().filter_map(|rule| describe_deterministic(builder.diff, rule));
    builder.page.lines(Plain, descriptions);
}

fn describe_deterministic(diff: &Diff, rule: &RuleDiff) -> Option<String> {
    let row = rule.primary_row()?;
    let description = match &row.comparison {
        Some(comparison) => format_deterministic_changes(comparison),
        None => failure_messages(diff, row).collect::<Vec<_>>().join("; "),
    };
    Some(format!("{}: {description}", row_title(rule, row)))
}

/// `3 → 4`, or `dp 1 → 2, routed no → yes`.
pub fn format_deterministic_changes(comparison: &OddsComparison) -> String {
    let changed = comparison.parts.iter().filter(|part| part.max_change() > 0.0).map(|part| {
        let certain = |predicate: fn(&Delta) -> bool| {
            let outcome = part.outcomes.iter().find(|delta| predicate(delta));
            truncate_label(outcome.map_or("no", |delta| &delta.label))
        };
        let name = if part.kind == PartKind::Result { "".into() } else { part.name.clone() + " " };
        format!("{name}{} → {}", certain(|s| s.before.is_certain), certain(|s| s.after.is_certain))
    });
    let changed: Vec<_> = changed.collect();
    if changed.is_empty() { "no change".into() } else { changed.join(", ") }
}
