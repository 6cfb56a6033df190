//! Names a file that was given as a spreadsheet and is none, by its content rather than its name.

use serde::de::IgnoredAny;

use super::Diagnostic;

const PASTE: &str = "Copy its table into a spreadsheet, and save that as `.xlsx`, `.ods` or CSV.";
const IMPORT: &str = "Import it into a spreadsheet, and save that as `.xlsx`, `.ods` or CSV.";
const SAVE_AS: &str = "Open it in your spreadsheet program, and save it as `.xlsx`, `.ods` or CSV.";
const RETYPE: &str = "Type its table into a spreadsheet, or between `|` marks in the rules.";
const UNPACK: &str = "Unpack it, and name the spreadsheet that is inside.";

#[derive(Clone, Copy)]
pub struct ForeignKind {
    description: &'static str,
    advice: &'static str,
    is_text: bool,
}

impl ForeignKind {
    const fn binary(description: &'static str, advice: &'static str) -> Self {
        Self { description, advice, is_text: false }
    }

    const fn text(description: &'static str, advice: &'static str) -> Self {
        Self { description, advice, is_text: true }
    }

    /// By its magic number. A zip archive is not among them, since a workbook is one.
    pub fn of_bytes(bytes: &[u8]) -> Option<Self> {
        let starts = |magic: &[&[u8]]| magic.iter().any(|magic| bytes.starts_with(magic));
        let has_at = |offset, magic| bytes.get(offset..).is_some_and(|x| x.starts_with(magic));
        Some(if starts(&[b"\xd0\xcf\x11\xe0"]) {
            Self::binary(
                "an old Office file, such as `.xls`, or a workbook with a password",
                "Open it, and save it with no password as `.xlsx`, `.ods` or CSV.",
            )
        } else if starts(&[b"%PDF-"]) {
            Self::binary("a PDF document", PASTE)
        } else if starts(&[b"{\\rtf"]) {
            Self::binary("an RTF document", PASTE)
        } else if starts(&[b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"])
            || starts(&[b"RIFF"]) && has_at(8, b"WEBP")
            || starts(&[b"\0"]) && has_at(4, b"ftyp")
        {
            Self::binary("an image", RETYPE)
        } else if starts(&[b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a"]) {
            Self::binary("a compressed archive", UNPACK)
        } else if starts(&[b"SQLite format 3\0"]) {
            Self::binary("a database", "Export the table that holds the rows, as CSV.")
        } else {
            return None;
        })
    }

    /// A zip archive that is no workbook, by the names of its entries.
    pub fn of_archive(has_entry: impl Fn(&str) -> bool) -> Self {
        if has_entry("Index/Document.iwa") || has_entry("Index.zip") {
            Self::binary("a Numbers document", "In Numbers, choose File > Export To > Excel.")
        } else if has_entry("xl/workbook.bin") {
            Self::binary("a binary Excel workbook", SAVE_AS)
        } else if has_entry("word/document.xml") || has_entry("content.xml") {
            Self::binary("a word processor's document", PASTE)
        } else {
            Self::binary("a zip archive", UNPACK)
        }
    }

    /// A cell may start with a bracket, so the text must also end as markup or parse as JSON.
    pub fn of_text(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
        let is_tagged = text.starts_with('<') && text.ends_with('>') && text.contains('/');
        if is_tagged || text.starts_with("<?xml") {
            let opening = text[..text.floor_char_boundary(1000)].to_lowercase();
            let has = |marks: &[&str]| marks.iter().any(|mark| opening.contains(mark));
            Some(if has(&["<workbook", "<office:document"]) {
                Self::text("a workbook saved as XML", SAVE_AS)
            } else if has(&["<!doctype html", "<html", "<table"]) {
                Self::text("an HTML page", PASTE)
            } else {
                Self::text("an XML file", IMPORT)
            })
        } else {
            let has_json_lines = text.starts_with('{') && text.lines().next().is_some_and(is_json);
            (text.starts_with(['{', '[']) && is_json(text) || has_json_lines)
                .then_some(Self::text("a JSON file", IMPORT))
        }
    }

    pub fn error(self, name: &str) -> Diagnostic {
        let message = format!("`{name}` is {}, which wgr cannot take rows from", self.description);
        let error = match self.is_text {
            true => Diagnostic::error("not-a-spreadsheet", message),
            false => Diagnostic::error("not-text", message),
        };
        error.help(self.advice)
    }
}
