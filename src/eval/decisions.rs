//! Decisions in the reference evaluator: what a player sees, and who makes the choice.

use super::calls::CallFrame;
use super::error::EvalErrorKind;
use super::evaluator::{Evaluator, Flow, Unwind, fault_at, value_size};
use super::face::Face;
use super::throws::mismatch_at;
use super::trace::{Manner, Trace, TracedChoice};
use crate::program::{
    Decision, DecisionFault, Expr, ExprId, FramePart, Function, FunctionId, Goal, GoalKind,
    LocalId, Policy, Probe, Type, Value,
};
use crate::source::Span;

/// A source of best play.
pub trait Strategy {
    /// One for each of the situation's offers that is left to best play.
    fn advise(&self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind>;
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
    /// The goal's value if it is taken, or `None` if play then need not end. Any tally so far
    /// counts in a roll, and not in an analysis.
    pub worth: Option<f64>,
    /// The probability that best play takes it.
    pub play: f64,
    /// Whether no other is better.
    pub is_best: bool,
}

/// A decision, with its player and its options evaluated.
pub struct Offer<'p> {
    pub decision: &'p Decision,
    pub player: Value,
    /// A list, which is not empty.
    pub options: Value,
    /// Whether it is left to best play.
    pub is_solved: bool,
}

/// The evaluator, paused at a decision of the innermost game.
pub struct Situation<'e> {
    pub game: FunctionId,
    pub decision: ExprId,
    pub span: Span,
    /// One, or two that are made in secret.
    pub offers: &'e [Offer<'e>],
    /// The game's own is the first.
    frames: Vec<&'e CallFrame>,
}

