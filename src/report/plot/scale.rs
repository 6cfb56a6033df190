//! Linear axis scales with "nice number" ticks: the step is 1, 2 or 5 times a power of ten.

use super::canvas::TextAnchor::{End, Middle, Start};
use super::canvas::{BASELINE, Canvas, GRID, Rect};
use super::font::{AXIS, SMALL};
use crate::report::units::DisplayUnit;
use crate::report::units::DisplayUnit::Probability;
use crate::source::limits::format_thousands;

/// A value or a coordinate, and its label.
pub type Tick = (f64, String);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum TickFormat {
    Percent,
    #[default]
    Number,
    /// No tick falls between two integers.
    Integer,
    /// The magnitude of a change in probability.
    PercentagePoints,
    /// Signed, and in percentage points for a probability.
    Change(DisplayUnit),
}

#[derive(Clone, Copy)]
pub struct LinearScale {
    pub low: f64,
    pub high: f64,
    step: f64,
    format: TickFormat,
}

impl From<DisplayUnit> for TickFormat {
    fn from(unit: DisplayUnit) -> Self {
        if unit == Probability { Self::Percent } else { Self::Number }
    }
}

impl LinearScale {
    /// As [`Self::nice`], covering zero and all the data.
    pub fn nice_with_zero(data: impl Iterator<Item = f64>, steps: f64, format: TickFormat) -> Self {
        let (low, high) = data.fold((0.0, 0.0), |(a, b), x| (x.min(a), x.max(b)));
        Self::nice(low, high, steps, format)
    }

    /// Extends `low..=high` outwards to the nearest ticks, in about `steps` steps or fewer.
    pub fn nice(low: f64, high: f64, steps: f64, format: TickFormat) -> Self {
        let Self { low, high, step, .. } = Self::exact(low, high, steps, format);
        let (low, high) = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        Self { low, high, step, format }
    }

    /// Covers exactly `low..=high`, so its ends need not be ticks.
    pub fn exact(low: f64, high: f64, steps: f64, format: TickFormat) -> Self {
        let high = if high - low > 1e-300 { high } else { low + low.abs().max(1.0) };
        let min_step = (high - low) / steps.max(1.0);
        let min_step = if format == TickFormat::Integer { min_step.max(1.0) } else { min_step };
        let power = libm::pow(10.0, libm::log10(min_step).floor());
        let mut nice_steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        let step = nice_steps.find(|step| step * (1.0 + 1e-9) >= min_step).unwrap_or(10.0 * power);
        Self { low, high, step, format }
    }

    /// Maps the low end to 0 and the high end to 1.
    pub fn normalise(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let first = (self.low / self.step - 1e-9).ceil();
        let count = (self.high / self.step + 1e-9).floor() - first + 1.0;
        let values = (0..count as usize).map(|index| (first + index as f64) * self.step);
        values.map(|value| (value, self.format_tick(value))).collect()
    }

    fn format_tick(&self, value: f64) -> String {
        use TickFormat::{Change, Percent, PercentagePoints};
        let is_probability =
            matches!(self.format, Percent | PercentagePoints | Change(Probability));
        let factor = if is_probability { 100.0 } else { 1.0 };
        let (size, step) = (factor * value.abs(), factor * self.step);
        let digits = match (-libm::log10(step) - 1e-9).ceil() {
            _ if size == 0.0 => "0".into(),
            ..=0.0 => format_thousands(size.round() as u64),
            decimals @ ..=5.0 => format!("{size:.*}", decimals as usize),
            _ => format!("{size:.1e}"),
        };
        let sign = match self.format {
            _ if value < 0.0 => "-",
            TickFormat::Change(_) if value > 0.0 => "+",
            _ => "",
        };
        format!("{sign}{digits}{}", if self.format == TickFormat::Percent { "%" } else { "" })
    }

    /// Each tick's x coordinate and label.
    pub fn x_ticks(&self, plot: Rect) -> Vec<Tick> {
        self.ticks().into_iter().map(|(value, text)| (self.x(value, plot), text)).collect()
    }

