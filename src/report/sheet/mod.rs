//! A quick-reference sheet as one self-contained web page, or as Markdown.

mod docs;
mod html;
mod markdown;
mod widths;

pub use docs::{doc_to_editor_html, doc_to_html};
#[cfg(feature = "cli")]
pub use docs::{doc_to_editor_markdown, doc_to_plain_text};
pub use html::html;
pub use markdown::markdown;

use crate::sheet::{Sheet, SheetBlock};
use crate::syntax::tree::NoteKind;

/// The footer text that explains the sheet's conventions.
fn legend(sheet: &Sheet) -> String {
    let is_outline = |block: &SheetBlock| block.tables.is_empty() && block.steps.is_empty();
    let notes = [
        (true, "A Name in Capitals has its own entry on this sheet."),
        (sheet.blocks().any(is_outline), "A rule with no steps is given here only in outline."),
        (sheet.has_notes(NoteKind::Assumed), "† marks what the author had to assume."),
        (sheet.has_notes(NoteKind::Source), "‡ marks what comes from another source."),
    ];
    let needed = notes.into_iter().filter_map(|(is_needed, note)| is_needed.then_some(note));
    needed.collect::<Vec<_>>().join(" ")
}
