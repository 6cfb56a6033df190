//! `wgr sweep`

use std::io;

use clap::Args;

use super::console::{CliError, Console};
use super::odds::warn_if_sampled;
use super::options::{Format, OutputArgs, SolveArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::watch::{TrackingLoader, WatchArgs};
use crate::check::Checker;
use crate::odds::Method;
use crate::report::plot::{self, FigureSpec};
use crate::report::text::format_count;
use crate::report::{json, matrix, spreadsheet};
use crate::source::Diagnostic;
use crate::study::{self, ProgressCallback, SweepCell, SweepGrid, TargetValue};

/// Streamed JSON is flushed at this size.
const CHUNK_BYTES: usize = 1 << 16;

const EXAMPLES: &str = "\
A setting may be a range (press=0..3), a list (cover=open,fort) or all (troop=all).

Examples:
  wgr sweep 'n d6.count(5+) >= 3' n=4..12 --target 60%
  wgr sweep gladiators attack press=0..3 parry=0..3 --of 'result == hit'";

/// Work out the odds over ranges of inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SweepArgs {
    #[command(flatten)]
    options: SolveArgs,
    /// Mark the cells on either side of this chance or mean, as in 60% or 2.5
    #[arg(long, value_name = "FIGURE", value_parser = parse_target)]
    target: Option<TargetValue>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

/// What the exit status and the warnings depend on.
#[derive(Default)]
struct CellCounts {
    solved: usize,
    sampled: usize,
    first_error: Option<Diagnostic>,
}

impl SweepArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let (solve_options, mut checker) = (self.options.solve_options()?, Checker::new(disk));
        let query = self.options.query()?;
        let sweep = study::Sweep::new(&mut checker, &query);
        let sweep = sweep
            .map_err(|diagnostics| CliError::Diagnostics(diagnostics, checker.sources().clone()))?;
        console.print_diagnostics(&sweep.warnings, checker.sources());
        self.plot.check_path(disk)?;

        let is_json = self.output.format == Format::Json;
        let mut cells = is_json.then(|| json::SweepJsonWriter::new(&sweep.inputs, &sweep.shape));
        let needs_grid = !is_json || self.target.is_some() || self.plot.is_requested();
        let mut grid = needs_grid.then(|| SweepGrid::new(&sweep)).transpose()?;
        let sweep_target = grid
            .as_ref()
            .zip(self.target)
            .map(|(grid, target)| grid.resolve_target(target))
            .transpose()?;
        let mut counts = CellCounts::default();
        let on_cell = |cell: SweepCell| {
            grid.iter_mut().for_each(|grid| grid.push(&cell));
            cells.iter_mut().try_for_each(|cells| stream_cell(cells, &cell, console))?;
            counts.record(cell);
            io::Result::Ok(())
        };
        let work = |watcher: ProgressCallback| sweep.run(solve_options, watcher, on_cell);
        // A progress bar would interleave with JSON streamed to the same terminal.
        if is_json && console.is_terminal() { work(&|_| {}) } else { with_progress(work) }?;

        if counts.sampled > 0 {
            let verb = if counts.sampled == 1 { "is" } else { "are" };
            warn_if_sampled(
                solve_options,
                &format!("{} {verb}", format_count(counts.sampled, "cell")),
                console,
            );
        }
        if let Some(cells) = cells {
            console.print(&cells.finish(grid.as_ref().zip(sweep_target.as_ref())))?;
        } else if let Some(grid) = &grid {
            self.print(grid, sweep_target.as_ref(), console)?;
        }
        if let Some(error) = counts.first_error.filter(|_| counts.solved == 0) {
            return Err(CliError::new(error.note("Every cell fails."), checker.sources()));
        }
        self.output.print_assumed(&sweep.assumed, console)?;
        let Some(grid) = &grid else { return Ok(()) };
        let figure_spec =
            |width| FigureSpec::for_sweep(&query, &sweep, width).with_assumptions(&sweep.assumed);
        Ok(self
            .plot
            .write(|width| plot::sweep(grid, sweep_target.as_ref(), &figure_spec(width)))?)
    }

    fn print(
        &self,
        grid: &SweepGrid,
        sweep_target: Option<&study::SweepTarget>,
        console: &Console,
    ) -> Result<(), CliError> {
        if self.output.format == Format::Csv {
            console.print_notes(&matrix::wording::remarks(grid));
            return console.print(&spreadsheet::sweep(grid, sweep_target));
        }
        console.print(
            &self
                .output
                .render_page(console.theme, |theme| matrix::matrix(grid, sweep_target, theme)),
        )
    }
}

fn stream_cell(
    cells: &mut json::SweepJsonWriter,
    cell: &SweepCell,
    console: &Console,
) -> io::Result<()> {
    cells.push(cell);
    if cells.json.text.len() >= CHUNK_BYTES {
        console.stream(&cells.json.text)?;
        cells.json.text.clear();
    }
    Ok(())
}

impl CellCounts {
    fn record(&mut self, cell: SweepCell) {
        match cell.solution {
            Ok(odds) => {
                self.solved += 1;
                self.sampled += usize::from(odds.method != Method::Exact);
            }
            Err(error) => _ = self.first_error.get_or_insert(*error),
        }
    }
}

fn parse_target(text: &str) -> Result<TargetValue, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let target = match (text.strip_suffix('%'), text.split_once('/')) {
        (Some(percent), _) => {
            number(percent).map(|percent| TargetValue::Probability(percent / 100.0))
        }
        (_, Some((numerator, denominator))) => {
            number(numerator).zip(number(denominator)).map(|(a, b)| TargetValue::Number(a / b))
        }
        _ => number(text).map(TargetValue::Number),
    };
    let target = target.filter(|target| target.to_f64().is_finite());
    target.ok_or_else(|| "give a chance such as 60%, or a number such as 2.5".into())
}
