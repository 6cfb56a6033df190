//! `wgr best`: its figures against arithmetic, its rules of thumb against `--play`, and its pages.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};
use wgr::api::{BestRequest, Context, Format, MemoryLoader, ModuleRef, Query, Refusal};

use crate::serve_client::Server;
use crate::support::{RunOutput, TestDir};
use crate::svg_reader::Plot;

const RULES: &str = r#"enum Player { red, blue }
enum Way { wait, ford, bridge }
enum Gate { north, south }
record Unit { men: 0..9 = 2, armed: Bool = yes }

rule gamble() {
  you want most result
  face = d6
  if (you choose "re-roll" usually face == 1) then d6 else face
}

rule river() {
  you want least result
  repeat {
    way = you choose "cross" from Way usually wait
  } until way != wait
  if way == ford then d6 else d4
}

rule raid() {
  red wants result
  secretly { attack = red chooses "gate" from Gate; guard = blue chooses "gate" from Gate }
  attack != guard and (attack == north or d6 >= 4)
}

rule throw(player: Player, unit: Unit) = (if (player chooses "again") then d3 else 2) + unit.men

rule contest(unit: Unit) {
  red wants result
  blues = throw(blue, Unit(men: 2))
  throw(red, unit) > blues
}

rule forage(days: 1..3 = 2) {
  you want most result
  stores = 0
  for _ in 1..days { stores += if (you choose "far") then d6 else 3 }
  stores
}

rule plain() = d6 > 3
"#;

fn folder() -> TestDir {
    TestDir::with(&[("rules.wgr", RULES)])
}

fn run(line: &str) -> RunOutput {
    folder().run_line(&format!("best rules.wgr {line}"))
}

fn json_of(line: &str) -> Value {
    run(&format!("{line} --format json")).json()
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64) {
    assert!(found.as_f64().is_some_and(|x| (x - wanted).abs() < 1e-9), "{found} is not {wanted}");
}

#[test]
fn each_way_to_choose_has_its_exact_value() {
    let found = json_of("gamble --fractions");
    let decision = &found["decisions"][0];
    // Keep a 4 or more; keep all but a 1; keep half of all.
    assert_eq!(found["value_fraction"], "17/4");
    assert_near(&decision["if_usual"], (3.5 + 20.0) / 6.0);
    assert_near(&decision["if_random"], 3.5);
    assert_eq!(decision["rule_of_thumb"]["text"], "face <= 3");
    assert_near(&decision["rule_of_thumb"]["value"], 4.25);
    let situations = decision["situations"].as_array().unwrap();
    assert_eq!(situations.iter().map(|x| x["names"]["face"].as_i64().unwrap()).sum::<i64>(), 21);
}

#[test]
fn a_way_that_never_ends_has_no_figure_and_a_rule_never_stalls() {
    let run = run("river --format json");
    let decision = &run.json()["decisions"][0];
    assert_eq!(decision["if_usual"], Value::Null);
    assert!(run.stderr.contains("by habit") && run.stderr.contains("never end"), "{run:?}");
    assert_near(&decision["if_random"], (3.5 + 2.5) / 2.0);
    assert_eq!(decision["never_best"], json!(["ford"]));
    assert_eq!(decision["rule_of_thumb"]["text"], "bridge");
}

#[test]
fn a_secret_choice_gets_a_mixture_that_cannot_be_outguessed() {
    // North with chance p wins p against a guard in the south, and (1 - p)/2 against one in the north.
    let found = json_of("raid");
    assert_near(&found["value"], 1.0 / 3.0);
    for (decision, north) in found["decisions"].as_array().unwrap().iter().zip([1.0, 2.0]) {
        assert_near(&decision["situations"][0]["options"][0]["play"], north / 3.0);
        assert_near(&decision["rule_of_thumb"]["value"], 1.0 / 3.0);
    }
    assert_near(&found["decisions"][0]["if_random"], 0.25);
    assert_near(&found["decisions"][1]["if_random"], 0.5);
}

