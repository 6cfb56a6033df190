//! The test oracle: a small program's true distribution, by best-first enumeration of sequences of
//! faces, with one run of the reference evaluator for each.
//!
//! The likeliest sequences go first, so a program with infinitely many still gets tight bounds:
//! each probability is too low by at most `unexplored_mass`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use dashu_ratio::RBig;

use crate::eval::EvalErrorKind::*;
use crate::eval::{DiceSource, DieRef, NoChoices};
use crate::explain::roll_untraced;
use crate::program::{FunctionId, Program, Value};
use crate::source::{Diagnostic, Span};

/// A sequence is abandoned once its probability is less than one in this many.
const MAX_DENOMINATOR: u64 = 1 << 40;

#[derive(Debug, Default)]
pub struct GroundTruth {
    pub outcomes: BTreeMap<Value, RBig>,
    pub failure_mass: RBig,
    pub failing_spans: BTreeSet<Span>,
    pub discarded_mass: RBig,
    /// The probability of the sequences that were not followed to their end.
    pub unexplored_mass: RBig,
}

impl GroundTruth {
    pub fn outcome_mass(&self) -> RBig {
        self.outcomes.values().fold(RBig::ZERO, |total, probability| total + probability)
    }
}

pub fn enumerate_outcomes(
    program: &Program,
    entry: FunctionId,
    arguments: &[Value],
    max_rolls: usize,
) -> GroundTruth {
    let mut truth = GroundTruth::default();
    let mut frontier = BinaryHeap::from([(Reverse(1), Vec::new())]);
    for _ in 0..max_rolls {
        let Some((_, positions)) = frontier.pop() else { break };
        let mut dice = PrefixDice { positions, thrown: 0, denominator: 1, frontier: &mut frontier };
        let result =
            roll_untraced(program, entry, arguments, &mut dice, &mut NoChoices, &<_>::default())
                .result;
        let total = match result {
            Ok(value) => truth.outcomes.entry(value).or_default(),
            Err(error) => match error.kind() {
                Fault(_) => {
                    truth.failing_spans.insert(error.span());
                    &mut truth.failure_mass
                }
                Discarded => &mut truth.discarded_mass,
                Cancelled | Paused | ReplayMismatch(_) | OddsUnavailable { .. } => {
                    &mut truth.unexplored_mass
                }
            },
        };
        *total += reciprocal(dice.denominator);
    }
    for (Reverse(denominator), _) in frontier {
        truth.unexplored_mass += reciprocal(denominator);
    }
    truth
}

fn reciprocal(denominator: u64) -> RBig {
    RBig::from_parts(1.into(), denominator.into())
}

/// Dice that replay a prefix and then extend it, adding each face not taken to the frontier.
struct PrefixDice<'a> {
    positions: Vec<usize>,
    thrown: usize,
    denominator: u64,
    frontier: &'a mut BinaryHeap<(Reverse<u64>, Vec<usize>)>,
}

impl DiceSource for PrefixDice<'_> {
    fn throw(&mut self, die: &DieRef) -> Result<usize, Box<Diagnostic>> {
        let is_new = self.thrown == self.positions.len();
        if is_new && self.denominator > MAX_DENOMINATOR {
            return Err(Box::new(Diagnostic::error("too-rare", "this sequence is given up")));
        }
        self.denominator *= die.sides() as u64;
        if is_new {
            // Always taking the first face would follow a loop that goes on with a 1 for ever.
            let position = (self.thrown + self.frontier.len()) % die.sides();
            for other in (0..die.sides()).filter(|other| *other != position) {
                let prefix = [&self.positions[..], &[other]].concat();
                self.frontier.push((Reverse(self.denominator), prefix));
            }
            self.positions.push(position);
        }
        self.thrown += 1;
        Ok(self.positions[self.thrown - 1])
    }
}
