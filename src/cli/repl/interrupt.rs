//! Lets Ctrl-C abandon a slow query without ending the REPL.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether Ctrl-C has been pressed.
pub struct InterruptFlag(Arc<AtomicBool>);

impl InterruptFlag {
    /// When not interactive, SIGINT keeps its default action.
    pub fn new(is_interactive: bool) -> Self {
        let pressed = Arc::default();
        if is_interactive {
            _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&pressed));
        }
        Self(pressed)
    }

    /// Clears the flag, and returns a closure that reads it.
    pub fn arm(&self) -> impl Fn() -> bool + use<> {
        self.0.store(false, Ordering::Relaxed);
        let pressed = Arc::clone(&self.0);
        move || pressed.load(Ordering::Relaxed)
    }
}
