//! Line charts over a numeric x-axis. Each series has its own colour, marker and label.

use super::canvas::TextAnchor::{Middle, Start};
use super::canvas::{
    BASELINE, BLUE, Canvas, DARK_ORANGE, FOREGROUND, MUTED, REFERENCE_LINE, Rect, Stroke,
};
use super::data::{Datum, Dimension, error_bounds};
use super::figure::Chart;
use super::font::{NUMBER, SMALL, SMALL_NUMBER};
use super::line_layout::{LabelPlacer, LineStyle, Marker, decimate, separate_labels};
use super::scale::{LinearScale, Tick, TickFormat, draw_x_axis, draw_x_title};

/// In the order of use. Neighbours differ in their dashes and markers, as well as in colour.
pub const LINE_STYLES: [LineStyle; 6] = [
    LineStyle::new(BLUE, None, Marker::Disc),
    LineStyle::new("#c25a00", Some("7 3"), Marker::Square),
    LineStyle::new("#00805c", None, Marker::Triangle),
    LineStyle::new("#a8447f", Some("2 3"), Marker::Diamond),
    LineStyle::new(FOREGROUND, None, Marker::TriangleDown),
    LineStyle::new("#7d6b00", Some("9 3 2 3"), Marker::Ring),
];
pub const BASELINE_STYLE: LineStyle = LineStyle::new(MUTED, Some("5 4"), Marker::Ring);
/// Points that are closer than this have no markers.
const MIN_MARKER_SPACING: f64 = 11.0;
/// With more series than this, only the marked points get value labels.
const MAX_LABELLED_SERIES: usize = 3;

#[derive(Default)]
pub struct LineChart {
    pub x_axis: Dimension,
    /// The title of the y-axis.
    pub axis_title: String,
    pub format: TickFormat,
    pub series: Vec<Series>,
    /// The line's value and label.
    pub reference_line: Option<(f64, String)>,
    /// The signed change at each x value, shown in a row under the axis. May be empty.
    pub changes: Vec<String>,
    /// A value that the y-axis must cover, so that neighbouring charts can share a scale.
    pub min_y_max: f64,
}

pub struct Series {
    /// May be empty if this is the only series.
    pub name: String,
    pub style: LineStyle,
    /// One for each value of `x_axis`.
    pub data: Vec<Datum>,
}

struct LineLayout {
    plot: Rect,
    scale: LinearScale,
    /// Each value's index in `x_axis` and its x coordinate, from left to right.
    positions: Vec<(usize, f64)>,
    /// The least distance between two of them.
    spacing: f64,
    placer: LabelPlacer,
}

impl LineChart {
    pub fn new(x_axis: Dimension, title: String, format: TickFormat, series: Vec<Series>) -> Self {
        Self { x_axis, axis_title: title, format, series, ..Self::default() }
    }

    /// The labels on the right: those of the series and of the reference line.
    fn names(&self) -> impl Iterator<Item = &String> {
        let names = self.series.iter().map(|series| &series.name);
        names.chain(self.reference_line.iter().map(|reference_line| &reference_line.1))
    }

