//! A sweep over constants and cells gives each cell the answer or the error that it has alone.

use crate::support::TestDir;

const RULES: &str = "\
enum Gun {
  | gun    | shots |
  | rifle  | 2     |
  | pistol | 1     |
}
record Unit { size: 1..4 = 2 }
const guards = Unit()
const need = 4
const bonus = 0
const sides = 3
const half = 2
const whole = 2 * half
rule fire(gun: Gun = rifle) = (gun.shots * guards.size) d6.count(>= need) + floor(6 / (bonus + 1))
rule burst() = d(sides)!.sum() > whole
rule plain() = need + bonus
";

#[test]
fn each_cell_is_as_it_is_alone() {
    let dir = TestDir::with(&[("a.wgr", RULES)]);
    let sweeps = [
        ("fire", "need", 3..=6),
        ("fire", "bonus", -2..=1),
        ("fire", "rifle.shots", -1..=2),
        ("fire", "guards.size", 2..=5),
        ("burst", "half", 1..=3),
        ("burst", "sides", 2..=4),
    ];
    for (rule, name, values) in sweeps {
        let setting = format!("{name}={}..{}", values.start(), values.end());
        let sweep = dir.run(&["sweep", "a.wgr", rule, &setting, "--format=json"]).json();
        for (cell, value) in sweep["cells"].as_array().unwrap().iter().zip(values) {
            let alone =
                dir.run(&["odds", "a.wgr", rule, &format!("{name}={value}"), "--format=json"]);
            match cell["error"].as_str() {
                Some(error) => {
                    let shown = format!("{}{}", alone.stdout, alone.stderr);
                    assert!(alone.status != 0 && shown.contains(error), "{name}={value}: {error}");
                }
                None => assert_eq!(cell["outcomes"], alone.json()["outcomes"], "{name}={value}"),
            }
        }
    }
}

#[test]
fn a_constant_is_swept_together_with_an_input() {
    let dir = TestDir::with(&[("a.wgr", RULES)]);
    let sweep =
        dir.run(&["sweep", "a.wgr", "fire", "rifle.shots=2..4", "gun=all", "--format=json"]).json();
    // Each shot is two dice, which hit on half their faces.
    for (cell, shots) in sweep["cells"].as_array().unwrap().iter().zip([2, 1, 3, 1, 4, 1]) {
        assert!((cell["mean"].as_f64().unwrap() - f64::from(shots + 6)).abs() < 1e-9, "{cell}");
    }
}

#[test]
fn only_constants_that_shape_the_rules_have_a_limit_of_their_own() {
    let dir = TestDir::with(&[("a.wgr", RULES)]);
    let sweep =
        dir.run(&["sweep", "a.wgr", "plain", "need=1..72", "bonus=1..72", "--format=json"]).json();
    let means = sweep["cells"].as_array().unwrap().iter().map(|x| x["mean"].as_f64().unwrap());
    assert!(means.eq((1..=72).flat_map(|need| (1..=72).map(move |bonus| f64::from(need + bonus)))));
    let refused = dir.run(&["sweep", "a.wgr", "burst", "half=1..5001"]);
    assert!(refused.stderr.contains("checked one by one"), "{}", refused.stderr);
}

#[test]
fn a_refusal_names_the_values_that_make_the_question_large() {
    let rules = "near = d50000\nfar = d50000\nnear * far * near\n";
    let refused = TestDir::with(&[("a.wgr", rules)]).run(&["odds", "a.wgr", "--fractions"]);
    assert!(refused.stderr.contains("takes at least 50,000 values"), "{}", refused.stderr);
    assert!(refused.stderr.contains("Keep `near`") || refused.stderr.contains("Keep `far`"));
}
