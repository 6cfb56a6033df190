//! Parses the texts of `say` and `fail`, whose braces hold values and plurals.

use logos::Logos;

use super::builder::Builder;
use super::context::FatalError;
use super::literals::unescape;
use super::parse_values;
use super::token::TokenKind;
use super::tree::{Expr, ExprKind, Name, TextSegment};
use crate::source::{Diagnostic, Fix, Help, Span, help};

/// Parses the value in a pair of braces. `None` if an error has been reported.
type ValueParser<'a> = fn(&mut Builder<'a>, Span) -> Result<Option<Expr>, FatalError>;

impl<'a> Builder<'a> {
    /// `fail "only {n} {boat|boats}"`
    pub fn fail(&mut self, index: usize) -> Result<ExprKind, FatalError> {
        Ok(self.segments(index, Self::braced_path)?.map_or(ExprKind::Error, ExprKind::Fail))
    }

    /// `say "The {unit} lose {max(0, roll - 3)}."`
    pub fn say(&mut self, index: usize) -> Result<ExprKind, FatalError> {
        Ok(self.segments(index, Self::braced_expr)?.map_or(ExprKind::Error, ExprKind::Say))
    }

    fn segments(
        &mut self,
        index: usize,
        parse_value: ValueParser<'a>,
    ) -> Result<Option<Vec<TextSegment>>, FatalError> {
        let mut rest = self.inside_quotes(index).range();
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let text = &self.context.text[rest.clone()];
            let length = match text.find('{') {
                Some(0) => closing_brace(text).map_or(text.len(), |close| close + 1),
                open => open.unwrap_or(text.len()),
            };
            let (text, span) =
                (&text[..length], self.context.span(rest.start..rest.start + length));
            rest.start += length;
            let inside = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
            segments.push(match inside.and_then(|inside| inside.split_once('|')) {
                _ if !text.starts_with('{') => TextSegment::Literal(unescape(text)),
                Some((one, other)) if !(one.to_owned() + other).contains(['|', '{']) => {
                    TextSegment::Plural { one: unescape(one), other: unescape(other), span }
                }
                _ => match parse_value(self, span)? {
                    Some(value) => TextSegment::Interpolation(value),
                    None => return Ok(None),
                },
            });
        }
        Ok(Some(segments))
    }

    fn braced_expr(&mut self, span: Span) -> Result<Option<Expr>, FatalError> {
        let (text, range) = (self.context.slice(span), span.range());
        let error = |message: &str, label, help: Help| {
            let error = Diagnostic::error("bad-placeholder", message).label(span, label);
            self.context.report(error.help(help));
            Ok(None)
        };
        let example = "Write a value, as in `{hits}`, or two forms of a word, as in `{hit|hits}`.";
        if closing_brace(text).is_none() {
            let help = "Close it with `}`. A word in quotes cannot stand here, so name it first.";
            return error("this `{` is never closed", "the text ends first", help.into());
        }
        if text[1..text.len() - 1].trim().is_empty() {
            let help = Help::from(example).with(Fix::replace(span, ""));
            return error("there is nothing between these braces", "this is empty", help);
        }
        if let Some(inner) = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")) {
            let help = help!("Write {}.", Fix::replace(span, format!("{{{inner}}}")));
            return error("a value needs only one pair of braces", "these are doubled", help);
        }
        // A text within a brace would let parses nest without limit.
        if text.contains(['|', '"', '“', '”', '„']) {
            return error("braces hold a value or two forms", "this is neither", example.into());
        }
        let before_closer = &self.context.text[..range.end - 1];
        let (mut values, errors) = parse_values(span.file, before_closer, range.start + 1);
        if errors.is_empty() && values.len() > 1 {
            let help = "Give each value its own braces.";
            return error("braces hold one value", "these are several", help.into());
        }
        let is_sound = !errors.iter().any(Diagnostic::is_error);
        errors.into_iter().for_each(|error| self.context.report(error));
        Ok(values.pop().filter(|_| is_sound))
    }

    fn braced_path(&mut self, span: Span) -> Result<Option<Expr>, FatalError> {
        let Some(names) = self.parse_path(span) else {
            self.context.report(not_a_path(span));
            return Ok(None);
        };
        self.path(names).map(Some)
    }

    /// The names in `{name}` or `{name.field}`.
    fn parse_path(&self, span: Span) -> Option<Vec<Name>> {
        let start = span.start as usize;
        let mut tokens = TokenKind::lexer(self.context.slice(span)).spanned().skip(1);
        let mut names = Vec::new();
        loop {
            let (Ok(TokenKind::Name), bytes) = tokens.next()? else { return None };
            names.push(self.name_at(self.context.span(start + bytes.start..start + bytes.end)));
            match tokens.next()?.0 {
                Ok(TokenKind::Dot) => {}
                Ok(TokenKind::CloseBrace) => return Some(names),
                _ => return None,
            }
        }
    }
}

/// The offset of the `}` that matches the `{` at the start of `text`.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}

fn not_a_path(span: Span) -> Diagnostic {
    Diagnostic::error("bad-placeholder", "only a name can be filled into a `fail` text")
        .label(span, "not a name between `{` and `}`")
        .help("Give the value a name on an earlier line, then write `{name}` or `{name.field}`.")
}
