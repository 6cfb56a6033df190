//! Finds the figures in a cell as stat sheets print them: `24"`, `$15`, `4+*` and `3/6/9`.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use logos::Logos;

use super::fields::is_blank;
use super::numbers::{NumericCell, is_digits, is_vulgar_fraction, parse_mixed_fraction};
use crate::syntax::token::TokenKind;
use crate::syntax::words::is_name;

const FOOTNOTE_MARKS: &str = "*†‡§¹²³⁴⁵⁶⁷⁸⁹⁰";
/// Marks that may stand on either side of a figure. `x2` is a multiplier of 2.
const SIGNS: &str = "$£€¥₽xX×";
const LENGTH_MARKS: &str = "\"”“″'’′°";
/// After a figure, these may change its size (`5k`) or make it dice (`3D`) or a time.
const NOT_UNITS: [&str; 9] = ["k", "K", "M", "d", "D", "bn", "mil", "AM", "PM"];

/// Spellings of one unit, with the usual one first.
const SYNONYMS: [&[&str]; 15] = [
    &["\"", "\"\"", "”", "“", "″", "''", "’’", "in", "ins", "inch", "inche"],
    &["ft", "'", "’", "′", "foot", "feet"],
    &["pts", "pt", "point"],
    &["m", "metre", "meter"],
    &["hexes", "hex", "hexe"],
    &["t", "ton", "tonne"],
    &["km/h", "kph", "kmh"],
    &["yd", "yard"],
    &["kn", "kt", "knot"],
    &["lb", "pound"],
    &["cm", "centimetre", "centimeter"],
    &["km", "kilometre", "kilometer"],
    &["mi", "mile"],
    &["sq", "square"],
    &["x", "×"],
];

/// The bytes of the number or dice in `text`, and its unit, which is empty if there is only a
/// footnote mark or nothing. `None` if the text is anything else. One unit has one spelling.
pub fn split_unit(text: &str) -> Option<(Range<usize>, String)> {
    if is_digits(text) {
        return Some((0..text.len(), String::new()));
    }
    let unmarked = strip_footnote(text);
    let unsigned = unmarked.strip_prefix(|c| SIGNS.contains(c)).unwrap_or(unmarked);
    let prefix = &unmarked[..unmarked.len() - unsigned.len()];
    let unsigned = unsigned.trim_start_matches(is_blank);
    let start = unmarked.len() - unsigned.len();
    let digits_end =
        unsigned.rfind(|c: char| c.is_ascii_digit() || c == '%' || is_vulgar_fraction(c))?;
    let after = unsigned[digits_end..].chars().skip(1).collect::<String>();
    let suffix = after.strip_prefix('+').unwrap_or(&after);
    let figure = &unsigned[..unsigned.len() - suffix.len()];
    // The second plus of `4++` only marks a kind of save.
    let suffix = suffix.trim_start_matches('+').trim_matches(is_blank);
    let is_word = |word: &str| {
        let letters = word.trim_end_matches('.');
        letters.starts_with(char::is_alphabetic)
            && letters.chars().all(|c| c.is_alphabetic() || c == '/')
            && !NOT_UNITS.contains(&letters)
    };
    let is_mark = suffix.chars().all(|c| LENGTH_MARKS.contains(c) || SIGNS.contains(c));
    let is_unit = suffix.is_empty() || prefix.is_empty() && (is_mark || is_word(suffix));
    (is_unit && is_figure(figure))
        .then(|| (start..start + figure.len(), usual_spelling(&[prefix, suffix].concat())))
}

/// The bytes of the one figure in `3 +`, `≥4` or `15 (leather)`, where only a figure can stand.
pub fn bare_figure(text: &str) -> Option<Range<usize>> {
    let whole = strip_footnote(text);
    let is_remarked = |&(before, remark): &(&str, &str)| {
        // `2*(bonus)` and `2 + (bonus)` are arithmetic.
        let ends = ["*", "* ", "+", " + ", "x", "x ", "×", "× "];
        remark.starts_with(char::is_alphabetic)
            && !remark.contains(|c: char| c.is_numeric() || c == ')')
            && !ends.iter().any(|end| before.ends_with(end))
    };
    let remarked = whole.strip_suffix(')').and_then(|x| x.split_once('(')).filter(is_remarked);
    let rest = remarked.map_or(whole, |(before, _)| before).trim_end_matches(is_blank);
    let after_sign = ["≥", ">="].iter().find_map(|sign| rest.strip_prefix(sign));
    let bytes = match (after_sign.map(|x| x.trim_start_matches(is_blank)), rest.strip_suffix('+')) {
        (Some(digits), _) if is_digits(digits) => rest.len() - digits.len()..rest.len(),
        (_, Some(digits)) if is_digits(digits.trim_end_matches(is_blank)) => {
            0..digits.trim_end_matches(is_blank).len()
        }
        _ => remarked.map(|_| 0..rest.len())?,
    };
    // `2/1` and `D1` have two readings.
    let figure = &text[bytes.clone()];
    (!figure.contains(['/', ':']) && figure != "D1" && split_unit(figure).is_some())
        .then_some(bytes)
}

