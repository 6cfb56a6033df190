//! The workbench: a browser page, and the local server behind it.
//!
//! `page/` is the front end. Each request passes the [`guard`], and [`routes`] runs its handler in
//! one of the [`pools`], with a [`context`] that reads files under the served [`root`]. The routes
//! under `/internal/` are private to the page, and may change with it.
//!
//! Invariant: nothing is written, and no state is kept from one question to the next.

#![allow(clippy::disallowed_methods, reason = "a front end owns the disk, clock and sockets")]

mod assets;
mod browse;
mod charts;
mod context;
mod fields;
mod game;
mod guard;
mod house;
mod pools;
mod reply;
mod results;
mod roll;
mod root;
mod routes;

use std::io;
use std::net::TcpListener;

pub use root::ServedRoot;

/// Answers requests until the process ends.
pub fn serve(listener: TcpListener, root: ServedRoot) -> io::Result<()> {
    let routes = routes::router(root, listener.local_addr()?.port());
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime
        .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
}
