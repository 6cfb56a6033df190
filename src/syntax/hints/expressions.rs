//! Hints for errors inside expressions and statements.

use super::ErrorSite;
use super::dice_tools::malformed_dice_help;
use crate::source::{Diagnostic, Span};

use crate::syntax::lexical_errors::foreign_operator_error;
use crate::syntax::recovery::LineKind;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::ComparisonOperator;

/// Other languages' operators that lex as valid wgr tokens.
pub fn foreign_operator(site: &ErrorSite) -> Option<Diagnostic> {
    let joined = |first, last| Token { kind: TokenKind::Invalid, span: site.span(first, last) };
    let is_joined = site.token(-1).is_adjacent_to(site.token(0));
    let (found, correct) = match (site.kind(-1), site.kind(0), site.kind(1)) {
        (_, TokenKind::Pipe, _) if site.line_kind == LineKind::Row || site.index == 0 => {
            return None;
        }
        (_, TokenKind::Pipe, TokenKind::Pipe) => (joined(0, 1), "or"),
        (_, TokenKind::Pipe, _) if site.expects("or") => (site.token(0), "or"),
        (_, TokenKind::Bang, _) if site.expects("NAME") => (site.token(0), "not"),
        (_, TokenKind::FatArrow, _) if site.follows_value() && site.line_kind != LineKind::Arm => {
            (site.token(0), ">=")
        }
        (_, TokenKind::Colon, TokenKind::Equals) => (joined(0, 1), "="),
        (TokenKind::Comparison(ComparisonOperator::NotEqual), TokenKind::Equals, _)
            if is_joined =>
        {
            (joined(-1, 0), "!=")
        }
        (TokenKind::Plus, TokenKind::End, _) if site.kind(-2) == TokenKind::Plus => {
            (joined(-2, -1), "+= 1")
        }
        (TokenKind::Minus, TokenKind::End, _) if site.kind(-2) == TokenKind::Minus => {
            (joined(-2, -1), "-= 1")
        }
        _ => return None,
    };
    Some(foreign_operator_error(site.context, found, correct))
}

pub fn misplaced_equals(site: &ErrorSite) -> Option<Diagnostic> {
    let (before, span) = (site.text(-1), site.token(0).span);
    let names_value = site.kind(-1) == TokenKind::Name
        && matches!(site.kind(-2), TokenKind::OpenParen | TokenKind::Comma);
    Some(match site.kind(0) {
        TokenKind::Equals if matches!(site.kind(-1), TokenKind::Star | TokenKind::Slash) => {
            let name = site.text(-2);
            site.error(0, format!("there is no `{before}=`"), "only `+=` and `-=` change a name")
                .help(format!("Write `{name} = {name} {before} …`."))
        }
        TokenKind::Equals if names_value && site.expects(":") => site
            .error(0, "a value in brackets is named with `:`", "`=` starts a statement")
            .help(format!("Write `{before}: …` to name it, or `{before} == …` to compare.")),
        TokenKind::Equals if site.expects("COMPARISON") || site.expects("then") => {
            site.error_with_fix(span, "to compare, write `==`", "==")
        }
        TokenKind::Equals
            if site.line_kind == LineKind::Row
                || site.line_kind == LineKind::Arm && site.index == 0 =>
        {
            site.error_with_fix(span, "to compare, write `==`", "==")
        }
        TokenKind::Colon
            if site.index == 1
                && site.kind(-1) == TokenKind::Name
                && site.line_kind == LineKind::Statement =>
        {
            site.error(
                0,
                format!("`{before}` is given its value with `=`"),
                "only fields and inputs take `:`",
            )
            .help(format!("Write `{before} = …`. Its type follows from the value."))
        }
        _ => return None,
    })
}

