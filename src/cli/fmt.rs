//! `wgr fmt`

use std::path::PathBuf;

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::write::{FileRole, write_file};
use crate::api::{Error, FmtRequest, ModuleRef};
use crate::report::text::{format_count, sanitise};
use crate::source::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  wgr fmt
  wgr fmt my_rules.wgr --check";

/// Tidy rule files: indent them, line up their tables, and make pasted text plain
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct FmtArgs {
    /// Rule files, or folders of them [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing: show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

impl FmtArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let (mut changed, mut unchanged, mut failed) = (0, 0, 0);
        for subject in disk::expand_paths(&self.paths)? {
            match self.format_file(&subject, console) {
                Ok(None) => unchanged += 1,
                Ok(Some(report)) => {
                    changed += 1;
                    console.print(&report)?;
                }
                Err(error) => {
                    failed += 1;
                    console.print_diagnostics(error.diagnostics());
                }
            }
        }
        console.print(&self.summary(changed, unchanged, failed))?;
        let is_success = failed == 0 && !(self.check && changed > 0);
        if is_success { Ok(()) } else { Err(CliError::AlreadyReported) }
    }

    /// Returns the report to print, or `None` if the file is already formatted.
    fn format_file(&self, module: &ModuleRef, console: &Console) -> Result<Option<String>, Error> {
        let ModuleRef::File(path) = module else {
            return Err(Error::unplaced(built_in_error(module)));
        };
        let formatted = super::context(&DiskLoader).fmt(&FmtRequest::new(path.clone()))?;
        console.print_diagnostics(formatted.warnings());
        let name = module.to_string();
        if !formatted.is_changed() {
            return Ok(None);
        }
        if self.check {
            return Ok(Some(format!(
                "Would format {}\n{}\n",
                sanitise(&name),
                formatted.changes()
            )));
        }
        write_file(path, formatted.text(), FileRole::Formatted).map_err(Error::unplaced)?;
        Ok(Some(format!("Formatted {}\n", sanitise(&name))))
    }

    fn summary(&self, changed: usize, unchanged: usize, failed: usize) -> String {
        let done = if self.check { "to format" } else { "formatted" };
        let counts = [(changed, done), (unchanged, "tidy already"), (failed, "left untouched")];
        let parts = counts.into_iter().filter(|&(count, _)| count > 0);
        let parts: Vec<_> =
            parts.map(|(n, state)| format!("{} {state}", format_count(n, "file"))).collect();
        parts.join(", ") + ".\n"
    }
}

fn built_in_error(module: &ModuleRef) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("`{module}` is built into wgr, and tidy already"))
        .help(format!("For a file of your own, write its whole name, as in `{module}.wgr`."))
}
