//! Lays out a whole figure: a title, charts side by side where they fit, and footnotes.

use maud::html;
use rustc_hash::FxHashSet;

use super::FigureSpec;
use super::canvas::{BACKGROUND, Canvas, GRID, sanitise_xml};
use super::font::{AXIS, FONT_FAMILY, Font, HEADING, LABEL, SMALL, SUBTITLE, TITLE};
use crate::report::text::{format_count, truncate_middle};

pub const MAX_PANELS: usize = 12;
const MAX_SENTENCES: usize = 12;
const MAX_FAILURES: usize = 4;
/// How many tooltips the alt text lists, and the columns allowed for each.
const MAX_TOOLTIPS: usize = 48;
const MAX_TOOLTIP_WIDTH: usize = 300;
const PANEL_GAP: f64 = 28.0;

pub trait Chart {
    /// The minimum width at which the chart omits nothing. It is infinite for a chart that must
    /// have a row to itself.
    fn preferred_width(&self) -> f64;

    fn draw(&self, width: f64) -> Canvas;
}

/// A chart under its own heading and caption, either of which may be empty.
pub struct Panel {
    /// The title of the section that this panel starts, if it starts one.
    pub section: Option<String>,
    pub heading: String,
    pub caption: String,
    pub chart: Box<dyn Chart>,
}

#[derive(Default)]
pub struct Figure {
    /// Sentences that are part of the result, shown above the charts.
    pub findings: Vec<String>,
    pub panels: Vec<Panel>,
    pub notes: Vec<String>,
}

impl Panel {
    pub fn new(heading: impl Into<String>, chart: impl Chart + 'static) -> Self {
        let heading = heading.into();
        Self { section: None, heading, caption: String::new(), chart: Box::new(chart) }
    }

    fn draw_header(&self, width: f64) -> Canvas {
        let mut header = Canvas::default();
        header.paragraph(HEADING, &self.heading, width, 3);
        header.paragraph(AXIS, &self.caption, width, 4);
        header.height += if header.height > 0.0 { 6.0 } else { 0.0 };
        let texts = [&self.heading, &self.caption].into_iter().filter(|text| !text.is_empty());
        header.tooltips.extend(texts.cloned());
        header
    }
}

impl Figure {
    pub fn add(&mut self, heading: impl Into<String>, chart: impl Chart + 'static) -> &mut Panel {
        self.panels.push_mut(Panel::new(heading, chart))
    }

    pub fn note(&mut self, note: &str) {
        self.notes.push(note.into());
    }

    /// Adds a note on how many bars are omitted, if any.
    pub fn note_hidden(&mut self, bars: usize, noun: &str) {
        self.notes.extend((bars > 0).then(|| format!("Not shown: {}.", format_count(bars, noun))));
    }

    /// Adds a note on how many charts are omitted, if any, and how to see them.
    pub fn note_omitted(&mut self, charts: usize, remedy: &str) {
        let note = || format!("{} left out: {remedy}.", format_count(charts, "more chart"));
        self.notes.extend((charts > 0).then(note));
    }

    /// Adds the first few error messages as notes.
    pub fn note_failures(&mut self, reasons: Vec<String>) {
        self.notes.extend(truncate_sentences(reasons, MAX_FAILURES));
    }

