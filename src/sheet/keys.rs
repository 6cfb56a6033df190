//! Renders patterns, and tests table keys for overlap and subsumption to see if row order matters.

use num_rational::Rational64;

use super::names::format_number;
use super::writer::Writer;
use crate::program::{Bounds, Type, Value};
use crate::source::english::{capitalise, join_list};
use crate::syntax::DashedPair;
use crate::syntax::tree::ComparisonOperator::*;
use crate::syntax::tree::{Expr, ExprKind::*, OddsKey};
use KeyTest::{Word, *};

/// A key cell.
#[derive(Clone)]
pub struct TableKey {
    pub text: String,
    /// Alternatives: the key matches if any one does.
    tests: Vec<KeyTest>,
}

#[derive(Clone, PartialEq)]
enum KeyTest {
    Anything,
    Word(String),
    Between(KeyBound, KeyBound),
    /// Not a constant, so it may match any value or none.
    Unknown,
}

/// A number, and whether the bound lies just below it (-1), on it, or just above it (1).
type KeyBound = (Rational64, i8);

const LOWEST: KeyBound = (Rational64::new_raw(i64::MIN, 1), 0);
const HIGHEST: KeyBound = (Rational64::new_raw(i64::MAX, 1), 0);

impl TableKey {
    pub fn anything() -> Self {
        Self { text: "Any".into(), tests: vec![Anything] }
    }

    /// The heading of a result column, which is identified by its text.
    pub fn named(text: String) -> Self {
        Self { tests: vec![Word(text.clone())], text }
    }

    /// A column of odds, as its author typed it.
    pub fn odds(text: String, odds: OddsKey) -> Self {
        let (low, high) = match odds.open_end {
            None => (odds.rank(), odds.rank()),
            Some(AtLeast | Greater) => (odds.rank(), HIGHEST),
            Some(_) => (LOWEST, odds.rank()),
        };
        Self { text, tests: vec![Between(low, high)] }
    }

    pub fn is_anything(&self) -> bool {
        self.tests.contains(&Anything)
    }

    /// False only if no value can match both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let intersects = |a: &KeyTest, b: &KeyTest| match (a, b) {
            (Word(a), Word(b)) => a == b,
            (Between(low, high), Between(from, to)) => low <= to && from <= high,
            _ => true,
        };
        self.tests.iter().any(|a| other.tests.iter().any(|b| intersects(a, b)))
    }

    /// True only if it matches every value that `other` matches.
    pub fn covers(&self, other: &Self) -> bool {
        let holds = |a: &KeyTest, b: &KeyTest| match (a, b) {
            (Anything, _) => true,
            (Word(a), Word(b)) => a == b,
            (Between(low, high), Between(from, to)) => low <= from && to <= high,
            _ => false,
        };
        other.tests.iter().all(|b| self.tests.iter().any(|a| holds(a, b)))
    }
}

impl<'a> Writer<'a> {
    /// A cell of alternatives, under the heading `subject`.
    pub fn key(&mut self, patterns: &'a [Expr], subject: &Expr) -> TableKey {
        let tests = patterns.iter().flat_map(|pattern| self.key_tests(pattern, subject)).collect();
        let each = patterns.iter().map(|pattern| self.pattern(pattern, Some(subject)));
        TableKey { text: capitalise(&join_list(each.collect::<Vec<_>>(), "or")), tests }
    }

    pub fn pattern(&mut self, pattern: &'a Expr, subject: Option<&Expr>) -> String {
        if let Some((low, high)) = DashedPair::new(pattern).and_then(DashedPair::to_range) {
            return format_range(&format_number(low), &format_number(high));
        }
        match (&pattern.kind, self.constant_value(pattern)) {
            (_, Some((Type::List(ty), list))) if !list.items().is_empty() => {
                join_list(list.items().iter().map(|item| self.value_text(ty, item)), "or")
            }
            (Wildcard | Range(None, None), _) => "any".into(),
            (Range(Some(low), Some(high)), _) => {
                self.needs.ordered_enums.extend(subject.and_then(|x| self.type_entry(x)));
                format_range(&self.term(low), &self.term(high))
            }
            (Range(Some(low), None), _) => self.relation(AtLeast, low, subject),
            (Range(None, Some(high)), _) => self.relation(AtMost, high, subject),
            (ComparisonPattern(comparison, with), _) => self.relation(*comparison, with, subject),
            _ => self.text(pattern),
        }
    }

