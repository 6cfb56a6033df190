//! Diagnoses a line that failed to parse.
//!
//! Each hint is a function that recognises one common error and returns its diagnostic. If none
//! applies, the message lists the expected tokens.

mod decisions;
mod dice_tools;
mod expressions;
mod lines;
mod natural_language;
mod words;

pub use dice_tools::ROLL_COMMANDS;
pub use words::{quoted_name_error, reserved_word_error};

use super::context::ParseContext;
use super::recovery::LineKind;
use super::token::TokenKind::*;
use super::token::{Token, TokenKind};
use crate::source::english::join_list;
use crate::source::{Diagnostic, Fix, Span, help};

/// A syntax error and the line that contains it.
pub struct ErrorSite<'a> {
    pub context: &'a ParseContext<'a>,
    /// Its tokens, the last of which is its `End`.
    pub line: &'a [Token],
    /// The index in `line` of the unexpected token.
    pub index: usize,
    pub line_kind: LineKind,
    /// The names of the terminals that were valid there.
    pub expected: &'a [String],
}

type Hint = fn(&ErrorSite) -> Option<Diagnostic>;

/// The first match wins, so the more specific come first.
const HINTS: &[Hint] = &[
    words::misplaced_item,
    words::quote_in_brace,
    expressions::names_in_brackets,
    natural_language::sentence,
    lines::row_delimiters,
    lines::match_arm,
    words::reserved_as_name,
    decisions::malformed_decision,
    decisions::misplaced_clause,
    decisions::amended_goal,
    decisions::malformed_goal,
    dice_tools::roll_command,
    dice_tools::foreign_function,
    natural_language::is_as_operator,
    natural_language::dash_as_range,
    natural_language::counted_loop,
    natural_language::misplaced_comma,
    lines::item_heading,
    lines::spaced_heading,
    words::foreign_keyword,
    words::capitalised_keyword,
    words::assertion_outside_test,
    expressions::foreign_operator,
    expressions::misplaced_equals,
    expressions::branch_needs_brackets,
    expressions::misplaced_or_more,
    lines::modifier_line,
    natural_language::equal_to_range,
    expressions::missing_then,
    expressions::unknown_notation,
    expressions::stray_token,
    expressions::missing_operator,
];

/// The terminals that a message describes in words.
const DESCRIBED: [(&str, &str); 5] = [
    ("NAME", "a name"),
    ("NUMBER", "a number"),
    ("TEXT", "text in quotes"),
    ("END", "the end of the line"),
    ("} of faces", "`}`"),
];
/// The terminals that it quotes: these always, and the others unless an operator could follow.
const CLOSING_MARKS: [&str; 7] = [")", "]", ",", "|", "=>", "then", "until"];
const OTHER_MARKS: [&str; 9] = ["(", ":", "=", "..", "->", "in", "to", "as", "from"];

const RECORD_OR_LIST_HELP: &str =
    "Write a record such as `(hits: 2, lost: no)`, or a list such as `[2, 3]`.";

