//! An enum's cells in the program: dice, missing cells, and settings on a cell.

use serde_json::Value as Json;
use wgr::Question;

use crate::support::{TestDir, fractions, fractions_of};

const GUNS: &str = "
enum Gun {
  | gun    | shots | damage | cost          |
  | pistol | 1     | 1      | pistol.shots  |
  | rifle  | 2     | d3 + 1 | 2 * rifle.shots |
  | cannon | 1     | 2d2    | 9             |
  | mortar | 1     | d3 + 1 | 5             |
}
const volley = 3 * rifle.shots
rule hurt(gun: Gun = rifle) = gun.damage + 0
rule fire(gun: Gun = rifle) = (gun.shots) d2.count(2)
";

const SHEET: &str = "Weapon,Range,A,D,Keywords,Notes
88mm Flak,\"48\"\"\",1,D6+1,,Too cheap?
Lasgun,\"24\"\"\",1,1,\"Lethal Hits, Rapid Fire 1\",
7.62mm MG,\"36\"\"\",3,1,Rapid Fire D3,
Cleaver,Melee,3,2,,
";

const ARMY: &str = "enum Weapon from \"w.csv\" { keywords: Tags }
rule reach(weapon: Weapon = lasgun) = weapon.range + d2
rule shots(weapon: Weapon = lasgun) = weapon.a + weapon.keywords.rapid_fire
rule hurt(weapon: Weapon = lasgun) = weapon.d + 0
";

fn guns(text: &str) -> Question {
    Question::new(text).module("guns.wgr").file("guns.wgr", GUNS)
}

fn army(text: &str) -> Question {
    Question::new(text).module("army.wgr").file("army.wgr", ARMY).file("w.csv", SHEET)
}

fn folder() -> TestDir {
    TestDir::with(&[("guns.wgr", GUNS), ("army.wgr", ARMY), ("w.csv", SHEET)])
}

#[track_caller]
fn assert_says(folder: &TestDir, line: &str, status: i32, phrases: &[&str]) {
    let run = folder.run_line(line);
    let all = run.transcript();
    assert_eq!(run.status, status, "{all}");
    let output = format!("{}{}", run.stdout, run.stderr);
    phrases.iter().for_each(|phrase| assert!(output.contains(phrase), "no {phrase:?} in\n{all}"));
}

/// The mean of each cell of a sweep, or `None` where it fails.
fn means(folder: &TestDir, line: &str) -> Vec<Option<f64>> {
    let run = folder.run_line(&format!("sweep {line} --format json"));
    let json: Json = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    json["cells"].as_array().unwrap().iter().map(|cell| cell["mean"].as_f64()).collect()
}

#[test]
fn dice_are_rolled_at_each_read() {
    assert_eq!(
        fractions_of(&guns("rifle.damage - rifle.damage")),
        "-2: 1/9, -1: 2/9, 0: 1/3, 1: 2/9, 2: 1/9"
    );
    assert_eq!(
        fractions_of(&guns("(2 of mortar.damage).sum()")),
        "4: 1/9, 5: 2/9, 6: 1/3, 7: 2/9, 8: 1/9"
    );
}

#[test]
fn a_row_left_to_chance_rolls_its_own_cell() {
    // A quarter each of 1 and of 2d2, and a half of d3 + 1.
    assert_eq!(fractions_of(&guns("draw(Gun).damage")), "1: 1/4, 2: 11/48, 3: 7/24, 4: 11/48");
}

#[test]
fn a_column_of_pools_can_be_counted() {
    let source = "enum Arm {\n| arm | dice |\n| club | d2 |\n| axe | 2d2 |\n}\naxe.dice.count(2)";
    assert_eq!(fractions(source), "0: 1/4, 1: 1/2, 2: 1/4");
}

#[test]
fn a_ladders_cells_may_roll() {
    let source = "ladder Hit(score: Int) {\n| score | hit | loss |\n| 3+ | hard | d2 |\n\
                  | 2 | soft | 0 |\n| ..1 | hard | D2 |\n}\nHit(d3).loss";
    assert_eq!(fractions(source), "0: 1/3, 1: 1/3, 2: 1/3");
}

#[test]
fn a_match_must_cover_what_a_cell_can_roll() {
    let arms = "{ 2..4 => yes }";
    assert_eq!(fractions_of(&guns(&format!("match rifle.damage {arms}"))), "yes: 1");
    assert!(guns(&format!("match draw(Gun).damage {arms}")).fractions().is_err());
    let set = guns(&format!("match rifle.damage {arms}")).set("rifle.damage", "d6");
    assert!(set.fractions().is_err());
}

