//! A solved game laid open: its value, and every decision in every situation that play can reach.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::Game;
use super::field::Field;
use super::goal::Leaf;
use super::graph::TRUNCATED;
use super::offer::Offered;
use super::solver::{GameSolver, GameSolvers};
use super::steps::{Offer, Point};
use crate::eval::Advice;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Rewrite, Role};
use crate::odds::{Plan, Precision, Probability, SolveError};
use crate::program::{FramePart, FunctionId, GoalKind, Type, Value};
use crate::source::Span;

pub struct GameAnalysis {
    pub kind: GoalKind,
    /// The goal's chance or mean.
    pub value: Probability,
    /// Whether exploding dice or the like were cut off, with under 1e-12 of the mass at a time.
    pub is_truncated: bool,
    /// Whether no situation was picked because the filter reads a tally, which is not part of one.
    pub filters_tally: bool,
}

/// A decision as reached by one chain of calls. Its situations all have the same names.
pub struct DecisionInfo {
    pub label: Arc<str>,
    pub span: Span,
    pub player_type: Type,
    pub option_type: Type,
    pub has_habit: bool,
    pub is_secret: bool,
    pub names: Vec<SituationName>,
    /// The tallies that its options' worths leave out, each with its name if it has one.
    pub tallies: Vec<Option<String>>,
}

/// A scalar that play depends on. One value may go by several names.
pub struct SituationName {
    /// The calling rule that has the name, unless the deciding rule does.
    pub caller: Option<String>,
    /// A name, then its fields. For a value that has no name, only the fields.
    pub path: Vec<String>,
    /// For a value with no name, the expression that waits for the decision, or the `for`.
    pub unnamed: Option<(FramePart, Span)>,
    pub ty: Type,
    /// The value that stands for itself and all greater ones, if any does.
    pub saturates_at: Option<i64>,
    column: usize,
}

pub struct SolvedSituation<'a> {
    pub decision: &'a Arc<DecisionInfo>,
    pub player: Value,
    /// One for each of the decision's names.
    pub values: Vec<Value>,
    /// A list.
    pub options: Value,
    pub advice: Advice,
    /// For a secret choice between opponents, the goal's value after each pair of options, with a
    /// row for each of this player's. Otherwise empty.
    pub payoffs: Vec<f64>,
    /// How often best play meets it, on average.
    pub visits: f64,
    /// Whether the decision has a filter, and that holds.
    pub is_picked: bool,
}

type Visitor<'a> = Option<&'a mut dyn FnMut(SolvedSituation)>;

/// Solves a game that the plan reaches, and shows `visit` its situations in a fixed order.
pub fn analyse_game(
    plan: &Plan,
    game: FunctionId,
    inputs: &[Value],
    precision: Precision,
    visit: Visitor,
) -> Result<GameAnalysis, SolveError> {
    let mut columns = plan.games().iter().flat_map(|x| x.cuts.code.columns());
    // A listed situation shows its dice as they fell.
    let hides_dice = visit.is_some() && columns.any(|x| matches!(x.role, Role::TopDice(_)));
    let whole = hides_dice.then(|| plan.without(&[Rewrite::TopDice]));
    let games = whole.as_ref().unwrap_or(plan).games();
    let index = Game::find(games, game)?;
    let budget = &mut Budget::full(plan);
    Ok(match precision {
        Precision::Floats => {
            GameSolvers::<f64>::new(games).with(index, budget, |x| x.analyse(inputs, visit))
        }
        Precision::Fractions => {
            GameSolvers::<RBig>::new(games).with(index, budget, |x| x.analyse(inputs, visit))
        }
    }?)
}

