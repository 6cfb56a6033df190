//! Tests best play in games with cycles, on small random graphs that are written out as rules.
//!
//! Against a stationary strategy a pure stationary one is a best response. So the solver's play is
//! optimal if no such strategy of either player does better against it, which takes one exact linear
//! solve for each. A refusal must be borne out by enumerating every pair of them.

use std::fmt;

use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::algebra::{Matrix, dot, pure, solve_linear, sum};
use super::{PRECISIONS, main_game};
use crate::eval::{Face, MixtureStream, SeededDice, StrategyChooser};
use crate::explain::roll_untraced;
use crate::odds::{
    BestPlay, ExactSolver, GameError, Plan, Precision, SolveError, SolvedSituation, analyse_game,
};
use crate::program::Value;
use crate::property_tests::differential::{to_f64, with};
use crate::property_tests::programs::{GeneratedCase, ProgramGenerator};
use crate::property_tests::replays::LimitedDice;
use crate::property_tests::{CompiledCase, SEED, Tally, for_each, run};

const STALLS: &str = "some play never ends";
const FIRST_STALLS: &str = "the first of equal options never ends";
const SECRET: &str = "solved with secrets";
const REFUSED: &str = "refused";

/// The maximiser, who picks an action's row, and the minimiser, who picks its column.
const PLAYERS: [&str; 2] = ["north", "south"];

/// Play starts at the first node. The two after the last are the ends: lost, and won.
struct Graph {
    nodes: Vec<Vec<Vec<Action>>>,
    /// If so the goal is the mean of the rewards, with 2 for a win. If not it is a win's chance.
    is_mean: bool,
    /// Whether the rules say it as the least of the negated score.
    is_negated: bool,
}

/// It leads to the first target one time in `sides`, and otherwise to the second.
struct Action {
    reward: i64,
    sides: u64,
    targets: [usize; 2],
}

/// By node, each player's mixture.
type Profile = Vec<[Vec<RBig>; 2]>;

#[test]
fn no_strategy_beats_best_play_in_a_game_with_cycles() {
    let tally = check_graphs(SEED);
    assert!([STALLS, FIRST_STALLS, SECRET, REFUSED].iter().all(|x| tally.percent(x) > 0.0));
    assert!(tally.percent(REFUSED) <= 30.0);
}

pub fn check_graphs(seed: u64) -> Tally {
    for_each(seed, 2, Graph::new, |graph| {
        let rules = GeneratedCase { text: format!("{graph:?}"), ..GeneratedCase::default() };
        run(&rules, false, |case| {
            let plan = Plan::new(&case.compiled.program, case.compiled.entry);
            let check = |x| graph.check(case, &plan, x).map_err(with(&format!("{x:?}")));
            PRECISIONS.into_iter().try_for_each(check)
        })
    })
}

impl Graph {
    fn new(tape: &[u8]) -> Self {
        let mut tape = ProgramGenerator::new(tape);
        let (count, is_mean, is_negated) = (1 + tape.below(4), tape.flip(55), tape.flip(40));
        let (shapes, rewards) = (tape.pick(&[4, 7, 7, 9]), tape.pick(&[1, 3, 4, 6]));
        let node = |_| {
            let shapes =
                &[(2, 1), (3, 1), (2, 1), (1, 1), (1, 2), (1, 3), (1, 2), (2, 2), (2, 2)][..shapes];
            let (rows, columns) = tape.pick(shapes);
            let mut action = |_| Action {
                reward: if is_mean { tape.pick(&[0, -1, 0, 1, -2, 3][..rewards]) } else { 0 },
                sides: tape.pick(&[1, 2, 1, 2, 3, 1000]),
                targets: [count + 1 - tape.below(count + 2), tape.below(count + 2)],
            };
            (0..rows).map(|_| (0..columns).map(&mut action).collect()).collect()
        };
        Self { nodes: (0..count).map(node).collect(), is_mean, is_negated }
    }

