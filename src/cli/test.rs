//! `wgr test`

use std::path::PathBuf;

use clap::Args;

use super::console::{CliError, Console};
use super::disk;
use super::watch::{TrackingLoader, WatchArgs};
use super::write::{FileRole, write_file};
use crate::api::{ModuleRef, SnapshotUpdate, TestRequest, Tested};
use crate::report::page::TextStyle;

const EXAMPLES: &str = "\
Examples:
  wgr test
  wgr test my_rules.wgr --update";

const NO_TESTS: &str = "There are no tests here. A file does not inherit those of what it extends.";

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

impl TestArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        disk.track_folders(&self.paths);
        let modules = disk::expand_paths(&self.paths)?.into_iter();
        let requests: Vec<_> =
            modules.map(|module| TestRequest { module, update: self.update }).collect();
        let store = |SnapshotUpdate { path, text }: &SnapshotUpdate| {
            write_file(path, text.as_deref().unwrap_or_default(), FileRole::Snapshots)
                .map(|()| disk.record_write(path))
        };
        let print_line = |failed: usize, text| {
            let style = if failed > 0 { TextStyle::Error } else { TextStyle::Plain };
            console.print(&console.line(style, text))
        };
        let (mut all_passed, mut all_failed) = (0, 0);
        super::context(disk).test_each(&requests, &store, |module, result| {
            // An error that prevents a file's tests from running counts as one failure.
            let (passed, failed, remark, diagnostics) = match &result {
                Ok(x) => (x.passed, x.failed, remark(x), [x.warnings(), &x.failures].concat()),
                Err(error) => (0, 1, String::new(), error.diagnostics().into()),
            };
            (all_passed, all_failed) = (all_passed + passed, all_failed + failed);
            console.print_diagnostics(&diagnostics);
            match (passed, failed) {
                (0, 0) if remark.is_empty() => Ok(()),
                (_, 0) => print_line(0, format!("ok    {module}{remark}")),
                _ => print_line(failed, format!("FAIL  {module}{remark}")),
            }
        })?;
        print_line(all_failed, format!("{all_passed} passed, {all_failed} failed"))?;
        if all_passed + all_failed == 0 {
            console.print_notes(&[NO_TESTS.into()]);
        }
        if all_failed == 0 { Ok(()) } else { Err(CliError::AlreadyReported) }
    }
}

/// What became of the snapshots, in brackets, if there is anything to say.
fn remark(tested: &Tested) -> String {
    match &tested.update {
        Some(SnapshotUpdate { path, text }) => {
            let done = match text {
                Some(_) => "wrote",
                None if path.exists() => "emptied",
                None => "removed",
            };
            format!(" ({done} {})", ModuleRef::file(path))
        }
        None if tested.has_unchecked_snapshots => {
            " (snapshots not compared, as the built-in library keeps none)".into()
        }
        None => String::new(),
    }
}
