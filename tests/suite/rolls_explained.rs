//! Explanations, which should read like a rulebook's worked examples.

use insta::assert_snapshot;
use serde_json::json;

use crate::house_rules::GAME;
use crate::support::{TestDir, wgr};

/// The rule file, then the roll of its own script with these faces.
fn explained(source: &str, faces: &str) -> String {
    let source = source.trim_start_matches('\n');
    let run = TestDir::with(&[("rules.wgr", source)]).run(&["roll", "rules.wgr", "--dice", faces]);
    format!("{source}\n\n{}", run.transcript())
}

fn cycling_faces(count: usize) -> String {
    (0..count).map(|turn| (1 + turn % 6).to_string()).collect::<Vec<_>>().join(",")
}

#[test]
fn dice_are_marked_with_what_became_of_them() {
    let rolls = [
        ("4d6kh3", "3,1,5,3"),
        ("4d6.reroll(1, 2).count(4+)", "1,4,2,3,6,1"),
        ("2d6! + dF", "6,2,6,3,-1"),
        ("3d6.extra(6).drop(1).count(5+)", "6,1,4,6,2"),
        ("3d6.beats(2d6)", "6,2,4,5,4"),
        ("(3 of 2d6).highest(2)", "1,2,6,6,3,4"),
        ("draw([1, 1, 2, 3], 2).sum()", "3,1"),
    ];
    let runs = rolls.map(|(script, faces)| wgr(&["roll", script, "--dice", faces]).transcript());
    assert_snapshot!(runs.join("\n"));
}

#[test]
fn modifiers_rungs_and_rounds_are_named() {
    let example = explained(
        r#"
record Crew { guns: 0..9 = 2; shaken: Bool = no }
modifiers fire(crew: Crew, range: Int) {
  +2 "gun"        per crew.guns
  -1 "shaken"     if crew.shaken
  -3 "long range" if range > 4
  cap ..3
}
ladder Damage(score: Int) {
  | score | damage  | hull |
  | 8+    | holed   | 2    |
  | 5..7  | grazed  | 1    |
  | ..4   | unhurt  | 0    |
}
rule duel(crew: Crew) {
  hull = 3
  range = 5
  repeat {
    damage = Damage(d6 + fire(crew, range))
    hull -= damage.hull
    range -= 2
  } until hull <= 0
  range
}
duel(Crew())"#,
        "4,6",
    );
    assert_snapshot!(example);
}

#[test]
fn a_cell_shows_its_keys_and_its_own_dice() {
    let example = explained(
        r"
enum Ground { road, wood }
table needed(ground: Ground) {
  | ground | score |
  | wood   | 5+    |
  | _      | 3+    |
}
table march(roll: Int, ground: Ground) {
  | roll \ ground | road   | wood |
  | ..1           | 0      | 0    |
  | 2+            | d6 + 2 | d3   |
}
march(3d6.count(>= needed(road)), road)",
        "3,2,6,4",
    );
    assert_snapshot!(example);
}

#[test]
fn choices_show_the_branch_taken() {
    let example = explained(
        r#"
enum Card { charge, hold }
roll = 2d6
if roll == 2 then fail "the general is lost"
pips = if roll > 9 then 3 else if roll > 5 then d2 + 1 else 1
match (draw([charge, hold]), pips) {
  (charge, 3+) => pips + (if d6 > 3 then 2 else 0)
  _            => 0
}"#,
        "3,4,2,charge,5",
    );
    assert_snapshot!(example);
}

#[test]
fn trivial_helpers_are_not_unfolded_but_rolled_defaults_are() {
    let example = explained(
        "
rule half(men: Int) = ceil(men / 2)
rule hits(dice: Int, need: Int = d3 + 3) = dice d6.count(>= need)
losses = [0, 0]
losses[d2] += hits(
  half(5),  # only the front rank fires
)
losses",
        "2,1,4,2,6",
    );
    assert_snapshot!(example);
}

#[test]
fn a_rule_that_ends_by_calling_itself_is_told_in_rounds() {
    let example = explained(
        "
rule wins(bonus = 0) -> Bool {
  margin = d6 + bonus - d6
  if margin == 0 then wins(bonus + 1) else margin > 0
}
wins()",
        "3,3,2,1",
    );
    assert_snapshot!(example);
}

