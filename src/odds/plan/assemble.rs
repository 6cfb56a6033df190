//! Generates bytecode from the IR, and uses liveness to choose where equal states merge.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bytecode::{Computation, Instruction, MergeStage};
use super::ir::{IrBlock, IrOp, IrStep, Routine};
use super::loop_tallies::find_tallies;
use super::operation::ValueOp;
use super::tail_calls::tail_step;
use super::variables::registers;
use super::{
    Bytecode, CallSite, Contest, Kernel, KernelBody, KernelKind, Options, Primitive, Rewrite, Var,
    Variables,
};
use crate::program::{Bounds, ComparisonOperator};
use crate::source::{Span, with_stack};

/// Each roll in a stage is a level of recursion in the exact engine.
const MAX_ROLLS_PER_STAGE: usize = 12;
/// The shorter branch of an `if` is left out of a stage's length if it has this many instructions.
const LONG_BRANCH: usize = 32;

/// For the exact engine, a new stage starts at the first roll after a random value dies.
pub fn assemble(routines: &[Routine], variables: &Variables, options: Options) -> Bytecode {
    let mut assembler = Assembler {
        code: Bytecode::default(),
        variables,
        options,
        call_counts: count_calls(routines),
        worklist: Vec::new(),
        length: 0,
    };
    for routine in routines {
        let kernel = assembler.block_kernel(&routine.body, &routine.parameters, routine.span);
        assembler.code.kernels[kernel].saved_registers =
            routine.is_recursive.then(|| defined_registers(routine));
    }
    while let Some((kernel, block, state)) = assembler.worklist.pop() {
        let parameters = assembler.code.kernels[kernel].parameters.clone();
        let first_site = assembler.code.sites.len();
        let assembled = assembler.emit_body(block, state);
        if state.is_none() {
            assembler.mark_memoisation(first_site, &parameters, block);
        }
        let kind = &mut assembler.code.kernels[kernel].kind;
        if let KernelKind::Block(body) | KernelKind::Loop { body, .. } = kind {
            *body = assembled;
        }
    }
    assembler.code
}

fn count_calls(routines: &[Routine]) -> Vec<usize> {
    let mut call_counts = vec![0; routines.len()];
    for routine in routines {
        routine.body.walk(&mut |step| {
            if let IrOp::Call(callee) = step.op {
                call_counts[callee] += 1;
            }
        });
    }
    call_counts
}

fn defined_registers(routine: &Routine) -> Vec<u32> {
    let mut defined = registers(&routine.parameters);
    routine.body.walk(&mut |step| {
        defined.extend(registers(&step.outputs));
        if let IrOp::Loop(loop_op) = &step.op {
            defined.extend(registers(&loop_op.state));
        }
    });
    defined
}

/// If-conversion test: whether running the block needlessly is cheaper than a misprediction.
fn is_speculatable(block: &IrBlock, nesting: usize) -> bool {
    let is_cheap_and_pure = |step: &IrStep| match &step.op {
        IrOp::Primitive(primitive) => {
            matches!(primitive, Primitive::Min | Primitive::Max | Primitive::Compare(_))
        }
        IrOp::If(blocks) => nesting > 0 && blocks.iter().all(|x| is_speculatable(x, nesting - 1)),
        _ => false,
    };
    block.steps.len() + block.results.len() <= 3 && block.steps.iter().all(is_cheap_and_pure)
}

struct Assembler<'a> {
    code: Bytecode,
    variables: &'a Variables,
    options: Options,
    call_counts: Vec<usize>,
    /// Kernels whose bodies are still to be emitted, each with its state if it is a loop.
    worklist: Vec<(usize, &'a IrBlock, Option<&'a [Var]>)>,
    /// The length of the current stage so far.
    length: usize,
}

