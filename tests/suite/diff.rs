//! `wgr diff`: what changed in the text, which rules that reaches, and by how much.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{RunOutput, TestDir};

const BASE: &str = r#"enum Cover { open, hedge, fort }

record Unit {
  dp: 0..3 = 0
  cover: Cover = open
}

const need = 4

modifiers bonus(unit: Unit) {
  +1 "hedge"    if unit.cover == hedge
  -1 "disorder" per unit.dp
}

ladder Result(score: Int) {
  | score | result |
  | 5+    | win    |
  | 3..4  | draw   |
  | ..2   | loss   |
}

table save(cover: Cover) {
  | cover | save |
  | fort  | 4+   |
  | _     | 6+   |
}

rule fight(unit: Unit) = Result(d6 + bonus(unit))
rule rally(unit: Unit) = d6 - unit.dp >= need
rule saved(cover: Cover = open) = d6 >= save(cover)
"#;

const UPHILL: &str = r#"amend Unit { uphill: Bool = no }
amend bonus { add +2 "uphill" if unit.uphill }
"#;

/// Compares `old` with `new`, and adds `rest` to the command line.
fn run_diff(old: &str, new: &str, rest: &str) -> RunOutput {
    TestDir::with(&[("a.wgr", old), ("b.wgr", new)]).run_line(&format!("diff a.wgr b.wgr {rest}"))
}

fn diff_house_rule(changes: &str, rest: &str) -> RunOutput {
    run_diff(BASE, &format!("extends \"a.wgr\"\n{changes}"), rest)
}

fn rows(run: &RunOutput) -> Vec<Value> {
    run.json()["rows"].as_array().unwrap().clone()
}

fn chance(odds: &Value, value: impl Into<Value>) -> f64 {
    let (value, mut outcomes) = (value.into(), odds["outcomes"].as_array().unwrap().iter());
    outcomes.find(|outcome| outcome["value"] == value).map_or(0.0, |x| x["p"].as_f64().unwrap())
}

#[track_caller]
fn assert_largest(row: &Value, expected: f64) {
    assert!((row["largest"].as_f64().unwrap() - expected).abs() < 1e-12, "{row}");
}

#[test]
fn each_kind_of_change_is_named_and_measured() {
    let changes = r#"amend Unit { dp: 0..3 = 1 }
amend Cover { wood }
amend bonus {
  change "hedge" to +2
  drop "disorder"
}
amend Result {
  | score | result |
  | 6+    | win    |
  | 3..5  | draw   |
}
amend save {
  | cover | save |
  | fort  | 3+   |
  | wood  | 5+   |
}
override const need = 5
"#;
    assert_snapshot!(format!("{changes}\n{}", diff_house_rule(changes, "").transcript()));
}

#[test]
fn ranges_failures_and_formats() {
    let changes = format!("{UPHILL}amend Cover {{ wood }}\n");
    let lines = [
        "fight unit.cover=all unit.uphill=all --of 'result == win'",
        "fight unit.cover=wood",
        "unit.uphill=yes --format markdown",
        "fight unit.uphill=yes --format csv",
        "fight unit.uphil=yes",
        "figth",
    ];
    let runs = lines.map(|line| diff_house_rule(&changes, line).transcript());
    assert_snapshot!(format!("{changes}\n{}", runs.join("\n")));
}

#[test]
fn layout_comments_and_the_forms_of_marks_are_no_change() {
    let old = "rule hit(n: 1..3 = 2, aimed = yes) {\n  x = n d6\n  x.count(>= 5) * 2\n}\n";
    let new =
        "## Hits.\nrule hit(\n n:1..3=2, # dice\n aimed = true,\n) { x = n D6; x.count(≥ 5) × 2 }";
    let said = run_diff(old, new, "").stdout;
    assert_eq!(said, "Nothing changes: a.wgr and b.wgr have the same rules.\n");
}

#[test]
fn only_the_rules_that_a_change_reaches_are_compared() {
    for (changes, reached) in [(UPHILL, "fight"), ("override const need = 5", "rally")] {
        let found = diff_house_rule(changes, "--format json").json();
        assert_eq!(found["searches"].as_array().unwrap().len(), 1, "{found}");
        assert_eq!(found["searches"][0]["rule"], reached);
    }
}

