//! The local server behind the workbench.
//!
//! Each request passes the [`guard`], and [`routes`] runs its handler in one of the [`pools`], with
//! the files under the served [`root`]. The routes under `/internal/` are private to the page.

#![allow(clippy::disallowed_methods, reason = "a front end owns the disk, clock and sockets")]

mod guard;
mod pools;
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
