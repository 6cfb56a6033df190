//! The workbench's guards, over real sockets. `tests/browser` has the page itself.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::serve_client::{Response, Server};
use crate::support::TestDir;

const GAME: &str = "rule hits(dice: 1..6 = 2) = dice d6.count(5+)\n";
const SECRET: &str = "enum Plan { ambush_at_dawn }\nrule leak() = ambush_at_dawn\n";

/// The folder `club` is served, and the rest is outside it.
fn club() -> (TestDir, Server) {
    let folder = TestDir::with(&[
        ("club/game.wgr", GAME),
        ("club/notes.txt", SECRET),
        ("club/deep/troops.csv", "troop,cost\nmilitia,4\n"),
        ("club/deep/army.wgr", "use \"../game.wgr\"\nenum Troop from \"troops.csv\"\nmilitia.cost"),
        ("club_private/secret.wgr", SECRET),
        ("secret.wgr", SECRET),
        ("secret.csv", "plan\nambush_at_dawn\n"),
    ]);
    let server = Server::start(&folder, "club");
    (folder, server)
}

fn with_house_rule(text: &str) -> Value {
    let heading = if text.starts_with("extends") { "" } else { "extends \"game.wgr\"\n" };
    let files = json!({ "ours.wgr": format!("{heading}{text}") });
    json!({ "module": "game.wgr", "rule": "hits", "with": ["ours.wgr"], "files": files })
}

/// The server's replies to every way of naming a file, with the name masked.
fn replies_for_path(server: &Server, name: &str) -> String {
    let routes = ["form", "source", "sheet", "odds", "sweep", "roll", "examples"];
    let body = json!({ "module": name, "seed": "1", "path": "ours.wgr", "text": "" });
    let mut asked = routes.map(|route| (route, body.clone())).to_vec();
    for opening in ["use", "extends", "enum Plan from"] {
        let text = format!("{opening} \"{name}\"");
        let routes = ["form", "sheet", "odds", "diff"];
        asked.extend(routes.map(|x| (x, with_house_rule(&text))));
        let needs = server.ask("needs", with_house_rule(&text)).to_string();
        assert!(!needs.contains("ambush") && !needs.contains("base64"), "{needs}");
        asked.push(("odds", json!({ "module": "game.wgr", "rule": format!("{text}\nd6") })));
        asked.push(("odds", json!({ "module": "game.wgr", "rule": "hits", "of": text })));
    }
    let listed = server.answer("contents", json!({ "modules": [name] }));
    assert_eq!(listed[0]["words"], "");
    let replies = asked.into_iter().map(|(route, body)| {
        let reply = server.ask(route, body);
        let mistakes = [&reply["mistakes"], &reply["answer"]["houseMistakes"]];
        assert!(mistakes.iter().any(|all| all[0].is_object()), "{route} read {name}: {reply}");
        reply.to_string()
    });
    let said = replies.collect::<Vec<_>>().join("\n");
    assert!(!said.contains("ambush"), "{said}");
    said.replace("secret", "NAME").replace("absent", "NAME")
}

fn listed_files(server: &Server) -> Vec<Value> {
    let files = server.get("/internal/files").json();
    files["files"].as_array().unwrap().clone()
}

#[test]
fn files_inside_the_folder_are_read_through_use_and_from() {
    let (_folder, server) = club();
    assert_eq!(listed_files(&server), ["deep/army.wgr", "game.wgr"]);
    let rolled = server.answer("roll", json!({ "module": "deep/army.wgr", "seed": "1" }));
    assert_eq!(rolled["outcome"][0]["text"], "4");
}

#[test]
fn workbooks_are_read_and_so_is_a_text_file_that_the_rules_name() {
    let (folder, server) = club();
    folder.write("club/deep/guns.txt", "Gun\tRange\nSaker\t8");
    folder
        .write("club/deep/foot.xlsx", crate::file_kinds::xlsx(&[("Foot", "Troop,Cost\nPikes,3")]));
    let rules =
        "enum Gun from \"guns.txt\"\nenum Troop from \"foot.xlsx\"\nsaker.range + pikes.cost";
    folder.write("club/deep/both.wgr", rules);
    let rolled = server.answer("roll", json!({ "module": "deep/both.wgr", "seed": "1" }));
    assert_eq!(rolled["outcome"][0]["text"], "11");
    replies_for_path(&server, "notes.txt");
}

