//! Resolves contextual keywords, such as `table` and `dice`, from the neighbouring tokens.
//!
//! Each is a keyword only where a name would be invalid, so all of them remain usable as names.

use super::context::ParseContext;
use super::token::TokenKind::*;
use super::token::{Token, TokenKind};

pub const ITEM_KEYWORDS: [(&str, TokenKind); 12] = [
    ("amend", Amend),
    ("const", Const),
    ("enum", Enum),
    ("extends", Extends),
    ("ladder", Ladder),
    ("modifiers", Modifiers),
    ("override", Override),
    ("record", Record),
    ("rule", Rule),
    ("table", Table),
    ("test", Test),
    ("use", Use),
];

pub struct KeywordContext {
    pub previous: TokenKind,
    /// The first token of the line, unless the word is that token.
    pub head: Option<TokenKind>,
    /// The innermost open bracket.
    pub enclosing: TokenKind,
    pub in_test: bool,
    /// Whether the line so far is only names and dots.
    pub is_path: bool,
    /// Whether a decision has begun that could still take a habit.
    pub in_decision: bool,
}

/// The kind of the word at the start of `rest`: a keyword or `Name`.
pub fn classify(context: &ParseContext, rest: &[Token], position: &KeywordContext) -> TokenKind {
    let &KeywordContext { previous, head, enclosing, in_test, is_path, in_decision } = position;
    let next = kind_at(rest, 1);
    if (head.is_none() || previous.is_qualifier())
        && enclosing == OpenBrace
        && let Some(keyword) = item_keyword(context, rest)
    {
        return keyword;
    }

    let starts_modifier = enclosing.opens_modifiers() && head.is_none();
    let starts_statement =
        head.is_none() && enclosing == OpenBrace || matches!(previous, Then | Else | FatArrow);
    let starts_test_statement =
        in_test && starts_statement && (next.may_start_operand() || next.is_reserved());
    let is_called = next == OpenParen && rest[0].is_adjacent_to(rest[1]);
    let follows_player = matches!(previous, Name | QuotedWord | CloseParen | CloseBracket);
    match context.lexeme(rest[0]) {
        "fail" if next == Text => Fail,
        "say" if next == Text && starts_statement => Say,
        "from" if next == Text && head.is_some_and(TokenKind::starts_item) => From,
        "sheet" if previous == Text && head.is_some_and(TokenKind::starts_item) => Sheet,
        "by" if previous == Text && matches!(head, Some(Enum | Amend)) => By,
        "as" if head == Some(Use) && previous != Use => As,

        "add" if starts_modifier => Add,
        "change" if starts_modifier => Change,
        "drop" if starts_modifier => Drop,
        "cap" if starts_modifier || previous == Add => Cap,
        "per" if previous == Text => Per,
        "to" if previous == Text => To,
        "to" if previous == Number && holds_cells(enclosing) => To,

        "chooses" | "choose" if next == Text && follows_player => Chooses,
        "from" if in_decision && previous == Text => From,
        "usually" if in_decision && (previous == Text || previous.ends_operand()) => Usually,
        "wants" | "want"
            if matches!(previous, Name | QuotedWord) && is_path && enclosing == OpenBrace =>
        {
            Wants
        }
        "most" if previous == Wants && starts_value(&rest[1..]) => Most,
        "least" if previous == Wants && starts_value(&rest[1..]) => Least,
        "secretly" if starts_statement && next == OpenBrace => Secretly,

        "expect" if starts_test_statement => Expect,
        "snapshot" if starts_test_statement => Snapshot,
        "dice" if starts_test_statement && !follows_dice_count(next) => Dice,
        "fails" if previous == Expect && next.may_start_operand() && !is_called => Fails,
        _ => Name,
    }
}

/// Whether `rest`, on the line after a decision, is its habit.
pub fn starts_habit(context: &ParseContext, rest: &[Token]) -> bool {
    rest.first().is_some_and(|word| context.lexeme(*word) == "usually")
        && starts_value(skip_newlines(&rest[1..]))
}

fn starts_value(rest: &[Token]) -> bool {
    match kind_at(rest, 0) {
        Not => kind_at(rest, 1) != In,
        first => first.may_start_operand() || matches!(first, If | Match),
    }
}

/// The keyword, if `rest` starts an item.
pub fn item_keyword(context: &ParseContext, rest: &[Token]) -> Option<TokenKind> {
    let lexeme = context.lexeme(*rest.first()?);
    if lexeme == "helper" {
        let is_repeated = rest.get(1).is_some_and(|&next| context.lexeme(next) == lexeme);
        return (!is_repeated && item_keyword(context, &rest[1..]).is_some()).then_some(Helper);
    }
    let (_, keyword) = ITEM_KEYWORDS.into_iter().find(|&(word, _)| word == lexeme)?;
    let next = kind_at(rest, 1);
    // `rule match(…)` is an item too, with an invalid name.
    let is_misnamed = (next.is_reserved() || next == Die)
        && match kind_at(rest, 2) {
            OpenParen => !next.is_binary_operator(),
            after => matches!(after, Equals | Colon | OpenBrace),
        };
    (matches!(next, Name | Text) || is_misnamed).then_some(keyword)
}

/// Whether the body that starts with `rest` changes a modifier list, rather than fields or words.
pub fn starts_line_change(context: &ParseContext, rest: &[Token]) -> bool {
    let is_operation = |kind| matches!(kind, Plus | Minus | Star);
    let next = kind_at(rest, 1);
    let mut line = rest.iter().take_while(|token| !matches!(token.kind, Newline | CloseBrace));
    let has_label = line.any(|token| token.kind == Text);
    let is_verb =
        |token: &Token| matches!(context.lexeme(*token), "add" | "cap" | "change" | "drop");
    is_operation(kind_at(rest, 0))
        || kind_at(rest, 0) == Name && (next == Text || is_operation(next) && has_label)
        || rest.first().is_some_and(is_verb)
            && (is_operation(next) || matches!(next, Text | Number | Name | DotDot))
}

/// A rulebook's `or more` or `or less` that ends a cell's entry, at the start of `rest`.
pub fn open_range_suffix(context: &ParseContext, rest: &[Token]) -> Option<Token> {
    let &[or, word, ..] = rest else { return None };
    let kind = match context.lexeme(word) {
        "more" => OrMore,
        "less" => OrLess,
        _ => return None,
    };
    let ends_entry = matches!(kind_at(rest, 2), Pipe | Comma | Newline);
    (or.kind == Or && ends_entry).then(|| Token { kind, span: or.span.to(word.span) })
}

pub fn holds_cells(opener: TokenKind) -> bool {
    matches!(opener, OpenRows | StartValues)
}

/// In `dice d6` and `dice of shot()`, the word is a count.
fn follows_dice_count(next: TokenKind) -> bool {
    matches!(next, Die | OpenDieParen | OpenDieBrace | Of)
}

pub fn skip_newlines(tokens: &[Token]) -> &[Token] {
    let blank = tokens.iter().take_while(|token| token.kind == Newline).count();
    &tokens[blank..]
}

/// The end of the text counts as the end of a line.
pub fn kind_at(tokens: &[Token], index: usize) -> TokenKind {
    tokens.get(index).map_or(Newline, |token| token.kind)
}
