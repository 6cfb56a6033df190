//! Ranks and `beats` in pools of unlike dice, in pools that grow, and in sorted lists.

use std::collections::BTreeMap;

use num_rational::Ratio;
use wgr::{Question, Value};

use crate::support::fractions;

/// The odds of `score` over every throw of dice with these sides, as [`fractions`] writes them.
fn brute_force(sides: &[i64], score: impl Fn(&[i64]) -> i64) -> String {
    let (throws, mut ways) = (sides.iter().product::<i64>(), BTreeMap::<i64, i64>::new());
    for mut throw in 0..throws {
        let next_face = |sides: &i64| {
            let face = throw % sides + 1;
            throw /= sides;
            face
        };
        *ways.entry(score(&sides.iter().map(next_face).collect::<Vec<_>>())).or_default() += 1;
    }
    let show = |(score, ways): (&i64, &i64)| format!("{score}: {}", Ratio::new(*ways, throws));
    ways.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn descending(faces: &[i64]) -> Vec<i64> {
    let mut faces = faces.to_vec();
    faces.sort_by(|x, y| y.cmp(x));
    faces
}

fn beats(ours: &[i64], theirs: &[i64]) -> i64 {
    descending(ours).iter().zip(&descending(theirs)).filter(|(x, y)| x > y).count() as i64
}

fn question(source: &str) -> Question {
    Question::new("").module("a.wgr").file("a.wgr", source)
}

#[track_caller]
fn assert_chance(source: &str, expected: f64) {
    let odds = question(source).odds().unwrap();
    assert_eq!(odds.trials(), None, "the odds were sampled");
    let found = odds.chance(&Value::Bool(true));
    assert!((found - expected).abs() <= 1e-11 * expected, "{found} is not {expected}");
}

#[test]
fn ranks_and_counts_of_unlike_dice_match_brute_force() {
    let source = "p = pool(2d4, d6, 2d8)
        100 * p.highest(2).sum() + 10 * p.lowest().sum() + p.count(4)";
    let expected = brute_force(&[4, 4, 6, 8, 8], |faces| {
        let faces = descending(faces);
        let fours = faces.iter().filter(|face| **face == 4).count() as i64;
        100 * (faces[0] + faces[1]) + 10 * faces[4] + fours
    });
    assert_eq!(fractions(source), expected);
}

#[test]
fn the_lowest_of_the_dice_that_match_is_found_from_below() {
    let expected = brute_force(&[4, 6, 6, 8], |faces| {
        descending(faces).into_iter().rev().filter(|face| *face >= 3).take(2).sum()
    });
    assert_eq!(fractions("pool(d4, 2d6, d8).keep(3+).lowest(2).sum()"), expected);
}

#[test]
fn two_pools_give_wins_both_ways_beside_their_counts_and_sums() {
    let source = "a = pool(2d4, d6)
        b = 3d5
        won = a.beats(b)
        lost = b.highest(2).beats(a.lowest(2))
        1000 * a.sum() + 100 * won + 10 * lost + b.count(5)";
    let expected = brute_force(&[4, 4, 6, 5, 5, 5], |faces| {
        let (a, b) = (descending(&faces[..3]), descending(&faces[3..]));
        let fives = b.iter().filter(|face| **face == 5).count() as i64;
        1000 * a.iter().sum::<i64>() + 100 * beats(&a, &b) + 10 * beats(&b[..2], &a[1..]) + fives
    });
    assert_eq!(fractions(source), expected);
}

#[test]
fn a_contest_may_set_the_size_of_the_next() {
    let source = "a = 2d3; b = 2d3; won = a.beats(b)
        (won d3).beats(2d3) + 10 * b.beats(a)";
    let expected = brute_force(&[3; 8], |faces| {
        let won = beats(&faces[..2], &faces[2..4]) as usize;
        beats(&faces[4..4 + won], &faces[6..]) + 10 * beats(&faces[2..4], &faces[..2])
    });
    assert_eq!(fractions(source), expected);
}

#[test]
fn large_pools_are_level_only_if_they_are_the_same() {
    // Two pools of 40d2 are the same with the chance C(80, 40) / 2^80.
    let expected = (1..=40).map(|x| f64::from(40 + x) / f64::from(4 * x)).product();
    assert_chance("a = 40d2; b = 40d2; a.beats(b) + b.beats(a) == 0", expected);
    // Each of our ten dice wins, which needs all of them above 1 and none of theirs.
    assert_chance("a = 10d10; b = 10d1; a.beats(b) - b.beats(a) == 10", 0.9_f64.powi(10));
}

#[test]
fn a_pool_that_grows_matches_brute_force_with_a_re_roll_and_a_limit() {
    // Each die has a throw, a re-roll and two extra throws, of which it may use only some.
    let expected = brute_force(&[3; 8], |faces| {
        let mut pool = Vec::new();
        for throws in faces.chunks(4) {
            pool.push(if throws[0] == 2 { throws[1] } else { throws[0] });
            for extra in &throws[2..] {
                if pool[pool.len() - 1] >= 2 {
                    pool.push(*extra);
                }
            }
        }
        let pool = descending(&pool);
        10 * pool.iter().rev().take(3).sum::<i64>() + pool[1]
    });
    let source = "p = 2d3.reroll(2).extra(2+, limit: 2)
        10 * p.lowest(3).sum() + p.sorted().reversed()[2]";
    assert_eq!(fractions(source), expected);
}

#[test]
fn the_best_of_a_pool_that_grows_without_end() {
    // Ten dice throw k tens in all with the chance C(9 + k, k) × 0.1^k × 0.9^10.
    let fewer = 0.9_f64.powi(10) * (1.0 + 1.0 + 0.55);
    assert_chance("10d10.extra(10).highest(3).sum() == 30", 1.0 - fewer);
    // Every die ends on one face below 6, so the lowest is the least of seven d5.
    assert_chance("7d6.extra(6).lowest().sum() >= 3", 0.6_f64.powi(7));
}

#[test]
fn items_of_a_sorted_pool_match_brute_force() {
    let source = "s = 5d4.sorted()
        three = if 3 in s then 5 else 0
        1000 * s[2] + 100 * s.reversed()[2] + 10 * s.rest().first() + s.max() - s.min() + three";
    let expected = brute_force(&[4; 5], |faces| {
        let s = descending(faces);
        1000 * s[3] + 100 * s[1] + 10 * s[3] + s[0] - s[4] + if s.contains(&3) { 5 } else { 0 }
    });
    assert_eq!(fractions(source), expected);
}

#[test]
fn the_median_of_many_dice_is_as_often_high_as_low() {
    assert_chance("31d20.sorted()[16] > 10", 0.5);
}

#[test]
fn a_position_beyond_a_sorted_pool_is_still_an_error() {
    for source in ["3d6.sorted()[d4]", "3d6.sorted()[d4 - 2]", "3d6.keep(4+).sorted().max()"] {
        assert!(question(source).odds().is_err(), "{source}");
    }
}
