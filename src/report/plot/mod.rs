//! Renders results as SVG figures, for a file or for a page that inlines several.
//!
//! `odds`, `sweep`, `diff`, `impact`, `best` and `balance` choose the data; `bars`, `histogram`,
//! `lines` and `heat_map` each lay out one kind of chart; `figure` arranges the charts under a title.
//! `wording` puts every name in the author's words, and `table` gives the same figures as CSV.
//!
//! Invariants: a plot has only presentation attributes, with no style, script or id, so it survives
//! a strict Content-Security-Policy and a blog's sanitiser. Its numbers match the text report's.
//! Colour is never the only encoding of a meaning.

mod balance;
mod bars;
mod best;
mod canvas;
mod colour_map;
mod data;
mod diff;
mod diff_sweep;
mod figure;
mod font;
mod heat_map;
mod histogram;
mod impact;
mod line_layout;
mod lines;
mod odds;
mod paired;
mod scale;
mod side_by_side;
mod spec;
mod sweep;
pub mod table;
#[cfg(test)]
mod tests;
mod wording;

pub use balance::balance;
pub use best::best;
pub use diff::diff;
pub use impact::impact;
pub use odds::odds;
pub use side_by_side::side_by_side;
pub use spec::FigureSpec;
pub use sweep::sweep;
pub use wording::{LIST_SUMMARIES, Wording};
