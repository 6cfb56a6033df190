//! An enum's rows from a stat sheet as it is kept, where only a cell that is read can be a mistake.

use wgr::Question;

use crate::support::{TestDir, fractions_of};

const WEAPONS: &str = "\
Faction,Weapon,Range,A,BS,S,AP,D,Keywords,Dam*Acc/T,Pts.,D6,In,Notes,Notes
Guard,88mm Flak,\"48\"\"\",2D3,3+,9,-3,D6+1,Blast,0.7,\"1,250 pts\",1,2,Too cheap?,2-Mar
Guard,Lasgun,24”,1,4+*,3,—,1,\"Lethal Hits, Rapid Fire 1\",#DIV/0!,5pts,3,4,,(1)
Close combat:
Raiders,Power fist,Melee,3,4++,x2,-2,2,,n/a,10 points,5,6,\"See p. 12; errata\"
Raiders,Cleaver,Melee,2,N/A,User,0,1,[Sustained Hits D3; Anti-Infantry 4+],?,0,,8
";

fn from(block: &str) -> String {
    format!("enum Weapon from \"rows.csv\" {block}\n")
}

/// The odds of `script`, or its one value.
#[track_caller]
fn value(rules: &str, csv: &str, script: &str) -> String {
    let question = Question::new(script).module("a.wgr").file("a.wgr", rules).file("rows.csv", csv);
    let odds = fractions_of(&question);
    odds.strip_suffix(": 1").unwrap_or(&odds).into()
}

/// What `check` says of the rules, with `script` as their last line.
fn check(rules: &str, csv: &str, script: &str) -> String {
    let rules = format!("{rules}{script}\n");
    TestDir::with(&[("a.wgr", &rules), ("rows.csv", csv)]).run(&["check", "a.wgr"]).transcript()
}

#[track_caller]
fn assert_says(transcript: &str, phrases: &[&str]) {
    phrases
        .iter()
        .for_each(|phrase| assert!(transcript.contains(phrase), "{phrase}\n{transcript}"));
}

