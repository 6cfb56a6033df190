//! Merges a house rule's rows into the table that they amend, so that a player reads one table.
//!
//! Invariant: first-match lookup in the result equals lookup in the amendment, then the original.

use super::keys::{TableKey, may_overlap};
use super::tables::LookupTable;
use super::{ChangeMark, SheetRow};

/// Each insertion scans the table, so a huge amendment stays a separate table.
const MAX_ROW_PAIRS: usize = 1_000_000;

impl LookupTable {
    /// `None` if the amendment does not fit this table's rows and columns.
    pub fn merge_amendment(&self, amendment: &Self) -> Option<Self> {
        let pairs = amendment.rows.len() * (self.rows.len() + amendment.rows.len());
        if self.column_variable != amendment.column_variable || pairs > MAX_ROW_PAIRS {
            return None;
        }
        let mut table = self.clone();
        for heading in amendment.headings.iter().filter(|&x| !self.headings.contains(x)) {
            table.headings.push(heading.clone());
            table.rows.iter_mut().for_each(|(keys, _)| keys.push(TableKey::anything()));
        }
        let own = |heading| amendment.headings.iter().position(|existing| existing == heading);
        let key_indices: Vec<_> = table.headings.iter().map(own).collect::<Option<_>>()?;
        let columns = amendment.columns.iter().map(|column| self.find_column(column));
        let columns: Vec<_> = columns.collect::<Option<_>>()?;
        for (keys, row) in amendment.rows.iter().rev() {
            let keys = key_indices.iter().map(|&at| keys[at].clone()).collect();
            table.upsert_row(keys, row, &columns)?;
        }
        Some(table)
    }

    /// The column that matches exactly these values, and overlaps no earlier column.
    fn find_column(&self, wanted: &TableKey) -> Option<usize> {
        let position = self.columns.iter().position(|column| column.may_overlap(wanted))?;
        let found = &self.columns[position];
        (found.covers(wanted) && wanted.covers(found)).then_some(position)
    }

    /// Overwrites the row with identical keys, or else inserts one above all that it overlaps.
    fn upsert_row(&mut self, keys: Vec<TableKey>, new: &SheetRow, columns: &[usize]) -> Option<()> {
        let covers = |a: &[TableKey], b: &[TableKey]| a.iter().zip(b).all(|(a, b)| a.covers(b));
        let first = self.rows.iter().position(|(existing, _)| may_overlap(existing, &keys));
        let source = first.filter(|&first| covers(&self.rows[first].0, &keys));
        let position = first.unwrap_or(self.rows.len());
        if source.is_none_or(|source| !covers(&keys, &self.rows[source].0)) {
            let cells = match source {
                Some(source) => self.rows[source].1.cells.clone(),
                None if (0..self.columns.len()).all(|x| columns.contains(&x)) => new.cells.clone(),
                None => return None,
            };
            self.rows.insert(position, (keys, SheetRow { cells, ..SheetRow::default() }));
        }
        let row = &mut self.rows[position].1;
        for (&column, cell) in columns.iter().zip(&new.cells).rev() {
            let old = std::mem::replace(&mut row.cells[column], cell.clone());
            if source.is_some() && old.text != cell.text {
                row.cells[column].mark = ChangeMark::Changed(old.text);
            }
        }
        row.notes.extend(&new.notes);
        if !new.doc.is_empty() {
            row.doc.clone_from(&new.doc);
        }
        Some(())
    }
}
