//! Surveys an `.ods` file before calamine opens it.
//!
//! calamine expands every repeated row and cell of every sheet as it opens the file, so the sizes
//! must be known first. It also leaves out merged cells, which the same pass finds.

use std::io::{BufReader, Read};

use calamine::Dimensions;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::{Bytes, ReadError, within};
use crate::source::limits::{SHEET_CELLS, UNPACKED_SIZE};

const MEDIA_TYPE: &[u8; 46] = b"application/vnd.oasis.opendocument.spreadsheet";

pub type MergesBySheet = FxHashMap<String, Vec<Dimensions>>;

/// Counts saturate, since a file may give any number of repeats.
#[derive(Default)]
struct Survey {
    merges: MergesBySheet,
    sheet: String,
    /// The place of the open row and cell, and how many times each is repeated.
    row: Run,
    column: Run,
    /// The rows and columns of the open sheet, up to its last filled cell.
    extent: (usize, usize),
    /// The cells within the extents of the earlier sheets.
    earlier_cells: usize,
    /// The cells that come before another in their row, which calamine stores even if empty.
    leading_cells: usize,
    is_filled: bool,
    /// The bytes of the filled cells, with their repeats.
    bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct Run {
    start: usize,
    length: usize,
}

impl Run {
    fn end(self) -> usize {
        self.start.saturating_add(self.length)
    }

    fn next(self, length: usize) -> Self {
        Self { start: self.end(), length }
    }
}

pub fn is_spreadsheet(archive: &mut ZipArchive<Bytes>) -> bool {
    let mut found = [0; MEDIA_TYPE.len()];
    archive.by_name("mimetype").is_ok_and(|mut entry| entry.read_exact(&mut found).is_ok())
        && found == *MEDIA_TYPE
}

pub fn survey(content: impl Read) -> Result<MergesBySheet, ReadError> {
    let mut xml = Reader::from_reader(BufReader::new(content));
    let (mut survey, mut buffer) = (Survey::default(), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => survey.enter(&element)?,
            Event::Text(text) => survey.count_bytes(text.len())?,
            Event::GeneralRef(reference) => survey.count_bytes(reference.len())?,
            Event::Eof => return Ok(survey.merges),
            _ => {}
        }
    }
}

impl Survey {
    fn enter(&mut self, element: &BytesStart) -> Result<(), ReadError> {
        match element.name().into_inner() {
            "table:table" => {
                let name = element.try_get_attribute("table:name")?.map(|name| name.value);
                self.sheet = quick_xml::escape::unescape(&name.unwrap_or_default())?.into();
                self.earlier_cells += self.extent.0 * self.extent.1;
                (self.row, self.extent, self.is_filled) = Default::default();
            }
            "table:table-row" => {
                self.row = self.row.next(count(element, "table:number-rows-repeated")?);
                (self.column, self.is_filled) = Default::default();
            }
            "table:table-cell" | "table:covered-table-cell" => self.enter_cell(element)?,
            "text:s" => self.count_bytes(count(element, "text:c")?)?,
            _ => self.count_bytes(1)?,
        }
        Ok(())
    }

    fn enter_cell(&mut self, cell: &BytesStart) -> Result<(), ReadError> {
        self.leading_cells = self.leading_cells.saturating_add(self.column.length);
        within(SHEET_CELLS, self.leading_cells)?;
        self.column = self.column.next(count(cell, "table:number-columns-repeated")?);
        self.is_filled = false;
        let mut bytes = 0;
        for attribute in cell.attributes().with_checks(false) {
            let attribute = attribute?;
            let key = attribute.key.into_inner();
            if key.contains("value") || key == "table:formula" {
                self.is_filled = true;
                bytes += attribute.value.len();
            }
        }
        if !self.is_filled {
            return Ok(());
        }
        self.extent = (self.row.end(), self.extent.1.max(self.column.end()));
        let cells = self.extent.0.saturating_mul(self.extent.1);
        within(SHEET_CELLS, cells.saturating_add(self.earlier_cells))?;
        self.count_bytes(bytes)?;

        let rows = count(cell, "table:number-rows-spanned")?;
        let columns = count(cell, "table:number-columns-spanned")?;
        if rows > 1 || columns > 1 {
            let start = (self.row.start as u32, self.column.start as u32);
            let last = |first: u32, span: usize| first.saturating_add((span - 1) as u32);
            let end = (last(start.0, rows), last(start.1, columns));
            self.merges.entry(self.sheet.clone()).or_default().push(Dimensions { start, end });
        }
        Ok(())
    }

    fn count_bytes(&mut self, length: usize) -> Result<(), ReadError> {
        if self.is_filled {
            let copies = self.row.length * self.column.length;
            self.bytes = self.bytes.saturating_add(length.saturating_mul(copies));
        }
        within(UNPACKED_SIZE, self.bytes)
    }
}

/// An attribute that counts something, and is at least 1.
fn count(element: &BytesStart, attribute: &str) -> Result<usize, ReadError> {
    let Some(found) = element.try_get_attribute(attribute)? else { return Ok(1) };
    Ok(found.value.parse::<usize>()?.max(1))
}
