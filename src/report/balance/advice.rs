//! Says what to change, in sentences. A type's name may be singular or plural, so none is a subject.

use super::{betters, format_size, ranking};
use crate::source::english::join_list;
use crate::study::balance::{Balance, Edges, Prices, format_amount};

/// A smaller edge, relative to the largest success, is not worth a change to the rules.
const NOTABLE_EDGE: f64 = 0.1;
const MAX_NAMED: usize = 8;

pub fn advice(balance: &Balance) -> Vec<String> {
    match &balance.prices {
        Some(prices) => advise_on_costs(balance, prices),
        None => advise_on_rules(balance),
    }
}

/// What no table has a column for.
pub fn remarks(balance: &Balance) -> Vec<String> {
    let remark = "Some fights may never end, which counts as a success for neither side.";
    balance.may_diverge.then(|| remark.into()).into_iter().collect()
}

fn advise_on_costs(balance: &Balance, prices: &Prices) -> Vec<String> {
    let Prices { listed, rounded, pin, .. } = prices;
    let mut sentences = Vec::new();
    for (verb, direction) in [("Raise", 1.0), ("Lower", -1.0)] {
        let change = |at: &usize| direction * (rounded[*at] / listed[*at] - 1.0);
        let mut changed: Vec<_> = (0..listed.len()).filter(|at| change(at) > 0.0).collect();
        changed.sort_by(|a, b| change(b).total_cmp(&change(a)));
        let phrases = changed.iter().map(|&at| {
            let [from, to] = [listed[at], rounded[at]].map(format_amount);
            format!("{} from {from} to {to}", balance.label(at))
        });
        sentences.extend(list(phrases).map(|all| format!("{verb} the cost of {all}.")));
    }
    let (name, cost) = (balance.label(*pin), format_amount(listed[*pin]));
    let before = format_size(balance, worst_mean(&balance.edges));
    if sentences.is_empty() {
        sentences.push(format!(
            "Keep every cost: each is the nearest whole number to a fair one, with {name} at {cost}. The worst mean edge is {before}."
        ));
    } else if let Some(edges) = &prices.rounded_edges {
        let after = format_size(balance, worst_mean(edges));
        sentences.push(format!(
            "Keep {name} at {cost}. The worst mean edge then goes from {before} to {after}."
        ));
    } else {
        sentences.push(format!(
            "Keep {name} at {cost}. The rounded costs could not be tried, since one buys a number that is out of bounds."
        ));
    }
    let is_coarse = |edges: &Edges| {
        worst_mean(edges) > NOTABLE_EDGE * edges.scale
            || worst_mean(edges) > worst_mean(&balance.edges)
    };
    if prices.rounded_edges.as_ref().is_none_or(is_coarse) {
        sentences.push(
            "Whole numbers are coarse here. To get nearer, double the points and every cost, and ask again."
                .into(),
        );
    }
    let fair = &prices.fair_edges;
    if let Some(&([winner, loser], edge)) = fair.lopsided_pairs().first()
        && edge >= NOTABLE_EDGE * fair.scale
    {
        let (winner, loser, edge) =
            (balance.label(winner), balance.label(loser), format_size(balance, edge));
        sentences.push(format!(
            "Even fair costs leave {winner} an edge of {edge} over {loser}. If you do not want that, change a rule."
        ));
    }
    sentences
}

fn advise_on_rules(balance: &Balance) -> Vec<String> {
    let (order, types, mut sentences) = (ranking(balance), &balance.types, Vec::new());
    let names = |all: &[usize]| list(all.iter().map(|at| balance.label(*at)));
    let (taken, mut unused): (Vec<usize>, Vec<_>) =
        order.iter().partition(|x| types[**x].share > 0.0);
    unused.reverse();
    if let [only] = taken[..] {
        let name = balance.label(only);
        sentences.push(format!(
            "Weaken {name}, or add a counter: no other type has an edge over it, so players will take nothing else."
        ));
    }
    let (outclassed, others): (Vec<usize>, Vec<_>) =
        unused.iter().partition(|at| !types[**at].outclassed_by.is_empty());
    if let Some(all) = names(&outclassed) {
        let rivals = betters(balance, &order, outclassed[0]);
        let rival = rivals.first().filter(|_| outclassed.len() == 1);
        let rival = rival.map_or("another type".into(), |&at| balance.label(at));
        sentences.push(format!(
            "Strengthen {all}: against any opponent, {rival} would do as well or better."
        ));
    }
    if let Some(all) = names(&others) {
        sentences.push(format!("Give players a reason to take {all}: at present they have none."));
    }
    if unused.is_empty() {
        sentences.push(match balance.edges.lopsided_pairs().is_empty() {
            true => "Nothing: no type has an edge over another.".into(),
            false => "Nothing needs to change: every type is worth taking some of the time.".into(),
        });
    }
    sentences
}

/// The magnitude of the mean edge that is furthest from 0.
fn worst_mean(edges: &Edges) -> f64 {
    let sizes = edges.means().into_iter().map(f64::abs);
    sizes.filter(|size| *size > edges.noise()).fold(0.0, f64::max)
}

/// The first few phrases, joined; `None` if there are none.
fn list(phrases: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let count = phrases.len();
    let more = (count > MAX_NAMED).then(|| format!("{} more", count - MAX_NAMED));
    (count > 0).then(|| join_list(phrases.take(MAX_NAMED).chain(more), "and"))
}
