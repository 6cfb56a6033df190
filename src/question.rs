//! The public `Question` builder, and `check`: the short way to ask `api` for odds or a roll.

use crate::api::{
    CheckRequest, Context, Dice, FLAGS, MemoryLoader, Method, ModuleRef, OddsRequest, Query,
    RollRequest,
};
use crate::{Diagnostic, Error, Odds, Roll};

/// Finds the mistakes and warnings in a rule file that uses no other file but the library's.
///
/// ```
/// let found = wgr::check("morale.wgr", "rule steady() = 2d6 >= nerve");
/// assert!(found[0].is_error());
/// assert_eq!(found[0].place(), Some(("morale.wgr", 1, 24)));
/// ```
pub fn check(name: &str, text: &str) -> Vec<Diagnostic> {
    let files = MemoryLoader::new().file(name, text);
    let checked = Context::new(&files).check(&CheckRequest::new(vec![ModuleRef::file(name)]));
    checked.map_or_else(|error| error.diagnostics().into(), |checked| checked.diagnostics().into())
}

/// Something to roll or to find the odds of, put as it would be to the `wgr` command.
///
/// ```
/// let volley = wgr::Question::new("volley")
///     .module("musket.wgr")
///     .file("musket.wgr", "rule volley(dice: 1..12) = dice d6.count(5+)")
///     .set("dice", "2")
///     .of("result >= 1");
/// let hits = volley.odds()?.chance(&wgr::Value::Bool(true));
/// assert!((hits - 5.0 / 9.0).abs() < 1e-12);
/// # Ok::<(), wgr::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Question {
    query: Query,
    files: MemoryLoader,
}

impl Question {
    /// Asks about a script or a rule's name; if `text` is empty, about the module's own script.
    pub fn new(text: &str) -> Self {
        Self { query: Query::new(text), files: MemoryLoader::new() }
    }

    /// Asks within a module: one of the library's, or a [`file`](Self::file) ending in `.wgr`.
    pub fn module(mut self, name: &str) -> Self {
        self.query.module = Some(match name.ends_with(".wgr") {
            true => ModuleRef::File(name.into()),
            false => ModuleRef::Library(name.into()),
        });
        self
    }

    /// Supplies the text of a file that the question needs, by a path with no `.` or `..` in it.
    pub fn file(self, path: &str, text: &str) -> Self {
        Self { files: self.files.file(path, text), ..self }
    }

    /// Gives a value to a parameter, a field of one, a constant, a cell or a free name of the script.
    pub fn set(self, name: &str, value: &str) -> Self {
        Self { query: self.query.set(name, value), ..self }
    }

    /// Maps the outcome, which `expression` sees as `result`. Several give a list.
    pub fn of(self, expression: &str) -> Self {
        Self { query: self.query.of(expression), ..self }
    }

    /// Counts only the outcomes for which `condition` holds, in place of any earlier condition.
    pub fn given(self, condition: &str) -> Self {
        Self { query: self.query.given(condition), ..self }
    }

    /// Holds some play fixed while the rest is solved, as [`Query::play`] does.
    pub fn play(self, what: &str, how: &str) -> Self {
        Self { query: self.query.play(what, how), ..self }
    }

    /// The exact odds as floats. If they would take too much work they are sampled instead, as
    /// [`Odds::trials`] then shows.
    pub fn odds(&self) -> Result<Odds, Error> {
        self.solve(Method::default())
    }

    /// The exact odds with their fractions, or an error if there are none to be had.
    pub fn fractions(&self) -> Result<Odds, Error> {
        self.solve(Method::Fractions)
    }

    /// The odds as a sample. Within one release, a seed gives the same sample every time.
    pub fn sample(&self, trials: std::num::NonZeroU64, seed: u64) -> Result<Odds, Error> {
        self.solve(Method::Sample { trials, seed })
    }

    /// Rolls once. A seed gives the same dice on every platform and in every release.
    pub fn roll(&self, seed: u64) -> Result<Roll, Error> {
        self.roll_with(Dice::Seed(seed))
    }

    /// Rolls with the given faces, such as `"5,5,6"`, in the order that the dice are thrown.
    pub fn replay(&self, faces: &str) -> Result<Roll, Error> {
        self.roll_with(Dice::Replay(faces.into()))
    }

    fn solve(&self, method: Method) -> Result<Odds, Error> {
        let request = OddsRequest { method, ..OddsRequest::new(self.query.clone()) };
        Ok(Context::new(&self.files).vocabulary(FLAGS).odds(&request)?.body)
    }

    fn roll_with(&self, dice: Dice) -> Result<Roll, Error> {
        let request = RollRequest::new(self.query.clone(), dice);
        let rolls = Context::new(&self.files).vocabulary(FLAGS).roll(&request)?;
        Ok(rolls.iter().next().expect("an answer has a roll that succeeded"))
    }
}
