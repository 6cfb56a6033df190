//! Forward propagation of weighted states through the bytecode, merging equal states.
//!
//! A stage costs its number of entry states times the number of paths through its rolls.

use std::mem::{replace, take};
use std::rc::Rc;

use super::markov::{ChainLoop, RetainedChains};
use super::memo::KernelMemo;
use super::prelude::*;
use crate::odds::Cause;
use crate::odds::game::{Game, GameSolvers};
use crate::odds::plan::{
    Bytecode, CallSite, Instruction, Kernel, KernelBody, KernelKind, Machine, MergeStage, Plan,
    SpannedFault, Suspension, Var,
};
use crate::source::{limits, stack};

/// The fixed cost of evaluating a kernel and memoising the result.
const KERNEL_COST: usize = 250;
/// In floats a path is so cheap that progress is reported only for this many together.
const POLL_PATHS: usize = 256;

/// More iterations would exceed a roll's step limit, which the sampler then reports.
const MAX_ITERATIONS: usize = limits::ROLL_STEPS.max / 4;

/// With fewer paths than this, looking ahead at what they will roll costs more than it can save.
const MIN_PATHS_TO_FORESEE: usize = 256;

/// The weighted states that enter a stage; `None` for the single state in the registers.
type States<W> = Option<Distribution<W>>;

pub struct Engine<'a, W: Weight> {
    pub code: &'a Bytecode,
    pub machine: Machine,
    pub budget: Budget,
    /// An infinite tail is truncated once its mass is below this.
    pub epsilon: f64,
    /// If not 0, every tail is followed for this many throws or states, and kept whole.
    pub reach: usize,
    pub memo: KernelMemo<W>,
    /// `None` unless the caller will start the same loops from many states.
    pub chains: Option<RetainedChains<W>>,
    pub games: GameSolvers<'a, W::Field>,
    /// What varied, where the budget ran out.
    pub causes: Vec<Cause>,
}

impl<'a, W: Weight> Engine<'a, W> {
    pub fn new(plan: &'a Plan, epsilon: f64) -> Self {
        let mut engine = Self::for_code(plan.exact_code(), plan.games(), epsilon);
        if !plan.games().is_empty() {
            engine.machine.enable_cache();
        }
        engine
    }

    pub fn for_code(code: &'a Bytecode, games: &'a [Game], epsilon: f64) -> Self {
        let (memo, games) = (KernelMemo::new(&code.kernels), GameSolvers::new(games));
        Self { memo, games, ..Self::without_memo(code, code.initial_machine.clone(), epsilon) }
    }

    /// An engine for kernels that call no other kernel.
    pub fn without_memo(code: &'a Bytecode, machine: Machine, epsilon: f64) -> Self {
        Self {
            code,
            machine,
            budget: Budget::default(),
            epsilon,
            reach: 0,
            memo: KernelMemo::new(&[]),
            chains: None,
            games: GameSolvers::new(&[]),
            causes: Vec::new(),
        }
    }

    /// The arms are never inlined, to keep this frame small: a browser has little stack.
    pub fn evaluate_kernel(&mut self, kernel: &'a Kernel, arguments: &[i64]) -> Evaluated<W> {
        self.budget.spend(1, KERNEL_COST)?;
        let saved = kernel.saved_registers.as_ref().map(|saved| (saved, self.machine.row(saved)));
        self.memo.depth += usize::from(saved.is_some());
        self.machine.load(&kernel.parameters, arguments);
        let distribution = match &kernel.kind {
            KernelKind::Block(body) => {
                let mut distribution = Distribution::new(kernel.width);
                self.run(body, None, &mut distribution)?;
                distribution
            }
            KernelKind::Loop { body, last: Some(last), state, .. } => {
                self.counted_loop(body, &arguments[..state.len()], *last, kernel.width)?
            }
            KernelKind::Loop { body, state, controls_exit, tallies, .. } => {
                self.solve_chain(&ChainLoop { kernel, body, state, controls_exit, tallies })?
            }
            KernelKind::Pool(pool) => self.pool(pool, kernel.span)?,
            KernelKind::Beats(contest) => self.beats(contest, kernel.span)?,
            KernelKind::Pair(op, sides) => self.pair(*op, sides, kernel.span)?,
            KernelKind::Conditioned(site) => self.conditioned(site, kernel.width)?,
            KernelKind::Play(call) => {
                self.games.play(*call, arguments, &mut self.machine.interner, &mut self.budget)?
            }
        };
        if let Some((registers, contents)) = saved {
            self.memo.depth -= 1;
            self.machine.load(registers, &contents);
        }
        Ok(distribution)
    }

