//! The token-based formatter. It keeps the author's line breaks and every comment.
//!
//! [`ranges`] normalises ranges, [`lines`] tokenises, [`indent`] and [`spacing`] lay out each line,
//! and [`columns`] aligns them. Last, [`verify`] checks that the meaning is unchanged.

mod columns;
mod indent;
mod lines;
mod ranges;
mod spacing;
mod verify;

use super::parse;
use crate::source::{Diagnostic, FileId, Span};

/// The formatted text, or the diagnostics if it does not parse.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (tree, diagnostics) = parse(file, text);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }
    let normalised = ranges::normalise_ranges(&tree, text);
    let lines = lines::split_lines(&normalised);
    let indents = indent::compute_indents(&lines);
    let formatted = columns::render(&lines, &indents);
    let is_same = verify::has_same_tokens(&lines, &formatted)
        && verify::parses_the_same(&tree, text, &formatted);
    if is_same { Ok(formatted) } else { Err(vec![cannot_format(file)]) }
}

fn cannot_format(file: FileId) -> Diagnostic {
    Diagnostic::error("cannot-format", "this file might not read the same once it was formatted")
        .label(Span::new(file, 0, 0), "so it is left as it is")
        .help("The rules themselves are unharmed. Please report this, with a copy of the file.")
}
