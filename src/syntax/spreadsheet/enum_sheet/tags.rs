//! Parts a cell such as `Lethal Hits, Rapid Fire 1` into a record of the tags that it has.
//!
//! The checker adds the tags that a row lacks, since an amendment may bring more.

use super::reading::{CellReader, Reading, is_placeholder, part_of};
use super::spelling_of;
use crate::source::{Diagnostic, Span};
use crate::syntax::spreadsheet::fields::is_blank;
use crate::syntax::spreadsheet::strip_footnote;
use crate::syntax::tree::{Expr, ExprKind, Name};

/// A tag without a figure has the value `yes`.
pub fn read(reader: &mut CellReader, cell: Span) -> Result<ExprKind, Box<Diagnostic>> {
    let mut tags: Vec<(Name, Expr)> = Vec::new();
    for span in split(reader.text(cell), cell) {
        let (name, value) = read_tag(reader, span)?;
        match tags.iter().find(|(earlier, _)| earlier.text == name.text) {
            None => tags.push((name, value)),
            Some((_, first)) if reader.text(first.span) == reader.text(value.span) => {}
            Some((first, _)) => {
                let message = format!("this cell has the tag `{}` twice", name.text);
                let error = Diagnostic::error("bad-cell", message).label(span, "again here");
                return Err(error.label(first.span, "first here").help("Keep one of them.").into());
            }
        }
    }
    Ok(ExprKind::Record(tags))
}

/// A comma between digits or inside round brackets parts nothing.
fn split(text: &str, cell: Span) -> Vec<Span> {
    let (mut tags, mut start, mut depth) = (Vec::new(), 0, 0);
    let is_digit = |character: char| character.is_ascii_digit();
    for (offset, mark) in text.char_indices().chain([(text.len(), '\n')]) {
        depth += i32::from(mark == '(') - i32::from(mark == ')');
        let is_in_number =
            || text[..offset].ends_with(is_digit) && text[offset + 1..].starts_with(is_digit);
        if mark == '\n' || depth <= 0 && (mark == ';' || mark == ',' && !is_in_number()) {
            let is_padding = |c| is_blank(c) || matches!(c, '[' | ']' | '.');
            let tag = text[start..offset].trim_start_matches(is_padding);
            let first = offset - tag.len();
            let tag = strip_footnote(tag.trim_end_matches(is_padding));
            tags.extend((!is_placeholder(tag)).then(|| part_of(cell, first..first + tag.len())));
            (start, depth) = (offset + 1, 0);
        }
    }
    tags
}

/// Its figure ends it, after a space, a colon or a bracket: `Melta 2`, `Blast (3")`, `AP:-1`.
fn read_tag(reader: &mut CellReader, tag: Span) -> Result<(Name, Expr), Box<Diagnostic>> {
    let text = reader.text(tag);
    let end = text.trim_end_matches(|c| c == ')' || is_blank(c)).len();
    let breaks = text[..end].char_indices().filter(|&(_, c)| is_blank(c) || "(:=".contains(c));
    let named = |text: &str| Name { text: spelling_of(text).key, span: tag };
    for (offset, mark) in breaks.filter(|&(offset, _)| offset > 0) {
        match reader.figure(part_of(tag, offset + mark.len_utf8()..end)) {
            Some(Reading::Figure(value, _)) => return Ok((named(&text[..offset]), value)),
            Some(Reading::Unclear(error)) => return Err(error),
            _ => {}
        }
    }
    Ok((named(text), Expr { kind: ExprKind::Bool(true), span: Span { end: tag.start, ..tag } }))
}
