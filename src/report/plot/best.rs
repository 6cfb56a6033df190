//! Plots best play: for each decision, a map of the option taken over the two names that matter most.

use super::bars::{BarChart, BarRow};
use super::canvas::TextAnchor::{Middle, Start};
use super::canvas::{BACKGROUND, BLUE, Canvas, DARK_ORANGE, FOREGROUND, LIGHT_BLUE, ORANGE, Rect};
use super::data::{Datum, Dimension};
use super::figure::{Chart, Figure, MAX_PANELS};
use super::font::{Font, NUMBER};
use super::heat_map::{HeatMap, MAX_CELLS, Palette, cell_count, omission_note};
use super::scale::TickFormat;
use super::{FigureSpec, Wording};
use crate::program::{Type, Value};
use crate::report::best::title;
use crate::report::units::format_share;
use crate::study::best::{GameStudy, MAX_CATEGORIES, MapAxis, OptionMap};

/// Each fill with the colour of its text. The first few differ in luminance, to suit greyscale.
const COLOURS: [(&str, &str); MAX_CATEGORIES] = [
    ("#dbe6f1", FOREGROUND),
    (BLUE, BACKGROUND),
    (ORANGE, FOREGROUND),
    ("#26313f", BACKGROUND),
    (LIGHT_BLUE, FOREGROUND),
    (DARK_ORANGE, BACKGROUND),
    ("#f6e3a1", FOREGROUND),
    ("#8a939e", FOREGROUND),
];
/// A smaller share of a cell is not drawn.
const MIN_SHARE: f64 = 0.005;
const MAX_CELL_LABEL: usize = 8;
const MAX_LABELLED_CELLS: usize = 300;
const SWATCH: f64 = 14.0;

/// The options' names, and a short form of each that tells it from the others.
#[derive(Clone)]
struct OptionPalette {
    names: Vec<String>,
    labels: Vec<String>,
    /// Whether the cells have labels. A large map reads better as a picture.
    labels_cells: bool,
}

/// A map under its key.
struct KeyedMap(OptionPalette, HeatMap<OptionPalette>);

pub fn best(study: &GameStudy, headline: String, spec: &FigureSpec) -> String {
    let (mut figure, mut cells) = (Figure::default(), 0);
    figure.findings.push(headline);
    for decision in &study.decisions {
        if figure.panels.len() == MAX_PANELS || cells > MAX_CELLS {
            break;
        }
        let mut map = OptionMap::new(decision);
        map.categories.iter_mut().for_each(|name| *name = spec.wording.value(name));
        let title = spec.wording.sentence(&title(decision));
        let mut dimensions: Vec<_> =
            map.axes.iter().map(|axis| dimension(axis, &spec.wording)).collect();
        if dimensions.is_empty() {
            figure.add(title, shares_chart(&map));
            continue;
        } else if dimensions.len() == 1 {
            dimensions.insert(0, Dimension { labels: vec![String::new()], ..Dimension::default() });
        }
        let (axes, palette) = ([&dimensions[0], &dimensions[1]], OptionPalette::new(&map));
        let is_detailed = palette.labels_cells;
        let cell = |row, column| match map.cells.get(&[row, column]) {
            Some(shares) if is_detailed => shares.clone(),
            shares => shares.map(|shares| commonest_only(shares)).unwrap_or_default(),
        };
        let heat_map = HeatMap::new(axes, &palette, cell);
        figure.add(title, KeyedMap(palette, heat_map));
        cells += cell_count(axes);
        figure.notes.extend(dimensions.iter().filter_map(omission_note));
        if map.cells.values().any(|shares| drawn(shares).count() > 1) {
            figure.note(match decision.table.is_secret() {
                _ if !is_detailed => {
                    "Where best play varies within a cell, its commonest option is shown."
                }
                true => "A cell of several colours shows how often best play takes each option.",
                false => {
                    "In a cell of several colours, the best option turns on something else too."
                }
            });
        }
        if map.cells.len() < axes[0].labels.len() * axes[1].labels.len() {
            figure.note("No play reaches a blank cell.");
        }
    }
    figure.note_omitted(study.decisions.len() - figure.panels.len(), "hold some play fixed");
    figure.to_svg(spec)
}

fn dimension(axis: &MapAxis, wording: &Wording) -> Dimension {
    let label = |value: &Value| {
        let is_capped = axis.saturates_at.is_some_and(|cap| *value == Value::Int(cap));
        wording.value(&axis.ty.show(value)) + if is_capped { "+" } else { "" }
    };
    let numbers = axis.values.iter().filter(|_| !matches!(axis.ty, Type::Bool | Type::Enum(_)));
    let labels = axis.values.iter().map(label).collect();
    Dimension {
        name: wording.name(&axis.name),
        labels,
        numbers: numbers.map(Value::as_float).collect(),
    }
}

