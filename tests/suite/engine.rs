//! The exact engine on questions too large or too endless for brute force.

use wgr::{Question, Value};

use crate::support::{fractions, wgr};

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-12 * expected.abs(), "{found} is not {expected}");
}

fn odds(source: &str) -> wgr::Odds {
    let odds = Question::new("").module("a.wgr").file("a.wgr", source).odds().unwrap();
    assert_eq!(odds.trials(), None, "the odds were sampled");
    odds
}

fn chance_of_yes(source: &str) -> f64 {
    odds(source).chance(&Value::Bool(true))
}

fn error_text(source: &str) -> String {
    Question::new("").module("a.wgr").file("a.wgr", source).fractions().unwrap_err().to_string()
}

#[test]
fn a_large_sum_is_symmetrical_and_keeps_its_unlikeliest_totals() {
    // 301d20 has an even number of totals, half of them above the mean of 3160.5.
    assert_close(chance_of_yes("301d20 > 3160"), 0.5);
    assert_close(chance_of_yes("200d20 == 201"), 200.0 / 20_f64.powi(200));
    assert_eq!(odds("400d20").outcomes().len(), 400 * 19 + 1);
}

#[test]
fn totals_that_cannot_happen_are_left_out_even_when_others_underflow() {
    // Of 0 to 2400, only 2399 cannot be made from 800 dice of 0, 1 and 3.
    assert_eq!(odds("800d{0, 1, 3}").outcomes().len(), 2400);
}

#[test]
fn the_highest_of_many_dice_follows_from_all_being_lower() {
    assert_close(chance_of_yes("300d100.highest() <= 98"), 0.98_f64.powi(300));
    assert_close(chance_of_yes("100d100.lowest(2) == 200"), 0.01_f64.powi(100));
    assert_close(chance_of_yes("200d6.highest(3).count(6) == 0"), (5.0_f64 / 6.0).powi(200));
    assert_close(chance_of_yes("8d6.extra(6).highest(2) == 2"), 6_f64.powi(-8));
}

#[test]
fn counts_of_one_pool_stay_correlated() {
    assert_eq!(fractions("p = 90d6\np.count(5+) - p.count(5) - p.count(6)"), "0: 1");
    assert_close(odds("p = 40d6\np.count(6) * p.count(5)").mean().unwrap(), 40.0 * 39.0 / 36.0);
}

#[test]
fn a_pool_from_a_choice_or_a_rule_is_not_listed() {
    let rules = "rule volley(aimed: Bool) = if aimed then 90d6.reroll(1) else 90d6\n";
    let mean = odds(&format!("{rules}volley(d2 == 1).count(6)")).mean().unwrap();
    assert_close(mean, 90.0 * (7.0 / 36.0 + 6.0 / 36.0) / 2.0);
}

#[test]
fn a_list_that_is_only_counted_is_not_built() {
    assert_close(chance_of_yes("[d6 >= 4 for _ in 1..101].count() > 50"), 0.5);
}

#[test]
fn a_hand_of_cards_is_hypergeometric() {
    // No ace in 13 cards: 39 * 38 * 37 * 36 over 52 * 51 * 50 * 49.
    let source = "draw([mod(card, 13) for card in 1..52], 13).count(0) == 0";
    assert_eq!(fractions(source), "no: 14498/20825, yes: 6327/20825");
}

#[test]
fn a_long_walk_ends_as_the_gamblers_ruin() {
    let fair = "x = 7\nwhile x > 0 and x < 300 { x += d3 - 2 }\nx == 300";
    assert_eq!(fractions(fair), "no: 293/300, yes: 7/300");
    // At odds of two to one against, the chance of gaining 59 before losing 1 is 1 / (2^60 - 1).
    let unfair = "x = 1\nwhile x > 0 and x < 60 { x += d{-1, -1, 1} }\nx == 60";
    assert!(fractions(unfair).ends_with(&format!("yes: 1/{}", (1_u64 << 60) - 1)));
    assert_close(chance_of_yes(unfair), 2_f64.powi(-60));
}

#[test]
fn play_that_never_ends_is_found_behind_a_counter() {
    let odds = odds("x = d6\nrounds = 0\nwhile x > 4 { rounds += 1 }\nrounds");
    assert_close(odds.unresolved(), 1.0 / 3.0);
    assert_eq!(odds.mean(), None);
}

