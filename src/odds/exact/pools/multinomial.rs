//! The multinomial distribution, for counts of several faces: C(n + k - 1, k - 1) rows for n dice
//! and k categories of face.
//!
//! Rows are generated in chunks, so a caller that reads each once need not store them all.

use super::prefix_sums;
use crate::odds::exact::budget::{EngineResult, LOOKUP_COST, WorkBudget, multiply_cost};
use crate::odds::exact::distribution::Distribution;
use crate::odds::exact::polynomial::power_words;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::SlotRow;

/// The minimum, except for the last chunk.
const CHUNK_ROWS: usize = 1024;

pub struct Multinomial<W> {
    /// What each category of face adds to the totals.
    die: Distribution<W>,
    cumulative: Vec<W>,
    scale: W,
    compositions: usize,
    stack: Vec<PartialComposition<W>>,
}

/// Dice still to be divided between one category and those before it.
struct PartialComposition<W> {
    category: usize,
    remaining: usize,
    totals: SlotRow,
    weight: W,
}

impl<W: Weight> Multinomial<W> {
    /// Whether a die has so few categories that different compositions seldom have equal totals.
    pub fn is_suitable(die: &Distribution<W>) -> bool {
        (1..=die.rows.width() + 1).contains(&die.len())
    }

    pub fn new(die: Distribution<W>, count: usize, budget: &mut WorkBudget) -> EngineResult<Self> {
        let compositions = (1..die.len()).fold(1.0, |compositions, category| {
            compositions * (count + category) as f64 / category as f64
        });
        let words = power_words(die.scale(), count);
        WorkBudget::check_memory(count * die.len(), 8 * words)?;
        budget.spend(
            compositions as usize,
            LOOKUP_COST + 3 * multiply_cost(words, die.scale().words()),
        )?;
        let totals = SlotRow::from_elem(0, die.rows.width());
        Ok(Self {
            cumulative: prefix_sums(die.weights()),
            scale: die.scale().power(count),
            compositions: compositions as usize,
            stack: vec![PartialComposition {
                category: die.len() - 1,
                remaining: count,
                totals,
                weight: W::ONE,
            }],
            die,
        })
    }

    pub fn into_distribution(mut self) -> EngineResult<Distribution<W>> {
        WorkBudget::check_memory(
            self.compositions,
            8 * (self.die.rows.width() + self.scale.words()) + size_of::<W>(),
        )?;
        Ok(self.take_rows(usize::MAX))
    }

    pub fn next_chunk(&mut self) -> Option<Distribution<W>> {
        (!self.stack.is_empty()).then(|| self.take_rows(CHUNK_ROWS))
    }

    fn take_rows(&mut self, min_rows: usize) -> Distribution<W> {
        let (die, weights) = (&self.die, self.die.weights());
        let mut distribution = Distribution::with_scale(die.rows.width(), self.scale.clone());
        let add_dice = |totals: &[i64], category: usize, dice: usize| -> SlotRow {
            let each = totals.iter().zip(die.rows.get(category));
            each.map(|(total, added)| total + added * dice as i64).collect()
        };
        while distribution.len() < min_rows
            && let Some(PartialComposition {
                category: kind,
                remaining: left,
                totals,
                weight: tally,
            }) = self.stack.pop()
        {
            if kind == 0 {
                distribution.push(
                    &add_dice(&totals, 0, left),
                    tally.times(&weights[0].deferred_power(left)),
                );
            } else if kind == 1 {
                let totals = &mut add_dice(&totals, 0, left)[..];
                for weight in W::binomial(&tally, left, &weights[1], &weights[0]) {
                    distribution.push(totals, weight);
                    let changes = die.rows.get(0).iter().zip(die.rows.get(1));
                    for (total, (old, new)) in totals.iter_mut().zip(changes) {
                        *total = total.wrapping_sub(*old).wrapping_add(*new);
                    }
                }
            } else {
                let splits = W::binomial(
                    &tally,
                    left,
                    &weights[kind],
                    self.cumulative[kind].deferred_factor(),
                );
                self.stack.extend(splits.into_iter().enumerate().rev().map(|(dice, weight)| {
                    PartialComposition {
                        category: kind - 1,
                        remaining: left - dice,
                        totals: add_dice(&totals, kind, dice),
                        weight,
                    }
                }));
            }
        }
        distribution
    }
}