#[test]
fn long_loops_and_huge_pools_lose_their_middle() {
    let source = "total = 50d6.count(6)\nfor _ in 1..30 { total += d6 }\ntotal";
    let said = explained(source, &cycling_faces(80));
    assert_snapshot!(said.replace(&cycling_faces(80), "1,2,3,4,5,6,1,2,…"));
}

#[test]
fn no_roll_is_explained_at_great_length() {
    let sources = [
        "x = 0\nfor _ in 1..30 { for _ in 1..30 { for _ in 1..30 { y = d6; x += y } } }\nx",
        "rule f(n: Int) -> Int = if n == 0 then d6 else f(n - 1) + f(n - 1)\nf(14)",
        "rule f(n: Int) -> Int = if n == 0 then 0 else d6 + f(n - 1)\nf(1500)",
        &format!("x = 0\n{}x", "x += d6\n".repeat(1000)),
    ];
    for source in sources {
        let run = TestDir::with(&[("long.wgr", source)]).run(&["roll", "long.wgr"]);
        let lines = run.stdout.lines().count();
        assert!(lines < 420 && run.stdout.contains("left out"), "{}", run.transcript());
    }
}

#[test]
fn every_json_step_has_the_same_four_keys() {
    let rules = "modifiers bonus() { +2 \"flank\" }\n4d6kh3 + bonus()";
    let roll = ["roll", "rules.wgr", "--dice", "3,1,5,3", "--format", "json"];
    let steps = json!([{
        "kind": "line",
        "text": "4d6kh3 [3, (1), 5, 3] + bonus +2 = 13",
        "house_rule": null,
        "steps": [{ "kind": "modifier", "text": "+2 flank", "house_rule": null, "steps": [] }],
    }]);
    assert_eq!(TestDir::with(&[("rules.wgr", rules)]).run(&roll).json()["steps"], steps);
}

#[test]
fn an_if_inside_a_line_leaves_the_branch_that_it_took() {
    let example = explained(
        "
rule score(officer: Bool, rank: Int) {
  first = d6 + (if officer then 2 else 0) - (if not officer then 1 else rank)
  second = 2 * (if rank > 3 then 0 else if d6 > 3 then rank + 1 else 1)
  first + second + (if officer then 3d6 else 2d6).count(5+)
}
[score(officer: yes, rank: 1), d6 + (if score(no, 4) > 9 then 1 else 0)]",
        "3,4,5,1,6,2,1,5,2",
    );
    assert_snapshot!(example);
}

#[test]
fn a_total_of_modifiers_is_signed_only_where_it_is_added() {
    let example = explained(
        r#"
modifiers rating() { +2 "veterans" }
dice = rating()
(dice d6).count(4+) + (rating()) d6.count(6) + rating() - rating()"#,
        "4,1,6,2",
    );
    assert_snapshot!(example);
}

#[test]
fn a_mechanism_shows_only_its_dice_and_in_figures() {
    let example = explained(
        "
use opposed
use pools
use targets
hits = pools.casualties(dice: 3, need: 4, save: 5)
holds = targets.reaches(4)
winner = opposed.contest(hits, -1, sides: 10, reroll_ties: yes)
(hits: hits, holds: holds, winner: winner)",
        "4,6,1,5,2,3,2,4,7,3",
    );
    assert_snapshot!(example);
}

#[test]
fn a_designers_own_module_is_told_in_full_whatever_its_name() {
    let folder = TestDir::with(&[
        ("pools.wgr", "rule hits(men: Int) { dice = men + 1; dice d6.count(5+) }"),
        ("game.wgr", "use \"pools.wgr\" as pools\nrule fire() = pools.hits(1) + 1"),
    ]);
    let told = folder.run(&["roll", "game.wgr", "fire", "--dice", "5,1"]).stdout;
    assert!(told.contains("dice = men (1) + 1 = 2"), "{told}");
}

