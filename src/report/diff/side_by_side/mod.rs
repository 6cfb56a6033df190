//! Renders several variants beside their baseline: a column for each, and one for all together.

mod export;
pub mod figures;

pub use export::{csv, json};

use std::path::Path;

use rustc_hash::FxHashSet;

use super::wording::{format_setting, join_settings, shell_quote, skipped_remarks, truncate_label};
use super::{UnitNote, changes, summary};
use crate::report::chart::sampling_remark;
use crate::report::page::TextStyle::{Dim, Error, Plain};
use crate::report::page::{Align, Page, TableCell, TextTable};
use crate::report::text::format_count;
use crate::report::units::{DisplayUnit, format_points};
use crate::study::diff::{Diff, InputValue, PartKind, RuleColumns, SideBySide, SideBySideRow};
use figures::{Figure, changed_parts};

/// How many searched rules get tables. The others have only their row in the summary.
const MAX_RULES: usize = 2;
const MAX_FAILURES: usize = 10;
const TOGETHER: &str = "together";

struct PageBuilder<'a> {
    all: &'a SideBySide,
    titles: Vec<String>,
    page: Page,
    unit_note: UnitNote,
}

pub fn page(all: &SideBySide) -> Page {
    let mut page = Page::default();
    for diff in &all.pairs[..all.variant_count()] {
        if diff.changes.is_empty() {
            let [baseline, variant] = &diff.modules;
            page.blank_line();
            page.line(Plain, format!("The text of {variant} changes nothing in {baseline}."));
        } else {
            changes::add(&mut page, diff);
        }
    }
    let mut builder =
        PageBuilder { all, titles: titles(all), page, unit_note: UnitNote::default() };
    let rules = shown_rules(all);
    if all.query.settings.is_empty() && all.rules.len() > 1 {
        builder.add_summary(all.rules.get(rules.len()));
    }
    rules.iter().for_each(|rule| builder.add_rule(rule));
    let mut page = builder.page;
    page.blank_line();
    if all.rules.is_empty() && all.skipped.is_empty() {
        page.line(Plain, "No odds change: these reach no rule that the base has too.");
    }
    page.lines(Error, failure_messages(all));
    page.lines(Plain, remarks(all));
    page
}

pub fn all_rows(all: &SideBySide) -> impl Iterator<Item = (&RuleColumns, &SideBySideRow)> {
    all.rules.iter().flat_map(|rule| rule.rows.iter().map(move |row| (rule, row)))
}

pub fn shown_rules(all: &SideBySide) -> &[RuleColumns] {
    let limit = if all.query.settings.is_empty() { MAX_RULES } else { usize::MAX };
    &all.rules[..all.rules.len().min(limit)]
}

/// Each side's name, without its folder if that leaves them all different.
pub fn titles(all: &SideBySide) -> Vec<String> {
    let variants = all.pairs[..all.variant_count()].iter().map(|pair| &pair.modules[1]);
    let names: Vec<&str> =
        [&all.pairs[0].modules[0]].into_iter().chain(variants).map(|x| &**x).collect();
    let short = names
        .iter()
        .map(|name| Path::new(name).file_name().and_then(|x| x.to_str()).unwrap_or(name));
    let short: Vec<_> = short.collect();
    let is_clear = FxHashSet::from_iter(&short).len() == short.len()
        && !names.iter().any(|x| x.contains(" + "));
    let together = all.conflict.is_none().then_some(TOGETHER);
    if is_clear { short } else { names }.into_iter().chain(together).map(String::from).collect()
}

pub fn projection(all: &SideBySide) -> Option<&str> {
    super::single_projection(&all.pairs[0])
}

/// `melee, with flank=yes`
pub fn row_title(rule: &RuleColumns, inputs: &[InputValue]) -> String {
    match join_settings(&rule.fixed, inputs.iter().map(format_setting)) {
        none if none.is_empty() && rule.axes.is_empty() => {
            format!("{}, at its defaults", rule.name)
        }
        none if none.is_empty() => rule.name.clone(),
        settings => format!("{}, with {settings}", rule.name),
    }
}

/// The text for a side that has no such figure.
pub fn placeholder(row: &SideBySideRow, side: usize) -> &'static str {
    if row.results[side].is_err() && !row.lacks_word[side] { "fails" } else { "-" }
}

