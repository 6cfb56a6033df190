//! The source lines that a diagnostic's labels point at, truncated and sanitised.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthChar;

use super::text::{sanitise, sanitise_char};
use crate::source::{Label, SourceFile};

/// Lines up to this long are shown whole, if they fit.
const MAX_LINE_BYTES: usize = 200;
/// The bytes kept on either side of each label endpoint in a truncated line.
const MAX_CONTEXT: usize = 40;
const MIN_CONTEXT: usize = 4;
/// The columns reserved after a label's end, for its arrow and the start of its message.
const MESSAGE_RESERVE: usize = 24;
const TAB_WIDTH: usize = 4;

/// The lines of one file on which labels start or end. The rest are blank, to keep line numbers.
pub struct Excerpt<'a> {
    file: &'a SourceFile,
    /// The file name given to ariadne. It contains a NUL, so no sanitised text can match it.
    pub placeholder_name: String,
    /// Sorted by line, since ariadne starts a new snippet whenever the line number decreases.
    pub labels: Vec<&'a Label>,
    pub text: String,
    /// Maps each label endpoint from a byte offset in the file to a character offset in `text`.
    offsets: BTreeMap<usize, usize>,
    char_count: usize,
}

impl<'a> Excerpt<'a> {
    /// Truncates the lines to `max_width` columns where possible.
    pub fn new(file: &'a SourceFile, mut labels: Vec<&'a Label>, max_width: usize) -> Self {
        let line_of = |offset: usize| file.position(offset as u32).line;
        labels
            .sort_by_cached_key(|label| (line_of(label_bounds(file, label)[1]), label.span.start));
        let mut lines = BTreeMap::<usize, Vec<usize>>::new();
        for end in labels.iter().flat_map(|label| label_bounds(file, label)) {
            lines.entry(line_of(end)).or_default().push(end);
        }
        let placeholder_name = format!("\0{:?}", labels[0].span.file);
        let (text, offsets) = Default::default();
        let mut excerpt = Self { file, placeholder_name, labels, text, offsets, char_count: 0 };
        let mut next_line = 1;
        for (line, endpoints) in lines {
            (next_line..line).for_each(|_| excerpt.push('\n'));
            excerpt.add_line(&endpoints, max_width);
            next_line = line + 1;
        }
        excerpt
    }

    /// Adds the line containing `endpoints`, with a trailing space for a label at its very end.
    fn add_line(&mut self, endpoints: &[usize], max_width: usize) {
        let text = &self.file.text;
        let start = text[..endpoints[0]].rfind('\n').map_or(0, |line_end| line_end + 1);
        let line = text[start..].split('\n').next().unwrap_or_default();
        let characters = line.char_indices().chain([(line.len(), ' ')]);
        let characters: Vec<_> = characters.map(|(at, c)| (start + at, c)).collect();
        let full_context = (line.len() <= MAX_LINE_BYTES).then_some(MAX_LINE_BYTES);
        let widest = elide_distant(&characters, endpoints, full_context.unwrap_or(MAX_CONTEXT));
        let contexts = full_context.into_iter().chain((MIN_CONTEXT..=MAX_CONTEXT).rev());
        let mut candidates = contexts.map(|context| elide_distant(&widest, endpoints, context));
        let fitting = candidates.find(|candidate| fits(candidate, endpoints, max_width));
        let narrowest = || elide_distant(&widest, endpoints, MIN_CONTEXT);
        for (offset, character) in fitting.unwrap_or_else(narrowest) {
            if endpoints.contains(&offset) {
                self.offsets.insert(offset, self.char_count);
            }
            self.push(if character == '\t' { '\t' } else { sanitise_char(character) });
        }
        self.push('\n');
    }

    fn push(&mut self, character: char) {
        self.text.push(character);
        self.char_count += 1;
    }

    /// The characters of the excerpt that a label covers: at least one, so that it can be seen.
    pub fn range(&self, label: &Label) -> std::ops::Range<usize> {
        let [start, end] = label_bounds(self.file, label).map(|offset| self.offsets[&offset]);
        start..end.max(start + 1)
    }

    pub fn location(&self, label: &Label) -> String {
        let position = self.file.position(label.span.start);
        let cell = self.file.cell_reference(label.span.start).map(|cell| format!(" (cell {cell})"));
        let (name, cell) = (sanitise(&self.file.name), cell.unwrap_or_default());
        if self.file.sheet.is_some() && !cell.is_empty() {
            return format!("{name}{}", sanitise(&cell));
        }
        format!("{name}:{}:{}{cell}", position.line, position.column)
    }
}

/// A character with its byte offset in the file.
type IndexedChar = (usize, char);

/// Keeps the characters within `context` bytes of an endpoint, and replaces other runs with `…`.
fn elide_distant(line: &[IndexedChar], endpoints: &[usize], context: usize) -> Vec<IndexedChar> {
    let (mut kept, mut was_near) = (Vec::new(), true);
    for &(offset, character) in line {
        let is_near = endpoints.iter().any(|end| end.abs_diff(offset) <= context);
        let shown = if is_near { character } else { '…' };
        kept.extend((is_near || was_near).then_some((offset, shown)));
        was_near = is_near;
    }
    kept
}

fn fits(line: &[IndexedChar], endpoints: &[usize], max_width: usize) -> bool {
    let mut used = 0;
    line.iter().all(|&(offset, character)| {
        let lacks_message_space = endpoints.contains(&offset) && used + MESSAGE_RESERVE > max_width;
        used += if character == '\t' { TAB_WIDTH } else { character.width().unwrap_or(1) };
        !lacks_message_space && used <= max_width
    })
}

/// A label's start and end offsets, excluding trailing newlines.
fn label_bounds(file: &SourceFile, label: &Label) -> [usize; 2] {
    let start = file.text.floor_char_boundary(label.span.start as usize);
    let end = file.text.floor_char_boundary(label.span.end as usize).max(start);
    [start, start + file.text[start..end].trim_end_matches('\n').len()]
}
