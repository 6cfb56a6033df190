//! Additive statistics (counts and sums), as a convolution power of one die's contributions.
//!
//! Uses a multinomial for few distinct faces; else a dense polynomial power, with several totals
//! packed by Kronecker substitution; else one sparse convolution per die.

use dashu_base::Gcd;

use super::Multinomial;
use crate::odds::exact::prelude::*;
use crate::odds::plan::SlotRow;

const MAX_DENSE_CELLS: usize = 1 << 24;

impl<W: Weight> Engine<'_, W> {
    /// The totals of `count` dice, each of which adds one of `die`'s rows.
    pub(super) fn totals(&mut self, die: &Distribution<W>, count: usize) -> Evaluated<W> {
        let (width, zeros) = (die.rows.width(), SlotRow::from_elem(0, die.rows.width()));
        check_overflow(die, count)?;
        let mut faces = Distribution::new(width);
        for (row, mass) in die.iter() {
            self.budget.progress(LOOKUP_COST + mass.words())?;
            faces.push(row, mass.clone());
        }
        if count == 0 {
            return Ok(Distribution::point_mass(&zeros));
        } else if count == 1 {
            return Ok(faces);
        } else if Multinomial::is_suitable(die) {
            let multinomial = Multinomial::new(die.clone(), count, &mut self.budget)?;
            return multinomial.into_distribution(&mut self.budget);
        } else if let Some(radix) = MixedRadix::new(die, count) {
            return radix.power(die, &mut self.budget);
        }
        // Each die adds at least one total for each of its faces but the first.
        let states = (count.saturating_mul(count - 1) / 2).saturating_mul(die.len() - 1);
        self.budget.foresee(states.saturating_mul(die.len()), 3 * LOOKUP_COST)?;
        let mut totals = Distribution::point_mass(&zeros);
        for left in (0..count).rev() {
            let start = self.budget.spent();
            totals = self.product(&totals, &faces, width, add_rows)?;
            self.budget.extrapolate(start, left)?;
        }
        Ok(totals)
    }

    /// The distribution of `combine` over two independent rolls, of which `first` aborts first.
    pub(super) fn product(
        &mut self,
        first: &Distribution<W>,
        second: &Distribution<W>,
        width: usize,
        combine: impl Fn(&[i64], &[i64]) -> Result<SlotRow>,
    ) -> Evaluated<W> {
        self.budget.foresee(first.len().saturating_mul(second.len()), 3 * LOOKUP_COST)?;
        let scale = first.scale().times(second.scale());
        let mut product = Distribution::with_scale(width, scale.clone());
        first.propagate_aborts(&mut product, &W::ONE, &W::ONE);
        if first.len() > 0 {
            second.propagate_aborts(&mut product, &first.total(), first.scale());
        }
        for (accumulator, mass) in first.iter() {
            let work = 3 * LOOKUP_COST + multiply_cost(mass.words(), second.scale().words());
            self.charge(second.len(), work, product.bytes())?;
            for (row, weight) in second.iter() {
                self.budget.progress(work)?;
                let row = combine(accumulator, row)?;
                product.add(&row, Mass(mass, weight, &scale));
            }
        }
        Ok(product)
    }
}

/// Totals that could overflow are left to the sampler, which reports whether they do.
pub fn check_overflow<W: Weight>(die: &Distribution<W>, count: usize) -> Result {
    let fits = die.rows.iter().flatten().all(|added| added.checked_mul(count as i64).is_some());
    if fits { Ok(()) } else { Err(EngineError::OverBudget) }
}

pub fn add_rows(sums: &[i64], more: &[i64]) -> Result<SlotRow> {
    sums.iter().zip(more).map(|(x, y)| x.checked_add(*y).ok_or(EngineError::OverBudget)).collect()
}

/// A mixed-radix encoding of rows of totals, in which adding rows is adding their indexes.
struct MixedRadix {
    columns: Vec<RadixDigit>,
    /// The number of dice.
    count: usize,
}

