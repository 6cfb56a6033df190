//! The layout pass: resolves newlines, adjacency and context, so that the grammar is context-free.
//!
//! Invariant: in the tokens returned, one `End` closes each statement, row or other line, even the
//! last before a `}`. Error recovery synchronises on it.

use super::context::{FatalError, ParseContext, nesting_too_deep};
use super::hints::ROLL_COMMANDS;
use super::keywords::{self, KeywordContext, kind_at, skip_newlines};
use super::token::TokenKind::*;
use super::token::{Token, TokenKind};
use crate::source::{Diagnostic, Fix, Help, Span, help, limits};

/// What the whole text is parsed as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartSymbol {
    File,
    Values,
}

/// The AST's exact depth is checked as it is built. This limit on a rough count of brackets and
/// operators rejects far deeper input earlier, before the parser's stack has grown.
const MAX_ESTIMATED_NESTING: usize = 10 * limits::NESTING.max;

/// Turns balanced tokens into the parser's input.
pub fn resolve_layout(
    context: &ParseContext,
    tokens: &[Token],
    start_symbol: StartSymbol,
) -> Result<Vec<Token>, FatalError> {
    let opener = if start_symbol == StartSymbol::File { OpenBrace } else { StartValues };
    let marker = Token { kind: StartValues, span: context.start };
    let output = Vec::from_iter((opener == StartValues).then_some(marker));
    let level = BracketLevel::new(opener, 0);
    let mut layout = LayoutPass { context, rest: tokens, output, level, outer: Vec::new() };
    layout.start_line();
    while let Some(&token) = layout.rest.first() {
        layout.step(token);
        if layout.level.nesting > MAX_ESTIMATED_NESTING {
            return Err(nesting_too_deep(token.span));
        }
    }
    if start_symbol == StartSymbol::Values {
        layout.insert_end();
    }
    layout.end_line();
    Ok(layout.output)
}

struct LayoutPass<'a> {
    context: &'a ParseContext<'a>,
    rest: &'a [Token],
    output: Vec<Token>,
    level: BracketLevel,
    outer: Vec<BracketLevel>,
}

/// The inside of one pair of brackets, or the whole text.
struct BracketLevel {
    opener: TokenKind,
    /// The first token of the current line, or the one after `override` and `helper`.
    head: Option<TokenKind>,
    /// Whether the next `{` belongs to a `match`.
    expects_arms: bool,
    /// The indent of the current line, if a bracket on it is never closed.
    unclosed_indent: Option<usize>,
    nesting: usize,
    /// As in [`KeywordContext`].
    is_path: bool,
    in_decision: bool,
    /// Whether the current line has had a label, a title or a path.
    has_text: bool,
}

impl BracketLevel {
    fn new(opener: TokenKind, nesting: usize) -> Self {
        Self {
            opener,
            head: None,
            expects_arms: false,
            unclosed_indent: None,
            nesting,
            is_path: true,
            in_decision: false,
            has_text: false,
        }
    }

    fn has_lines(&self) -> bool {
        self.opener.opens_lines()
    }
}

