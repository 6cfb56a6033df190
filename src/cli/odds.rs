//! `wgr odds`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{OutputArgs, SolveArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::watch::{TrackingLoader, WatchArgs};
use crate::api::{self, Method, Reads};
use crate::source::Diagnostic;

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
        let (context, method) = (super::context(disk), self.options.method()?);
        let question = context.prepare(&self.options.query()?)?;
        console.print_diagnostics(&question.warnings());
        self.plot.check_path(disk)?;
        let reads = if self.output.is_for_programs() { Reads::Joint } else { Reads::Marginals };
        let odds = with_progress(&context, |context| context.solve(&question, method, reads))?;
        if odds.trials().is_some() {
            warn_if_sampled(method, "these are", |x| question.with_causes(&odds, x), console);
        }
        self.output.print(&odds, console)?;
        self.output.finish(&odds, console)?;
        self.plot.write(&odds, disk)
    }
}

/// Warns of a fallback to sampling, unless sampling was requested. `what` is like "these are".
/// `with_causes` adds the values that make the question large.
pub fn warn_if_sampled(
    method: Method,
    what: &str,
    with_causes: impl FnOnce(Diagnostic) -> Vec<api::Diagnostic>,
    console: &Console,
) {
    if let Method::Auto { .. } = method {
        let message = format!("exact odds would take too much work, so {what} sampled");
        let warning = Diagnostic::warning("sampled", message)
            .help("Give `--trials N` to sample at once, and more trials for a narrower margin.");
        console.print_diagnostics(&with_causes(warning));
    }
}
