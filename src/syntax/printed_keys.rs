//! Reads a table's keys as rulebooks print them: `3-1 or more`, `≤ 1:3`, `96-00` and `up to 12"`.

use num_rational::Rational64;

use super::builder::{range, unordered_range};
use super::literals::parse_ratio;
use super::spreadsheet::{split_unit, strip_footnote};
use super::tree::ComparisonOperator::{self, AtLeast, AtMost, Greater, Less};
use super::tree::{Expr, ExprKind, OddsKey};
use crate::source::Span;

const DASHES: [char; 4] = ['-', '–', '—', '−'];

/// What may stand before a figure to open its range. A longer mark precedes its own prefix.
const PREFIXES: [(ComparisonOperator, &[&str]); 4] = [
    (AtMost, &["<=", "≤", "up to ", "at most "]),
    (AtLeast, &[">=", "≥", "at least "]),
    (Less, &["<", "under ", "below ", "less than ", "worse than "]),
    (Greater, &[">", "over ", "above ", "more than ", "better than "]),
];

/// The words that open a range after `or` or `and`.
const SUFFIXES: [(ComparisonOperator, &[&str]); 2] = [
    (AtMost, &["less", "lower", "fewer", "worse", "below", "under"]),
    (AtLeast, &["more", "higher", "greater", "better", "above", "over", "up"]),
];

/// Two figures that may be odds.
#[derive(Clone, Copy)]
pub struct PrintedOdds {
    pub key: OddsKey,
    pub figures: [Rational64; 2],
    pub notation: OddsNotation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OddsNotation {
    /// `3:2`, which can be nothing else.
    Colon,
    /// `3/2` or `150%`, which has the same value as a fraction.
    Slash,
    /// `2-3`, which may be a range.
    Dash,
    /// `2 to 3`, likewise.
    To,
}

impl PrintedOdds {
    pub fn parse(text: &str) -> Option<Self> {
        let text = plain(text);
        let (open_end, rest) = match text.strip_suffix(DASHES) {
            Some(rest) => (Some(AtMost), rest),
            None => split_open_end(&text),
        };
        if let Some(percentage) = rest.strip_suffix('%') {
            return Self::parse_percentage(percentage, open_end);
        }
        let (notation, (attack, defence)) = [
            (OddsNotation::Colon, rest.split_once(':')),
            (OddsNotation::Slash, rest.split_once('/')),
            (OddsNotation::To, rest.split_once("to")),
            (OddsNotation::Dash, rest.split_once(DASHES)),
        ]
        .into_iter()
        .find_map(|(notation, halves)| Some((notation, halves?)))?;
        let [attack, defence] = [attack, defence]
            .map(|figure| figure.trim_matches([' ', '-']).replace(',', ".").replace('½', ".5"));
        let is_positive = |figure: &str| {
            figure.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
                && figure.bytes().any(|byte| matches!(byte, b'1'..=b'9'))
        };
        if rest.starts_with(DASHES) || !is_positive(&attack) || !is_positive(&defence) {
            return None;
        }
        let figures = [parse_ratio(&attack, "1")?, parse_ratio(&defence, "1")?];
        let key = OddsKey { ratio: parse_ratio(&attack, &defence)?, open_end };
        Some(Self { key, figures, notation })
    }

    /// `150%`, or a band such as `50-99%`, which is rounded down to its start.
    fn parse_percentage(text: &str, open_end: Option<ComparisonOperator>) -> Option<Self> {
        let whole = |text: &str| text.trim_matches([' ', '%']).parse::<u32>().ok().map(i64::from);
        let (percent, open_end) = match text.split_once(DASHES) {
            None => (whole(text)?, open_end),
            Some((low, high)) => match (whole(low)?, whole(high)?) {
                (0, high) => (high, Some(AtMost)),
                (low, _) => (low, open_end),
            },
        };
        let key = OddsKey { ratio: Rational64::new(percent, 100), open_end };
        let figures = [percent, 100].map(Rational64::from);
        (percent > 0).then_some(Self { key, figures, notation: OddsNotation::Slash })
    }
}

/// The alternatives of a key of whole numbers, and any unit. Every node has the cell's span.
/// A range that ends in `00` ends at 100.
pub fn parse_whole_key(text: &str, span: Span) -> Option<(Vec<Expr>, String)> {
    let text = plain(text);
    let mut unit = String::new();
    let mut number = |text: &str| {
        let text = text.trim();
        let (bytes, own_unit) = split_unit(text)?;
        if !own_unit.is_empty() {
            unit = own_unit;
        }
        text[bytes].replace(DASHES, "-").parse::<i64>().ok()
    };
    let int = |value| Expr { kind: ExprKind::Int(value), span };
    let kinds = match split_open_end(&text) {
        (Some(AtLeast), rest) => vec![ExprKind::OrMore(int(number(rest)?).into())],
        (Some(AtMost), rest) => vec![range(None, Some(int(number(rest)?)))],
        (Some(Greater), rest) if let Some((low, high)) = split_band(rest) => {
            let (low, high) = (number(low)?, number(high)?);
            (low < high).then(|| vec![range(Some(int(low + 1)), Some(int(high)))])?
        }
        (Some(sign), rest) => vec![ExprKind::ComparisonPattern(sign, int(number(rest)?).into())],
        (None, _) if let Some((from, to)) = text.split_once(" to ") => {
            vec![unordered_range(int(number(from)?), int(number(to)?))]
        }
        (None, _)
            if let Some((low, high)) = text.split_once(DASHES).filter(|x| !x.0.is_empty()) =>
        {
            let low = number(low)?;
            let high = if high.trim() == "00" { 100 } else { number(high)? };
            (low <= high).then(|| vec![range(Some(int(low)), Some(int(high)))])?
        }
        (None, _) => {
            text.split(" or ").map(|x| number(x).map(ExprKind::Int)).collect::<Option<_>>()?
        }
    };
    Some((kinds.into_iter().map(|kind| Expr { kind, span }).collect(), unit))
}

/// Whether the key is like `over 6 to 12`, which starts at 7 only among whole numbers.
pub fn is_half_open(text: &str) -> bool {
    matches!(split_open_end(&plain(text)), (Some(Greater), rest) if split_band(rest).is_some())
}

fn split_band(text: &str) -> Option<(&str, &str)> {
    let dashed = || text.split_once(DASHES).filter(|(low, _)| !low.is_empty());
    [" and up to ", " up to ", " to "].iter().find_map(|to| text.split_once(to)).or_else(dashed)
}

/// In lower case, with single spaces and no footnote mark.
fn plain(text: &str) -> String {
    strip_footnote(text).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn split_open_end(text: &str) -> (Option<ComparisonOperator>, &str) {
    let before = PREFIXES.iter().find_map(|(sign, marks)| {
        Some((*sign, marks.iter().find_map(|mark| text.strip_prefix(mark))?))
    });
    let after = || {
        let (rest, last) = text.trim_end_matches(')').rsplit_once(' ')?;
        let rest =
            [" or", "(or", " and", "(and", " &"].iter().find_map(|word| rest.strip_suffix(word))?;
        Some((SUFFIXES.iter().find(|(_, words)| words.contains(&last))?.0, rest))
    };
    let found = before.or_else(after).or_else(|| Some((AtLeast, text.strip_suffix('+')?)));
    found.map_or((None, text), |(sign, rest)| (Some(sign), rest.trim()))
}
