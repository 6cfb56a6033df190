//! Lets Ctrl-C abandon a slow query without ending the REPL.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::cli::progress::with_progress;
use crate::odds::Solution;
use crate::source::Diagnostic;
use crate::study::{CompiledQuestion, SolveOptions};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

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

    /// `None` if interrupted. The detached worker then runs on, up to the engine's budget.
    pub fn solve_interruptibly(
        &self,
        question: CompiledQuestion,
    ) -> Option<(Result<Solution, Diagnostic>, CompiledQuestion)> {
        let is_interrupted = self.arm();
        let (sender, receiver) = mpsc::channel();
        let work =
            move || _ = sender.send((question.solve(SolveOptions::DEFAULT, &|_| {}), question));
        thread::Builder::new().spawn(work).ok()?;
        with_progress(|_| {
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) if !is_interrupted() => {}
                    result => return result.ok(),
                }
            }
        })
    }
}
