//! What the workbench's server gives the page.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;

const GAME: &str = "\
record Unit { figures: 1..12 = 2 }
rule volley(firer: Unit, needs: 2..6 = 4) = firer.figures d6.count(>= needs)
";

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter()
}

fn has_formula_field(field: &Value) -> bool {
    let shape = &field["shape"];
    let mut inner = shape["fields"].as_array().into_iter().flatten().chain(shape.get("item"));
    shape["kind"] == "formula" || inner.any(has_formula_field)
}

#[test]
fn everything_in_the_library_has_a_form_and_a_chart_or_its_own_refusal() {
    let folder = TestDir::with(&[]);
    let server = Server::start(&folder, ".");
    let library = server.answer("library", json!({}));
    let modules = elements(&library["groups"]).flat_map(|group| elements(&group["modules"]));
    let mut walked = Vec::new();
    for module in modules.map(|listed| &listed["module"]) {
        let game = server.answer("form", json!({ "module": module }));
        for rule in elements(&game["groups"]).flat_map(|group| elements(&group["rules"])) {
            let mut asked = json!({ "module": module, "rule": rule["text"], "width": 600 });
            let rule = server.answer("form", asked.clone())["rule"].take();
            assert!(!elements(&rule["inputs"]).any(has_formula_field), "{rule}");
            let sent = |input: &Value| match &input["default"] {
                Value::Null => Some(json!([input["name"], input["start"]])),
                _ => None,
            };
            asked["settings"] = elements(&rule["inputs"]).filter_map(sent).collect();
            let reply = server.ask("odds", asked.clone());
            let is_charted = reply["answer"]["svg"].as_str().is_some_and(|x| x.starts_with("<svg"));
            let is_refused =
                matches!(reply["mistakes"][0]["code"].as_str(), Some("refused" | "not-allowed"));
            assert!(is_charted || is_refused, "{asked}: {reply}");
            walked.push(format!("{module} {}", rule["name"]));
        }
    }
    let listed = folder.run(&["list", "--format", "json"]).json();
    let items = elements(&listed["modules"]).flat_map(|module| elements(&module["items"]));
    let kinds = ["rule", "table", "ladder", "modifiers"];
    let items = items.filter(|item| item["helper"] != true);
    let callable = items.filter(|item| kinds.iter().any(|kind| item["kind"] == *kind));
    assert_eq!(walked.iter().filter(|name| !name.ends_with("\"\"")).count(), callable.count());
}

#[test]
fn the_command_line_that_is_shown_gives_the_same_figures() {
    let folder = TestDir::with(&[("our club/game.wgr", GAME)]);
    let server = Server::start(&folder, "our club");
    // Of three coins, two or more are heads in 4 of the 7 ways in which any is.
    for (route, figures) in [("odds", "3"), ("sweep", "2, 3")] {
        let asked = json!({
            "module": "game.wgr", "rule": "volley", "settings": [["firer.figures", figures]],
            "of": "result >= 2", "given": "result >= 1",
        });
        let chart = server.answer(route, asked);
        let words = shlex::split(chart["command"].as_str().unwrap()).unwrap();
        let run = folder.run(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(chart["text"], run.stdout);
        assert!(run.stdout.contains("57.1") && chart["svg"].to_string().contains("57"), "{chart}");
    }
}

#[test]
fn a_question_past_its_exact_budget_is_sampled_and_says_so() {
    let folder = TestDir::with(&[]);
    let server = Server::start(&folder, ".");
    let rule = "if d10000 == 1 then 50000d6.beats(50000d6) > 0 else d6 >= 5";
    let chart = server.answer("odds", json!({ "module": "pools", "rule": rule }));
    assert!(chart["svg"].to_string().contains("Sampled from"), "{chart}");
    // The huge pools are too rare to move the chance much from a third.
    let yes = chart["text"].as_str().unwrap().lines().find_map(|line| line.strip_prefix("yes"));
    let percent: f64 = yes.unwrap().split('%').next().unwrap().trim().parse().unwrap();
    assert!((percent - 100.0 / 3.0).abs() < 0.5, "{chart}");
}

#[test]
fn a_word_is_not_taken_for_a_parameter_of_its_name() {
    let game = "enum Side { home, away }\nrule winner(home: Side = away) = if d6 > 2 then Side.home else home";
    let folder = TestDir::with(&[("game.wgr", game)]);
    let server = Server::start(&folder, ".");
    let rule = server.answer("form", json!({ "module": "game.wgr" }))["rule"].take();
    let of = &rule["figures"][0]["text"];
    let chart = server.answer("odds", json!({ "module": "game.wgr", "rule": "winner", "of": of }));
    let yes = chart["text"].as_str().unwrap().lines().find(|line| line.starts_with("yes"));
    assert!(yes.unwrap().contains("66.67%"), "{chart}");
}
