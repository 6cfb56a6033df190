//! The workbench's best play, games against it, balance and tests.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;

const GAMES: &str = r#"
enum Player { red, blue, nobody }
enum Gate { north, south, moat }

rule gamble() {
  you want most result
  face = d6
  if (you choose "re-roll" usually face == 1) then d6 else face
}

rule dare() {
  red wants result
  need = blue chooses "need" from [3, 4, 4]
  d6 >= need
}

rule call(player: Player) = player chooses "call" from 1..2

rule calls() {
  red wants result
  call(red) == call(blue)
}

rule raid() {
  red wants result
  secretly {
    guard = blue chooses "guard" from [north, south]
    attack = red chooses "attack" from Gate
  }
  attack != guard and attack != moat and (attack == north or d6 >= 4)
}

rule march() {
  you want most result
  total = 0
  for day in 1..150 {
    miles = d6
    if miles >= 1 then total += miles
    if day > 148 then total += you choose "push" from 0..1
  }
  total
}
"#;

/// Ours wins if a d6 and the difference in skill make 4 or more.
const ARMIES: &str = "
enum Troop {
  | troop | skill | cost | banner |
  | levy  | 0     | 10   | d6     |
  | guard | 1     | 10   | 1      |
}
rule duel(ours: Troop, theirs: Troop) = d6 + ours.skill - theirs.skill >= 4
rule clash(ours: Troop, theirs: Troop, our_men: 0..20 = 4, their_men: 0..20 = 4) =
  our_men * (1 + ours.skill) - their_men * (1 + theirs.skill)
";

const TESTS: &str = r#"test "holds" { expect chance(d6 == 6) == 1/6 }
test "breaks" { expect 1 + 1 == 3 }
test "coin" { snapshot d2 }
test "spinner" { snapshot d4 > 1 }
"#;

const STORED: &str = r#"wgr snapshots, format 1

# Checked against the rulebook.
test "spinner"
  snapshot d4 > 1
     50.000000%  no
     50.000000%  yes

test "lost"
  snapshot 1
    100.000000%  1
"#;

fn serve() -> (TestDir, Server) {
    let folder = TestDir::with(&[
        ("games.wgr", GAMES),
        ("armies.wgr", ARMIES),
        ("suite.wgr", TESTS),
        ("suite.snap", STORED),
    ]);
    let server = Server::start(&folder, ".");
    (folder, server)
}

fn play(server: &Server, rule: &str, seed: u64, side: Option<&str>, choices: &str) -> Value {
    let seed = seed.to_string();
    let body = json!({
        "module": "games.wgr", "rule": rule, "seed": seed, "side": side, "choices": choices,
    });
    server.answer("play", body)
}

