//! Strategy iteration on one component of a turn-based stochastic game.
//!
//! Where play is sure to leave the component the Bellman equations have one solution, and both
//! players improve at once (Newton's method), which takes a few rounds but can cycle. Otherwise, or
//! then, the maximiser improves against the minimiser's best response (Hoffman and Karp). Every
//! round is an exact linear solve, so no rule for stopping can stop too soon.

use super::component::{Component, Mover};
use super::evaluation::PolicyEvaluator;
use super::field::Field;
use crate::odds::exact::prelude::*;

const MAX_NEWTON_ROUNDS: usize = 30;
/// Breaking ties may change a value by this much, relatively. A slow leak can magnify a near tie.
const MAX_TIE_LOSS: f64 = 1e-10;

/// What play that never ends is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stalling {
    /// Nothing: the goal is a chance.
    Loses,
    /// It is not considered: the goal is a lone player's mean.
    Barred,
    /// Nobody may gain by it: the goal is a mean between opponents.
    Suspect,
}

#[derive(Debug)]
pub enum Unsolved {
    /// The mover at this node gains by never ending.
    Unbounded(usize),
    /// The bounds from the two sides did not meet.
    Unsettled(usize),
    Engine(EngineError),
}

impl From<EngineError> for Unsolved {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

/// Its buffers are reused from one component to the next.
pub struct StrategyIteration<F> {
    pub stalling: Stalling,
    /// The chosen action of each node.
    pub policy: Vec<usize>,
    pub values: Vec<F>,
    /// Whether play can end from each node; for a mean, whether it surely does.
    pub ends: Vec<bool>,
    worths: Vec<F>,
    /// For a mean, the actions after which play may be unable to end. Empty if there are none.
    barred: Vec<bool>,
    evaluator: PolicyEvaluator<F>,
}

impl<F: Field> StrategyIteration<F> {
    pub fn new(stalling: Stalling) -> Self {
        let (policy, values, ends, worths, barred, evaluator) = Default::default();
        Self { stalling, policy, values, ends, worths, barred, evaluator }
    }

    pub fn solve(&mut self, game: &Component<F>, budget: &mut Budget) -> Result<(), Unsolved> {
        self.policy.clear();
        self.policy.extend(game.action_starts[..game.len()].iter().map(|&first| first as usize));
        refill(&mut self.values, game.len(), F::ZERO);
        refill(&mut self.ends, game.len(), true);
        self.worths.resize(game.actions.len(), F::ZERO);
        self.barred.clear();

        let is_sure_to_end = !game.actions.iter().any(|action| action.leaves_to_stall)
            && (game.edges.is_empty() || game.is_stopping());
        if !is_sure_to_end {
            budget.spend(game.edges.len() + game.actions.len(), 100)?;
            self.start_properly(game);
        }
        if !is_sure_to_end || !self.improve_together(game, budget)? {
            self.improve_in_turn(game, budget)?;
        }
        self.break_ties(game, is_sure_to_end, budget)?;
        match self.stalling {
            Stalling::Suspect if !is_sure_to_end => self.check_stalling(game),
            _ => Ok(()),
        }
    }

