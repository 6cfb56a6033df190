//! Plots a balance: each listed cost beside the fair one, or with no costs the matrix of edges.

use super::bars::{BarChart, BarRow, MAX_ROWS};
use super::canvas::{BLUE, SILVER};
use super::colour_map::ColourMap;
use super::data::{Datum, Dimension};
use super::figure::Figure;
use super::heat_map::{HeatMap, omission_note};
use super::scale::TickFormat;
use super::{FigureSpec, Wording};
use crate::report::balance::{advice, display_unit, edge_note, format_edge, ranking, remarks};
use crate::study::balance::{Balance, Prices, format_amount};
use crate::study::format_decimal;

pub fn balance(balance: &Balance, spec: &FigureSpec) -> String {
    let mut figure = Figure { findings: advice(balance), ..Figure::default() };
    match &balance.prices {
        Some(prices) => add_costs(&mut figure, balance, prices, &spec.wording),
        None => add_matrix(&mut figure, balance, &spec.wording),
    }
    figure.notes.extend(remarks(balance));
    figure.to_svg(spec)
}

/// The best bargain first.
fn add_costs(figure: &mut Figure, balance: &Balance, prices: &Prices, wording: &Wording) {
    let change = |at: usize| 100.0 * (prices.fair[at] / prices.listed[at] - 1.0);
    let mut order: Vec<_> = (0..balance.types.len()).collect();
    order.sort_by(|a, b| change(*b).total_cmp(&change(*a)));
    let rows = order.iter().take(MAX_ROWS).map(|&at| {
        let (listed, fair) = (prices.listed[at], prices.fair[at]);
        let bars = vec![
            Datum::exact(listed, format_amount(listed)),
            Datum::exact(fair, format_decimal(fair)),
        ];
        let annotation = match change(at).round() {
            _ if at == prices.pin => "kept".into(),
            0.0 => "0%".into(),
            percent => format!("{percent:+}%"),
        };
        BarRow { label: wording.value(&balance.label(at)), bars, annotation }
    });
    let bars =
        BarChart::new("type", &wording.name(&prices.column), TickFormat::Number, rows.collect());
    let legend = vec![("listed", SILVER), ("fair", BLUE)];
    figure.add("", BarChart { legend, annotation_title: "change", ..bars });
    figure.note_hidden(order.len().saturating_sub(MAX_ROWS), "more type");
    figure.note("At fair costs, each type's edges over the others average 0.");
    figure.note(&edge_note(balance));
}

fn add_matrix(figure: &mut Figure, balance: &Balance, wording: &Wording) {
    let (order, edges) = (ranking(balance), &balance.edges.rows);
    let labels: Vec<_> = order.iter().map(|at| wording.value(&balance.label(*at))).collect();
    let [rows, columns] = ["type", "against"].map(|name| Dimension {
        name: name.into(),
        labels: labels.clone(),
        numbers: Vec::new(),
    });
    let points = if balance.is_mean { "" } else { ", in percentage points" };
    let (title, format) = (
        format!("edge of the row over the column{points}"),
        TickFormat::Change(display_unit(balance)),
    );
    let colours = ColourMap::new(title, edges.iter().flatten().copied(), format);
    let cell = |row: usize, column: usize| {
        let edge = edges[order[row]][order[column]];
        Datum::exact(edge, format_edge(balance, edge))
    };
    figure.add("", HeatMap::new([&rows, &columns], &colours, cell));
    figure.add("", colours);
    figure.notes.extend(omission_note(&rows));
    figure.note(&edge_note(balance));
}
