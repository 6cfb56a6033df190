//! Differential tests of best play. A game that always ends is held to [`expectimax`], with and
//! without each rewrite. Games with cycles are in [`graphs`].

mod algebra;
mod expectimax;
mod graphs;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

pub use graphs::check_graphs;

use super::differential::{Answer, Validator, check_sample, to_f64, with};
use super::oracle::GroundTruth;
use super::programs::GeneratedCase;
use super::replays::count_shown_throws;
use super::{CompiledCase, SEED, Tally, for_each, run};
use crate::eval::{
    Advice, DiceSource, EvalErrorKind, Face, MixtureStream, ReplayDice, SeededDice, Strategy,
    StrategyChooser,
};
use crate::explain::{ExplanationStep, RollResult, StepPart, roll};
use crate::odds::{
    BestPlay, ExactSolver, GameError, Plan, Precision, Rewrite, SolveError, SolvedSituation,
    analyse_game, sample,
};
use crate::program::{FunctionId, Program, Value};
use expectimax::{Expectimax, Leaf, SolvedDecision, SolvedTree};

const MAX_LEAVES: usize = 1_500;
const TRIALS: u64 = 400;
const PRECISIONS: [Precision; 2] = [Precision::Fractions, Precision::Floats];

const TOO_LARGE: &str = "skipped: too many leaves";
const FAILS: &str = "some play fails";
const MATTERS: &str = "a choice matters";
const MIXES: &str = "best play mixes";
const NESTED: &str = "a choice in a nested game";

#[test]
fn best_play_agrees_with_expectimax() {
    let tally = check_generated_games(SEED);
    assert!(tally.percent(TOO_LARGE) <= 10.0 && tally.percent(MATTERS) >= 40.0);
    let changes = Rewrite::OF_GAMES.iter().map(|rewrite| format!("changed by {rewrite:?}"));
    for label in changes.chain([FAILS, MIXES, NESTED].map(String::from)) {
        assert!(tally.percent(&label) > 0.0, "no game has the label: {label}");
    }
}

#[test]
fn games_of_shapes_that_are_never_generated_agree_too() {
    let long = |factor| format!("x = mod(x * {factor} + n, 7)\n").repeat(14);
    let long_branches_between_rolls = format!(
        "bold = you choose \"bold\"\na = d6 + 0\nx = a\nif bold {{\n{}}} else {{\n{}}}\n\
         b = d2 + 0\na * b + x * b",
        long(2),
        long(3)
    );
    for body in [
        &long_branches_between_rolls,
        // Only the highest die is read of a pool that is itself an option.
        "a = 2d3\nb = 2d3\npick = you choose \"which\" from [a, b]\n\
         if (you choose \"again\") then d3 + n - 1 else pick.highest()",
        // The highest dice are thrown again, each as the die that it is.
        "roll = 3d4\nif (you choose \"keep\") then roll.highest(1).reroll(1..2).sum() else n + 1",
        "roll = pool(d2, 2d4)\nif (you choose \"keep\") then roll.highest(2).reroll(1..2).sum() else n + 3",
    ] {
        let text = format!("rule main(n: Int) -> Int {{\nyou want most result\n{body}\n}}");
        let labels = run(&GeneratedCase { text, ..Default::default() }, false, check_game);
        assert!(labels.as_ref().is_ok_and(|x| !x.contains(TOO_LARGE)), "{body}: {labels:?}");
    }
}

pub fn check_generated_games(seed: u64) -> Tally {
    for_each(seed, 3, GeneratedCase::game, |case| run(case, false, check_game))
}

