//! Words in quotes, and the author's spelling in what wgr shows.

use serde_json::json;

use crate::support::{TestDir, fractions, fractions_of, report};

const GUNS: &str = r##"
enum Gun {
  | gun            | need |
  | "88mm Flak"    | 2    |
  | "Heavy Bolter" | 3    |
  | "T-34/85"      | 4    |
  | "D2"           | 5    |
  | "Mk 1, late"   | 6    |
  | light_horse    | 6    |
}
enum Result { "1/2 DE", "E/-", "-/E", "DR", "DR*", "No #1" }
rule hit(gun: Gun = "88mm Flak") = d6 >= gun.need
rule fight(gun: Gun = heavy_bolter) -> Result =
  if hit(gun) then d{"1/2 DE", "E/-"} else d{"DR*", "No #1", dr}
"##;

fn with_guns(script: &str) -> String {
    fractions(&format!("{GUNS}{script}"))
}

fn folder() -> TestDir {
    TestDir::with(&[("a.wgr", GUNS)])
}

#[test]
fn a_quoted_word_stands_wherever_a_word_does() {
    for (script, odds) in [
        (r#""88mm Flak".need + t_34_85.need + Gun."D2".need"#, "11: 1"),
        (r#""heavy bolter".need + "Light Horse".need"#, "9: 1"),
        (r#"hit("D2")"#, "no: 2/3, yes: 1/3"),
        (r#"(2 d{"DR", "DR*"}).count("DR*")"#, "0: 1/4, 1: 1/2, 2: 1/4"),
        (
            r#"match fight() { "1/2 DE", Result."E/-" => 1, "DR".."DR*" => 2, _ => 3 }"#,
            "1: 2/3, 2: 2/9, 3: 1/9",
        ),
        (r#""DR*" in ["DR", "-/E"]"#, "no: 1"),
        ("modifiers m(g: Gun) {\n  +\"D2\".need \"big\" if g == \"D2\"\n}\nm(\"D2\")", "5: 1"),
        (
            "table t(r: Result) {\n  | r | n |\n  | \"DR*\" | 1 |\n  | _ | 0 |\n}\nt(fight())",
            "0: 8/9, 1: 1/9",
        ),
    ] {
        assert_eq!(with_guns(script), odds, "{script}");
    }
}

#[test]
fn a_word_is_keyed_by_its_plain_name_unless_that_is_taken_or_no_name() {
    let all = "[88mm Flak, heavy_bolter, t_34_85, D2, mk_1_late, light_horse]: 1";
    assert_eq!(with_guns("Gun"), all);
    assert_eq!(with_guns("Result"), "[1/2 DE, E/-, -/E, dr, DR*, no_1]: 1");
}

#[test]
fn a_script_may_make_up_quoted_outcomes() {
    let script = r#"match d6 { 1 => "A+", 2 => "A-", 3 => "Driven back", _ => held }"#;
    assert_eq!(fractions(script), "A+: 1/6, A-: 1/6, driven_back: 1/6, held: 1/2");
}

#[test]
fn a_setting_needs_no_quotes() {
    for (value, chance) in [
        ("88mm Flak", "5/6"),
        ("\"88mm Flak\"", "5/6"),
        ("heavy bolter", "2/3"),
        ("T-34/85", "1/2"),
        ("D2", "1/3"),
        ("Mk 1, late", "1/6"),
    ] {
        let question = wgr::Question::new("hit").module("a.wgr").file("a.wgr", GUNS);
        let odds = fractions_of(&question.set("gun", value));
        assert!(odds.ends_with(&format!("yes: {chance}")), "{value}: {odds}");
    }
    let sweep = folder().run(&["sweep", "a.wgr", "hit", "gun=88mm Flak,D2,\"Mk 1, late\",t_34_85"]);
    for shown in ["88mm Flak", "D2", "Mk 1, late", "T-34/85", "83.3"] {
        assert!(sweep.stdout.contains(shown), "{}", sweep.transcript());
    }
    for setting in ["Heavy Bolter.need=6", "\"Heavy Bolter\".need=6", "heavy_bolter.need=6"] {
        let odds = folder().run(&["odds", "a.wgr", "heavy_bolter.need", setting, "--format=json"]);
        assert_eq!(odds.json()["outcomes"][0]["value"], json!(6), "{setting}");
    }
}

#[test]
fn a_misspelt_word_and_stray_quotes_get_their_fix() {
    for (script, help) in [
        (r#"hit("88mm Flack")"#, r#"Did you mean `"88mm Flak"`?"#),
        (r#""Heavy Boltr".need"#, r#"Did you mean `"Heavy Bolter"`?"#),
        (r#"fight() == "DR+""#, "has no word"),
        (r#"x = 1; "x" + 1"#, "Take them off: `x`."),
        (r#"rule f() = if d6 > 3 then "Hit" else "Near miss""#, r#"{ "Hit", "Near miss" }"#),
        (r#""2d6""#, "Take them off: `2d6`."),
        (r#"record R { "Hit points": Int }"#, "Write `hit_points`."),
        (r#"rule "my rule"() = 1"#, "Write `my_rule`."),
    ] {
        let report = report(&format!("{GUNS}{script}"));
        assert!(report.contains(help), "{report}");
    }
    let run = folder().run(&["odds", "a.wgr", "hit", "gun=Heavy Boltr"]);
    assert!(run.stderr.contains(r#"`"Heavy Bolter"`"#), "{}", run.transcript());
}

#[test]
fn people_see_the_spelling_and_programs_the_key() {
    let folder = folder();
    let gun = r#"d{heavy_bolter, "88mm Flak"}"#;
    for command in [
        &["odds", "a.wgr", gun][..],
        &["roll", "a.wgr", gun, "--dice", "heavy_bolter"],
        &["sweep", "a.wgr", "hit", "gun=all"],
        &["list", "a.wgr"],
        &["sheet", "a.wgr"],
    ] {
        let run = folder.run(command);
        assert!(run.stdout.contains("Heavy Bolter"), "{}", run.transcript());
    }
    let odds = folder.run(&["odds", "a.wgr", gun, "--format=json"]).json();
    assert_eq!(odds["outcomes"][0]["value"], json!("88mm Flak"));
    assert_eq!(odds["outcomes"][1]["value"], json!("heavy_bolter"));
    let roll = folder.run(&["roll", "a.wgr", gun, "--dice", "\"Heavy Bolter\"", "--format=json"]);
    assert_eq!(roll.json()["dice"], json!(["heavy_bolter"]));
}

#[test]
fn snapshots_and_loaded_dice_take_any_spelling() {
    let tests = "test \"t\" {\n  snapshot fight()\n  snapshot d{\"#2\", \"12\\\"\"}\n  \
        dice 6, \"E/-\"\n  expect \"E/-\" == fight()\n}\nenum Odd { \"#2\", \"12\\\"\" }\n";
    let folder = TestDir::with(&[("a.wgr", &format!("{GUNS}{tests}"))]);
    for command in [&["test", "a.wgr", "--update"][..], &["test", "a.wgr"]] {
        let run = folder.run(command);
        assert_eq!(run.status, 0, "{}", run.transcript());
    }
    let kept = std::fs::read_to_string(folder.path().join("a.snap")).unwrap();
    assert!(kept.contains("33.333333%  1/2 DE\n") && kept.contains("%  no_1\n"), "{kept}");
}

#[test]
fn a_house_rule_finds_a_row_by_either_spelling_and_takes_no_name_from_it() {
    let house = "extends \"a.wgr\"\namend Gun {\n  | gun | need |\n  | heavy_bolter | 1 |\n  \
        | \"88mm flak\" | 6 |\n  | \"Light Horse\" | 2 |\n  | \"Heavy Bolter+\" | 4 |\n}\n";
    let folder = TestDir::with(&[("a.wgr", GUNS), ("h.wgr", house)]);
    let needs = folder.run(&["odds", "h.wgr", "[g.need for g in Gun]", "--format=json"]).json();
    assert_eq!(needs["outcomes"][0]["value"], json!([6, 1, 4, 5, 6, 2, 4]));
    let shown = folder.run(&["odds", "h.wgr", "heavy_bolter"]);
    assert!(shown.stdout.contains("Heavy Bolter"), "{}", shown.transcript());
    let diff = folder.run(&["diff", "a.wgr", "h.wgr"]);
    assert!(diff.stdout.contains("cell Heavy Bolter | need: 3 → 1"), "{}", diff.transcript());
}

#[test]
fn formatting_keeps_quoted_words() {
    let folder =
        TestDir::with(&[("a.wgr", "enum R {“A b”,\"1/2\"}\n[ R . \"1/2\" ]==[\"A b\"]\n")]);
    folder.run(&["fmt", "a.wgr"]);
    let formatted = std::fs::read_to_string(folder.path().join("a.wgr")).unwrap();
    assert_eq!(formatted, "enum R { \"A b\", \"1/2\" }\n[R.\"1/2\"] == [\"A b\"]\n");
}

#[test]
fn players_and_options_may_be_quoted_and_a_rule_of_thumb_pastes() {
    let game = r#"enum Side { "Red <b>", "Blue" }
enum Shot { "6-pdr", "A&B" }
rule game() {
  "Red <b>" wants result
  r = d6
  s = "Red <b>" chooses "shot" from Shot usually "6-pdr"
  if s == "6-pdr" then r > 4 else d6 > 3
}"#;
    let folder = TestDir::with(&[("g.wgr", game)]);
    let best = folder.run(&["best", "g.wgr", "game", "--fractions", "--format=json"]).json();
    // A third of the time the gun is sure, and otherwise the chance is a half.
    assert_eq!(best["value_fraction"], json!("2/3"));
    let rule = best["decisions"][0]["rule_of_thumb"]["text"].as_str().unwrap();
    let play = format!("Red <b>={}", rule.trim_start_matches("usually "));
    let odds = folder
        .run(&["odds", "g.wgr", "game", "--play", &play, "--fractions", "--format=json"])
        .json();
    assert_eq!(odds["outcomes"][1]["fraction"], json!("2/3"), "{play}");
}

#[test]
fn a_hash_in_a_word_starts_no_comment_in_a_goal() {
    let game = r#"enum Plan { "Plan #1", "Plan #2" }
rule game() {
  you want result == "Plan #2" # The second.
  you choose "plan" from ["Plan #1", "Plan #2"]
}"#;
    let folder = TestDir::with(&[("g.wgr", game)]);
    let page = folder.run(&["best", "g.wgr", "game"]).stdout;
    assert!(page.contains("you want result == \"Plan #2\"."), "{page}");
}

#[test]
fn a_rule_of_thumb_negates_a_test_of_an_option_whose_spelling_has_in() {
    let game = r#"enum Order { stand, "6 in gun", flee }
rule orders(face: Int) {
  if face == 1 or face == 3 or face == 5 then [stand, flee, "6 in gun"] else [stand, flee]
}
rule game() {
  you want result
  face = d6 + 0
  wet = d2 == 1
  order = you choose "order" from orders(face)
  order == (if wet and "6 in gun" not in orders(face) then flee else stand)
}"#;
    let best = TestDir::with(&[("g.wgr", game)]).run(&["best", "g.wgr", "game", "--format=json"]);
    let rule = &best.json()["decisions"][0]["rule_of_thumb"];
    assert!(rule["text"].as_str().unwrap().contains("\"6 in gun\" not in orders(face)"), "{rule}");
    // The player sees all that decides the right order, so can always win.
    assert!((rule["value"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{rule}");
}

#[test]
fn a_rolled_word_keeps_its_brackets() {
    let game = r#"enum Loss { "(1)", "DR" }
rule fight() -> Loss = if d6 > 3 then "(1)" else "DR"
"#;
    let run = TestDir::with(&[("a.wgr", game)]).run(&["roll", "a.wgr", "fight", "--dice", "6"]);
    assert!(run.stdout.lines().any(|line| line == "(1)"), "{}", run.transcript());
}

#[test]
fn a_constant_word_keeps_its_plus_on_a_sheet() {
    let game = r#"enum Grade { "B", "A+" }
const finest = Grade."A+"
table rating(score: 1..2) -> Grade {
  | score | grade     |
  | 1     | Grade."B" |
  | 2     | finest    |
}
"#;
    let run = TestDir::with(&[("a.wgr", game)]).run(&["sheet", "a.wgr"]);
    assert!(run.stdout.contains("| 2 | A+ |"), "{}", run.transcript());
}
