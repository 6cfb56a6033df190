//! `wgr check`

use std::path::PathBuf;

use clap::Args;
use rustc_hash::FxHashSet;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::options::{Format, OutputArgs};
use crate::check::Checker;
use crate::report::page::{Page, TextStyle};
use crate::report::text::format_count;
use crate::report::{DiagnosticRecord, count_summary, first_error_location, json, spreadsheet};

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
        let mut checker = Checker::new(&DiskLoader);
        let (files, mut diagnostics) = match disk::expand_paths(&self.paths) {
            Ok(subjects) => {
                (subjects.len(), subjects.iter().flat_map(|s| checker.check(s)).collect())
            }
            Err(diagnostic) => (0, vec![diagnostic]),
        };
        // Deduplicate, since a file may be imported by several others.
        let (mut seen, mut records) = (FxHashSet::default(), Vec::new());
        diagnostics.retain(|diagnostic| {
            let record = DiagnosticRecord::new(diagnostic, checker.sources());
            let is_new = seen.insert(record.clone());
            records.extend(is_new.then_some(record));
            is_new
        });

        let mut page = Page::default();
        match self.output.format {
            Format::Text => console.print_diagnostics(&diagnostics, checker.sources()),
            Format::Markdown if !diagnostics.is_empty() => {
                page.table(DiagnosticRecord::to_table(&records))
            }
            _ => {}
        }
        let summary =
            format!("Checked {}: {}.", format_count(files, "file"), count_summary(&diagnostics));
        page.line(TextStyle::Plain, summary);
        if self.output.format == Format::Text && console.error_theme.width.is_some() {
            first_error_location(&diagnostics, checker.sources())
                .into_iter()
                .for_each(|x| page.line(TextStyle::Plain, x));
        }
        console.print(&match self.output.format {
            Format::Json => json::diagnostics(&records),
            Format::Csv => spreadsheet::table(&DiagnosticRecord::to_table(&records)),
            _ => self.output.render_page(console.theme, |_| page),
        })?;
        let fails = diagnostics.iter().any(|diagnostic| self.strict || diagnostic.is_error());
        if fails { Err(CliError::AlreadyReported) } else { Ok(()) }
    }
}
