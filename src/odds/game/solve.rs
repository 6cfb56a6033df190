//! Backward induction over a game's strongly connected components.

use super::component::{Action, Mover};
use super::field::{Field, NOISE};
use super::graph::Mark;
use super::iteration::{Stalling, Unsolved};
use super::solver::GameSolver;
use super::{GameError, concurrent, matrix};
use crate::odds::exact::prelude::*;
use crate::program::GoalKind;
use crate::program::scc::Tarjan;
use crate::source::GameProgress;

impl<F: Field> GameSolver<'_, F> {
    /// Solves the nodes from `first` on. They lead only to each other and to solved ones.
    pub fn solve_from(&mut self, first: usize) -> Result {
        self.iteration.stalling = match self.game.kind {
            GoalKind::Chance => Stalling::Loses,
            _ if self.has_opponent => Stalling::Suspect,
            _ => Stalling::Barred,
        };
        let (mut done, total) = (first, self.graph.len());
        let mut search = Tarjan::new(first..self.graph.len());
        while let Some(members) =
            search.next(|x| self.graph.successors(x), |work| self.engine.budget.progress(work))?
        {
            let progress = GameProgress::Solved { done, total };
            self.reporter.advance(members.len(), progress, &self.engine.budget);
            done += members.len();
            if self.graph.marks[members[0] as usize].is_solved() {
                continue;
            }
            if let [node] = *members
                && self.step_back(node as usize)?
            {
                continue;
            }
            self.extract(members)?;
            self.solve_component(members).map_err(|error| match error {
                Unsolved::Unbounded(at) => {
                    GameError::Unbounded(self.decision_at(members[at])).into()
                }
                Unsolved::Unsettled(at) => {
                    GameError::Unsettled(self.decision_at(members[at])).into()
                }
                Unsolved::Engine(error) => error,
            })?;
        }
        if self.game.kind == GoalKind::Chance && !F::IS_EXACT {
            self.graph.round_certainties(first);
        }
        Ok(())
    }

    /// The commonest case, without a copy: a chance, at a node from which play moves on and ends.
    /// Returns whether that is the case.
    #[inline]
    fn step_back(&mut self, node: usize) -> Result<bool> {
        let (mover, graph) = (self.graph.movers[node], &mut self.graph);
        let moves_on =
            |target: &u32| *target as usize != node && !graph.marks[*target as usize].stalls();
        let is_plain = self.game.kind == GoalKind::Chance && !matches!(mover, Mover::Both { .. });
        if !is_plain || !graph.successors(node).iter().all(moves_on) {
            return Ok(false);
        }
        let worths = &mut self.iteration.values;
        worths.clear();
        worths.extend(graph.actions_of(node).map(|action| graph.worth(action)));
        let better = |x: &&F, y: &&F| if mover == Mover::Max { y > x } else { y < x };
        let best = worths.iter().fold(&worths[0], |x, y| if better(&x, &y) { y } else { x });
        let choice = worths.iter().position(|worth| worth.ties_with(best, 0.0)).unwrap_or(0);
        (graph.values[node], graph.marks[node]) =
            (worths[choice].clone(), Mark::solved(choice, true));
        self.engine.budget.spend(2 * graph.successors(node).len(), best.cost())?;
        Ok(true)
    }

    /// Copies a component out of the graph, and folds the values beyond it into its constants.
    #[inline]
    fn extract(&mut self, members: &[u32]) -> Result {
        let (graph, component) = (&mut self.graph, &mut self.component);
        members
            .iter()
            .enumerate()
            .for_each(|(at, x)| graph.marks[*x as usize] = Mark::unsolved(at));
        component.reset(members.len());
        let (mut cancelled, mut work) = (0.0_f64, 0);
        for (index, &node) in members.iter().enumerate() {
            for action in graph.actions_of(node as usize) {
                let mut folded = Action::<F>::default();
                let reward = graph.rewards.get(action).map_or(0.0, |reward| {
                    folded.constant = reward.clone();
                    reward.to_float().abs()
                });
                let (mut magnitude, inner_before) = (reward, component.edges.len());
                for (target, probability) in graph.edges_of(action) {
                    let (mark, value) =
                        (graph.marks[target as usize], &graph.values[target as usize]);
                    if !mark.is_solved() {
                        component.is_feedback[mark.index()] |= mark.index() >= index;
                        component.edges.push((mark.index() as u32, probability.clone()));
                        continue;
                    }
                    folded.constant.add_product(probability, value);
                    folded.exit.add(probability);
                    magnitude += (probability.to_float() * value.to_float()).abs();
                    folded.leaves_to_stall |= mark.stalls();
                    folded.leaves_to_end |= !mark.stalls();
                    work += 2 * value.cost();
                }
                let inner = if component.edges.len() > inner_before { reward } else { 0.0 };
                cancelled = cancelled.max(inner + magnitude - folded.constant.to_float().abs());
                folded.constant = folded.constant.without_noise(magnitude);
                folded.leaves = folded.leaves_to_end || folded.leaves_to_stall;
                folded.edges_end = component.edges.len() as u32;
                component.actions.push(folded);
            }
            component.finish_node(graph.movers[node as usize]);
        }
        component.noise = if self.game.kind == GoalKind::Chance { 0.0 } else { NOISE * cancelled };
        component.feedback.extend((0..).zip(&component.is_feedback).filter(|x| *x.1).map(|x| x.0));
        // Eliminating in reverse order of discovery reduces fill-in.
        component.feedback.sort_unstable_by_key(|&index| !members[index as usize]);
        self.engine.budget.spend(work + 4 * component.edges.len() + 10 * members.len(), 1)
    }

    #[inline]
    fn solve_component(&mut self, members: &[u32]) -> Result<(), Unsolved> {
        let (component, budget) = (&self.component, &mut self.engine.budget);
        let secret = component.movers.iter().position(|x| matches!(x, Mover::Both { .. }));
        let mut settled = None;
        match secret {
            None => self.iteration.solve(component, budget)?,
            Some(_) if component.edges.is_empty() => return self.solve_matrix(members[0]),
            Some(at) if F::IS_EXACT => {
                return Err(EngineError::from(GameError::Irrational(
                    self.decision_at(members[at]),
                ))
                .into());
            }
            Some(_) => {
                let (mixtures, rest) = concurrent::solve(component, &mut self.iteration, budget)?;
                let mixtures = members.iter().zip(mixtures).filter_map(|(x, y)| Some((*x, y?)));
                self.graph.mixtures.extend(mixtures);
                settled = Some(rest);
            }
        }
        let (solved, iteration) = (settled.as_ref().unwrap_or(component), &self.iteration);
        for (index, &node) in members.iter().enumerate() {
            let choice = iteration.policy[index] - solved.actions_of(index).start;
            self.graph.marks[node as usize] = Mark::solved(choice, iteration.ends[index]);
            self.graph.values[node as usize] = iteration.values[index].clone();
        }
        Ok(())
    }

    /// Solves secret choices that play cannot come back to.
    fn solve_matrix(&mut self, node: u32) -> Result<(), Unsolved> {
        let (component, graph) = (&self.component, &mut self.graph);
        let Mover::Both { width } = component.movers[0] else { return Ok(()) };
        if self.game.kind != GoalKind::Chance && component.actions.iter().any(|x| x.leaves_to_stall)
        {
            return Err(Unsolved::Unbounded(0));
        }
        let payoffs: Vec<_> = component.actions.iter().map(|x| x.constant.clone()).collect();
        let mixture =
            matrix::solve(&payoffs, width as usize, component.noise, &mut self.engine.budget)?;
        graph.values[node as usize] = mixture.value.clone();
        graph.mixtures.insert(node, mixture);
        let (first, mut ends) = (graph.actions_of(node as usize).start, false);
        graph.for_each_play(node as usize, |x, _| {
            ends |= component.actions[x - first].leaves_to_end
        });
        graph.marks[node as usize] = Mark::solved(0, ends);
        Ok(())
    }
}
