//! The command as its users meet it: questions, options, formats and exit statuses.

use std::io::Read;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{RunOutput, TestDir, fractions, report, wgr};

const RULES: &str = "\
enum Cover { open, hedge, fort }

const need = 5

table save(cover: Cover) {
  | cover | save |
  | open  | 6    |
  | hedge | 5    |
  | fort  | -    |
}

rule volley(dice: 1..4 = 2) {
  hits = dice d6.count(>= need)
  (hits: hits, any: hits > 0)
}

record Squad {
  figures: 1..12 = 2
  grade: 0..2 = 0
}

const guards = Squad(grade: 2)

rule charge(squad: Squad) = squad.figures d6 + squad.grade

rule saved(cover: Cover, bonus: 0..2 = 0) = d6 + bonus >= save(cover)
";

/// Runs a command line beside `rules.wgr`.
fn run(line: &str) -> RunOutput {
    TestDir::with(&[("rules.wgr", RULES)]).run_line(line)
}

fn transcripts(lines: &[&str]) -> String {
    lines.iter().map(|line| run(line).transcript()).collect::<Vec<_>>().join("\n")
}

fn pluck<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn charts() {
    assert_snapshot!(transcripts(&[
        "odds 2d4",
        "odds rules.wgr volley",
        "odds 2d6 --given 'result >= 10' --fractions",
        "odds 'x = d6; while x > 4 { x = 5 + d2 }; x'",
    ]));
}

#[test]
fn charts_of_very_many_outcomes() {
    assert_snapshot!(transcripts(&["odds d100", "odds 30d6", "odds 4d6.sorted()"]));
}

#[test]
fn long_odds_are_neither_none_nor_all() {
    assert_snapshot!(transcripts(&[
        "odds '6d6 == 36'",
        "odds '100d6 == 600'",
        "odds '100d6 < 600' --given result"
    ]));
}

#[test]
fn matrices() {
    assert_snapshot!(transcripts(&[
        "sweep rules.wgr volley dice=all",
        "sweep rules.wgr volley dice=1..3 need=4..6 --of any --target 60%",
        "sweep rules.wgr charge 'squad=guards,Squad(figures: 4)'",
        "sweep rules.wgr 'charge(guards)' 'guards=Squad(),Squad(grade: 1)'",
        "sweep rules.wgr saved cover=all bonus=0,2 --fractions",
        "sweep 'd6 + a + b + c' a=0,10 b=0,1 c=0,2",
    ]));
}

#[test]
fn spreadsheets_and_markdown() {
    assert_snapshot!(transcripts(&[
        "odds 'd2 / 2' --fractions --format csv",
        "odds d4 --of=-result --of 'result > 2' --format csv",
        "sweep rules.wgr saved cover=hedge,fort bonus=1 --fractions --format csv",
        "roll 2d6 --dice 3,4 --format csv",
        "odds 'd4 <= 1' --format markdown",
        "sweep 'd2 + a * b' a=1,2 b=1,3 --target 4 --format markdown",
    ]));
}

#[test]
fn questions_that_cannot_be_read() {
    assert_snapshot!(transcripts(&[
        "odds",
        "odds 2d6 + 1",
        "odds rules.wgr volley dice = 3",
        "odds rules.wgr volley troop=Old Guard",
        "odds rules volley",
        "odds rules.wgr volley dice=1..3",
        "odds d6 --fractions --trials 10",
        "roll d6 --dice 3 --seed 1",
        "odds d6 --given 'result > 6'",
        "sweep 'd6 + n' n=1..3 --target 60%",
        "sweep '[d6, n]' n=1..3",
        "sweep 'a + b' a=1..2000 b=1..2000",
    ]));
}

#[test]
fn a_failure_shows_its_chance_and_dice_that_reach_it() {
    assert_snapshot!(transcripts(&["odds '6 / (d6 - 1)' --fractions"]));
}

#[test]
fn only_unreadable_options_exit_with_two() {
    let unreadable = ["frob", "odds d6 --frob", "odds d6 -z", "odds d6 --of", "roll d6 --seed x"];
    let malformed = ["odds d6 --trials 0", "odds d6 --format xml", "sweep d6 --target lots"];
    for line in unreadable.into_iter().chain(malformed) {
        assert_eq!(run(line).status, 2, "{line}");
    }
}

