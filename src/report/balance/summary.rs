//! A balance in words and formatted figures, for a front end to lay out. It is unstable.
//!
//! Types come in the order of the first side's setting, and are referred to by position.

use serde_json::{Value, json};

use super::{
    MAX_CIRCLES, advice, betters, costs, edge_note, format_edge, format_formula, formula_note,
    ranking, remarks, worst_pairs,
};
use crate::report::units::format_share;
use crate::study::balance::{Balance, Prices, Standing};

pub fn summary(balance: &Balance) -> Value {
    let (order, types) = (ranking(balance), &balance.types);
    let edge = |edge: &f64| json!({ "value": edge, "text": format_edge(balance, *edge) });
    let standing = |(at, standing): (usize, &Standing)| {
        json!({
            "name": balance.label(at),
            "text": balance.sides[0].text(at),
            "meanEdge": edge(&standing.edge),
            "share": { "value": standing.share, "text": format_share(standing.share, 1) },
            "outclassedBy": betters(balance, &order, at),
            "edges": Value::from_iter(balance.edges.rows[at].iter().map(edge)),
        })
    };
    let circles = balance.circles.iter().take(MAX_CIRCLES);
    let circles = circles.map(|circle| group(balance, &circle.types, circle.weakest_edge));
    json!({
        "advice": advice(balance),
        "remarks": remarks(balance),
        "edgeNote": edge_note(balance),
        "types": Value::from_iter(types.iter().enumerate().map(standing)),
        "ranking": order,
        "circles": Value::from_iter(circles),
        "prices": balance.prices.as_ref().map(|found| prices(balance, found)),
    })
}

fn prices(balance: &Balance, prices: &Prices) -> Value {
    let pairs = worst_pairs(&prices.fair_edges).map(|(pair, edge)| group(balance, &pair, edge));
    json!({
        "rows": Value::from_iter((0..balance.types.len()).map(|at| costs(balance, prices, at))),
        "isChanged": prices.listed != prices.rounded,
        "formula": format_formula(prices),
        "formulaNote": formula_note(balance, prices),
        "lopsided": Value::from_iter(pairs),
    })
}

fn group(balance: &Balance, types: &[usize], edge: f64) -> Value {
    json!({ "types": types, "edge": format_edge(balance, edge) })
}
