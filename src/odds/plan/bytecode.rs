//! A plan's bytecode, and the register machine that runs it from one roll to the next.
//!
//! The exact engine and the sampler differ only in how they handle a [`Suspension`].

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::growth::Growth;
use super::operation::ValueOp;
use super::{Contest, LoopTally, PoolSpec, Primitive, Repr, ValueInterner, Var};
use crate::odds::Cause;
use crate::program::{Bounds, ComparisonOperator, Fault, Value};
use crate::source::Span;

/// The contents of a few registers.
pub type SlotRow = SmallVec<[i64; 8]>;

#[derive(Debug, Default)]
pub struct Bytecode {
    pub instructions: Vec<Instruction>,
    /// The source span of each instruction.
    pub spans: Vec<Span>,
    pub computations: Vec<Computation>,
    pub sites: Vec<CallSite>,
    pub yields: Vec<Vec<u32>>,
    /// The routines come first, in their order.
    pub kernels: Vec<Kernel>,
    /// A machine with the constants loaded.
    pub initial_machine: Machine,
    /// Which of the flattened inputs the result depends on.
    pub used_inputs: Vec<bool>,
    /// The flattened inputs that would let a loop unroll, if they were constants.
    pub static_inputs: Vec<usize>,
    /// Whether it may abort in another way than the rules do, when they abort.
    pub reorders_aborts: bool,
    /// How each of the entry's parameters is represented.
    pub input_reprs: Vec<Repr>,
    /// For the exact engine, a bound on each of the entry's results.
    pub result_growth: Vec<Growth>,
    /// For the exact engine, whether a fault may lie in a truncated tail.
    pub may_fail_in_tail: bool,
    /// For the exact engine, what the rules call each register that has a name.
    pub names: FxHashMap<u32, Cause>,
}

/// Operands are registers, destination first; `index` points into a table of [`Bytecode`].
///
/// `RangeCheck` copies a number that is in the accepted range, and otherwise runs the computation.
/// `Select` is a conditional move: the second choice if the condition holds, else the first.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy(u32, u32),
    Add(u32, u32, u32),
    Subtract(u32, u32, u32),
    Min(u32, u32, u32),
    Max(u32, u32, u32),
    Less(u32, u32, u32),
    AtMost(u32, u32, u32),
    Equal(u32, u32, u32),
    Other(Primitive, u32, u32, u32),
    RangeCheck { out: u32, number: u32, index: u32 },
    Compute { index: u32 },
    Select { out: u32, condition: u32, choices: [u32; 2] },
    Jump { to: u32 },
    JumpUnless { condition: u32, to: u32 },
    Roll { index: u32 },
    Yield { index: u32, continues: bool },
    Discard,
}

#[derive(Debug)]
pub struct Computation {
    pub operation: ValueOp,
    pub operands: Vec<Var>,
    pub out: Option<Var>,
    pub accepted_range: Bounds,
}

/// A call to a kernel.
#[derive(Debug)]
pub struct CallSite {
    pub kernel: usize,
    pub arguments: Vec<u32>,
    pub outputs: Vec<u32>,
    /// Whether the kernel may be called again with the same arguments.
    pub should_memoise: bool,
}

/// A probability kernel: a function from arguments to a distribution over rows of results.
#[derive(Debug)]
pub struct Kernel {
    pub kind: KernelKind,
    /// The registers that receive the arguments.
    pub parameters: Vec<u32>,
    pub width: usize,
    /// For a possibly recursive rule, the registers to restore on return.
    pub saved_registers: Option<Vec<u32>>,
    pub span: Span,
}

/// A loop's first parameters are its state. `controls_exit` marks those that affect termination.
/// In a `for`, the last of the state counts up to `last`.
#[derive(Debug)]
pub enum KernelKind {
    Block(KernelBody),
    Loop {
        body: KernelBody,
        last: Option<Var>,
        state: Vec<Var>,
        controls_exit: Vec<bool>,
        tallies: Vec<LoopTally>,
    },
    Pool(PoolSpec<CallSite>),
    Beats(Box<Contest<CallSite>>),
    Pair(Primitive, [CallSite; 2]),
    Conditioned(CallSite),
    Play(GameCall),
}

