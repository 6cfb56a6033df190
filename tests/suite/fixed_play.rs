//! `--play`: which decisions it holds, what its expressions see, and every way to ask for it.

use crate::support::{RunOutput, TestDir, fractions_of};

/// Red wants a high total and blue a low one. The four digits show each choice.
const DIGITS: &str = r#"
enum Side { red, blue }

const limit = 3

rule turn(player: Side) {
  tens = player chooses "tens" from 1..limit usually 2
  10 * tens + (player chooses "ones: x=y" from 1..limit usually 2)
}

rule game(start = 1) {
  red wants most result
  reds = turn(red)
  100 * start * reds + turn(blue)
}
"#;

fn question(text: &str, plays: &[(&str, &str)]) -> wgr::Question {
    let question = wgr::Question::new(text).module("a.wgr").file("a.wgr", DIGITS);
    plays.iter().fold(question, |question, (what, how)| question.play(what, how))
}

#[track_caller]
fn assert_plays(plays: &[(&str, &str)], digits: u32) {
    assert_eq!(fractions_of(&question("game", plays)), format!("{digits}: 1"), "{plays:?}");
}

#[track_caller]
fn error(text: &str, what: &str, how: &str) -> String {
    question(text, &[(what, how)]).fractions().unwrap_err().to_string()
}

#[test]
fn the_narrowest_play_wins_in_any_order_and_then_the_last() {
    assert_plays(&[], 3311);
    assert_plays(&[("blue", "usual")], 3322);
    assert_plays(&[("Side.blue", "usual")], 3322);
    assert_plays(&[("tens", "usual")], 2321);
    assert_plays(&[("tens", "3"), ("blue", "usual")], 3332);
    assert_plays(&[("blue:tens", "best"), ("tens", "2"), ("blue", "3")], 2313);
    assert_plays(&[("tens", "1"), ("tens", "3")], 3331);
}

#[test]
fn a_label_may_hold_spaces_a_colon_and_an_equals_sign() {
    assert_plays(&[("ones: x=y", "2")], 3212);
    assert_plays(&[("red:ones: x=y", "if tens == 3 then 1 else 2")], 3111);
}

#[test]
fn random_play_takes_each_option_alike() {
    let odds = fractions_of(&question("game", &[("blue:tens", "random")]));
    assert_eq!(odds, "3311: 1/3, 3321: 1/3, 3331: 1/3");
}

#[test]
fn an_expression_sees_its_rule_its_callers_and_the_module() {
    assert_plays(&[("tens", "if player == red then 1 else limit")], 1331);
    assert_plays(&[("red:tens", "game.start + 1")], 2311);
    assert_plays(&[("red", "2"), ("blue:tens", "mod(game.reds, 10)")], 2221);
    assert!(error("game", "tens", "tens").contains("there is no `tens` where \"tens\" is chosen"));
    assert!(error("game", "tens", "start").contains("Did you mean `game.start`?"));
    assert!(error("game", "tens", "turn(red)").contains("may not depend on a decision"));
    assert!(error("game", "tens", "4").contains("the options for \"tens\" do not include 4"));
}

#[test]
fn a_name_that_may_be_unset_is_not_seen() {
    let played = |setup: &str| {
        let text = format!("you want result\n{setup}\nyou choose \"go\"");
        wgr::Question::new(&text).play("go", "x > 1").fractions().is_ok()
    };
    assert!(played("if d2 == 1 then x = 1 else x = 2"));
    assert!(played("if d2 == 1 then return no else x = 2"));
    assert!(played("repeat { x = d2 } until d2 == 1"));
    assert!(!played("if d2 == 1 then x = 1"));
    assert!(!played("while d2 == 1 { x = 1 }"));
    assert!(!played("for x in 1..2 { y = x }"));
}

#[test]
fn a_play_reaches_a_nested_game_and_a_decision_with_no_game() {
    let nested = question("blue wants most result\ngame()", &[("red", "usual")]);
    assert_eq!(fractions_of(&nested), "2211: 1");
    let alone = wgr::Question::new("x = d2\nyou choose \"pick\" from 1..3").play("you", "x + 1");
    assert_eq!(fractions_of(&alone), "2: 1/2, 3: 1/2");
}

#[test]
fn an_unknown_player_or_label_lists_the_known_ones() {
    let shown = error("game", "green", "best");
    assert!(
        shown.contains("`red` and `blue`") && shown.contains("`tens` and `ones: x=y`"),
        "{shown}"
    );
    assert!(error("d6", "tens", "1").contains("has no decisions"));
}

#[test]
fn every_command_takes_it() {
    let club = "extends \"a.wgr\"\noverride rule turn(player: Side) = \
                base.turn(player) + (player chooses \"extra\" from 0..1)";
    let entries =
        ":odds game start=2 --play 'blue:ones: x=y=3' --play red=1\ngame --play blue=usual\n";
    let folder = TestDir::with(&[("a.wgr", DIGITS), ("b.wgr", club), ("typed", entries)]);
    let json = |line: &str| folder.run_line(&format!("{line} --format json")).json();
    assert_eq!(json("odds a.wgr game --play blue=usual")["mean"], 3322.0);
    assert_eq!(json("roll a.wgr game --play red=1 --play blue=usual")["value"], 1122);
    assert_eq!(json("impact a.wgr game --play blue=usual")["figure"], 3322.0);
    let cells = &json("sweep a.wgr game limit=2..3 --play blue=limit")["cells"];
    assert_eq!([&cells[0]["mean"], &cells[1]["mean"]], [2222.0, 3333.0]);

    // Only the house rule has "extra".
    let row = &json("diff a.wgr b.wgr game start=1 --play extra=1 --play blue=2")["rows"][0];
    assert_eq!([&row["base"]["mean"], &row["variant"]["mean"]], [3322.0, 3423.0]);
    assert!(folder.run_line("diff a.wgr b.wgr --play extre=1").stderr.contains("`extra`?"));

    let typed = std::fs::File::open(folder.path().join("typed")).unwrap();
    let prompt = RunOutput::capture(folder.command(&["repl", "a.wgr"]).stdin(typed));
    assert!(prompt.stdout.contains("2213") && prompt.stdout.contains("3322"), "{prompt:?}");
}

#[test]
fn a_request_takes_it_as_json() {
    let text = r#"{ "query": { "text": "you choose \"pick\" from 1..3", "plays": ["pick=2"] } }"#;
    let request: wgr::api::OddsRequest = serde_json::from_str(text).unwrap();
    let odds = wgr::api::Context::new(&wgr::api::MemoryLoader::new()).odds(&request).unwrap();
    assert_eq!(odds.chance(&wgr::Value::Int(2)), 1.0);
}
