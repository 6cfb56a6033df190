//! What the engine does not tell apart: cards that are alike, and the rounds of a long fight.

use crate::support::{fractions, wgr};

const PACK: &str = "deck = [(rank: r, suit: s) for r in 1..13 for s in 1..4]\n";

fn choose(from: u32, chosen: u32) -> f64 {
    (0..chosen).map(|taken| f64::from(from - taken) / f64::from(taken + 1)).product()
}

#[track_caller]
fn assert_mean(script: &str, expected: f64) {
    let odds = wgr(&["odds", script, "--format=json"]).json();
    assert_eq!(odds["method"], "exact", "{script}");
    let mean = odds["mean"].as_f64().unwrap();
    assert!((mean - expected).abs() <= 1e-9 * expected.abs(), "{script}: {mean}, not {expected}");
}

#[test]
fn drawing_until_a_card_turns_up() {
    let until = |test: &str| {
        format!(
            "{PACK}n = 0\nrepeat {{ c = draw(deck); deck = deck.without([c]); n += 1 }} until {test}\nn"
        )
    };
    // With k such cards among 52, the first comes at 53 / (k + 1) on average.
    assert_mean(&until("c.rank == 1"), 53.0 / 5.0);
    assert_mean(&until("c.rank > 10"), 53.0 / 13.0);
    assert_mean(&until("c.rank == 1 and c.suit == 2"), 53.0 / 2.0);
    let rule = format!("rule wait(least: Int) {{\n{}\n}}\nwait(12)", until("c.rank >= least"));
    assert!(fractions(&rule).starts_with("1: 2/13, 2: 88/663, "));
}

#[test]
fn the_order_of_a_hand_that_is_only_counted_is_forgotten() {
    let void = "if [c.suit for c in draw(deck, 13)].count(1) == 0 then 1 else 0";
    assert_mean(&format!("{PACK}{void}"), choose(39, 13) / choose(52, 13));
    let total = "t = 0\nfor c in draw(deck, 9) { t += c.suit }\nt";
    assert_mean(&format!("{PACK}{total}"), 9.0 * 2.5);
}

#[test]
fn two_hands_share_one_deck() {
    let hands = "a = draw(deck, 5)\nb = draw(deck.without(a), 5)\n\
                 [c for c in a if c.rank == 1].len() * [c for c in b if c.rank == 1].len()";
    assert_mean(&format!("{PACK}{hands}"), 25.0 * 4.0 / 52.0 * 3.0 / 51.0);
}

#[test]
fn cards_stay_apart_where_the_rules_can_tell() {
    // A card that has already gone cannot be taken out again.
    let twice =
        "deck = [1, 2, 3]\nc = draw(deck)\ndeck = deck.without([c])\ndeck.without([c]).len()";
    assert_eq!(fractions(twice), "2: 1");
    let stale =
        "deck = [1, 2, 3]\nc = draw(deck)\nfor _ in 1..2 { deck = deck.without([c]) }\ndeck.len()";
    assert_eq!(fractions(stale), "2: 1");
    let top = "deck = [2, 1, 3]\nc = draw(deck)\ndeck.without([c])[1] == 1";
    assert_eq!(fractions(top), "no: 2/3, yes: 1/3");
    assert_eq!(fractions("draw([1, 2, 3], 2)[1] == 3"), "no: 2/3, yes: 1/3");
    assert_eq!(fractions("draw([1, 2, 3], 2).sorted()[1] == 2"), "no: 2/3, yes: 1/3");
    let copied = "const deck = [1, 2, 3, 4]\nhand = draw(deck, 2)\nn = 0\n\
                  for _ in [d2 for _ in deck.without(hand)] { n += 1 }\nn";
    assert_eq!(fractions(copied), "2: 1");
    let last = "x = no\nfor c in draw([1, 2, 3], 2) { x = c == 1 }\nx";
    assert_eq!(fractions(last), "no: 2/3, yes: 1/3");
}

#[test]
fn a_long_fight_keeps_its_tallies_out_of_its_situations() {
    // Sixty hits at one in three take 180 rounds, and by Wald's identity each adds its mean.
    let fight = |end: &str| {
        format!(
            "hp = 60\nrounds = 0\nammo = 1000\n\
             while hp > 0 {{ rounds += 1; ammo -= d3 - 1; if d3 == 1 then hp -= 1 }}\n{end}"
        )
    };
    assert_mean(&fight("rounds"), 180.0);
    assert_mean(&fight("ammo"), 820.0);
    let both_ways = "hp = 20\nx = 0\nwhile hp > 0 { x += d4 - 2; if d2 == 1 then hp -= 1 }\nx";
    assert_mean(both_ways, 20.0);
}

#[test]
fn a_long_fight_that_may_never_end_says_so() {
    let script = "hp = 40\nn = 0\nstuck = d4 == 1\n\
                  while hp > 0 { n += 1; if d3 == 1 and (hp > 1 or not stuck) then hp -= 1 }\nn";
    let unresolved = wgr(&["odds", script, "--format=json"]).json()["unresolved"].as_f64().unwrap();
    assert!((unresolved - 0.25).abs() < 1e-12, "{unresolved}");
}
