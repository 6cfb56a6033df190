//! Hints for errors inside expressions and statements.

use super::dice_tools::malformed_dice_help;
use super::words::quoted_name_error;
use super::{ErrorSite, RECORD_OR_LIST_HELP};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::Precedence;
use crate::syntax::lexical_errors::foreign_operator_error;
use crate::syntax::recovery::LineKind::{Arm, Member, Modifier, Row, Statement};
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::*;
use crate::syntax::tree::ComparisonOperator::NotEqual;
use crate::syntax::words::unquote_word;

const UNNAMED_VALUES: (&str, &str) = ("values in round brackets need names", RECORD_OR_LIST_HELP);

/// What may stand between two values, if the terminal is expected.
pub const SEPARATORS: [(&str, &str); 3] = [
    ("|", "an operator, a comma or `|`"),
    (",", "an operator such as `+`, or a comma"),
    ("END", "an operator such as `+`, or start a new line"),
];

/// Other languages' operators that lex as valid wgr tokens.
pub fn foreign_operator(site: &ErrorSite) -> Option<Diagnostic> {
    let joined = |first, last| Token { kind: Invalid, span: site.span(first, last) };
    let (found, correct) = match (site.kind(-1), site.kind(0), site.kind(1)) {
        (_, Pipe, _) if site.is_in(Row) || site.index == 0 => return None,
        (_, Pipe, Pipe) => (joined(0, 1), "or"),
        (_, Pipe, _) if site.expects("or") => (site.token(0), "or"),
        (_, Bang, _) if site.expects("NAME") => (site.token(0), "not"),
        (_, FatArrow, _) if site.follows_value() && !site.is_in(Arm) => (site.token(0), ">="),
        (_, Colon, Equals) => (joined(0, 1), "="),
        (Comparison(NotEqual), Equals, _) if site.is_joined(0) => (joined(-1, 0), "!="),
        (Plus, End, _) if site.kind(-2) == Plus => (joined(-2, -1), "+= 1"),
        (Minus, End, _) if site.kind(-2) == Minus => (joined(-2, -1), "-= 1"),
        _ => return None,
    };
    Some(foreign_operator_error(site.context, found, correct))
}

pub fn misplaced_equals(site: &ErrorSite) -> Option<Diagnostic> {
    let (before, span) = (site.text(-1), site.token(0).span);
    let is_pattern = site.is_in(Row) || site.is_in(Arm) && site.index == 0;
    let may_compare = is_pattern || site.expects("COMPARISON") || site.expects("then");
    let names_value = site.kind(-1) == Name && matches!(site.kind(-2), OpenParen | Comma);
    Some(match site.kind(0) {
        Equals if matches!(site.kind(-1), Star | Slash) => {
            let target = site.context.excerpt(site.line[0].span.to(site.token(-2).span));
            let is_path = site.line[..site.index - 1].iter().all(|x| matches!(x.kind, Name | Dot));
            let name = if is_path { target } else { site.text(-2) };
            let last = site.last_offset();
            let value = site.context.excerpt(site.span(1, last.max(1)));
            let value = if Precedence::of(&value) < Precedence::Postfix {
                format!("({value})")
            } else {
                value
            };
            let fix = Fix::replace(site.span(-1, last), format!("= {name} {before} {value}"))
                .amid(&format!("{name} "), "");
            site.error(0, format!("there is no `{before}=`"), "only `+=` and `-=` change a name")
                .help(help!("Write {}.", fix.only_if(is_path && last > 0)))
        }
        Equals if names_value && site.expects(":") => site
            .error(0, "a value in brackets is named with `:`", "`=` starts a statement")
            .help(help!(
                "Write {} to name it, or `{before} == …` to compare.",
                Fix::replace(Span { start: site.token(-1).span.end, ..span }, ":")
                    .amid(&before, " …")
            )),
        Equals if may_compare => site.error_with_fix(span, "to compare, write `==`", "=="),
        Colon if site.index == 1 && site.kind(-1) == Name && site.is_in(Statement) => {
            let message = format!("`{before}` is given its value with `=`");
            site.error(0, message, "only fields and inputs take `:`").help(help!(
                "Write {}. Its type follows from the value.",
                Fix::replace(span, " =")
                    .amid(&format!("{before} "), " …")
                    .only_if(site.line.iter().all(|token| token.kind != Equals))
            ))
        }
        _ => return None,
    })
}

