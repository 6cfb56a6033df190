//! Chart data: values with their formatted text, and the dimensions that they vary over.

use crate::report::units::DisplayUnit;
use crate::study::Number;
use crate::study::diff::Delta;

#[derive(Clone, Default)]
pub struct Datum {
    /// If `None`, there is nothing to draw, and `text` says why; for a gap, that is empty.
    pub number: Option<Number>,
    pub text: String,
    /// Whether it lies at or beside a sweep's target.
    pub is_marked: bool,
}

impl Datum {
    pub fn new(number: Option<Number>, text: String) -> Self {
        Self { number, text, is_marked: false }
    }

    pub fn exact(value: f64, text: String) -> Self {
        Self::new(Some(Number { value, ..Number::default() }), text)
    }

    pub fn from_change(delta: &Delta, unit: DisplayUnit) -> Self {
        Self::exact(delta.change(), unit.format_change(delta))
    }

    pub fn value(&self) -> Option<f64> {
        self.number.as_ref().map(|number| number.value)
    }

    /// The values that an axis must cover to show it with its error bar.
    pub fn extent(&self) -> impl Iterator<Item = f64> {
        self.number.iter().flat_map(error_bounds)
    }
}

/// The ends of a number's error bar, which coincide if it is exact.
pub fn error_bounds(number: &Number) -> [f64; 2] {
    number.interval.map_or([number.value; 2], Into::into)
}

/// The values of an input, along one axis of a chart.
#[derive(Clone, Default)]
pub struct Dimension {
    pub name: String,
    pub labels: Vec<String>,
    /// Empty unless they are numbers.
    pub numbers: Vec<f64>,
}

impl Dimension {
    /// Whether a line may join its values. Categories cannot be interpolated, two numbers show no
    /// trend, and floats cannot distinguish huge ones.
    pub fn is_continuous(&self) -> bool {
        self.numbers.len() > 2 && self.numbers.iter().all(|number| number.abs() < 1e12)
    }
}
