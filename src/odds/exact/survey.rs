//! Once the budget has run out, counts the values of each variable in the tables that were in use.
//!
//! Each level of the engine adds its table as the error passes through it.

use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::odds::Cause;
use crate::odds::plan::{CallSite, KernelKind};
use crate::odds::row_set::RowSet;
use crate::source::Span;

/// How many of a table's rows are looked at.
const MAX_SURVEYED: usize = 100_000;
/// Deep recursion passes through very many tables, of which the innermost are enough.
const MAX_CAUSES: usize = 64;

impl<W: Weight> Engine<'_, W> {
    /// Passes on an error. A column with no name is put at `span`, or else left out.
    #[cold]
    pub fn survey(
        &mut self,
        error: EngineError,
        registers: &[u32],
        rows: &RowSet,
        span: Option<Span>,
    ) -> EngineError {
        if !error.is_too_much_work() || self.causes.len() >= MAX_CAUSES {
            return error;
        }
        let stride = rows.len().div_ceil(MAX_SURVEYED).max(1);
        for (column, register) in registers.iter().enumerate().take(MAX_CAUSES) {
            let Some(cause) = self.cause_at(*register, span) else { continue };
            // The latest rows too, since a stride alone could fall in step with a column.
            let latest = rows.len().saturating_sub(MAX_SURVEYED)..rows.len();
            let positions = (0..latest.start).step_by(stride).chain(latest);
            let values: FxHashSet<_> = positions.map(|row| rows.get(row)[column]).collect();
            if values.len() > 1 {
                self.causes.push(Cause { count: values.len(), ..cause });
            }
        }
        error
    }

    /// Passes on the error of a roll that could not be worked out, and blames it if it is a pool
    /// and nothing inside it was.
    #[cold]
    pub fn blame_pool(&mut self, error: EngineError, site: &CallSite, start: u64) -> EngineError {
        let kernel = &self.code.kernels[site.kernel];
        let is_pool = matches!(kernel.kind, KernelKind::Pool(_) | KernelKind::Beats(_));
        // A pool that only happened to be the last straw is not to blame.
        let is_large = self.budget.spent() > start.saturating_mul(2) || start < MAX_WORK / 8;
        if is_pool && is_large && error.is_too_much_work() && self.causes.is_empty() {
            let named = site.outputs.iter().find_map(|register| self.cause_at(*register, None));
            let whole = named.filter(|cause| cause.is_list);
            let unnamed = Cause { name: None, span: kernel.span, count: 0, is_list: false };
            self.causes.push(whole.unwrap_or(unnamed));
        }
        error
    }

    fn cause_at(&self, register: u32, span: Option<Span>) -> Option<Cause> {
        let unnamed = || Some(Cause { name: None, span: span?, count: 0, is_list: false });
        self.code.names.get(&register).cloned().or_else(unnamed)
    }
}