#[test]
fn a_refusal_spells_out_its_words() {
    let rules = "enum Bar { out_of_range, hidden }\nbar = d{out_of_range, hidden}\n\
                 if bar != hidden then fail \"no shot: {bar}\"\n1";
    let folder = TestDir::with(&[("rules.wgr", rules)]);
    let roll = folder.run(&["roll", "rules.wgr", "--dice", "out_of_range"]);
    assert!(roll.stdout.contains("fail \"no shot: out of range\""), "{}", roll.transcript());
    for run in [roll, folder.run(&["odds", "rules.wgr"])] {
        assert!(run.stderr.contains("Error: no shot: out of range"), "{}", run.transcript());
        assert!(run.stderr.contains("--dice out_of_range"), "{}", run.transcript());
    }
}

#[test]
fn a_roll_opens_with_the_house_rules_values_that_it_read() {
    let club = "extends \"game.wgr\"
override const bonus = 1
amend Unit { figures: 1..4 = 3 }
amend Troop {
  | troop   | grade |
  | militia | 3     |
}";
    let folder = TestDir::with(&[("game.wgr", GAME), ("club.wgr", club)]);
    let marked = |question: &[&str]| {
        let run = folder.run(&[&["roll", "club.wgr"], question].concat());
        assert_eq!(run.status, 0, "{}", run.transcript());
        let lines = run.stdout.lines().map(str::trim);
        let marked = lines.filter_map(|line| line.strip_suffix("  ← house rule, club.wgr"));
        marked.collect::<Vec<_>>().join("; ")
    };
    assert_eq!(marked(&["assault", "us.troop=militia"]), "bonus = 1; militia.grade = 3");
    assert_eq!(marked(&["assault"]), "bonus = 1");
    assert_eq!(marked(&["assault", "bonus=2"]), "");
    assert_eq!(marked(&["volley"]), "default Unit.figures = 3");
    assert_eq!(marked(&["volley", "firer.figures=2"]), "");
    assert_eq!(marked(&["d6 + militia.grade * 2 + regulars.grade"]), "militia.grade = 3");
}

#[test]
fn a_handful_says_how_many_dice_and_what_they_need() {
    let example = explained(
        "
enum Troop {
  | troop | fight |
  | levy  | 5+    |
}
record Band { troop: Troop = levy; figures: 1..9 = 3 }
rule frontage(band: Band) = band.figures - 1
rule strike(band: Band, sides = 8) {
  hits = min(band.figures, 2) d(sides).count(>= band.troop.fight)
  saved = hits d6.count(< band.figures + 1)
  slain = (frontage(band) d6).reroll(1).count(6)
  hits - saved + slain + (d2) d6.count(<= d6)
}
strike(Band())",
        "7,5,3,4,1,2,6,1,4,2",
    );
    assert_snapshot!(example);
}

#[test]
fn a_guard_is_told_if_it_held_or_the_dice_decided_it() {
    let example = explained(
        "
rule pursuit(speed: Int) {
  if speed == 0 then return 0
  chase = if speed > 5 then 9 else d6 + speed
  if chase < 4 then return 0
  chase
}
caught = 0
for speed in [0, 2] { caught += pursuit(speed) }
for turn in 1..1 { caught += pursuit(turn) }
caught",
        "5,1",
    );
    assert_snapshot!(example);
}

#[test]
fn a_large_record_is_told_by_what_changed_in_it() {
    let example = explained(
        "
record Unit { men: Int = 8; dp: Int = 0; grade: Int = 2; shaken: Bool = no; guns: Int = 0 }
rule shelled(unit: Unit) = unit with (men: unit.men - d3 + 1)
rule exchange(us: Unit, them: Unit) = (us: shelled(us), them: shelled(them))
exchange(Unit(), Unit(men: 4)).us.men",
        "3,1",
    );
    assert_snapshot!(example);
}

#[test]
fn a_hash_after_a_brace_in_a_message_starts_no_comment() {
    let script = "n = d6\nif n > 0 then fail \"need {n} # of dice\"\nn";
    let run = TestDir::with(&[("a.wgr", script)]).run(&["roll", "a.wgr", "--dice", "2"]);
    assert!(run.stdout.contains("# of dice"), "{}", run.transcript());
}
