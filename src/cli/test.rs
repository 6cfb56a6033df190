//! `wgr test`

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{CliError, Console};
use super::disk;
use super::watch::{TrackingLoader, WatchArgs};
use crate::check::{Checker, ModuleRef};
use crate::report::page::{Page, TextStyle};
use crate::source::{Diagnostic, Loader, Sources, decode, limits};
use crate::study::{SnapshotFile, TestResult, map_ordered, run_tests};

const EXAMPLES: &str = "\
Examples:
  wgr test
  wgr test my_rules.wgr --update";

/// Run the tests in rule files
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct TestArgs {
    /// Rule files, folders of them, or library modules [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept new and changed snapshots, and take out those that are gone
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    watch: WatchArgs,
}

/// An error that prevents a file's tests from running counts as one failure.
#[derive(Default)]
struct FileTestReport {
    name: String,
    passed: usize,
    failed: usize,
    snapshot_note: Option<String>,
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

impl TestArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        disk.track_folders(&self.paths);
        let subjects = disk::expand_paths(&self.paths)?;
        let (mut passed, mut failed) = (0, 0);
        let print_line = |has_failed, text| {
            let mut page = Page::default();
            page.line(if has_failed { TextStyle::Error } else { TextStyle::Plain }, text);
            console.print(&page.to_text(console.theme))
        };
        let print_report = |file_report: FileTestReport| {
            (passed, failed) = (passed + file_report.passed, failed + file_report.failed);
            console.print_diagnostics(&file_report.diagnostics, &file_report.sources);
            file_report
                .summary()
                .map_or(Ok(()), |summary| print_line(file_report.failed > 0, summary))
        };
        map_ordered(subjects.len(), || |job| self.test_file(&subjects[job], disk), print_report)?;
        print_line(failed > 0, format!("{passed} passed, {failed} failed"))?;
        if failed == 0 { Ok(()) } else { Err(CliError::AlreadyReported) }
    }

    fn test_file(&self, subject: &ModuleRef, disk: &TrackingLoader) -> FileTestReport {
        let mut checker = Checker::new(disk);
        let suite = checker.suite(subject);
        let sources = checker.sources().clone();
        let mut file_report =
            FileTestReport { name: subject.to_string(), sources, ..FileTestReport::default() };
        let suite = match suite {
            Ok(suite) => suite,
            Err(diagnostics) => return FileTestReport { failed: 1, diagnostics, ..file_report },
        };
        let mut verdicts = run_tests(&suite, &file_report.sources);
        let file_errors = match subject {
            ModuleRef::File(path) => {
                let strays = self.process_snapshots(
                    &path.with_extension("snap"),
                    disk,
                    &mut verdicts,
                    &mut file_report,
                );
                strays.unwrap_or_else(|error| {
                    // A test whose snapshots could not be compared or stored has not passed.
                    verdicts.retain(|test| !test.has_snapshots() || !test.failures.is_empty());
                    vec![error]
                })
            }
            ModuleRef::Library(_) => {
                let remark = "snapshots not compared, as the built-in library keeps none";
                file_report.snapshot_note =
                    verdicts.iter().any(TestResult::has_snapshots).then(|| remark.into());
                Vec::new()
            }
        };
        file_report.passed = verdicts.iter().filter(|verdict| verdict.failures.is_empty()).count();
        file_report.failed = verdicts.len() - file_report.passed + file_errors.len();
        let failures = verdicts.into_iter().flat_map(|verdict| verdict.failures);
        file_report.diagnostics =
            suite.warnings.into_iter().chain(failures).chain(file_errors).collect();
        file_report
    }

    /// Compares or updates the snapshots. Returns errors for stored ones that belong to no test.
    fn process_snapshots(
        &self,
        path: &Path,
        disk: &TrackingLoader,
        verdicts: &mut [TestResult],
        file_report: &mut FileTestReport,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        let name = disk::strip_current_dir(path).display().to_string();
        let stored = match disk.read(path) {
            Ok(bytes) => SnapshotFile::parse(&name, &decode(&name, &bytes)?.text)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => SnapshotFile::default(),
            Err(error) => return Err(snapshot_io_error("unreadable-file", "read", &name, &error)),
        };
        if !self.update {
            stored.compare(&name, verdicts);
            return Ok(stored.find_obsolete(&name, verdicts));
        }
        let updated = stored.updated(verdicts);
        if updated != stored {
            let (result, done) = match updated.render() {
                Some(text) if text.len() > limits::FILE_SIZE.max => {
                    return Err(limits::FILE_SIZE
                        .exceeded()
                        .help("Take fewer or smaller snapshots."));
                }
                Some(text) => (disk::replace_atomically(path, &text), "wrote"),
                None => (std::fs::remove_file(path), "removed"),
            };
            result.map_err(|error| snapshot_io_error("cannot-write", "write", &name, &error))?;
            disk.record_write(path);
            file_report.snapshot_note = Some(format!("{done} {name}"));
        }
        Ok(Vec::new())
    }
}

impl FileTestReport {
    /// `None` if there is nothing to report.
    fn summary(&self) -> Option<String> {
        let remark =
            self.snapshot_note.as_ref().map(|remark| format!(" ({remark})")).unwrap_or_default();
        let status = match (self.passed, self.failed) {
            (0, 0) if remark.is_empty() => return None,
            (_, 0) => "ok  ",
            _ => "FAIL",
        };
        Some(format!("{status}  {}{remark}", self.name))
    }
}

fn snapshot_io_error(code: &'static str, verb: &str, name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(code, format!("cannot {verb} `{name}`: {}", error.kind()))
        .help(format!("Snapshots are kept there, so make it a file that you may {verb}."))
}
