//! Dice from lists, unlike dice, re-rolling and changing a finished pool, and unpacking a record.

use crate::support::{TestDir, fractions, report, wgr};

const SYMBOLS: &str = "enum Face { blank, focus, hit }
const red = [hit] * 3 + [focus] + [blank] * 2
const green = [hit] + [blank] * 3
";

fn question(source: &str) -> wgr::Question {
    wgr::Question::new("").module("rules.wgr").file("rules.wgr", source)
}

#[track_caller]
fn assert_mean(source: &str, expected: f64) {
    let odds = question(source).odds().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(odds.trials(), None, "{source}");
    assert!((odds.mean().unwrap() - expected).abs() < 1e-9, "{source}: {:?}", odds.mean());
}

fn rolled(source: &str, dice: &str) -> String {
    let run = TestDir::with(&[("a.wgr", source)]).run(&["roll", "a.wgr", "--dice", dice]);
    run.stdout + &run.stderr
}

#[test]
fn a_die_has_the_items_of_a_list() {
    assert_eq!(fractions("d([0] * 3 + [5])"), "0: 3/4, 5: 1/4");
    assert_eq!(fractions("d([0] * d2 + [1])"), "0: 7/12, 1: 5/12");
    assert_eq!(fractions("d(2)"), "1: 1/2, 2: 1/2");
    assert_mean("rule hits(faces: [Int]) = 4 d(faces).count(1)\nhits([1, 0, 0])", 4.0 / 3.0);
    for (source, message) in [("d([1] * 0)", "at least one face"), ("[1] * -1", "fewer than none")]
    {
        assert!(question(source).odds().unwrap_err().to_string().contains(message));
    }
}

#[test]
fn each_die_is_thrown_again_as_itself() {
    // With its one re-rolled, a dN averages (N + 1)/2 + (N - 1)/2N.
    let (d4, d8) = (2.5 + 3.0 / 8.0, 4.5 + 7.0 / 16.0);
    for (script, mean) in [
        ("p = pool(d4, d8)\np.reroll(1)", d4 + d8),
        ("p = d4\np = d8\np.reroll(1)", d8),
        ("p = if d2 == 1 then d4 else d8\np.reroll(1)", (d4 + d8) / 2.0),
        ("p = d4\nwhile d2 == 1 { p = d8 }\np.reroll(1)", (d4 + d8) / 2.0),
        ("rule again(p: Pool) = p.reroll(1)\nagain(d4) + again(d8)", d4 + d8),
        ("rule mixed() = (dice: pool(d4, d8), n: 1)\nmixed().dice.reroll(1)", d4 + d8),
        ("pool(d4, d8).change(_, to: 1).reroll(1)", 7.0),
        ("pool(d4, d8).keep(5+).reroll(_)", 4.5 / 2.0),
        // The d4 is kept on a tie, so in 10 rolls of 32.
        ("pool(d4, d8).highest().reroll(_)", (10.0 * 2.5 + 22.0 * 4.5) / 32.0),
        ("pool(d8, d4).change(_, to: 1).reroll(1, most: 1)", 5.5),
    ] {
        assert_mean(script, mean);
    }
}

#[test]
fn a_face_that_is_no_die_cannot_be_thrown_again() {
    for script in ["p = 2d6!\np.reroll(1)", "p = 2 of d6 \np.reroll(1)", "pool(1, d6).reroll(1)"] {
        let error = question(script).odds().unwrap_err().to_string();
        assert!(error.contains("which die to throw again"), "{error}");
    }
}

#[test]
fn results_and_comparisons_see_only_faces() {
    let roll = "p = pool(d{hit}, d{hit, hit}).reroll(blank)\n";
    assert_eq!(fractions(&format!("{SYMBOLS}{roll}p == 2 d{{hit}}")), "yes: 1");
    let either = "if d2 == 1 then p else 2 d{hit}";
    assert_eq!(fractions(&format!("{SYMBOLS}{roll}{either}")), "[hit, hit]: 1");
}

