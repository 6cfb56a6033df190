//! Parses one cell: a number or a name as spreadsheets write them, or else ordinary cell syntax.

use super::fields::is_blank;
use super::figures::with_times_sign;
use super::names::{SpreadsheetVocabulary, parse_truth, to_identifier};
use super::numbers::{DecimalStyle, NumericCell, parse_mixed_fraction};
use super::{IGNORE_COLUMN_NOTE, mangled};
use crate::source::{Diagnostic, Span};
use crate::syntax::context::ParseContext;
use crate::syntax::literals::number_too_large;
use crate::syntax::parse_values;
use crate::syntax::tree::{CellKind, Expr, ExprKind};

pub struct CellParser<'a> {
    context: &'a ParseContext<'a>,
    vocabulary: &'a SpreadsheetVocabulary<'a>,
    /// The expressions so far, padded so that each is at its offset in the file.
    parser_input: String,
}

impl<'a> CellParser<'a> {
    pub fn new(context: &'a ParseContext, vocabulary: &'a SpreadsheetVocabulary) -> Self {
        Self { context, vocabulary, parser_input: String::new() }
    }

    /// It takes linear time if the cells come in source order. `None` if an error is reported.
    pub fn parse(&mut self, span: Span, style: DecimalStyle, is_heading: bool) -> Option<CellKind> {
        let text = self.context.slice(span);
        if self.context.is_over_error_limit() {
            return None;
        }
        let single = |kind| Some(CellKind::Entries(vec![Expr { kind, span }]));
        if text.is_empty() && !is_heading {
            let error = Diagnostic::error("empty-cell", "this cell is empty");
            return self
                .report(error.label(span, "every cell needs something").help("Fill it in."));
        }
        // An empty corner stands for an enum's words, or for the only parameter.
        if text.is_empty() {
            let words = || to_identifier(&self.vocabulary.item_name);
            return single(ExprKind::Name(
                self.vocabulary.parameters.first().cloned().unwrap_or_else(words),
            ));
        }
        if let Some(number) = parse_mixed_fraction(text) {
            return single(ExprKind::Number(number));
        }
        if let Some(error) = mangled::diagnose(text, span, self.vocabulary) {
            return self.report(error);
        }
        if matches!(text, "-" | "−" | "–" | "—") {
            return Some(CellKind::NotAllowed);
        }
        if let Some(number) = NumericCell::parse(text) {
            return Some(CellKind::Entries(vec![self.parse_number(&number, style, span)?]));
        }
        let mut entries = |spans: &[Span]| -> Option<Vec<_>> {
            spans.iter().map(|&span| self.parse_entry(span, is_heading)).collect()
        };
        Some(match split_top_level(text, span, '\\')[..] {
            [down, across] => {
                let [down, across] = entries(&[down, across])?.try_into().ok()?;
                CellKind::Corner(Box::new(down), Box::new(across))
            }
            _ => CellKind::Entries(entries(&split_top_level(text, span, ','))?),
        })
    }

    fn parse_number(&self, number: &NumericCell, style: DecimalStyle, span: Span) -> Option<Expr> {
        let kind = match number.value(style) {
            Ok(Some(whole)) if whole.is_integer() => ExprKind::Int(whole.to_integer()),
            Ok(Some(fraction)) => ExprKind::Number(fraction),
            Ok(None) => return self.report(number_too_large(span)),
            Err([thousands, decimal]) => {
                let message = format!("`{}` can be read in two ways", self.context.slice(span));
                let help = format!("Write `{thousands}` for the whole number, or `{decimal}`.");
                let error = Diagnostic::error("unclear-number", message);
                return self.report(error.label(span, "thousands, or a decimal?").help(help));
            }
        };
        Some(Expr { kind, span })
    }

    fn parse_entry(&mut self, span: Span, is_heading: bool) -> Option<Expr> {
        let text = self.context.slice(span);
        if !self.vocabulary.is_phrase(text) {
            return self.parse_expression(span, is_heading);
        }
        let name = self.vocabulary.resolve(text);
        let kind = parse_truth(&name).map_or(ExprKind::Name(name), ExprKind::Bool);
        Some(Expr { kind, span })
    }

    fn parse_expression(&mut self, span: Span, is_heading: bool) -> Option<Expr> {
        let (text, start) = (self.context.slice(span), span.start as usize);
        // A quoted cell doubles its own quotes. The spare ones become spaces outside the text.
        let plain = with_times_sign(text)
            .replace('\n', " ")
            .replacen("\"\"", " \"", 1)
            .replace("\"\"", "\" ");
        // A header of two rows is not in source order.
        self.parser_input.truncate(self.parser_input.floor_char_boundary(start));
        self.parser_input
            .extend(std::iter::repeat_n('\n', start.saturating_sub(self.parser_input.len())));
        self.parser_input += &self.vocabulary.resolve_names(&plain, is_heading);
        let (mut values, diagnostics) = parse_values(span.file, &self.parser_input, start);
        let after_digits =
            text.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
        match diagnostics.into_iter().next() {
            Some(_) if self.vocabulary.is_phrase(after_digits.trim_start()) => {
                self.report(digit_before_letters(span))
            }
            Some(_) if text.strip_suffix(['-', '−']).and_then(NumericCell::parse).is_some() => {
                self.report(trailing_minus(text.trim_end_matches(['-', '−']), span))
            }
            // The usual advice is to start a comment, which would empty the cell.
            Some(error) if error.code == "unknown-character" && error.fixes.is_empty() => {
                let help = "Remove it. A cell holds a word, or a number or dice in plain figures.";
                self.report(error.help(help).note(IGNORE_COLUMN_NOTE))
            }
            Some(error) => self.report(error.note(IGNORE_COLUMN_NOTE)),
            None => values.pop(),
        }
    }

    fn report<T>(&self, error: Diagnostic) -> Option<T> {
        self.context.report(error);
        None
    }
}

/// The parts of a cell between each `separator` that is outside brackets and quotes, trimmed.
fn split_top_level(text: &str, cell: Span, separator: char) -> Vec<Span> {
    let (mut depth, mut start) = (0, cell.start as usize);
    let parts = text.split(|character| {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            // Only `fail` takes a text, which runs to the cell's end. So does a comment.
            '"' | '“' | '„' | '#' => depth = i32::MAX / 2,
            _ => {}
        }
        character == separator && depth == 0
    });
    let spans = parts.map(|part| {
        let first = start + part.len() - part.trim_start_matches(is_blank).len();
        start += part.len() + 1;
        Span::new(cell.file, first, first + part.trim_matches(is_blank).len())
    });
    spans.collect()
}

fn digit_before_letters(span: Span) -> Diagnostic {
    Diagnostic::error("bad-cell", "this is neither a number nor a word")
        .label(span, "a figure, and then letters")
        .help(
            "A number has no unit after it, and a word starts with a letter, as `Gun 6 pdr` does.",
        )
}

fn trailing_minus(number: &str, span: Span) -> Diagnostic {
    let below =
        if number == "0" { String::new() } else { format!(" Write `-{number}` for below zero.") };
    Diagnostic::error("unclear-number", "this number has a minus after it")
        .label(span, "does it run down from here, or up?")
        .help(format!("In a key, write `{number} or less` or `{number} or more`.{below}"))
}