#[test]
fn a_secret_rule_that_is_little_better_than_random_play_is_not_offered() {
    let rules = include_str!("../../benches/games/goofspiel.wgr");
    let page = TestDir::with(&[("bids.wgr", rules)]).run_line("best bids.wgr game cards=4").stdout;
    let blue = page.split_once("\"bid\" for blue, in").unwrap().1;
    assert!(blue.contains("No short rule") && !blue.contains("usually"), "{page}");
}

#[test]
fn a_rule_of_thumb_can_keep_one_of_each_face() {
    // Only three different faces win, so a second die of one face is never worth keeping.
    let rules = "you want result\nhand = 3d3.sorted()\nkept = you choose \"keep\" from hand.subsets()\n\
                 (kept + (3 - kept.len()) d3.sorted()).sorted() == [1, 2, 3]";
    let found = TestDir::with(&[("run.wgr", rules)]).run_line("best run.wgr --format json").json();
    let rule = &found["decisions"][0]["rule_of_thumb"];
    assert_eq!(rule["text"], "[x for x in 1..3 if x in hand]");
    // Of 27 throws, 6 have three faces, 18 have two and 3 have one.
    assert_near(&rule["value"], (6.0 + 18.0 / 3.0 + 3.0 * 2.0 / 9.0) / 27.0);
}

#[test]
fn a_rule_of_thumb_can_keep_the_highest_die() {
    let rules = "you want most result\nhand = 2d6.sorted()\n\
                 kept = you choose \"keep\" from hand.subsets(1)\nkept.sum()";
    let found = TestDir::with(&[("one.wgr", rules)]).run_line("best one.wgr --format json").json();
    assert_eq!(found["decisions"][0]["rule_of_thumb"]["text"], "[hand.max()]");
    assert_near(&found["decisions"][0]["rule_of_thumb"]["value"], 161.0 / 36.0);
}

#[test]
fn names_nest_by_caller_and_by_field() {
    let found = json_of("contest --at 'player == red and contest.blues == 4'");
    let situation = &found["decisions"][0]["situations"][0];
    assert_eq!(situation["names"]["unit"], json!({ "men": 2 }));
    assert_eq!(situation["names"]["contest"]["blues"], 4);
    assert_near(&situation["options"][0]["value"], 0.0);
    assert_near(&situation["options"][1]["value"], 1.0 / 3.0);
    assert_eq!(found["decisions"][1]["situations"], json!([]));
}

#[test]
fn a_game_may_be_called_with_its_inputs_and_some_play_held() {
    assert_near(&json_of("'n = 1; forage(n + 2)'")["value"], 3.0 * 3.5);
    let found = json_of("raid --play blue=north");
    assert_near(&found["value"], 0.5);
    assert_eq!(found["decisions"].as_array().unwrap().len(), 1);
}

