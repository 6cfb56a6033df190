//! Best play in a game: its value, and what each decision is worth.

use serde::{Serialize, Serializer};

use super::question::PreparedQuestion;
use super::{Answer, BestRequest, Context, Error, Plot, Query, Report, Value};
use crate::odds::Precision;
use crate::report::json::LineBreaks;
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec};
use crate::report::{Theme, best};
use crate::source::Diagnostic;
use crate::study::best::{DecisionStudy, GameStudy};

/// A game under best play. Its JSON has the situations too.
pub struct Best {
    query: Query,
    study: GameStudy,
}

/// One player's decision. Each figure is the goal's value with just this decision made that way,
/// and is `None` if the game then has none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Its label.
    pub label: String,
    /// Who makes it.
    pub player: String,
    /// With each option as likely as another.
    pub if_random: Option<f64>,
    /// By its habit, if it has one.
    pub if_usual: Option<f64>,
    /// By `rule_of_thumb`.
    pub if_rule_of_thumb: Option<f64>,
    /// A short way to make it well, as [`Query::play`] takes it.
    pub rule_of_thumb: String,
    /// The options that are worse than the best wherever they are offered.
    pub never_best: Vec<Value>,
}

impl Context<'_> {
    /// Solves a game, and solves it again for each other way to make each decision.
    pub fn best(&self, request: &BestRequest) -> Result<Answer<Best>, Error> {
        self.best_after(request, true, |_| Ok(()))
    }

    /// Calls `on_prepared` before the long work starts. Without `assesses`, it solves only once.
    pub(crate) fn best_after(
        &self,
        request: &BestRequest,
        assesses: bool,
        on_prepared: impl FnOnce(&PreparedQuestion) -> Result<(), Error>,
    ) -> Result<Answer<Best>, Error> {
        if !request.query.of.is_empty() || request.query.given.is_some() {
            let (of, given) = (self.vocabulary.of, self.vocabulary.given);
            let message =
                format!("best play is measured by the game's goal, not `{of}` or `{given}`");
            let error = Diagnostic::error("options-clash", message)
                .help("Leave them out, or ask for the odds, which use best play too.");
            return Err(Error::unplaced(error));
        }
        let (mut checker, at) = (self.checker(), request.at.clone());
        let query = Query { at, is_for_best_play: true, ..request.query.clone() };
        let prepared = self.prepare_with(&mut checker, &query)?;
        on_prepared(&prepared)?;
        let PreparedQuestion { query, question } = prepared;
        let precision = if request.fractions { Precision::Fractions } else { Precision::Floats };
        let to_error = |error| self.error([error], &question.sources);
        let mut study = GameStudy::new(&query, &question, precision).map_err(to_error)?;
        if assesses {
            study.assess(&mut checker, &query, &question, self.on_progress).map_err(to_error)?;
        }
        self.answer_to(&question, Best { query, study })
    }
}

impl Best {
    /// The goal's chance or mean.
    pub fn value(&self) -> f64 {
        self.study.analysis.value.p
    }

    pub(crate) fn summary(&self) -> serde_json::Value {
        best::summary(&self.study, &self.query)
    }

    /// The value exactly, such as `41/72`, if fractions were asked for.
    pub fn fraction(&self) -> Option<String> {
        self.study.analysis.value.fraction.as_ref().map(ToString::to_string)
    }

    /// Those that are left to best play, in the order of the source and then of the players' enum.
    pub fn decisions(&self) -> Vec<Decision> {
        let decision = |decision: &DecisionStudy| {
            let assessment = decision.assessment.as_ref()?;
            Some(Decision {
                label: decision.table.label.to_string(),
                player: decision.table.player.clone(),
                if_random: assessment.if_random.clone().ok(),
                if_usual: assessment.if_usual.clone().and_then(Result::ok),
                if_rule_of_thumb: assessment.if_rule.clone().ok(),
                rule_of_thumb: assessment.rule.text.clone(),
                never_best: decision.never_best().map(|x| Value::new(&x.option, &x.ty)).collect(),
            })
        };
        self.study.decisions.iter().filter_map(decision).collect()
    }
}

impl Serialize for Best {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        best::json(&self.study).serialize(serializer)
    }
}

impl Report for Best {
    const LINE_BREAKS: LineBreaks = &[(1, "decisions"), (2, "situations")];

    fn page(answer: &Answer<Self>, theme: Theme) -> Page {
        best::page(&answer.study, &answer.query, theme)
    }

    fn csv(answer: &Answer<Self>) -> String {
        best::csv(&answer.study, answer.query.at.is_some())
    }

    fn remarks(answer: &Answer<Self>) -> Vec<String> {
        best::remarks(&answer.study, &answer.query, true)
    }
}

impl Plot for Best {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_best(&answer.query, answer.wording(), width)
    }

    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::best(&answer.study, best::headline(&answer.study, &answer.query), figure)
    }
}