#[test]
fn a_number_that_doubles_overflows_only_in_the_tail() {
    assert_close(chance_of_yes("x = 1\nwhile d6 > 3 { x = x * 2 }\nx > 100"), 0.5_f64.powi(7));
}

#[test]
fn a_rare_condition_is_followed_past_the_usual_cut() {
    // Past 198 the die is a fresh one, and 201 is one of the four faces above 2.
    let deep = Question::new("d6!").given("result > 200").odds().unwrap();
    assert_close(deep.chance(&Value::Int(201)), 0.25);
    // Too rare for a float: one way to roll 500, and 500 ways to roll 501.
    let faint = Question::new("500d6").given("result < 502").odds().unwrap();
    assert_close(faint.chance(&Value::Int(500)), 1.0 / 501.0);
}

#[test]
fn taking_turns_has_fractions() {
    // p = 1/3 + 2/3 * (1 - p)
    let duel = "rule duel() -> Bool = if d6 > 4 then yes else not duel()\nduel()";
    assert_eq!(fractions(duel), "no: 2/5, yes: 3/5");
    assert_close(chance_of_yes(duel), 0.6);
    let capped = "rule run() -> Int = if d6 == 6 then min(2, 1 + run()) else 0\nrun()";
    assert_eq!(fractions(capped), "0: 5/6, 1: 5/36, 2: 1/36");
}

#[test]
fn rules_that_call_each_other_have_fractions() {
    // a = 1/2 + (1 - b) / 2, and b = 1/3 + 2/3 * (1 - a).
    let pair = "rule a() -> Bool = if d2 == 1 then yes else not b()\n\
                rule b() -> Bool = if d3 == 1 then yes else not a()\na()";
    assert_eq!(fractions(pair), "no: 1/4, yes: 3/4");
    // With m(b) the mean of w(b, d3), w(a, b) = 1 - (1 - a/6) * m(b). So the mean of m is 3/5, m(1)
    // is 1/2, and w(1, 1) is 7/12.
    let rule = "rule w(a: Int, b: Int) -> Bool = if d6 <= a then yes else not w(b, d3)\n";
    assert_eq!(fractions(&format!("{rule}w(1, 1)")), "no: 5/12, yes: 7/12");
    // With d6 for d3, the mean of m is 12/17, m(1) is 7/17, and w(1, 1) is 67/102.
    assert_eq!(
        fractions(&format!("{}w(1, 1)", rule.replace("d3", "d6"))),
        "no: 35/102, yes: 67/102"
    );
    // Each side fails with p = 1/6 + p / 2.
    let jams = "rule f(side: Bool) -> Bool = match d6 { 1 => fail \"jam\"; 2, 3 => side; \
                _ => not f(d2 == 1) }\nf(yes)";
    assert!(error_text(jams).contains("1/3"));
}

#[test]
fn a_limit_holds_even_where_the_engine_need_not_meet_it() {
    assert_eq!(fractions("[i for i in 1..(99999 + d1)].len()"), "100000: 1");
    for source in
        ["[i for i in 1..(100000 + d1)].len()", "[j for i in 1..400 for j in 1..(399 + d1)].sum()"]
    {
        assert!(error_text(source).contains("100,000 items in a list"), "{source}");
    }
    // The second call meets the first one's answer 800 calls down.
    let deep =
        "rule f(n: Int) -> Int = if n == 0 then d2 else 1 + f(n - 1)\nx = f(1500)\nx + f(x + 800)";
    let error = Question::new("").module("a.wgr").file("a.wgr", deep).odds().unwrap_err();
    assert!(error.to_string().contains("2,000 rules calling one another"), "{error}");
}

#[test]
fn keeping_more_dice_than_a_word_can_count_keeps_them_all() {
    for view in ["highest", "lowest"] {
        assert_eq!(fractions(&format!("3d2.{view}(4294967297) == 6")), "no: 7/8, yes: 1/8");
    }
}

#[test]
fn a_failure_inside_a_circle_has_its_exact_chance() {
    let rule = "rule f() -> Bool = match d6 { 1 => fail \"jam\"; 2, 3 => yes; _ => not f() }\nf()";
    assert!(error_text(rule).contains("1/3"));
}

