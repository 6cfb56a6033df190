//! Plots a diff: which rules change most, and each of them before and after.

use super::bars::{BarChart, BarRow, MAX_ROWS};
use super::data::Datum;
use super::figure::{Figure, MAX_PANELS, Panel};
use super::heat_map::MAX_CELLS;
use super::scale::TickFormat;
use super::{FigureSpec, Wording, diff_sweep, paired};
use crate::report::diff::matrix::{comparison_of, placeholder};
use crate::report::diff::rule::{describe_largest_change, format_deterministic_changes};
use crate::report::diff::summary::{format_largest_change, is_exhaustive};
use crate::report::diff::table::{unchanged_remark, visible_parts};
use crate::report::diff::{
    failure_messages, identical_remark, is_summarised, is_unchanged_after_search, remarks,
    single_projection, unaffected_remark,
};
use crate::report::units::format_points;
use crate::study::diff::{Diff, DiffRow, OddsComparison, PartKind, RuleDiff};

/// How many of several searched rules get their own chart.
const MAX_RULES: usize = 4;
/// With more outcomes than this, only those that change most get bars.
const MAX_PAIRS: usize = 12;

pub fn diff(diff: &Diff, spec: &FigureSpec) -> String {
    let (mut figure, wording) = (Figure::default(), &spec.wording);
    let shown = diff.rules.iter().filter(|rule| !is_unchanged_after_search(rule));
    let (drawn, deterministic): (Vec<_>, Vec<_>) =
        shown.partition(|r| r.rolls_dice || !r.axes.is_empty());
    if diff.rules.iter().all(RuleDiff::is_unchanged) {
        figure.findings.push(no_change_remark(diff).into());
    }
    let findings =
        deterministic.iter().filter_map(|rule| describe_deterministic(diff, rule, wording));
    figure.findings.extend(findings);
    let is_summarised = is_summarised(&drawn);
    if is_summarised {
        add_summary(&mut figure, &drawn, wording);
    }
    let (limit, fields) = if is_summarised { (MAX_RULES, 1) } else { (drawn.len(), MAX_PANELS) };
    let (mut omitted, mut cells) = (0, MAX_CELLS);
    for rule in drawn.iter().take(limit) {
        omitted += match rule.axes[..] {
            [] => add_primary_row(&mut figure, diff, rule, fields, wording),
            _ => diff_sweep::add(&mut figure, diff, rule, &mut cells, wording),
        };
    }
    let remedy = format!("name a rule, or pick one figure with {}", diff.query.vocabulary.of);
    match is_summarised {
        true => figure.note("The fields that change most are shown; name a rule for more."),
        false => figure.note_omitted(omitted, &remedy),
    }
    let answers = drawn.iter().flat_map(|rule| &rule.rows).flat_map(|row| &row.results);
    if answers.flatten().any(|(solution, _)| solution.truncated.is_some()) {
        figure.notes.push("Unresolved: endless tails were cut.".into());
    }
    figure.notes.extend(remarks(diff));
    let rows = drawn.iter().flat_map(|rule| rule.rows.iter().map(move |row| (rule, row)));
    let mut seen = rustc_hash::FxHashSet::default();
    let reasons = rows
        .flat_map(|(rule, row)| failure_messages(diff, row).map(move |reason| (rule, row, reason)));
    let distinct = reasons.filter(|(.., reason)| seen.insert(reason.clone()));
    let notes =
        distinct.map(|(rule, row, reason)| format!("{}: {reason}", row_title(rule, row, wording)));
    figure.note_failures(notes.collect());
    figure.to_svg(spec)
}

/// The strongest "no change" statement that the diff supports.
fn no_change_remark(diff: &Diff) -> &'static str {
    let is_proved = diff.rules.iter().all(is_exhaustive) && diff.skipped.is_empty();
    match unaffected_remark(diff) {
        _ if identical_remark(diff).is_some() => "Nothing changes: both have the same rules.",
        Some(remark) => remark,
        _ if diff.rules.iter().any(|rule| rule.search.is_none()) => "No change at these settings.",
        _ if is_proved => "No odds change, for any value of the bounded inputs.",
        _ => "The odds may change, though the search found no inputs at which they do.",
    }
}