/// For a decision in which no name matters.
fn shares_chart(map: &OptionMap) -> BarChart {
    let row = |(name, share): (&String, &f64)| {
        BarRow::new(name, Datum::exact(*share, format_share(*share, 1)))
    };
    let rows = map.categories.iter().zip(map.cells.values().flatten()).map(row);
    BarChart::new("option", "how often best play takes it", TickFormat::Percent, rows.collect())
}

/// Keeps only the greatest share, since a small cell has no room for more.
fn commonest_only(shares: &[f64]) -> Vec<f64> {
    let greatest = drawn(shares).max_by(|x, y| x.1.total_cmp(&y.1)).map(|(category, _)| category);
    let kept =
        |(category, share): (usize, &f64)| if Some(category) == greatest { *share } else { 0.0 };
    shares.iter().enumerate().map(kept).collect()
}

/// Each category's position and share.
fn drawn(shares: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    shares.iter().copied().enumerate().filter(|(_, share)| *share >= MIN_SHARE)
}

impl OptionPalette {
    fn new(map: &OptionMap) -> Self {
        let names = map.categories.clone();
        let prefix = |name: &String, length| String::from_iter(name.chars().take(length));
        let label = |(position, name): (usize, &String)| {
            let is_unique = |length: &usize| {
                names.iter().filter(|other| prefix(other, *length) == prefix(name, *length)).count()
                    == 1
            };
            match (1..=3).find(is_unique) {
                _ if name.parse::<i64>().is_ok() => name.clone(),
                Some(length) => prefix(name, length),
                None => char::from(b'A' + position as u8).into(),
            }
        };
        Self {
            labels: names.iter().enumerate().map(label).collect(),
            names,
            labels_cells: map.cells.len() <= MAX_LABELLED_CELLS,
        }
    }
}

impl Palette for OptionPalette {
    /// Each category's share, or nothing if no situation lies there.
    type Cell = Vec<f64>;

    fn text_width(&self, shares: &Vec<f64>, font: Font) -> f64 {
        let labels = drawn(shares).map(|(category, _)| &self.labels[category]);
        if self.labels_cells { font.max_width(labels) } else { f64::INFINITY }
    }

    fn draw(
        &self,
        canvas: &mut Canvas,
        shares: &Vec<f64>,
        place: &str,
        area: Rect,
        font: Option<Font>,
    ) {
        let (total, mut x) = (drawn(shares).map(|(_, share)| share).sum::<f64>(), area.x);
        for (category, share) in drawn(shares) {
            let ((fill, colour), name) = (COLOURS[category], &self.names[category]);
            let part = Rect { x, width: area.width * share / total, ..area };
            let how_often =
                if share < 1.0 { format!(" {}", format_share(share, 0)) } else { String::new() };
            canvas.rect(part, fill, Some(format!("{place}: {name}{how_often}")));
            x = part.right();
            let Some(font) = font.map(|font| font.with_colour(colour)) else { continue };
            let full = self
                .names
                .iter()
                .all(|x| x.chars().count() <= MAX_CELL_LABEL && font.width(x) + 6.0 <= part.width);
            let text = if full { name } else { &self.labels[category] };
            if font.width(text) + 2.0 <= part.width {
                canvas.text(
                    (part.x + part.width / 2.0, part.y + part.height / 2.0),
                    Middle,
                    font,
                    text,
                );
            }
        }
    }
}

impl Chart for KeyedMap {
    fn preferred_width(&self) -> f64 {
        self.1.preferred_width()
    }

    fn draw(&self, width: f64) -> Canvas {
        let (Self(palette, map), mut canvas, (mut x, mut y)) =
            (self, Canvas::default(), (0.0, 0.0));
        for ((name, label), (fill, colour)) in
            palette.names.iter().zip(&palette.labels).zip(COLOURS)
        {
            let swatch = SWATCH.max(NUMBER.width(label) + 6.0);
            let name = if name == label {
                String::new()
            } else {
                NUMBER.truncate(name, width - swatch - 6.0)
            };
            let length = swatch + 5.0 + NUMBER.width(&name);
            if x > 0.0 && x + length > width {
                (x, y) = (0.0, y + SWATCH + 6.0);
            }
            let middle = y + (SWATCH + 2.0) / 2.0;
            canvas.rect(Rect { x, y, width: swatch, height: SWATCH + 2.0 }, fill, None);
            canvas.text((x + swatch / 2.0, middle), Middle, NUMBER.with_colour(colour), label);
            canvas.text((x + swatch + 5.0, middle), Start, NUMBER, &name);
            x += length + if name.is_empty() { 0.0 } else { 12.0 };
        }
        canvas.embed((0.0, y + SWATCH + 10.0), map.draw(width));
        canvas
    }
}
