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
    /// Its last unit stands for all the second tries at a rule, whose number is not known at first.
    progress: Progress,
}

/// One for each decision.
pub(super) fn assess(
    study: &GameStudy,
    checker: &mut Checker,
    query: &Query,
    question: &CompiledQuestion,
    on_progress: ProgressCallback,
) -> Result<Vec<Assessment>, Diagnostic> {
    let has_habit = |decision: &DecisionStudy| decision.table.sites.iter().any(|x| x.has_habit);
    let mut jobs = Vec::new();
    for decision in &study.decisions {
        let plays = ["random"].into_iter().chain(has_habit(decision).then_some("usual"));
        jobs.extend(plays.map(|how| (decision, how.to_owned())));
    }
    let total = (jobs.len() + study.decisions.len() + 1) as u64;
    let progress = Progress { done: 0, total, unit: "ways to play" };
    let mut solver = VariantSolver { study, checker, query, question, on_progress, progress };
    let (mut values, mut assessments) = (solver.solve_all(&jobs)?.into_iter(), Vec::new());
    let mut next = || values.next().expect("each job has a value");
    for decision in &study.decisions {
        let (if_random, if_usual) = (next(), has_habit(decision).then(&mut next));
        let rule = solver.learn(decision, Objective::REGRET, &if_random)?;
        assessments.push(Assessment { if_random, if_usual, rule, if_rule: Err(String::new()) });
    }
    let rules = assessments.iter().map(|assessment| assessment.rule.text.clone());
    let values = solver.solve_all(&study.decisions.iter().zip(rules).collect::<Vec<_>>())?;
    assessments.iter_mut().zip(values).for_each(|(known, value)| known.if_rule = value);
    solver.improve(&mut assessments)?;
    on_progress(Progress { done: total, ..progress });
    Ok(assessments)
}

impl VariantSolver<'_, '_> {
    fn learner<'d>(&'d self, decision: &'d DecisionStudy) -> Learner<'d> {
        Learner::new(decision, self.question, self.study.game)
    }

    fn loss(&self, decision: &DecisionStudy, variant: &Variant) -> f64 {
        variant.as_ref().map_or(f64::INFINITY, |value| self.study.loss(decision, *value))
    }

    /// The first of the learner's rules that checks wherever the decision is written.
    fn learn(
        &mut self,
        decision: &DecisionStudy,
        objective: Objective,
        if_random: &Variant,
    ) -> Result<RuleOfThumb, Diagnostic> {
        let stake = self.loss(decision, if_random);
        for simplicity in 0..Learner::SIMPLICITIES {
            let rule = self.learner(decision).learn(objective, stake, simplicity)?;
            if let Some(rule) = rule.filter(|rule| self.compile(decision, &rule.text).is_ok()) {
                return Ok(rule);
            }
        }
        Ok(RuleOfThumb::random())
    }

    /// Regret supposes that best play follows, so it misses what a rule loses by repeating a
    /// mistake, or by stalling on a tie. Where that shows, rules are tried that weigh the situations
    /// more evenly and that imitate best play. So is the habit, if it does better.
    fn improve(&mut self, assessments: &mut [Assessment]) -> Result<(), Diagnostic> {
        let study = self.study;
        let (mut rivals, mut jobs) = (Vec::new(), Vec::new());
        for (position, decision) in study.decisions.iter().enumerate() {
            let Assessment { if_random, if_usual, rule, if_rule } = &assessments[position];
            let (lost, mut found) = (self.loss(decision, if_rule), Vec::new());
            if lost > 1.5 * rule.regret + rule.price {
                found.push(self.learn(decision, Objective::BROAD_REGRET, if_random)?);
                found.push(self.learn(decision, Objective::IMITATION, if_random)?);
            }
            if if_usual.as_ref().is_some_and(|usual| self.loss(decision, usual) < lost) {
                found.extend(self.learner(decision).habit());
            }
            found.dedup_by(|x, y| x.text == y.text);
            for rival in found.into_iter().filter(|rival| rival.text != rule.text) {
                jobs.push((decision, rival.text.clone()));
                rivals.push((position, rival));
            }
        }
        for ((position, rival), value) in rivals.into_iter().zip(self.solve_all(&jobs)?) {
            let (decision, known) = (&study.decisions[position], &mut assessments[position]);
            let score = |rule: &RuleOfThumb, value| {
                self.loss(decision, value) + known.rule.price * rule.complexity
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
                self.progress.done = (self.progress.done + 1).min(self.progress.total - 1);
                (self.on_progress)(self.progress);
                self.question.cancellation.check()
            };
            parallel::map_ordered(batch.len(), || &value, record)?;
        }
        Ok(values)
    }
}
