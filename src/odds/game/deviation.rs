//! How often each situation of a decision is met if its player deviates there from best play.

use dashu_ratio::RBig;

use super::Game;
use super::field::Field;
use super::graph::Mark;
use super::solver::{GameSolver, GameSolvers};
use crate::odds::exact::prelude::*;
use crate::odds::{Plan, Precision, SolveError};
use crate::program::{FunctionId, Value};

/// A decision that is never secret, with the position of the option to take in each situation.
/// They are in the order in which [`analyse_game`](super::analyse_game) shows them.
pub struct Deviation<'a> {
    pub label: &'a str,
    pub player: i64,
    pub picks: &'a [u32],
}

/// Gives each situation's visits, unless that takes too much work. All other play stays as it was.
pub type VisitsUnder<'a> = &'a mut dyn FnMut(Deviation) -> Option<Vec<f64>>;

/// Solves a game once, and lets `work` try any number of deviations.
pub fn with_deviations<T>(
    plan: &Plan,
    game: FunctionId,
    inputs: &[Value],
    precision: Precision,
    work: impl FnOnce(VisitsUnder) -> T,
) -> Result<T, SolveError> {
    let games = plan.games();
    let index = Game::find(games, game)?;
    let budget = &mut Budget::full(plan);
    Ok(match precision {
        Precision::Floats => {
            GameSolvers::<f64>::new(games).with(index, budget, |x| x.lend(plan, inputs, work))
        }
        Precision::Fractions => {
            GameSolvers::<RBig>::new(games).with(index, budget, |x| x.lend(plan, inputs, work))
        }
    }?)
}

impl<F: Field> GameSolver<'_, F> {
    fn lend<T>(
        &mut self,
        plan: &Plan,
        inputs: &[Value],
        work: impl FnOnce(VisitsUnder) -> T,
    ) -> Result<T> {
        let root = self.root(inputs)?;
        Ok(work(&mut |deviation| {
            self.engine.budget = Budget::full(plan);
            let nodes =
                self.nodes_of(&deviation).ok().filter(|x| x.len() == deviation.picks.len())?;
            let best = self.graph.marks.clone();
            for (node, pick) in nodes.iter().zip(deviation.picks) {
                self.graph.marks[*node] = Mark::solved(*pick as usize, true);
            }
            let visits = self.visits(root);
            self.graph.marks = best;
            visits.ok().map(|visits| nodes.into_iter().map(|node| visits[node]).collect())
        }))
    }

    fn nodes_of(&mut self, deviation: &Deviation) -> Result<Vec<usize>> {
        let has_label = |cut| {
            let offers = self.game.point_at(cut).map(|point| &point.offers[..]);
            matches!(offers, Some([only]) if *only.label == *deviation.label)
        };
        let cuts: Vec<_> = (0..self.game.cut_count()).map(has_label).collect();
        let mut nodes = Vec::new();
        for node in 0..self.graph.len() {
            if cuts.get(self.situations.get(node).0) == Some(&true) {
                self.engine.budget.progress(20)?;
                let cut = self.load(node).0;
                nodes
                    .extend((self.offer(cut)?.sides[0].player == deviation.player).then_some(node));
            }
        }
        Ok(nodes)
    }
}
