//! `wgr check`

use std::path::PathBuf;

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::options::{Format, OutputArgs};
use crate::api::{CheckRequest, Checked, Diagnostic};
use crate::report::page::TextStyle;

const EXAMPLES: &str = "\
Examples:
  wgr check
  wgr check my_rules.wgr club/ --strict";

/// Find the mistakes in rule files, without rolling a die
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// Rule files, folders of them, or library modules [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl CheckArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let checked = match disk::expand_paths(&self.paths) {
            Ok(modules) => super::context(&DiskLoader).check(&CheckRequest::new(modules))?,
            Err(error) => Checked::answer(vec![Diagnostic::unplaced(error)], 0),
        };
        let diagnostics = checked.diagnostics();
        if self.output.format == Format::Text {
            console.print_diagnostics(diagnostics);
            for line in
                [checked.summary()].into_iter().chain(console.first_error_location(diagnostics))
            {
                console.print(&console.line(TextStyle::Plain, line))?;
            }
        } else {
            self.output.print(&checked, console)?;
        }
        let fails = diagnostics.iter().any(|diagnostic| self.strict || diagnostic.is_error());
        if fails { Err(CliError::AlreadyReported) } else { Ok(()) }
    }
}
