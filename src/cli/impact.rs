//! `wgr impact`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{FocusArgs, OutputArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::QuestionArgs;
use super::watch::TrackingLoader;
use crate::api::{Error, ImpactRequest, PreparedQuestion};

const EXAMPLES: &str = "\
The figure is the chance of a yes or no, or the mean of a number.

Example:
  wgr impact impetus melee --of 'loser == defender'";

/// Show which modifier lines matter most to a figure
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ImpactArgs {
    #[command(flatten)]
    words: QuestionArgs,
    #[command(flatten)]
    focus: FocusArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
}

impl ImpactArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let disk = TrackingLoader::default();
        let request = ImpactRequest::new(self.focus.apply_to(self.words.query()?));
        let on_prepared = |question: &PreparedQuestion| {
            console.print_diagnostics(&question.warnings());
            self.plot.check_path(&disk).map_err(Error::unplaced)
        };
        let context = super::context(&disk);
        let impact = with_progress(&context, |x| x.impact_after(&request, on_prepared))?;
        self.output.print(&impact, console)?;
        self.output.finish(&impact, console)?;
        self.plot.write(&impact, &disk)
    }
}