#[test]
fn a_file_outside_is_refused_just_as_one_that_does_not_exist() {
    let (folder, server) = club();
    let whole = format!("{}/NAME.wgr", folder.path().display()).replace('\\', "/");
    let names = ["../NAME.wgr", "../NAME.csv", "deep/../../NAME.wgr", "../club_private/NAME.wgr"];
    for name in names.into_iter().chain([whole.as_str()]) {
        let [there, not] =
            ["secret", "absent"].map(|x| replies_for_path(&server, &name.replace("NAME", x)));
        assert_eq!(there, not);
        assert!(there.contains("reads only rule and table files inside"), "{there}");
    }
    replies_for_path(&server, "notes.txt");
}

#[cfg(unix)]
#[test]
fn links_lead_only_to_rules_and_tables_inside_and_pipes_are_not_opened() {
    let (folder, server) = club();
    let link = |to, name| std::os::unix::fs::symlink(to, folder.path().join("club").join(name));
    link("../secret.wgr", "secret.wgr").unwrap();
    link("../absent.wgr", "absent.wgr").unwrap();
    link("..", "up").unwrap();
    link("notes.txt", "notes.wgr").unwrap();
    link("circle.wgr", "circle.wgr").unwrap();
    link("game.wgr", "same.wgr").unwrap();
    let pipe =
        std::process::Command::new("mkfifo").arg(folder.path().join("club/pipe.wgr")).status();
    assert!(pipe.unwrap().success());

    assert_eq!(replies_for_path(&server, "secret.wgr"), replies_for_path(&server, "absent.wgr"));
    assert_eq!(
        replies_for_path(&server, "up/secret.wgr"),
        replies_for_path(&server, "up/absent.wgr")
    );
    ["notes.wgr", "circle.wgr", "pipe.wgr"]
        .iter()
        .for_each(|name| _ = replies_for_path(&server, name));
    assert_eq!(listed_files(&server), ["deep/army.wgr", "game.wgr", "same.wgr"]);
    server.answer("odds", json!({ "module": "same.wgr", "rule": "hits" }));
}

#[test]
fn serving_one_file_serves_nothing_beside_it() {
    let folder = TestDir::with(&[("game.wgr", GAME), ("secret.wgr", SECRET)]);
    let server = Server::start(&folder, "game.wgr");
    assert_eq!(listed_files(&server), ["game.wgr"]);
    assert_eq!(replies_for_path(&server, "secret.wgr"), replies_for_path(&server, "absent.wgr"));
    server.answer("diff", with_house_rule("const a = 1"));
}

