//! `wgr sweep`

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use clap::Args;

use super::console::{CliError, Console};
use super::odds::warn_if_sampled;
use super::options::{Format, OutputArgs, SolveArgs, all_of, parse_count};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::watch::{TrackingLoader, WatchArgs};
use crate::api::{
    Answer, Cell, Context, Method, Reads, Sweep, SweepJson, SweepRequest, TargetValue,
};
use crate::report::text::format_count;

/// Streamed JSON is flushed at this size.
const CHUNK_BYTES: usize = 1 << 16;

const EXAMPLES: &str = "\
A setting may be a range (press=0..3), a list (cover=open,fort) or all (troop=all).

Examples:
  wgr sweep 'n d6.count(5+) >= 3' n=4..12 --target 60%
  wgr sweep gladiators attack press=0..3 parry=0..3 --of 'result == hit'
  wgr sweep 'a d6.count(5+) + b d6.count(3+)' a=0..9 b=0..9 --where '2 * a + 5 * b <= 20' --best 3";

/// Work out the odds over ranges of inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SweepArgs {
    #[command(flatten)]
    options: SolveArgs,
    /// Mark the cells on either side of this chance or mean, as in 60% or 2.5
    #[arg(long, value_name = "FIGURE", value_parser = parse_target)]
    target: Option<TargetValue>,
    /// Work out only the cells whose inputs meet this condition; may be repeated
    #[arg(long = "where", value_name = "COND", allow_hyphen_values = true)]
    filter: Vec<String>,
    /// Rank the cells, and keep this many with the greatest figure
    #[arg(long, value_name = "N", value_parser = parse_count)]
    best: Option<NonZeroU64>,
    /// Rank the cells, and keep this many with the least figure
    #[arg(long, value_name = "N", value_parser = parse_count)]
    worst: Option<NonZeroU64>,
    /// Keep the best or the worst for each value of this setting; may be repeated
    #[arg(long, value_name = "INPUT", value_delimiter = ',')]
    per: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl SweepArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let (context, method) = (super::context(disk), self.options.method()?);
        let request = SweepRequest {
            query: self.options.query()?,
            method,
            target: self.target,
            filter: all_of(&self.filter),
            best: self.best,
            worst: self.worst,
            per: self.per.clone(),
        };
        let mut sweep = context.prepare_sweep(&request)?;
        console.print_diagnostics(sweep.warnings());
        self.plot.check_path(disk)?;

        let is_json = self.output.format == Format::Json;
        if !is_json || self.target.is_some() || self.plot.is_requested() {
            context.gather_figures(&mut sweep, &request)?;
        }
        let (mut json, mut written) = (SweepJson::default(), Ok(()));
        let on_cell = |cell: Cell| {
            if is_json {
                json.push(cell);
            }
            if json.bytes.len() >= CHUNK_BYTES {
                written = console.stream(&json.bytes);
                json.bytes.clear();
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let reads = if is_json { Reads::Joint } else { Reads::Marginals };
        let work = |context: &Context| context.run_sweep(&mut sweep, method, reads, on_cell);
        // A progress bar would interleave with JSON streamed to the same terminal.
        let is_streamed = is_json && console.is_terminal();
        let result = if is_streamed { work(&context) } else { with_progress(&context, work) };
        written?;
        result?;

        warn_of_sampled_cells(&sweep, method, console);
        match is_json {
            true => console.print(&json.finish(&sweep))?,
            false => self.output.print(&sweep, console)?,
        }
        self.output.finish(&sweep, console)?;
        self.plot.write(&sweep, disk)
    }
}

pub fn warn_of_sampled_cells(sweep: &Answer<Sweep>, method: Method, console: &Console) {
    if let count @ 1.. = sweep.sampled_count {
        let verb = if count == 1 { "is" } else { "are" };
        let what = format!("{} {verb}", format_count(count, "cell"));
        warn_if_sampled(method, &what, |warning| sweep.with_causes(warning), console);
    }
}

fn parse_target(text: &str) -> Result<TargetValue, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let target = match (text.strip_suffix('%'), text.split_once('/')) {
        (Some(percent), _) => number(percent).map(|x| TargetValue::Probability(x / 100.0)),
        (_, Some((a, b))) => number(a).zip(number(b)).map(|(a, b)| TargetValue::Number(a / b)),
        _ => number(text).map(TargetValue::Number),
    };
    let target = target.filter(|target| target.to_f64().is_finite());
    target.ok_or_else(|| "give a chance such as 60%, or a number such as 2.5".into())
}