impl<'a> Assembler<'a> {
    fn emit_body(&mut self, block: &'a IrBlock, loop_state: Option<&[Var]>) -> KernelBody {
        let mut last_use = FxHashMap::default();
        for (index, step) in block.steps.iter().enumerate() {
            last_use.extend(step.free_vars.iter().map(|var| (*var, index)));
        }
        last_use.extend(block.results.iter().map(|var| (*var, usize::MAX)));

        let mut stages = Vec::new();
        // The variables in a state, and those that can differ between the states of one frontier.
        let mut state_vars = loop_state.unwrap_or_default().to_vec();
        let mut random_vars = FxHashSet::default();
        let mut stage = self.begin_stage(&state_vars);
        let mut rolls = 0;
        for (index, step) in block.steps.iter().enumerate() {
            let is_live = |var: &Var| last_use.get(var).is_some_and(|last| *last >= index);
            let has_dead_random = || random_vars.iter().any(|var| !is_live(var));
            let should_merge = || rolls >= MAX_ROLLS_PER_STAGE || has_dead_random();
            if step.effects.rolls && self.options.applies(Rewrite::Staging) && should_merge() {
                state_vars.retain(is_live);
                random_vars.retain(is_live);
                self.emit_yield(&state_vars, false);
                stages.push(self.end_stage(stage));
                (stage, rolls) = (self.begin_stage(&state_vars), 0);
            }
            if loop_state.is_none() && self.emit_tail(block, index) {
                stages.push(self.end_stage(stage));
                return KernelBody { stages };
            }
            self.emit_step(step);
            rolls += usize::from(step.effects.rolls);
            if step.effects.rolls || step.free_vars.iter().any(|var| random_vars.contains(var)) {
                random_vars.extend(&step.outputs);
            }
            // Until the first roll a block has one state, so its values stay in their registers.
            if loop_state.is_some() || rolls > 0 || !stages.is_empty() {
                state_vars.extend(&step.outputs);
            }
        }
        self.emit_exit(&block.results, loop_state);
        stages.push(self.end_stage(stage));
        KernelBody { stages }
    }

    /// A block is evaluated once per argument row, so a first roll that takes them all needs no
    /// memo.
    fn mark_memoisation(&mut self, site: usize, parameters: &[u32], block: &IrBlock) {
        let Some(site) = self.code.sites.get_mut(site).filter(|x| x.should_memoise) else { return };
        let mut key_registers = site.arguments.clone();
        for step in block.steps.iter().rev() {
            let only_checks = matches!(&step.op, IrOp::Value(op) if op.accepted_range().is_some());
            if only_checks && key_registers.contains(&step.outputs[0].register) {
                key_registers.push(step.arguments[0].register);
            }
        }
        let is_shared = self.call_counts.get(site.kernel).is_some_and(|&calls| calls > 1);
        site.should_memoise = is_shared
            || self.code.kernels[site.kernel].saved_registers.is_some()
            || !parameters.iter().all(|register| key_registers.contains(register));
    }

    fn begin_stage(&mut self, state_vars: &[Var]) -> MergeStage {
        self.length = 0;
        let start = self.code.instructions.len();
        MergeStage { start, end: start, state: registers(state_vars), length: 0 }
    }

    fn end_stage(&self, stage: MergeStage) -> MergeStage {
        MergeStage { end: self.code.instructions.len(), length: self.length, ..stage }
    }

    fn emit_exit(&mut self, results: &[Var], loop_state: Option<&[Var]>) {
        let Some(state) = loop_state else { return self.emit_yield(results, false) };
        let (next, outputs) = results[1..].split_at(state.len());
        let condition = results[0].register;
        let jump = self.emit(Instruction::JumpUnless { condition, to: 0 }, Span::default());
        self.emit_yield(next, true);
        self.patch_jump(jump);
        self.emit_yield(outputs, false);
    }

    /// If the step at `index` is a branch that gives the block's results, emits it with a yield at
    /// the end of each side. Returns whether it did.
    fn emit_tail(&mut self, block: &'a IrBlock, index: usize) -> bool {
        let is_last = index + 1 == block.steps.len() && self.options.applies(Rewrite::TailYields);
        let Some(step @ IrStep { op: IrOp::If(sides), .. }) = tail_step(block).filter(|_| is_last)
        else {
            return false;
        };
        let jump = Instruction::JumpUnless { condition: step.arguments[0].register, to: 0 };
        let mut jump = Some(self.emit(jump, step.span));
        for side in sides.iter() {
            let mut has_yielded = false;
            for (index, step) in side.steps.iter().enumerate() {
                has_yielded = with_stack(|| self.emit_tail(side, index));
                if !has_yielded {
                    self.emit_step(step);
                }
            }
            if !has_yielded {
                self.emit_yield(&side.results, false);
            }
            jump.take().into_iter().for_each(|jump| self.patch_jump(jump));
        }
        true
    }