/// Each has options that vary, or that no literal can name. `@` marks the place for a habit.
const AWKWARD_GAMES: [&str; 9] = [
    // Its rows are too wide for one line each.
    "enum Plan { wait_behind_the_earthworks_until_the_relief_column_comes, sally_out_at_once }\n\
     you want result\nmen_left_standing_on_the_walls = d6\nplan = you choose \"plan\" from Plan @\n\
     if plan == sally_out_at_once then d6 > 3 else d6 <= men_left_standing_on_the_walls - 2",
    "you want most result\nhand = 3d4.sorted()\nkept = you choose \"keep\" from hand.subsets() @\n\
     kept.sum() + (3 - kept.len()) d4",
    "you want result\nmen = d6\nsent = you choose \"send\" from 1..min(4, men) @\n\
     sent d4.sum() > 4 and men - sent + d4 > 3",
    "you want most result\nx = d6\nodd = [n for n in 1..x if mod(n, 2) == 1]\n\
     pick = you choose \"pick\" from odd @\n-abs(pick - 3)",
    "record Arm { size: Int, bonus: Int }\nconst axe = Arm(12, 0)\nconst club = Arm(4, 3)\n\
     you want result\nneed = d8\narm = you choose \"arm\" from [axe, club] @\n\
     d(arm.size) + arm.bonus >= need",
    "you want result\nneed = d4 / 2\nstake = you choose \"stake\" from [1/2, 3/2, 2] @\n\
     stake >= need and d4 > stake",
    "enum Move { hold, rush, shoot }\nyou want result\nshots = d3 - 1\nrange = d3\n\
     move = you choose \"move\" from [m for m in Move if m != shoot or shots > 0] @\n\
     if move == shoot then d6 + shots > range else move == rush and d4 > range",
    "you want result\nloot = [n for n in 1..d4 - 1]\nrisk = you choose \"risk\" @\n\
     if risk then d6 > 3 else loot.sum() > 2",
    "enum Side { a, b }\na wants most result\nmost = d3\nsecretly {\n\
     x = a chooses \"x\" from 0..most @\ny = b chooses \"y\" from 0..most\n}\n\
     if x == y then 0 else x + 1",
];

#[test]
fn a_rule_of_thumb_can_be_pasted_and_is_worth_what_it_says() {
    for game in AWKWARD_GAMES {
        let folder = TestDir::with(&[("a.wgr", &game.replace('@', ""))]);
        let found = folder.run_line("best a.wgr --format json").json();
        let decision = &found["decisions"][0];
        let (rule, best) = (&decision["rule_of_thumb"], found["value"].as_f64().unwrap());
        let (value, random) =
            (rule["value"].as_f64().unwrap(), decision["if_random"].as_f64().unwrap());
        assert!(best - value <= 0.2 * (best - random), "{game}\n{rule}");

        let page = folder.run_line("best a.wgr").stdout;
        let printed = page.lines().skip_while(|line| !line.starts_with("  usually"));
        let printed: String =
            printed.take_while(|line| !line.is_empty()).map(|x| format!("\n{x}")).collect();
        let habits = [format!("usually {}", rule["text"].as_str().unwrap()), printed];
        for habit in habits.iter().filter(|habit| !habit.is_empty()) {
            folder.write("b.wgr", game.replace('@', habit));
            let run = folder.run_line("best b.wgr --format json");
            assert_eq!(run.stderr, "", "{habit}");
            assert_near(&run.json()["decisions"][0]["if_usual"], value);
        }
    }
}

