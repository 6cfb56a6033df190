//! Files as editors and spreadsheets save them, and text as it is pasted from rulebooks.

use std::process::Stdio;

use insta::assert_snapshot;
use wgr::Question;

use crate::support::{TestDir, fractions, fractions_of, report, wgr};

const TROOPS: &str = "enum Troop from \"rows.csv\"";
const BANDS: &str = "ladder R(x: Int) {\n| x | r |\n| ..1 | échec |\n| 2..3 | recul |\n\
    | 4+ | victoire |\n} # the end\nR(d6 - 2)\n";

/// The one value of `script`, in rules that take rows from `csv`.
#[track_caller]
fn value(rules: &str, csv: &str, script: &str) -> String {
    let question = Question::new(script).module("a.wgr").file("a.wgr", rules).file("rows.csv", csv);
    let odds = fractions_of(&question);
    odds.strip_suffix(": 1").unwrap_or(&odds).into()
}

fn reading(cells: &str) -> String {
    format!("{TROOPS}\n{cells}")
}

fn csv_report(rules: &str, csv: &str) -> String {
    let run = TestDir::with(&[("a.wgr", rules), ("rows.csv", csv)]).run(&["check", "a.wgr"]);
    format!("{}\n\n{}", csv.trim_end(), run.transcript())
}

