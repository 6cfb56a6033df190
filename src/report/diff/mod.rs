//! Renders a diff as text: the source changes, then each rule's odds before and after.

mod changes;
mod export;
pub(super) mod matrix;
pub(super) mod rule;
pub mod side_by_side;
pub(super) mod summary;
pub(super) mod table;
mod wording;

pub use export::{all_rows, csv, json};
pub use wording::{failure_messages, part_name, shell_quote, single_projection};

use super::chart::sampling_remark;
use super::page::{Page, TextStyle};
use super::units::DisplayUnit;
use crate::study::diff::{Diff, ElementKind, RuleDiff, SourceChange};

/// How many searched rules get a full table. The others have only their row in the summary.
const MAX_TABLES: usize = 2;

struct DiffPageBuilder<'a> {
    diff: &'a Diff,
    page: Page,
    unit_note: UnitNote,
}

/// The unit of a probability's changes, which a page states only once.
#[derive(Default)]
struct UnitNote {
    is_stated: bool,
}

impl UnitNote {
    /// What to add to a heading over figures in `unit`.
    fn take(&mut self, unit: DisplayUnit) -> &'static str {
        let note = if self.is_stated { "" } else { unit.heading_suffix() };
        self.is_stated |= unit == DisplayUnit::Probability;
        note
    }
}

impl DiffPageBuilder<'_> {
    fn heading(&mut self, title: String, unit: DisplayUnit) {
        self.page.heading(title + self.unit_note.take(unit));
    }
}

pub fn page(diff: &Diff) -> Page {
    let mut builder =
        DiffPageBuilder { diff, page: Page::default(), unit_note: UnitNote::default() };
    if let Some(remark) = identical_remark(diff) {
        builder.page.line(TextStyle::Plain, remark);
        return builder.page;
    }
    if !diff.changes.is_empty() {
        changes::add(&mut builder.page, diff);
    }
    let (unchanged, mut random): (Vec<_>, Vec<_>) =
        diff.rules.iter().partition(|rule| is_unchanged_after_search(rule));
    let deterministic: Vec<_> = random.extract_if(.., |rule| !rule.rolls_dice).collect();
    let is_summarised = is_summarised(&random);
    if is_summarised {
        summary::add_table(&mut builder, &random);
    }
    let (full, brief) = random.split_at(if is_summarised { MAX_TABLES } else { random.len() });
    full.iter().for_each(|diffed| rule::add(&mut builder, diffed, is_summarised));
    builder.page.blank_line();
    for diffed in brief {
        diffed.rows.iter().for_each(|row| rule::add_failures(&mut builder, diffed, row));
    }
    rule::add_deterministic_rules(&mut builder, &deterministic);
    builder.page.blank_line();
    builder.page.lines(TextStyle::Plain, unaffected_remark(diff));
    summary::add_unchanged(&mut builder, &unchanged);
    builder.page.lines(TextStyle::Dim, remarks(diff));
    builder.page
}

/// A remark that the baseline and the variant are identical, if that has been proved.
pub(super) fn identical_remark(diff: &Diff) -> Option<String> {
    let is_same = |rule: &RuleDiff| rule.is_unchanged() && summary::is_exhaustive(rule);
    let [baseline, variant] = &diff.modules;
    (diff.changes.is_empty() && diff.skipped.is_empty() && diff.rules.iter().all(is_same))
        .then(|| format!("Nothing changes: {baseline} and {variant} have the same rules."))
}

pub(super) fn unaffected_remark(diff: &Diff) -> Option<&'static str> {
    let is_old_field = |change: &SourceChange| {
        change.element == Some(ElementKind::Field)
            && change.before.is_some()
            && change.after.is_some()
    };
    let remark = if diff.changes.iter().any(is_old_field) {
        "No odds change at the same inputs: a field's default counts only where a value leaves it out."
    } else {
        "No odds change: this reaches no rule that both have."
    };
    (diff.rules.is_empty() && diff.skipped.is_empty()).then_some(remark)
}

/// Whether a search found no change in the rule, so that there is nothing to show.
pub(super) fn is_unchanged_after_search(rule: &RuleDiff) -> bool {
    rule.search.is_some() && rule.is_unchanged()
}

/// Whether the output starts with a summary that ranks the rules by size of change.
pub(super) fn is_summarised(rules: &[&RuleDiff]) -> bool {
    rules.len() > 1 && rules.iter().all(|rule| rule.search.is_some())
}

/// Caveats on the whole diff: skipped rules, sampling and search budgets.
pub fn remarks(diff: &Diff) -> Vec<String> {
    let results = all_rows(diff).flat_map(|(_, row)| &row.results);
    let sampled = results.flatten().find_map(|(odds, _)| sampling_remark(odds.method, " each"));
    wording::skipped_remarks(&diff.skipped)
        .chain(sampled)
        .chain(summary::budget_remarks(diff))
        .collect()
}
