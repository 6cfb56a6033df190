//! What each option in a situation is worth, for the reference evaluator to choose by.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Game;
use super::component::Mover;
use super::field::{Field, NOISE};
use super::offer::{Offered, Side};
use super::solver::{GameSolutions, GameSolver, GameSolvers};
use crate::eval::{Advice, EvalErrorKind, OptionAdvice, Situation, Strategy};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Cut, CutKind, Repr, Role};
use crate::odds::{Plan, SolveError};
use crate::program::{FunctionId, GoalKind, LocalId, Type, Value};
use crate::source::stack;

/// Best play in all of a plan's games. Each is solved when a roll first needs it.
pub struct BestPlay<'a> {
    plan: &'a Plan,
    solvers: RefCell<Option<GameSolvers<'a, f64>>>,
}

/// A scalar that a player can see at a decision.
pub struct VisibleValue {
    /// The calling rule that has the name, unless the deciding rule does.
    pub caller: Option<String>,
    pub name: String,
    pub fields: Vec<String>,
    pub ty: Type,
    pub value: Value,
}

/// Where a paused evaluator stands in a compiled game.
struct Place<'a> {
    situation: &'a Situation<'a>,
    /// The game's position in its plan.
    index: usize,
    game: &'a Game,
    cut: usize,
    /// The instance of each frame.
    instances: Vec<usize>,
}

impl<'a> Place<'a> {
    fn find(plan: &'a Plan, situation: &'a Situation<'a>) -> Result<Self, SolveError> {
        let index = Game::find(plan.games(), situation.game)?;
        // That may have compiled the game, which lacks some decisions if it was too deep.
        if stack::has_overflowed() {
            return Err(SolveError::Cancelled);
        }
        let (game, mut instances) = (&plan.games()[index], vec![0]);
        for call in situation.calls() {
            instances.push(game.form.callees[&(instances[instances.len() - 1], call)]);
        }
        let place = (instances[instances.len() - 1], situation.decision, situation.solved());
        let point =
            game.form.points.iter().position(|x| (x.instance, x.expr, x.is_solved) == place);
        let cut =
            point.and_then(|x| game.cuts.by_point[x]).expect("a decision that is met has a cut");
        Ok(Self { situation, index, game, cut, instances })
    }

    fn read(&self, slot: LocalId) -> Option<Value> {
        let slot = &self.game.form.slots[slot.0];
        self.situation.read(self.instances.iter().rposition(|x| *x == slot.instance)?, slot.part?)
    }
}

impl<'a> BestPlay<'a> {
    /// The evaluator must run the program that the plan was made from, or a clone of it.
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, solvers: RefCell::new(None) }
    }

    /// Carries on from what [`suspend`](Self::suspend) gave for the same plan.
    pub fn resume(plan: &'a Plan, solutions: GameSolutions) -> Self {
        Self { plan, solvers: RefCell::new(Some(GameSolvers::resume(plan.games(), solutions))) }
    }

    pub fn suspend(self) -> GameSolutions {
        self.solvers.into_inner().map(GameSolvers::suspend).unwrap_or_default()
    }

    /// Solves a game from its start. Returns the players who have a choice in some situation.
    pub fn solve_game(&self, game: FunctionId, inputs: &[Value]) -> Result<Vec<Value>, SolveError> {
        let (games, mut solvers) = (self.plan.games(), self.solvers.borrow_mut());
        let index = Game::find(games, game)?;
        let find_players = |solver: &mut GameSolver<f64>| {
            let (game, mut players) = (solver.game, BTreeSet::new());
            solver.node(0, game.key(0, |slot| inputs.get(slot.0).cloned()))?;
            for node in 0..solver.graph.len() {
                let cut = solver.situations.get(node).0;
                if let Some(Cut { kind: CutKind::Decides { .. }, .. }) =
                    game.cuts.code.cuts.get(cut)
                {
                    solver.load(node);
                    let sides = solver.offer(cut)?.sides.into_iter();
                    players.extend(sides.filter(|side| side.count > 1).map(|side| side.player));
                }
            }
            Ok(players.into_iter().map(|player| Value::Word(player as u32)).collect())
        };
        let solvers = solvers.get_or_insert_with(|| GameSolvers::new(games));
        Ok(solvers.with(index, &mut Budget::full(self.plan), find_players)?)
    }

    /// The named values that the rest of the game depends on, the deciding rule's first.
    pub fn describe(&self, situation: &Situation) -> Vec<VisibleValue> {
        let Ok(place) = Place::find(self.plan, situation) else { return Vec::new() };
        let (game, mut values) = (place.game, Vec::new());
        let names = game.point_at(place.cut).map_or(&[][..], |point| &point.names);
        let columns = &game.cuts.code.cuts[place.cut].columns;
        for (position, known) in names.iter().enumerate() {
            if names[..position].iter().any(|earlier| earlier.slot == known.slot) {
                continue;
            }
            let leaves = columns.iter().map(|column| &game.cuts.leaves[column.leaf]);
            values.extend(leaves.filter(|leaf| leaf.slot == known.slot).filter_map(|leaf| {
                Some(VisibleValue {
                    caller: known.caller.clone(),
                    name: known.name.clone(),
                    fields: game.field_names(leaf),
                    ty: leaf.ty.clone(),
                    value: leaf.read(|slot| place.read(slot))?,
                })
            }));
        }
        values
    }

    fn try_advise(&self, situation: &Situation) -> Result<Vec<Advice>, SolveError> {
        let place = Place::find(self.plan, situation)?;
        let (games, Place { index, game, cut, .. }) = (self.plan.games(), &place);
        let (index, cut, read) = (*index, *cut, |slot| place.read(slot));
        let tallies = game.cut(cut).columns.iter().filter_map(|column| {
            let Role::Tally(slope) = column.role else { return None };
            let so_far = game.cuts.leaves[column.leaf].read(read)?.as_ratio();
            Some(f64::from_ratio(slope) * f64::from_ratio(so_far))
        });
        let (key, tally) = (game.key(cut, read), tallies.sum::<f64>());
        let (mut solvers, mut budget) = (self.solvers.borrow_mut(), Budget::full(self.plan));
        let advise = |solver: &mut GameSolver<f64>| {
            let node = solver.node(cut, key)?;
            let (_, mut advice) = solver.advise(node)?;
            for worth in advice.iter_mut().flat_map(|x| &mut x.options).flat_map(|x| &mut x.worth) {
                let total = *worth + tally;
                *worth = if total.abs() <= NOISE * tally.abs() { 0.0 } else { total };
            }
            Ok(advice)
        };
        Ok(solvers.get_or_insert_with(|| GameSolvers::new(games)).with(
            index,
            &mut budget,
            advise,
        )?)
    }
}