/// An `if` or `match` whose end would be ambiguous.
pub fn branch_needs_brackets(site: &ErrorSite) -> Option<Diagnostic> {
    let error = |message: String, span: Span, help: String| {
        Some(
            Diagnostic::error("needs-brackets", message)
                .label(span, "where does this end?")
                .help(help),
        )
    };
    let is_branch = |kind| matches!(kind, TokenKind::If | TokenKind::Match);
    if site.kind(-1) == TokenKind::CloseBrace && site.kind(0).is_binary_operator() {
        let start = site.line[site.preceding_siblings().find(|&(_, kind)| is_branch(kind))?.0];
        let word = site.context.lexeme(start);
        let message = format!("`{word}` needs brackets before `{}`", site.text(0));
        return error(message, start.span, format!("Write `({word} …) {} …`.", site.text(0)));
    }
    if !is_branch(site.kind(0)) || !site.expects("(") || !site.expects("NAME") {
        return None;
    }
    let (word, before, whole) = (site.text(0), site.text(-1), branch_text(site));
    let (span, mut help) = (site.token(0).span, format!("Write `{before} ({whole})`."));
    if !site.expects("match") {
        return error(format!("`{word}` needs brackets after `{before}`"), span, help);
    }
    if whole.contains(" else ") {
        help += " If the `else` belongs to the outer `if`, close the bracket before it.";
    }
    error("an `if` inside a `then` needs brackets".into(), span, help)
}

/// The longest branch that starts at the unexpected token.
fn branch_text(site: &ErrorSite) -> String {
    let (mut depth, mut open_ifs) = (0, 0);
    let within = site.line[site.index..].iter().take_while(|token| {
        if depth == 0 {
            open_ifs +=
                i32::from(token.kind == TokenKind::If) - i32::from(token.kind == TokenKind::Else);
        }
        let ends =
            depth == 0 && matches!(token.kind, TokenKind::End | TokenKind::Comma | TokenKind::Pipe);
        depth += token.kind.depth_change();
        !ends && depth >= 0 && open_ifs >= 0
    });
    let first = site.token(0).span;
    site.context.excerpt(within.last().map_or(first, |last| first.to(last.span)))
}

/// A `5+` that is not a whole value or pattern, and a `need+`.
pub fn misplaced_or_more(site: &ErrorSite) -> Option<Diagnostic> {
    if site.kind(0) == TokenKind::OrMore {
        let least = site.text(-1);
        let help = match site.kind(-2) {
            _ if site.expects("..") && !site.expects("/") => {
                format!("For a range from {least} up, write `{least}..`.")
            }
            TokenKind::Comparison(_) => format!("To test for {least} or more, write `>= {least}`."),
            _ => {
                "Remove the `+`. To carry a sum on to the next line, put a space before it.".into()
            }
        };
        let message = format!("`{least}+` cannot be part of a sum or comparison");
        return Some(site.error(0, message, "this means \"or more\"").help(help));
    }
    let plus =
        if site.line_kind == LineKind::Arm && site.kind(0) == TokenKind::Plus { 0 } else { -1 };
    let is_adjacent =
        site.kind(plus) == TokenKind::Plus && site.token(plus - 1).is_adjacent_to(site.token(plus));
    let is_pattern = matches!(
        site.kind(plus + 1),
        TokenKind::CloseParen | TokenKind::Comma | TokenKind::Pipe | TokenKind::FatArrow
    );
    (is_adjacent && is_pattern && site.kind(plus - 1) == TokenKind::Name).then(|| {
        let start = (1..)
            .map(|step| plus + 1 - 2 * step)
            .find(|&name| site.kind(name - 1) != TokenKind::Dot);
        let start = start.unwrap_or(plus - 1);
        let correct = format!(">= {}", site.context.slice(site.span(start, plus - 1)));
        site.error_with_fix(
            site.span(start, plus),
            "`+` means \"or more\" only after a number",
            &correct,
        )
    })
}

pub fn missing_then(site: &ErrorSite) -> Option<Diagnostic> {
    if !site.expects("then") {
        return None;
    }
    let (keyword, _) = site.preceding_siblings().find(|&(_, kind)| kind == TokenKind::If)?;
    let condition = site.line[keyword].span.to(site.token(-1).span);
    Some(
        Diagnostic::error("syntax", "this `if` has no `then`")
            .label(condition, "`then` should follow this")
            .help(format!("Write `{} then …`.", site.context.excerpt(condition))),
    )
}

/// A value written in a way that wgr does not have.
pub fn unknown_notation(site: &ErrorSite) -> Option<Diagnostic> {
    let (before, after) = (site.text(-1), site.text(1));
    let (message, help) = match (site.kind(-1), site.kind(0), site.kind(1)) {
        (_, TokenKind::Text, _) if site.expects("NAME") && site.line_kind != LineKind::Modifier => {
            let text = site.text(0).to_lowercase();
            let parts = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
            let word = parts.collect::<Vec<_>>().join("_");
            ("a word needs no quotes", format!("Write `{word}`. Quotes are for labels and titles."))
        }
        (TokenKind::Number, TokenKind::Colon, TokenKind::Number) => {
            ("odds are written without spaces", format!("Write `{before}:{after}`."))
        }
        (_, TokenKind::Dot, TokenKind::Number) if site.expects("NUMBER") => {
            ("a decimal starts with a digit", format!("Write `0.{after}`."))
        }
        _ => return None,
    };
    Some(site.error(0, message, "written this way here").help(help))
}

