//! Horizontal bar charts with labelled rows: single, paired (before and after) or signed bars.

use super::canvas::TextAnchor::{End, Middle, Start};
use super::canvas::{
    BASELINE, Canvas, DARK_ORANGE, ERROR_BAR, GRID, LIGHT_BLUE, ORANGE, Point, REFERENCE_LINE, Rect,
};
use super::data::{Datum, Dimension, error_bounds};
use super::figure::Chart;
use super::font::{AXIS, LABEL, NUMBER, SMALL};
use super::scale::{LinearScale, TickFormat, draw_x_axis, draw_x_title};
use crate::report::text::format_count;

pub const MAX_ROWS: usize = 60;
/// Labels that would take more of the width than this go above their bars.
const MAX_LABEL_FRACTION: f64 = 0.36;
const PADDING: f64 = 10.0;

#[derive(Default)]
pub struct BarChart {
    pub category_title: String,
    pub axis_title: String,
    pub format: TickFormat,
    pub rows: Vec<BarRow>,
    /// The names and colours of the bars, if a row has several.
    pub legend: Vec<(&'static str, &'static str)>,
    /// The title of an extra column of text on the right.
    pub annotation_title: &'static str,
    /// The line's value and label.
    pub reference_line: Option<(f64, String)>,
}

pub struct BarRow {
    pub label: String,
    pub bars: Vec<Datum>,
    pub annotation: String,
}

impl BarRow {
    pub fn new(label: &str, bar: Datum) -> Self {
        Self { label: label.into(), bars: vec![bar], annotation: String::new() }
    }
}

impl BarChart {
    pub fn new(category: &str, axis_title: &str, format: TickFormat, rows: Vec<BarRow>) -> Self {
        let (category_title, axis_title) = (category.into(), axis_title.into());
        Self { category_title, axis_title, format, rows, ..Self::default() }
    }

    /// A note for an input that has too many values to give each a row.
    pub fn omission_note(input: &Dimension) -> Option<String> {
        let more = input.labels.len().checked_sub(MAX_ROWS).filter(|&more| more > 0)?;
        Some(format!("Not shown: {} of {}.", format_count(more, "more value"), input.name))
    }

    fn bars(&self) -> impl Iterator<Item = &Datum> {
        self.rows.iter().flat_map(|row| &row.bars)
    }

    /// The widths of the row labels, the value labels and the annotation column.
    fn widths(&self) -> [f64; 3] {
        let annotations =
            self.rows.iter().map(|row| &*row.annotation).chain([self.annotation_title]);
        let annotations = NUMBER.bold().max_width(annotations) + PADDING;
        [
            LABEL.max_width(self.rows.iter().map(|row| &row.label)) + PADDING,
            NUMBER.max_width(self.bars().map(|bar| &bar.text)) * 1.08 + 6.0,
            if self.annotation_title.is_empty() { 0.0 } else { annotations },
        ]
    }

    fn draw_header(&self, canvas: &mut Canvas, plot: Rect, width: f64) {
        let (mut right, y) = (width, 8.0);
        canvas.text((right, y), End, AXIS, self.annotation_title);
        right -= self.widths()[2];
        for (name, fill) in self.legend.iter().rev() {
            right -= AXIS.width(name) + PADDING;
            canvas.text((right, y), Start, AXIS, name);
            right -= 14.0;
            canvas.rect(Rect { x: right, y: y - 5.0, width: 10.0, height: 10.0 }, fill, None);
        }
        let category_title = AXIS.truncate(&self.category_title, right - PADDING);
        let (end, needed) = (plot.x - PADDING, AXIS.width(&category_title));
        let (x, anchor) = if needed <= end { (end, End) } else { (0.0, Start) };
        canvas.text((x, y), anchor, AXIS, &category_title);
        let is_empty =
            category_title.is_empty() && self.annotation_title.is_empty() && self.legend.is_empty();
        canvas.height = if is_empty { 0.0 } else { 20.0 };
    }

