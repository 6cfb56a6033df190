//! Tables and ladders as rulebooks print them: odds, shifts, result codes, figures and notes.

use crate::support::{TestDir, fractions, fractions_of};

const CRT: &str = "table crt(die: 1..2, odds: Number) -> Result from \"a.csv\"\n";
const CHART: &str = "Die,1:2,1:1,3:2,2:1\n1,AE,AR,1/2 DE,D1\n2,AR,EX,D2,DE\n";

fn question(rules: &str, csv: &str) -> wgr::Question {
    wgr::Question::new("").module("a.wgr").file("a.wgr", rules).file("a.csv", csv)
}

/// Asserts that the rules check without a warning, and that the condition is certain.
#[track_caller]
fn assert_holds(rules: &str, csv: &str, condition: &str) {
    let rules = format!("{rules}\n{condition}\n");
    assert_eq!(messages(&rules, csv), "", "{csv}");
    assert_eq!(fractions_of(&question(&rules, csv)), "yes: 1", "{condition} in\n{csv}");
}

fn messages(rules: &str, csv: &str) -> String {
    TestDir::with(&[("a.wgr", rules), ("a.csv", csv)]).run(&["check", "a.wgr"]).stderr
}

#[track_caller]
fn assert_one_message(rules: &str, csv: &str, parts: &[&str]) {
    let shown = messages(rules, csv);
    assert_eq!(shown.matches("Help:").count(), 1, "{shown}");
    parts.iter().for_each(|part| assert!(shown.contains(part), "no {part} in {shown}"));
}

#[test]
fn every_spelling_of_odds_rounds_down_and_shifts_as_counting_columns_does() {
    // In halves, the least odds of the second and later columns.
    let thresholds = [2, 3, 4];
    for headings in [
        "1:2 or less,1:1,3:2,2:1",
        "≤ 1:2,1:1,1.5:1,2:1+",
        "<1:1,1/1,3/2,2/1",
        "1:2 (or less),1:1,3:2,2:1 (or more)",
        "1-2 or worse,1-1,3-2,2-1 or more",
        "1 to 2 or less,1 to 1,3 to 2,≥ 2 to 1",
        "1–2-,1–1*,1½–1,2–1+",
    ] {
        let across = format!("Die,{headings}\n1,1,2,3,4\n");
        let rows = headings.split(',').zip(1..).map(|(odds, n)| format!("{odds},{n}\n"));
        let down = format!("Odds,1\n{}", rows.collect::<String>());
        let cases = (0..=6).flat_map(|halves| (-4..=4).map(move |shift| (halves, shift)));
        let cases = cases.map(|(halves, shift): (i32, i32)| {
            let column = 1 + thresholds.iter().filter(|&&least| halves >= least).count() as i32;
            format!("t(1, {halves} / 2, shift: {shift}) == {}", (column + shift).clamp(1, 4))
        });
        let all = format!("[{}].count(no) == 0", cases.collect::<Vec<_>>().join(", "));
        for csv in [across, down] {
            assert_holds("table t(die: 1..1, odds: Number) from \"a.csv\"", &csv, &all);
        }
    }
}

#[test]
fn rolled_odds_and_shifts_have_exact_chances() {
    // Odds of 1:2, 1:1 and 3:2, each shifted by 0 or 1, reach the four columns 1, 2, 2 and 1 ways.
    let rules = format!("{CRT}crt(1, d3 / 2, shift: d2 - 1)");
    let odds = fractions_of(&question(&rules, CHART)).to_lowercase();
    assert_eq!(odds, "ae: 1/6, ar: 1/3, 1/2 de: 1/3, d1: 1/6");
}

#[test]
fn no_shift_rescues_odds_worse_than_the_first_column() {
    let error =
        question(&format!("{CRT}crt(1, 1 / 3, shift: 2)"), CHART).fractions().err().unwrap();
    assert!(error.to_string().contains("odds worse than 1:2, and `odds` is 1/3"), "{error}");
}

#[test]
fn dashes_that_may_be_ranges_or_odds_draw_one_message() {
    let rules = "table t(odds: Number) from \"a.csv\"";
    assert_one_message(rules, "Odds,Lost\n1-2,0\n3-4,1\n5-6,2\n", &["`1..2`", "`1:2`", "A2"]);
    assert_holds(rules, "Odds,Lost\n1-4,0\n1-3,1\n1-2,2\n", "t(2 / 5) == 1");
}

