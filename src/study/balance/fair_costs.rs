//! Finds how many of each type the points must buy for every mean edge to be 0.
//!
//! A mean edge is multilinear between whole numbers, rises with the type's own number and falls with
//! the others'. The search is a damped Newton's method, whose Jacobian comes from the fights that it
//! has solved already. Where that stalls, as it does among hopeless matchups, a nonlinear
//! Gauss-Seidel sweep balances each type in turn by bisection. A type that meets a bound waits there.

use super::Roster;
use super::fights::{Fights, Matchup};
use super::price_list::{PriceList, format_amount};
use crate::source::Diagnostic;
use crate::source::english::quoted_list;

/// A mean edge this small, relative to the largest success, is 0.
const TOLERANCE: f64 = 1e-12;
const MAX_STEPS: usize = 500;
/// The most that one Newton step changes a number, as a share of it. Large fights are costly.
const MAX_CHANGE: f64 = 0.4;
/// A Newton step must leave no more than this share of the residual.
const MIN_PROGRESS: f64 = 0.95;

struct Search<'s, 'a, 'd> {
    roster: &'s Roster,
    list: &'s PriceList,
    fights: &'s mut Fights<'a, 'd>,
    low: f64,
    high: f64,
}

struct Point {
    numbers: Vec<f64>,
    means: Vec<f64>,
    tolerance: f64,
}

/// What more figures do for a type, between two numbers.
struct Response {
    numbers: [f64; 2],
    helps: bool,
    hurts: bool,
}

pub fn fair_numbers(
    roster: &Roster,
    list: &PriceList,
    fights: &mut Fights,
) -> Result<Vec<f64>, Diagnostic> {
    let (low, high) = list.range().into_inner();
    let mut search = Search { roster, list, fights, low, high };
    let mut point = search.evaluate(list.numbers_at(&list.costs))?;
    for at in 0..roster.len() {
        let response = search.response(&point, at)?;
        if response.hurts {
            return Err(search.no_better_error(at, &response));
        }
    }
    for _ in 0..MAX_STEPS {
        if search.movable(&point).all(|at| point.means[at].abs() <= point.tolerance) {
            search.check_solution(&point)?;
            return Ok(point.numbers);
        }
        point = match search.newton_step(&point)? {
            Some(next) => next,
            None => search.sweep(point)?,
        };
    }
    Err(Diagnostic::error("no-fair-cost", "the search for fair costs does not settle")
        .note("More figures seem to help a side in some fights, and to hinder it in others.")
        .help("Try fewer types at a time, or other points."))
}

