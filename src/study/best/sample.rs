//! A weighted sample of a decision's situations, so that learning takes bounded time.

use super::situations::{Situation, SituationTable};

const MAX_SITUATIONS: usize = 4_000;
/// Multiples of the golden ratio spread evenly over 0 to 1, with no period to match the situations'.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_894_9;

#[derive(Clone)]
pub struct Sample<'t> {
    pub situations: Vec<Situation<'t>>,
    /// They sum to about the number of times that the choice is made in a game.
    pub weights: Vec<f64>,
}

impl<'t> Sample<'t> {
    /// A situation weighs its visits, but the fraction `smoothing` of all the weight is spread
    /// evenly, so that those which best play never meets count too. Importance sampling keeps each
    /// with a probability that goes with the square root of its weight.
    pub fn new(
        table: &'t SituationTable,
        smoothing: f64,
        visits_of: impl Fn(Situation) -> f64,
    ) -> Self {
        let choices = table.iter().filter(|situation| situation.has_choice());
        let visits: f64 = choices.clone().map(&visits_of).sum();
        let even = smoothing * if visits > 0.0 { visits } else { 1.0 };
        let even = even / choices.clone().count().max(1) as f64;
        let weight = |x: Situation| match x.has_choice() {
            true => (1.0 - smoothing) * visits_of(x) + even,
            false => even,
        };
        let roots: f64 = table.iter().map(|situation| weight(situation).sqrt()).sum();
        let keep = |situation: Situation<'t>| {
            let probability = match table.count() {
                ..=MAX_SITUATIONS => 1.0,
                _ => (MAX_SITUATIONS as f64 * weight(situation).sqrt() / roots).min(1.0),
            };
            let is_kept = (situation.index() as f64 * GOLDEN_RATIO).fract() < probability;
            is_kept.then(|| (situation, weight(situation) / probability))
        };
        let (situations, weights) = table.iter().filter_map(keep).unzip();
        Self { situations, weights }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Situation<'t>, f64)> {
        self.situations.iter().copied().zip(self.weights.iter().copied())
    }

    /// Adds situations that must be allowed for, though they weigh nothing.
    pub fn include(&mut self, situations: Vec<Situation<'t>>) {
        self.situations.extend(situations);
        self.weights.resize(self.situations.len(), 0.0);
    }
}
