//! A heat map: a coloured cell for each pair of two inputs' values, labelled if the text fits.

use std::f64::consts::FRAC_1_SQRT_2;

use super::canvas::TextAnchor::{End, Middle};
use super::canvas::{BACKGROUND, Canvas, FOREGROUND, Rect, SILVER, Stroke};
use super::colour_map::ColourMap;
use super::data::{Datum, Dimension};
use super::figure::Chart;
use super::font::{AXIS, Font, NUMBER, SMALL, SMALL_NUMBER};
use super::scale::draw_x_title;
use crate::report::bins::nice_numbers;
use crate::source::limits::format_thousands;

/// An axis with more values than this is subsampled at a regular stride.
const MAX_AXIS_VALUES: usize = 51;
/// Further charts are omitted once a figure has this many cells.
pub const MAX_CELLS: usize = 5_000;
const ROW_HEIGHT: f64 = 32.0;
const MAX_ROTATED_WIDTH: f64 = 150.0;
const PADDING: f64 = 8.0;
/// Numbers that need more width than this fit in no plot.
const MAX_NUMBERS_WIDTH: f64 = 850.0;
/// A narrower map whose numbers do not fit is cut into bands of columns, one under another.
const MIN_UNBANDED_WIDTH: f64 = 600.0;
const BAND_GAP: f64 = 12.0;

/// How a map's cells are coloured and labelled.
pub trait Palette: Clone {
    type Cell: Clone;

    fn text_width(&self, cell: &Self::Cell, font: Font) -> f64;

    /// `place` names the cell, for its tooltip. There is no `font` if labels do not fit.
    fn draw(
        &self,
        canvas: &mut Canvas,
        cell: &Self::Cell,
        place: &str,
        area: Rect,
        font: Option<Font>,
    );
}

pub struct HeatMap<P: Palette> {
    y_axis: Dimension,
    x_axis: Dimension,
    /// In row-major order.
    cells: Vec<P::Cell>,
    palette: P,
}

impl<P: Palette> HeatMap<P> {
    /// `cell` takes an index into `y_axis` and one into `x_axis`.
    pub fn new(
        [y_axis, x_axis]: [&Dimension; 2],
        palette: &P,
        cell: impl Fn(usize, usize) -> P::Cell,
    ) -> Self {
        let rows = visible(y_axis).map(|row| visible(x_axis).zip(std::iter::repeat(row)));
        let cells = rows.flatten().map(|(column, row)| cell(row, column)).collect();
        let [y_axis, x_axis] = [y_axis, x_axis].map(|axis| Dimension {
            name: axis.name.clone(),
            labels: axis.labels.iter().step_by(sample_stride(axis)).cloned().collect(),
            numbers: axis.numbers.iter().step_by(sample_stride(axis)).copied().collect(),
        });
        Self { y_axis, x_axis, cells, palette: palette.clone() }
    }

    /// The same rows, with only these columns.
    fn band(&self, columns: &[usize]) -> Self {
        let Dimension { name, labels, numbers } = &self.x_axis;
        let x_axis = Dimension {
            name: name.clone(),
            labels: columns.iter().map(|&at| labels[at].clone()).collect(),
            numbers: columns.iter().filter_map(|&at| numbers.get(at).copied()).collect(),
        };
        let cell =
            |row: usize, column: usize| self.cells[row * labels.len() + columns[column]].clone();
        Self::new([&self.y_axis, &x_axis], &self.palette, cell)
    }

    /// The width left of the cells, if they are `count` to a row.
    fn left_margin(&self, width: f64, count: usize) -> f64 {
        let left = NUMBER.max_width(&self.y_axis.labels).min(0.34 * width) + PADDING;
        if self.horizontal_labels((width - left) / count as f64).is_some() {
            return left;
        }
        // Rotated labels extend down and to the left, under the row labels.
        let overhang = NUMBER.max_width(self.x_axis.labels.iter().take(2)).min(MAX_ROTATED_WIDTH);
        left.max((overhang * FRAC_1_SQRT_2).min(0.25 * width))
    }

    /// The cell width needed to show every label.
    fn numbers_width(&self, font: Font) -> f64 {
        self.cells.iter().map(|cell| self.palette.text_width(cell, font)).fold(0.0, f64::max) + 4.0
    }

    fn draw_cell(&self, canvas: &mut Canvas, position: usize, area: Rect, font: Option<Font>) {
        let columns = self.x_axis.labels.len();
        let coordinates = [(&self.y_axis, position / columns), (&self.x_axis, position % columns)];
        let named = coordinates.into_iter().filter(|(dimension, _)| !dimension.name.is_empty());
        let place: Vec<_> =
            named.map(|(x, index)| format!("{} = {}", x.name, x.labels[index])).collect();
        self.palette.draw(canvas, &self.cells[position], &place.join(", "), area, font);
    }

