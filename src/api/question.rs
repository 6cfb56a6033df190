//! Odds and rolls: the requests that compile one question and then run it.

use serde::{Serialize, Serializer};

use super::{
    Answer, Context, Dice, Error, Method, Odds, OddsRequest, Plot, Query, Report, Roll, RollRequest,
};
use crate::check::Checker;
use crate::eval::{DiceSource, MixtureStream, ReplayDice, SeededDice, StrategyChooser};
use crate::explain::RollResult;
use crate::odds::BestPlay;
use crate::report::json::{self, LineBreaks};
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec, Wording};
use crate::report::rolls::{self, MAX_EXPLAINED};
use crate::report::{self, Theme, spreadsheet};
use crate::source::limits::{ANSWER_VALUES, Limit, ROLL_STEPS};
use crate::study::{CompiledQuestion, Reads, ResultShape};

const ROLLS: Limit = Limit { max: 100_000, unit: "rolls at a time" };
const FACES: Limit = Limit { max: 20_000_000, unit: "dice in all the rolls together" };
const STEPS: Limit = Limit { max: 2_000_000_000, unit: "steps in all the rolls together" };

/// A compiled query, whose warnings a front end can show before the long work starts.
pub struct PreparedQuestion {
    pub(super) query: Query,
    pub(super) question: CompiledQuestion,
}

/// One roll, or several in a row from one seed.
pub struct Rolls {
    pub(crate) results: Vec<RollResult>,
    pub(super) seed: Option<u64>,
    pub(super) shape: ResultShape,
    shows_steps: bool,
}

/// What the rolls so far have used.
#[derive(Default)]
struct RollUsage {
    faces: u64,
    values: u64,
    steps: u64,
}

impl RollUsage {
    fn add(&mut self, rolled: &RollResult) {
        self.faces += (rolled.faces.len() + rolled.choices.made.len()) as u64;
        self.values += rolled.result.as_ref().map_or(0, |x| x.size(ANSWER_VALUES.max)) as u64;
        self.steps += rolled.work as u64;
    }

    /// A limit that `done` rolls have passed, or that `times` of them would pass at this rate.
    fn limit_passed(&self, done: u64, times: u64) -> Option<Limit> {
        let has_rate = self.steps >= ROLL_STEPS.max as u64;
        let forecast = |used: u64| if has_rate { used * times / done } else { used };
        let used = [(FACES, self.faces), (ANSWER_VALUES, self.values), (STEPS, self.steps)];
        used.into_iter().find(|(limit, used)| forecast(*used) > limit.max as u64).map(|x| x.0)
    }
}

impl Context<'_> {
    /// The chance of every outcome.
    pub fn odds(&self, request: &OddsRequest) -> Result<Answer<Odds>, Error> {
        self.solve(&self.prepare(&request.query)?, request.method, Reads::Joint)
    }

    /// Rolls the dice. A roll on which the rules fail is an error.
    pub fn roll(&self, request: &RollRequest) -> Result<Answer<Rolls>, Error> {
        self.roll_prepared(&self.prepare(&request.query)?, request)?.unless_failed()
    }

    pub(crate) fn prepare(&self, query: &Query) -> Result<PreparedQuestion, Error> {
        self.prepare_with(&mut self.checker(), query)
    }

    pub(super) fn prepare_with(
        &self,
        checker: &mut Checker,
        query: &Query,
    ) -> Result<PreparedQuestion, Error> {
        let query = self.query(query);
        let question = CompiledQuestion::new(checker, &query);
        let question = question.map_err(|errors| self.error(errors, checker.sources()))?;
        Ok(PreparedQuestion { query, question })
    }

    pub(crate) fn solve(
        &self,
        prepared: &PreparedQuestion,
        method: Method,
        reads: Reads,
    ) -> Result<Answer<Odds>, Error> {
        let PreparedQuestion { query, question } = prepared;
        // This context may have gained hooks since the question was prepared.
        let plan = question.plan().with_cancellation(self.cancellation.clone());
        let solution =
            question.solve_plan(&plan, self.solve_options(method, 1), reads, self.on_progress);
        let solution = solution.map_err(|error| self.error([error], &question.sources))?;
        self.answer_to(question, Odds::new(solution, &question.shape, query))
    }

    /// Stops at the first roll that fails, which is then the answer's `failure`.
    pub(crate) fn roll_prepared(
        &self,
        prepared: &PreparedQuestion,
        request: &RollRequest,
    ) -> Result<Answer<Rolls>, Error> {
        let (question, times) = (&prepared.question, request.times.map_or(1, u64::from));
        let (dice, seed): (&mut dyn DiceSource, _) = match &request.dice {
            Dice::Seed(seed) => (&mut SeededDice::new(*seed), Some(*seed)),
            Dice::Replay(faces) => (&mut ReplayDice::new(faces), None),
        };
        let too_many = |limit: Limit| {
            let help = format!("For a tally, use `wgr odds {}`.", self.vocabulary.trials);
            Err(Error::unplaced(limit.exceeded().help(help)))
        };
        if times > ROLLS.max as u64 {
            return too_many(ROLLS);
        }
        let (plan, mixtures) = (question.plan(), &mut MixtureStream::new(seed.unwrap_or(0)));
        let (best_play, given) = (BestPlay::new(&plan), request.choices.as_deref().unwrap_or(""));
        let chooser = &mut StrategyChooser::new(&best_play, mixtures).replaying(given);
        let (mut results, mut usage) = (Vec::<RollResult>::new(), RollUsage::default());
        while results.len() < times as usize && results.last().is_none_or(|x| x.result.is_ok()) {
            if let Some(limit) = usage.limit_passed(results.len() as u64, times) {
                return too_many(limit);
            }
            self.check_cancelled()?;
            let rolled = question.roll(dice, chooser, results.len() < MAX_EXPLAINED);
            usage.add(&rolled);
            results.push(rolled);
        }
        self.rolls_answer(question, results, seed, request.steps)
    }

    pub(super) fn rolls_answer(
        &self,
        question: &CompiledQuestion,
        results: Vec<RollResult>,
        seed: Option<u64>,
        shows_steps: bool,
    ) -> Result<Answer<Rolls>, Error> {
        let error = results.last().and_then(|last| last.result.as_ref().err());
        let failure = error.map(|error| self.error([error.to_diagnostic()], &question.sources));
        let rolls = Rolls { results, seed, shape: question.shape.clone(), shows_steps };
        Ok(Answer { failure, ..self.answer_to(question, rolls)? })
    }

    pub(super) fn answer_to<T>(
        &self,
        question: &CompiledQuestion,
        body: T,
    ) -> Result<Answer<T>, Error> {
        let answer = self.answer(body, &question.compiled.warnings, &question.sources)?;
        Ok(Answer { enums: question.shape.enums.clone(), ..answer }
            .assuming(&question.compiled.assumed))
    }
}

