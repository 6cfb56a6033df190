//! Output that could mislead: a sweep's summaries, and questions that do not ask what was meant.

use crate::support::{RunOutput, TestDir};

const RULES: &str = "\
const most = 2
const least = 0

record Unit { dp: 0..most = 0 }

const worn = Unit(dp: most)

rule test_of(u: Unit = Unit()) = u.dp + d2 + least

rule hit(u: Unit = Unit(), shots: 1..3 = 1) {
  u.dp += d2
  (u: u, spent: shots)
}
";

fn run(line: &str) -> RunOutput {
    TestDir::with(&[("rules.wgr", RULES)]).run_line(line)
}

#[track_caller]
fn assert_prints(line: &str, expected: &str) {
    let transcript = run(line).transcript();
    let words =
        transcript.split_once('\n').unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains(expected), "no `{expected}` in:\n{transcript}");
}

#[test]
fn a_list_has_no_shades() {
    let line = "sweep 'if d4 <= n then hit else miss' n=1,2";
    assert_prints(line, "25.0%");
    assert!(!run(line).stdout.contains(['░', '▒', '▓', '█']));
}

#[test]
fn a_matrix_says_what_it_is_of() {
    assert_prints("sweep 'd6 > a + b' a=1,2 b=1,2", "chance of d6 > a + b a");
    assert_prints("sweep 'x = d6; x + a + b' a=1,2 b=1,2", "mean of the result a");
    assert_prints("sweep 'if d6 > a + b then hit else miss' a=1,2 b=1,2", "chance of hit a");
    assert_prints("sweep '(won: d6 > a + b)' a=1,2 b=1,2", "chance of won a");
    let given = "sweep 'd4 + a + b' a=0,1 b=0,1 --given 'result > 2'";
    assert_prints(given, "chance that result > 2 a \\ b 0 1 average 0 50.0% 75.0% 62.5%");
    assert_prints(given, "Given `result > 2`");
}

#[test]
fn rows_that_never_reach_the_target_are_named() {
    // The chances run from (a + 1)/10 to (a + 3)/10.
    let line = "sweep 'd10 <= a + n' a=0,1,2,3,4,5 n=1..3 --target 50%";
    assert_prints(line, "Stays below 50% for every n tried: a=0; a=1.");
    assert_prints(line, "Stays above 50% for every n tried: a=5.");
    assert_prints("sweep 'd10 <= n' n=1..3 --target 50%", "Stays below 50% for every n tried.");
    assert_prints(
        "sweep 'd10 <= n + (if x then 5 else 0)' n=1..3 x=no,yes --target 70%",
        "tried: x=no.",
    );
    assert_prints("sweep '(a: d10 <= n, b: d4 <= n)' n=1..3 --target 50%", "every n tried: a.");
}

#[test]
fn the_means_of_a_table_have_the_same_decimals() {
    // The mean is n/1000.
    let rare = "'if d1000 == 1 then n else 0'";
    assert_prints(
        &format!("sweep {rare} n=-40,-9,0,1500"),
        "-40 -0.0400 -9 -0.0090 0 0.0000 1500 1.5000",
    );
    assert_prints(&format!("sweep {rare} n=-40,1500"), "-40 -0.04 1500 1.50");
    let diff = "diff rules.wgr rules.wgr";
    assert_prints(&format!("{diff} {rare} n=9,1500"), "9 0.0090 0.0090 0 1500 1.5000 1.5000 0");
}

#[test]
fn values_that_depend_on_a_swept_constant_are_never_left_out() {
    for (settings, help) in [
        ("most=2,4,3 u.dp=all", "`u.dp=0..4`"),
        ("most=2,4 u.dp=1..most", "`u.dp=1..4`"),
        ("most=2,4 least=0..most", "`least=0..4`"),
        ("most=2,4 'u=worn,Unit()'", "for each value of the constant"),
    ] {
        assert_prints(&format!("sweep rules.wgr test_of {settings}"), help);
    }
    let answer = run("sweep rules.wgr test_of most=2,4 u.dp=0..4 --format json").json();
    assert_eq!(answer["cells"][9]["mean"], 5.5);
}

#[test]
fn a_field_that_hides_an_input_is_warned_of_only_where_both_seem_wanted() {
    assert_prints("odds rules.wgr hit --given 'result.u.dp >= u.dp'", "[field-hides-input]");
    for of in ["u.dp", "result.u.dp", "'result.spent - spent + shots'"] {
        assert_eq!(run(&format!("odds rules.wgr hit --of {of}")).stderr, "");
    }
    let mended = "odds rules.wgr hit most=4 u.dp=1 old_u=u --of 'result.u.dp - old_u.dp'";
    assert_prints(mended, "mean 1.50");
    assert_prints("odds rules.wgr hit old_u=u --of 'result.u.dp - old_u.dp'", "mean 1.50");
}

#[test]
fn a_number_out_of_bounds_is_offered_its_own_bound() {
    assert_prints("odds rules.wgr hit u.dp=2", "`min(2, …)`");
    assert_prints("odds rules.wgr 'hit(Unit(), d2 - 1)'", "`max(1, …)`");
}

#[test]
fn an_equality_that_is_right_to_its_digits_is_offered_a_tilde() {
    let offer = |claim: &str| {
        let folder = TestDir::with(&[("a.wgr", &format!("test \"t\" {{\n  expect {claim}\n}}\n"))]);
        let run = folder.run(&["test", "a.wgr"]);
        assert!(run.stderr.contains("unmet-expectation"), "{}", run.transcript());
        Some(run.stderr.split_once("~ ")?.1.split_once('`')?.0.to_owned())
    };
    assert_eq!(offer("chance(d6 > 4) == 33%").as_deref(), Some("33%"));
    assert_eq!(offer("0.33 == chance(d6 > 4)").as_deref(), Some("0.33"));
    assert_eq!(offer("mean(-2d6kh1) == -4.47").as_deref(), Some("-4.47"));
    assert_eq!(offer("chance(d6 > 4) == 34%"), None);
    assert_eq!(offer("mean(d6) == 4"), None);
}

#[test]
fn a_sweep_and_a_diff_end_with_the_assumed_values() {
    let base =
        "## Assumed: the page is torn.\nconst need = 4\nrule hits(n: 0..2 = 0) = d6 + n >= need";
    let variant = "extends \"a.wgr\"\noverride const need = 5";
    let folder = TestDir::with(&[("a.wgr", base), ("b.wgr", variant)]);
    for words in [&["sweep", "a.wgr", "hits", "n=all"][..], &["diff", "a.wgr", "b.wgr"]] {
        let run = folder.run(words);
        let note = "\n\nRests on assumed values in need: see `wgr show a.wgr`.\n";
        assert!(run.stdout.ends_with(note), "{}", run.transcript());
    }
}
