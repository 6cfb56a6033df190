//! Solves a game again with one decision held to random play, its habit, or a rule of thumb.

use super::thumb::{Learner, Objective, RuleOfThumb};
use super::{DecisionStudy, GameStudy, solve};
use crate::check::{Checker, Query};
use crate::odds::Precision;
use crate::source::Diagnostic;
use crate::study::{CompiledQuestion, Progress, ProgressCallback, parallel};

/// Games are solved side by side only while they have no more situations than this together.
const MAX_SITUATIONS_AT_ONCE: usize = 2_000_000;

/// The goal's value, or why it has none.
pub type Variant = Result<f64, String>;

pub struct Assessment {
    pub if_random: Variant,
    /// `None` if the decision has no habit.
    pub if_usual: Option<Variant>,
    pub rule: RuleOfThumb,
    pub if_rule: Variant,
}

struct VariantSolver<'a, 'l> {
    study: &'a GameStudy,
    checker: &'a mut Checker<'l>,
    query: &'a Query,
    question: &'a CompiledQuestion,
    on_progress: ProgressCallback<'a>,
}

/// One for each decision.
pub(super) fn assess(
    study: &GameStudy,
    checker: &mut Checker,
    query: &Query,
    question: &CompiledQuestion,
    on_progress: ProgressCallback,
) -> Result<Vec<Assessment>, Diagnostic> {
    let mut solver = VariantSolver { study, checker, query, question, on_progress };
    let (mut rules, mut jobs) = (Vec::new(), Vec::new());
    let has_habit = |decision: &DecisionStudy| decision.table.sites.iter().any(|x| x.has_habit);
    for decision in &study.decisions {
        let rule = solver.learn(decision, Objective::REGRET)?;
        let plays =
            ["random", &rule.text].into_iter().chain(has_habit(decision).then_some("usual"));
        jobs.extend(plays.map(|how| (decision, how.to_owned())));
        rules.push(rule);
    }
    let mut values = solver.solve_all(&jobs)?.into_iter();
    let mut next = || values.next().expect("each job has a value");
    let assessment = |(decision, rule)| {
        let (if_random, if_rule) = (next(), next());
        Assessment { if_random, if_usual: has_habit(decision).then(&mut next), rule, if_rule }
    };
    let mut assessments: Vec<_> = study.decisions.iter().zip(rules).map(assessment).collect();
    solver.improve(&mut assessments)?;
    Ok(assessments)
}

impl VariantSolver<'_, '_> {
    fn learner<'d>(&'d self, decision: &'d DecisionStudy) -> Learner<'d> {
        Learner::new(decision, self.question, self.study.game)
    }

    /// The first of the learner's rules that checks wherever the decision is written.
    fn learn(
        &mut self,
        decision: &DecisionStudy,
        objective: Objective,
    ) -> Result<RuleOfThumb, Diagnostic> {
        for simplicity in 0..Learner::SIMPLICITIES {
            let rule = self.learner(decision).learn(objective, simplicity)?;
            if let Some(rule) = rule.filter(|rule| self.compile(decision, &rule.text).is_ok()) {
                return Ok(rule);
            }
        }
        Ok(RuleOfThumb::random())
    }

    /// Regret supposes that best play follows, so it misses what a rule loses by repeating a
    /// mistake, or by stalling on a tie. Where that shows, a rule that imitates best play is tried,
    /// and the habit too if it does better.
    fn improve(&mut self, assessments: &mut [Assessment]) -> Result<(), Diagnostic> {
        let study = self.study;
        let loss = |decision, variant: &Variant| {
            variant.as_ref().map_or(f64::INFINITY, |value| study.loss(decision, *value))
        };
        let (mut rivals, mut jobs) = (Vec::new(), Vec::new());
        for (position, decision) in study.decisions.iter().enumerate() {
            let Assessment { if_usual, rule, if_rule, .. } = &assessments[position];
            let (lost, mut found) = (loss(decision, if_rule), Vec::new());
            if lost > 1.5 * rule.regret + rule.price {
                found.push(self.learn(decision, Objective::IMITATION)?);
            }
            if if_usual.as_ref().is_some_and(|usual| loss(decision, usual) < lost) {
                found.extend(self.learner(decision).habit());
            }
            for rival in found.into_iter().filter(|rival| rival.text != rule.text) {
                jobs.push((decision, rival.text.clone()));
                rivals.push((position, rival));
            }
        }
        for ((position, rival), value) in rivals.into_iter().zip(self.solve_all(&jobs)?) {
            let (decision, known) = (&study.decisions[position], &mut assessments[position]);
            let score = |rule: &RuleOfThumb, value| {
                loss(decision, value) + known.rule.price * rule.complexity
            };
            if score(&rival, &value) < score(&known.rule, &known.if_rule) {
                (known.rule, known.if_rule) =
                    (RuleOfThumb { price: known.rule.price, ..rival }, value);
            }
        }
        Ok(())
    }

    fn compile(&mut self, decision: &DecisionStudy, how: &str) -> Result<CompiledQuestion, String> {
        let what = format!("{}:{}", decision.table.player, decision.table.label);
        let query = Query { at: None, ..self.query.clone() }.play(&what, how);
        CompiledQuestion::new(self.checker, &query).map_err(|found| {
            found.into_iter().filter(Diagnostic::is_error).take(1).map(|x| x.message).collect()
        })
    }

    fn solve_all(&mut self, jobs: &[(&DecisionStudy, String)]) -> Result<Vec<Variant>, Diagnostic> {
        let situations: usize = self.study.decisions.iter().map(|x| x.table.count()).sum();
        let mut values = Vec::new();
        for batch in jobs.chunks((MAX_SITUATIONS_AT_ONCE / situations.max(1)).max(1)) {
            let questions: Vec<_> = batch.iter().map(|(x, how)| self.compile(x, how)).collect();
            let value = |job: usize| {
                let solved = solve(questions[job].as_ref()?, Precision::Floats, None);
                solved.map(|(_, analysis)| analysis.value.p).map_err(|error| error.message)
            };
            let record = |value| {
                values.push(value);
                let (done, total) = (values.len() as u64, jobs.len() as u64);
                (self.on_progress)(Progress { done, total, unit: "ways to play" });
                self.question.cancellation.check()
            };
            parallel::map_ordered(batch.len(), || &value, record)?;
        }
        Ok(values)
    }
}
