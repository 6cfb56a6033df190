//! What every answer has, and the ways to render one.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::{Diagnostic, Error, ModuleAssumptions};
use crate::program::EnumType;
use crate::report::json::{self, LineBreaks};
use crate::report::page::{Page, TextStyle};
use crate::report::plot::{FigureSpec, Wording};
use crate::report::{Theme, assumptions_note};
use crate::source::Sources;

/// The answer to a request. It dereferences to a `T`, and serialises as one.
pub struct Answer<T> {
    pub(crate) body: T,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) assumed: Vec<ModuleAssumptions>,
    /// An error that leaves something to show first. A public method returns it instead.
    pub(crate) failure: Option<Error>,
    /// These two hold the author's words, for a plot.
    pub(super) sources: Sources,
    pub(super) enums: Arc<[Arc<EnumType>]>,
}

/// A way to write an answer out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// For people, without colour.
    Text,
    /// For programs.
    Json,
    /// For spreadsheets.
    Csv,
    /// For blogs.
    Markdown,
}

/// An answer that has every [`Format`]. It cannot be named outside the crate.
pub trait Report: Serialize + Sized {
    const LINE_BREAKS: LineBreaks = &[];

    fn page(answer: &Answer<Self>, theme: Theme) -> Page;
    fn csv(answer: &Answer<Self>) -> String;

    fn text(answer: &Answer<Self>, theme: Theme) -> String {
        Self::page(answer, theme).to_text(theme)
    }

    fn json(answer: &Answer<Self>) -> String {
        let mut out = Vec::new();
        json::write(&mut out, answer, Self::LINE_BREAKS);
        String::from_utf8(out).unwrap_or_default() + "\n"
    }

    /// The figures of its plot as CSV, labelled as they are there.
    fn plot_csv(answer: &Answer<Self>, _: &Wording) -> String {
        Self::csv(answer)
    }

    /// What the page says that the CSV has no column for.
    fn remarks(_: &Answer<Self>) -> Vec<String> {
        Vec::new()
    }
}

/// An answer that can be drawn. It cannot be named outside the crate.
pub trait Plot: Sized {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec;
    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String;
}

impl<T> Answer<T> {
    pub(super) fn new(body: T, warnings: Vec<Diagnostic>) -> Self {
        let (assumed, failure, sources, enums) = Default::default();
        Self { body, warnings, assumed, failure, sources, enums }
    }

    pub(super) fn wording(&self) -> Wording {
        Wording::new(&self.sources, &self.enums)
    }

    /// What is doubtful in the rules or the query, though it did not prevent an answer.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The definitions with `## Assumed:` notes that odds or rolls rest on.
    pub fn assumed(&self) -> &[ModuleAssumptions] {
        &self.assumed
    }

    pub(super) fn assuming(self, assumed: &[ModuleAssumptions]) -> Self {
        Self { assumed: assumed.into(), ..self }
    }

    pub(crate) fn unless_failed(mut self) -> Result<Self, Error> {
        self.failure.take().map_or(Ok(self), Err)
    }
}

impl<T: Report> Answer<T> {
    /// As the command prints it on standard output. The text of a check has its diagnostics too.
    pub fn render(&self, format: Format) -> String {
        self.render_body(format, Theme::PLAIN) + &self.render_assumed(format, Theme::PLAIN)
    }

    pub(crate) fn render_body(&self, format: Format, theme: Theme) -> String {
        match format {
            Format::Text => T::text(self, theme),
            Format::Markdown => T::page(self, Theme::PLAIN).to_markdown(),
            Format::Json => T::json(self),
            Format::Csv => T::csv(self),
        }
    }

    /// Empty if nothing is assumed, or if the format has no place for a note.
    pub(crate) fn render_assumed(&self, format: Format, theme: Theme) -> String {
        let Some(note) = assumptions_note(&self.assumed) else { return String::new() };
        let mut page = Page::default();
        page.line(TextStyle::Dim, note);
        match format {
            Format::Text => format!("\n{}", page.to_text(theme)),
            Format::Markdown => format!("\n{}", page.to_markdown()),
            Format::Json | Format::Csv => String::new(),
        }
    }
}

impl<T: Plot> Answer<T> {
    /// An SVG picture, `width` pixels wide. A width outside 300 to 900 is taken as the nearer.
    pub fn plot(&self, width: u32) -> String {
        T::draw(self, &self.figure_spec(width))
    }

    pub(crate) fn figure_spec(&self, width: u32) -> FigureSpec {
        T::figure(self, width.clamp(300, 900)).with_assumptions(&self.assumed)
    }
}

impl<T> Deref for Answer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

impl<T: Serialize> Serialize for Answer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.body.serialize(serializer)
    }
}

impl<T> fmt::Debug for Answer<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut answer = out.debug_struct("Answer");
        answer
            .field("warnings", &self.warnings)
            .field("assumed", &self.assumed)
            .finish_non_exhaustive()
    }
}
