//! English text helpers shared by messages, plots and sheets.

use std::fmt::Display;

pub fn capitalise(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "a, b or c"
pub fn join_list(items: impl IntoIterator<Item = impl Into<String>>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// "`a`, `b` or `c`"
pub fn quoted_list(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    join_list(names.into_iter().map(|name| format!("`{name}`")), conjunction)
}

/// "1st", "12th", "23rd"
pub fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
