//! Workbooks, other kinds of file, and the titles and notes that lie around a table.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::support::TestDir;

const TROOPS: &str = "enum Troop from \"rows\"";
const SPEEDS: &str = "[t.speed for t in Troop] == [3, 5] and lancers.speed == 5";

fn archive(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The markup of rows whose cells are parted by commas. A cell that starts with `<` is markup.
fn rows(csv: &str, row: &str, cell: impl Fn(&str) -> String) -> String {
    let cell = |text: &str| if text.starts_with('<') { text.into() } else { cell(text) };
    let cells = |line: &str| line.split(',').map(cell).collect::<String>();
    csv.lines().map(|line| format!("<{row}>{}</{row}>", cells(line))).collect()
}

fn xlsx_rows(csv: &str) -> String {
    rows(csv, "row", |text| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    })
}

pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let data = |csv| format!("<sheetData>{}</sheetData>", xlsx_rows(csv));
    xlsx_of(&sheets.iter().map(|&(name, csv)| (name, data(csv))).collect::<Vec<_>>(), "")
}

/// Style 1 is a date, and style 2 a time.
fn xlsx_of(sheets: &[(&str, String)], shared_text: &str) -> Vec<u8> {
    let link = |id: &str, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!("<Relationship Id='{id}' Type='{kinds}/{kind}' Target='{target}'/>")
    };
    let (mut entries, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (at, (name, content)) in sheets.iter().enumerate() {
        let path = format!("worksheets/sheet{at}.xml");
        names += &format!("<sheet name='{name}' r:id='s{at}'/>");
        links += &link(&format!("s{at}"), "worksheet", &path);
        entries.push((format!("xl/{path}"), format!("<worksheet>{content}</worksheet>")));
    }
    let formats = "<xf numFmtId='0'/><xf numFmtId='16'/><xf numFmtId='20'/>";
    let root = link("w", "officeDocument", "xl/workbook.xml");
    let parts = [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml", format!("<workbook><sheets>{names}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>")),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{shared_text}</t></si></sst>")),
    ];
    entries.extend(parts.map(|(name, content)| (name.into(), content)));
    archive(&entries)
}

fn ods_rows(csv: &str) -> String {
    rows(csv, "table:table-row", |text| match text.parse::<f64>() {
        _ if text.is_empty() => "<table:table-cell/>".into(),
        Ok(_) => format!("<table:table-cell office:value='{text}'/>"),
        Err(_) => ods_text(text, ""),
    })
}

fn ods_text(text: &str, attributes: &str) -> String {
    let opening = format!("<table:table-cell office:value-type='string' {attributes}>");
    format!("{opening}<text:p>{text}</text:p></table:table-cell>")
}

fn ods(rows: &str) -> Vec<u8> {
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &format!("<table:table table:name='Foot'>{rows}</table:table>")),
    ])
}

/// Whether `claim` certainly holds, or else the messages.
fn outcome(rules: &str, file: impl AsRef<[u8]>, claim: &str) -> Result<bool, String> {
    let folder = TestDir::with(&[("a.wgr", &format!("{rules}\n{claim}"))]);
    folder.write("rows", file);
    let run = folder.run(&["odds", "a.wgr"]);
    if run.status == 0 { Ok(!run.stdout.contains("no ")) } else { Err(run.stderr) }
}

#[track_caller]
fn assert_refused(rules: &str, file: impl AsRef<[u8]>, claim: &str, phrases: &[&str]) {
    let shown = outcome(rules, file, claim).unwrap_err();
    assert!(phrases.iter().all(|phrase| shown.contains(phrase)), "{shown}");
    assert_eq!(shown.matches("Error: ").count(), 1, "{shown}");
}

#[test]
fn a_sheet_is_chosen_by_its_name() {
    let book =
        xlsx(&[("Foot", "Troop,Speed\nPikes,3"), ("Light Horse", "Troop,Speed\nCossacks,7")]);
    assert_eq!(outcome(TROOPS, &book, "pikes.speed == 3"), Ok(true));
    assert_eq!(outcome(TROOPS, &book, "pikes.speed == 4"), Ok(false));
    let horse = format!("{TROOPS} sheet \"light horse\"");
    assert_eq!(outcome(&horse, &book, "cossacks.speed == 7"), Ok(true));
    let phrases = ["`Foot` and `Light Horse`", "Did you mean `\"Foot\"`"];
    assert_refused(&format!("{TROOPS} sheet \"Fot\""), &book, "1", &phrases);
}

