//! Finds a loop's *tallies*: state variables that are only added to, and steer nothing.
//!
//! An iteration then does the same whatever a tally holds, so it can be run once with 0, and the
//! tally added to what comes out.

use rustc_hash::FxHashSet;

use super::ir::{IrBlock, IrOp, IrStep, Loop};
use super::operation::ValueOp;
use super::{Primitive, Repr, Var, Variables};
use crate::source::with_stack;

/// Each costs a pass over the loop's body.
const MAX_CANDIDATES: usize = 16;

#[derive(Debug)]
pub struct LoopTally {
    /// Its position in the state.
    pub column: usize,
    /// The loop's outputs that it is a term of.
    pub outputs: Vec<usize>,
}

pub fn find_tallies(loop_op: &Loop, variables: &Variables) -> Vec<LoopTally> {
    let tally = |(column, var): (usize, &Var)| {
        let mut tracer = Tracer { variables, sums: [*var].into_iter().collect() };
        let outputs = tracer.iterate(loop_op)?;
        let outputs = (0..outputs.len()).filter(|at| outputs[*at] == Term::Present).collect();
        Some(LoopTally { column, outputs })
    };
    let numbers = loop_op.state.iter().enumerate().filter(|(_, var)| var.repr == Repr::Int);
    numbers.take(MAX_CANDIDATES).filter_map(tally).collect()
}

/// Whether a value is the tally plus something that does not depend on it.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Absent,
    Present,
    /// The value is dead on this path.
    Either,
}

impl Term {
    fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Either, term) | (term, Self::Either) => Some(term),
            _ => (self == other).then_some(self),
        }
    }

    fn combine(op: Primitive, x: Self, y: Self) -> Option<Self> {
        match (op, x == Self::Present, y == Self::Present) {
            (_, false, false) => Some(Self::Absent),
            (Primitive::Add | Primitive::Subtract, true, false) | (Primitive::Add, false, true) => {
                Some(Self::Present)
            }
            _ => None,
        }
    }
}

/// Its methods give `None` on meeting any other use of the tally.
struct Tracer<'a> {
    variables: &'a Variables,
    /// The variables of which the tally is a term.
    sums: FxHashSet<Var>,
}

impl Tracer<'_> {
    fn term(&self, var: Var) -> Term {
        match self.sums.contains(&var) {
            true => Term::Present,
            false if self.variables.is_placeholder(var) => Term::Either,
            false => Term::Absent,
        }
    }

    /// The terms of a loop's outputs, if an iteration keeps those of its state.
    fn iterate(&mut self, loop_op: &Loop) -> Option<Vec<Term>> {
        let results = self.block(&loop_op.body)?;
        let (next, outputs) = results[1..].split_at(loop_op.state.len());
        let mut pairs = loop_op.state.iter().zip(next);
        let is_steady = pairs.all(|(var, next)| self.term(*var).join(*next).is_some());
        (is_steady && results[0] != Term::Present).then(|| outputs.to_vec())
    }

    fn block(&mut self, block: &IrBlock) -> Option<Vec<Term>> {
        for step in &block.steps {
            if step.free_vars.iter().any(|var| self.sums.contains(var)) {
                let terms = with_stack(|| self.step(step))?;
                self.bind(&step.outputs, &terms);
            }
        }
        Some(block.results.iter().map(|var| self.term(*var)).collect())
    }

    fn bind(&mut self, vars: &[Var], terms: &[Term]) {
        let sums = vars.iter().zip(terms).filter(|(_, term)| **term == Term::Present);
        self.sums.extend(sums.map(|(var, _)| *var));
    }

    fn step(&mut self, step: &IrStep) -> Option<Vec<Term>> {
        let arguments: Vec<_> = step.arguments.iter().map(|var| self.term(*var)).collect();
        match &step.op {
            IrOp::Primitive(op) => Some(vec![Term::combine(*op, arguments[0], arguments[1])?]),
            IrOp::Pair(op, sides) => {
                let (x, y) = (self.block(&sides[0])?, self.block(&sides[1])?);
                Some(vec![Term::combine(*op, x[0], y[0])?])
            }
            IrOp::Value(ValueOp::Identity) if step.outputs[0].repr == Repr::Int => Some(arguments),
            IrOp::Isolated(block) => self.block(block),
            IrOp::If(sides) if arguments[0] != Term::Present => {
                let (x, y) = (self.block(&sides[0])?, self.block(&sides[1])?);
                x.into_iter().zip(y).map(|(x, y)| x.join(y)).collect()
            }
            IrOp::Loop(inner) if inner.last.is_none_or(|last| !self.sums.contains(&last)) => {
                self.bind(&inner.state, &arguments);
                self.iterate(inner)
            }
            _ => None,
        }
    }
}