/// The faces that the steps show being thrown, in order.
fn faces(shown: &Value) -> Vec<i64> {
    match shown {
        Value::Array(items) => items.iter().flat_map(faces).collect(),
        Value::Object(fields) => match fields.get("face") {
            Some(face) => vec![face.as_i64().unwrap()],
            None => fields.iter().filter(|x| x.0 != "pool").flat_map(|x| faces(x.1)).collect(),
        },
        _ => Vec::new(),
    }
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn best_play_is_set_against_habit_and_random_play() {
    let (_folder, server) = serve();
    let best = server.answer("best", json!({ "module": "games.wgr", "rule": "gamble" }));
    // Best: (3 × 3.5 + 4 + 5 + 6) / 6. By habit: (3.5 + 20) / 6. At random: 3.5.
    assert_eq!(best["summary"]["value"], "4.250");
    let ways = &best["summary"]["decisions"][0]["ways"];
    assert_eq!(column(ways, "value"), json!(["4.250", "3.917", "3.500"]));
    assert_eq!(column(ways, "cost"), json!([null, "0.333", "0.750"]));
}

#[test]
fn held_play_reaches_the_odds_and_their_command() {
    let (_folder, server) = serve();
    let form = server.answer("form", json!({ "module": "games.wgr", "rule": "dare" }));
    let blue = json!({ "label": "Blue", "text": "blue" });
    assert_eq!(
        form["rule"]["decisions"],
        json!([{ "player": blue, "label": "need", "hasHabit": false }])
    );
    let body = json!({ "module": "games.wgr", "rule": "dare", "play": ["blue=random"] });
    let odds = server.answer("odds", body);
    // (4/6 + 3/6 + 3/6) / 3
    assert!(odds["text"].as_str().unwrap().contains("55.56%"), "{odds}");
    assert!(odds["command"].as_str().unwrap().replace('\'', "").ends_with("--play blue=random"));
}

#[test]
fn a_mistake_costs_the_difference_in_the_mean_and_changes_no_die() {
    let (_folder, server) = serve();
    for seed in 0..8 {
        let asked = play(&server, "gamble", seed, None, "");
        let [face] = faces(&asked["steps"])[..] else { panic!("a later die is shown: {asked}") };
        let pending = &asked["summary"]["pending"];
        assert_eq!(column(&pending["values"], "text"), json!([face.to_string()]));
        assert_eq!(pending["options"][1], json!({ "label": "yes", "text": "yes" }));
        assert!(!asked.to_string().contains("3.5"), "a worth is given away: {asked}");

        let (right, wrong) = if face <= 3 { ("yes", "no") } else { ("no", "yes") };
        assert_eq!(play(&server, "gamble", seed, None, right)["summary"]["cost"], Value::Null);
        let played = play(&server, "gamble", seed, None, wrong);
        assert_eq!(played["summary"]["cost"], format!("{:.3}", (face as f64 - 3.5).abs()));
        let thrown = faces(&played["steps"]);
        assert_eq!(thrown[0], face);
        assert_eq!(played["summary"]["score"]["text"], thrown[thrown.len() - 1].to_string());
    }
}

#[test]
fn the_side_without_the_goal_is_told_its_own_chance() {
    let (_folder, server) = serve();
    let played = play(&server, "dare", 1, None, "3");
    let (game, made) = (&played["summary"], &played["summary"]["moves"][0]);
    assert_eq!((&game["side"]["text"], &game["hasGoal"]), (&json!("blue"), &json!(false)));
    // Red fails on 2 faces in 6, or on 3. The option that is listed twice is offered once.
    assert_eq!(column(&made["options"], "worth"), json!(["33.33%", "50.00%"]));
    assert_eq!((&made["best"], &made["cost"]), (&json!(1), &json!("16.67 points")));
    assert_eq!(game["score"]["isWon"], faces(&played["steps"])[0] < 3);
    assert_eq!(played["command"], "wgr roll games.wgr dare --seed 1 --choices 3");
}

#[test]
fn only_players_with_a_choice_are_sides() {
    let (_folder, server) = serve();
    let game = &play(&server, "calls", 1, Some("blue"), "")["summary"];
    assert_eq!(column(&game["sides"], "text"), json!(["red", "blue"]));
    assert_eq!(game["side"]["text"], "blue");
}

#[test]
fn a_choice_that_is_not_on_offer_is_asked_again() {
    let (_folder, server) = serve();
    let game = &play(&server, "dare", 1, Some("green"), "9,3")["summary"];
    assert_eq!((&game["moves"], &game["pending"]["label"]), (&json!([]), &json!("need")));
}

#[test]
fn a_secret_choice_is_neither_shown_early_nor_made_in_reply() {
    let (_folder, server) = serve();
    let guard = |seed, attack| {
        let command = play(&server, "raid", seed, None, attack)["command"].to_string();
        command.contains("--choices north") || command.contains("--choices 'north")
    };
    let guards: Vec<_> = (0..12).map(|seed| guard(seed, "north")).collect();
    assert_eq!(guards, Vec::from_iter((0..12).map(|seed| guard(seed, "south"))));
    assert!(guards.contains(&true) && guards.contains(&false));

    let asked = play(&server, "raid", 1, None, "");
    let shown = format!("{}{}", asked["steps"], asked["command"]);
    assert!(!shown.contains("north") && !shown.contains("south"), "{shown}");
    // North is guarded 2 times in 3, so either gate gets in 1 time in 3, and the moat never.
    let made = &play(&server, "raid", 1, None, "moat")["summary"]["moves"][0];
    assert_eq!(column(&made["options"], "share"), json!(["33%", "67%", null]));
    assert_eq!(made["cost"], "33.33 points");
    assert_eq!(play(&server, "raid", 1, None, "north")["summary"]["cost"], Value::Null);
}

#[test]
fn costs_add_up_and_a_long_game_keeps_its_end() {
    let (_folder, server) = serve();
    let played = play(&server, "march", 1, None, "0,0");
    assert_eq!(played["summary"]["cost"].as_str().unwrap().parse(), Ok(2.0));
    let steps = played["steps"].to_string();
    assert!(steps.find("left out").unwrap() < steps.find("push").unwrap(), "{steps}");
}

#[test]
fn a_game_is_solved_anew_when_its_text_changes() {
    let (folder, server) = serve();
    let cost = || play(&server, "dare", 1, None, "3")["summary"]["cost"].clone();
    assert_eq!([cost(), cost()], ["16.67 points"; 2]);
    folder.write("games.wgr", GAMES.replace("d6 >= need", "d4 >= need"));
    assert_eq!(cost(), "25.00 points");
}

#[test]
fn a_balance_has_edges_and_costs_that_can_be_kept() {
    let (_folder, server) = serve();
    let settings = json!([["ours", "all"], ["theirs", "all"]]);
    let mut body = json!({ "module": "armies.wgr", "rule": "duel", "settings": settings });
    // The guard wins on 4 faces in 6, and the levy on 2.
    let types = &server.answer("balance", body.clone())["summary"]["types"];
    assert_eq!(column(&types[1]["edges"], "text"), json!(["+33.3%", "0"]));
    assert_eq!(column(types, "outclassedBy"), json!([[1], []]));
    let columns = server.answer("type-columns", body.clone());
    assert_eq!(column(&columns, "name"), json!(["skill", "cost"]));

    // A guardsman is worth two of the levy.
    body["rule"] = json!("clash");
    body["pricing"] = json!({ "cost": "cost", "points": 60, "numbers": ["our_men", "their_men"] });
    let priced = server.answer("balance", body.clone());
    assert_eq!(priced["summary"]["prices"]["rows"][1], json!(["10", "20.00", "20"]));
    let command = priced["command"].as_str().unwrap().replace('\'', "");
    assert!(command.ends_with("--cost cost --points 60 --numbers our_men,their_men"));
    body["files"] = json!({ "fair.wgr": priced["houseRule"]["answer"] });
    body["with"] = json!(["fair.wgr"]);
    let amended = server.answer("balance", body);
    assert_eq!(amended["summary"]["prices"]["rows"][1], json!(["20", "20.00", "20"]));
}

#[test]
fn tests_are_listed_and_run_a_few_at_a_time() {
    let (_folder, server) = serve();
    let listing = &server.answer("tests", json!({ "module": "suite.wgr" }))[0]["listing"]["answer"];
    assert_eq!(column(&listing["tests"], "line"), json!([1, 2, 3, 4]));
    assert_eq!(column(&listing["obsolete"], "heading"), json!([r#"test "lost""#]));
    let headings = [r#"test "breaks""#, r#"test "spinner""#];
    let ran = server.answer("run-tests", json!({ "module": "suite.wgr", "headings": headings }));
    assert_eq!(column(&ran, "heading"), json!(headings));
    assert_eq!(ran[0]["failures"][0]["line"], 2);
    assert!(ran[0]["failures"][0]["notes"].to_string().contains("is 2"), "{ran}");
    let row = json!({ "outcome": "yes", "before": "50.000000%", "after": "75.000000%" });
    assert_eq!(ran[1]["changes"][0]["rows"][1], row);
}

#[test]
fn accepting_gives_the_file_that_the_command_writes_and_writes_nothing() {
    let (folder, server) = serve();
    let headings = [r#"test "coin""#, r#"test "spinner""#, r#"test "lost""#];
    let ran = server.answer("run-tests", json!({ "module": "suite.wgr", "headings": headings }));
    let accept = |accepted: Value| {
        let body = json!({ "module": "suite.wgr", "accepted": accepted });
        server.answer("accept-snapshots", body)["text"].as_str().unwrap().to_owned()
    };
    let coin = "\ntest \"coin\"\n  snapshot d2\n     50.000000%  1\n     50.000000%  2\n\n#";
    assert_eq!(accept(json!({ headings[0]: ran[0]["lines"] })), STORED.replace("\n#", coin));
    let all =
        json!({ headings[0]: ran[0]["lines"], headings[1]: ran[1]["lines"], headings[2]: [] });
    let accepted = accept(all);
    let on_disk = || std::fs::read_to_string(folder.path().join("suite.snap")).unwrap();
    assert_eq!(on_disk(), STORED);
    folder.run(&["test", "suite.wgr", "--update"]);
    assert_eq!(on_disk(), accepted);
}

#[test]
fn a_formula_may_be_found_from_tags() {
    let (_folder, server) = serve();
    let files = json!({
        "a.wgr": "enum Troop from \"a.csv\" { rules: Tags }\nrule duel(ours: Troop, theirs: Troop) = d2 == 1",
        "a.csv": "Troop,Cost,Rules\nLevy,5,\nGuard,9,\"Shield Wall, Stubborn\"\n",
    });
    let settings = json!([["ours", "all"], ["theirs", "all"]]);
    let body = json!({ "module": "a.wgr", "rule": "duel", "settings": settings, "files": files });
    let columns = server.answer("type-columns", body);
    assert_eq!(column(&columns, "name"), json!(["cost", "shield_wall", "stubborn"]));
}
