//! Argument preprocessing that clap cannot do: accept a question that starts with a minus sign,
//! such as `-d6 + 7`, and suggest a subcommand when there is none.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Command};

use super::question::{is_bare_name, is_script, try_parse_module};

/// Moves the words of a subcommand's question behind `--`, where nothing is read as an option.
pub fn move_question_last(wgr: &Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = arguments.get(1).and_then(|name| wgr.find_subcommand(name));
    let takes_question =
        |command: &&Command| command.get_positionals().any(|arg| arg.get_id() == "question");
    let Some(command) = command.filter(takes_question) else { return arguments };

    let tail = arguments.split_off(2);
    let mut question = vec![OsString::from("--")];
    let mut rest = tail.iter().cloned();
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy();
        if text == "--" {
            question.extend(&mut rest);
        } else if !is_option(&text, &tail) {
            question.push(argument);
        } else if command.get_arguments().any(|option| expects_value(option, &text)) {
            // An option with no value stays last, so that clap reports the missing value.
            let Some(value) = rest.next() else { return [arguments, vec![argument]].concat() };
            let mut joined = argument;
            joined.extend(["=".into(), value]);
            arguments.push(joined);
        } else {
            arguments.push(argument);
        }
    }
    [arguments, question].concat()
}

/// Adds a tip to the error for `wgr 2d6` or `wgr impetus`.
pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return error;
    };
    let tip = match try_parse_module(word) {
        Some(_) => {
            format!("`wgr list {word}` lists its rules, and `wgr odds {word} RULE` asks one")
        }
        None if is_bare_name(word) || !is_script(word) => return error,
        None if word.chars().all(char::is_alphanumeric) => {
            format!("try `wgr roll {word}` or `wgr odds {word}`")
        }
        None => format!("try `wgr roll '{word}'` or `wgr odds '{word}'`"),
    };
    error.remove(ContextKind::SuggestedSubcommand);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

/// A minus and one letter is an option, unless a setting gives that letter a value.
fn is_option(text: &str, arguments: &[OsString]) -> bool {
    match text.as_bytes() {
        [b'-', b'-', ..] => true,
        &[b'-', letter] if letter.is_ascii_alphabetic() => {
            !arguments.iter().any(|other| other.as_encoded_bytes().starts_with(&[letter, b'=']))
        }
        _ => false,
    }
}

fn expects_value(option: &Arg, text: &str) -> bool {
    let is_long = option.get_long().is_some_and(|long| text.strip_prefix("--") == Some(long));
    let is_short = option.get_short().is_some_and(|short| text.chars().eq(['-', short]));
    (is_long || is_short) && option.get_action().takes_values()
}