    fn draw_series(&self, canvas: &mut Canvas, series: &Series, layout: &mut LineLayout) {
        let (LineLayout { plot, scale, positions, spacing, placer }, style) =
            (layout, series.style);
        let point = |&(at, x): &(usize, f64)| Some((x, scale.y(series.data[at].value()?, *plot)));
        let points: Vec<_> = positions.iter().map(point).collect();
        let runs = points.split(Option::is_none).map(|run| run.iter().flatten().copied());
        let runs: Vec<Vec<_>> = runs.map(Iterator::collect).collect();
        let mut last = f64::MIN;
        // Runs that start within a pixel of one another could not be told apart.
        for run in runs.iter().filter(|run| !run.is_empty()).map(|run| decimate(run)) {
            if run[run.len() - 1].0 - last >= 1.0 {
                last = run[run.len() - 1].0;
                canvas.line(&run, style.stroke);
                placer.avoid_line(&run);
            }
        }
        let mut last = f64::MIN;
        for (index, (&(at, x), point)) in positions.iter().zip(&points).enumerate() {
            let datum = &series.data[at];
            let has_point = |other: usize| points.get(other).is_some_and(Option::is_some);
            let is_isolated = !has_point(index.wrapping_sub(1)) && !has_point(index + 1);
            let is_sampled = datum.number.as_ref().is_some_and(|f| f.interval.is_some());
            let has_marker = *spacing >= MIN_MARKER_SPACING || datum.is_marked || is_isolated;
            if !(has_marker || is_sampled || point.is_none()) || x - last < 4.0 {
                continue;
            }
            last = x;
            let name = if series.name.is_empty() { "" } else { ", " }.to_owned() + &series.name;
            let (key, label) = (&self.x_axis.name, &self.x_axis.labels[at]);
            let tooltip = format!("{key} = {label}{name}: {}", datum.text);
            let (Some(point), Some(number)) = (*point, &datum.number) else {
                let cross = Rect { x: x - 4.0, y: plot.bottom() - 4.0, width: 8.0, height: 8.0 };
                canvas.cross(cross, Stroke::solid(style.stroke.colour, 1.5));
                canvas.tooltips.push(tooltip);
                placer.occupied.push(cross);
                if SMALL.width(&datum.text) < *spacing && self.series.len() == 1 {
                    placer.place(canvas, x, [cross.y - 9.0, cross.y - 22.0], SMALL, &datum.text);
                }
                continue;
            };
            let [bottom, top] = error_bounds(number).map(|value| scale.y(value, *plot));
            if is_sampled {
                canvas.error_bar((x, bottom), (x, top), Stroke::solid(style.stroke.colour, 1.0));
            }
            if datum.is_marked {
                canvas.circle(point, 7.5, "none", Stroke::solid(FOREGROUND, 1.2), None);
            }
            if has_marker {
                style.draw_marker(canvas, point, Some(tooltip));
            }
            let pad = if datum.is_marked { 8.0 } else { 4.0 };
            placer.occupied.push(Rect::from_corners((x - pad, top - pad), (x + pad, bottom + pad)));
        }
    }

    /// Labels the marked points first, and then the rest if they fit.
    fn draw_value_labels(&self, canvas: &mut Canvas, layout: &mut LineLayout) {
        let texts = self.series.iter().flat_map(|series| &series.data).map(|r| &r.text);
        let has_room = self.series.len() <= MAX_LABELLED_SERIES
            && layout.spacing >= MIN_MARKER_SPACING
            && SMALL_NUMBER.max_width(texts) + 5.0 * self.series.len() as f64 <= layout.spacing;
        for is_marked in [true, false].into_iter().take(1 + usize::from(has_room)) {
            let each_series = |position| self.series.iter().map(move |series| (position, series));
            let all = layout.positions.iter().flat_map(each_series);
            let wanted = all.filter(|((at, _), series)| series.data[*at].is_marked == is_marked);
            for (&(at, x), series) in wanted.take(200) {
                let Datum { number, text, .. } = &series.data[at];
                let Some(number) = number else { continue };
                let others = self.series.iter().filter_map(|other| other.data[at].value());
                let highest = others.fold(f64::MIN, f64::max);
                let is_lowest = highest > number.value && self.series.len() == 2;
                let colour =
                    if self.series.len() > 1 { series.style.stroke.colour } else { FOREGROUND };
                let font = SMALL_NUMBER.with_colour(colour);
                let [bottom, top] =
                    error_bounds(number).map(|value| layout.scale.y(value, layout.plot));
                let (font, gap) = if is_marked { (font.bold(), 16.0) } else { (font, 12.0) };
                let mut heights = [top - gap, bottom + gap];
                heights.rotate_left(usize::from(is_lowest));
                layout.placer.place(canvas, x, heights, font, text);
            }
        }
    }

    /// Labels each series at its right end, moving overlapping labels apart.
    fn draw_series_labels(&self, canvas: &mut Canvas, layout: &LineLayout, label_width: f64) {
        let LineLayout { plot, scale, positions, .. } = layout;
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let ends = named.filter_map(|series| {
            let value = positions.iter().rev().find_map(|&(at, _)| series.data[at].value())?;
            Some((value, &series.name, Some(series.style)))
        });
        let reference_line = self.reference_line.iter().map(|(value, name)| (*value, name, None));
        let mut ends: Vec<_> = ends.chain(reference_line).collect();
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        let max_lines = (plot.height / 14.0 / ends.len() as f64).clamp(1.0, 3.0) as usize;
        let font = NUMBER.bold();
        let names: Vec<_> =
            ends.iter().map(|end| font.wrap(end.1, label_width, max_lines)).collect();
        let heights = names.iter().map(|lines| 14.0 * lines.len() as f64);
        let wanted: Vec<_> = ends.iter().map(|end| scale.y(end.0, *plot)).zip(heights).collect();
        let middles = separate_labels(&wanted, plot.y - 7.0, plot.bottom() + 4.0);
        for ((end, lines), middle) in ends.iter().zip(&names).zip(middles) {
            let (colour, x) =
                (end.2.map_or(DARK_ORANGE, |style| style.stroke.colour), plot.right());
            end.2.inspect(|style| style.draw_marker(canvas, (x + 9.0, middle), None));
            let x = x + if end.2.is_some() { 18.0 } else { 6.0 };
            canvas.text_lines((x, middle), Start, font.with_colour(colour), lines);
        }
    }

