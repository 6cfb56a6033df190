//! Fuzz tests: no text makes wgr panic or hang, whether it is noise, random tokens or a mutation
//! of a valid file.
//!
//! Whatever checks is also run. A debug build's evaluator asserts that every value has its checked
//! type, so a type error shows as a panic too. The seed is fixed; `PROPTEST_CASES` (256 unless set)
//! scales the number of cases, and `PROPTEST_RNG_SEED` changes the seed.

use std::fs;
use std::num::NonZeroU64;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use proptest::{collection::vec, prop_oneof};

use crate::support::TestDir;

const DICTIONARY: &str = include_str!("any_text.dict");
const SCRIPTS: &str = include_str!("any_text.wgr");
const UNUSUAL_TOKENS: &[&str] = &[
    "\n", "\r", "\t", "\0", "\u{1B}", "\u{85}", "\u{A0}", "\u{301}", "\u{2028}", "\u{FEFF}", "é",
    "兵", "−", "–", "≥", "×", "½", "“", "”", "'", "x", "y",
];

#[test]
fn arbitrary_text_is_answered() {
    for_each(any::<String>(), 256, |text| check_and_run(text));
}

#[test]
fn words_in_any_order_are_answered() {
    for_each(token_soup(), 1024, |text| check_and_run(text));
}

#[test]
fn library_files_with_slips_are_answered() {
    let files = files_in("stdlib", "wgr").iter().map(|file| with_script(file)).collect();
    for_each(mutated(files), 64, |text| check_and_run(text));
}

#[test]
fn scripts_with_slips_are_answered() {
    for_each(mutated(scripts()), 512, |text| check_and_run(text));
}

