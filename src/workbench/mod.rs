//! The workbench: a browser page, and the answers to its requests. It knows nothing of sockets.
//!
//! `page/` is the page itself. A host serves its [`assets`], and passes each request to one of the
//! [`HANDLERS`], with a [`RequestContext`]. The requests are private to the page, and may change
//! with it; so this module is no part of the public API.
//!
//! Invariant: nothing is written, and no state is kept from one question to the next.

pub mod assets;
mod best;
mod browse;
mod charts;
mod context;
mod house;
mod reply;
mod roll;

pub use browse::files;
pub use context::{Attempt, RequestContext, RequestParams};
pub use reply::{HandlerReply, WorkbenchError};

pub type Handler = fn(&RequestContext) -> HandlerReply;

/// Each with its route.
pub const HANDLERS: [(&str, Handler); 10] = [
    ("/library", browse::library),
    ("/source", browse::source),
    ("/sheet", browse::sheet),
    ("/form", browse::form),
    ("/examples", house::examples),
    ("/odds", charts::odds),
    ("/sweep", charts::sweep),
    ("/diff", charts::diff),
    ("/best", best::best),
    ("/roll", roll::roll),
];
