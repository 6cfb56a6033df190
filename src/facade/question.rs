//! The public `Question` builder, and `check`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{Diagnostic, Error, Odds, Roll};
use crate::check::{Checker, ModuleRef, Query, Setting};
use crate::eval::{DiceSource, ReplayDice, SeededDice};
use crate::source::Loader;
use crate::study::{self, SolveOptions};

/// Finds the mistakes and warnings in a rule file that uses no other file but the library's.
///
/// ```
/// let found = wgr::check("morale.wgr", "rule steady() = 2d6 >= nerve");
/// assert!(found[0].is_error());
/// assert_eq!(found[0].place(), Some(("morale.wgr", 1, 24)));
/// ```
pub fn check(name: &str, text: &str) -> Vec<Diagnostic> {
    let files = MemoryLoader([(name.into(), text.into())].into());
    let mut checker = Checker::new(&files);
    let diagnostics = checker.check(&ModuleRef::File(name.into()));
    Diagnostic::from_slice(&diagnostics, checker.sources())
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

#[derive(Clone, Debug, Default)]
struct MemoryLoader(BTreeMap<PathBuf, String>);

impl Loader for MemoryLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let text = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.clone().into_bytes())
    }
}

impl Question {
    /// Asks about a script or a rule's name; if `text` is empty, about the module's own script.
    pub fn new(text: &str) -> Self {
        let text = (!text.is_empty()).then(|| text.into());
        Self { query: Query { text, ..Query::default() }, files: MemoryLoader::default() }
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
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.files.0.insert(path.into(), text.into());
        self
    }

    /// Gives a value to a parameter, a field of one, a constant or a free name of the script.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.query.settings.push(Setting { name: name.into(), value: value.into() });
        self
    }

    /// Maps the outcome, which `expression` sees as `result`. Several give a list.
    pub fn of(mut self, expression: &str) -> Self {
        self.query.of.push(expression.into());
        self
    }

    /// Counts only the outcomes for which `condition` holds, in place of any earlier condition.
    pub fn given(mut self, condition: &str) -> Self {
        self.query.given = Some(condition.into());
        self
    }

    /// The exact odds as floats. If they would take too much work they are sampled instead, as
    /// [`Odds::trials`] then shows.
    pub fn odds(&self) -> Result<Odds, Error> {
        self.solve(SolveOptions::DEFAULT)
    }

    /// The exact odds with their fractions, or an error if there are none to be had.
    pub fn fractions(&self) -> Result<Odds, Error> {
        self.solve(SolveOptions::Fractions)
    }

    /// The odds as a sample. Within one release, a seed gives the same sample every time.
    pub fn sample(&self, trials: std::num::NonZeroU64, seed: u64) -> Result<Odds, Error> {
        self.solve(SolveOptions::Sample { trials: trials.get(), seed })
    }

    /// Rolls once. A seed gives the same dice on every platform and in every release.
    pub fn roll(&self, seed: u64) -> Result<Roll, Error> {
        self.roll_with(&mut SeededDice::new(seed), Some(seed))
    }

    /// Rolls with the given faces, such as `"5,5,6"`, in the order that the dice are thrown.
    pub fn replay(&self, faces: &str) -> Result<Roll, Error> {
        self.roll_with(&mut ReplayDice::new(faces), None)
    }

    fn compile(&self) -> Result<study::CompiledQuestion, Error> {
        let mut checker = Checker::new(&self.files);
        let question = study::CompiledQuestion::new(&mut checker, &self.query);
        question.map_err(|errors| Error::new(&errors, checker.sources()))
    }

    fn solve(&self, options: SolveOptions) -> Result<Odds, Error> {
        let question = self.compile()?;
        let odds = question.solve(options, &|_| {});
        let odds = odds.map_err(|error| Error::new(&[error], &question.sources))?;
        Ok(Odds::new(odds, question.shape))
    }

    fn roll_with(&self, dice: &mut dyn DiceSource, seed: Option<u64>) -> Result<Roll, Error> {
        let question = self.compile()?;
        let roll = Roll::new(question.roll(dice), seed, &question.shape);
        roll.map_err(|error| Error::new(&[error], &question.sources))
    }
}