    /// The width of a y-axis's tick labels, to the left of the plot area.
    pub fn gutter_width(&self) -> f64 {
        SMALL.max_width(self.ticks().into_iter().map(|(_, text)| text)) + 8.0
    }

    pub fn x(&self, value: f64, plot: Rect) -> f64 {
        plot.x + self.normalise(value) * plot.width
    }

    pub fn y(&self, value: f64, plot: Rect) -> f64 {
        plot.bottom() - self.normalise(value) * plot.height
    }

    /// Draws grid lines, tick labels, and the axis title at the top.
    pub fn draw_y_axis(&self, canvas: &mut Canvas, plot: Rect, name: &str) {
        canvas.text((0.0, 7.0), Start, AXIS, &AXIS.truncate(name, plot.right()));
        for (value, text) in self.ticks() {
            let y = self.y(value, plot);
            canvas.line(&plot.horizontal(y), GRID);
            canvas.text((plot.x - 6.0, y), End, SMALL, &text);
        }
    }
}

/// Draws a horizontal axis at `y`, with its tick marks and labels.
pub fn draw_x_axis(canvas: &mut Canvas, plot: Rect, y: f64, ticks: Vec<Tick>, width: f64) {
    canvas.line(&plot.horizontal(y), BASELINE);
    ticks.iter().for_each(|&(x, _)| canvas.line(&[(x, y), (x, y + 4.0)], BASELINE));
    draw_tick_labels(canvas, ticks, y + 13.0, width);
    canvas.height = y + 22.0;
}

/// Draws labels in a row, each centred on its x as nearly as `width` allows. A label that would
/// overlap an earlier one is skipped.
pub fn draw_tick_labels(canvas: &mut Canvas, labels: Vec<Tick>, y: f64, width: f64) {
    let mut occupied: Vec<Rect> = Vec::new();
    for (x, text) in labels {
        let half = SMALL.width(&text) / 2.0;
        let x = x.min(width - half).max(half);
        let area = Rect::from_corners((x - half - 2.0, 0.0), (x + half + 2.0, 1.0));
        if !occupied.iter().any(|other| other.intersects(area)) {
            canvas.text((x, y), Middle, SMALL, &text);
            occupied.push(area);
        }
    }
}

/// Draws the title below the canvas's content, centred on the plot area as nearly as fits.
pub fn draw_x_title(canvas: &mut Canvas, name: &str, plot: Rect, width: f64) {
    let lines = AXIS.wrap(name, width, 2);
    let half = AXIS.max_width(&lines) / 2.0;
    let x = (plot.x + plot.width / 2.0).min(width - half).max(half);
    canvas.append_lines(x, Middle, AXIS, &lines);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[f64], format: TickFormat) -> String {
        let ticks = LinearScale::nice_with_zero(values.iter().copied(), 5.0, format).ticks();
        ticks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_reach_every_value() {
        assert_eq!(ticks(&[1.0 / 6.0], TickFormat::Percent), "0% 5% 10% 15% 20%");
        assert_eq!(ticks(&[0.1 + 0.2], TickFormat::Percent), "0% 10% 20% 30%");
        assert_eq!(ticks(&[1.0], TickFormat::Percent), "0% 20% 40% 60% 80% 100%");
        assert_eq!(ticks(&[0.0013], TickFormat::Percent), "0% 0.05% 0.10% 0.15%");
        assert_eq!(ticks(&[-0.03, 0.12], TickFormat::Change(Probability)), "-5 0 +5 +10 +15");
        assert_eq!(ticks(&[2900.0], TickFormat::Number), "0 1,000 2,000 3,000");
        assert_eq!(ticks(&[2.0], TickFormat::Integer), "0 1 2");
        assert_eq!(ticks(&[0.0], TickFormat::Number), "0 0.2 0.4 0.6 0.8 1.0");
    }
}
