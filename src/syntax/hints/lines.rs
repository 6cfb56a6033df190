//! Hints for malformed rows, modifier lines, match arms and item headings.

use super::{ErrorSite, is_slip_for};
use crate::source::{Diagnostic, Fix, Help, help};
use crate::syntax::keywords::ITEM_KEYWORDS;
use crate::syntax::recovery::LineKind::{Arm, Member, Modifier, Row};
use crate::syntax::token::TokenKind::*;

const CHANGE_VERBS: [&str; 3] = ["add", "change", "drop"];

pub fn row_delimiters(site: &ErrorSite) -> Option<Diagnostic> {
    if !site.is_in(Row) {
        return None;
    }
    let here = site.token(0).span;
    Some(match (site.kind(-1), site.kind(0)) {
        _ if site.index == 0 => {
            site.error(0, "this row has no opening `|`", "a row starts with `|`").help({
                let first = site.text(0);
                help!("Put {} before `{first}`.", Fix::before(here, "| "))
            })
        }
        (_, End) if site.expects("|") => site
            .error(-1, "this row has no closing `|`", "the row ends here")
            .help(help!("End the row with {}.", Fix::before(here, " |"))),
        (Pipe, Pipe) => Diagnostic::error("syntax", "this cell is empty")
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
        _ if !site.is_in(Arm) => None,
        Arrow | Colon | Equals | Then if site.expects("=>") => {
            Some(site.error_with_fix(span, "an arm of `match` needs `=>`", "=>"))
        }
        Else if site.index == 0 => {
            Some(site.error_with_fix(span, "the arm for all other cases is `_`", "_"))
        }
        _ => None,
    }
}

pub fn modifier_line(site: &ErrorSite) -> Option<Diagnostic> {
    if !site.is_in(Modifier) {
        return None;
    }
    let (found, is_first) = (site.text(0), site.index == 0);
    let no_sign = || site.error(0, "this modifier has no sign", "is this added or taken away?");
    // A first line cannot multiply, so `*` is left out.
    let signs = || Help::write_one_of(["+", "-"].map(|sign| site.wrap((0, 0), sign, "")));
    let label = site.line.iter().position(|token| token.kind == Text);
    let sign = site.line.iter().position(|token| matches!(token.kind, Plus | Minus | Star));
    Some(match site.kind(0) {
        Name if is_first && matches!(&*found, "remove" | "delete") && site.expects("drop") => {
            site.foreign_spelling(site.token(0).span, "drop")
        }
        Name if is_first
            && site.expects("drop")
            && let Some(verb) = CHANGE_VERBS.into_iter().find(|verb| is_slip_for(&found, verb)) =>
        {
            site.error_with_fix(
                site.token(0).span,
                format!("a change cannot start with `{found}`"),
                verb,
            )
        }
        Name if is_first && label.is_some() && sign.is_none_or(|sign| Some(sign) > label) => {
            no_sign().help(signs())
        }
        Name if found == "unless" => {
            site.error(0, "wgr has no `unless`", "not a word of wgr").help({
                let last = site.last_offset();
                let condition = site.context.excerpt(site.span(1, last.max(1)));
                help!(
                    "Write {}.",
                    Fix::replace(site.span(0, last), format!("if not ({condition})"))
                        .only_if(last > 0)
                )
            })
        }
        Name if site.kind(-2) == Per && site.kind(-1) == Number => {
            site.error(-1, "`per` takes a number of times", "this has to be divided out").help({
                let (each, last) = (site.text(-1), site.path_end(0));
                let counted = site.context.excerpt(site.span(0, last));
                help!(
                    "For each full {each}, write {}.",
                    Fix::replace(site.span(-2, last), format!("per floor({counted} / {each})"))
                )
            })
        }
        Name | If if matches!(&*found, "per" | "if") && label > Some(site.index) => site
            .error(0, format!("the label comes before `{found}`"), "out of order")
            .help(format!("Write the amount, then the label, then `{found} …`.")),
        End if site.kind(-2) == Cap && site.kind(-1) == Number => {
            let cap = |before, after| site.wrap((-1, -1), before, after).amid("cap ", "");
            site.error(-1, "`cap` needs a range", "this is not one").help(help!(
                "Write {} for at most that, or {} for at least.",
                cap("..", ""),
                cap("", "..")
            ))
        }
        Number | Die if site.expects("*") && !site.expects("/") => no_sign().help(signs()),
        Add | Change | Drop if is_first => site
            .error(0, format!("`{found}` belongs in an `amend`"), "this list is new")
            .help("A new list has only lines such as `+1 \"uphill\" if uphill`."),
        Name if found == "per" && label.is_some_and(|label| label < site.index) => site
            .error(0, "`per` comes before `if`", "out of order")
            .help("Write the label, then `per …`, then `if …`."),
        _ if !site.expects("TEXT") || sign.is_none_or(|sign| sign + 1 >= site.index) => {
            return None;
        }
        kind if kind.is_binary_operator() => {
            let amount = site.line[sign? + 1].span.to(site.line[label?.checked_sub(1)?].span);
            let fix = Fix::wrap(amount, "(", &site.context.excerpt(amount), ")");
            Diagnostic::error("needs-brackets", "a modifier that is worked out needs brackets")
                .label(amount, "more than one number or name")
                .help(help!("Write {}.", fix))
        }
        _ if label.is_none() => {
            let amount = site.context.excerpt(site.line[0].span.to(site.token(-1).span));
            site.error(-1, "this modifier has no label", "its reason should follow, in quotes")
                .help(format!("Say what it is for, as in `{amount} \"uphill\"`."))
        }
        _ => return None,
    })
}

/// `amend Combat Dice`, and `amend modifiers combat_dice`.
pub fn spaced_heading(site: &ErrorSite) -> Option<Diagnostic> {
    let keyword = site.kind(-2);
    if !keyword.starts_item()
        || matches!(keyword, Use | Override)
        || [site.kind(-1), site.kind(0)] != [Name; 2]
    {
        return None;
    }
    let (first, (joined, end)) = (site.text(-1), site.join_words());
    if keyword == Amend && ITEM_KEYWORDS.iter().any(|(word, _)| *word == first) {
        return Some(site.error_with_fix(
            site.span(-1, 0),
            "`amend` needs only the name",
            &site.text(0),
        ));
    }
    let ends_name =
        site.kind(end).closer().is_some() || matches!(site.kind(end), Equals | Colon | End);
    let error = Diagnostic::error("syntax", "a name has no spaces in it")
        .label(site.span(-1, end - 1), "these stand side by side");
    ends_name.then(|| error.help(help!("Write {}.", joined)))
}

/// `rule f = …`, and an `amend` that sets a value.
pub fn item_heading(site: &ErrorSite) -> Option<Diagnostic> {
    let (name, next) = (site.text(-1), site.text(1));
    let (message, help) = match (site.kind(-2), site.kind(0)) {
        (Rule, Equals | OpenBrace) => (
            "a rule's name is followed by brackets",
            help!("Write {}, with any parameters between them.", site.wrap((-2, -1), "", "()")),
        ),
        (Amend, Equals) => (
            "a constant is replaced, not amended",
            help!(
                "Write {}.",
                Fix::replace(site.span(-2, -1), format!("override const {name}")).amid("", " = …")
            ),
        ),
        (Amend, OpenParen) => (
            "a rule is replaced, not amended",
            help!(
                "Write {}.",
                Fix::replace(site.span(-2, -1), format!("override rule {name}")).amid("", "(…)")
            ),
        ),
        (End, Dot) if site.is_in(Member) => (
            "a word's columns are given in rows",
            help!(
                "Write a header with the column of words and `{next}`, then the row `| {name} | … |`."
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
        (Member, _) => ("A field", "figures: 1..48 = 12"),
        (Modifier, Cap) => ("A cap", "cap -2..2"),
        (Modifier, Change) => ("A change", "change \"uphill\" to +2"),
        (Modifier, Drop) => ("A dropped line", "drop \"uphill\""),
        (Modifier, _) => ("A modifier", "+1 \"uphill\" if uphill"),
        (Arm, _) => ("An arm", "5+ => hit"),
        (_, Rule) => ("A rule", "rule hits(dice: Int) = dice d6.count(5+)"),
        (_, Const) => ("A constant", "const range = 12"),
        (_, Enum) => ("An enum", "enum Cover { open, hedge }"),
        (_, Record) => ("A record", "record Unit { figures: 1..48 = 12 }"),
        (_, Modifiers) => ("A modifier list", "modifiers bonus(uphill: Bool) { … }"),
        (_, Ladder) => ("A ladder", "ladder Result(margin: Int) { … }"),
        (_, Table) => ("A table", "table needed(cover: Cover) { … }"),
        (_, Amend) => ("An amendment", "amend Cover { wood }"),
        (_, Override) => ("An override", "override const range = 18"),
        (_, Use) => ("A file to use", "use \"morale.wgr\" as morale"),
        (_, Extends) => ("A file to extend", "extends \"musket.wgr\""),
        (_, Test) => ("A test", "test \"what it shows\" { … }"),
        (_, Helper) => ("A helper", "helper rule nerve(unit: Unit) = unit.worth"),
        (_, Say) => ("A line of a story", "say \"The {unit} roll {roll}.\""),
        (_, Secretly) => ("A secret choice", "secretly { a = red chooses …; b = blue chooses … }"),
        (_, For) => ("A loop", "for round in 1..3 { … }"),
        (_, While) => ("A loop", "while figures > 0 { … }"),
        (_, Repeat) => ("A loop", "repeat { … } until margin != 0"),
        _ => return None,
    };
    Some(format!("{what} is written like `{example}`."))
}
