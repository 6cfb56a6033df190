//! Drawing without replacement: the multivariate hypergeometric distribution.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::by_face::FaceSet;
use crate::odds::die::check_draw_count;
use crate::odds::exact::budget::{EngineResult, LOOKUP_COST, WorkBudget};
use crate::odds::exact::distribution::{Abort, Distribution, Mass, MassSink, Weights};
use crate::odds::exact::engine::Engine;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::{Aggregate, CallSite, PoolSpec, Repr, SpannedFault, Statistic};
use crate::program::Value;
use crate::source::Span;

impl<W: Weight> Engine<'_, W> {
    pub(super) fn evaluate_draw(
        &mut self,
        pool: &PoolSpec<CallSite>,
        deck: &Value,
        statistics: &[Statistic<Value>],
        span: Span,
    ) -> EngineResult<Distribution<W>> {
        let count =
            match check_draw_count(self.machine.get(pool.count.register), deck.items().len()) {
                Ok(count) => count,
                Err(fault) => {
                    return Ok(Distribution::aborted(
                        statistics.len(),
                        Abort::Failed,
                        Some(SpannedFault { fault, span }),
                    ));
                }
            };
        self.budget.spend(deck.items().len(), 8 * LOOKUP_COST)?;
        let mut copies = BTreeMap::new();
        deck.items().iter().for_each(|card| *copies.entry(card).or_insert(0) += 1);
        let encode = |(card, copies): (&&Value, &usize)| {
            (self.machine.interner.encode(pool.face_repr, card), *copies)
        };
        let cards: Vec<_> = copies.iter().map(encode).collect();
        match statistics.first().map(|statistic| statistic.aggregate) {
            None => Ok(Distribution::point_mass(&[])),
            Some(Aggregate::Card) => {
                let mut distribution = Distribution::new(1);
                for (card, copies) in cards {
                    let (mass, scale) = W::ratio(copies, deck.items().len());
                    distribution.add(&[card], Mass(&W::ONE, &mass, &scale));
                }
                Ok(distribution)
            }
            Some(Aggregate::AsDrawn) => self.ordered_draws(&copies, deck.items().len(), count),
            Some(_) => self.by_face(&FaceSet::Cards(&cards), count, pool.face_repr, statistics),
        }
    }

    fn ordered_draws(
        &mut self,
        deck: &BTreeMap<&Value, usize>,
        size: usize,
        count: usize,
    ) -> EngineResult<Distribution<W>> {
        let interner = &mut self.machine.interner;
        let mut hands = Distribution::<W>::point_mass(&[
            interner.encode(Repr::Interned, &Value::pool(Vec::new()))
        ]);
        for drawn in 0..count {
            let mut longer = Distribution::new(1);
            for (hand, mass) in hands.iter() {
                self.budget.spend(deck.len(), (drawn + 16) * LOOKUP_COST)?;
                WorkBudget::check_memory(longer.bytes() + interner.bytes(), 1)?;
                let hand = interner.decode(Repr::Interned, hand[0]);
                for (&card, copies) in deck {
                    let left = copies - hand.items().iter().filter(|held| *held == card).count();
                    if left > 0 {
                        let cards =
                            Value::List(hand.items().iter().chain([card]).cloned().collect());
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
pub fn hypergeometric<W: Weight>(cards: &[(i64, usize)], drawn: usize) -> (usize, Weights<W>) {
    let total: usize = cards.iter().map(|(_, copies)| copies).sum();
    let copies = cards.last().map_or(0, |(_, copies)| *copies);
    let (others, hands) = (total - copies, binomial_coefficient(total, drawn));
    let fewest = drawn.saturating_sub(others);
    let mut ways =
        binomial_coefficient(copies, fewest) * binomial_coefficient(others, drawn - fewest);
    let mut weights = Weights::new(Vec::new(), W::ONE);
    for taken in fewest..=copies.min(drawn) {
        let (mass, scale) = W::ratio(ways.clone(), hands.clone());
        weights.add(taken - fewest, Mass(&W::ONE, &mass, &scale));
        ways = ways * ((copies - taken) * (drawn - taken))
            / ((taken + 1) * (others + taken + 1 - drawn));
    }
    (fewest, weights)
}

fn binomial_coefficient(from: usize, chosen: usize) -> UBig {
    (0..chosen.min(from - chosen))
        .fold(UBig::ONE, |ways, taken| ways * (from - taken) / (taken + 1))
}
