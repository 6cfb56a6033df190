//! Renders a balance as a page, which opens with its [`advice`]; as JSON and CSV; and as a house rule.

mod advice;
mod export;
mod house_rule;
mod summary;

use std::cmp::Reverse;

pub use advice::{advice, remarks};
pub use export::{csv, json};
pub use house_rule::{check_amendable, house_rule};
pub use summary::summary;

use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::text::{format_count, truncate_middle};
use super::units::{DisplayUnit, format_share};
use crate::study::balance::{Balance, Edges, Prices, Standing, format_amount};
use crate::study::{Number, format_decimal, format_rounded};

const MAX_CIRCLES: usize = 5;
const MAX_PAIRS: usize = 5;
const MAX_NAME_WIDTH: usize = 24;
const MAX_BETTERS_WIDTH: usize = 34;

pub fn page(balance: &Balance) -> Page {
    let mut page = Page::default();
    page.heading("What to change");
    page.lines(TextStyle::Plain, advice(balance));
    if let Some(prices) = &balance.prices {
        add_costs(&mut page, balance, prices);
    }
    add_ranking(&mut page, balance);
    add_matrix(&mut page, balance);
    add_circles(&mut page, balance);
    page.blank_line();
    page.lines(TextStyle::Dim, remarks(balance));
    page
}

/// The unit that the balance's edges share.
pub fn display_unit(balance: &Balance) -> DisplayUnit {
    let largest = balance.edges.rows.iter().flatten().copied().fold(0.0, f64::max);
    DisplayUnit::for_values(balance.is_mean, [largest].into_iter())
}

/// `21.4%`, `>99.9%` or `1.25`, without a sign.
fn format_size(balance: &Balance, edge: f64) -> String {
    let value = edge.abs();
    match display_unit(balance) {
        DisplayUnit::Probability => {
            Number { value, is_certain: value == 1.0, ..Number::default() }.format_percent(1)
        }
        DisplayUnit::Mean { decimals } => match libm::pow(0.1, decimals as f64) {
            least if 0.0 < value && value < least / 2.0 => format!("<{least:.decimals$}"),
            _ => format_rounded(value, decimals),
        },
    }
}

/// `+21.4%`; or as a bound, `>+99.9%` and `<-99.9%`.
pub fn format_edge(balance: &Balance, edge: f64) -> String {
    if edge.abs() <= balance.edges.noise() {
        return "0".into();
    }
    let size = format_size(balance, edge);
    let digits = size.trim_start_matches(['<', '>']);
    let prefix = match (&size[..size.len() - digits.len()], edge < 0.0) {
        (">", true) => "<-",
        ("<", true) => ">-",
        (_, true) => "-",
        (bound, false) => &format!("{bound}+"),
    };
    format!("{prefix}{digits}")
}

/// What an edge is, for a reader who has not seen the manual.
pub fn edge_note(balance: &Balance) -> String {
    let figure = if balance.is_mean { "mean result" } else { "chance of success" };
    format!("An edge is a type's {figure} against another, less the other's in its place.")
}

/// The types by their mean edge, the greatest first.
pub fn ranking(balance: &Balance) -> Vec<usize> {
    let mut order: Vec<_> = (0..balance.types.len()).collect();
    order.sort_by_cached_key(|at| Reverse(balance.edges.rank(balance.types[*at].edge)));
    order
}

/// The types that outclass the one at `position`, in the given order.
fn betters(balance: &Balance, order: &[usize], position: usize) -> Vec<usize> {
    let names = &balance.types[position].outclassed_by;
    order.iter().copied().filter(|at| names.contains(&balance.types[*at].name)).collect()
}

fn short_label(balance: &Balance, position: usize) -> String {
    truncate_middle(&balance.label(position), MAX_NAME_WIDTH).into()
}

fn add_costs(page: &mut Page, balance: &Balance, prices: &Prices) {
    page.heading(format!("Costs, for {} points a side", prices.points));
    let mut table = TextTable { key_columns: 1, ..TextTable::default() };
    table.column(Align::Left, "type");
    table.add_columns(Align::Right, ["listed", "fair", "rounded"]);
    table.add_columns(Align::Right, prices.formula.iter().flat_map(|_| ["formula", "misfit"]));
    for at in 0..balance.types.len() {
        table.add_row([short_label(balance, at)].into_iter().chain(costs(balance, prices, at)));
    }
    page.table(table);
    if let Some(text) = format_formula(prices) {
        page.heading("To price a new type");
        page.line(TextStyle::Plain, text);
        page.line(TextStyle::Dim, formula_note(balance, prices));
    }
    add_lopsided_pairs(page, balance, &prices.fair_edges);
}

/// A type's listed, fair and rounded costs; then any formula's, and its misfit.
fn costs(balance: &Balance, prices: &Prices, at: usize) -> Vec<String> {
    let (listed, fair, rounded) = (prices.listed[at], prices.fair[at], prices.rounded[at]);
    let costs = [format_amount(listed), format_decimal(fair), format_amount(rounded)];
    let fit = balance.types[at].misfit.into_iter().flat_map(|misfit| {
        let sign = if misfit >= 0.005 { "+" } else { "" };
        [format_rounded(fair - misfit, 2), sign.to_owned() + &format_rounded(misfit, 2)]
    });
    costs.into_iter().chain(fit).collect()
}

