//! Tokens, and the patterns from which logos generates the lexer.

use logos::{Lexer, Logos};

use super::tree::ComparisonOperator;
use crate::source::Span;
use TokenKind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

impl Token {
    /// Whether `next` follows with no space between.
    pub fn is_adjacent_to(self, next: Self) -> bool {
        self.span.end == next.span.start
    }

    /// A zero-width token just after this one.
    pub fn synthetic_after(self, kind: TokenKind) -> Self {
        Self { kind, span: Span { start: self.span.end, ..self.span } }
    }
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
// Unicode spaces, and the invisible characters that word processors leave behind.
#[logos(skip r"[ \t\r\x0C\p{Zs}\u{AD}\u{200B}\u{200E}\u{200F}\u{2060}\u{FEFF}]+")]
pub enum TokenKind {
    #[token("\n")]
    Newline,
    #[token("#", bump_to_line_end)]
    Comment,
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    /// `3`, `1.5`, `80%` or `3:2`.
    #[regex(r"[0-9]+(\.[0-9]+)?(%|:[0-9]+(\.[0-9]+)?)?")]
    Number,
    /// Quoted text. The lexer finds its end.
    #[regex("[\"“”„]")]
    Text,
    /// `d6`, `d%` or `dF`. The lexer splits off any shorthand.
    #[regex(r"[dD]([0-9]+|%|F)((k|kh|kl|d|dh|dl|r|ro|rr)[0-9]*)*", priority = 10)]
    Die,
    #[regex("yes|true", |_| true)]
    #[regex("no|false", |_| false)]
    Bool(bool),
    #[token("==", |_| ComparisonOperator::Equal)]
    #[regex("!=|≠", |_| ComparisonOperator::NotEqual)]
    #[token("<", |_| ComparisonOperator::Less)]
    #[regex("<=|≤", |_| ComparisonOperator::AtMost)]
    #[token(">", |_| ComparisonOperator::Greater)]
    #[regex(">=|≥", |_| ComparisonOperator::AtLeast)]
    Comparison(ComparisonOperator),

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[regex(r"[dD]\(")]
    OpenDieParen,
    #[regex(r"[dD]\{")]
    OpenDieBrace,

    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    #[token("|")]
    Pipe,
    #[token("\\")]
    Backslash,
    #[token("_", priority = 10)]
    Underscore,
    #[token("~")]
    Tilde,
    #[token("!")]
    Bang,
    #[token("=")]
    Equals,
    #[token("+=")]
    PlusEquals,
    #[regex("[-−–]=")]
    MinusEquals,
    #[token("=>")]
    FatArrow,
    #[regex("[-−–]>")]
    Arrow,
    #[token("+")]
    Plus,
    #[regex("[-−–]")]
    Minus,
    #[regex("[*×]")]
    Star,
    #[token("/")]
    Slash,

    #[token("and")]
    And,
    #[token("else")]
    Else,
    #[token("for")]
    For,
    #[token("if")]
    If,
    #[token("in")]
    In,
    #[token("match")]
    Match,
    #[token("not")]
    Not,
    #[token("of")]
    Of,
    #[token("or")]
    Or,
    #[token("repeat")]
    Repeat,
    #[token("return")]
    Return,
    #[token("then")]
    Then,
    #[token("until")]
    Until,
    #[token("while")]
    While,
    #[token("with")]
    With,

    /// The `kh3` of `4d6kh3`.
    Shorthand,
    /// An error that is already reported, so its line is skipped with no further diagnostic.
    Invalid,

    // The layout pass produces the rest.
    /// Quoted text where a value belongs, so not a label, a title or a path.
    QuotedWord,
    /// The first token when parsing a list of values rather than a file.
    StartValues,
    /// The end of a statement, row or other line.
    End,
    /// The `+` of `5+`, or `or more` in a cell.
    OrMore,
    OrLess,
    OpenArms,
    OpenChanges,
    OpenModifiers,
    OpenMembers,
    OpenRows,
    CloseDieBrace,

    // Contextual keywords.
    Add,
    Amend,
    As,
    By,
    Cap,
    Change,
    Chooses,
    Const,
    Dice,
    Drop,
    Enum,
    Expect,
    Extends,
    Fail,
    Fails,
    From,
    Helper,
    Ladder,
    Least,
    Modifiers,
    Most,
    Override,
    Per,
    Record,
    Rule,
    Say,
    Secretly,
    Sheet,
    Snapshot,
    Table,
    Test,
    To,
    Use,
    Usually,
    Wants,
}

fn bump_to_line_end(lexer: &mut Lexer<TokenKind>) {
    lexer.bump(first_line(lexer.remainder()).len());
}

pub fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The parts between the commas that are outside any brackets.
pub fn split_at_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.kind.depth_change();
        depth == 0 && token.kind == Comma
    })
}

impl TokenKind {
    /// The bracket that closes this one, if it opens anything.
    pub fn closer(self) -> Option<Self> {
        match self {
            OpenParen | OpenDieParen => Some(CloseParen),
            OpenBracket => Some(CloseBracket),
            OpenBrace | OpenDieBrace | OpenArms | OpenChanges | OpenModifiers | OpenMembers
            | OpenRows => Some(CloseBrace),
            _ => None,
        }
    }

    /// Whether this is a `{` that holds lines, which a die's does not.
    pub fn opens_lines(self) -> bool {
        self.closer() == Some(CloseBrace) && self != OpenDieBrace
    }

    pub fn opens_modifiers(self) -> bool {
        matches!(self, OpenModifiers | OpenChanges)
    }

    pub fn is_closer(self) -> bool {
        matches!(self, CloseParen | CloseBracket | CloseBrace | CloseDieBrace)
    }

    /// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
    pub fn depth_change(self) -> i32 {
        i32::from(self.closer().is_some()) - i32::from(self.is_closer())
    }

    /// Whether a line that ends in this token continues on the next.
    pub fn continues_line(self) -> bool {
        self.is_binary_operator()
            || matches!(self, Comma | Equals | PlusEquals | MinusEquals | FatArrow | Then | Else)
            || matches!(self, From | Usually)
    }

    pub fn is_binary_operator(self) -> bool {
        matches!(self, Plus | Minus | Star | Slash | Comparison(_) | And | Or | In | Of | With)
    }

    pub fn starts_operand(self) -> bool {
        matches!(self, Name | QuotedWord | Number | Die | Bool(_) | Plus | Minus | Invalid)
            || matches!(self, OpenParen | OpenBracket | OpenDieParen | OpenDieBrace)
    }

    /// For a token that the layout pass has not reached, when quoted text may yet be a word.
    pub fn may_start_operand(self) -> bool {
        self.starts_operand() || self == Text
    }

    pub fn ends_operand(self) -> bool {
        self.is_closer()
            || matches!(self, Name | QuotedWord | Number | Die | Shorthand | Bool(_) | OrMore)
    }

    /// Whether this is a word that can never be a name.
    pub fn is_reserved(self) -> bool {
        matches!(self, And | Bool(_) | Else | For | If | In | Match | Not | Of | Or)
            || matches!(self, Repeat | Return | Then | Until | While | With)
    }

    pub fn starts_item(self) -> bool {
        self.starts_definition()
            || matches!(self, Amend | Extends | Test | Use)
            || self.is_qualifier()
    }

    /// Whether this may stand before the keyword of a definition.
    pub fn is_qualifier(self) -> bool {
        matches!(self, Helper | Override)
    }

    pub fn starts_definition(self) -> bool {
        matches!(self, Const | Enum | Ladder | Modifiers | Record | Rule | Table)
    }
}