#[test]
fn a_change_that_is_off_by_default_is_found_in_its_simplest_form() {
    let rows = rows(&diff_house_rule(UPHILL, "--format json"));
    assert_largest(&rows[0], 0.0);
    // Adding 2 to a d6 moves two faces into `win`, and can move no more.
    assert_largest(&rows[1], 2.0 / 6.0);
    assert_eq!(rows[1]["inputs"], json!({ "unit.uphill": true }));
}

#[test]
fn a_change_that_needs_several_inputs_at_once_is_found() {
    let old = "rule r(a = no, b = no, c: 1..40 = 1, d: 1..40 = 1) = d6 + 0 * (c + d) > 4\n";
    let new = old.replace("> 4", "> (if a and b then 1 else 4)");
    let found = run_diff(old, &new, "--format json").json();
    assert_eq!(found["rows"][1]["inputs"], json!({ "a": true, "b": true }));
    assert_largest(&found["rows"][1], 3.0 / 6.0);
    assert_eq!(found["searches"][0]["complete"], false);
    assert!(found["searches"][0]["tried"].as_u64().unwrap() <= 2000);
}

#[test]
fn one_setting_leads_and_the_largest_change_takes_a_line() {
    let old = "rule r(a = no, b = no, c = no) = d6 > 5\n";
    let new = old.replace("> 5", "> (if a and b then 1 else if a then 3 else if c then 4 else 5)");
    assert_snapshot!(format!("{old}{new}\n{}", run_diff(old, &new, "").transcript()));
}

#[test]
fn a_new_word_is_set_beside_the_default_even_in_a_rule_that_is_the_same() {
    let old = "enum Troop {\n  | troop | need |\n  | foot | 5 |\n  | horse | 4 |\n}\n\
               rule hit(troop: Troop = horse) = d6 >= troop.need\n";
    let new = "extends \"a.wgr\"\namend Troop {\n  | troop | need |\n  | lancers | 2 |\n}\n";
    let row = &rows(&run_diff(old, new, "--format json"))[0];
    assert_eq!(row["inputs"], json!({ "troop": "lancers" }));
    assert_eq!(row["in_place_of"], "horse");
    assert_largest(row, 5.0 / 6.0 - 3.0 / 6.0);
    let runs = ["", "hit troop=lancers"].map(|line| run_diff(old, new, line).transcript());
    assert_snapshot!(format!("{old}\n{new}\n{}", runs.join("\n")));
}

#[test]
fn a_new_constant_is_switched() {
    let new = "const gritty = no\nrule r() = d6 >= (if gritty then 6 else 4)\n";
    let rows = rows(&run_diff("rule r() = d6 >= 4\n", new, "--format json"));
    assert_eq!(rows[1]["inputs"], json!({ "gritty": true }));
    assert_largest(&rows[1], 2.0 / 6.0);
}

#[test]
fn words_and_fields_are_matched_by_name() {
    let old = "enum E { hit, miss }\n\
               rule r(e: E = hit) = (n: d2, e: if d6 > 2 then e else E.miss)\n";
    let new = "enum E { graze, miss, hit }\n\
               rule r(e: E = hit) = (e: if d6 > 2 then e else E.miss, n: d2, z: 1)\n";
    let found = run_diff(old, new, "--format json").json();
    assert_eq!(found["rows"].as_array().unwrap().len(), 2, "{found}");
    assert_largest(&found["rows"][0], 0.0);
    assert_eq!(found["rows"][1]["inputs"], json!({ "e": "graze" }));
    assert_eq!(found["searches"][0]["complete"], true);
}

#[test]
fn fields_that_only_combine_differently_are_a_change() {
    let old = "rule r() { x = d2; (a: x, b: x) }\n";
    let rows = rows(&run_diff(old, &old.replace("b: x", "b: 3 - x"), "--format json"));
    assert_largest(&rows[0], 0.5);
}

#[test]
fn a_change_in_a_used_file_or_a_script_is_followed() {
    let folder = TestDir::with(&[
        ("old/game.wgr", "use \"parts.wgr\"\nd6 >= parts.need\n"),
        ("old/parts.wgr", "const need = 4\n"),
        ("new/game.wgr", "use \"parts.wgr\"\nd6 >= parts.need\n"),
        ("new/parts.wgr", "const need = 6\n"),
    ]);
    let rows = rows(&folder.run(&["diff", "old/game.wgr", "new/game.wgr", "--format", "json"]));
    assert_eq!(rows[0]["rule"], "script");
    assert_largest(&rows[0], 2.0 / 6.0);
}

