//! Solves a game again with one decision held to random play, its habit, or a rule of thumb.

use rustc_hash::FxHashSet;

use super::call::find_game;
use super::thumb::{Learner, Objective, RuleOfThumb};
use super::{DecisionStudy, GameStudy, Situation, solve};
use crate::check::{Checker, Query};
use crate::odds::{Deviation, Precision, VisitsUnder, with_deviations};
use crate::source::Diagnostic;
use crate::study::question::first_error;
use crate::study::{CompiledQuestion, Progress, ProgressCallback, parallel};

/// Games are solved side by side only while they have no more situations than this together.
const MAX_SITUATIONS_AT_ONCE: usize = 2_000_000;
/// With more situations, a rule that imitates best play is tried only for want of another.
const MAX_QUICK: usize = 50_000;
const REFITS: usize = 3;
const BOOSTS: [(Objective, f64); 4] = [
    (Objective::REGRET, 8.0),
    (Objective::REGRET, 32.0),
    (Objective::IMITATION, 2.0),
    (Objective::IMITATION, 5.0),
];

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
    on_progress(progress);
    let mut solver = VariantSolver { study, checker, query, question, on_progress, progress };
    let (mut values, mut learnt) = (solver.solve_all(&jobs)?.into_iter(), Vec::new());
    let mut next = || values.next().expect("each job has a value");
    for decision in &study.decisions {
        let (if_random, if_usual) = (next(), has_habit(decision).then(&mut next));
        let rule = solver.learn(decision, Objective::REGRET, &if_random)?;
        learnt.push((if_random, if_usual, rule));
    }
    let rules = learnt.iter().map(|(.., rule)| rule.text.clone());
    let values = solver.solve_all(&study.decisions.iter().zip(rules).collect::<Vec<_>>())?;
    let assessment =
        |((if_random, if_usual, rule), if_rule)| Assessment { if_random, if_usual, rule, if_rule };
    let mut assessments: Vec<_> = learnt.into_iter().zip(values).map(assessment).collect();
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

    /// Regret under best play's visits misses what a rule loses by straying where best play never
    /// goes, or by stalling on a tie. Where that shows, other rules are tried: one fitted to its own
    /// visits, one that imitates best play, and the habit if that does better.
    fn improve(&mut self, assessments: &mut [Assessment]) -> Result<(), Diagnostic> {
        let study = self.study;
        let disappoints = |position: &usize| {
            let Assessment { rule, if_rule, .. } = &assessments[*position];
            self.loss(&study.decisions[*position], if_rule) > 1.5 * rule.regret + rule.price
        };
        let doubted: Vec<_> = (0..assessments.len()).filter(disappoints).collect();
        let mut rivals = self.refit_all(&doubted, assessments)?;
        // An opponent who adapts is what one player's rule may miss, and another's allow for.
        for (owner, rule) in rivals.clone() {
            let label = |position: usize| &study.decisions[position].table.label;
            let others = doubted.iter().filter(|x| **x != owner && label(**x) == label(owner));
            rivals.extend(
                others.map(|other| (*other, RuleOfThumb { is_always_best: false, ..rule.clone() })),
            );
        }
        for (position, (decision, known)) in study.decisions.iter().zip(&*assessments).enumerate() {
            let has_rival = rivals.iter().any(|(other, _)| *other == position);
            if doubted.contains(&position) && (!has_rival || decision.table.count() <= MAX_QUICK) {
                rivals.push((
                    position,
                    self.learn(decision, Objective::IMITATION, &known.if_random)?,
                ));
            }
            let lost = self.loss(decision, &known.if_rule);
            if known.if_usual.as_ref().is_some_and(|usual| self.loss(decision, usual) < lost) {
                rivals.extend(self.learner(decision).habit().map(|habit| (position, habit)));
            }
        }
        let mut tried: FxHashSet<_> =
            assessments.iter().map(|x| x.rule.text.clone()).enumerate().collect();
        rivals.retain(|(position, rival)| tried.insert((*position, rival.text.clone())));
        let job = |(position, rival): &(usize, RuleOfThumb)| {
            (&study.decisions[*position], rival.text.clone())
        };
        let jobs: Vec<_> = rivals.iter().map(job).collect();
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

    fn refit_all(
        &mut self,
        positions: &[usize],
        assessments: &[Assessment],
    ) -> Result<Vec<(usize, RuleOfThumb)>, Diagnostic> {
        let (study, question) = (self.study, self.question);
        let is_open = |x: &&usize| !study.decisions[**x].table.is_secret();
        if !positions.iter().any(|position| is_open(&position)) {
            return Ok(Vec::new());
        }
        let (game, inputs) = find_game(self.query, question)?;
        let refit = |visits_under: VisitsUnder| {
            let mut rivals = Vec::new();
            for &position in positions.iter().filter(is_open) {
                let rule =
                    self.refit(&study.decisions[position], &assessments[position], visits_under)?;
                rivals.extend(rule.map(|rule| (position, rule)));
            }
            Ok(rivals)
        };
        let rivals = with_deviations(&question.plan(), game, &inputs, study.precision, refit);
        rivals.unwrap_or_else(|_| question.cancellation.check().map(|()| Vec::new()))
    }

    /// Dataset aggregation (DAgger): each rule is fitted to the mean of the visits under best play
    /// and under the rules before it. Others are fitted to [`boosted_visits`].
    ///
    /// A rule's regrets times its own visits are exactly its loss while all other play stays as it
    /// was, which picks the best new one.
    fn refit(
        &mut self,
        decision: &DecisionStudy,
        known: &Assessment,
        visits_under: VisitsUnder,
    ) -> Result<Option<RuleOfThumb>, Diagnostic> {
        let (table, mut best) = (&decision.table, (f64::INFINITY, None));
        let mut visits = |rule: &RuleOfThumb| {
            visits_under(Deviation {
                label: &table.label,
                player: table.player_position,
                picks: &rule.picks,
            })
        };
        let Some(mut latest) = visits(&known.rule) else { return Ok(None) };
        let mut try_rule = |objective: Objective| {
            let rule = self.learn(decision, objective, &known.if_random)?;
            let Some(own) = visits(&rule) else { return Ok(None) };
            let met = table.iter().zip(&rule.picks).zip(&own).filter(|(_, visits)| **visits > 0.0);
            let loss: f64 =
                met.map(|((x, pick), visits)| visits * x.regret(&[(*pick as usize, 1.0)])).sum();
            let score = loss + known.rule.price * rule.complexity;
            if score < best.0 && rule.text != known.rule.text {
                best = (score, Some(rule));
            }
            Ok::<_, Diagnostic>(Some(own))
        };
        let mut mean: Vec<_> = table.iter().map(|situation| situation.visits()).collect();
        for count in 2..2 + REFITS {
            mean.iter_mut()
                .zip(&latest)
                .for_each(|(mean, new)| *mean += (new - *mean) / count as f64);
            let Some(own) = try_rule(Objective::REGRET.with_visits(&mean))? else { break };
            latest = own;
        }
        for (objective, factor) in BOOSTS {
            try_rule(objective.with_visits(&boosted_visits(decision, factor)))?;
        }
        Ok(best.1)
    }

    fn compile(&mut self, decision: &DecisionStudy, how: &str) -> Result<CompiledQuestion, String> {
        let what = format!("{}:{}", decision.table.player, decision.table.label);
        let query = Query { at: None, ..self.query.clone() }.play(&what, how);
        CompiledQuestion::new(self.checker, &query).map_err(|all| first_error(&all))
    }

    fn solve_all(&mut self, jobs: &[(&DecisionStudy, String)]) -> Result<Vec<Variant>, Diagnostic> {
        let situations: usize = self.study.decisions.iter().map(|x| x.table.count()).sum();
        let mut values = Vec::new();
        for batch in jobs.chunks((MAX_SITUATIONS_AT_ONCE / situations.max(1)).max(1)) {
            let questions: Vec<_> = batch.iter().map(|(x, how)| self.compile(x, how)).collect();
            let query = self.query;
            let value = |job: usize| {
                let solved = solve(query, questions[job].as_ref()?, Precision::Floats, None);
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

/// Visits, times `factor` where best play leaves its commonest option. To stop too soon is one
/// mistake, but fixed visits count it again at each later step, so they favour going on.
fn boosted_visits(decision: &DecisionStudy, factor: f64) -> Vec<f64> {
    let commonest = decision.options.iter().max_by(|x, y| x.taken.total_cmp(&y.taken));
    let boosted = |situation: Situation| {
        let mut options = situation.options().iter().zip(situation.advice());
        let is_common = options
            .any(|(x, advice)| advice.play > 0.0 && commonest.is_some_and(|y| y.option == *x));
        situation.visits() * if is_common { 1.0 } else { factor }
    };
    decision.table.iter().map(boosted).collect()
}
