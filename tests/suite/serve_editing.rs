//! What the workbench's server tells the page's editor.

use serde_json::{Value, json};

use crate::serve_client::Server;
use crate::support::TestDir;

/// Characters of two, three and four bytes, the last of which is two UTF-16 units.
const HEADING: &str = "# é – 🎲\n";

struct Editor {
    server: Server,
    _folder: TestDir,
}

impl Editor {
    fn start(files: &[(&str, &str)]) -> Self {
        let folder = TestDir::with(files);
        Self { server: Server::start(&folder, "."), _folder: folder }
    }

    fn ask(&self, route: &str, text: &str) -> Value {
        self.server.answer(route, body(text))
    }

    /// Asks about the place of the `‸`, and returns the text without it.
    fn ask_at(&self, route: &str, marked: &str) -> (String, Value) {
        let (before, after) = marked.split_once('‸').unwrap();
        let text = format!("{before}{after}");
        let mut asked = body(&text);
        asked["offset"] = before.encode_utf16().count().into();
        (text, self.server.answer(route, asked))
    }

    /// The text after the first fix of its first mistake.
    fn fixed(&self, text: &str) -> String {
        let mut units: Vec<_> = text.encode_utf16().collect();
        for edit in elements(&self.ask("mistakes", text)[0]["fixes"][0]["edits"]).iter().rev() {
            let insert = edit["insert"].as_str().unwrap().encode_utf16();
            units.splice(offset(&edit["from"])..offset(&edit["to"]), insert);
        }
        String::from_utf16(&units).unwrap()
    }
}

fn body(text: &str) -> Value {
    json!({ "module": "règles.wgr", "files": { "règles.wgr": text } })
}