#[test]
fn a_profile_is_read_as_it_is_printed() {
    let rules = from("{ ap = 0, keywords: Tags, \"D6\" = 9 }");
    for (script, expected) in [
        ("[w.ap for w in Weapon]", "[-3, 0, -2, 0]"),
        ("[lasgun.range, lasgun.bs, power_fist.bs, lasgun.s]", "[24, 4, 4, 3]"),
        ("[w.pts for w in Weapon]", "[1250, 5, 10, 0]"),
        ("Weapon[1].a", "2: 1/9, 3: 2/9, 4: 1/3, 5: 2/9, 6: 1/9"),
        ("Weapon[1].dam_acc_t", "7/10"),
        (r#"["88mm Flak"."D6", lasgun."In", lasgun."Pts.", cleaver."D6"]"#, "[1, 4, 5, 9]"),
        ("[w.keywords.lethal_hits for w in Weapon]", "[no, yes, no, no]"),
        ("[w.keywords.rapid_fire + w.keywords.anti_infantry for w in Weapon]", "[0, 1, 0, 4]"),
        ("cleaver.keywords.sustained_hits", "1: 1/3, 2: 1/3, 3: 1/3"),
    ] {
        assert_eq!(value(&rules, WEAPONS, script), expected, "{script}");
    }
}

#[test]
fn a_cell_is_a_mistake_only_where_it_is_read() {
    let unread = check(&from(""), WEAPONS, "lasgun.a");
    assert_says(&unread, &["no mistakes"]);
    for (script, phrases) in [
        ("cleaver.range", &["cell C6 of rows.csv holds `Melee`", "`{ range = 0 }`"][..]),
        ("power_fist.s", &["cell F5 of rows.csv holds `x2`"]),
        ("cleaver.bs", &["holds `N/A`"]),
        ("lasgun.dam_acc_t", &["[spreadsheet-error]"]),
        ("lasgun.notes", &["[shared-heading]"]),
    ] {
        assert_says(&check(&from(""), WEAPONS, script), phrases);
    }
    assert_says(&check(&from("{ rnage = 0 }"), WEAPONS, ""), &["Did you mean `range`?"]);
}

#[test]
fn a_stand_in_does_not_replace_a_cell_with_two_meanings() {
    let rules = from("{ range = 0 }");
    for (cell, code) in [("2-Mar", "spreadsheet-date"), ("12-48", "several-figures")] {
        let csv = format!("Weapon,Range\nBow,{cell}\nSling,6\nClub,Melee");
        assert_eq!(value(&rules, &csv, "[sling.range, club.range]"), "[6, 0]");
        assert_says(&check(&rules, &csv, "bow.range"), &[code]);
    }
}

#[test]
fn units_are_dropped_unless_a_column_mixes_them() {
    let csv =
        "Weapon,Gun,Cost,Hit,Speed\nSherman,75mm,$15,15%,30 km/h\nTiger,88 MM†,$20[1],5%,6 mph";
    assert_eq!(value(&from(""), csv, "[tiger.gun, tiger.cost, sherman.hit]"), "[88, 20, 3/20]");
    assert_says(&check(&from(""), csv, "tiger.speed"), &["[mixed-units]", "`km/h`", "`mph`"]);
    let thousands = "Weapon;Tons\nHood;1.250";
    assert_says(&check(&from(""), thousands, "hood.tons"), &["[unclear-number]"]);
    assert_eq!(value(&from("{ tons: Int }"), thousands, "hood.tons"), "1250");
}

#[test]
fn several_figures_in_a_cell_need_a_type() {
    let csv = "Weapon,Range,Band,Damage,Share\nLaser,3/6/9,12-48,4/6,1/2\nPPC,6/12/18,\"0\"\"-6\"\"\",3/4,1";
    let rules = from("{ range: [Int], band: (low: Int, high: Int), damage: Hit, share: Number }")
        + "record Hit { shield: Int, hull: Int }\n";
    let script = "[ppc.range[3], laser.band.high, ppc.band.high, laser.damage.hull, laser.share]";
    assert_eq!(value(&rules, csv, script), "[18, 48, 6, 6, 1/2]");
    assert!(!check(&rules, csv, "laser.share").contains("unclear-slash"));
    let plain = from("");
    assert_says(&check(&plain, csv, "ppc.range"), &["[several-figures]", "`{ range: [Int] }`"]);
    assert_says(&check(&plain, csv, "ppc.damage"), &["Error", "`4/6` can be read in two ways"]);
    assert_says(&check(&plain, csv, "ppc.share"), &["Warning", "`1/2` is read as a fraction"]);
}

#[test]
fn codes_are_not_rolled() {
    let csv = "Weapon,Effect\nMortar,D1\nHowitzer,D2";
    assert_says(&check(&from(""), csv, "howitzer.effect"), &["[unclear-dice]", "effect: Effect"]);
    assert_eq!(value(&from("{ effect: Effect }"), csv, "howitzer.effect == mortar.effect"), "no");
    assert_eq!(value(&from("{ effect: Int }"), csv, "howitzer.effect"), "1: 1/2, 2: 1/2");
}

#[test]
fn ticks_are_yes() {
    for (column, expected) in [
        (["x", "", "X"], "[yes, no, yes]"),
        (["✓", "-", "✔"], "[yes, no, yes]"),
        (["✓", "x", "✗"], "[yes, no, no]"),
        (["Y", "N", "Yes*"], "[yes, no, yes]"),
    ] {
        let [a, b, c] = column;
        let csv = format!("Weapon,Cost,Towed\nA,1,{a}\nB,1,{b}\nC,1,{c}");
        assert_eq!(value(&from(""), &csv, "[w.towed for w in Weapon]"), expected, "{csv}");
    }
    let csv = "Weapon,Cost,Towed\nA,1,yes\nB,1,";
    assert_says(&check(&from(""), csv, "b.towed"), &["is empty", "towed = no"]);
}

#[test]
fn a_column_supplies_its_own_words() {
    let rules = from("") + "rule loyal(side: Faction = guard) = side == guard\n";
    for (script, expected) in [
        ("[guard == w.faction for w in Weapon]", "[yes, yes, no, no]"),
        ("[loyal(side) for side in Faction]", "[yes, no]"),
        ("cleaver.faction in [raiders]", "yes"),
        ("match lasgun.faction { guard => 1, raiders => 2 }", "1"),
    ] {
        assert_eq!(value(&rules, WEAPONS, script), expected, "{script}");
    }
    let both = "enum Gun from \"rows.csv\"\nenum Crew from \"rows.csv\"";
    let csv = "Gun,Crew,Side\nFlak,Gunners,Axis\nBofors,Sailors,Allies";
    assert_eq!(
        value(both, csv, "[flak.side == gunners.side, flak.side == sailors.side]"),
        "[yes, no]"
    );
    let declared = from("") + "enum Side { axis, allies }\n";
    let csv = "Weapon,Side\nFlak,Axis\nBofors,Alies";
    assert_eq!(value(&declared, csv, "flak.side == Side.axis"), "yes");
    assert_says(&check(&declared, csv, "bofors.side"), &["a word of `Side` belongs here"]);
}

#[test]
fn the_names_are_found_or_given() {
    for heading in ["Weapon", "Weapons", "Name", "Weapon Name"] {
        let csv = format!("Side,{heading},Cost\nAxis,Flak,3\nAxis,,9\nAxis,Pak,2");
        assert_eq!(value(&from(""), &csv, "[w.cost for w in Weapon]"), "[3, 2]", "{heading}");
        assert_says(&check(&from(""), &csv, ""), &["[nameless-row]"]);
    }
    // A column of the rows' own words is no column of names.
    assert_eq!(value(&from(""), "Kind,Weapon\nBow,Club\nClub,Club", "bow.weapon == club"), "yes");

    let csv = "Weapon,Mode,S\nLance,1,4\nLance,2,5\nGun,1,2\nPike,1,1\nPike,2,1";
    assert_eq!(value(&from(""), csv, "gun.s"), "2");
    let shared = check(&from(""), csv, "gun.s");
    assert_eq!(shared.matches("[shared-name]").count(), 1, "{shared}");
    assert_says(&shared, &["`by weapon, mode`"]);
    assert_says(&check(&from(""), csv, "lance.s"), &["could be more than one row"]);
    assert_eq!(value(&from("by weapon, mode"), csv, "[lance_2.s, lance_2.mode]"), "[5, 2]");
}

#[test]
fn an_amendment_reads_its_sheet_as_the_base_does() {
    let question = |script: &str| {
        let base = from("by weapon, mode { s = 1, keywords: Tags }");
        let house = "extends \"base.wgr\"\namend Weapon from \"new.csv\"";
        let old = "Weapon,Mode,S,Keywords,Notes\nLance,1,4,Heavy,a\nLance,2,5,,b\nGun,1,2,Heavy,c";
        let new = "Mode,Weapon,S,Keywords,Why\n1,Lance,,Melta 2,d\n1,Gun,-,,\n1,Axe,7,,e";
        let files = [("base.wgr", &*base), ("a.wgr", house), ("rows.csv", old), ("new.csv", new)];
        let question = Question::new(script).module("a.wgr");
        fractions_of(&files.into_iter().fold(question, |all, (path, text)| all.file(path, text)))
    };
    assert_eq!(question("[w.s for w in Weapon]"), "[4, 5, 1, 7]: 1");
    assert_eq!(question("[w.keywords.melta for w in Weapon]"), "[2, 0, 0, 0]: 1");
    assert_eq!(question("[w.keywords.heavy for w in Weapon]"), "[no, no, yes, no]: 1");
}

#[test]
fn typeset_figures_have_their_values() {
    let csv = "Weapon,Weight,Speed\nA,½,31 kn\nB,1½ lb.,30 kts\nC,2 ¾ pounds,9 knots\nD,-⅛,1\nE,‑2,1\nF,±0,1";
    let script = "[8 * w.weight + w.speed - 1 for w in Weapon] == [34, 41, 30, -1, -16, 0]";
    assert_eq!(value(&from(""), csv, script), "yes");
}

#[test]
fn a_figure_in_brackets_is_a_second_figure() {
    let csv = "Weapon,Hp,Save,Sum\nA,7 (2d6 + 1),5+ (4+),2*(3)\nB,8,6+,2+(3)\nC,9 (2 if wet),6+,1";
    assert_eq!(value(&from(""), csv, "[b.hp, a.sum, b.sum]"), "[8, 6, 5]");
    assert_says(&check(&from(""), csv, "a.hp"), &["[several-figures]"]);
    assert_says(&check(&from(""), csv, "a.save"), &["[several-figures]"]);
    assert_eq!(value(&from("{ hp: [Int], save: [Int] }"), csv, "[a.hp[1], a.save[2]]"), "[7, 4]");
}

#[test]
fn a_dash_among_figures_takes_its_part_of_the_stand_in() {
    let csv = "Weapon,Fire\nA,-/4/6\nB,3/2/-";
    let list = from("{ fire: [Int] = [7] }");
    assert_eq!(value(&list, csv, "[a.fire, b.fire]"), "[[7, 4, 6], [3, 2, 7]]");
    for column in ["(s: Int, m: Int, l: Int) = (s: 1, m: 8, l: 9)", "Fire = Fire(1, l: 9, m: 8)"] {
        let rules =
            from(&format!("{{ fire: {column} }}")) + "record Fire { s: Int, m: Int, l: Int }\n";
        assert_eq!(value(&rules, csv, "[a.fire.s, a.fire.m, b.fire.l]"), "[1, 4, 9]");
    }
    let record = from("{ fire: (s: Int, m: Int, l: Int) }");
    assert_says(&check(&record, csv, "a.fire.m"), &["fire = (s: 0, m: 0, l: 0)"]);
}

#[test]
fn a_stand_in_hides_neither_a_figure_nor_a_subheading() {
    let rules = from("{ crew = 0 }");
    let rough = check(&rules, "Weapon,Crew\nA,~14\nB,3", "b.crew");
    assert_says(&rough, &["Warning: the stand-in takes the place of `~14`"]);
    let inches = check(&rules, "Weapon,Crew\nA,\"8 x 15\"\"\"\nB,3", "b.crew");
    assert_says(&inches, &["the place of `8 x 15\"`"]);
    let sheet = |lone: &str| format!("Weapon,Crew,Cost\nBow,1,1\n{lone},,\nGun,3,1");
    assert_says(&check(&rules, &sheet("Cannon"), "gun.crew"), &["`Cannon` is read as a row"]);
    for subheading in ["ARTILLERY", "-- Cannon --"] {
        assert_eq!(value(&rules, &sheet(subheading), "[w.crew for w in Weapon]"), "[1, 3]");
    }
}

#[test]
fn a_column_of_ranges_holds_lists() {
    let csv = "Weapon,Hits,Crew\nA,1..3,2..4\nB,5..6,2";
    assert_eq!(value(&from(""), csv, "[a.hits, b.hits, [b.crew]]"), "[[1, 2, 3], [5, 6], [2]]");
}

#[test]
fn the_stand_in_offered_for_a_score_never_succeeds() {
    for (cells, help) in [
        (["4+", "6+"], "`{ save = 7 }`, a score that a d6 cannot roll"),
        (["≥4", "5"], "`{ save = 7 }`"),
        (["4+", "9+"], "`{ save = … }`, with a score too high to roll"),
        (["1+D3", "2"], "`{ save = 0 }`."),
    ] {
        let csv = format!("Weapon,Save\nClub,-\nAxe,{}\nBow,{}\n", cells[0], cells[1]);
        assert_says(&check(&from(""), &csv, "club.save"), &[help]);
    }
}

#[test]
fn either_apostrophe_finds_a_word_unless_one_is_spelt_so() {
    let (rules, csv) = (from(""), "Weapon,Cost\nKing’s Bow,3\nAxe,4\n");
    assert_eq!(value(&rules, csv, "\"king's bow\".cost"), "3");
    let with_rule = format!("{rules}rule cost(weapon: Weapon) = weapon.cost");
    let house = "extends \"a.wgr\"\namend Weapon {\n| weapon | cost |\n| \"King's Bow\" | 1 |\n}";
    let folder = TestDir::with(&[("a.wgr", &with_rule), ("rows.csv", csv), ("b.wgr", house)]);
    let odds = |settings: &str| folder.run_line(&format!("odds a.wgr cost {settings}"));
    assert_says(&odds("\"weapon=King's Bow\"").stdout, &["3"]);
    assert_says(&odds("weapon=kings_bow '\"King'\\''s Bow\".cost=8'").stdout, &["8"]);
    assert_says(&folder.run_line("check b.wgr").transcript(), &["apostrophe", "`kings_bow`"]);

    let both = format!("{csv}King's Bow,5\n");
    assert_eq!(value(&rules, &both, "[\"King’s Bow\".cost, \"King's Bow\".cost]"), "[3, 5]");
    let other_enum = format!("{rules}enum Prize {{ cup, \"King's Bow\" }}");
    assert_eq!(value(&other_enum, csv, "x = \"King's Bow\"\nx == cup"), "no");
}