    fn check(&self, case: &CompiledCase, plan: &Plan, precision: Precision) -> TestCaseResult {
        let (game, input) = (main_game(&case.compiled.program).unwrap(), &case.arguments[0]);
        let (mut profile, mut tied) = (self.first_options(), self.first_options());
        let visit = &mut |found: SolvedSituation| {
            let node = found.options.items()[0].as_int() as usize / 10;
            let (side, options) = (found.player.as_int() as usize, &found.advice.options);
            let shares: Vec<_> = options.iter().map(|x| RBig::try_from(x.play).unwrap()).collect();
            profile[node][side] = shares.iter().map(|x| x / sum(shares.clone())).collect();
            let first = options.iter().position(|option| option.is_best);
            tied[node][side] = pure(first.unwrap_or(0), options.len());
        };
        let reached = self.chain(&self.every_option()).reached_from(0);
        let is_secret = reached.iter().any(|node| self.counts(*node).iter().all(|x| *x > 1));
        let found = match analyse_game(plan, game, input, precision, Some(visit)) {
            Ok(analysis) => analysis.value,
            Err(SolveError::Game(x)) if is_secret && matches!(*x, GameError::Irrational(_)) => {
                return Ok(());
            }
            // A loop with no decision in it is ordinary dice, whose total has no last outcome.
            Err(SolveError::InfiniteSupport(_))
                if self.is_mean && self.nodes.iter().all(|x| x.len() * x[0].len() == 1) =>
            {
                return Ok(());
            }
            Err(error) => {
                case.label(REFUSED);
                prop_assert!(self.may_be_refused(&error, &reached, is_secret), "{:?}", error);
                return Ok(());
            }
        };
        let (chain, sign) =
            (self.chain(&profile), if self.is_mean && self.is_negated { -1 } else { 1 });
        let (value, tolerance) = (chain.values()[0].clone(), if is_secret { 1e-7 } else { 0.0 });
        let is_exact = is_secret || found.fraction.iter().all(|x| *x == &value * RBig::from(sign));
        let error = (found.p * f64::from(sign) - to_f64(&value)).abs() / found.p.abs().max(1.0);
        prop_assert!(is_exact && error < 1e-9, "{:?}, but its play is worth {}", found, value);
        prop_assert!(!self.is_mean || chain.surely_ends(0), "its play may never end");
        self.check_responses(&profile, &reached, tolerance)?;
        self.check_odds(case, plan, precision, &chain)?;
        if self.profiles(&profile, &[0, 1]).iter().any(|x| !self.chain(x).surely_ends(0)) {
            case.label(STALLS);
        }
        if is_secret {
            case.label(SECRET);
            return Ok(());
        }
        self.check_ties(case, &profile, &tied, &reached)?;
        if precision == Precision::Floats && chain.surely_ends(0) {
            check_rolls(case, plan, &profile)?;
        }
        Ok(())
    }

