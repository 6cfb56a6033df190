//! The files that the browser keeps, as the workbench's requests bring them.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;

const GAME: &str = "const dice = 2\nconst needs = 4\nrule volley() = dice d6.count(>= needs)\n";
const MORE: &str = "extends \"game.wgr\"\noverride const dice = 3\n";
const HARDER: &str =
    "## Harder: sixes only.\n\nextends \"../game.wgr\"\noverride const needs = 6\n";

fn club() -> (TestDir, Server) {
    let folder =
        TestDir::with(&[("game.wgr", GAME), ("house/harder.wgr", HARDER), ("idle.wgr", "")]);
    let server = Server::start(&folder, ".");
    (folder, server)
}

#[test]
fn house_rules_from_the_browser_and_the_folder_combine_as_the_command_shown_does() {
    let (folder, server) = club();
    let asked = json!({
        "module": "game.wgr", "rule": "volley", "of": "result == 0",
        "with": ["more.wgr", "house/harder.wgr"], "files": { "more.wgr": MORE },
    });
    let charts = ["odds", "diff"].map(|route| server.answer(route, asked.clone()));
    folder.write("more.wgr", MORE);
    // No hits: (1/2)² before, and (5/6)³ after.
    for (chart, figures) in charts.iter().zip([&["57.87%"][..], &["25.0%", "57.9%"]]) {
        let words = shlex::split(chart["command"].as_str().unwrap()).unwrap();
        let run = folder.run(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
        for text in [chart["text"].as_str().unwrap(), &run.stdout] {
            assert!(figures.iter().all(|figure| text.contains(figure)), "{words:?}: {text}");
        }
    }
}

#[test]
fn a_file_in_the_browser_hides_the_folders_and_is_compared_with_it() {
    let (_folder, server) = club();
    let files = json!({ "game.wgr": "7", "idle.wgr": "", "new.wgr": "d6" });
    let asked = json!({ "module": "game.wgr", "files": files });
    assert_eq!(server.answer("source", asked.clone())["text"], "7");
    assert_eq!(
        server.answer("copies", asked),
        json!([{ "path": "game.wgr", "isSame": false }, { "path": "idle.wgr", "isSame": true }])
    );
}

#[test]
fn bytes_are_decoded_by_the_core() {
    let (_folder, server) = club();
    // `# é` and `d6`, in UTF-16 with a byte order mark.
    let files = json!({ "wide.wgr": { "base64": "//4jACAA6QAKAGQANgA=" } });
    let source = server.answer("source", json!({ "module": "wide.wgr", "files": files }));
    assert_eq!(source["text"], "# é\nd6");
}

#[test]
fn a_question_needs_what_it_reads_and_their_snapshots_even_with_a_mistake() {
    let (folder, server) = club();
    folder.write("game.snap", "");
    folder.write("troops.csv", b"troop,cost\nh\xe9ros,4\n");
    let ours = "extends \"game.wgr\"\nenum Troop from \"troops.csv\"\nrule broken() = nothing\n";
    let files = json!({ "ours.wgr": ours, "private.wgr": "d6" });
    let asked = json!({ "module": "game.wgr", "with": ["ours.wgr"], "files": files });
    let troops = json!({ "base64": "dHJvb3AsY29zdApo6XJvcyw0Cg==" });
    assert_eq!(
        server.answer("needs", asked),
        json!([["game.snap", ""], ["game.wgr", GAME], ["ours.wgr", ours], ["troops.csv", troops]])
    );
}

#[test]
fn an_entry_has_the_files_own_words_and_what_it_extends() {
    let (_folder, server) = club();
    let entries = server.answer("contents", json!({ "modules": ["house/harder.wgr"] }));
    let [title, summary, bases] = ["title", "summary", "bases"].map(|key| &entries[0][key]);
    assert_eq!(
        [title, summary, bases],
        [&json!("Harder"), &json!("Sixes only."), &json!(["game.wgr"])]
    );
}

#[test]
fn a_script_becomes_a_rule_whose_inputs_are_its_opening_numbers() {
    let (_folder, server) = club();
    let grown =
        |text: &str| server.answer("script-as-rule", json!({ "path": "s.wgr", "text": text }));
    for (script, rule) in [
        ("3d6 > 9", "rule attack() {\n  3d6 > 9\n}\n"),
        (
            "skill = -1; wet = no\nroll = d6\nroll + skill > 3 and not wet  # é\n",
            "rule attack(skill = -1, wet = no) {\n  roll = d6\n  roll + skill > 3 and not wet  # é\n}\n",
        ),
        (
            "skill = 1  # at most 3\nd6 + skill",
            "rule attack(\n  skill = 1,  # at most 3\n) {\n  d6 + skill\n}\n",
        ),
        (
            "rule attack() = d6\n\nattack() + 1",
            "rule attack() = d6\n\nrule fight() {\n  attack() + 1\n}\n",
        ),
    ] {
        assert_eq!(grown(script), rule);
    }
    for script in ["rule attack() = d6", "3d6 +", "d6 + unknown", ""] {
        assert_eq!(grown(script), Value::Null);
    }
}
