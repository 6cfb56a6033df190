//! Columns of `Tags`: the helps that lead to them, their misspellings, and how a story tells them.

use wgr::Question;

use crate::fixes::Attempt;
use crate::support::fractions_of;

const UNITS: &str = "Unit,Rules
Levy,
Spears,Shield Wall
Guard,\"Shield Wall, Stubborn, Piercing 2\"
";
const UNTYPED: &str = "enum Unit from \"a.csv\"\n";
const TYPED: &str = "enum Unit from \"a.csv\" { rules: Tags }\n";

fn check(rules: &str, sheet: &str) -> Attempt {
    Attempt::new(&[("a.wgr", rules), ("a.csv", sheet)], &["check", "a.wgr"])
}

fn question(script: &str, rules: &str) -> Question {
    Question::new(script).module("a.wgr").file("a.wgr", rules).file("a.csv", UNITS)
}

#[test]
fn each_way_of_asking_for_a_tag_leads_to_the_one_that_works() {
    let rule = |body| format!("rule has(unit: Unit) = {body}\n");
    for (wrong, right) in [
        ("unit.shield_wall", "unit.rules.shield_wall"),
        ("unit.rules.\"Shield Wall\"", "unit.rules.shield_wall"),
        ("\"Shield Wall\" in unit.rules", "unit.rules.shield_wall"),
        ("stubborn not in unit.rules", "not unit.rules.stubborn"),
        ("unit.rules == \"Shield Wall\"", "unit.rules.shield_wall"),
        ("\"Stubborn\" != unit.rules", "not unit.rules.stubborn"),
        ("\"Piercing\" in unit.rules", "unit.rules.piercing != 0"),
        ("\"Piercing 2\" in unit.rules", "unit.rules.piercing == 2"),
    ] {
        for start in [UNTYPED, TYPED] {
            let mended = check(&(start.to_owned() + &rule(wrong)), UNITS).apply_fixes();
            assert_eq!(mended, [TYPED.to_owned() + &rule(right)], "{start}{wrong}");
        }
    }
    let read = rule("unit.rules.stubborn");
    assert_eq!(check(&format!("{UNTYPED}{read}"), UNITS).apply_fixes(), [format!("{TYPED}{read}")]);
}

#[test]
fn a_whole_cell_may_be_compared() {
    let own_type = "enum Unit from \"a.csv\" { rules: Kind }\nspears.rules == \"Shield Wall\"";
    assert!(check(own_type, UNITS).diagnostics().is_empty());
    let never_listed = format!("{UNTYPED}spears.rules == \"Slow\"");
    assert!(check(&never_listed, &format!("{UNITS}Ogres,Slow\n")).diagnostics().is_empty());
}

#[test]
fn a_house_rule_is_told_how_to_give_tags() {
    let house = |cell| {
        format!("extends \"a.wgr\"\namend Unit {{\n| unit | rules |\n| levy | {cell} |\n}}\n")
    };
    for (wrong, right) in [
        ("\"Shield Wall, Piercing 1\"", "(shield_wall: yes, piercing: 1)"),
        ("stubborn, shield_wall", "(stubborn: yes, shield_wall: yes)"),
        ("[stubborn]", "(stubborn: yes)"),
        ("furious", "(furious: yes)"),
        ("-", "(shield_wall: no)"),
    ] {
        let base = format!("{TYPED}rule holds(unit: Unit) = unit.rules.stubborn");
        let files = [("b.wgr", &*house(wrong)), ("a.wgr", &base), ("a.csv", UNITS)];
        assert_eq!(Attempt::new(&files, &["check", "b.wgr"]).apply_fixes(), [house(right)]);
    }
}

#[test]
fn a_story_tells_only_the_tags_that_a_unit_has() {
    let rules = format!("{TYPED}for unit in Unit {{ say \"{{unit}}: {{unit.rules}}.\" }}\n0");
    assert_eq!(
        question("", &rules).replay("").unwrap().story(),
        ["Levy: none.", "Spears: Shield Wall.", "Guard: Shield Wall, Stubborn and Piercing 2."]
    );
}

#[test]
fn tags_still_equal_a_record_with_their_fields() {
    let script = "spears.rules == (shield_wall: yes, stubborn: no, piercing: 0)";
    assert_eq!(fractions_of(&question(script, TYPED)), "yes: 1");
}

#[test]
fn only_a_likely_misspelling_of_a_tag_draws_a_warning() {
    let warns = |one: &str, other: &str, comment: &str| {
        let sheet = format!("Unit,Rules\nLevy,\"{one}\"\nGuard,\"{other}\"\n");
        let found = check(&format!("{TYPED}# {comment}\nlevy.rules"), &sheet).diagnostics();
        found.iter().any(|found| found.code() == "near-tag")
    };
    for (one, other) in [
        ("Armour Piercing", "Armor Piercing"),
        ("Shield Wall", "Sheild Wall"),
        ("Shield Wall", "Shieldwall"),
        ("Furious", "Furios"),
    ] {
        assert!(warns(one, other, ""), "{other}");
    }
    for (one, other) in [
        ("Armour 1", "Armour 2"),
        ("Armour1", "Armour2"),
        ("Fear", "Feat"),
        ("Hunter", "Hunted"),
        ("Level II", "Level III"),
        ("Weapon A", "Weapon B"),
        ("Mounted", "Unmounted"),
        ("Giant Slayer", "Giant Flayer"),
        ("Charge, Charger", "Charge"),
    ] {
        assert!(!warns(one, other, ""), "{other}");
    }
    assert!(!warns("Charge", "Charger", "charge is not charger"));
}
