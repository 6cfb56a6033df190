//! Hints for AnyDice, Troll and Roll20 syntax, and for malformed dice.

use super::ErrorSite;
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::recovery::LineKind::Statement;
use crate::syntax::shorthand::shorthand_length;
use crate::syntax::token::TokenKind::*;

/// What follows a `/` in Roll20's chat.
pub const ROLL_COMMANDS: [&str; 3] = ["roll", "r", "gmroll"];

/// `output 3d6`, `/roll 3d6` or `roll 3d6`, wherever in it the parser stopped.
pub fn roll_command(site: &ErrorSite) -> Option<Diagnostic> {
    let &[first, second, ..] = site.line else { return None };
    let starts_value = second.kind.starts_operand() && !first.is_adjacent_to(second);
    let word = match [first, second].map(|token| site.context.lexeme(token)) {
        ["output", _] if starts_value && site.is_in(Statement) => first.span,
        ["/", command] if ROLL_COMMANDS.contains(&command) => first.span.to(second.span),
        _ if site.text(-1) == "roll"
            && is_juxtaposed(site)
            && site.line[site.index..].iter().any(|token| token.kind == Die) =>
        {
            site.token(-1).span
        }
        _ => return None,
    };
    let written = site.context.excerpt(word);
    let error = Diagnostic::error("foreign-spelling", format!("a roll needs no `{written}`"))
        .label(word, "not a word of wgr");
    let rest = site.line.iter().find(|token| token.span.start >= word.end)?;
    let help = Help::from("Leave it out. The last line is the result, as in `3d6` or `4d6kh3`.");
    Some(error.help(help.with(Fix::replace(Span { end: rest.span.start, ..word }, ""))))
}

/// `sum 3d6`, `[highest 1 of 2d20]` or `d20 adv`.
pub fn foreign_function(site: &ErrorSite) -> Option<Diagnostic> {
    if !is_juxtaposed(site) {
        return None;
    }
    let (offset, correct) = [-1, 0].into_iter().find_map(|offset| {
        let correct = match (offset, site.text(offset).as_str()) {
            (-1, "sum") => "`3d6`, since dice stand for their total",
            (-1, "highest" | "largest" | "max") => "`4d6.highest(3)`, or `max(d6, d8)`",
            (-1, "lowest" | "least" | "min") => "`4d6.lowest(3)`, or `min(d6, d8)`",
            (-1, "count") => "`8d6.count(5+)`",
            (-1, "explode" | "accumulate") => "`d6.explode(6)`",
            (-1, "loop") => "`for n in 1..6 { … }`, or try each number with `wgr sweep`",
            (0, "adv" | "advantage") => "`2d20kh1`",
            (0, "dis" | "disadvantage") => "`2d20kl1`",
            (0, "vs") => "`d6 > d6`",
            _ => return None,
        };
        Some((offset, correct))
    })?;
    let message = format!("wgr does not use `{}` like this", site.text(offset));
    let error = Diagnostic::error("foreign-spelling", message)
        .label(site.token(offset).span, "as another dice tool has it");
    Some(error.help(format!("Here it is written like {correct}.")))
}

fn is_juxtaposed(site: &ErrorSite) -> bool {
    site.is_in(Statement)
        && site.follows_value()
        && site.expects("/")
        && matches!(site.kind(0), Name | Number | OpenBrace)
}

/// The help for two values side by side that were meant as dice.
pub fn malformed_dice_help(site: &ErrorSite) -> Option<Help> {
    let (left, right) = (site.text(-1), site.text(0));
    let touches_count = site.kind(-1) == Number && site.is_joined(0);
    let adjacent_sides = right.strip_prefix(['d', 'D']).filter(|x| touches_count && !x.is_empty());
    Some(match (site.kind(-1), site.kind(1)) {
        (_, Number) if right.eq_ignore_ascii_case("d") => {
            help!(
                "A die touches its sides: {}.",
                Fix::replace(site.span(-1, 1), format!("{left}d{}", site.text(1)))
            )
        }
        (_, Name) if right.eq_ignore_ascii_case("d") => {
            let last = site.path_end(1);
            let sides = site.context.excerpt(site.span(1, last));
            help!(
                "Put a die's sides in brackets: {}.",
                Fix::replace(site.span(-1, last), format!("{left} d({sides})"))
            )
        }
        _ if let Some(sides) = adjacent_sides => die_suffix_help(&left, sides, site.span(-1, 0)),
        (Die, _) if shorthand_length(Die, &right) > 0 => {
            help!(
                "Shorthand touches its die: {}.",
                Fix::replace(site.span(-1, 0), format!("{left}{right}"))
            )
        }
        (Die, OrMore) => {
            let target = Span { start: site.token(-1).span.end, ..site.token(1).span };
            help!(
                "For the total write {}; to count the dice that reach it, {}.",
                Fix::replace(target, format!(" >= {right}")),
                Fix::replace(target, format!(".count({right}+)"))
            )
        }
        _ => return None,
    })
}

/// The help for `2dsides`, `2d6x10` or `6d6cs`. `rest` is what follows the `d`.
fn die_suffix_help(count: &str, rest: &str, span: Span) -> Help {
    let write = |text: String| Fix::replace(span, text);
    let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let sides = &rest[..rest.len() - suffix.len()];
    match suffix.strip_prefix('x').filter(|factor| factor.parse::<u32>().is_ok()) {
        _ if rest.eq_ignore_ascii_case("av") => {
            help!("For average dice, write {}.", write(format!("{count}d{{2, 3, 3, 4, 4, 5}}")))
        }
        _ if sides.is_empty() => {
            help!("Put a die's sides in brackets: {}.", write(format!("{count} d({rest})")))
        }
        Some(factor) => {
            help!("To multiply, write {}.", write(format!("{count}d{sides} * {factor}")))
        }
        None => help!(
            "There is no shorthand `{suffix}`. Use a method, as in `{count}d{sides}.count(5+)`."
        ),
    }
}
