//! `wgr list`, `wgr show`, and the note on assumed values.

use serde_json::json;

use crate::support::{TestDir, wgr};

const RULES: &str = "\
## Boats: crossing a river.
##
## Each boat takes
## one squad.

## Assumed: these speeds.
enum Current {
  | current | drift |
  | slack   | 0     |
  | swift   | 2     |
}

record Boat {
  oars: 1..8 = 4  ## How many are manned.
}

## The score that gets across.
## Assumed: it is the same
## on every river.
const needed = 4  # Or more.

## Whether a boat gets across.
rule crosses(boat: Boat, current: Current = slack, luck = d2) =
  d6 + luck - current.drift + boat.oars >= needed

rule is_swift(current: Current) = current == swift

rule sinks() {
  ## Assumed: one time in six.
  d6 == 1
}
";

fn boats() -> TestDir {
    TestDir::with(&[("boats.wgr", RULES)])
}

#[test]
fn a_module_lists_its_rules_and_inputs() {
    insta::assert_snapshot!(format!(
        "{RULES}\n{}",
        boats().run(&["list", "boats.wgr"]).transcript()
    ));
}

#[test]
fn json_gives_types_defaults_and_docs() {
    let listed = boats().run(&["list", "boats.wgr", "--format", "json"]).json();
    let module = &listed["modules"][0];
    assert_eq!(module["doc"], "Boats: crossing a river.\n\nEach boat takes one squad.");
    assert_eq!(module["items"][0]["words"], json!(["slack", "swift"]));
    assert_eq!(module["items"][1]["params"][0]["doc"], "How many are manned.");
    assert_eq!(module["items"][2]["doc"], "The score that gets across.");
    assert_eq!(module["items"][2]["assumed"], json!(["it is the same on every river."]));
    let input = |name, ty, text, value| json!({ "name": name, "type": ty, "doc": "", "default_text": text, "default": value });
    let inputs = [
        input("boat", "Boat", "Boat()", json!({ "oars": 4 })),
        input("current", "Current", "slack", json!("slack")),
        input("luck", "Pool", "d2", json!(null)),
    ];
    assert_eq!(module["items"][3]["params"], json!(inputs));
}

#[test]
fn the_library_is_listed_by_period_with_a_line_each() {
    let listed = wgr(&["list"]).stdout;
    assert!(listed.starts_with("Ancient\n"), "{listed}");
    let line = listed.lines().find(|line| line.starts_with("  impetus ")).unwrap();
    assert!(line.contains("Impetus: a charge"), "{line}");
}

#[test]
fn show_gives_an_item_with_its_doc_and_assumptions() {
    let folder = boats();
    let shown = ["needed", "sinks", "sink"].map(|item| folder.run(&["show", "boats.wgr", item]));
    insta::assert_snapshot!(shown.map(|run| run.transcript()).join("\n"));
}

#[test]
fn a_module_that_is_shown_can_be_saved_and_used() {
    let folder = TestDir::with(&[("mine.wgr", &wgr(&["show", "impetus"]).stdout)]);
    let odds = |module| folder.run(&["odds", module, "melee", "--format", "json"]).json();
    assert_eq!(odds("mine.wgr"), odds("impetus"));
}

#[test]
fn an_answer_names_only_the_assumed_values_that_it_reaches() {
    let folder = boats();
    folder.write("trip.wgr", "use \"boats.wgr\"\n\n## Assumed: two trips.\n2 of boats.sinks()\n");
    let resting_on = |question: &[&str]| {
        let notes = ["roll", "odds"].map(|command| {
            let run = folder.run(&[&[command], question].concat());
            assert_eq!(run.status, 0, "{}", run.transcript());
            let note =
                run.stdout.lines().find_map(|x| x.strip_prefix("Rests on assumed values in "));
            note.and_then(|note| note.split(':').next()).unwrap_or("nothing").to_owned()
        });
        assert_eq!(notes[0], notes[1]);
        notes[0].clone()
    };
    assert_eq!(resting_on(&["boats.wgr", "crosses"]), "Current, needed");
    assert_eq!(resting_on(&["boats.wgr", "crosses", "needed=9"]), "Current");
    assert_eq!(resting_on(&["boats.wgr", "is_swift(swift)"]), "nothing");
    assert_eq!(resting_on(&["boats.wgr", "sinks"]), "sinks");
    assert_eq!(resting_on(&["trip.wgr"]), "trip.wgr, boats.wgr sinks");
    assert_eq!(resting_on(&["trip.wgr", "d6"]), "nothing");
}

#[test]
fn indented_lines_of_a_doc_stay_apart() {
    let folder = TestDir::with(&[("a.wgr", "## A game.\n## Try:\n##   wgr a\n##   wgr b\n\nd6\n")]);
    assert_eq!(folder.run(&["list", "a.wgr"]).stdout, "A game. Try:\n\n  wgr a\n  wgr b\n");
}

#[test]
fn a_word_a_column_or_a_field_shows_what_declares_it() {
    for (name, line) in [("swift", "| swift "), ("drift", "| swift "), ("oars", "oars: 1..8")] {
        let run = boats().run(&["show", "boats.wgr", name]);
        assert!(run.stdout.contains(line) && !run.stdout.contains("rule"), "{}", run.transcript());
    }
}
