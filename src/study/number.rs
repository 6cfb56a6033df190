//! A probability or a mean, with its confidence interval and formatting.
//!
//! Only an impossible event prints as 0%, and only a certain one as 100%. Certainty is decided from
//! the distribution's support, since a float cannot show it.

use dashu_ratio::RBig;

use crate::odds::{Method, Probability, Solution, WeightedOutcome};
use crate::source::limits::format_thousands;

/// Follows "mean", where [`Solution::is_mean_unknown`].
pub const UNKNOWN_MEAN: &str = "not known: the endless tail that was cut could move it";

/// The relative error from summing floats in a different order.
pub const RELATIVE_TOLERANCE: f64 = 1e-11;
/// The absolute error from a tail that was cut, or from the terms of a mean that cancel.
pub const ABSOLUTE_TOLERANCE: f64 = 2e-12;

/// The z-score of a two-sided 95% confidence interval.
const Z_95: f64 = 1.959_963_984_540_054;
/// Makes a half round away from zero despite floating-point error.
const ROUNDING_BIAS: f64 = 1.0 + 1e-13;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Number {
    pub value: f64,
    /// For a probability: it is exactly 1.
    pub is_certain: bool,
    pub fraction: Option<Box<RBig>>,
    /// The 95% confidence interval, if sampled.
    pub interval: Option<(f64, f64)>,
}

impl Number {
    /// The total probability of `outcomes`, a subset of those in `solution`.
    pub fn probability_of<'a>(
        solution: &Solution,
        outcomes: impl IntoIterator<Item = &'a WeightedOutcome>,
    ) -> Self {
        let is_exact =
            solution.outcomes.first().is_some_and(|first| first.probability.fraction.is_some());
        let mut sum = Probability { p: 0.0, fraction: is_exact.then_some(RBig::ZERO) };
        let mut count = 0;
        for outcome in outcomes {
            add_probability(&mut sum, &outcome.probability);
            count += 1;
        }
        let is_all = count > 0 && count == solution.outcomes.len();
        let is_certain = is_all && solution.truncated.is_none() && solution.divergent.is_none();
        let interval = Self::wilson_interval(solution.method, sum.p);
        Self { is_certain, interval, ..Self::from_probability(&sum) }
    }

    /// A standalone probability, such as that of a condition or of a failure.
    pub fn from_probability(probability: &Probability) -> Self {
        Self {
            value: probability.p.min(1.0),
            is_certain: probability.fraction.as_ref().map_or(probability.p >= 1.0, RBig::is_one),
            fraction: probability.fraction.clone().map(Box::new),
            interval: None,
        }
    }

    pub fn mean(solution: &Solution) -> Option<Self> {
        let Probability { p: mean, fraction } = solution.mean()?;
        let interval = match solution.method {
            Method::Exact => None,
            Method::Sampled { trials, .. } => {
                let square = |x: &WeightedOutcome| {
                    let deviation = x.value.as_float() - mean;
                    x.probability.p * (deviation * deviation)
                };
                let squares = solution.outcomes.iter().map(square);
                let standard_error = (squares.sum::<f64>() / (trials as f64 - 1.0).max(1.0)).sqrt();
                Some((mean - Z_95 * standard_error, mean + Z_95 * standard_error))
            }
        };
        Some(Self { value: mean, is_certain: false, fraction: fraction.map(Box::new), interval })
    }

    /// The Wilson score interval of a sampled probability, which stays accurate near 0 and 1.
    pub fn wilson_interval(method: Method, p: f64) -> Option<(f64, f64)> {
        let Method::Sampled { trials, .. } = method else { return None };
        let (estimate, trials) = (p.min(1.0), trials.max(1) as f64);
        let correction = Z_95 * Z_95 / trials;
        let centre = (estimate + correction / 2.0) / (1.0 + correction);
        let half_width = (correction * estimate * (1.0 - estimate) + correction * correction / 4.0)
            .sqrt()
            / (1.0 + correction);
        Some(((centre - half_width).clamp(0.0, estimate), (centre + half_width).min(1.0).max(p)))
    }

    /// The distance to the further end of the interval.
    pub fn margin(&self) -> Option<f64> {
        self.interval.map(|(low, high)| (self.value - low).max(high - self.value))
    }

    /// `55.6%`, `<0.1%` or `>99.9%`.
    pub fn format_percent(&self, decimals: usize) -> String {
        let resolution = libm::pow(0.1, decimals as f64);
        match self.value * 100.0 {
            _ if self.is_certain => "100%".into(),
            0.0 => "0%".into(),
            percent if percent < resolution => format!("<{resolution:.decimals$}%"),
            percent if percent > 100.0 - resolution => {
                format!(">{:.decimals$}%", 100.0 - resolution)
            }
            percent => format!("{:.decimals$}%", percent * ROUNDING_BIAS),
        }
    }

    /// A percentage, or for long odds `1 in 46,656`.
    pub fn format_probability(&self) -> String {
        match 1.0 / self.value {
            one_in if one_in <= 1e4 || self.value == 0.0 => self.format_percent(2),
            one_in if one_in < 1e9 => format!("1 in {}", format_thousands(one_in.round() as u64)),
            one_in if one_in < 1e300 => format!("1 in {one_in:.1e}"),
            _ => "1 in >1e300".into(),
        }
    }

    /// The probability, followed by its fraction if that is known.
    pub fn format_exact_probability(&self) -> String {
        self.format_probability() + &self.fraction_suffix()
    }

    /// The mean, followed by its margin or fraction if it has one.
    pub fn format_mean(&self) -> String {
        let margin = self.margin().map(|margin| format!(" ±{}", format_decimal(margin)));
        format_decimal(self.value) + &margin.unwrap_or_else(|| self.fraction_suffix())
    }

    fn fraction_suffix(&self) -> String {
        self.fraction.as_ref().map(|fraction| format!(" (exactly {fraction})")).unwrap_or_default()
    }
}

