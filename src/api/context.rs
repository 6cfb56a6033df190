//! What every request is answered within: its files, its hooks and its vocabulary.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Answer, Diagnostic, Error, Loader, Method, Progress, Query};
use crate::check::Checker;
use crate::source::{self, Cancellation, Sources, Vocabulary};
use crate::study::{FALLBACK_SEED, ProgressCallback, SolveOptions};

/// Answers requests about the files of one [`Loader`]. It keeps nothing from one to the next.
#[derive(Clone)]
#[must_use]
pub struct Context<'a> {
    pub(crate) loader: &'a dyn Loader,
    pub(super) on_progress: ProgressCallback<'a>,
    pub(super) cancellation: Cancellation,
    pub(super) vocabulary: &'static Vocabulary,
    budget: Option<Budget>,
}

/// Replaces the usual limits on the work of odds, a sweep or a diff at given settings.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For the exact engine, shared among a request's solves.
    pub work: u64,
    /// The least work for any one solve. They share a memo, so the first may need the most.
    pub min_work: u64,
    /// For the sampler, shared likewise.
    pub steps: u64,
}

impl<'a> Context<'a> {
    /// With no hooks.
    pub fn new(loader: &'a dyn Loader) -> Self {
        source::stack::forget_overflow();
        let (cancellation, vocabulary, budget) = Default::default();
        Self { loader, on_progress: &|_| {}, cancellation, vocabulary, budget }
    }

    /// Calls `hook`, from any thread, as trials, cells, rules or the like are finished.
    pub fn on_progress(self, hook: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { on_progress: hook, ..self }
    }

    /// Polls `hook` often, from any thread. Once it has returned `true`, the request in hand and
    /// every later one fail with [`Refusal::Cancelled`](super::Refusal::Cancelled).
    pub fn cancel_when(self, hook: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        // Latched, since work that was cut short must never pass for an answer.
        let latch = AtomicBool::new(false);
        let is_requested = move || {
            if !latch.load(Ordering::Relaxed) && hook() {
                latch.store(true, Ordering::Relaxed);
            }
            latch.load(Ordering::Relaxed)
        };
        Self { cancellation: self.cancellation.when(is_requested), ..self }
    }

    /// Calls `hook`, from any thread, while a game is solved, and with `None` when that is over.
    #[cfg(feature = "cli")]
    pub(crate) fn on_game_progress(
        self,
        hook: impl Fn(Option<source::GameProgress>) + Send + Sync + 'static,
    ) -> Self {
        Self { cancellation: self.cancellation.observed_by(hook), ..self }
    }

    pub(crate) fn vocabulary(self, vocabulary: &'static Vocabulary) -> Self {
        Self { vocabulary, ..self }
    }

    pub(crate) fn budget(self, budget: Budget) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// The same context, over other files.
    pub(crate) fn over(self, loader: &'a dyn Loader) -> Self {
        Self { loader, ..self }
    }

    pub(super) fn checker(&self) -> Checker<'a> {
        Checker::new(self.loader).with_cancellation(self.cancellation.clone())
    }

    pub(super) fn query(&self, query: &Query) -> Query {
        Query { vocabulary: self.vocabulary, ..query.clone() }
    }

    /// For each of a request's `solves` calls to the engine.
    pub(super) fn solve_options(&self, method: Method, solves: usize) -> SolveOptions {
        let share = |total: u64| total / solves.max(1) as u64;
        match (method, self.budget) {
            (Method::Fractions, _) => SolveOptions::Fractions,
            (Method::Sample { trials, seed }, _) => {
                SolveOptions::Sample { trials: trials.get(), seed }
            }
            (Method::Auto { seed }, None) => {
                SolveOptions::Floats { seed: seed.unwrap_or(FALLBACK_SEED) }
            }
            (Method::Auto { .. }, Some(Budget { work, min_work, steps })) => {
                SolveOptions::Budgeted { budget: share(work).max(min_work), steps: share(steps) }
            }
        }
    }

    pub(super) fn diagnostics(
        &self,
        found: impl IntoIterator<Item = source::Diagnostic>,
        sources: &Sources,
    ) -> Vec<Diagnostic> {
        Diagnostic::all(found, sources, self.vocabulary)
    }

    /// Cancellation takes the place of any other cause, which may be only its consequence.
    pub(super) fn error(
        &self,
        found: impl IntoIterator<Item = source::Diagnostic>,
        sources: &Sources,
    ) -> Error {
        Error::new(match self.cancellation.check() {
            Ok(()) => self.diagnostics(found, sources),
            Err(cancelled) => self.diagnostics([cancelled], sources),
        })
    }

    pub(super) fn check_cancelled(&self) -> Result<(), Error> {
        self.cancellation.check().map_err(Error::unplaced)
    }

    /// As [`Self::check_cancelled`], but a stack overflow keeps its place.
    pub(super) fn check_cancelled_in(&self, sources: &Sources) -> Result<(), Error> {
        self.cancellation.check().map_err(|_| self.error([], sources))
    }

    /// Every answer is made here, so that none survives cancellation.
    pub(super) fn answer<T>(
        &self,
        body: T,
        warnings: &[source::Diagnostic],
        sources: &Sources,
    ) -> Result<Answer<T>, Error> {
        self.check_cancelled_in(sources)?;
        let warnings = self.diagnostics(warnings.iter().cloned(), sources);
        Ok(Answer { sources: sources.clone(), ..Answer::new(body, warnings) })
    }
}

/// A [`Loader`] of files that are held in memory.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MemoryLoader(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryLoader {
    /// With no files. The library is always there.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file, by a path with no `.` or `..` in it.
    pub fn file(mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), contents.into());
        self
    }
}

impl Loader for MemoryLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone())
    }
}
