//! Reads one sheet of an `.xlsx` or `.ods` workbook as the text of a CSV file.
//!
//! The text keeps the sheet's rows and columns, so everything later treats it like an export.
//!
//! Invariant: a size is checked against its limit before memory of that size is allocated.

mod grid;
mod ods;
mod values;

use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Ods, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::file_kind::ForeignKind;
use super::limits::{Limit, SHEET_SIZE, UNPACKED_SIZE};
use super::{Decoded, Diagnostic};
use grid::Grid;
pub use values::UNCALCULATED;

type Bytes<'a> = Cursor<&'a [u8]>;

pub struct Workbook<'a> {
    name: &'a str,
    format: Format<'a>,
}

enum Format<'a> {
    Xlsx(Box<Xlsx<Bytes<'a>>>),
    Ods(Box<Ods<Bytes<'a>>>, ods::MergesBySheet),
}

enum ReadError {
    Damaged,
    Foreign(ForeignKind),
    TooLarge(Limit),
}

impl<E: std::error::Error> From<E> for ReadError {
    fn from(_: E) -> Self {
        Self::Damaged
    }
}

impl<'a> Workbook<'a> {
    /// `None` if the file is no zip archive.
    pub fn open(name: &'a str, bytes: &'a [u8]) -> Result<Option<Self>, Diagnostic> {
        if !bytes.starts_with(b"PK\x03\x04") && !bytes.starts_with(b"PK\x05\x06") {
            return Ok(None);
        }
        let format = Format::open(bytes).map_err(|error| error.diagnostic(name))?;
        Ok(Some(Self { name, format }))
    }

    /// The sheets that hold cells, in order, except that hidden ones come last.
    pub fn sheet_names(&self) -> Vec<String> {
        let sheets = match &self.format {
            Format::Xlsx(book) => book.sheets_metadata(),
            Format::Ods(book, _) => book.sheets_metadata(),
        };
        let mut sheets: Vec<&Sheet> =
            sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).collect();
        sheets.sort_by_cached_key(|sheet| sheet.visible != SheetVisible::Visible);
        sheets.into_iter().map(|sheet| sheet.name.clone()).collect()
    }

    pub fn read(mut self, sheet: &str) -> Result<Decoded, Diagnostic> {
        let text = self.format.read(sheet).map_err(|error| error.diagnostic(self.name))?;
        Ok(Decoded::of_sheet(self.name, sheet, &text))
    }
}

impl<'a> Format<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        within(SHEET_SIZE, bytes.len())?;
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let is_ods = ods::is_spreadsheet(&mut archive);
        let has_entry = |name: &str| archive.index_for_name(name).is_some();
        let is_xlsx = has_entry("xl/workbook.xml") || has_entry("xl\\workbook.xml");
        if !is_ods && !is_xlsx {
            return Err(ReadError::Foreign(ForeignKind::of_archive(has_entry)));
        }
        check_unpacked_size(&mut archive)?;
        if is_xlsx {
            return Ok(Self::Xlsx(Box::new(Xlsx::new(Cursor::new(bytes))?)));
        }
        let merges = ods::survey(archive.by_name("content.xml")?)?;
        Ok(Self::Ods(Box::new(Ods::new(Cursor::new(bytes))?), merges))
    }

    fn read(&mut self, sheet: &str) -> Result<String, ReadError> {
        let mut grid = Grid::default();
        let merges = match self {
            Self::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(sheet)?;
                while let Some(cell) = cells.next_cell_with_formula_metadata()? {
                    grid.insert(cell.pos, &cell.value, cell.formula.is_some())?;
                }
                drop(cells);
                book.merge_cells_by_sheet_name(sheet)?
            }
            Self::Ods(book, merges) => {
                let (cells, formulas) =
                    (book.worksheet_range(sheet)?, book.worksheet_formula(sheet)?);
                let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
                    let (top, left) = start.unwrap_or_default();
                    (top + row as u32, left + column as u32)
                };
                for (row, column, value) in cells.used_cells() {
                    grid.insert(place(cells.start(), row, column), &values::borrow(value), false)?;
                }
                for (row, column, _) in formulas.used_cells() {
                    let position = place(formulas.start(), row, column);
                    if cells.get_value(position).is_none_or(|x| *x == Data::Empty) {
                        grid.insert(position, &DataRef::Empty, true)?;
                    }
                }
                merges.remove(sheet).unwrap_or_default()
            }
        };
        grid.into_csv(&merges)
    }
}

/// Inflates each entry and discards it, since the sizes that an archive declares may be false.
fn check_unpacked_size(archive: &mut ZipArchive<Bytes>) -> Result<(), ReadError> {
    let mut total = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        // calamine streams the sheets, but keeps these in memory.
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        let is_kept = name.ends_with("sharedstrings.xml") || name.ends_with("styles.xml");
        let room = if is_kept { SHEET_SIZE.max } else { UNPACKED_SIZE.max - total };
        let size = io::copy(&mut entry.take(room as u64 + 1), &mut io::sink())? as usize;
        total += size;
        within(if is_kept { SHEET_SIZE } else { UNPACKED_SIZE }, size)?;
        within(UNPACKED_SIZE, total)?;
    }
    Ok(())
}

fn within(limit: Limit, amount: usize) -> Result<(), ReadError> {
    if amount <= limit.max { Ok(()) } else { Err(ReadError::TooLarge(limit)) }
}

impl ReadError {
    fn diagnostic(self, name: &str) -> Diagnostic {
        match self {
            Self::Damaged => {
                let message = format!("cannot read `{name}`: it is damaged, or has a password");
                Diagnostic::error("not-a-spreadsheet", message).help(
                    "Open it in your spreadsheet program, and save it again with no password.",
                )
            }
            Self::Foreign(kind) => kind.error(name),
            Self::TooLarge(limit) => limit
                .exceeded()
                .note("A workbook is measured unpacked, as far as its furthest cells.")
                .help(format!("Copy the rows that you need from `{name}` to a new workbook.")),
        }
    }
}
