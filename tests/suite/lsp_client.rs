//! An editor that drives `wgr lsp` over its standard input and output.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::TestDir;

pub const RULES: &str = r#"enum Cover { open, hedge }

enum Troop {
  | troop    | grade |
  | militia  | 1     |
  | regulars | 2     |
}

record Unit {
  troop: Troop = regulars
  dp: 0..5 = 0  ## Disorder points.
  cover: Cover = open
}

modifiers strength(us: Unit) {
  +3 "behind a hedge" if us.cover == hedge
  -2 "disorder point" per us.dp
}

## Whether a <b>shot</b> tells.
rule shot(need: Int = 5) = d6 >= need
"#;

pub struct LspClient {
    pub folder: TestDir,
    pub server: Child,
    replies: BufReader<ChildStdout>,
    diagnostics: HashMap<String, Value>,
    /// The patterns of the files that the server has asked to have watched.
    pub watched: Vec<Value>,
}

impl LspClient {
    /// With `RULES` on the disk as `rules.wgr`.
    pub fn start() -> Self {
        Self::with_capabilities(json!({}))
    }

    pub fn with_capabilities(capabilities: Value) -> Self {
        let folder = TestDir::with(&[("rules.wgr", RULES)]);
        let mut command = folder.command(&["lsp", "--stdio", "--clientProcessId=1"]);
        // Only the folder that the client names can then hold the rules.
        folder.write("elsewhere/empty", "");
        command.current_dir(folder.path().join("elsewhere"));
        command.env("XDG_CACHE_HOME", folder.path().join("cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { folder, server, replies, diagnostics: HashMap::new(), watched: Vec::new() };
        let folders = json!([{ "uri": editor.uri(""), "name": "club" }]);
        let params = json!({ "workspaceFolders": folders, "capabilities": capabilities });
        let reply = editor.request("initialize", params);
        editor.notify("initialized", json!({}));
        assert_eq!(reply["result"]["capabilities"]["hoverProvider"], true);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let in_folder = format!("file://{}/{name}", self.folder.path().display());
        if name.contains(':') { name.into() } else { in_folder }
    }

    pub fn send(&mut self, body: &str) {
        let input = self.server.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.send(&request.to_string());
        self.read_response()
    }

    /// The next response. Diagnostics that come before it are kept.
    pub fn read_response(&mut self) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.replies.read_line(&mut header).unwrap());
            let length = header.trim().strip_prefix("Content-Length: ").expect("a header");
            let mut body = vec![0; length.parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["method"].is_null() {
                return message;
            } else if let Some(uri) = message["params"]["uri"].as_str() {
                self.diagnostics.insert(uri.into(), message["params"]["diagnostics"].clone());
            } else if message["method"] == "client/registerCapability" {
                let watchers =
                    &message["params"]["registrations"][0]["registerOptions"]["watchers"];
                let watchers = watchers.as_array().unwrap().iter();
                self.watched.extend(watchers.map(|watcher| watcher["globPattern"].clone()));
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let opened =
            json!({ "uri": self.uri(name), "languageId": "wgr", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": opened }));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "version": 2 });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
    }

    pub fn request_document(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        let reply = self.request(&format!("textDocument/{method}"), params);
        assert_eq!(reply["error"], Value::Null);
        reply["result"].clone()
    }

    pub fn diagnostics_for(&mut self, name: &str) -> Vec<Value> {
        self.request_document("documentSymbol", name, json!({}));
        self.diagnostics[&self.uri(name)].as_array().unwrap().clone()
    }

    /// Opens the text as `mine.wgr`, and asks about the place marked `‸`.
    pub fn request_at(&mut self, method: &str, text: &str) -> Value {
        let (before, after) = text.split_once('‸').unwrap();
        self.open("mine.wgr", &[before, after].concat());
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.request_document(method, "mine.wgr", json!({ "position": position }))
    }

    pub fn hover(&mut self, text: &str) -> String {
        self.request_at("hover", text)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    pub fn completions(&mut self, text: &str) -> Vec<String> {
        pluck(&self.request_at("completion", text), "label")
    }

    /// The file's name, and its text from the definition to the end of that line.
    pub fn definition(&mut self, text: &str) -> String {
        let found = self.request_at("definition", text);
        let path = found["uri"].as_str().expect(text).strip_prefix("file://").unwrap();
        let file = fs::read_to_string(path).unwrap_or_else(|_| text.replace('‸', ""));
        let start = |part: &str| found["range"]["start"][part].as_u64().unwrap() as usize;
        let rest = &file.lines().nth(start("line")).unwrap()[start("character")..];
        format!("{}: {rest}", path.rsplit('/').next().unwrap())
    }
}

impl Drop for LspClient {
    fn drop(&mut self) {
        // Waiting closes the server's input, which ends it.
        self.server.wait().unwrap();
    }
}

pub fn pluck(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().into()).collect()
}

pub fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}
