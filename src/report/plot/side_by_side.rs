//! Plots several variants beside their baseline: a bar for each, or a line along a swept number.

use super::bars::{BarChart, BarRow};
use super::data::{Datum, Dimension};
use super::figure::{Figure, MAX_PANELS, Panel};
use super::lines::{BASELINE_STYLE, LINE_STYLES, LineChart, Series};
use super::paired::UNIT_NOTE;
use super::{FigureSpec, Wording};
use crate::report::diff::side_by_side::figures::{self, changed_parts};
use crate::report::diff::side_by_side::{
    failure_messages, placeholder, projection, remarks, row_title, shown_rules, titles,
};
use crate::study::diff::{RuleColumns, SideBySide, SideBySideRow};

pub fn side_by_side(all: &SideBySide, spec: &FigureSpec) -> String {
    let (mut figure, titles, mut omitted) = (Figure::default(), titles(all), 0);
    for rule in shown_rules(all) {
        let axis =
            number_line(rule, &spec.wording).filter(|_| titles.len() <= LINE_STYLES.len() + 1);
        for rows in rule.rows.chunks(if axis.is_some() { rule.rows.len() } else { 1 }) {
            let parts = figures::parts(rows, projection(all));
            let inputs = if axis.is_some() { &[][..] } else { &rows[0].inputs };
            let mut section = Some(spec.wording.sentence(&row_title(rule, inputs)));
            for shown in changed_parts(&parts).0.iter().flat_map(|part| part.shown(true)) {
                if figure.panels.len() >= MAX_PANELS {
                    omitted += 1;
                    continue;
                }
                let name = spec.wording.sentence(&shown.name);
                let panel = match &axis {
                    Some(axis) => Panel::new(name, lines(shown, rows, axis, &titles)),
                    None => Panel::new(name, bars(shown, &rows[0], &titles)),
                };
                figure.panels.push(Panel { section: section.take(), ..panel });
                figure.notes.extend((axis.is_none() && !shown.is_mean()).then(|| UNIT_NOTE.into()));
            }
        }
    }
    if all.rules.is_empty() {
        figure.findings.push("No rule was compared.".into());
    }
    let of = all.query.vocabulary.of;
    figure.note_omitted(omitted, &format!("give fewer settings, or pick one figure with {of}"));
    figure.note_hidden(all.rules.len() - shown_rules(all).len(), "other rule");
    figure.notes.extend(remarks(all));
    figure.note_failures(failure_messages(all));
    figure.to_svg(spec)
}

/// The rule's one swept input, if a line may join its values.
fn number_line(rule: &RuleColumns, wording: &Wording) -> Option<Dimension> {
    let [axis] = &rule.axes[..] else { return None };
    let numbers = axis.values.iter().map(|x| x.ty.is_number().then(|| x.value.as_float()));
    let labels = axis.values.iter().map(|value| value.label()).collect();
    Some(Dimension {
        name: wording.name(&axis.name),
        labels,
        numbers: numbers.collect::<Option<_>>()?,
    })
    .filter(Dimension::is_continuous)
}

fn datum(figure: &figures::Figure, (at, row): (usize, &SideBySideRow), side: usize) -> Datum {
    let number = figure.numbers[at][side].clone();
    let text = number.as_ref().map_or(placeholder(row, side).into(), |x| figure.unit.number(x));
    Datum::new(number, text)
}

fn bars(figure: &figures::Figure, row: &SideBySideRow, titles: &[String]) -> BarChart {
    let rows = titles.iter().enumerate().map(|(side, title)| BarRow {
        annotation: figure
            .delta(0, side)
            .map(|x| figure.unit.format_change(&x))
            .unwrap_or_default(),
        ..BarRow::new(title, datum(figure, (0, row), side))
    });
    let bars = BarChart::new("", figure.unit.name(), figure.unit.into(), rows.collect());
    BarChart { annotation_title: "change", ..bars }
}

fn lines(
    figure: &figures::Figure,
    rows: &[SideBySideRow],
    axis: &Dimension,
    titles: &[String],
) -> LineChart {
    let styles = [BASELINE_STYLE].into_iter().chain(LINE_STYLES);
    let series = titles.iter().zip(styles).enumerate().map(|(side, (name, style))| {
        let data = rows.iter().enumerate().map(|row| datum(figure, row, side)).collect();
        Series { name: name.clone(), style, data }
    });
    LineChart::new(axis.clone(), figure.unit.name().into(), figure.unit.into(), series.collect())
}