    /// Checks that neither player can do better, from any node that any play reaches.
    fn check_responses(
        &self,
        profile: &Profile,
        reached: &[usize],
        tolerance: f64,
    ) -> TestCaseResult {
        let (best, values) = (self.chain(profile), self.chain(profile).values());
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            for response in self.profiles(profile, &[side]) {
                let chain = self.chain(&response);
                let gains = chain.values().into_iter().zip(&values).map(|(x, y)| x - y);
                for (node, gain) in gains.enumerate().filter(|(node, _)| reached.contains(node)) {
                    if !self.is_mean || chain.surely_ends(node) {
                        let scale = to_f64(&values[node]).abs().max(1.0);
                        let is_idle = sign * to_f64(&gain) <= tolerance * scale;
                        let can_end = !self.is_mean || best.surely_ends(node);
                        prop_assert!(is_idle && can_end, "from {}, {:?} is better", node, response);
                    }
                }
                // He could go round for as long as he liked, and then return to best play.
                let round = chain.reached_from(0);
                let is_safe = round.iter().all(|node| best.surely_ends(*node));
                let drifts = round.iter().filter_map(|node| chain.drift(*node));
                let has_no_bound =
                    is_safe && drifts.into_iter().any(|x| sign * to_f64(&x) > tolerance);
                prop_assert!(!self.is_mean || !has_no_bound, "{:?} gains for ever", response);
            }
        }
        Ok(())
    }

    /// Checks that the first of equal options is taken, unless play then need never end.
    fn check_ties(
        &self,
        case: &CompiledCase,
        profile: &Profile,
        advised: &Profile,
        reached: &[usize],
    ) -> TestCaseResult {
        let (best, mut first) = (self.chain(profile), profile.clone());
        let values = best.values();
        let nodes = || reached.iter().copied().filter(|x| !self.is_mean || best.surely_ends(*x));
        for (node, side) in nodes().flat_map(|node| [(node, 0), (node, 1)]) {
            let count = self.counts(node)[side];
            let is_tied = |option: &usize| {
                let mut other = profile.clone();
                other[node][side] = pure(*option, count);
                let Chain { steps, rewards, .. } = self.chain(&other);
                let mut targets = (0..values.len()).filter(|x| !steps[node][*x].is_zero());
                &rewards[node] + dot(&steps[node], &values) == values[node]
                    && (!self.is_mean || targets.all(|target| best.surely_ends(target)))
            };
            first[node][side] = pure((0..count).find(is_tied).unwrap(), count);
            prop_assert_eq!(&advised[node][side], &first[node][side], "the first best at {}", node);
        }
        let chain = self.chain(&first);
        let lets_stall = |response: &Profile| {
            let held = self.chain(response).values();
            nodes().any(|node| held[node] < values[node])
        };
        let is_duel = nodes().any(|node| self.counts(node)[1] > 1);
        if !self.is_mean && is_duel && self.profiles(&first, &[1]).iter().any(lets_stall) {
            case.label(FIRST_STALLS);
            return Ok(());
        }
        for node in nodes() {
            if chain.can_end(node) {
                prop_assert_eq!(&profile[node], &first[node], "at {}", node);
            } else if best.can_end(node) {
                case.label(FIRST_STALLS);
            }
        }
        Ok(())
    }

    /// Checks the odds of a chance's result. Those of a tally may have no last outcome.
    fn check_odds(
        &self,
        case: &CompiledCase,
        plan: &Plan,
        precision: Precision,
        chain: &Chain,
    ) -> TestCaseResult {
        if self.is_mean {
            return Ok(());
        }
        let odds = ExactSolver::new(plan, precision).solve(&case.arguments[0]);
        let odds = odds.map_err(|error| TestCaseError::fail(format!("{error:?}")))?;
        let won = odds.outcomes.iter().filter(|x| x.value == Value::Bool(true));
        let ends = Chain { rewards: chain.exits.clone(), ..chain.clone() }.values();
        let errors = [
            won.map(|x| x.probability.p).sum::<f64>() - to_f64(&chain.values()[0]),
            1.0 - odds.unresolved_mass() - to_f64(&ends[0]),
        ];
        prop_assert!(errors.iter().all(|error| error.abs() < 1e-9), "{:?}", odds);
        prop_assert_eq!(odds.divergent.is_none(), chain.surely_ends(0));
        Ok(())
    }

    fn may_be_refused(&self, error: &SolveError, reached: &[usize], is_secret: bool) -> bool {
        let SolveError::Game(error) = error else { return false };
        let chains = |profile, sides| {
            self.profiles(profile, sides).into_iter().map(|profile| self.chain(&profile))
        };
        let first = self.first_options();
        let all: Vec<_> = chains(&first, &[0, 1]).collect();
        let drifts = all.iter().flat_map(|chain| reached.iter().filter_map(|x| chain.drift(*x)));
        let drifts: Vec<_> = drifts.map(|drift| to_f64(&drift)).collect();
        // If stalling always costs one player and he can force an end, the game has a value.
        let is_sound = |side: usize, sign: f64| {
            let forces_end = |own: &Profile| {
                let mut chains =
                    self.profiles(own, &[1 - side]).into_iter().map(|x| self.chain(&x));
                chains.all(|chain| reached.iter().all(|node| chain.surely_ends(*node)))
            };
            drifts.iter().all(|drift| sign * drift < 0.0)
                && self.profiles(&first, &[side]).iter().any(forces_end)
        };
        let has_opponent = reached.iter().any(|node| self.counts(*node)[1] > 1);
        match **error {
            GameError::Unsettled(_) => is_secret && !drifts.is_empty(),
            _ if !self.is_mean => false,
            GameError::Endless(_) => !all.iter().any(|chain| chain.surely_ends(0)),
            GameError::Unbounded(_) if is_secret => !drifts.is_empty(),
            GameError::Unbounded(_) if has_opponent => !is_sound(0, 1.0) && !is_sound(1, -1.0),
            GameError::Unbounded(_) => drifts.iter().any(|drift| *drift > 0.0),
            _ => false,
        }
    }

    fn counts(&self, node: usize) -> [usize; 2] {
        [self.nodes[node].len(), self.nodes[node][0].len()]
    }

    fn first_options(&self) -> Profile {
        (0..self.nodes.len()).map(|node| self.counts(node).map(|count| pure(0, count))).collect()
    }

    fn every_option(&self) -> Profile {
        let uniform = |count| vec![RBig::ONE / RBig::from(count); count];
        (0..self.nodes.len()).map(|node| self.counts(node).map(uniform)).collect()
    }

    /// Every profile in which these players' strategies are replaced by pure ones.
    fn profiles(&self, base: &Profile, sides: &[usize]) -> Vec<Profile> {
        let places = (0..self.nodes.len()).flat_map(|node| sides.iter().map(move |x| (node, *x)));
        places.fold(vec![base.clone()], |profiles, (node, side)| {
            let count = self.counts(node)[side];
            let vary = |(mut profile, option): (Profile, usize)| {
                profile[node][side] = pure(option, count);
                profile
            };
            profiles.iter().flat_map(|x| (0..count).map(|at| (x.clone(), at))).map(vary).collect()
        })
    }

    fn chain(&self, profile: &Profile) -> Chain {
        let (count, prize) = (self.nodes.len(), RBig::from(1 + u8::from(self.is_mean)));
        let mut chain = Chain::default();
        for (rows, [down, across]) in self.nodes.iter().zip(profile) {
            let (mut steps, mut reward) = (vec![RBig::ZERO; count + 2], RBig::ZERO);
            let shares = down.iter().flat_map(|x| across.iter().map(move |y| x * y));
            for (action, share) in rows.iter().flatten().zip(shares).filter(|x| !x.1.is_zero()) {
                let rare = &share / RBig::from(action.sides);
                reward += &share * RBig::from(action.reward);
                steps[action.targets[1]] += share - &rare;
                steps[action.targets[0]] += rare;
            }
            let ends = steps.split_off(count);
            chain.rewards.push(reward + &ends[1] * &prize);
            chain.exits.push(sum(ends));
            chain.steps.push(steps);
        }
        chain
    }
}