    fn key_tests(&self, pattern: &Expr, subject: &Expr) -> Vec<KeyTest> {
        if let Some((_, Value::List(items))) = self.constant_value(pattern) {
            let test = |item: &Value| match (item, self.enum_of(subject)) {
                (Value::Word(word), Some(ty)) => Some(Word(ty.words.get(*word as usize)?.clone())),
                (&Value::Int(number), _) => Some(Between((number.into(), 0), (number.into(), 0))),
                _ => None,
            };
            return items.iter().map(|item| test(item).unwrap_or(Unknown)).collect();
        }
        if let ComparisonPattern(comparison, with) = &pattern.kind
            && let Some(words) = self.matching_words(*comparison, with, subject)
        {
            return words.into_iter().map(|word| Word(word.into())).collect();
        }
        vec![match (&pattern.kind, self.word_of(pattern)) {
            (Wildcard, _) => Anything,
            (Bool(holds), _) => Word(holds.to_string()),
            (Name(word), _) if self.definition_of(pattern).is_none() => Word(word.clone()),
            (_, Some(word)) => Word(word.into()),
            _ => self.key_bounds(pattern).map_or(Unknown, |(low, high)| Between(low, high)),
        }]
    }

    fn key_bounds(&self, pattern: &Expr) -> Option<(KeyBound, KeyBound)> {
        if let Some((low, high)) = DashedPair::new(pattern).and_then(DashedPair::to_range) {
            return Some(((low.into(), 0), (high.into(), 0)));
        }
        let at = |end: &Expr, side| match end.kind {
            // A spreadsheet's `2,3` may be two numbers.
            Number(_) if self.modules.model.sources.text(end.span).contains(',') => None,
            Number(number) => Some((number, side)),
            _ => Some((self.constant_int(end)?.into(), side)),
        };
        Some(match &pattern.kind {
            OrMore(low) | ComparisonPattern(AtLeast, low) => (at(low, 0)?, HIGHEST),
            ComparisonPattern(Greater, low) => (at(low, 1)?, HIGHEST),
            ComparisonPattern(AtMost, high) => (LOWEST, at(high, 0)?),
            ComparisonPattern(Less, high) => (LOWEST, at(high, -1)?),
            Range(low, high) => (
                low.as_ref().map_or(Some(LOWEST), |low| at(low, 0))?,
                high.as_ref().map_or(Some(HIGHEST), |high| at(high, 0))?,
            ),
            _ => (at(pattern, 0)?, at(pattern, 0)?),
        })
    }
}

/// "1–48", "0 or more"
pub fn format_bounds(Bounds { low, high }: Bounds) -> String {
    match (low, high) {
        (i64::MIN, i64::MAX) => "any whole number".into(),
        (i64::MIN, _) => format!("{} or less", format_number(high)),
        (_, i64::MAX) => format!("{} or more", format_number(low)),
        _ => format_range(&format_number(low), &format_number(high)),
    }
}

/// "2–3". Beside a sign or a word the dash would be hard to read.
fn format_range(low: &str, high: &str) -> String {
    let is_plain = |end: &str| end.chars().all(|c| c.is_ascii_digit() || c == '.');
    let separator = if is_plain(low) && is_plain(high) { "–" } else { " to " };
    format!("{low}{separator}{high}")
}

pub fn may_overlap(a: &[TableKey], b: &[TableKey]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.may_overlap(b))
}

/// Renders each `_` as "Any other" where that is accurate. Returns whether the rows must still be
/// read from the top.
pub fn resolve_row_order(rows: &mut [Vec<TableKey>]) -> bool {
    /// Comparing every pair is quadratic, and reading from the top is always correct.
    const MAX_ROWS_COMPARED: usize = 500;
    if rows.len() > MAX_ROWS_COMPARED {
        return true;
    }
    let mut is_ordered = false;
    for position in 1..rows.len() {
        let (above, [row, below @ ..]) = rows.split_at_mut(position) else { continue };
        let overlapping: Vec<_> =
            above.iter().filter(|earlier| may_overlap(earlier, row)).collect();
        if overlapping.is_empty() {
            continue;
        }
        let is_catch_all = |&column: &usize| {
            let others = || (0..row.len()).filter(move |&other| other != column);
            row[column].is_anything()
                && overlapping.iter().all(|earlier| others().all(|at| earlier[at].covers(&row[at])))
                && !below.iter().any(|later| may_overlap(later, row))
        };
        let column = (0..row.len()).find(is_catch_all);
        // With several keys, "other" means other than the rows above that fit the rest.
        is_ordered |= column.is_none() || row.len() > 1;
        if let Some(column) = column {
            row[column].text = "Any other".into();
        } else if row.iter().all(TableKey::is_anything) {
            row.iter_mut().for_each(|key| key.text.clear());
            row[0].text = "Any other case".into();
        }
    }
    is_ordered
}
