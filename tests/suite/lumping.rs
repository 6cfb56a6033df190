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
fn the_length_of_a_duel_struck_in_turn_follows_its_recurrence() {
    // The mean rounds left, by each side's lives. Each blow takes 0, 1 or 2, with equal chances.
    let mut rounds = [[0.0; 31]; 31];
    for (a, b) in (1..=30_usize).flat_map(|a| (1..=30_usize).map(move |b| (a, b))) {
        let after = |blows: usize| rounds[a.saturating_sub(blows / 3)][b.saturating_sub(blows % 3)];
        rounds[a][b] = (9.0 + (1..9).map(after).sum::<f64>()) / 8.0;
    }
    let duel = "a = 30\nb = 30\nn = 0\nwhile a > 0 and b > 0 {\n\
                if d6 >= 3 then b -= d2\nif b > 0 and d6 >= 3 then a -= d2\nn += 1\n}\nn";
    assert_mean(duel, rounds[30][30]);
}

#[test]
fn a_long_fight_that_may_never_end_says_so() {
    let script = "hp = 40\nn = 0\nstuck = d4 == 1\n\
                  while hp > 0 { n += 1; if d3 == 1 and (hp > 1 or not stuck) then hp -= 1 }\nn";
    let unresolved = wgr(&["odds", script, "--format=json"]).json()["unresolved"].as_f64().unwrap();
    assert!((unresolved - 0.25).abs() < 1e-12, "{unresolved}");
}

#[test]
fn a_sorted_list_of_like_rolls_is_a_pool() {
    // The mean of the least is the sum, over each total, of the chance that all reach it.
    let reaching = |total| (0..36).filter(|x| x / 6 + x % 6 + 2 >= total).count() as f64 / 36.0;
    let least: f64 = (1..=12).map(|total| reaching(total).powi(12)).sum();
    let units = "units = [d6 + d6 for _ in 1..12]\n";
    assert_mean(&format!("{units}units.sorted()[1]"), least);
    // By symmetry the greatest is 14 less the least.
    assert_mean(&format!("{units}units.sorted()[12] - units.sorted()[1]"), 14.0 - 2.0 * least);
    assert_mean(&format!("{units}units.sorted()[1] + units.max() + units.sum()"), 14.0 + 84.0);
    assert_mean("[d6 + d6 for _ in 3..14].sorted()[1]", least);
    assert_mean("[d6 for _ in 2..d3].sorted().len()", 1.0);
}

#[test]
fn rolls_stay_a_list_if_they_differ_or_their_order_is_read() {
    assert_eq!(fractions("x = [d2 for _ in 1..2]\nx[1] - x.sorted()[1]"), "0: 3/4, 1: 1/4");
    assert_eq!(fractions("[d2 * at for at in 1..2].sorted()[2]"), "2: 1/2, 4: 1/2");
}

#[test]
fn two_hands_are_read_by_their_highest_cards() {
    // They tie if both hold the highest rank among the ten cards, and otherwise win equally often.
    let tie_at = |rank: u32| -> f64 {
        let lower = 4 * (rank - 1);
        let splits = (1..=3).flat_map(|a| (1..=4 - a).map(move |b| (a, b)));
        let ways = splits.filter(|(a, b)| lower >= 10 - a - b).map(|(a, b)| {
            choose(4, a) * choose(4 - a, b) * choose(lower, 5 - a) * choose(lower - 5 + a, 5 - b)
        });
        ways.sum::<f64>() / choose(32, 5) / choose(27, 5)
    };
    let hands = "deck = [r for r in 1..8 for _ in 1..4]\na = draw(deck, 5)\n\
                 b = draw(deck.without(a), 5)\nif a.max() > b.max() then 1 else 0";
    assert_mean(hands, (1.0 - (1..=8).map(tie_at).sum::<f64>()) / 2.0);
}

#[test]
fn only_the_positions_that_are_read_are_drawn() {
    let hand = "deck = [r for r in 1..10 for _ in 1..4]\nhand = draw(deck, 30)\n";
    // The 40 cards add up to 220, and their squares to 1,540.
    let product = (220.0 * 220.0 - 1540.0) / (40.0 * 39.0);
    assert_mean(&format!("{hand}hand[30] * hand[7] + hand.first() - hand[7]"), product);
    let pair = "hand = draw(deck, 20)\nif hand[3].rank == hand[20].rank then 1 else 0";
    assert_mean(&format!("{PACK}{pair}"), 3.0 / 51.0);
    let varying = "hand = draw([r for r in 1..d2 + 2], 3)\nif hand[3] == hand[1] + 1 then 1 else 0";
    assert_mean(varying, (2.0 / 6.0 + 3.0 / 12.0) / 2.0);
}