pub(super) fn add_probability(sum: &mut Probability, term: &Probability) {
    sum.p += term.p;
    if let (Some(sum), Some(term)) = (&mut sum.fraction, &term.fraction) {
        *sum += term;
    }
}

/// A number to two decimals, or to two digits if it is small: `12.24`, `7.00`, `0.0046`.
pub fn format_decimal(number: f64) -> String {
    match decimals_for(number) {
        Some(_) if number.abs() < 1e-6 => format!("{number:.1e}"),
        decimals => format_rounded(number, decimals.unwrap_or(2)),
    }
}

/// Two decimals, or enough for two digits of a small number. Zero needs none.
pub fn decimals_for(number: f64) -> Option<usize> {
    match number.abs() {
        // Averages and differences that should cancel miss zero by about this much.
        magnitude if magnitude < 1e-13 => None,
        magnitude if magnitude < 0.01 => Some(1 + (-libm::log10(magnitude)).ceil() as usize),
        _ => Some(2),
    }
}

/// A number that rounds to zero has no sign.
pub fn format_rounded(number: f64, decimals: usize) -> String {
    let magnitude = number.abs() * if number.abs() < 1e9 { ROUNDING_BIAS } else { 1.0 };
    let digits = format!("{magnitude:.decimals$}");
    let is_negative = number < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
    if is_negative { format!("-{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uncertain(value: f64) -> Number {
        Number { value, ..Number::default() }
    }

    #[test]
    fn rounding_never_reaches_none_or_all() {
        assert_eq!(uncertain(1e-9).format_percent(1), "<0.1%");
        assert_eq!(uncertain(0.99996).format_percent(2), ">99.99%");
        assert_eq!(uncertain(1.0).format_percent(2), ">99.99%");
        assert_eq!(uncertain(0.0).format_probability(), "0%");
        assert_eq!(uncertain(6.0_f64.powi(-6)).format_probability(), "1 in 46,656");
        assert_eq!(uncertain(f64::MIN_POSITIVE / 8.0).format_probability(), "1 in >1e300");
    }

    #[test]
    fn halves_round_up() {
        assert_eq!(uncertain(13.0 / 16.0).format_percent(1), "81.3%");
        assert_eq!(format_decimal(0.125), "0.13");
    }

    #[test]
    fn wilson_interval_solves_the_score_equation() {
        let (p, trials) = (0.1, 50);
        let (low, high) = Number::wilson_interval(Method::Sampled { trials, seed: 0 }, p).unwrap();
        for end in [low, high] {
            let score = (p - end).abs() / (end * (1.0 - end) / trials as f64).sqrt();
            assert!((score - 1.96).abs() < 1e-3, "{end} is {score} deviations away");
        }
        assert!(low < p && p < high);
    }
}
