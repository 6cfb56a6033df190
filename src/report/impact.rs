//! Renders a leave-one-out sensitivity analysis of modifier lines as text, JSON or CSV.

use serde::Serialize;

use super::chart::{add_bars, sampling_remark};
use super::json::method_name;
use super::page::{Align, Page, TextStyle, TextTable};
use super::spreadsheet::{CsvWriter, number};
use super::text::Theme;
use super::units::DisplayUnit;
use crate::study::diff::Delta;
use crate::study::{Impact, LineImpact};

const MAX_BAR_WIDTH: usize = 20;

/// `projection` is the text of `of`, or else `result`.
pub fn page(impact: &Impact, projection: &str, theme: Theme) -> Page {
    let (mut page, unit, effective) =
        (Page::default(), display_unit(impact), effective_lines(impact));
    let (quantity, formatted) = (unit.name(), unit.number(&impact.baseline));
    page.line(TextStyle::Bold, format!("The {quantity} of `{projection}` is {formatted}."));
    page.blank_line();
    if let Some((_, largest)) = effective.first() {
        page.heading(format!("Leaving out each line{}", unit.heading_suffix()));
        let mut table = TextTable::default();
        table.add_columns(Align::Left, ["line", "in"]);
        table.add_columns(Align::Right, ["without it", "change"]);
        for (line, delta) in &effective {
            let (without, change) = (unit.number(&delta.after), unit.format_change(delta));
            table.add_row([line.label.clone(), line.list.clone(), without, change]);
        }
        let shares = effective.iter().map(|(_, delta)| (delta.change() / largest.change()).abs());
        add_bars(&mut table, shares, MAX_BAR_WIDTH, theme);
        page.table(table);
        page.blank_line();
    }
    page.lines(TextStyle::Dim, no_effect_remarks(impact));
    page.lines(TextStyle::Error, failure_messages(impact));
    page.lines(TextStyle::Plain, sampling_remark(impact.method, " each"));
    page
}

pub fn display_unit(impact: &Impact) -> DisplayUnit {
    let others = effective_lines(impact).into_iter().map(|(_, delta)| delta.after.value);
    DisplayUnit::for_values(impact.is_mean, others.chain([impact.baseline.value]))
}

/// The lines whose removal changes the result, the largest change first.
pub fn effective_lines(impact: &Impact) -> Vec<(&LineImpact, &Delta)> {
    let deltas = impact.lines.iter().filter_map(|line| Some((line, line.delta.as_ref().ok()?)));
    deltas.filter(|(_, delta)| delta.change() != 0.0).collect()
}

/// Names the lines with no effect, grouped by modifier list, or says that there are no lines.
pub fn no_effect_remarks(impact: &Impact) -> Vec<String> {
    if impact.lines.is_empty() {
        return vec!["This question uses no modifier lines.".into()];
    }
    let has_no_effect = |line: &&LineImpact| line.delta.as_ref().is_ok_and(|x| x.change() == 0.0);
    let ineffective: Vec<_> = impact.lines.iter().filter(has_no_effect).collect();
    let remark = |list: &[&LineImpact]| {
        let labels: Vec<_> = list.iter().map(|line| format!("\"{}\"", line.label)).collect();
        format!("No effect here, in {}: {}.", list[0].list, labels.join(", "))
    };
    ineffective.chunk_by(|a, b| a.list == b.list).map(remark).collect()
}

/// A message for each line whose removal causes an error.
pub fn failure_messages(impact: &Impact) -> impl Iterator<Item = String> {
    impact.lines.iter().filter_map(|LineImpact { list, label, delta }| {
        Some(format!("Without \"{label}\" in {list}, the rules fail: {}", delta.as_ref().err()?))
    })
}

#[derive(Serialize)]
struct ImpactRecord {
    figure: f64,
    method: &'static str,
    lines: Vec<ModifierLine>,
}

/// What leaving out one modifier line does to a figure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModifierLine {
    /// The name of its modifier list.
    pub list: String,
    /// Its label.
    pub label: String,
    /// The figure without the line, unless the rules then fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without: Option<f64>,
    /// `without`, less the figure with every line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<f64>,
    /// Why the rules fail without it, if they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

pub fn lines(impact: &Impact) -> Vec<ModifierLine> {
    let line = |LineImpact { list, label, delta }: &LineImpact| {
        let (without, change) = delta.as_ref().ok().map(|x| (x.after.value, x.change())).unzip();
        let error = delta.as_ref().err().cloned();
        ModifierLine { list: list.clone(), label: label.clone(), without, change, error }
    };
    impact.lines.iter().map(line).collect()
}

pub fn json(impact: &Impact) -> impl Serialize {
    let (figure, method) = (impact.baseline.value, method_name(impact.method));
    ImpactRecord { figure, method, lines: lines(impact) }
}

pub fn csv(impact: &Impact) -> String {
    let mut writer = CsvWriter::new(["list", "label", "figure", "without", "change", "error"]);
    for ModifierLine { list, label, without, change, error } in lines(impact) {
        let figures = [Some(impact.baseline.value), without, change].map(|x| x.map(number));
        let rest = figures.into_iter().chain([error]).map(Option::unwrap_or_default);
        writer.write_row([list, label].into_iter().chain(rest));
    }
    writer.finish()
}
