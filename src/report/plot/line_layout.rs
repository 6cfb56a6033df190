//! Support for line charts: line styles, markers, label placement and decimation.

use super::canvas::TextAnchor::Middle;
use super::canvas::{BACKGROUND, Canvas, Point, Rect, Stroke};
use super::font::Font;

#[derive(Clone, Copy)]
pub struct LineStyle {
    pub stroke: Stroke,
    marker: Marker,
}

#[derive(Clone, Copy)]
pub enum Marker {
    Disc,
    Ring,
    Square,
    Diamond,
    Triangle,
    TriangleDown,
}

impl LineStyle {
    pub const fn new(colour: &'static str, dashes: Option<&'static str>, marker: Marker) -> Self {
        Self { stroke: Stroke { colour, width: 2.0, dashes }, marker }
    }

    pub fn draw_marker(self, canvas: &mut Canvas, (x, y): Point, tooltip: Option<String>) {
        let (colour, outline) = (self.stroke.colour, Stroke::solid(self.stroke.colour, 1.5));
        let corners: &[Point] = match self.marker {
            Marker::Disc => return canvas.circle((x, y), 3.0, colour, outline, tooltip),
            Marker::Ring => return canvas.circle((x, y), 3.4, BACKGROUND, outline, tooltip),
            Marker::Square => &[(-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)],
            Marker::Diamond => &[(0.0, -5.0), (4.5, 0.0), (0.0, 5.0), (-4.5, 0.0)],
            Marker::Triangle => &[(0.0, -5.4), (4.8, 2.7), (-4.8, 2.7)],
            Marker::TriangleDown => &[(0.0, 5.4), (4.8, -2.7), (-4.8, -2.7)],
        };
        let corners: Vec<_> = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
        canvas.polygon(&corners, colour, tooltip);
    }
}

/// Greedy label placement that avoids lines, markers and other labels, by a linear scan of boxes.
pub struct LabelPlacer {
    pub bounds: Rect,
    pub occupied: Vec<Rect>,
}

impl LabelPlacer {
    /// Approximates each segment of the line by a few small bounding boxes.
    pub fn avoid_line(&mut self, points: &[Point]) {
        for pair in points.windows(2) {
            let ((x, y), (dx, dy)) = (pair[0], (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
            let segments = (dx.abs().min(dy.abs()) / 2.0).ceil().max(1.0);
            let at = |n: usize| (x + dx * n as f64 / segments, y + dy * n as f64 / segments);
            let boxes = (0..segments as usize).map(|n| Rect::from_corners(at(n), at(n + 1)));
            self.occupied.extend(boxes);
        }
    }

    /// Draws the label at the first free position near `x` at either of `ys`, or skips it.
    pub fn place(&mut self, canvas: &mut Canvas, x: f64, ys: [f64; 2], font: Font, text: &str) {
        let half_width = font.width(text) / 2.0;
        let candidates = [0.0, -0.5, 0.5, -1.0, 1.0].map(|fraction| x + fraction * half_width);
        let is_clear = |&point: &Point| {
            let area = Rect::text_bounds(point, Middle, font, text);
            self.bounds.contains(area) && !self.occupied.iter().any(|other| other.intersects(area))
        };
        if let Some(point) = ys.iter().flat_map(|&y| candidates.map(|x| (x, y))).find(is_clear) {
            canvas.halo_text(point, Middle, font, text);
            self.occupied.push(Rect::text_bounds(point, Middle, font, text));
        }
    }
}

/// Removes overlaps in two passes. `labels` are (preferred centre, height), from top to bottom.
pub fn separate_labels(labels: &[(f64, f64)], top: f64, bottom: f64) -> Vec<f64> {
    let mut edge = top;
    let pushed_down = labels.iter().map(|&(middle, height)| {
        edge = (edge + height).max(middle + height / 2.0);
        edge - height / 2.0
    });
    let (mut middles, mut edge): (Vec<_>, _) = (pushed_down.collect(), bottom);
    for (middle, (_, height)) in middles.iter_mut().zip(labels).rev() {
        *middle = middle.min(edge - height / 2.0);
        edge = *middle - height / 2.0;
    }
    middles
}

/// Min-max decimation: keeps the highest and lowest point in each pixel column.
pub fn decimate(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for column in points.chunk_by(|a, b| a.0.floor() == b.0.floor()) {
        let height = |a: &&Point, b: &&Point| a.1.total_cmp(&b.1);
        kept.extend(column.iter().min_by(height).into_iter().chain(column.iter().max_by(height)));
    }
    kept.sort_by(|a: &Point, b| a.0.total_cmp(&b.0));
    kept.dedup();
    kept
}
