//! A document of headings, tables and text, rendered for a terminal or as Markdown.
//!
//! Callers supply raw text. Alignment, wrapping, colour and escaping happen here.

mod markdown;
mod table;

pub use markdown::code_fence;
pub(super) use markdown::escape_markdown;
pub use table::{Align, TableCell, TextTable};

use anstyle::{Ansi256Color, AnsiColor, Style};

use super::text::{Theme, sanitise};
use super::wrapping::{wrap, wrap_lines};
use PageBlock::*;

/// ANSI 256-colour backgrounds from pale to deep blue, each with a contrasting foreground.
const SHADE_COLOURS: [(u8, u8); 8] =
    [(195, 16), (153, 16), (117, 16), (75, 16), (33, 231), (26, 231), (25, 231), (18, 231)];

#[derive(Default)]
pub struct Page {
    blocks: Vec<PageBlock>,
}

enum PageBlock {
    Heading(String),
    Table(TextTable),
    Line(TableCell),
    Preformatted(String),
    Wrappable(String),
    Prose(String),
    BlankLine,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TextStyle {
    #[default]
    Plain,
    Dim,
    Bold,
    Bar,
    Error,
    /// A heat-map level, from 0 for the minimum to 1 for the maximum.
    Shade(f64),
}

impl Page {
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blank_line();
        self.blocks.push(Heading(text.into()));
    }

    pub fn table(&mut self, table: TextTable) {
        self.blocks.push(Table(table));
    }

    pub fn line(&mut self, style: TextStyle, text: impl Into<String>) {
        self.blocks.push(Line(TableCell::new(style, text)));
    }

    pub fn lines(&mut self, style: TextStyle, texts: impl IntoIterator<Item: Into<String>>) {
        texts.into_iter().for_each(|text| self.line(style, text));
    }

    /// Adds whole lines that are already sanitised, and styled for the page's [`Theme`].
    pub fn preformatted(&mut self, lines: String) {
        self.blocks.extend((!lines.is_empty()).then_some(Preformatted(lines)));
    }

    /// As [`Self::preformatted`], but the lines may be wrapped to the terminal's width.
    pub fn wrappable(&mut self, lines: String) {
        self.blocks.extend((!lines.is_empty()).then_some(Wrappable(lines)));
    }

    /// As [`Self::wrappable`], for lines that are sentences and so need no code block.
    pub fn prose(&mut self, lines: String) {
        self.blocks.extend((!lines.is_empty()).then_some(Prose(lines)));
    }

    /// Adds a blank line, unless it would be leading, trailing or repeated.
    pub fn blank_line(&mut self) {
        if !matches!(self.blocks.last(), None | Some(BlankLine)) {
            self.blocks.push(BlankLine);
        }
    }

    pub fn to_text(&self, theme: Theme) -> String {
        let paragraph = |style: TextStyle, text: &str| -> String {
            let text = sanitise(text);
            wrap(&text, 0, theme).iter().map(|x| theme.paint(style.to_ansi(), x) + "\n").collect()
        };
        let blocks = self.blocks.iter().map(|block| match block {
            Heading(text) => paragraph(TextStyle::Bold, text),
            Table(table) => table.to_text(theme),
            Line(cell) => paragraph(cell.style, &cell.text),
            Preformatted(lines) => lines.clone(),
            Wrappable(lines) => wrap_lines(lines, theme.width.unwrap_or(usize::MAX)),
            Prose(lines) => {
                let wrapped = lines.lines().map(|line| wrap(line, 2, theme).join("\n  ") + "\n");
                wrapped.collect()
            }
            BlankLine => "\n".into(),
        });
        let mut text: String = blocks.collect();
        if matches!(self.blocks.last(), Some(BlankLine)) {
            text.pop();
        }
        text
    }

    pub fn to_markdown(&self) -> String {
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Heading(text) => Some(format!("### {}\n", escape_markdown(text))),
            Table(table) => Some(table.to_markdown()),
            Line(cell) => Some(escape_markdown(&cell.text) + "\n"),
            Preformatted(lines) | Wrappable(lines) => Some(code_fence("text", lines)),
            Prose(lines) => {
                let paragraphs = lines.lines().map(|line| escape_markdown(line.trim()) + "\n");
                Some(paragraphs.collect::<Vec<_>>().join("\n"))
            }
            BlankLine => None,
        });
        blocks.collect::<Vec<_>>().join("\n")
    }
}

impl TextStyle {
    pub fn to_ansi(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Dim => Style::new().dimmed(),
            Self::Bold => Style::new().bold(),
            Self::Bar => AnsiColor::Cyan.on_default(),
            Self::Error => AnsiColor::Red.on_default(),
            Self::Shade(level) => {
                let (background, foreground) = pick_level(&SHADE_COLOURS, level);
                Ansi256Color(foreground).on(Ansi256Color(background))
            }
        }
    }
}

fn pick_level<T: Copy>(scale: &[T], level: f64) -> T {
    // The epsilon stops rounding error from splitting equal values at a shade boundary.
    scale[((level * scale.len() as f64 + 1e-9) as usize).min(scale.len() - 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) const NARROW: Theme = Theme { colour: false, width: Some(24) };

    #[test]
    fn headings_and_remarks_are_broken_only_for_a_terminal() {
        let (mut page, text) = (Page::default(), "one two three four five six");
        page.heading(text);
        page.line(TextStyle::Dim, text);
        assert_eq!(page.to_text(NARROW), "one two three four five\nsix\n".repeat(2));
        assert_eq!(page.to_text(Theme::PLAIN), format!("{text}\n").repeat(2));
    }
}