#[test]
fn a_constant_reads_only_a_plain_cell() {
    assert_eq!(fractions(&format!("{GUNS}const least = pistol.damage\nleast")), "1: 1");
    let found = wgr::check("guns.wgr", &format!("{GUNS}const most = cannon.damage"));
    let error = found[0].to_string();
    assert!(error.contains("a constant may not roll dice") && error.contains("2d2"), "{error}");
}

#[test]
fn a_roll_shows_the_cell_and_its_dice() {
    let folder = folder();
    let phrases = ["mortar.damage (3) + 0", "mortar.damage: d3 [2] + 1 = 3"];
    assert_says(&folder, "roll guns.wgr hurt gun=mortar --dice 2", 0, &phrases);
    assert_says(&folder, "roll guns.wgr cannon.damage --dice 2,1", 0, &["2d2 [2, 1] = 3"]);
}

#[test]
fn a_tag_rolls_no_other_tags_dice() {
    let tag = "const lethal = \"7.62mm MG\".keywords.lethal_hits\nlethal";
    assert_eq!(fractions_of(&army("").file("army.wgr", &format!("{ARMY}{tag}"))), "no: 1");
    let shots = army("shots").set("weapon", "\"7.62mm MG\"");
    assert_eq!(fractions_of(&shots), "4: 1/3, 5: 1/3, 6: 1/3");
}

#[test]
fn a_missing_cell_fails_only_where_it_is_read() {
    let folder = folder();
    assert_says(&folder, "check army.wgr", 0, &[]);
    assert_says(&folder, "odds army.wgr reach weapon=cleaver", 1, &["w.csv", "B5"]);
    assert_says(&folder, "roll army.wgr reach weapon=cleaver", 1, &["w.csv", "B5"]);
    assert_eq!(
        means(&folder, "army.wgr reach weapon=all"),
        [Some(49.5), Some(25.5), Some(37.5), None]
    );
    let guarded = "w = draw(Weapon); if w == cleaver then 0 else w.range";
    assert_eq!(fractions_of(&army(guarded)), "0: 1/4, 24: 1/4, 36: 1/4, 48: 1/4");
    // The value is not needed, but the read still fails.
    assert!(army("r = draw(Weapon).range; r * 0").fractions().is_err());
}

#[test]
fn check_reports_a_missing_cell_whose_row_is_named() {
    let folder = folder();
    folder.write("army.wgr", format!("{ARMY}rule swing() = cleaver.range"));
    assert_says(&folder, "check army.wgr", 1, &["w.csv", "B5", "it is read here"]);
    assert_says(&folder, "odds army.wgr swing cleaver.range=1", 0, &[]);
}

#[test]
fn what_reads_a_set_cell_follows_it() {
    let set = |text: &str| fractions_of(&guns(text).set("rifle.shots", "3"));
    assert_eq!(set("fire"), "0: 1/8, 1: 3/8, 2: 3/8, 3: 1/8");
    assert_eq!([set("volley"), set("rifle.cost"), set("pistol.cost")], ["9: 1", "6: 1", "1: 1"]);
}

#[test]
fn a_set_cell_leaves_its_equals_alone() {
    let set = |text: &str| fractions_of(&guns(text).set("rifle.damage", "d2"));
    assert_eq!(set("rifle.damage"), "1: 1/2, 2: 1/2");
    assert_eq!(set("mortar.damage"), "2: 1/3, 3: 1/3, 4: 1/3");
}

#[test]
fn a_setting_sees_earlier_settings_on_its_column() {
    let question = guns("pistol.shots").set("n", "2").set("rifle.shots", "rifle.shots + n");
    assert_eq!(fractions_of(&question.set("Gun.pistol.shots", "2 * rifle.shots")), "8: 1");
}

#[test]
fn a_cell_is_swept() {
    let folder = folder();
    let swept = |line: &str| means(&folder, line).into_iter().flatten().collect::<Vec<_>>();
    assert_eq!(swept("guns.wgr fire rifle.shots=1..3"), [0.5, 1.0, 1.5]);
    assert_eq!(swept("guns.wgr hurt rifle.damage=1..2,d2,2d4+1"), [1.0, 2.0, 1.5, 6.0]);
    assert_eq!(swept("guns.wgr fire rifle.shots=4,6 gun=pistol,rifle"), [0.5, 2.0, 0.5, 3.0]);
    assert_eq!(swept("army.wgr shots lasgun.keywords.rapid_fire=2,d2"), [3.0, 2.5]);
    assert_eq!(swept("army.wgr reach weapon=cleaver cleaver.range=0..1"), [1.5, 2.5]);
}

