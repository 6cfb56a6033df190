//! `wgr diff`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{FocusArgs, Format, OutputArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::{parse_module_pair, parse_moduleless_query};
use super::watch::{TrackingLoader, WatchArgs};
use crate::check::{Checker, ModuleAssumptions, ModuleRef, Query};
use crate::report::diff;
use crate::report::plot::{self, FigureSpec};
use crate::study::diff::{self as study, DiffRow};

const QUESTION: &str = "\
BASE VARIANT [RULE] [name=value …]
BASE, VARIANT  .wgr files or library modules
RULE           a rule's name or a script; without it, every rule that the changes reach
name=value     a setting, a range, a list or `all`; without any, the inputs are searched";

const EXAMPLES: &str = "\
Examples:
  wgr diff impetus our_impetus.wgr
  wgr diff impetus our_impetus.wgr melee attacker.vbu=3..7 --of 'loser == defender'";

/// Show what a house rule changes, in the text and in the odds
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct DiffArgs {
    #[arg(help = QUESTION)]
    question: Vec<String>,
    #[command(flatten)]
    focus: FocusArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl DiffArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let (subjects, rest) = parse_module_pair(&self.question, disk)?;
        let (query, mut checker) =
            (self.focus.apply_to(parse_moduleless_query(rest)?), Checker::new(disk));
        if self.plot.is_requested() {
            // This only records which files are read. Their errors are reported below.
            subjects.iter().for_each(|subject| _ = Checker::new(disk).snapshot(subject));
            self.plot.check_path(disk)?;
        }
        let sides = subjects.clone();
        let found =
            with_progress(|watcher| study::Diff::new(&mut checker, subjects, &query, watcher));
        let found = found
            .map_err(|diagnostics| CliError::Diagnostics(diagnostics, checker.sources().clone()))?;
        console.print_diagnostics(&found.warnings, checker.sources());
        console.print(&match self.output.format {
            Format::Json => diff::json(&found),
            Format::Csv => {
                console.print_notes(&diff::remarks(&found));
                diff::csv(&found)
            }
            _ => self.output.render_page(console.theme, |_| diff::page(&found)),
        })?;
        let mut rows = found.rules.iter().flat_map(|rule| &rule.rows).peekable();
        let fails = |row: &DiffRow| row.results.iter().all(Result::is_err);
        if !query.settings.is_empty() && rows.peek().is_some() && rows.all(fails) {
            return Err(CliError::AlreadyReported);
        }
        let assumed = collect_assumed(&mut checker, &found, &sides);
        self.output.print_assumed(&assumed, console)?;
        let figure_spec = |width| FigureSpec::for_diff(&found, width).with_assumptions(&assumed);
        Ok(self.plot.write(|width| plot::diff(&found, &figure_spec(width)))?)
    }
}

/// The assumed values that the compared rules depend on, in the baseline or the variant.
fn collect_assumed(
    checker: &mut Checker,
    diff: &study::Diff,
    sides: &[ModuleRef; 2],
) -> Vec<ModuleAssumptions> {
    let mut merged: Vec<ModuleAssumptions> = Vec::new();
    for (side, rule) in sides.iter().rev().flat_map(|s| diff.rules.iter().map(move |r| (s, r))) {
        let (module, text) = (Some(side.clone()), Some(rule.name.clone()));
        let text = text.filter(|name| name != study::SCRIPT);
        let compiled = checker.compile(&Query { module, text, ..diff.query.clone() });
        for found in compiled.into_iter().flat_map(|compiled| compiled.assumed) {
            let Some(existing) = merged.iter_mut().find(|existing| existing.module == found.module)
            else {
                merged.push(found);
                continue;
            };
            for name in found.names {
                if !existing.names.contains(&name) {
                    existing.names.push(name);
                }
            }
        }
    }
    merged
}