#[test]
fn a_rule_is_fitted_to_where_it_leads() {
    // Best play stops where going on loses next to nothing, so never stopping looks harmless there.
    let pig = "enum Player { red, blue }
        rule turn(player: Player, score: Int) -> Int {
          pot = 0
          repeat {
            face = d3
            if face == 1 then return 0
            pot += face
          } until score + pot >= 20 or not (player chooses \"again\")
          pot
        }
        red wants result
        reds = 0; blues = 0
        while reds < 20 and blues < 20 {
          reds += turn(red, reds)
          if reds < 20 then blues += turn(blue, blues)
        }
        reds >= 20";
    let folder = TestDir::with(&[("a.wgr", pig)]);
    let found = folder.run_line("best a.wgr --format json").json();
    let held = folder.run_line("best a.wgr --play 'red=pot < 5' --format json").json();
    let learnt = found["decisions"][0]["rule_of_thumb"]["value"].as_f64().unwrap();
    assert!(learnt > held["value"].as_f64().unwrap(), "{learnt} against {}", held["value"]);
}

#[test]
fn a_label_with_unlike_options_in_two_places_is_no_failure() {
    let game = "you want most result\n(you choose \"x\" from 1..2) + (if (you choose \"x\") then 1 else 0)";
    let found = TestDir::with(&[("a.wgr", game)]).run_line("best a.wgr --format json").json();
    assert_near(&found["value"], 3.0);
    assert_near(&found["decisions"][0]["rule_of_thumb"]["value"], 2.0);
}

#[test]
fn the_map_colours_each_situation_by_its_option() {
    let folder = folder();
    for rule in ["gamble", "raid"] {
        assert_eq!(folder.run_line(&format!("best rules.wgr {rule} --plot {rule}.svg")).status, 0);
    }
    let read = |name: &str| Plot::parse(fs::read_to_string(folder.path().join(name)).unwrap());
    let plot = read("gamble.svg");
    let [low, three, four] =
        ["Face = 1: yes", "Face = 3: yes", "Face = 4: no"].map(|x| plot.mark(x));
    assert!(low.fill == three.fill && three.fill != four.fill && three.x < four.x);
    read("raid.svg").assert_text("33.3%");
}

#[test]
fn the_api_the_prompt_and_the_workbench_give_the_same_page() {
    let (folder, page) = (folder(), run("gamble").stdout);
    let files = MemoryLoader::new().file("rules.wgr", RULES);
    let request = BestRequest::new(Query::new("gamble").module(ModuleRef::file("rules.wgr")));
    let best = Context::new(&files).best(&request).unwrap();
    assert_eq!((best.render(Format::Text), best.fraction()), (page.clone(), None));
    assert!((best.decisions()[0].if_rule_of_thumb.unwrap() - best.value()).abs() < 1e-12);
    let cancelled = Context::new(&files).cancel_when(|| true).best(&request);
    assert_eq!(cancelled.unwrap_err().refusal(), Some(Refusal::Cancelled));

    folder.write("typed", ":best gamble\n:best gamble --at face == 2");
    let input = fs::File::open(folder.path().join("typed")).unwrap();
    let typed = RunOutput::capture(folder.command(&["repl", "rules.wgr"]).stdin(input)).stdout;
    assert!(typed.ends_with(&(page.clone() + &run("gamble --at 'face == 2'").stdout)), "{typed}");

    let server = Server::start(&folder, ".");
    let ask = |route, rule| server.answer(route, json!({ "module": "rules.wgr", "rule": rule }));
    assert_eq!(ask("best", "gamble")["text"], page);
    assert_eq!(
        ["gamble", "plain"].map(|x| ask("form", x)["rule"]["isGame"].clone()),
        [true, false]
    );
}

/// All that a command prints beside one file, `a.wgr`.
fn printed(rules: &str, line: &str) -> String {
    let run = TestDir::with(&[("a.wgr", rules)]).run_line(line);
    run.stdout + &run.stderr
}

#[test]
fn a_goal_that_play_cannot_change_still_runs_and_warns() {
    let rules =
        "rule duel(hp = 3) {\nyou want hp > 0\nif you choose \"fight\" then hp -= d6\nhp > 0\n}";
    let folder = TestDir::with(&[("a.wgr", rules)]);
    for line in ["check a.wgr", "odds a.wgr duel", "best a.wgr duel", "roll a.wgr duel"] {
        let run = folder.run_line(line);
        let shown = run.transcript();
        assert!(run.status == 0 && shown.contains("[fixed-goal]"), "{shown}");
        assert!(shown.contains("`you want result`"), "{shown}");
    }
    let rules = "enum Shot { miss, hit }\nyou want hit == hit\nyou choose \"shot\" from Shot";
    assert!(printed(rules, "check a.wgr").contains("`you want result == hit`"));
}

#[test]
fn a_rule_with_no_goal_is_offered_one_for_its_own_player() {
    let rules = "enum Side { red, blue }\nrule dash(base: 1..9) = \
                 base + (if (blue chooses \"run\" usually no) then d6 else 1)";
    let question = "'blue wants most result; dash(base: 2)'";
    for asked in ["dash base=2", "'dash(base: 2)'"] {
        let shown = printed(rules, &format!("best a.wgr {asked}"));
        assert!(shown.contains(question), "{shown}");
    }
    assert!(printed(rules, &format!("best a.wgr {question}")).contains("the mean is 5.500"));
    let shown = printed(rules, "best a.wgr 'you want most result; dash(2)'");
    assert!(shown.contains("the mean is 3.000"), "{shown}");
    assert!(shown.contains("decisions of `blue` followed their habits"), "{shown}");

    let rule = "enum Side { red, blue }\nrule f() { go = red chooses \"go\" usually no;";
    for (result, goal) in [
        ("(winner: if go then red else blue)", "winner == red"),
        ("(result: go)", "result.result"),
        ("[go]", "most result.len()"),
    ] {
        let (rules, question) = (format!("{rule} {result} }}"), format!("'red wants {goal}; f()'"));
        assert!(printed(&rules, "best a.wgr f").contains(&question), "{result}");
        assert!(printed(&rules, &format!("best a.wgr {question}")).contains("With best play"));
    }
}

#[test]
fn only_a_certainty_is_shown_as_one() {
    // The least total is 3. Fifteen 1s have a chance of 2e-12.
    let game = |need: &str| {
        format!(
            "you want result\nroll = 2d6\n\
             total = if you choose \"again\" then roll.highest() + d6 else roll.sum()\n\
             repeat {{ last = d6 }} until last > 1 or you choose \"stop\"\n{need}"
        )
    };
    for line in ["best a.wgr", "best a.wgr --at yes"] {
        let sure = printed(&game("total + last >= 3"), line);
        assert!(sure.contains("the chance is 100%") && !sure.contains(">99"), "{sure}");
        let unsure = printed(&game("total + last >= 3 and 15d6 > 15"), line);
        assert!(unsure.contains("the chance is >99.99%") && !unsure.contains("100%"), "{unsure}");
    }
}

#[test]
fn a_finding_says_when_it_rests_on_inputs() {
    assert!(run("forage").stdout.contains("A false choice with these inputs: `yes`"));
    assert!(run("river").stdout.contains("A false choice: `bridge`"));
    assert!(run("forage days=d3").stderr.contains("roll the dice inside the game"));
}

#[test]
fn a_rule_of_thumb_names_only_an_input_that_the_rule_compares() {
    // A second die averages 3.5, and `bonus` and `need` both happen to be 4.
    let game = |goal: &str, end: &str| {
        let rules = format!(
            "rule throw(bonus = 4, need = 4) {{\nyou want {goal}\nface = d6\n\
             kept = if you choose \"again\" then d6 else face\n{end}\n}}"
        );
        let found = TestDir::with(&[("a.wgr", &rules)]).run_line("best a.wgr throw --format json");
        found.json()["decisions"][0]["rule_of_thumb"]["text"].clone()
    };
    assert_eq!(game("most result", "kept * bonus * need"), "face <= 3");
    assert_eq!(game("result", "kept >= need and d6 >= bonus"), "face < need");
}

#[test]
fn a_play_is_told_to_leave_out_usually() {
    assert!(run("gamble --play 're-roll=usually face < 3'").stderr.contains("Leave out `usually`"));
}

#[test]
fn a_listing_says_which_tally_it_leaves_out() {
    assert!(run("forage --at yes").stdout.contains("already tallied in `stores`."));
    assert!(!run("gamble --at yes").stdout.contains("tallied"));
}

#[test]
fn pages_and_mistakes() {
    let lines = [
        "river",
        "contest",
        "contest --format markdown",
        "contest --format csv",
        "raid --at yes",
        "gamble --at 'face < 3' --format csv",
        "gamble --at 'face > 6'",
        "forage --at 'stores > 2'",
        "gamble --play re-roll=no",
        "plain",
        "'gamble() + 1'",
        "'forage(d3)'",
    ];
    assert_snapshot!(format!("{RULES}\n{}", lines.map(|line| run(line).transcript()).join("\n")));
}