    /// Draws a row below the others, and returns the position of each bar's value label.
    fn draw_row(&self, canvas: &mut Canvas, row: &BarRow, layout: BarLayout) -> Vec<Point> {
        let (plot, scale, width) = layout;
        let (thickness, pad) = if row.bars.len() > 1 { (14.0, 5.0) } else { (18.0, 4.0) };
        if plot.x == 0.0 {
            canvas.height += 2.0;
            canvas.paragraph(LABEL, &row.label, width, 3);
            canvas.height -= 2.0;
        }
        let (top, zero) = (canvas.height + pad, scale.x(0.0, plot));
        let bottom = top + row.bars.len() as f64 * (thickness + 1.0) - 1.0;
        let middle = (top + bottom) / 2.0;
        if plot.x > 0.0 {
            canvas.text((plot.x - PADDING, middle), End, LABEL, &row.label);
        }
        let annotation_font = if self.legend.is_empty() { AXIS } else { NUMBER.bold() };
        canvas.text((width, middle), End, annotation_font, &row.annotation);
        let mut ends = Vec::new();
        for (position, bar) in row.bars.iter().enumerate() {
            let y = top + position as f64 * (thickness + 1.0);
            let mut end = (zero, y + thickness / 2.0);
            if let Some(number) = &bar.number {
                let name = self.legend.get(position).map(|(name, _)| format!(", {name}"));
                let tooltip = format!("{}{}: {}", row.label, name.unwrap_or_default(), bar.text);
                let area =
                    Rect::from_corners((zero, y), (scale.x(number.value, plot), y + thickness));
                let fill = if number.value < 0.0 { ORANGE } else { LIGHT_BLUE };
                canvas.rect(area, self.legend.get(position).map_or(fill, |x| x.1), Some(tooltip));
                let [low, high] = error_bounds(number).map(|value| scale.x(value, plot));
                if high > low {
                    canvas.error_bar((low, end.1), (high, end.1), ERROR_BAR);
                }
                end.0 = high.max(zero);
            }
            ends.push((end.0 + 6.0, end.1));
        }
        canvas.line(&[(zero, top - pad), (zero, bottom + pad)], BASELINE);
        canvas.height = bottom + pad;
        if !self.legend.is_empty() {
            canvas.line(&[(0.0, canvas.height), (width, canvas.height)], GRID);
        }
        ends
    }
}

/// The bars' horizontal extent, from 0 if the labels are above them; their scale; the full width.
type BarLayout = (Rect, LinearScale, f64);

impl Chart for BarChart {
    fn preferred_width(&self) -> f64 {
        let [labels, texts, annotation_width] = self.widths();
        (labels + texts + annotation_width + 110.0).max(labels / MAX_LABEL_FRACTION).max(260.0)
    }

    fn draw(&self, width: f64) -> Canvas {
        let [labels, texts, annotation_width] = self.widths();
        let labels_beside = labels <= MAX_LABEL_FRACTION * width
            && labels + texts + annotation_width + 70.0 <= width;
        let left = if labels_beside { labels } else { 0.0 };
        let right = (width - texts - annotation_width).max(left + 20.0);
        let plot = Rect::from_corners((left, 0.0), (right, 0.0));
        let reference = self.reference_line.as_ref().map(|&(value, _)| value);
        let values = self.bars().flat_map(Datum::extent).chain(reference);
        let steps = (plot.width / 50.0).clamp(3.0, 8.0);
        let scale = LinearScale::nice_with_zero(values, steps, self.format);

        let (mut canvas, layout) = (Canvas::default(), (plot, scale, width));
        self.draw_header(&mut canvas, plot, width);
        canvas.height += if self.reference_line.is_some() { 16.0 } else { 0.0 };
        let top = canvas.height;
        let rows = self.rows.iter().flat_map(|row| self.draw_row(&mut canvas, row, layout));
        let ends: Vec<_> = rows.collect();
        let bottom = canvas.height;
        if let Some((value, name)) = &self.reference_line {
            let (x, font) = (scale.x(*value, plot), SMALL.bold().with_colour(DARK_ORANGE));
            let (name, half) = (font.truncate(name, width), font.width(name).min(width) / 2.0);
            canvas.line(&[(x, top), (x, bottom)], REFERENCE_LINE);
            canvas.text((x.min(width - half).max(half), top - 8.0), Middle, font, &name);
        }
        let draw_text =
            if self.reference_line.is_some() { Canvas::halo_text } else { Canvas::text };
        for (bar, end) in self.bars().zip(ends) {
            let font = if bar.is_marked { NUMBER.bold() } else { NUMBER };
            draw_text(&mut canvas, end, Start, font, &bar.text);
        }

        draw_x_axis(&mut canvas, plot, bottom, scale.x_ticks(plot), width);
        draw_x_title(&mut canvas, &self.axis_title, plot, width);
        canvas
    }
}
