//! Hints for malformed rows, modifier lines, match arms and item headings.

use super::ErrorSite;
use crate::source::{Diagnostic, Span};
use crate::syntax::recovery::LineKind;
use crate::syntax::token::TokenKind;

pub fn row_delimiters(site: &ErrorSite) -> Option<Diagnostic> {
    if site.line_kind != LineKind::Row {
        return None;
    }
    let here = site.token(0).span;
    Some(match (site.kind(-1), site.kind(0)) {
        _ if site.index == 0 => site
            .error(0, "this row has no opening `|`", "a row starts with `|`")
            .help(format!("Put `|` before `{}`.", site.text(0)))
            .fix(Span { end: here.start, ..here }, "| "),
        (_, TokenKind::End) if site.expects("|") => site
            .error(-1, "this row has no closing `|`", "the row ends here")
            .help("End the row with `|`.")
            .fix(here, " |"),
        (TokenKind::Pipe, TokenKind::Pipe) => Diagnostic::error("syntax", "this cell is empty")
            .label(site.span(-1, 0), "every cell needs something")
            .help(
                "Write a value, `_` in a key for anything, or `-` for a case that is not allowed.",
            ),
        _ => return None,
    })
}

pub fn match_arm(site: &ErrorSite) -> Option<Diagnostic> {
    let span = site.token(0).span;
    match site.kind(0) {
        _ if site.line_kind != LineKind::Arm => None,
        TokenKind::Arrow | TokenKind::Colon | TokenKind::Equals | TokenKind::Then
            if site.expects("=>") =>
        {
            Some(site.error_with_fix(span, "an arm of `match` needs `=>`", "=>"))
        }
        TokenKind::Else if site.index == 0 => {
            Some(site.error_with_fix(span, "the arm for all other cases is `_`", "_"))
        }
        _ => None,
    }
}

pub fn modifier_line(site: &ErrorSite) -> Option<Diagnostic> {
    if site.line_kind != LineKind::Modifier {
        return None;
    }
    let found = site.text(0);
    let label = site.line.iter().position(|token| token.kind == TokenKind::Text);
    let sign = site.line.iter().position(|token| {
        matches!(token.kind, TokenKind::Plus | TokenKind::Minus | TokenKind::Star)
    });
    Some(match site.kind(0) {
        TokenKind::Name
            if site.index == 0
                && matches!(&*found, "remove" | "delete")
                && site.expects("drop") =>
        {
            site.foreign_spelling(site.token(0).span, "drop")
        }
        TokenKind::Name
            if site.index == 0 && label.is_some() && sign.is_none_or(|sign| Some(sign) > label) =>
        {
            site.error(0, "this modifier has no sign", "is this added or taken away?")
                .help(format!("Put `+`, `-` or `*` before `{found}`."))
        }
        TokenKind::Name if found == "unless" => site
            .error(0, "wgr has no `unless`", "not a word of wgr")
            .help("Write `if not (…)`, with the condition between the brackets."),
        TokenKind::Name
            if site.kind(-2) == TokenKind::Per && site.kind(-1) == TokenKind::Number =>
        {
            site.error(-1, "`per` takes a number of times", "this has to be divided out").help(
                format!("For each full {0}, write `per floor({found} / {0})`.", site.text(-1)),
            )
        }
        TokenKind::Name | TokenKind::If
            if matches!(&*found, "per" | "if") && label > Some(site.index) =>
        {
            site.error(0, format!("the label comes before `{found}`"), "out of order")
                .help(format!("Write the amount, then the label, then `{found} …`."))
        }
        TokenKind::Number | TokenKind::Die if site.expects("*") && !site.expects("/") => site
            .error(0, "this modifier has no sign", "is this added or taken away?")
            .help(format!("Write `+{found}`, `-{found}` or `*{found}`.")),
        TokenKind::Add | TokenKind::Change | TokenKind::Drop if site.index == 0 => site
            .error(0, format!("`{found}` belongs in an `amend`"), "this list is new")
            .help("A new list has only lines such as `+1 \"uphill\" if uphill`."),
        TokenKind::Name if found == "per" && label.is_some_and(|label| label < site.index) => site
            .error(0, "`per` comes before `if`", "out of order")
            .help("Write the label, then `per …`, then `if …`."),
        _ if !site.expects("TEXT") || sign.is_none_or(|sign| sign + 1 >= site.index) => {
            return None;
        }
        kind if kind.is_binary_operator() => {
            let amount = site.line[sign? + 1].span.to(site.line[label?.checked_sub(1)?].span);
            let correct = format!("({})", site.context.excerpt(amount));
            Diagnostic::error("needs-brackets", "a modifier that is worked out needs brackets")
                .label(amount, "more than one number or name")
                .help(format!("Write `{correct}`."))
        }
        _ if label.is_none() => {
            let amount = site.context.excerpt(site.line[0].span.to(site.token(-1).span));
            site.error(-1, "this modifier has no label", "its reason should follow, in quotes")
                .help(format!("Say what it is for, as in `{amount} \"uphill\"`."))
        }
        _ => return None,
    })
}

