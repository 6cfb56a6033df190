//! An SVG canvas, its drawing primitives and the colour palette.
//!
//! Escaping happens only here and in the figure's title and description.

use maud::{Markup, PreEscaped, Render, html};

use super::font::{Font, sanitise_xml_char};

pub const BACKGROUND: &str = "#ffffff";
pub const FOREGROUND: &str = "#1c2430";
pub const MUTED: &str = "#5b6572";
pub const SILVER: &str = "#c3c9d1";
pub const LIGHT_GREY: &str = "#e4e7eb";
/// Blue and orange are distinguishable in every common kind of colour blindness.
pub const BLUE: &str = "#2166a5";
/// Pale enough for an error bar or a mean to show across it.
pub const LIGHT_BLUE: &str = "#6ba6d9";
pub const ORANGE: &str = "#eda04f";
/// An orange that is dark enough for text and thin lines.
pub const DARK_ORANGE: &str = "#b04a00";

/// An SVG fragment, with its origin at its own top left corner.
#[derive(Default)]
pub struct Canvas {
    markup: String,
    pub height: f64,
    /// The text of each mark's tooltip, collected for the figure's alt text.
    pub tooltips: Vec<String>,
}

pub type Point = (f64, f64);
pub type Tooltip = Option<String>;

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The horizontal alignment of text relative to its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextAnchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub colour: &'static str,
    pub width: f64,
    pub dashes: Option<&'static str>,
}

pub const GRID: Stroke = Stroke::solid(LIGHT_GREY, 1.0);
pub const BASELINE: Stroke = Stroke::solid(MUTED, 1.0);
pub const ERROR_BAR: Stroke = Stroke::solid(FOREGROUND, 1.2);
/// For a mean or a target.
pub const REFERENCE_LINE: Stroke = Stroke { colour: DARK_ORANGE, width: 1.5, dashes: Some("5 3") };

impl Stroke {
    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashes: None }
    }
}

impl Canvas {
    /// `y` is the middle of the line of text.
    pub fn text(&mut self, (x, y): Point, anchor: TextAnchor, font: Font, text: &str) {
        let anchor = match anchor {
            TextAnchor::Start => None,
            TextAnchor::Middle => Some("middle"),
            TextAnchor::End => Some("end"),
        };
        if !text.is_empty() {
            self.push(html! {
                text x=(px(x)) y=(px(y + 0.35 * font.size)) font-size=(font.size) fill=(font.colour)
                    font-weight=[font.is_bold.then_some("bold")] text-anchor=[anchor]
                    { (sanitise_xml(text)) }
            });
        }
    }

    /// Draws text over a background rectangle, so that no line runs through it.
    pub fn halo_text(&mut self, at: Point, anchor: TextAnchor, font: Font, text: &str) {
        self.rect(Rect::text_bounds(at, anchor, font, text), BACKGROUND, None);
        self.text(at, anchor, font, text);
    }

    /// Draws lines of text, vertically centred on `y`.
    pub fn text_lines(&mut self, (x, y): Point, anchor: TextAnchor, font: Font, lines: &[String]) {
        for (position, line) in lines.iter().enumerate() {
            let offset = position as f64 - (lines.len() - 1) as f64 / 2.0;
            self.text((x, y + offset * (font.size + 2.0)), anchor, font, line);
        }
    }

    /// Draws text rising at 45 degrees and ending at the point.
    pub fn rotated_text(&mut self, (x, y): Point, font: Font, text: &str) {
        let mut unrotated = Self::default();
        unrotated.text((0.0, 0.0), TextAnchor::End, font, text);
        let transform = format!("translate({} {}) rotate(-45)", px(x), px(y));
        self.push(html! { g transform=(transform) { (unrotated) } });
    }

    /// Adds left-aligned text below all that is drawn so far, wrapped to at most `max_lines`.
    pub fn paragraph(&mut self, font: Font, text: &str, width: f64, max_lines: usize) {
        self.append_lines(0.0, TextAnchor::Start, font, &font.wrap(text, width, max_lines));
    }

    pub fn append_lines(&mut self, x: f64, anchor: TextAnchor, font: Font, lines: &[String]) {
        for line in lines {
            self.text((x, self.height + font.line_height() / 2.0), anchor, font, line);
            self.height += font.line_height();
        }
    }

