//! The hooks by which a caller stops long work, and follows the solving of a game.

use std::fmt;
use std::sync::Arc;

use super::limits::{format_count, format_thousands};
use super::{Diagnostic, Refusal, stack};

/// Polled by every work budget, from any thread. The default has no hook.
#[derive(Clone, Default)]
pub struct Cancellation {
    is_requested: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    observer: Option<Arc<GameObserver>>,
}

/// It is given `None` when a solve that it has heard of is over.
type GameObserver = dyn Fn(Option<GameProgress>) + Send + Sync;

/// How far the solving of a game has got, in situations.
#[derive(Clone, Copy)]
pub enum GameProgress {
    Found(usize),
    Solved { done: usize, total: usize },
}

impl Cancellation {
    /// What cancelled work reports. It has no place, unless the cause was a [`stack`] overflow.
    pub fn diagnostic() -> Diagnostic {
        stack::overflow_error()
            .unwrap_or_else(|| Diagnostic::refused(Refusal::Cancelled, "the work was cancelled"))
    }

    pub fn when(self, is_requested: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_requested: Some(Arc::new(is_requested)), ..self }
    }

    #[cfg(feature = "cli")]
    pub fn observed_by(self, hook: impl Fn(Option<GameProgress>) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(hook)), ..self }
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_requested() { Err(Self::diagnostic()) } else { Ok(()) }
    }

    pub fn is_requested(&self) -> bool {
        stack::has_overflowed() || self.is_requested.as_ref().is_some_and(|hook| hook())
    }

    pub fn report(&self, progress: Option<GameProgress>) {
        if let Some(observer) = &self.observer {
            observer(progress);
        }
    }
}

impl fmt::Display for GameProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Found(count) => write!(formatter, "{} found", format_count(count, "situation")),
            Self::Solved { done, total } => {
                let (done, total) =
                    (format_thousands(done as u64), format_count(total, "situation"));
                write!(formatter, "{done} of {total} solved")
            }
        }
    }
}
