//! Decisions in the reference evaluator: what a player sees, and who makes the choice.

use super::error::{EvalError, EvalErrorKind};
use super::evaluator::{CallFrame, Evaluator, Flow, Unwind, fault_at};
use crate::program::{
    Decision, DecisionFault, Expr, ExprId, FramePart, FunctionId, GoalKind, Policy, Probe, Value,
};
use crate::source::{Diagnostic, Span};

/// A source of best play.
pub trait Strategy {
    /// One for each decision that the situation marks as solved.
    fn advise(&self, situation: &Situation) -> Result<Vec<Advice>, Box<Diagnostic>>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// Whether the player wants the goal, and not its opposite.
    pub has_goal: bool,
    pub kind: GoalKind,
    /// As offered.
    pub options: Vec<OptionAdvice>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptionAdvice {
    /// The goal's value if it is taken, less any tally so far. `None` if play then need not end.
    pub worth: Option<f64>,
    /// The probability that best play takes it.
    pub play: f64,
    /// Whether no other is better.
    pub is_best: bool,
}

/// The evaluator, paused at a decision of the innermost game.
pub struct Situation<'e> {
    pub game: FunctionId,
    pub decision: ExprId,
    pub span: Span,
    /// Which of the decisions that are made at once are left to best play.
    pub is_solved: [bool; 2],
    /// The game's own is the first.
    frames: Vec<&'e CallFrame>,
}

impl Situation<'_> {
    /// The calls from the game down to the deciding rule.
    pub fn calls(&self) -> impl Iterator<Item = ExprId> {
        self.frames[1..].iter().filter_map(|frame| frame.call)
    }

    /// `depth` counts calls from the game.
    pub fn read(&self, depth: usize, part: FramePart) -> Option<Value> {
        let frame = self.frames[depth];
        match part {
            FramePart::Local(local) => frame.locals.get(local.0).cloned(),
            FramePart::Items(id) if let Some(x) = frame.collected.iter().find(|x| x.id == id) => {
                Some(x.to_value())
            }
            // The items of a finished list are its value.
            FramePart::Items(id) => self.read(depth, FramePart::Operand(id)),
            _ => frame.parts.as_ref()?.get(&part).cloned(),
        }
    }
}

impl<'p> Evaluator<'p, '_> {
    pub(super) fn eval_decisions(&mut self, decisions: &'p [Decision], expr: &'p Expr) -> Flow {
        let refuse = |fault: DecisionFault, decision: &Decision, choice: &str| {
            fault_at(decision.span)(fault.to_fault(&decision.label, choice))
        };
        let mut offers = Vec::new();
        for decision in decisions {
            let (player, options) = (self.eval(&decision.player)?, self.eval(&decision.options)?);
            if offers.iter().any(|(other, _)| *other == player) {
                return Err(refuse(DecisionFault::SamePlayer, decision, ""));
            } else if options.items().is_empty() {
                return Err(refuse(DecisionFault::NoOptions, decision, ""));
            }
            offers.push((player, options));
        }
        let (frames, mut is_solved) = (self.game_frames(), [false; 2]);
        for (position, (decision, (player, _))) in decisions.iter().zip(&offers).enumerate() {
            is_solved[position] =
                frames.is_some() && matches!(decision.policy(player), Policy::Best);
        }
        let mut advice = match (frames, self.strategy) {
            (Some(frames), Some(strategy)) if is_solved != [false; 2] => {
                let (game, span) = (frames[0].function.expect("a game has been called"), expr.span);
                let situation =
                    Situation { game, decision: ExprId::of(expr), span, is_solved, frames };
                strategy.advise(&situation).map_err(|diagnostic| {
                    let kind = EvalErrorKind::OddsUnavailable { diagnostic, is_rule_fault: true };
                    Unwind::Error(EvalError::new(kind, span))
                })?
            }
            _ => Vec::new(),
        }
        .into_iter();
        let mut choices = Vec::new();
        for ((decision, (player, options)), is_solved) in
            decisions.iter().zip(&offers).zip(is_solved)
        {
            let items = options.items();
            let choice = match (is_solved.then(|| advice.next()).flatten(), decision.policy(player))
            {
                (Some(advice), _) => {
                    items[self.draw_option(advice.options.iter().map(|x| x.play))].clone()
                }
                (_, Policy::Random) => items[self.draw_option(items.iter().map(|_| 1.0))].clone(),
                (_, Policy::Formula(probe)) => self
                    .eval_probe(probe, expr)?
                    .ok_or_else(|| refuse(DecisionFault::NoCaller, decision, ""))?,
                _ => self.eval(
                    decision
                        .habit
                        .as_ref()
                        .ok_or_else(|| refuse(DecisionFault::NoHabit, decision, ""))?,
                )?,
            };
            if !items.contains(&choice) {
                let shown = decision.options.ty.item().show(&choice);
                return Err(refuse(DecisionFault::NotAnOption, decision, &shown));
            }
            choices.push(choice);
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Value::Record(choices.into()) })
    }

    /// The frames from the innermost game's to the current one, if a game is being played.
    fn game_frames(&self) -> Option<Vec<&CallFrame>> {
        let frames: Vec<_> = self.callers.iter().chain([&self.frame]).collect();
        let is_game =
            |frame: &&CallFrame| frame.function.is_some_and(|id| self.program[id].goal.is_some());
        Some(frames[frames.iter().rposition(is_game)?..].to_vec())
    }

    /// `None` if it reads a rule that has not called this one.
    fn eval_probe(&mut self, probe: &Probe, expr: &'p Expr) -> Flow<Option<Value>> {
        let frames = self.game_frames().unwrap_or_else(|| vec![&self.frame]);
        let read = |(function, local): &(FunctionId, crate::program::LocalId)| {
            let frame = frames.iter().rfind(|frame| frame.function == Some(*function))?;
            Some(frame.locals[local.0].clone()).filter(|value| *value != Value::Nothing)
        };
        let Some(arguments) = probe.arguments.iter().map(read).collect() else { return Ok(None) };
        self.invoke(probe.function, arguments, Some(expr)).map(Some).map_err(Unwind::Error)
    }

    /// A position by these weights, from a stream apart from the dice.
    fn draw_option(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        const GRAIN: usize = 1 << 30;
        let mut left =
            weights.clone().sum::<f64>() * self.mixtures.below(GRAIN) as f64 / GRAIN as f64;
        let mut chosen = 0;
        for (position, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
            if left >= 0.0 {
                (chosen, left) = (position, left - weight);
            }
        }
        chosen
    }
}