    pub fn rect(&mut self, area: Rect, fill: &str, tooltip: Tooltip) {
        let (Rect { x, y, width, height }, tooltip) = (area, self.tooltip(tooltip));
        self.push(html! {
            rect x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) fill=(fill) { (tooltip) }
        });
    }

    pub fn line(&mut self, points: &[Point], stroke: Stroke) {
        self.push(html! {
            polyline points=(format_points(points)) fill="none" stroke=(stroke.colour)
                stroke-width=(stroke.width) stroke-dasharray=[stroke.dashes]
                stroke-linejoin=[(points.len() > 2).then_some("round")] {}
        });
    }

    pub fn outline(&mut self, Rect { x, y, width, height }: Rect, stroke: Stroke) {
        self.push(html! {
            rect x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) fill="none"
                stroke=(stroke.colour) stroke-width=(stroke.width) {}
        });
    }

    pub fn cross(&mut self, area: Rect, stroke: Stroke) {
        self.line(&[(area.x, area.y), (area.right(), area.bottom())], stroke);
        self.line(&[(area.x, area.bottom()), (area.right(), area.y)], stroke);
    }

    pub fn circle(&mut self, at: Point, radius: f64, fill: &str, outline: Stroke, tip: Tooltip) {
        let tooltip = self.tooltip(tip);
        self.push(html! {
            circle cx=(px(at.0)) cy=(px(at.1)) r=(radius) fill=(fill) stroke=(outline.colour)
                stroke-width=(outline.width) { (tooltip) }
        });
    }

    pub fn polygon(&mut self, corners: &[Point], fill: &str, tooltip: Tooltip) {
        let tooltip = self.tooltip(tooltip);
        self.push(html! { polygon points=(format_points(corners)) fill=(fill) { (tooltip) } });
    }

    /// Draws a line with a cap at each end.
    pub fn error_bar(&mut self, from: Point, to: Point, stroke: Stroke) {
        let (dx, dy) = if from.1 == to.1 && from.0 != to.0 { (0.0, 3.0) } else { (3.0, 0.0) };
        let cap = |(x, y): Point| [(x - dx, y - dy), (x + dx, y + dy), (x, y)];
        let mut far = cap(to);
        far.reverse();
        self.line(&[cap(from), far].concat(), stroke);
    }

    /// Draws another canvas with its origin at the point.
    pub fn embed(&mut self, (x, y): Point, other: Self) {
        self.height = self.height.max(y + other.height);
        self.push(html! { g transform={ "translate(" (px(x)) " " (px(y)) ")" } { "\n" (other) } });
        self.tooltips.extend(other.tooltips);
    }

    /// Records the tooltip and returns its `title` element.
    fn tooltip(&mut self, tooltip: Tooltip) -> Markup {
        let markup =
            html! { @if let Some(tooltip) = &tooltip { title { (sanitise_xml(tooltip)) } } };
        self.tooltips.extend(tooltip);
        markup
    }

    fn push(&mut self, element: Markup) {
        self.markup += &element.0;
        self.markup.push('\n');
    }
}

impl Render for Canvas {
    fn render(&self) -> Markup {
        PreEscaped(self.markup.clone())
    }
}

impl Rect {
    pub fn from_corners((x1, y1): Point, (x2, y2): Point) -> Self {
        Self { x: x1.min(x2), y: y1.min(y2), width: (x2 - x1).abs(), height: (y2 - y1).abs() }
    }

    /// The bounding box of the text, slightly padded.
    pub fn text_bounds((x, y): Point, anchor: TextAnchor, font: Font, text: &str) -> Self {
        let (width, height) = (font.width(text), font.size + 2.0);
        let offset = match anchor {
            TextAnchor::Start => 0.0,
            TextAnchor::Middle => width / 2.0,
            TextAnchor::End => width,
        };
        Self { x: x - offset - 1.0, y: y - height / 2.0, width: width + 2.0, height }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// A line across its whole width.
    pub fn horizontal(self, y: f64) -> [Point; 2] {
        [(self.x, y), (self.right(), y)]
    }

    pub fn inset(self, amount: f64) -> Self {
        let far = (self.right() - amount, self.bottom() - amount);
        Self::from_corners((self.x + amount, self.y + amount), far)
    }

    pub fn contains(self, other: Self) -> bool {
        let horizontally = self.x <= other.x && other.right() <= self.right();
        horizontally && self.y <= other.y && other.bottom() <= self.bottom()
    }

    pub fn intersects(self, other: Self) -> bool {
        let horizontally = self.x < other.right() && other.x < self.right();
        horizontally && self.y < other.bottom() && other.y < self.bottom()
    }
}

/// Replaces the characters that XML forbids.
pub fn sanitise_xml(text: &str) -> String {
    text.chars().map(sanitise_xml_char).collect()
}

/// Adding zero turns `-0` into `0`.
fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0 + 0.0
}

fn format_points(points: &[Point]) -> String {
    points.iter().map(|&(x, y)| format!("{},{}", px(x), px(y))).collect::<Vec<_>>().join(" ")
}
