//! Hints for natural-language phrasing: `x is not 3`, `3-`, `repeat 3 times`.

use super::{ErrorSite, RECORD_OR_LIST_HELP};
use crate::source::{Diagnostic, Fix, Help, help};
use crate::syntax::recovery::LineKind::{Member, Modifier, Row, Statement};
use crate::syntax::token::TokenKind::{self, *};
use crate::syntax::tree::ComparisonOperator::{Equal, NotEqual};

/// How far down a file its `extends` is looked for.
const MAX_HEADER_LINES: usize = 200;

/// A rule written as in a rulebook: `Pikes get +2 dice when uphill.`
pub fn sentence(site: &ErrorSite) -> Option<Diagnostic> {
    let [words @ .., _] = site.line else { return None };
    let is_code = |kind: TokenKind| {
        kind.depth_change() != 0
            || matches!(
                kind,
                Equals | PlusEquals | MinusEquals | Comparison(_) | Pipe | FatArrow | Text | Then
            )
    };
    let side_by_side = words.array_windows().filter(|[first, second]| {
        matches!(first.kind, Name | Number)
            && second.kind == Name
            && !first.is_adjacent_to(*second)
            && ![first, second].iter().any(|word| site.context.lexeme(**word) == "is")
    });
    let has_path =
        words.array_windows().any(|[dot, next]| dot.kind == Dot && dot.is_adjacent_to(*next));
    // `+2 dice if uphill`
    let is_bonus = !site.is_in(Modifier)
        && matches!(words, [sign, amount, ..] if matches!(sign.kind, Plus | Minus) && amount.kind == Number && site.index == 2);
    let is_long =
        words.iter().filter(|word| word.kind == Name || word.kind.is_reserved()).count() > 6;
    // Three words alone are more likely one name.
    if words.len() < 4
        || words[0].kind.starts_item()
        || words.iter().any(|word| is_code(word.kind))
        || has_path
        || side_by_side.count() + usize::from(is_bonus || is_long) < 2
    {
        return None;
    }
    let is_house_rule =
        site.context.text.lines().take(MAX_HEADER_LINES).any(|line| line.starts_with("extends "));
    let example = match site.line_kind {
        Modifier if site.expects("drop") => {
            "A change is written like `add +2 \"uphill\" if unit.uphill`."
        }
        Modifier => "A modifier is written like `+2 \"uphill\" if unit.uphill`.",
        _ if is_house_rule => {
            "A house rule names what it changes, as in `amend strength { add +2 \"uphill\" if \
             unit.uphill }` or `override const range = 18`. `wgr show` lists what a game has."
        }
        Member => "A field is written like `figures: 1..48 = 12`.",
        _ => "A rule is written like `rule hits(dice: Int) = dice d6.count(5+)`.",
    };
    let comment =
        help!("To keep it as a comment, put {} before it.", Fix::before(words[0].span, "# "));
    let error = Diagnostic::error("syntax", "wgr cannot read a sentence")
        .label(words[0].span.to(words[words.len() - 1].span), "this looks like plain words");
    Some(error.help(Help::from(example).then(comment)))
}

pub fn is_as_operator(site: &ErrorSite) -> Option<Diagnostic> {
    if site.text(0) != "is" || !site.follows_value() {
        return None;
    }
    let (last, correct) = match (site.kind(1), site.kind(2)) {
        (Not, In) => (2, "not in".into()),
        (In, _) => (1, "in".into()),
        (Not, _) => (1, "!=".into()),
        (Number, OrMore) => (2, format!(">= {}", site.text(1))),
        (Number, DotDot) => (0, "in".into()),
        _ => (0, "==".into()),
    };
    Some(site.foreign_spelling(site.span(0, last), &correct))
}

/// `score == 1..3`
pub fn equal_to_range(site: &ErrorSite) -> Option<Diagnostic> {
    let correct = match (site.kind(-2), site.kind(0)) {
        (Comparison(Equal), DotDot) => "in",
        (Comparison(NotEqual), DotDot) => "not in",
        _ => return None,
    };
    let sign = site.text(-2);
    let error =
        site.error(-2, format!("a range is tested with `{correct}`"), "this takes one value");
    Some(error.help(help!("Change `{sign}` to {}.", Fix::replace(site.token(-2).span, correct))))
}

/// `3-` for 3 or less, and `1-12` outside a table.
pub fn dash_as_range(site: &ErrorSite) -> Option<Diagnostic> {
    let dash = if site.is_in(Row) && site.kind(-1) == Minus { -1 } else { 0 };
    if site.kind(dash) != Minus || site.kind(dash - 1) != Number {
        return None;
    }
    let first = site.text(dash - 1);
    let (span, message, correct) = match site.kind(dash + 1) {
        Pipe | Comma | FatArrow => (
            site.span(dash - 1, dash),
            "\"or less\" is written with two dots",
            format!("..{first}"),
        ),
        Number if site.expects("..") => {
            let correct = format!("{first}..{}", site.text(1));
            (site.span(-1, 1), "a range is written with two dots here", correct)
        }
        _ => return None,
    };
    Some(site.error_with_fix(span, message, &correct))
}

/// `repeat 3 times`
pub fn counted_loop(site: &ErrorSite) -> Option<Diagnostic> {
    let mut rest = site.line[site.index..].iter().take_while(|token| token.kind != OpenBrace);
    let count = rest.find(|token| token.kind == Number)?;
    (site.kind(-1) == Repeat).then(|| {
        let brace = (0..).take(site.line.len()).find(|&offset| site.kind(offset) == OpenBrace);
        let heading = format!("for _ in 1..{}", site.context.lexeme(*count));
        let fix = Fix::replace(site.span(-1, brace.unwrap_or(0) - 1), heading)
            .amid("", " { … }")
            .only_if(brace.is_some());
        site.error(-1, "`repeat` takes no count", "this goes on until a condition holds")
            .help(help!("Write {}. In a rule, `return` ends it early.", fix))
    })
}

/// `return a, b` and `1,000`.
pub fn misplaced_comma(site: &ErrorSite) -> Option<Diagnostic> {
    let ends_statement =
        site.is_in(Statement) && site.expects("END") && !matches!(site.line[0].kind, Use | Extends);
    if site.kind(0) != Comma || !ends_statement {
        return None;
    }
    let (before, after) = (site.text(-1), site.text(1));
    let is_in_number = [site.kind(-1), site.kind(1)] == [Number; 2] && site.is_joined(1);
    let one_number = Fix::replace(
        site.span(-1, 1),
        format!("{before}{}{after}", if after.len() == 3 { "" } else { "." }),
    );
    let (message, help) = match is_in_number {
        true => ("a number has no comma in it", help!("Write {}.", one_number)),
        false => ("several values go together in a record or a list", RECORD_OR_LIST_HELP.into()),
    };
    Some(site.error(0, message, "only one value can stand here").help(help))
}
