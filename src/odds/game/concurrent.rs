//! Solves a component in which the players choose at once: a concurrent stochastic game.
//!
//! Fixing one player's mixtures leaves a turn-based game, whose value is a bound from his side. The
//! matrix games at the lower bound give better mixtures for both, until the bounds meet. The value
//! can be irrational, so this serves floats only.

use super::component::{Action, Component, Mover};
use super::field::Field;
use super::iteration::{StrategyIteration, Unsolved};
use super::matrix::{self, Equilibrium};
use crate::odds::exact::prelude::Budget;

/// The gap between the bounds, relative to the largest value, that is sought and that is accepted.
const TARGET_GAP: f64 = 1e-14;
const MAX_GAP: f64 = 1e-10;
const MAX_ROUNDS: usize = 5000;

/// For each node, its equilibrium if both players move there.
type Mixtures<F> = Vec<Option<Equilibrium<F>>>;

/// Returns the mixtures of the nodes that have them, and the turn-based game that they leave, whose
/// solution is in `iteration`.
pub fn solve<F: Field>(
    game: &Component<F>,
    iteration: &mut StrategyIteration<F>,
    budget: &mut Budget,
) -> Result<(Mixtures<F>, Component<F>), Unsolved> {
    let uniform = |count: usize| vec![F::from_ratio((1, count as i128).into()); count];
    let start = |node: usize| {
        let Mover::Both { width } = game.movers[node] else { return None };
        let (height, width) = (game.actions_of(node).len() / width as usize, width as usize);
        Some(Equilibrium { value: F::ZERO, rows: uniform(height), columns: uniform(width) })
    };
    let mut mixtures: Vec<_> = (0..game.len()).map(start).collect();
    let mut is_close = false;
    for _ in 0..MAX_ROUNDS {
        iteration.solve(&fix(game, &mixtures, Mover::Min), budget)?;
        let (lower, mut has_improved) = (iteration.values.clone(), false);
        for (node, mixture) in mixtures.iter_mut().enumerate() {
            let Some(mixture) = mixture else { continue };
            let payoffs: Vec<_> = game.actions_of(node).map(|x| game.worth(x, &lower)).collect();
            let better = matrix::solve(&payoffs, mixture.columns.len(), game.noise, budget)?;
            // A mixture that is only as good might never make progress.
            if better.value.exceeds(&lower[node], game.noise) {
                (mixture.rows, has_improved) = (better.rows, true);
            }
            mixture.columns = better.columns;
        }
        iteration.solve(&fix(game, &mixtures, Mover::Max), budget)?;
        let gaps = iteration.values.iter().zip(&lower).map(|(upper, x)| upper.minus(x).to_float());
        let scale = iteration.values.iter().map(|x| x.to_float().abs()).fold(0.0, f64::max);
        let gap = gaps.fold(0.0, f64::max);
        is_close = gap <= MAX_GAP * scale + 100.0 * game.noise;
        if gap <= TARGET_GAP * scale || !has_improved {
            break;
        }
    }
    if !is_close {
        return Err(Unsolved::Unsettled(mixtures.iter().position(Option::is_some).unwrap_or(0)));
    }
    let settled = fix(game, &mixtures, Mover::Chance);
    iteration.solve(&settled, budget)?;
    Ok((mixtures, settled))
}

/// The turn-based game in which only `free` still chooses where both did.
fn fix<F: Field>(
    game: &Component<F>,
    mixtures: &[Option<Equilibrium<F>>],
    free: Mover,
) -> Component<F> {
    let (is_feedback, feedback) = (game.is_feedback.clone(), game.feedback.clone());
    let mut fixed = Component { is_feedback, feedback, noise: game.noise, ..Component::default() };
    for (node, mixture) in mixtures.iter().enumerate() {
        let actions = game.actions_of(node);
        let Some(Equilibrium { rows, columns, .. }) = mixture else {
            actions.for_each(|action| push_blend(&mut fixed, game, [(action, F::ONE)]));
            fixed.finish_node(game.movers[node]);
            continue;
        };
        let cell = |row: usize, column: usize| actions.start + row * columns.len() + column;
        let in_row = |row| (0..).zip(columns).map(move |(x, p)| (cell(row, x), p.clone()));
        let in_column = |column| (0..).zip(rows).map(move |(x, p)| (cell(x, column), p.clone()));
        match free {
            Mover::Max => (0..rows.len()).for_each(|x| push_blend(&mut fixed, game, in_row(x))),
            Mover::Min => {
                (0..columns.len()).for_each(|x| push_blend(&mut fixed, game, in_column(x)));
            }
            _ => {
                let scaled = |(row, p): (usize, &F)| {
                    in_row(row).map(|(x, q)| (x, p.times(&q))).collect::<Vec<_>>()
                };
                push_blend(&mut fixed, game, rows.iter().enumerate().flat_map(scaled));
            }
        }
        fixed.finish_node(free);
    }
    fixed
}

/// Adds the action that takes each of these with its probability.
fn push_blend<F: Field>(
    fixed: &mut Component<F>,
    game: &Component<F>,
    parts: impl IntoIterator<Item = (usize, F)>,
) {
    let mut blend = Action::<F>::default();
    for (action, share) in parts.into_iter().filter(|(_, share)| *share != F::ZERO) {
        let part = &game.actions[action];
        blend.constant.add_product(&share, &part.constant);
        blend.exit.add_product(&share, &part.exit);
        blend.leaves |= part.leaves;
        blend.leaves_to_end |= part.leaves_to_end;
        blend.leaves_to_stall |= part.leaves_to_stall;
        fixed.edges.extend(game.edges_of(action).iter().map(|(x, p)| (*x, p.times(&share))));
    }
    fixed.actions.push(Action { edges_end: fixed.edges.len() as u32, ..blend });
}
