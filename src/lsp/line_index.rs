//! Converts between byte offsets and LSP positions, by binary search over line starts.
//!
//! wgr counts bytes in a text whose every line ends in `\n`. The editor counts UTF-16 units in its
//! own text, where only `\n`, `\r\n` and `\r` end a line.

use gen_lsp_types::{Position, Range};

pub struct LineIndex {
    /// The decoded text, with normalised line endings.
    pub text: String,
    /// Each line's byte offset, and its LSP line and character.
    line_starts: Vec<(usize, (u32, u32))>,
}

impl LineIndex {
    /// `text` is what `original` decodes to.
    pub fn new(text: String, original: &str) -> Self {
        let without_bom = original.strip_prefix('\u{feff}');
        let (mut line, mut character) = (0, u32::from(without_bom.is_some()));
        let mut line_starts = vec![(0, (line, character))];
        let original = without_bom.unwrap_or(original).replace("\r\n", "\n");
        for ((offset, decoded_char), original_char) in text.char_indices().zip(original.chars()) {
            (line, character) = match original_char {
                '\n' | '\r' => (line + 1, 0),
                _ => (line, character + original_char.len_utf16() as u32),
            };
            line_starts.extend((decoded_char == '\n').then_some((offset + 1, (line, character))));
        }
        Self { text, line_starts }
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let after = self.line_starts.partition_point(|&(start, _)| start <= offset);
        let (start, (line, first)) = self.line_starts[after - 1];
        Position { line, character: first + self.text[start..offset].encode_utf16().count() as u32 }
    }

    /// A position past the end of its line, or of the text, is clamped.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let after = self.line_starts.partition_point(|&(_, start)| start <= (line, character));
        let (start, (found_line, mut column)) = self.line_starts[after.saturating_sub(1)];
        if found_line < line {
            return self.text.len();
        }
        let stop = self.text[start..].find(|next: char| {
            column += next.len_utf16() as u32;
            next == '\n' || column > character
        });
        stop.map_or(self.text.len(), |stop| start + stop)
    }
}
