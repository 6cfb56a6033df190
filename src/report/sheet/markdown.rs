//! Renders a sheet as Markdown, with GitHub-flavoured tables.

use super::docs::doc_to_markdown;
use super::legend;
use crate::report::page::escape_markdown;
use crate::sheet::{ChangeMark, ProcedureStep, Sheet, SheetBlock, SheetCell, SheetTable};

pub fn markdown(sheet: &Sheet) -> String {
    let mut parts = vec![format!("# {}", escape_text(&sheet.title))];
    parts.extend(
        (!sheet.subtitle.is_empty()).then(|| format!("*{}*", escape_text(&sheet.subtitle))),
    );
    parts.push(doc_to_markdown(&sheet.doc));
    parts.extend(sheet.assumed.iter().map(|note| format!("† Assumed: {}", inline_doc(note))));
    if !sheet.changes.is_empty() {
        let line = |(title, what): &(String, String)| {
            format!("- **{}:** {}.", escape_text(title), escape_text(what))
        };
        let lines: Vec<_> = sheet.changes.iter().map(line).collect();
        parts.extend(["## What changes".into(), lines.join("\n")]);
    }
    for section in &sheet.sections {
        let level = if section.title.is_empty() { "##" } else { "###" };
        parts.extend(
            (!section.title.is_empty()).then(|| format!("## {}", escape_text(&section.title))),
        );
        parts.extend(section.blocks.iter().flat_map(|each| block(each, level)));
    }
    parts.extend(["---".into(), legend(sheet)]);
    parts.retain(|part| !part.is_empty());
    parts.dedup_by(|below, above| {
        above.starts_with("## ") && below.strip_prefix('#') == Some(above)
    });
    parts.join("\n\n") + "\n"
}

/// Escapes Markdown syntax, including a leading list marker.
pub(super) fn escape_text(raw: &str) -> String {
    let mut text = escape_markdown(raw);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let markers: &[_] = if digits == 0 { &["- ", "+ ", "--", "=="] } else { &[". ", ") "] };
    if markers.iter().any(|mark| text[digits..].starts_with(mark)) {
        text.insert(digits, '\\');
    }
    // Before a link, a `!` would make it an image.
    if text.ends_with('!') {
        text.insert(text.len() - 1, '\\');
    }
    text
}

fn inline_doc(doc: &str) -> String {
    doc_to_markdown(doc).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn change_badge(mark: &ChangeMark) -> String {
    mark.label().map(|word| format!(" **({word})**")).unwrap_or_default()
}

fn block(block: &SheetBlock, level: &str) -> Vec<String> {
    let (title, marker) = (escape_text(&block.title), block.footnote_marker(&block.block_notes()));
    let mut parts = vec![format!("{level} {title}{marker}{}", change_badge(&block.mark))];
    parts.push(doc_to_markdown(&block.doc));
    let terms = block
        .terms
        .iter()
        .map(|(name, doc)| format!("*{}:* {}", escape_text(name), inline_doc(doc)));
    parts.push(terms.collect::<Vec<_>>().join(" "));
    parts.push(escape_text(&block.remarks.join(" ")));
    for each in &block.tables {
        parts
            .extend((!each.caption.is_empty()).then(|| format!("{}:", escape_text(&each.caption))));
        parts.push(table(each, block));
    }
    parts.push(steps(&block.steps));
    let notes = block.notes.iter().enumerate();
    parts.extend(notes.map(|(index, note)| {
        format!("{} Assumed: {}", block.footnote_marker(&[index]), inline_doc(note))
    }));
    parts
}

fn table(table: &SheetTable, block: &SheetBlock) -> String {
    let has_docs = table.rows.iter().any(|row| !row.doc.is_empty());
    let heading = |(position, heading): (usize, &SheetCell)| match &table.column_variable {
        Some(across) if position >= table.key_count => {
            format!("{}: {}", escape_text(across), cell(heading))
        }
        _ => cell(heading),
    };
    let mut header: Vec<_> = table.header.iter().enumerate().map(heading).collect();
    header.extend(has_docs.then(|| "Notes".into()));
    let delimiter = vec!["---".into(); header.len()];
    let rows = table.rows.iter().map(|row| {
        let mut cells: Vec<_> = row.cells.iter().map(cell).collect();
        for filled in cells.iter_mut().filter(|cell| !cell.is_empty()) {
            match row.mark {
                ChangeMark::Dropped => *filled = format!("~~{filled}~~"),
                ChangeMark::Unchanged if row.is_cap && !filled.contains('*') => {
                    *filled = format!("*{filled}*")
                }
                _ => {}
            }
        }
        cells[0].extend([block.footnote_marker(&row.notes), change_badge(&row.mark)]);
        cells.extend(has_docs.then(|| inline_doc(&row.doc)));
        cells
    });
    let lines = [header, delimiter]
        .into_iter()
        .chain(rows)
        .map(|cells| format!("| {} |", cells.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}

fn cell(cell: &SheetCell) -> String {
    let current = escape_text(cell.full_text().trim());
    match &cell.mark {
        ChangeMark::Changed(old) => format!("**{current}** (was {})", escape_text(old)),
        mark => current + &change_badge(mark),
    }
}

fn steps(steps: &[ProcedureStep]) -> String {
    let mut number = 0;
    let lines = steps.iter().enumerate().map(|(position, step)| {
        // Only after a blank line can a list start again from a number other than 1.
        let gap = if steps[..position].last().is_some_and(|above| above.mark == ChangeMark::Dropped)
        {
            "\n"
        } else {
            ""
        };
        let content = match &step.mark {
            ChangeMark::Changed(old) => {
                format!("**{}** (Was: {})", escape_text(&step.text), escape_text(old))
            }
            ChangeMark::Dropped => {
                format!("~~{}~~{}", escape_text(&step.text), change_badge(&step.mark))
            }
            mark => escape_text(&step.text) + &change_badge(mark),
        };
        let is_numbered = step.depth == 0 && step.mark != ChangeMark::Dropped;
        number += usize::from(is_numbered);
        match step.depth {
            _ if steps.len() == 1 => content,
            _ if is_numbered => format!("{gap}{number}. {content}"),
            depth => format!("{}- {content}", "    ".repeat(depth)),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
