//! A game that a person plays against best play, replayed from its seed and the choices so far.
//!
//! The roll pauses at the first of the person's decisions that has no choice yet. Dice come from the
//! seed in order, so a choice cannot change those before it, and no later one is thrown.

use super::call::find_game;
use super::thumb::single_line;
use crate::check::Query;
use crate::eval::{
    Advice, Chooser, EvalErrorKind, Evaluator, Face, MixtureStream, NoChoices, NoDice, Offer,
    OptionAdvice, ReplayResult, SeededDice, Situation, Strategy, StrategyChooser, find_face,
    split_faces,
};
use crate::explain::RollResult;
use crate::odds::{BestPlay, GameSolutions, Plan, VisibleValue};
use crate::program::{FunctionId, Goal, GoalKind, Type, Value};
use crate::source::{Cancellation, Diagnostic};
use crate::study::CompiledQuestion;
use crate::study::solve_failure::SolveFailure;

/// A game that has been solved.
pub struct PlayableGame {
    pub question: CompiledQuestion,
    plan: Plan,
    solutions: GameSolutions,
    game: FunctionId,
    inputs: Vec<Value>,
    sides: Vec<Value>,
}

pub struct Playthrough {
    /// The text of the `wants` line.
    pub goal: String,
    pub kind: GoalKind,
    pub player_type: Type,
    /// The players who ever have a choice, in the order of their enum.
    pub sides: Vec<Value>,
    pub side: Value,
    /// Whether the side wants the goal, and not its opposite.
    pub has_goal: bool,
    /// The person's decisions. If the game is not over, the last is still to be made.
    pub turns: Vec<Turn>,
    /// The goal's value, once the game is over. For a condition it is 1 or 0.
    pub score: Option<f64>,
    /// How many lines of the story were told before the last choice.
    pub lines_seen: usize,
}

/// One of the person's decisions.
pub struct Turn {
    pub label: String,
    pub is_secret: bool,
    pub values: Vec<VisibleValue>,
    pub option_type: Type,
    /// As offered, but each only once.
    pub options: Vec<(Value, OptionAdvice)>,
    /// A position in `options`.
    pub taken: Option<usize>,
}

/// Makes the person's choices, and leaves the rest to `opponent`.
struct Person<'a, 'p> {
    best_play: &'a BestPlay<'p>,
    opponent: StrategyChooser<'a>,
    game: FunctionId,
    sides: &'a [Value],
    /// If none was named, it is settled when the game begins.
    side: Option<Value>,
    holder: Option<Value>,
    choices: std::slice::Iter<'a, &'a str>,
    turns: Vec<Turn>,
    /// That of the game that ended last, which is the outermost.
    result: Option<Value>,
}

impl PlayableGame {
    pub fn new(query: &Query, question: CompiledQuestion) -> Result<Self, Diagnostic> {
        let (game, inputs) = find_game(query, &question)?;
        let plan = question.plan();
        let best_play = BestPlay::new(&plan);
        let sides = best_play.solve_game(game, &inputs);
        let sides = sides.map_err(|error| question.diagnose(&SolveFailure::exact(error)))?;
        let solutions = best_play.suspend();
        Ok(Self { question, plan, solutions, game, inputs, sides })
    }

    pub fn with_cancellation(mut self, cancellation: Cancellation) -> Self {
        self.question.cancellation = cancellation.clone();
        Self { plan: self.plan.with_cancellation(cancellation), ..self }
    }

    /// `side` defaults to the player with the goal, if that one has any choice. A choice that is not
    /// on offer is asked again, and those after it are ignored.
    pub fn play(
        &mut self,
        seed: u64,
        side: Option<&str>,
        choices: &str,
    ) -> (Playthrough, RollResult) {
        let (question, program) = (&self.question, &self.question.compiled.program);
        let goal = program[self.game].goal.as_ref().expect("a game has a goal");
        let (player_type, sides) = (goal.player.ty.clone(), self.sides.clone());
        let named = side.and_then(|name| find_face(&sides, &player_type, name));
        let best_play = BestPlay::resume(&self.plan, std::mem::take(&mut self.solutions));
        let roll = |choices: &[&str]| {
            let mixtures = &mut MixtureStream::new(seed);
            let mut person = Person {
                best_play: &best_play,
                opponent: StrategyChooser::new(&best_play, mixtures),
                game: self.game,
                sides: &sides,
                side: named.map(|position| sides[position].clone()),
                holder: None,
                choices: choices.iter(),
                turns: Vec::new(),
                result: None,
            };
            let rolled = question.roll(&mut SeededDice::new(seed), &mut person, true);
            (rolled, person.side, person.holder, person.turns, person.result)
        };
        let choices: Vec<_> = split_faces(choices).collect();
        let (rolled, side, holder, turns, result) = roll(&choices);
        let made = turns.iter().filter(|turn| turn.taken.is_some()).count();
        let earlier = made.checked_sub(1).map(|last| roll(&choices[..last]).0.story);
        let seen = earlier.iter().flatten().zip(&rolled.story).take_while(|(old, new)| old == new);
        let playthrough = Playthrough {
            goal: single_line(question.sources.text(goal.span)),
            kind: goal.kind,
            has_goal: side == holder,
            side: side.unwrap_or_else(|| player_type.placeholder()),
            score: result.filter(|_| rolled.result.is_ok()).and_then(|x| self.score(goal, x)),
            lines_seen: seen.count(),
            player_type,
            sides,
            turns,
        };
        self.solutions = best_play.suspend();
        (playthrough, rolled)
    }