    fn emit_yield(&mut self, vars: &[Var], continues: bool) {
        let index = self.code.yields.len() as u32;
        self.code.yields.push(registers(vars));
        self.emit(Instruction::Yield { index, continues }, Span::default());
    }

    fn emit_step(&mut self, step: &'a IrStep) {
        let instruction = match (&step.op, &step.outputs[..], &step.arguments[..]) {
            (IrOp::Primitive(primitive), [out], [x, y]) => {
                select_instruction(*primitive, out.register, x.register, y.register)
            }
            (IrOp::Value(ValueOp::Identity), [out], [from]) if out.repr == from.repr => {
                Instruction::Copy(out.register, from.register)
            }
            (IrOp::Value(operation), ..) => self.add_computation(operation, step),
            (IrOp::If(blocks), ..) => return with_stack(|| self.emit_if(blocks, step)),
            _ => self.call_site(step).map_or(Instruction::Discard, |site| {
                self.code.sites.push(site);
                Instruction::Roll { index: self.code.sites.len() as u32 - 1 }
            }),
        };
        self.emit(instruction, step.span);
    }

    fn add_computation(&mut self, operation: &ValueOp, step: &IrStep) -> Instruction {
        let (index, out) = (self.code.computations.len() as u32, step.outputs.first().copied());
        self.code.computations.push(Computation {
            operation: operation.clone(),
            operands: step.arguments.clone(),
            out,
            accepted_range: operation.accepted_range().unwrap_or(Bounds::ANY),
        });
        match (operation.accepted_range(), out) {
            (Some(_), Some(Var { register: out, .. })) => {
                Instruction::RangeCheck { out, number: step.arguments[0].register, index }
            }
            _ => Instruction::Compute { index },
        }
    }

    fn emit_if(&mut self, [then, otherwise]: &'a [IrBlock; 2], step: &IrStep) {
        let condition = step.arguments[0].register;
        let is_cheap = is_speculatable(then, 2) && is_speculatable(otherwise, 2);
        if is_cheap && self.options.applies(Rewrite::IfConversion) {
            then.steps.iter().chain(&otherwise.steps).for_each(|step| self.emit_step(step));
            for ((out, no), yes) in step.outputs.iter().zip(&otherwise.results).zip(&then.results) {
                let choices = [no.register, yes.register];
                self.emit(Instruction::Select { out: out.register, condition, choices }, step.span);
            }
            return;
        }
        let to_otherwise = self.emit(Instruction::JumpUnless { condition, to: 0 }, step.span);
        let start = self.length;
        self.emit_branch(then, step);
        let to_end = self.emit(Instruction::Jump { to: 0 }, step.span);
        self.patch_jump(to_otherwise);
        let middle = self.length;
        self.emit_branch(otherwise, step);
        self.patch_jump(to_end);
        let shorter = (middle - start).min(self.length - middle);
        if shorter >= LONG_BRANCH {
            self.length -= shorter;
        }
    }

    fn emit_branch(&mut self, block: &'a IrBlock, if_step: &IrStep) {
        block.steps.iter().for_each(|step| self.emit_step(step));
        for (out, result) in if_step.outputs.iter().zip(&block.results) {
            self.emit(Instruction::Copy(out.register, result.register), if_step.span);
        }
    }

