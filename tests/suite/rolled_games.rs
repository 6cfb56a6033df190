//! Rolls of games: best play, mixtures, `--choices`, and how a choice is explained.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};
use wgr::api::{Context, Dice, MemoryLoader, ModuleRef, Query, RollRequest};

use crate::support::{RunOutput, TestDir};

const RULES: &str = r#"
enum Retry { stand, lower, both }
enum Player { red, blue }

rule charge(distance: 2..12 = 9) {
  you want result
  roll = 2d6
  retry = you choose "re-roll" from Retry
  total = match retry {
    stand => roll.sum()
    lower => roll.highest() + d6
    both  => 2d6
  }
  total >= distance
}

rule feint() {
  red wants result
  secretly {
    attack = red chooses "attack" from 1..2
    guard = blue chooses "guard" from 1..2 usually d2
  }
  attack != guard and d6 > 2 * attack
}

rule forage() {
  you want most result
  stores = 10
  for _ in 1..2 {
    face = d6
    if face < 6 and (you choose "again") then face = d6
    stores += face
  }
  stores
}

rule nerve() = d6 + (you choose "press" from -1..1 usually d3 - 2)

rule kit() {
  you want most result
  kept = you choose "keep" from [1, 2].subsets()
  arms = you choose "arms" from [(bows: 1, mounted: no), (bows: 0, mounted: yes)]
  kept.sum() + arms.bows + (if (you choose "rest") then 0 else 10)
}

rule ford() {
  you want result
  if (you choose "swim") and d6 == 1 then fail "drowned"
  yes
}
"#;

fn run(line: &str) -> RunOutput {
    let (command, rest) = line.split_once(' ').unwrap();
    TestDir::with(&[("rules.wgr", RULES)]).run_line(&format!("{command} rules.wgr {rest}"))
}

fn rolled(words: &str) -> Json {
    run(&format!("roll {words} --format json")).json()
}

fn outcome(roll: &Json) -> [&Json; 3] {
    [&roll["value"], &roll["dice"], &roll["choices"]]
}

/// From 6 and 1, one die makes 9 on 4 faces of 6, and two do in 10 ways of 36. The feint pays 2/3 on
/// the left and 1/3 on the right, so it goes left one time in three, and is worth 2/9. A last
/// forage is worth (3 × 3.5 + 4 + 5 + 6) / 6 = 4.25.
#[test]
fn a_choice_is_explained_by_what_it_was_worth() {
    let rolls = [
        "charge --dice 6,1,3",
        "charge distance=7 --dice 6,6",
        "charge --dice 6,1,4,4 --choices both",
        "feint --seed 1",
        "feint --seed 1 --play blue=usual",
        "feint --seed 1 --play red=random",
        "forage --dice 2,5,4",
        "forage --dice 2,5,4 --play 'again=face < 3'",
        "nerve --dice 4,3",
    ];
    assert_snapshot!(rolls.map(|words| run(&format!("roll {words}")).transcript()).join("\n"));
}

#[test]
fn best_play_makes_the_choices_that_are_not_given() {
    assert_eq!(json!(outcome(&rolled("charge --dice 6,1,3"))), json!([true, [6, 1, 3], ["lower"]]));
    assert_eq!(
        json!(outcome(&rolled("kit --choices []"))),
        json!([11, [], ["[]", "(bows: 1, mounted: no)", false]])
    );
    assert_eq!(rolled("kit --choices '[2] (bows:0,mounted:yes), true'")["value"], 2);
    assert_eq!(rolled("nerve --dice 4,3 --choices -1")["value"], 3);
    assert!(rolled("2d6").get("choices").is_none());
}

#[test]
fn choices_that_do_not_fit_are_errors() {
    let rolls = [
        "charge --dice 6,1,3 --choices higher",
        "charge --dice 6,1,3 --choices lower,both",
        "2d6 --dice 6,1 --choices 2",
        "charge --choices both --times 2",
    ];
    assert_snapshot!(rolls.map(|words| run(&format!("roll {words}")).transcript()).join("\n"));
}

