//! Forward propagation of weighted states through the bytecode, merging equal states.
//!
//! A stage costs its number of entry states times the number of paths through its rolls.

use std::mem::{replace, take};
use std::rc::Rc;

use super::budget::{EngineError, EngineResult, LOOKUP_COST, MAX_BYTES, WorkBudget, multiply_cost};
use super::distribution::{Abort, Distribution, Mass, MassSink};
use super::memo::KernelMemo;
use super::weight::Weight;
use crate::odds::plan::{
    Bytecode, CallSite, Kernel, KernelBody, KernelKind, Machine, MergeStage, Plan, SpannedFault,
    Suspension,
};
use crate::source::{limits, with_stack};

/// The fixed cost of evaluating a kernel and memoising the result.
const KERNEL_COST: usize = 250;

/// More iterations would exceed a roll's step limit, which the sampler then reports.
const MAX_ITERATIONS: usize = limits::ROLL_STEPS.max / 4;

pub struct Engine<'a, W> {
    pub code: &'a Bytecode,
    pub machine: Machine,
    pub budget: WorkBudget,
    /// An infinite tail is truncated once its mass is below this.
    pub epsilon: f64,
    pub memo: KernelMemo<W>,
}

impl<'a, W: Weight> Engine<'a, W> {
    pub fn new(plan: &'a Plan, epsilon: f64) -> Self {
        let code = plan.exact_code();
        Self {
            memo: KernelMemo::new(&code.kernels),
            ..Self::without_memo(code, code.initial_machine.clone(), epsilon)
        }
    }

    /// An engine for kernels that call no other kernel.
    pub fn without_memo(code: &'a Bytecode, machine: Machine, epsilon: f64) -> Self {
        Self { code, machine, budget: WorkBudget::default(), epsilon, memo: KernelMemo::new(&[]) }
    }

    /// Whether the next solve should start with a new engine, to free memory.
    pub fn is_cache_full(&self) -> bool {
        self.memo.bytes + self.machine.interner.bytes() > MAX_BYTES / 8
    }

    pub fn evaluate_kernel(
        &mut self,
        kernel: &'a Kernel,
        arguments: &[i64],
    ) -> EngineResult<Distribution<W>> {
        self.budget.spend(1, KERNEL_COST)?;
        let saved = kernel
            .saved_registers
            .as_ref()
            .map(|registers| (registers, self.machine.row(registers)));
        self.memo.depth += usize::from(saved.is_some());
        self.machine.load(&kernel.parameters, arguments);
        let distribution = match &kernel.kind {
            KernelKind::Block(body) => {
                let mut distribution = Distribution::new(kernel.width);
                self.run_body(body, None, &mut distribution)?;
                distribution
            }
            KernelKind::Loop { body, is_counted: true, state, .. } => {
                self.counted_loop(body, &arguments[..state.len()], kernel.width)?
            }
            KernelKind::Loop { body, state, controls_exit: steers, .. } => {
                self.solve_markov_chain(kernel, body, state, steers)?
            }
            KernelKind::Pool(pool) => self.evaluate_pool(pool, kernel.span)?,
            KernelKind::Beats(pools) => self.evaluate_beats(pools, kernel.span)?,
            KernelKind::Pair(primitive, sides) => {
                self.evaluate_pair(*primitive, sides, kernel.span)?
            }
        };
        if let Some((registers, contents)) = saved {
            self.memo.depth -= 1;
            self.machine.load(registers, &contents);
        }
        Ok(distribution)
    }

    /// Advances the whole state distribution one iteration at a time, keeping only the latest.
    fn counted_loop(
        &mut self,
        body: &KernelBody,
        initial: &[i64],
        width: usize,
    ) -> EngineResult<Distribution<W>> {
        let mut iteration = LoopIteration {
            next: Distribution::point_mass(initial),
            exited: Distribution::new(width),
        };
        for _ in 0..MAX_ITERATIONS {
            if iteration.next.len() == 0 {
                return Ok(iteration.exited);
            }
            self.budget.spend(1, KERNEL_COST / 2)?;
            let states = replace(&mut iteration.next, Distribution::new(initial.len()));
            self.run_body(body, Some(states), &mut iteration)?;
        }
        Err(EngineError::OverBudget)
    }

    /// Runs a body from each of `states`, or else from the single state in the registers.
    #[inline]
    pub fn run_body(
        &mut self,
        body: &KernelBody,
        mut states: Option<Distribution<W>>,
        sink: &mut impl MassSink<W>,
    ) -> EngineResult<()> {
        for pair in body.stages.windows(2) {
            let mut merged = Distribution::new(pair[1].state.len());
            self.run_stage(&pair[0], states, &mut merged)?;
            merged.propagate_aborts(sink, &W::ONE, &W::ONE);
            merged.rows.drop_index();
            states = Some(merged);
        }
        body.stages.last().map_or(Ok(()), |last| self.run_stage(last, states, sink))
    }