struct RadixDigit {
    lowest: i64,
    /// The greatest common divisor of the differences between its entries.
    stride: u64,
    /// How many totals it can have.
    size: usize,
}

impl MixedRadix {
    fn new<W: Weight>(die: &Distribution<W>, count: usize) -> Option<Self> {
        let mut cells = 1_usize;
        let column = |column: usize| {
            let entries = || die.rows.iter().map(move |row| row[column]);
            let lowest = entries().min()?;
            let gaps = || entries().map(|entry| entry.abs_diff(lowest)).filter(|gap| *gap > 0);
            let stride = gaps().reduce(Gcd::gcd).unwrap_or(1);
            let steps = usize::try_from(gaps().max().unwrap_or(0) / stride).ok()?;
            let size = steps.checked_mul(count)?.checked_add(1)?;
            cells = cells.checked_mul(size).filter(|cells| *cells <= MAX_DENSE_CELLS)?;
            Some(RadixDigit { lowest, stride, size })
        };
        let columns = (0..die.rows.width()).map(column).collect::<Option<_>>()?;
        Some(Self { columns, count })
    }

    fn power<W: Weight>(&self, die: &Distribution<W>, budget: &mut Budget) -> Evaluated<W> {
        let count = self.count;
        let indexes: Vec<_> = die.rows.iter().map(|row| self.encode(row)).collect();
        let first = indexes.iter().copied().min().unwrap_or_default();
        let offsets: Vec<_> = indexes.iter().map(|index| index - first).collect();
        let mut base = vec![W::ZERO; offsets.iter().max().map_or(1, |last| last + 1)];
        offsets.iter().zip(die.weights()).for_each(|(offset, mass)| base[*offset] = mass.clone());
        let weights = W::convolution_power(&base, count, budget)?;

        // An underflowed weight looks impossible, so the support is computed separately.
        let has_gaps = offsets.len() < base.len();
        let underflows = die.weights().iter().any(|x| x.to_float(&W::ONE).power(count) < 1e-300);
        let reached = (has_gaps && underflows).then(|| reachable_sums(&offsets, count, budget));
        let reached = reached.transpose()?;
        let mut distribution = Distribution::new(self.columns.len());
        for (offset, mass) in weights.into_iter().enumerate() {
            budget.progress(LOOKUP_COST)?;
            if reached.as_ref().map_or(!has_gaps || mass != W::ZERO, |reached| reached[offset]) {
                distribution.push(&self.decode(first * count + offset), mass);
            }
        }
        Ok(distribution)
    }

    fn encode(&self, row: &[i64]) -> usize {
        self.columns.iter().zip(row).fold(0, |index, (column, entry)| {
            index * column.size + (entry.abs_diff(column.lowest) / column.stride) as usize
        })
    }

    fn decode(&self, mut index: usize) -> SlotRow {
        let mut totals = SlotRow::from_elem(0, self.columns.len());
        for (total, column) in totals.iter_mut().zip(&self.columns).rev() {
            *total = (column.lowest * self.count as i64)
                .wrapping_add_unsigned((index % column.size) as u64 * column.stride);
            index /= column.size;
        }
        totals
    }
}

/// Which numbers are a sum of `count` offsets. One offset is 0, so fewer dice will also do.
fn reachable_sums(offsets: &[usize], count: usize, budget: &mut Budget) -> Result<Vec<bool>> {
    let length = count * offsets.iter().max().unwrap_or(&0) + 1;
    budget.spend(length, offsets.len())?;
    let mut fewest_dice = vec![0; length];
    for sum in 1..length {
        budget.progress(offsets.len())?;
        let last_dice = offsets.iter().filter(|offset| (1..=sum).contains(offset));
        fewest_dice[sum] =
            last_dice.map(|offset| fewest_dice[sum - offset] + 1).min().unwrap_or(count + 1);
    }
    Ok(fewest_dice.into_iter().map(|dice| dice <= count).collect())
}
