//! Conditions a kernel's distribution on its first result, which is a flag.

use super::prelude::*;
use crate::odds::plan::CallSite;

impl<W: Weight> Engine<'_, W> {
    /// Aborts are left out, since the draw that made the condition known has accounted for them.
    #[inline(never)]
    pub fn conditioned(&mut self, site: &CallSite, width: usize) -> Evaluated<W> {
        let joint = self.distribution(site, false)?;
        self.budget.spend(joint.len(), LOOKUP_COST + joint.scale().words())?;
        let kept = || joint.iter().filter(|(row, _)| row[0] != 0);
        let (count, total) = (kept().count(), W::sum(kept().map(|(_, weight)| weight)));
        if count == 0 {
            // The condition is possible, so it lies wholly in a truncated tail.
            return Ok(Distribution::aborted(width, Abort::Truncated, None));
        }
        let mut given =
            Distribution::with_scale(width, if W::IS_EXACT { total.clone() } else { W::ONE });
        for (row, weight) in kept() {
            self.budget.progress(LOOKUP_COST + weight.words())?;
            let weight = match W::IS_EXACT {
                true => weight.clone(),
                // The paths that come here have underflowed too, so any weights will do.
                false if total == W::ZERO => W::ratio(1_u8, count).0,
                false => weight.divide(&total).0,
            };
            given.push(&row[1..], weight);
        }
        W::reduce(&mut given.masses, &mut self.budget)?;
        Ok(given)
    }
}
