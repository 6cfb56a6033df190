//! Memoises each kernel's distribution by its arguments, and detects cyclic dependencies.
//!
//! An entry remembers how deep its calls went and what it cost. So a hit meets the limit on depth
//! just as an evaluation would, and no decision depends on what was memoised before.

use std::mem::{replace, take};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::odds::plan::{CallSite, Kernel, SpannedFault};
use crate::odds::row_set::RowSet;
use crate::program::Fault;
use crate::source::limits::CALL_DEPTH;
use crate::source::{Span, stack};

/// Marks a distribution that depends on no provisional fixed-point estimate.
const NO_DEPENDENCY: u64 = u64::MAX;

/// Caps an entry's work, which counts a callee once for each path of calls to it.
const MAX_ENTRY_WORK: u64 = 1 << 32;
/// The memory that an entry takes besides its rows.
const ENTRY_BYTES: usize = 400;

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
    /// The earliest evaluation whose estimate the current one depends on, as Tarjan's low link. A
    /// depth limit counts as 0.
    depends_on: u64,
    /// The number of evaluations begun, and that of the current one.
    evaluations: u64,
    current: u64,
    /// The calls that have met themselves again, on cycles that are not yet solved.
    reentered: Vec<Call>,
    /// The greatest depth at which the current evaluation has made a call.
    deepest: usize,
    /// The work that hits have saved in this run, each entry counting once for each caller.
    saved_work: u64,
    /// The entries that the evaluations in progress have counted, each with its previous counter.
    counted: Vec<(Call, u64)>,
    /// Whether a cycle or a depth limit was met, which makes entries depend on the order of calls.
    pub is_order_dependent: bool,
    run: u32,
    /// Incremented for every run and every estimate, to invalidate provisional entries.
    revision: u32,
}

/// A kernel, and the position of its arguments in its table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    pub kernel: usize,
    position: usize,
}

/// Calls that depend on each other, enough of them to break every cycle among them.
pub struct Cycle {
    pub calls: Vec<Call>,
    pub span: Span,
    /// The evaluation that entered it.
    evaluation: u64,
    /// The level of the first call's estimate.
    level: usize,
}

#[derive(Clone)]
enum MemoEntry<W> {
    /// Never evaluated.
    Vacant,
    /// Being evaluated, with its estimate at this level.
    InProgress { run: u32, level: usize, evaluation: u64 },
    /// Valid only in this revision, for calls that are at least this deep.
    Provisional { revision: u32, depth: usize, depends_on: u64, distribution: Shared<W> },
    /// Valid in every run. Its calls went `height` deeper, and `counter` last counted its work.
    Final { distribution: Shared<W>, height: usize, work: u64, counter: u64 },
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
        self.is_order_dependent |= depth_limit.is_some();
        self.evaluations += 1;
        (self.current, self.saved_work) = (self.evaluations, 0);
        self.estimates.clear();
        self.reentered.clear();
        self.counted.clear();
    }

    /// The cycle's calls that have an estimate, because it was given or was asked for.
    pub fn estimates_read(&self, cycle: &Cycle) -> Vec<usize> {
        (0..cycle.calls.len()).filter(|x| self.estimates[cycle.level + x].is_some()).collect()
    }

    /// Gives back the entries counted since `first` to the evaluations that counted them before.
    fn restore_counters(&mut self, first: usize) {
        for (call, previous) in self.counted.drain(first..).rev() {
            if let MemoEntry::Final { counter, .. } = &mut self.tables[call.kernel].1[call.position]
            {
                *counter = previous;
            }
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
            (MemoEntry::InProgress { run, level, evaluation }, None) if *run == self.run => {
                self.is_order_dependent = true;
                if !W::IS_EXACT {
                    return Err(EngineError::CyclicDependency(kernel.span));
                }
                let diverges = || aborted(Abort::Divergent, None);
                (*evaluation, Rc::clone(self.estimates[*level].get_or_insert_with(diverges)))
            }
            (_, None) if self.depth > CALL_DEPTH.max => {
                return Err(EngineError::DepthExceeded(kernel.span));
            }
            // Deepening may find that nothing so deep matters.
            (_, None) if !W::IS_EXACT && !stack::has_room(1) => {
                return Err(EngineError::DepthExceeded(kernel.span));
            }
            (_, Some((max, abort))) if self.depth >= max && kernel.saved_registers.is_some() => {
                let too_deep = SpannedFault { fault: Fault::Limit(CALL_DEPTH), span: kernel.span };
                (0, aborted(abort, (abort == Abort::Failed).then_some(too_deep)))
            }
            _ if stack::overflows(1, kernel.span) => return Err(EngineError::Cancelled),
            _ => return Ok(None),
        };
        self.depends_on = self.depends_on.min(depends_on);
        Ok(Some(distribution))
    }

    fn insert(&mut self, Call { kernel, position }: Call, entry: MemoEntry<W>) {
        self.bytes += entry.bytes();
        self.bytes -= replace(&mut self.tables[kernel].1[position], entry).bytes();
    }
}

