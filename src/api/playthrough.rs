//! A game that a person plays against best play, one choice at a time.

use std::sync::Mutex;

use super::question::PreparedQuestion;
use super::{Answer, Context, Error, Query, Rolls};
use crate::eval::EvalErrorKind;
use crate::report::best::playthrough;
use crate::source::{lock, stack};
use crate::study::best::PlayableGame;

/// The game that was played last, so that each choice does not solve it anew.
pub struct GameCache(Mutex<Option<(CacheKey, PlayableGame)>>);

/// The query, and the fingerprint of every text that it was compiled from.
type CacheKey = (serde_json::Value, u64);

pub struct PlayRequest<'a> {
    pub query: &'a Query,
    pub seed: u64,
    /// A player's word. Without one, the player with the goal.
    pub side: Option<&'a str>,
    /// That side's choices so far, with commas between.
    pub choices: &'a str,
}

pub struct Played {
    /// The roll so far. It has no `failure` for being unfinished.
    pub rolls: Answer<Rolls>,
    pub summary: serde_json::Value,
}

impl GameCache {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }
}

impl Context<'_> {
    pub(crate) fn play(&self, request: &PlayRequest, cache: &GameCache) -> Result<Played, Error> {
        let PreparedQuestion { query, question } = self.prepare(request.query)?;
        let sources = question.sources.clone();
        let key = (serde_json::json!(query), sources.fingerprint());
        // It is taken out while in use, and another game is dropped before this one is solved.
        let cached = lock(&cache.0).take().filter(|(known, _)| *known == key);
        let mut game = match cached {
            Some((_, game)) => game.with_cancellation(self.cancellation.clone()),
            None => PlayableGame::new(&query, question)
                .map_err(|error| self.error([error], &sources))?,
        };
        let (played, rolled) = game.play(request.seed, request.side, request.choices);
        let is_paused = rolled.result.as_ref().is_err_and(|x| *x.kind() == EvalErrorKind::Paused);
        let rolls = self.rolls_answer(&game.question, vec![rolled], Some(request.seed), false);
        // An overflow may have cut its plan short.
        if !stack::has_overflowed() {
            lock(&cache.0).get_or_insert((key, game));
        }
        let mut rolls = rolls?;
        rolls.failure.take_if(|_| is_paused);
        Ok(Played { rolls, summary: playthrough(&played) })
    }
}
