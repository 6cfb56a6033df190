//! `wgr balance`

use std::path::PathBuf;

use clap::Args;

use super::console::{CliError, Console};
use super::new::seen_from;
use super::options::{FocusArgs, OutputArgs};
use super::plot::PlotArgs;
use super::progress::with_progress;
use super::question::QuestionArgs;
use super::watch::{TrackingLoader, WatchArgs};
use super::write::{FileRole, check_target, write_file};
use crate::api::{BalanceRequest, Diagnostic, Error, Pricing};
use crate::source::paths::has_extension;

const EXAMPLES: &str = "\
Two settings list the same types, and the question comes to the first one's success.

Examples:
  wgr balance 'a d6 + 6 - 3 * a > b d6 + 6 - 3 * b' a=1..4 b=1..4

For fair costs, where armies.wgr has an enum with a column `cost`:
    wgr balance armies.wgr battle ours=all theirs=all --of 'winner == us' \\
      --cost cost --points 60 --numbers our_figures,their_figures";

/// Work out which types beat which, and what they should cost
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BalanceArgs {
    #[command(flatten)]
    words: QuestionArgs,
    #[command(flatten)]
    focus: FocusArgs,
    /// Fight at equal points and find fair costs; this column or field has each type's cost
    #[arg(long, value_name = "COLUMN", requires_all = ["points", "numbers"])]
    cost: Option<String>,
    /// What each side spends
    #[arg(long, value_name = "N", requires = "cost", value_parser = parse_points)]
    points: Option<f64>,
    /// The inputs that say how many the first side fields, and the second
    #[arg(long, value_name = "FIRST,SECOND", requires = "cost", value_parser = parse_numbers)]
    numbers: Option<[String; 2]>,
    /// The type that keeps its cost, if not the first
    #[arg(long, value_name = "TYPE", requires = "cost")]
    pin: Option<String>,
    /// Fit the fair costs to these columns, with commas between, to price new types by
    #[arg(long, value_name = "COLUMNS", requires = "cost", value_delimiter = ',')]
    formula: Vec<String>,
    /// Write a new house rule that sets the fair costs, rounded
    #[arg(long, value_name = "FILE.wgr", requires = "cost", conflicts_with = "watch", value_parser = parse_rule_path)]
    amend: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl BalanceArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        self.watch.run(console, |disk| self.run_once(disk, console))
    }

    fn run_once(&self, disk: &TrackingLoader, console: &Console) -> Result<(), CliError> {
        let query = self.focus.apply_to(self.words.query()?);
        let request = BalanceRequest { query, pricing: self.pricing() };
        if let Some(path) = &self.amend {
            check_target(path, FileRole::New)?;
        }
        let on_prepared = |warnings: &[Diagnostic]| {
            console.print_diagnostics(warnings);
            self.plot.check_path(disk).map_err(Error::unplaced)
        };
        let (context, amends) = (super::context(disk), self.amend.is_some());
        let balance = with_progress(&context, |x| x.balance_after(&request, amends, on_prepared))?;
        self.output.print(&balance, console)?;
        self.output.finish(&balance, console)?;
        self.plot.write(&balance, disk)?;
        if let Some((path, base)) = self.amend.as_ref().zip(request.query.module.as_ref()) {
            let text = balance.house_rule(&seen_from(base, path).extends_operand())?;
            context.check_draft(path, &text)?;
            write_file(path, &text, FileRole::New)?;
            let note = format!("Wrote {}, a house rule that sets the new costs.", path.display());
            console.print_notes(&[note]);
        }
        Ok(())
    }

    fn pricing(&self) -> Option<Pricing> {
        Some(Pricing {
            cost: self.cost.clone()?,
            points: self.points?,
            numbers: self.numbers.clone()?,
            pin: self.pin.clone(),
            formula: self.formula.iter().map(|column| column.trim().into()).collect(),
        })
    }
}

fn parse_points(text: &str) -> Result<f64, String> {
    let whole = super::options::parse_count(text).map(|count| count.get() as f64);
    let points = whole.ok().or(text.parse().ok()).filter(|x: &f64| *x > 0.0 && x.is_finite());
    points.ok_or_else(|| "give a number above 0, such as 60".into())
}

fn parse_numbers(text: &str) -> Result<[String; 2], String> {
    let names: Vec<_> = text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let names = <[&str; 2]>::try_from(names).map(|names| names.map(String::from));
    names
        .map_err(|_| "name two inputs with a comma between, as in our_figures,their_figures".into())
}

fn parse_rule_path(name: &str) -> Result<PathBuf, String> {
    let path = Some(PathBuf::from(name)).filter(|path| has_extension(path, "wgr"));
    path.ok_or_else(|| "give a name that ends in .wgr, such as fair.wgr".into())
}
