//! A diff as JSON and as CSV, with every outcome and unrounded numbers.

use super::wording::{failure_messages, format_settings};
use crate::report::json::JsonWriter;
use crate::report::spreadsheet::{CsvWriter, number};
use crate::study::diff::{Diff, DiffRow, RowOrigin, RuleDiff, SideResult, SourceChange};

pub fn json(diff: &Diff) -> String {
    let mut json = JsonWriter::default();
    json.raw("{\"changes\":").array(&diff.changes, change);
    json.raw(",\"rows\":").array(all_rows(diff), |json, (rule, each)| row(json, rule, each));
    let searches = diff.rules.iter().filter_map(|rule| Some((rule, rule.search.as_ref()?)));
    json.raw(",\"searches\":").array(searches, |json, (rule, search)| {
        json.raw("\n{\"rule\":").data(&rule.name).raw(",\"tried\":").data(&search.evaluated);
        json.raw(",\"complete\":").data(&search.is_complete).raw("}")
    });
    json.raw(",\"skipped\":").array(&diff.skipped, |json, (rule, reason)| {
        json.raw("\n{\"rule\":").data(rule).raw(",\"error\":").data(reason).raw("}")
    });
    json.raw("}\n");
    json.text
}

/// A row for each outcome and mean of each field.
pub fn csv(diff: &Diff) -> String {
    let header = ["rule", "settings", "field", "outcome", "before", "after", "change", "error"];
    let mut writer = CsvWriter::new(header);
    for (rule, row) in all_rows(diff) {
        let start = [rule.name.clone(), format_settings(rule, &row.inputs)];
        for part in row.comparison.iter().flat_map(|comparison| &comparison.parts) {
            for shift in part.outcomes.iter().chain(&part.mean) {
                let numbers = [shift.before.value, shift.after.value, shift.change()].map(number);
                let names = start.iter().chain([&part.name, &shift.label]);
                writer.write_row(names.chain(&numbers).map(String::as_str).chain([""]));
            }
        }
        for failure in failure_messages(diff, row) {
            writer.write_row(
                start.iter().map(String::as_str).chain([""; 5]).chain([failure.as_str()]),
            );
        }
    }
    writer.finish()
}

fn all_rows(diff: &Diff) -> impl Iterator<Item = (&RuleDiff, &DiffRow)> {
    diff.rules.iter().flat_map(|rule| rule.rows.iter().map(move |row| (rule, row)))
}

fn change<'j>(json: &'j mut JsonWriter, change: &SourceChange) -> &'j mut JsonWriter {
    json.raw("\n{\"kind\":").data(change.kind).raw(",\"name\":").data(&change.name);
    json.raw(",\"piece\":").data(&change.element).raw(",\"label\":").data(&change.label);
    json.raw(",\"before\":").data(&change.before).raw(",\"after\":").data(&change.after).raw("}")
}

fn row<'j>(json: &'j mut JsonWriter, rule: &RuleDiff, row: &DiffRow) -> &'j mut JsonWriter {
    json.raw("\n{\"rule\":").data(&rule.name).raw(",\"inputs\":{");
    json.comma_separated(&row.inputs, |json, x| json.data(&x.name).raw(":").value(&x.value, &x.ty));
    json.raw("},\"from\":").data(match row.origin {
        RowOrigin::Settings => "settings",
        RowOrigin::Defaults => "defaults",
        RowOrigin::Search => "search",
        RowOrigin::AddedWord => "new_word",
    });
    if let Some(replaced) = row.inputs.iter().find_map(|choice| choice.baseline_value.as_ref()) {
        json.raw(",\"in_place_of\":").data(replaced);
    }
    json.raw(",\"largest\":").data(&row.comparison.as_ref().map(|_| row.max_change()));
    answer(json.raw(",\"base\":"), &row.results[0]);
    answer(json.raw(",\"variant\":"), &row.results[1]).raw("}")
}

fn answer<'j>(json: &'j mut JsonWriter, answer: &SideResult) -> &'j mut JsonWriter {
    match answer {
        Ok((solution, shape)) => json.raw("{").solution_members(solution, shape),
        Err(reason) => json.raw("{\"error\":").data(reason),
    }
    .raw("}")
}
