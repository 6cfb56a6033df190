//! Rolls both sides with the same dice, and records how near they come to differing.
//!
//! Such a roll costs far less than the odds do. It only suggests where to work those out, since
//! sides that use their dice in another order can roll differently and have the same odds.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::PerSide;
use super::dependence::children;
use super::sites::{ChangeSites, is_condition};
use super::space::{SearchPoint, SearchSpace};
use crate::eval::{
    Advice, DiceSource, DieRef, EvalErrorKind, Evaluator, MixtureStream, OptionAdvice,
    ReplayResult, SeededDice, Situation, Strategy, StrategyChooser,
};
use crate::program::{Expr, ExprId, ExprKind, Fault, GoalKind, Op, PatternOp, Value};
use crate::study::{ResultPart, leaf_parts};

/// A longer roll is abandoned.
const MAX_STEPS: usize = 50_000;
/// What it costs to start a roll, in steps.
const SETUP_STEPS: usize = 30;

pub struct PairedRoller<'a> {
    space: &'a SearchSpace<'a>,
    /// Indices into `watches`.
    watched: FxHashMap<ExprId, usize>,
    watches: Vec<Watch>,
    /// The parts of the result that both sides have.
    parts: Vec<PerSide<ResultPart>>,
    /// The work done so far.
    pub steps: usize,
}

/// What to record of one expression.
#[derive(Default)]
struct Watch {
    /// Each site, with the word that the expression must give to meet it.
    sites: Vec<(usize, Option<Value>)>,
    is_condition: bool,
    is_guard: bool,
    /// For a comparison of numbers, the watches on its subject and then on its thresholds.
    operands: Vec<usize>,
    latest_number: f64,
}

#[derive(Default)]
pub struct PairedRoll {
    /// Those that either side met, sorted.
    pub sites: Vec<usize>,
    pub branches: Vec<Branch>,
    /// Whether either side gave a result.
    pub has_result: bool,
    /// Whether some call gave the sides different values.
    pub calls_differ: bool,
    pub results_differ: bool,
}

/// A condition's answer.
pub struct Branch {
    /// Identifies the condition and the answer.
    pub id: usize,
    pub is_guard: bool,
    /// The branch distance: how far the number compared was from its nearest threshold.
    pub distance: f64,
}

impl<'a> PairedRoller<'a> {
    pub fn new(space: &'a SearchSpace<'a>, sites: &ChangeSites, guards: &[&Expr]) -> Self {
        let [old, new] = space.result_types().map(leaf_parts);
        let mut old: FxHashMap<_, _> = old.into_iter().map(|x| (x.name.clone(), x)).collect();
        let parts = new.into_iter().filter_map(|new| Some([old.remove(&new.name)?, new])).collect();
        let (watched, watches) = Default::default();
        let mut roller = Self { space, watched, watches, parts, steps: 0 };
        for question in space.questions() {
            question.walk(&mut |expr| roller.watch_if_condition(expr));
        }
        for guard in guards {
            let at = roller.watch(guard);
            roller.watches[at].is_guard = true;
        }
        for mark in &sites.marks {
            let at = roller.watch(mark.expr);
            roller.watches[at].sites.push((mark.site, mark.word.clone()));
        }
        roller
    }

    fn watch(&mut self, expr: &Expr) -> usize {
        *self.watched.entry(ExprId::of(expr)).or_insert_with(|| {
            self.watches.push(Watch::default());
            self.watches.len() - 1
        })
    }

    fn watch_if_condition(&mut self, expr: &Expr) {
        if !is_condition(expr) {
            return;
        }
        let is_comparison = matches!(
            expr.kind,
            ExprKind::Op(Op::Compare(_), _) | ExprKind::PatternOp(PatternOp::Matches, ..)
        );
        let operands = children(expr).into_iter().filter(|x| is_comparison && x.ty.is_number());
        let operands = operands.map(|operand| self.watch(operand)).collect();
        let at = self.watch(expr);
        (self.watches[at].is_condition, self.watches[at].operands) = (true, operands);
    }

