//! A histogram of a numeric distribution on a linear x-axis, with its mean.

use super::canvas::TextAnchor::{Middle, Start};
use super::canvas::{
    BASELINE, Canvas, DARK_ORANGE, ERROR_BAR, LIGHT_BLUE, REFERENCE_LINE, Rect, SILVER,
};
use super::data::error_bounds;
use super::figure::Chart;
use super::font::{NUMBER, SMALL, SMALL_NUMBER};
use super::scale::{LinearScale, TickFormat, draw_tick_labels, draw_x_title};
use crate::report::bins::BinExtent::{Interval, LowerTail, Point, UpperTail};
use crate::report::bins::{Bin, upper_tail_sums};
use crate::report::chart::format_margin;
use crate::study::Number;

/// Values that span more column positions than this are clearer as a bar chart.
const MAX_SLOTS: f64 = 72.0;
const MAX_COLUMN_WIDTH: f64 = 64.0;
const AT_LEAST: &str = "at least";

pub struct Histogram {
    axis_title: String,
    bins: Vec<Bin>,
    /// The x value at the centre of each bin's column.
    centres: Vec<f64>,
    /// The x distance between adjacent columns.
    step: f64,
    is_integer: bool,
    tail_sums: Vec<Number>,
    mean: Option<Number>,
}

impl Histogram {
    /// `None` unless the bins are numeric and lie densely on an evenly spaced grid.
    pub fn new(title: &str, bins: &[Bin], mean: Option<Number>, may_diverge: bool) -> Option<Self> {
        let is_integer = bins.iter().all(|bin| bin.is_integer);
        // An integer bin ends one short of the next bin's start.
        let centre_offset = if is_integer { 0.5 } else { 0.0 };
        let centre = |bin: &Bin| match bin.extent {
            Point(value) => Some(value),
            Interval { start, width } => Some(start + width / 2.0 - centre_offset),
            _ => None,
        };
        let inner: Vec<_> = bins.iter().filter_map(centre).collect();
        let (first, last) = (*inner.first()?, *inner.last()?);
        let step = match bins.iter().find(|bin| centre(bin).is_some())?.extent {
            Interval { width, .. } => width,
            _ => inner.windows(2).map(|pair| pair[1] - pair[0]).reduce(float_gcd)?,
        };
        let tail_centre = |bin: &Bin| match bin.extent {
            LowerTail(_) => first - step,
            _ => last + step,
        };
        let centres = bins.iter().map(|bin| centre(bin).unwrap_or_else(|| tail_centre(bin)));
        let is_grouped = bins.iter().any(|bin| matches!(bin.extent, Interval { .. }));
        let comma = if title.is_empty() { "" } else { ", " };
        let bands = if is_grouped { format!("{comma}in bands of {step}") } else { String::new() };
        let is_dense = (last - first) / step < MAX_SLOTS.min(4.0 * inner.len() as f64);
        // A tail is drawn next to the other columns, which would misrepresent a distant one.
        let is_near = bins.iter().all(|bin| match bin.extent {
            LowerTail(edge) | UpperTail(edge) => (edge - tail_centre(bin)).abs() <= 3.0 * step,
            _ => true,
        });
        (is_dense && is_near && first.abs().max(last.abs()) < 1e12).then(|| Self {
            axis_title: format!("{title}{bands}"),
            centres: centres.collect(),
            tail_sums: upper_tail_sums(bins, may_diverge),
            bins: bins.into(),
            step,
            is_integer,
            mean,
        })
    }

    fn x_range(&self) -> [f64; 2] {
        [self.centres[0] - self.step / 2.0, self.centres[self.centres.len() - 1] + self.step / 2.0]
    }

    fn slot_count(&self) -> f64 {
        (self.x_range()[1] - self.x_range()[0]) / self.step
    }

    /// The column width needed to label every column with its probability.
    fn numbers_width(&self) -> f64 {
        let numbers = self.bins.iter().map(|bin| &bin.probability).chain(&self.tail_sums);
        SMALL_NUMBER.max_width(numbers.map(Number::format_probability)) + 2.0
    }

    fn draw_mean(&self, canvas: &mut Canvas, x_scale: LinearScale, plot: Rect) {
        let Some(mean) = &self.mean else { return };
        let (font, x) = (NUMBER.bold().with_colour(DARK_ORANGE), x_scale.x(mean.value, plot));
        let text = font.truncate(&format!("mean {}", mean.format_mean()), plot.width);
        // A rare, huge value can pull the mean out beyond the columns.
        if (plot.x..=plot.right()).contains(&x) {
            canvas.line(&[(x, plot.y - 16.0), (x, plot.bottom())], REFERENCE_LINE);
        }
        let half = font.width(&text) / 2.0;
        let x = x.min(plot.right() - half).max(SMALL_NUMBER.width("chance") + 14.0 + half);
        canvas.text((x, plot.y - 25.0), Middle, font, &text);
        canvas.tooltips.push(text);
    }