    /// Advances the whole state distribution one iteration at a time, keeping only the latest.
    #[inline(never)]
    fn counted_loop(
        &mut self,
        body: &KernelBody,
        initial: &[i64],
        last: Var,
        width: usize,
    ) -> Evaluated<W> {
        let last = self.machine.get(last.register);
        let mut left = initial.last().map_or(0, |first| last.abs_diff(*first));
        let (next, exited) = (Distribution::point_mass(initial), Distribution::new(width));
        let mut iteration = LoopIteration { next, exited };
        for _ in 0..MAX_ITERATIONS {
            if iteration.next.len() == 0 {
                return Ok(iteration.exited);
            }
            let start = self.budget.spent();
            self.budget.spend(1, KERNEL_COST / 2)?;
            let states = replace(&mut iteration.next, Distribution::new(initial.len()));
            self.run(body, Some(states), &mut iteration)?;
            if iteration.next.len() > 0 {
                self.budget.extrapolate(start, left.min(MAX_ITERATIONS as u64) as usize)?;
            }
            left = left.saturating_sub(1);
        }
        Err(EngineError::OverBudget)
    }

    #[inline]
    pub fn run(&mut self, body: &KernelBody, from: States<W>, to: &mut impl Sink<W>) -> Result {
        self.run_stages(&body.stages, from, to)
    }

    #[inline]
    pub fn run_stages(
        &mut self,
        stages: &[MergeStage],
        mut from: States<W>,
        to: &mut impl Sink<W>,
    ) -> Result {
        for pair in stages.windows(2) {
            let mut merged = Distribution::new(pair[1].state.len());
            self.run_stage(&pair[0], from, &mut merged)?;
            merged.propagate_aborts(to, &W::ONE, &W::ONE);
            merged.rows.drop_index();
            from = Some(merged);
        }
        stages.last().map_or(Ok(()), |last| self.run_stage(last, from, to))
    }

    #[inline]
    fn run_stage(&mut self, stage: &MergeStage, from: States<W>, out: &mut impl Sink<W>) -> Result {
        let start = Cursor { stage, pc: stage.start };
        let Some(states) = from else {
            self.charge_paths(1, stage.length + 1, out)?;
            return self.run_path(start, Mass(&W::ONE, &W::ONE, &W::ONE), out);
        };
        let result = self.run_states(start, &states, out);
        result.map_err(|error| self.survey(error, &stage.state, &states.rows, None))
    }

    #[inline]
    fn run_states(
        &mut self,
        start: Cursor,
        states: &Distribution<W>,
        out: &mut impl Sink<W>,
    ) -> Result {
        let (stage, branches) = (start.stage, self.sure_branches(start, states.len())?);
        for (left, (state, mass)) in (1..=states.len()).rev().zip(states.iter()) {
            self.foresee_paths(left, branches, stage.length + multiply_cost(mass.words(), 0), out)?;
            self.charge_paths(1, stage.length + multiply_cost(mass.words(), 0), out)?;
            self.machine.load(&stage.state, state);
            self.run_path(start, Mass(&W::ONE, mass, states.scale()), out)?;
        }
        Ok(())
    }

    /// Runs one path to the next roll or the end of the stage.
    #[inline(always)]
    fn run_path(&mut self, mut at: Cursor, mass: Mass<W>, out: &mut impl Sink<W>) -> Result {
        use Suspension::*;
        match self.machine.run(self.code, &mut at.pc) {
            Yield { registers: x, continues } => out.emit(&self.machine.row(x), continues, mass),
            Failed(error) => out.abort(Abort::Failed, Some(&Rc::from(error)), mass),
            Discarded => out.abort(Abort::Discarded, None, mass),
            Roll(site) => return self.roll(at, site, mass, out),
        }
        Ok(())
    }

