//! A vectorised interpreter, which runs many trials in lockstep, one per lane (as in SIMT).
//!
//! That amortises instruction dispatch, and avoids branch mispredictions. The entry kernel only
//! jumps forwards, so a lane that jumps is masked until the others catch up. Loops, lists and large
//! pools fall back to the scalar [`TrialInterpreter`].

use std::mem::{replace, take};

use rand::Rng;

use super::interpreter::{TrialAbort, TrialInterpreter, TrialResult, fail_at};
use crate::odds::plan::Instruction::{self, *};
use crate::odds::plan::{CallSite, Computation, KernelKind, Primitive};
use crate::program::ComparisonOperator;

/// The program counter of a lane whose trial has aborted.
const ABORTED: u32 = u32::MAX;
pub const MAX_LANES: usize = 128;

pub struct VectorInterpreter<'a> {
    pub interpreter: TrialInterpreter<'a>,
    /// The number of lanes.
    pub width: usize,
    /// For each register used so far, its value in each lane.
    columns: Vec<Vec<i64>>,
    /// The instruction at which each lane resumes.
    lane_pcs: Vec<u32>,
    pc: u32,
    /// The steps of each lane's trial so far.
    lane_steps: [u64; MAX_LANES],
    /// The steps of all the trials so far.
    pub steps: u64,
    /// The aborts of the last run, in order of occurrence.
    pub aborts: Vec<TrialAbort>,
}

impl<'a> VectorInterpreter<'a> {
    /// The question's arguments must be in the interpreter's registers.
    pub fn new(interpreter: TrialInterpreter<'a>, lanes: usize) -> Self {
        let registers = interpreter.machine.registers.len();
        let width = lanes.min((1 << 22) / (registers + 1)).clamp(1, MAX_LANES);
        let (columns, lane_steps) = (vec![Vec::new(); registers], [0; MAX_LANES]);
        let (lane_pcs, aborts) = Default::default();
        Self { interpreter, width, columns, lane_pcs, pc: 0, lane_steps, steps: 0, aborts }
    }

