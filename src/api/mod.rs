//! Everything that the `wgr` command can do, as typed requests and answers.
//!
//! A [`Context`] holds a [`Loader`], which supplies the rule files, and has a method for each kind
//! of request. An [`Answer`] holds its warnings and the assumed values that it rests on. It
//! serialises as the command's JSON, and renders as the command's text.
//!
//! ```
//! use wgr::api::{Context, Format, MemoryLoader, ModuleRef, OddsRequest, Query};
//!
//! let files = MemoryLoader::new().file("musket.wgr", "rule hit(need: 2..6) = d6 >= need");
//! let query = Query::new("hit").module(ModuleRef::file("musket.wgr")).set("need", "5");
//! let answer = Context::new(&files).odds(&OddsRequest::new(query))?;
//!
//! assert!((answer.chance(&wgr::Value::Bool(true)) - 1.0 / 3.0).abs() < 1e-12);
//! assert!(answer.warnings().is_empty());
//! assert!(answer.render(Format::Text).contains("33.33%"));
//! # Ok::<(), wgr::Error>(())
//! ```

mod answer;
mod balance;
mod best;
mod checking;
mod comparison;
mod context;
mod diagnostic;
mod flags;
mod form;
mod modules;
mod outcome;
mod outline;
mod playthrough;
mod question;
mod request;
#[cfg(feature = "cli")]
mod session;
mod side_by_side;
mod sweep;
mod test_batches;
mod testing;
mod value;

pub(crate) use crate::study::Reads;
pub use answer::{Answer, Format};
pub use balance::Balance;
pub use best::{Best, Decision};
pub use checking::{Checked, Formatted};
pub use comparison::{Diff, DiffRow, Impact};
pub use context::{Context, MemoryLoader};
pub use diagnostic::{Diagnostic, Error};
pub use modules::{Listing, Sheet, Shown};
pub use outcome::{Odds, Outcome, Roll};
pub use question::Rolls;
pub use request::{
    BalanceRequest, BestRequest, CheckRequest, Dice, DiffRequest, FmtRequest, ImpactRequest,
    ListRequest, Method, OddsRequest, RollRequest, SheetRequest, ShowRequest, SideBySideRequest,
    SweepRequest, TestRequest,
};
pub use side_by_side::{SideBySide, SideBySideRow};
pub use sweep::{Cell, Sweep};
pub use testing::{SnapshotUpdate, Tested};
pub use value::Value;

pub use crate::check::{ModuleAssumptions, ModuleRef, Query, Setting};
pub use crate::report::impact::ModifierLine;
pub use crate::source::{Loader, Refusal};
pub use crate::study::balance::{Formula, Pricing, Standing};
pub use crate::study::{Progress, TargetValue};

// What only the front ends in this crate use.
pub(crate) use crate::check::normalise_path;
pub(crate) use answer::{Plot, Report};
pub(crate) use context::Budget;
pub(crate) use flags::FLAGS;
pub(crate) use form::SelectOption;
pub(crate) use outline::Outline;
pub(crate) use playthrough::{GameCache, PlayRequest, Played};
pub(crate) use testing::snapshot_path;
#[cfg(feature = "cli")]
pub(crate) use {question::PreparedQuestion, session::Session, sweep::SweepJson};
