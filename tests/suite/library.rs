//! Checks every library module and example, and that the library's page is up to date.
//!
//! After changing a game, `WGR_UPDATE_DOCS=1 INSTA_UPDATE=always cargo test library` rewrites
//! `docs/library.md` and the explained rolls. Read the changes.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{RunOutput, TestDir, wgr};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PAGE_HEADER: &str = "\
# The library

<!-- Down to the corrections, made from the rule files by `WGR_UPDATE_DOCS=1 cargo test library`. -->

These modules come with wgr. Each rule that is named here can be asked for as it is, as in
`wgr odds impetus melee`. `wgr list MODULE` says what the rules give and what their inputs are, and
`wgr show MODULE` prints them in full, with the values that had to be assumed.

`wgr roll` tells each game as [a story](words.md), and `wgr sheet` prints [a sheet](sheets.md) to play it
from. Players' [decisions](decisions.md) follow a habit, except in the rules in **bold**: those have a
goal, so their odds are those of best play, which `wgr best` describes.
";

static MODULES: LazyLock<Vec<Value>> =
    LazyLock::new(|| list(&wgr(&["list", "--format", "json"]).json()["modules"]).into());

/// Each rule with a goal, and its module. Every question about one solves it afresh, so only the
/// test of every rule asks.
static WITH_GOALS: LazyLock<HashSet<(String, String)>> = LazyLock::new(|| {
    let files = WalkDir::new(Path::new(ROOT).join("stdlib")).into_iter().map(Result::unwrap);
    let mut found = HashSet::new();
    for file in files.filter(|file| file.path().extension().is_some_and(|x| x == "wgr")) {
        let module = file.path().file_stem().unwrap().to_str().unwrap();
        let (source, mut rule) = (fs::read_to_string(file.path()).unwrap(), "");
        for line in source.lines() {
            let code = line.split(['#', '"']).next().unwrap().trim_start_matches("helper ");
            rule = code.strip_prefix("rule ").map_or(rule, |rest| rest.split('(').next().unwrap());
            if code.contains(" wants ") || code.contains("you want ") {
                found.insert((module.into(), rule.into()));
            }
        }
    }
    assert!(!found.is_empty(), "the library has games with goals");
    found
});

