//! Slips whose message must point the right way, and output that must not suggest what is false.

use crate::fixes::Attempt;
use crate::house_rules::GAME;
use crate::support::{TestDir, fractions, wgr};

const UPHILL: &str = "amend Unit { uphill = no }\n";

/// The only diagnostic, as it is drawn. Its fixes must work.
#[track_caller]
fn only(attempt: &Attempt) -> String {
    let found: Vec<_> = attempt.diagnostics().iter().map(ToString::to_string).collect();
    assert_eq!(found.len(), 1, "{attempt:?}\n{}", found.join("\n"));
    attempt.assert_helps_work();
    found.concat()
}

#[track_caller]
fn assert_says(attempt: Attempt, expected: &[&str]) {
    let shown = only(&attempt);
    assert!(expected.iter().all(|text| shown.contains(text)), "{expected:?}\n{shown}");
}

fn strength(before: &str, line: &str) -> Attempt {
    Attempt::house_rule(&format!("{before}amend strength {{\n  {line}\n}}"))
}

#[test]
fn roll20s_spellings_work_or_draw_the_one_in_the_manual() {
    let page = include_str!("../../docs/coming-from.md").split_once("## Roll20").unwrap().1;
    let rows: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")).collect();
    assert!(rows.len() > 8);
    for (theirs, ours) in rows.iter().map(|row| row.split_once("` | ").unwrap()) {
        // `3d6!` has the same total in both.
        for source in theirs.split("`, `").filter(|&x| !["4dF", "8d6ro1", "3d6!"].contains(&x)) {
            let fixes = Attempt::rules(source).apply_fixes();
            assert!(
                fixes.iter().any(|fix| ours.contains(&format!("`{fix}`"))),
                "{source}: {fixes:?}"
            );
        }
    }
}

#[test]
fn a_roll20_count_is_warned_of_however_few_the_dice() {
    assert_eq!(Attempt::rules("3d6>3").apply_fixes(), ["3d6.count(3+)", "3d6.sum() > 3"]);
    assert_eq!(Attempt::rules("1d20>10").apply_fixes()[0], "1d20.count(10+)");
    assert_eq!(fractions("3d6>3"), "no: 1/216, yes: 215/216");
    for total in ["3d6 > 3", "2d6>7", "3d6>=4", "d6>3"] {
        assert!(Attempt::rules(total).diagnostics().is_empty(), "{total}");
    }
}

#[test]
fn picking_from_a_group_keeps_its_meaning() {
    let cases = [
        ("{d1, d1 + 1, 3d1 + 1}kh2", "6: 1"),
        ("{d1, d1 + 1, 3d1 + 1}kl2", "3: 1"),
        ("{d1, d1 + 1, 3d1 + 1}dh2", "1: 1"),
        ("x = 1\n{d1, d1 + x}dl1", "2: 1"),
        ("{d1, d1 + 1, 3d1}>2", "2: 1"),
        ("([1, 5] + [4, 2]).highest(2)", "9: 1"),
        ("([1, 5] + [4, 2]).lowest(1 + 2)", "7: 1"),
    ];
    for (source, odds) in cases {
        assert_eq!(fractions(&Attempt::rules(source).apply_fixes()[0]), odds, "{source}");
    }
    assert_says(
        Attempt::rules("(2d6.sorted() + 3d8.sorted()).highest(2)"),
        &["[(2d6.sorted() + 3d8.sorted())."],
    );
}

#[test]
fn types_of_one_name_are_told_apart() {
    let game =
        "enum Result { won, lost }\nrule clash() = won\nrule score(result: Result) = result == won";
    for line in [
        "if d6 > 3 then old.clash() else new.clash()",
        "old.clash() == new.clash()",
        "old.score(new.clash())",
        "x = [old.clash()]\nx = [new.clash()]\nx",
    ] {
        let both = format!("use \"a.wgr\" as old\nuse \"b.wgr\" as new\n{line}");
        let files = [("a.wgr", game), ("b.wgr", game), ("c.wgr", &both)];
        assert_says(Attempt::new(&files, &["check", "c.wgr"]), &["old.Result", "new.Result"]);
    }
}

#[test]
fn a_field_is_given_its_owner() {
    for condition in ["uphill", "attacker.uphill", "fort.uphill", "cover.uphill"] {
        assert_says(
            strength(UPHILL, &format!("add +1 \"hill\" if {condition}")),
            &["Write `us.uphill`."],
        );
    }
    assert_says(strength("", "add +1 \"horse\" if mounted"), &["Write `us.troop.mounted`."]);
}