    /// Runs up to `width` trials, and returns the registers that hold their outcomes.
    pub fn run(&mut self, trials: usize) -> &'a [u32] {
        let code = self.interpreter.code;
        let KernelKind::Block(question) = &code.kernels[0].kind else { return &[] };
        self.lane_pcs.clear();
        self.lane_pcs.resize(self.width, ABORTED);
        self.lane_pcs[..trials].fill(0);
        self.lane_steps[..trials].fill(0);
        self.pc = question.stages[0].start as u32;
        while self.pc != ABORTED {
            match code.instructions[self.pc as usize] {
                Yield { index, .. } => {
                    let registers = &code.yields[index as usize];
                    registers.iter().for_each(|register| self.ensure_column(*register));
                    return registers;
                }
                instruction => self.execute(instruction),
            }
            let earliest = self.lane_pcs.iter().copied().min().unwrap_or(ABORTED);
            self.pc = earliest.max(self.pc + 1);
        }
        &[]
    }

    /// The lanes of the last run that did not abort.
    pub fn completed_lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|&lane| self.lane_pcs[lane] != ABORTED)
    }

    #[inline(always)]
    pub fn get(&self, register: u32, lane: usize) -> i64 {
        self.columns[register as usize][lane]
    }

    fn execute(&mut self, instruction: Instruction) {
        let (code, current, compare) = (self.interpreter.code, self.pc, Primitive::Compare);
        match instruction {
            Add(out, x, y) => self.apply(Primitive::Add, out, x, y),
            Subtract(out, x, y) => self.apply(Primitive::Subtract, out, x, y),
            Min(out, x, y) => self.apply(Primitive::Min, out, x, y),
            Max(out, x, y) => self.apply(Primitive::Max, out, x, y),
            Less(out, x, y) => self.apply(compare(ComparisonOperator::Less), out, x, y),
            AtMost(out, x, y) => self.apply(compare(ComparisonOperator::AtMost), out, x, y),
            Equal(out, x, y) => self.apply(compare(ComparisonOperator::Equal), out, x, y),
            Other(primitive, out, x, y) => self.apply(primitive, out, x, y),
            // Only a copy writes a register that lanes on another branch read, so it is masked.
            Copy(out, from) => self.map_lanes(out, [from], |cell, [from], is_active| {
                *cell = [*cell, from][usize::from(is_active)];
            }),
            Select { out, condition, choices: [no, yes] } => {
                self.map_lanes(out, [condition, no, yes], |cell, [condition, no, yes], _| {
                    *cell = [no, yes][usize::from(condition != 0)];
                });
            }
            RangeCheck { out, number, index } => {
                let (check, mut is_out_of_range) = (&code.computations[index as usize], false);
                self.map_lanes(out, [number], |cell, [number], is_active| {
                    *cell = number;
                    is_out_of_range |= is_active & !check.accepted_range.contains(number);
                });
                if is_out_of_range {
                    self.compute(check);
                }
            }
            Compute { index } => self.compute(&code.computations[index as usize]),
            Jump { to } => {
                self.lane_pcs.iter_mut().for_each(|pc| *pc = if *pc <= current { to } else { *pc });
            }
            JumpUnless { condition, to } => {
                self.ensure_column(condition);
                for (pc, holds) in self.lane_pcs.iter_mut().zip(&self.columns[condition as usize]) {
                    *pc = [*pc, to][usize::from((*pc <= current) & (*holds == 0))];
                }
            }
            Roll { index } => self.roll(&code.sites[index as usize]),
            Discard => self.run_scalar(&[], &[], |_| Err(TrialAbort::Discarded)),
            Yield { .. } => {}
        }
    }

    #[inline(always)]
    fn apply(&mut self, primitive: Primitive, out: u32, x: u32, y: u32) {
        let mut fails = false;
        self.map_lanes(out, [x, y], |cell, [x, y], is_active| match primitive.apply(x, y) {
            Some(result) => *cell = result,
            None => fails |= is_active,
        });
        if fails {
            let span = self.interpreter.code.spans[self.pc as usize];
            self.run_scalar(&[x, y], &[], |interpreter| {
                let (x, y) = (interpreter.machine.get(x), interpreter.machine.get(y));
                primitive.apply(x, y).map(drop).ok_or_else(|| fail_at(span)(primitive.fault(y)))
            });
        }
    }

    /// Computes a register in every lane, from its operands and whether the lane is active.
    #[inline(always)]
    fn map_lanes<const N: usize>(
        &mut self,
        out: u32,
        operands: [u32; N],
        mut work: impl FnMut(&mut i64, [i64; N], bool),
    ) {
        operands.into_iter().for_each(|register| self.ensure_column(register));
        self.ensure_column(out);
        let (mut cells, width, current) =
            (take(&mut self.columns[out as usize]), self.width, self.pc);
        let operands = operands.map(|register| &self.columns[register as usize][..width]);
        for (lane, (cell, next)) in cells[..width].iter_mut().zip(&self.lane_pcs).enumerate() {
            work(cell, operands.map(|column| column[lane]), *next <= current);
        }
        self.columns[out as usize] = cells;
    }

    fn compute(&mut self, computation: &Computation) {
        let span = self.interpreter.code.spans[self.pc as usize];
        let operands: Vec<_> = computation.operands.iter().map(|var| var.register).collect();
        let out = computation.out.map(|var| var.register);
        self.run_scalar(&operands, out.as_slice(), |interpreter| {
            interpreter.machine.compute(computation, span).map_err(TrialAbort::Failed)
        });
    }

    fn roll(&mut self, site: &CallSite) {
        if site.arguments.is_empty()
            && let Err(abort) = self.interpreter.prepare_table(site)
        {
            self.aborts.push(abort);
            return self.lane_pcs.fill(ABORTED);
        }
        let Some(table) = self.interpreter.tables[site.kernel].nullary.take() else {
            return self.run_scalar(&site.arguments, &site.outputs, |scalar| scalar.roll(site));
        };
        let mut rng = self.interpreter.rng.clone();
        if let [only] = site.outputs[..] {
            self.map_lanes(only, [], |cell, [], _| *cell = table.sample_first(rng.next_u64()));
        } else {
            site.outputs.iter().for_each(|register| self.ensure_column(*register));
            for lane in 0..self.width {
                for (out, cell) in site.outputs.iter().zip(table.sample(rng.next_u64())) {
                    self.columns[*out as usize][lane] = *cell;
                }
            }
        }
        self.interpreter.rng = rng;
        self.interpreter.tables[site.kernel].nullary = Some(table);
    }

    /// Runs `work` on the scalar interpreter for each active lane.
    fn run_scalar(
        &mut self,
        reads: &[u32],
        outputs: &[u32],
        work: impl Fn(&mut TrialInterpreter) -> TrialResult<()>,
    ) {
        reads.iter().chain(outputs).for_each(|register| self.ensure_column(*register));
        let span = self.interpreter.code.spans[self.pc as usize];
        for lane in 0..self.width {
            if self.lane_pcs[lane] > self.pc {
                continue;
            }
            self.interpreter.resume_trial(self.lane_steps[lane]);
            for &register in reads {
                self.interpreter.machine.registers[register as usize] = self.get(register, lane);
            }
            // Charging nothing polls if the earlier lanes' steps have made that due.
            let polled = self.interpreter.charge_steps(0, span);
            let result = polled.and_then(|()| work(&mut self.interpreter));
            let steps = self.interpreter.machine.steps;
            self.steps += steps - replace(&mut self.lane_steps[lane], steps);
            let Err(abort) = result else {
                let machine = &self.interpreter.machine;
                outputs.iter().for_each(|&x| self.columns[x as usize][lane] = machine.get(x));
                continue;
            };
            self.lane_pcs[lane] = ABORTED;
            let ends_batch = abort.ends_batch();
            self.aborts.push(abort);
            if ends_batch {
                return self.lane_pcs.fill(ABORTED);
            }
        }
    }

    /// Allocates a register's column, broadcasting the constant or argument that it holds.
    #[inline]
    fn ensure_column(&mut self, register: u32) {
        if self.columns[register as usize].is_empty() {
            self.columns[register as usize] =
                vec![self.interpreter.machine.get(register); self.width];
        }
    }
}
