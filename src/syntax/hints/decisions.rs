//! Hints for malformed decisions and goals.

use super::ErrorSite;
use crate::source::{Diagnostic, Fix, Help, Span};
use crate::syntax::recovery::LineKind::{Member, Modifier, Value};
use crate::syntax::token::TokenKind::*;

/// A `chooses` with no player or no label, or another verb in its place.
pub fn malformed_decision(site: &ErrorSite) -> Option<Diagnostic> {
    let is_verb = |offset| matches!(&*site.text(offset), "chooses" | "choose");
    let (before, found) = (site.text(-1), site.text(0));
    if site.is_in(Modifier) {
        return None;
    }
    if is_verb(0) && site.kind(-1) == Name && site.kind(0) == Name {
        let label = match site.kind(1) {
            Name if !matches!(&*site.text(1), "from" | "usually") => site.text(1),
            _ => "re-roll".into(),
        };
        let help =
            format!("Name it, as in `{before} {found} \"{label}\"`, with any `from …` after.");
        let error =
            site.error(0, "this decision has no label", "its name should follow, in quotes");
        return Some(error.help(help));
    }
    if is_verb(-1) && site.kind(0) == Text {
        let help = format!("Put the player first, as in `you choose {found}`.");
        return Some(site.error(-1, "this decision has no player", "who chooses?").help(help));
    }
    let is_synonym = ["chose", "pick", "decide", "select"].contains(&found.trim_end_matches('s'));
    let correct = if before == "you" { "choose" } else { "chooses" };
    (is_synonym && site.kind(-1) == Name && site.kind(1) == Text)
        .then(|| site.foreign_spelling(site.token(0).span, correct))
}

/// A `from` or `usually` that no decision can take.
pub fn misplaced_clause(site: &ErrorSite) -> Option<Diagnostic> {
    let (span, found) = (site.token(0).span, site.text(0));
    let verb = site.preceding_siblings().find(|&(_, kind)| kind == Chooses);
    let Some((verb, _)) = verb else {
        let is_habit = site.index == 1 && site.text(-1) == "usually" && site.kind(0) != End;
        return is_habit.then(|| stray_habit(site));
    };
    let start = site.context.excerpt(site.line[verb - 1].span.to(site.line[verb + 1].span));
    let follows_label = site.index == verb + 2;
    match site.kind(0) {
        From | Usually => {
            let message = format!("a decision with `{found}` needs brackets here");
            let error = Diagnostic::error("needs-brackets", message);
            let help = match site.kind(0) {
                Usually => brackets_help(&start, &habit_in_condition(site)),
                _ => format!("Write `({start} from …)`."),
            };
            Some(error.label(span, "where does this end?").help(help))
        }
        Name if found == "from" => Some(
            site.error(0, "`from` comes straight after the label", "out of order")
                .help(format!("Write `{start} from … usually …`.")),
        ),
        Name | Of if follows_label && matches!(&*found, "among" | "between" | "of") => {
            Some(site.foreign_spelling(span, "from"))
        }
        Name | Number | OpenBracket | Colon if follows_label => Some(
            site.error(0, format!("`{found}` cannot follow a decision's label"), "out of place")
                .help(format!(
                    "Write `{start} from …` for its options, and `usually …` for a habit."
                )),
        ),
        Comma if site.preceding_siblings().any(|(_, kind)| kind == From) => Some(
            site.error(0, "the options go in a list", "this ends the decision")
                .help(format!("Write `{start} from […, …]`.")),
        ),
        _ => None,
    }
}

/// A line or a value that starts with `usually`.
fn stray_habit(site: &ErrorSite) -> Diagnostic {
    let (error, word) =
        (site.error(-1, "this `usually` has no decision", "out of place"), site.token(-1).span);
    if site.is_in(Value) {
        let fix = Fix::replace(Span { end: site.token(0).span.start, ..word }, "");
        return error
            .help(Help::from("Leave out `usually`, and give only what follows it.").with(fix));
    }
    let lines = site.context.text[..word.start as usize].lines().map(str::trim);
    let above = lines.rev().find(|line| !line.is_empty() && !line.starts_with('#'));
    error.help(match above.and_then(decision_in) {
        Some(start) => {
            brackets_help(&start, &site.context.excerpt(site.span(0, site.last_offset())))
        }
        None => "Put it straight after a decision: `you choose \"again\" usually …`.".into(),
    })
}

