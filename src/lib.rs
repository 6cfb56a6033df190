//! wgr is a small language for tabletop-wargame rules. This crate checks rules, rolls them with an
//! explanation, and works out their exact odds.
//!
//! The short way in is a [`Question`]:
//!
//! ```
//! let attack = wgr::Question::new("atk = 2d6 + press; def = 2d6; if atk > def then hit")
//!     .set("press", "1");
//!
//! let odds = attack.fractions()?;
//! assert_eq!(odds.outcomes()[0].value.to_string(), "hit");
//! assert_eq!(odds.outcomes()[0].fraction.as_deref(), Some("721/1296"));
//!
//! let roll = attack.replay("3,4,5,1")?;
//! assert_eq!(roll.value().to_string(), "hit");
//! # Ok::<(), wgr::Error>(())
//! ```
//!
//! The library reads no files and no clock: give it a rule file's text with [`Question::file`].
//!
//! For sweeps, diffs, tests, sheets and plots, and for warnings, progress and cancellation, there is
//! [`api`].
//!
//! # Features
//!
//! Both are on by default. `cli` is the `wgr` command, and `parallel` samples on every core.

#![warn(missing_docs)]

pub mod api;
mod check;
mod eval;
mod explain;
mod ide;
#[cfg(feature = "cli")]
mod lsp;
mod odds;
mod program;
#[cfg(test)]
mod property_tests;
mod question;
mod report;
#[cfg(feature = "cli")]
mod serve;
mod sheet;
mod source;
mod study;
mod syntax;
#[doc(hidden)]
pub mod workbench;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use api::{Diagnostic, Error, Odds, Outcome, Roll, Value};
pub use question::{Question, check};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct RustPage;
