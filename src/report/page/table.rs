//! A table of styled cells, aligned and split to fit a terminal, or written as Markdown.

use std::ops::Range;

use super::{TextStyle, escape_markdown, pick_level};
use crate::report::text::{Theme, display_width};
use crate::report::wrapping::wrap_columns;

const COLUMN_SEPARATOR: &str = "  ";
const SHADE_GLYPHS: [char; 4] = ['░', '▒', '▓', '█'];

#[derive(Default)]
pub struct TextTable {
    pub columns: Vec<TableColumn>,
    pub rows: Vec<Vec<TableCell>>,
    /// A table that is too wide is split into column groups, each repeating this many leading
    /// columns. With 0, it is never split.
    pub key_columns: usize,
}

pub struct TableColumn {
    pub title: String,
    pub align: Align,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Clone, Copy)]
struct ColumnLayout {
    width: usize,
    align: Align,
    /// Every cell then reserves space for a shade, so that the numbers align.
    is_shaded: bool,
}

#[derive(Clone, Default)]
pub struct TableCell {
    pub text: String,
    pub style: TextStyle,
    /// Highlighted, with or without colour.
    pub is_marked: bool,
}

impl TextTable {
    pub fn column(&mut self, align: Align, title: impl Into<String>) {
        self.columns.push(TableColumn { title: title.into(), align });
    }

    pub fn add_columns(&mut self, align: Align, titles: impl IntoIterator<Item: Into<String>>) {
        titles.into_iter().for_each(|title| self.column(align, title));
    }

    pub fn add_row(&mut self, texts: impl IntoIterator<Item = String>) {
        self.rows.push(texts.into_iter().map(TableCell::plain).collect());
    }

    /// Adds a column with a cell for each existing row.
    pub fn fill_column(&mut self, align: Align, title: &str, cells: Vec<TableCell>) {
        self.column(align, title);
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// The display width of each column.
    pub fn column_widths(&self, theme: Theme) -> Vec<usize> {
        self.column_layouts(theme).iter().map(|layout| layout.width).collect()
    }

    fn column_layouts(&self, theme: Theme) -> Vec<ColumnLayout> {
        let layout = |(position, column): (usize, &TableColumn)| {
            let cells = self.rows.iter().filter_map(|row| row.get(position));
            let is_shaded = cells.clone().any(|cell| matches!(cell.style, TextStyle::Shade(_)));
            let layout = ColumnLayout { width: 0, align: column.align, is_shaded };
            let title = TableCell::plain(&column.title);
            let width = |cell: &TableCell| display_width(&cell.decorated_text(layout, theme));
            ColumnLayout { width: cells.map(width).fold(width(&title), usize::max), ..layout }
        };
        self.columns.iter().enumerate().map(layout).collect()
    }

    pub(super) fn to_text(&self, theme: Theme) -> String {
        let layouts = self.column_layouts(theme);
        let title = |column: &TableColumn| TableCell::new(TextStyle::Dim, &column.title);
        let titles: Vec<_> = self.columns.iter().map(title).collect();
        let line = |row: &Vec<TableCell>, group: Range<usize>| {
            let cell = |at: usize| Some(row.get(at)?.render_padded(layouts[at], theme));
            let cells: Vec<_> = (0..self.key_columns).chain(group).filter_map(cell).collect();
            cells.join(COLUMN_SEPARATOR).trim_end().to_owned() + "\n"
        };
        let rows = || std::iter::once(&titles).chain(&self.rows);
        let groups = self.split_columns(&layouts, theme).into_iter();
        let strips = groups.map(|group| rows().map(|row| line(row, group.clone())).collect());
        strips.collect::<Vec<String>>().join("\n")
    }

    /// Splits the non-key columns into groups that each fit the terminal.
    fn split_columns(&self, layouts: &[ColumnLayout], theme: Theme) -> Vec<Range<usize>> {
        let (keys, gap) = (self.key_columns, COLUMN_SEPARATOR.len());
        let max_width = theme.width.filter(|_| keys > 0).map_or(usize::MAX, |width| width + gap);
        let widths: Vec<_> = layouts.iter().map(|layout| layout.width + gap).collect();
        let mut groups = wrap_columns(&widths, keys, max_width);
        // Avoid an orphan: a last column, such as the average, alone in its group.
        if let [.., previous, last] = &mut groups[..]
            && last.len() == 1
            && previous.len() > 2
            && widths[..keys].iter().chain(&widths[last.start - 1..]).sum::<usize>() <= max_width
        {
            (previous.end, last.start) = (previous.end - 1, last.start - 1);
        }
        groups
    }

    pub(super) fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let titles = self.columns.iter().map(|column| escape_markdown(&column.title));
        let rules = self.columns.iter().map(|c| if c.align == Align::Left { ":--" } else { "--:" });
        let mut text = line(titles.collect()) + &line(rules.map(String::from).collect());
        for row in &self.rows {
            let mut cells: Vec<_> = row.iter().map(TableCell::to_markdown).collect();
            cells.resize(self.columns.len(), String::new());
            text += &line(cells);
        }
        text
    }
}

impl TableCell {
    pub fn new(style: TextStyle, text: impl Into<String>) -> Self {
        Self { text: text.into(), style, is_marked: false }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(TextStyle::Plain, text)
    }

    /// A bar of `length` columns, to an eighth of a column.
    pub fn bar(length: f64) -> Self {
        let eighths = (length * 8.0).round() as usize;
        let partial_block = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        Self::new(TextStyle::Bar, "█".repeat(eighths / 8) + partial_block)
    }

    /// The text with its highlight marker, and with a shade glyph if colour is off.
    fn decorated_text(&self, layout: ColumnLayout, theme: Theme) -> String {
        let text = if self.is_marked { format!("*{}", self.text) } else { self.text.clone() };
        match self.style {
            _ if !layout.is_shaded => text,
            _ if theme.colour => format!(" {text} "),
            TextStyle::Shade(level) => format!("{text} {}", pick_level(&SHADE_GLYPHS, level)),
            _ => text + "  ",
        }
    }

    fn render_padded(&self, layout: ColumnLayout, theme: Theme) -> String {
        let text = self.decorated_text(layout, theme);
        let padding = " ".repeat(layout.width - display_width(&text));
        let style = if self.is_marked { self.style.to_ansi().bold() } else { self.style.to_ansi() };
        match layout.align {
            _ if text.is_empty() => padding,
            Align::Left => theme.paint(style, &text) + &padding,
            Align::Right => theme.paint(style, &(padding + &text)),
        }
    }

    fn to_markdown(&self) -> String {
        let text = escape_markdown(self.text.trim());
        if self.is_marked { format!("**{text}**") } else { text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::page::tests::NARROW;

    #[test]
    fn a_wide_table_leaves_no_column_alone_in_its_last_strip() {
        let mut table = TextTable { key_columns: 1, ..TextTable::default() };
        table.add_columns(Align::Left, ["n", "one", "two", "three", "four", "average"]);
        assert_eq!(table.to_text(NARROW), "n  one  two  three\n\nn  four  average\n");
    }
}
