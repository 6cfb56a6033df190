//! Best play: solve, then substitute.
//!
//! A game is put in normal form ([`normalise`] and [`policies`], giving [`steps`]), cut at its
//! decisions ([`cutting`]) and compiled for its goal ([`goal`]). Its [`solver`] then [`explore`]s its
//! [`situations`], and what each [`offer`]s, into one [`graph`]. That is solved by strongly connected
//! [`component`], last first ([`solve`]): by strategy [`iteration`] and [`evaluation`], or with secret
//! choices as a [`matrix`] or a [`concurrent`] game, in either [`field`] of numbers.
//!
//! A solved game gives [`advice`] to a roll, its [`outcome`], and an [`analysis`] or a [`deviation`]
//! to a report. Every other figure comes from the ordinary engines, with a lookup in place of each
//! decision ([`substitute`]). [`symmetric`] solves the matrix games of `balance`.

mod advice;
mod analysis;
mod component;
mod concurrent;
mod cutting;
mod deviation;
mod error;
mod evaluation;
mod explore;
mod field;
mod goal;
mod graph;
mod iteration;
mod matrix;
mod normalise;
mod offer;
mod outcome;
mod policies;
mod progress;
mod situations;
mod solve;
mod solver;
mod steps;
mod substitute;
mod symmetric;

pub use advice::{BestPlay, VisibleValue};
pub use analysis::{DecisionInfo, GameAnalysis, SituationName, SolvedSituation, analyse_game};
pub use deviation::{Deviation, VisitsUnder, with_deviations};
pub use error::GameError;
pub use field::Field;
pub use solver::{GameSolutions, GameSolvers};
pub use substitute::{Substituted, substitute};
pub use symmetric::maximal_equilibrium;

use super::SolveError;
use super::plan::{Cut, GameCall};
use crate::program::{Function, FunctionId, GoalKind, LocalId, Type, Value};
use crate::source::Span;
use goal::{GoalCuts, Leaf};
use steps::{NormalForm, Point};

/// A game compiled for any inputs.
pub struct Game {
    function: FunctionId,
    kind: GoalKind,
    /// Of its `wants` line.
    span: Span,
    form: NormalForm,
    cuts: GoalCuts,
}

impl Game {
    fn new(id: FunctionId, function: &Function, form: NormalForm, cuts: GoalCuts) -> Self {
        let goal = function.goal.as_ref().expect("a game has a goal");
        Self { function: id, kind: goal.kind, span: goal.span, form, cuts }
    }

    #[cfg(test)]
    pub fn listing(&self) -> String {
        let roles: Vec<_> = self.cuts.code.columns().map(|column| column.role).collect();
        let (code, keeps_result) = (&self.cuts.code.bytecode, self.cuts.keeps_result);
        format!("{:?}", (roles, keeps_result, &code.instructions, &code.sites, &code.kernels))
    }

    /// Its position among a plan's games. Only one with too many calls to compile is missing.
    fn find(games: &[Self], function: FunctionId) -> Result<usize, SolveError> {
        games.iter().position(|game| game.function == function).ok_or(SolveError::OverBudget)
    }

    fn cut(&self, cut: usize) -> &Cut {
        &self.cuts.code.cuts[cut]
    }

    fn cut_count(&self) -> usize {
        self.cuts.code.cuts.len()
    }

    /// The decision that a cut stops at.
    fn point_at(&self, cut: usize) -> Option<&Point> {
        Some(&self.form.points[self.cuts.by_point.iter().position(|x| *x == Some(cut))?])
    }

    /// A situation's values. A slot that `read` lacks is dead on this path, so any value will do.
    fn key(&self, cut: usize, read: impl Fn(LocalId) -> Option<Value>) -> Vec<Value> {
        let value = |leaf: &Leaf| leaf.read(&read).unwrap_or_else(|| leaf.ty.placeholder());
        self.cut(cut).key_columns().map(|column| value(&self.cuts.leaves[column.leaf])).collect()
    }

    /// The names of the fields that lead to a leaf.
    fn field_names(&self, leaf: &Leaf) -> Vec<String> {
        let mut ty = &self.form.slots[leaf.slot.0].local.ty;
        let name = |position: &usize| {
            let Type::Record(record) = ty else { return None };
            ty = &record.fields[*position].ty;
            Some(record.fields[*position].name.clone())
        };
        leaf.path.iter().filter_map(name).collect()
    }
}
