//! Learns a rule of thumb for a decision: a short decision list, written in wgr.
//!
//! Its rows test the deciding rule's own names ([`conditions`]) and give a formula or a mixture of
//! them ([`actions`]). They are fitted to a sample ([`search`]), in which a situation counts by how
//! often it is met and by the regret of the action taken there.
//!
//! Invariant: a learnt rule gives one of the options in every situation, sampled or not.

mod actions;
mod conditions;
mod formulas;
mod search;
mod spelling;

pub use spelling::single_line;

use super::DecisionStudy;
use super::sample::Sample;
use super::situations::{SharedName, Situation};
use crate::program::{FunctionId, Type};
use crate::source::{Cancellation, Diagnostic};
use crate::study::CompiledQuestion;
use actions::{Action, actions};
use conditions::Conditions;
use formulas::{Formula, formulas};
use search::{DecisionList, Problem, Test};
use spelling::{OptionSource, Spelling};

/// One unit of complexity must save these fractions of what is lost by random play, by the best
/// single action, and by the fitted rule. The last keeps a rule short if it is rough at any length.
const PRICE_OF_RANDOM: f64 = 0.0005;
const PRICE_OF_SINGLE: f64 = 0.003;
const PRICE_OF_FITTED: f64 = 0.02;
/// It replaces the last for a secret choice, where each row brings a table of faces to learn.
const PRICE_OF_FITTED_SECRET: f64 = 0.03;
/// A formula that costs less than this names an option, or an end of the options.
const MAX_PLAIN_COST: f64 = 1.0;
/// How often a rule is fitted again, with situations added in which it gives no option.
const MAX_REPAIRS: usize = 6;
const MAX_ADDED: usize = 300;
/// A regret this small, beside a typical one, is rounding error.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Clone)]
pub struct RuleOfThumb {
    /// On one line.
    pub text: String,
    /// Each condition with its action, to be tried in order.
    pub rows: Vec<(String, String)>,
    pub otherwise: String,
    /// Whether it is one plain formula, which has no regret in any situation.
    pub is_always_best: bool,
    /// The position of the option that it takes in each situation; of a mixture, the first.
    pub(super) picks: Vec<u32>,
    /// A first-order estimate of what it gives away.
    pub(super) regret: f64,
    pub(super) complexity: f64,
    /// What one unit of complexity has to save.
    pub(super) price: f64,
}

#[derive(Clone, Copy)]
pub struct Objective<'v> {
    /// How often each situation is met, if not as under best play.
    visits: Option<&'v [f64]>,
    /// The share of the weight that is spread evenly over the situations.
    smoothing: f64,
    /// The loss for differing from best play, as a fraction of a typical regret.
    imitation: f64,
}

pub struct Learner<'a> {
    decision: &'a DecisionStudy,
    spelling: Spelling<'a>,
    cancellation: &'a Cancellation,
}

struct Fit<'n> {
    conditions: Conditions<'n>,
    formulas: Vec<Formula<'n>>,
    actions: Vec<Action>,
    problem: Problem,
    list: DecisionList,
    typical_regret: f64,
}

impl<'v> Objective<'v> {
    pub const REGRET: Self = Self { visits: None, smoothing: 0.05, imitation: 0.0002 };
    pub const IMITATION: Self = Self { visits: None, smoothing: 0.3, imitation: 0.3 };

    pub fn with_visits(self, visits: &'v [f64]) -> Self {
        Self { visits: Some(visits), ..self }
    }
}

impl RuleOfThumb {
    /// The last resort, for a label whose places have nothing in common.
    pub fn random() -> Self {
        Self::new(Vec::new(), "random".into())
    }

    pub fn is_pasteable(&self) -> bool {
        self.text != "random"
    }

    fn new(rows: Vec<(String, String)>, otherwise: String) -> Self {
        let each =
            rows.iter().map(|(condition, action)| format!("if {condition} then {action} else "));
        let text = each.collect::<String>() + &otherwise;
        Self {
            text,
            rows,
            otherwise,
            is_always_best: false,
            picks: Vec::new(),
            regret: 0.0,
            complexity: 0.0,
            price: 0.0,
        }
    }
}

