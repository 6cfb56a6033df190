//! Source files: loading, decoding, spans, limits and diagnostics.

mod cancellation;
mod decode;
mod diagnostic;
pub mod english;
mod file_kind;
mod files;
mod fix;
pub mod library;
pub mod limits;
mod loader;
pub mod paths;
mod refusal;
mod workbook;

pub use cancellation::{Cancellation, GameProgress};
pub use decode::{Decoded, decode, decode_export};
pub use diagnostic::{Diagnostic, Label, Severity};
pub use files::{CellPosition, FileId, SourceFile, Sources, Span};
pub(crate) use fix::help;
pub use fix::{Edit, Fix, Help};
pub use loader::Loader;
pub use refusal::{Refusal, Remedy, Vocabulary};
pub use workbook::{UNCALCULATED, Workbook};

/// Runs `work`, on a fresh stack if this one is nearly full.
///
/// All recursion over user input goes through here, so that depth limits do not depend on the
/// calling thread's stack size.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}
