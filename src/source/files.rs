//! The source map: loaded files, spans and positions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// The index of a file in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A byte range in one file. `start <= end`, and both are character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The limit on a file's size keeps offsets within 32 bits.
    pub fn new(file: FileId, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end.max(start) as u32 }
    }

    /// From the start of this span to the end of `last`, if they share a file.
    pub fn to(self, last: Self) -> Self {
        if self.file == last.file { Self { end: last.end.max(self.end), ..self } } else { self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// One decoded text, whose lines end in `\n`.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// The display name: a path, a library module's file name, or a label such as `setting`.
    pub name: String,
    pub text: String,
    /// Whether it is the script of a query, rather than a file.
    pub is_question: bool,
    /// For a workbook, the sheet that the text was made from.
    pub sheet: Option<String>,
    line_starts: Vec<usize>,
    /// For a spreadsheet, the span in the rule file that refers to it.
    referenced_at: Option<Span>,
    /// For a spreadsheet, its cells in source order.
    cells: Vec<CellPosition>,
}

/// A spreadsheet cell's byte offset and grid coordinates.
#[derive(Clone, Copy, Debug)]
pub struct CellPosition {
    pub start: u32,
    /// From 1.
    pub row: u32,
    /// From 0.
    pub column: u32,
}

impl SourceFile {
    /// The A1-style reference of the cell at `offset`: `B3`, or in a workbook `Guns!B3`.
    pub fn cell_reference(&self, offset: u32) -> Option<String> {
        let cell = self.cells[..self.cells.partition_point(|cell| cell.start <= offset)].last()?;
        let columns = std::iter::successors(Some(cell.column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<_> = columns.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
        let reference = format!("{}{}", letters.iter().rev().collect::<String>(), cell.row);
        Some(match &self.sheet {
            None => reference,
            Some(sheet) if sheet.chars().all(char::is_alphanumeric) => {
                format!("{sheet}!{reference}")
            }
            Some(sheet) => format!("'{sheet}'!{reference}"),
        })
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = offset as usize;
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = self.text.get(self.line_starts[line - 1]..offset).unwrap_or_default();
        Position { line, column: before.chars().count() + 1 }
    }
}

/// Every text that spans may point into. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let text = text.into();
        let later_lines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        let file = SourceFile { name: name.into(), text, line_starts, ..SourceFile::default() };
        self.files.push(Arc::new(file));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn mark_question(&mut self, id: FileId) {
        Arc::make_mut(&mut self.files[id.0 as usize]).is_question = true;
    }

    pub(super) fn mark_sheet(&mut self, id: FileId, sheet: Option<String>) {
        Arc::make_mut(&mut self.files[id.0 as usize]).sheet = sheet;
    }

    /// Records that a file is an exported spreadsheet.
    pub fn mark_spreadsheet(&mut self, id: FileId, referenced_at: Span, cells: Vec<CellPosition>) {
        let file = Arc::make_mut(&mut self.files[id.0 as usize]);
        (file.referenced_at, file.cells) = (Some(referenced_at), cells);
    }

    /// `span` itself or, if it is in a spreadsheet, the rule file's reference to that spreadsheet.
    pub fn rule_file_span(&self, span: Span) -> Span {
        self.file(span.file).referenced_at.unwrap_or(span)
    }

    /// The rule file that `span` is in, or that reads the spreadsheet that it is in.
    pub fn rule_file(&self, span: Span) -> FileId {
        self.rule_file_span(span).file
    }

    pub fn is_in_spreadsheet(&self, span: Span) -> bool {
        self.file(span.file).referenced_at.is_some()
    }

    pub fn spreadsheets_referenced_in(&self, rules: Span) -> impl Iterator<Item = &SourceFile> {
        self.files().filter(move |file| file.referenced_at.is_some_and(|span| rules.contains(span)))
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| &**file)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// A hash of every name and text.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.files.iter().for_each(|file| (&file.name, &file.text).hash(&mut hasher));
        hasher.finish()
    }

    pub fn shared_file(&self, id: FileId) -> Arc<SourceFile> {
        self.files[id.0 as usize].clone()
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }
}
