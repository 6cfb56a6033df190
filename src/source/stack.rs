//! Keeps recursion over user input within the call stack.
//!
//! Natively the stack grows on demand. A WebAssembly module runs on its host's stack, which it can
//! neither grow nor measure, so there the levels are counted. Each recursion that [`NESTING`] does
//! not bound asks [`overflows`], and if so unwinds as it would when cancelled. An overflow thus
//! refuses the whole request, and never passes for a failure of the rules, which has a chance.
//!
//! [`NESTING`]: super::limits::NESTING

use std::cell::Cell;

use super::limits::BROWSER_DEPTH;
use super::{Diagnostic, Span};

const IS_FIXED: bool = cfg!(target_family = "wasm");

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Where the request in hand first went too deep.
    static OVERFLOW: Cell<Option<Span>> = const { Cell::new(None) };
}

/// Runs `work`, on a fresh stack if this one is nearly full.
///
/// All recursion over user input goes through here, so that depth limits do not depend on the
/// calling thread's stack size.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    with_levels(1, work)
}

/// As [`with_stack`], for a recursion whose frames take up several levels in a browser. A level is
/// at most 250 bytes of Chromium's unoptimised frames, and its workers have about 500 kB.
#[inline]
pub fn with_levels<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    if !IS_FIXED {
        #[cfg(not(target_family = "wasm"))]
        return stacker::maybe_grow(256 << 10, 8 << 20, work);
    }
    DEPTH.set(DEPTH.get() + levels);
    let result = work();
    DEPTH.set(DEPTH.get() - levels);
    result
}

/// Whether so many more levels would fit.
#[inline]
pub fn has_room(levels: usize) -> bool {
    !IS_FIXED || DEPTH.get() + levels <= BROWSER_DEPTH.max
}

/// Whether so many more levels would not fit, in which case the request is refused at `span`.
#[inline]
pub fn overflows(levels: usize, span: Span) -> bool {
    if !has_room(levels) && !has_overflowed() {
        OVERFLOW.set(Some(span));
    }
    has_overflowed()
}

#[inline]
pub fn has_overflowed() -> bool {
    IS_FIXED && OVERFLOW.get().is_some()
}

/// For the start of a request.
pub fn forget_overflow() {
    OVERFLOW.set(None);
}

pub fn overflow_error() -> Option<Diagnostic> {
    let help = "If a rule calls itself, give it a case in which it does not, or use a loop. \
        Otherwise ask the `wgr` command, which has more room.";
    Some(BROWSER_DEPTH.exceeded().label(OVERFLOW.get()?, "this is too deep").help(help))
}
