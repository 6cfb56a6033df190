//! Estimates a table's printed width, since a page with no script cannot measure it.

use std::ops::Range;

use crate::report::text::display_width;
use crate::sheet::{SheetCell, SheetTable};

/// In characters: the widths of a printed column, of the page, and of a cell's padding.
const COLUMN_WIDTH: usize = 59;
const PAGE_WIDTH: usize = 120;
const PADDING: usize = 2;
/// A numeric column whose cells are all this short is centred, and never wraps.
pub const SHORT_CELL_WIDTH: usize = 10;

/// Whether it needs more than one of the page's two columns.
pub fn is_wide(table: &SheetTable) -> bool {
    min_widths(table).iter().sum::<usize>() > COLUMN_WIDTH
}

/// Each column's minimum width, if a cell's text may wrap to a few lines.
fn min_widths(table: &SheetTable) -> Vec<usize> {
    const MAX_LINES: usize = 3;
    let min_width = |cell: &SheetCell| match display_width(&cell.text) {
        full_width if full_width <= SHORT_CELL_WIDTH => full_width,
        full_width => cell
            .text
            .split(' ')
            .map(display_width)
            .fold(full_width.min(COLUMN_WIDTH) / MAX_LINES, usize::max),
    };
    let column = |index| {
        let cells = table.rows.iter().map(|row| &row.cells).chain([&table.header]);
        cells.map(|cells: &Vec<SheetCell>| min_width(&cells[index]) + PADDING).max().unwrap_or(0)
    };
    (0..table.header.len()).map(column).collect()
}

/// Greedily splits the non-key columns into groups that each fit the page beside the key columns.
pub fn split_columns(table: &SheetTable) -> Vec<Range<usize>> {
    let widths = min_widths(table);
    let key_width: usize = widths[..table.key_count].iter().sum();
    let (mut groups, mut start, mut used) = (Vec::new(), table.key_count, key_width);
    for (column, width) in widths.iter().enumerate().skip(table.key_count) {
        if used + width > PAGE_WIDTH && column > start {
            groups.push(start..column);
            (start, used) = (column, key_width);
        }
        used += width;
    }
    groups.push(start..widths.len());
    groups
}
