//! Source files: loading, decoding, spans, limits and diagnostics.

mod cancellation;
mod decode;
mod diagnostic;
mod edit_script;
pub mod english;
mod file_kind;
mod files;
mod fix;
pub mod library;
pub mod limits;
mod loader;
pub mod paths;
mod refusal;
pub mod stack;
mod sync;
mod workbook;

pub use cancellation::{Cancellation, GameProgress};
pub use decode::{Decoded, decode, decode_export};
pub use diagnostic::{Diagnostic, Label, Severity};
pub use edit_script::edit_script;
pub use files::{CellPosition, FileId, SourceFile, Sources, Span};
pub(crate) use fix::help;
pub use fix::{Edit, Fix, Help};
pub use loader::Loader;
pub use refusal::{Refusal, Remedy, Vocabulary};
pub use stack::with_stack;
pub use sync::lock;
pub use workbook::{UNCALCULATED, Workbook};