    /// The wrapped column labels, or `None` if they must be rotated to avoid splitting a word.
    fn horizontal_labels(&self, column: f64) -> Option<Vec<Vec<String>>> {
        let (labels, available) = (&self.x_axis.labels, column - 4.0);
        if !self.x_axis.numbers.is_empty() && NUMBER.max_width(labels) < 60.0 {
            let step = nice_stride(NUMBER.max_width(labels) + 8.0, column);
            let kept =
                |at: usize| Vec::from_iter(at.is_multiple_of(step).then(|| labels[at].clone()));
            return Some((0..labels.len()).map(kept).collect());
        }
        let words = labels.iter().flat_map(|label| label.split_inclusive(['_', ' ']));
        let lines: Vec<_> = labels.iter().map(|label| NUMBER.wrap(label, available, 3)).collect();
        let is_untruncated = !lines.iter().flatten().any(|line| line.contains('…'));
        let splits_well = NUMBER.max_width(words) <= available || available > 90.0;
        (is_untruncated && splits_well || available > MAX_ROTATED_WIDTH).then_some(lines)
    }

    fn draw_column_labels(&self, canvas: &mut Canvas, plot: Rect, width: f64) {
        let column = plot.width / self.x_axis.labels.len() as f64;
        let (middle, top) =
            (|index: usize| plot.x + (index as f64 + 0.5) * column, plot.bottom() + 4.0);
        canvas.height = top;
        if let Some(labels) = self.horizontal_labels(column) {
            for (index, lines) in labels.iter().enumerate() {
                let (height, half) = (14.0 * lines.len() as f64, NUMBER.max_width(lines) / 2.0);
                if middle(index) + half <= width {
                    canvas.text_lines((middle(index), top + height / 2.0), Middle, NUMBER, lines);
                    canvas.height = canvas.height.max(top + height);
                }
            }
        } else {
            let step = nice_stride(16.0, column);
            for (index, label) in self.x_axis.labels.iter().enumerate().step_by(step) {
                let label =
                    NUMBER.truncate(label, MAX_ROTATED_WIDTH.min(middle(index) / FRAC_1_SQRT_2));
                canvas.rotated_text((middle(index), top + 3.0), NUMBER, &label);
                let label_height = NUMBER.width(&label) * FRAC_1_SQRT_2 + 8.0;
                canvas.height = canvas.height.max(top + label_height);
            }
        }
        canvas.height += 3.0;
        draw_x_title(canvas, &self.x_axis.name, plot, width);
    }

    /// The cells are as wide as if there were `count` to a row.
    fn draw_band(&self, width: f64, left: f64, count: usize) -> Canvas {
        let (rows, columns) = (self.y_axis.labels.len(), self.x_axis.labels.len());
        let available = NUMBER.max_width(&self.y_axis.labels).min(0.34 * width);
        let column = (width - left) / count as f64;
        let fits = |font: &Font| self.numbers_width(*font) + 1.0 <= column;
        let font = [NUMBER, SMALL_NUMBER].into_iter().find(fits);
        let labels: Vec<_> =
            self.y_axis.labels.iter().map(|x| NUMBER.wrap(x, available, 2)).collect();
        let row = match font {
            Some(_) if rows <= 6 && column >= 70.0 => 44.0,
            _ if labels.iter().any(|lines| lines.len() > 1) => ROW_HEIGHT,
            Some(_) if rows > 12 => 22.0,
            Some(_) => ROW_HEIGHT,
            None if self.y_axis.numbers.is_empty() => column.clamp(16.0, ROW_HEIGHT).round(),
            None => column.min(480.0 / rows as f64).clamp(6.0, ROW_HEIGHT).round(),
        };
        let plot =
            Rect { x: left, y: 20.0, width: column * columns as f64, height: row * rows as f64 };

        let mut canvas = Canvas::default();
        let name = AXIS.truncate(&self.y_axis.name, width);
        canvas.text(((left - PADDING).max(AXIS.width(&name)), 8.0), End, AXIS, &name);
        for (index, lines) in labels.iter().enumerate().step_by(nice_stride(15.0, row)) {
            let y = plot.y + (index as f64 + 0.5) * row;
            canvas.text_lines((left - PADDING, y), End, NUMBER, lines);
        }
        let gap = if column.min(row) >= 14.0 { 0.5 } else { 0.0 };
        for position in 0..self.cells.len() {
            // On whole pixels, so that the cells meet without seams.
            let x = |column_index: usize| (plot.x + column_index as f64 * column).round();
            let (y, index) = (plot.y + (position / columns) as f64 * row, position % columns);
            let area =
                Rect::from_corners((x(index), y), (x(index + 1) - 2.0 * gap, y + row - 2.0 * gap));
            self.draw_cell(&mut canvas, position, area, font);
        }
        self.draw_column_labels(&mut canvas, plot, width);
        canvas
    }
}