    /// The kernel call that a step compiles to, if any.
    fn call_site(&mut self, step: &'a IrStep) -> Option<CallSite> {
        let (mut parameters, mut arguments) = (step.free_vars.clone(), step.free_vars.clone());
        let outputs = registers(&step.outputs);
        let mut part = |block| self.block_site(block, step.span);
        let kind = match &step.op {
            IrOp::Call(kernel) => {
                let arguments = registers(&step.arguments);
                return Some(CallSite {
                    kernel: *kernel,
                    arguments,
                    outputs,
                    should_memoise: true,
                });
            }
            IrOp::Isolated(block) => return Some(CallSite { outputs, ..part(block) }),
            IrOp::Conditioned(block) => KernelKind::Conditioned(part(block)),
            IrOp::Pair(primitive, pair) => KernelKind::Pair(*primitive, pair.each_ref().map(part)),
            IrOp::Pool(pool) => KernelKind::Pool(pool.map_items(part)),
            IrOp::Beats(contest) => {
                let pools = contest.pools.each_ref().map(|pool| pool.map_items(&mut part));
                KernelKind::Beats(Box::new(Contest { pools, winners: contest.winners.clone() }))
            }
            IrOp::Loop(loop_op) => {
                let mut captured = loop_op.body.free_vars();
                captured.retain(|var| !loop_op.state.contains(var));
                parameters = [&loop_op.state[..], &captured].concat();
                arguments = [&step.arguments[..], &captured].concat();
                self.worklist.push((self.code.kernels.len(), &loop_op.body, Some(&loop_op.state)));
                let (state, controls_exit) = (loop_op.state.clone(), loop_op.controls_exit.clone());
                let last = loop_op.last;
                let tallies = match last.is_none() && self.options.applies(Rewrite::LoopTallies) {
                    true => find_tallies(loop_op, self.variables),
                    false => Vec::new(),
                };
                KernelKind::Loop {
                    body: KernelBody::default(),
                    last,
                    state,
                    controls_exit,
                    tallies,
                }
            }
            IrOp::Play(call) => {
                let kernel = self.add_kernel(
                    KernelKind::Play(*call),
                    &step.arguments,
                    outputs.len(),
                    step.span,
                );
                let (arguments, should_memoise) = (registers(&step.arguments), call.should_memoise);
                return Some(CallSite { kernel, arguments, outputs, should_memoise });
            }
            IrOp::Primitive(_) | IrOp::Value(_) | IrOp::If(_) | IrOp::Discard | IrOp::Offer => {
                return None;
            }
        };
        let kernel = self.add_kernel(kind, &parameters, outputs.len(), step.span);
        Some(CallSite { kernel, arguments: registers(&arguments), outputs, should_memoise: true })
    }

    fn block_site(&mut self, block: &'a IrBlock, span: Span) -> CallSite {
        let reads = block.free_vars();
        let (kernel, arguments) = (self.block_kernel(block, &reads, span), registers(&reads));
        CallSite { kernel, arguments, outputs: Vec::new(), should_memoise: true }
    }

    fn block_kernel(&mut self, block: &'a IrBlock, parameters: &[Var], span: Span) -> usize {
        self.worklist.push((self.code.kernels.len(), block, None));
        let kind = KernelKind::Block(KernelBody::default());
        self.add_kernel(kind, parameters, block.results.len(), span)
    }

    fn add_kernel(&mut self, kind: KernelKind, inputs: &[Var], width: usize, span: Span) -> usize {
        let parameters = registers(inputs);
        self.code.kernels.push(Kernel { kind, parameters, width, saved_registers: None, span });
        self.code.kernels.len() - 1
    }

    fn emit(&mut self, instruction: Instruction, span: Span) -> usize {
        self.code.instructions.push(instruction);
        self.code.spans.push(span);
        self.length += 1;
        self.code.instructions.len() - 1
    }

    /// Points an earlier jump at the next instruction.
    fn patch_jump(&mut self, jump: usize) {
        let here = self.code.instructions.len() as u32;
        let jump = &mut self.code.instructions[jump];
        if let Instruction::Jump { to } | Instruction::JumpUnless { to, .. } = jump {
            *to = here;
        }
    }
}

fn select_instruction(primitive: Primitive, out: u32, x: u32, y: u32) -> Instruction {
    match primitive {
        Primitive::Add => Instruction::Add(out, x, y),
        Primitive::Subtract => Instruction::Subtract(out, x, y),
        Primitive::Min => Instruction::Min(out, x, y),
        Primitive::Max => Instruction::Max(out, x, y),
        Primitive::Compare(ComparisonOperator::Less) => Instruction::Less(out, x, y),
        Primitive::Compare(ComparisonOperator::Greater) => Instruction::Less(out, y, x),
        Primitive::Compare(ComparisonOperator::AtMost) => Instruction::AtMost(out, x, y),
        Primitive::Compare(ComparisonOperator::AtLeast) => Instruction::AtMost(out, y, x),
        Primitive::Compare(ComparisonOperator::Equal) => Instruction::Equal(out, x, y),
        _ => Instruction::Other(primitive, out, x, y),
    }
}
