//! The standard deviation and the median of a solution. Each is unknown where the mean is.

use dashu_ratio::RBig;

use super::Solution;
use crate::program::Value;

/// Floats this close to one half are taken to be a half, since rounding may have moved them.
const HALF_TOLERANCE: f64 = 1e-12;

impl Solution {
    pub fn standard_deviation(&self) -> Option<f64> {
        // Measuring from the median keeps the spread of very large numbers from being rounded away.
        let origin = self.median()?.as_ratio();
        let deviations = self.outcomes.iter().map(|outcome| {
            let (numerator, denominator) = (outcome.value.as_ratio() - origin).into_raw();
            (outcome.probability.p, numerator as f64 / denominator as f64)
        });
        let mean: f64 = deviations.clone().map(|(p, x)| p * x).sum();
        Some(deviations.map(|(p, x)| p * (x - mean) * (x - mean)).sum::<f64>().sqrt())
    }

    /// The least outcome with half the chance at or below it.
    pub fn median(&self) -> Option<&Value> {
        let mut below = 0.0;
        let sums = self.outcomes.iter().map(|outcome| {
            below += outcome.probability.p;
            below
        });
        let mut reached = sums.enumerate().filter(|(_, sum)| *sum >= 0.5 - HALF_TOLERANCE);
        let (position, _) = reached.find(|(at, sum)| {
            *sum > 0.5 + HALF_TOLERANCE || self.reaches_half(*at) != Some(false)
        })?;
        self.has_mean().then(|| &self.outcomes[position].value)
    }

    /// Whether the outcomes up to this one have half the chance, if fractions can tell.
    fn reaches_half(&self, last: usize) -> Option<bool> {
        let mut fractions = self.outcomes[..=last].iter().map(|x| x.probability.fraction.as_ref());
        let sum = fractions.try_fold(RBig::ZERO, |sum, fraction| Some(sum + fraction?))?;
        Some(&sum + &sum >= RBig::ONE)
    }
}