    /// Each column's own label if all fit, or else round numbers.
    fn ticks(&self, x_scale: LinearScale, plot: Rect) -> Vec<(f64, String)> {
        let label = |bin: &Bin| match bin.extent {
            LowerTail(_) => format!("≤{}", bin.edge),
            UpperTail(_) => format!("{}+", bin.edge),
            _ => bin.label.clone(),
        };
        let slot = plot.width / self.slot_count();
        let all_fit = SMALL.max_width(self.bins.iter().map(label)) + 4.0 <= slot;
        let labelled = self.bins.iter().zip(&self.centres).filter(|x| all_fit || x.0.is_tail());
        let mut ticks: Vec<_> = labelled.map(|(bin, &centre)| (centre, label(bin))).collect();
        if !all_fit {
            let is_free = |value: f64| ticks.iter().all(|t| (t.0 - value).abs() > self.step / 2.0);
            let nice_ticks: Vec<_> =
                x_scale.ticks().into_iter().filter(|tick| is_free(tick.0)).collect();
            ticks.extend(nice_ticks);
        }
        ticks.into_iter().map(|(value, text)| (x_scale.x(value, plot), text)).collect()
    }
}

impl Chart for Histogram {
    fn preferred_width(&self) -> f64 {
        (48.0 + self.slot_count() * self.numbers_width()).clamp(240.0, 320.0)
    }

    fn draw(&self, width: f64) -> Canvas {
        let height = (0.34 * width).clamp(120.0, 240.0).round();
        let probabilities = self.bins.iter().flat_map(|bin| error_bounds(&bin.probability));
        let scale = LinearScale::nice_with_zero(probabilities, height / 28.0, TickFormat::Percent);
        let wide_gutter = scale.gutter_width().max(SMALL_NUMBER.width(AT_LEAST) + 6.0);
        let has_numbers = (width - wide_gutter) / self.slot_count() >= self.numbers_width();
        let left = if has_numbers { wide_gutter } else { scale.gutter_width() };
        let plot = Rect { x: left, y: 32.0, width: width - left, height };
        let ([low, high], slot) = (self.x_range(), plot.width / self.slot_count());
        let notation = if self.is_integer { TickFormat::Integer } else { TickFormat::Number };
        let x_scale = LinearScale::exact(low, high, plot.width / 44.0, notation);

        let mut canvas = Canvas::default();
        scale.draw_y_axis(&mut canvas, plot, "chance");
        let half = (0.42 * slot).min(MAX_COLUMN_WIDTH / 2.0);
        let mut tops = Vec::new();
        for (bin, &centre) in self.bins.iter().zip(&self.centres) {
            let (chance, fill) =
                (&bin.probability, if bin.is_tail() { SILVER } else { LIGHT_BLUE });
            let (x, y) = (x_scale.x(centre, plot), scale.y(chance.value, plot));
            let column = Rect::from_corners((x - half, y), (x + half, plot.bottom()));
            let tooltip = format!("{}: {}", bin.label, format_with_margin(chance));
            canvas.rect(column, fill, Some(tooltip));
            let [bottom, top] = error_bounds(chance).map(|value| scale.y(value, plot));
            if top < bottom {
                canvas.error_bar((x, bottom), (x, top), ERROR_BAR);
            }
            tops.push((x, top - 8.0));
        }
        self.draw_mean(&mut canvas, x_scale, plot);
        canvas.line(&plot.horizontal(plot.bottom()), BASELINE);
        draw_tick_labels(&mut canvas, self.ticks(x_scale, plot), plot.bottom() + 11.0, width);
        canvas.height = plot.bottom() + 21.0;
        let max = self.bins.iter().map(|bin| bin.probability.value).fold(0.0, f64::max);
        for (bin, &(x, y)) in self.bins.iter().zip(&tops) {
            // If not every label fits, label only the first of the tallest columns.
            if has_numbers || bin.probability.value >= max * (1.0 - 1e-9) {
                let text = bin.probability.format_probability();
                let half = SMALL_NUMBER.width(&text) / 2.0;
                let x = x.min(width - half).max(plot.x + half);
                canvas.halo_text((x, y), Middle, SMALL_NUMBER, &text);
                if !has_numbers {
                    break;
                }
            }
        }
        if has_numbers && slot >= self.numbers_width() + 3.0 {
            let (y, muted) = (canvas.height + 6.0, SMALL_NUMBER.with_colour(SMALL.colour));
            canvas.text((0.0, y), Start, muted, AT_LEAST);
            for (sum, (x, _)) in self.tail_sums.iter().zip(tops) {
                canvas.text((x, y), Middle, muted, &sum.format_probability());
            }
            canvas.height += 17.0;
        }
        draw_x_title(&mut canvas, &self.axis_title, plot, width);
        canvas
    }
}

/// The probability, followed by its margin of error if it is sampled.
pub fn format_with_margin(probability: &Number) -> String {
    probability.format_probability()
        + &format_margin(probability).map_or(String::new(), |margin| format!(" {margin}"))
}

/// Euclid's algorithm, with a relative tolerance for rounding error.
fn float_gcd(one: f64, other: f64) -> f64 {
    if other <= 1e-9 * one { one } else { float_gcd(other, one % other) }
}