pub fn stray_token(site: &ErrorSite) -> Option<Diagnostic> {
    let is_statement = site.line_kind == LineKind::Statement;
    let (message, help) = match site.kind(0) {
        TokenKind::Shorthand | TokenKind::Bang if site.expects("DIE") => (
            "shorthand must touch its die",
            "Write it as in `4d6kh3` or `d6!`. Other pools take methods, such as `.highest(3)`.",
        ),

        TokenKind::Tilde if site.line[0].kind == TokenKind::Expect => (
            "`~` compares a number with a figure",
            "For how often something holds, write `expect chance(…) ~ 33%`.",
        ),
        TokenKind::DotDot if site.follows_value() && site.expects("in") => (
            "a range is not a value",
            "Test it with `x in 1..3`, or make it a list with `[n for n in 1..3]`.",
        ),
        TokenKind::Comma
            if site.enclosing_bracket() == Some(TokenKind::OpenParen) && site.expects(")") =>
        {
            (
                "values in round brackets need names",
                "Write a record such as `(hits: 2, lost: no)`, or a list such as `[2, 3]`.",
            )
        }
        TokenKind::OpenBrace if site.expects("[") && site.expects("NUMBER") && site.index > 0 => (
            "`{ }` does not make a value",
            "Write a record as `(hits: 2)`, a list as `[2, 3]`, and a die as `d{2, 3}`.",
        ),
        TokenKind::If if is_statement && site.follows_value() => {
            ("an `if` comes before its results", "Write `if … then … else …`.")
        }
        TokenKind::Else if site.index == 0 || site.expects("END") => (
            "this `else` has no `if`",
            "Each `if … then …` takes one `else`, with no `;` before it. \
             For several statements, write `if … { … } else { … }`.",
        ),
        TokenKind::Pipe if is_statement && site.index == 0 => (
            "this row is outside any table",
            "Put it between the `{ }` of a `table`, `ladder` or `enum`.",
        ),
        _ => return None,
    };
    Some(site.error(0, message, "out of place").help(help))
}

/// Two values side by side.
pub fn missing_operator(site: &ErrorSite) -> Option<Diagnostic> {
    let is_value = matches!(site.kind(0), TokenKind::Name | TokenKind::Number | TokenKind::Bool(_));
    if !is_value
        || !site.follows_value()
        || !site.expects("/") && site.line_kind != LineKind::Member
    {
        return None;
    }
    let (left, right) = (site.text(-1), site.text(0));
    let help = match (site.kind(-1), site.kind(0)) {
        _ if let Some(help) = malformed_dice_help(site) => help,
        _ if right == "do" => "Put the loop's body between `{` and `}`, with no `do`.".into(),
        _ if right == "x" && site.kind(1).starts_operand() => "To multiply, write `*`.".into(),
        _ if left.ends_with('%') || right == "mod" => "For a remainder, write `mod(a, b)`.".into(),
        (TokenKind::Name, TokenKind::Name) if site.line_kind == LineKind::Member => {
            format!(
                "Write `{left}: {right}` for a field, `{left}_{right}` for one word, \
                 or `{left}, {right}` for two."
            )
        }
        (TokenKind::Name, TokenKind::Name) => {
            format!(
                "For one name, write `{left}_{right}`. Otherwise add {}.",
                expected_separators(site)
            )
        }
        _ => format!("Add {}.", expected_separators(site)),
    };
    let error =
        Diagnostic::error("syntax", format!("something is missing between `{left}` and `{right}`"));
    Some(error.label(site.span(-1, 0), "these stand side by side").help(help))
}

fn expected_separators(site: &ErrorSite) -> &'static str {
    let choices = [
        ("|", "an operator, a comma or `|`"),
        (",", "an operator such as `+`, or a comma"),
        ("END", "an operator such as `+`, or start a new line"),
    ];
    choices
        .into_iter()
        .find(|(mark, _)| site.expects(mark))
        .map_or("an operator such as `+`", |(_, advice)| advice)
}
