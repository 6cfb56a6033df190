//! `wgr test`: what a test may say, what a failure shows, and the `.snap` file.

use std::fs;

use crate::support::{TestDir, report};

const RULES: &str = "\
enum Suit { hearts, spades }
enum Organ { hearts }
record Card { rank: 1..3 = 1 }
rule attack(press: 0..3 = 0) = 2d6 + press > 2d6
";
const TWO_SNAPSHOTS: &str = "\
test \"a coin\" { snapshot d2 }
test \"a die\" { snapshot d3 }
";

/// The tests, then what running them prints.
fn run_tests(tests: &str) -> String {
    let run = TestDir::with(&[("t.wgr", &format!("{RULES}{tests}"))]).run(&["test"]);
    format!("{}\n\n{}", tests.trim(), run.transcript())
}

#[track_caller]
fn assert_prints(lines: &str, ending: &str) {
    let printed = run_tests(&format!("test \"it\" {{\n{lines}\n}}"));
    assert!(printed.contains(ending), "{printed}");
}

#[track_caller]
fn assert_passes(lines: &str) {
    assert_prints(lines, "\n1 passed, 0 failed");
}

/// A folder whose snapshots have been accepted.
fn with_accepted_snapshots(tests: &str) -> TestDir {
    let folder = TestDir::with(&[("t.wgr", tests)]);
    assert_eq!(folder.run(&["test", "--update"]).status, 0);
    folder
}

fn stored_snapshots(folder: &TestDir) -> String {
    fs::read_to_string(folder.path().join("t.snap")).unwrap()
}

#[test]
fn dice_may_be_faces_lists_words_and_records() {
    assert_passes(
        "ones = [1, 1]
        dice [3, 4], [5, 1], ones
        dice hearts, Card(rank: 2), -1
        expect attack() and 2d6 == 2
        expect draw(Suit) == hearts and draw([Card(), Card(rank: 2)]).rank == 2
        expect dF == -1",
    );
}

#[test]
fn odds_read_earlier_names_and_take_no_loaded_dice() {
    assert_passes(
        "dice [1, 2, 6], 4
        rolled = 3d6
        expect chance(rolled.highest() + d6 > 11) == 1/6
        for n in 1..3 { expect mean(n d6) == n * 3.5 }
        expect [chance(d6 == face) for face in 1..6].sum() == 1
        expect d6 == 4",
    );
}

#[test]
fn fractions_may_pass_64_bits() {
    let all_sixes = "chance(30d6.count(6) == 30)";
    let sixths = ["1/6"; 30].join(" * ");
    assert_passes(&format!(
        "expect {all_sixes} == {sixths}
        expect 1 - {all_sixes} < 1 and {all_sixes} in 0..1
        expect max({all_sixes}, 0) / {all_sixes} == 1"
    ));
    assert_prints(&format!("expect {all_sixes} == 0"), "1/221073919720733357899776");
}

#[test]
fn about_rounds_to_the_digits_written_and_halves_go_up() {
    assert_passes(
        "expect chance(attack(1)) ~ 55.6%
        expect mean(d6!) ~ 4.200000
        expect chance(d8 == 1) ~ 0.13
        expect chance(d8! == 1) ~ 13%
        expect mean(-d6) ~ -3",
    );
    assert_prints("expect chance(d3 == 1) ~ 0.330", "0.333, not 0.330");
}

#[test]
fn an_inequality_with_a_cut_tail_is_not_swayed_by_drift() {
    assert_passes("expect mean(d6!) >= 4.2 and mean(d6!) <= 4.2 and chance(d6! > 90) > 0");
    assert_prints("expect mean(d6!) < 4.2", "0 passed");
    assert_prints("expect mean(d6!) > 4.2", "0 passed");
    assert_prints("expect mean(d6!) == 4.2", "[endless-tail]");
}

#[test]
fn only_the_rules_own_failures_meet_fails() {
    assert_passes("expect fails attack(9)\nexpect fails chance(attack(d6))");
    assert_prints("expect fails attack()", "[too-few-dice]");
    assert_prints("expect fails mean(d6!) == 4", "[endless-tail]");
}

