//! `wgr roll`

use clap::Args;

use super::console::{CliError, Console};
use super::disk::DiskLoader;
use super::options::{self, Format, OutputArgs, conflict_error, random_seed};
use super::question::{QuestionArgs, compile_question};
use crate::check::Checker;
use crate::eval::{DiceSource, ReplayDice, SeededDice};
use crate::explain::RollResult;
use crate::report::rolls::MAX_EXPLAINED;
use crate::report::{json, rolls, spreadsheet};
use crate::source::Diagnostic;
use crate::source::limits::Limit;
use crate::study::CompiledQuestion;

const ROLLS: Limit = Limit { max: 100_000, unit: "rolls at a time" };
const FACES: Limit = Limit { max: 20_000_000, unit: "dice in all the rolls together" };

const EXAMPLES: &str = "\
Examples:
  wgr roll 4d6kh3 --times 6
  wgr roll 'atk = 2d6 + press; def = 2d6; if atk > def then hit' press=1 --dice 3,4,5,1
  wgr roll impetus 'melee(celts, libyans)' --seed 7";

/// Roll the dice, and explain every step
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct RollArgs {
    #[command(flatten)]
    words: QuestionArgs,
    /// Roll the same dice as an earlier roll with this seed
    #[arg(long, value_name = "N", value_parser = options::parse_seed)]
    seed: Option<u64>,
    /// Use these faces, in the order rolled, as in 5,5,6
    #[arg(long, value_name = "FACES")]
    dice: Option<String>,
    /// Roll this many times; more than 20 are listed instead of explained
    #[arg(long, value_name = "N", default_value = "1", value_parser = options::parse_count)]
    times: u64,
    #[command(flatten)]
    output: OutputArgs,
}

impl RollArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let (mut dice, seed) = self.dice_source()?;
        let question =
            compile_question(&mut Checker::new(&DiskLoader), &self.words.query()?, console)?;
        let rolls = self.roll_all(&question, dice.as_mut())?;
        let error = rolls.last().and_then(|last| last.result.as_ref().err());
        let ty = &question.shape.ty;
        match (self.output.format, error) {
            // Machine formats get no partial output; text shows the roll up to the error.
            (Format::Json | Format::Csv, Some(_)) => {}
            (Format::Json, None) => console.print(&json::rolls(&rolls, seed, ty))?,
            (Format::Csv, None) => console.print(&spreadsheet::rolls(&rolls, seed, ty))?,
            _ => console.print(
                &self.output.render_page(console.theme, |l| rolls::page(&rolls, seed, ty, l)),
            )?,
        }
        match error {
            Some(error) => Err(CliError::new(error.to_diagnostic(), &question.sources)),
            None => self.output.print_assumed(&question.compiled.assumed, console),
        }
    }

    /// Also returns the seed, unless the dice are a replay.
    fn dice_source(&self) -> Result<(Box<dyn DiceSource>, Option<u64>), Diagnostic> {
        match (&self.dice, self.seed) {
            (Some(_), Some(_)) => {
                Err(conflict_error("--dice", "--seed", "Each of them chooses the faces"))
            }
            (Some(_), _) if self.times > 1 => Err(conflict_error(
                "--dice",
                "--times",
                "The same faces always give the same result",
            )),
            (Some(faces), _) => Ok((Box::new(ReplayDice::new(faces)), None)),
            (None, seed) => {
                let seed = seed.unwrap_or_else(random_seed);
                Ok((Box::new(SeededDice::new(seed)), Some(seed)))
            }
        }
    }

    /// Rolls `--times` times, stopping at the first error.
    fn roll_all(
        &self,
        question: &CompiledQuestion,
        dice: &mut dyn DiceSource,
    ) -> Result<Vec<RollResult>, Diagnostic> {
        let too_many =
            |limit: Limit| limit.exceeded().help("For a tally, use `wgr odds --trials`.");
        if self.times > ROLLS.max as u64 {
            return Err(too_many(ROLLS));
        }
        let (mut rolls, mut faces) = (Vec::<RollResult>::new(), 0);
        while rolls.len() < self.times as usize && rolls.last().is_none_or(|r| r.result.is_ok()) {
            if faces > FACES.max {
                return Err(too_many(FACES));
            }
            let is_explained = rolls.len() < MAX_EXPLAINED;
            let rolled =
                if is_explained { question.roll(dice) } else { question.roll_unexplained(dice) };
            faces += rolled.faces.len();
            rolls.push(rolled);
        }
        Ok(rolls)
    }
}
