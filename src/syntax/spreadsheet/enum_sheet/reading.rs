//! What one cell of an enum's sheet could be, before the rest of its column is known.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{RuleNames, spelling_of};
use crate::source::{Diagnostic, Span};
use crate::syntax::context::ParseContext;
use crate::syntax::spreadsheet::cells::CellParser;
use crate::syntax::spreadsheet::names::parse_truth;
use crate::syntax::spreadsheet::numbers::DecimalStyle;
use crate::syntax::spreadsheet::{
    SpreadsheetVocabulary, mangled, split_figures, split_unit, strip_footnote,
};
use crate::syntax::tree::{CellKind, Expr, ExprKind, Word};
use crate::syntax::words::is_name;

#[derive(Clone)]
pub enum Reading {
    /// Nothing, or a mark for nothing such as `-`.
    Blank,
    /// A formula that failed.
    Failed(Box<Diagnostic>),
    /// It has two meanings, so not even a stand-in may replace it.
    Unclear(Box<Diagnostic>),
    /// A number or dice, and its unit if any.
    Figure(Expr, String),
    /// `3/6/9` or `12-48`
    Figures,
    Truth(bool),
    /// A constant, or any other expression whose names the rules declare.
    Expression(Expr),
    Text(Word),
}

pub struct CellReader<'a> {
    context: &'a ParseContext<'a>,
    vocabulary: &'a SpreadsheetVocabulary<'a>,
    names: &'a RuleNames,
    parser: CellParser<'a>,
    style: DecimalStyle,
    /// Memoised by text, apart from errors, which point at their own cells.
    readings: FxHashMap<&'a str, Reading>,
}

impl<'a> CellReader<'a> {
    pub fn new(
        context: &'a ParseContext<'a>,
        vocabulary: &'a SpreadsheetVocabulary<'a>,
        names: &'a RuleNames,
        style: DecimalStyle,
    ) -> Self {
        let parser = CellParser::new(context, vocabulary);
        Self { context, vocabulary, names, parser, style, readings: FxHashMap::default() }
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.context.slice(span)
    }

    pub fn read(&mut self, span: Span) -> Reading {
        let text = self.text(span);
        if let Some(known) = self.readings.get(text) {
            return known.clone();
        }
        let reading = self.classify(span);
        if !matches!(reading, Reading::Failed(_) | Reading::Unclear(_)) {
            self.readings.insert(text, reading.clone());
        }
        reading
    }

    fn classify(&mut self, span: Span) -> Reading {
        let text = self.text(span);
        let is_phrase = text.starts_with(char::is_alphabetic) && self.vocabulary.is_phrase(text);
        if is_phrase || is_name(text) {
            let name = self.vocabulary.resolve(text);
            if self.names.constants.contains(&name) {
                return Reading::Expression(Expr { kind: ExprKind::Name(name), span });
            }
            if is_name(&name) && self.is_word(&name) {
                return Reading::Text(self.word(span));
            }
        }
        if let Some(truth) = parse_truth(&strip_footnote(text).to_lowercase()) {
            return Reading::Truth(truth);
        }
        if is_placeholder(text) {
            return Reading::Blank;
        }
        if let Some(figure) = self.figure(span) {
            return figure;
        }
        match mangled::diagnose(text, span, self.vocabulary) {
            Some(error) if mangled::is_error_value(text) => Reading::Failed(error.into()),
            // With colons, it is a time.
            Some(error) if text.contains(':') => Reading::Unclear(error.into()),
            _ if self.holds_figures(span) => Reading::Figures,
            // `Gen 2` is more likely a name than a date.
            Some(error) if !(is_phrase && text.contains(' ')) => Reading::Unclear(error.into()),
            _ if is_phrase => Reading::Text(self.word(span)),
            _ => self.expression(span).unwrap_or_else(|| Reading::Text(self.word(span))),
        }
    }

    /// The cell as a word, with the key that the rules declare for it if they do.
    pub fn word(&self, span: Span) -> Word {
        let word = spelling_of(self.text(span));
        Word { key: self.names.declared.get(&word.key).cloned().unwrap_or(word.key), ..word }
    }

    pub fn is_word(&self, key: &str) -> bool {
        self.names.enums.values().any(|words| words.contains(key))
            || self.names.foreign_words.contains(key)
    }

    pub fn is_item(&self, name: &str) -> bool {
        self.names.items.contains(name)
    }