#[test]
fn failures_show_values() {
    insta::assert_snapshot!(run_tests(
        "test \"values\" {
  expect chance(attack(1)) == 1/2
  expect 1 < 2 and Card() == Card(rank: 2)
  for n in 1..3 { expect mean(n d6) < 5 }
  expect fails 1 + 1
}
test \"dice left\" {
  dice 1, 2
  expect d6 == 1
}
test \"nothing checked\" { for _ in 1..0 { expect yes } }"
    ));
}

#[test]
fn check_finds_mistakes_in_tests() {
    insta::assert_snapshot!(report(
        "
test \"odds\" {
  hit = chance(d6 > 3)
  expect chanse(d6 > 3) == hit
  expect 2d6
  dice 1, d6
}
test \"odds\" { snapshot d6 }"
    ));
}

#[test]
fn a_question_does_not_check_tests() {
    let folder = TestDir::with(&[("t.wgr", "test \"it\" { expect unknown }\nd6")]);
    assert_eq!(folder.run(&["odds", "t.wgr"]).status, 0);
    assert!(folder.run(&["test"]).stdout.ends_with("0 passed, 1 failed\n"));
}

#[test]
fn the_snapshot_format_is_fixed() {
    let folder = with_accepted_snapshots(
        "rule stuck() {
          if d4 == 1 { while yes { } }
          no
        }
        test \"halves\" { snapshot 9d2  ==  9 }
        test \"a \\\"tail\\\"\" {
          snapshot min(2, floor(d1000! / 1000)) + floor(d1000! / 4000)
          snapshot stuck()
        }",
    );
    let expected = r#"wgr snapshots, format 1

test "halves"
  snapshot 9d2 == 9
     99.804688%  no
      0.195313%  yes

test "a \"tail\""
  snapshot min(2, floor(d1000! / 1000)) + floor(d1000! / 4000)
     99.900000%  0
      0.099900%  1
      0.000100%  2
            ...  and rarer outcomes
  snapshot stuck()
     75.000000%  no
     25.000000%  never ends
"#;
    assert_eq!(stored_snapshots(&folder), expected);
}

#[test]
fn new_changed_and_stale_snapshots_fail_with_a_diff_and_write_nothing() {
    let folder = with_accepted_snapshots(TWO_SNAPSHOTS);
    let before = stored_snapshots(&folder);
    let tests = "test \"a coin\" { snapshot d{1, 2, 2} }\ntest \"a new die\" { snapshot d1 }\n";
    folder.write("t.wgr", tests);
    insta::assert_snapshot!(format!("{before}\n{tests}\n{}", folder.run(&["test"]).transcript()));
    assert_eq!(stored_snapshots(&folder), before);
}

#[test]
fn line_ends_and_spacing_change_no_snapshot() {
    let folder = with_accepted_snapshots("test \"it\" { snapshot d2+1 }");
    folder.write("t.snap", stored_snapshots(&folder).replace('\n', "\r\n"));
    folder.write("t.wgr", "test \"it\" {\r\n  snapshot d2 + 1\r\n}\r\n");
    assert_eq!(folder.run(&["test"]).status, 0);
}

#[test]
fn updating_keeps_what_a_failing_test_or_a_broken_file_had() {
    let folder = with_accepted_snapshots(TWO_SNAPSHOTS);
    let before = stored_snapshots(&folder);
    for coin in ["expect no; snapshot d4", "fail \"stop\"", "snapshot unknown"] {
        folder.write("t.wgr", TWO_SNAPSHOTS.replace("snapshot d2", coin));
        assert_eq!(folder.run(&["test", "--update"]).status, 1);
        assert_eq!(stored_snapshots(&folder), before);
    }
    folder.write("t.wgr", "test \"a coin\" { expect yes }");
    assert_eq!(folder.run(&["test", "--update"]).status, 0);
    assert!(!folder.path().join("t.snap").exists());
}

#[test]
fn a_later_format_or_a_strange_file_is_refused_and_left_alone() {
    for (text, why) in [("wgr snapshots, format 2\n", "in format 2"), ("notes\n", "not a file of")]
    {
        let folder = TestDir::with(&[("t.wgr", TWO_SNAPSHOTS), ("t.snap", text)]);
        for arguments in [&["test"][..], &["test", "--update"]] {
            let run = folder.run(arguments);
            assert!(run.status == 1 && run.stderr.contains(why), "{}", run.transcript());
            assert!(run.stdout.contains("0 passed"), "{}", run.transcript());
        }
        assert_eq!(stored_snapshots(&folder), text);
    }
}
