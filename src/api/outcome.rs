//! Odds and rolls, as data and as the text that the command prints.

use std::fmt;
use std::sync::OnceLock;

use serde::{Serialize, Serializer};

use super::{Query, Value};
use crate::eval::Face;
use crate::explain::RollResult;
use crate::odds::{self, Method};
use crate::report::json::OddsRecord;
use crate::report::{self, Theme, rolls};
use crate::study::ResultShape;

/// The chance of every outcome. It displays as a bar chart.
///
/// ```
/// let odds = wgr::Question::new("2d6").odds()?;
/// assert_eq!(odds.outcomes().len(), 11);
/// assert!(odds.to_string().contains("mean 7.00"));
/// # Ok::<(), wgr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Odds {
    /// Made on demand, since rendering does not need them.
    outcomes: OnceLock<Vec<Outcome>>,
    pub(super) solution: odds::Solution,
    pub(super) shape: ResultShape,
    pub(super) query: Query,
}

/// A result that can happen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// What the question comes to.
    pub value: Value,
    /// Above 0, and at most 1.
    pub chance: f64,
    /// From [`Question::fractions`](crate::Question::fractions), in lowest terms: `721/1296`.
    pub fraction: Option<String>,
}

impl Odds {
    pub(super) fn new(solution: odds::Solution, shape: &ResultShape, query: &Query) -> Self {
        Self { outcomes: OnceLock::new(), solution, shape: shape.clone(), query: query.clone() }
    }

    /// In ascending order, without those that cannot happen.
    pub fn outcomes(&self) -> &[Outcome] {
        let outcome = |outcome: &odds::WeightedOutcome| Outcome {
            value: Value::from_outcome(&outcome.value, &self.shape),
            chance: outcome.probability.p.min(1.0),
            fraction: outcome.probability.fraction.as_ref().map(ToString::to_string),
        };
        self.outcomes.get_or_init(|| self.solution.outcomes.iter().map(outcome).collect())
    }

    /// The chance of one value, which is 0 if it cannot happen.
    pub fn chance(&self, value: &Value) -> f64 {
        self.outcomes().iter().find(|outcome| outcome.value == *value).map_or(0.0, |o| o.chance)
    }

    /// The mean, if the outcomes are numbers, play always ends, and no tail that was cut could move it.
    pub fn mean(&self) -> Option<f64> {
        self.solution.mean().map(|mean| mean.p)
    }

    /// The standard deviation, if there is a [mean](Self::mean).
    pub fn sd(&self) -> Option<f64> {
        self.solution.standard_deviation()
    }

    /// The least outcome with half the chance at or below it, if there is a [mean](Self::mean).
    pub fn median(&self) -> Option<Value> {
        self.solution.median().map(|median| Value::new(median, &crate::program::Type::Number))
    }

    /// The chance that is in no outcome: an endless tail that was cut, or play that never ends.
    pub fn unresolved(&self) -> f64 {
        self.solution.unresolved_mass()
    }

    /// How many trials the odds were sampled from; `None` if they are exact.
    pub fn trials(&self) -> Option<u64> {
        match self.solution.method {
            Method::Exact => None,
            Method::Sampled { trials, .. } => Some(trials),
        }
    }
}

impl fmt::Display for Odds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let page = report::chart(&self.solution, &self.shape, Theme::PLAIN);
        out.write_str(&page.to_text(Theme::PLAIN))
    }
}

impl Serialize for Odds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        OddsRecord(Ok((&self.solution, &self.shape))).serialize(serializer)
    }
}

/// One roll. It displays as a worked example.
///
/// ```
/// let roll = wgr::Question::new("4d6kh3").replay("6,1,4,3")?;
/// assert_eq!(*roll.value(), wgr::Value::Int(13));
/// assert_eq!(roll.dice(), ["6", "1", "4", "3"]);
/// # Ok::<(), wgr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Roll {
    value: Value,
    dice: Vec<String>,
    choices: Vec<String>,
    story: Vec<String>,
    text: String,
}

impl Roll {
    /// `None` if the roll failed.
    pub(super) fn new(
        rolled: &RollResult,
        seed: Option<u64>,
        shape: &ResultShape,
        shows_steps: bool,
    ) -> Option<Self> {
        let page =
            rolls::page(std::slice::from_ref(rolled), seed, shape, shows_steps, Theme::PLAIN);
        Some(Self {
            value: Value::from_outcome(rolled.result.as_ref().ok()?, shape),
            dice: rolled.faces.iter().map(Face::to_source).collect(),
            choices: rolled.choices.made.iter().map(Face::to_source).collect(),
            story: report::story_lines(rolled),
            text: page.to_text(Theme::PLAIN),
        })
    }

    /// What the roll came to.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The faces thrown and the items drawn, in order. Joined by commas, they replay the roll.
    pub fn dice(&self) -> &[String] {
        &self.dice
    }

    /// The options that the players took, in order. Joined by commas, they replay the decisions.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// The lines that the rules said, with their braces filled in. Empty if they said nothing.
    pub fn story(&self) -> &[String] {
        &self.story
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
