//! A game's value under best play, and for each decision what it is worth and how to make it.
//!
//! One solve gives every situation. Each other figure comes from solving again with one decision
//! held to random play, its habit or a learnt rule ([`thumb`]), so it is exact.

mod call;
mod features;
mod map;
mod options;
mod playthrough;
mod sample;
mod situations;
mod thumb;
mod variants;

pub use map::{MAX_CATEGORIES, MapAxis, OptionMap};
pub use options::OptionUse;
pub use playthrough::{PlayableGame, Playthrough, Turn};
pub use situations::{Situation, SituationTable, is_named};
pub use thumb::RuleOfThumb;
pub use variants::{Assessment, Variant};

use super::solve_failure::SolveFailure;
use super::{CompiledQuestion, ProgressCallback};
use crate::check::{Checker, Query, outsiders};
use crate::odds::{GameAnalysis, Precision, SolvedSituation, analyse_game};
use crate::program::{FunctionId, FunctionKind};
use crate::source::Diagnostic;

/// How many situations of each decision are listed if the query picks none.
const MAX_UNPICKED: usize = 1_000;

pub struct GameStudy {
    /// The game's rule, unless it is a script.
    pub name: Option<String>,
    /// The text of its `wants` line.
    pub goal: String,
    /// Whether it has inputs or settings, and so may be played otherwise with others.
    pub has_inputs: bool,
    /// Those who decide by habit because they are not among its players.
    pub outsiders: Vec<String>,
    pub analysis: GameAnalysis,
    /// Those that some play reaches and that are left to best play.
    pub decisions: Vec<DecisionStudy>,
    game: FunctionId,
    precision: Precision,
}

pub struct DecisionStudy {
    pub table: SituationTable,
    pub options: Vec<OptionUse>,
    /// The positions in the table of the situations to list, the most often met first.
    pub listed: Vec<usize>,
    /// `None` until [`GameStudy::assess`].
    pub assessment: Option<Assessment>,
}

impl GameStudy {
    /// `question` is the compiled `query`.
    pub fn new(
        query: &Query,
        question: &CompiledQuestion,
        precision: Precision,
    ) -> Result<Self, Diagnostic> {
        let mut tables = Vec::new();
        let visit = &mut |situation: SolvedSituation| {
            situations::record(&mut tables, situation, &question.sources)
        };
        let (game, analysis) = solve(query, question, precision, Some(visit))?;
        tables.sort_by_cached_key(|table| (table.first_span, table.player_position));
        let function = &question.compiled.program[game];
        let goal = function.goal.as_ref().map_or("", |goal| question.sources.text(goal.span));
        let is_filtered = query.at.is_some();
        Ok(Self {
            name: (function.kind == FunctionKind::Rule).then(|| function.name.clone()),
            goal: thumb::single_line(goal),
            has_inputs: function.parameter_count > 0 || !query.settings.is_empty(),
            outsiders: outsiders(&question.compiled.program, game),
            analysis,
            decisions: tables.into_iter().map(|x| DecisionStudy::new(x, is_filtered)).collect(),
            game,
            precision,
        })
    }

    /// Learns each decision's rule of thumb, and solves the game again for each way to make it.
    pub fn assess(
        &mut self,
        checker: &mut Checker,
        query: &Query,
        question: &CompiledQuestion,
        on_progress: ProgressCallback,
    ) -> Result<(), Diagnostic> {
        let assessments = variants::assess(self, checker, query, question, on_progress)?;
        for (decision, assessment) in self.decisions.iter_mut().zip(assessments) {
            decision.assessment = Some(assessment);
        }
        Ok(())
    }

    /// What a decision's player gives away if the goal has this value. Rounding error is 0.
    pub fn loss(&self, decision: &DecisionStudy, value: f64) -> f64 {
        let best = self.analysis.value.p;
        let worths = decision.table.get(0).advice().iter().filter_map(|advice| advice.worth);
        // Secret choices in a cycle are solved only to ten places.
        let noise = 1e-9 * worths.fold(best.abs(), |scale, worth| scale.max(worth.abs()));
        Some(decision.table.direction * (best - value)).filter(|x| x.abs() > noise).unwrap_or(0.0)
    }
}

impl DecisionStudy {
    fn new(table: SituationTable, is_filtered: bool) -> Self {
        let is_listed = |x: &Situation| if is_filtered { x.is_picked() } else { x.visits() > 0.0 };
        let mut listed: Vec<_> = table.iter().filter(is_listed).map(Situation::index).collect();
        // As `f32`, so that rounding error seldom reorders situations that are met equally often.
        let visits = |index: &usize| table.get(*index).visits() as f32;
        listed.sort_by(|x, y| visits(y).total_cmp(&visits(x)));
        listed.truncate(if is_filtered { usize::MAX } else { MAX_UNPICKED });
        Self { options: options::option_uses(&table), table, listed, assessment: None }
    }

    pub fn listed(&self) -> impl Iterator<Item = Situation<'_>> + Clone {
        self.listed.iter().map(|index| self.table.get(*index))
    }

    /// The options that are worse than the best wherever they are offered.
    pub fn never_best(&self) -> impl Iterator<Item = &OptionUse> {
        self.options.iter().filter(|option| !option.is_ever_best)
    }
}

fn solve(
    query: &Query,
    question: &CompiledQuestion,
    precision: Precision,
    visit: Option<&mut dyn FnMut(SolvedSituation)>,
) -> Result<(FunctionId, GameAnalysis), Diagnostic> {
    let (game, inputs) = call::find_game(query, question)?;
    let analysis = analyse_game(&question.plan(), game, &inputs, precision, visit);
    let analysis = analysis.map_err(|error| question.diagnose(&SolveFailure::exact(error)))?;
    Ok((game, analysis))
}