impl<F: Field> GameSolver<'_, F> {
    fn analyse(&mut self, inputs: &[Value], visit: Visitor) -> Result<GameAnalysis> {
        let game = self.game;
        let root = self.root(inputs)?;
        let mut value = self.signed(self.graph.values[root].clone());
        for column in &game.cut(0).columns {
            let leaf = &game.cuts.leaves[column.leaf];
            if let (Role::Tally(slope), Some(input)) = (column.role, inputs.get(leaf.slot.0)) {
                let start = input.field_at(&leaf.path);
                value.add_product(&F::from_ratio(slope), &F::from_ratio(start.as_ratio()));
            }
        }
        if let Some(visit) = visit {
            self.visit_situations(root, visit)?;
        }
        let fraction = value.to_fraction();
        let p = fraction.as_ref().map_or(value.to_float(), |x| x.to_f64().value()) + 0.0;
        Ok(GameAnalysis {
            kind: game.kind,
            value: Probability { p, fraction },
            is_truncated: self.graph.targets.contains(&TRUNCATED),
            filters_tally: game.cuts.filters_tally,
        })
    }

    fn visit_situations(&mut self, root: usize, visit: &mut dyn FnMut(SolvedSituation)) -> Result {
        let (game, visits) = (self.game, self.visits(root)?);
        let describe = |cut| game.point_at(cut).map(|point| game.describe(cut, point));
        let decisions: Vec<_> = (0..game.cut_count()).map(describe).collect();
        for (node, &visits) in visits.iter().enumerate() {
            let cut = self.situations.get(node).0;
            let Some(Some(decisions)) = decisions.get(cut) else { continue };
            self.engine.budget.progress(200)?;
            let ((offered, advice), columns) = (self.advise(node)?, &game.cut(cut).columns);
            for (position, (decision, advice)) in decisions.iter().zip(advice).enumerate() {
                let side = &offered.sides[position];
                let value = |x: &SituationName| {
                    self.decode(columns[x.column].repr, self.situations.get(node).1[x.column])
                };
                let (values, options) =
                    (decision.names.iter().map(value).collect(), self.options(side));
                let (player, is_picked) = (Value::Word(side.player as u32), offered.is_picked);
                visit(SolvedSituation {
                    decision,
                    player,
                    values,
                    options,
                    advice,
                    payoffs: self.payoffs(node, &offered, position),
                    visits,
                    is_picked,
                });
            }
        }
        Ok(())
    }

    fn payoffs(&self, node: usize, offered: &Offered, side: usize) -> Vec<f64> {
        if !offered.is_secret || offered.sides[0].has_goal == offered.sides[1].has_goal {
            return Vec::new();
        }
        let (actions, replies) = (self.graph.actions_of(node), offered.sides[1 - side].count);
        let mut payoffs = vec![0.0; actions.len()];
        for (position, action) in actions.enumerate() {
            let options = offered.options_of(position);
            payoffs[options[side] * replies + options[1 - side]] =
                self.signed(self.graph.worth(action)).to_float();
        }
        payoffs
    }
}

impl Game {
    fn describe(&self, cut: usize, point: &Point) -> Vec<Arc<DecisionInfo>> {
        let describe = |offer: &Offer| DecisionInfo {
            label: offer.label.clone(),
            span: offer.span,
            player_type: offer.player.ty.clone(),
            option_type: offer.options.ty.item().clone(),
            has_habit: offer.has_habit,
            is_secret: point.offers.len() > 1,
            names: self.names(cut, point),
            tallies: self.tallies(cut, point),
        };
        point.offers.iter().map(describe).map(Arc::new).collect()
    }

    fn tallies(&self, cut: usize, point: &Point) -> Vec<Option<String>> {
        let tallies = self.cut(cut).columns.iter().filter(|column| column.is_tally());
        let name = |leaf: &Leaf| {
            let known = point.names.iter().find(|known| known.slot == leaf.slot)?;
            let path = known.caller.iter().chain([&known.name]).cloned();
            Some(Vec::from_iter(path.chain(self.field_names(leaf))).join("."))
        };
        tallies.map(|column| name(&self.cuts.leaves[column.leaf])).collect()
    }

    /// The deciding rule's names, then its callers', then the values that have none.
    fn names(&self, cut: usize, point: &Point) -> Vec<SituationName> {
        let mut names = Vec::new();
        for (column, x) in self.cut(cut).columns.iter().enumerate().filter(|x| !x.1.is_tally()) {
            let leaf = &self.cuts.leaves[x.leaf];
            let (slot, fields) = (&self.form.slots[leaf.slot.0], self.field_names(leaf));
            let saturates_at = if let Role::Counter(limit) = x.role { Some(limit) } else { None };
            let name = |caller, path, unnamed| SituationName {
                caller,
                path,
                unnamed,
                ty: leaf.ty.clone(),
                saturates_at,
                column,
            };
            let before = names.len();
            for (rank, known) in point.names.iter().enumerate().filter(|(_, x)| x.slot == leaf.slot)
            {
                let path = [std::slice::from_ref(&known.name), &fields].concat();
                names.push((rank, name(known.caller.clone(), path, None)));
            }
            if names.len() == before {
                names.push((
                    usize::MAX,
                    name(None, fields, slot.part.map(|x| (x, slot.local.span))),
                ));
            }
        }
        names.sort_by_cached_key(|(rank, _)| *rank);
        names.into_iter().map(|(_, name)| name).collect()
    }
}
