//! Formats the values of a game's goal, and the changes in them.

use crate::program::GoalKind;
use crate::report::units::DisplayUnit;
use crate::study::best::GameStudy;
use crate::study::{Number, format_rounded};

/// The unit and the decimals that all the values of one game share.
#[derive(Clone, Copy)]
pub struct GoalFormat(DisplayUnit);

impl GoalFormat {
    pub fn new(study: &GameStudy) -> Self {
        let first = study.decisions.iter().flat_map(|decision| decision.table.get(0).advice());
        let worths = first.filter_map(|x| x.worth).chain([study.analysis.value.p]);
        Self::for_worths(study.analysis.kind, worths)
    }

    pub fn for_worths(kind: GoalKind, worths: impl Iterator<Item = f64>) -> Self {
        let (is_mean, scale) = (kind != GoalKind::Chance, worths.map(f64::abs));
        Self(match DisplayUnit::for_values(is_mean, scale.reduce(f64::max).into_iter()) {
            DisplayUnit::Mean { decimals } => DisplayUnit::Mean { decimals: decimals + 1 },
            chance => chance,
        })
    }

    /// `chance` or `mean`.
    pub fn quantity(self) -> &'static str {
        self.0.name()
    }

    pub fn is_chance(self) -> bool {
        self.0 == DisplayUnit::Probability
    }

    pub fn value(self, value: f64) -> String {
        let number = Number { value, is_certain: value >= 1.0, ..Number::default() };
        if self.is_chance() { number.format_probability() } else { self.0.number(&number) }
    }

    /// The size of a change, in points for a chance. One that is not 0 never shows as 0.
    fn magnitude(self, change: f64) -> String {
        let (size, decimals) = match self.0 {
            DisplayUnit::Mean { decimals } => (change.abs(), decimals),
            DisplayUnit::Probability => (100.0 * change.abs(), 2),
        };
        match size < 0.5 * 0.1_f64.powi(decimals as i32) {
            true if size >= 1e-6 => format_rounded(size, (-size.log10()).ceil() as usize),
            true => format!("{size:.0e}"),
            false => format_rounded(size, decimals),
        }
    }

    pub fn change(self, change: f64) -> String {
        match change {
            0.0 => "0".into(),
            _ => format!("{}{}", if change < 0.0 { '-' } else { '+' }, self.magnitude(change)),
        }
    }

    pub fn amount(self, change: f64) -> String {
        self.magnitude(change) + if self.is_chance() { " points" } else { "" }
    }
}
