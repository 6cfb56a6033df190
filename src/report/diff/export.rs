//! A diff as JSON and as CSV, with every outcome and unrounded numbers.

use serde::Serialize;

use super::wording::{failure_messages, format_settings_by_key};
use crate::report::json::{Object, OddsRecord, TypedValue};
use crate::report::spreadsheet::{CsvWriter, number};
use crate::study::diff::{
    Diff, DiffRow, InputValue, RowOrigin, RuleDiff, SideResult, SourceChange,
};

#[derive(Serialize)]
struct DiffRecord<'a, Row> {
    changes: &'a [SourceChange],
    rows: Vec<Row>,
    searches: Vec<SearchRecord<'a>>,
    skipped: Vec<SkipRecord<'a>>,
}

#[derive(Serialize)]
struct RowRecord<'a, Inputs> {
    rule: &'a str,
    inputs: Inputs,
    from: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_place_of: Option<&'a str>,
    largest: Option<f64>,
    base: OddsRecord<'a>,
    variant: OddsRecord<'a>,
}

#[derive(Serialize)]
struct SearchRecord<'a> {
    rule: &'a str,
    tried: usize,
    complete: bool,
}

#[derive(Serialize)]
pub(super) struct SkipRecord<'a> {
    rule: &'a str,
    error: &'a str,
}

pub fn json(diff: &Diff) -> impl Serialize {
    let searches = diff.rules.iter().filter_map(|RuleDiff { name, search, .. }| {
        let search = search.as_ref()?;
        Some(SearchRecord { rule: name, tried: search.evaluated, complete: search.is_complete })
    });
    DiffRecord {
        changes: &diff.changes,
        rows: all_rows(diff).map(|(rule, row)| row_record(rule, row)).collect(),
        searches: searches.collect(),
        skipped: skip_records(&diff.skipped),
    }
}

/// A row for each outcome and mean of each field.
pub fn csv(diff: &Diff) -> String {
    let header = ["rule", "settings", "field", "outcome", "before", "after", "change", "error"];
    let mut writer = CsvWriter::new(header);
    for (rule, row) in all_rows(diff) {
        let start = [rule.name.clone(), format_settings_by_key(rule, &row.inputs)];
        for part in row.comparison.iter().flat_map(|comparison| &comparison.parts) {
            for delta in part.outcomes.iter().chain(&part.mean) {
                let numbers = [delta.before.value, delta.after.value, delta.change()].map(number);
                let names =
                    start.iter().chain([&part.name, delta.key.as_ref().unwrap_or(&delta.label)]);
                writer.write_row(names.chain(&numbers).map(String::as_str).chain([""]));
            }
        }
        for failure in failure_messages(diff, row) {
            writer.write_row(start.iter().map(String::as_str).chain([""; 5]).chain([&*failure]));
        }
    }
    writer.finish()
}

pub fn all_rows(diff: &Diff) -> impl Iterator<Item = (&RuleDiff, &DiffRow)> {
    diff.rules.iter().flat_map(|rule| rule.rows.iter().map(move |row| (rule, row)))
}

fn row_record<'a>(rule: &'a RuleDiff, row: &'a DiffRow) -> impl Serialize {
    let [base, variant] = row.results.each_ref().map(odds_record);
    RowRecord {
        rule: &rule.name,
        inputs: inputs_record(&row.inputs),
        from: match row.origin {
            RowOrigin::Settings => "settings",
            RowOrigin::Defaults => "defaults",
            RowOrigin::Search | RowOrigin::OtherChange => "search",
            RowOrigin::AddedWord => "new_word",
        },
        in_place_of: row.inputs.iter().find_map(|input| input.baseline_value.as_deref()),
        largest: row.comparison.as_ref().map(|_| row.max_change()),
        base,
        variant,
    }
}

pub(super) fn odds_record(side: &SideResult) -> OddsRecord<'_> {
    OddsRecord(side.as_ref().map(|(odds, shape)| (odds, shape)).map_err(String::as_str))
}

pub(super) fn inputs_record(inputs: &[InputValue]) -> impl Serialize {
    Object(move || inputs.iter().map(|x| (&x.name, TypedValue(&x.value, &x.ty))))
}

pub(super) fn skip_records(skipped: &[(String, String)]) -> Vec<SkipRecord<'_>> {
    skipped.iter().map(|(rule, error)| SkipRecord { rule, error }).collect()
}
