//! `wgr fmt`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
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
        let written = write_unless_readonly(path, formatted.text());
        written.map_err(|error| Error::unplaced(write_error(&name, &error)))?;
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

/// A rename needs only the directory's permission, so the read-only flag is checked here.
fn write_unless_readonly(path: &Path, text: &str) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    disk::replace_atomically(path, text)
}

fn built_in_error(module: &ModuleRef) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("`{module}` is built into wgr, and tidy already"))
        .help(format!("For a file of your own, write its whole name, as in `{module}.wgr`."))
}

fn write_error(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write `{name}`: {}", error.kind()))
        .help("Make it a file that you may change, in a folder that you may write in.")
}