#[test]
fn a_word_that_one_side_lacks_spoils_no_other_cell() {
    let question = "saved cover=fort,wood --format json";
    let rows = rows(&diff_house_rule("amend Cover { wood }", question));
    assert_eq!(chance(&rows[0]["base"], true), 0.5);
    assert!(rows[1]["base"]["error"].as_str().unwrap().contains("wood"));
    assert!((chance(&rows[1]["variant"], true) - 1.0 / 6.0).abs() < 1e-12);
}

#[test]
fn the_search_reports_inputs_that_only_one_side_refuses() {
    let changes = "amend save {\n  | cover | save |\n  | hedge | - |\n}\n";
    let rows = rows(&diff_house_rule(changes, "--format json"));
    assert_eq!(rows[1]["inputs"], json!({ "cover": "hedge" }));
    assert!(rows[1]["variant"]["error"].is_string() && rows[1]["base"]["error"].is_null());
}

#[test]
fn a_rule_that_needs_an_unbounded_input_is_named() {
    let found = run_diff("rule r(n: Int) = d6 + n\n", "rule r(n: Int) = d8 + n\n", "--format json");
    assert_eq!(found.json()["skipped"], json!([{ "rule": "r", "error": "`r` needs `n`" }]));
}

/// `battle` is far too slow for its share of the work, and `blow` is only its helper.
const SLOW: &str = "\
record Side { men: 1..40 = 12, arms: 1..40 = 1 }
rule blow(side: Side) = d6 + 0 * side.arms >= 4
rule battle(us: Side, them: Side) {
  ours = us.men
  theirs = them.men
  while ours > 0 and theirs > 0 {
    if d2 == 1 then ours -= 1 else theirs -= 1
  }
  ours > 0 and blow(us)
}
";

#[test]
fn a_new_field_is_tried_first_and_the_rule_that_calls_the_others_leads() {
    let new = "extends \"a.wgr\"\namend Side { keen: Bool = no }\n\
               override rule blow(side: Side) = side.keen or base.blow(side)\n";
    let rows = rows(&run_diff(SLOW, new, "--format json"));
    assert_eq!(rows[0]["rule"], "battle");
    // An even fight is won half the time, and the blow then lands always instead of half the time.
    let alone = rows.iter().find(|row| row["inputs"] == json!({ "us.keen": true }));
    assert_largest(alone.unwrap(), 0.25);
}