#[test]
fn any_usual_corner_makes_a_grid() {
    for corner in [
        "Die",
        "Die Roll",
        "DR",
        "Die \\ Odds",
        "Die Roll \\ Ratio",
        "Roll/Odds",
        "1d6",
        "Odds",
        "",
    ] {
        assert_holds(CRT, &CHART.replace("Die", corner), "crt(2, 7 / 4) == \"D2\"");
    }
    let rules = "table fire(strength: 1..2, die_roll: 1..2) from \"a.csv\"";
    assert_holds(rules, "DR,1,2\n1,0,1\n2,2,3\n", "fire(strength: 1, die_roll: 2) == 2");
    let rules =
        "enum Ground { clear, woods }\ntable t(die: 1..2, ground: Ground) -> Result from \"a.csv\"";
    assert_holds(rules, "Die,Clear,Woods\n1,DE,NE\n2,DE,AE\n", "t(2, woods) == ae");
}

#[test]
fn result_codes_are_words_as_they_are_spelt() {
    let codes = ["AE", "Dr2", "DR2", "1/2R", "E/-", "-/1", "NE", "•", "*", "-", "D1", "2", "No"];
    let rows = codes.iter().zip(1..).map(|(code, n)| format!("{n},{code}\n"));
    let csv = format!("Roll,Result\n{}14,\n", rows.collect::<String>());
    let rows = codes.iter().chain(&["-"]).zip(1..).map(|(code, n)| format!("  | {n} | {code} |\n"));
    let inline = format!("{{\n  | roll | result |\n{}}}", rows.collect::<String>());
    for rows in ["from \"a.csv\"", &inline] {
        let rules = format!("table t(roll: 1..14) -> Result {rows}\n");
        let each = codes.iter().zip(1..).map(|(code, n)| format!("t({n}) == \"{code}\""));
        let all = each.collect::<Vec<_>>().join(" and ");
        assert_holds(&rules, &csv, &format!("{all} and t(14) == t(10) and t(2) != t(3)"));
        let folder = TestDir::with(&[("a.wgr", &rules), ("a.csv", &csv)]);
        assert_eq!(folder.run(&["fmt", "a.wgr"]).status, 0);
        let formatted = std::fs::read_to_string(folder.path().join("a.wgr")).unwrap();
        assert_holds(&formatted, &csv, &all);
    }
}

#[test]
fn a_misspelt_type_is_not_declared_by_the_cells() {
    assert_one_message(
        "table t(n: 1..2) -> Numbr {\n  | n | x |\n  | 1 | 1.5 |\n  | 2 | d6 |\n}",
        "",
        &["`Number`"],
    );
}

#[test]
fn die_rows_notes_and_legends_are_read_as_printed() {
    let csv = "DR,1-1,2-1,DR,Notes\n≤0,AE,AR,≤0,\"See 9.1, para 2\"\n1-6,AR,EX,1-6,\n\
               7 or higher,EX,DE,7 or higher,Rout!\n,,,,\nAE = Attacker eliminated,,,,\n";
    let rules = "table crt(die: Int, odds: Number) -> Result from \"a.csv\"";
    assert_holds(rules, csv, "crt(-3, 1) == ae and crt(6, 2) == ex and crt(9, 5) == de");
    let sheet = TestDir::with(&[("a.wgr", rules), ("a.csv", csv)]).run(&["sheet", "a.wgr"]).stdout;
    for typed in ["≤0", "1-1", "2-1", "AE", "See 9.1, para 2", "worse than 1-1"] {
        assert!(sheet.contains(typed), "no {typed} in {sheet}");
    }
}

#[test]
fn a_random_table_has_percentile_ranges_and_sentences() {
    let rows = "01-04,\"2d6 wolves, hungry.\"\n05–95,Nothing happens\n96-99,It rains (see p. 4)\n00,A dragon!\n";
    for (rules, header) in [
        ("ladder Event(roll: 1..100) from \"a.csv\"\nEvent(d100)", ""),
        ("ladder Event(roll: 1..100) from \"a.csv\"\nEvent(d100)", "d100,Event\n"),
        ("table event(roll: 1..100) -> Event from \"a.csv\"\nevent(d100)", "D%,What happens\n"),
        ("table event(roll: 1..100) from \"a.csv\"\nevent(d100)", ""),
    ] {
        let odds = question(rules, &format!("{header}{rows}")).fractions().unwrap();
        let chances: Vec<_> =
            odds.outcomes().iter().map(|x| x.fraction.clone().unwrap().to_string()).collect();
        assert_eq!(chances, ["1/25", "91/100", "1/25", "1/100"]);
    }
    let rules = "ladder Luck(roll: 1..100) from \"a.csv\"";
    assert_holds(rules, "01-95,Dull\n96-00,Lucky\n", "Luck(100) == lucky and Luck(95) == dull");
}