impl Strategy for BestPlay<'_> {
    fn advise(&self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        self.try_advise(situation).map_err(|error| match error {
            SolveError::Cancelled => EvalErrorKind::Cancelled,
            _ => EvalErrorKind::OddsUnavailable {
                diagnostic: Box::new(super::error::unsolvable(&error, situation.span)),
                is_rule_fault: error.is_rule_fault(),
            },
        })
    }
}

impl<F: Field> GameSolver<'_, F> {
    pub fn options(&self, side: &Side) -> Value {
        self.decode(Repr::Interned, side.options)
    }

    /// The advice for each side of a solved decision. In secret, an option's worth is against the
    /// other's best mixture.
    pub fn advise(&mut self, node: usize) -> Result<(Offered, Vec<Advice>)> {
        let cut = self.load(node).0;
        let (offered, actions) = (self.offer(cut)?, self.graph.actions_of(node));
        let mut plays = offered.sides.map(|side| vec![0.0; side.count]);
        self.graph.for_each_play(node, |action, probability| {
            let options = offered.options_of(action - actions.start);
            (0..2).for_each(|side| plays[side][options[side]] += probability.to_float());
        });
        let mut worths = offered.sides.map(|side| vec![Some(0.0); side.count]);
        let is_chance = self.game.kind == GoalKind::Chance;
        let mut are_certain = offered.sides.map(|side| vec![is_chance; side.count]);
        for action in actions.clone() {
            let options = offered.options_of(action - actions.start);
            let mut edges = self.graph.edges_of(action);
            let is_barred =
                !is_chance && edges.any(|(target, _)| self.graph.marks[target as usize].stalls());
            let worth = self.graph.worth(action).to_float();
            for side in 0..2 {
                let (sum, share) =
                    (&mut worths[side][options[side]], plays[1 - side][options[1 - side]]);
                *sum = sum.filter(|_| !is_barred).map(|sum| sum + share * worth);
                let is_certain = &mut are_certain[side][options[side]];
                *is_certain = *is_certain && (share == 0.0 || self.graph.is_certain(action));
            }
        }
        let each = worths.iter_mut().flatten().zip(are_certain.iter().flatten());
        each.filter(|(_, is_certain)| **is_certain).for_each(|(worth, _)| *worth = Some(1.0));
        let value = self.graph.values[node].to_float();
        let magnitude = |action: usize| {
            let term = |(target, p): (u32, &F)| p.times(&self.graph.values[target as usize]);
            let terms = self.graph.edges_of(action).map(term);
            terms.chain(self.graph.rewards.get(action).cloned()).map(|x| x.to_float().abs()).sum()
        };
        let scale = actions.clone().map(magnitude).fold(0.0, f64::max);
        // Mixtures in a cycle are only bounded, and a mean may be a difference of larger terms.
        let noise = match (self.graph.movers[node], self.game.kind) {
            (Mover::Both { .. }, _) => 1e-9 * scale,
            (_, GoalKind::Chance) => 0.0,
            _ => NOISE * scale,
        };
        let sign = self.signed(F::ONE).to_float();
        let advice = |side: usize| {
            let each = worths[side].iter().zip(&plays[side]).map(|(worth, &play)| OptionAdvice {
                worth: worth.map(|x| if x.abs() <= noise { 0.0 } else { sign * x }),
                play,
                is_best: play > 0.0 || worth.is_some_and(|worth| worth.ties_with(&value, noise)),
            });
            Advice {
                has_goal: offered.sides[side].has_goal,
                kind: self.game.kind,
                options: each.collect(),
            }
        };
        Ok((offered, (0..=usize::from(offered.is_secret)).map(advice).collect()))
    }
}