    #[inline]
    fn run_stage(
        &mut self,
        stage: &MergeStage,
        states: Option<Distribution<W>>,
        sink: &mut impl MassSink<W>,
    ) -> EngineResult<()> {
        let Some(states) = states else {
            self.charge_paths(1, stage, 1, sink)?;
            return self.run_path(stage, stage.start, Mass(&W::ONE, &W::ONE, &W::ONE), sink);
        };
        for (state, mass) in states.iter() {
            self.charge_paths(1, stage, multiply_cost(mass.words(), 0), sink)?;
            self.machine.load(&stage.state, state);
            self.run_path(stage, stage.start, Mass(&W::ONE, mass, states.scale()), sink)?;
        }
        Ok(())
    }

    /// Runs one path to the next roll or the end of the stage.
    #[inline(always)]
    fn run_path(
        &mut self,
        stage: &MergeStage,
        mut pc: usize,
        mass: Mass<W>,
        sink: &mut impl MassSink<W>,
    ) -> EngineResult<()> {
        match self.machine.run(self.code, &mut pc) {
            Suspension::Yield { registers: slots, continues: again } => {
                sink.emit(&self.machine.row(slots), again, mass)
            }
            Suspension::Failed(error) => sink.abort(Abort::Failed, Some(&Rc::from(error)), mass),
            Suspension::Discarded => sink.abort(Abort::Discarded, None, mass),
            Suspension::Roll(site) => return self.branch_on_roll(stage, pc, site, mass, sink),
        }
        Ok(())
    }

    /// Continues the path once for each result of a roll.
    fn branch_on_roll(
        &mut self,
        stage: &MergeStage,
        pc: usize,
        site: &CallSite,
        Mass(x, y, scale): Mass<W>,
        sink: &mut impl MassSink<W>,
    ) -> EngineResult<()> {
        let (continuation, mass) =
            (Continuation { stage, pc, outputs: &site.outputs }, || Mass(x, y, scale));
        if let Some(mut chunks) = self.chunked_multinomial(site)? {
            while let Some(distribution) = chunks.next_chunk() {
                self.run_each_row(&continuation, &distribution, mass(), sink)?;
            }
            return Ok(());
        } else if site.should_memoise {
            let distribution = self.distribution(site)?;
            return self.run_each_row(&continuation, &distribution, mass(), sink);
        }
        let (kernel, arguments) =
            (&self.code.kernels[site.kernel], self.machine.row(&site.arguments));
        let distribution = with_stack(|| self.evaluate_kernel(kernel, &arguments))?;
        self.run_each_row(&continuation, &distribution, mass(), sink)
    }

    fn run_each_row(
        &mut self,
        &Continuation { stage, pc: position, outputs: outs }: &Continuation,
        distribution: &Distribution<W>,
        Mass(x, y, scale): Mass<W>,
        sink: &mut impl MassSink<W>,
    ) -> EngineResult<()> {
        let mass = x.times(y);
        distribution.propagate_aborts(sink, &mass, scale);
        let arithmetic = multiply_cost(scale.words(), distribution.scale().words());
        let scale = scale.times(distribution.scale());
        self.charge_paths(distribution.len() + 1, stage, arithmetic, sink)?;
        for (row, weight) in distribution.iter() {
            self.machine.load(outs, row);
            self.run_path(stage, position, Mass(&mass, weight, &scale), sink)?;
            if self.machine.steps > 1 << 16 {
                self.charge_paths(0, stage, 0, sink)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn charge_paths(
        &mut self,
        paths: usize,
        stage: &MergeStage,
        arithmetic: usize,
        sink: &impl MassSink<W>,
    ) -> EngineResult<()> {
        let bytes = sink.bytes();
        // Lookups in a large table miss the cache.
        let lookup = if bytes > 1 << 22 { 8 * LOOKUP_COST } else { LOOKUP_COST };
        self.charge(paths, lookup + stage.length + arithmetic, bytes)
    }

    /// Charges for `count` operations and the machine's pending list work, and checks that tables
    /// of this many `bytes` fit in memory alongside the interner.
    #[inline]
    pub fn charge(&mut self, count: usize, cost: usize, bytes: usize) -> EngineResult<()> {
        self.budget.spend(take(&mut self.machine.steps) as usize, LOOKUP_COST)?;
        self.budget.spend(count, cost)?;
        WorkBudget::check_memory(bytes + self.machine.interner.bytes(), 1)
    }
}

/// Where execution resumes after a roll, and the registers that receive its results.
struct Continuation<'a> {
    stage: &'a MergeStage,
    pc: usize,
    outputs: &'a [u32],
}

struct LoopIteration<W> {
    next: Distribution<W>,
    exited: Distribution<W>,
}

impl<W: Weight> MassSink<W> for LoopIteration<W> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], continues: bool, mass: Mass<W>) {
        if continues { &mut self.next } else { &mut self.exited }.add(row, mass);
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, mass: Mass<W>) {
        self.exited.abort(abort, error, mass);
    }

    fn bytes(&self) -> usize {
        self.next.bytes() + self.exited.bytes()
    }
}
