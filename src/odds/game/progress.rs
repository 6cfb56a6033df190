//! Throttles a solver's reports of how far it has got.

use std::mem::take;

use crate::odds::exact::prelude::Budget;
use crate::source::GameProgress;

/// The nodes between two reports. So a small game seldom reports while a large one calls it.
const INTERVAL: usize = 256;

#[derive(Default)]
pub struct Reporter {
    unreported: usize,
    has_reported: bool,
}

impl Reporter {
    /// Called before work on this many more nodes.
    #[inline]
    pub fn advance(&mut self, nodes: usize, progress: GameProgress, budget: &Budget) {
        self.unreported += nodes;
        if self.unreported >= INTERVAL {
            (self.unreported, self.has_reported) = (0, true);
            budget.report(Some(progress));
        }
    }

    pub fn finish(&mut self, budget: &Budget) {
        self.unreported = 0;
        if take(&mut self.has_reported) {
            budget.report(None);
        }
    }
}
