//! The scalar interpreter, which runs a kernel for a single trial.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::pools::AliasCache;
use crate::eval::pick_weighted;
use crate::odds::exact::prelude::Budget;
use crate::odds::game::GameSolvers;
use crate::odds::plan::{
    Bytecode, CallSite, GameCall, Kernel, KernelKind, Machine, SpannedFault, Suspension,
};
use crate::odds::{Plan, SolveError};
use crate::program::{Fault, Value};
use crate::source::{Span, limits, stack};

/// The steps between two polls for cancellation.
const POLL_STEPS: u64 = 4096;

pub enum TrialAbort {
    Failed(Box<SpannedFault>),
    Discarded,
    /// The whole sample stops: it was cancelled, or a game has no best play.
    Stopped(Box<SolveError>),
}

impl TrialAbort {
    /// After the step limit, every other trial might take as long to reach it.
    pub fn ends_batch(&self) -> bool {
        match self {
            Self::Failed(error) => error.fault == Fault::Limit(limits::ROLL_STEPS),
            Self::Discarded => false,
            Self::Stopped(_) => true,
        }
    }
}

pub type TrialResult<T> = Result<T, TrialAbort>;

pub fn fail_at(span: Span) -> impl Fn(Fault) -> TrialAbort {
    move |fault| TrialAbort::Failed(Box::new(SpannedFault { fault, span }))
}

pub struct TrialInterpreter<'a> {
    pub code: &'a Bytecode,
    pub machine: Machine,
    pub rng: Xoshiro256PlusPlus,
    /// Indexed by kernel.
    pub tables: Vec<AliasCache>,
    /// A stack of the faces of the pools being rolled, and of the registers that recursion saves.
    pub faces: Vec<i64>,
    pub scratch: Vec<i64>,
    /// The step count at which to check the trial's limit and poll.
    checkpoint: u64,
    plan: &'a Plan,
    pub games: GameSolvers<'a, f64>,
    depth: usize,
}

impl<'a> TrialInterpreter<'a> {
    /// Loads the question's arguments into their registers.
    pub fn new(plan: &'a Plan, inputs: &[Value]) -> Self {
        let code = plan.sampler_code();
        let mut machine = code.initial_machine.clone();
        let arguments = plan.encode_inputs(code, inputs, &mut machine.interner);
        machine.load(&code.kernels[0].parameters, &arguments);
        Self {
            code,
            machine,
            checkpoint: 0,
            plan,
            games: GameSolvers::new(plan.games()),
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
            tables: code.kernels.iter().map(AliasCache::new).collect(),
            faces: Vec::new(),
            scratch: Vec::new(),
            depth: 0,
        }
    }

    pub fn start_batch(&mut self, seed: u64, batch: u64) {
        // Seeding hashes its input, so the batches of neighbouring seeds are unrelated.
        let base = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        self.rng = Xoshiro256PlusPlus::seed_from_u64(base ^ batch);
    }

    /// Turns to a trial that has taken this many steps, and clears any state left by an abort.
    pub fn resume_trial(&mut self, steps: u64) {
        let until_poll = self.checkpoint.saturating_sub(self.machine.steps);
        self.checkpoint = (steps + until_poll).min(limits::ROLL_STEPS.max as u64);
        (self.depth, self.machine.steps) = (0, steps);
        self.faces.clear();
    }

    /// The registers that a body yields, and whether it requests another iteration.
    fn run(&mut self, mut pc: usize) -> TrialResult<(&'a [u32], bool)> {
        loop {
            match self.machine.run(self.code, &mut pc) {
                Suspension::Roll(site) if self.roll_from_table(site) => {}
                Suspension::Roll(site) => self.roll(site)?,
                Suspension::Yield { registers, continues } => return Ok((registers, continues)),
                Suspension::Failed(error) => return Err(TrialAbort::Failed(error)),
                Suspension::Discarded => return Err(TrialAbort::Discarded),
            }
        }
    }

