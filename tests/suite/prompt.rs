//! `wgr repl`, driven through a pipe.

use crate::support::{RunOutput, RunningProcess, TestDir};

const RULES: &str = "\
enum Cover { open, hedge }
record Unit { figures: 1..12 = 6, cover: Cover = open }
const need = 5
rule hits(unit: Unit) = (unit.figures) d6.count(>= need)
";

fn run_repl(entries: &str) -> RunOutput {
    let folder = TestDir::with(&[("rules.wgr", RULES), ("typed", entries)]);
    let input = std::fs::File::open(folder.path().join("typed")).unwrap();
    let run = RunOutput::capture(folder.command(&["repl", "rules.wgr"]).stdin(input));
    assert_eq!(run.status, 0, "{}", run.transcript());
    run
}

/// Also asserts that no entry produces a diagnostic.
#[track_caller]
fn last_result(entries: &str) -> String {
    let run = run_repl(entries);
    assert_eq!(run.stderr, "");
    run.stdout.lines().last().unwrap().into()
}

#[test]
fn a_sweep_picks_its_cells() {
    let run =
        run_repl(":sweep hits --where unit.figures * 2 < 19 unit.figures=all --best 1 --of result");
    assert!(run.stdout.contains("The best of 9 cells") && run.stdout.contains("3.00"), "{run:?}");
}

#[test]
fn a_name_holds_what_was_rolled() {
    let again = "x == y and y == z";
    assert_eq!(last_result(&format!("x = d1000000\ny = x\nz = x\n{again}")), "yes");
    assert_eq!(
        last_result("p = 50d1000\nlow = p.lowest()\np.sorted()[1] == low and p.len() == 50"),
        "yes"
    );
    assert_eq!(
        last_result("u = Unit(figures: d12)\nn = u.figures\nu.cover = hedge\nu.figures - n"),
        "0"
    );
    assert_eq!(last_result("w = 9d{open, hedge}\nw.count(open) + w.count(hedge)"), "9");
}

#[test]
fn a_name_can_be_changed_in_every_way_and_to_any_kind() {
    assert_eq!(
        last_result("x = 3d1\nx += 2\nfor n in 1..3 { x += n }\nif x > 0 then x -= 1\nx"),
        "10"
    );
    assert_eq!(last_result("x = 3\nx = hedge\nx"), "hedge");
    assert_eq!(last_result("hits = 3\nhits"), "3");
}

#[test]
fn held_words_and_records_outlast_new_items_and_other_modules() {
    let entries = "u = Unit(cover: hedge)\nc = impetus.celts\nenum Arm { foot, horse }\n\
                   rule safe(u: Unit) = u.cover == hedge\ngladiators.attack()\n\
                   safe(u) and c == impetus.celts";
    assert_eq!(last_result(entries), "yes");
}

#[test]
fn items_persist_over_several_lines_and_can_be_replaced_or_amended() {
    assert_eq!(last_result("rule twice(n: Int) {\n\n  n +\n  n\n}\ntwice(4)"), "8");
    assert_eq!(last_result("rule f() = 1\nrule g() = f() + 1\nrule f() = 5; g()"), "6");
    assert_eq!(last_result("override const need = 1\nhits(Unit())"), "6");
    assert_eq!(last_result("amend Unit { figures: 1..12 = 9 }\nUnit().figures"), "9");
    assert_eq!(last_result("x = 4+\nx"), "4");
}

#[test]
fn odds_take_a_held_name_as_settled() {
    let run = run_repl("x = d1000\n:odds x + d4 > x + 1");
    assert!(run.stdout.contains("75.00%"), "{}", run.transcript());
}

#[test]
fn a_seed_gives_the_dice_of_wgr_roll() {
    let rolled = crate::support::wgr(&["roll", "9d1000", "--seed", "7", "--format", "json"]).json();
    assert_eq!(last_result("d6\n:seed 7\n9d1000"), rolled["value"].to_string());
    assert_eq!(last_result(":seed 7\n:seed\n:quit\nd6"), "seed 7");
}

