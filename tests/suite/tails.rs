//! What a cut tail may hide: a share of a mean, or a failure.

use wgr::Question;

use crate::support::{RunOutput, TestDir};

const RULES: &str = "\
rule grows(factor: Int = 5, need: Int = 6) {
  x = 1
  while d6 >= need { x = x * factor }
  x
}
rule turns() {
  n = 1
  while d6 == 6 { n += 1 }
  n
}
rule sixes() -> Int = if d6 == 6 then 1 + sixes() else 0
rule doubles() -> Int = if d6 >= 4 then 2 * doubles() else 1
rule deep(n: Int) -> Int = if n == 0 then d2 else 1 + deep(n - 1)
";

fn question(script: &str) -> Question {
    Question::new("").module("a.wgr").file("a.wgr", &format!("{RULES}{script}"))
}

#[track_caller]
fn assert_mean(question: Question, expected: f64) {
    let found = question.odds().unwrap().mean().expect("the mean is known");
    assert!((found - expected).abs() <= 1e-9 * expected, "{found} is not {expected}");
}

fn run(tests: &str, line: &str) -> RunOutput {
    TestDir::with(&[("a.wgr", &format!("{RULES}{tests}"))]).run_line(line)
}

#[test]
fn a_geometric_tail_keeps_its_mean() {
    assert_mean(question("d6!"), 4.2);
    assert_mean(question("a = d6!\na * d6!"), 4.2 * 4.2);
    assert_mean(question("n = 0\nfor _ in 1..3 { n += turns() }\nn"), 3.6);
    assert_mean(question("n = 0\nwhile d6 == 6 { n += turns() }\nn"), 0.2 * 1.2);
    assert_mean(question("sixes()"), 0.2);
    assert_mean(question("d6!").given("result > 198"), 198.0 + 4.2);
}

#[test]
fn a_tail_is_followed_until_it_cannot_move_the_mean() {
    // The sum of 5/6 * (2/6)^n.
    assert_mean(question("grows(2)"), 1.25);
    // After 22 sixes, any face passes 132.
    let vast = "if d6! > 132 then 1000000000000000000 else 0";
    assert_mean(question(vast), 1e18 / 6_f64.powi(22));
}

#[test]
fn a_mean_that_the_cut_could_move_is_not_given() {
    let squares = "x = 2\nwhile d1000 == 1 { x = x * x }\nx";
    for script in ["grows(5)", "grows(2, 4)", "doubles()", squares] {
        assert_eq!(question(script).odds().unwrap().mean(), None, "{script}");
    }
}

#[test]
fn every_command_says_that_such_a_mean_is_not_known() {
    let chart = run("(a: grows(), b: d2)", "odds a.wgr").stdout;
    assert!(chart.contains("mean not known") && chart.contains("mean 1.50"), "{chart}");
    assert!(run("", "odds a.wgr grows --format json").json().get("mean").is_none());
    let sweep = run("", "sweep a.wgr grows factor=2,5").stdout;
    assert!(sweep.contains("1.25") && sweep.contains("not known"), "{sweep}");
    let impact = run("", "impact a.wgr grows").transcript();
    assert!(impact.contains("the mean is not known"), "{impact}");
    let test = run("test \"it\" { expect mean(grows()) < 4.99 }", "test");
    assert!(test.status != 0 && test.transcript().contains("the mean is not known"));
    let close = run("test \"it\" { expect mean(d6!) ~ 4.20000000 }", "test");
    assert_eq!(close.status, 0, "{}", close.transcript());

    let other = RULES.replace("factor: Int = 5", "factor: Int = 2");
    let folder = TestDir::with(&[("a.wgr", RULES), ("b.wgr", &other)]);
    let diff = folder.run_line("diff a.wgr b.wgr 'grows()'").transcript();
    assert!(diff.contains("mean not known"), "{diff}");
}

#[test]
fn a_failure_far_down_a_tail_is_found() {
    for (script, message) in [
        // 33 sixes and then a 3 or more.
        ("if d6! > 200 then fail \"too far\"\n1", "1 in 7.2e25"),
        ("if d6! > 9000 then fail \"too far\"\n1", "too far"),
        ("if turns() > 100 then fail \"too long\"\n1", "too long"),
        ("if sixes() > 50 then fail \"too deep\"\n1", "too deep"),
        ("floor(10 / (d6! - 301)) > 0", "divides by zero"),
        ("rule f(x: 1..500) = x > 3\nf(d6!)", "must be within"),
    ] {
        let error = question(script).odds().expect_err(script).to_string();
        assert!(error.contains(message), "{error}");
    }
    // An exploded d6 is never a multiple of 6.
    assert_mean(question("x = d6!\nif mod(x, 6) == 0 then fail \"never\"\nx"), 4.2);
}

#[test]
fn a_sweep_is_the_same_on_any_number_of_threads() {
    let folder = TestDir::with(&[("a.wgr", RULES)]);
    let [one, two] = ["1", "2"].map(|threads| {
        let mut command = folder.command(&["sweep", "a.wgr", "deep", "n=1500,2300"]);
        RunOutput::capture(command.env("RAYON_NUM_THREADS", threads)).transcript()
    });
    assert_eq!(one, two);
    assert!(one.contains("1501.5") && one.contains("2,000 rules calling one another"), "{one}");
}
