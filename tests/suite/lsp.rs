//! `wgr lsp`: diagnostics, outlines, formatting, and the protocol itself.

use std::io::Write;

use serde_json::{Value, json};

use crate::lsp_client::{LspClient, RULES, pluck, range};

#[test]
fn a_mistake_is_placed_in_utf16_units_and_has_a_quick_fix() {
    let (mut editor, name) = (LspClient::start(), "untitled:Untitled-1");
    // The editor sees no line end in the comment, and counts two units for `𝒳`.
    editor.open(name, "\u{feff}# a\u{2028}# b\r\nconst bonus = 1\r\n𝒳 = 2; 𝒳 + bonsu\r\n");
    let found = editor.diagnostics_for(name);
    assert_eq!((found.len(), &found[0]["code"]), (1, &json!("unknown-name")));
    assert_eq!(found[0]["range"], range(2, 13, 18));

    let asked = |range| json!({ "range": range, "context": { "diagnostics": [] } });
    let fixes = editor.request_document("codeAction", name, asked(range(2, 14, 14)));
    assert_eq!(pluck(&fixes, "title"), ["Change `bonsu` to `bonus`"]);
    let edits = json!([{ "range": range(2, 13, 18), "newText": "bonus" }]);
    assert_eq!(fixes[0]["edit"]["changes"][name], edits);
    assert_eq!(editor.request_document("codeAction", name, asked(range(1, 0, 0))), json!([]));

    editor.change(name, "use \"rules.wgr\"\nrules.shot()");
    assert!(editor.diagnostics_for(name).is_empty());
}

#[test]
fn a_file_is_checked_again_when_one_that_it_uses_changes() {
    let (mut editor, used) = (LspClient::start(), "r%C3%A8gles%20du%20club.wgr");
    editor.open("mine.wgr", "use \"règles du club.wgr\" as club\nclub.shot()");
    assert_eq!(editor.diagnostics_for("mine.wgr")[0]["code"], "missing-file");
    editor.open(used, RULES);
    assert!(editor.diagnostics_for("mine.wgr").is_empty());

    editor.change(used, "rule shot() = d6 + luck");
    let found = editor.diagnostics_for("mine.wgr");
    assert_eq!(found[0]["range"], range(0, 4, 24));
    assert!(found[0]["message"].as_str().unwrap().starts_with("in `règles du club.wgr`: "));
    let place = json!({ "uri": editor.uri(used), "range": range(0, 19, 23) });
    assert_eq!(found[0]["relatedInformation"][0]["location"], place);

    editor.folder.write("règles du club.wgr", RULES);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(used) } }));
    assert!(
        editor.diagnostics_for("mine.wgr").is_empty() && editor.diagnostics_for(used).is_empty()
    );
}

#[test]
fn a_mended_spreadsheet_loses_its_error() {
    let watching = json!({ "dynamicRegistration": true, "relativePatternSupport": true });
    let mut editor =
        LspClient::with_capabilities(json!({ "workspace": { "didChangeWatchedFiles": watching } }));
    editor.folder.write("lists/army.txt", "troop,cost\npikes,2-Mar");
    editor.open("mine.wgr", "use \"rules.wgr\"\nenum Troop from \"lists/army.txt\"\npikes.cost");
    assert_eq!(editor.diagnostics_for("mine.wgr")[0]["code"], "spreadsheet-date");

    editor.folder.write("lists/army.txt", "troop,cost\npikes,2");
    let changes = json!([{ "uri": editor.uri("lists/army.txt"), "type": 2 }]);
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert!(editor.diagnostics_for("mine.wgr").is_empty());
    let list = json!({ "baseUri": editor.uri("lists"), "pattern": "army.txt" });
    assert_eq!(editor.watched, [json!("**/*.{wgr,csv}"), list]);
}