#[test]
fn a_script_may_look_like_an_option_or_a_setting() {
    let mean =
        |line: &str| run(&format!("{line} --fractions --format json")).json()["mean"].clone();
    assert_eq!(mean("odds -d6"), -3.5);
    assert_eq!(mean("odds --of -result -d6"), 3.5);
    assert_eq!(mean("odds -x x=3"), -3.0);
    assert_eq!(mean("odds x=d6;x+y y=1"), 4.5);
    assert_eq!(mean("odds rules.wgr x=need;x*2"), 10.0);
    assert_eq!(mean("odds rules.wgr need==5 --of 'if result then 1 else 0'"), 1.0);
}

#[test]
fn several_ofs_are_a_list_in_json() {
    let answer = run("odds d2 --of 'result / 2' --of 'result == 1' --format json").json();
    assert_eq!(pluck(&answer["outcomes"], "value"), [&json!(["1/2", true]), &json!([1, false])]);
}

#[test]
fn a_sample_has_intervals_and_repeats_by_its_seed() {
    let first = run("odds d4 --trials 10,000 --format json").json();
    assert_eq!((&first["method"], &first["trials"]), (&json!("sampled"), &json!(10_000)));
    for outcome in first["outcomes"].as_array().unwrap() {
        let [low, p, high] = ["low", "p", "high"].map(|key| outcome[key].as_f64().unwrap());
        // Twice 1.96 deviations of a chance of a quarter, over this many trials.
        assert!(low < p && p < high && (high - low - 0.017).abs() < 0.001, "{outcome}");
    }
    let again = run(&format!("odds d4 --trials 10000 --seed {} --format json", first["seed"]));
    assert_eq!(again.json(), first);
}

#[test]
fn a_roll_shows_a_seed_and_dice_that_repeat_it() {
    let first = run("roll 5d20.sorted() --format json").json();
    let dice = first["dice"].to_string().replace(['[', ']'], "");
    for option in [format!("--seed {}", first["seed"]), format!("--dice {dice}")] {
        let again = run(&format!("roll 5d20.sorted() {option} --format json")).json();
        assert_eq!(again["value"], first["value"]);
    }
    let text = run(&format!("roll 5d20.sorted() --seed {}", first["seed"])).stdout;
    assert!(text.contains(&format!("--seed {}, or --dice {dice}", first["seed"])), "{text}");
}

#[test]
fn several_rolls_go_on_with_the_same_dice() {
    let together = run("roll 30d20 --seed 3 --format json").json();
    let apart = run("roll d20 --times 30 --seed 3 --format json").json();
    assert_eq!(json!(pluck(&apart["rolls"], "value")), together["dice"]);
}

#[test]
fn a_large_sweep_keeps_its_order_on_any_number_of_threads() {
    let arguments = ["sweep", "d1 * 100 * a + b", "a=0..49", "b=0..99", "--format", "json"];
    for threads in ["1", "5"] {
        let run = RunOutput::capture(
            TestDir::with(&[]).command(&arguments).env("RAYON_NUM_THREADS", threads),
        );
        let answer = run.json();
        let means: Vec<_> =
            pluck(&answer["cells"], "mean").iter().flat_map(|m| m.as_f64()).collect();
        assert_eq!(means, (0..5000).map(f64::from).collect::<Vec<_>>());
    }
}

#[test]
fn a_sweep_fails_only_if_every_cell_does() {
    assert_eq!(run("sweep rules.wgr saved cover=open,fort").status, 0);
    assert_eq!(run("sweep rules.wgr saved cover=fort bonus=all").status, 1);
}

#[test]
fn a_target_marks_the_cells_on_either_side() {
    let answer = run("sweep 'd10 <= n' n=1..9 --target 65% --format json").json();
    assert_eq!(answer["target"]["cells"], json!([5, 6]));
    let answer = run("sweep 'd10 <= n' n=1..9 --target 60% --format json").json();
    assert_eq!(answer["target"]["cells"], json!([5]));
    let line = "sweep 'd10 <= n + (if aimed then 1 else 0)' n=5..7 aimed=no,yes --target 65%";
    assert_eq!(
        run(&format!("{line} --format json")).json()["target"]["cells"],
        json!([1, 2, 3, 4])
    );
}

