//! A sheet's filled cells, held sparsely, and their text as CSV.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat_n;
use std::ops::Range;

use calamine::{DataRef, Dimensions};

use super::{ReadError, values, within};
use crate::source::limits::FILE_SIZE;

/// A row and a column, from 0.
type Position = (u32, u32);

#[derive(Default)]
pub struct Grid {
    cells: Vec<Cell>,
    /// The texts of the cells, end to end.
    texts: String,
    /// A lower bound on the size of the CSV.
    size: usize,
    /// Whether a text such as `1,5` may suggest that a point separates thousands.
    has_decimal_comma: bool,
}

#[derive(Clone)]
struct Cell {
    position: Position,
    text: Range<u32>,
    is_number: bool,
}

impl Grid {
    pub fn insert(
        &mut self,
        position: Position,
        value: &DataRef,
        is_formula: bool,
    ) -> Result<(), ReadError> {
        let text = values::spell(value, is_formula);
        if text.is_empty() {
            return Ok(());
        }
        self.count(text.len())?;
        self.has_decimal_comma |=
            text.as_bytes().array_windows().any(|[mark, x]| *mark == b',' && x.is_ascii_digit());
        let start = self.texts.len() as u32;
        self.texts += &text;
        let (text, is_number) =
            (start..self.texts.len() as u32, matches!(value, DataRef::Float(_)));
        self.cells.push(Cell { position, text, is_number });
        Ok(())
    }

    pub fn into_csv(mut self, merges: &[Dimensions]) -> Result<String, ReadError> {
        self.cells.sort_by_key(|cell| cell.position);
        self.fill_merged(merges)?;
        // The sort is stable, so a merged value goes before any that it hides.
        self.cells.sort_by_key(|cell| cell.position);
        self.cells.dedup_by_key(|cell| cell.position);

        let (mut csv, mut last) = (String::new(), (0, 0));
        for cell in &self.cells {
            let (row, column) = cell.position;
            let line_ends = (row - last.0) as usize;
            let commas = (column - if line_ends == 0 { last.1 } else { 0 }) as usize;
            within(
                FILE_SIZE,
                (csv.len() + cell.text.len()).saturating_add(line_ends).saturating_add(commas),
            )?;
            csv.extend(repeat_n('\n', line_ends).chain(repeat_n(',', commas)));
            let text = &self.texts[cell.text.start as usize..cell.text.end as usize];
            if text.contains(|x: char| x.is_control() || ",\"\u{2028}\u{2029}".contains(x)) {
                csv.extend(["\"", &text.replace('"', "\"\""), "\""]);
            } else {
                csv += text;
            }
            // `1.1250` cannot be taken for thousands, as `1.125` can.
            let has_three_places = text.split_once('.').is_some_and(|(_, x)| x.len() == 3);
            csv.extend(
                (cell.is_number && self.has_decimal_comma && has_three_places).then_some('0'),
            );
            last = cell.position;
        }
        Ok(csv + "\n")
    }

    /// Repeats each merged cell in the rows and columns that it covers. Those with no cell of their
    /// own are only layout, and so is a title or subheading that has its row to itself.
    fn fill_merged(&mut self, merges: &[Dimensions]) -> Result<(), ReadError> {
        if merges.is_empty() {
            return Ok(());
        }
        let (mut rows, mut columns) = (BTreeMap::<u32, usize>::new(), BTreeSet::new());
        for &Cell { position: (row, column), .. } in &self.cells {
            *rows.entry(row).or_default() += 1;
            columns.insert(column);
        }
        let mut copies = Vec::new();
        for &Dimensions { start, end } in merges {
            let found = self.cells.binary_search_by_key(&start, |cell| cell.position);
            let Some(anchor) = found.ok().map(|at| self.cells[at].clone()) else { continue };
            if end.0 < start.0 || end.1 < start.1 || end.1 > start.1 && rows[&start.0] == 1 {
                continue;
            }
            for (&row, _) in rows.range(start.0..=end.0) {
                for &column in columns.range(start.1..=end.1) {
                    self.count(anchor.text.len())?;
                    copies.push(Cell { position: (row, column), ..anchor.clone() });
                }
            }
        }
        self.cells.splice(..0, copies);
        Ok(())
    }

    /// Counts a cell and its separator.
    fn count(&mut self, length: usize) -> Result<(), ReadError> {
        self.size += length + 1;
        within(FILE_SIZE, self.size)
    }
}
