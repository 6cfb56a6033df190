//! Quotes text for Markdown, so that none of it is parsed as markup.

use crate::report::text::sanitise;

/// A code block whose fence is longer than any run of backticks inside it.
pub fn code_fence(language: &str, lines: &str) -> String {
    let longest_run = lines.split(|character| character != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// Escapes whatever Markdown would parse as a link, a tag, emphasis or a cell delimiter.
pub fn escape_markdown(text: &str) -> String {
    let characters: Vec<_> = sanitise(text).chars().collect();
    let mut escaped = String::new();
    for (position, &character) in characters.iter().enumerate() {
        let is_word_at = |other| characters.get(other).is_some_and(|c: &char| c.is_alphanumeric());
        let is_special = match character {
            '_' => !(is_word_at(position.wrapping_sub(1)) && is_word_at(position + 1)),
            '#' | '>' => position == 0,
            // GitHub makes links of bare addresses.
            ':' => characters[position..].starts_with(&[':', '/', '/']),
            '.' => characters[..position].ends_with(&['w'; 3]),
            _ => "\\`*[]<|&~$".contains(character),
        };
        // It finds mail addresses after undoing escapes, so only markup can break one up.
        if character == '@' && position > 0 && !characters[position - 1].is_whitespace() {
            escaped += "<!-- -->";
        }
        escaped.extend(is_special.then_some('\\').into_iter().chain([character]));
    }
    escaped
}
