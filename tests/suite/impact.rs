//! `wgr impact`: a figure without each modifier line.

use insta::assert_snapshot;

use crate::support::{RunOutput, TestDir};

const RULES: &str = r#"modifiers bonus(dp: 0..3, led: Bool, wet: Bool) {
  +1 "led"      if led
  -1 "disorder" per dp
  -1 "wet"      if wet
}

modifiers dice(big: Bool) {
  +1 "always"
  *2 "big" if big
}

table steps(n: 1..2) {
  | n | steps |
  | 1 | 3     |
  | 2 | 5     |
}

rule rally(dp: 0..3 = 2, led = yes, wet = no) = d6 + bonus(dp, led, wet) >= 4
rule march(big = yes) = (steps: steps(dice(big)) + d2, tired: big)
"#;

fn run(line: &str) -> RunOutput {
    TestDir::with(&[("rules.wgr", RULES)]).run_line(&format!("impact rules.wgr {line}"))
}

#[test]
fn the_largest_change_comes_first_whatever_its_sign() {
    let found = run("rally --format json").json();
    // A 5 or 6 rallies; a 3 would without the disorder, and only a 6 without the leader.
    assert!((found["figure"].as_f64().unwrap() - 2.0 / 6.0).abs() < 1e-12);
    let expected = [("disorder", 2.0 / 6.0), ("led", -1.0 / 6.0), ("wet", 0.0)];
    assert_eq!(found["lines"].as_array().unwrap().len(), expected.len());
    for (position, (label, change)) in expected.into_iter().enumerate() {
        let line = &found["lines"][position];
        assert_eq!(line["label"], label);
        assert!((line["change"].as_f64().unwrap() - change).abs() < 1e-12, "{line}");
    }
}

#[test]
fn a_total_that_leaves_its_bounds_is_refused_and_not_guessed() {
    let found = run("march --of steps --format json").json();
    assert_eq!(found["lines"][0]["change"], 3.0 - 5.0);
    assert_eq!(found["lines"][1]["label"], "always");
    assert!(found["lines"][1]["error"].is_string(), "{found}");
}

#[test]
fn pages_and_mistakes() {
    let lines = ["rally", "march --of steps", "rally --format csv", "march", "d6"];
    assert_snapshot!(format!("{RULES}\n{}", lines.map(|line| run(line).transcript()).join("\n")));
}