#[test]
fn figures_are_parted_only_when_the_type_says_so() {
    let csv = "Die,Losses\n1,2/1\n2,-/3\n3,1/2\n";
    let table = |ty: &str| format!("table t(die: 1..3){ty} from \"a.csv\"");
    assert_holds(&table(" -> (ours: Int, theirs: Int)"), csv, "t(2) == (ours: 0, theirs: 3)");
    assert_holds(&table(" -> [Int]"), csv, "t(1) == [2, 1]");
    assert_holds(&table(" -> Number"), &csv.replace("-/", "1/"), "t(3) == 0.5");
    assert_one_message(&table(""), csv, &["Error", "`2/1`", "B2", "-> Number", "-> [Int]"]);
    assert_one_message(&table(""), "Die,Share\n1,1/2\n2,1/3\n3,1\n", &["Warning", "`1/2`"]);
    assert_one_message(&table(""), "Die,Result\n1,D1\n2,D2\n3,AE\n", &["`D1`", "-> Result"]);
    assert_holds(&table(""), "Die,Hits\n1,1\n2,D2\n3,D3\n", "t(3) <= 3");
}

#[test]
fn units_and_footnote_marks_are_dropped_and_a_blank_fails_when_looked_up() {
    let rules = "table t(range: 0..24) from \"a.csv\"";
    let csv = "Range,Move\n\"0-6\"\"\",4 cm\n\"7-12\"\"\",2 cm*\n\"over 12\"\"\",\n";
    assert_holds(rules, csv, "t(6) == 4 and t(7) == 2");
    let error = question(&format!("{rules}\nt(13)"), csv).fractions().err().unwrap();
    assert!(error.to_string().contains("cell B4 of `a.csv`"), "{error}");
    assert_one_message(rules, &csv.replace("4 cm", "4 mm"), &["`mm`", "`cm`"]);
}

#[test]
fn a_house_rule_amends_the_column_that_is_reached_and_may_add_one() {
    let house = "extends \"a.wgr\"\namend crt {\n  | die | odds | result |\n  \
                 | 1   | 1:1  | \"D/R\"  |\n  | 2   | 4:1  | ae     |\n}\n";
    let holds = |condition: &str| {
        let asked =
            question(CRT, CHART).file("h.wgr", &format!("{house}{condition}")).module("h.wgr");
        assert_eq!(fractions_of(&asked), "yes: 1", "{condition}");
    };
    holds("crt(1, 1.4) == \"D/R\" and crt(1, 2, shift: -2) == \"D/R\" and crt(2, 1) == ex");
    holds(
        "crt(2, 5) == ae and crt(2, 3) == de and crt(1, 5) == \"D1\" and crt(2, 2, shift: 1) == ae",
    );
    let folder = TestDir::with(&[("a.wgr", CRT), ("a.csv", CHART), ("h.wgr", house)]);
    let diff = folder.run_line("diff a.wgr h.wgr crt die=1 odds=2 shift=-2");
    assert!(diff.status == 0 && diff.stdout.contains("D/R"), "{}", diff.transcript());
}

#[test]
fn a_roll_shows_the_column_reached_and_shift_is_a_setting() {
    let folder = TestDir::with(&[("a.wgr", CRT), ("a.csv", CHART)]);
    let roll = folder.run_line("roll a.wgr crt die=2 odds=7/5 shift=1");
    assert!(roll.stdout.contains("D2 (for 2 | 3:2, shifted from 1:1)"), "{}", roll.transcript());
}

#[test]
fn tables_that_are_not_all_odds_keep_their_meaning() {
    let exact =
        "table t(odds: Number) {\n| odds | x |\n| 1:1 | 1 |\n| 2:1 | 2 |\n| _ | 0 |\n}\nt(3 / 2)";
    assert_eq!(fractions(exact), "0: 1");
    let named = "table t(odds: 1..2) {\n| odds | shift |\n| 1:1 | 5 |\n| 2:1 | 7 |\n}\nt(2)";
    assert_eq!(fractions(named), "7: 1");
    let unkeyed = "table t(a: 1..1, b: Int) {\n| a | x | y |\n| 1 | b | 2 |\n}\nt(1, 4).x";
    assert_eq!(fractions(unkeyed), "4: 1");
}

