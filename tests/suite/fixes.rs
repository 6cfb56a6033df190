//! Tests helps by applying them.
//!
//! Each fix that a help offers must remove its mistake and bring no other. A help that spells code
//! must offer it as a fix, unless the code has a `…`, is introduced as an example, or is listed here.

use wgr::Diagnostic;
use wgr::api::{CheckRequest, Context, MemoryLoader, ModuleRef, OddsRequest, Query, SweepRequest};

use crate::house_rules::GAME;

/// The starts of helps whose code is only a pattern, or belongs where no edit can put it.
const PATTERNS: &[&str] = &[
    "Add the arm",
    "Add a column headed",
    "Change `5..6` to `5..8`", // The rung is in the base, which a house rule leaves as it is.
    "Deal with `.len() == 0`",
    "End the text with",
    "For the input, end the settings with",
    "Give the lowest first: `clamp",
    "Give the value a name on an earlier line",
    "In a rulebook",
    "Outside a table, write",
    "Replace it whole",
    "To change it, write",
    "Write `militia_grade` in that cell",
];

/// What follows one of these, up to the end of its sentence, is an example.
const EXAMPLE_MARKS: [&str; 3] = ["as in ", "such as ", "like "];

/// Files, and a `check`, `odds` or `sweep` as it would follow `wgr`.
#[derive(Clone, Debug)]
pub struct Attempt {
    files: Vec<(String, String)>,
    arguments: Vec<String>,
}

impl Attempt {
    pub fn new(files: &[(&str, &str)], arguments: &[&str]) -> Self {
        let files = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        Self { files, arguments: arguments.iter().map(|&word| word.into()).collect() }
    }

    pub fn rules(source: &str) -> Self {
        Self::new(&[("rules.wgr", source)], &["check", "rules.wgr"])
    }

    pub fn house_rule(changes: &str) -> Self {
        let club = format!("extends \"game.wgr\"\n{changes}");
        Self::new(&[("game.wgr", GAME), ("club.wgr", &club)], &["check", "club.wgr"])
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let add = |loader: MemoryLoader, (name, text): &(String, String)| {
            loader.file(name, text.as_str())
        };
        let loader = self.files.iter().fold(MemoryLoader::new(), add);
        let context = Context::new(&loader);
        let found = match self.arguments[0].as_str() {
            "check" => {
                let request = CheckRequest::new(vec![ModuleRef::file(&self.arguments[1])]);
                context.check(&request).map(|answer| answer.diagnostics().to_vec())
            }
            "odds" => context.odds(&OddsRequest::new(self.query())).map(|x| x.warnings().to_vec()),
            _ => context.sweep(&SweepRequest::new(self.query())).map(|x| x.warnings().to_vec()),
        };
        found.unwrap_or_else(|error| error.diagnostics().to_vec())
    }

    fn query(&self) -> Query {
        let (mut query, mut words) = (Query::default(), self.arguments[1..].iter());
        while let Some(word) = words.next() {
            match (word.as_str(), word.split_once('=')) {
                ("--of", _) => query.of.push(words.next().unwrap().clone()),
                ("--given", _) => query.given = words.next().cloned(),
                ("impetus", _) => query.module = Some(ModuleRef::Library(word.clone())),
                _ if word.ends_with(".wgr") => query.module = Some(ModuleRef::file(word)),
                (_, Some((name, value))) if query.text.is_some() => query = query.set(name, value),
                _ => query.text = Some(word.clone()),
            }
        }
        query
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.files.iter_mut().map(|(_, text)| text).chain(&mut self.arguments)
    }

    /// Returns the text that each fix leaves.
    #[track_caller]
    pub fn apply_fixes(&self) -> Vec<String> {
        let (found, mut results) = (self.diagnostics(), Vec::new());
        let written: String = self.clone().texts().map(|text| format!("{text}\n")).collect();
        for (position, diagnostic) in found.iter().enumerate() {
            let fixes = diagnostic.applied_fixes();
            let spellings: Vec<_> =
                fixes.iter().flat_map(|fix| fix.0).map(String::as_str).collect();
            assert_spells_only(diagnostic.help().unwrap_or_default(), &spellings, &written);
            for (_, before, after) in fixes {
                let mut mended = self.clone();
                let text = mended.texts().find(|text| text.trim_end() == before.trim_end());
                text.expect("a fix is in the user's own text").clone_from(&after);
                let mut others: Vec<_> = found.iter().map(Diagnostic::code).collect();
                others.remove(position);
                for left in mended.diagnostics() {
                    // A line that did not parse may turn out to have no use.
                    let is_revealed = left.code().starts_with("unused-") && diagnostic.is_error();
                    match others.iter().position(|&code| code == left.code()) {
                        Some(known) => _ = others.remove(known),
                        None => assert!(is_revealed, "{diagnostic}\nleads to\n{after}\n\n{left}"),
                    }
                }
                results.push(after);
            }
        }
        results
    }

    #[track_caller]
    pub fn assert_helps_work(&self) {
        self.apply_fixes();
    }
}

#[track_caller]
pub fn assert_spells_only(help: &str, fixes: &[&str], written: &str) {
    assert_eq!(unfixed_code(help, fixes, written), None, "this has no fix: {help}");
}