/// The same, with its names and its outcomes in the author's words.
pub(super) fn reword_comparison(comparison: &OddsComparison, wording: &Wording) -> OddsComparison {
    let mut comparison = comparison.clone();
    for part in &mut comparison.parts {
        part.name = wording.name(&part.name);
        for delta in &mut part.outcomes {
            delta.label = match part.kind {
                PartKind::Condition => wording.expression(&delta.label),
                _ => wording.value(&delta.label),
            };
        }
    }
    comparison
}

/// The rule's label, and the inputs that are the same in all its rows.
pub(super) fn describe_rule(rule: &RuleDiff, wording: &Wording) -> (String, Vec<String>) {
    let (label, settings) = wording.question(rule.text.as_deref(), &rule.fixed, &[]);
    (label.unwrap_or_else(|| rule.name.clone()), settings)
}

fn row_title(rule: &RuleDiff, row: &DiffRow, wording: &Wording) -> String {
    let (label, mut settings) = describe_rule(rule, wording);
    settings.extend(row.inputs.iter().map(|input| {
        let old =
            input.baseline_value.as_ref().map(|x| format!(" in place of {}", wording.value(x)));
        let (name, value) = (wording.name(&input.name), wording.value(&input.label()));
        format!("{name} = {value}{}", old.unwrap_or_default())
    }));
    match settings.is_empty() {
        true => format!("{label}, at its defaults"),
        false => format!("{label}, with {}", settings.join(", ")),
    }
}

/// A rule without dice has one result on each side, so one line describes its change.
fn describe_deterministic(diff: &Diff, rule: &RuleDiff, wording: &Wording) -> Option<String> {
    let row = rule.primary_row()?;
    let description = match &row.comparison {
        Some(comparison) => format_deterministic_changes(&reword_comparison(comparison, wording)),
        None => failure_messages(diff, row).collect::<Vec<_>>().join("; "),
    };
    Some(format!("{}: {description}", row_title(rule, row, wording)))
}

fn add_summary(figure: &mut Figure, rules: &[&RuleDiff], wording: &Wording) {
    let rows = rules.iter().take(MAX_ROWS).map(|rule| {
        let (name, _) = describe_rule(rule, wording);
        let added = rule.added_word().map_or(0.0, DiffRow::max_change);
        if added > rule.max_change() {
            let label = format!("{name}, with a new word");
            return BarRow::new(&label, Datum::exact(added, format_points(added)));
        }
        BarRow::new(&name, Datum::exact(rule.max_change(), format_largest_change(rule)))
    });
    let axis_title = "largest change found in any chance, in percentage points";
    let bars = BarChart::new("rule", axis_title, TickFormat::PercentagePoints, rows.collect());
    figure.add("", bars).section = Some("The rules that change".into());
    figure.note_hidden(rules.len().saturating_sub(MAX_ROWS), "other rule");
}

/// Adds the same primary row as the text report, and returns how many fields were omitted.
fn add_primary_row(
    figure: &mut Figure,
    diff: &Diff,
    rule: &RuleDiff,
    limit: usize,
    wording: &Wording,
) -> usize {
    let Some(row) = rule.primary_row() else { return 0 };
    let Some(comparison) = comparison_of(row) else { return 0 };
    let (comparison, (name, _)) =
        (&reword_comparison(&comparison, wording), describe_rule(rule, wording));
    let projection = single_projection(diff).map(|text| wording.name(text));
    let missing = (0..2).find_map(|side| Some((side, placeholder(row, side)?)));
    let parts = visible_parts(comparison, true);
    let capacity = limit.min(MAX_PANELS.saturating_sub(figure.panels.len()));
    let max_pairs = if limit == 1 { MAX_PAIRS / 2 } else { MAX_PAIRS };
    for (position, part) in parts.iter().take(capacity).enumerate() {
        let section = (position == 0).then(|| row_title(rule, row, wording));
        let panel = paired::panel(part, projection.as_deref(), missing, max_pairs);
        figure.panels.push(Panel { section, ..panel });
    }
    figure.notes.push(paired::UNIT_NOTE.into());
    let unchanged = unchanged_remark(comparison, projection.as_deref()).filter(|_| limit > 1);
    figure.notes.extend(unchanged.map(|note| format!("{name}: {note}")));
    let others = rule.rows.iter().filter(|other| !std::ptr::eq(*other, row));
    let findings = others.filter_map(|x| describe_largest_change(diff, rule, x)).take(limit);
    figure.notes.extend(findings.map(|note| format!("{name}: {note}")));
    parts.len().saturating_sub(capacity)
}
