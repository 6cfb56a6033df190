//! A game's strategy, worked out on demand from each situation that is asked about.

use std::mem::swap;

use super::component::Component;
use super::explore::Paths;
use super::field::Field;
use super::graph::Graph;
use super::iteration::{Stalling, StrategyIteration};
use super::offer::OptionLists;
use super::progress::Reporter;
use super::situations::Situations;
use super::{Game, GameCall, GameError};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Column, CutKind, Machine, Role, SlotRow, ValueInterner, raise_low_dice};
use crate::program::{GoalKind, Value};
use crate::source::limits::CALL_DEPTH;
use crate::source::stack;

/// The solvers of all of a plan's games. Whichever engine is running holds them, so that a game
/// that is called from several others is solved once.
pub struct GameSolvers<'a, F: Field> {
    games: &'a [Game],
    solvers: Vec<Option<Box<GameSolver<'a, F>>>>,
}

pub struct GameSolver<'a, F: Field> {
    pub game: &'a Game,
    /// It runs the game's cuts.
    pub engine: Engine<'a, F::Weight>,
    pub situations: Situations,
    pub graph: Graph<F>,
    pub has_tallies: bool,
    /// Whether anyone but the player with the goal decides anything.
    pub has_opponent: bool,
    pub paths: Paths<F>,
    /// The edges that have yet to be charged for.
    pub uncharged: usize,
    /// The action being explored; and its reward so far, with the size of that sum's terms.
    pub action: Option<usize>,
    pub reward: (F, f64),
    pub offers: OptionLists,
    pub reporter: Reporter,
    /// Buffers, which are reused from one component to the next.
    pub component: Component<F>,
    pub iteration: StrategyIteration<F>,
}

/// What the solvers of one plan have found. It borrows nothing, and may pass to another thread.
#[derive(Default)]
pub struct GameSolutions(Vec<Option<GameSolution>>);

/// A solver without its engine's memo, which only saves work.
struct GameSolution {
    machine: Machine,
    situations: Situations,
    graph: Graph<f64>,
    has_opponent: bool,
    offers: OptionLists,
    component: Component<f64>,
    iteration: StrategyIteration<f64>,
}

impl<'a> GameSolvers<'a, f64> {
    pub fn suspend(self) -> GameSolutions {
        let detach = |solver: Box<GameSolver<f64>>| {
            let GameSolver {
                engine,
                situations,
                graph,
                has_opponent,
                offers,
                component,
                iteration,
                ..
            } = *solver;
            let machine = engine.machine;
            GameSolution { machine, situations, graph, has_opponent, offers, component, iteration }
        };
        GameSolutions(self.solvers.into_iter().map(|solver| solver.map(detach)).collect())
    }

    /// `solutions` must be empty, or come from the same `games`.
    pub fn resume(games: &'a [Game], solutions: GameSolutions) -> Self {
        let attach = |game: &'a Game, solution: GameSolution| {
            let GameSolution {
                machine,
                situations,
                graph,
                has_opponent,
                offers,
                component,
                iteration,
            } = solution;
            let mut fresh = GameSolver::new(game);
            fresh.engine.machine = machine;
            GameSolver { situations, graph, has_opponent, offers, component, iteration, ..fresh }
        };
        let mut solutions = solutions.0.into_iter();
        let solvers = games.iter().map(|game| Some(Box::new(attach(game, solutions.next()??))));
        Self { games, solvers: solvers.collect() }
    }
}

impl<'a, F: Field> GameSolvers<'a, F> {
    pub fn new(games: &'a [Game]) -> Self {
        Self { games, solvers: games.iter().map(|_| None).collect() }
    }