#[test]
fn check_walks_folders_and_reports_a_shared_file_once() {
    let folder = TestDir::with(&[
        ("a.wgr", "use \"club/shared.wgr\" as shared\nshared.luck()\n"),
        ("club/shared.wgr", "\nrule luck() = d6 + charm\n"),
        (".hidden/skipped.wgr", "("),
    ]);
    let run = folder.run(&["check", "--format", "json"]);
    let found = serde_json::from_str::<Value>(&run.stdout).unwrap()["diagnostics"].take();
    assert_eq!(run.status, 1);
    assert_eq!(pluck(&found, "line"), [2]);
    assert_eq!(pluck(&found, "column"), [20]);
}

#[test]
fn strict_fails_on_warnings() {
    let folder = TestDir::with(&[("a.wgr", "4d6 >= 5\n")]);
    assert_eq!(folder.run(&["check", "a.wgr"]).status, 0);
    assert_eq!(folder.run(&["check", "a.wgr", "--strict"]).status, 1);
}

#[test]
fn a_very_long_line_is_drawn_in_part_at_its_true_column() {
    let drawn = report(&format!("[{}é, {}1]", "1, ".repeat(1000), "1, ".repeat(1000)));
    assert_snapshot!(drawn.split_once("\n\n").unwrap().1);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "modifiers m() {\n  +1 \"\x1b[2J\u{9b}\u{202e}\"\n}\nif m() > n then fail \"\x1b]0;\x07\"\nn";
    let folder = TestDir::with(&[("a.wgr", text)]);
    for question in [["roll", "a.wgr", "m"], ["odds", "a.wgr", "n=0"], ["sweep", "a.wgr", "n=0,1"]]
    {
        for format in ["text", "json", "csv", "markdown", "\x1b[2J\u{9b}"] {
            let run = folder.run(&[&question[..], &["--format", format]].concat());
            let shown = run.stdout + &run.stderr;
            assert!(!shown.is_empty());
            assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{shown:?}");
        }
    }
}

#[test]
fn a_message_stays_text_in_csv_and_markdown() {
    let script = "if n == 1 then fail \"=SUM(A1) <b>[x](y)\"; n";
    let shown = |format| wgr(&["sweep", script, "n=1,2", "--format", format]).stdout;
    assert!(shown("csv").contains(",'=SUM(A1)"));
    assert!(shown("markdown").contains(r"\<b>\[x\](y)"));
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let folder = TestDir::with(&[]);
    let is_coloured = |variables: &[(&str, &str)]| {
        let run =
            RunOutput::capture(folder.command(&["odds", "d6"]).envs(variables.iter().copied()));
        run.stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_work_quietly() {
    let folder = TestDir::with(&[]);
    let mut command =
        folder.command(&["sweep", "d6 + a + b", "a=1..999", "b=1..999", "--format=json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn the_library_answers_as_the_command_does() {
    assert_eq!(fractions("d6 >= 5"), "no: 2/3, yes: 1/3");
    assert_eq!(wgr::Question::new("2d6").odds().unwrap().to_string(), run("odds 2d6").stdout);
    let roll = wgr::Question::new("4d6kh3").roll(7).unwrap();
    assert_eq!(roll.to_string(), run("roll 4d6kh3 --seed 7").stdout);
}

#[test]
fn a_likely_slip_on_the_command_line_is_given_its_repair() {
    for (line, status, repair) in [
        ("2d6", 2, "`wgr roll 2d6`"),
        ("d20+5", 2, "`wgr roll 'd20+5'`"),
        ("impetus", 2, "`wgr list impetus`"),
        ("rol", 2, "'roll'"),
        ("roll 2d6 3d6", 1, "'2d6 + 3d6'"),
        ("roll 2d6 + 3", 1, "in quotes: '2d6 + 3'"),
        ("roll gladiators attack 3", 1, "`name=3`"),
        ("roll 2d6 --dice 7", 1, "`3,4`"),
        ("roll 2d6 --dice 5", 1, "`2,3`"),
        ("roll d6+3d6 --dice 1,18", 1, "`6,6,6`"),
    ] {
        let run = wgr(&line.split(' ').collect::<Vec<_>>());
        assert!(run.status == status && run.stderr.contains(repair), "{}", run.transcript());
    }
}