#[test]
fn the_tests_in_the_rule_files_pass() {
    let run = run_on_all_rule_files(&["test"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", run.transcript());
}

#[test]
fn the_rule_files_draw_no_warnings() {
    let run = run_on_all_rule_files(&["check", "--strict"]);
    assert_eq!(run.status, 0, "{}", run.transcript());
}

#[test]
fn every_rule_with_defaults_rolls_and_has_exact_odds() {
    let rules = MODULES.iter().flat_map(|m| rules_with_defaults(m).map(move |rule| (m, rule)));
    let fault = |(module, rule): (&Value, &Value)| {
        let question = question(module, rule);
        let fault = match question.roll(1).and_then(|_| question.odds()) {
            Ok(odds) => odds.trials().map(|_| "its odds are sampled".into())?,
            Err(error) => error.to_string(),
        };
        Some(format!("{} {}: {fault}", text(&module["name"]), text(&rule["name"])))
    };
    let faults: Vec<_> = rules.collect::<Vec<_>>().into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_house_rule_with_no_changes_has_its_base_s_odds() {
    MODULES.par_iter().for_each(|module| {
        let variant = format!("extends {}", text(&module["name"]));
        assert_eq!(wgr::check("club.wgr", &variant).len(), 0, "{variant}");
        for rule in rules_with_defaults(module).filter(|rule| !has_goal(module, rule)) {
            let asked = question(module, rule).module("club.wgr").file("club.wgr", &variant);
            let (base, house) = (question(module, rule).odds().unwrap(), asked.odds().unwrap());
            assert_eq!(
                base.outcomes().len(),
                house.outcomes().len(),
                "{variant}: {}",
                rule["name"]
            );
            for (old, new) in base.outcomes().iter().zip(house.outcomes()) {
                let is_same = old.value == new.value && (old.chance - new.chance).abs() < 1e-12;
                assert!(is_same, "{variant}: {}: {old:?} became {new:?}", rule["name"]);
            }
        }
    });
}

/// Each name gets another meaning, and each word a second enum.
#[test]
fn a_house_rule_that_declares_every_helper_anew_has_its_base_s_odds() {
    let is_helper = |item: &&Value| item["helper"] == true;
    let games =
        MODULES.iter().filter(|module| list(&module["items"]).iter().any(|x| is_helper(&x)));
    let games: Vec<_> = games.collect();
    assert!(!games.is_empty(), "the library has helpers");
    games.into_par_iter().for_each(|module| {
        let mut variant = format!("extends {}\n", text(&module["name"]));
        for item in list(&module["items"]).iter().filter(is_helper) {
            let name = text(&item["name"]);
            variant += &match (text(&item["kind"]), item["words"].as_array()) {
                (_, Some(words)) => {
                    let words: Vec<_> = words.iter().rev().map(Value::to_string).collect();
                    format!("enum {name} {{ {} }}\n", words.join(", "))
                }
                ("const", _) => format!("const {name} = [no]\n"),
                ("record", _) => format!("record {name} {{ unrelated: Bool = no }}\n"),
                _ => format!("rule {name}() = [no]\n"),
            };
        }
        let found = wgr::check("club.wgr", &variant);
        assert!(found.is_empty(), "{variant}{}", found[0]);
        // The check covers every rule's text, and the last rule is the one that calls the most.
        let mut rules = rules_with_defaults(module);
        if let Some(rule) = rules.rfind(|rule| !is_helper(rule) && !has_goal(module, rule)) {
            let asked = question(module, rule).module("club.wgr").file("club.wgr", &variant);
            let [base, house] = [question(module, rule), asked].map(|question| {
                let odds = question.odds().unwrap();
                Vec::from_iter(odds.outcomes().iter().map(|x| (x.value.clone(), x.chance)))
            });
            assert_eq!(base, house, "{variant}{}", rule["name"]);
        }
    });
}

/// A game's top-level rule is the last that rolls dice and has no goal.
#[test]
fn each_game_explains_a_roll() {
    let roll = |game: &Value| {
        let rolls =
            |rule: &&Value| question(game, rule).roll(1).is_ok_and(|r| !r.dice().is_empty());
        let mut rules = rules_with_defaults(game).filter(|rule| !has_goal(game, rule));
        let rule = rules.clone().rfind(rolls).or(rules.next_back()).expect("a game has a rule");
        wgr(&["roll", text(&game["name"]), text(&rule["name"]), "--seed", "1"])
    };
    let games: Vec<_> = MODULES.iter().filter(|module| module["group"] != "Mechanisms").collect();
    let runs: Vec<_> = games.par_iter().map(|game| roll(game)).collect();
    for (game, run) in games.iter().zip(runs) {
        insta::assert_snapshot!(text(&game["name"]), run.transcript());
    }
}

#[test]
fn the_page_is_current() {
    let mut page = String::from(PAGE_HEADER);
    for group in MODULES.chunk_by(|first, second| first["group"] == second["group"]) {
        page += &format!("\n## {}\n", text(&group[0]["group"]));
        page += "\n| Module | What it covers | Rules |\n|---|---|---|\n";
        page.extend(group.iter().map(row));
    }
    let path = Path::new(ROOT).join("docs/library.md");
    let kept = fs::read_to_string(&path).unwrap();
    page += &kept[kept.find("\n## Corrections\n").unwrap()..];
    if std::env::var_os("WGR_UPDATE_DOCS").is_some() {
        return fs::write(&path, &page).unwrap();
    }
    assert!(kept == page, "run `WGR_UPDATE_DOCS=1 cargo test library` to rewrite docs/library.md");
}

fn row(module: &Value) -> String {
    let (name, doc) = (text(&module["name"]), text(&module["doc"]));
    assert!(!doc.is_empty(), "`{name}` needs a doc at its top");
    let doc = doc.lines().next().unwrap().replace('|', "\\|");
    let rules = rules_with_defaults(module).filter(|rule| rule["helper"] != true).map(|rule| {
        let bold = if has_goal(module, rule) { "**" } else { "" };
        format!("{bold}`{}`{bold}", text(&rule["name"]))
    });
    let rules: Vec<_> = rules.collect();
    format!("| `{name}` | {doc} | {} |\n", rules.join(", "))
}

fn run_on_all_rule_files(arguments: &[&str]) -> RunOutput {
    let folders = ["stdlib", "examples"].into_iter().filter(|f| Path::new(ROOT).join(f).exists());
    RunOutput::capture(TestDir::with(&[]).command(arguments).args(folders).current_dir(ROOT))
}

/// The rules whose inputs all have defaults.
fn rules_with_defaults(module: &Value) -> impl DoubleEndedIterator<Item = &Value> + Clone {
    let has_default = |input: &Value| !input["default_text"].is_null();
    let rules = list(&module["items"]).iter().filter(|item| item["kind"] == "rule");
    rules.filter(move |rule| list(&rule["params"]).iter().all(has_default))
}

fn has_goal(module: &Value, rule: &Value) -> bool {
    WITH_GOALS.contains(&(text(&module["name"]).into(), text(&rule["name"]).into()))
}

fn question(module: &Value, rule: &Value) -> wgr::Question {
    wgr::Question::new(text(&rule["name"])).module(text(&module["name"]))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
