//! The limits: that the page lists them, and that exceeding them is an error.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{fractions, wgr};

#[test]
fn the_page_lists_every_limit_and_no_other() {
    let root = env!("CARGO_MANIFEST_DIR");
    let mut declared = BTreeSet::new();
    for file in walkdir::WalkDir::new(format!("{root}/src")).into_iter().flatten() {
        let text = fs::read_to_string(file.path()).unwrap_or_default();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for limit in text.split("Limit { max: ").skip(1) {
            let (most, rest) = limit.split_once(", unit: \"").unwrap();
            // A fuzzer has lower limits, which the page leaves out.
            let most = most.rsplit("else { ").next().unwrap().trim_end_matches(" }");
            let what = rest.split('"').next().unwrap();
            declared.insert(format!("| {} | {what} |", most.replace('_', ",")));
        }
    }
    let page = fs::read_to_string(format!("{root}/docs/limits.md")).unwrap();
    let is_limit = |line: &&str| line.starts_with("| ") && line.matches('|').count() == 3;
    let listed = page.lines().filter(is_limit).filter(|line| !line.contains("At most"));
    assert_eq!(listed.map(String::from).collect::<BTreeSet<_>>(), declared);
}

#[test]
fn lists_that_share_their_items_cannot_double_for_ever() {
    let doublings: String = (0..40).map(|n| format!("a{} = [a{n}, a{n}]; ", n + 1)).collect();
    let run = wgr(&["odds", &format!("a0 = [x for x in 1..(2000 * d1)]; {doublings} a40 == a40")]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("limit of 20,000,000 steps"), "{}", run.transcript());
}

#[test]
fn a_sample_that_would_take_minutes_is_offered_and_not_started() {
    let run = wgr(&["odds", "50000d6.beats(50000d6)"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("--trials 1000"), "{}", run.transcript());
}

#[test]
fn a_long_chain_of_rolls_stays_exact() {
    // Adding a d2 swaps odd and even half of the time, however often it is done.
    let chain = "total = mod(total + d2, 2)\n".repeat(2000);
    assert_eq!(fractions(&format!("total = 0\n{chain}total")), "0: 1/2, 1: 1/2");
}
