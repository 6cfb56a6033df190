//! Best play on games with cycles, ties and tallies. Each expected value is worked out beside it.

use wgr::{Question, Value};

use crate::support::{fractions, fractions_of};

const PLAYERS: &str = "enum Player { red, blue }\n";

fn question(source: &str) -> Question {
    Question::new("").module("a.wgr").file("a.wgr", &format!("{PLAYERS}{source}"))
}

fn odds(source: &str) -> wgr::Odds {
    let odds = question(source).odds().unwrap();
    assert_eq!(odds.trials(), None, "the odds were sampled");
    odds
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-10 * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
fn assert_refused(source: &str, words: &str) {
    let error = question(source).odds().unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_player_sees_the_dice_so_far_and_no_others() {
    // Against an enemy of 1 to 6 the better chance is 5, 4, 3, 2, 2 and 2 sixths.
    let seen =
        "you want result\nenemy = d6\nif (you choose \"attack\") then d6 > enemy else d6 >= 5";
    assert_eq!(fractions(seen), "no: 1/2, yes: 1/2");
    let unseen = "you want result\nattack = you choose \"attack\"\nenemy = d6\n\
                  if attack then d6 > enemy else d6 >= 5";
    assert_eq!(fractions(unseen), "no: 7/12, yes: 5/12");
}

#[test]
fn an_operand_that_waits_for_a_decision_is_part_of_the_situation() {
    // The first throw is unnamed, but the second is kept exactly when it makes 7: 1/6 + 5/6 × 1/6.
    let source = "rule second() {\n  face = d6\n  if (you choose \"re-roll\") then d6 else face\n}\n\
                  rule game() {\n  you want result\n  d6 + second() == 7\n}\ngame()";
    assert_eq!(fractions(source), "no: 25/36, yes: 11/36");
}

#[test]
fn a_slow_leak_is_followed_to_its_end_whichever_option_is_first() {
    for (storms, wins) in [("you choose \"storm\"", 9), ("not (you choose \"wait\")", 11)] {
        let source = format!(
            "you want result\nrepeat {{\n  if ({storms}) then return d20 <= {wins}\n}} \
             until d100000 == 1 and d100000 == 1\nd2 == 1"
        );
        assert_close(odds(&source).chance(&Value::Bool(true)), f64::from(wins.max(10)) / 20.0);
    }
}

#[test]
fn a_near_tie_is_not_taken_where_repeating_it_would_lose() {
    // One wait costs 5e-17, but always waiting gives 45% in place of 50%.
    let source = "you want result\nrepeat {\n  if (you choose \"storm\") then return d2 == 1\n} \
                  until d100000 == 1 and d100000 == 1 and d100000 == 1\nd20 <= 9";
    assert_close(odds(source).chance(&Value::Bool(true)), 0.5);
}

#[test]
fn a_tie_that_would_stall_gives_way_to_the_first_option_that_ends() {
    let source = "enum Way { wait, ford, bridge }\nrule game() {\n  you want result != wait\n  \
                  repeat { way = you choose \"cross\" from Way } until way != wait\n  way\n}\ngame()";
    assert_eq!(fractions(source), "ford: 1");
}

#[test]
fn a_tally_is_no_part_of_the_situation() {
    // Aiming takes two turns and hits on 3+, so it averages 3 turns a hit; snapping averages 6.
    let source = "you want least result\nturns = 0\nfor _ in 1..2 {\n  repeat {\n    \
                  aim = you choose \"aim\"\n    turns += if aim then 2 else 1\n  } \
                  until d6 >= (if aim then 3 else 6)\n}\nturns";
    assert_close(odds(source).mean().unwrap(), 6.0);
}

#[test]
fn a_counter_with_no_bound_can_be_raced_against() {
    // Within three turns: aim (2/3) and then snap, or the other way about; 1 − 1/3 × 5/6.
    let source = "rule game() {\n  you want result <= 3\n  turns = 0\n  repeat {\n    \
                  aim = you choose \"aim\"\n    turns += if aim then 2 else 1\n  } \
                  until d6 >= (if aim then 3 else 6)\n  turns\n}\ngame() <= 3";
    assert_close(odds(source).chance(&Value::Bool(true)), 13.0 / 18.0);
}

#[test]
fn a_last_call_from_inside_a_loop_is_a_jump() {
    // Each may shoot on 5+ or on 4+, so both take 4+, and red, who is first, wins 1/2 ÷ (1 − 1/4).
    let source = "rule turn(player: Player, other: Player) -> Int {\n  for _ in 1..2 {\n    \
                  need = player chooses \"need\" from [5, 4]\n    \
                  if d6 < need then return turn(other, player)\n    \
                  return if player == red then 1 else 0\n  }\n  0\n}\n\
                  rule game() {\n  red wants most result\n  turn(red, blue)\n}\ngame()";
    assert_eq!(fractions_of(&question(source)), "0: 1/3, 1: 2/3");
}

#[test]
fn secret_choices_are_mixed() {
    // The matrix [[3, 0], [1, 2]] has red mix 1:3 and blue mix 1:1.
    let source = "red wants most result\nsecretly {\n  a = red chooses \"a\"\n  b = blue chooses \"b\"\n}\n\
                  if a then (if b then 2 else 1) else (if b then 0 else 3)";
    assert_eq!(fractions_of(&question(source)), "0: 1/8, 1: 3/8, 2: 3/8, 3: 1/8");
}

#[test]
fn secret_choices_in_a_cycle_are_bounded_and_have_no_fraction() {
    // v is the value of [[1, 0], [0, (1 + v) / 2]], so v² + 2v = 1.
    let source = "blue wants result\nrepeat {\n  secretly {\n    a = red chooses \"attack\"\n    \
                  g = blue chooses \"guard\"\n  }\n  if a != g then return no\n} until g or d2 == 1\nyes";
    assert_close(odds(source).chance(&Value::Bool(true)), 2_f64.sqrt() - 1.0);
    assert!(question(source).fractions().unwrap_err().to_string().contains("no exact fraction"));
}

#[test]
fn a_mean_is_refused_where_someone_gains_by_never_ending() {
    let hoard = "you want most result\nx = 0\nwhile (you choose \"forage\") { x += d6 }\nx";
    assert_refused(hoard, "\"forage\"");
    let standoff = "red wants most result\nrepeat { go = blue chooses \"fight\" } until go\n";
    assert_refused(&format!("{standoff}d6"), "\"fight\"");
    // Here blue is glad to end it.
    assert_close(odds(&format!("{standoff}0 - d6")).mean().unwrap(), -3.5);
    let trapped = "you want most result\nx = you choose \"x\" from 1..2\nwhile x > 0 { x = d2 }\nx";
    assert_refused(trapped, "may never end");
}

#[test]
fn a_lone_player_avoids_play_that_cannot_end() {
    let source =
        "you want most result\nx = you choose \"x\" from [9, 1]\nwhile x > 5 { x = 5 + d2 }\nx";
    assert_eq!(fractions(source), "1: 1");
}

#[test]
fn a_failure_behind_a_poor_option_names_the_choice() {
    let source = "you want result\npace = you choose \"pace\" from [3, 1]\n\
                  if pace == 1 and d6 == 1 then fail \"lost\"\nd6 <= pace";
    assert_refused(source, "choosing `1` for \"pace\"");
}

#[test]
fn a_sample_plays_the_same_strategy() {
    // Keeping 4 or more gives 4.25, with a standard deviation of 1.42.
    let source = "you want most result\nface = d6\nif (you choose \"again\") then d6 else face";
    let mean = question(source).sample(10_000.try_into().unwrap(), 1).unwrap().mean().unwrap();
    assert!((mean - 4.25).abs() < 5.0 * 1.42 / 100.0, "{mean}");
}

#[test]
fn a_tie_never_leaves_the_opponent_free_to_stall() {
    // Waiting is worth as much as striking only if red strikes later: blue could delay for ever.
    let source = "red wants result\nrepeat {\n  if (red chooses \"strike\") then return yes\n\
                  } until not (blue chooses \"delay\")\nyes";
    assert_eq!(question(source).roll(1).unwrap().choices(), ["yes"]);
}

#[test]
fn dice_too_low_to_be_compared_change_nothing() {
    let throws = |count: u32| {
        (0..4_u32.pow(count)).map(move |code| {
            let mut dice: Vec<_> = (0..count).map(|die| code / 4_u32.pow(die) % 4).collect();
            dice.sort_by(|x, y| y.cmp(x));
            dice
        })
    };
    let losses = |attack: &[u32], count: u32| {
        let won = |defence: Vec<u32>| attack.iter().zip(&defence).filter(|(x, y)| x > y).count();
        throws(count).map(won).sum::<usize>() as f64 / f64::from(4_u32.pow(count))
            - 0.6 * f64::from(count)
    };
    let expected: f64 = throws(4).map(|x| losses(&x, 1).min(losses(&x, 2)) / 256.0).sum();
    let source = "you want least result\nattack = 4d4\ncount = you choose \"dice\" from 1..2\n\
                  attack.beats(count d4) - 0.6 * count + attack.len()";
    assert_close(odds(source).mean().unwrap(), expected + 4.0);
}

#[test]
fn a_recursion_that_only_dice_end_is_refused_with_a_loop_that_works() {
    let odds = |run: &str| {
        let game = "rule g() {\nyou want result\nx = you choose \"x\" from 1..2\nx == run(0)\n}";
        let dir = crate::support::TestDir::with(&[("a.wgr", &format!("{run}\n{game}\n"))]);
        dir.run_line("odds a.wgr g").transcript()
    };
    for next in ["n", "n + 1"] {
        let run = format!("rule run(n: Int) -> Int = if d2 == 1 then n else max(1, run({next}))");
        assert!(odds(&run).contains("write it as a `while` loop"), "{}", odds(&run));
    }
    // A run of exactly one has a chance of 1/2 × 1/2.
    let output = odds("rule run(n: Int) {\nwhile d2 == 2 { n += 1 }\nn\n}");
    assert!(output.contains("25.00%"), "{output}");
}