/// `rule f = …`, and an `amend` that sets a value.
pub fn item_heading(site: &ErrorSite) -> Option<Diagnostic> {
    let name = site.text(-1);
    let (message, help) = match (site.kind(-2), site.kind(0)) {
        (TokenKind::Rule, TokenKind::Equals | TokenKind::OpenBrace) => (
            "a rule's name is followed by brackets",
            format!("Write `rule {name}()`, with any parameters between them."),
        ),
        (TokenKind::Amend, TokenKind::Equals) => {
            ("a constant is replaced, not amended", format!("Write `override const {name} = …`."))
        }
        (TokenKind::Amend, TokenKind::OpenParen) => {
            ("a rule is replaced, not amended", format!("Write `override rule {name}(…)`."))
        }
        (TokenKind::End, TokenKind::Dot) if site.line_kind == LineKind::Member => (
            "a word's columns are given in rows",
            format!(
                "Write a header with the column of words and `{}`, then the row `| {name} | … |`.",
                site.text(1)
            ),
        ),
        _ => return None,
    };
    Some(site.error(0, message, "out of place").help(help))
}

/// An example of this kind of line, unless the error is inside an expression.
pub fn syntax_example(site: &ErrorSite) -> Option<String> {
    if site.expects("NUMBER") && site.expects("(") && site.expects("d(") && site.index > 0 {
        return None;
    }
    let (what, example) = match (site.line_kind, site.line[0].kind) {
        (LineKind::Member, _) => ("A field", "figures: 1..48 = 12"),
        (LineKind::Modifier, TokenKind::Cap) => ("A cap", "cap -2..2"),
        (LineKind::Modifier, TokenKind::Change) => ("A change", "change \"uphill\" to +2"),
        (LineKind::Modifier, TokenKind::Drop) => ("A dropped line", "drop \"uphill\""),
        (LineKind::Modifier, _) => ("A modifier", "+1 \"uphill\" if uphill"),
        (LineKind::Arm, _) => ("An arm", "5+ => hit"),
        (_, TokenKind::Rule) => ("A rule", "rule hits(dice: Int) = dice d6.count(5+)"),
        (_, TokenKind::Const) => ("A constant", "const range = 12"),
        (_, TokenKind::Enum) => ("An enum", "enum Cover { open, hedge }"),
        (_, TokenKind::Record) => ("A record", "record Unit { figures: 1..48 = 12 }"),
        (_, TokenKind::Modifiers) => ("A modifier list", "modifiers bonus(uphill: Bool) { … }"),
        (_, TokenKind::Ladder) => ("A ladder", "ladder Result(margin: Int) { … }"),
        (_, TokenKind::Table) => ("A table", "table needed(cover: Cover) { … }"),
        (_, TokenKind::Amend) => ("An amendment", "amend Cover { wood }"),
        (_, TokenKind::Override) => ("An override", "override const range = 18"),
        (_, TokenKind::Use) => ("A file to use", "use \"morale.wgr\" as morale"),
        (_, TokenKind::Extends) => ("A file to extend", "extends \"musket.wgr\""),
        (_, TokenKind::Test) => ("A test", "test \"what it shows\" { … }"),
        (_, TokenKind::For) => ("A loop", "for round in 1..3 { … }"),
        (_, TokenKind::While) => ("A loop", "while figures > 0 { … }"),
        (_, TokenKind::Repeat) => ("A loop", "repeat { … } until margin != 0"),
        _ => return None,
    };
    Some(format!("{what} is written like `{example}`."))
}
