//! Greedy word wrapping in linear time, so that the terminal does not break lines mid-word.
//! An overlong word is never split, and piped output is never wrapped.

use std::ops::Range;

use super::text::{Theme, display_width, strip_ansi};

/// Indents continuation lines further than a nested line, so that the two are distinguishable.
const HANGING_INDENT: usize = 6;
/// Narrower lines than this would be harder to read than overlong ones.
const MIN_WIDTH: usize = 20;

/// Wraps each line, which may be coloured, to `columns`, with a hanging indent.
pub fn wrap_lines(lines: &str, columns: usize) -> String {
    let wrapped = lines.lines().map(|line| {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let hang = (indent + HANGING_INDENT).min(columns / 2);
        wrap_greedy(line, columns, columns - hang).join(&format!("\n{:hang$}", "")) + "\n"
    });
    wrapped.collect()
}

/// Wraps text that starts at column `indent`.
pub fn wrap(text: &str, indent: usize, theme: Theme) -> Vec<&str> {
    let Some(terminal_width) = theme.width else { return vec![text] };
    let max_width = terminal_width.saturating_sub(indent).max(MIN_WIDTH);
    wrap_greedy(text, max_width, max_width)
}

/// As [`wrap`], joined with the continuation lines aligned under the first.
pub fn wrap_indented(text: &str, indent: usize, theme: Theme) -> String {
    wrap(text, indent, theme).join(&format!("\n{:indent$}", ""))
}

/// Greedily splits a table's other columns into groups that each fit beside the first `keys`.
pub fn wrap_columns(widths: &[usize], keys: usize, max_width: usize) -> Vec<Range<usize>> {
    let key_width: usize = widths[..keys].iter().sum();
    let (mut groups, mut start, mut used) = (Vec::new(), keys, key_width);
    for (column, width) in widths.iter().enumerate().skip(keys) {
        if used + width > max_width && column > start {
            groups.push(start..column);
            (start, used) = (column, key_width);
        }
        used += width;
    }
    groups.push(start..widths.len());
    groups
}

/// The first line has `max_width` columns, and the others `continuation_width`.
fn wrap_greedy(text: &str, mut max_width: usize, continuation_width: usize) -> Vec<&str> {
    let (mut lines, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for word in split_words(text, continuation_width / 2) {
        let needed = display_width(&strip_ansi(word.trim_end()));
        if needed > 0 && used + needed > max_width && !text[start..end].trim().is_empty() {
            lines.push(text[start..end].trim_end());
            (start, used, max_width) = (end, 0, continuation_width);
        }
        (end, used) = (end + word.len(), used + needed + 1);
    }
    lines.push(&text[start..]);
    lines
}

/// Each word keeps its trailing space. A code span of up to `max_code_length` bytes is one word.
fn split_words(mut text: &str, max_code_length: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let closing = text.strip_prefix('`').and_then(|code| code.find('`'));
        let code = closing.filter(|&end| end <= max_code_length).map_or(0, |end| end + 1);
        let space = text.bytes().skip(code).position(|byte| byte == b' ');
        let word;
        (word, text) = text.split_at(space.map_or(text.len(), |space| code + space + 1));
        Some(word).filter(|word| !word.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_a_line_hangs_and_colour_takes_no_room() {
        let lines = "volley\n  hits = 4d6 [\x1b[33m1\x1b[0m, 2, 5*, 6*] = 2\n";
        assert_eq!(
            wrap_lines(lines, 19),
            "volley\n  hits = 4d6 [\x1b[33m1\x1b[0m, 2,\n        5*, 6*] = 2\n"
        );
        assert_eq!(wrap_lines(lines, 31), lines);
    }

    #[test]
    fn lines_break_at_spaces_and_only_on_a_terminal() {
        let (text, theme) =
            ("one two three four five six", Theme { colour: false, width: Some(25) });
        assert_eq!(wrap_indented(text, 2, theme), "one two three four five\n  six");
        assert_eq!(wrap(text, 3, theme), ["one two three four", "five six"]);
        assert_eq!(wrap(text, 2, Theme::PLAIN), [text]);
        assert_eq!(
            wrap("one two three four `a + é`.", 0, theme),
            ["one two three four", "`a + é`."]
        );
        let long = "x".repeat(30);
        assert_eq!(wrap(&format!("  {long} y"), 0, theme), [&format!("  {long}"), "y"]);
    }
}
