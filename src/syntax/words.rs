//! Words that keep their author's spelling, and the plain names that go with them.
//!
//! A word's *key* identifies it in its enum, in JSON and in snapshots. It is the plain name where
//! the word has one, and otherwise the spelling.

use logos::Logos;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

pub use super::spreadsheet::to_identifier;
use super::token::TokenKind;
use super::tree::{EnumWord, ExprKind, Name, Word};
use crate::source::Span;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

impl Word {
    /// Its key is provisional until [`settle_keys`] has seen the rest of its enum.
    pub fn new(text: &str) -> Self {
        let spelling = tidy_spelling(text);
        Self { key: plain_name(&spelling).unwrap_or_else(|| spelling.clone()), spelling }
    }
}

impl ExprKind {
    pub fn word(spelling: &str) -> Self {
        Self::Word(Box::new(Word::new(spelling)))
    }
}

impl EnumWord {
    pub fn spelt(spelling: &str, span: Span) -> Self {
        let Word { key, spelling } = Word::new(spelling);
        Self { name: Name { text: key, span }, spelling: Some(spelling), doc: Vec::new() }
    }
}

/// The text in NFC, on one line, with single spaces.
pub fn tidy_spelling(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// `t_34_85` for `T-34/85`. `None` if that would start with a digit or be reserved.
pub fn plain_name(spelling: &str) -> Option<String> {
    Some(to_identifier(spelling)).filter(|name| is_name(name))
}

/// Whether the text can be written without quotes.
pub fn is_name(text: &str) -> bool {
    let mut lexer = TokenKind::lexer(text);
    lexer.next() == Some(Ok(TokenKind::Name)) && lexer.span() == (0..text.len())
}

/// A word's key as a rule writes it: `light_horse`, or `"88mm Flak"`.
pub fn word_source(key: &str) -> String {
    if is_name(key) { key.into() } else { quote_word(key) }
}

pub fn quote_word(spelling: &str) -> String {
    format!("\"{}\"", spelling.replace('"', "\\\""))
}

/// Takes a plain name away from the words of one enum that would share it. Each is a key, with its
/// spelling unless it was declared as a name.
///
/// The name stays with a word that was declared by it, or else with the only one that differs from
/// it in no more than capitals and spaces: `DR` keeps `dr` beside `DR*`.
pub fn settle_keys(words: &mut [(&mut String, Option<&str>)]) {
    let mut by_key = FxHashMap::<&str, Vec<usize>>::default();
    for (position, (key, _)) in words.iter().enumerate() {
        by_key.entry(key).or_default().push(position);
    }
    let mut losers = Vec::new();
    for (key, rivals) in by_key.into_iter().filter(|(_, rivals)| rivals.len() > 1) {
        let distance = |at: usize| match words[at].1 {
            None => 0,
            Some(spelling) if spelling == key => 0,
            Some(spelling) if spelling.to_lowercase().replace(' ', "_") == key => 1,
            Some(_) => 2,
        };
        let least = rivals.iter().map(|&at| distance(at)).min().unwrap_or(0);
        let mut nearest = rivals.iter().filter(|&&at| distance(at) == least).map(|&at| words[at].1);
        let first = nearest.next();
        let has_keeper = least == 0 || nearest.all(|other| Some(other) == first);
        losers.extend(rivals.iter().copied().filter(|&at| !has_keeper || distance(at) > least));
    }
    for at in losers {
        if let (key, Some(spelling)) = &mut words[at] {
            **key = (*spelling).into();
        }
    }
}

/// The spelling between the quotes, if the text has them.
pub fn unquote_word(text: &str) -> Option<String> {
    let inside = text.trim().strip_prefix(QUOTES)?.strip_suffix(QUOTES)?;
    Some(tidy_spelling(&inside.replace("\\\"", "\"")))
}

/// The position of the word that `typed` stands for, among `words`, each with its key and spelling.
///
/// That is the one spelt so, or else the only one that differs in letter case, or that was declared
/// by the plain name of `typed`.
pub fn find_word<'w>(
    typed: &str,
    words: impl Iterator<Item = (u32, &'w str, &'w str)>,
) -> Option<u32> {
    let (lowercase, name) = (typed.to_lowercase(), to_identifier(typed));
    // A mark at either end changes the meaning: `A+` is not `a`.
    let is_prose = typed.starts_with(char::is_alphanumeric)
        && typed.trim_end_matches([')', '.', '!', '?']).ends_with(char::is_alphanumeric);
    let mut near = Vec::new();
    for (position, key, spelling) in words {
        if typed == spelling || typed == key {
            return Some(position);
        }
        let folded = spelling.to_lowercase();
        if folded == lowercase || is_prose && folded == name {
            near.push(position);
        }
    }
    near.pop().filter(|_| near.is_empty())
}

/// As [`find_word`], or else the only word that differs in its kind of apostrophe too.
pub fn find_word_loosely<'w>(
    typed: &str,
    words: impl Iterator<Item = (u32, &'w str, &'w str)> + Clone,
) -> Option<u32> {
    find_word(typed, words.clone()).or_else(|| {
        let typed = fold_apostrophes(typed);
        let mut alike = words.filter(|word| fold_apostrophes(word.2) == typed);
        Some(alike.next()?.0).filter(|_| alike.next().is_none())
    })
}

/// In small letters, with the keyboard's apostrophe for the one that a spreadsheet puts in.
pub fn fold_apostrophes(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// Splits at each separator that is outside brackets and quotes.
pub fn split_outside_quotes(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted, mut previous) = (0_usize, false, ' ');
    text.split(move |character: char| {
        match character {
            // After a letter or a figure, an opening quote is an inch mark.
            '"' if previous != '\\' => is_quoted = !is_quoted && !previous.is_alphanumeric(),
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
        depth == 0 && !is_quoted && is_separator(character)
    })
}

/// Whether the text has only a name's characters, as `d6` and `if` do too.
pub fn is_identifier(word: &str) -> bool {
    let mut characters = word.chars();
    characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(unicode_ident::is_xid_continue)
}