/// An `if` or `match` whose end would be ambiguous.
pub fn branch_needs_brackets(site: &ErrorSite) -> Option<Diagnostic> {
    let error = |message: String, span: Span, help: Help| {
        let error = Diagnostic::error("needs-brackets", message);
        Some(error.label(span, "where does this end?").help(help))
    };
    let is_branch = |kind| matches!(kind, If | Match);
    if site.kind(-1) == CloseBrace && site.kind(0).is_binary_operator() {
        let start = site.line[site.preceding_siblings().find(|&(_, kind)| is_branch(kind))?.0];
        let word = site.context.lexeme(start);
        let message = format!("`{word}` needs brackets before `{}`", site.text(0));
        let fix = Fix::wrap(start.span.to(site.token(-1).span), "(", &format!("{word} …"), ")");
        return error(
            message,
            start.span,
            help!("Write {}.", fix.amid("", &format!(" {} …", site.text(0)))),
        );
    }
    if !is_branch(site.kind(0)) || !site.expects("(") || !site.expects("NAME") {
        return None;
    }
    let (word, before, branch) = (site.text(0), site.text(-1), branch_span(site));
    let whole = site.context.excerpt(branch);
    let fix = Fix::wrap(branch, "(", &whole, ")").amid(&format!("{before} "), "");
    let (span, mut help) = (site.token(0).span, help!("Write {}.", fix));
    if !site.expects("match") {
        return error(format!("`{word}` needs brackets after `{before}`"), span, help);
    }
    if whole.contains(" else ") {
        help = help.then("If the `else` belongs to the outer `if`, close the bracket before it.");
    }
    error("an `if` inside a `then` needs brackets".into(), span, help)
}

/// The longest branch that starts at the unexpected token.
fn branch_span(site: &ErrorSite) -> Span {
    let (mut depth, mut open_ifs) = (0, 0);
    let within = site.line[site.index..].iter().take_while(|token| {
        if depth == 0 {
            open_ifs += i32::from(token.kind == If) - i32::from(token.kind == Else);
        }
        let ends = depth == 0 && matches!(token.kind, End | Comma | Pipe);
        depth += token.kind.depth_change();
        !ends && depth >= 0 && open_ifs >= 0
    });
    let first = site.token(0).span;
    within.last().map_or(first, |last| first.to(last.span))
}

/// A `5+` that is not a whole value or pattern, and a `need+`.
pub fn misplaced_or_more(site: &ErrorSite) -> Option<Diagnostic> {
    if site.kind(0) == OrMore {
        let least = site.text(-1);
        let help = match site.kind(-2) {
            _ if site.expects("..") && !site.expects("/") => {
                help!(
                    "For a range from {least} up, write {}.",
                    Fix::replace(site.span(-1, 0), format!("{least}.."))
                )
            }
            Comparison(_) => help!(
                "To test for {least} or more, write {}.",
                Fix::replace(site.span(-2, 0), format!(">= {least}"))
            ),
            _ => {
                "Remove the `+`. To carry a sum on to the next line, put a space before it.".into()
            }
        };
        let message = format!("`{least}+` cannot be part of a sum or comparison");
        return Some(site.error(0, message, "this means \"or more\"").help(help));
    }
    let plus = if site.is_in(Arm) && site.kind(0) == Plus { 0 } else { -1 };
    let is_adjacent = site.kind(plus) == Plus && site.is_joined(plus);
    let is_pattern = matches!(site.kind(plus + 1), CloseParen | Comma | Pipe | FatArrow);
    (is_adjacent && is_pattern && site.kind(plus - 1) == Name).then(|| {
        let start = (1..).map(|step| plus + 1 - 2 * step).find(|&name| site.kind(name - 1) != Dot);
        let start = start.unwrap_or(plus - 1);
        let correct = format!(">= {}", site.context.slice(site.span(start, plus - 1)));
        let message = "`+` means \"or more\" only after a number";
        site.error_with_fix(site.span(start, plus), message, &correct)
    })
}