fn elements(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

fn offset(number: &Value) -> usize {
    number.as_u64().unwrap().try_into().unwrap()
}

/// As JavaScript's `slice`.
fn slice(text: &str, from: &Value, to: &Value) -> String {
    let units: Vec<_> = text.encode_utf16().collect();
    String::from_utf16(&units[offset(from)..offset(to)]).unwrap()
}

fn covered(text: &str, range: &Value) -> String {
    slice(text, &range["from"], &range["to"])
}

/// The text under `HEADING`, as it might have been saved.
fn as_saved(text: &str) -> [String; 4] {
    let text = format!("{HEADING}{text}");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [windows, text.replace('\n', "\r"), text.replace('\n', "\u{2028}"), text]
}

#[test]
fn colours_cover_their_tokens_even_in_a_file_with_mistakes() {
    let editor = Editor::start(&[]);
    for text in as_saved("## Été\nrule échec() = 2d6 +\n") {
        let colours = editor.ask("colours", &text);
        let describe = |x: &Value| format!("{} {}", x[2], slice(&text, &x[0], &x[1]));
        let found: Vec<_> = elements(&colours).iter().map(describe).collect();
        let expected =
            [r#""comment" # é – 🎲"#, r#""doc" ## Été"#, r#""keyword" rule"#, r#""number" 2"#];
        assert_eq!(found, [&expected[..], &[r#""thrown" d6"#]].concat());
    }
}

#[test]
fn a_mistake_has_its_range_and_a_fix_that_mends_it() {
    let editor = Editor::start(&[]);
    for text in as_saved("dégâts = 2\n\nd6 + dégât\n") {
        let found = editor.ask("mistakes", &text);
        assert_eq!(elements(&found).len(), 1, "{found}");
        assert_eq!((covered(&text, &found[0]), offset(&found[0]["line"])), ("dégât".into(), 4));
        assert_eq!(found[0]["fixes"][0]["title"], "Change `dégât` to `dégâts`");
        assert_eq!(editor.fixed(&text), text.replace("+ dégât", "+ dégâts"));
    }
}

#[test]
fn a_free_name_is_set_before_the_first_step() {
    let editor = Editor::start(&[]);
    for (text, expected) in [
        ("2d6 + press", "press = 1\n2d6 + press"),
        ("a = d6; (a + élan)", "élan = 1\na = d6; (a + élan)"),
        ("if charging then 2d6 else d6", "charging = yes\nif charging then 2d6 else d6"),
        (
            "const top = 2\n## Throw.\nd6 + press + top",
            "const top = 2\npress = 1\n## Throw.\nd6 + press + top",
        ),
        (
            "you want most result; press * (you choose \"dice\" from 1..2)",
            "you want most result; press = 1; press * (you choose \"dice\" from 1..2)",
        ),
    ] {
        assert_eq!(editor.fixed(text), expected);
        assert_eq!(editor.ask("mistakes", expected), json!([]), "{expected}");
    }
}

#[test]
fn a_mistake_in_another_file_is_shown_at_its_import_with_no_fix() {
    let editor = Editor::start(&[("base.wgr", "const bonus = 1\nrule hit() = d6 + bonsu\n")]);
    let text = format!("{HEADING}extends \"base.wgr\"\n");
    let found = editor.ask("mistakes", &text)[0].take();
    assert_eq!(covered(&text, &found), "\"base.wgr\"");
    assert_eq!([&found["file"], &found["line"]], [&json!("base.wgr"), &json!(2)]);
    assert_eq!([&found["isElsewhere"], &found["fixes"]], [&json!(true), &json!([])]);
}

#[test]
fn completion_replaces_what_is_typed_of_a_name() {
    let editor = Editor::start(&[]);
    for marked in as_saved("record Unit { élan: 1..6 = 2 }\nrule charge(unit: Unit) = unit.él‸\n")
    {
        let (text, found) = editor.ask_at("complete", &marked);
        assert_eq!(covered(&text, &found), "él");
        assert_eq!([&found["items"][0]["insert"], &found["items"][0]["kind"]], ["élan", "field"]);
    }
    assert_eq!(editor.ask_at("complete", "x = 1..‸").1, Value::Null);
}

#[test]
fn hover_gives_a_safe_description_and_the_odds() {
    let editor = Editor::start(&[]);
    for marked in as_saved("## A <b>hit</b> with `long_bow`.\nrule touché() = d6 >= 5\ntou‸ché()")
    {
        let (text, found) = editor.ask_at("hover", &marked);
        assert_eq!(covered(&text, &found), "touché");
        assert_eq!(found["doc"], "<p>A &lt;b&gt;hit&lt;/b&gt; with <code>long_bow</code>.</p>\n");
        assert!(found["odds"].as_str().unwrap().contains("33.33%"), "{found}");
    }
}

#[test]
fn any_offset_is_answered() {
    let (editor, mut asked) = (Editor::start(&[]), body("\u{feff}🎲\r\né"));
    for offset in (0..8).chain([u32::MAX]) {
        asked["offset"] = offset.into();
        assert_eq!(editor.server.answer("hover", asked.clone()), Value::Null);
        editor.server.answer("complete", asked.clone());
    }
}

#[test]
fn a_library_module_has_colours_and_hovers() {
    let server = &Editor::start(&[]).server;
    let mut asked = json!({ "module": "impetus" });
    let source = server.answer("source", asked.clone());
    let text = source["text"].as_str().unwrap();
    let offset = text[..text.find("\nrule melee").unwrap()].encode_utf16().count() + 1;
    let colours = server.answer("colours", asked.clone());
    assert!(elements(&colours).contains(&json!([offset, offset + 4, "keyword"])));
    asked["offset"] = (offset + 6).into();
    let hover = server.answer("hover", asked);
    assert!(hover["heading"].as_str().unwrap().starts_with("rule melee("), "{hover}");
    assert!(server.ask("colours", json!({ "module": "nowhere" }))["mistakes"].is_array());
}

#[test]
fn formatting_gives_the_tidy_text_or_the_mistake_in_its_way() {
    let editor = Editor::start(&[]);
    assert_eq!(editor.ask("format", "é=2d6+1\r\né"), "é = 2d6 + 1\né\n");
    assert_eq!(editor.server.ask("format", body("a = 1\nb = )"))["mistakes"][0]["line"], 2);
}
