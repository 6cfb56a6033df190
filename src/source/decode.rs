//! Decodes UTF-8, UTF-16 and Windows-1252 files, and normalises line endings to `\n`.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::file_kind::ForeignKind;
use super::{Diagnostic, FileId, Sources, Span, limits};

/// Used by word processors and old systems. Unless normalised, a comment would run past them.
const LINE_TERMINATORS: [char; 5] = ['\r', '\x0b', '\u{85}', '\u{2028}', '\u{2029}'];
/// The MS-DOS end-of-file marker.
const END_OF_FILE: char = '\x1a';
/// The magic numbers of RTF and PDF, which may contain no zero byte to mark them as binary.
const DOCUMENT_SIGNATURES: [&str; 2] = ["{\\rtf", "%PDF-"];

#[derive(Debug)]
pub struct Decoded {
    name: String,
    pub text: String,
    /// The sheet that the text was made from, if the file is a workbook.
    pub sheet: Option<String>,
    /// Whether it was decoded as Windows-1252, which cannot be detected with certainty.
    is_guessed: bool,
}

/// Decodes the file called `name`. An error has no span; the caller may add one.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Decoded, Diagnostic> {
    if bytes.len() > limits::FILE_SIZE.max {
        let help = format!("Split `{name}` into several files that `use` one another.");
        return Err(limits::FILE_SIZE.exceeded().help(help));
    }
    decode_text(name, bytes)
}

fn decode_text(name: &str, bytes: &[u8]) -> Result<Decoded, Diagnostic> {
    // A byte-order mark overrides the encoding that is given.
    let (text, encoding, is_malformed) = detect_encoding(bytes).decode(bytes);
    let is_document = DOCUMENT_SIGNATURES.iter().any(|start| text.starts_with(start));
    if is_malformed || is_document || text.contains('\0') {
        return Err(Diagnostic::error("not-text", format!("`{name}` is not a plain text file"))
            .help("Save it again in UTF-8: rules as plain text, and a spreadsheet as CSV."));
    }
    let text = normalise_line_ends(text.trim_end_matches(END_OF_FILE));
    Ok(Decoded { name: name.into(), text, sheet: None, is_guessed: encoding == WINDOWS_1252 })
}

/// Decodes a spreadsheet's export, or says what else the file is.
pub fn decode_export(name: &str, bytes: &[u8]) -> Result<Decoded, Diagnostic> {
    if let Some(kind) = ForeignKind::of_bytes(bytes) {
        return Err(kind.error(name));
    }
    if bytes.len() > limits::SHEET_SIZE.max {
        let help = format!("Delete what the rules have no use for from `{name}`.");
        return Err(limits::SHEET_SIZE.exceeded().help(help));
    }
    let decoded = decode_text(name, bytes)?;
    ForeignKind::of_text(&decoded.text).map_or(Ok(decoded), |kind| Err(kind.error(name)))
}

fn normalise_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace(LINE_TERMINATORS, "\n")
}

impl Decoded {
    pub(super) fn of_sheet(name: &str, sheet: &str, text: &str) -> Self {
        let (text, sheet) = (normalise_line_ends(text), Some(sheet.into()));
        Self { name: name.into(), text, sheet, is_guessed: false }
    }

    /// Refuses to have the text written back if its encoding was guessed, as that could garble it.
    pub fn check_rewritable(&self) -> Result<(), Diagnostic> {
        let Some((offset, _)) = self.first_guessed() else { return Ok(()) };
        let message = format!("`{}` is not in UTF-8, so it is left as it is", self.name);
        let line = self.text[..offset].matches('\n').count() + 1;
        Err(Diagnostic::error("guessed-encoding", message)
            .note(format!("Rewriting it could garble its letters, from line {line} on."))
            .help("Open it in your editor, save it as UTF-8, and try again."))
    }

    /// Adds the text to `sources`, with a warning if its encoding may be wrong.
    pub fn add_to(self, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) -> FileId {
        let first_guessed = self.first_guessed();
        let message = format!("`{}` is not in UTF-8, so it is read as Windows-1252", self.name);
        let file = sources.add(self.name, self.text);
        sources.mark_sheet(file, self.sheet);
        diagnostics.extend(first_guessed.map(|(offset, letter)| {
            let span = Span::new(file, offset, offset + letter.len_utf8());
            Diagnostic::warning("guessed-encoding", message)
                .label(span, format!("taken for `{letter}`"))
                .help("Save it as UTF-8. A spreadsheet may call that \"CSV UTF-8\".")
        }));
        file
    }

    /// The first character that another encoding might read differently, with its offset.
    fn first_guessed(&self) -> Option<(usize, char)> {
        self.is_guessed.then(|| self.text.char_indices().find(|(_, x)| !x.is_ascii()))?
    }
}

/// The encoding of a file with no byte-order mark. UTF-16 has a zero byte beside its first
/// character, and accented Windows-1252 is almost never valid UTF-8.
fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        let mut files = vec![b"\xe9chec \x96 1\r\n2\r3\n".to_vec()];
        for text in ["échec – 1\r\n2\r3\n", "\u{feff}échec – 1\r\n2\r3\n"] {
            files.push(text.into());
            files.extend([u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(text, order)));
        }
        for bytes in files {
            assert_eq!(decode("a.wgr", &bytes).unwrap().text, "échec – 1\n2\n3\n");
        }
    }

    #[test]
    fn what_is_not_text_or_is_too_long_is_refused() {
        let code = |bytes: &[u8]| decode("a.wgr", bytes).unwrap_err().code;
        assert_eq!(code(b"PK\x03\x04\x14\0\0\0"), "not-text");
        assert_eq!(code(b"\xff\xfea\0b"), "not-text");
        assert_eq!(code(&vec![b' '; limits::FILE_SIZE.max + 1]), "limit");
    }
}