impl Search<'_, '_, '_> {
    fn evaluate(&mut self, numbers: Vec<f64>) -> Result<Point, Diagnostic> {
        let edges = self.fights.edges(&numbers)?;
        Ok(Point { numbers, means: edges.means(), tolerance: TOLERANCE * edges.scale })
    }

    /// Whether the type would need a number past its bounds.
    fn is_stuck(&self, point: &Point, at: usize) -> bool {
        let (number, mean) = (point.numbers[at], point.means[at]);
        number >= self.high && mean < -point.tolerance
            || number <= self.low && mean > point.tolerance
    }

    fn unpinned(&self) -> impl Iterator<Item = usize> + use<> {
        let pin = self.list.pin;
        (0..self.roster.len()).filter(move |at| *at != pin)
    }

    fn movable(&self, point: &Point) -> impl Iterator<Item = usize> {
        self.unpinned().filter(move |at| !self.is_stuck(point, *at))
    }

    fn residual(&self, point: &Point) -> f64 {
        self.movable(point).map(|at| point.means[at].abs()).sum()
    }

    /// The whole numbers on either side of one, within the bounds.
    fn cell(&self, number: f64) -> [f64; 2] {
        let below = number.floor().min(self.high - 1.0).max(self.low);
        [below, (below + 1.0).min(self.high)]
    }

    /// A type's matchups against each other, if it fielded `number`.
    fn matchups(numbers: &[f64], at: usize, number: f64) -> impl Iterator<Item = Matchup> {
        let others = (0..numbers.len()).filter(move |other| *other != at);
        others.map(move |other| Matchup { types: [at, other], numbers: [number, numbers[other]] })
    }

    fn newton_step(&mut self, point: &Point) -> Result<Option<Point>, Diagnostic> {
        let (numbers, others) = (&point.numbers, point.numbers.len() - 1);
        let movable: Vec<_> = self.movable(point).collect();
        let ends = movable.iter().flat_map(|&at| self.cell(numbers[at]).map(|end| (at, end)));
        let matchups: Vec<_> =
            ends.flat_map(|(at, end)| Self::matchups(numbers, at, end)).collect();
        let successes = self.fights.successes(&matchups)?;

        // For each type that gains by its number, the slope of every mean edge.
        let mut slopes = Vec::new();
        for (&at, successes) in movable.iter().zip(successes.chunks(2 * others)) {
            let (below, above) = successes.split_at(others);
            let loss = |(x, y): (&[f64; 2], &[f64; 2])| (x[0] - x[1] - y[0] + y[1]) / others as f64;
            let mut column: Vec<_> = below.iter().zip(above).map(loss).collect();
            column.insert(at, -column.iter().sum::<f64>());
            slopes.extend((column[at] > point.tolerance).then_some((at, column)));
        }
        let equation = |&(row, _): &(usize, _)| {
            slopes.iter().map(|(_, column)| column[row]).chain([-point.means[row]]).collect()
        };
        let Some(changes) = solve_linear(slopes.iter().map(equation).collect()) else {
            return Ok(None);
        };
        for damping in [1.0, 0.5, 0.25] {
            let mut next = numbers.clone();
            for (&(at, _), change) in slopes.iter().zip(&changes) {
                let most = (MAX_CHANGE * next[at]).max(1.0);
                next[at] =
                    (next[at] + damping * change.clamp(-most, most)).clamp(self.low, self.high);
            }
            let next = self.evaluate(next)?;
            if self.residual(&next) < MIN_PROGRESS * self.residual(point) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    fn sweep(&mut self, point: Point) -> Result<Point, Diagnostic> {
        let Point { mut numbers, tolerance, .. } = point;
        for at in self.unpinned() {
            numbers[at] = self.balance_one(&numbers, at, tolerance)?;
        }
        self.evaluate(numbers)
    }

    /// The number at which one type's mean edge is 0, or else the bound that is in the way.
    fn balance_one(
        &mut self,
        numbers: &[f64],
        at: usize,
        tolerance: f64,
    ) -> Result<f64, Diagnostic> {
        let (low, high) = (self.low, self.high);
        let mut probe = |number: f64| {
            let matchups: Vec<_> = Self::matchups(numbers, at, number).collect();
            let total: f64 = self.fights.successes(&matchups)?.iter().map(|x| x[0] - x[1]).sum();
            Ok::<_, Diagnostic>((number, total / matchups.len() as f64))
        };
        let mut near = probe(numbers[at])?;
        if near.1.abs() <= tolerance / 2.0 {
            return Ok(near.0);
        }
        let (direction, mut stride) = (-near.1.signum(), 1.0);
        let is_past = |(_, mean): (f64, f64)| mean * direction >= 0.0;
        let mut far = loop {
            let whole = if direction > 0.0 { near.0.floor() } else { near.0.ceil() };
            let next = probe((whole + direction * stride).clamp(low, high))?;
            if is_past(next) {
                break next;
            } else if next.0 == near.0 {
                return Ok(near.0);
            }
            (near, stride) = (next, 2.0 * stride);
        };
        loop {
            let middle = near.0.midpoint(far.0).round();
            if (middle - near.0) * (far.0 - middle) <= 0.0 {
                let root = near.0 + (far.0 - near.0) * near.1 / (near.1 - far.1);
                return Ok(root.clamp(low, high));
            }
            let middle = probe(middle)?;
            *(if is_past(middle) { &mut far } else { &mut near }) = middle;
        }
    }

    /// Looks further than one figure if that does not help, since figures may count in ranks.
    fn response(&mut self, point: &Point, at: usize) -> Result<Response, Diagnostic> {
        let [below, above] = self.cell(point.numbers[at]);
        let near = self.response_between(point, at, [below, above])?;
        if near.helps {
            return Ok(near);
        }
        let reach = (above / 4.0).ceil().max(4.0);
        let wider = [(below - reach).max(self.low), (above + reach).min(self.high)];
        self.response_between(point, at, wider)
    }

    fn response_between(
        &mut self,
        point: &Point,
        at: usize,
        numbers: [f64; 2],
    ) -> Result<Response, Diagnostic> {
        let matchups = numbers.into_iter().flat_map(|x| Self::matchups(&point.numbers, at, x));
        let successes = self.fights.successes(&matchups.collect::<Vec<_>>())?;
        let (fewer, more) = successes.split_at(successes.len() / 2);
        let gain: f64 = fewer.iter().zip(more).map(|(x, y)| y[0] - y[1] - x[0] + x[1]).sum();
        let noise = point.tolerance * successes.len() as f64;
        // A hopeless side gains too little to show in an edge, but its own tiny chance shows it.
        let rises = |from: f64, to: f64| to - from > 1e-3 * from.abs() && from > 0.0;
        let creeps = fewer.iter().zip(more).any(|(x, y)| rises(x[0], y[0]) || rises(y[1], x[1]));
        Ok(Response {
            numbers,
            helps: gain > noise || gain >= -noise && creeps,
            hurts: gain < -noise,
        })
    }

    /// Rejects a type that waits at a bound, or whose cost makes no difference.
    fn check_solution(&mut self, point: &Point) -> Result<(), Diagnostic> {
        let is_stuck = |at: &usize| self.is_stuck(point, *at) || point.numbers[*at] == 0.0;
        let (mut stuck, settled): (Vec<_>, Vec<_>) = self.unpinned().partition(is_stuck);
        stuck.sort_by(|a, b| point.means[*b].abs().total_cmp(&point.means[*a].abs()));
        let suspects = if stuck.is_empty() { &settled[..] } else { &stuck[..1] };
        let has_room = self.low < self.high;
        for &at in suspects.iter().filter(|_| has_room) {
            let response = self.response(point, at)?;
            if !response.helps {
                return Err(self.no_better_error(at, &response));
            }
        }
        let Some(&worst) = stuck.first() else { return Ok(()) };
        let (number, needs_more) = (point.numbers[worst], point.means[worst] < 0.0);
        let (types, state) = (&self.roster.sides[0], if needs_more { "weak" } else { "strong" });
        let alike = stuck.iter().filter(|at| point.numbers[**at] == number);
        let names = quoted_list(alike.map(|at| types.label(*at)), "and");
        let message = format!("no cost can balance {names}: too {state} even with {number} a side");
        let (pin, cost) =
            (types.label(self.list.pin), format_amount(self.list.costs[self.list.pin]));
        let error = self.list.out_of_bounds(message, needs_more);
        Err(error.note(format!("Costs are measured against `{pin}`, which stays at {cost}.")))
    }

    fn no_better_error(&self, at: usize, response: &Response) -> Diagnostic {
        let (name, [fewer, more]) = (self.roster.sides[0].label(at), response.numbers);
        let (vocabulary, side) = (self.roster.shape.vocabulary, &self.roster.sides[0].name);
        let [first, second] = self.list.inputs.each_ref().map(|input| &input.name);
        let (of, numbers, points) = (vocabulary.of, vocabulary.numbers, vocabulary.points);
        let (how, help) = match response.hurts {
            true => (
                "worse",
                format!(
                    "Check that `{of}` is the success of `{side}`, and that `{numbers}` names its number first."
                ),
            ),
            false => (
                "no better",
                format!(
                    "Check that the fight uses `{first}` and `{second}`. If only so many can fight, spend fewer `{points}`; if it can never win, leave it out."
                ),
            ),
        };
        Diagnostic::error("no-fair-cost", format!("`{name}` does no better for being cheaper"))
            .note(format!(
                "It does {how} with {more} a side than with {fewer}, so no cost is fair."
            ))
            .help(help)
    }
}

/// Gauss-Jordan elimination with partial pivoting. Each row ends in its right-hand side.
fn solve_linear(mut rows: Vec<Vec<f64>>) -> Option<Vec<f64>> {
    let count = rows.len();
    for column in 0..count {
        let size = |row: &usize| rows[*row][column].abs();
        let largest = (column..count).max_by(|x, y| size(x).total_cmp(&size(y)))?;
        rows.swap(column, largest);
        let pivot: Vec<_> = rows[column].iter().map(|x| x / rows[column][column]).collect();
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(cell, x)| *cell -= factor * x);
        }
        rows[column] = pivot;
    }
    rows.iter().map(|row| Some(row[count]).filter(|x| x.is_finite())).collect()
}
