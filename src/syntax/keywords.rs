//! Resolves contextual keywords, such as `table` and `dice`, from the neighbouring tokens.
//!
//! Each is a keyword only where a name would be invalid, so all of them remain usable as names.

use super::context::ParseContext;
use super::token::{Token, TokenKind};

pub const ITEM_KEYWORDS: [(&str, TokenKind); 12] = [
    ("amend", TokenKind::Amend),
    ("const", TokenKind::Const),
    ("enum", TokenKind::Enum),
    ("extends", TokenKind::Extends),
    ("ladder", TokenKind::Ladder),
    ("modifiers", TokenKind::Modifiers),
    ("override", TokenKind::Override),
    ("record", TokenKind::Record),
    ("rule", TokenKind::Rule),
    ("table", TokenKind::Table),
    ("test", TokenKind::Test),
    ("use", TokenKind::Use),
];

pub struct KeywordContext {
    pub previous: TokenKind,
    /// The first token of the line, unless the word is that token.
    pub head: Option<TokenKind>,
    /// The innermost open bracket.
    pub enclosing: TokenKind,
    pub in_test: bool,
}

/// The kind of the word at the start of `rest`: a keyword or `Name`.
pub fn classify(context: &ParseContext, rest: &[Token], position: &KeywordContext) -> TokenKind {
    let &KeywordContext { previous, head, enclosing: inside, in_test } = position;
    let next = kind_at(rest, 1);
    if (head.is_none() || previous == TokenKind::Override)
        && inside == TokenKind::OpenBrace
        && let Some(keyword) = item_keyword(context, rest)
    {
        return keyword;
    }

    let starts_modifier = inside.opens_modifiers() && head.is_none();
    let starts_statement = head.is_none() && inside == TokenKind::OpenBrace
        || matches!(previous, TokenKind::Then | TokenKind::Else | TokenKind::FatArrow);
    let starts_test_statement =
        in_test && starts_statement && (next.starts_operand() || next.is_reserved());
    let is_called = next == TokenKind::OpenParen && rest[0].is_adjacent_to(rest[1]);
    match context.lexeme(rest[0]) {
        "fail" if next == TokenKind::Text => TokenKind::Fail,
        "from" if next == TokenKind::Text && head.is_some_and(TokenKind::starts_item) => {
            TokenKind::From
        }
        "as" if head == Some(TokenKind::Use) && previous != TokenKind::Use => TokenKind::As,

        "add" if starts_modifier => TokenKind::Add,
        "change" if starts_modifier => TokenKind::Change,
        "drop" if starts_modifier => TokenKind::Drop,
        "cap" if starts_modifier || previous == TokenKind::Add => TokenKind::Cap,
        "per" if previous == TokenKind::Text => TokenKind::Per,
        "to" if previous == TokenKind::Text => TokenKind::To,
        "to" if previous == TokenKind::Number && holds_cells(inside) => TokenKind::To,

        "expect" if starts_test_statement => TokenKind::Expect,
        "snapshot" if starts_test_statement => TokenKind::Snapshot,
        "dice" if starts_test_statement && !follows_dice_count(next) => TokenKind::Dice,
        "fails" if previous == TokenKind::Expect && next.starts_operand() && !is_called => {
            TokenKind::Fails
        }
        _ => TokenKind::Name,
    }
}

/// The keyword, if `rest` starts an item.
pub fn item_keyword(context: &ParseContext, rest: &[Token]) -> Option<TokenKind> {
    let lexeme = context.lexeme(*rest.first()?);
    let (_, keyword) = ITEM_KEYWORDS.into_iter().find(|&(word, _)| word == lexeme)?;
    let next = kind_at(rest, 1);
    // `rule match(…)` is an item too, with an invalid name.
    let is_misnamed = (next.is_reserved() || next == TokenKind::Die)
        && match kind_at(rest, 2) {
            TokenKind::OpenParen => !next.is_binary_operator(),
            after => matches!(after, TokenKind::Equals | TokenKind::Colon | TokenKind::OpenBrace),
        };
    (matches!(next, TokenKind::Name | TokenKind::Text) || is_misnamed).then_some(keyword)
}

/// Whether the body that starts with `rest` changes a modifier list, rather than fields or words.
pub fn starts_line_change(context: &ParseContext, rest: &[Token]) -> bool {
    let is_operation = |kind| matches!(kind, TokenKind::Plus | TokenKind::Minus | TokenKind::Star);
    let next = kind_at(rest, 1);
    let is_verb =
        |token: &Token| matches!(context.lexeme(*token), "add" | "cap" | "change" | "drop");
    is_operation(kind_at(rest, 0))
        || (kind_at(rest, 0), next) == (TokenKind::Name, TokenKind::Text)
        || rest.first().is_some_and(is_verb)
            && (is_operation(next)
                || matches!(
                    next,
                    TokenKind::Text | TokenKind::Number | TokenKind::Name | TokenKind::DotDot
                ))
}

/// A rulebook's `or more` or `or less` that ends a cell's entry, at the start of `rest`.
pub fn open_range_suffix(context: &ParseContext, rest: &[Token]) -> Option<Token> {
    let &[or, word, ..] = rest else { return None };
    let kind = match context.lexeme(word) {
        "more" => TokenKind::OrMore,
        "less" => TokenKind::OrLess,
        _ => return None,
    };
    let ends_entry =
        matches!(kind_at(rest, 2), TokenKind::Pipe | TokenKind::Comma | TokenKind::Newline);
    (or.kind == TokenKind::Or && ends_entry).then(|| Token { kind, span: or.span.to(word.span) })
}

pub fn holds_cells(opener: TokenKind) -> bool {
    matches!(opener, TokenKind::OpenRows | TokenKind::StartValues)
}

/// In `dice d6` and `dice of shot()`, the word is a count.
fn follows_dice_count(next: TokenKind) -> bool {
    matches!(
        next,
        TokenKind::Die | TokenKind::OpenDieParen | TokenKind::OpenDieBrace | TokenKind::Of
    )
}

/// The end of the text counts as the end of a line.
pub fn kind_at(tokens: &[Token], index: usize) -> TokenKind {
    tokens.get(index).map_or(TokenKind::Newline, |token| token.kind)
}
