//! Exhaustiveness of `match`, definite assignment and unused names.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
fn assert_codes(source: &str, expected: &[&str]) {
    let found = wgr::check("rules.wgr", source);
    let codes: Vec<_> = found.iter().map(wgr::Diagnostic::code).collect();
    assert_eq!(codes, expected, "{}", crate::support::report(source));
}

/// The source of random integer expressions, made of dice and arithmetic.
fn int_expressions() -> impl Strategy<Value = String> {
    let leaves = [
        "0",
        "3",
        "(-2)",
        "d3",
        "dF",
        "2d2",
        "d{-3, 0, 4}",
        "3d2kh2",
        "3d2dl1",
        "d2.reroll(1)",
        "d2.explode(2, limit: 2)",
        "d{-2, 1}.explode(-2, limit: 1)",
        "d2.extra(2, limit: 2)",
        "2d3.keep(2+)",
        "2d2.beats(d3)",
        "draw([-1, 5])",
        "draw([1, 2, 7], 2).sum()",
    ];
    let templates = [
        "(A + B)",
        "(A - B)",
        "(A * B)",
        "(-A)",
        "abs(A)",
        "min(A, B)",
        "max(A, B)",
        "mod(A, B)",
        "clamp(A, -1, B)",
        "floor(A / B)",
        "ceil(A / B)",
        "round(A / B)",
        "round(A * 1.5)",
        "floor(mod(A, 2.5))",
        "(if d2 == 1 then A else B)",
        "(min(2, A) of dF)",
        "[A, B].max()",
        "(min(3, A) d2).count(2)",
        "(2 of A).lowest()",
        "d(min(4, A))",
    ];
    let leaves = prop::sample::select(leaves.to_vec()).prop_map(|text| format!("({text} + 0)"));
    leaves.prop_recursive(3, 6, 2, move |inner| {
        (prop::sample::select(templates.to_vec()), inner.clone(), inner).prop_map(
            |(template, first, second)| template.replace('A', &first).replace('B', &second),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1805),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_match_needs_an_arm_for_every_score_that_can_be_rolled(score in int_expressions()) {
        let question = wgr::Question::new(&score);
        let rolled = (0..12).filter_map(|seed| Some(question.roll(seed).ok()?.value().to_string()));
        let rolled: Vec<i64> = rolled.map(|value| value.parse().unwrap()).collect();
        for rolled in BTreeSet::from_iter(rolled) {
            let source = format!("match {score} {{ != {rolled} => 0 }}");
            let found = wgr::check("rules.wgr", &source);
            prop_assert!(found.iter().any(|mistake| mistake.code() == "match-hole"), "{source}");
        }
    }
}

#[test]
fn a_match_needs_no_arm_for_what_cannot_be_rolled() {
    let ranges = [
        ("d6", 1, 6),
        ("2d6 + 1", 3, 13),
        ("d6 - d6", -5, 5),
        ("4d6kh3", 3, 18),
        ("5d6.count(4+)", 0, 5),
        ("ceil(d6 / 2)", 1, 3),
        ("clamp(d6! + bonus, 2, 9)", 2, 9),
        ("d6 + bonus", 1, 8),
        ("mod(d20, 4)", 0, 3),
        ("d66", 11, 66),
    ];
    for (score, low, high) in ranges {
        let rule = |arm| format!("rule f(bonus: 0..2) = match {score} {{ {arm} => bonus }}");
        assert_codes(&rule(format!("{low}..{high}")), &[]);
        assert_codes(&rule(format!("{}..{high}", low + 1)), &["match-hole"]);
        assert_codes(&rule(format!("{low}..{}", high - 1)), &["match-hole"]);
    }
    assert_codes("match d66 { 11..36 => 1; 41..66 => 2 }", &[]);
}

#[test]
fn a_match_needs_no_arm_for_a_score_that_is_skipped() {
    let rolls: [(&str, &[i64]); 5] = [
        ("d{2, 4, 6}", &[2, 4, 6]),
        ("2d{0, 5}.reroll(0)", &[0, 5, 10]),
        ("10 * d3", &[10, 20, 30]),
        ("d{0, 10} - d2", &[-2, -1, 8, 9]),
        ("draw([1, 4, 9])", &[1, 4, 9]),
    ];
    for (roll, scores) in rolls {
        for subject in [format!("match {roll}"), format!("x = {roll}; match x")] {
            let without = |left_out: Option<&i64>| {
                let kept = scores.iter().filter(|&score| Some(score) != left_out);
                let arms: Vec<_> = kept.map(|score| format!("{score} => 0")).collect();
                format!("{subject} {{ {} }}", arms.join("; "))
            };
            assert_codes(&without(None), &[]);
            scores.iter().for_each(|x| assert_codes(&without(Some(x)), &["match-hole"]));
        }
    }
    assert_codes("match (d{1, 3}, d2) { (1, _) => 0; (3, 1..2) => 1 }", &[]);
}

#[test]
fn a_name_that_changes_is_not_held_to_its_first_value() {
    let scripts = [
        "x = d6; x += 1; match x { 1..6 => 0 }",
        "x = 1; for _ in 1..3 { x = match x { 1 => 2 } }; x",
        "x = d{1, 3}; if d2 == 1 then x = 2; match x { 1, 3 => 0 }",
        "x = d{1, 3}; y = 0; for _ in 1..2 { y += match x { 1, 3 => 0 }; if d2 == 1 then x = 2 }; y",
        "rule f(x = 1) = match x { 1 => 2 }",
        "r = (x: 1); r.x = 5; match r.x { 1 => 2 }",
    ];
    scripts.iter().for_each(|script| assert_codes(script, &["match-hole"]));
}

#[test]
fn a_name_is_set_only_if_every_path_sets_it() {
    let set = [
        "if d6 > 3 then x = 1 else x = 2; x",
        "if d6 > 3 then x = 1 else fail \"no\"; x",
        "repeat { x = d6 } until x > 1; x",
        "match d6 { 1..3 => x = 1; 4..6 => x = 2 }; x",
    ];
    set.iter().for_each(|script| assert_codes(script, &[]));
    let unset = [
        "if d6 > 3 then x = 1; x",
        "while d6 > 3 { x = 1 }; x",
        "for turn in 2..d6 { x = turn }; x",
        "if d6 > 3 then x = 1; x += 1; x",
    ];
    unset.iter().for_each(|script| assert_codes(script, &["unset-name"]));
}

#[test]
fn a_value_may_be_read_on_a_later_turn_of_a_loop() {
    assert_codes("last = 0; n = 0; while n < 9 { n += last; last = d6 }; n", &[]);
    assert_codes(
        "n = 0; while n < 9 { last = 0; last = d6; n += last }; n",
        &["unused-assignment"],
    );
}
