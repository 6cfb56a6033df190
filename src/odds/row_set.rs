//! An insertion-ordered hash set of fixed-width integer rows.
//!
//! Insertion order, unlike hash order, makes float sums reproducible.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Up to this many rows, a linear scan is faster than building an index.
const LINEAR_SCAN_MAX: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct RowSet {
    width: usize,
    len: usize,
    cells: Vec<i64>,
    /// Covers a prefix of the rows, and is extended lazily.
    index: HashTable<u32>,
}

impl RowSet {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> &[i64] {
        &self.cells[position * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[i64]> {
        (0..self.len).map(|position| self.get(position))
    }

    /// Appends a row without deduplicating it.
    #[inline(always)]
    pub fn push(&mut self, row: &[i64]) -> usize {
        self.cells.extend(row.iter().copied());
        self.len += 1;
        self.len - 1
    }

    /// The position of a row, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, row: &[i64]) -> usize {
        if self.len <= LINEAR_SCAN_MAX {
            let found = (0..self.len).find(|&position| rows_equal(self.get(position), row));
            return found.unwrap_or_else(|| self.push(row));
        }
        self.intern_hashed(row)
    }

    /// As [`Self::intern`], but always through the index, for hot lookups.
    #[inline(always)]
    pub fn intern_hashed(&mut self, row: &[i64]) -> usize {
        match self.index.find(hash(row), |position| rows_equal(self.get(*position as usize), row)) {
            Some(position) => *position as usize,
            None => self.find_or_insert(row),
        }
    }

    #[inline(never)]
    fn find_or_insert(&mut self, row: &[i64]) -> usize {
        if self.index.len() < self.len {
            self.update_index();
        }
        let (cells, width) = (&self.cells, self.width);
        let at = |position: &u32| &cells[*position as usize * width..][..width];
        match self.index.entry(hash(row), |x| rows_equal(at(x), row), |x| hash(at(x))) {
            Entry::Occupied(found) => *found.get() as usize,
            Entry::Vacant(vacant) => {
                vacant.insert(self.len as u32);
                self.push(row)
            }
        }
    }

    #[cold]
    fn update_index(&mut self) {
        let mut index = std::mem::take(&mut self.index);
        let hash_of = |position: &u32| hash(self.get(*position as usize));
        index.reserve(2 * self.len, hash_of);
        for position in index.len() as u32..self.len as u32 {
            index.insert_unique(hash_of(&position), position, hash_of);
        }
        self.index = index;
    }

    /// For a set that is read-only from now on.
    pub fn drop_index(&mut self) {
        self.index = HashTable::new();
    }

    pub fn bytes(&self) -> usize {
        8 * self.cells.len() + 5 * self.index.capacity()
    }
}

/// Rows are short, so a plain loop beats a call to compare memory.
#[inline(always)]
fn rows_equal(first: &[i64], second: &[i64]) -> bool {
    first.iter().zip(second).all(|(x, y)| x == y)
}

#[inline(always)]
fn hash(row: &[i64]) -> u64 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = row
        .iter()
        .fold(0_u64, |hash, &cell| (hash.rotate_left(26) ^ cell as u64).wrapping_mul(MULTIPLIER));
    mixed ^ (mixed >> 32)
}
