//! Backward compatibility: what programs and stored files may rely on.
//!
//! Each list in `tests/promised/` only ever grows. `WGR_UPDATE_DOCS=1 cargo test promises` adds what
//! is new, which makes it a promise too. A line can only be removed by hand.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{TestDir, commands, wgr};

#[path = "../promised/rust_api.rs"]
mod rust_api;

type Lines = BTreeSet<String>;

fn promise_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("promised").join(name)
}

#[track_caller]
fn assert_kept(list: &str, present: Lines) {
    let kept = fs::read_to_string(promise_path(list)).unwrap();
    let kept: Lines = kept.lines().map(String::from).collect();
    let broken: Vec<_> = kept.difference(&present).collect();
    assert!(broken.is_empty(), "these promises in {list} are broken: {broken:#?}");
    if std::env::var_os("WGR_UPDATE_DOCS").is_some() {
        let lines = present.iter().map(|line| format!("{line}\n"));
        return fs::write(promise_path(list), lines.collect::<String>()).unwrap();
    }
    let new: Vec<_> = present.difference(&kept).collect();
    assert!(new.is_empty(), "{list} lacks these (see WGR_UPDATE_DOCS): {new:#?}");
}

/// A copy of the files that were stored with the first release.
fn stored_files() -> TestDir {
    let folder = TestDir::with(&[]);
    for entry in fs::read_dir(promise_path("format_1")).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

#[test]
fn files_stored_with_the_first_release_pass_their_tests() {
    let run = stored_files().run(&["test"]);
    assert!(
        run.status == 0 && run.stdout.ends_with("6 passed, 0 failed\n"),
        "{}",
        run.transcript()
    );
}

#[test]
fn commands_keep_their_options() {
    let mut lines = Lines::new();
    for command in commands() {
        let help = wgr(&[&command, "-h"]).stdout;
        let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let names = options.flat_map(|line| line.split([' ', ',']).take(3));
        let names = names.filter(|name| name.starts_with('-'));
        lines.extend(names.map(|name| format!("{command} {name}")));
    }
    assert_kept("options.txt", lines);
}

/// Keys that hold user-defined names and values.
const FREE_FORM_KEYS: [&str; 9] = [
    "value",
    "inputs",
    "default",
    "dice",
    "in_place_of",
    "names",
    "option",
    "never_best",
    "weights",
];

fn collect_schema(path: &str, json: &Value, lines: &mut Lines) {
    let kind = match json {
        _ if FREE_FORM_KEYS.iter().any(|key| path.ends_with(&format!(".{key}"))) => "any value",
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            // Steps nest to any depth.
            let path = format!("{path}[]").replace(".steps[].steps[]", ".steps[]");
            items.iter().for_each(|item| collect_schema(&path, item, lines));
            "array"
        }
        Value::Object(members) => {
            members
                .iter()
                .for_each(|(key, json)| collect_schema(&format!("{path}.{key}"), json, lines));
            return;
        }
    };
    lines.insert(format!("{path}: {kind}"));
}

#[test]
fn json_keeps_its_keys_and_their_types() {
    let questions = [
        "odds 2d6 --given 'result > 4' --fractions",
        "odds 2d6 --trials 100",
        "sweep game.wgr volley firer.figures=4..9 target.cover=all firer.troop=militia --target 1",
        "sweep '6 / n + d6' n=0..4 --where 'n < 4' --best 2",
        "roll game.wgr assault --seed 7 --times 2",
        "roll variant.wgr volley --seed 7",
        "diff game.wgr variant.wgr",
        "diff game.wgr variant.wgr game.wgr",
        "diff game.wgr variant.wgr other.wgr volley",
        "impact game.wgr assault attacker.dp=1 --of 'outcome >= success'",
        "best 'you want result; x = d6; x + (you choose \"add\" from 1..2 usually 1) > 3' --fractions",
        "balance army.wgr fight a=all b=all --cost cost --points 12 --numbers n,m --formula skill",
        "list game.wgr",
        "list impetus",
        "check broken.wgr",
    ];
    let (folder, mut lines) = (stored_files(), Lines::new());
    folder.write("other.wgr", "rule other() = d6");
    folder.write("broken.wgr", "rule hits(dice: Int) = dise d6");
    folder.write("army.wgr", crate::balance::CIRCLE);
    for question in questions {
        let run = folder.run_line(&format!("{question} --format json"));
        let json = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
        collect_schema(question.split(' ').next().unwrap(), &json, &mut lines);
    }
    assert_kept("json.txt", lines);
}

