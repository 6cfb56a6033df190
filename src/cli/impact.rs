//! `wgr impact`

use clap::Args;

use super::console::{CliError, Console};
use super::options::{FocusArgs, Format, OutputArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::{QuestionArgs, compile_question};
use super::watch::TrackingLoader;
use crate::check::Checker;
use crate::report::impact;
use crate::report::plot::{self, FigureSpec};
use crate::study;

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
        let (query, mut checker) = (self.focus.apply_to(self.words.query()?), Checker::new(&disk));
        let question = compile_question(&mut checker, &query, console)?;
        self.plot.check_path(&disk)?;
        let found =
            with_progress(|watcher| study::Impact::new(&mut checker, &query, &question, watcher))
                .map_err(|diagnostic| CliError::new(diagnostic, &question.sources))?;
        let metric = query.of.first().or(query.text.as_ref()).map_or("result", |text| text.trim());
        console.print(&match self.output.format {
            Format::Json => impact::json(&found),
            Format::Csv => impact::csv(&found),
            _ => {
                self.output.render_page(console.theme, |theme| impact::page(&found, metric, theme))
            }
        })?;
        let assumed = &question.compiled.assumed;
        self.output.print_assumed(assumed, console)?;
        let figure_spec =
            |width| FigureSpec::for_impact(&query, &found, width).with_assumptions(assumed);
        Ok(self.plot.write(|width| plot::impact(&found, &figure_spec(width)))?)
    }
}