impl<'a> Learner<'a> {
    /// The text of a rule may not check at every place that shares its label, or may quote options
    /// in a way that does not. So there are simpler rules to fall back on: one that quotes no
    /// options, and then one that reads no names.
    pub const SIMPLICITIES: usize = 3;

    pub fn new(
        decision: &'a DecisionStudy,
        question: &'a CompiledQuestion,
        game: FunctionId,
    ) -> Self {
        let spelling = Spelling::new(&decision.table, question, game);
        Self { decision, spelling, cancellation: &question.cancellation }
    }

    pub fn habit(self) -> Option<RuleOfThumb> {
        let text = self.spelling.habit?;
        Some(RuleOfThumb { complexity: 2.0, ..RuleOfThumb::new(Vec::new(), text) })
    }

    /// `stake` is exactly what random play loses. `None` if no rule is found that always gives an
    /// option.
    pub fn learn(
        mut self,
        objective: Objective,
        stake: f64,
        simplicity: usize,
    ) -> Result<Option<RuleOfThumb>, Diagnostic> {
        let table = &self.decision.table;
        let visits = |x: Situation| objective.visits.map_or(x.visits(), |all| all[x.index()]);
        let (mut names, mut sample) =
            (table.shared_names(), Sample::new(table, objective.smoothing, visits));
        names.retain(|name| name.is_own && simplicity < 2);
        if simplicity == 1 {
            self.spelling.source = OptionSource::Unknown;
        }
        for _ in 0..=MAX_REPAIRS {
            let Some(fit) = self.fit(&names, &sample, objective, stake)? else { break };
            let mut mixture = Vec::new();
            let (mut picks, mut failures) = (Vec::new(), Vec::new());
            for situation in table.iter() {
                match fit.play(situation, &mut mixture) {
                    Some(()) => picks.push(mixture[0].0 as u32),
                    None => failures.push(situation),
                }
            }
            if failures.is_empty() {
                return Ok(Some(RuleOfThumb { picks, ..self.write(&fit) }));
            }
            let stride = failures.len().div_ceil(MAX_ADDED);
            sample.include(failures.into_iter().step_by(stride).collect());
        }
        Ok(None)
    }

