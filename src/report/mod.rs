//! Renders results as terminal text, JSON, CSV, Markdown, SVG and HTML.
//!
//! Invariant: user text is escaped. It cannot inject a terminal control sequence, a spreadsheet
//! formula, or a Markdown link or tag.

mod assumptions;
mod bins;
mod chart;
mod diagnostic;
#[cfg(feature = "cli")]
pub mod diff;
mod excerpt;
mod explanation;
#[cfg(feature = "cli")]
pub mod impact;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod listing;
#[cfg(feature = "cli")]
pub mod matrix;
pub mod page;
#[cfg(feature = "cli")]
pub mod plot;
pub mod rolls;
#[cfg(feature = "cli")]
pub mod sheet;
mod show;
#[cfg(feature = "cli")]
pub mod spreadsheet;
pub mod text;
#[cfg(feature = "cli")]
mod units;
mod wrapping;

pub use assumptions::assumptions_note;
pub use chart::{chart, remarks};
pub use diagnostic::{DiagnosticRecord, count_summary, diagnostics, first_error_location};
pub use show::render_definition;
pub use text::Theme;
