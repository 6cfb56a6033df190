//! Resolves a spreadsheet's labels, such as `Light Horse`, to identifiers in the rules.

use logos::Logos;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_ident::{is_xid_continue, is_xid_start};
use unicode_normalization::UnicodeNormalization;

use super::fields::is_blank;
use crate::source::english::capitalise;
use crate::syntax::token::TokenKind;

const APOSTROPHES: [char; 2] = ['\'', '’'];
const DASHES: [char; 5] = ['-', '–', '—', '‐', '‑'];

/// The names in the rules that affect how a spreadsheet is parsed.
pub struct SpreadsheetVocabulary<'a> {
    /// The name of the item that the rows belong to.
    pub item_name: String,
    pub parameters: Vec<String>,
    /// The names of the items in the rules, constants among them.
    pub items: &'a FxHashSet<String>,
    /// Enum words, keyed by their lower-case names.
    pub declared: &'a FxHashMap<String, String>,
}

impl SpreadsheetVocabulary<'_> {
    /// The identifier for `text`: lower case, unless the rules declare it with capitals.
    pub(super) fn resolve(&self, text: &str) -> String {
        let name = to_identifier(text);
        let declared = || self.declared.get(&name);
        self.find_parameter(&name).or_else(declared).cloned().unwrap_or(name)
    }

    fn find_parameter(&self, name: &str) -> Option<&String> {
        let case_insensitive = || self.parameters.iter().filter(|x| x.to_lowercase() == name).min();
        self.parameters.iter().find(|x| *x == name).or_else(case_insensitive)
    }

    pub fn is_item_name(&self, text: &str) -> bool {
        let [own, name] = [self.item_name.as_str(), text].map(folded);
        own == name || name.strip_suffix('s') == Some(&own)
    }

    pub(super) fn is_parameter(&self, text: &str) -> bool {
        self.find_parameter(&to_identifier(text)).is_some()
    }

    /// Whether the name may stand for a number.
    pub(super) fn is_variable(&self, text: &str) -> bool {
        self.is_parameter(text)
            || self.items.contains(text)
            || self.items.contains(&self.resolve(text))
    }

    /// Whether this is one name, such as `Men-at-Arms (Foot)`, rather than an expression.
    pub(super) fn is_phrase(&self, text: &str) -> bool {
        let words: Vec<_> = split_words(text).collect();
        let Some(first) = words.first().filter(|_| text.starts_with(is_xid_start)) else {
            return false;
        };
        let after_first = text[first.len()..].trim_start_matches(is_blank);
        let is_parameter_expression = self.find_parameter(&to_identifier(first)).is_some()
            && !after_first.is_empty()
            && (!after_first.starts_with(is_xid_continue)
                || token_kind(words[1]).is_some_and(TokenKind::is_binary_operator));
        let starts_with_keyword = words.len() > 1 && matches!(*first, "if" | "match" | "not");
        has_only_prose_punctuation(text)
            && !(is_parameter_expression || starts_with_keyword)
            && words.iter().all(|word| token_kind(word) != Some(TokenKind::Die))
    }

    /// The expression with its names spelt as in the rules, preserving byte offsets. Outside a
    /// header, a name before `(` or `.` may be a type, and keeps its case.
    pub(super) fn resolve_names(&self, text: &str, is_heading: bool) -> String {
        let mut plain = text.to_owned();
        for (kind, bytes) in TokenKind::lexer(text).spanned() {
            let may_be_type = text[bytes.end..].starts_with(['(', '.']) && !is_heading;
            match kind {
                Ok(TokenKind::Text) => break,
                Ok(TokenKind::Name) if !may_be_type => {
                    let name = self.resolve(&text[bytes.clone()]);
                    if name.len() == bytes.len() {
                        plain.replace_range(bytes, &name);
                    }
                }
                _ => {}
            }
        }
        plain
    }
}

pub fn parse_truth(name: &str) -> Option<bool> {
    match name {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// The value of `TRUE` or `FALSE` as a spreadsheet in another language exports it.
pub fn translated_truth(text: &str) -> Option<bool> {
    const TRUE: &str = "WAHR VRAI VERDADERO VERDADEIRO VERO WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ ИСТИНА DOĞRU";
    const FALSE: &str =
        "FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS ЛОЖЬ YANLIŞ";
    let is_among = |words: &str| words.split(' ').any(|word| word == text);
    (is_among(TRUE) || is_among(FALSE)).then(|| is_among(TRUE))
}

/// `King's Own Foot` as `kings_own_foot`.
pub fn to_identifier(text: &str) -> String {
    let text = text.replace(APOSTROPHES, "").replace('\u{ad}', "").to_lowercase();
    split_words(&text).collect::<Vec<_>>().join("_").nfc().collect()
}

/// `vs_foot` as `VsFoot`.
pub fn to_type_name(heading: &str) -> String {
    heading.split('_').map(capitalise).collect()
}

/// Without case or word breaks, so that `Light Horse` matches `LightHorse`.
pub fn folded(text: &str) -> String {
    to_identifier(text).replace('_', "")
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_xid_continue(character)).filter(|word| !word.is_empty())
}

fn token_kind(word: &str) -> Option<TokenKind> {
    let mut lexer = TokenKind::lexer(word);
    lexer.next()?.ok().filter(|_| lexer.remainder().is_empty())
}

/// Whether all punctuation is used as in prose, unlike `max(1)`, `unit.dp` and `a - 1`.
fn has_only_prose_punctuation(text: &str) -> bool {
    text.char_indices().all(|(offset, mark)| {
        let (before, after) = (&text[..offset], &text[offset + mark.len_utf8()..]);
        let precedes_word = || after.trim_start_matches(is_blank).starts_with(is_xid_start);
        match mark {
            '(' => before.ends_with(is_blank),
            ')' | '&' => true,
            '.' | '?' => after.is_empty() || after.starts_with(is_blank),
            '/' => precedes_word(),
            _ if DASHES.contains(&mark) => {
                precedes_word() || !before.ends_with(is_blank) && after.starts_with(is_xid_continue)
            }
            _ => is_xid_continue(mark) || is_blank(mark) || APOSTROPHES.contains(&mark),
        }
    })
}