fn formula_note(balance: &Balance, prices: &Prices) -> &'static str {
    match prices.formula.as_ref().is_some_and(|x| x.weights.len() + 1 == balance.types.len()) {
        true => "With so few types any costs would fit exactly, so try it on more.",
        false => "A yes counts as 1. A misfit is the fair cost less the formula's.",
    }
}

/// `cost = 5.00 + 1.76 × attack - 0.50 × slow`
pub fn format_formula(prices: &Prices) -> Option<String> {
    let (column, formula) = (&prices.column, prices.formula.as_ref()?);
    // What is left of a weight of 0 by the search for fair costs is not worth showing.
    let show = |x: f64| format_decimal(if x.abs() < 1e-6 { 0.0 } else { x });
    let terms = formula.weights.iter().map(|(name, weight)| {
        format!(" {} {} × {name}", if *weight <= -1e-6 { '-' } else { '+' }, show(weight.abs()))
    });
    Some(format!("{column} = {}{}", show(formula.constant), terms.collect::<String>()))
}

/// The most lopsided, if their edges are large enough to show.
fn worst_pairs(fair: &Edges) -> impl Iterator<Item = ([usize; 2], f64)> {
    let pairs = fair.lopsided_pairs().into_iter();
    pairs.filter(|(_, edge)| *edge >= 5e-4 * fair.scale).take(MAX_PAIRS)
}

fn add_lopsided_pairs(page: &mut Page, balance: &Balance, fair: &Edges) {
    let mut table = TextTable::default();
    table.add_columns(Align::Left, ["type", "against"]);
    table.column(Align::Right, "edge");
    for (pair, edge) in worst_pairs(fair) {
        let names = pair.map(|at| short_label(balance, at));
        table.add_row(names.into_iter().chain([format_edge(balance, edge)]));
    }
    if !table.rows.is_empty() {
        page.heading("What no price can mend: the most lopsided pairs at fair costs");
        page.table(table);
    }
}

fn add_ranking(page: &mut Page, balance: &Balance) {
    let at_costs = if balance.prices.is_some() { ", at the listed costs" } else { "" };
    page.heading(format!("Strongest first{at_costs}"));
    let mut table = TextTable::default();
    table.column(Align::Left, "type");
    table.add_columns(Align::Right, ["mean edge", "share"]);
    let is_any_outclassed = balance.types.iter().any(|x| !x.outclassed_by.is_empty());
    table.add_columns(Align::Left, is_any_outclassed.then_some("outclassed by"));
    let order = ranking(balance);
    for &at in &order {
        let Standing { edge, share, .. } = balance.types[at];
        let row = [short_label(balance, at), format_edge(balance, edge), format_share(share, 1)];
        let betters = is_any_outclassed.then(|| format_betters(balance, &order, at));
        let row = row.into_iter().chain(betters);
        table.add_row(row);
    }
    page.table(table);
    page.line(
        TextStyle::Dim,
        "A share is how often players who know all this would take the type.",
    );
}

fn format_betters(balance: &Balance, order: &[usize], position: usize) -> String {
    let betters = betters(balance, order, position).into_iter();
    let names: Vec<_> = betters.map(|at| short_label(balance, at)).collect();
    let all = names.join(", ");
    match truncate_middle(&all, MAX_BETTERS_WIDTH) == all {
        true => all,
        false => format!("{} and {} more", names[0], names.len() - 1),
    }
}

fn add_matrix(page: &mut Page, balance: &Balance) {
    page.heading("The edge of each row over each column");
    let order = ranking(balance);
    let mut table = TextTable { key_columns: 1, ..TextTable::default() };
    table.column(Align::Left, "type");
    table.add_columns(Align::Right, order.iter().map(|at| short_label(balance, *at)));
    for &row in &order {
        let cell = |&column: &usize| match column == row {
            true => TableCell::new(TextStyle::Dim, "·"),
            false => TableCell::plain(format_edge(balance, balance.edges.rows[row][column])),
        };
        let name = TableCell::plain(short_label(balance, row));
        table.rows.push([name].into_iter().chain(order.iter().map(cell)).collect());
    }
    page.table(table);
    page.line(TextStyle::Dim, edge_note(balance));
}

fn add_circles(page: &mut Page, balance: &Balance) {
    if balance.circles.is_empty() {
        return;
    }
    page.heading("Circles, in which each type beats the next and the last beats the first");
    let mut table = TextTable::default();
    table.column(Align::Left, "circle");
    table.column(Align::Right, "weakest edge");
    for circle in balance.circles.iter().take(MAX_CIRCLES) {
        let names = circle.types.map(|at| short_label(balance, at)).join(" > ");
        table.add_row([names, format_edge(balance, circle.weakest_edge)]);
    }
    page.table(table);
    if let more @ 1.. = balance.circles.len().saturating_sub(MAX_CIRCLES) {
        page.line(TextStyle::Dim, format!("Not shown: {}.", format_count(more, "weaker circle")));
    }
}
