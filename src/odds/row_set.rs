//! An insertion-ordered hash set of fixed-width integer rows.
//!
//! Insertion order, unlike hash order, makes float sums reproducible.

use std::hash::Hasher;
use std::mem::replace;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// Up to this many rows, a linear scan is faster than building an index.
const LINEAR_SCAN_MAX: usize = 8;

/// The most rows that are rehashed in one piece.
const MAX_REHASH: usize = 1 << 16;
/// How many rows move out of an outgrown index at each lookup that misses the new one.
const REHASH_STEP: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct RowSet {
    width: usize,
    len: usize,
    cells: Vec<i64>,
    /// How many rows are in `index` or `outgrown`. The rest are added lazily.
    indexed: usize,
    index: HashTable<u32>,
    /// An outgrown index, and how many of its rows have yet to move. Rehashing millions of rows in
    /// one piece would delay cancellation.
    outgrown: Option<Box<(HashTable<u32>, usize)>>,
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
        self.find(&self.index, row).unwrap_or_else(|| self.find_or_insert(row))
    }

    #[inline(always)]
    fn find(&self, index: &HashTable<u32>, row: &[i64]) -> Option<usize> {
        index.find(hash(row), |x| rows_equal(self.get(*x as usize), row)).map(|x| *x as usize)
    }

    #[inline(never)]
    fn find_or_insert(&mut self, row: &[i64]) -> usize {
        let mut found = None;
        if self.indexed < self.len {
            let (cells, width) = (&self.cells, self.width);
            self.index.reserve(2 * self.len, |x| hash(&cells[*x as usize * width..][..width]));
            self.add_to_index(self.indexed..self.len);
            found = self.find(&self.index, row);
        } else if self.len == self.index.capacity() && self.len > MAX_REHASH {
            let outgrown = replace(&mut self.index, HashTable::with_capacity(self.len + 1));
            self.outgrown = Some(Box::new((outgrown, self.len)));
        }
        if let Some(mut outgrown) = self.outgrown.take() {
            found = found.or(self.find(&outgrown.0, row));
            let unmoved = outgrown.1.saturating_sub(REHASH_STEP);
            self.add_to_index(unmoved..replace(&mut outgrown.1, unmoved));
            self.outgrown = (unmoved > 0).then_some(outgrown);
        }
        let position = found.unwrap_or_else(|| self.push(row));
        if found.is_none() {
            self.add_to_index(position..self.len);
        }
        self.indexed = self.len;
        position
    }

    #[inline(always)]
    fn add_to_index(&mut self, positions: Range<usize>) {
        let hash_of = |x: &u32| hash(&self.cells[*x as usize * self.width..][..self.width]);
        for position in positions.start as u32..positions.end as u32 {
            self.index.insert_unique(hash_of(&position), position, hash_of);
        }
    }

    /// For a set that is read-only from now on.
    pub fn drop_index(&mut self) {
        (self.indexed, self.index, self.outgrown) = Default::default();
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
    let mut hasher = FxHasher::default();
    row.iter().for_each(|cell| hasher.write_i64(*cell));
    hasher.finish()
}
