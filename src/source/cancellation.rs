//! The hook by which a caller stops long work.

use std::sync::Arc;

use super::{Diagnostic, Refusal};

/// Polled by every work budget, from any thread. The default is never requested.
#[derive(Clone, Default)]
pub struct Cancellation(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Cancellation {
    /// What cancelled work reports. It is no mistake in the rules, so it has no place.
    pub fn diagnostic() -> Diagnostic {
        Diagnostic::refused(Refusal::Cancelled, "the work was cancelled")
    }

    pub fn new(is_requested: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(is_requested)))
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_requested() { Err(Self::diagnostic()) } else { Ok(()) }
    }

    pub fn is_requested(&self) -> bool {
        self.0.as_ref().is_some_and(|hook| hook())
    }
}
