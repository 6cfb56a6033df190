//! The state shared by every parsing stage: the source text and its diagnostics.

use std::cell::RefCell;
use std::ops::Range;

use super::token::Token;
use crate::source::limits::{Limit, NESTING};
use crate::source::{Diagnostic, FileId, Span};

/// A text with more errors than this is probably not a rule file at all.
pub const DIAGNOSTIC_LIMIT: Limit = Limit { max: 100, unit: "mistakes shown for one file" };

/// In characters.
const MAX_EXCERPT_LENGTH: usize = 60;

/// An exceeded limit, which aborts the parse.
pub type FatalError = Box<Diagnostic>;

pub struct ParseContext<'text> {
    pub text: &'text str,
    /// The empty span at which parsing starts.
    pub start: Span,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

impl<'text> ParseContext<'text> {
    pub fn new(file: FileId, text: &'text str) -> Self {
        Self { text, start: Span::new(file, 0, 0), diagnostics: RefCell::default() }
    }

    pub fn starting_at(self, offset: usize) -> Self {
        Self { start: self.span(offset..offset), ..self }
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.start.file, bytes.start, bytes.end)
    }

    pub fn slice(&self, span: Span) -> &'text str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn lexeme(&self, token: Token) -> &'text str {
        self.slice(token.span)
    }

    /// Source text to quote in a message, truncated if it is long or spans lines.
    pub fn excerpt(&self, span: Span) -> String {
        let text = self.slice(span);
        let start = text.chars().take(MAX_EXCERPT_LENGTH);
        let start: String = start.take_while(|c| !c.is_control() || *c == '\t').collect();
        let is_whole = start.len() == text.len();
        if is_whole { start } else { format!("{} …", start.trim_end()).trim().into() }
    }

    /// The text between the start of the line and `span`.
    pub fn line_before(&self, span: Span) -> &'text str {
        let before = &self.text[..span.start as usize];
        before.rsplit('\n').next().unwrap_or_default()
    }

    pub fn report(&self, error: Diagnostic) {
        if !self.is_over_error_limit() {
            self.diagnostics.borrow_mut().push(error);
        }
    }

    pub fn take_last_error(&self) -> Option<Diagnostic> {
        if self.is_over_error_limit() { None } else { self.diagnostics.borrow_mut().pop() }
    }

    pub fn is_over_error_limit(&self) -> bool {
        self.diagnostics.borrow().len() > DIAGNOSTIC_LIMIT.max
    }

    /// The diagnostics in source order.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.into_inner();
        diagnostics.sort_by_cached_key(Diagnostic::span);
        if let Some(last) = diagnostics.get_mut(DIAGNOSTIC_LIMIT.max)
            && let Some(span) = last.span()
        {
            *last = *too_many_errors(span);
        }
        diagnostics
    }
}

pub fn too_many_errors(span: Span) -> FatalError {
    let help = "Mend the mistakes above, then check again.";
    Box::new(DIAGNOSTIC_LIMIT.exceeded().label(span, "there are more from here on").help(help))
}

pub fn nesting_too_deep(span: Span) -> FatalError {
    let help = "Work it out in steps, and give each step a name.";
    let label = "this is nested too deeply, or runs on too long";
    Box::new(NESTING.exceeded().label(span, label).help(help))
}
