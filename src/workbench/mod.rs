//! The workbench: a browser page, and the answers to its requests. It knows nothing of sockets.
//!
//! `page/` is the page itself. A host serves its files, and passes each request to [`answer`]. The
//! requests are private to the page, and may change with it; so this module is no part of the
//! public API.
//!
//! Invariant: nothing is written, and no answer depends on an earlier question. The one thing that
//! is kept is the solution of the game that was played last.

mod advice;
#[cfg(feature = "cli")]
pub(crate) mod assets;
mod attempt;
mod balance;
mod best;
mod browse;
mod charts;
mod command;
mod context;
mod editing;
mod files;
mod play;
mod probe;
mod reply;
mod roll;
mod starting;
mod testing;

use std::path::Path;

pub use attempt::Attempt;
use context::RequestContext;
pub use context::RequestParams;
pub use reply::{HandlerReply, WorkbenchError};

use crate::source::{Diagnostic, Loader};

type Handler = fn(&RequestContext) -> HandlerReply;

/// Each with its route.
const HANDLERS: &[(&str, Handler)] = &[
    ("library", browse::library),
    ("contents", browse::contents),
    ("source", files::source),
    ("copies", files::copies),
    ("needs", files::needs),
    ("sheet", browse::sheet),
    ("form", browse::form),
    ("examples", starting::examples),
    ("script-as-rule", starting::script_as_rule),
    ("odds", charts::odds),
    ("sweep", charts::sweep),
    ("diff", charts::diff),
    ("probe", probe::probe),
    ("best", best::best),
    ("play", play::play),
    ("balance", balance::balance),
    ("type-columns", balance::columns),
    ("tests", testing::list),
    ("run-tests", testing::run),
    ("accept-snapshots", testing::accept),
    ("roll", roll::roll),
    ("colours", editing::colours),
    ("mistakes", editing::mistakes),
    ("complete", editing::complete),
    ("hover", editing::hover),
    ("format", editing::format),
];

/// Answers one request. `files` are the host's own, which lie in `folder` if it has a disk.
pub fn answer(
    route: &str,
    params: &RequestParams,
    files: &dyn Loader,
    folder: Option<&Path>,
    attempt: &Attempt,
) -> HandlerReply {
    let (_, handler) =
        HANDLERS.iter().find(|(known, _)| *known == route).ok_or_else(bad_request)?;
    handler(&RequestContext::new(files, folder, params, attempt))
}

/// For a request that the page would never send.
pub fn bad_request() -> WorkbenchError {
    let message = "the workbench cannot read this request";
    Diagnostic::error("bad-request", message).help("Load the page again.").into()
}

/// For a request that panicked.
pub fn fault() -> WorkbenchError {
    let message = "wgr went wrong on this question, through no fault of your rules";
    Diagnostic::error("fault", message).help("Please report it. Other questions still work.").into()
}