#[test]
fn a_spreadsheet_that_cannot_be_read_draws_one_message() {
    assert_one_message(&format!("{CRT}crt(1, 1) == ae"), "", &["a.csv"]);
    assert_one_message(CRT, "Die,01-Feb,01-Jan\n1,AE,AR\n2,AR,EX\n", &["date"]);
}

#[test]
fn a_letter_after_a_figure_is_not_dropped_as_a_unit() {
    for (ty, cell) in [("", "2R"), (" -> Int", "2r"), (" -> [Int]", "1/2R")] {
        let rules = format!("table t(die: 1..2){ty} from \"a.csv\"");
        assert_one_message(&rules, &format!("Die,Losses\n1,1\n2,{cell}\n"), &["Error", "B3"]);
    }
}

#[test]
fn a_house_rule_need_not_know_of_a_tables_implicit_shift() {
    let base = "table t(n: 1..3) {\n| n | r |\n| 1:1 | 5 |\n| 2:1 | 6 |\n| 3:1 | 7 |\n}\n";
    for (change, expected) in [
        ("override rule t(n: 1..3) = base.t(n) + 1", 7),
        ("override rule t(n: 1..3, bonus = 2) = n + bonus", 4),
        ("override rule t(n: 1..3, shift = yes) = if shift then n else 0", 2),
        ("override table t(n: 1..3) {\n| n | r |\n| 1 | 1 |\n| 2+ | 9 |\n}", 9),
        ("const shift = 40\namend t {\n| n | r |\n| 2 | shift |\n}", 40),
    ] {
        let house = format!("extends \"base.wgr\"\n{change}\nt(2)\n");
        let question = question(&house, "").file("base.wgr", base);
        assert_eq!(fractions_of(&question), format!("{expected}: 1"), "{change}");
    }
}

const LADDER: &str = "ladder Nerve(score: 1..6) from \"a.csv\"\n";

#[test]
fn a_ladders_remarks_are_no_part_of_its_rungs() {
    for csv in [
        "Score,Result,Move,Remarks\n1-3,Rout,6,\"Runs, and is lost\"\n4-6,Stand,0,\n",
        "Score,Result,Effect,Move\n1-3,Rout,Runs for the edge,6\n4-6,Stand,Nothing,0\n",
        "Score,Notes,Result,Move\n1-3,,Rout,6\n4-6,See p. 4,Stand,0\n",
    ] {
        assert_holds(LADDER, csv, "Nerve(3) == rout and Nerve(4) == stand and rout.move == 6");
    }
}

#[test]
fn a_ladder_with_no_results_is_refused() {
    assert_one_message(LADDER, "Score,Result,Move\n1-3,,6\n4-6,,0\n", &["has no results", "B1"]);
    assert_one_message(LADDER, "Score,Result\n1-3,\n4-6,\n", &["has no results", "B1"]);
}

#[test]
fn a_sheet_and_a_diff_show_a_table_as_it_was_typed() {
    let house = "extends \"a.wgr\"\namend crt {\n| die \\ odds | 1:1 |\n| 2 | DE |\n}\n";
    let chart = CHART.replace("Die", "Die Roll (d2)");
    let folder = TestDir::with(&[("a.wgr", CRT), ("a.csv", &chart), ("house.wgr", house)]);
    for file in ["a.wgr", "house.wgr"] {
        let sheet = folder.run(&["sheet", file]).stdout;
        assert!(sheet.contains("Die Roll (d2)") && !sheet.contains("Look here first"), "{sheet}");
    }
    let diff = folder.run(&["diff", "a.wgr", "house.wgr"]).stdout;
    assert!(diff.contains("2 | 1:1: EX → DE"), "{diff}");

    let base = "enum Gun { \"Long Tom\", \"6-pdr\" }\n\
        table need(gun: Gun) {\n| gun | score |\n| \"Long Tom\" | 3 |\n| \"6-pdr\" | 5 |\n}\n";
    let house = "extends \"a.wgr\"\namend need {\n| gun | score |\n| long_tom | 2 |\n}\n";
    let folder = TestDir::with(&[("a.wgr", base), ("house.wgr", house)]);
    let diff = folder.run(&["diff", "a.wgr", "house.wgr"]).stdout;
    assert!(diff.contains("Long Tom | score: 3 → 2"), "{diff}");
}

