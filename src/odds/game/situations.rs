//! Numbers a game's situations in order of discovery.
//!
//! Exploration is mostly lookups, and a game's names mostly have small ranges. So each cut has a
//! direct-address table over a box of values, which doubles as needed. A box too large gives way to
//! hashing.

use crate::odds::row_set::RowSet;

/// The most entries in the direct-address tables together. Untouched pages of them cost nothing.
const MAX_VOLUME: usize = 1 << 24;

pub struct Situations {
    tables: Vec<CutTable>,
    /// Each node's cut, and its position in that cut's table.
    places: Vec<(u32, u32)>,
    volume: usize,
    bytes: usize,
}

struct CutTable {
    rows: RowSet,
    /// The node of each row.
    nodes: Vec<u32>,
    /// Each column's least value and its number of values. `None` once rows are hashed.
    ranges: Option<Vec<(i64, u64)>>,
    /// The node at each point of the box, or 0. That is a node of no cut.
    direct: Vec<u32>,
}

impl Situations {
    /// The first `reserved` nodes, at least one, belong to a cut past the last.
    pub fn new(widths: impl Iterator<Item = usize>, reserved: usize) -> Self {
        let table = |width| {
            let (nodes, direct) = Default::default();
            CutTable { rows: RowSet::new(width), nodes, ranges: Some(vec![(0, 0); width]), direct }
        };
        let tables: Vec<_> = widths.chain([0]).map(table).collect();
        Self { places: vec![(tables.len() as u32 - 1, 0); reserved], tables, volume: 0, bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Approximate memory use.
    pub fn bytes(&self) -> usize {
        self.bytes + 4 * self.volume
    }

    /// A node's cut and its row.
    #[inline]
    pub fn get(&self, node: usize) -> (usize, &[i64]) {
        let (cut, position) = self.places[node];
        (cut as usize, self.tables[cut as usize].rows.get(position as usize))
    }

    /// The node of a situation, which is added if it is new. The row may be padded.
    #[inline(always)]
    pub fn intern(&mut self, cut: usize, row: &[i64]) -> u32 {
        let table = &self.tables[cut];
        let address = table.ranges.as_ref().and_then(|ranges| address(ranges, row));
        match address.and_then(|address| table.direct.get(address)) {
            Some(&node) if node != 0 => node,
            _ => self.find_or_insert(cut, row, address),
        }
    }

    #[inline(never)]
    fn find_or_insert(&mut self, cut: usize, row: &[i64], address: Option<usize>) -> u32 {
        let (table, node) = (&mut self.tables[cut], self.places.len() as u32);
        let (row, is_hashed) = (&row[..table.rows.width()], table.ranges.is_none());
        let position = if is_hashed { table.rows.intern_hashed(row) } else { table.rows.push(row) };
        if let Some(known) = table.nodes.get(position) {
            return *known;
        }
        table.nodes.push(node);
        self.places.push((cut as u32, position as u32));
        self.bytes += 8 * row.len() + if is_hashed { 24 } else { 12 };
        if let Some(entry) = address.and_then(|address| table.direct.get_mut(address)) {
            *entry = node;
        } else if !is_hashed {
            self.volume -= table.direct.len();
            table.grow(row, MAX_VOLUME - self.volume);
            self.volume += table.direct.len();
        }
        node
    }
}

impl CutTable {
    /// Doubles the box towards a row until it holds it.
    #[cold]
    fn grow(&mut self, row: &[i64], max_volume: usize) {
        let widen = |(&(mut low, mut count), &value): (&(i64, u64), &i64)| {
            if count == 0 {
                return Some((value, 1));
            }
            while value < low || value.abs_diff(low) >= count {
                low = if value < low { low.checked_sub_unsigned(count)? } else { low };
                count = count.checked_mul(2)?;
            }
            low.checked_add_unsigned(count).map(|_| (low, count))
        };
        let ranges: Option<Vec<_>> = self.ranges.iter().flatten().zip(row).map(widen).collect();
        let volume = ranges.iter().flatten().fold(1_u64, |volume, x| volume.saturating_mul(x.1));
        (self.ranges, self.direct) = (ranges.filter(|_| volume <= max_volume as u64), Vec::new());
        let Some(ranges) = &self.ranges else { return };
        self.direct = vec![0; volume as usize];
        for (row, node) in self.rows.iter().zip(&self.nodes) {
            self.direct[address(ranges, row).expect("the box only grows")] = *node;
        }
    }
}

/// A row's position in a box, in mixed radix.
#[inline(always)]
fn address(ranges: &[(i64, u64)], row: &[i64]) -> Option<usize> {
    let mut address = 0;
    for (&(low, count), value) in ranges.iter().zip(row) {
        let digit = value.wrapping_sub(low) as u64;
        if digit >= count {
            return None;
        }
        address = address * count + digit;
    }
    Some(address as usize)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn equal_rows_get_one_node_as_the_box_grows_and_gives_way(
            rows in prop::collection::vec(
                (0..3_usize, prop::array::uniform2(prop_oneof![
                    60 => -9..9_i64,
                    1 => any::<i64>(),
                    1 => Just(i64::MAX),
                    1 => Just(i64::MIN),
                ])),
                1..200,
            ),
        ) {
            let (mut situations, mut expected) = (Situations::new(0..3, 1), BTreeMap::new());
            for (cut, row) in rows {
                let next = expected.len() as u32 + 1;
                let node = *expected.entry((cut, row[..cut].to_vec())).or_insert(next);
                prop_assert_eq!(situations.intern(cut, &row), node);
                prop_assert_eq!(situations.get(node as usize), (cut, &row[..cut]));
            }
        }
    }
}