#[test]
fn a_rule_that_calls_itself_twice_may_never_end() {
    // It ends with the least p for which p = 1/3 + 2/3 * p * p.
    let spawn = "rule f() -> Bool = if d3 == 1 then yes else f() and f()\nf()";
    assert_close(chance_of_yes(spawn), 0.5);
    assert!(error_text(spawn).contains("endless-tail"));
}

#[test]
fn rules_that_call_each_other_last_are_one_chain() {
    let rules = "rule ours() -> Bool = if d6 == 6 then yes else theirs()
rule theirs() -> Bool = if d6 == 6 then no else ours()
ours()";
    assert_eq!(fractions(rules), "no: 5/11, yes: 6/11");
}

#[test]
fn floats_agree_with_fractions_on_every_method() {
    let questions = [
        "60d20 >= 650",
        "30d10.highest(9)",
        "p = 40d6; p.count(6) + floor(p.count(5) / 2) > 30d6.count(5+)",
        "9d6.beats(7d8)",
        "(40 of (if d6 > 4 then d3 else 0)).sum()",
        "a = 9; b = 9; while a > 0 and b > 0 { x = a d6.count(6); a -= b d6.count(6); b -= x }; a",
        "x = 0; y = 0; while abs(x) < 4 { x += d3 - 2 + y; y = clamp(d6 - 3 - y, -1, 1) }; x",
    ];
    for text in questions {
        let question = Question::new(text);
        let (floats, exact) = (question.odds().unwrap(), question.fractions().unwrap());
        assert_eq!(floats.outcomes().len(), exact.outcomes().len(), "{text}");
        for outcome in exact.outcomes() {
            assert_close(floats.chance(&outcome.value), exact.chance(&outcome.value));
        }
    }
}

#[test]
fn fractions_past_the_budget_offer_trials() {
    let run = wgr(&["odds", "3000d6.beats(3000d6)", "--fractions"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("--trials"), "{}", run.transcript());
}

#[test]
fn min_ends_the_tail_of_exploding_dice() {
    let low = "1: 1/6, 2: 1/6, 3: 1/6, 4: 1/6, 5: 1/6";
    assert_eq!(fractions("min(d6!, 8)"), format!("{low}, 7: 1/36, 8: 5/36"));
    assert_eq!(fractions("min(d2! - 3, 1)"), "-2: 1/2, 0: 1/4, 1: 1/4");
    assert_eq!(fractions("min(max(d2!, d2!), 4)"), "1: 1/4, 3: 5/16, 4: 7/16");
    // One hit is a 5, or a 6 and then a miss.
    assert_eq!(fractions("min(d6.extra(6).count(5+), 2)"), "0: 2/3, 1: 5/18, 2: 1/18");
}

#[test]
fn a_ceiling_gives_the_odds_of_a_limit_that_is_far_past_it() {
    let scripts = [
        "min(3d4.explode(4#), 17)",
        "min(d4.explode(3+#) + d6.explode(6#) - d3, 12)",
        "clamp(2d{0, 1, 3}.explode(1+#), 2, 9)",
        "min((d3 - 1) d6.reroll(1).extra(6#).count(4+), d4)",
        "min(2d4.extra(4#), -3)",
    ];
    for script in scripts {
        let limited = script.replace('#', ", limit: 20");
        assert_eq!(fractions(&script.replace('#', "")), fractions(&limited), "{script}");
    }
}

#[test]
fn a_ceiling_that_does_not_hide_the_tail_leaves_it() {
    let scripts = [
        "x = d6!; min(x, 8) + x",
        "min(10 - d6!, 8)",
        "min(d{-9, 2}.explode(2), 8)",
        "min(d6! - d6!, 3)",
    ];
    for script in scripts {
        assert!(error_text(script).contains("no last outcome"), "{script}");
    }
}

#[test]
fn an_even_match_has_a_mean_of_exactly_zero_and_a_rare_gain_keeps_its_own() {
    assert_eq!(odds("d6 - d6").mean(), Some(0.0));
    assert_eq!(odds("40d10 - 40d10").mean(), Some(0.0));
    assert_close(odds("if 30d6 == 30 then 1 else 0").mean().unwrap(), 6_f64.powi(-30));
}