pub fn missing_then(site: &ErrorSite) -> Option<Diagnostic> {
    if !site.expects("then") {
        return None;
    }
    let (keyword, _) = site.preceding_siblings().find(|&(_, kind)| kind == If)?;
    let condition = site.line[keyword].span.to(site.token(-1).span);
    let error = Diagnostic::error("syntax", "this `if` has no `then`")
        .label(condition, "`then` should follow this");
    Some(error.help(help!(
        "Write {}.",
        Fix::wrap(condition, "", &site.context.excerpt(condition), " then").amid("", " …")
    )))
}

/// A value written in a way that wgr does not have.
pub fn unknown_notation(site: &ErrorSite) -> Option<Diagnostic> {
    let (before, after) = (site.text(-1), site.text(1));
    let (message, help) = match (site.kind(-1), site.kind(0), site.kind(1)) {
        (_, Text | QuotedWord, _) if site.expects("NAME") && !site.is_in(Modifier) => {
            return Some(quoted_name_error(
                &unquote_word(&site.text(0)).unwrap_or_default(),
                site.span(0, 0),
            ));
        }
        (QuotedWord, Colon, _) => {
            return Some(quoted_name_error(
                &unquote_word(&before).unwrap_or_default(),
                site.span(-1, -1),
            ));
        }
        (Number, Colon, Number) => (
            "odds are written without spaces",
            help!("Write {}.", Fix::replace(site.span(-1, 1), format!("{before}:{after}"))),
        ),
        (_, Dot, Number) if site.expects("NUMBER") => {
            ("a decimal starts with a digit", help!("Write {}.", site.wrap((0, 1), "0", "")))
        }
        _ => return None,
    };
    Some(site.error(0, message, "written this way here").help(help))
}

/// `(a, b)` at the start of a statement, which the parser takes for names to be set.
pub fn names_in_brackets(site: &ErrorSite) -> Option<Diagnostic> {
    let starts_statement = |at: usize| match at.checked_sub(1) {
        Some(before) => matches!(site.line[before].kind, Then | Else | FatArrow),
        None => site.is_in(Statement),
    };
    let open = (0..site.index.saturating_sub(2)).rfind(|&at| {
        let kinds = [0, 1, 2].map(|offset| site.line[at + offset].kind);
        kinds == [OpenParen, Name, Comma] && starts_statement(at)
    })?;
    let mut depth = 0;
    let close = (open..site.line.len())
        .find(|&at| {
            depth += site.line[at].kind.depth_change();
            depth == 0
        })
        .filter(|close| site.index <= close + 1)?;
    Some(match site.line.get(close + 1)?.kind {
        Equals | PlusEquals | MinusEquals => site
            .error(0, "a record is unpacked only into plain names", "out of place")
            .help("Write it as in `(ours, theirs) = exchange(…)`, and set any field afterwards."),
        _ => site
            .error((open + 2) as isize - site.index as isize, UNNAMED_VALUES.0, "out of place")
            .help(UNNAMED_VALUES.1),
    })
}

