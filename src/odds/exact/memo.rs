//! Memoises each kernel's distribution by its arguments, and detects cyclic dependencies.

use std::mem::replace;
use std::rc::Rc;

use super::prelude::*;
use crate::odds::plan::{CallSite, Kernel, SpannedFault};
use crate::odds::row_set::RowSet;
use crate::program::Fault;
use crate::source::limits::CALL_DEPTH;
use crate::source::with_stack;

/// Marks a distribution that depends on no provisional fixed-point estimate.
const NO_DEPENDENCY: usize = usize::MAX;

type Shared<W> = Rc<Distribution<W>>;

#[derive(Default)]
pub struct KernelMemo<W> {
    tables: Vec<(RowSet, Vec<MemoEntry<W>>)>,
    pub bytes: usize,
    /// The number of possibly recursive calls in progress.
    pub depth: usize,
    /// The maximum call depth, and how deeper calls abort.
    depth_limit: Option<(usize, Abort)>,
    /// For each kernel in progress, outermost first, the estimate that recursive calls receive.
    estimates: Vec<Option<Shared<W>>>,
    /// The outermost estimate that the current evaluation depends on. A depth limit counts as 0.
    depends_on: usize,
    run: u32,
    /// Incremented for every run and every estimate, to invalidate provisional entries.
    revision: u32,
}

#[derive(Clone)]
enum MemoEntry<W> {
    /// Never evaluated.
    Vacant,
    /// Being evaluated, with its estimate at this level.
    InProgress { run: u32, level: usize },
    /// Valid only in this revision, for calls that are at least this deep.
    Provisional { revision: u32, depth: usize, depends_on: usize, distribution: Shared<W> },
    /// Valid in every run.
    Final(Shared<W>),
}

impl<W: Weight> KernelMemo<W> {
    pub fn new(kernels: &[Kernel]) -> Self {
        let empty_table = |kernel: &Kernel| (RowSet::new(kernel.parameters.len()), Vec::new());
        let tables = kernels.iter().map(empty_table).collect();
        Self { tables, depends_on: NO_DEPENDENCY, ..Self::default() }
    }

    pub fn start_run(&mut self, depth_limit: Option<(usize, Abort)>) {
        (self.depth_limit, self.depth) = (depth_limit, 0);
        (self.run, self.revision) = (self.run + 1, self.revision + 1);
        self.estimates.clear();
    }

    /// Sets the estimate of the innermost kernel in progress.
    pub fn set_estimate(&mut self, distribution: Distribution<W>) {
        self.revision += 1;
        if let Some(estimate) = self.estimates.last_mut() {
            *estimate = Some(Rc::new(distribution));
        }
    }

    /// A provisional distribution, if the entry need not or cannot be evaluated.
    fn provisional(&mut self, entry: &MemoEntry<W>, kernel: &Kernel) -> Result<Option<Shared<W>>> {
        let aborted = |abort, error| Rc::new(Distribution::aborted(kernel.width, abort, error));
        let (depends_on, distribution) = match (entry, self.depth_limit) {
            (MemoEntry::Provisional { revision, depth, depends_on, distribution }, limit)
                if *revision == self.revision && (limit.is_none() || *depth <= self.depth) =>
            {
                (*depends_on, Rc::clone(distribution))
            }
            (MemoEntry::InProgress { run, level }, None) if *run == self.run => {
                if !W::IS_EXACT {
                    return Err(EngineError::CyclicDependency);
                }
                let diverges = || aborted(Abort::Divergent, None);
                (*level, Rc::clone(self.estimates[*level].get_or_insert_with(diverges)))
            }
            (_, None) if self.depth > CALL_DEPTH.max => {
                return Err(EngineError::DepthExceeded(kernel.span));
            }
            (_, Some((max, abort))) if self.depth >= max && kernel.saved_registers.is_some() => {
                let too_deep = SpannedFault { fault: Fault::Limit(CALL_DEPTH), span: kernel.span };
                (0, aborted(abort, (abort == Abort::Failed).then_some(too_deep)))
            }
            _ => return Ok(None),
        };
        self.depends_on = self.depends_on.min(depends_on);
        Ok(Some(distribution))
    }

    fn insert(&mut self, kernel: usize, position: usize, entry: MemoEntry<W>) {
        self.bytes += entry.bytes();
        self.bytes -= replace(&mut self.tables[kernel].1[position], entry).bytes();
    }
}

impl<W: Weight> MemoEntry<W> {
    fn bytes(&self) -> usize {
        match self {
            Self::Vacant | Self::InProgress { .. } => 0,
            Self::Provisional { distribution, .. } | Self::Final(distribution) => {
                distribution.bytes() + 2 * size_of::<Distribution<W>>()
            }
        }
    }
}

impl<W: Weight> Engine<'_, W> {
    /// The distribution of a call, for the arguments now in its registers.
    #[inline]
    pub fn distribution(&mut self, site: &CallSite, sorts: bool) -> Result<Shared<W>> {
        self.memoised(site.kernel, &self.machine.row(&site.arguments), sorts)
    }

    /// With `sorts`, the rows are put in ascending order once, before they are memoised.
    #[inline]
    pub fn memoised(&mut self, kernel: usize, arguments: &[i64], sorts: bool) -> Result<Shared<W>> {
        let (keys, entries) = &mut self.memo.tables[kernel];
        let position = keys.intern_hashed(arguments);
        match entries.get(position) {
            Some(MemoEntry::Final(distribution)) => Ok(Rc::clone(distribution)),
            _ => with_stack(|| self.evaluate_and_cache(kernel, position, arguments, sorts)),
        }
    }

    #[inline(never)]
    fn evaluate_and_cache(
        &mut self,
        index: usize,
        position: usize,
        arguments: &[i64],
        sorts: bool,
    ) -> Result<Shared<W>> {
        let (kernel, memo) = (&self.code.kernels[index], &mut self.memo);
        let entries = &mut memo.tables[index].1;
        entries.resize(entries.len().max(position + 1), MemoEntry::Vacant);
        let entry = entries[position].clone();
        if let Some(distribution) = memo.provisional(&entry, kernel)? {
            return Ok(distribution);
        }
        let (level, outer_depends_on) =
            (memo.estimates.len(), replace(&mut memo.depends_on, NO_DEPENDENCY));
        if memo.depth_limit.is_none() {
            memo.insert(index, position, MemoEntry::InProgress { run: memo.run, level });
        }
        memo.estimates.push(None);
        let mut distribution = self.evaluate_kernel(kernel, arguments)?;
        if self.memo.estimates[level].is_some() {
            distribution = self.solve_fixed_point(kernel, arguments, &distribution)?;
            self.memo.revision += 1;
        }
        if sorts {
            distribution = distribution.into_sorted(&mut self.budget)?;
        }
        distribution.rows.drop_index();
        W::reduce(&mut distribution.masses, &mut self.budget)?;

        let (distribution, memo) = (Rc::new(distribution), &mut self.memo);
        memo.estimates.pop();
        let is_final =
            memo.depends_on >= if memo.depth_limit.is_some() { NO_DEPENDENCY } else { level };
        let (revision, depth, depends_on) = (memo.revision, memo.depth, memo.depends_on);
        let shared = Rc::clone(&distribution);
        let entry = match is_final {
            true => MemoEntry::Final(distribution),
            false => MemoEntry::Provisional { revision, depth, depends_on, distribution },
        };
        memo.insert(index, position, entry);
        memo.depends_on =
            if is_final { outer_depends_on } else { outer_depends_on.min(depends_on) };
        Budget::check_memory(memo.bytes, 1)?;
        Ok(shared)
    }
}
