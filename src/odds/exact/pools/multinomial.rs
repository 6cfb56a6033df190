//! The multinomial distribution, for counts of several faces: C(n + k - 1, k - 1) rows for n dice
//! and k categories of face.
//!
//! Rows are generated in chunks, so a caller that reads each once need not store them all.

use super::DieSplitter;
use crate::odds::exact::prelude::*;
use crate::odds::plan::SlotRow;

/// The minimum, except for the last chunk.
const CHUNK_ROWS: usize = 1024;

pub struct Multinomial<W> {
    /// What each category of face adds to the totals.
    die: Distribution<W>,
    splitter: DieSplitter<W>,
    scale: W,
    compositions: usize,
    stack: Vec<Partial<W>>,
}

/// A partial composition: dice still to be divided between one category and those before it.
struct Partial<W> {
    category: usize,
    remaining: usize,
    totals: SlotRow,
    weight: W,
}

/// The ways to divide dice between categories, saturating.
pub fn compositions(dice: usize, categories: usize) -> usize {
    let ways = |ways, category: usize| ways * (dice + category) as f64 / category as f64;
    (1..categories).fold(1.0, ways) as usize
}

impl<W: Weight> Multinomial<W> {
    /// Whether a die has so few categories that different compositions seldom have equal totals.
    pub fn is_suitable(die: &Distribution<W>) -> bool {
        (1..=die.rows.width() + 1).contains(&die.len())
    }

    pub fn new(die: Distribution<W>, count: usize, budget: &mut Budget) -> Result<Self> {
        let compositions = compositions(count, die.len());
        let words = power_words(die.scale(), count);
        Budget::check_memory(count.saturating_mul(die.len()), 8 * words)?;
        let work = LOOKUP_COST + 3 * multiply_cost(words, die.scale().words());
        budget.spend(compositions, work)?;
        let (category, totals) = (die.len() - 1, SlotRow::from_elem(0, die.rows.width()));
        let stack = vec![Partial { category, remaining: count, totals, weight: W::ONE }];
        let (splitter, scale) =
            (DieSplitter::new(die.weights().to_vec()), die.scale().power(count));
        Ok(Self { die, splitter, scale, compositions, stack })
    }

    pub fn into_distribution(mut self, budget: &mut Budget) -> Evaluated<W> {
        let row_bytes = 8 * (self.die.rows.width() + self.scale.words()) + W::BYTES;
        Budget::check_memory(self.compositions, row_bytes)?;
        self.take_rows(usize::MAX, budget)
    }

    pub fn next_chunk(&mut self, budget: &mut Budget) -> Result<Option<Distribution<W>>> {
        (!self.stack.is_empty()).then(|| self.take_rows(CHUNK_ROWS, budget)).transpose()
    }

    fn take_rows(&mut self, min_rows: usize, budget: &mut Budget) -> Evaluated<W> {
        let (die, DieSplitter { faces, below }) = (&self.die, &self.splitter);
        let mut distribution = Distribution::with_scale(die.rows.width(), self.scale.clone());
        while distribution.len() < min_rows
            && let Some(Partial { category, remaining, totals, weight }) = self.stack.pop()
        {
            budget.progress(LOOKUP_COST * (1 + remaining))?;
            let add_dice = |category: usize, dice: usize| -> SlotRow {
                let each = totals.iter().zip(die.rows.get(category));
                each.map(|(total, added)| total + added * dice as i64).collect()
            };
            if category == 0 {
                let weight = weight.times(&faces[0].deferred_power(remaining));
                distribution.push(&add_dice(0, remaining), weight);
            } else if category == 1 {
                let totals = &mut add_dice(0, remaining)[..];
                for weight in W::binomial(&weight, remaining, [&faces[1], &faces[0]], budget)? {
                    distribution.push(totals, weight);
                    let changes = die.rows.get(0).iter().zip(die.rows.get(1));
                    for (total, (old, new)) in totals.iter_mut().zip(changes) {
                        *total = total.wrapping_sub(*old).wrapping_add(*new);
                    }
                }
            } else {
                let odds = [&faces[category], &below[category].deferred_factor()];
                let splits = W::binomial(&weight, remaining, odds, budget)?;
                self.stack.extend(splits.into_iter().enumerate().rev().map(|(dice, weight)| {
                    let (totals, remaining) = (add_dice(category, dice), remaining - dice);
                    Partial { category: category - 1, remaining, totals, weight }
                }));
            }
        }
        Ok(distribution)
    }
}