/// Checks that rolls, which solve the game from where they stand, choose as the analysis does.
fn check_rolls(case: &CompiledCase, plan: &Plan, profile: &Profile) -> TestCaseResult {
    let (program, entry, best_play) =
        (&case.compiled.program, case.compiled.entry, BestPlay::new(plan));
    let (dice, mixtures) = (
        &mut LimitedDice { seeded: SeededDice::new(0), remaining: 20 },
        &mut MixtureStream::new(0),
    );
    for _ in 0..4 {
        let chooser = &mut StrategyChooser::new(&best_play, mixtures);
        let rolled =
            roll_untraced(program, entry, &case.arguments[0], dice, chooser, &<_>::default());
        prop_assert!(rolled.result.is_ok() || dice.remaining == 0, "{:?}", rolled);
        for choice in &rolled.choices.made {
            let Face::Number(choice) = *choice else { unreachable!("the options are numbers") };
            let (node, option) = (choice as usize / 10, choice as usize % 10);
            let is_played = |x: &Vec<RBig>| x.len() > 1 && x.get(option) == Some(&RBig::ONE);
            prop_assert!(profile[node].iter().any(is_played), "{:?}", rolled);
        }
    }
    Ok(())
}

/// The Markov chain of a profile.
#[derive(Clone, Default)]
struct Chain {
    steps: Matrix,
    /// Each node's mean reward, and its probability of ending play.
    rewards: Vec<RBig>,
    exits: Vec<RBig>,
}