    fn score(&self, goal: &Goal, result: Value) -> Option<f64> {
        let CompiledQuestion { compiled, cancellation, .. } = &self.question;
        let arguments = [&self.inputs[..], &[result]].concat();
        let score = Evaluator::new(&compiled.program, &mut NoDice, &mut NoChoices, cancellation)
            .run(goal.objective, &arguments);
        score.ok().as_ref().map(Value::as_float)
    }
}

impl Turn {
    /// The text that takes an option.
    pub fn choice(&self, position: usize) -> String {
        Face::new(&self.options[position].0, &self.option_type).to_source()
    }

    /// The goal's value under best play. Of equally good options, the one most often played.
    pub fn best(&self) -> (usize, Option<f64>) {
        let plays = self.options.iter().map(|(_, advice)| advice).enumerate().rev();
        let best = plays.max_by(|(_, x), (_, y)| x.play.total_cmp(&y.play));
        best.map_or((0, None), |(position, advice)| (position, advice.worth))
    }

    /// What the choice gave away, which is infinite if play may then never end.
    pub fn regret(&self) -> Option<f64> {
        let taken = self.options[self.taken?].1;
        let gap = self.best().1.zip(taken.worth).map(|(best, worth)| (best - worth).abs());
        Some(if taken.is_best { 0.0 } else { gap.unwrap_or(f64::INFINITY) })
    }
}

impl Person<'_, '_> {
    /// Replaces the advice by the person's choice, if there is anything to choose.
    fn decide(
        &mut self,
        situation: &Situation,
        offer: &Offer,
        advice: &mut Advice,
    ) -> Result<(), EvalErrorKind> {
        let mut options = Vec::<(Value, OptionAdvice)>::new();
        for (option, advice) in offer.options.items().iter().zip(&advice.options) {
            match options.iter_mut().find(|(known, _)| known == option) {
                Some((_, known)) => known.play += advice.play,
                None => options.push((option.clone(), *advice)),
            }
        }
        if options.len() == 1 {
            return Ok(());
        }
        let (items, ty) = (offer.options.items(), offer.decision.options.ty.item());
        let offered = self.choices.next().and_then(|text| find_face(items, ty, text));
        let taken = offered.and_then(|at| options.iter().position(|(x, _)| *x == items[at]));
        self.turns.push(Turn {
            label: offer.decision.label.to_string(),
            is_secret: situation.offers.len() > 1,
            values: self.best_play.describe(situation),
            option_type: ty.clone(),
            options,
            taken,
        });
        let offered = offered.ok_or(EvalErrorKind::Paused)?;
        for (position, option) in advice.options.iter_mut().enumerate() {
            option.play = f64::from(position == offered);
        }
        Ok(())
    }
}

impl Chooser for Person<'_, '_> {
    fn begin_game(&mut self, _: &Goal, player: &Value, _: &[Value]) {
        if self.holder.is_none() {
            let default = self.sides.first().filter(|_| !self.sides.contains(player));
            self.side.get_or_insert_with(|| default.unwrap_or(player).clone());
            self.holder = Some(player.clone());
        }
    }

    fn end_game(&mut self, result: Option<&Value>) {
        self.result = result.cloned();
    }

    /// A game that this one calls is only dice to it, so the person has no part in that.
    fn advise(&mut self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        let mut all = self.best_play.advise(situation)?;
        let solved = situation.offers.iter().filter(|offer| offer.is_solved);
        for (offer, advice) in solved.zip(&mut all) {
            if situation.game == self.game && self.side.as_ref() == Some(&offer.player) {
                self.decide(situation, offer, advice)?;
            }
        }
        Ok(all)
    }

    fn draw(&mut self, offer: &Offer, weights: &[f64]) -> ReplayResult<usize> {
        self.opponent.draw(offer, weights)
    }

    fn is_interactive(&self) -> bool {
        true
    }
}
