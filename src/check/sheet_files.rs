//! Loads the text that a `from` names: an export, or one sheet of a workbook.

use std::path::Path;

use super::files::read_bytes;
use super::suggest::closest_match;
use crate::source::english::join_list;
use crate::source::{Decoded, Diagnostic, Fix, Help, Loader, Span, Workbook, decode_export, help};
use crate::syntax::tree::Name;
use crate::syntax::{SpreadsheetVocabulary, complete_cells};

/// How many of a workbook's sheets a message names.
const MAX_SHEETS_LISTED: usize = 30;

/// `path` comes with the place where the rules give it.
pub fn read_sheet(
    loader: &dyn Loader,
    path: (&Path, Span),
    sheet: Option<&Name>,
    vocabulary: &SpreadsheetVocabulary,
) -> Result<Decoded, Diagnostic> {
    let mut decoded = decode_sheet(loader, path, sheet)?;
    complete_cells(&mut decoded, vocabulary);
    Ok(decoded)
}

fn decode_sheet(
    loader: &dyn Loader,
    (path, written_at): (&Path, Span),
    sheet: Option<&Name>,
) -> Result<Decoded, Diagnostic> {
    let placed = |error: Diagnostic| error.label(written_at, "asked for here");
    let (name, bytes) = (path.display().to_string(), read_bytes(loader, path).map_err(placed)?);
    let Some(workbook) = Workbook::open(&name, &bytes).map_err(placed)? else {
        let text = decode_export(&name, &bytes).map_err(placed)?;
        return sheet.map_or(Ok(text), |sheet| Err(no_sheets(&name, written_at, sheet)));
    };
    let sheets = workbook.sheet_names();
    let chosen = match sheet {
        Some(wanted) => find_sheet(&sheets, wanted, &name)?,
        None => sheets.first().map_or("", String::as_str),
    };
    workbook.read(chosen).map_err(placed)
}

/// Spreadsheet programs ignore the case of a sheet's name, and hide the spaces around it.
fn find_sheet<'a>(sheets: &'a [String], wanted: &Name, file: &str) -> Result<&'a str, Diagnostic> {
    let names = || sheets.iter().map(String::as_str);
    let folded = |name: &str| name.trim().to_lowercase();
    let loosely = || names().find(|name| folded(name) == folded(&wanted.text));
    names().find(|name| *name == wanted.text).or_else(loosely).ok_or_else(|| {
        let listed = names().take(MAX_SHEETS_LISTED).map(|name| format!("`{name}`"));
        let others = (sheets.len() > MAX_SHEETS_LISTED).then(|| "others".into());
        let error =
            Diagnostic::error("missing-sheet", format!("`{file}` has no sheet `{}`", wanted.text))
                .label(wanted.span, format!("it has {}", join_list(listed.chain(others), "and")));
        match closest_match(&wanted.text, names()) {
            Some(near) => error
                .help(help!("Did you mean {}?", Fix::replace(wanted.span, format!("\"{near}\"")))),
            None => error.help("Name one of those."),
        }
    })
}

fn no_sheets(file: &str, path: Span, sheet: &Name) -> Diagnostic {
    let clause = Span { start: path.end, ..sheet.span };
    Diagnostic::error("missing-sheet", format!("`{file}` is plain text, and has no sheets"))
        .label(sheet.span, "only a workbook has them")
        .help(
            Help::from("Leave the sheet out, or name the workbook.").with(Fix::replace(clause, "")),
        )
}
