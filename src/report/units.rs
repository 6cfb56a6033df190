//! Formats probabilities, means and their changes. A probability changes in percentage points.

use crate::study::diff::Delta;
use crate::study::{Number, decimals_for, format_rounded};

/// Means get no more decimals than this, unless even the largest of them needs more.
const MAX_DECIMALS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DisplayUnit {
    Probability,
    /// Means shown together share their decimals, so that they align.
    Mean {
        decimals: usize,
    },
}

impl DisplayUnit {
    /// The unit for values shown together. Means get the decimals that the smallest needs, capped.
    pub fn for_values(is_mean: bool, values: impl Iterator<Item = f64>) -> Self {
        if !is_mean {
            return Self::Probability;
        }
        let required: Vec<_> = values.filter_map(decimals_for).collect();
        let (min, max) = (required.iter().min().unwrap_or(&2), required.iter().max().unwrap_or(&2));
        Self::Mean { decimals: *max.min(min.max(&MAX_DECIMALS)) }
    }

    pub fn for_mean(Delta { before, after, .. }: &Delta) -> Self {
        Self::for_values(true, [before.value, after.value].into_iter())
    }

    pub fn name(self) -> &'static str {
        if self == Self::Probability { "chance" } else { "mean" }
    }

    /// States the unit once in a heading, so that the changes under it can omit it.
    pub fn heading_suffix(self) -> &'static str {
        if self == Self::Probability { " (chances change in percentage points)" } else { "" }
    }

    pub fn number(self, number: &Number) -> String {
        match (self, number.margin()) {
            (Self::Mean { decimals }, None) => format_rounded(number.value, decimals),
            (Self::Mean { decimals }, Some(margin)) => {
                let margin = margin.max(libm::pow(0.1, decimals as f64));
                format!("{} ±{margin:.decimals$}", format_rounded(number.value, decimals))
            }
            (_, Some(margin)) => {
                format!("{} ±{:.1}", number.format_percent(1), (100.0 * margin).max(0.1))
            }
            _ => number.format_percent(1),
        }
    }

    /// The number before, the number after, and the change.
    pub fn format_delta(self, delta: &Delta) -> [String; 3] {
        [self.number(&delta.before), self.number(&delta.after), self.format_change(delta)]
    }

    /// `+21.4`. Only an exact zero gives `0`; a change too small to show gives `+0.0`.
    pub fn format_change(self, delta: &Delta) -> String {
        let (magnitude, sign) =
            (delta.change().abs(), if delta.change() < 0.0 { '-' } else { '+' });
        match self {
            _ if magnitude == 0.0 => "0".into(),
            Self::Mean { decimals } => format!("{sign}{}", format_rounded(magnitude, decimals)),
            Self::Probability => format!("{sign}{}", format_points(magnitude)),
        }
    }
}

/// How often something is chosen, as a percentage. A share of 1 is certain.
pub fn format_share(share: f64, decimals: usize) -> String {
    Number { value: share, is_certain: share >= 1.0, ..Number::default() }.format_percent(decimals)
}

/// Formats the magnitude of a change in probability as percentage points.
pub fn format_points(magnitude: f64) -> String {
    let number = Number { value: magnitude, ..Number::default() };
    match 100.0 * magnitude {
        0.0 => "0".into(),
        points if !(0.1..=99.9).contains(&points) => format!("{points:.1}"),
        _ => number.format_percent(1).replace('%', ""),
    }
}