impl KernelKind {
    pub fn pools(&self) -> &[PoolSpec<CallSite>] {
        match self {
            Self::Pool(pool) => std::slice::from_ref(pool),
            Self::Beats(contest) => &contest.pools,
            _ => &[],
        }
    }
}

/// A cut of one of a plan's games: a decision, or the entry.
#[derive(Clone, Copy, Debug)]
pub struct GameCall {
    pub game: usize,
    pub cut: usize,
    pub should_memoise: bool,
}

/// A sequence of stages, between which equal states merge.
#[derive(Debug, Default)]
pub struct KernelBody {
    pub stages: Vec<MergeStage>,
}

#[derive(Debug)]
pub struct MergeStage {
    pub start: usize,
    /// Just past its last instruction.
    pub end: usize,
    /// The registers that make up the state on entry.
    pub state: Vec<u32>,
    /// The cost of one pass: its instructions, less the long branches that it must skip.
    pub length: usize,
}

#[derive(Clone, Debug)]
pub struct SpannedFault {
    pub fault: Fault,
    pub span: Span,
}

/// `Yield` ends a stage, with its output registers. `continues` requests another loop iteration.
pub enum Suspension<'a> {
    Roll(&'a CallSite),
    Yield { registers: &'a [u32], continues: bool },
    Failed(Box<SpannedFault>),
    Discarded,
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub registers: Vec<i64>,
    pub interner: ValueInterner,
    /// Counts the list and pool items that operations process. The caller resets it.
    pub steps: u64,
    /// A direct-mapped cache of computations: each one's number from 1, its two operands and its
    /// result. A game meets the same few lists in very many situations; otherwise it is empty.
    pub(super) cache: Vec<[i64; 4]>,
}

impl Machine {
    /// Runs from `pc`, and leaves it just past the instruction that suspended.
    #[inline(always)]
    pub fn run<'a>(&mut self, code: &'a Bytecode, pc: &mut usize) -> Suspension<'a> {
        use ComparisonOperator::{AtMost, Equal, Less};
        loop {
            let current = *pc;
            *pc += 1;
            let succeeded = match code.instructions[current] {
                Instruction::Copy(out, from) => self.set(out, Some(self.get(from))),
                Instruction::Add(out, x, y) => self.apply(Primitive::Add, out, x, y),
                Instruction::Subtract(out, x, y) => self.apply(Primitive::Subtract, out, x, y),
                Instruction::Min(out, x, y) => self.apply(Primitive::Min, out, x, y),
                Instruction::Max(out, x, y) => self.apply(Primitive::Max, out, x, y),
                Instruction::Less(out, x, y) => self.apply(Primitive::Compare(Less), out, x, y),
                Instruction::AtMost(out, x, y) => self.apply(Primitive::Compare(AtMost), out, x, y),
                Instruction::Equal(out, x, y) => self.apply(Primitive::Compare(Equal), out, x, y),
                Instruction::Other(primitive, out, x, y) => self.apply(primitive, out, x, y),
                Instruction::RangeCheck { out, number, index: at }
                    if code.computations[at as usize].accepted_range.contains(self.get(number)) =>
                {
                    self.set(out, Some(self.get(number)))
                }
                Instruction::RangeCheck { index: at, .. } | Instruction::Compute { index: at } => {
                    match self.compute_cached(code, at, current) {
                        Ok(()) => true,
                        Err(error) => return Suspension::Failed(error),
                    }
                }
                Instruction::Select { out, condition, choices } => {
                    self.set(out, Some(self.get(choices[usize::from(self.get(condition) != 0)])))
                }
                Instruction::JumpUnless { condition, .. } if self.get(condition) != 0 => true,
                Instruction::JumpUnless { to, .. } | Instruction::Jump { to } => {
                    *pc = to as usize;
                    true
                }
                Instruction::Roll { index } => {
                    return Suspension::Roll(&code.sites[index as usize]);
                }
                Instruction::Yield { index, continues } => {
                    return Suspension::Yield {
                        registers: &code.yields[index as usize],
                        continues,
                    };
                }
                Instruction::Discard => return Suspension::Discarded,
            };
            if !succeeded {
                return Suspension::Failed(self.arithmetic_error(code, current));
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, register: u32) -> i64 {
        self.registers[register as usize]
    }

    pub fn value(&self, var: Var) -> Value {
        self.interner.decode(var.repr, self.get(var.register))
    }

    #[inline(always)]
    pub fn row(&self, registers: &[u32]) -> SlotRow {
        let mut row = SlotRow::new();
        registers.iter().for_each(|register| row.push(self.get(*register)));
        row
    }

    #[inline(always)]
    pub fn load(&mut self, registers: &[u32], row: &[i64]) {
        for (register, bits) in registers.iter().zip(row) {
            self.registers[*register as usize] = *bits;
        }
    }

    /// The two sets of registers must be disjoint or identical.
    #[inline(always)]
    pub fn copy(&mut self, from: &[u32], to: &[u32]) {
        for (from, to) in from.iter().zip(to) {
            self.registers[*to as usize] = self.get(*from);
        }
    }

    #[inline(always)]
    fn set(&mut self, out: u32, bits: Option<i64>) -> bool {
        bits.map(|bits| self.registers[out as usize] = bits).is_some()
    }

    #[inline(always)]
    fn apply(&mut self, primitive: Primitive, out: u32, x: u32, y: u32) -> bool {
        self.set(out, primitive.apply(self.get(x), self.get(y)))
    }

    pub fn enable_cache(&mut self) {
        self.cache = vec![[0; 4]; 1 << 13];
    }

    #[inline(always)]
    fn compute_cached(
        &mut self,
        code: &Bytecode,
        at: u32,
        pc: usize,
    ) -> Result<(), Box<SpannedFault>> {
        let step = &code.computations[at as usize];
        let (Some(out), [x] | [x, _], [.., y], 1..) =
            (step.out, &step.operands[..], &step.operands[..], self.cache.len())
        else {
            return self.compute(step, code.spans[pc]);
        };
        let key = (i64::from(at) + 1, self.get(x.register), self.get(y.register));
        let line = FxBuildHasher.hash_one(key) as usize & (self.cache.len() - 1);
        if self.cache[line][..3] != <[i64; 3]>::from(key) {
            self.compute(step, code.spans[pc])?;
            self.cache[line] = [key.0, key.1, key.2, self.get(out.register)];
        }
        self.registers[out.register as usize] = self.cache[line][3];
        Ok(())
    }

    #[inline(never)]
    pub fn compute(&mut self, step: &Computation, span: Span) -> Result<(), Box<SpannedFault>> {
        let operands: SmallVec<[Value; 3]> = step.operands.iter().map(|x| self.value(*x)).collect();
        let result = step.operation.apply(&operands);
        let (result, work) = result.map_err(|fault| Box::new(SpannedFault { fault, span }))?;
        self.steps += 4 + work as u64;
        if let Some(out) = step.out {
            self.registers[out.register as usize] = self.interner.encode(out.repr, &result);
        }
        Ok(())
    }

    #[cold]
    fn arithmetic_error(&self, code: &Bytecode, pc: usize) -> Box<SpannedFault> {
        let fault = match code.instructions[pc] {
            Instruction::Other(primitive, _, _, y) => primitive.fault(self.get(y)),
            _ => Fault::Overflow,
        };
        Box::new(SpannedFault { fault, span: code.spans[pc] })
    }
}
