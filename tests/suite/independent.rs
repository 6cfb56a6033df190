//! Questions that are exact only if independent items, fields and lines are kept apart.

use crate::support::wgr;

#[track_caller]
fn assert_mean(source: &str, expected: f64) {
    let question = wgr::Question::new("").module("rules.wgr").file("rules.wgr", source);
    let odds = question.odds().unwrap_or_else(|error| panic!("no odds:\n{error}"));
    let mean = odds.mean().unwrap();
    assert_eq!(odds.trials(), None, "sampled:\n{source}");
    assert!((mean - expected).abs() < 1e-9, "{mean}, not {expected}:\n{source}");
}

#[test]
fn a_list_that_is_only_gone_through_may_have_any_length() {
    for (length, mean) in [("30", 30.0), ("150", 150.0), ("d6 + 20", 23.5)] {
        let source = format!("r = [d6 for _ in 1..{length}]\n[max(0, x - 4) for x in r].sum()");
        assert_mean(&source, mean / 2.0);
    }
    let kept = "r = [d6 for _ in 1..30]\nhits = [x for x in r if x > 4]\n";
    assert_mean(&format!("{kept}[d6 < x for x in hits].count()"), 30.0 * 9.0 / 36.0);
}

#[test]
fn a_list_that_is_read_twice_is_rolled_once() {
    let list = "r = [d2 for _ in 1..d3]\n";
    assert_mean(&format!("{list}abs([x for x in r].sum() - r.sum())"), 0.0);
    assert_mean(&format!("{list}s = r\nabs([x for x in r].sum() - [x for x in s].sum())"), 0.0);
    let twice = "t = 0\nfor sign in [1, -1] { for x in r { t += sign * x } }\nabs(t)";
    assert_mean(&format!("{list}{twice}"), 0.0);
    let gaps = "[abs([x for x in r].sum() - [x for x in r].sum()) + d2 for r in rows]";
    let rows = "rows = [[d2 for _ in 1..d2] for _ in 1..d2]";
    assert_mean(&format!("{rows}\n[gap for gap in {gaps}].sum()"), 1.5 * 1.5);
}

#[test]
fn units_in_a_list_take_their_losses_apart() {
    let units = "record Unit { hp: 0..2 = 2 }\nus = [Unit() for _ in 1..30]\n";
    let fire = "for i in 1..30 { if d6 > 3 then us[i].hp = max(0, us[i].hp - 1) }";
    let dead = "[u.hp for u in us].count(0)";
    assert_mean(&format!("{units}for _ in 1..3 {{ {fire} }}\n{dead}"), 15.0);
    assert_mean(&format!("{units}{fire}\nif d6 > 2 {{ {fire} }}\n{dead}"), 5.0);
}

#[test]
fn checks_that_never_fail_do_not_tie_items_together() {
    let hit = "rule hit(hp: Int) { if hp < 0 then fail \"dead\"\nhp - d2 }\n";
    let volleys = |units, hp| {
        format!("{hit}us = [hit({hp}) for _ in 1..{units}]\n[hit(u) for u in us].sum()")
    };
    assert_mean(&volleys(30, 5), 60.0);
    let question = wgr::Question::new("").module("a.wgr").file("a.wgr", &volleys(8, 1));
    let error = question.fractions().unwrap_err().to_string();
    assert!(error.contains("dead") && error.contains("255/256"), "{error}");
}

#[test]
fn the_number_and_order_of_lines_do_not_matter() {
    let lines = "if d6 > 3 then x += 1\n".repeat(200);
    assert_mean(&format!("x = 0\n{lines}x"), 100.0);
    assert_mean(&format!("x = 0\nif d4 > 1 {{\n{lines}}}\nx"), 75.0);
    let each = |line: &str| (0..24).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    let (rolls, hits) = (each("a# = d6\n"), each("if a# > 3 then x += 1\n"));
    let jams = each("if a# == 1 then y += d2 - 1\n");
    assert_mean(&format!("{rolls}x = 0\n{hits}y = 0\n{jams}x - y"), 12.0 - 2.0);
}

#[test]
fn fields_are_charted_without_their_joint_odds() {
    let chart = wgr(&["odds", "(a: 10d6, b: 10d6 + 1, c: (d: 10d8, e: 10d4), f: 10d6 * 2)"]);
    for mean in ["mean 35.00", "mean 36.00", "mean 45.00", "mean 25.00", "mean 70.00"] {
        assert!(chart.stdout.contains(mean), "{}", chart.transcript());
    }
    assert_eq!(chart.stderr, "");
}

#[test]
fn a_swept_length_keeps_items_apart() {
    let script = "us = [2 for _ in 1..n]; for i in 1..n { us[i] -= d2 }; us.count(0)";
    let sweep = wgr(&["sweep", script, "n=30,41"]);
    assert!(sweep.stdout.contains("15.00") && sweep.stdout.contains("20.50"), "{}", sweep.stdout);
    assert_eq!(sweep.stderr, "");
}