/// Each distinct error of each side, with the first row in which it occurs.
pub fn failure_messages(all: &SideBySide) -> Vec<String> {
    let (titles, mut seen, mut messages) = (titles(all), FxHashSet::default(), Vec::new());
    for (rule, row) in all_rows(all) {
        let reasons = row.results.iter().enumerate().filter(|&(side, _)| !row.lacks_word[side]);
        for (side, reason) in reasons.filter_map(|(side, x)| Some((side, x.as_ref().err()?))) {
            let is_shared = row.results.iter().all(|other| other.as_ref().err() == Some(reason));
            let who = if is_shared { "every side" } else { &titles[side] };
            if seen.insert((who, reason)) {
                messages.push(format!("{}: {who} fails: {reason}", row_title(rule, &row.inputs)));
            }
        }
    }
    if messages.len() > MAX_FAILURES {
        let others = format_count(messages.split_off(MAX_FAILURES).len(), "other failure");
        messages.push(format!("… and {others}, which `{}` lists.", all.query.vocabulary.csv));
    }
    messages
}

/// Caveats on the whole: the missing column, skipped rules, sampling and incomplete searches.
pub fn remarks(all: &SideBySide) -> Vec<String> {
    let conflict =
        all.conflict.iter().map(|why| format!("They cannot be played together, as {why}."));
    let skipped = skipped_remarks(&all.skipped);
    let rows = || all_rows(all).map(|(_, row)| row);
    let lacks = rows().any(|row| row.lacks_word.contains(&true));
    let lacks = lacks.then(|| "A side shows - where it lacks a word that another adds.".into());
    let mut odds = rows().flat_map(|row| &row.results).flatten();
    let sampled = odds.find_map(|(odds, _)| sampling_remark(odds.method, " each"));
    let is_partial = |pair: &Diff| {
        pair.rules.iter().any(|rule| rule.search.as_ref().is_some_and(|search| !search.is_complete))
    };
    let partial = all.pairs.iter().any(is_partial).then(|| {
        "Not every combination of inputs was searched. Give settings to see others.".into()
    });
    conflict.chain(skipped).chain(lacks).chain(sampled).chain(partial).collect()
}

