//! `wgr fmt`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use similar::TextDiff;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use crate::check::{ModuleRef, read_error};
use crate::report::text::{format_count, sanitise, sanitise_lines};
use crate::source::{Diagnostic, Loader, Sources, decode};
use crate::syntax::format;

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
            let (mut sources, mut warnings) = (Sources::default(), Vec::new());
            let result = self.format_file(&subject, &mut sources, &mut warnings);
            console.print_diagnostics(&warnings, &sources);
            match result {
                Ok(None) => unchanged += 1,
                Ok(Some(report)) => {
                    changed += 1;
                    console.print(&report)?;
                }
                Err(diagnostics) => {
                    failed += 1;
                    console.print_diagnostics(&diagnostics, &sources);
                }
            }
        }
        console.print(&self.summary(changed, unchanged, failed))?;
        if failed > 0 || self.check && changed > 0 {
            Err(CliError::AlreadyReported)
        } else {
            Ok(())
        }
    }

    /// Returns the report to print, or `None` if the file is already formatted.
    fn format_file(
        &self,
        subject: &ModuleRef,
        sources: &mut Sources,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<String>, Vec<Diagnostic>> {
        let ModuleRef::File(path) = subject else { return Err(vec![built_in_error(subject)]) };
        let name = disk::strip_current_dir(path).display().to_string();
        let bytes = DiskLoader.read(path).map_err(|error| vec![read_error(subject, &error)])?;
        let file =
            decode(&name, &bytes).map_err(|diagnostic| vec![diagnostic])?.add_to(sources, warnings);
        let text = &sources.file(file).text;
        let formatted = format(file, text)?;
        if formatted.as_bytes() == bytes {
            return Ok(None);
        }
        let printable_name = sanitise(&name);
        if self.check {
            return Ok(Some(format!(
                "Would format {printable_name}\n{}\n",
                render_diff(text, &formatted)
            )));
        }
        write_unless_readonly(path, &formatted)
            .map_err(|error| vec![write_error(&name, &error)])?;
        Ok(Some(format!("Formatted {printable_name}\n")))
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

fn render_diff(text: &str, formatted: &str) -> String {
    let [old, new] = [text, formatted].map(|text| text.lines().collect::<Vec<_>>());
    if old == new {
        return "Only its encoding or line ends would change.\n".into();
    }
    let diff = TextDiff::from_slices(&old, &new);
    sanitise_lines(&diff.unified_diff().context_radius(1).to_string())
}

fn built_in_error(module: &ModuleRef) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("`{module}` is built into wgr, and tidy already"))
        .help(format!("For a file of your own, write its whole name, as in `{module}.wgr`."))
}

fn write_error(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write `{name}`: {}", error.kind()))
        .help("Make it a file that you may change, in a folder that you may write in.")
}