impl<W: Weight> MemoEntry<W> {
    fn bytes(&self) -> usize {
        match self {
            Self::Vacant | Self::InProgress { .. } => 0,
            Self::Provisional { distribution, .. } | Self::Final { distribution, .. } => {
                distribution.bytes() + ENTRY_BYTES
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
        let memo = &mut self.memo;
        let (keys, entries) = &mut memo.tables[kernel];
        let call = Call { kernel, position: keys.intern_hashed(arguments) };
        match entries.get_mut(call.position) {
            Some(MemoEntry::Final { distribution, height, work, counter })
                if memo.depth + *height <= CALL_DEPTH.max =>
            {
                memo.deepest = memo.deepest.max(memo.depth + *height);
                if *counter != memo.current {
                    memo.counted.push((call, replace(counter, memo.current)));
                    memo.saved_work = memo.saved_work.saturating_add(*work);
                }
                Ok(Rc::clone(distribution))
            }
            _ => stack::with_levels(6, || self.evaluate_and_cache(call, arguments, sorts)),
        }
    }

    /// A clock of work that advances alike whether or not a call was already memoised.
    pub fn unshared_work(&self) -> u64 {
        self.budget.spent().saturating_add(self.memo.saved_work)
    }

    #[inline(never)]
    fn evaluate_and_cache(
        &mut self,
        call: Call,
        arguments: &[i64],
        sorts: bool,
    ) -> Result<Shared<W>> {
        let (kernel, memo) = (&self.code.kernels[call.kernel], &mut self.memo);
        let entries = &mut memo.tables[call.kernel].1;
        entries.resize(entries.len().max(call.position + 1), MemoEntry::Vacant);
        let entry = entries[call.position].clone();
        if let Some(distribution) = memo.provisional(&entry, kernel)? {
            return Ok(distribution);
        }
        memo.evaluations += 1;
        let (evaluation, level, depth) = (memo.evaluations, memo.estimates.len(), memo.depth);
        let outer_depends_on = replace(&mut memo.depends_on, NO_DEPENDENCY);
        let (caller, outer_deepest) =
            (replace(&mut memo.current, evaluation), replace(&mut memo.deepest, depth));
        let (first_counted, first_reentered) = (memo.counted.len(), memo.reentered.len());
        if memo.depth_limit.is_none() {
            memo.insert(call, MemoEntry::InProgress { run: memo.run, level, evaluation });
        }
        memo.estimates.push(None);
        let (start, outer_steps) = (self.unshared_work(), take(&mut self.machine.steps));

        let mut distribution = self.evaluate_kernel(kernel, arguments)?;
        if self.memo.estimates.pop().flatten().is_some() {
            self.memo.reentered.push(call);
            if self.memo.depends_on >= evaluation {
                let mut calls = self.memo.reentered.split_off(first_reentered);
                let mut seen = FxHashSet::default();
                calls.retain(|call| seen.insert(*call));
                distribution =
                    self.solve_cycle(Cycle { calls, span: kernel.span, evaluation, level })?;
            }
        }
        if sorts {
            distribution = distribution.into_sorted(&mut self.budget)?;
        }
        distribution.rows.drop_index();
        W::reduce(&mut distribution.masses, &mut self.budget)?;
        self.charge(0, 0, 0)?;
        self.machine.steps = outer_steps;

        let work = (self.unshared_work() - start).min(MAX_ENTRY_WORK);
        let (distribution, memo) = (Rc::new(distribution), &mut self.memo);
        memo.restore_counters(first_counted);
        let (revision, depends_on, height) = (memo.revision, memo.depends_on, memo.deepest - depth);
        let (shared, is_final) = (Rc::clone(&distribution), depends_on >= evaluation);
        let entry = match is_final {
            true => MemoEntry::Final { distribution, height, work, counter: caller },
            false => MemoEntry::Provisional { revision, depth, depends_on, distribution },
        };
        memo.insert(call, entry);
        (memo.current, memo.deepest) = (caller, memo.deepest.max(outer_deepest));
        memo.depends_on =
            if is_final { outer_depends_on } else { outer_depends_on.min(depends_on) };
        Budget::check_memory(memo.bytes, 1)?;
        Ok(shared)
    }

    /// Memoises every call of the cycle, and returns the distribution of the last.
    #[inline(never)]
    fn solve_cycle(&mut self, cycle: Cycle) -> Evaluated<W> {
        let (run, evaluation) = (self.memo.run, cycle.evaluation);
        for (level, call) in (cycle.level..).zip(&cycle.calls) {
            self.memo.insert(*call, MemoEntry::InProgress { run, level, evaluation });
        }
        // The calls are evaluated outside the rules that save their registers.
        let registers = self.machine.registers.clone();
        let mut solved = self.solve_fixed_point(&cycle)?;
        self.machine.registers = registers;
        self.memo.estimates.truncate(cycle.level);
        self.memo.revision += 1;
        let last = solved.pop();
        for (call, distribution) in cycle.calls.into_iter().zip(solved.into_iter().map(Rc::new)) {
            self.memo
                .insert(call, MemoEntry::Final { distribution, height: 0, work: 0, counter: 0 });
        }
        last.ok_or(EngineError::CyclicDependency(cycle.span))
    }

    /// Evaluates one of a cycle's calls, given estimates for some. The others are taken to diverge.
    pub fn evaluate_assuming(
        &mut self,
        cycle: &Cycle,
        call: usize,
        estimates: &[(usize, Shared<W>)],
    ) -> Evaluated<W> {
        self.budget.spend(cycle.calls.len(), 2)?;
        let (memo, Call { kernel, position }) = (&mut self.memo, cycle.calls[call]);
        memo.revision += 1;
        memo.estimates.truncate(cycle.level);
        memo.estimates.resize(cycle.level + cycle.calls.len(), None);
        for (call, estimate) in estimates {
            memo.estimates[cycle.level + call] = Some(Rc::clone(estimate));
        }
        let (arguments, unsolved) =
            (memo.tables[kernel].0.get(position).to_vec(), memo.reentered.len());
        let distribution = self.evaluate_kernel(&self.code.kernels[kernel], &arguments)?;
        // A cycle that shows only once a call has returned is a second recursion on that path.
        if self.memo.depends_on < cycle.evaluation || self.memo.reentered.len() > unsolved {
            return Err(EngineError::InfiniteSupport(cycle.span));
        }
        Ok(distribution)
    }
}