fn check_game(case: &CompiledCase) -> TestCaseResult {
    let (program, entry) = (&case.compiled.program, case.compiled.entry);
    let full = Plan::new(program, entry);
    let plain = full.without(Rewrite::OF_GAMES);
    let (best_play, plain_play) = (BestPlay::new(&full), BestPlay::new(&plain));
    let strategies: &[&dyn Strategy] = &[&best_play, &plain_play];
    let oracle = |arguments: &[Value; 1]| {
        Expectimax { program, entry, arguments, strategies, max_leaves: MAX_LEAVES }.solve()
    };
    let Some(trees) = case.arguments.iter().map(oracle).collect::<Option<Vec<_>>>() else {
        case.label(TOO_LARGE);
        return Ok(());
    };
    for (tree, arguments) in trees.iter().zip(&case.arguments) {
        if tree.has_failing_game() {
            case.label(FAILS);
            continue;
        }
        tree.decisions.iter().try_for_each(|decision| check_advice(case, decision))?;
        (0..3).try_for_each(|seed| check_roll(case, arguments, tree, &best_play, seed))?;
    }
    let (truths, listing): (Vec<_>, _) =
        (trees.iter().map(ground_truth).collect(), full.game_listing());
    // Compiling is most of the cost, so each game is tried without just one ordinary rewrite.
    let ordinary = Rewrite::ALL.chunks(1).cycle().nth(trees[0].leaves.len() + listing.len());
    let variants = [&[][..], Rewrite::ALL].into_iter().chain(Rewrite::OF_GAMES.chunks(1));
    for disabled in variants.chain(ordinary) {
        let plan = full.without(disabled);
        match disabled {
            [rewrite] if !Rewrite::OF_GAMES.contains(rewrite) => {}
            [_] if plan.game_listing() == listing => continue,
            [rewrite] => case.label(format!("changed by {rewrite:?}")),
            _ => {}
        }
        for precision in PRECISIONS {
            // One engine solves every input, as in a sweep.
            let mut engine = ExactSolver::new(&plan, precision);
            for ((tree, truth), input) in trees.iter().zip(&truths).zip(&case.arguments) {
                let context = format!("{precision:?} for {input:?}, without {disabled:?}");
                let answer = engine.solve(input);
                if tree.has_failing_game() {
                    check_refusal(&answer, tree)
                } else {
                    let validator = Validator { truth, precision, is_unbounded: false };
                    let analyse = |()| check_analysis(program, &plan, input, precision, tree);
                    validator.check_answer(&answer).and_then(analyse)
                }
                .map_err(with(&context))?;
            }
        }
        if disabled.len() != 1 && !trees[0].has_failing_game() {
            let answer = sample(&plan, &case.arguments[0], TRIALS, 1, &|_| ());
            let context = format!("sampling without {disabled:?}");
            check_sample(&answer, TRIALS as f64, &truths[0]).map_err(with(&context))?;
        }
    }
    Ok(())
}

fn played_leaves(tree: &SolvedTree) -> impl Iterator<Item = &Leaf> {
    tree.leaves.iter().filter(|leaf| !leaf.reach.probability.is_zero())
}

fn ground_truth(tree: &SolvedTree) -> GroundTruth {
    let mut truth = GroundTruth::default();
    for Leaf { rolled, reach, .. } in played_leaves(tree) {
        *match &rolled.result {
            Ok(value) => truth.outcomes.entry(value.clone()).or_default(),
            Err(error) if *error.kind() == EvalErrorKind::Discarded => &mut truth.discarded_mass,
            Err(error) => {
                truth.failing_spans.insert(error.span());
                &mut truth.failure_mass
            }
        } += &reach.probability;
    }
    truth
}

/// A failure is an error even if best play would avoid it.
fn check_refusal(answer: &Answer, tree: &SolvedTree) -> TestCaseResult {
    let span = match answer {
        Err(SolveError::Faulted { span, .. }) => Some(span),
        Err(SolveError::Game(error)) if let GameError::Fault { span, .. } = &**error => Some(span),
        _ => None,
    };
    let possible = tree.leaves.iter().filter(|leaf| leaf.reach.is_possible);
    let mut errors = possible.filter_map(|leaf| leaf.rolled.result.as_ref().err());
    prop_assert!(errors.any(|error| Some(&error.span()) == span), "{:?}", answer);
    Ok(())
}

/// Checks what a roll would be told at a node, whether or not best play comes there.
fn check_advice(case: &CompiledCase, truth: &SolvedDecision) -> TestCaseResult {
    let labels = [
        (MATTERS, truth.figures.iter().any(|option| !option.is_best)),
        (MIXES, truth.figures.iter().all(|option| option.play < 1.0)),
        (NESTED, truth.depth > 1),
    ];
    labels.iter().filter(|(_, holds)| *holds).for_each(|(label, _)| case.label(*label));
    for advice in &truth.advice {
        let agrees = advice.as_ref().is_some_and(|advice| advice_agrees(advice, truth, 0.0));
        prop_assert!(agrees, "at `{}`: {:?}", case.sources.text(truth.span), truth);
    }
    Ok(())
}

/// `tally` is what the advice leaves out of each worth.
fn advice_agrees(advice: &Advice, truth: &SolvedDecision, tally: f64) -> bool {
    let mut options = advice.options.iter().zip(&truth.figures);
    advice.has_goal == truth.has_goal
        && advice.options.len() == truth.figures.len()
        && options.all(|(found, truth)| {
            found.worth.zip(truth.worth).is_some_and(|(found, truth)| is_near(found + tally, truth))
                && is_near(found.play, truth.play)
                && found.is_best == truth.is_best
        })
}

fn is_near(found: f64, truth: f64) -> bool {
    (found - truth).abs() <= 1e-10 * truth.abs().max(1.0)
}

