//! How much work and time a request may take, under any host.
//!
//! A host first makes a quick attempt. If that is over budget it makes a slow one, which may also
//! sample, somewhere that it cannot hold up the quick ones.

use std::sync::Arc;
use std::time::Duration;

use crate::api::Budget;
use crate::source::limits::Limit;

const SECONDS: Limit = Limit { max: 120, unit: "seconds for a question in the workbench" };

/// One run of a request.
pub struct Attempt {
    pub budget: Budget,
    pub is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Attempt {
    /// A unit of work, or a step, takes a nanosecond or two.
    pub const QUICK: Budget = Budget { work: 100_000_000, min_work: 100_000_000, steps: 0 };
    pub const SLOW: Budget = Budget { work: 2_000_000_000, steps: 1_500_000_000, ..Self::QUICK };
    /// After this, a host cancels a slow attempt.
    pub const TIMEOUT: Duration = Duration::from_secs(SECONDS.max as u64);
}