impl ErrorSite<'_> {
    pub fn diagnose(&self) -> Diagnostic {
        HINTS.iter().find_map(|hint| hint(self)).unwrap_or_else(|| self.unexpected_token())
    }

    fn unexpected_token(&self) -> Diagnostic {
        let (found, before) = (self.text(0), self.text(-1));
        let error = match self.kind(0) {
            End if before.is_empty() => self.error(0, "there is nothing here", "this is empty"),
            End => {
                let message = format!("something is missing after `{before}`");
                self.error(-1, message, "this is unfinished")
            }
            _ if self.index == 0 => {
                self.error(0, format!("this cannot start with `{found}`"), "out of place")
            }
            _ => self.error(0, format!("`{found}` cannot follow `{before}`"), "out of place"),
        };
        let expected = self.describe_expected().map(|expected| match before.as_str() {
            "" => format!("Start with {expected}."),
            _ => format!("After `{before}` should come {expected}."),
        });
        let help: Vec<String> = expected.into_iter().chain(lines::syntax_example(self)).collect();
        let fallback = "Remove it, or start a new line.";
        error.help(if help.is_empty() { fallback.into() } else { help.join(" ") })
    }

    /// What could have come next, leaving out the operators that may follow any value.
    fn describe_expected(&self) -> Option<String> {
        if self.expects("NUMBER") && self.expects("DIE") {
            return Some("a value, such as a number, a name or a roll".into());
        }
        let is_complete = self.expects("DIE") && self.expects("/");
        let described = self.expected.iter().filter_map(|name| match name.trim_matches('"') {
            name if let Some(x) = DESCRIBED.iter().find(|x| x.0 == name) => Some(x.1.into()),
            brace if brace.starts_with('{') => Some("`{`".into()),
            mark if CLOSING_MARKS.contains(&mark) => Some(format!("`{mark}`")),
            _ if is_complete => None,
            "in" if self.expects("not") => None,
            mark => OTHER_MARKS.contains(&mark).then(|| format!("`{mark}`")),
        });
        let mut descriptions: Vec<String> =
            is_complete.then(|| "an operator".into()).into_iter().chain(described).collect();
        descriptions.dedup();
        (!descriptions.is_empty()).then(|| join_list(descriptions, "or"))
    }

    fn is_in(&self, kind: LineKind) -> bool {
        self.line_kind == kind
    }

    /// Whether the token at `offset` follows the one before it with no space between.
    fn is_joined(&self, offset: isize) -> bool {
        self.token(offset - 1).is_adjacent_to(self.token(offset))
    }

    fn follows_value(&self) -> bool {
        let kind = self.kind(-1);
        matches!(
            kind,
            Name | QuotedWord | Number | Bool(_) | Die | Shorthand | CloseParen | CloseBracket
        )
    }

    fn expects(&self, name: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == name)
    }

    /// The token at `offset` from the unexpected one, or `End` if that is outside the line.
    fn token(&self, offset: isize) -> Token {
        let within = self.index.checked_add_signed(offset).and_then(|index| self.line.get(index));
        within.copied().unwrap_or(self.line[self.index].synthetic_after(End))
    }

    fn kind(&self, offset: isize) -> TokenKind {
        self.token(offset).kind
    }

    fn text(&self, offset: isize) -> String {
        self.context.excerpt(self.token(offset).span)
    }

    fn span(&self, first: isize, last: isize) -> Span {
        self.token(first).span.to(self.token(last).span)
    }

    /// The offset of the line's last token before its `End`.
    fn last_offset(&self) -> isize {
        (self.line.len() - self.index) as isize - 2
    }

    /// The offset of the last name in the path, such as `a.b.c`, that starts at `first`.
    fn path_end(&self, first: isize) -> isize {
        (first..).step_by(2).find(|&name| self.kind(name + 1) != Dot).unwrap_or(first)
    }

    /// The tokens before the unexpected one, nearest first, back to its enclosing bracket and
    /// skipping the contents of nested brackets.
    fn preceding_siblings(&self) -> impl Iterator<Item = (usize, TokenKind)> {
        let mut depth = 0;
        let kinds = self.line[..self.index].iter().map(|token| token.kind).enumerate().rev();
        let levels = kinds.map_while(move |(index, kind)| {
            let outside = depth;
            depth -= kind.depth_change();
            (outside >= 0).then_some((outside, index, kind))
        });
        levels.filter(|&(outside, ..)| outside == 0).map(|(_, index, kind)| (index, kind))
    }

    fn enclosing_bracket(&self) -> Option<TokenKind> {
        self.preceding_siblings().map(|(_, kind)| kind).find(|kind| kind.closer().is_some())
    }

    /// Puts text around the tokens from `first` to `last`.
    fn wrap(&self, (first, last): (isize, isize), before: &str, after: &str) -> Fix {
        let span = self.span(first, last);
        Fix::wrap(span, before, &self.context.excerpt(span), after)
    }

    /// Joins the run of words that starts before the unexpected token, as in `light_horse`. Also
    /// returns the offset of the token after the run.
    fn join_words(&self) -> (Fix, isize) {
        let end = (1..).find(|&offset| self.kind(offset) != Name).unwrap_or(1);
        let words: Vec<_> = (-1..end).map(|offset| self.text(offset).to_lowercase()).collect();
        (Fix::replace(self.span(-1, end - 1), words.join("_")), end)
    }

    fn error(&self, offset: isize, message: impl Into<String>, label: &str) -> Diagnostic {
        Diagnostic::error("syntax", message).label(self.token(offset).span, label)
    }

    /// The error for another language's syntax, which wgr writes as `correct`.
    fn foreign_spelling(&self, span: Span, correct: &str) -> Diagnostic {
        let message = format!("wgr writes `{}` as `{correct}`", self.context.excerpt(span));
        Diagnostic { code: "foreign-spelling", ..self.error_with_fix(span, message, correct) }
    }

    /// An error that is fixed by replacing `span` with `correct`.
    fn error_with_fix(&self, span: Span, message: impl Into<String>, correct: &str) -> Diagnostic {
        let written = self.context.excerpt(span);
        Diagnostic::error("syntax", message)
            .label(span, format!("this should be `{correct}`"))
            .help(help!("Change `{written}` to {}.", Fix::replace(span, correct)))
    }
}

/// Whether `word` differs from `keyword`, but only by its capitals and at most one edit.
fn is_slip_for(word: &str, keyword: &str) -> bool {
    word != keyword && strsim::osa_distance(keyword, &word.to_lowercase()) <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_terminal_that_a_hint_names_is_in_the_grammar() {
        let sources = concat!(
            include_str!("mod.rs"),
            include_str!("decisions.rs"),
            include_str!("dice_tools.rs"),
            include_str!("expressions.rs"),
            include_str!("lines.rs"),
            include_str!("natural_language.rs"),
            include_str!("words.rs")
        );
        let calls = sources.split(".expects(\"").skip(1);
        let asked: Vec<_> = calls.filter_map(|rest| rest.split('"').next()).collect();
        assert!(asked.contains(&"NAME"));
        let tables = DESCRIBED.iter().chain(&expressions::SEPARATORS).map(|entry| entry.0);
        let grammar = include_str!("../../../grammar/wgr.lalrpop").replace('"', "");
        for name in tables.chain(CLOSING_MARKS).chain(OTHER_MARKS).chain(asked) {
            assert!(grammar.contains(&format!(" {name} => TokenKind::")), "`{name}`");
        }
    }
}