fn main_game(program: &Program) -> Option<FunctionId> {
    let mut functions = program.functions.iter();
    functions
        .position(|function| function.name == "main" && function.goal.is_some())
        .map(FunctionId)
}

/// Checks the value, that the situations are those of the tree, and how often each player decides.
fn check_analysis(
    program: &Program,
    plan: &Plan,
    inputs: &[Value],
    precision: Precision,
    tree: &SolvedTree,
) -> TestCaseResult {
    let (Some(game), Some(value)) = (main_game(program), &tree.value) else { return Ok(()) };
    let (mut situations, mut visits) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, f64>::new());
    let visit = &mut |found: SolvedSituation| {
        *visits.entry((found.decision.span, found.player.clone())).or_default() += found.visits;
        let key = (found.decision.span, found.player, found.options);
        situations.entry(key).or_default().push((found.advice, false));
    };
    let analysis = analyse_game(plan, game, inputs, precision, Some(visit));
    let found = analysis.map_err(|error| TestCaseError::fail(format!("{error:?}")))?.value;
    let is_exact = precision == Precision::Floats || found.fraction.as_ref() == Some(value);
    prop_assert!(
        is_exact && is_near(found.p, to_f64(value)),
        "the value is {:?}, not {}",
        found,
        value
    );
    for truth in tree.decisions.iter().filter(|decision| decision.depth == 1) {
        *visits.entry((truth.span, truth.player.clone())).or_default() -=
            to_f64(&truth.reach.probability);
        let key = (truth.span, truth.player.clone(), truth.options.clone());
        let mut is_listed = false;
        for (advice, is_met) in situations.entry(key).or_default() {
            if is_listed && *is_met {
                continue;
            }
            let tally =
                truth.figures[0].worth.unwrap_or(0.0) - advice.options[0].worth.unwrap_or(0.0);
            let agrees = advice_agrees(advice, truth, tally);
            (is_listed, *is_met) = (is_listed || agrees, *is_met || agrees);
        }
        prop_assert!(is_listed, "no situation is like {:?}", truth);
    }
    let unmet = situations.values().flatten().find(|(_, is_met)| !is_met);
    prop_assert!(unmet.is_none(), "no play meets {:?}", unmet);
    prop_assert!(visits.values().all(|excess| excess.abs() < 1e-9), "too often: {:?}", visits);
    Ok(())
}

/// Checks that a roll is one of best play's, that it replays, and that its explanation is whole.
fn check_roll(
    case: &CompiledCase,
    arguments: &[Value],
    tree: &SolvedTree,
    best_play: &BestPlay,
    seed: u64,
) -> TestCaseResult {
    let (program, entry) = (&case.compiled.program, case.compiled.entry);
    let roll = |dice: &mut dyn DiceSource, seed, choices: &[Face]| {
        let (mixtures, choices) = (&mut MixtureStream::new(seed), join(choices));
        let chooser = &mut StrategyChooser::new(best_play, mixtures).replaying(&choices);
        roll(program, case.sources, entry, arguments, dice, chooser, &<_>::default())
    };
    let first = roll(&mut SeededDice::new(seed), seed, &[]);
    let is_same = |other: &RollResult| {
        (&other.faces, &other.choices.made) == (&first.faces, &first.choices.made)
            && other.result.as_ref().ok() == first.result.as_ref().ok()
    };
    let is_possible = played_leaves(tree).any(|leaf| is_same(&leaf.rolled));
    prop_assert!(is_possible, "best play never rolls {:?}", first);
    for choices in [first.choices.to_replay(), &first.choices.made] {
        let replayed = roll(&mut ReplayDice::new(&join(&first.faces)), seed + 1, choices);
        prop_assert!(is_same(&replayed), "{:?} replays as {:?}", first, replayed);
    }
    if let Some(throws) = count_shown_throws(&first.steps) {
        let shown = (throws, count_shown_choices(&first.steps));
        prop_assert_eq!(shown, (first.faces.len(), first.choices.made.len()), "with seed {}", seed);
    }
    Ok(())
}

fn join(faces: &[Face]) -> String {
    faces.iter().map(Face::to_string).collect::<Vec<_>>().join(",")
}

/// A choice is a result that follows a label.
fn count_shown_choices(steps: &[ExplanationStep]) -> usize {
    let is_choice = |pair: &&[StepPart]| matches!(pair, [StepPart::Text(text), StepPart::Result(_)] if text.ends_with("\": "));
    let count = |step: &ExplanationStep| {
        step.parts.windows(2).filter(is_choice).count() + count_shown_choices(&step.steps)
    };
    steps.iter().map(count).sum()
}