/// The last decision in a line of text, with any options left as `…`.
fn decision_in(line: &str) -> Option<String> {
    let verb = line.rfind(" choose \"").max(line.rfind(" chooses \""))?;
    let player = line[..verb].rfind([' ', '(']).map_or(0, |before| before + 1);
    let end = verb + line[verb..].match_indices('"').nth(1)?.0 + 1;
    let options = if line[end..].starts_with(" from ") { " from …" } else { "" };
    Some(format!("{}{options}", &line[player..end]))
}

/// The habit after the unexpected `usually`, if it is plain where that ends.
fn habit_in_condition(site: &ErrorSite) -> String {
    let ends = |kind| matches!(kind, Then | OpenBrace | End | If | Match);
    let end = (1..).find(|&offset| ends(site.kind(offset))).unwrap_or(1);
    let depth: i32 = (1..end).map(|offset| site.kind(offset).depth_change()).sum();
    match end > 1 && depth == 0 && !matches!(site.kind(end), If | Match) {
        true => site.context.excerpt(site.span(1, end - 1)),
        false => "…".into(),
    }
}

fn brackets_help(decision: &str, habit: &str) -> String {
    format!("Put the decision and its habit in brackets, as in `({decision} usually {habit})`.")
}

/// A goal in an `amend`, which cannot change a rule.
pub fn amended_goal(site: &ErrorSite) -> Option<Diagnostic> {
    if !site.is_in(Member) || site.index != 1 || !matches!(&*site.text(0), "wants" | "want") {
        return None;
    }
    let before = &site.context.text[..site.token(-1).span.start as usize];
    let mut heading = before.rsplit_once('{')?.0.split_whitespace().rev();
    let name = heading.next().filter(|_| heading.next() == Some("amend"))?;
    let wants = site.context.excerpt(site.span(-1, 0));
    Some(site.error(0, "`amend` cannot give a rule a goal", "in this goal").help(format!(
        "Replace the rule with one that plays it: \
         `override rule {name}(…) {{ {wants} …; base.{name}(…) }}`."
    )))
}

/// A `wants` with no player, inside a line, or followed by plain English.
pub fn malformed_goal(site: &ErrorSite) -> Option<Diagnostic> {
    let is_verb = |offset| matches!(&*site.text(offset), "wants" | "want");
    let (word, span) = (site.text(-1), site.token(-1).span);
    let (offset, message, help) = match (site.kind(-2), site.kind(-1), site.kind(0)) {
        (_, Name, Name) if is_verb(0) && site.expects("/") => (
            0,
            "a goal has a line of its own",
            "Make it the first line of the script, or the first inside the rule's `{ }`.",
        ),
        (End, Name, _) if is_verb(-1) && site.kind(0).starts_operand() => {
            (-1, "this goal has no player", "Put the player first, as in `you want result`.")
        }
        (Wants, Name, _) if matches!(&*word, "more" | "max" | "highest" | "maximum") => {
            return Some(site.foreign_spelling(span, "most"));
        }
        (Wants, Name, _) if matches!(&*word, "less" | "min" | "lowest" | "fewest" | "minimum") => {
            return Some(site.foreign_spelling(span, "least"));
        }
        (Wants, Name, Name) | (_, Wants, End) => (
            0,
            "a goal is a condition, or `most` or `least` and a number",
            "Write one such as `you want result`, `red wants won` or `you want least losses`.",
        ),
        _ => return None,
    };
    let offset = if site.kind(offset) == End { -1 } else { offset };
    Some(site.error(offset, message, "in this goal").help(help))
}
