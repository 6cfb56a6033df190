//! Renders a leave-one-out sensitivity analysis of modifier lines as text, JSON or CSV.

use super::chart::{add_bars, sampling_remark};
use super::json::JsonWriter;
use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::spreadsheet::{CsvWriter, number};
use super::text::Theme;
use super::units::DisplayUnit;
use crate::odds::Method;
use crate::study::diff::Delta;
use crate::study::{Impact, LineImpact};

const MAX_BAR_WIDTH: usize = 20;

/// `projection` is the text of `--of`, or else `result`.
pub fn page(impact: &Impact, projection: &str, theme: Theme) -> Page {
    let (mut page, unit, effective) =
        (Page::default(), display_unit(impact), effective_lines(impact));
    let (quantity, formatted) = (unit.name(), unit.number(&impact.baseline));
    page.line(TextStyle::Bold, format!("The {quantity} of `{projection}` is {formatted}."));
    page.blank_line();
    if let Some((_, largest)) = effective.first() {
        page.heading(format!("Leaving out each line{}", unit.heading_suffix()));
        let mut table = TextTable::default();
        ["line", "in"].into_iter().for_each(|title| table.column(Align::Left, title));
        ["without it", "change"].into_iter().for_each(|title| table.column(Align::Right, title));
        for (line, shift) in &effective {
            let texts =
                [&line.label, &line.list, &unit.number(&shift.after), &unit.format_change(shift)];
            table.rows.push(texts.map(TableCell::plain).into());
        }
        let shares = effective.iter().map(|(_, shift)| (shift.change() / largest.change()).abs());
        add_bars(&mut table, shares, MAX_BAR_WIDTH, theme);
        page.table(table);
        page.blank_line();
    }
    no_effect_remarks(impact).into_iter().for_each(|remark| page.line(TextStyle::Dim, remark));
    failure_messages(impact).for_each(|failure| page.line(TextStyle::Error, failure));
    sampling_remark(impact.method, " each")
        .into_iter()
        .for_each(|x| page.line(TextStyle::Plain, x));
    page
}

pub fn display_unit(impact: &Impact) -> DisplayUnit {
    let others = effective_lines(impact).into_iter().map(|(_, shift)| shift.after.value);
    DisplayUnit::for_values(impact.is_mean, others.chain([impact.baseline.value]))
}

/// The lines whose removal changes the result, the largest change first.
pub fn effective_lines(impact: &Impact) -> Vec<(&LineImpact, &Delta)> {
    let shifts = impact.lines.iter().filter_map(|line| Some((line, line.delta.as_ref().ok()?)));
    shifts.filter(|(_, shift)| shift.change() != 0.0).collect()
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
    impact.lines.iter().filter_map(|LineImpact { list, label, delta: shift }| {
        Some(format!("Without \"{label}\" in {list}, the rules fail: {}", shift.as_ref().err()?))
    })
}

pub fn json(impact: &Impact) -> String {
    let mut json = JsonWriter::default();
    let method = if impact.method == Method::Exact { "exact" } else { "sampled" };
    json.raw("{\"figure\":").float(impact.baseline.value).raw(",\"method\":").data(method);
    json.raw(",\"lines\":").array(&impact.lines, |json, line| {
        json.raw("\n{\"list\":").data(&line.list).raw(",\"label\":").data(&line.label);
        match &line.delta {
            Ok(shift) => {
                json.raw(",\"without\":").float(shift.after.value);
                json.raw(",\"change\":").float(shift.change())
            }
            Err(reason) => json.raw(",\"error\":").data(reason),
        }
        .raw("}")
    });
    json.raw("}\n");
    json.text
}

pub fn csv(impact: &Impact) -> String {
    let mut writer = CsvWriter::new(["list", "label", "figure", "without", "change", "error"]);
    for line in &impact.lines {
        let rest = match &line.delta {
            Ok(shift) => [number(shift.after.value), number(shift.change()), String::new()],
            Err(reason) => [String::new(), String::new(), reason.clone()],
        };
        let start = [line.list.clone(), line.label.clone(), number(impact.baseline.value)];
        writer.write_row(start.into_iter().chain(rest));
    }
    writer.finish()
}
