//! Searches for a witness: faces that reach a fault which the exact engine has shown possible.
//!
//! Random testing finds common faults, exhaustive enumeration rare ones in short rules, and biased
//! dice those that need, say, forty sixes. The search is deterministic and has a step budget.

use rustc_hash::FxHashMap;

use super::chooser::{MixtureStream, StrategyChooser};
use super::decisions::Strategy;
use super::dice::{DiceSource, DieRef, ReplayResult, SeededDice};
use super::error::{EvalError, EvalErrorKind};
use super::evaluator::Evaluator;
use crate::program::{Fault, FunctionId, Program, Value};
use crate::source::{Cancellation, Span, limits};

/// The step limit per roll in each pass. It increases, so that short witnesses are found first.
const STEP_LIMITS: [usize; 4] = [2_000, 20_000, 400_000, limits::ROLL_STEPS.max];
/// The step budget of each dice source in one pass, over all its rolls.
const STEPS_PER_PASS: usize = 2_000_000;
/// Once a witness is found, this many more rolls look for a shorter one.
const ROLLS_TO_SHORTEN: usize = 200;

/// The error with the fewest dice at `span`, or failing that at any other span. A cancelled
/// search gives the error [`EvalErrorKind::Cancelled`].
pub fn find_witness(
    program: &Program,
    function: FunctionId,
    arguments: &[Value],
    span: Span,
    strategy: &dyn Strategy,
    cancellation: &Cancellation,
) -> Option<EvalError> {
    let mut search =
        WitnessSearch { program, function, arguments, span, strategy, cancellation, best: None };
    let (mut biased, mut exhaustive) = (BiasedDice::new(), ExhaustiveDice::default());
    for steps in STEP_LIMITS {
        search.pass(steps, &mut biased, BiasedDice::randomise);
        let is_exhausted =
            steps == STEP_LIMITS[0] && search.pass(steps, &mut exhaustive, ExhaustiveDice::advance);
        if is_exhausted || search.has_found() {
            break;
        }
    }
    search.best
}

struct WitnessSearch<'a> {
    program: &'a Program,
    function: FunctionId,
    arguments: &'a [Value],
    span: Span,
    strategy: &'a dyn Strategy,
    cancellation: &'a Cancellation,
    best: Option<EvalError>,
}

impl WitnessSearch<'_> {
    /// Rolls until the budget is spent, or `next` gives no seed for the next roll's mixtures.
    /// Returns whether every possible roll ran to completion.
    fn pass<D: DiceSource>(
        &mut self,
        steps: usize,
        dice: &mut D,
        next: fn(&mut D) -> Option<u64>,
    ) -> bool {
        let (mut spent, mut rolls_since_found, mut all_terminated) = (0, 0, true);
        let mut seed = 0;
        while spent < STEPS_PER_PASS && rolls_since_found < ROLLS_TO_SHORTEN {
            let mixtures = &mut MixtureStream::new(seed);
            let chooser = &mut StrategyChooser::new(self.strategy, mixtures);
            let mut evaluator = Evaluator::new(self.program, dice, chooser, self.cancellation);
            evaluator.steps_left = steps;
            if let Err(error) = evaluator.run(self.function, self.arguments) {
                match error.kind() {
                    EvalErrorKind::Cancelled => {
                        self.best = Some(error);
                        return false;
                    }
                    // Each further roll would try to solve the game again.
                    EvalErrorKind::OddsUnavailable { .. } => return false,
                    _ => {}
                }
                all_terminated &= evaluator.steps_left > 0;
                self.consider(error);
            }
            all_terminated &= !evaluator.choices.is_drawn;
            spent += steps - evaluator.steps_left;
            rolls_since_found += usize::from(self.has_found());
            let Some(next_seed) = next(dice) else { return all_terminated };
            seed = next_seed;
        }
        false
    }

    fn consider(&mut self, error: EvalError) {
        // Biased dice hit limits that do not indicate a fault in the rules.
        let is_candidate = match error.kind() {
            EvalErrorKind::Fault(Fault::Limit(limit)) => {
                *limit != limits::ROLL_STEPS && error.span() == self.span
            }
            _ => *error.kind() != EvalErrorKind::Discarded,
        };
        let rank = |error: &EvalError| (error.span() != self.span, error.faces().len());
        if is_candidate && self.best.as_ref().is_none_or(|best| rank(&error) < rank(best)) {
            self.best = Some(error);
        }
    }

    fn has_found(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.span() == self.span)
    }
}

/// Dice of which each, identified by its span, favours one face throughout a roll.
struct BiasedDice {
    rng: SeededDice,
    rolls: u64,
    /// The percentage of throws that show the favoured face.
    bias: usize,
    /// Selects the favoured face of every die, or `None` if each has its own preference.
    shared_preference: Option<usize>,
    preferences: FxHashMap<Span, usize>,
}

impl BiasedDice {
    fn new() -> Self {
        let preferences = Default::default();
        Self { rng: SeededDice::new(0), rolls: 0, bias: 0, shared_preference: None, preferences }
    }

    /// Chooses a new bias and preferences. There is always another roll.
    fn randomise(&mut self) -> Option<u64> {
        const BIASES: [usize; 8] = [0, 0, 30, 60, 85, 95, 99, 100];
        self.bias = BIASES[self.rng.below(BIASES.len())];
        self.shared_preference = (self.rng.below(3) == 0).then(|| self.rng.below(1 << 30));
        self.preferences.clear();
        self.rolls += 1;
        Some(self.rolls)
    }
}

impl DiceSource for BiasedDice {
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        let sides = die.sides();
        if self.rng.below(100) >= self.bias {
            return Ok(self.rng.below(sides));
        }
        let own = *self.preferences.entry(die.span).or_insert_with(|| self.rng.below(1 << 30));
        let preference = self.shared_preference.unwrap_or(own);
        // A third of the dice favour their first face, a third their last, and a third any one.
        Ok(match preference % 3 {
            0 => 0,
            1 => sides - 1,
            _ => preference / 3 % sides,
        })
    }
}

/// Enumerates every sequence of faces once, depth first, over successive rolls of one rule.
#[derive(Default)]
struct ExhaustiveDice {
    /// The face index and the number of sides for each throw of the current sequence.
    throws: Vec<(usize, usize)>,
    thrown: usize,
}

impl ExhaustiveDice {
    /// Moves to the next sequence in lexicographic order, if there is one. The mixtures' seed stays
    /// the same, so that the same faces lead to the same dice.
    fn advance(&mut self) -> Option<u64> {
        self.thrown = 0;
        while let Some((position, sides)) = self.throws.pop() {
            if position + 1 < sides {
                self.throws.push((position + 1, sides));
                return Some(0);
            }
        }
        None
    }
}

impl DiceSource for ExhaustiveDice {
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        if self.thrown == self.throws.len() {
            self.throws.push((0, die.sides()));
        }
        self.thrown += 1;
        Ok(self.throws[self.thrown - 1].0)
    }
}