impl Situation<'_> {
    /// Which of the decisions that are made at once are left to best play.
    pub fn solved(&self) -> [bool; 2] {
        [0, 1].map(|side| self.offers.get(side).is_some_and(|offer| offer.is_solved))
    }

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
    #[inline(never)]
    pub(super) fn eval_decisions(&mut self, decisions: &'p [Decision], expr: &'p Expr) -> Flow {
        let mut offers = Vec::<Offer>::new();
        for decision in decisions {
            let player = self.eval_unplayed(&decision.player)?;
            let options = self.eval_unplayed(&decision.options)?;
            self.charge(value_size(&options), decision.span)?;
            let is_solved = self.players() == Some(&decision.player.ty)
                && matches!(decision.policy(&player), Policy::Best);
            offers.push(Offer { decision, player, options, is_solved });
        }
        if let [first, second] = &offers[..]
            && first.player == second.player
        {
            return Err(refuse(DecisionFault::SamePlayer, second.decision, ""));
        } else if let Some(offer) = offers.iter().find(|offer| offer.options.items().is_empty()) {
            return Err(refuse(DecisionFault::NoOptions, offer.decision, ""));
        }
        let (mut advice, mut choices) = (self.advise(&offers, expr), Vec::new());
        // Before the other of two secret choices is made, so that nothing shows it.
        if advice == Err(EvalErrorKind::Paused) {
            return Err(Unwind::error(EvalErrorKind::Paused, expr.span));
        }
        for offer in &offers {
            let own = match &mut advice {
                _ if !offer.is_solved => None,
                Ok(all) => Some(Ok(all.remove(0))),
                Err(error) => Some(Err(error.clone())),
            };
            choices.push(self.choose(offer, own, expr)?);
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Value::Record(choices.into()) })
    }

    /// The enum of the players of the game that is around the current frame.
    fn players(&self) -> Option<&'p Type> {
        let game = game_frame(&self.callers, &self.frame).function?;
        self.program[game].goal.as_ref().map(|goal| &goal.player.ty)
    }

    /// Evaluates what is no part of any game, so that the rules it calls follow their habits.
    pub(super) fn eval_unplayed(&mut self, expr: &'p Expr) -> Flow {
        let was_aside = std::mem::replace(&mut self.frame.is_aside, true);
        let value = self.eval(expr);
        self.frame.is_aside = was_aside;
        value
    }

    fn advise(&mut self, offers: &[Offer], expr: &Expr) -> Result<Vec<Advice>, EvalErrorKind> {
        if !offers.iter().any(|offer| offer.is_solved) {
            return Ok(Vec::new());
        }
        let frames = game_frames(&self.callers, &self.frame);
        let (game, span) = (frames[0].function.expect("a game has been called"), expr.span);
        self.chooser.advise(&Situation { game, decision: ExprId::of(expr), span, offers, frames })
    }

    /// A given choice overrules the player's own, which is made first all the same. So a habit
    /// throws the same dice, and a mixture draws the same number, whether or not it is replayed.
    fn choose(
        &mut self,
        offer: &Offer<'p>,
        advice: Option<Result<Advice, EvalErrorKind>>,
        expr: &'p Expr,
    ) -> Flow {
        let (decision, items) = (offer.decision, offer.options.items());
        let stop = |kind: &EvalErrorKind| Unwind::error(kind.clone(), expr.span);
        let (manner, own) = match &advice {
            Some(Err(cancelled @ EvalErrorKind::Cancelled)) => return Err(stop(cancelled)),
            Some(Err(unsolvable)) => (Manner::Best, Err(stop(unsolvable))),
            Some(Ok(advice)) => {
                let plays: Vec<_> = advice.options.iter().map(|option| option.play).collect();
                let mut played = (0..plays.len()).filter(|position| plays[*position] > 0.0);
                match (played.next(), played.next()) {
                    (Some(only), None) => (Manner::Best, Ok(only)),
                    _ => (Manner::Mixed, Ok(self.draw_option(offer, &plays)?)),
                }
            }
            None => self.follow_policy(offer, expr)?,
        };
        // A habit that is no part of the play takes no place among the choices that replay it.
        let is_outsider = self.players().is_some_and(|players| *players != decision.player.ty);
        let is_listed = !(matches!(manner, Manner::Habit) && (is_outsider || self.frame.is_aside));
        let given = match is_listed {
            true => self.chooser.take_given(offer).map_err(mismatch_at(decision.span))?,
            false => None,
        };
        let (manner, position) = match given {
            Some(position) => (Manner::Given, position),
            None => (manner, own?),
        };
        if is_listed {
            self.choices.push(Face::new(&items[position], decision.options.ty.item()), manner);
        }
        let advice = advice.and_then(Result::ok).filter(|_| !self.chooser.is_interactive());
        let traced = || TracedChoice {
            options: offer.options.clone(),
            position,
            manner,
            advice: advice.clone(),
            goal_player: game_frame(&self.callers, &self.frame).goal_player.clone(),
        };
        if let Some(shadow) = &mut self.shadow {
            shadow.record_choice(decision, offer.player.clone(), traced());
        }
        self.trace.record_choice(traced);
        Ok(items[position].clone())
    }

    /// The inner error is that the policy gave no option, which a given choice makes up for.
    fn follow_policy(&mut self, offer: &Offer<'p>, expr: &'p Expr) -> Flow<(Manner, Flow<usize>)> {
        let (decision, items) = (offer.decision, offer.options.items());
        let (manner, choice) = match decision.policy(&offer.player) {
            Policy::Random => {
                return Ok((Manner::Random, Ok(self.draw_option(offer, &vec![1.0; items.len()])?)));
            }
            Policy::Formula(probe) => {
                (Manner::Formula, self.eval_probe(probe, expr)?.ok_or(DecisionFault::NoCaller))
            }
            Policy::Best | Policy::Usual => {
                let choice =
                    decision.habit.as_ref().map(|habit| self.eval_unplayed(habit)).transpose()?;
                (Manner::Habit, choice.ok_or(DecisionFault::NoHabit))
            }
        };
        let position = choice.map_err(|fault| refuse(fault, decision, "")).and_then(|choice| {
            items.iter().position(|item| *item == choice).ok_or_else(|| {
                let shown = decision.options.ty.item().show(&choice);
                refuse(DecisionFault::NotAnOption, decision, &shown)
            })
        });
        Ok((manner, position))
    }

    fn draw_option(&mut self, offer: &Offer, weights: &[f64]) -> Flow<usize> {
        self.chooser.draw(offer, weights).map_err(mismatch_at(offer.decision.span))
    }

    /// `None` if it reads a rule that has not called this one.
    fn eval_probe(&mut self, probe: &Probe, expr: &'p Expr) -> Flow<Option<Value>> {
        let frames = game_frames(&self.callers, &self.frame);
        let read = |(function, local): &(FunctionId, LocalId)| {
            let frame = frames.iter().rfind(|frame| frame.function == Some(*function))?;
            Some(frame.locals[local.0].clone()).filter(|value| *value != Value::Nothing)
        };
        let Some(arguments) = probe.arguments.iter().map(read).collect() else { return Ok(None) };
        self.invoke(probe.function, arguments, Some(expr)).map(Some).map_err(Unwind::Error)
    }

    /// Evaluates the body of a game, whose frame is the current one.
    #[inline(never)]
    pub(super) fn play_game(&mut self, game: &'p Function, goal: &'p Goal) -> Flow {
        // Who has the goal is no step of the roll.
        let trace = std::mem::replace(&mut self.trace, Trace::disabled());
        let player = self.eval_unplayed(&goal.player);
        self.trace = trace;
        let player = self.frame.goal_player.insert(player?);
        self.chooser.begin_game(goal, player, &self.frame.locals[..game.parameter_count]);
        let result = self.eval(&game.body);
        self.chooser.end_game(match &result {
            Ok(value) | Err(Unwind::Return(value)) => Some(value),
            Err(Unwind::Error(_)) => None,
        });
        result
    }
}

/// The frames from the innermost game's to the current one. Outside a game, just the current one.
fn game_frames<'e>(callers: &'e [CallFrame], current: &'e CallFrame) -> Vec<&'e CallFrame> {
    callers_in_game(callers, current).iter().chain([current]).collect()
}

/// The first of [`game_frames`].
fn game_frame<'e>(callers: &'e [CallFrame], current: &'e CallFrame) -> &'e CallFrame {
    callers_in_game(callers, current).first().unwrap_or(current)
}

fn callers_in_game<'e>(callers: &'e [CallFrame], current: &CallFrame) -> &'e [CallFrame] {
    let is_game = |frame: &CallFrame| frame.goal_player.is_some();
    let is_called_by_game = current.parts.is_some() && !is_game(current);
    let game = is_called_by_game.then(|| callers.iter().rposition(is_game)).flatten();
    &callers[game.unwrap_or(callers.len())..]
}

fn refuse(fault: DecisionFault, decision: &Decision, choice: &str) -> Unwind {
    fault_at(decision.span)(fault.to_fault(&decision.label, choice))
}