#[test]
fn the_library_keeps_its_names_and_signatures() {
    let listed = wgr(&["list", "--format", "json"]).json();
    let each = |json: &Value| json.as_array().cloned().unwrap_or_default();
    let text = |json: &Value| json.as_str().unwrap_or_default().to_owned();
    let mut lines = Lines::new();
    for module in each(&listed["modules"]) {
        let items = each(&module["items"]);
        // A bound may be a figure or the constant that holds it.
        let figure = |bound: &str| {
            let constant = items.iter().find(|x| x["kind"] == "const" && x["name"] == bound);
            constant.map_or(bound.to_owned(), |x| x["value"].to_string())
        };
        let type_of = |input: &Value| {
            text(&input["type"]).split("..").map(figure).collect::<Vec<_>>().join("..")
        };
        for item in &items {
            let name = format!("{}.{}", text(&module["name"]), text(&item["name"]));
            lines.insert(format!("{name}: {} {}", text(&item["kind"]), text(&item["type"])));
            lines.extend(each(&item["words"]).iter().map(|word| format!("{name}.{}", text(word))));
            for (place, input) in (1..).zip(each(&item["params"])) {
                let (input, ty) = (text(&input["name"]), type_of(&input));
                lines.insert(format!("{name} {place}: {input}: {ty}"));
            }
        }
    }
    assert_kept("library.txt", lines);
}

/// A house rule inherits its base's `use` lines.
#[test]
fn library_games_keep_the_modules_that_they_use() {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|x| x.unwrap().path());
    let games = Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib").join("games");
    let mut lines = Lines::new();
    for path in entries(games).flat_map(entries).filter(|x| x.extension().unwrap() == "wgr") {
        let (game, text) =
            (path.file_stem().unwrap().display(), fs::read_to_string(&path).unwrap());
        let used = text.lines().filter_map(|line| line.strip_prefix("use ")?.split(' ').next());
        lines.extend(used.map(|module| format!("{game}: {module}")));
    }
    assert_kept("uses.txt", lines);
}

#[test]
fn every_type_that_the_crate_exports_is_promised() {
    let words = |text: &'static str| text.split(|x: char| !x.is_alphanumeric());
    let promised: BTreeSet<_> = words(include_str!("../promised/rust_api.rs")).collect();
    let roots = [include_str!("../../src/lib.rs"), include_str!("../../src/api/mod.rs")];
    let exports = roots.iter().flat_map(|text| text.split("\npub use ").skip(1));
    let names = exports.flat_map(|rest| words(rest.split(';').next().unwrap()));
    let types: Vec<_> = names.filter(|name| name.starts_with(char::is_uppercase)).collect();
    let new: Vec<_> = types.iter().filter(|name| !promised.contains(*name)).collect();
    assert!(types.len() > 50 && new.is_empty(), "rust_api.rs lacks {new:?}");
}

#[test]
fn the_rust_api_can_be_shared_between_threads() {
    fn shared<T: Send + Sync + Clone + std::fmt::Debug>(value: T) -> T {
        value
    }
    let question = shared(wgr::Question::new("d6"));
    let (odds, roll) = std::thread::spawn(move || {
        (shared(question.odds().unwrap()), shared(question.replay("4").unwrap()))
    })
    .join()
    .unwrap();
    assert_eq!((odds.outcomes().len(), roll.value()), (6, &wgr::Value::Int(4)));
    assert!(shared(wgr::Question::new("d0").odds().unwrap_err()).diagnostics()[0].is_error());
}
