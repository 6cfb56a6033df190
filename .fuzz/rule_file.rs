//! Checks any text as a rule file. If it has no mistake, rolls, samples and solves its script, and
//! checks the answers against each other.
//!
//! What follows a line of `---` is the spreadsheet `rows.csv`.

#![no_main]

use std::hint::black_box;
use std::num::NonZeroU64;

use wgr::{Error, Odds, Question, Value};

const TOLERANCE: f64 = 1e-9;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (rules, sheet) = text.split_once("\n---\n").unwrap_or((&text, ""));
    let script = Question::new("").module("rules.wgr").file("rules.wgr", rules);
    if let Err(error) = play(&script.file("rows.csv", sheet)) {
        black_box(error.to_string());
    }
    // This also reaches the rules and tests that the script does not use.
    for diagnostic in wgr::check("rules.wgr", rules) {
        black_box(diagnostic.to_string());
    }
});

fn play(script: &Question) -> Result<(), Error> {
    // All three run before any error returns, so that the exact engine meets failing rules too.
    let (roll, sample, floats) = (script.roll(1), script.sample(NonZeroU64::MIN, 1), script.odds());
    let (roll, sample, floats) = (roll?, sample?, floats?);
    black_box(roll.to_string());
    black_box(floats.to_string());
    if floats.trials().is_some() {
        return Ok(());
    }
    let total: f64 = floats.outcomes().iter().map(|outcome| outcome.chance).sum();
    assert!((total + floats.unresolved() - 1.0).abs() < TOLERANCE, "the total is {total}");
    assert_possible(&floats, roll.value());
    sample.outcomes().iter().for_each(|trial| assert_possible(&floats, &trial.value));

    let fractions = script.fractions()?;
    assert_covers(&floats, &fractions);
    assert_covers(&fractions, &floats);
    Ok(())
}

fn assert_possible(odds: &Odds, value: &Value) {
    // With very many outcomes, each rare one may be in the truncated tail.
    assert!(odds.chance(value) > 0.0 || odds.unresolved() > 0.0, "{value:?} has no chance");
}

/// Asserts that `other` gives the same chance to the first outcomes of `odds`. Lookup is linear.
fn assert_covers(odds: &Odds, other: &Odds) {
    for outcome in odds.outcomes().iter().take(200) {
        let chance = other.chance(&outcome.value);
        assert!((outcome.chance - chance).abs() < TOLERANCE, "{outcome:?}, or else {chance}");
    }
}
