//! What a matrix of edges says of its types: dominance, cycles of three, and the equilibrium.

use std::cmp::Reverse;

use serde::Serialize;

use super::Roster;
use super::fights::Edges;
use crate::odds::maximal_equilibrium;
use crate::source::{Diagnostic, Refusal};

/// How one type fares against the others, at equal points and the listed costs if it has any.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// A word's plain name, or the name of a constant.
    pub name: String,
    /// Its mean edge over the others.
    pub edge: f64,
    /// How often it is taken by players who know every edge. It is 0 only if it is never worth taking.
    pub share: f64,
    /// The types whose edges are nowhere lower than its own, and somewhere higher.
    pub outclassed_by: Vec<String>,
    /// Its listed cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Its cost when every type's mean edge is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fair_cost: Option<f64>,
    /// Its fair cost, less the formula's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misfit: Option<f64>,
}

/// Three types, each with an edge over the next, starting with the earliest.
pub struct Circle {
    pub types: [usize; 3],
    pub weakest_edge: f64,
}

pub fn standings(roster: &Roster, edges: &Edges) -> Result<Vec<Standing>, Diagnostic> {
    let shares = maximal_equilibrium(&edges.rows, edges.noise(), &roster.cancellation);
    let shares = shares.map_err(|_| {
        Diagnostic::refused(Refusal::OverBudget, "the types' shares would pass the limit on work")
            .help("List fewer types.")
    })?;
    let types = &roster.sides[0];
    let name = |at: usize| {
        types.source_texts.get(at).cloned().unwrap_or_else(|| types.ty.show_key(&types.values[at]))
    };
    let standing = |(at, (edge, share))| Standing {
        name: name(at),
        edge,
        share,
        outclassed_by: edges.dominators(at).map(name).collect(),
        cost: None,
        fair_cost: None,
        misfit: None,
    };
    Ok(edges.means().into_iter().zip(shares).enumerate().map(standing).collect())
}

impl Edges {
    /// The types whose rows weakly dominate this one's.
    pub fn dominators(&self, position: usize) -> impl Iterator<Item = usize> {
        let exceeds = |a: usize, b: usize| {
            self.rows[a].iter().zip(&self.rows[b]).any(|(x, y)| x - y > self.noise())
        };
        (0..self.rows.len()).filter(move |&x| exceeds(x, position) && !exceeds(position, x))
    }
}

/// The strongest first.
pub fn circles(edges: &Edges) -> Vec<Circle> {
    let (rows, count, mut circles) = (&edges.rows, edges.rows.len(), Vec::new());
    for a in 0..count {
        for (b, c) in (a + 1..count).flat_map(|b| (a + 1..count).map(move |c| (b, c))) {
            let weakest_edge = rows[a][b].min(rows[b][c]).min(rows[c][a]);
            if weakest_edge > edges.noise() {
                circles.push(Circle { types: [a, b, c], weakest_edge });
            }
        }
    }
    circles.sort_by_cached_key(|circle| Reverse(edges.rank(circle.weakest_edge)));
    circles
}