#[test]
fn a_row_is_named_by_its_spelling_with_or_without_quotes() {
    let folder = folder();
    for row in ["'\"7.62mm MG\"'", "'7.62mm MG'", "'Weapon.\"7.62mm MG\"'"] {
        let line = format!("army.wgr hurt 'weapon=\"7.62mm MG\"' {row}.d=4,5");
        assert_eq!(means(&folder, &line), [Some(4.0), Some(5.0)], "{row}");
    }
    assert_eq!(fractions_of(&army("hurt").set("\"Lasgun\".d", "3")), "3: 1");
}

#[test]
fn a_wrong_path_says_what_to_write() {
    let folder = folder();
    for (setting, phrase) in [
        ("rifel.shots=2", "`rifle`"),
        ("rifle.shot=2", "Did you mean `shots`?"),
        ("Gun.rifel.shots=2", "Did you mean `rifle`?"),
        ("gun.shots=4", "`rifle.shots=4`"),
        ("gun=cannon gun.shots=1..3", "`cannon.shots=1..3`"),
        ("rifle.shots=yes", "must be a number"),
        ("rifle.shots.more=1", "has no field `more`"),
    ] {
        assert_says(&folder, &format!("odds guns.wgr fire {setting}"), 1, &[phrase]);
    }
}

#[test]
fn a_house_rule_changes_a_cell_to_dice() {
    let folder = folder();
    let house = "extends \"guns.wgr\"\namend Gun {\n| gun | damage | ap |\n| pistol | d2 | 0 |\n\
                 | rifle | 5 | 1 |\n| cannon | 2d2 | 0 |\n| mortar | d3 + 1 | 0 |\n}";
    folder.write("house.wgr", house);
    assert_says(&folder, "roll house.wgr hurt gun=pistol --dice 2", 0, &["d2 [2]", "house.wgr"]);
    assert_says(&folder, "roll house.wgr hurt", 0, &["rifle.damage = 5", "house.wgr"]);
    assert_says(&folder, "diff guns.wgr house.wgr", 0, &["pistol | damage", "hurt"]);
    // Only the variant has the column.
    let rows =
        folder.run_line("diff guns.wgr house.wgr hurt rifle.ap=2 rifle.shots=1..2 --format json");
    assert!(!rows.json().to_string().contains("\"error\""), "{}", rows.stdout);
}

#[test]
fn a_sheet_prints_every_cell_as_it_was_typed() {
    let phrases = ["D6+1", "Melee", "48\"", "Lethal Hits, Rapid Fire 1", "Too cheap?"];
    let folder = folder();
    assert_says(&folder, "sheet army.wgr", 0, &phrases);
    folder.write("army.wgr", ARMY.replace("keywords: Tags", "keywords: Tags; range = 1"));
    assert_says(&folder, "sheet army.wgr", 0, &["Melee", "Where Range gives no value, use 1."]);
}

#[test]
fn a_house_rule_fills_a_missing_cell() {
    let folder = folder();
    folder.write(
        "house.wgr",
        "extends \"army.wgr\"\namend Weapon {\n| weapon | range |\n| cleaver | 48 |\n}",
    );
    assert_eq!(means(&folder, "house.wgr reach weapon=lasgun,cleaver"), [Some(25.5), Some(49.5)]);
    assert_says(&folder, "diff army.wgr house.wgr", 0, &["Melee → 48", "reach"]);
}

#[test]
fn rows_that_share_a_name_fail_only_when_read() {
    let sheet = "Gun,S\nLance,4\nLance,5\nBow,D2\n";
    let ask = |text| {
        Question::new(text)
            .module("g.wgr")
            .file("g.wgr", "enum Gun from \"g.csv\"")
            .file("g.csv", sheet)
    };
    assert_eq!(fractions_of(&ask("bow.s + 1")), "2: 1/2, 3: 1/2");
    for text in ["lance.s", "draw(Gun).s"] {
        let error = ask(text).fractions().unwrap_err().to_string();
        assert!(error.contains("by"), "{error}");
    }
}
