//! Why a request is refused and what would help, as data that each front end words for itself.

use serde::Serialize;

/// Why a request has no answer, when the cause is not a mistake in the rules or the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// The caller's hook asked for the work to stop.
    Cancelled,
    /// Exact odds would take too much work, and a sample was not allowed.
    OverBudget,
    /// Something is larger than a fixed limit.
    Limit,
    /// Fractions were asked for, but there are infinitely many outcomes.
    EndlessTail,
    /// The condition cannot happen, or did not in any trial.
    ImpossibleCondition,
    /// The result has no one chance or mean to show.
    NoFigure,
    /// A setting has several values, which only a sweep or a diff can take.
    SeveralValues,
    /// A sweep's target does not fit its figures.
    BadTarget,
}

impl Refusal {
    pub(super) fn code(self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::OverBudget => "over-budget",
            Self::Limit => "limit",
            Self::EndlessTail => "endless-tail",
            Self::ImpossibleCondition => "impossible-condition",
            Self::NoFigure => "no-figure",
            Self::SeveralValues => "several-values",
            Self::BadTarget => "bad-target",
        }
    }
}

/// A repair whose wording depends on where the request was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    AskAboutCondition,
    MoreTrials,
    BoundOrUseFloats,
    SampleInstead,
    SmallerSample,
    SmallerTest,
    /// With an expression that would do.
    AskForFigure(String),
    AskForChance,
    MeasureOrExport,
    FewerFigures,
    TargetAsNumber,
    TargetAsPercentage,
    KeepSnapshots,
    AcceptSnapshots,
    DropSnapshots,
    MendSnapshots,
    /// With the faces and the choices that lead to the failure. One of them may be empty.
    Replay {
        faces: String,
        choices: String,
    },
    /// With the name that has no value.
    SetName(String),
    MoveToTestFile,
}

/// What a front end calls the parts of a request, for text that points the user to one.
#[derive(Debug)]
pub struct Vocabulary {
    pub of: &'static str,
    pub given: &'static str,
    pub play: &'static str,
    pub at: &'static str,
    pub fractions: &'static str,
    pub trials: &'static str,
    pub seed: &'static str,
    pub dice: &'static str,
    pub choices: &'static str,
    pub target: &'static str,
    pub filter: &'static str,
    pub best: &'static str,
    pub worst: &'static str,
    pub per: &'static str,
    pub cost: &'static str,
    pub points: &'static str,
    pub numbers: &'static str,
    pub pin: &'static str,
    pub formula: &'static str,
    pub csv: &'static str,
    pub json: &'static str,
    pub update: &'static str,
}

impl Default for &Vocabulary {
    fn default() -> Self {
        Vocabulary::API
    }
}

impl Vocabulary {
    /// The names that requests have in the Rust API and in JSON.
    pub const API: &Self = &Self {
        of: "of",
        given: "given",
        play: "plays",
        at: "at",
        fractions: "fractions",
        trials: "trials",
        seed: "seed",
        dice: "replay",
        choices: "choices",
        target: "target",
        filter: "filter",
        best: "best",
        worst: "worst",
        per: "per",
        cost: "cost",
        points: "points",
        numbers: "numbers",
        pin: "pin",
        formula: "formula",
        csv: "csv",
        json: "json",
        update: "update",
    };
}