    fn draw_x_axis(&self, canvas: &mut Canvas, layout: &LineLayout, nice: Vec<Tick>, width: f64) {
        let LineLayout { plot, positions, spacing, .. } = layout;
        let fit =
            |texts| *spacing >= MIN_MARKER_SPACING && SMALL.max_width(texts) + 5.0 <= *spacing;
        let own = positions.iter().map(|&(at, x)| (x, self.x_axis.labels[at].clone()));
        let ticks = if fit(&self.x_axis.labels) { own.collect() } else { nice };
        draw_x_axis(canvas, *plot, plot.bottom(), ticks, width);
        if !self.changes.is_empty() && fit(&self.changes) {
            let (y, font) = (canvas.height + 7.0, SMALL_NUMBER.bold());
            canvas.text((plot.right() + 6.0, y), Start, font, "change");
            for &(at, x) in positions {
                canvas.text((x, y), Middle, font, &self.changes[at]);
            }
            canvas.height += 18.0;
        }
        draw_x_title(canvas, &self.x_axis.name, *plot, width);
    }
}

impl Chart for LineChart {
    fn preferred_width(&self) -> f64 {
        if NUMBER.max_width(self.names()) > 80.0 || self.series.len() > 2 { 480.0 } else { 310.0 }
    }

    fn draw(&self, width: f64) -> Canvas {
        let height = (0.42 * width).clamp(if self.series.len() > 2 { 200.0 } else { 150.0 }, 300.0);
        let values = self.series.iter().flat_map(|series| &series.data).flat_map(Datum::extent);
        let reference = self.reference_line.as_ref().map(|&(value, _)| value);
        let values = values.chain(reference).chain([self.min_y_max]);
        let scale = LinearScale::nice_with_zero(values, height / 30.0, self.format);
        let label_width = NUMBER.bold().max_width(self.names()).min(0.26 * width);
        let right = if label_width > 0.0 { label_width + 18.0 } else { 0.0 };
        let corner = (width - right, 34.0 + height.round());
        let plot = Rect::from_corners((scale.gutter_width(), 34.0), corner);

        let numbers = &self.x_axis.numbers;
        let mut order: Vec<_> = (0..numbers.len()).collect();
        order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        order.dedup_by_key(|at| numbers[*at]);
        let is_integer = numbers.iter().all(|number| number.fract() == 0.0);
        let format = if is_integer { TickFormat::Integer } else { TickFormat::Number };
        let (low, high) = (numbers[order[0]], numbers[order[order.len() - 1]]);
        let inner = Rect { x: plot.x + 18.0, width: plot.width - 36.0, ..plot };
        let x_scale = LinearScale::exact(low, high, inner.width / 50.0, format);
        let positions: Vec<_> =
            order.into_iter().map(|at| (at, x_scale.x(numbers[at], inner))).collect();
        let spacing = positions.windows(2).map(|pair| pair[1].1 - pair[0].1).fold(width, f64::min);
        let bounds = Rect { y: 15.0, height: plot.bottom() - 16.0, ..plot };
        let placer = LabelPlacer { bounds, occupied: Vec::new() };
        let mut layout = LineLayout { plot, scale, positions, spacing, placer };

        let mut canvas = Canvas::default();
        scale.draw_y_axis(&mut canvas, plot, &self.axis_title);
        self.draw_x_axis(&mut canvas, &layout, x_scale.x_ticks(inner), width);
        let line_at = |value: f64| plot.horizontal(scale.y(value, plot));
        if scale.low < 0.0 {
            canvas.line(&line_at(0.0), BASELINE);
        }
        if let Some((value, _)) = &self.reference_line {
            canvas.line(&line_at(*value), REFERENCE_LINE);
            layout.placer.avoid_line(&line_at(*value));
        }
        self.series.iter().for_each(|s| self.draw_series(&mut canvas, s, &mut layout));
        self.draw_value_labels(&mut canvas, &mut layout);
        self.draw_series_labels(&mut canvas, &layout, label_width);
        canvas
    }
}