    /// The cell as one number or roll.
    pub fn figure(&mut self, span: Span) -> Option<Reading> {
        let (bytes, unit) = split_unit(self.text(span))?;
        let figure = part_of(span, bytes);
        if let Ok(whole @ 0..) = self.text(figure).parse() {
            return Some(Reading::Figure(Expr { kind: ExprKind::Int(whole), span: figure }, unit));
        }
        Some(match self.parse(figure) {
            Ok(value) => Reading::Figure(value?, unit),
            Err(error) => Reading::Unclear(error),
        })
    }

    /// The cell as it would be read between bars, if that could work.
    pub fn expression(&mut self, span: Span) -> Option<Reading> {
        use ExprKind::{ComparisonPattern, Range, Wildcard};
        match self.parse(span) {
            Ok(Some(Expr {
                kind: Range(None, _) | Range(_, None) | ComparisonPattern(..) | Wildcard,
                ..
            })) => None,
            Ok(Some(Expr { kind: ExprKind::Word(word), .. })) => Some(Reading::Text(*word)),
            Ok(value) => value.filter(|x| self.is_declared(x)).map(Reading::Expression),
            Err(error) => (error.code == "unclear-number").then_some(Reading::Unclear(error)),
        }
    }

    /// The parts of `4/6`, unless a spreadsheet has made a date with a year of them.
    pub fn parts(&self, span: Span) -> Option<Vec<Span>> {
        let text = self.text(span);
        let parts = split_figures(text);
        let is_year = |part: &Range<usize>| matches!(text[part.clone()].parse(), Ok(1900..2100));
        let is_date =
            parts.iter().any(is_year) && mangled::diagnose(text, span, self.vocabulary).is_some();
        (!is_date).then(|| parts.into_iter().map(|bytes| part_of(span, bytes)).collect())
    }

    fn holds_figures(&self, span: Span) -> bool {
        let parts = self.parts(span).unwrap_or_default();
        let texts = parts.iter().map(|&part| self.text(part));
        let mut filled = texts.filter(|text| !text.is_empty());
        let is_bracketed = self.text(span).ends_with(')');
        let is_figure = |text: &str| {
            (is_bracketed || !text.contains(char::is_whitespace)) && split_unit(text).is_some()
        };
        filled.clone().count() > 1
            && filled.clone().any(is_figure)
            && filled.all(|text| is_figure(text) || is_placeholder(text))
    }

    /// `Ok(None)` for several entries.
    fn parse(&mut self, span: Span) -> Result<Option<Expr>, Box<Diagnostic>> {
        let kind = self.parser.parse(span, self.style, false);
        match (self.context.take_last_error(), kind) {
            (Some(error), _) => Err(error.into()),
            (_, Some(CellKind::Entries(mut entries))) if entries.len() == 1 => Ok(entries.pop()),
            _ => Ok(None),
        }
    }

    /// False for `S+1` or `Blast(3)`, which parse but are only text.
    fn is_declared(&self, expression: &Expr) -> bool {
        let mut pending = vec![expression];
        while let Some(next) = pending.pop() {
            match &next.kind {
                ExprKind::Name(name) => {
                    let is_known = self.is_item(name)
                        || self.names.modules.contains(name)
                        || self.is_word(name);
                    if !is_known {
                        return false;
                    }
                }
                // A built-in rule is in small letters.
                ExprKind::Call(callee, arguments) if matches!(&callee.kind, ExprKind::Name(x) if !x.contains(char::is_uppercase)) =>
                {
                    pending.extend(arguments.iter().map(|argument| &argument.value));
                }
                // `15 (leather)` parses as a call.
                ExprKind::Call(callee, _)
                    if !matches!(callee.kind, ExprKind::Name(_) | ExprKind::Field(..)) =>
                {
                    return false;
                }
                // These bring in names of their own.
                ExprKind::Comprehension { .. } | ExprKind::Block(_) => {}
                _ => next.for_each_child(&mut |child| pending.push(child)),
            }
        }
        true
    }
}

/// Whether the text only says that there is nothing to say.
pub fn is_placeholder(text: &str) -> bool {
    text.chars().all(|mark| "-−–—―‐?".contains(mark))
        || ["n/a", "n.a.", "na"].iter().any(|mark| text.eq_ignore_ascii_case(mark))
}

pub fn part_of(cell: Span, bytes: Range<usize>) -> Span {
    let start = cell.start as usize;
    Span::new(cell.file, start + bytes.start, start + bytes.end)
}