#[test]
fn a_missing_field_can_be_added() {
    for condition in ["us.uphill", "uphill", "attacker.uphill", "fort.uphill"] {
        let attempt = strength("", &format!("add +1 \"hill\" if {condition}"));
        assert_eq!(attempt.apply_fixes().len(), 1, "{condition}");
        assert_says(attempt, &["`amend Unit { uphill = no }`"]);
    }
    let rule = "\nrule high(unit: Unit) = not unit.uphill";
    for (record, mended) in [
        ("{ dp = 0 }", "{ dp = 0, uphill = no }"),
        ("{\n  dp = 0 ## Doc.\n}", "{\n  dp = 0 ## Doc.\n  uphill = no\n}"),
    ] {
        let fixes = Attempt::rules(&format!("record Unit {record}{rule}")).apply_fixes();
        assert_eq!(fixes, [format!("record Unit {mended}{rule}")]);
    }
}

#[test]
fn slips_in_a_house_rule_are_named() {
    let lines = "{\n  add +2 \"x\"\n}";
    assert_says(
        Attempt::house_rule(&format!("amend modifiers strength {lines}")),
        &["to `strength`"],
    );
    let spaced = format!("extends impetus\namend Combat Dice {lines}");
    assert_says(Attempt::rules(&spaced), &["Write `combat_dice`."]);
    for (line, verb) in
        [("ad +2 \"x\"", "`add`"), ("Add +2 \"x\"", "`add`"), ("dorp \"grade\"", "`drop`")]
    {
        assert_says(strength("", line), &[verb]);
    }
    for sentence in [
        "Units uphill get +2 dice.",
        "A unit that is uphill rolls 2 more dice",
        "Cavalry in woods get -1, and may not charge",
    ] {
        assert_says(Attempt::house_rule(sentence), &["as in `amend"]);
        assert_says(strength("", sentence), &["as in `amend"]);
    }
}

#[test]
fn one_missing_brace_draws_one_error() {
    let changes = "amend Unit { uphill = no }\namend Cover {\n  wood\n}\n\
        amend needed {\n  | troop \\ cover | wood |\n  | _ | 6+ |\n}\n\
        amend strength {\n  add +1 \"hill\" if us.uphill\n  add +1 \"wood\" if cover == wood\n}\n\
        override rule halved(figures: Int) {\n  if figures > 9 {\n    return 5\n  } else {\n    return 1\n  }\n}\n\
        test \"high\" {\n  expect Unit(uphill: yes).uphill\n}\n";
    assert!(Attempt::house_rule(changes).diagnostics().is_empty());
    only(&Attempt::house_rule("amend strength\nadd +2 \"x\"\n}"));
    for (at, _) in changes.match_indices(['{', '}']) {
        only(&Attempt::house_rule(&format!("{}{}", &changes[..at], &changes[at + 1..])));
    }
}

#[test]
fn a_figure_is_pointed_to_the_results_field() {
    let melee = |option, text| Attempt::new(&[], &["odds", "impetus", "melee", option, text]);
    assert_says(melee("--of", "Loser"), &["no die touches this", "write `loser`"]);
    assert_says(melee("--of", "Attacker losses"), &["write `attacker_losses`"]);
    assert_says(
        melee("--of", "attacker.losses > 0"),
        &["no die touches this", "`attacker_losses`"],
    );
    assert_says(melee("--given", "attacker.losses == 0"), &["no die touches this"]);
    for figure in ["attacker.losses + attacker_losses", "d6", "result"] {
        assert!(melee("--of", figure).diagnostics().is_empty(), "{figure}");
    }
}

#[test]
fn a_failed_expectation_shows_a_percentage() {
    let test = "test \"t\" {\n  expect chance(200d6.count(6) >= 1) < 99%\n}\n\
                test \"u\" {\n  expect chance(100d6.count(4+) > 50) > 99%\n}";
    let run = TestDir::with(&[("a.wgr", test)]).run(&["test", "a.wgr"]).transcript();
    // (5/6)^200, and half of what is left by exactly 50 heads in 100, which is 7.9589%.
    assert!(run.contains("about 100% less 1.458e-14%") && run.contains("about 46.0205%"), "{run}");
}

#[test]
fn a_diff_counts_an_assumed_value_once() {
    let club = "extends \"game.wgr\"\noverride const bonus = 1";
    let folder = TestDir::with(&[("game.wgr", GAME), ("club.wgr", club)]);
    let run = folder.run(&["diff", "game.wgr", "club.wgr"]).transcript();
    assert!(run.contains("Rests on assumed values in strength: see"), "{run}");
}

#[test]
fn neither_side_is_at_least_the_other() {
    let odds = |of| wgr(&["odds", "impetus", "melee", "--of", of]).stdout;
    assert!(odds("loser").contains("defender") && !odds("loser").contains("at least"));
    assert!(odds("attacker_losses").contains("at least"));
}

#[test]
fn exit_statuses_are_as_the_manual_says() {
    let status = |line| TestDir::with(&[]).run_line(line).status;
    let refused =
        ["odds d6 --fractions --trials 1000", "sheet impetus -o x.pdf", "roll d6 --dice x"];
    assert_eq!(refused.map(status), [1; 3]);
    assert_eq!(["odds d6 --seed x", "odds d6 --sed 1", "show"].map(status), [2; 3]);
}
