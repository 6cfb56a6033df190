//! Running a module's tests, and comparing or renewing its snapshots.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Answer, Context, Diagnostic, Error, ModuleRef, TestRequest};
use crate::source::{self, Decoded, decode, limits};
use crate::study::{SnapshotFile, TestResult, run_tests};

/// How a module's tests went.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// How many tests passed.
    pub passed: usize,
    /// How many failed. A fault in the `.snap` file counts as one.
    pub failed: usize,
    /// What went wrong.
    pub failures: Vec<Diagnostic>,
    /// After a request to update, how the `.snap` file must change, if at all.
    pub update: Option<SnapshotUpdate>,
    /// Whether it has snapshots that were not compared, as the library keeps none.
    pub has_unchecked_snapshots: bool,
}

/// A change for the caller to make to a `.snap` file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SnapshotUpdate {
    /// The file.
    pub path: PathBuf,
    /// Its new text; `None` if it is to be removed.
    pub text: Option<String>,
}

type StoreSnapshots<'a> = &'a (dyn Fn(&SnapshotUpdate) -> Result<(), source::Diagnostic> + Sync);

impl Context<'_> {
    /// Runs a module's tests. A failed test is an answer; a module that does not check is an error.
    pub fn test(&self, request: &TestRequest) -> Result<Answer<Tested>, Error> {
        self.test_and_store(request, &|_| Ok(()))
    }

    /// Runs the requests in parallel, and passes their results to `consume` in order.
    #[cfg(feature = "cli")]
    pub(crate) fn test_each<E>(
        &self,
        requests: &[TestRequest],
        store: StoreSnapshots,
        mut consume: impl FnMut(&ModuleRef, Result<Answer<Tested>, Error>) -> Result<(), E>,
    ) -> Result<(), E> {
        let run = |job: usize| (&requests[job].module, self.test_and_store(&requests[job], store));
        crate::study::map_ordered(
            requests.len(),
            || &run,
            |(module, result)| consume(module, result),
        )
    }

    fn test_and_store(
        &self,
        request: &TestRequest,
        store: StoreSnapshots,
    ) -> Result<Answer<Tested>, Error> {
        let mut checker = self.checker();
        let (suite, sources) = (checker.suite(&request.module), checker.sources());
        let suite = suite.map_err(|errors| self.error(errors, sources))?;
        let mut results = run_tests(&suite, &checker);
        self.check_cancelled_in(sources)?;
        let (mut update, mut file_errors) = (None, Vec::new());
        if let Some(path) = snapshot_path(&request.module) {
            let done = match request.update {
                true => {
                    self.update_snapshots(path, |x| x.updated(&results), store).map(|x| update = x)
                }
                false => self.compare_snapshots(&path, &mut results).map(|x| file_errors = x),
            };
            if let Err(error) = done {
                // A test whose snapshots could not be compared or stored has not passed.
                results.retain(|test| !test.has_snapshots() || !test.failures.is_empty());
                file_errors.push(error);
            }
        }
        let has_unchecked_snapshots = matches!(request.module, ModuleRef::Library(_))
            && results.iter().any(TestResult::has_snapshots);
        let passed = results.iter().filter(|result| result.failures.is_empty()).count();
        let failed = results.len() - passed + file_errors.len();
        let failures = results.into_iter().flat_map(|result| result.failures).chain(file_errors);
        let failures = self.diagnostics(failures, sources);
        let tested = Tested { passed, failed, failures, update, has_unchecked_snapshots };
        self.answer(tested, &suite.warnings, sources)
    }

    /// Returns errors for the stored snapshots that belong to no test.
    fn compare_snapshots(
        &self,
        path: &Path,
        results: &mut [TestResult],
    ) -> Result<Vec<source::Diagnostic>, source::Diagnostic> {
        let name = display_name(path);
        let stored = self.stored_snapshots(path)?;
        stored.compare(&name, results);
        Ok(stored.find_obsolete(&name, results))
    }

    pub(super) fn update_snapshots(
        &self,
        path: PathBuf,
        update: impl FnOnce(&SnapshotFile) -> SnapshotFile,
        store: StoreSnapshots,
    ) -> Result<Option<SnapshotUpdate>, source::Diagnostic> {
        let decoded = self.read_snapshots(&path)?;
        let stored = SnapshotFile::parse(&display_name(&path), &decoded.text)?;
        let updated = update(&stored);
        if updated == stored {
            return Ok(None);
        }
        decoded.check_rewritable()?;
        let update = SnapshotUpdate { path, text: updated.render() };
        if update.text.as_ref().is_some_and(|text| text.len() > limits::FILE_SIZE.max) {
            return Err(limits::FILE_SIZE.exceeded().help("Take fewer or smaller snapshots."));
        }
        store(&update)?;
        Ok(Some(update))
    }

    pub(super) fn stored_snapshots(&self, path: &Path) -> Result<SnapshotFile, source::Diagnostic> {
        SnapshotFile::parse(&display_name(path), &self.read_snapshots(path)?.text)
    }

    /// A missing file is read as an empty one.
    fn read_snapshots(&self, path: &Path) -> Result<Decoded, source::Diagnostic> {
        let name = display_name(path);
        match self.loader.read(path) {
            Ok(bytes) => decode(&name, &bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => decode(&name, &[]),
            Err(error) => {
                let message = format!("cannot read `{name}`: {}", error.kind());
                Err(source::Diagnostic::error("unreadable-file", message)
                    .help("Snapshots are kept there, so make it a file that you may read."))
            }
        }
    }
}

/// The library keeps no snapshots.
pub fn snapshot_path(module: &ModuleRef) -> Option<PathBuf> {
    if let ModuleRef::File(path) = module { Some(path.with_extension("snap")) } else { None }
}

fn display_name(path: &Path) -> String {
    ModuleRef::file(path).to_string()
}
