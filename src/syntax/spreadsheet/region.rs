//! Finds the header and the rows, among an export's titles, notes and blank rows and columns.

use rustc_hash::FxHashMap;

use super::fields::{CsvField, CsvRecord};
use super::mangled::is_error_value;
use super::names::{SpreadsheetVocabulary, to_identifier};
use super::numbers::NumericCell;
use crate::source::{Diagnostic, Span};
use crate::syntax::context::ParseContext;

/// How many words of a heading a message quotes.
const MAX_HEADING_WORDS: usize = 8;

struct FilledRow<'a> {
    fields: &'a [CsvField],
    /// The texts of the fields that are not empty.
    texts: Vec<&'a str>,
}

/// The cells of the header and then of each row: a non-empty rectangle, in which only the corner
/// above an enum's words may be empty. `None` means that an error has been reported.
pub fn find_table(
    context: &ParseContext,
    records: &[CsvRecord],
    vocabulary: &SpreadsheetVocabulary,
) -> Option<Vec<Vec<Span>>> {
    if let Some(open) = records.iter().flatten().find(|field| field.lacks_closing_quote) {
        context.report(unclosed_quote(context.span(open.content.start..open.content.start + 1)));
        return None;
    }
    let lines = records.iter().map(|fields| FilledRow::new(context, fields));
    let lines: Vec<_> = lines.filter(|line| !line.texts.is_empty()).collect();
    let width = modal_width(&lines);
    let lines: Vec<_> = lines.iter().filter(|line| !line.is_comment(width)).collect();
    let Some(first) = header_position(&lines, width, vocabulary) else {
        context.report(no_header(context, lines.first().copied(), &vocabulary.item_name));
        return None;
    };
    let header = lines[first];
    let headings = header.fields.iter().filter(|field| field.is_filled());
    let mut headings: Vec<_> =
        headings.filter(|field| !context.text[field.content.clone()].starts_with('#')).collect();
    if let Some(corner) = lines.get(first + 1).and_then(|below| header.empty_corner(below)) {
        let missing = vocabulary
            .parameters
            .iter()
            .filter(|name| !header.texts.iter().any(|text| vocabulary.resolve(text) == **name));
        let missing: Vec<_> = missing.map(String::as_str).collect();
        if !missing.is_empty() {
            context.report(empty_corner(context.span(corner.content.clone()), &missing));
            return None;
        }
        let has_words = header.texts.iter().any(|text| vocabulary.is_item_name(text));
        if vocabulary.parameters.is_empty() && !has_words {
            headings.insert(0, corner);
        }
    }
    // A long sheet may repeat its header for each printed page.
    let rows = lines[first + 1..].iter().filter(|line| line.texts != header.texts);
    let rows = std::iter::once(&header).chain(rows).take_while(|_| !context.is_over_error_limit());
    let rows = rows.filter_map(|line| {
        line.cells(context, header, &headings).map_err(|error| context.report(*error)).ok()
    });
    let rows: Vec<_> = rows.collect();
    if headings.is_empty() {
        context.report(no_header(context, Some(header), &vocabulary.item_name));
    }
    (!headings.is_empty() && !rows.is_empty()).then_some(rows)
}

/// The commonest number of filled cells, among rows that have several.
fn modal_width(lines: &[FilledRow]) -> usize {
    let mut counts = FxHashMap::<usize, usize>::default();
    let widths = lines.iter().map(|line| line.texts.len()).filter(|&width| width > 1);
    widths.for_each(|width| *counts.entry(width).or_default() += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(1, |(width, _)| width)
}

fn header_position(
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
        above.row() + 1 == row.row() && (lacks_a_heading || lacks_its_corner)
    };
    Some(full - usize::from(lines[..full].last().is_some_and(is_header)))
}

/// How many of the rows are titles, if the first fills every column and yet is not the header.
fn count_full_titles(lines: &[&FilledRow], vocabulary: &SpreadsheetVocabulary) -> Option<usize> {
    let (first, rest) = lines.split_first().filter(|(first, _)| {
        !first.names_subject(vocabulary) && !first.texts.iter().any(|text| text.starts_with('#'))
    })?;
    let is_title = |line: &&&FilledRow| !line.has_figure() && !line.names_subject(vocabulary);
    let subtitles = rest.iter().take_while(is_title).count();
    match rest[subtitles..] {
        [header, below, ..] if header.is_surely_header(below, vocabulary) => Some(1 + subtitles),
        // An enum's heading is never a figure.
        _ if first.has_figure() && subtitles == 1 && vocabulary.parameters.is_empty() => Some(1),
        _ => None,
    }
}

impl<'a> FilledRow<'a> {
    fn new(context: &'a ParseContext, fields: &'a [CsvField]) -> Self {
        let filled = fields.iter().filter(|field| field.is_filled());
        Self { fields, texts: filled.map(|field| &context.text[field.content.clone()]).collect() }
    }

    fn row(&self) -> u32 {
        self.fields[0].position.row
    }

    fn has_figure(&self) -> bool {
        self.texts.iter().any(|text| is_figure(text))
    }

    fn has_grid_corner(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let mut halves = self.texts.iter().filter_map(|text| text.split_once('\\'));
        halves
            .any(|(down, across)| vocabulary.is_parameter(down) || vocabulary.is_parameter(across))
    }

    /// Whether a cell names the item, a parameter or a column of names.
    fn names_subject(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        // A key's heading may be an expression, such as `unit.troop` or `range > 3`.
        let has_parameter = |text: &str| {
            let mut words = text.split(|x: char| !x.is_alphanumeric() && x != '_');
            text.split(['.', '\\']).chain(words.next()).any(|part| vocabulary.is_parameter(part))
        };
        self.texts.iter().any(|text| {
            vocabulary.is_item_name(text)
                || has_parameter(text)
                || text.eq_ignore_ascii_case("name")
        })
    }

