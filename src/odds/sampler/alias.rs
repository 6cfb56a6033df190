//! Walker's alias method: samples one of n rows in O(1) from one random number, after O(n) setup.

/// Equally likely columns, each of which gives its own row or its alias.
pub struct AliasTable {
    /// The rows one after another.
    cells: Vec<i64>,
    width: usize,
    columns: Vec<Column>,
}

struct Column {
    /// The first row is taken below this, and else the second.
    threshold: u64,
    rows: [u32; 2],
    /// The first cell of each row, which is usually the only one.
    heads: [i64; 2],
}

impl AliasTable {
    pub fn new(cells: Vec<i64>, probabilities: &[f64]) -> Self {
        let (count, total) = (probabilities.len(), probabilities.iter().sum::<f64>());
        let mut scaled: Vec<_> = probabilities.iter().map(|p| p / total * count as f64).collect();
        let width = cells.len() / count;
        let head = |row: u32| cells.get(row as usize * width).copied().unwrap_or_default();
        let column = |threshold, rows: [u32; 2]| Column { threshold, rows, heads: rows.map(head) };
        let mut columns: Vec<_> = (0..count as u32).map(|row| column(u64::MAX, [row; 2])).collect();
        let (mut small, mut large): (Vec<_>, Vec<_>) =
            (0..count).partition(|&row| scaled[row] < 1.0);
        while let (Some(row), Some(&donor)) = (small.pop(), large.last()) {
            let threshold = (scaled[row] * u64::MAX as f64) as u64;
            columns[row] = column(threshold, [row as u32, donor as u32]);
            scaled[donor] -= 1.0 - scaled[row];
            if scaled[donor] < 1.0 {
                small.extend(large.pop());
            }
        }
        Self { columns, cells, width }
    }

    #[inline(always)]
    pub fn sample(&self, random: u64) -> &[i64] {
        let (column, side) = self.column(random);
        &self.cells[column.rows[side] as usize * self.width..][..self.width]
    }

    /// The first cell of the row that [`Self::sample`] returns.
    #[inline(always)]
    pub fn sample_first(&self, random: u64) -> i64 {
        let (column, side) = self.column(random);
        column.heads[side]
    }

    #[inline(always)]
    fn column(&self, random: u64) -> (&Column, usize) {
        // The product's high half selects a column, and its low half is a fresh uniform number.
        let product = u128::from(random) * self.columns.len() as u128;
        let column = &self.columns[(product >> 64) as usize];
        (column, usize::from(product as u64 >= column.threshold))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.columns[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evenly_spaced_numbers_pick_rows_in_proportion() {
        let table = AliasTable::new(vec![0, 1, 2, 3], &[0.5, 0.125, 0.0625, 0.3125]);
        let mut counts = [0; 4];
        for step in 0..1024_u64 {
            counts[table.sample(step << 54 | 1 << 53)[0] as usize] += 1;
        }
        assert_eq!(counts, [512, 128, 64, 320]);
    }
}
