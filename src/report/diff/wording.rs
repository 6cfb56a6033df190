//! Labels and messages shared by the sections of a diff report.

use crate::check::Setting;
use crate::program::Type;
use crate::report::page::TextStyle;
use crate::report::text::truncate_middle;
use crate::study::RESULT;
use crate::study::diff::{Diff, DiffRow, InputValue, PartDeltas, PartKind, RuleDiff};
use crate::syntax::words::word_source;

const MAX_LABEL_WIDTH: usize = 48;

pub fn truncate_label(text: &str) -> String {
    truncate_middle(text, MAX_LABEL_WIDTH).into_owned()
}

/// A part's name, or the text of `of` if the part is the whole result.
pub fn part_name<'a>(projection: Option<&'a str>, part: &'a PartDeltas) -> &'a str {
    projection.filter(|_| part.kind == PartKind::Result).unwrap_or(&part.name)
}

/// `chance of win`, `chance of pinned` or `chance that hits is 0`.
pub fn describe_probability(projection: Option<&str>, part: &PartDeltas, outcome: &str) -> String {
    let (name, outcome) = (truncate_label(part_name(projection, part)), truncate_label(outcome));
    match part.kind {
        PartKind::Result if projection.is_none_or(|of| of == RESULT) => {
            format!("chance of {outcome}")
        }
        PartKind::Joint | PartKind::Condition => format!("chance of {outcome}"),
        PartKind::Divergence => format!("chance that {name} {outcome}"),
        _ if part.is_boolean => format!("chance of {name}"),
        _ => format!("chance that {name} is {outcome}"),
    }
}

pub fn shell_quote(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-=.,/:+".contains(c));
    // No argument can hold a NUL, so there is no way to quote one.
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}

/// The text of `of`, if there is just one. Several name their own fields.
pub fn single_projection(diff: &Diff) -> Option<&str> {
    if let [only] = &diff.query.of[..] { Some(only.trim()) } else { None }
}

/// The rule's fixed settings and then `choices`, in command-line syntax.
pub fn format_settings(rule: &RuleDiff, choices: &[InputValue]) -> String {
    join_settings(&rule.fixed, choices.iter().map(format_setting))
}

/// As [`format_settings`], with words as their keys.
pub fn format_settings_by_key(rule: &RuleDiff, choices: &[InputValue]) -> String {
    join_settings(
        &rule.fixed,
        choices.iter().map(|x| setting_text(x, &x.text, x.baseline_value.clone())),
    )
}

/// The `fixed` settings and then `choices`, which are already formatted.
pub fn join_settings(fixed: &[Setting], choices: impl Iterator<Item = String>) -> String {
    let fixed = fixed.iter().map(|setting| format!("{}={}", setting.name, setting.value));
    fixed.chain(choices).collect::<Vec<_>>().join(" ")
}

fn setting_text(choice: &InputValue, value: &str, replaced: Option<String>) -> String {
    let replaced = replaced.map(|old| format!(" in place of {old}"));
    format!("{}={value}{}", choice.name, replaced.unwrap_or_default())
}

pub fn format_setting(choice: &InputValue) -> String {
    let Type::Enum(words) = &choice.ty else {
        return setting_text(choice, &choice.text, choice.baseline_value.clone());
    };
    let spelt = |key: &String| {
        word_source(words.find(key).and_then(|at| words.spelling(at)).unwrap_or(key))
    };
    setting_text(choice, &word_source(&choice.label()), choice.baseline_value.as_ref().map(spelt))
}

/// `skipped` holds each rule's name and the reason.
pub fn skipped_remarks(skipped: &[(String, String)]) -> impl Iterator<Item = String> {
    skipped.iter().map(|(rule, reason)| format!("Not compared: {rule}, as {reason}."))
}

/// An error message for each side that has no solution.
pub fn failure_messages(diff: &Diff, row: &DiffRow) -> impl Iterator<Item = String> + use<> {
    let message = |side: usize| {
        let (module, reason) = (&diff.modules[side], row.results[side].as_ref().err()?);
        Some(match row.new_name.as_ref().filter(|_| side == 0) {
            Some(new) => {
                format!("`{new}` is new in the house rule, so {module} has no odds for it")
            }
            None => format!("{module} fails: {reason}"),
        })
    };
    let messages = match &row.results {
        [Err(old), Err(new)] if old == new => [Some(format!("Both fail: {old}")), None],
        _ => [0, 1].map(message),
    };
    messages.into_iter().flatten()
}

/// It is not an error for the baseline to lack a name that the house rule adds.
pub fn failure_style(row: &DiffRow) -> TextStyle {
    let is_expected = row.new_name.is_some() && row.results[1].is_ok();
    if is_expected { TextStyle::Plain } else { TextStyle::Error }
}