    /// Continues the path once for each result of a roll.
    fn roll(&mut self, at: Cursor, site: &CallSite, p: Mass<W>, out: &mut impl Sink<W>) -> Result {
        let Mass(x, y, scale) = p;
        let mass = x.times(y);
        let mut follow = |engine: &mut Self, results: &Distribution<W>| {
            results.propagate_aborts(out, &mass, scale);
            let work = at.stage.length + multiply_cost(scale.words(), results.scale().words());
            let scale = scale.times(results.scale());
            engine.charge_paths(results.len() + 1, work, out)?;
            let branches = engine.sure_branches(at, results.len())?;
            for (left, (row, weight)) in (1..=results.len()).rev().zip(results.iter()) {
                engine.foresee_paths(left, branches, work, out)?;
                if W::IS_EXACT || left % POLL_PATHS == 0 {
                    engine.budget.progress(
                        (LOOKUP_COST + work) * if W::IS_EXACT { 1 } else { POLL_PATHS },
                    )?;
                }
                engine.machine.load(&site.outputs, row);
                engine.run_path(at, Mass(&mass, weight, &scale), out)?;
                if engine.machine.steps > 1 << 16 {
                    engine.charge_paths(0, 0, out)?;
                }
            }
            Ok(())
        };
        let (kernel, start) = (&self.code.kernels[site.kernel], self.budget.spent());
        let mut branch = |engine: &mut Self, results: &Distribution<W>| {
            let span = Some(kernel.span).filter(|_| matches!(kernel.kind, KernelKind::Pool(_)));
            follow(engine, results)
                .map_err(|x| engine.survey(x, &site.outputs, &results.rows, span))
        };
        let blame = |engine: &mut Self, error| engine.blame_pool(error, site, start);
        if let Some(mut chunks) = self.chunked_multinomial(site).map_err(|x| blame(self, x))? {
            while let Some(results) = chunks.next_chunk(&mut self.budget)? {
                branch(self, &results)?;
            }
            return Ok(());
        } else if site.should_memoise {
            let results = self.distribution(site, false).map_err(|x| blame(self, x))?;
            return branch(self, &results);
        }
        let arguments = self.machine.row(&site.arguments);
        let results = stack::with_levels(6, || self.evaluate_kernel(kernel, &arguments));
        let results = results.map_err(|x| blame(self, x))?;
        branch(self, &results)
    }

    /// The results of the next roll, if every one of many `paths` from here makes the same; or 0.
    #[inline]
    fn sure_branches(&mut self, at: Cursor, paths: usize) -> Result<usize> {
        use Instruction::*;
        if paths < MIN_PATHS_TO_FORESEE {
            return Ok(0);
        }
        let code = self.code;
        let ends_run = |x: &&Instruction| {
            matches!(x, Roll { .. } | Jump { .. } | JumpUnless { .. } | Yield { .. } | Discard)
        };
        let Some(Roll { index }) = code.instructions[at.pc..].iter().find(ends_run) else {
            return Ok(0);
        };
        let site = &code.sites[*index as usize];
        let is_pool = matches!(code.kernels[site.kernel].kind, KernelKind::Pool(_));
        if !is_pool || !site.should_memoise || !site.arguments.is_empty() || site.outputs.len() > 1
        {
            return Ok(0);
        }
        Ok(self.distribution(site, false)?.len())
    }

    #[inline(always)]
    fn foresee_paths(&self, left: usize, each: usize, work: usize, out: &impl Sink<W>) -> Result {
        match each {
            0 => Ok(()),
            _ => self.budget.foresee(left.saturating_mul(each), lookup_cost(out.bytes()) + work),
        }
    }

    #[inline]
    fn charge_paths(&mut self, paths: usize, work: usize, out: &impl Sink<W>) -> Result {
        let bytes = out.bytes();
        self.charge(paths, lookup_cost(bytes) + work, bytes)
    }

    /// Charges for `count` operations and the machine's pending list work, and checks that tables
    /// of this many `bytes` fit in memory alongside the interner.
    #[inline]
    pub fn charge(&mut self, count: usize, cost: usize, bytes: usize) -> Result {
        self.budget.spend(take(&mut self.machine.steps) as usize, LOOKUP_COST)?;
        self.budget.spend(count, cost)?;
        Budget::check_memory(bytes + self.machine.interner.bytes(), 1)
    }
}

/// Lookups in a large table miss the cache.
#[inline]
fn lookup_cost(table_bytes: usize) -> usize {
    if table_bytes > 1 << 22 { 8 * LOOKUP_COST } else { LOOKUP_COST }
}

/// Where a path resumes.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    stage: &'a MergeStage,
    pc: usize,
}

struct LoopIteration<W> {
    next: Distribution<W>,
    exited: Distribution<W>,
}

impl<W: Weight> Sink<W> for LoopIteration<W> {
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