#[test]
fn each_way_to_roll_again_repeats_the_roll() {
    for (question, options) in [
        ("feint", ""),
        ("feint --play blue=usual", ""),
        ("'nerve() + nerve()'", "--choices 1"),
        ("kit --play keep=random", ""),
        ("charge", "--choices both"),
    ] {
        for seed in 0..3 {
            let words = format!("{question} {options} --seed {seed}");
            let (text, first) = (run(&format!("roll {words}")).stdout, rolled(&words));
            let (_, ways) = text.trim_end().rsplit_once("again with ").unwrap();
            for way in ways.split(", or ") {
                assert_eq!(
                    outcome(&rolled(&format!("{question} {way}"))),
                    outcome(&first),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn mixtures_run_on_from_roll_to_roll_and_leave_the_dice_alone() {
    let all = rolled("feint --seed 7 --times 900");
    let rolls = all["rolls"].as_array().unwrap();
    // 300 are expected, with a standard deviation of 14.
    let lefts = rolls.iter().filter(|roll| roll["choices"][0] == 1).count();
    assert!((240..360).contains(&lefts), "{lefts}");
    let dice: Vec<_> = rolls.iter().flat_map(|roll| roll["dice"].as_array().unwrap()).collect();
    assert_eq!(json!(dice[..20]), rolled("20d6 --seed 7")["dice"]);
    assert!(
        run("roll feint --seed 7 --format csv").stdout.starts_with("roll,result,dice,seed,choices")
    );
}

#[test]
fn a_failure_comes_with_the_choices_that_lead_to_it() {
    let said = run("odds ford --play swim=random").stderr;
    assert!(said.contains("--dice 1 --choices yes"), "{said}");
    // Best play has no answer, but a roll whose choices are given needs none.
    assert_eq!(run("roll ford --seed 1").status, 1);
    assert_eq!(rolled("ford --dice 2 --choices yes")["value"], true);
    let said = run("odds 'if charge(12) then fail \"too far\" else 0'").stderr;
    assert!(said.contains("These dice lead here: --dice 6,6\n"), "{said}");
}

#[test]
fn tests_use_best_play() {
    let tests = "test \"loaded\" {\n dice [6, 1], 3\n expect charge()\n dice [1, 2], [4, 4]\n \
        expect not charge()\n}\ntest \"odds\" {\n expect chance(feint()) == 2/9\n \
        expect mean(forage()) == 18.5\n expect fails ford()\n expect fails chance(ford())\n}";
    let run = TestDir::with(&[("a.wgr", &format!("{RULES}\n{tests}"))]).run(&["test", "a.wgr"]);
    assert!(run.status == 0 && run.stdout.contains("2 passed"), "{}", run.transcript());
}

#[test]
fn the_prompt_uses_best_play() {
    let folder = TestDir::with(&[("rules.wgr", RULES), ("typed", "x = kit()\nx + 1\n")]);
    let input = std::fs::File::open(folder.path().join("typed")).unwrap();
    let run = RunOutput::capture(folder.command(&["repl", "rules.wgr"]).stdin(input));
    assert!(run.stdout.ends_with("\n15\n"), "{}", run.transcript());
}

#[test]
fn a_request_replays_choices() {
    let files = MemoryLoader::new().file("rules.wgr", RULES);
    let query = Query::new("charge").module(ModuleRef::file("rules.wgr"));
    let mut request = RollRequest::new(query, Dice::Replay("6,1".into()));
    request.choices = Some("stand".into());
    let roll = Context::new(&files).roll(&request).unwrap().iter().next().unwrap();
    assert_eq!(
        (roll.value(), roll.choices()),
        (&wgr::Value::Bool(false), &["stand".to_owned()][..])
    );
}

#[test]
fn the_choices_of_a_roll_replay_it_however_their_words_are_spelt() {
    let game = "enum Gun { \"Light Gun\", \"88mm Flak\" }\nrule pick() {\n  you want result\n  \
                gun = you choose \"gun\" from Gun\n  gun == \"88mm Flak\"\n}\n";
    let files = MemoryLoader::new().file("rules.wgr", game);
    let roll = |choices: Option<String>| {
        let query = Query::new("pick").module(ModuleRef::file("rules.wgr"));
        let mut request = RollRequest::new(query, Dice::Seed(1));
        request.choices = choices;
        Context::new(&files).roll(&request).unwrap().iter().next().unwrap()
    };
    for (given, is_flak) in [(None, true), (Some("\"Light Gun\"".into()), false)] {
        let replayed = roll(Some(roll(given).choices().join(",")));
        assert_eq!(*replayed.value(), wgr::Value::Bool(is_flak));
    }
}