    /// Newton's method, with Gauss-Seidel sweeps. Returns whether it reached the fixed point.
    fn improve_together(
        &mut self,
        game: &Component<F>,
        budget: &mut Budget,
    ) -> Result<bool, Unsolved> {
        if F::IS_EXACT && !game.edges.is_empty() {
            // The policy that floats find is nearly always optimal, so fractions only confirm it.
            let mut floats = StrategyIteration::new(self.stalling);
            floats.solve(&game.to_floats(), budget)?;
            self.policy = floats.policy;
        } else {
            self.sweep(game, budget)?;
        }
        for _ in 0..MAX_NEWTON_ROUNDS {
            if game.edges.is_empty() {
                return Ok(true);
            }
            self.evaluator.solve_feedback(game, &self.policy, &mut self.values, budget)?;
            if !self.sweep(game, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Improves every node in turn, from the feedback nodes' values. Returns whether any changed.
    fn sweep(&mut self, game: &Component<F>, budget: &mut Budget) -> Result<bool, Unsolved> {
        let mut has_changed = false;
        for node in 0..game.len() {
            has_changed |= self.improve_node(game, node);
            self.values[node] = self.worths[self.policy[node]].clone();
        }
        budget.spend(game.edges.len() + 2 * game.actions.len(), self.values[0].cost())?;
        Ok(has_changed)
    }

    /// Takes the best action if it is strictly better. Returns whether it was.
    #[inline]
    fn improve_node(&mut self, game: &Component<F>, node: usize) -> bool {
        let (before, is_max) = (self.policy[node], game.movers[node] == Mover::Max);
        let mut best = before;
        game.actions_of(node).for_each(|x| self.worths[x] = game.worth(x, &self.values));
        for action in game.actions_of(node).filter(|&action| !self.is_barred(action)) {
            let (greater, lesser) = if is_max { (action, best) } else { (best, action) };
            if self.worths[greater].exceeds(&self.worths[lesser], game.noise) {
                best = action;
            }
        }
        self.policy[node] = best;
        best != before
    }

    #[inline]
    fn is_barred(&self, action: usize) -> bool {
        self.barred.get(action) == Some(&true)
    }

    /// For a mean, bars the actions that risk a stall, and starts from a policy that surely ends.
    fn start_properly(&mut self, game: &Component<F>) {
        if self.stalling == Stalling::Loses {
            return;
        }
        self.barred.extend(game.actions.iter().map(|action| action.leaves_to_stall));
        let leaves = |action: usize| game.actions[action].leaves;
        let hopeful = loop {
            let ways = game.attractor(|_, action| !self.barred[action], leaves, |_| false);
            let mut has_changed = false;
            for (action, barred) in self.barred.iter_mut().enumerate().filter(|(_, x)| !**x) {
                *barred = game.edges_of(action).iter().any(|(x, _)| ways[*x as usize].is_none());
                has_changed |= *barred;
            }
            if !has_changed {
                break ways;
            }
        };
        // Where the maximiser can force an end he does, or the minimiser might stall at his expense.
        let is_min = |node: usize| game.movers[node] == Mover::Min;
        let forced = game.attractor(|_, action| !self.barred[action], leaves, is_min);
        for node in 0..game.len() {
            self.ends[node] = hopeful[node].is_some();
            self.policy[node] = forced[node].or(hopeful[node]).unwrap_or(self.policy[node]);
        }
    }

    /// Hoffman and Karp's iteration.
    fn improve_in_turn(
        &mut self,
        game: &Component<F>,
        budget: &mut Budget,
    ) -> Result<(), Unsolved> {
        let has_min = game.movers.contains(&Mover::Min);
        loop {
            if has_min {
                budget.spend(game.edges.len() + game.actions.len(), 50)?;
                self.start_response(game);
            }
            self.evaluate(game, budget)?;
            while self.improve(game, Mover::Min) {
                self.evaluate(game, budget)?;
            }
            if !self.improve(game, Mover::Max) {
                return Ok(());
            }
        }
    }

    /// Gives the minimiser a policy from which strict improvement reaches his best response: for a
    /// chance, one that holds it at 0 wherever he can; for a mean, one that ends.
    fn start_response(&mut self, game: &Component<F>) {
        let is_min = |node: usize| game.movers[node] == Mover::Min;
        let is_open =
            |node, action| !self.is_barred(action) && (is_min(node) || self.policy[node] == action);
        let responses: Vec<_> = if self.stalling == Stalling::Loses {
            let scores = |action: usize| game.actions[action].constant != F::ZERO;
            let exposed = game.attractor(is_open, scores, is_min);
            let is_safe = |&action: &usize| {
                let mut targets = game.edges_of(action).iter();
                !scores(action) && targets.all(|(target, _)| exposed[*target as usize].is_none())
            };
            (0..game.len()).map(|node| game.actions_of(node).find(is_safe)).collect()
        } else {
            let leaves = |action: usize| game.actions[action].leaves;
            let kept =
                game.attractor(|node, action| self.policy[node] == action, leaves, |_| false);
            let is_allowed = |node: usize, x| kept[node].map_or(is_open(node, x), |own| own == x);
            game.attractor(is_allowed, leaves, |_| false)
        };
        for (node, response) in responses.into_iter().enumerate().filter(|(x, _)| is_min(*x)) {
            self.policy[node] = response.unwrap_or(self.policy[node]);
        }
    }

    fn improve(&mut self, game: &Component<F>, mover: Mover) -> bool {
        let mut has_changed = false;
        for node in 0..game.len() {
            if game.movers[node] == mover && self.ends[node] {
                has_changed |= self.improve_node(game, node);
            }
        }
        has_changed
    }

    /// Sets every value from the policy. Strict improvement closes a class only if it gains by it.
    fn evaluate(&mut self, game: &Component<F>, budget: &mut Budget) -> Result<(), Unsolved> {
        let closed = self.evaluator.solve_feedback(game, &self.policy, &mut self.values, budget)?;
        if closed.is_some() && self.stalling != Stalling::Loses {
            let leaves = |action: usize| game.actions[action].leaves;
            let ways =
                game.attractor(|node, action| self.policy[node] == action, leaves, |_| false);
            let mut stuck = (0..game.len()).filter(|&x| self.ends[x] && ways[x].is_none());
            if let Some(node) = stuck.find(|&node| game.movers[node] != Mover::Chance) {
                return Err(Unsolved::Unbounded(node));
            }
        }
        for node in (0..game.len()).filter(|&node| !game.is_feedback[node]) {
            self.values[node] = game.worth(self.policy[node], &self.values);
        }
        Ok(budget.spend(2 * game.edges.len() + game.actions.len(), self.values[0].cost())?)
    }

    fn is_tied(&self, game: &Component<F>, best: usize, action: usize) -> bool {
        action == best
            || !self.is_barred(action)
                && self.worths[action].ties_with(&self.worths[best], game.noise)
    }

    /// Takes the first of equal actions or, where that would stall, the first that nears the end.
    fn break_ties(
        &mut self,
        game: &Component<F>,
        is_sure_to_end: bool,
        budget: &mut Budget,
    ) -> Result<(), Unsolved> {
        let first = |node: usize| {
            let best = self.policy[node];
            game.actions_of(node).find(|&action| self.is_tied(game, best, action)).unwrap_or(best)
        };
        if is_sure_to_end && (0..game.len()).all(|node| first(node) == self.policy[node]) {
            return Ok(());
        }
        let mut policy: Vec<_> = (0..game.len()).map(first).collect();
        if !is_sure_to_end {
            if self.stalling == Stalling::Loses && game.movers.contains(&Mover::Min) {
                self.force_progress(game, &mut policy);
            }
            let ends = |action: usize| game.actions[action].leaves_to_end;
            let kept = game.attractor(|node, action| policy[node] == action, ends, |_| false);
            let is_allowed = |node: usize, action| {
                kept[node]
                    .map_or_else(|| self.is_tied(game, self.policy[node], action), |x| x == action)
            };
            for (node, way) in game.attractor(is_allowed, ends, |_| false).into_iter().enumerate() {
                self.ends[node] &= way.is_some();
                policy[node] = way.unwrap_or(policy[node]);
            }
        }
        if policy == self.policy {
            return Ok(());
        }
        let optimum = (std::mem::replace(&mut self.policy, policy), self.values.clone());
        self.evaluate(game, budget)?;
        let has_moved = |(x, y): (&F, &F)| {
            let (x, y) = (x.to_float(), y.to_float());
            (x - y).abs() > MAX_TIE_LOSS * x.abs() + 100.0 * game.noise
        };
        if optimum.1.iter().zip(&self.values).any(has_moved) {
            (self.policy, self.values) = optimum;
        }
        Ok(())
    }

    /// Changes the maximiser's ties wherever they would let the minimiser stall, and so win.
    fn force_progress(&self, game: &Component<F>, policy: &mut [usize]) {
        let is_min = |node: usize| game.movers[node] == Mover::Min;
        let is_tied = |node: usize, action| self.is_tied(game, self.policy[node], action);
        let scores = |action: usize| game.actions[action].constant != F::ZERO;
        let is_first = |node, action| {
            if is_min(node) { is_tied(node, action) } else { policy[node] == action }
        };
        let kept = game.attractor(is_first, scores, is_min);
        let is_allowed = |node: usize, action| match kept[node] {
            Some(_) => is_first(node, action),
            None => is_tied(node, action),
        };
        let ways = game.attractor(is_allowed, scores, is_min);
        for (node, way) in ways.into_iter().enumerate().filter(|(node, _)| !is_min(*node)) {
            policy[node] = way.unwrap_or(policy[node]);
        }
    }

    /// Fails if a player who stands to lose by ending can stall at no cost, or if play can stall
    /// whatever either does, so that one would have to prefer it.
    fn check_stalling(&self, game: &Component<F>) -> Result<(), Unsolved> {
        let is_tied = |node: usize, action| self.is_tied(game, self.policy[node], action);
        for mover in [Mover::Max, Mover::Min] {
            let is_own = |node: usize| game.movers[node] == mover;
            let ways = game.attractor(is_tied, |action| game.actions[action].leaves, is_own);
            let loses = |value: &F| match mover {
                Mover::Max => F::ZERO.exceeds(value, game.noise),
                _ => value.exceeds(&F::ZERO, game.noise),
            };
            let can_stall = |node: usize| {
                ways[node].is_none() && loses(&self.values[node])
                    || game.actions_of(node).any(|action| self.is_barred(action))
            };
            if let Some(node) = (0..game.len()).find(|&node| is_own(node) && can_stall(node)) {
                return Err(Unsolved::Unbounded(node));
            }
        }
        Ok(())
    }
}

#[inline]
fn refill<T: Clone>(buffer: &mut Vec<T>, length: usize, item: T) {
    buffer.clear();
    buffer.resize(length, item);
}