#[test]
fn only_a_whole_search_shows_no_change_as_0() {
    let old = "enum E { a }\n\
        rule wide(e: E = a, x: 1..999 = 1) = d6 > (if e != a or x == 1020 then 1 else 4)\n\
        rule plain(e: E = a) = d6 > (if e == a then 4 else 1)\n";
    let said = run_diff(old, &old.replace("{ a }", "{ a, b }").replace("20", "19"), "").stdout;
    let summary = |name: &str| {
        let line = said.lines().find(|line| line.starts_with(name)).expect(&said);
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    // Neither number is in range, but the range is too wide to try every value.
    assert_eq!(summary("wide"), "wide 0 none found 50.0");
    assert_eq!(summary("plain"), "plain 0 0 50.0");
}

#[test]
fn a_search_that_finds_nothing_does_not_say_that_nothing_changes() {
    let game = "rule r(x: 1..999 = 1) = d6 > (if x == 2000 then 1 else 4)\n";
    let house = "extends \"game.wgr\"\noverride rule r(x: 1..999) = base.r(x)\n";
    let folder = TestDir::with(&[
        ("old/game.wgr", game),
        ("old/house.wgr", house),
        ("new/game.wgr", &game.replace("== 2", "== 3")),
        ("new/house.wgr", house),
    ]);
    let said = folder.run(&["diff", "old/house.wgr", "new/house.wgr"]).stdout;
    let expected = "The odds may change in r, though the search found no inputs at which they do.";
    assert!(said.starts_with(expected), "{said}");
}

#[test]
fn a_new_constant_with_bounds_is_tried_at_its_far_end() {
    let new = "const edge: 0..3 = 0\nrule r() = d6 + edge >= 4\n";
    let rows = rows(&run_diff("rule r() = d6 >= 4\n", new, "--format json"));
    assert_eq!(rows[1]["inputs"], json!({ "edge": 3 }));
    assert_largest(&rows[1], 0.5);
}

#[test]
fn a_change_that_needs_two_settings_is_shown_without_a_third() {
    let old = "rule r(a = no, b = no, n: 1..3 = 2) = d6 + 0 * n > 5\n";
    let new = old.replace("> 5", "> (if a and b then 5 - n else 5)");
    let said = run_diff(old, &new, "").stdout;
    assert!(said.contains("\nr, with a=yes b=yes ("), "{said}");
    assert!(said.contains("16.7% to 66.7% (+50.0), with a=yes b=yes n=3."), "{said}");
}

#[test]
fn a_field_that_hands_a_new_word_back_is_not_its_effect() {
    let old = "enum E { a }\nrule r(e: E = a) = (e: e, hit: d6 > (if e == a then 4 else 3))\n";
    let rows = rows(&run_diff(old, &old.replace("{ a }", "{ a, b }"), "--format json"));
    assert_largest(rows.last().unwrap(), 1.0 / 6.0);
}

#[test]
fn a_house_rule_alone_is_told_its_base() {
    let folder =
        TestDir::with(&[("club/b.wgr", "extends \"a.wgr\""), ("c.wgr", "extends impetus")]);
    assert!(folder.run(&["diff", "club/b.wgr"]).stderr.contains("a.wgr club/b.wgr`"));
    assert!(folder.run(&["diff", "c.wgr", "melee"]).stderr.contains("`wgr diff impetus c.wgr`"));
}

#[test]
fn an_override_keeps_the_rule_that_it_calls_and_a_named_rule_cuts_the_list_short() {
    let changes = format!(
        "{UPHILL}amend Cover {{ wood }}\noverride rule rally(unit: Unit) = base.rally(unit) or d6 == 6"
    );
    let said = diff_house_rule(&changes, "").stdout;
    assert!(
        said.contains("kept    the old rule, as base.rally") && !said.contains("was  "),
        "{said}"
    );
    let said = diff_house_rule(&changes, "rally").stdout;
    assert!(said.contains("Changes in enum Cover, record Unit, modifiers bonus, rule rally."));
}

#[test]
fn a_field_is_not_mistaken_for_a_built_in_part_of_the_same_name() {
    for field in ["given", "together", "play"] {
        let old = format!("rule push(n: 0..1 = 0) = ({field}: d6 + n >= 5, other: d4 > 2)");
        let new = old.replace(">= 5", ">= 4");
        let said = run_diff(&old, &new, "push n=0..1 --given other").stdout;
        // With n = 0, two faces of six succeed before and three after.
        assert!(said.contains(&format!("push: chance of {field}")), "{said}");
        assert!(said.contains("33.3%") && said.contains("+16.7"), "{said}");
        // The condition holds on two faces of four, on both sides.
        assert!(said.contains("push: chance of other") && said.contains("50.0%"), "{said}");
    }
}

#[test]
fn a_change_that_only_the_question_reads_is_found_without_naming_the_rule() {
    let game = "const low = 2\nenum Gun {\n| gun | need |\n| bow | 3 |\n}\nrule score() = d6";
    let variant =
        "extends \"a.wgr\"\noverride const low = 5\namend Gun {\n| gun | need |\n| bow | 6 |\n}";
    let folder = TestDir::with(&[("a.wgr", game), ("b.wgr", variant)]);
    // Four faces of six pass, and then one.
    for of in ["result > low", "result >= bow.need"] {
        let run = folder.run(&["diff", "a.wgr", "b.wgr", "--of", of]);
        assert!(
            run.stdout.contains("66.7%") && run.stdout.contains("16.7%"),
            "{}",
            run.transcript()
        );
    }
}

#[test]
fn a_new_default_that_no_rule_reads_says_why_nothing_moves() {
    let game =
        |n| format!("record Gun {{ dice = {n} }}\nrule fire(gun = Gun(dice: 2)) = gun.dice d6");
    let output = run_diff(&game(1), &game(3), "").transcript();
    assert!(
        output.contains("a field's default counts only where a value leaves it out"),
        "{output}"
    );
}
