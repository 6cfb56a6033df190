//! A module's tests a few at a time, and its snapshots one test at a time.
//!
//! A test is known by its heading in the `.snap` file, whether or not it has snapshots.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::testing::snapshot_path;
use super::{Context, Diagnostic, Error, ModuleRef, SnapshotUpdate};
use crate::check::{Checker, TestSuite};
use crate::report::text::truncate_middle;
use crate::source::{self, Sources};
use crate::study::{
    SnapshotChange, SnapshotFile, TestResult, run_tests, snapshot_changes, snapshot_heading,
};

const MAX_QUOTED: usize = 80;

pub struct TestListing {
    /// It changes with any text that the tests are compiled from.
    pub fingerprint: u64,
    pub tests: Vec<ListedTest>,
    pub obsolete: Vec<ObsoleteTest>,
    /// Why the `.snap` file cannot be read.
    pub snapshot_errors: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct ListedTest {
    heading: String,
    title: String,
    line: usize,
    /// Its lines in the `.snap` file.
    stored: Vec<String>,
}

/// Snapshots that belong to no test.
#[derive(Serialize)]
pub struct ObsoleteTest {
    heading: String,
    changes: Vec<SnapshotChange>,
}

#[derive(Serialize)]
pub struct TestOutcome {
    heading: String,
    #[serde(skip)]
    pub failures: Vec<Diagnostic>,
    /// Its snapshots, as [`Context::accept_snapshots`] takes them.
    lines: Vec<String>,
    /// `None` if it failed, if they agree with those stored, or if there is no file to compare.
    changes: Option<Vec<SnapshotChange>>,
}

impl<'a> Context<'a> {
    pub(crate) fn list_tests(&self, module: &ModuleRef) -> Result<TestListing, Error> {
        let (suite, checker) = self.suite(module)?;
        let sources = checker.sources();
        let (file, error) = match snapshot_path(module).map(|x| self.stored_snapshots(&x)) {
            Some(Err(error)) => (SnapshotFile::default(), Some(error)),
            read => (read.and_then(Result::ok).unwrap_or_default(), None),
        };
        let mut stored = file.by_heading();
        let tests = suite.tests.iter().map(|test| {
            let (title, span) = (suite.program[*test].name.clone(), suite.program[*test].span);
            let heading = snapshot_heading(&title);
            let lines = stored.remove(&*heading).into_iter().flatten().map(String::from);
            let line = sources.file(span.file).position(span.start).line;
            ListedTest { heading, title, line, stored: lines.collect() }
        });
        let tests = tests.collect();
        let obsolete = file.headings().filter_map(|heading| {
            let changes = snapshot_changes(stored.get(heading)?, &[]);
            Some(ObsoleteTest { heading: heading.into(), changes })
        });
        Ok(TestListing {
            fingerprint: sources.fingerprint(),
            tests,
            obsolete: obsolete.collect(),
            snapshot_errors: self.diagnostics(error, sources),
        })
    }

    pub(crate) fn run_some_tests(
        &self,
        module: &ModuleRef,
        headings: &BTreeSet<String>,
    ) -> Result<Vec<TestOutcome>, Error> {
        let (mut suite, checker) = self.suite(module)?;
        suite.tests.retain(|test| headings.contains(&snapshot_heading(&suite.program[*test].name)));
        let results = run_tests(&suite, &checker);
        self.check_cancelled()?;
        let file = snapshot_path(module).and_then(|path| self.stored_snapshots(&path).ok());
        let stored = file.as_ref().map(SnapshotFile::by_heading);
        let outcome = |result: &TestResult| {
            let (heading, lines) = (result.heading(), result.lines());
            let old = stored.as_ref().map(|all| all.get(&*heading).map_or(&[][..], Vec::as_slice));
            let differing =
                old.filter(|old| result.failures.is_empty() && !result.agrees_with(old));
            let sources = checker.sources();
            let failures = result.failures.iter().map(|x| with_labels_as_notes(x, result, sources));
            TestOutcome {
                failures: self.diagnostics(failures, sources),
                changes: differing.map(|old| snapshot_changes(old, &lines)),
                lines: lines.into_iter().map(String::from).collect(),
                heading,
            }
        };
        Ok(results.iter().map(outcome).collect())
    }

    /// Stores these lines under their headings, and leaves the rest. No lines remove a heading.
    pub(crate) fn accept_snapshots(
        &self,
        module: &ModuleRef,
        accepted: &BTreeMap<String, Vec<String>>,
    ) -> Result<Option<SnapshotUpdate>, Error> {
        let Some(path) = snapshot_path(module) else { return Ok(None) };
        let (suite, _) = self.suite(module)?;
        let update = |stored: &SnapshotFile| {
            let titles = suite.tests.iter().map(|test| &suite.program[*test].name);
            let current: Vec<_> = titles.map(|title| snapshot_heading(title)).collect();
            let obsolete = stored.headings().map(String::from).filter(|x| !current.contains(x));
            stored.with_entries(current.iter().cloned().chain(obsolete).map(|heading| {
                let lines = accepted.get(&heading).map(|x| x.iter().map(String::as_str).collect());
                (heading, lines)
            }))
        };
        self.update_snapshots(path, update, &|_| Ok(())).map_err(Error::unplaced)
    }

    fn suite(&self, module: &ModuleRef) -> Result<(TestSuite, Checker<'a>), Error> {
        let mut checker = self.checker();
        let suite =
            checker.suite(module).map_err(|errors| self.error(errors, checker.sources()))?;
        Ok((suite, checker))
    }
}

/// The labels give the values that were found, which a list of failures has no excerpt to show by.
fn with_labels_as_notes(
    failure: &source::Diagnostic,
    test: &TestResult,
    sources: &Sources,
) -> source::Diagnostic {
    let labels = failure.labels.iter().filter(|x| x.span != test.span && !x.message.is_empty());
    let notes = labels.map(|label| {
        format!("`{}`: {}", truncate_middle(sources.text(label.span), MAX_QUOTED), label.message)
    });
    source::Diagnostic { notes: notes.chain(failure.notes.clone()).collect(), ..failure.clone() }
}
