//! Tells a spreadsheet's header from the titles above it.

use super::lines::{FilledRow, is_quantity, sample};
use super::names::{SpreadsheetVocabulary, to_identifier};

/// Words that stand among figures, and so are no sign of a header.
const WORDS_AMONG_FIGURES: &str = "melee close contact touch self template special varies \
    variable none yes no true false nil na n_a auto user any all unlimited x";

/// The index of the first row below the titles. `width` is the usual number of filled cells.
pub fn header_position(
    lines: &[&FilledRow],
    width: usize,
    vocabulary: &SpreadsheetVocabulary,
) -> Option<usize> {
    if width == 1 {
        // Only its name distinguishes a single column's heading from a title or its first value.
        let is_heading = |line: &&FilledRow| vocabulary.is_item_name(line.texts[0]);
        let first = lines.iter().position(is_heading)?;
        return Some(first + lines[first + 1..].iter().take_while(|line| is_heading(line)).count());
    }
    let may_be_header = |line: &&FilledRow| {
        let first = line.texts[0];
        // A title in merged cells may be exported once for each of them.
        let is_merged =
            line.texts.iter().all(|text| *text == first) && !vocabulary.is_parameter(first);
        line.texts.len() > 1 && !first.ends_with(':') && !is_merged
    };
    let full = lines.iter().position(|line| may_be_header(line) && line.texts.len() >= width)?;
    if let Some(titles) = count_full_titles(&lines[full..], vocabulary) {
        return Some(full + titles);
    }
    // The label of a grid's side may have a row of its own, under the keys along the top.
    if let [.., top, label] = lines[..full]
        && vocabulary.parameters.len() > 1
        && label.texts.len() == 1
        && label.first_column() == lines[full].first_column()
        && top.texts.len() + 1 == width
        && top.has_quantity()
        && top.empty_corner(label).is_some()
        && is_quantity(lines[full].texts[0])
    {
        return Some(full - 2);
    }
    // The row above may be a header with a missing heading, which must not be skipped as a title.
    let is_header = |above: &&FilledRow| {
        let row = lines[full];
        let lacks_a_heading = (may_be_header(above) && 2 * above.texts.len() > width
            || vocabulary.is_item_name(above.texts[0]))
            && !vocabulary.is_item_name(row.texts[0])
            && !row.texts.iter().all(|text| text.starts_with(char::is_alphabetic));
        let lacks_its_corner = above.texts.len() + 1 == width
            && above.empty_corner(row).is_some()
            && row.is_surely_data(vocabulary);
        // A grid's first row may start with the label of its side, and then its key.
        let is_over_a_label = vocabulary.parameters.len() > 1
            && above.has_quantity()
            && above.first_column() == row.first_column() + 2
            && above.texts.len() + 2 == row.texts.len()
            && is_quantity(row.texts[1]);
        row.follows(above) && (lacks_a_heading || lacks_its_corner || is_over_a_label)
    };
    Some(full - usize::from(lines[..full].last().is_some_and(is_header)))
}

/// How many of the rows are titles, if the first fills every column and yet is not the header.
fn count_full_titles(lines: &[&FilledRow], vocabulary: &SpreadsheetVocabulary) -> Option<usize> {
    let (first, rest) = lines.split_first().filter(|(first, _)| {
        !first.names_subject(vocabulary) && !first.texts.iter().any(|text| text.starts_with('#'))
    })?;
    let is_title = |line: &&&FilledRow| !line.has_number() && !line.names_subject(vocabulary);
    let subtitles = rest.iter().take_while(is_title).count();
    match rest[subtitles..] {
        [header, below, ..] if header.is_surely_header(below, vocabulary) => Some(1 + subtitles),
        // An enum's heading is never a figure.
        _ if first.has_number() && subtitles == 1 && vocabulary.parameters.is_empty() => Some(1),
        [header, ..] if !first.has_quantity() && heads_with_parameter(header, vocabulary) => {
            Some(1 + subtitles)
        }
        _ if !vocabulary.parameters.is_empty() => None,
        _ => count_wordy_titles(lines, vocabulary),
    }
}

/// The same for an enum's titles that are only words. The header is then the last row of words,
/// unless that could as well be a first row such as `Sword, Melee`.
fn count_wordy_titles(lines: &[&FilledRow], vocabulary: &SpreadsheetVocabulary) -> Option<usize> {
    let wordy = lines.iter().take_while(|line| !line.has_quantity()).count();
    let named = |line: &&FilledRow| mentions_subject(line.texts[0], vocabulary);
    let at = lines[..wordy].iter().skip(1).position(named).map_or(wordy.checked_sub(1)?, |x| x + 1);
    let (title, header, body) = (lines[0], lines[at], &lines[at + 1..]);
    let holds_figures = |&column: &usize| {
        2 * sample(body, column).filter(|x| is_quantity(x)).count() > sample(body, column).count()
    };
    let is_heading = |&column: &usize| {
        let text = header.text(column);
        vocabulary.is_phrase(text)
            && !vocabulary.is_variable(text)
            && !vocabulary.declared.contains_key(&to_identifier(text))
            && !WORDS_AMONG_FIGURES.split(' ').any(|word| word == to_identifier(text))
            && !sample(body, column).any(|other| other == text)
    };
    let figures: Vec<_> = (0..header.fields.len()).filter(holds_figures).collect();
    let is_long = |line: &FilledRow| line.texts[0].contains(' ');
    let signs = [
        !figures.is_empty(),
        figures.len() > 1,
        named(&header),
        is_long(title) && !named(&title) && (!is_long(header) || named(&header)),
    ];
    // With no figures to go by, no cell may look like its column's values.
    let others =
        || (header.first_column() + 1..header.fields.len()).filter(|&x| !header.text(x).is_empty());
    let is_header = header.texts.len() >= title.texts.len()
        && figures.iter().all(is_heading)
        && (!figures.is_empty() || others().all(|column| is_heading(&column)));
    (at > 0 && is_header && signs.into_iter().filter(|&sign| sign).count() > 1).then_some(at)
}

fn heads_with_parameter(line: &FilledRow, vocabulary: &SpreadsheetVocabulary) -> bool {
    line.texts.len() > 1 && vocabulary.is_parameter(line.texts[0])
}

/// Whether the text heads an enum's names or a table's keys.
pub fn is_subject(text: &str, vocabulary: &SpreadsheetVocabulary) -> bool {
    match vocabulary.parameters.is_empty() {
        true => vocabulary.is_item_name(text) || text.eq_ignore_ascii_case("name"),
        false => text.split('\\').any(|half| vocabulary.is_parameter(half)),
    }
}

/// `Unit Name` or `Troop type`, as well as the bare name.
fn mentions_subject(text: &str, vocabulary: &SpreadsheetVocabulary) -> bool {
    let is_qualified = |(first, last): (&str, &str)| {
        last.eq_ignore_ascii_case("name")
            || last.eq_ignore_ascii_case("type") && is_subject(first, vocabulary)
    };
    is_subject(text, vocabulary) || text.rsplit_once(' ').is_some_and(is_qualified)
}