#[test]
fn the_scripts_play_before_any_slip() {
    for script in scripts() {
        roll_and_sample(&question(&script)).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn any_settings_are_answered() {
    let rules = "enum Arm { foot, horse }\nrecord Unit { arm: Arm = foot, men: 0..9 = 3 }\n\
        const luck = 1\nrule fire(x: Unit, y = [1, 2]) = (hits: x.men d6.count(5+) + luck, y: y)";
    let names = select(&["x", "y", "x.arm", "x.men", "luck"][..]).prop_map(String::from);
    let texts = || prop_oneof![token_soup(), Just("1".into()), Just("result.hits > 0".into())];
    let asked = (prop_oneof![names, token_soup()], texts(), texts(), 0..4);
    for_each(asked, 256, |(name, value, text, place)| {
        let fire = wgr::Question::new("fire").module("rules.wgr").file("rules.wgr", rules);
        assert_error_renders(match place {
            0 => roll_and_sample(&fire.set(name, value)),
            1 => roll_and_sample(&fire.of(text)),
            2 => roll_and_sample(&fire.given(text)),
            _ => fire.replay(text).map(drop),
        });
    });
}

#[test]
fn any_spreadsheet_is_answered() {
    let with_sheets = scripts();
    let (scripts, mut sheets): (Vec<_>, Vec<_>) = (with_sheets.iter())
        .filter_map(|script| script.split_once("\n---\n"))
        .map(|(rules, sheet)| (rules.to_string(), sheet.to_string()))
        .unzip();
    sheets.push(format!("\u{FEFF}{}", sheets[1].replace('\n', "\r\n")));
    let sheets = prop_oneof![1 => token_soup(), 4 => mutated(sheets)];
    for_each((select(scripts), sheets), 512, |(script, sheet)| {
        assert_error_renders(roll_and_sample(&question(script).file("rows.csv", sheet)));
    });
}

#[test]
fn any_snapshot_file_is_answered() {
    let rules = "test \"a total of 12 or more hits\" { snapshot d20 >= 12 }";
    let slipped = mutated(files_in("stdlib", "snap")).prop_map(String::into_bytes);
    let files = prop_oneof![1 => vec(any::<u8>(), 0..40), 3 => slipped];
    for_each(files, 32, |file| {
        let folder = TestDir::with(&[("rules.wgr", rules)]);
        folder.write("rules.snap", file);
        for command in [&["test", "rules.wgr"][..], &["test", "rules.wgr", "--update"]] {
            let run = folder.run(command);
            assert!(matches!(run.status, 0..=2), "{}", run.transcript());
        }
    });
}

/// Runs `default_cases` inputs, scaled by `PROPTEST_CASES`, and shrinks one that panics.
fn for_each<Inputs: Strategy>(inputs: Inputs, default_cases: u32, test: impl Fn(&Inputs::Value)) {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    config.cases = config.cases.saturating_mul(default_cases).div_ceil(256);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        test(&input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

fn check_and_run(text: &str) {
    let found = wgr::check("rules.wgr", text);
    found.iter().for_each(assert_renders);
    if !found.iter().any(wgr::Diagnostic::is_error) {
        assert_error_renders(roll_and_sample(&question(text)));
    }
}

fn question(text: &str) -> wgr::Question {
    let (rules, sheet) = text.split_once("\n---\n").unwrap_or((text, ""));
    wgr::Question::new("").module("rules.wgr").file("rules.wgr", rules).file("rows.csv", sheet)
}

fn roll_and_sample(question: &wgr::Question) -> Result<(), wgr::Error> {
    let roll = question.roll(1)?;
    assert!(!roll.to_string().is_empty());
    let sample = question.sample(NonZeroU64::new(8).unwrap(), 1)?;
    assert!(!sample.to_string().is_empty());
    Ok(())
}

fn assert_error_renders(answer: Result<(), wgr::Error>) {
    if let Err(error) = answer {
        assert!(error.diagnostics().iter().any(wgr::Diagnostic::is_error), "refused in silence");
        error.diagnostics().iter().for_each(assert_renders);
    }
}

fn assert_renders(diagnostic: &wgr::Diagnostic) {
    let rendered = diagnostic.to_string();
    assert!(rendered.contains(diagnostic.code()), "{diagnostic:?} is drawn as:\n{rendered}");
}

fn word() -> impl Strategy<Value = String> + Clone {
    let quoted = DICTIONARY.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
    let words = quoted.map(|word| word.strip_prefix('\\').unwrap_or(word));
    select(words.chain(UNUSUAL_TOKENS.iter().copied()).collect::<Vec<_>>()).prop_map(String::from)
}

fn token_soup() -> impl Strategy<Value = String> {
    let spaced = (word(), select(&[" ", " ", ""][..])).prop_map(|(word, gap)| word + gap);
    vec(spaced, 0..12).prop_map(|words| words.concat())
}

/// An edit to a text's tokens.
#[derive(Clone, Debug)]
enum Mutation {
    Insert(String),
    Replace(String),
    /// Replaces a number with a number or a name with a name, which often still checks.
    SwapSimilar(Index),
    Delete(usize),
    Copy(Index, usize),
}

fn mutated(texts: Vec<String>) -> impl Strategy<Value = String> {
    let mutation = prop_oneof![
        1 => word().prop_map(Mutation::Insert),
        2 => word().prop_map(Mutation::Replace),
        5 => any::<Index>().prop_map(Mutation::SwapSimilar),
        1 => (1..12_usize).prop_map(Mutation::Delete),
        1 => (any::<Index>(), 1..12_usize).prop_map(|(from, length)| Mutation::Copy(from, length)),
    ];
    (select(texts), vec((any::<Index>(), mutation), 1..3)).prop_map(|(text, mutations)| {
        mutations.iter().fold(text, |text, (place, mutation)| mutation.apply(&text, *place))
    })
}

impl Mutation {
    fn apply(&self, text: &str, place: Index) -> String {
        let mut pieces = split_tokens(text);
        let at = place.index(pieces.len());
        let run = |start: usize, length: usize| start..pieces.len().min(start + length);
        let (removed, inserted) = match self {
            Self::Insert(word) => (run(at, 0), vec![word.as_str(), " "]),
            Self::Replace(word) => (run(at, 1), vec![word.as_str()]),
            Self::SwapSimilar(other) => {
                let is_alike = |piece: &&&str| token_class(piece) == token_class(pieces[at]);
                let alike: Vec<_> = pieces.iter().filter(is_alike).collect();
                (run(at, 1), vec![**other.get(&alike)])
            }
            Self::Delete(length) => (run(at, *length), vec![]),
            Self::Copy(from, length) => {
                (run(at, 0), pieces[run(from.index(pieces.len()), *length)].to_vec())
            }
        };
        pieces.splice(removed, inserted);
        pieces.concat()
    }
}

/// Each token with its trailing spaces. There is always at least one.
fn split_tokens(text: &str) -> Vec<&str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (previous, (at, letter)) in text.chars().zip(text.char_indices().skip(1)) {
        if letter != ' ' && !(is_in_word(previous) && is_in_word(letter)) {
            pieces.push(&text[start..at]);
            start = at;
        }
    }
    pieces.push(&text[start..]);
    pieces
}

fn token_class(piece: &str) -> [bool; 3] {
    [char::is_numeric, char::is_lowercase, char::is_uppercase].map(|is| piece.starts_with(is))
}

fn scripts() -> Vec<String> {
    SCRIPTS.split("\n\n").skip(1).map(String::from).collect()
}

/// A library file less its comments and tests, with its first snapshot as its script.
fn with_script(file: &str) -> String {
    let lines = || file.lines().filter_map(|line| line.split('#').next());
    let rules = lines().take_while(|line| !line.starts_with("test "));
    let script = lines().find_map(|line| line.strip_prefix("  snapshot "));
    rules.chain(script).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn files_in(folder: &str, extension: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = paths.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    wanted.map(|path| fs::read_to_string(path).unwrap()).collect()
}
