//! Several variants beside their baseline as JSON and as CSV, with unrounded numbers.

use serde::Serialize;

use super::{all_rows, figures, titles};
use crate::report::diff::export::{SkipRecord, inputs_record, odds_record, skip_records};
use crate::report::diff::wording::join_settings;
use crate::report::json::OddsRecord;
use crate::report::spreadsheet::{CsvWriter, number};
use crate::study::diff::{RuleColumns, SideBySide, SideBySideRow, SourceChange};

#[derive(Serialize)]
struct Record<'a, Row> {
    variants: Vec<VariantRecord<'a>>,
    conflict: Option<&'a str>,
    rows: Vec<Row>,
    skipped: Vec<SkipRecord<'a>>,
}

#[derive(Serialize)]
struct VariantRecord<'a> {
    name: &'a str,
    changes: &'a [SourceChange],
}

#[derive(Serialize)]
struct RowRecord<'a, Inputs> {
    rule: &'a str,
    inputs: Inputs,
    base: OddsRecord<'a>,
    variants: Vec<SideRecord<'a>>,
    together: Option<SideRecord<'a>>,
}

#[derive(Serialize)]
struct SideRecord<'a> {
    largest: Option<f64>,
    #[serde(flatten)]
    odds: OddsRecord<'a>,
}

pub fn json(all: &SideBySide) -> impl Serialize {
    let variants = all.pairs[..all.variant_count()].iter();
    let rows = all_rows(all);
    Record {
        variants: variants
            .map(|x| VariantRecord { name: &x.modules[1], changes: &x.changes })
            .collect(),
        conflict: all.conflict.as_deref(),
        rows: rows.map(|(rule, row)| row_record(rule, row, all.conflict.is_none())).collect(),
        skipped: skip_records(&all.skipped),
    }
}

fn row_record<'a>(
    rule: &'a RuleColumns,
    row: &'a SideBySideRow,
    has_together: bool,
) -> impl Serialize {
    let sides = row.results[1..].iter().zip(row.largest_changes());
    let mut variants: Vec<_> =
        sides.map(|(x, largest)| SideRecord { largest, odds: odds_record(x) }).collect();
    RowRecord {
        rule: &rule.name,
        inputs: inputs_record(&row.inputs),
        base: odds_record(&row.results[0]),
        together: variants.pop_if(|_| has_together),
        variants,
    }
}

/// A row for each outcome and mean of each field, and a column for each side and each change.
pub fn csv(all: &SideBySide) -> String {
    let titles = titles(all);
    let changes = titles[1..].iter().map(|title| format!("{title} change"));
    let keys = ["rule", "settings", "field", "outcome"].map(String::from).into_iter();
    let mut writer =
        CsvWriter::new(keys.chain(titles.clone()).chain(changes).chain(["error".into()]));
    for (rule, row) in all_rows(all) {
        let inputs = row.inputs.iter().map(|input| format!("{}={}", input.name, input.text));
        let start = [rule.name.clone(), join_settings(&rule.fixed, inputs)];
        for part in figures::parts(std::slice::from_ref(row), None) {
            for figure in &part.figures {
                let values = figure.numbers[0].iter().map(|x| x.as_ref().map(|x| x.value));
                let changes =
                    (1..titles.len()).map(|side| figure.delta(0, side).map(|x| x.change()));
                let numbers =
                    values.chain(changes).chain([None]).map(|x| x.map(number).unwrap_or_default());
                let keys = start.iter().chain([&part.name, &figure.key]).cloned();
                writer.write_row(keys.chain(numbers));
            }
        }
        for (title, result) in titles.iter().zip(&row.results) {
            let Err(reason) = result else { continue };
            let blanks = std::iter::repeat_n(String::new(), 2 * titles.len() + 1);
            writer.write_row(
                start.iter().cloned().chain(blanks).chain([format!("{title} fails: {reason}")]),
            );
        }
    }
    writer.finish()
}