    #[inline(never)]
    pub fn roll(&mut self, site: &CallSite) -> TrialResult<()> {
        let kernel = &self.code.kernels[site.kernel];
        let results = match &kernel.kind {
            KernelKind::Block(_) | KernelKind::Loop { .. } if kernel.saved_registers.is_some() => {
                return self.call_recursive(kernel, site);
            }
            KernelKind::Block(_) | KernelKind::Loop { .. } => self.call(site)?,
            KernelKind::Play(call) => return self.play(*call, site),
            _ => return self.roll_pool(kernel, site),
        };
        self.machine.copy(results, &site.outputs);
        Ok(())
    }

    /// Makes best play's choices, and draws from any mixture.
    fn play(&mut self, call: GameCall, site: &CallSite) -> TrialResult<()> {
        let (key, budget) = (self.machine.row(&site.arguments), &mut Budget::full(self.plan));
        let choices = self.games.play(call, &key, &mut self.machine.interner, budget);
        let choices = choices.map_err(|error| TrialAbort::Stopped(Box::new(error.into())))?;
        let point =
            if choices.len() > 1 { self.rng.next_u64() as f64 / u64::MAX as f64 } else { 0.0 };
        if let Some(row) = pick_weighted(choices.iter().map(|(row, p)| (row, *p)), point) {
            self.machine.load(&site.outputs, row);
        }
        Ok(())
    }

    /// Runs a block or a loop, and returns the registers that hold its results.
    pub fn call(&mut self, site: &CallSite) -> TrialResult<&'a [u32]> {
        let kernel = &self.code.kernels[site.kernel];
        let arguments = self.machine.row(&site.arguments);
        self.machine.load(&kernel.parameters, &arguments);
        let (KernelKind::Block(body) | KernelKind::Loop { body, .. }) = &kernel.kind else {
            return Ok(&[]);
        };
        let stage = &body.stages[0];
        loop {
            // A long body counts as few steps, so it also brings the next poll nearer.
            self.checkpoint = self.checkpoint.saturating_sub(stage.length as u64 / 16);
            self.charge_steps(stage.length.min(16), kernel.span)?;
            self.depth += 1;
            // Checking the stack costs more than running a small rule.
            let (is_shallow, mut run) = (self.depth < 16, || self.run(stage.start));
            let (registers, continues) =
                if is_shallow { run() } else { stack::with_levels(3, run) }?;
            self.depth -= 1;
            if !continues {
                return Ok(registers);
            }
            let next = self.machine.row(registers);
            self.machine.load(&kernel.parameters, &next);
        }
    }

    /// Calls a rule that may already be running, saving and restoring its registers.
    fn call_recursive(&mut self, kernel: &Kernel, site: &CallSite) -> TrialResult<()> {
        if self.depth > 2 * limits::CALL_DEPTH.max {
            return Err(fail_at(kernel.span)(Fault::Limit(limits::CALL_DEPTH)));
        }
        if stack::overflows(1, kernel.span) {
            self.poll()?;
        }
        let registers = kernel.saved_registers.as_deref().unwrap_or_default();
        let saved = self.faces.len();
        self.faces.extend(registers.iter().map(|register| self.machine.get(*register)));
        let results = self.call(site)?;
        let results = self.machine.row(results);
        self.machine.load(registers, &self.faces[saved..]);
        self.faces.truncate(saved);
        self.machine.load(&site.outputs, &results);
        Ok(())
    }

    /// Counts steps towards the limit for one trial.
    #[inline]
    pub fn charge_steps(&mut self, steps: usize, span: Span) -> TrialResult<()> {
        self.machine.steps += steps as u64;
        if self.machine.steps < self.checkpoint { Ok(()) } else { self.check_steps(span) }
    }

    #[cold]
    fn check_steps(&mut self, span: Span) -> TrialResult<()> {
        let limit = limits::ROLL_STEPS;
        if self.machine.steps > limit.max as u64 {
            return Err(fail_at(span)(Fault::Limit(limit)));
        }
        self.checkpoint = (self.machine.steps + POLL_STEPS).min(limit.max as u64);
        self.poll()
    }

    pub fn poll(&self) -> TrialResult<()> {
        if self.plan.cancellation.is_requested() {
            Err(TrialAbort::Stopped(SolveError::Cancelled.into()))
        } else {
            Ok(())
        }
    }
}
