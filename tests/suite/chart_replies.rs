//! What the workbench sends with a chart, a form and a mistake.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;
use crate::svg_reader::Plot;

const GAME: &str = r#"
enum Shot { round_shot, "=HYPERLINK(1)" }
enum Gun { no_gun, light_gun }
table need(gun: Gun, range: 0..9) -> Int {
  | gun \ range | 0..1 | 2+ |
  | no_gun      | -    | -  |
  | light_gun   | 4    | -  |
}
rule load() = (shot_type: if d4 == 1 then round_shot else "=HYPERLINK(1)", spare: d2)
rule hit(skill: 0..10 = 1, aim: 0..10 = 1) = d20 <= skill + aim
rule listed(count: 1..3 = 1) = [d6 for n in 1..count]
"#;

fn serve() -> (TestDir, Server) {
    let folder = TestDir::with(&[("game.wgr", GAME)]);
    let server = Server::start(&folder, ".");
    (folder, server)
}

fn about(rule: &str, mut rest: Value) -> Value {
    (rest["module"], rest["rule"]) = ("game.wgr".into(), rule.into());
    rest
}

#[test]
fn a_charts_csv_has_its_words_and_no_formula() {
    let (_folder, server) = serve();
    let odds = server.answer("odds", about("load", json!({})));
    let rows = "What,Outcome,Chance\nShot type,Round shot,0.25\nShot type,'=HYPERLINK(1),0.75\n\
        Spare,1,0.5\nSpare,2,0.5\n";
    assert_eq!(odds["csv"], rows);
    let settings = json!({ "settings": [["skill", "4, 9"], ["aim", "1"]], "of": "result" });
    let sweep = server.answer("sweep", about("hit", settings));
    let rows: Vec<_> = sweep["csv"].as_str().unwrap().lines().collect();
    assert_eq!(rows[0], "Skill,Chance");
    for (row, (skill, chance)) in rows[1..].iter().zip([("4", 0.25), ("9", 0.5)]) {
        let (first, second) = row.split_once(',').unwrap();
        assert!(first == skill && (second.parse::<f64>().unwrap() - chance).abs() < 1e-12, "{row}");
    }
}

#[test]
fn a_heat_map_on_a_phone_has_every_figure() {
    let (_folder, server) = serve();
    let body = json!({ "settings": [["skill", "0..10"], ["aim", "0..10"]], "width": 340 });
    let svg = server.answer("sweep", about("hit", body))["svg"].as_str().unwrap().to_owned();
    assert_eq!(svg.matches(">50.0%</text>").count(), 11);
    let plot = Plot::parse(svg);
    assert_eq!(plot.marks.len(), 121);
    assert!(plot.marks.iter().all(|cell| cell.x + cell.width <= 340.0));
}

#[test]
fn a_form_starts_on_the_nearest_values_that_do_not_fail() {
    let (_folder, server) = serve();
    let inputs = &server.answer("form", about("need", json!({})))["rule"]["inputs"];
    assert_eq!([&inputs[0]["start"], &inputs[1]["start"]], ["light_gun", "1"]);
}

#[test]
fn a_probe_gives_each_figure_of_each_cell_that_does_not_fail() {
    let (_folder, server) = serve();
    let at = |range| json!({ "rule": "need", "settings": [["gun", "all"], ["range", range]] });
    let questions = [at("2"), at("0"), at("1")];
    let body = json!({ "questions": questions, "figures": ["result", "result > 4"] });
    let (failing, sound) = (json!([null, null]), json!([null, [4.0, 0.0]]));
    assert_eq!(server.answer("probe", about("", body)), json!([failing, sound, sound]));
}

#[test]
fn mistakes_speak_of_the_pages_controls() {
    let (_folder, server) = serve();
    let cases = [
        ("odds", "hit", json!({ "given": "skill > 5" }), "“Only when”"),
        ("odds", "hit", json!({ "given": "skill" }), "`Only when`"),
        ("odds", "hit", json!({ "settings": [["skill", "1..3"]] }), "Heat map"),
        ("odds", "hit", json!({ "settings": [["skill", "11"]] }), "within the bounds."),
        ("odds", "hit(11)", json!({}), "within the bounds."),
        ("odds", "6 / (d6 - 1)", json!({}), "These dice lead here: 1"),
        ("odds", "d6 + bonus", json!({}), "`bonus = 1`."),
        ("sweep", "hit", json!({ "settings": [["skill", "3..1"]] }), "as in `1..6`"),
        ("sweep", "listed", json!({ "settings": [["count", "1..2"]] }), "under Show"),
    ];
    for (route, rule, rest, wanted) in cases {
        let said = server.ask(route, about(rule, rest))["mistakes"].to_string();
        assert!(said.contains(wanted), "{said}");
        assert!(!["--", "`wgr ", "min("].iter().any(|code| said.contains(code)), "{said}");
    }
}
