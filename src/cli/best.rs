//! `wgr best`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{Format, OutputArgs, PlayArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::QuestionArgs;
use super::watch::{TrackingLoader, WatchArgs};
use crate::api::{Best, BestRequest, Error, PreparedQuestion, Report};

const EXAMPLES: &str = "\
The question is a game: a rule or a script whose first line says what a player wants.

Examples:
  wgr best 'you want most result; x = d6; if (you choose \"re-roll\") then d6 else x'
  wgr best 'you want result; x = d6; x + (you choose \"die\" from [4, 8]) d2 == 12' --at 'x > 3'";

/// Work out best play: rules of thumb, what each decision is worth, and false choices
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BestArgs {
    #[command(flatten)]
    words: QuestionArgs,
    /// List the situations in which this holds, with what each option is worth
    #[arg(long, value_name = "COND")]
    at: Option<String>,
    #[command(flatten)]
    play: PlayArgs,
    /// Give the value as an exact fraction
    #[arg(long)]
    fractions: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl BestArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let query = self.play.apply_to(self.words.query()?);
        let request = BestRequest { query, at: self.at.clone(), fractions: self.fractions };
        let on_prepared = |question: &PreparedQuestion| {
            console.print_diagnostics(&question.warnings());
            self.plot.check_path(disk).map_err(Error::unplaced)
        };
        // Only JSON has both the situations and the decisions' figures.
        let (context, is_json) = (super::context(disk), self.output.format == Format::Json);
        let assesses = self.at.is_none() || is_json;
        let best = with_progress(&context, |x| x.best_after(&request, assesses, on_prepared))?;
        if is_json {
            console.print_notes(&Best::remarks(&best));
        }
        self.output.print(&best, console)?;
        self.output.finish(&best, console)?;
        self.plot.write(&best, disk)
    }
}