/// Code in a help that is new to the user's text, or that it says to write, and that no fix spells.
fn unfixed_code<'h>(help: &'h str, fixes: &[&str], written: &str) -> Option<&'h str> {
    if PATTERNS.iter().any(|pattern| help.starts_with(pattern)) {
        return None;
    }
    let (pieces, mut is_example) = (help.split('`').collect::<Vec<_>>(), false);
    pieces.as_chunks().0.iter().find_map(|&[prose, code]| {
        let sentence = prose.rsplit(". ").next().unwrap();
        is_example &= sentence == prose;
        is_example |= EXAMPLE_MARKS.iter().any(|mark| sentence.contains(mark));
        let is_dictated = ["rite ", "rite just ", "you mean ", "` to "]
            .iter()
            .any(|verb| format!("`{prose}").ends_with(verb));
        let bare = code.trim_start_matches('.').trim_end_matches("()").trim_end_matches(':');
        let is_word = bare.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
        let is_mark = !code.contains(char::is_alphanumeric);
        let is_mention = !is_dictated && (is_word || is_mark || written.contains(code));
        let is_pattern = is_example || code.contains('…') || code.starts_with("wgr ");
        (!is_mention && !is_pattern && !fixes.contains(&code)).then_some(code)
    })
}

#[test]
fn a_help_that_spells_code_with_no_fix_is_caught() {
    assert_eq!(unfixed_code("Write `x.max()`.", &[], "x"), Some("x.max()"));
    assert_eq!(unfixed_code("Did you mean `press`?", &[], "press"), Some("press"));
    assert_eq!(unfixed_code("Try `a + 1`, or `a - 1`.", &["a + 1"], "a"), Some("a - 1"));
    assert_eq!(unfixed_code("It is like `a + 1`. Try `a - 1`.", &[], "a"), Some("a - 1"));
    assert_eq!(unfixed_code("Set `a` first, as in `a = 0`.", &[], "a"), None);
}

/// Each source, and the whole text that its first fix must leave.
#[test]
fn fixes_keep_brackets_and_meaning() {
    let cases = [
        ("(2d6.sorted() + 3d8.sorted()).highest()", "(2d6.sorted() + 3d8.sorted()).max()"),
        ("(2d6.sorted() + [1]).last()", "(2d6.sorted() + [1]).reversed().first()"),
        ("(3 of d6).max()", "(3 of d6).highest()"),
        ("4d6.max(3)", "4d6.highest(3)"),
        ("max(3 of d6)", "(3 of d6).highest()"),
        ("min([1] + [2])", "([1] + [2]).min()"),
        ("3d6.any(6) == yes", "(3d6.count(6) > 0) == yes"),
        ("3d6.all(4+)", "3d6.drop(4+).len() == 0"),
        ("3d6.first()", "3d6.sorted().first()"),
        ("(3 of d6)[1]", "(3 of d6).sorted()[1]"),
        ("[n for n in 3 of d6]", "[n for n in (3 of d6).sorted()]"),
        ("[n for n in d6 + 1]", "[n for n in 1..d6 + 1]"),
        ("floor([1] + [2])", "floor(([1] + [2]).sum())"),
        ("1 + (d6 > 3)", "1 + (if (d6 > 3) then 1 else 0)"),
        ("not (if d6 > 3 then 1 else 0)", "not (if d6 > 3 then 1 else 0) > 0"),
        ("d6 + 1\nd6 + 2", "return d6 + 1\nd6 + 2"),
        ("[1] + 2", "[1] + [2]"),
        ("(d6 - 4).abs()", "abs(d6 - 4)"),
        ("(hits: d6).hits()", "(hits: d6).hits"),
        ("3d6.sum", "3d6.sum()"),
        ("x = 2\nx(3)", "x = 2\nx * (3)"),
        ("n = 2\n3d6.count((n + 1))", "n = 2\n3d6.count(== (n + 1))"),
        ("(5 of d6) >= 4", "(5 of d6).count(4+)"),
        ("if 8d6 >= 5 then 1 else 0", "if 8d6.count(5+) > 0 then 1 else 0"),
        ("rule f(n: [Int]) = n\nf(2)", "rule f(n: [Int]) = n\nf([2])"),
        ("## Doc.\n\nimpetus.celts", "## Doc.\n\nuse impetus\nimpetus.celts"),
        ("modifiers m() {\n  +1 \"a\"\n  cap 2\n}", "modifiers m() {\n  +1 \"a\"\n  cap ..2\n}"),
        ("x = d6\nx *= 1 + 1\nx", "x = d6\nx = x * (1 + 1)\nx"),
        ("x: d6\nx", "x = d6\nx"),
        ("(hits = 2)", "(hits: 2)"),
        ("if d6 > 3 { 1 } else { 2 } + 1", "(if d6 > 3 { 1 } else { 2 }) + 1"),
        ("d6 > 3 : 2", "d6 > 3:2"),
        ("record Arm { \"Light Horse\" = no }", "record Arm { light_horse = no }"),
        ("n = 2\nnd6", "n = 2\nn d6"),
        ("(hits: d6) + 1", "(hits: d6).hits + 1"),
        ("d6 > .5", "d6 > 0.5"),
        ("2 d 6", "2d6"),
        ("4d6 kh3", "4d6kh3"),
        ("2dav", "2d{2, 3, 3, 4, 4, 5}"),
        ("d6 x 2", "d6 * 2"),
        ("!yes", "not yes"),
        ("record Unit { figures Int }", "record Unit { figures: Int }"),
        ("enum Arm { light horse }", "enum Arm { light_horse }"),
        ("4d6r1kh3", "4d6.reroll(1).highest(3)"),
        ("4d6kh3r1", "4d6.reroll(1).highest(3)"),
        ("4d6!dl1", "4d6.explode(6).highest(3)"),
        ("4d6ro1k3", "4d6ro1kh3"),
        ("d6!!>5", "d6.explode(5+)"),
    ];
    let wrong = cases.iter().filter_map(|(source, mended)| {
        let first = Attempt::rules(source).apply_fixes().into_iter().next();
        (first.as_deref() != Some(mended)).then(|| format!("{source:?} gives {first:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}