#[test]
fn stored_numbers_are_read_as_their_author_saw_them() {
    let csv =
        "Troop,A,B,C,D,E\nPikes,0.30000000000000004,1.125,-0.6666666666666666,2.9999999999999996,";
    let claim = "[pikes.a, pikes.b, pikes.c, pikes.d, pikes.e] == [3/10, 9/8, -2/3, 3, 3/2]";
    let in_ods = ods_rows(&format!("{csv}1;5"));
    // The text `1,5` says nothing of how the stored 1.125 is written.
    let sheet = format!("<sheetData>{}</sheetData>", xlsx_rows(&format!("{csv}1;5")));
    for book in [xlsx_of(&[("Foot", sheet.replace(';', ","))], ""), ods(&in_ods.replace(';', ","))]
    {
        assert_eq!(outcome(TROOPS, book, claim), Ok(true));
    }
}

#[test]
fn a_stored_number_just_short_of_a_whole_one_is_not_rounded_down() {
    // Adding 0.1 to itself a hundred times gives the first of these.
    let csv = "Troop,A,B,C\nPikes,9.99999999999998,-2.99999999999999,3.00000000000001";
    let claim = "[pikes.a, pikes.b, pikes.c] == [10, -3, 3]";
    assert_eq!(outcome(TROOPS, xlsx(&[("Foot", csv)]), claim), Ok(true));
}

#[test]
fn a_formula_gives_its_stored_value() {
    let book = xlsx(&[("Foot", "Troop,Speed\nPikes,<c><f>1+2</f><v>3</v></c>\nLancers,5")]);
    assert_eq!(outcome(TROOPS, book, SPEEDS), Ok(true));
}

