//! Tells a spreadsheet's subheadings, footnotes and legends from its rows.

use super::lines::{FilledRow, is_quantity};

const FOOTNOTE_MARKS: [char; 9] = ['*', '†', '‡', '§', '¹', '²', '³', '⁴', '※'];
const OPENINGS: [&str; 7] = ["note", "notes", "nb", "n.b.", "source", "key", "legend"];
/// More words than a name has.
const SENTENCE_WORDS: usize = 6;

/// `lines` less their notes. They lie under `header`, in a table of `width` columns.
pub fn without_notes<'a>(
    lines: &[&'a FilledRow<'a>],
    header: &FilledRow,
    width: usize,
) -> Vec<&'a FilledRow<'a>> {
    let lines = &lines[..count_before_footnotes(lines, header, width)];
    let is_lone = |at: usize| width > 1 && lines[at].texts.len() == 1 && !lines[at].has_quantity();
    let heads_rows = |at: usize| is_lone(at) && at + 1 < lines.len() && !is_lone(at + 1);
    // A lone name may be a row that is not yet filled in, unless the layout says otherwise.
    let has_sections = !lines.is_empty() && heads_rows(0) && (1..lines.len()).any(heads_rows);
    let is_note = |at: usize| {
        let is_set_apart = !lines[at].follows(at.checked_sub(1).map_or(header, |x| lines[x]));
        let stands_out = || {
            is_emphasised(lines[at].texts[0])
                && !is_emphasised(lines[at + 1].text(lines[at].first_column()))
        };
        heads_rows(at) && (has_sections || is_set_apart || stands_out())
            || width > 1 && lines[at].texts.len() == 1 && is_prose(lines[at].texts[0])
    };
    (0..lines.len()).filter(|&at| !is_note(at)).map(|at| lines[at]).collect()
}

/// `CAVALRY` or `-- Cavalry --`. An acronym such as `PIAT` is shorter.
fn is_emphasised(text: &str) -> bool {
    let is_rule = |mark| "-–—=~_".contains(mark);
    text.starts_with(is_rule) && text.ends_with(is_rule)
        || text.chars().count() > 5 && text.chars().all(|x| x.is_uppercase() || " &".contains(x))
}

/// Footnotes start at a marked line or after a blank one, and no row comes after them.
fn count_before_footnotes(lines: &[&FilledRow], header: &FilledRow, width: usize) -> usize {
    let is_marked = |line: &FilledRow| {
        let has_figures =
            line.texts[1..].iter().any(|text| is_quantity(text) && !text.contains(' '));
        opens_note(line.texts[0])
            && !has_figures
            && (line.texts.len() != width || line.texts[0].contains(' '))
    };
    // A legend pairs a code with its meaning.
    let is_sparse = |line: &FilledRow| match line.texts[..] {
        [text] => width > 1 && (!is_quantity(text) || is_prose(text)),
        [_, meaning] => width > 2 && !is_quantity(meaning),
        _ => false,
    };
    let tail = lines.iter().rev().take_while(|line| is_marked(line) || is_sparse(line)).count();
    let starts_notes = |&at: &usize| {
        let above = at.checked_sub(1).map_or(header, |above| lines[above]);
        is_marked(lines[at])
            || at > 0 && !lines[at].follows(above) && above.texts.len() > lines[at].texts.len()
    };
    // `Lancers, Melee` is more likely a row that is not yet filled in.
    let is_explained =
        |at: usize| lines[at..].iter().any(|x| x.texts[x.texts.len() - 1].contains(' '));
    let start = (lines.len() - tail..lines.len()).find(starts_notes);
    start
        .filter(|&at| lines[at].texts.len() == 1 || is_marked(lines[at]) || is_explained(at))
        .unwrap_or(lines.len())
}

/// `* Only on foot`, `(1) At night` or `Source: the rulebook`.
pub fn opens_note(text: &str) -> bool {
    let is_reference = |(mark, _): (&str, &str)| mark.len() <= 2;
    let is_opening = |(word, _): (&str, &str)| OPENINGS.contains(&&*word.trim().to_lowercase());
    text.starts_with(FOOTNOTE_MARKS)
        || text
            .strip_prefix(['(', '['])
            .and_then(|x| x.split_once([')', ']']))
            .is_some_and(|x| is_reference(x) && x.1.starts_with(' '))
        || text.split_once(':').is_some_and(is_opening)
}

pub fn is_prose(text: &str) -> bool {
    let words = text.split_whitespace().count();
    opens_note(text)
        || text.ends_with(':')
        || words >= SENTENCE_WORDS
        || words > 2 && (text.ends_with('.') || text.contains(" = "))
}
