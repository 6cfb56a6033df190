//! Rejects Roll20's grouped rolls, such as `{d6, d8}kh1` and `{d6, d8}>5`, and spells them in wgr.
//!
//! It runs before the layout pass, which would take the braces for a block.

use super::context::ParseContext;
use super::keywords::kind_at;
use super::shorthand::{split_operator, target_to_pattern};
use super::token::TokenKind::*;
use super::token::{Token, split_at_commas};
use super::tree::ComparisonOperator::{Greater, Less};
use crate::source::{Diagnostic, Fix, Span, help};

/// Replaces each group with one invalid token.
pub fn reject_groups(context: &ParseContext, tokens: Vec<Token>) -> Vec<Token> {
    let (mut output, mut opener) = (Vec::<Token>::with_capacity(tokens.len()), None);
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        rest = after;
        match token.kind {
            OpenBrace => opener = Some(output.len()),
            Newline | OpenDieBrace => opener = None,
            CloseBrace
                if let Some(start) = opener.take()
                    && output[start..].iter().any(|inner| inner.kind == Die)
                    && let Some(suffix) = suffix(*token, rest) =>
            {
                let span = output[start].span.to(suffix[suffix.len() - 1].span);
                let written = context.slice(Span { start: token.span.end, ..span });
                context.report(group_error(context, &output[start + 1..], written, span));
                output.truncate(start);
                output.push(Token { kind: Invalid, span });
                rest = &rest[suffix.len()..];
                continue;
            }
            _ => {}
        }
        output.push(*token);
    }
    output
}

/// The shorthand or the target that touches a `}`. Neither may follow a block.
fn suffix(closer: Token, rest: &[Token]) -> Option<&[Token]> {
    let length = match (kind_at(rest, 0), kind_at(rest, 1)) {
        (Shorthand, _) => 1,
        (Comparison(Greater | Less), Number) => 2,
        _ => return None,
    };
    closer.is_adjacent_to(rest[0]).then(|| &rest[..length])
}

fn group_error(context: &ParseContext, inside: &[Token], suffix: &str, span: Span) -> Diagnostic {
    let text = |part: &[Token]| Some(context.excerpt(part.first()?.span.to(part.last()?.span)));
    let parts: Vec<_> = split_at_commas(inside).filter_map(text).collect();
    let help = match spelling(&parts, suffix) {
        Some(spelling) => help!("Write {}.", Fix::replace(span, spelling)),
        None => "Pick from like dice as in `4d6.highest(3)`, and from unlike ones as in \
                 `max(d6, d8)` or `pool(2d6, 3d8).highest(3)`."
            .into(),
    };
    Diagnostic::error("foreign-spelling", "wgr does not group rolls with `{ }`")
        .label(span, "as Roll20 has it")
        .help(help)
}

/// `None` for a group of one, in which Roll20 picks among the dice and not among the totals.
fn spelling(parts: &[String], suffix: &str) -> Option<String> {
    let (count, all) = (Some(parts.len()).filter(|&count| count > 1)?, parts.join(", "));
    // Roll20 takes the total of each roll in the group.
    let total = |part: &String| {
        let is_handful = part.starts_with(|x: char| x.is_ascii_digit())
            && part.contains(['d', 'D'])
            && part.chars().all(char::is_alphanumeric);
        if is_handful { format!("{part}.sum()") } else { part.clone() }
    };
    let totals = parts.iter().map(total).collect::<Vec<_>>().join(", ");
    if suffix.starts_with(['<', '>']) {
        return Some(format!("pool({totals}).count({})", target_to_pattern(suffix)));
    }
    let (operator, number, _) = split_operator(suffix).filter(|(.., rest)| rest.is_empty())?;
    let number = if number.is_empty() { 1 } else { number.parse().ok()? };
    let (keeps_highest, kept) = match operator {
        "k" | "kh" | "kl" => (operator != "kl", number),
        "d" | "dl" | "dh" => (operator != "dh", count.checked_sub(number)?),
        _ => return None,
    };
    let (best, end) = if keeps_highest { ("max", "highest") } else { ("min", "lowest") };
    Some(match kept {
        1 => format!("{best}({all})"),
        _ => format!("pool({totals}).{end}({kept})"),
    })
}
