//! The [`Chooser`] trait, which is to decisions what a dice source is to dice.

use super::decisions::{Advice, Offer, Situation, Strategy};
use super::dice::{ReplayResult, SeededDice};
use super::error::EvalErrorKind;
use super::replay::{find_face, format_faces, split_faces};
use crate::program::{Goal, Value};
use crate::source::Diagnostic;
use crate::source::limits::format_count;

pub trait Chooser {
    /// Announces a game, with the player who has its goal and its inputs.
    fn begin_game(&mut self, _goal: &Goal, _player: &Value, _inputs: &[Value]) {}

    /// Announces the end of the innermost game, with its result unless it failed.
    fn end_game(&mut self, _result: Option<&Value>) {}

    /// Best play, for each of the situation's offers that is left to it.
    fn advise(&mut self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind>;

    /// A position, drawn in proportion to these weights.
    fn draw(&mut self, offer: &Offer, weights: &[f64]) -> ReplayResult<usize>;

    /// The position of the option that is to be taken, whatever the player would have done.
    fn take_given(&mut self, _offer: &Offer) -> ReplayResult<Option<usize>> {
        Ok(None)
    }

    /// Whether a person is playing. The explanation then gives no option's worth, and if it is long
    /// keeps its end.
    fn is_interactive(&self) -> bool {
        false
    }

    /// Checks that no given choices are left over.
    fn finish(&self) -> ReplayResult {
        Ok(())
    }
}

/// The stream that mixtures and random play draw from, so that they leave a seed's dice alone.
#[derive(Clone, Debug)]
pub struct MixtureStream(SeededDice);

impl MixtureStream {
    pub fn new(seed: u64) -> Self {
        Self(SeededDice::new(!seed))
    }

    fn draw(&mut self, weights: &[f64]) -> usize {
        const GRAIN: usize = 1 << 30;
        let point = weights.iter().sum::<f64>() * self.0.below(GRAIN) as f64 / GRAIN as f64;
        pick_weighted(weights.iter().copied().enumerate(), point).unwrap_or(0)
    }
}

/// The item that covers `point` when the weights are laid end to end from 0. If rounding leaves it
/// past the end, the last that has any weight.
pub fn pick_weighted<T>(items: impl Iterator<Item = (T, f64)>, mut point: f64) -> Option<T> {
    let mut picked = None;
    for (item, weight) in items.filter(|(_, weight)| *weight > 0.0) {
        (picked, point) = (Some(item), point - weight);
        if point < 0.0 {
            break;
        }
    }
    picked
}

/// Replays any choices that it is given, and then follows a strategy.
pub struct StrategyChooser<'a> {
    strategy: &'a dyn Strategy,
    mixtures: &'a mut MixtureStream,
    given: Vec<&'a str>,
    used: usize,
    /// Why the strategy last failed. Given choices need none, so it is not tried again for them.
    failure: Option<EvalErrorKind>,
}

impl<'a> StrategyChooser<'a> {
    pub fn new(strategy: &'a dyn Strategy, mixtures: &'a mut MixtureStream) -> Self {
        Self { strategy, mixtures, given: Vec::new(), used: 0, failure: None }
    }

    /// Reads choices that are written as faces are.
    pub fn replaying(self, choices: &'a str) -> Self {
        Self { given: split_faces(choices).collect(), ..self }
    }
}

impl Chooser for StrategyChooser<'_> {
    fn advise(&mut self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        let is_given = self.used + situation.offers.len() <= self.given.len();
        if let Some(failure) = self.failure.as_ref().filter(|_| is_given) {
            return Err(failure.clone());
        }
        self.strategy.advise(situation).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn draw(&mut self, _: &Offer, weights: &[f64]) -> ReplayResult<usize> {
        Ok(self.mixtures.draw(weights))
    }

    fn take_given(&mut self, offer: &Offer) -> ReplayResult<Option<usize>> {
        let Some(text) = self.given.get(self.used) else { return Ok(None) };
        self.used += 1;
        let (decision, ty) = (offer.decision, offer.decision.options.ty.item());
        let options = || offer.options.items().iter().map(|option| ty.show_source(option));
        if let Some(position) = find_face(offer.options.items(), ty, text) {
            return Ok(Some(position));
        }
        let message = format!("`{text}` is not an option for \"{}\"", decision.label);
        let help = format!(
            "Check choice number {} of those given. Each decision takes one, in the order that \
             they are made.",
            self.used
        );
        let error = Diagnostic::error("impossible-choice", message)
            .label(decision.span, format!("the options here are {}", format_faces(options())));
        Err(Box::new(error.help(help)))
    }

    fn finish(&self) -> ReplayResult {
        let unused = &self.given[self.used..];
        let made = match self.used {
            _ if unused.is_empty() => return Ok(()),
            0 => "nothing is chosen".into(),
            used => {
                let made = format_count(used, "decision");
                format!("{} were given, but the roll ends after {made}", self.given.len())
            }
        };
        let error = Diagnostic::error("too-many-choices", format!("too many choices: {made}"))
            .note(format!("Left over: {}.", format_faces(unused.iter().map(ToString::to_string))))
            .help(format!("Take {} off the end.", format_count(unused.len(), "choice")));
        Err(Box::new(error))
    }
}

/// Allows only habits, for constant evaluation.
pub struct NoChoices;

impl NoChoices {
    fn refusal(offer: &Offer) -> Box<Diagnostic> {
        let error = Diagnostic::error("dice-not-allowed", "a fixed value may not rest on a choice")
            .label(offer.decision.span, "a player chooses here");
        Box::new(error.help("Play the game inside a rule instead."))
    }
}

impl Chooser for NoChoices {
    fn advise(&mut self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        Err(EvalErrorKind::ReplayMismatch(Self::refusal(&situation.offers[0])))
    }

    fn draw(&mut self, offer: &Offer, _: &[f64]) -> ReplayResult<usize> {
        Err(Self::refusal(offer))
    }
}