    /// Lends a game's solver the budget and the other solvers. One that fails is dropped.
    pub(super) fn with<T>(
        &mut self,
        game: usize,
        budget: &mut Budget,
        work: impl FnOnce(&mut GameSolver<'a, F>) -> Result<T>,
    ) -> Result<T> {
        let mut solver = self.solvers[game]
            .take()
            .unwrap_or_else(|| Box::new(GameSolver::new(&self.games[game])));
        swap(self, &mut solver.engine.games);
        swap(budget, &mut solver.engine.budget);
        let result = work(&mut solver);
        swap(self, &mut solver.engine.games);
        swap(budget, &mut solver.engine.budget);
        self.solvers[game] = result.is_ok().then_some(solver);
        result
    }

    /// The distribution of a plan's call: of best play's choices, or from the entry, of the result.
    /// `key` and the rows are in terms of the caller's interner.
    #[inline(never)]
    pub fn play(
        &mut self,
        call: GameCall,
        key: &[i64],
        interner: &mut ValueInterner,
        budget: &mut Budget,
    ) -> Evaluated<F::Weight> {
        self.with(call.game, budget, |solver| {
            let cut = solver.game.cut(call.cut);
            let values = cut.key_columns().zip(key).map(|(x, bits)| interner.decode(x.repr, *bits));
            let node = solver.node(call.cut, values)?;
            match &cut.kind {
                CutKind::Decides { choices, .. } => solver.choices(node, choices.len(), interner),
                _ => solver.outcome(node),
            }
        })
    }
}

impl<'a, F: Field> GameSolver<'a, F> {
    fn new(game: &'a Game) -> Self {
        let (code, graph) = (&game.cuts.code, Graph::new());
        let situations =
            Situations::new(code.cuts.iter().map(|cut| cut.columns.len()), graph.len());
        let mut engine = Engine::for_code(&code.bytecode, &[], INITIAL_EPSILON);
        engine.machine.enable_cache();
        Self {
            game,
            engine,
            situations,
            graph,
            has_tallies: code.columns().any(Column::is_tally),
            has_opponent: false,
            paths: Paths::default(),
            uncharged: 0,
            action: None,
            reward: (F::ZERO, 0.0),
            offers: OptionLists::new(code.cuts.len()),
            reporter: Reporter::default(),
            component: Component::default(),
            iteration: StrategyIteration::new(Stalling::Loses),
        }
    }

    /// The solved node at which a game with these inputs starts.
    pub fn root(&mut self, inputs: &[Value]) -> Result<usize> {
        self.node(0, self.game.key(0, |slot| inputs.get(slot.0).cloned()))
    }

    /// The solved node of the situation with these values, which leave out the tallies.
    pub fn node(&mut self, cut: usize, key: impl IntoIterator<Item = Value>) -> Result<usize> {
        let (mut key, mut row) = (key.into_iter(), SlotRow::new());
        for column in &self.game.cut(cut).columns {
            let value = match (column.role, if column.is_tally() { None } else { key.next() }) {
                (Role::Counter(limit), Some(count)) => Value::Int(limit.min(count.as_int())),
                (Role::TopDice(count), Some(pool)) => raise_low_dice(&pool, count),
                (_, value) => value.unwrap_or(Value::Int(0)),
            };
            row.push(self.engine.machine.interner.encode(column.repr, &value));
        }
        let (first, node) = (self.graph.len(), self.situations.intern(cut, &row) as usize);
        if node >= first {
            let solved = self.explore().and_then(|()| self.solve_from(first));
            self.reporter.finish(&self.engine.budget);
            solved.map_err(|error| match error {
                EngineError::OverBudget | EngineError::Unpromising | EngineError::Underflow => {
                    self.too_large().into()
                }
                EngineError::DepthExceeded(span) if stack::overflows(CALL_DEPTH.max, span) => {
                    EngineError::Cancelled
                }
                EngineError::DepthExceeded(span) | EngineError::CyclicDependency(span)
                    if !F::IS_EXACT =>
                {
                    GameError::TooDeep(span).into()
                }
                _ => error,
            })?;
        }
        if self.game.kind != GoalKind::Chance && self.graph.marks[node].stalls() {
            return Err(GameError::Endless(self.game.span).into());
        }
        Ok(node)
    }

    fn choices(
        &mut self,
        node: usize,
        width: usize,
        interner: &mut ValueInterner,
    ) -> Evaluated<F::Weight> {
        let (cut, _) = self.load(node);
        let (offered, first) = (self.offer(cut)?, self.graph.actions_of(node).start);
        let offers = self.game.point_at(cut).map_or(&[][..], |point| &point.offers);
        let mut distribution = Distribution::new(width);
        self.graph.for_each_play(node, |action, probability| {
            let mut row = SlotRow::new();
            for ((offer, side), option) in
                offers.iter().zip(&offered.sides).zip(offered.options_of(action - first))
            {
                let (ty, options) =
                    (&self.game.form.slots[offer.choice.0].local.ty, self.options(side));
                interner.encode_fields(ty, &options.items()[option], &mut |bits| row.push(bits));
            }
            let (weight, scale) = probability.to_weight();
            distribution.add(&row, Mass(&<F::Weight>::ONE, &weight, &scale));
        });
        Ok(distribution)
    }
}