#[cfg(feature = "cli")]
impl PreparedQuestion {
    pub fn warnings(&self) -> Vec<super::Diagnostic> {
        let CompiledQuestion { compiled, sources, .. } = &self.question;
        super::Diagnostic::all(compiled.warnings.clone(), sources, self.query.vocabulary)
    }

    /// A warning that the odds are sampled, with the values that make the question large.
    pub fn with_causes(
        &self,
        odds: &Odds,
        warning: crate::source::Diagnostic,
    ) -> Vec<super::Diagnostic> {
        let warning = crate::odds::Cause::explain(&odds.solution.causes, warning);
        super::Diagnostic::all(vec![warning], &self.question.sources, self.query.vocabulary)
    }

    /// At the prompt, a script may only bind names.
    pub fn has_value(&self) -> bool {
        self.question.shape.ty != crate::program::Type::Nothing
    }
}

impl PreparedQuestion {
    /// Exact odds as a chart, unless the rules can fail or they take more than `budget`.
    pub fn quick_chart(&self, budget: u64, theme: Theme) -> Option<String> {
        let solution = self.question.solve_within(budget)?;
        Some(report::chart(&solution, &self.question.shape, theme).to_text(theme))
    }
}

impl Report for Odds {
    fn page(odds: &Answer<Self>, theme: Theme) -> Page {
        report::chart(&odds.solution, &odds.shape, theme)
    }

    fn csv(odds: &Answer<Self>) -> String {
        spreadsheet::odds(&odds.solution, &odds.shape.ty)
    }

    fn plot_csv(odds: &Answer<Self>, wording: &Wording) -> String {
        plot::table::odds(&odds.solution, &odds.shape, wording)
    }

    fn remarks(odds: &Answer<Self>) -> Vec<String> {
        report::remarks(&odds.solution, &odds.shape)
    }
}

impl Plot for Odds {
    fn figure(odds: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_odds(&odds.query, &odds.shape, odds.wording(), width)
    }

    fn draw(odds: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::odds(&odds.solution, &odds.shape, figure)
    }
}

impl Rolls {
    /// In the order rolled.
    pub fn iter(&self) -> impl Iterator<Item = Roll> {
        // The seed alone replays only the first.
        let seeds = [self.seed].into_iter().chain(std::iter::repeat(None));
        let seeded = self.results.iter().zip(seeds);
        seeded.filter_map(|(rolled, seed)| Roll::new(rolled, seed, &self.shape, self.shows_steps))
    }

    /// The name and the text of each field of the first roll's result, at any depth.
    pub(crate) fn fields(&self) -> Vec<(String, String)> {
        let Some(Ok(whole)) = self.results.first().map(|first| &first.result) else {
            return Vec::new();
        };
        let parts = crate::study::leaf_parts(&self.shape.ty).into_iter();
        parts.map(|part| (part.name.clone(), part.ty.show(&part.project(whole)))).collect()
    }
}

impl Serialize for Rolls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json::rolls(&self.results, self.seed, &self.shape.ty).serialize(serializer)
    }
}

impl Report for Rolls {
    const LINE_BREAKS: LineBreaks = &[(1, "rolls")];

    fn page(answer: &Answer<Self>, theme: Theme) -> Page {
        rolls::page(&answer.results, answer.seed, &answer.shape, answer.shows_steps, theme)
    }

    fn csv(answer: &Answer<Self>) -> String {
        spreadsheet::rolls(&answer.results, answer.seed, &answer.shape.ty)
    }
}