#[test]
fn a_cell_with_no_usable_value_is_named_with_its_cause() {
    let csv = |cell| format!("Troop,Speed\nPikes,3\nLancers,{cell}");
    for (cell, cause) in [
        ("<c s='1'><v>45353</v></c>", "into a date"),
        ("<c s='2'><v>0.12638888888888888</v></c>", "`03:02:00` is a time"),
        ("<c><f>1+2</f><v/></c>", "without its value"),
        ("<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "#DIV/0!"),
    ] {
        let book = xlsx(&[("Light Horse", &csv(cell))]);
        assert_refused(TROOPS, book, "lancers.speed", &["'Light Horse'!B3", cause]);
    }
    for (cell, cause) in [
        ("<table:table-cell office:date-value='2024-03-02'/>", "into a date"),
        ("<table:table-cell office:time-value='PT03H02M00S'/>", "`03:02:00` is a time"),
        ("<table:table-cell table:formula='of:=1+2'/>", "without its value"),
    ] {
        assert_refused(TROOPS, ods(&ods_rows(&csv(cell))), "lancers.speed", &["Foot!B3", cause]);
    }
}

#[test]
fn a_merged_cell_counts_wherever_it_lies() {
    let csv = "My army\nTroop,Move,,Cost\n,Speed,Charge,\nPikes,3,4,9\n\nHorse\nLancers,5,,";
    let claim = format!("{SPEEDS} and lancers.charge == 5 and lancers.cost == 9");
    let merges = ["A1:XFD1", "A2:A3", "B2:C2", "D2:D3", "A6:D6", "B7:C7"];
    let merges = merges.map(|range| format!("<mergeCell ref='{range}'/>")).concat();
    let data = xlsx_rows(&format!("{csv}9"));
    let sheet = format!("<sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells>");
    assert_eq!(outcome(TROOPS, xlsx_of(&[("Foot", sheet)], ""), &claim), Ok(true));

    let tall = "<table:table-cell office:value='9' table:number-rows-spanned='2'/>";
    let wide = "<table:table-cell office:value='5' table:number-columns-spanned='2'/>";
    let csv = format!("Troop,Speed,Charge,Cost\nPikes,3,4,{tall}\nLancers,{wide},,");
    assert_eq!(outcome(TROOPS, ods(&ods_rows(&csv)), &claim), Ok(true));
}

#[test]
fn a_small_workbook_cannot_unpack_past_the_limits() {
    let table = "Troop,Speed\nPikes,3\nLancers,5";
    let sheet = |more: &str, text: &str| {
        xlsx_of(&[("Foot", format!("<sheetData>{}{more}</sheetData>", xlsx_rows(table)))], text)
    };
    let far = |row: usize| format!("<row r='{row}'><c r='XFD{row}'><v>1</v></c></row>");
    assert_eq!(outcome(TROOPS, sheet(&far(1_048_576), ""), SPEEDS), Ok(true));

    let repeated = |rows: usize, cell: String| {
        let row = format!("<table:table-row table:number-rows-repeated='{rows}'>{cell}");
        ods(&format!("{}{row}</table:table-row>", ods_rows(table)))
    };
    let across = "table:number-columns-repeated='16384'";
    let blank = repeated(1_048_573, format!("<table:table-cell {across}/>"));
    assert_eq!(outcome(TROOPS, blank, SPEEDS), Ok(true));
    for book in [
        sheet(&(4..1000).map(far).collect::<String>(), ""),
        sheet(&"<row><c t='s'><v>0</v></c></row>".repeat(1000), &"x".repeat(30_000)),
        sheet("", &"x".repeat(32_000_001)),
        repeated(1_000_000, ods_text("x", across)),
        repeated(1_000_000, ods_text(&"x".repeat(30_000), "")),
        repeated(1_000_000, ods_text("<text:s text:c='30000'/>", "")),
    ] {
        assert_refused(TROOPS, book, "1", &["[limit]"]);
    }
}

#[test]
fn another_kind_of_file_is_named() {
    let whole = xlsx(&[("Foot", "Troop,Speed\nPikes,3")]);
    for (bytes, kind) in [
        (&b"<?xml version=\"1.0\"?>\n<army><troop name=\"a, b\"/></army>"[..], "an XML file"),
        (b"<!DOCTYPE html>\n<table><tr><td>Pikes</td></tr></table>\n", "an HTML page"),
        (b"[\n  {\"troop\": \"Pikes\", \"speed\": 3}\n]", "a JSON file"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "`.xls`"),
        (b"\x89PNG\r\n\x1a\n\0", "an image"),
        (&archive(&[("Index/Document.iwa", "")]), "a Numbers document"),
        (&archive(&[("troops.csv", "")]), "a zip archive"),
        (&whole[..whole.len() / 2], "damaged"),
    ] {
        assert_refused(TROOPS, bytes, "1", &[kind, "Help: "]);
    }
}

#[test]
fn a_list_is_found_whatever_parts_its_columns_and_lies_around_it() {
    for csv in [
        "name|Speed|\nPikes|3|\nLancers|5|\n",
        "# Army\n\nAs of 1805, at last.\n\n| Troop | Speed | # Notes |\n|:--|--:|---|\n\
            | **Pikes** | 3 | slow; steady, cheap |\n| Lancers | 5 | a; b, c |\n\nSee the rules, page 4.",
        "Troop,Speed,# Notes\nPikes,3,a|b\nLancers,5,c|d",
        "sep=;\nTroop;Speed\nPikes;3\nLancers;5",
        "sep=^\nTroop^Speed\nPikes^3\nLancers^5",
        "French army,Draft\nKind,Speed\nPikes,3\nLancers,5",
        "Army,Draft\nTroop type,Speed\nPikes,3\nLancers,5",
        "Army,Second,Draft\nKind,Speed,Cost\nPikes,3,1\nLancers,5,2",
        "Troop,Move,,Cost\n,Speed,Charge,\nPikes,3,4,1\nLancers,5,8,2",
        "Troop,Cost,,Speed\n,Foot,Horse\nPikes,1,1,3\nLancers,2,2,5",
        ",Cost,,Speed\nTroop,Foot,Horse,\nPikes,1,1,3\nLancers,2,2,5",
        "```csv\nTroop,Speed\nPikes,3\nLancers,5\n```",
        "Troop,Speed,Cost\n,-,$\nPikes,3,1\nLancers,5,2",
        "Troop,Speed,Cost\n,(cm),(points)\nPikes,3,1\nLancers,5,2",
        "Troop,Speed,,\nPikes,3,,\nLancers,5,,too fast?\n,,,ask Ann",
        "Troop,Speed\nPikes,3,,\nLancers,5,",
        "Troop;Speed\nPikes;3\nLancers;5\n* Not in woods\n** Nor at night, or in fog\nSource: a book",
        "Troop,Speed\nPikes,3\nLancers,5\n* Not in woods, nor at night",
        "Troop,Speed,Cost\nPikes,3,1\nLancers,5,2\n,,\nKey,,\nP,Pike armed,",
        "Troop,Speed\nFoot,\nPikes,3\nHorse,\nLancers,5",
    ] {
        assert_eq!(outcome(TROOPS, csv, SPEEDS), Ok(true), "{csv}");
    }
}

#[test]
fn a_chart_is_found_among_its_titles_and_legend() {
    let grid = "table t(die: 1..2, odds: 1..2) from \"rows\"";
    for csv in [
        "die \\ odds,Odds,\n,1,2\n1,3,4\n2,5,6",
        "die \\ odds,1,2\n1,3,4\n2,5,6\n\nAE,Attacker eliminated\nDR,Defender retreats",
        "die \\ odds,1,2,,\n1,3,4,,Add 1 in woods\n2,5,6,,",
    ] {
        assert_eq!(outcome(grid, csv, "[t(1, 2), t(2, 1)] == [4, 5]"), Ok(true), "{csv}");
    }
    let table = "table t(die: 1..2) from \"rows\"";
    for csv in [",Loss\n1,3\n2,5", "Losses,Draft\nDie,Loss\n1,3\n2,5"] {
        assert_eq!(outcome(table, csv, "[t(1), t(2)] == [3, 5]"), Ok(true), "{csv}");
    }
}

#[test]
fn a_short_row_s_missing_cell_is_named_by_its_own_column() {
    let csv = "Troop,Cost,Speed\nPikes,1,3\nLevy,1,2\nLancers,2";
    assert_refused(TROOPS, csv, "lancers.speed", &["C4"]);
}

#[test]
fn a_short_row_may_end_in_a_cell_with_a_line_break() {
    let csv = "Troop,Speed,Cost\nPikes,3,1\nLevy,2,1\nLancers,\"5\n\"\nBows,4,1";
    assert_eq!(outcome(TROOPS, csv, "lancers.speed == 5 and bows.speed == 4"), Ok(true));
}

#[test]
fn an_unclosed_cell_is_reported_at_its_opening_quote() {
    assert_refused(TROOPS, "Troop,Speed\nPikes,3\n\"é\"\"", "1", &["unclosed-quote", "rows:3:1"]);
}

#[test]
fn a_cell_of_many_dashes_is_read_in_linear_time() {
    let csv = format!("Troop,Speed\nPikes,3\nLancers,{}1", "1-".repeat(50_000));
    assert_eq!(outcome(TROOPS, csv, "pikes.speed == 3"), Ok(true));
}

#[test]
fn headings_that_repeat_take_their_group_s_name() {
    for header in
        ["Troop,Ranged,,Melee,\n,A,Reach,A,D", ",Ranged,Ranged,Melee,Melee\nTroop,A,Reach,A,D"]
    {
        let csv = format!("{header}\nBows,1,2,3,4\nSlings,5,6,7,8");
        let claim = "[bows.ranged_a, bows.reach, bows.melee_a, bows.d] == [1, 2, 3, 4]";
        assert_eq!(outcome(TROOPS, csv, claim), Ok(true), "{header}");
    }
}

#[test]
fn a_stray_comma_is_noticed_under_a_long_title() {
    let csv =
        "French army, 1805, second draft, by Ann\n\nTroop,Speed\nPikes,3\nLevy,2\nLancers,5,5";
    assert_refused(TROOPS, csv, "lancers.speed", &["C6", "no heading"]);
}

#[test]
fn a_first_row_of_words_is_not_taken_for_the_header() {
    for csv in [
        "Kind of unit,Arm\nTroop,foot\nLevy,foot",
        "Kind of unit,Range\nSword,Melee\nLevy,12",
        "Kind,Range\nHeavy troop,Grapple\nLevy,12",
        "My army,Draft\nTroop,Arm\nPikes,foot\nLevy,foot",
    ] {
        assert_eq!(outcome(TROOPS, csv, "[t for t in Troop].len() == 2"), Ok(true), "{csv}");
    }
}
