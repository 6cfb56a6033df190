//! Drawing without replacement: the multivariate hypergeometric distribution.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::Pool;
use super::makeup::{FaceSet, Makeup};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, Repr};
use crate::program::Value;

impl<W: Weight> Engine<'_, W> {
    pub(super) fn draw(&mut self, pool: &Pool, deck: &[Value]) -> Evaluated<W> {
        self.budget.spend(deck.len(), 8 * LOOKUP_COST)?;
        let mut copies = BTreeMap::new();
        deck.iter().for_each(|card| *copies.entry(card).or_insert(0) += 1);
        let mut encode = |card| self.machine.interner.encode(pool.repr, card);
        let cards: Vec<_> = copies.iter().map(|(card, copies)| (encode(card), *copies)).collect();
        match pool.statistics.first().map(|statistic| statistic.aggregate) {
            None => Ok(Distribution::point_mass(&[])),
            Some(Aggregate::Card) => {
                let mut distribution = Distribution::new(1);
                for (card, copies) in cards {
                    let (mass, scale) = W::ratio(copies, deck.len());
                    distribution.add(&[card], Mass(&W::ONE, &mass, &scale));
                }
                Ok(distribution)
            }
            Some(Aggregate::AsDrawn) => {
                self.draw_in_turn(&copies, pool.count, |x| Value::List(x.into()))
            }
            // Interned cards are not numbered in their order, so they cannot be dealt by face.
            Some(Aggregate::Sorted) if pool.repr == Repr::Interned => {
                self.draw_in_turn(&copies, pool.count, Value::pool)
            }
            Some(_) => {
                let counts = Distribution::point_mass(&[pool.count as i64]);
                self.by_face(&Makeup { kinds: vec![FaceSet::Cards(cards)], counts }, pool)
            }
        }
    }

    fn draw_in_turn(
        &mut self,
        deck: &BTreeMap<&Value, usize>,
        count: usize,
        arrange: fn(Vec<Value>) -> Value,
    ) -> Evaluated<W> {
        let size: usize = deck.values().sum();
        let interner = &mut self.machine.interner;
        let empty = interner.encode(Repr::Interned, &Value::pool(Vec::new()));
        let mut hands = Distribution::<W>::point_mass(&[empty]);
        for drawn in 0..count {
            self.budget
                .foresee(hands.len().saturating_mul(deck.len()), (drawn + 16) * LOOKUP_COST)?;
            let mut longer = Distribution::new(1);
            for (hand, mass) in hands.iter() {
                self.budget.spend(deck.len(), (drawn + 16) * LOOKUP_COST)?;
                Budget::check_memory(longer.bytes() + interner.bytes(), 1)?;
                let hand = interner.decode(Repr::Interned, hand[0]);
                for (&card, copies) in deck {
                    self.budget.progress((drawn + 16) * LOOKUP_COST)?;
                    let left = copies - hand.items().iter().filter(|held| *held == card).count();
                    if left > 0 {
                        let cards = arrange(hand.items().iter().chain([card]).cloned().collect());
                        let (weight, scale) = W::ratio(left, size - drawn);
                        let row = [interner.encode(Repr::Interned, &cards)];
                        longer.add(&row, Mass(mass, &weight, &scale.times(hands.scale())));
                    }
                }
            }
            hands = longer;
        }
        Ok(hands)
    }
}

/// The least possible number of the last card among `drawn`, and the weights from that number up.
pub fn hypergeometric<W: Weight>(
    cards: &[(i64, usize)],
    drawn: usize,
    budget: &mut Budget,
) -> Result<(usize, Weights<W>)> {
    let total: usize = cards.iter().map(|(_, copies)| copies).sum();
    let copies = cards.last().map_or(0, |(_, copies)| *copies);
    let (others, hands) = (total - copies, choose(total, drawn, budget)?);
    let fewest = drawn.saturating_sub(others);
    let mut ways = choose(copies, fewest, budget)? * choose(others, drawn - fewest, budget)?;
    let mut weights = Weights::new(Vec::new(), W::ONE);
    for taken in fewest..=copies.min(drawn) {
        budget.progress(8 * multiply_cost(hands.words(), 1))?;
        let (mass, scale) = W::ratio(ways.clone(), hands.clone());
        weights.add(taken - fewest, Mass(&W::ONE, &mass, &scale));
        ways = ways * ((copies - taken) * (drawn - taken))
            / ((taken + 1) * (others + taken + 1 - drawn));
    }
    Ok((fewest, weights))
}

/// The binomial coefficient.
fn choose(from: usize, chosen: usize, budget: &mut Budget) -> Result<UBig> {
    (0..chosen.min(from - chosen)).try_fold(UBig::ONE, |ways, taken| {
        budget.progress(2 * multiply_cost(ways.words(), 1))?;
        Ok(ways * (from - taken) / (taken + 1))
    })
}
