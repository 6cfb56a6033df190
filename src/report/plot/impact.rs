//! Plots the effect of removing each modifier line, as signed bars.

use super::FigureSpec;
use super::bars::{BarChart, BarRow};
use super::data::Datum;
use super::figure::Figure;
use super::scale::TickFormat;
use crate::report::chart::sampling_remark;
use crate::report::impact::{display_unit, effective_lines, failure_messages, no_effect_remarks};
use crate::study::Impact;

const MAX_LINES: usize = 30;

pub fn impact(impact: &Impact, spec: &FigureSpec) -> String {
    let (mut figure, unit, effective) =
        (Figure::default(), display_unit(impact), effective_lines(impact));
    let (quantity, formatted) = (unit.name(), unit.number(&impact.baseline));
    figure.findings.push(format!("With every line, the {quantity} is {formatted}."));
    let has_lists = effective.iter().any(|(line, _)| line.list != effective[0].0.list);
    let rows = effective.iter().take(MAX_LINES).map(|(line, delta)| {
        let list =
            if has_lists { format!(" ({})", spec.wording.name(&line.list)) } else { String::new() };
        let row = BarRow::new(&format!("{}{list}", line.label), Datum::from_change(delta, unit));
        BarRow { annotation: unit.number(&delta.after), ..row }
    });
    if !effective.is_empty() {
        let points = if impact.is_mean { "" } else { ", in percentage points" };
        let axis_title = format!("change in the {quantity} without the line{points}");
        let bars =
            BarChart::new("line left out", &axis_title, TickFormat::Change(unit), rows.collect());
        figure.add("", BarChart { annotation_title: "without it", ..bars });
    }
    figure.notes.extend(sampling_remark(impact.method, " each"));
    figure.note_hidden(effective.len().saturating_sub(MAX_LINES), "smaller change");
    figure.notes.extend(no_effect_remarks(impact));
    figure.note_failures(failure_messages(impact).collect());
    figure.to_svg(spec)
}