#[test]
fn percentages_are_odds() {
    for first in ["≤49%", "0-49%"] {
        let csv = format!("Die,{first},50-99%,100%+\n1,AE,AR,EX\n2,AR,EX,DE\n");
        let results = "[crt(1, 1 / 9), crt(1, 199 / 200), crt(1, 5), crt(2, 1 / 2, shift: 1)]";
        assert_holds(CRT, &csv, &format!("{results} == [ae, ar, ex, de]"));
    }
}

#[test]
fn results_may_be_typeset_fractions_or_not_applicable() {
    let rules = "table loss(die: 1..2, men: 1..2) -> Number from \"a.csv\"";
    let condition = "[loss(1, 1), loss(1, 2), loss(2, 1)] == [0.5, 1.5, 2.25]";
    assert_holds(rules, "Die,1,2\n1,½,1½*\n2,2¼,N/A\n", condition);
}

#[test]
fn a_ladder_s_whole_odds_are_plain_numbers() {
    let rules = "ladder Push(ratio: 1..2) from \"a.csv\"";
    assert_holds(rules, "Ratio,Push\n1:1,Held\n2:1,Broken\n", "Push(2) == broken");
}

#[test]
fn a_ladder_s_other_columns_are_read_as_printed() {
    let rules = "ladder Morale(score: 1..3) from \"a.csv\"\n";
    let csv = "Score,Morale,Retreat\n1,Rout,12 cm\n2,Shaken,1½*\n3,Hold,-\n";
    assert_holds(rules, csv, "rout.retreat + shaken.retreat == 13.5");
    assert_one_message(&format!("{rules}hold.retreat"), csv, &["[missing-cell]"]);
    assert_one_message(rules, &csv.replace("12 cm", "4/6"), &["Error", "[unclear-slash]"]);
}

#[test]
fn codes_among_figures_ask_once_for_a_result_type() {
    let rules = CRT.replace(" -> Result", "");
    assert_one_message(&rules, "Die,1:1,2:1\n1,A1,D1\n2,1R,2R\n", &["`A1`", "-> Result"]);
}

#[test]
fn a_ladder_s_words_are_no_remarks() {
    let csv = "Score,Result,Rallied\n1-3,Rout,Shaken\n4-6,Shaken,Shaken\n";
    assert_holds(LADDER, csv, "rout.rallied == shaken");
    let rules = format!("{LADDER}ladder Fire(hits: 0..1) from \"b.csv\"\nFire(1).causes\n");
    let both =
        question(&rules, csv).file("b.csv", "Hits,Fire,Causes\n0,Light,Shaken\n1,Heavy,Rout");
    assert_eq!(fractions_of(&both).to_lowercase(), "rout: 1");
}

#[test]
fn a_ladder_takes_a_block_for_its_other_columns() {
    let csv = "d100,Encounter,Number,Mood\n01-15,Scouts,3,wary\n16-99,Nothing happens.,—,\n00,Dragon,1,Very cross\n";
    let ladder = |block| format!("ladder Meet(roll: 1..100) from \"a.csv\" {block}\n");
    let rules = ladder("{\n  number = 0\n  mood = calm\n}");
    assert_holds(&rules, csv, "[Meet(r).number for r in [1, 50, 100]] == [3, 0, 1]");
    assert_holds(&rules, csv, "Meet(50).mood == calm and Meet(100).mood == very_cross");
    let amended = question(&rules, csv)
        .file("b.csv", "Encounter,Number\nScouts,-\nDragon,2 (a pair)\n")
        .file(
            "b.wgr",
            "extends \"a.wgr\"\namend Meet from \"b.csv\"\n[scouts.number, dragon.number]\n",
        );
    assert_eq!(fractions_of(&amended.module("b.wgr")), "[0, 2]: 1");
    assert_one_message(
        &(ladder("") + "Meet(50).number + nothing_happens.number"),
        csv,
        &["`{ number = 0 }`"],
    );
    assert_one_message(&ladder("{ numbr = 0 }"), csv, &["Did you mean `number`"]);
    assert_one_message(&ladder("{ encounter = 0 }"), csv, &["takes no type or stand-in"]);
    assert_one_message(&ladder("by mood"), csv, &["`by` cannot follow"]);
}