#[test]
fn a_mistake_changes_nothing_and_does_not_end_it() {
    let mistakes = [
        ("x = 1 )", "`)`"),
        ("x = nosuch", "nosuch"),
        ("x = 1; x = 1 / (d1 - 1)", "zero"),
        ("rule f() = nosuch", "nosuch"),
        ("x = (1\n\n", "`(`"),
        (":load gone.wgr", "there is no file `gone.wgr`"),
        (":seed many", "a seed is a whole number"),
        (":roll d6", "there is no command `:roll`"),
        (":odds x = d6", "gives no value"),
        ("extends impetus", "`:load`"),
        ("u = Unit()\namend Unit { dp = 0 }\nu", "`Unit` has changed since `u` was set"),
    ];
    for (mistake, said) in mistakes {
        let run = run_repl(&format!("x = 7\nrule f() = 1\n{mistake}\nx + f() + need"));
        assert!(
            run.stderr.contains(said) && run.stdout.ends_with("\n13\n"),
            "{}",
            run.transcript()
        );
    }
}

#[test]
fn reloading_reads_the_files_again_and_keeps_the_names() {
    let folder = TestDir::with(&[("a.wgr", "const n = ")]);
    let mut prompt = RunningProcess::spawn(folder.command(&["repl", "a.wgr"]));
    prompt.wait_for("something is missing");
    folder.write("a.wgr", "const n = 100");
    prompt.send_line(":reload\nx = 11\nrule f() = 1000\nn + x + f()");
    prompt.wait_for("1111");
    folder.write("a.wgr", "const n = 200\nrule f() = 2000");
    prompt.send_line("n + x\n:reload\nn + x + f()");
    prompt.wait_for("111");
    prompt.wait_for("Dropped what no longer fits the rules: rule f() = 1000");
    prompt.wait_for("2211");
}

#[test]
fn a_command_needs_no_colon_unless_its_word_is_a_name() {
    assert_eq!(last_result("7\nquit\n8"), "7");
    assert_eq!(last_result("odds 2d6"), "mean 7.00, sd 2.42, median 7");
    assert!(run_repl("help").stdout.contains(":sweep"));
    assert_eq!(last_result("seed = 3\nseed + 1"), "4");
    assert_eq!(last_result("rule help() = 5\nhelp"), "5");
}

#[test]
fn settings_and_sweeps_see_the_typed_items() {
    let sure = "override const need = 1\n";
    assert_eq!(last_result(&format!("{sure}hits unit.figures=2 * 2")), "4");
    assert_eq!(
        last_result(":odds hits unit.figures=3 --of result * 2"),
        "mean 2.00, sd 1.63, median 2"
    );
    assert_eq!(
        last_result(":odds d6 --given result > 2 --given result < 6").matches("50.00%").count(),
        1
    );
    let row = last_result(&format!("{sure}:sweep hits unit.figures=2..3"));
    assert!(row.split_whitespace().take(2).eq(["3", "3.00"]), "{row}");
}

#[test]
fn the_rules_can_be_listed_and_shown() {
    assert_eq!(last_result(":show need"), "const need = 5");
    assert!(run_repl("rule mine() = 1\n:list").stdout.contains("\n  mine\n"));
}

#[test]
fn hints_are_worded_for_the_prompt() {
    for (entries, said) in [
        ("nosuch", "`nosuch = 1`. `:help`"),
        ("x = 3\nrule f() = x", "`const x = 3`"),
        ("expect 1 == 1", "Tests go in a `.wgr` file"),
    ] {
        let run = run_repl(entries);
        assert!(run.stderr.contains(said), "{}", run.transcript());
    }
}

#[test]
fn a_sweep_in_which_every_cell_fails_says_so() {
    let run = run_repl(":sweep d6 / (n - n) n=1..2\n");
    assert!(run.stderr.contains("zero"), "{}", run.transcript());
}
