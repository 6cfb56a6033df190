//! Rolling: the order of the dice, replays, limits, and the dice that are shown for a failure.

use serde_json::{Value, json};

use crate::support::{TestDir, wgr};

#[track_caller]
fn replayed(script: &str, faces: &str) -> Value {
    wgr(&["roll", script, "--dice", faces, "--format", "json"]).json()["value"].clone()
}

/// The standard error of a command that fails on a rule file.
#[track_caller]
fn error_text(command: &str, source: &str) -> String {
    let run = TestDir::with(&[("rules.wgr", source)]).run(&[command, "rules.wgr"]);
    assert_eq!(run.status, 1, "{}", run.transcript());
    run.stderr
}

#[test]
fn the_count_is_rolled_then_the_sides_then_the_dice() {
    assert_eq!(replayed("((d3) d(d4 + 4)).sorted()", "2,4,8,7"), json!([7, 8]));
}

#[test]
fn re_rolls_come_in_waves_after_all_first_throws() {
    // The first and third dice are thrown again, and then the first once more.
    assert_eq!(replayed("3d6.reroll_all(1).sorted()", "1,4,1,1,2,6"), json!([2, 4, 6]));
    assert_eq!(replayed("2d6.reroll(1).sorted()", "1,1,1,5"), json!([1, 5]));
}

#[test]
fn an_explosion_adds_to_its_own_die() {
    assert_eq!(replayed("2d6.explode(6).sorted()", "6,6,6,1,2"), json!([7, 14]));
}

#[test]
fn explosions_follow_re_rolls_and_are_not_re_rolled() {
    assert_eq!(replayed("2d6.reroll(1).extra(6).sorted()", "6,1,6,1,3"), json!([1, 3, 6, 6]));
}

#[test]
fn a_limit_counts_the_further_throws_of_each_die() {
    assert_eq!(replayed("2d6.extra(6, limit: 2).len()", "6,6,6,6,6,6"), json!(6));
}

#[test]
fn only_the_chosen_branch_rolls() {
    assert_eq!(replayed("if d6 > 3 or d8 > 3 then d10 else d12", "4,10"), json!(10));
}

#[test]
fn arguments_roll_as_written_and_then_defaults() {
    let rules = "rule f(a: Int = d6, b: Int = d6, c: Int = d6) = [a, b, c]";
    let folder = TestDir::with(&[("f.wgr", rules)]);
    let run =
        folder.run(&["roll", "f.wgr", "f(c: d6, b: d6)", "--dice", "1,2,3", "--format", "json"]);
    assert_eq!(run.json()["value"], json!([3, 2, 1]));
}

#[test]
fn a_draw_takes_the_item_drawn_and_does_not_put_it_back() {
    assert_eq!(replayed("draw([10, 20, 30], 2)", "30 10"), json!([30, 10]));
    assert_eq!(replayed("draw([(a: 1, b: no), (a: 2, b: yes)]).a", "(a: 2,b: yes)"), json!(2));
    let twice = wgr(&["roll", "draw([10, 20, 30], 2)", "--dice", "30,30"]);
    assert!(twice.stderr.contains("what is left of this deck is 10, 20"), "{}", twice.stderr);
}

#[test]
fn faces_may_be_spelt_in_the_usual_ways() {
    assert_eq!(replayed("3dF.sorted()", "+1, −1, 0"), json!([-1, 0, 1]));
    assert_eq!(replayed("2d{yes, no}.count()", "true,no"), json!(1));
}

/// The faces follow from the published generator, as the unit tests of the dice say.
#[test]
fn a_seed_gives_the_same_roll_for_good() {
    let faces =
        |script| wgr(&["roll", script, "--seed", "7", "--format", "json"]).json()["dice"].clone();
    assert_eq!(faces("8d20"), json!([2, 4, 15, 9, 20, 10, 15, 7]));
    // The first throws, then the 1 again, then the two sixes that stand.
    assert_eq!(faces("5d6.reroll(1).explode(6, limit: 1)"), json!([1, 2, 5, 3, 6, 3, 5]));
    // The last card takes the place of each one drawn.
    assert_eq!(faces("draw([1, 2, 3, 4, 5, 6], 3)"), json!([1, 6, 3]));
}

#[test]
fn a_replay_that_does_not_fit_says_which_roll_it_was() {
    let runs = ["3,4", "3,4,1", "3,4,5", "3,4,2,6,6"]
        .map(|faces| wgr(&["roll", "2d6 + d4.reroll(1)", "--dice", faces]).transcript());
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn a_failure_shows_the_chain_of_rules_and_the_dice() {
    let rules = "\
rule share(loot: Int, men: Int) = floor(loot / men)
rule raid() {
  men = d4 - 1
  share(2d6, men)
}";
    let run =
        TestDir::with(&[("raid.wgr", rules)]).run(&["roll", "raid.wgr", "raid", "--dice", "1,3,4"]);
    insta::assert_snapshot!(format!("{rules}\n\n{}", run.transcript()));
}

#[test]
fn odds_find_the_dice_for_a_rare_failure() {
    let said = error_text("odds", "if 40d6.count(6) == 40 then fail \"a miracle\"\n1");
    assert!(said.contains(&format!("--dice {}", ["6"; 40].join(","))), "{said}");

    let said = error_text("odds", "if 12d6.count(6) + 12d6.count(1) == 24 then fail \"a rout\"\n1");
    assert!(
        said.contains(&format!("--dice {}", [["6"; 12], ["1"; 12]].concat().join(","))),
        "{said}"
    );

    let said = error_text("odds", "if d100 == 37 and d100 == 73 then fail \"a fluke\"\n1");
    assert!(said.contains("--dice 37,73"), "{said}");
}

#[test]
fn endless_recursion_stops_at_a_limit() {
    let said = error_text("roll", "rule f(n: Int) -> Int = 1 + f(n + 1)\nf(0)");
    assert!(said.contains("limit of 2,000 rules") && said.contains("`f` ("), "{said}");
}

#[test]
fn work_on_pools_and_lists_counts_towards_the_limit_on_steps() {
    let shared_parts =
        "a = [i for i in 1..5000]\nb = [a for _ in 1..5000]\n[b for _ in 1..5000] == []";
    for source in ["x = 0\nwhile x >= 0 { x = 100000d6.len() }\nx", shared_parts] {
        let said = error_text("roll", source);
        assert!(said.contains("limit of 20,000,000 steps"), "{said}");
    }
}

#[test]
fn a_pool_cannot_grow_past_the_limit() {
    let said = error_text("roll", "99999d2.extra(2).len()");
    assert!(said.contains("limit of 100,000 dice"), "{said}");
}

#[test]
fn a_die_that_could_never_stop_is_refused_before_it_is_thrown() {
    let said = error_text("roll", "need = d2 - 2\nd6.reroll_all(> need)");
    assert!(said.contains("endless-die"), "{said}");
}