#[test]
fn large_pools_stay_exact() {
    assert_mean("p = 40d6\np.reroll(1).count(4+)", 40.0 * 7.0 / 12.0);
    let optional = "rule hits(n: 0..60, aimed: Bool) {
        p = n d6
        if aimed then p = p.reroll(1)
        p.count(4+)
    }
    hits(40, d2 == 1)";
    assert_mean(optional, 20.0 * (0.5 + 7.0 / 12.0));
    // A die is thrown up to three times for a six.
    assert_mean("p = 30d6\nfor _ in 1..2 { p = p.reroll(..5) }\np.count(6)", 30.0 * 91.0 / 216.0);
    let any_miss = 1.0 - 0.5_f64.powi(40);
    assert_mean("40d6.reroll(..3, most: 1).count(4+)", 20.0 + any_miss / 2.0);
    assert_mean("pool(20d6, 20d8).change(..3, to: 6).count(4+)", 40.0);
}

#[test]
fn a_player_chooses_what_to_throw_again() {
    let game = "you want most result
        p = pool(d4, d8)
        below = you choose \"re-roll\" from 1..8
        p.reroll(< below).sum()";
    let gain = |face: i32, below, mean: f64| if face < below { mean } else { face.into() };
    let best = |x, y| (1..=8).map(|n| gain(x, n, 2.5) + gain(y, n, 4.5)).fold(0.0, f64::max);
    let total: f64 = (1..=4).flat_map(|x| (1..=8).map(move |y| best(x, y))).sum();
    assert_mean(game, total / 32.0);
    assert!(rolled(game, "4,1,8").contains("[4, 1→8]"), "{}", rolled(game, "4,1,8"));
}

#[test]
fn a_roll_shows_each_re_roll_and_change() {
    let script = "roll = pool(2 d(red), d(green))
roll = roll.reroll(blank, most: 2)
roll.change(focus, to: hit).count(hit)";
    let text = rolled(&format!("{SYMBOLS}{script}"), "hit,blank,blank,focus,blank");
    assert!(text.contains("[blank→focus, hit, blank→blank]"), "{text}");
    assert!(text.contains("[focus⇒hit*, hit*, blank]"), "{text}");
}

#[test]
fn loaded_dice_are_thrown_again_in_order() {
    let test =
        "test \"it\" {\n  dice 1, 1, 4, 8\n  p = pool(d4, d8)\n  expect p.reroll(1) == 12\n}";
    let run = TestDir::with(&[("a.wgr", test)]).run(&["test"]);
    assert_eq!(run.status, 0, "{}", run.transcript());
}

#[test]
fn a_record_is_unpacked_in_order() {
    assert_eq!(fractions("a = 1\nb = 2\n(a, b) = (x: b, y: a)\n10 * a + b"), "21: 1");
    assert_eq!(fractions("(_, b) = (x: d6, y: d2)\nb"), "1: 1/2, 2: 1/2");
    assert!(report("(a, b) = (x: 1, y: 2, z: 3)\na + b").contains("2 names here for 3 fields"));
    assert!(report("(a, b) = 2d6\na + b").contains("only a record"));
    assert!(report("(b, a.hp) = (x: 1, y: 2)\nb").contains("only into plain names"));
    assert!(report("a = d6\n(a, a + 1)").contains("need names"));
}

#[test]
fn the_new_names_are_not_reserved() {
    let own = "rule pool(n: Int) = n + 1\nrule trunc(n: Int) = n * 10\nrule change(n: Int) = -n\n";
    assert_eq!(fractions(&format!("{own}change(trunc(pool(1)))")), "-20: 1");
    assert_eq!(fractions("pool = 2\ntrunc = 3\nchange = 4\npool + trunc + change"), "9: 1");
    assert_eq!(fractions("[trunc(-7/2), trunc(7/2)]"), "[-3, 3]: 1");
}

#[test]
fn a_number_has_a_spread_and_a_median() {
    // The floats of six twelfths, and of ten twentieths, add up to less than a half.
    for sides in [8_i32, 12, 14, 20] {
        let odds = wgr(&["odds", &format!("d{sides}"), "--format", "json"]).json();
        let sd = (f64::from(sides * sides - 1) / 12.0).sqrt();
        assert!((odds["sd"].as_f64().unwrap() - sd).abs() < 1e-12);
        assert_eq!(odds["median"], sides / 2);
    }
    let nearly_half = question("if 60d2.sum() == 60 then 2 else d2").fractions().unwrap();
    assert_eq!(nearly_half.median(), Some(wgr::Value::Int(2)));
    assert_eq!(question("d2 + 4000000000000000000").odds().unwrap().sd(), Some(0.5));
    let endless = question("x = d3\nwhile x == 3 { x = 3 }\nx").odds().unwrap();
    assert_eq!((endless.sd(), endless.median()), (None, None));
}