#[test]
fn a_figure_is_read_through_its_spacing_sign_and_remark() {
    let doubled = "2: 1/3, 4: 1/3, 6: 1/3";
    for (cell, odds) in [
        ("3 +", "3: 1"),
        ("≥4", "4: 1"),
        (">= 4", "4: 1"),
        ("15 (Leather armor)", "15: 1"),
        ("4+ (in cover)", "4: 1"),
        ("D2 + 1 (fire)", "2: 1/2, 3: 1/2"),
        ("2 x D3", doubled),
        ("2xD3", doubled),
        ("D3 X 2", doubled),
    ] {
        let rows = format!("Unit,A\nknight,{cell}\nsquire,1\n");
        assert_eq!(
            fractions_of(&question("enum Unit from \"a.csv\"\nknight.a", &rows)),
            odds,
            "{cell}"
        );
        let table = "table t(die: 1..2) -> Int from \"a.csv\"\nt(1)";
        assert_eq!(
            fractions_of(&question(table, &format!("Die,Result\n1,{cell}\n2,1\n"))),
            odds,
            "{cell}"
        );
    }
    for cell in
        ["15 (17 with shield)", "2 + (might)", "2 x (level)", "3 (+might)", "2/1 (long)", "≤4"]
    {
        let rows = format!("Unit,A\nknight,{cell}\nsquire,1\n");
        assert_one_message("enum Unit from \"a.csv\"\nknight.a", &rows, &["Error"]);
    }
}

#[test]
fn a_band_may_start_over_a_figure() {
    let table = |ty| format!("table t(range: {ty}) -> Int from \"a.csv\"\n");
    let csv = "Range,Result\nup to 6 cm,1\nover 6 to 12 cm,2\nover 12 cm,3\n";
    assert_holds(&table("Int"), csv, "[t(r) for r in [6, 7, 12, 13]] == [1, 2, 2, 3]");
    assert_holds(&table("Number"), csv, "[t(r) for r in [6, 6.5, 12, 12.5]] == [1, 2, 2, 3]");
    let descending = "Range,Result\nover 12 cm,3\nover 6 to 12 cm,2\nup to 6 cm,1\n";
    assert_holds(&table("Int"), descending, "t(6) == 1");
    assert_one_message(&table("Number"), descending, &["cannot leave out 6"]);
    assert_one_message(
        &table("Int"),
        "Range,Result\n0-,1\n1+,2\n",
        &["`0 or less` or `0 or more`"],
    );
}

#[test]
fn the_labels_of_a_grid_may_have_rows_and_columns_of_their_own() {
    for csv in [
        ",,Combat odds,,\n,,1:2,1:1,2:1\nDie roll,1,AE,AR,DE\n,2,AR,EX,DE\n",
        ",,Combat odds,,\n,,1:2,1:1,2:1\nDie roll,1,AE,AR,DE\nDie roll,2,AR,EX,DE\n",
        ",Combat odds,,\n,1:2,1:1,2:1\nDie roll,,,\n1,AE,AR,DE\n2,AR,EX,DE\n",
    ] {
        assert_holds(CRT, csv, "crt(1, 1 / 2) == \"AE\" and crt(2, 1) == \"EX\"");
    }
    let centred = ",,Combat odds,,\n,,1:2,1:1,2:1\n,1,AE,AR,DE\nDie roll,2,AR,EX,DE\n,3,AR,EX,DE\n";
    assert_holds(&CRT.replace("1..2", "1..3"), centred, "crt(2, 1) == \"EX\"");
    let csv = ",,Strength,\n,,1,2\nDie roll,1,10,20\n,2,30,40\n";
    assert_holds("table t(strength: 1..2, die: 1..2) from \"a.csv\"", csv, "t(2, 1) == 20");
}

#[test]
fn a_transposed_stat_sheet_draws_one_message() {
    let rules =
        "enum Unit from \"a.csv\"\nrule r(u: Unit = knight) = u.move + u.attack\narcher.move";
    let csv = "Unit,Archer,Knight\nMove,6,12\nAttack,2,5\n";
    assert_one_message(rules, csv, &["names along the top", "Transpose"]);
}

#[test]
fn a_house_rule_may_test_whole_odds_against_a_parameter_or_within_a_column() {
    let base = "table t(odds: 1..5, n: Int) {\n| odds | result |\n| 1:1 | 1 |\n| 2:1+ | 2 |\n}\n";
    for (key, results) in
        [(">= n", "[1, 2, 2, 9, 9]"), ("< n", "[9, 9, 9, 2, 2]"), ("3..4", "[1, 2, 9, 9, 2]")]
    {
        let house = format!(
            "extends \"a.wgr\"\namend t {{\n| odds | result |\n| {key} | 9 |\n}}\n[t(odds, 4) for odds in 1..5]\n"
        );
        let question = question(base, "").file("b.wgr", &house).module("b.wgr");
        assert_eq!(fractions_of(&question), format!("{results}: 1"));
    }
}