impl<P: Palette> Chart for HeatMap<P> {
    fn preferred_width(&self) -> f64 {
        let columns = self.x_axis.labels.len() as f64;
        let labels = NUMBER.max_width(&self.y_axis.labels) + PADDING;
        // A map whose numbers fit at no supported width may as well be small.
        let cells = Some(columns * (self.numbers_width(SMALL_NUMBER) + 1.0))
            .filter(|&all| all < MAX_NUMBERS_WIDTH);
        (labels + cells.unwrap_or(columns * 6.0)).max(labels / 0.34).max(190.0)
    }

    fn draw(&self, width: f64) -> Canvas {
        let (columns, needed) = (self.x_axis.labels.len(), self.numbers_width(SMALL_NUMBER) + 1.0);
        let may_band = width < MIN_UNBANDED_WIDTH && columns as f64 * needed < MAX_NUMBERS_WIDTH;
        let fits = |&count: &usize| count as f64 * needed <= width - self.left_margin(width, count);
        let counts = (1..columns).map(|bands| columns.div_ceil(bands));
        let count = counts.filter(|_| may_band).find(fits).unwrap_or(columns);
        let (mut canvas, left) = (Canvas::default(), self.left_margin(width, count));
        for band in Vec::from_iter(0..columns).chunks(count.max(1)) {
            let top = if band[0] == 0 { 0.0 } else { canvas.height + BAND_GAP };
            canvas.embed((0.0, top), self.band(band).draw_band(width, left, count));
        }
        canvas
    }
}

impl Palette for ColourMap {
    type Cell = Datum;

    /// An empty cell can show a cross instead of text.
    fn text_width(&self, cell: &Datum, font: Font) -> f64 {
        match cell.number {
            None => 0.0,
            Some(_) if cell.is_marked => font.bold().width(&cell.text) + 6.0,
            Some(_) => font.width(&cell.text),
        }
    }

    fn draw(&self, canvas: &mut Canvas, cell: &Datum, place: &str, area: Rect, font: Option<Font>) {
        if cell.number.is_none() && cell.text.is_empty() {
            return;
        }
        let tooltip = Some(format!("{place}: {}", cell.text));
        let middle = (area.x + area.width / 2.0, area.y + area.height / 2.0);
        let Some(value) = cell.value() else {
            canvas.rect(area, BACKGROUND, tooltip);
            canvas.outline(area.inset(0.5), Stroke::solid(SILVER, 1.0));
            if area.height >= 16.0 && SMALL.width(&cell.text) + 4.0 <= area.width {
                canvas.text(middle, Middle, SMALL, &cell.text);
            } else {
                let half = (area.width.min(area.height) / 2.0 - 1.0).min(5.0);
                let cross = Rect::from_corners(middle, middle).inset(-half);
                canvas.cross(cross, Stroke::solid(SMALL.colour, 1.0));
            }
            return;
        };
        let (fill, colour) = self.colours_for(value);
        canvas.rect(area, &fill, tooltip);
        match font.map(|font| Font { colour, is_bold: cell.is_marked, ..font }) {
            Some(font) => canvas.text(middle, Middle, font, &cell.text),
            // A minus sign, since in greyscale a loss would look like a gain.
            None if self.is_diverging && value < 0.0 => {
                let ((x, y), half) = (middle, (area.width / 4.0).min(4.0));
                canvas.line(&[(x - half, y), (x + half, y)], Stroke::solid(colour, 1.0));
            }
            None => {}
        }
        if cell.is_marked {
            canvas.outline(area.inset(0.75), Stroke::solid(FOREGROUND, 1.5));
            if colour == BACKGROUND && font.is_some() {
                canvas.outline(area.inset(2.0), Stroke::solid(BACKGROUND, 1.0));
            }
        }
    }
}

pub fn cell_count([y_axis, x_axis]: [&Dimension; 2]) -> usize {
    visible(y_axis).count() * visible(x_axis).count()
}

/// A note for a dimension that is subsampled.
pub fn omission_note(dimension: &Dimension) -> Option<String> {
    let (name, all) = (&dimension.name, format_thousands(dimension.labels.len() as u64));
    let stride = sample_stride(dimension);
    (stride > 1).then(|| format!("Of the {all} values of {name}, one in {stride} is shown."))
}

fn visible(dimension: &Dimension) -> impl Iterator<Item = usize> + use<> {
    (0..dimension.labels.len()).step_by(sample_stride(dimension))
}

fn sample_stride(dimension: &Dimension) -> usize {
    nice_stride(dimension.labels.len() as f64, MAX_AXIS_VALUES as f64)
}

/// The smallest nice number n for which `n * unit_size >= needed`.
fn nice_stride(needed: f64, unit_size: f64) -> usize {
    let stride = nice_numbers().find(|&stride| stride as f64 * unit_size >= needed);
    stride.and_then(|stride| stride.try_into().ok()).unwrap_or(usize::MAX)
}