/// `2 x D6` as `2 * D6`, and anything else as it is.
pub fn with_times_sign(text: &str) -> Cow<'_, str> {
    let product =
        (text.contains(['x', 'X']) && !is_name(text)).then(|| text.replace(['x', 'X'], "*"));
    product.filter(|x| is_dice_sum(x)).map_or(text.into(), Cow::Owned)
}

/// `text` without a mark such as `*`, `†` or `[1]` at its end.
pub fn strip_footnote(text: &str) -> &str {
    let bracketed = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let is_note = |&(before, note): &(&str, &str)| {
        !before.is_empty() && note.len() <= 2 && note.chars().all(char::is_alphanumeric)
    };
    let text = bracketed.filter(is_note).map_or(text, |(before, _)| before);
    text.trim_end_matches(|c| FOOTNOTE_MARKS.contains(c) || is_blank(c))
}

fn usual_spelling(unit: &str) -> String {
    let unit = unit.trim_end_matches('.').to_lowercase();
    let is_plural = unit.len() > 2 && !unit.ends_with("/s");
    let singular = unit.strip_suffix('s').filter(|_| is_plural).unwrap_or(&unit);
    let known = SYNONYMS.iter().find(|all| all.contains(&singular));
    known.map_or(singular, |all| all[0]).into()
}

/// Whether this is a number, a target such as `4+`, a fraction, odds, or a sum of dice and numbers.
pub fn is_figure(text: &str) -> bool {
    if NumericCell::parse(text.strip_suffix('+').unwrap_or(text)).is_some()
        || parse_mixed_fraction(text).is_some()
    {
        return true;
    }
    let is_part = |part: &str| NumericCell::parse(part.trim_matches(is_blank)).is_some();
    if text.split_once(['/', ':']).is_some_and(|(above, below)| is_part(above) && is_part(below)) {
        return true;
    }
    is_dice_sum(&with_times_sign(text))
}

fn is_dice_sum(text: &str) -> bool {
    use TokenKind::{Die, Minus, Number, Plus, Star};
    let Ok(kinds) = TokenKind::lexer(text).collect::<Result<Vec<_>, _>>() else { return false };
    kinds.contains(&Die)
        && kinds.iter().all(|kind| matches!(kind, Die | Number | Plus | Minus | Star))
        && matches!(kinds.last(), Some(Die | Number))
        && kinds[0] != Star
}

/// The bytes of each part of a cell such as `4/6`, `12-48` or `+1 / -2`, trimmed. A part may be
/// empty, a dash, or have a unit. Slashes part a cell that has any; else dashes, commas or colons do.
/// A figure in brackets after another, as in `8 (9)`, is a second part.
pub fn split_figures(text: &str) -> Vec<Range<usize>> {
    if let Some(pair) = split_bracketed(text) {
        return pair.into();
    }
    let has_die = LazyCell::new(|| TokenKind::lexer(text).any(|kind| kind == Ok(TokenKind::Die)));
    // A dash at the start of a part is a sign, and in `D6-1` it subtracts.
    let is_range_dash = |offset: usize| {
        let before = text[..offset].trim_end_matches(is_blank);
        before.ends_with(|c: char| c.is_alphanumeric() || LENGTH_MARKS.contains(c)) && !*has_die
    };
    let is_spaced = |offset: usize| text[offset + 1..].starts_with(is_blank);
    let find = |is_separator: &dyn Fn(usize, char) -> bool| {
        let marks = text.char_indices().filter(|&(offset, mark)| is_separator(offset, mark));
        let marks: Vec<_> = marks.map(|(offset, mark)| offset..offset + mark.len_utf8()).collect();
        (!marks.is_empty()).then_some(marks)
    };
    let separators = find(&|_, mark| matches!(mark, '/' | '|' | '\\' | ';'))
        .or_else(|| find(&|offset, mark| mark == ',' && is_spaced(offset)))
        .or_else(|| find(&|offset, mark| "-–—−".contains(mark) && is_range_dash(offset)))
        .or_else(|| find(&|_, mark| mark == ':'))
        .or_else(|| find(&|_, mark| mark == ',' && NumericCell::parse(text).is_none()));
    let mut start = 0;
    let ends = separators.into_iter().flatten().chain(std::iter::once(text.len()..text.len()));
    let parts = ends.map(|separator| {
        let part = &text[start..separator.start];
        let first = separator.start - part.trim_start_matches(is_blank).len();
        start = separator.end;
        first..first + part.trim_matches(is_blank).len()
    });
    parts.collect()
}

fn split_bracketed(text: &str) -> Option<[Range<usize>; 2]> {
    let (before, inside) = text.strip_suffix(')')?.split_once('(')?;
    let first = before.trim_end_matches(is_blank);
    // `2*(3)` and `2+(3)` are arithmetic, but `5+ (4+)` is two targets.
    let is_arithmetic = first.ends_with('*') || first.ends_with('+') && !inside.ends_with('+');
    (!is_arithmetic && split_unit(first).is_some() && split_unit(inside).is_some())
        .then(|| [0..first.len(), before.len() + 1..text.len() - 1])
}
