//! Taint analysis: whether a fault may depend on how far an infinite tail goes.
//!
//! Only such a plan is worth searching for a fault beyond the usual truncation. The tails are
//! unlimited explosions, loops that count, and recursion.

use rustc_hash::FxHashSet;

use super::ir::{IrBlock, IrOp, IrStep, Loop, Routine};
use super::operation::ValueOp;
use super::{FaceSource, PoolSpec, Primitive, Repr, Var, Variables};
use crate::program::{Op, UNREACHABLE};
use crate::source::with_stack;

/// A `fail` or a division counts however it depends on a tail. Range checks and indexing are in
/// nearly every game, so they count only if arithmetic carries the tail's own number to them.
pub fn may_fail_in_tail(routines: &[Routine], variables: &Variables) -> bool {
    [true, false].into_iter().any(|follows_control| {
        let (tainted, guarded) = Default::default();
        let mut taint =
            Taint { routines, variables, follows_control, tainted, guarded, found: false };
        loop {
            let before = taint.tainted.len() + taint.guarded.len();
            for (index, routine) in routines.iter().enumerate() {
                taint.block(&routine.body, taint.guarded.contains(&index));
            }
            if taint.found || taint.tainted.len() + taint.guarded.len() == before {
                return taint.found;
            }
        }
    })
}

struct Taint<'a> {
    routines: &'a [Routine],
    variables: &'a Variables,
    /// Whether taint passes through conditions, as well as through arithmetic.
    follows_control: bool,
    tainted: FxHashSet<Var>,
    /// The routines that are called under a tainted condition.
    guarded: FxHashSet<usize>,
    found: bool,
}

impl Taint<'_> {
    fn block(&mut self, block: &IrBlock, is_guarded: bool) {
        block.steps.iter().for_each(|step| with_stack(|| self.step(step, is_guarded)));
    }

    fn step(&mut self, step: &IrStep, is_guarded: bool) {
        match &step.op {
            IrOp::If(blocks) => {
                let is_tainted = self.any(&step.arguments);
                for block in blocks.iter() {
                    self.block(block, is_guarded || is_tainted);
                    self.flow(&block.results, &step.outputs, is_tainted);
                }
            }
            IrOp::Loop(loop_op) => self.iterate(loop_op, step, is_guarded),
            IrOp::Call(callee) => {
                let routine = &self.routines[*callee];
                self.guarded.extend(is_guarded.then_some(*callee));
                self.flow(&step.arguments, &routine.parameters, false);
                self.flow(&routine.body.results, &step.outputs, routine.is_recursive);
            }
            op => {
                let mut is_tainted = self.any(&step.free_vars);
                for block in op.blocks() {
                    self.block(block, is_guarded);
                    is_tainted |= self.any(&block.results);
                }
                self.found |= self.may_fail(step) && (is_tainted || is_guarded);
                is_tainted |= op.pools().iter().flat_map(PoolSpec::face_sources).any(|source| {
                    matches!(source, FaceSource::Dice(dice) if dice.has_unlimited_explosion())
                });
                self.flow(&step.outputs, &step.outputs, is_tainted);
            }
        }
    }

    fn iterate(&mut self, loop_op: &Loop, step: &IrStep, is_guarded: bool) {
        let Loop { state, body, last, .. } = loop_op;
        let (next, outputs) = body.results[1..].split_at(state.len());
        if last.is_none() {
            body.walk(&mut |inner| {
                if matches!(inner.op, IrOp::Primitive(Primitive::Add | Primitive::Multiply)) {
                    self.tainted.extend(inner.arguments.iter().filter(|var| state.contains(var)));
                }
            });
        }
        // Any unlikely result of an open-ended loop may be truncated, whatever it counts.
        let is_tainted = self.any(&body.results[..1]) || self.follows_control && last.is_none();
        self.flow(&step.arguments, state, is_tainted);
        self.block(body, is_guarded || is_tainted);
        self.flow(next, state, false);
        self.flow(outputs, &step.outputs, is_tainted);
    }

    fn may_fail(&self, step: &IrStep) -> bool {
        step.effects.may_abort
            && match &step.op {
                IrOp::Primitive(_) => true,
                IrOp::Value(ValueOp::Op(Op::Divide | Op::Modulo | Op::Attribute(_))) => true,
                IrOp::Value(ValueOp::Fail(_, pieces)) => {
                    pieces.first().is_none_or(|(text, _)| text != UNREACHABLE)
                }
                _ if self.follows_control => false,
                // Too many dice or items is a limit, and not a fault in the rules.
                IrOp::Value(ValueOp::CheckListLength | ValueOp::Op(Op::Range)) => false,
                IrOp::Value(ValueOp::CheckDiceCount) => {
                    self.variables.bounds(step.arguments[0]).low < 0
                }
                IrOp::Value(_) => true,
                IrOp::Pool(pool) => pool.items().count() < pool.groups.len(),
                _ => false,
            }
    }

    fn any(&self, vars: &[Var]) -> bool {
        vars.iter().any(|var| self.tainted.contains(var))
    }

    /// Taints each of `to` whose counterpart in `from` is tainted, or else `all` of them.
    fn flow(&mut self, from: &[Var], to: &[Var], all: bool) {
        for (from, to) in from.iter().zip(to) {
            let carries = self.follows_control || !matches!(to.repr, Repr::Bool | Repr::Enum);
            if carries && (all || self.tainted.contains(from)) {
                self.tainted.insert(*to);
            }
        }
    }
}
