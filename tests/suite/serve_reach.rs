//! Which files the served rules bring within the workbench's reach, and which a request does not.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;

const GUNS: &str = "Gun\tRange\nSaker\t8\n";
const USES_GUNS: &str = "enum Gun from \"guns.txt\"\nsaker.range\n";

fn roll(server: &Server, module: &str, files: Value) -> Value {
    server.ask("roll", json!({ "module": module, "seed": "1", "files": files }))
}

#[track_caller]
fn assert_rolls(reply: &Value, expected: &str) {
    assert_eq!(reply["answer"]["outcome"][0]["text"], expected, "{reply}");
}

#[track_caller]
fn assert_refused(reply: &Value) {
    let said = reply["mistakes"][0].to_string();
    assert!(said.contains("was not given it") && said.contains("Drop the file"), "{reply}");
}

#[test]
fn an_excel_text_export_is_read_even_under_the_browsers_copy_of_its_rules() {
    let folder = TestDir::with(&[("club/game.wgr", USES_GUNS)]);
    let utf16 = "\u{feff}Gun\tRange\r\nSaker\t8\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    folder.write("club/guns.txt", utf16.collect::<Vec<_>>());
    let server = Server::start(&folder, "club");
    server.get("/internal/files");
    let edited = USES_GUNS.replace("saker.range", "saker.range + 1");
    assert_rolls(&roll(&server, "game.wgr", json!({ "game.wgr": edited })), "9");
}

#[test]
fn neither_a_request_nor_a_comment_makes_a_text_file_readable() {
    let game = "# Taken from \"guns.txt\"\nd6\n";
    let folder = TestDir::with(&[("club/game.wgr", game), ("club/guns.txt", GUNS)]);
    for served in ["club", "club/game.wgr"] {
        let server = Server::start(&folder, served);
        roll(&server, "game.wgr", json!({}));
        for name in ["mine.wgr", "game.wgr"] {
            server.get("/internal/files");
            assert_refused(&roll(&server, name, json!({ name: USES_GUNS })));
        }
        let dropped = json!({ "mine.wgr": USES_GUNS, "guns.txt": GUNS });
        assert_rolls(&roll(&server, "mine.wgr", dropped), "8");
    }
}

#[test]
fn one_file_brings_what_it_reaches_for_as_long_as_it_does() {
    let ours = "extends \"../game.wgr\"\nuse \"dice.wgr\"\nreach() + dice.bonus\n";
    let folder = TestDir::with(&[
        ("club/ours.wgr", ours),
        ("club/dice.wgr", "const bonus = 100\n"),
        ("club/other.wgr", "7\n"),
        ("game.wgr", "enum Gun from \"lists/guns.txt\"\nrule reach() = saker.range\n"),
        ("lists/guns.txt", GUNS),
    ]);
    let server = Server::start(&folder, "club/ours.wgr");
    assert_rolls(&roll(&server, "ours.wgr", json!({})), "108");
    assert_refused(&roll(&server, "other.wgr", json!({})));
    assert_refused(&roll(&server, "ours.wgr", json!({ "ours.wgr": "use \"other.wgr\"\n1" })));

    let stamp = || server.get("/internal/files").json()["stamp"].clone();
    let before = stamp();
    folder.write("lists/guns.txt", GUNS.replace('8', "12"));
    assert_ne!(stamp(), before);
    assert_rolls(&roll(&server, "ours.wgr", json!({})), "112");

    folder.write("club/ours.wgr", "1\n");
    stamp();
    assert_refused(&roll(&server, "dice.wgr", json!({})));
}
