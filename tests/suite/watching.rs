//! `--watch`

use std::fs;

use crate::support::{RunningProcess, TestDir};

fn spawn_watch(folder: &TestDir, line: &str) -> RunningProcess {
    let words: Vec<_> = line.split(' ').chain(["--watch"]).collect();
    RunningProcess::spawn(folder.command(&words))
}

#[test]
fn odds_follow_a_missing_file_a_mistake_and_a_save_by_renaming() {
    let folder = TestDir::with(&[("a.wgr", "use \"b.wgr\" as b\nb.n")]);
    let mut odds = spawn_watch(&folder, "odds a.wgr --format csv");
    odds.wait_for("there is no file `b.wgr`");
    folder.write("b.wgr", "const n = oops");
    odds.wait_for("oops");
    folder.write("draft", "const n = 41");
    fs::rename(folder.path().join("draft"), folder.path().join("b.wgr")).unwrap();
    odds.wait_for("41,1");
}

#[test]
fn a_sweep_follows_a_spreadsheet() {
    let rules = "enum Troop from \"t.csv\"\nrule cost(troop: Troop) = troop.cost";
    let folder = TestDir::with(&[("a.wgr", rules), ("t.csv", "troop,cost\nfoot,3\n")]);
    let mut sweep = spawn_watch(&folder, "sweep a.wgr cost troop=all");
    sweep.wait_for("foot");
    folder.write("t.csv", "troop,cost\nfoot,3\nhorse,7\n");
    sweep.wait_for("horse");
}

#[test]
fn a_diff_follows_the_base() {
    let ours = "extends \"a.wgr\"\noverride const n = 2";
    let folder = TestDir::with(&[("a.wgr", "const n = 1\nrule old() = d6 > n"), ("b.wgr", ours)]);
    let mut diff = spawn_watch(&folder, "diff a.wgr b.wgr");
    diff.wait_for("Watching 2 files");
    folder.write("a.wgr", "const n = 1\nrule renamed() = d6 > n");
    diff.wait_for("renamed");
}

#[test]
fn tests_follow_their_files_and_new_files_in_the_folder() {
    let folder = TestDir::with(&[("a.wgr", "test \"a\" { expect mean(d3) == 20 }")]);
    let mut tests = spawn_watch(&folder, "test");
    tests.wait_for("0 passed, 1 failed");
    folder.write("a.wgr", "test \"a\" { expect mean(d3) == 2 }");
    tests.wait_for("1 passed, 0 failed");
    folder.write("club/b.wgr", "test \"b\" { expect mean(d5) == 3 }");
    tests.wait_for("2 passed, 0 failed");
}

#[test]
fn with_no_file_to_watch_it_answers_once() {
    let run = crate::support::wgr(&["odds", "d2", "--watch"]);
    assert!(run.status == 0 && run.stdout.contains("50.00%"), "{}", run.transcript());
    assert!(run.stderr.contains("nothing to watch"), "{}", run.transcript());
}