impl LayoutPass<'_> {
    fn step(&mut self, token: Token) {
        if self.previous() == Number
            && keywords::holds_cells(self.level.opener)
            && let Some(suffix) = keywords::open_range_suffix(self.context, self.rest)
        {
            self.rest = &self.rest[2..];
            return self.push(suffix);
        }
        let kind = match token.kind {
            Name => keywords::classify(self.context, self.rest, &self.keyword_context()),
            Text if self.is_word() => QuotedWord,
            Plus if self.is_or_more(token) => OrMore,
            OpenBrace => self.body_kind(),
            CloseBrace if self.level.opener == OpenDieBrace => CloseDieBrace,
            kind => kind,
        };
        self.rest = &self.rest[1..];
        match kind {
            Newline => self.start_line(),
            Semicolon if self.level.has_lines() => self.end_line(),
            _ if kind.is_closer() => self.close(Token { kind, ..token }),
            _ => self.push(Token { kind, ..token }),
        }
    }

    fn previous(&self) -> TokenKind {
        self.output.last().map_or(End, |token| token.kind)
    }

    fn keyword_context(&self) -> KeywordContext {
        let in_test = self.outer.first().is_some_and(|top| top.head == Some(Test));
        let BracketLevel { head, opener: enclosing, is_path, in_decision, .. } = self.level;
        KeywordContext { previous: self.previous(), head, enclosing, in_test, is_path, in_decision }
    }

    fn push(&mut self, token: Token) {
        self.output.push(token);
        if self.level.head.is_none_or(TokenKind::is_qualifier) {
            self.level.head = Some(token.kind);
        }
        self.level.is_path &= matches!(token.kind, Name | QuotedWord | Dot);
        self.level.has_text |= token.kind == Text;
        self.level.in_decision = match token.kind {
            Chooses => true,
            Usually | Then | Else | OpenBrace | OpenArms | Comma | Pipe | FatArrow => false,
            _ => self.level.in_decision,
        };
        match token.kind {
            Match => self.level.expects_arms = true,
            OpenArms => self.level.expects_arms = false,
            Comma | Pipe => self.level.nesting = self.outer_nesting(),
            Invalid
                if self.context.lexeme(token).ends_with(['(', '['])
                    && !self.context.is_over_error_limit() =>
            {
                self.level.unclosed_indent.get_or_insert(self.indent(token));
            }
            Else | Not | Usually => self.level.nesting += 1,
            kind if kind.is_binary_operator() => self.level.nesting += 1,
            _ => {}
        }
        if token.kind.closer().is_some() {
            let inner = BracketLevel::new(token.kind, self.level.nesting + 1);
            self.outer.push(std::mem::replace(&mut self.level, inner));
        }
    }

    fn indent(&self, token: Token) -> usize {
        self.context.line_before(token.span).chars().take_while(|c| c.is_whitespace()).count()
    }

    fn outer_nesting(&self) -> usize {
        self.outer.last().map_or(0, |outer| outer.nesting + 1)
    }

    fn close(&mut self, closer: Token) {
        self.end_line();
        self.output.push(closer);
        if let Some(outer) = self.outer.pop() {
            self.level = outer;
        }
    }

    /// Whether the quoted text that is next is a word, and not a label, a title or a path.
    fn is_word(&self) -> bool {
        match self.previous() {
            Dot => true,
            Comma if self.level.head == Some(Extends) => false,
            From => self.level.in_decision,
            Fail | Say | Sheet | By | Chooses | Test | Use | Extends | Change | Drop | Text => {
                false
            }
            previous if previous.ends_operand() => false,
            // Before a modifier's label, a word can only start its amount: `+"88mm Flak".ap`.
            _ if self.level.opener.opens_modifiers() && !self.level.has_text => {
                kind_at(self.rest, 1) == Dot
            }
            _ => true,
        }
    }

    /// Whether the `+` is adjacent to a number and has no right operand.
    fn is_or_more(&self, plus: Token) -> bool {
        let rest = &self.rest[1..];
        let after = if self.level.has_lines() { rest } else { skip_newlines(rest) };
        let is_count = |last: &Token| last.kind == Number && last.is_adjacent_to(plus);
        self.output.last().is_some_and(is_count) && !kind_at(after, 0).may_start_operand()
    }

    /// Classifies the next `{` by its contents.
    fn body_kind(&self) -> TokenKind {
        let body = skip_newlines(&self.rest[1..]);
        match self.level.head {
            _ if self.level.expects_arms => OpenArms,
            Some(Ladder) if self.output.last().is_some_and(|x| x.kind == Text) => OpenMembers,
            Some(Table | Ladder) => OpenRows,
            Some(Modifiers) => OpenModifiers,
            Some(Enum | Amend) if kind_at(body, 0) == Pipe => OpenRows,
            Some(Amend) if keywords::starts_line_change(self.context, body) => OpenChanges,
            Some(Enum | Amend | Record) => OpenMembers,
            _ => OpenBrace,
        }
    }

    /// Moves to the next non-blank line, and ends the previous one unless it continues.
    fn start_line(&mut self) {
        self.rest = skip_newlines(self.rest);
        if self.level.opener == OpenRows {
            self.rest = &self.rest[delimiter_row_length(self.rest)..];
            self.end_line();
        } else if self.level.has_lines() && !self.is_continuation() && !self.recover_start() {
            self.end_line();
        }
    }

    fn is_continuation(&self) -> bool {
        // In `until: Int` and `else => miss` the keyword is an error that starts its own line.
        let starts_with_continuation =
            matches!(kind_at(self.rest, 0), Then | Else | And | Or | Until | Dot)
                && !matches!(kind_at(self.rest, 1), Colon | Equals | FatArrow);
        let unclosed = self.level.unclosed_indent.zip(self.rest.first());
        let is_in_unclosed_bracket = unclosed.is_some_and(|(indent, &x)| self.indent(x) > indent);
        self.previous().continues_line()
            && keywords::item_keyword(self.context, self.rest).is_none()
            || starts_with_continuation
            || self.level.in_decision && keywords::starts_habit(self.context, self.rest)
            || is_in_unclosed_bracket
    }

    /// Reports a first token that belongs on the previous line, and returns whether it did.
    fn recover_start(&self) -> bool {
        let Some(&first) = self.rest.first() else { return false };
        let follows_line = self.level.head.is_some();
        let is_detached = self.rest.get(1).is_none_or(|&next| !first.is_adjacent_to(next));
        let error = match first.kind {
            OpenBrace if follows_line => {
                misplaced_brace(*self.output.last().unwrap_or(&first), first)
            }
            _ if self.level.opener.opens_modifiers() => return false,
            // A later hint explains `/roll`.
            Slash if !is_detached && ROLL_COMMANDS.contains(&self.context.lexeme(self.rest[1])) => {
                return false;
            }
            Plus | Minus if is_detached => self.leading_operator(first),
            Star | Slash if follows_line => self.leading_operator(first),
            _ => return false,
        };
        self.context.report(error);
        true
    }

    fn leading_operator(&self, operator: Token) -> Diagnostic {
        let symbol = self.context.lexeme(operator);
        let operand = self.rest.get(1).map_or(String::new(), |x| self.context.excerpt(x.span));
        let next = self.rest.get(1).map_or(operator.span, |next| next.span);
        let gap = Span { end: next.start.max(operator.span.end), ..operator.span };
        let sign =
            help!("For a sign, close the gap: {}.", Fix::replace(gap, symbol).amid("", &operand));
        let help = match self.output.last().filter(|_| self.level.head.is_some()) {
            None => sign,
            Some(last) => {
                let moved = Fix::after(last.span, format!(" {symbol}")).and(Fix::replace(gap, ""));
                let join = help!(
                    "To carry on from the line above, move the {} to that line's end.",
                    moved
                );
                if matches!(operator.kind, Plus | Minus) { join.then(sign) } else { join }
            }
        };
        Diagnostic::error("leading-operator", format!("a line cannot start with `{symbol} `"))
            .label(operator.span, "this starts a new statement")
            .help(help)
    }

    fn end_line(&mut self) {
        if self.level.has_lines() && self.level.head.is_some() {
            self.insert_end();
            self.level = BracketLevel::new(self.level.opener, self.outer_nesting());
        }
    }

    fn insert_end(&mut self) {
        self.output.extend(self.output.last().map(|last| last.synthetic_after(End)));
    }
}

fn misplaced_brace(last: Token, brace: Token) -> Diagnostic {
    Diagnostic::error("misplaced-brace", "a line cannot start with `{`")
        .label(brace.span, "the line above has ended already")
        .help(
            Help::from("Move the `{` to the end of the line above.")
                .with(Fix::after(last.span, " {").and(Fix::replace(brace.span, ""))),
        )
}

/// The number of tokens in a Markdown delimiter row (`|---|`) at the start of `line`, or 0.
fn delimiter_row_length(line: &[Token]) -> usize {
    let is_delimiter = |token: &&Token| matches!(token.kind, Pipe | Minus | Colon);
    let length = line.iter().take_while(is_delimiter).count();
    let is_whole_row = kind_at(line, 0) == Pipe && kind_at(line, length) == Newline;
    let has_dash = line[..length].iter().any(|token| token.kind == Minus);
    if is_whole_row && has_dash { length } else { 0 }
}