impl Chain {
    /// Including the start.
    fn reached_from(&self, start: usize) -> Vec<usize> {
        let (mut reached, mut done) = (vec![start], 0);
        while let Some(&node) = reached.get(done) {
            let is_new = |x: &usize| !self.steps[node][*x].is_zero() && !reached.contains(x);
            let new: Vec<_> = (0..self.steps.len()).filter(is_new).collect();
            reached.extend(new);
            done += 1;
        }
        reached
    }

    fn can_end(&self, start: usize) -> bool {
        self.reached_from(start).into_iter().any(|node| !self.exits[node].is_zero())
    }

    fn surely_ends(&self, start: usize) -> bool {
        self.reached_from(start).into_iter().all(|node| self.can_end(node))
    }

    /// The mean total reward from each node, until play ends or can no longer end.
    fn values(&self) -> Vec<RBig> {
        self.totals(&(0..self.steps.len()).filter(|x| self.can_end(*x)).collect::<Vec<_>>())
    }

    /// If play is sure to come back to the node, the mean reward until it does.
    fn drift(&self, node: usize) -> Option<RBig> {
        let class = self.reached_from(node);
        let recurs =
            !self.can_end(node) && class.iter().all(|x| self.reached_from(*x).contains(&node));
        recurs.then(|| self.totals(&class[1..]).swap_remove(node))
    }

    /// The mean total reward from each node, until the first step to one that is not `inside`.
    fn totals(&self, inside: &[usize]) -> Vec<RBig> {
        let equation = |node: usize| {
            let mut row = pure(node, self.steps.len());
            inside.iter().for_each(|other| row[*other] -= &self.steps[node][*other]);
            [row, vec![self.rewards[node].clone()]].concat()
        };
        solve_linear((0..self.steps.len()).map(equation).collect()).expect("play can leave")
    }
}

/// As rules. An option is ten times its node, plus its position.
impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (count, won) = (self.nodes.len(), format!("at > {}", self.nodes.len()));
        let (goal, result) = match (self.is_mean, self.is_negated) {
            (true, false) => ("most result", format!("score + (if {won} then 2 else 0)")),
            (true, true) => ("least result", format!("(if {won} then -2 else 0) - score")),
            (false, _) => ("result", won),
        };
        writeln!(
            out,
            "\nenum Player {{ north, south }}\nrule main(n: Int) {{\nnorth wants {goal}"
        )?;
        writeln!(out, "at = 0; score = 0\nwhile at < {count} {{\nhere = at")?;
        for (node, rows) in self.nodes.iter().enumerate() {
            let (first, counts) = (10 * node, self.counts(node));
            let [row, column] = [0, 1].map(|side| match (PLAYERS[side], counts[side]) {
                (name, 1) => format!("by_{name} = {first}"),
                (name, x) => {
                    format!("by_{name} = {name} chooses \"go\" from {first}..{}", first + x - 1)
                }
            });
            let choices = format!("{row}; {column}");
            let is_secret = !counts.contains(&1);
            writeln!(
                out,
                "if here == {node} {{\n{}",
                if is_secret { format!("secretly {{ {choices} }}") } else { choices }
            )?;
            for (at, Action { reward, sides, targets: [rare, usual] }) in
                rows.iter().flatten().enumerate()
            {
                let (row, column) = (first + at / counts[1], first + at % counts[1]);
                let target = match sides {
                    1 => rare.to_string(),
                    _ => format!("if d{sides} == 1 then {rare} else {usual}"),
                };
                writeln!(
                    out,
                    "if by_north == {row} and by_south == {column} {{ score += {reward}; at = {target} }}"
                )?;
            }
            writeln!(out, "}}")?;
        }
        writeln!(out, "}}\n{result}\n}}")
    }
}