#[test]
fn only_the_pages_own_files_are_served_as_they_are() {
    let (_folder, server) = club();
    for path in ["/game.wgr", "/../secret.wgr", "/internal/page/..%2F..%2Fsecret.wgr", "/internal"]
    {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/src/workbench/page");
    for entry in walkdir::WalkDir::new(page).into_iter().flatten() {
        let name = entry.path().strip_prefix(page).unwrap().to_str().unwrap().replace('\\', "/");
        if [".js", ".css", ".svg"].iter().any(|ending| name.ends_with(ending)) {
            let served = server.get(&format!("/internal/page/{name}")).body;
            assert_eq!(served, fs::read_to_string(entry.path()).unwrap(), "{name}");
        }
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let (_folder, server) = club();
    let (port, own) = (server.port, server.host());
    let status =
        |path: &str, headers: &[&str]| server.send(&format!("GET {path}"), headers, "").status;
    for path in ["/", "/internal/files", "/internal/page/main.js"] {
        assert_eq!(status(path, &[&own, &format!("Origin: http://127.0.0.1:{port}")]), 200);
        assert_eq!(status(path, &[&format!("Host: localhost:{port}")]), 200);
        assert_eq!(status(path, &[]), 403);
        assert_eq!(status(path, &[&own, "Host: other.example"]), 403);
        assert_eq!(status(&format!("http://other.example{path}"), &[&own]), 403);
        for host in ["other.example:PORT", "localhost.example:PORT", "127.0.0.1", "127.0.0.1:1"] {
            let header = format!("Host: {}", host.replace("PORT", &port.to_string()));
            assert_eq!(status(path, &[&header]), 403, "{header}");
        }
        for origin in ["null", "", "http://other.example:PORT", "http://127.0.0.1:1"] {
            let header = format!("Origin: {}", origin.replace("PORT", &port.to_string()));
            assert_eq!(status(path, &[&own, &header]), 403, "{header}");
        }
    }
    for site in ["Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"] {
        assert_eq!(status("/internal/files", &[&own, site]), 403);
        assert_eq!(status("/?module=impetus", &[&own, site]), 200);
    }
    let headers = [&own, "Origin: null", "Content-Type: application/json"];
    assert_eq!(server.send("POST /internal/library", &headers, "{}").status, 403);
}

#[test]
fn every_response_forbids_foreign_scripts_and_guessed_types() {
    let (_folder, server) = club();
    let refused = server.send("GET /", &[], "");
    for Response { head, .. } in [server.get("/"), server.get("/nowhere"), refused] {
        assert!(head.contains("content-security-policy: default-src 'none'; script-src 'self';"));
        assert!(head.contains("x-content-type-options: nosniff"), "{head}");
        assert!(!head.contains("unsafe-") && !head.contains("access-control"), "{head}");
    }
}

#[test]
fn huge_and_malformed_requests_are_refused_in_words() {
    let (_folder, server) = club();
    let huge = Response::read(server.post("form", &json!({ "of": "#".repeat(16_000_001) })));
    assert_eq!(huge.status, 413);
    assert!(huge.body.contains("limit of 16,000,000 bytes"), "{huge:?}");
    let own = server.host();
    for (kind, body) in [("application/json", "{"), ("application/json", "7"), ("text/plain", "{}")]
    {
        let headers = [&own, &*format!("Content-Type: {kind}")];
        let response = server.send("POST /internal/odds", &headers, body);
        assert_eq!(
            (response.status / 100, &response.json()["mistakes"][0]["code"]),
            (4, &json!("bad-request"))
        );
    }
    assert_eq!(server.get("/").status, 200);
}

#[test]
fn huge_questions_are_refused_and_leave_quick_ones_answered() {
    let (_folder, server) = club();
    let huge = json!({ "module": "game.wgr", "rule": "(10 of 50000d6.beats(50000d6)).sum()" });
    let waiting: Vec<_> = (0..3).map(|_| server.post("odds", &huge)).collect();
    server.answer("odds", json!({ "module": "game.wgr", "rule": "hits" }));
    for stream in waiting {
        let reply = Response::read(stream).json();
        assert!(reply["mistakes"][0]["message"].to_string().contains("limit on work"), "{reply}");
    }
    let settings = [["a", "1..51"], ["b", "1..50"]];
    let wide =
        server.ask("sweep", json!({ "module": "game.wgr", "rule": "a + b", "settings": settings }));
    assert!(wide.to_string().contains("limit of 2,500 cells"), "{wide}");
}

#[test]
fn nothing_is_written() {
    let (folder, server) = club();
    let state = || {
        let entries = walkdir::WalkDir::new(folder.path()).into_iter().flatten();
        let stamped =
            entries.map(|x| (x.path().to_owned(), x.metadata().unwrap().modified().unwrap()));
        stamped.collect::<BTreeMap<_, _>>()
    };
    let before = state();
    let house = "test \"kept\" {\n  snapshot hits()\n}";
    let mut asked = with_house_rule(house);
    asked["seed"] = json!("1");
    for route in ["form", "needs", "copies", "source", "sheet", "odds", "sweep", "diff", "roll"] {
        server.answer(route, asked.clone());
    }
    assert_eq!(state(), before);
}

#[test]
fn a_port_in_use_and_a_wrong_path_are_explained() {
    let (folder, server) = club();
    let port = server.port.to_string();
    for (arguments, said) in [
        (&["--port", &port][..], &*format!("port {port} is already in use")),
        (&["--port", &port], "`--port 0`"),
        (&["clubs"], "there is no folder or file `clubs`"),
        (&["secret.csv"], "`secret.csv` is not a rule file"),
        (&["impetus"], "run just `wgr serve`"),
    ] {
        let run = folder.run(&[&["serve"], arguments].concat());
        assert!(run.status == 1 && run.stderr.contains(said), "{}", run.transcript());
    }
    assert_eq!(folder.run(&["serve", "--port", "70000"]).status, 2);
}