impl PageBuilder<'_> {
    fn heading(&mut self, title: String, unit: DisplayUnit) {
        self.page.heading(title + self.unit_note.take(unit));
    }

    /// `next` is the first rule that gets no tables.
    fn add_summary(&mut self, next: Option<&RuleColumns>) {
        let all = self.all;
        let suffix = projection(all).map_or(String::new(), |of| format!(" of {of}"));
        self.page.heading(format!(
            "The largest change found in any chance{suffix}, in percentage points"
        ));
        self.unit_note.is_stated = true;
        let mut table = TextTable { key_columns: 1, ..TextTable::default() };
        table.column(Align::Left, "rule");
        table.add_columns(Align::Right, &self.titles[1..]);
        for rule in &all.rules {
            let size = |(side, pair): (usize, &Diff)| {
                let rows = rule.rows.iter().filter_map(|row| row.largest_changes().nth(side)?);
                let seen = rows.fold(0.0, f64::max);
                match pair.rules.iter().find(|searched| searched.text == rule.text) {
                    Some(x) if x.max_change() >= seen => summary::format_largest_change(x),
                    None if seen == 0.0 && pair.skipped.iter().any(|x| x.0 == rule.name) => {
                        "-".into()
                    }
                    _ => format_points(seen),
                }
            };
            table.add_row(
                [rule.name.clone()].into_iter().chain(all.pairs.iter().enumerate().map(size)),
            );
        }
        self.page.table(table);
        if let Some(next) = next {
            let rule = shell_quote(&next.name);
            self.page.line(
                Dim,
                format!("To see a rule's odds, name it after the files, as with {rule}."),
            );
        }
    }

    fn add_rule(&mut self, rule: &RuleColumns) {
        match rule.axes.is_empty() {
            true => rule.rows.iter().for_each(|row| self.add_outcomes(rule, row)),
            false => self.add_sweep(rule),
        }
    }

    /// A row for each outcome and mean.
    fn add_outcomes(&mut self, rule: &RuleColumns, row: &SideBySideRow) {
        let parts = figures::parts(std::slice::from_ref(row), projection(self.all));
        let (shown, unchanged) = changed_parts(&parts);
        if shown.is_empty() {
            return;
        }
        let is_named = shown.iter().any(|part| part.kind != PartKind::Result);
        let keys = match is_named {
            true => vec!["field", "value"],
            false => vec![projection(self.all).unwrap_or("outcome")],
        };
        let mut table = self.table(&keys);
        let is_brief = shown.iter().filter(|part| part.kind != PartKind::Condition).count() > 1;
        let mut abridged = None;
        for part in &shown {
            let (figures, mut name) = (part.shown(is_brief), part.name.as_str());
            abridged = abridged.or((figures.len() < part.figures.len()).then_some(*part));
            for figure in figures {
                let field = is_named.then(|| std::mem::take(&mut name));
                let keys = field.into_iter().chain([&*figure.label]).map(truncate_label);
                table.rows.push(keys.map(TableCell::plain).chain(cells(figure, 0, row)).collect());
            }
        }
        self.heading(row_title(rule, &row.inputs), DisplayUnit::Probability);
        self.page.table(table);
        if let Some(part) = abridged {
            let (name, csv) = (truncate_label(&part.name), self.all.query.vocabulary.csv);
            let note = match is_brief && part.is_number {
                true => format!(
                    "For the values of {name}, ask for `{} {}`.",
                    self.all.query.vocabulary.of,
                    shell_quote(&part.name)
                ),
                false => {
                    format!("The values of {name} that change most are shown; `{csv}` has all.")
                }
            };
            self.page.line(Dim, note);
        }
        self.add_unchanged(&unchanged, std::slice::from_ref(row));
    }

    /// A table for each figure, with a row for each combination of the inputs.
    fn add_sweep(&mut self, rule: &RuleColumns) {
        let parts = figures::parts(&rule.rows, projection(self.all));
        let (shown, unchanged) = changed_parts(&parts);
        let names: Vec<_> = rule.axes.iter().map(|axis| &*axis.name).collect();
        for figure in shown.iter().flat_map(|part| part.shown(true)) {
            let mut table = self.table(&names);
            for (at, row) in rule.rows.iter().enumerate() {
                let keys = row.inputs.iter().map(|x| TableCell::plain(truncate_label(&x.label())));
                table.rows.push(keys.chain(cells(figure, at, row)).collect());
            }
            self.heading(format!("{}: {}", row_title(rule, &[]), figure.name), figure.unit);
            self.page.table(table);
        }
        self.add_unchanged(&unchanged, &rule.rows);
    }

    fn add_unchanged(&mut self, parts: &[&str], rows: &[SideBySideRow]) {
        if rows.iter().flat_map(SideBySideRow::largest_changes).all(|change| change == Some(0.0)) {
            self.page.line(Plain, "No change.");
        } else if !parts.is_empty() {
            self.page.line(Dim, format!("No change in {}.", parts.join(", ")));
        }
    }

    fn table(&self, keys: &[&str]) -> TextTable {
        let mut table = TextTable { key_columns: keys.len() + 1, ..TextTable::default() };
        table.add_columns(Align::Left, keys.iter().copied().map(truncate_label));
        table.column(Align::Right, &self.titles[0]);
        table.add_columns(Align::Left, &self.titles[1..]);
        table
    }
}

/// Each side's figure, with its change unless there is none. `at` is the index of `row`.
fn cells(figure: &Figure, at: usize, row: &SideBySideRow) -> impl Iterator<Item = TableCell> {
    // Most figures then end in the same column, whatever follows them.
    let width = "50.0%".len();
    figure.numbers[at].iter().enumerate().map(move |(side, number)| {
        let Some(text) = number.as_ref().map(|number| figure.unit.number(number)) else {
            let style = if placeholder(row, side) == "-" { Dim } else { Error };
            return TableCell::new(style, placeholder(row, side));
        };
        match figure.delta(at, side) {
            Some(delta) if delta.change() == 0.0 => TableCell::new(Dim, format!("{text:>width$}")),
            Some(delta) => {
                TableCell::plain(format!("{text:>width$} ({})", figure.unit.format_change(&delta)))
            }
            None => TableCell::plain(format!("{text:>width$}")),
        }
    })
}