    pub fn to_svg(&self, spec: &FigureSpec) -> String {
        let width = f64::from(spec.width.clamp(300, 2000));
        let (margin, title) = if width < 480.0 { (14.0, 16.0) } else { (24.0, TITLE.size) };
        let (content_width, title) = (width - 2.0 * margin, Font { size: title, ..TITLE });
        let mut body = Canvas::default();
        body.paragraph(title, &spec.title, content_width, 4);
        body.paragraph(SUBTITLE, &spec.subtitle, content_width, 4);
        add_gap(&mut body, if self.findings.is_empty() { 0.0 } else { 10.0 });
        let findings: Vec<_> = self.findings.iter().map(|x| spec.wording.sentence(x)).collect();
        for finding in truncate_sentences(findings.clone(), MAX_SENTENCES) {
            body.paragraph(LABEL, &finding, content_width, 5);
        }
        body.tooltips.extend(findings);
        let can_share_row = |panel: &Panel| panel.chart.preferred_width().is_finite();
        let is_run = |a: &_, b: &Panel| can_share_row(a) && can_share_row(b) && b.section.is_none();
        for run in self.panels.chunk_by(is_run) {
            let is_first = std::ptr::eq(&run[0], &self.panels[0]);
            add_gap(&mut body, if is_first || !can_share_row(&run[0]) { 14.0 } else { 24.0 });
            if let Some(section) = &run[0].section {
                add_section(&mut body, section, content_width);
            }
            add_panels(&mut body, run, content_width);
        }
        let mut seen = FxHashSet::default();
        let notes = self.notes.iter().filter(|note| seen.insert(*note));
        let notes = notes.map(|note| spec.wording.sentence(note)).collect();
        let notes = [truncate_sentences(notes, MAX_SENTENCES), spec.notes.clone()].concat();
        add_gap(&mut body, if notes.is_empty() { 0.0 } else { 14.0 });
        for note in &notes {
            body.paragraph(SMALL, note, content_width, 5);
        }
        let description = alt_text(spec, &body.tooltips, &notes);
        let mut root = Canvas::default();
        root.embed((margin, margin - 4.0), body);
        let height = (root.height + margin - 4.0).ceil();
        let name = [&spec.title, &spec.subtitle].into_iter().find(|text| !text.is_empty());
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } font-family=(FONT_FAMILY) {
                "\n" title { (sanitise_xml(name.map_or("Plot", String::as_str))) }
                "\n" desc { (sanitise_xml(&description)) }
                "\n" rect width=(width) height=(height) fill=(BACKGROUND) {}
                "\n" (root)
            }
        };
        svg.into_string() + "\n"
    }
}

fn add_section(body: &mut Canvas, title: &str, content_width: f64) {
    let font = Font { size: 14.0, ..HEADING };
    body.paragraph(font, title, content_width, 4);
    body.line(&[(0.0, body.height + 3.0), (content_width, body.height + 3.0)], GRID);
    body.height += 11.0;
    body.tooltips.push(title.into());
}

/// Greedily packs the panels into rows of equal columns, as many as their preferred widths allow.
fn add_panels(body: &mut Canvas, panels: &[Panel], content_width: f64) {
    let (mut rest, limit) = (panels, if panels.len() == 4 { 2 } else { 3 });
    let panel_width = |columns: usize| (content_width + PANEL_GAP) / columns as f64 - PANEL_GAP;
    let mut previous_columns = 1;
    while !rest.is_empty() {
        let fits = |&columns: &usize| {
            let is_narrow = |panel: &Panel| panel.chart.preferred_width() <= panel_width(columns);
            // An incomplete last row keeps the columns of the row above.
            (columns <= rest.len() || columns == previous_columns)
                && rest.iter().take(columns).all(is_narrow)
        };
        let columns =
            [previous_columns, 3, 2].into_iter().filter(|n| (2..=limit).contains(n)).find(fits);
        let columns = columns.unwrap_or(1);
        let (row, remaining) = rest.split_at(columns.min(rest.len()));
        add_gap(body, if rest.len() == panels.len() { 0.0 } else { 22.0 });
        let (top, width) = (body.height, panel_width(columns));
        let headers: Vec<_> = row.iter().map(|panel| panel.draw_header(width)).collect();
        let header_height = headers.iter().map(|header| header.height).fold(0.0, f64::max);
        for (column, (panel, header)) in row.iter().zip(headers).enumerate() {
            let x = column as f64 * (width + PANEL_GAP);
            body.embed((x, top), header);
            body.embed((x, top + header_height), panel.chart.draw(width));
        }
        (rest, previous_columns) = (remaining, columns);
    }
}

fn truncate_sentences(mut sentences: Vec<String>, limit: usize) -> Vec<String> {
    if sentences.len() > limit {
        sentences.truncate(limit);
        sentences.push("The text report gives more.".into());
    }
    sentences
}

/// Adds vertical space, unless the canvas is empty.
fn add_gap(body: &mut Canvas, gap: f64) {
    body.height += if body.height > 0.0 { gap } else { 0.0 };
}

fn alt_text(spec: &FigureSpec, tooltips: &[String], notes: &[String]) -> String {
    let more = (tooltips.len() > MAX_TOOLTIPS).then(|| "And more".to_string());
    let all = [&spec.subtitle].into_iter().chain(tooltips.iter().take(MAX_TOOLTIPS)).chain(&more);
    let sentences = all.chain(notes).filter(|text| !text.is_empty());
    let sentences = sentences.map(|text| truncate_middle(text, MAX_TOOLTIP_WIDTH));
    sentences.map(|text| format!("{}.", text.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
}
