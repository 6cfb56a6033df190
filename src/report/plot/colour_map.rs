//! A heat map's piecewise-linear colour map, sequential or diverging, and its colour bar.

use super::canvas::{BACKGROUND, BASELINE, Canvas, Rect};
use super::figure::Chart;
use super::font::AXIS;
use super::scale::{LinearScale, TickFormat, draw_tick_labels};

type ColourRamp = [[f64; 3]; 4];

/// Luminance decreases monotonically along each ramp, so that it keeps its order in greyscale.
const BLUES: ColourRamp =
    [[245.0, 247.0, 250.0], [176.0, 208.0, 233.0], [76.0, 146.0, 200.0], [14.0, 62.0, 122.0]];
const ORANGES: ColourRamp =
    [[245.0, 247.0, 250.0], [250.0, 208.0, 158.0], [226.0, 130.0, 46.0], [133.0, 54.0, 4.0]];
/// Below this luminance, white text stands out more than black.
const DARK_LUMINANCE: f64 = 0.18;
const BLACK: &str = "#000000";
const GRADIENT_STEPS: usize = 48;

#[derive(Clone)]
pub struct ColourMap {
    /// The colour bar's title.
    name: String,
    scale: LinearScale,
    /// For changes: blue above zero and orange below.
    pub is_diverging: bool,
}

impl ColourMap {
    pub fn new(name: String, values: impl Iterator<Item = f64>, tick_format: TickFormat) -> Self {
        let is_diverging = matches!(tick_format, TickFormat::Change(_));
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(a, b), x| (x.min(a), x.max(b)));
        let ends = [low, high].into_iter().filter(|_| low <= high);
        // Values that differ only by rounding error must not get different colours.
        let scale = match is_diverging || high - low <= 1e-4 * high.abs() {
            true => LinearScale::nice_with_zero(ends, 5.0, tick_format),
            false => LinearScale::nice(low, high, 5.0, tick_format),
        };
        Self { name, scale, is_diverging }
    }

    /// The fill colour for a value, and a contrasting text colour.
    pub fn colours_for(&self, value: f64) -> (String, &'static str) {
        let extreme = self.scale.high.max(-self.scale.low);
        let (ramp, intensity) = match self.is_diverging {
            true => (if value < 0.0 { ORANGES } else { BLUES }, value.abs() / extreme),
            false => (BLUES, self.scale.normalise(value)),
        };
        let position = 3.0 * intensity.clamp(0.0, 1.0);
        let stop = (position as usize).min(2);
        let interpolate = |channel: usize| {
            let (from, to) = (ramp[stop][channel], ramp[stop + 1][channel]);
            (from + (to - from) * (position - stop as f64)).round() as u8
        };
        let fill = format!("#{:02x}{:02x}{:02x}", interpolate(0), interpolate(1), interpolate(2));
        let linear = |channel| libm::pow(f64::from(interpolate(channel)) / 255.0, 2.2);
        let luminance = 0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2);
        (fill, if luminance < DARK_LUMINANCE { BACKGROUND } else { BLACK })
    }
}

impl Chart for ColourMap {
    fn preferred_width(&self) -> f64 {
        f64::INFINITY
    }

    fn draw(&self, width: f64) -> Canvas {
        let (mut canvas, LinearScale { low, high, .. }) = (Canvas::default(), self.scale);
        canvas.paragraph(AXIS, &self.name, width, 3);
        let bar = Rect { x: 0.0, y: canvas.height + 3.0, width: width.min(300.0), height: 10.0 };
        // Each slice runs to the end and is covered by the next, which leaves no seams.
        for fraction in (0..GRADIENT_STEPS).map(|slice| slice as f64 / GRADIENT_STEPS as f64) {
            let slice =
                Rect::from_corners((fraction * bar.width, bar.y), (bar.right(), bar.bottom()));
            let middle = low + (fraction + 0.5 / GRADIENT_STEPS as f64) * (high - low);
            canvas.rect(slice, &self.colours_for(middle).0, None);
        }
        let (ticks, bottom) = (self.scale.x_ticks(bar), bar.bottom());
        ticks.iter().for_each(|&(x, _)| canvas.line(&[(x, bottom), (x, bottom + 3.0)], BASELINE));
        draw_tick_labels(&mut canvas, ticks, bottom + 11.0, width);
        canvas.height = bottom + 18.0;
        canvas
    }
}
