//! The public Rust API. It is stable, so it exposes no internal type.

mod answer;
mod diagnostic;
mod question;
mod value;

pub use answer::{Odds, Outcome, Roll};
pub use diagnostic::{Diagnostic, Error};
pub use question::{Question, check};
pub use value::Value;