    pub fn roll(&mut self, point: &SearchPoint, seed: u64) -> PairedRoll {
        let mut roll = PairedRoll::default();
        let [(old, old_calls), (new, new_calls)] =
            [0, 1].map(|side| self.roll_side(side, point, seed, &mut roll));
        roll.sites.sort_unstable();
        roll.sites.dedup();
        roll.has_result = old.is_ok() || new.is_ok();
        roll.calls_differ = old_calls != new_calls;
        roll.results_differ = match (old, new) {
            (Ok(old), Ok(new)) => self.differ([&old, &new]),
            (Ok(_), Err(kind)) | (Err(kind), Ok(_)) => {
                !matches!(kind, EvalErrorKind::Cancelled | EvalErrorKind::Fault(Fault::Limit(_)))
            }
            _ => false,
        };
        roll
    }

    /// By name, as the odds are compared.
    fn differ(&self, results: PerSide<&Value>) -> bool {
        let show = |part: &ResultPart, result| part.ty.show_key(&part.project(result));
        self.parts.is_empty()
            || self.parts.iter().any(|[old, new]| show(old, results[0]) != show(new, results[1]))
    }

    /// The result, and a hash of what the calls gave.
    fn roll_side(
        &mut self,
        side: usize,
        point: &SearchPoint,
        seed: u64,
        roll: &mut PairedRoll,
    ) -> (Result<Value, EvalErrorKind>, u64) {
        let Self { space, watched, watches, .. } = self;
        let mut calls = FxHasher::default();
        let mut observe = |expr: &Expr, value: Option<&Value>| {
            if matches!(expr.kind, ExprKind::Call(..)) {
                value.hash(&mut calls);
            }
            if let Some(&at) = watched.get(&ExprId::of(expr)) {
                roll.record(watches, at, value);
            }
        };
        let question = space.question(side, point);
        let (mut dice, mut mixtures) = (LeaningDice::new(seed), MixtureStream::new(seed));
        let mut chooser = StrategyChooser::new(&RandomPlay, &mut mixtures);
        let mut evaluator =
            Evaluator::new(&question.program, &mut dice, &mut chooser, &space.cancellation)
                .with_observer(&mut observe, MAX_STEPS);
        let before = evaluator.steps_taken();
        let result = evaluator.run(question.entry, &space.arguments(side, point));
        self.steps += SETUP_STEPS + evaluator.steps_taken() - before;
        drop(evaluator);
        (result.map_err(|error| error.kind().clone()), calls.finish())
    }
}

impl PairedRoll {
    fn record(&mut self, watches: &mut [Watch], at: usize, value: Option<&Value>) {
        if let Some(number @ (Value::Int(_) | Value::Fraction(_))) = value {
            watches[at].latest_number = number.as_float();
        }
        let watch = &watches[at];
        let met = watch.sites.iter().filter(|(_, word)| word.is_none() || word.as_ref() == value);
        self.sites.extend(met.map(|(site, _)| site));
        if let Some(answer) = value.filter(|_| watch.is_condition) {
            let mut numbers = watch.operands.iter().map(|&at| watches[at].latest_number);
            let subject = numbers.next().unwrap_or(0.0);
            let distance = numbers.map(|x| (x - subject).abs()).reduce(f64::min).unwrap_or(0.0);
            let id = 2 * at + usize::from(answer.is_true());
            self.branches.push(Branch { id, is_guard: watch.is_guard, distance });
        }
    }
}

/// One seed in four favours the first face, and one the last, so that rare rolls come up.
pub struct LeaningDice {
    dice: SeededDice,
    lean: u64,
}

impl LeaningDice {
    pub fn new(seed: u64) -> Self {
        Self { dice: SeededDice::new(seed), lean: seed % 4 }
    }
}

impl DiceSource for LeaningDice {
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        Ok(match (self.lean, self.dice.below(2), self.dice.below(die.sides())) {
            (1, 0, _) => die.sides() - 1,
            (3, 0, _) => 0,
            (.., face) => face,
        })
    }
}

/// Stands in for best play, which would take solving the game.
pub struct RandomPlay;

impl Strategy for RandomPlay {
    fn advise(&self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        let advice = situation.offers.iter().filter(|offer| offer.is_solved).map(|offer| {
            let count = offer.options.items().len();
            let option = OptionAdvice { worth: None, play: 1.0 / count as f64, is_best: true };
            Advice { has_goal: true, kind: GoalKind::Chance, options: vec![option; count] }
        });
        Ok(advice.collect())
    }
}