    /// Whether it reads as a header and could not be data: it has a corner, or a word over a figure.
    fn is_surely_header(&self, below: &Self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let is_word = |text: &str| {
            vocabulary.is_phrase(text)
                && (vocabulary.is_parameter(text) || !vocabulary.is_variable(text))
        };
        let mut pairs = self.texts.iter().zip(&below.texts);
        self.has_grid_corner(vocabulary)
            || self.names_subject(vocabulary)
                && !self.has_figure()
                && pairs.any(|(text, under)| is_word(text) && is_figure(under))
    }

    /// A header names the parameters, if there are any, and holds no figure, yes or no.
    fn is_surely_data(&self, vocabulary: &SpreadsheetVocabulary) -> bool {
        let is_truth =
            |text: &&str| matches!(&*to_identifier(text), "yes" | "no" | "true" | "false");
        let has_value = self.has_figure() || self.texts[1..].iter().any(is_truth);
        !self.names_subject(vocabulary) && (has_value || !vocabulary.parameters.is_empty())
    }

    /// The empty field just before this row's first text, if the row below starts under it.
    fn empty_corner(&self, below: &Self) -> Option<&'a CsvField> {
        let start = |row: &Self| row.fields.iter().position(CsvField::is_filled);
        let corner = start(below)?;
        (start(self)? == corner + 1).then(|| &self.fields[corner])
    }

    /// A `#` alone may head a column of row numbers, and `#1` may start a name.
    fn is_comment(&self, width: usize) -> bool {
        match self.texts[0].strip_prefix('#') {
            Some("") => self.texts.len() < width.max(2),
            Some(rest) => !rest.starts_with(char::is_numeric) && !is_error_value(self.texts[0]),
            None => false,
        }
    }

    fn cells(
        &self,
        context: &ParseContext,
        header: &FilledRow,
        headings: &[&CsvField],
    ) -> Result<Vec<Span>, Box<Diagnostic>> {
        let span = |field: &CsvField| context.span(field.content.clone());
        let has_heading = |field: &CsvField| {
            let column = field.position.column;
            header.fields.get(column as usize).is_some_and(CsvField::is_filled)
                || headings.first().is_some_and(|first| first.position.column == column)
        };
        if let Some(stray) = self.fields.iter().find(|x| x.is_filled() && !has_heading(x)) {
            return Err(no_heading(span(stray), header.row()).into());
        }
        let cell = |heading: &&CsvField| match self.fields.get(heading.position.column as usize) {
            Some(field) if field.is_filled() || self.row() == header.row() => Ok(span(field)),
            found => {
                let end = self.fields[self.fields.len() - 1].content.end;
                let cell_span = found.map_or(context.span(end..end), span);
                let words = context.slice(span(heading)).split_whitespace();
                let words: Vec<_> = words.take(MAX_HEADING_WORDS).collect();
                Err(self.empty_cell(cell_span, &words.join(" ")).into())
            }
        };
        headings.iter().map(cell).collect()
    }

    fn empty_cell(&self, cell_span: Span, heading: &str) -> Diagnostic {
        let help = match self.texts.len() {
            1 => "Fill in the row. If it is only a note or a subheading, start it with `#`.",
            _ if matches!(&*to_identifier(self.texts[0]), "total" | "totals" | "sum") => {
                "If the row only adds up the others, start it with `#`."
            }
            _ => "Fill it in, even if it is only `0` or `no`. In a key, `_` takes anything.",
        };
        Diagnostic::error("empty-cell", format!("row {} has nothing under `{heading}`", self.row()))
            .label(cell_span, "every cell needs something")
            .help(help)
    }
}

fn is_figure(text: &str) -> bool {
    NumericCell::parse(text.trim_end_matches('+')).is_some()
}

/// `missing` are the parameters that head no column.
fn empty_corner(corner: Span, missing: &[&str]) -> Diagnostic {
    let help = match missing {
        [.., down, across] => format!(
            "Write `{down} \\ {across}` in it: first what runs down the side, then what runs along the top."
        ),
        _ => format!("Write `{}` in it.", missing.concat()),
    };
    Diagnostic::error("bad-header", "the corner of this chart is empty")
        .label(corner, "it must say what is under it")
        .help(help)
}

fn unclosed_quote(quote: Span) -> Diagnostic {
    Diagnostic::error("unclosed-quote", "this cell has no closing quote")
        .label(quote, "the rest of the file is inside it")
        .help("End the cell with `\"`, or export the sheet again.")
}

fn no_header(context: &ParseContext, first: Option<&FilledRow>, item_name: &str) -> Diagnostic {
    let name = to_identifier(item_name);
    let Some(first) = first else {
        return Diagnostic::error("no-rows", "this spreadsheet is empty")
            .label(context.span(0..0), "a header and rows belong here")
            .help("Export the sheet that holds the rows, as CSV.");
    };
    Diagnostic::error("bad-header", "this spreadsheet has no header")
        .label(context.span(first.fields[0].content.clone()), "it starts here")
        .help(format!("Put a row of headings on top. A single column is headed `{name}`."))
        .note("Columns are parted by commas, semicolons or tabs.")
}

fn no_heading(cell: Span, header: u32) -> Diagnostic {
    Diagnostic::error("bad-header", "this cell's column has no heading")
        .label(cell, format!("there is nothing above it in row {header}"))
        .help("Give the column a heading. To have it left out, start that with `#`.")
        .note("Between commas, a cell with a comma of its own needs quotes: `\"1,5\"`.")
}
