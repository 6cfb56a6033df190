//! Parses a REPL entry as a command, or as a question with settings.

use crate::api::{Query, SweepRequest};
use crate::cli::options::{all_of, parse_count};
use crate::cli::question::{is_script, parse_setting};
use crate::source::Diagnostic;

pub const COMMANDS: [&str; 10] =
    ["best", "help", "list", "load", "odds", "quit", "reload", "seed", "show", "sweep"];

/// The command and its argument. The colon is optional, unless the word `is_bound` as a name.
pub fn parse_command(entry: &str, is_bound: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let (word, rest) = entry.trim().split_once(char::is_whitespace).unwrap_or((entry.trim(), ""));
    let is_bare_command = || {
        (COMMANDS.contains(&word) || word == "exit") && !rest.starts_with('=') && !is_bound(word)
    };
    Some((word.strip_prefix(':').or_else(|| is_bare_command().then_some(word))?, rest.trim()))
}

/// Parses `EXPR [name=value …] [--of EXPR] [--given COND] [--play WHAT=HOW]`. Quotes are
/// optional: each part extends to the start of the next. `None` if it is just a script.
pub fn parse_question(text: &str) -> Option<Query> {
    parse_question_with_at(text).filter(|query| query.at.is_none())
}

/// A question, or else a script.
pub fn parse_query(text: &str) -> Query {
    parse_question(text).unwrap_or_else(|| Query::new(text))
}

/// As [`parse_question`], with `[--at COND]` too.
pub fn parse_question_with_at(text: &str) -> Option<Query> {
    if text.contains('\n') || is_script(text) {
        return None;
    }
    let mut parts = vec![String::new()];
    for word in words(text) {
        let is_setting = parse_setting(word.trim_start_matches('\'')).is_some();
        let starts_part =
            is_setting || matches!(word.trim(), "--of" | "--given" | "--play" | "--at");
        match parts.last_mut() {
            Some(part) if !starts_part || is_setting && is_unfinished_play(part) => *part += word,
            _ => parts.push(word.into()),
        }
    }
    let unquote = |text: &str| text.trim().trim_matches('\'').to_owned();
    let (script, parts) = parts.split_first()?;
    let script = Some(unquote(script)).filter(|script| !script.is_empty() && is_script(script))?;
    let (mut query, mut conditions) = (Query::new(&script), Vec::new());
    for part in parts {
        if let Some(of) = part.strip_prefix("--of") {
            query.of.push(unquote(of));
        } else if let Some(play) = part.strip_prefix("--play") {
            query.plays.push(unquote(play));
        } else if let Some(at) = part.strip_prefix("--at") {
            query.at = Some(unquote(at));
        } else if let Some(given) = part.strip_prefix("--given") {
            conditions.push(unquote(given));
        } else {
            query.settings.push(parse_setting(&unquote(part))?);
        }
    }
    Some(Query { given: all_of(&conditions), ..query })
}

/// A question, among whose options may be `--where COND`, `--best N`, `--worst N` and `--per INPUT`.
pub fn parse_sweep(text: &str) -> Result<SweepRequest, Diagnostic> {
    let (mut question, mut picks, mut is_in_pick) = (String::new(), Vec::new(), false);
    for word in words(text) {
        let is_setting = parse_setting(word.trim_start_matches('\'')).is_some();
        match word.trim() {
            option @ ("--where" | "--best" | "--worst" | "--per") => {
                picks.push((option, String::new()));
                is_in_pick = true;
            }
            other => {
                is_in_pick &= !is_setting && !other.starts_with("--");
                match picks.last_mut().filter(|_| is_in_pick) {
                    Some((_, value)) => *value += word,
                    None => question += word,
                }
            }
        }
    }
    let query = parse_query(&question);
    let (mut request, mut conditions) = (SweepRequest::new(query), Vec::new());
    for (option, value) in picks {
        let value = value.trim().trim_matches('\'');
        let count = parse_count(value).map_err(|_| {
            Diagnostic::error("bad-command", format!("`{option}` needs a whole number, 1 or more"))
                .help(format!("Say how many cells to keep, as in `{option} 3`."))
        });
        match option {
            "--where" => conditions.push(value.into()),
            "--best" => request.best = Some(count?),
            "--worst" => request.worst = Some(count?),
            _ => request.per.extend(value.split(',').map(String::from)),
        }
    }
    Ok(SweepRequest { filter: all_of(&conditions), ..request })
}

/// Each with the space after it. A word in double quotes may hold spaces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let quoted =
            rest.trim_start_matches('\'').strip_prefix('"').and_then(|x| x.split_once('"'));
        let tail = quoted.map_or(rest, |(_, tail)| tail);
        let end = tail.split_inclusive(char::is_whitespace).next().map_or(0, str::len);
        let word;
        (word, rest) = rest.split_at(rest.len() - tail.len() + end);
        Some(word).filter(|word| !word.is_empty())
    })
}

/// A play holds an `=` of its own, and its label may hold spaces.
fn is_unfinished_play(part: &str) -> bool {
    part.strip_prefix("--play").map(str::trim).is_some_and(|play| match play.strip_prefix('\'') {
        Some(quoted) => !quoted.ends_with('\''),
        None => !play.contains('='),
    })
}