#[test]
fn a_client_gets_only_what_it_can_show() {
    let text = "## A *bold* `long_shot`.\nconst range = 2\nenum Side { red }\nran‸ge";
    assert!(LspClient::start().hover(text).contains("A *bold* `long_shot`."));

    let features = json!({
        "hover": { "contentFormat": ["plaintext"] },
        "documentSymbol": {},
        "codeAction": {},
    });
    let mut editor = LspClient::with_capabilities(json!({ "textDocument": features }));
    let hover = editor.hover(text);
    assert!(hover.contains("A bold long_shot.") && !hover.contains('`'), "{hover}");
    let symbols = editor.request_document("documentSymbol", "mine.wgr", json!({}));
    assert_eq!(pluck(&symbols, "name"), ["range", "Side", "red"]);
    assert_eq!(symbols[2]["containerName"], "Side");
    assert_eq!(symbols[2]["location"]["uri"], editor.uri("mine.wgr"));
    editor.change("mine.wgr", "const bonus = 1\nbonsu");
    let asked = json!({ "range": range(1, 0, 5), "context": { "diagnostics": [] } });
    assert_eq!(editor.request_document("codeAction", "mine.wgr", asked), Value::Null);
    assert!(editor.watched.is_empty());
}

#[test]
fn symbols_outline_even_a_broken_file() {
    let mut editor = LspClient::start();
    editor.open("mine.wgr", &format!("{RULES}rule half(\ntest \"it tells\" {{ expect yes }}\n"));
    let symbols = editor.request_document("documentSymbol", "mine.wgr", json!({}));
    let names = ["Cover", "Troop", "Unit", "strength", "shot", "half", "it tells"];
    assert_eq!(pluck(&symbols, "name"), names);
    assert_eq!(pluck(&symbols[2]["children"], "name"), ["troop", "dp", "cover"]);
    assert_eq!(symbols[2]["selectionRange"], range(8, 7, 11));
}

#[test]
fn formatting_keeps_line_ends_and_leaves_a_broken_file_alone() {
    let mut editor = LspClient::start();
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    editor.open("mine.wgr", "const a=1\r\nconst b=2");
    let edits = editor.request_document("formatting", "mine.wgr", options.clone());
    assert_eq!(pluck(&edits, "newText"), ["const a = 1\r\nconst b = 2\r\n"]);
    assert_eq!(edits[0]["range"]["end"], json!({ "line": 1, "character": 9 }));
    editor.change("mine.wgr", "const a=(");
    assert_eq!(editor.request_document("formatting", "mine.wgr", options), Value::Null);
}

#[test]
fn every_place_in_a_half_typed_file_has_an_answer() {
    let mut editor = LspClient::start();
    let text = "use \"é.wgr\"\r\nrule 𝒳(a: [Int]) {\r\n  a[1..2].x with (b: “q\\\"”) # (\n}}amend a{drop \"";
    for (cut, _) in text.char_indices() {
        for method in ["hover", "completion", "definition"] {
            editor.request_at(method, &format!("{}‸", &text[..cut]));
            editor.request_at(method, &format!("{}‸{}", &text[..cut], &text[cut..]));
        }
    }
    let beyond = json!({ "position": { "line": 99, "character": u32::MAX } });
    assert_eq!(editor.request_document("hover", "mine.wgr", beyond.clone()), Value::Null);
    assert_eq!(editor.request_document("hover", "never_opened.wgr", beyond), Value::Null);
    editor.open("mine.wgr", "not\0text");
    assert_eq!(editor.diagnostics_for("mine.wgr")[0]["code"], "not-text");
}

#[test]
fn malformed_messages_are_refused_and_the_session_goes_on() {
    let mut editor = LspClient::start();
    for (body, code) in [("{not json", -32700), ("[]", -32600), (r#"{"id":4,"method":7}"#, -32600)]
    {
        editor.send(body);
        assert_eq!(editor.read_response()["error"]["code"], code, "{body}");
    }
    editor.server.stdin.as_mut().unwrap().write_all(b"Content-Length: many\r\n\r\n{}").unwrap();
    editor.notify("textDocument/didOpen", json!(3));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);

    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