    fn fit<'n>(
        &self,
        names: &'n [SharedName],
        sample: &Sample,
        objective: Objective,
        stake: f64,
    ) -> Result<Option<Fit<'n>>, Diagnostic> {
        let mut options: Vec<_> = self.decision.options.iter().collect();
        options
            .sort_by(|x, y| y.taken.total_cmp(&x.taken).then(y.is_ever_best.cmp(&x.is_ever_best)));
        let options: Vec<_> = options.iter().map(|known| &known.option).collect();
        let (conditions, columns) = Conditions::new(names, sample, &self.spelling, &options);
        let formulas = formulas(names, &conditions.features, &options, &self.spelling, sample);
        let actions = actions(&formulas, sample, &self.spelling);
        if actions.is_empty() {
            return Ok(None);
        }
        let weight: f64 = sample.weights.iter().sum();
        let regret: f64 =
            sample.iter().map(|(situation, weight)| weight * mean_regret(situation)).sum();
        let typical_regret = if regret > 0.0 { regret / weight } else { 1.0 };
        let mut losses = Vec::new();
        for action in &actions {
            self.cancellation.check()?;
            losses.push(losses_of(action, &formulas, sample, objective.imitation * typical_regret));
        }
        // Giving no option, or one with which play need not end, outweighs every other loss.
        let worst = losses.iter().flatten().filter(|x| x.is_finite()).fold(0.0, |x, y| y.max(x));
        let barred = (worst * sample.weights.len() as f64).max(typical_regret * weight);
        losses.iter_mut().flatten().for_each(|loss| *loss = loss.min(barred));
        // Summed regret overstates a large loss: a game can be thrown away only once.
        let random = (typical_regret * weight).min(if stake > 0.0 { stake } else { f64::INFINITY });
        let single = losses.iter().map(|losses| losses.iter().sum()).fold(random, f64::min);
        let price = (PRICE_OF_SINGLE * single).max(PRICE_OF_RANDOM * random);
        let action_costs = actions.iter().map(|action| action.cost).collect();
        let mut problem = Problem { columns, losses, action_costs, price };
        let mut list = problem.fit(self.cancellation)?;
        let is_secret = self.decision.table.is_secret();
        let fraction = if is_secret { PRICE_OF_FITTED_SECRET } else { PRICE_OF_FITTED };
        let higher = fraction * problem.loss(&list).min(single);
        if higher > price {
            problem.price = higher;
            list = problem.fit(self.cancellation)?;
        }
        Ok(Some(Fit { conditions, formulas, actions, problem, list, typical_regret }))
    }

    fn write(&self, fit: &Fit) -> RuleOfThumb {
        let Fit { conditions, formulas, actions, problem, list, .. } = fit;
        let action = |action: usize| actions[action].text(formulas, &self.spelling);
        let join = |tests: &[Test], is_opposite: bool| {
            let test = |x: &Test| Test { is_negated: x.is_negated != is_opposite, ..*x };
            let texts: Vec<_> =
                tests.iter().map(|x| conditions.text(&test(x), &self.spelling)).collect();
            texts.join(if is_opposite { " or " } else { " and " })
        };
        let rows = list.rules.iter().map(|rule| (join(&rule.tests, false), action(rule.action)));
        let (mut rows, mut otherwise): (Vec<_>, _) = (rows.collect(), action(list.default));
        // `pot < 20` reads better than `if pot < 20 then yes else no`.
        if let ([only], Some(Type::Bool)) = (&list.rules[..], self.spelling.option_type)
            && let answers @ (("yes", "no") | ("no", "yes")) = (&*rows[0].1, &*otherwise)
        {
            (otherwise, rows) = (join(&only.tests, answers.0 == "no"), Vec::new());
        }
        let mut mixture = Vec::new();
        let is_best = |situation: Situation| {
            fit.play(situation, &mut mixture);
            situation.regret(&mixture) <= NEGLIGIBLE * fit.typical_regret
                && situation.advice()[mixture[0].0].is_best
        };
        let default = &actions[list.default];
        let is_one_formula =
            list.rules.is_empty() && default.is_pure() && default.cost < MAX_PLAIN_COST;
        RuleOfThumb {
            is_always_best: is_one_formula && self.decision.table.iter().all(is_best),
            regret: problem.loss(list),
            complexity: problem.complexity(list),
            price: problem.price,
            ..RuleOfThumb::new(rows, otherwise)
        }
    }
}

impl Fit<'_> {
    /// Fills `mixture` as the rule's text would. `None` if that would fail, or give no option.
    fn play(&self, situation: Situation, mixture: &mut Vec<(usize, f64)>) -> Option<()> {
        let mut action = self.list.default;
        for rule in &self.list.rules {
            let test = |all, test| Some(self.conditions.holds(test, situation)? && all);
            if rule.tests.iter().try_fold(true, test)? {
                action = rule.action;
                break;
            }
        }
        self.actions[action].mix(
            situation,
            |formula| self.formulas[formula].pick(situation),
            mixture,
        )
    }
}

/// That of one option taken at random, among those with which play ends.
fn mean_regret(situation: Situation) -> f64 {
    let count = situation.options().len();
    let regrets = (0..count).map(|option| situation.regret(&[(option, 1.0)]));
    regrets.filter(|regret| regret.is_finite()).sum::<f64>() / count as f64
}

/// By row of the sample. `imitation` is the loss for never playing as best play does.
fn losses_of(action: &Action, formulas: &[Formula], sample: &Sample, imitation: f64) -> Vec<f64> {
    let mut mixture = Vec::new();
    let loss = |(row, (situation, weight)): (usize, (Situation, f64))| {
        action.mix(situation, |formula| formulas[formula].picks[row], &mut mixture)?;
        let shared = mixture.iter().map(|(at, share)| share.min(situation.advice()[*at].play));
        let loss = situation.regret(&mixture) + imitation * (1.0 - shared.sum::<f64>());
        loss.is_finite().then_some(weight * loss)
    };
    sample.iter().enumerate().map(loss).map(|loss| loss.unwrap_or(f64::INFINITY)).collect()
}
