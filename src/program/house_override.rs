//! Values that a house rule overrides, and where the base module reads them.
//!
//! The checker constant-folds such a value, and the span that reads it is in the base module, so
//! the IR has no other record of the override.

use super::{Type, Value};
use crate::source::Span;

/// An overridden constant, enum cell or field default. It affects only explanations.
#[derive(Clone, Debug)]
pub struct HouseOverride {
    /// `pinned_at`, `militia.grade` or `default Unit.figures`.
    pub name: String,
    pub value: Value,
    pub ty: Type,
    pub defined_at: Span,
    pub read_at: Span,
    /// The enum word or field value for which it applies, if that is known only at run time.
    pub only_if: Option<Value>,
}