pub fn stray_token(site: &ErrorSite) -> Option<Diagnostic> {
    let is_statement = site.is_in(Statement);
    let (message, help) = match site.kind(0) {
        Shorthand | Bang if site.expects("DIE") => (
            "shorthand must touch its die",
            "Write it as in `4d6kh3` or `d6!`. Other pools take methods, such as `.highest(3)`.",
        ),
        Tilde if site.line[0].kind == Expect => (
            "`~` compares a number with a figure",
            "For how often something holds, write `expect chance(…) ~ 33%`.",
        ),
        DotDot if site.follows_value() && site.expects("in") => (
            "a range is not a value",
            "Test it as in `x in 1..3`, or make it a list as in `[n for n in 1..3]`.",
        ),
        Comma if site.enclosing_bracket() == Some(OpenParen) && site.expects(")") => UNNAMED_VALUES,
        OpenBrace if site.expects("[") && site.expects("NUMBER") && site.index > 0 => (
            "`{ }` does not make a value",
            "A record is written like `(hits: 2)`, a list like `[2, 3]`, and a die like `d{2, 3}`.",
        ),
        If if is_statement && site.follows_value() => {
            ("an `if` comes before its results", "Write `if … then … else …`.")
        }
        Else if site.index == 0 || site.expects("END") => (
            "this `else` has no `if`",
            "Each `if … then …` takes one `else`, with no `;` before it. \
             For several statements, write `if … { … } else { … }`.",
        ),
        Pipe if is_statement && site.index == 0 => (
            "this row is outside any table",
            "Put it between the `{ }` of a `table`, `ladder` or `enum`.",
        ),
        _ => return None,
    };
    Some(site.error(0, message, "out of place").help(help))
}

/// Two values side by side.
pub fn missing_operator(site: &ErrorSite) -> Option<Diagnostic> {
    let is_value = matches!(site.kind(0), Name | Number | Bool(_));
    if !is_value || !site.follows_value() || !site.expects("/") && !site.is_in(Member) {
        return None;
    }
    let (left, right) = (site.text(-1), site.text(0));
    let expected = SEPARATORS.into_iter().find(|(mark, _)| site.expects(mark));
    let advice = expected.map_or("an operator such as `+`", |(_, advice)| advice);
    let help = match (site.kind(-1), site.kind(0)) {
        _ if let Some(help) = malformed_dice_help(site) => help,
        _ if right == "do" => "Put the loop's body between `{` and `}`, with no `do`.".into(),
        _ if right == "x" && site.kind(1).starts_operand() => {
            help!("To multiply, write {}.", Fix::replace(site.span(0, 0), "*"))
        }
        _ if left.ends_with('%') || right == "mod" => {
            "A remainder is written like `mod(a, b)`.".into()
        }
        (Name, Name) if site.is_in(Member) => {
            let apart = |mark| Fix::replace(site.span(-1, 0), format!("{left}{mark} {right}"));
            match right.starts_with(char::is_uppercase) && !left.starts_with(char::is_uppercase) {
                true => help!("For a field, write {}.", apart(":")),
                false
                    if left.starts_with(char::is_uppercase)
                        && !matches!(site.kind(site.join_words().1), Colon | Equals) =>
                {
                    let (name, end) = site.join_words();
                    help!(
                        "Write {} or {} for one word, or {} for two.",
                        site.wrap((-1, end - 1), "\"", "\""),
                        name,
                        apart(",").only_if(site.kind(1) != Name)
                    )
                }
                false => help!(
                    "Write {} for one name, or {} for two.",
                    site.join_words().0,
                    apart(",").only_if(site.kind(1) != Name)
                ),
            }
        }
        (Name, Name) if site.is_in(Row) && left.starts_with(char::is_uppercase) => {
            let (name, end) = site.join_words();
            let quoted = site.wrap((-1, end - 1), "\"", "\"");
            help!("For one word, write {} or {}. Otherwise add {advice}.", quoted, name)
        }
        (Name, Name) => {
            help!("For one name, write {}. Otherwise add {advice}.", site.join_words().0)
        }
        _ => help!("Add {advice}."),
    };
    let error =
        Diagnostic::error("syntax", format!("something is missing between `{left}` and `{right}`"));
    Some(error.label(site.span(-1, 0), "these stand side by side").help(help))
}