#[test]
fn a_rule_file_means_the_same_however_it_is_saved() {
    let utf16 = format!("\u{feff}{BANDS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files = vec![utf16, BANDS.chars().map(|letter| letter as u8).collect()];
    let changes = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\u{2028}"),
        ("2)\n", "2)\r\n\x1a"),
        (" ", "\u{a0}"),
        (" ", "\t"),
        ("é", "e\u{301}"),
        ("-", "−"),
        ("2..3", "2-3"),
        ("2..3", "2 – 3"),
        ("2..3", "3 to 2"),
        ("..1", "1 or less"),
        ("4+", "4 or more"),
        ("4+", "≥ 4"),
    ];
    files.extend(changes.map(|(plain, saved)| BANDS.replace(plain, saved).into_bytes()));
    let folder = TestDir::with(&[]);
    for bytes in files {
        folder.write("a.wgr", &bytes);
        let odds = folder.run(&["odds", "a.wgr", "--fractions", "--format", "json"]).json();
        let outcomes = odds["outcomes"].as_array().unwrap().iter();
        let shown: Vec<_> = outcomes.map(|x| format!("{} {}", x["value"], x["fraction"])).collect();
        assert_eq!(shown, [r#""échec" "1/2""#, r#""recul" "1/3""#, r#""victoire" "1/6""#]);
    }
}

#[test]
fn a_dash_in_a_key_is_a_range_unless_it_could_be_something_else() {
    let table = |key| format!("table t(x: Int) {{\n| x | hit |\n| {key} | yes |\n| _ | no |\n}}\n");
    for (key, chance) in
        [("1-3", "3/20"), ("01–05, 9", "3/10"), ("-4--2", "3/20"), ("-1–1", "3/20")]
    {
        assert!(fractions(&format!("{}t(d20 - 10)", table(key))).ends_with(chance), "{key}");
    }
    for key in ["3-1", "1-1", "-2-4", "1.5-3"] {
        assert!(report(&table(key)).contains("[unclear-dash]"), "{key}");
    }
}

#[test]
fn settings_take_pasted_text() {
    let sweep = wgr(&["sweep", "2 × n", "n=1–2, −3 to −4", "--format", "json"]).json();
    let means =
        sweep["cells"].as_array().unwrap().iter().map(|cell| cell["mean"].as_f64().unwrap());
    assert_eq!(means.collect::<Vec<_>>(), [2.0, 4.0, -8.0, -6.0]);
    assert!(wgr(&["odds", "d6 + n", "n=3-1"]).stderr.contains("`1..3`; for odds, `3:1`"));
}

#[test]
fn a_troop_list_means_the_same_however_it_is_exported() {
    let exports = [
        "troop,vs_foot,mounted,speed\nmen_at_arms,5,no,1.5\nlight_horse,-2,yes,1200",
        "My army, 1415;;;\r\n;;;\r\nTroop;Vs Foot;Mounted;Speed\r\n\
            Men-at-Arms;+5;No;1,5\r\n;;;\r\nLight Horse;−2;Yes;1.200\r\n",
        "\tTROOP\tVS. FOOT\tMOUNTED?\tSPEED\t\n\tMEN AT ARMS\t5.00\tFALSE\t150%\t\n\
            \tLIGHT\u{a0}HORSE\t-2\tTRUE\t1 200\t\n",
        "Army:,English\n\n\"Troop\",\"Vs\nFoot\",\"Mounted\",\"Speed\"\n\
            \"Men at Arms\",\"5\",\"no\",\"1,5\"\n\"Light (Horse)\",'-2,\"yes\",\"1.2E+03\"\n",
        "sep=;\n#;vs_foot;troop;mounted;speed;# Notes\n1;5;men_at_arms;no;3/2;\"slow; \"\"hard\"\"\"\n\
            # Cavalry\n#;vs_foot;troop;mounted;speed;# Notes\n2;-2;light_horse;yes;1200;\n",
        "troop,\tvs_foot,\tmounted,\tspeed\nmen_at_arms,\t5,\tno,\t1.500\nlight_horse,\t-2,\tyes,\t1200\n",
    ];
    let script = "[(t: t, v: t.vs_foot, m: t.mounted, s: t.speed) for t in Troop]";
    for csv in exports {
        assert_eq!(
            value(TROOPS, csv, script),
            "[(t: men_at_arms, v: 5, m: no, s: 3/2), (t: light_horse, v: -2, m: yes, s: 1200)]",
            "{csv}"
        );
    }
    assert_eq!(
        value(TROOPS, "My army\n\nTroops\nPike\nShot", "[t for t in Troop]"),
        "[pike, shot]"
    );
}

#[test]
fn ladders_and_tables_take_their_rows_from_spreadsheets() {
    let ladder = "ladder R(margin: Int) from \"rows.csv\"";
    let rungs = "Margin;Result\n4 Or More;Victory\n2,3;Driven Back\n1 or less;Draw";
    assert_eq!(value(ladder, rungs, "R(d6)"), "draw: 1/6, driven_back: 1/3, victory: 1/2");

    let grid = "enum Troop { Light_Horse, pike, shot }\n\
        table hits(troop: Troop, Range: 1..6) from \"rows.csv\"";
    let cells = "Troop \\ Range,1-2,3+\n\"Light Horse, Pike\",D2 + range,—\n_,\"max(1, 2)\",0";
    assert_eq!(value(grid, cells, "hits(Light_Horse, 2)"), "3: 1/2, 4: 1/2");
    assert_eq!(value(grid, cells, "[hits(shot, 2), hits(shot, 3)]"), "[2, 0]");

    let odds = "table lost(odds: Number) from \"rows.csv\"";
    assert_eq!(value(odds, "odds;lost\n1,5;7\n_;0", "[lost(3/2), lost(1), lost(5)]"), "[7, 0, 0]");
}

#[test]
fn a_house_rule_takes_its_changes_from_spreadsheets() {
    let folder = TestDir::with(&[
        (
            "base.wgr",
            "enum Troop from \"lists\\troops.csv\"\ntable need(troop: Troop) from \"lists/need.csv\"",
        ),
        ("lists/troops.csv", "Troop,Dice\nLight Horse,1\nPike,2"),
        ("lists/need.csv", "Troop,Score\nLight Horse,5+\n_,4+"),
        (
            "club.wgr",
            "extends \"base.wgr\"\namend Troop from \"dice.csv\"\namend need from \"need.csv\"\n\
            (light_horse.dice d6).count(>= need(light_horse))",
        ),
        ("dice.csv", "TROOP;DICE\nLIGHT HORSE;3"),
        ("need.csv", "troop\tscore\nlight horse\t3+"),
    ]);
    let odds = folder.run(&["odds", "club.wgr", "--fractions", "--format", "json"]).json();
    assert_eq!(odds["mean_fraction"], "2");
    let runs = [
        &["roll", "club.wgr", "--dice", "2,3,6"][..],
        &["show", "club.wgr", "need"],
        &["diff", "base.wgr", "club.wgr"],
    ];
    assert_snapshot!(runs.map(|words| folder.run(words).transcript()).join("\n"));
}

#[test]
fn what_a_spreadsheet_makes_of_a_range_or_of_odds_is_named() {
    let dates = ["2-Mar", "Mar-02", "02. Mrz", "2-févr.", "3/2/2024", "02.03.24", "2024-03-02"];
    let dates = dates.into_iter().chain(["02-maj", "2.фев", "2.3.", "2. 3. 2024"]);
    for cell in dates.chain(["03:01:00", "3:01 AM"]) {
        let shown = csv_report(&reading("bows.range"), &format!("troop,range\nbows,{cell}"));
        assert!(shown.contains("[spreadsheet-date]"), "{shown}");
    }
}

#[test]
fn notes_titles_and_corners_do_not_hide_the_rows() {
    for csv in [
        "Troop,Speed,# Notes\nPikes,3,steady\nLancers,5,fast; fragile\nLevy,2,raw; may run",
        "Troop\tSpeed\t# Notes\nPikes\t3\ta; b\nLancers\t5\tc; d\nLevy\t2\te; f",
        "Troop,Speed,# Notes\nPikes,3,\"a\nb; c\"\nLancers,5,\"d\ne; f\"\nLevy,2,\"g; h\"",
        "# By Ann; 1805\n# Draft; two\nTroop,Speed\nPikes,3\nLancers,5\nLevy,2\n# a; b",
        "My army, 1805\nTroop;Speed;# Notes, if any\nPikes;3,0;\nLancers;5,0;\nLevy;2,0;",
        "French army,1805\nSecond draft,by Ann\nTroop,Speed\nPikes,3\nLancers,5\nLevy,2",
        "Army,Army\nKind,Speed\nPikes,3\nLancers,5\nLevy,2",
        "French army,1805\nKind,Speed\nPikes,3\nLancers,5\nLevy,2",
        "Kind,Speed,# Notes\nPikes,3,foot \\ horse\nLancers,5,name\nLevy,2,7",
        ",Speed\nPikes,3\nLancers,5\nLevy,2",
        ";;Speed;Cost\n;Pikes;3;1\n;Lancers;5;1\n;Levy;2;1",
    ] {
        let found = value(TROOPS, csv, "[(t: t, s: t.speed) for t in Troop]");
        assert_eq!(found, "[(t: pikes, s: 3), (t: lancers, s: 5), (t: levy, s: 2)]", "{csv}");
    }
    // A row that is named like its enum is still a row.
    assert_eq!(value(TROOPS, "Kind,Speed\nTroop,3\nLevy,2", "troop.speed"), "3");
    assert_eq!(value(TROOPS, ",Mounted\nPike,No\nHorse,Yes", "pike.mounted"), "no");
    let keyed = "table t(x: Int) from \"rows.csv\"";
    assert_eq!(value(keyed, "x > 3,loss\nyes,x\nno,0", "t(5)"), "5");

    let grid = "table t(die: 1..2, odds: 1..2) from \"rows.csv\"";
    assert_eq!(value(grid, "Combat,results,table\ndie \\ odds,1,2\n1,3,4\n2,5,6", "t(2, 1)"), "5");
    assert!(csv_report(grid, ",Pike,Horse\nPike,win,lose").contains("the corner of this chart"));
    assert!(csv_report(grid, ",1,2\n1,3,4\n2,5,6").contains("Write `die \\ odds` in it"));
}

#[test]
fn figures_are_read_as_the_whole_sheet_writes_them() {
    let both = "[guard.cost, guard.speed]";
    for (row, expected) in [
        ("Guard,1.250,\"1,5\"", "[1250, 3/2]"),
        ("Guard,\"1,250\",1.5", "[1250, 3/2]"),
        ("Guard,1.250,1.5", "[5/4, 3/2]"),
        ("Guard,1 1/2,-2 3/4", "[3/2, -11/4]"),
    ] {
        assert_eq!(value(TROOPS, &format!("Troop,Cost,Speed\n{row}"), both), expected, "{row}");
    }
    // A list of keys is no decimal.
    let table = "table t(x: Int) from \"rows.csv\"";
    assert_eq!(value(table, "x,cost\n\"2,3\",1.250\n_,0", "t(3)"), "5/4");
    // Nor is a sum a date.
    assert_eq!(value("table t(maj: Int) from \"rows.csv\"", "maj,left\n_,9-maj", "t(2)"), "7");
}

#[test]
fn true_and_false_are_read_in_other_languages_unless_they_are_words() {
    for (yes, no) in [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("ИСТИНА", "ЛОЖЬ")] {
        let csv = format!("Troop;Mounted\nHorse;{yes}\nFoot;{no}");
        assert_eq!(value(TROOPS, &csv, "[horse.mounted, foot.mounted]"), "[yes, no]");
    }
    let table = "table t(mounted: Bool) from \"rows.csv\"";
    assert_eq!(value(table, "mounted;speed\nWAHR;4\n_;2", "[t(yes), t(no)]"), "[4, 2]");
    let declared = format!("enum Answer {{ vrai, faux }}\n{TROOPS}");
    assert_eq!(value(&declared, "Troop;Says\nHorse;VRAI", "horse.says"), "vrai");
    assert_eq!(value(TROOPS, "Troop;Cost\nVRAI;1", "vrai.cost"), "1");
}

#[test]
fn advice_on_a_cell_suits_a_spreadsheet() {
    for (row, advice) in
        [("bows,2-,1", "Write `-2`"), ("bows,2,1\npikes,3,1\nTotal,5,", "start it with `#`")]
    {
        let shown = csv_report(&reading("bows.cost"), &format!("troop,cost,speed\n{row}"));
        assert!(shown.contains(advice), "{shown}");
    }
}

/// A test for each name, whose snapshot shows a troop list and its diagnostics.
macro_rules! refusals {
    ($($name:ident $(($read:expr))?: $csv:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_snapshot!(stringify!($name), csv_report(&reading(concat!($($read)?)), $csv), "");
        }
    )*};
}

refusals! {
    empty_cell("blades.vs_foot + cavalry.speed"): "My army\n\nTroop,\"Vs\nFoot\",Speed\nBlades,,1\nCavalry",
    spreadsheet_date("bows.range"): "troop,range\nbows,2-Mar",
    spreadsheet_error("bows.cost"): "troop,cost\nbows,#DIV/0!",
    unclear_number("bows.cost + bows.bonus"): "troop;cost;bonus\nbows;1.250;(1)",

    unclosed_cell: "troop,cost\n\"bows,4\npikes,5",
    no_header: "bows\npikes",
    no_heading: "troop,cost\nbows,1,5\npikes,2\nlevy,1",
    no_rows: "",
    two_units("bows.range"): "troop,range\nbows,12 cm\nslings,4 in",
    shared_name("bows.range"): "troop,era,range\nbows,early,1\nbows,late,2",
}

#[test]
fn habits_and_capitals_get_their_hints() {
    let folder = TestDir::with(&[("duel.wgr", "d6"), ("notes.wgr.txt", "d6")]);
    for (words, hint) in [
        (&["output [highest 3 of 4d6]"][..], "needs no `output`"),
        (&["n = 3; nd6"], "`n d6`"),
        (&["nd6", "n=3"], "`n d6`"),
        (&["n = 6; 3dn"], "`3 d(n)`"),
        (&["(d6 > 3) == TRUE"], "`true`"),
        (&["IMPETUS"], "`impetus`"),
        (&["notes.wgr"], "`notes.wgr.txt`"),
        (&["d6", "—fractions"], "`--fractions`"),
    ] {
        let run = folder.run(&[&["odds"], words].concat());
        assert!(run.stderr.contains(hint), "{}", run.transcript());
    }
    // Some file systems are case-insensitive.
    let run = folder.run(&["odds", "Duel.WGR"]);
    assert!(run.status == 0 || run.stderr.contains("`duel.wgr`"), "{}", run.transcript());
}

#[test]
fn underlines_line_up_in_any_script() {
    assert_snapshot!(report("騎兵 = d6\n騎兵 + 歩兵 + de\u{301}j"));
}

#[test]
fn snapshots_survive_being_saved_again() {
    let folder = TestDir::with(&[("a.wgr", "test \"échec\" { snapshot d2 }")]);
    folder.run(&["test", "a.wgr", "--update"]);
    let kept = std::fs::read_to_string(folder.path().join("a.snap")).unwrap();
    folder.write(
        "a.snap",
        kept.replace('é', "e\u{301}").replacen(' ', "\u{a0}", 1).replace('\n', "\r\n"),
    );
    assert_eq!(folder.run(&["test", "a.wgr"]).status, 0);
}

#[test]
fn a_spreadsheet_is_given_no_dates_and_told_of_accents() {
    let run = wgr(&["odds", "if d2 == 1 then échec else win", "--fractions", "--format", "csv"]);
    assert_eq!(run.stdout, "\u{feff}result,chance,fraction\néchec,0.5, 1/2\nwin,0.5, 1/2\n");
}

#[test]
fn a_semicolon_cannot_start_a_formula_in_a_spreadsheet() {
    let rules = "modifiers m() {\n  +1 \"uphill;=1+1\"\n  +1 \"wet; cold\"\n}\nd6 + m()";
    let run = TestDir::with(&[("a.wgr", rules)]).run(&["impact", "a.wgr", "--format", "csv"]);
    for field in ["\"uphill;'=1+1\"", "\"wet; cold\""] {
        assert!(run.stdout.contains(field), "{}", run.transcript());
    }
}

#[test]
fn no_command_minds_a_closed_pipe() {
    let folder = TestDir::with(&[("a.wgr", "rule hit(n: 1..2 = 1) = d6 > n")]);
    let commands =
        ["list", "show a.wgr", "check a.wgr", "test a.wgr", "odds d6", "roll d6", "--help"];
    for words in commands.into_iter().chain(["sweep a.wgr hit n=all", "diff a.wgr a.wgr"]) {
        let pipe = || Stdio::from(std::io::pipe().unwrap().1);
        let mut command = folder.command(&words.split(' ').collect::<Vec<_>>());
        assert!(command.stdout(pipe()).stderr(pipe()).status().unwrap().success(), "{words}");
    }
}
