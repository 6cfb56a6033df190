//! `wgr diff`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{FocusArgs, OutputArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::{parse_module_pair, parse_moduleless_query};
use super::watch::{TrackingLoader, WatchArgs};
use crate::api::{DiffRequest, ListRequest};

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
        let ([base, variant], rest) = parse_module_pair(&self.question, disk)?;
        let (context, query) = (super::context(disk), parse_moduleless_query(rest)?);
        if self.plot.is_requested() {
            // This only records which files are read. Their errors are reported below.
            _ = [&base, &variant].map(|side| context.list(&ListRequest::new(Some(side.clone()))));
            self.plot.check_path(disk)?;
        }
        let request = DiffRequest { base, variant, query: self.focus.apply_to(query) };
        let diff = with_progress(&context, |context| context.diff(&request))?;
        console.print_diagnostics(diff.warnings());
        self.output.print(&diff, console)?;
        if diff.always_fails() {
            return Err(CliError::AlreadyReported);
        }
        self.output.finish(&diff, console)?;
        self.plot.write(&diff, disk)
    }
}
