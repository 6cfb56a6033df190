//! Summarises how much each searched rule changes, and how much of its input space was covered.
//!
//! Invariant: `0` is shown only if every input was tried, or the rule is the same on both sides.

use super::wording::{format_settings, shell_quote, single_projection};
use super::{DiffPageBuilder, MAX_TABLES};
use crate::report::page::{Align, TextStyle, TextTable};
use crate::report::text::format_count;
use crate::report::units::format_points;
use crate::source::limits::format_thousands;
use crate::study::diff::{Diff, DiffRow, MAX_EVALUATIONS, RuleDiff};

pub(super) fn add_table(builder: &mut DiffPageBuilder, rules: &[&RuleDiff]) {
    let suffix = single_projection(builder.diff).map_or(String::new(), |of| format!(" of {of}"));
    builder.page.heading(format!("The largest change in any chance{suffix}, in percentage points"));
    builder.unit_note.is_stated = true;

    let mut table = TextTable::default();
    let has_new_words = rules.iter().any(|rule| rule.added_word().is_some());
    table.column(Align::Left, "rule");
    table.add_columns(Align::Right, ["at its defaults", "largest found"]);
    table.add_columns(Align::Right, has_new_words.then_some("with a new word"));
    let size = |row: Option<&DiffRow>| {
        row.filter(|row| row.comparison.is_some())
            .map_or("-".into(), |row| format_points(row.max_change()))
    };
    for rule in rules {
        let at_defaults = if rule.is_affected { size(rule.defaults()) } else { format_points(0.0) };
        let texts = [rule.name.clone(), at_defaults, format_largest_change(rule)];
        table.add_row(texts.into_iter().chain(has_new_words.then(|| size(rule.added_word()))));
    }
    builder.page.table(table);
    if let Some(next) = rules.get(MAX_TABLES) {
        let command = diff_command(builder.diff, next);
        builder.page.line(TextStyle::Dim, format!("Name a rule to see its odds: {command}"));
    }
}

pub fn format_largest_change(rule: &RuleDiff) -> String {
    match &rule.search {
        Some(search) if rule.is_affected && rule.max_change() == 0.0 && !search.is_complete => {
            if search.has_varied_each { "none found" } else { "not searched" }.into()
        }
        _ => format_points(rule.max_change()),
    }
}

/// The command line that diffs only this rule.
fn diff_command(diff: &Diff, rule: &RuleDiff) -> String {
    let of = diff.query.of.iter().flat_map(|text| [diff.query.vocabulary.of, text]);
    let given = diff.query.given.iter().flat_map(|text| [diff.query.vocabulary.given, text]);
    let plays = diff.query.plays.iter().flat_map(|text| [diff.query.vocabulary.play, text]);
    let names = diff.modules.iter().chain([&rule.name]).map(String::as_str);
    let words: Vec<_> = names.chain(of).chain(given).chain(plays).map(shell_quote).collect();
    format!("wgr diff {}", words.join(" "))
}

pub(super) fn add_unchanged(builder: &mut DiffPageBuilder, rules: &[&RuleDiff]) {
    let (exhaustive, partial): (Vec<&RuleDiff>, Vec<_>) =
        rules.iter().partition(|x| is_exhaustive(x));
    let findings = [
        ("For every value of the bounded inputs, no odds change in", ""),
        ("The odds may change in", ", though the search found no inputs at which they do"),
    ];
    for (rules, (start, end)) in [exhaustive, partial].into_iter().zip(findings) {
        if !rules.is_empty() {
            builder.page.line(TextStyle::Plain, format!("{start} {}{end}.", join_names(rules)));
        }
    }
}

pub fn is_exhaustive(rule: &RuleDiff) -> bool {
    rule.search.as_ref().is_some_and(|search| search.is_complete)
}

/// What the searches left untried, if anything.
pub fn budget_remarks(diff: &Diff) -> impl Iterator<Item = String> {
    let searches = || diff.rules.iter().filter_map(|rule| Some((rule, rule.search.as_ref()?)));
    let tried = format_count(searches().map(|(_, search)| search.evaluated).sum(), "combination");
    let budget = format_thousands(MAX_EVALUATIONS as u64);
    let overall = searches().any(|(_, search)| !search.is_complete).then(|| {
        format!(
            "The search tried {tried} of inputs, not all: its budget is {budget} for a rule, and \
             fewer for a slow one."
        )
    });
    let slow = join_names(searches().filter(|(_, search)| !search.has_varied_each).map(|x| x.0));
    let slow = (!slow.is_empty())
        .then(|| format!("Some inputs were never tried in {slow}. Give settings to see those."));
    let unchanged = searches().filter(|(rule, _)| rule.is_unchanged());
    let unsolved = unchanged.filter_map(|(rule, search)| {
        let inputs = search.unsolved_lead.as_ref().filter(|inputs| !inputs.is_empty())?;
        let (name, settings) = (&rule.name, format_settings(rule, inputs));
        Some(format!(
            "The same dice gave {name} different results with {settings}, but its odds there are \
             too slow for the search. Give those settings to see them."
        ))
    });
    overall.into_iter().chain(slow).chain(unsolved.collect::<Vec<_>>())
}

fn join_names<'a>(rules: impl IntoIterator<Item = &'a RuleDiff>) -> String {
    rules.into_iter().map(|rule| rule.name.as_str()).collect::<Vec<_>>().join(", ")
}
