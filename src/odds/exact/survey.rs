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
        for (column, register) in registers.iter().enumerate().take(MAX_CAUSES) {
            let Some(cause) = self.cause_at(*register, span) else { continue };
            let positions = Cause::surveyed_rows(rows.len(), MAX_SURVEYED);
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
        // A small pool is not to blame for using the last of the budget.
        let is_large = self.budget.spent() > start.saturating_mul(2) || start < MAX_WORK / 8;
        if is_pool && is_large && error.is_too_much_work() && self.causes.is_empty() {
            let named = site.outputs.iter().find_map(|register| self.cause_at(*register, None));
            let whole = named.filter(|cause| cause.is_list);
            self.causes.push(whole.unwrap_or(Cause::unnamed(kernel.span)));
        }
        error
    }

    fn cause_at(&self, register: u32, span: Option<Span>) -> Option<Cause> {
        self.code.names.get(&register).cloned().or(span.map(Cause::unnamed))
    }
}
