//! Memoises each kernel's distribution by its arguments, and detects cyclic dependencies.

use std::mem::replace;
use std::rc::Rc;

use super::budget::{EngineError, EngineResult, WorkBudget};
use super::distribution::{Abort, Distribution, MassSink};
use super::engine::Engine;
use super::weight::Weight;
use crate::odds::plan::{CallSite, Kernel, SpannedFault};
use crate::odds::row_set::RowSet;
use crate::program::Fault;
use crate::source::limits::CALL_DEPTH;
use crate::source::with_stack;

/// Marks a distribution that depends on no provisional fixed-point estimate.
const NO_DEPENDENCY: usize = usize::MAX;

pub struct KernelMemo<W> {
    tables: Vec<(RowSet, Vec<MemoEntry<W>>)>,
    pub bytes: usize,
    /// The number of possibly recursive calls in progress.
    pub depth: usize,
    /// The maximum call depth, and how deeper calls abort.
    depth_limit: Option<(usize, Abort)>,
    /// For each kernel in progress, outermost first, the estimate that recursive calls receive.
    estimates: Vec<Option<Rc<Distribution<W>>>>,
    /// The outermost estimate that the current evaluation depends on. A depth limit counts as 0.
    depends_on: usize,
    run: u32,
    /// Incremented for every run and every estimate, to invalidate provisional entries.
    revision: u32,
}

#[derive(Clone)]
enum MemoEntry<W> {
    Vacant,
    InProgress {
        run: u32,
        level: usize,
    },
    /// Valid only in this revision, for calls that are at least this deep.
    Provisional {
        revision: u32,
        depth: usize,
        depends_on: usize,
        distribution: Rc<Distribution<W>>,
    },
    Final(Rc<Distribution<W>>),
}

impl<W: Weight> KernelMemo<W> {
    pub fn new(kernels: &[Kernel]) -> Self {
        let empty_table = |kernel: &Kernel| (RowSet::new(kernel.parameters.len()), Vec::new());
        Self {
            tables: kernels.iter().map(empty_table).collect(),
            bytes: 0,
            depth: 0,
            depth_limit: None,
            estimates: Vec::new(),
            depends_on: NO_DEPENDENCY,
            run: 0,
            revision: 0,
        }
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
    fn provisional_result(
        &mut self,
        entry: &MemoEntry<W>,
        kernel: &Kernel,
    ) -> EngineResult<Option<Rc<Distribution<W>>>> {
        let aborted = |abort, error| Rc::new(Distribution::aborted(kernel.width, abort, error));
        let (depends_on, distribution) = match (entry, self.depth_limit) {
            (
                MemoEntry::Provisional {
                    revision: round,
                    depth,
                    depends_on: rests_on,
                    distribution: odds,
                },
                limit,
            ) if *round == self.revision && (limit.is_none() || *depth <= self.depth) => {
                (*rests_on, Rc::clone(odds))
            }
            (MemoEntry::InProgress { run, level: guess }, None) if *run == self.run => {
                if !W::IS_EXACT {
                    return Err(EngineError::CyclicDependency);
                }
                (
                    *guess,
                    Rc::clone(
                        self.estimates[*guess]
                            .get_or_insert_with(|| aborted(Abort::Divergent, None)),
                    ),
                )
            }
            (_, None) if self.depth > CALL_DEPTH.max => {
                return Err(EngineError::DepthExceeded(kernel.span));
            }
            (_, Some((limit, abort)))
                if self.depth >= limit && kernel.saved_registers.is_some() =>
            {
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
    pub fn distribution(&mut self, site: &CallSite) -> EngineResult<Rc<Distribution<W>>> {
        self.distribution_with(site, std::convert::identity)
    }

    /// As [`Self::distribution`], with `postprocess` applied once, before memoising.
    #[inline]
    pub fn distribution_with(
        &mut self,
        site: &CallSite,
        postprocess: fn(Distribution<W>) -> Distribution<W>,
    ) -> EngineResult<Rc<Distribution<W>>> {
        self.memoised(site.kernel, &self.machine.row(&site.arguments), postprocess)
    }

    #[inline]
    pub fn memoised(
        &mut self,
        kernel: usize,
        arguments: &[i64],
        postprocess: fn(Distribution<W>) -> Distribution<W>,
    ) -> EngineResult<Rc<Distribution<W>>> {
        let (keys, entries) = &mut self.memo.tables[kernel];
        let position = keys.intern_hashed(arguments);
        match entries.get(position) {
            Some(MemoEntry::Final(distribution)) => Ok(Rc::clone(distribution)),
            _ => with_stack(|| self.evaluate_and_cache(kernel, position, arguments, postprocess)),
        }
    }

    #[inline(never)]
    fn evaluate_and_cache(
        &mut self,
        index: usize,
        position: usize,
        arguments: &[i64],
        postprocess: fn(Distribution<W>) -> Distribution<W>,
    ) -> EngineResult<Rc<Distribution<W>>> {
        let (kernel, memo) = (&self.code.kernels[index], &mut self.memo);
        let entries = &mut memo.tables[index].1;
        entries.resize(entries.len().max(position + 1), MemoEntry::Vacant);
        let entry = entries[position].clone();
        if let Some(distribution) = memo.provisional_result(&entry, kernel)? {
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
        let mut distribution = postprocess(distribution);
        distribution.rows.drop_index();
        W::reduce(&mut distribution.masses.values, &mut distribution.masses.scale);

        let (distribution, memo) = (Rc::new(distribution), &mut self.memo);
        memo.estimates.pop();
        let is_final =
            memo.depends_on >= if memo.depth_limit.is_some() { NO_DEPENDENCY } else { level };
        let (revision, depth, depends_on) = (memo.revision, memo.depth, memo.depends_on);
        let provisional = || MemoEntry::Provisional {
            revision,
            depth,
            depends_on,
            distribution: Rc::clone(&distribution),
        };
        memo.insert(
            index,
            position,
            if is_final { MemoEntry::Final(Rc::clone(&distribution)) } else { provisional() },
        );
        memo.depends_on =
            if is_final { outer_depends_on } else { outer_depends_on.min(depends_on) };
        WorkBudget::check_memory(memo.bytes, 1)?;
        Ok(distribution)
    }
}
