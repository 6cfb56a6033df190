//! The options that several commands share.

use std::hash::{BuildHasher, RandomState};

use clap::{Args, ValueEnum};

use super::console::{CliError, Console};
use super::question::QuestionArgs;
use crate::check::{ModuleAssumptions, Query};
use crate::report::page::{Page, TextStyle};
use crate::report::{Theme, assumptions_note};
use crate::source::Diagnostic;
use crate::source::limits::Limit;
use crate::study::SolveOptions;

const TRIALS: Limit = Limit { max: 4_000_000_000, unit: "trials" };

#[derive(Args)]
pub struct OutputArgs {
    /// Text is for people; the others are for programs, spreadsheets and blogs
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
}

/// Which part of the outcome is asked about.
#[derive(Args)]
pub struct FocusArgs {
    /// Ask about this instead, calling the outcome `result`; may be repeated
    #[arg(long, value_name = "EXPR")]
    of: Vec<String>,
    /// Count only the outcomes for which this holds
    #[arg(long, value_name = "COND")]
    given: Vec<String>,
}

/// What to find the odds of, and how.
#[derive(Args)]
pub struct SolveArgs {
    #[command(flatten)]
    words: QuestionArgs,
    #[command(flatten)]
    focus: FocusArgs,
    /// Give exact fractions
    #[arg(long)]
    fractions: bool,
    /// Sample this many rolls instead of working the odds out
    #[arg(long, value_name = "N", value_parser = parse_count)]
    trials: Option<u64>,
    /// Repeat an earlier sample
    #[arg(long, value_name = "N", value_parser = parse_seed)]
    seed: Option<u64>,
}

impl OutputArgs {
    /// Renders as Markdown or as text, according to `--format`.
    pub fn render_page(&self, theme: Theme, build: impl FnOnce(Theme) -> Page) -> String {
        match self.format {
            Format::Markdown => build(Theme::PLAIN).to_markdown(),
            _ => build(theme).to_text(theme),
        }
    }

    /// Prints a note listing the assumed values that the result depends on, if any.
    pub fn print_assumed(
        &self,
        assumed: &[ModuleAssumptions],
        console: &Console,
    ) -> Result<(), CliError> {
        let Some(note) = assumptions_note(assumed) else { return Ok(()) };
        if matches!(self.format, Format::Json | Format::Csv) {
            console.print_notes(&[note]);
            return Ok(());
        }
        let mut page = Page::default();
        page.line(TextStyle::Dim, note);
        console.print(&format!("\n{}", self.render_page(console.theme, |_| page)))
    }
}

impl FocusArgs {
    pub fn apply_to(&self, query: Query) -> Query {
        let given = match &self.given[..] {
            [] | [_] => self.given.first().cloned(),
            several => Some(format!("({})", several.join(") and ("))),
        };
        Query { of: self.of.clone(), given, ..query }
    }
}

impl SolveArgs {
    pub fn query(&self) -> Result<Query, Diagnostic> {
        Ok(self.focus.apply_to(self.words.query()?))
    }

    pub fn solve_options(&self) -> Result<SolveOptions, Diagnostic> {
        match (self.fractions, self.trials, self.seed) {
            (true, Some(_), _) => {
                Err(conflict_error("--fractions", "--trials", "A sample is never exact"))
            }
            (true, _, Some(_)) => {
                Err(conflict_error("--fractions", "--seed", "Exact odds roll no dice"))
            }
            (true, ..) => Ok(SolveOptions::Fractions),
            (_, Some(trials), _) if trials > TRIALS.max as u64 => {
                Err(TRIALS.exceeded().help("Take fewer: a million gives a margin of 0.1 points."))
            }
            (_, Some(trials), seed) => {
                Ok(SolveOptions::Sample { trials, seed: seed.unwrap_or_else(random_seed) })
            }
            (_, None, seed) => {
                Ok(seed.map_or(SolveOptions::DEFAULT, |seed| SolveOptions::Floats { seed }))
            }
        }
    }
}

pub fn conflict_error(first: &str, second: &str, reason: &str) -> Diagnostic {
    Diagnostic::error("options-clash", format!("`{first}` cannot go with `{second}`"))
        .help(format!("{reason}, so leave one of them out."))
}

/// Short enough to retype.
pub fn random_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
}

pub fn parse_seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "a seed is a whole number, such as 7".into())
}

/// A whole number from 1 up, which may be written `1_000_000` or `1,000,000`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let is_grouped = text.split([',', '_']).skip(1).all(|group| group.len() == 3);
    let count = text.replace([',', '_'], "").parse().ok().filter(|&count| count > 0 && is_grouped);
    count.ok_or_else(|| "give a whole number, 1 or more".into())
}
