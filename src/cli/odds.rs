//! `wgr odds`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{Format, OutputArgs, SolveArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::compile_question;
use super::watch::{TrackingLoader, WatchArgs};
use crate::check::Checker;
use crate::odds::Method;
use crate::report::plot::{self, FigureSpec};
use crate::report::{self, json, spreadsheet};
use crate::source::{Diagnostic, Sources};
use crate::study::SolveOptions;

const EXAMPLES: &str = "\
Examples:
  wgr odds 4d6kh3 --plot stats.svg
  wgr odds 2d6 --given 'result >= 7' --fractions
  wgr odds impetus melee attacker.vbu=6 --of loser";

/// Work out the chance of every outcome
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct OddsArgs {
    #[command(flatten)]
    options: SolveArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl OddsArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let (solve_options, query) = (self.options.solve_options()?, self.options.query()?);
        let question = compile_question(&mut Checker::new(disk), &query, console)?;
        self.plot.check_path(disk)?;
        let odds = with_progress(|watcher| question.solve(solve_options, watcher))
            .map_err(|diagnostic| CliError::new(diagnostic, &question.sources))?;
        if odds.method != Method::Exact {
            warn_if_sampled(solve_options, "these are", console);
        }
        let shape = &question.shape;
        match self.output.format {
            Format::Json => console.print(&json::odds(&odds, shape)),
            Format::Csv => {
                console.print_notes(&report::remarks(&odds, shape));
                console.print(&spreadsheet::odds(&odds, &shape.ty))
            }
            _ => console
                .print(&self.output.render_page(console.theme, |l| report::chart(&odds, shape, l))),
        }?;
        let assumed = &question.compiled.assumed;
        self.output.print_assumed(assumed, console)?;
        let figure_spec =
            |width| FigureSpec::for_odds(&query, shape, width).with_assumptions(assumed);
        Ok(self.plot.write(|width| plot::odds(&odds, shape, &figure_spec(width)))?)
    }
}

/// Warns of a fallback to sampling, unless sampling was requested. `what` is like "these are".
pub fn warn_if_sampled(solve_options: SolveOptions, what: &str, console: &Console) {
    if let SolveOptions::Floats { .. } = solve_options {
        let message = format!("exact odds would take too much work, so {what} sampled");
        let warning = Diagnostic::warning("sampled", message)
            .help("Give `--trials N` to sample at once, and more trials for a narrower margin.");
        console.print_diagnostics(&[warning], &Sources::default());
    }
}
