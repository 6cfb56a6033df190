//! Induction analysis: by how much a value changes from one iteration of a loop to the next.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::odds::plan::ir::{IrBlock, IrOp, IrStep, Loop};
use crate::odds::plan::{Primitive, Repr, Var, Variables};
use crate::program::{ComparisonOperator, Op, Value};

/// Longer chains of definitions are not followed, since following them can take exponential time.
const MAX_DEPTH: usize = 8;

/// A constant, plus a multiple of each of some variables, which are keyed by their registers.
#[derive(Default, PartialEq)]
pub struct Linear {
    constant: i128,
    terms: BTreeMap<u32, (Var, i128)>,
}

/// The step that defines each variable of a block, including those of nested blocks.
pub struct Definitions<'a> {
    steps: FxHashMap<Var, &'a IrStep>,
    variables: &'a Variables,
}

impl<'a> Definitions<'a> {
    pub fn new(block: &'a IrBlock, variables: &'a Variables) -> Self {
        let mut steps = FxHashMap::default();
        block.walk(&mut |step| steps.extend(step.outputs.iter().map(|out| (*out, step))));
        Self { steps, variables }
    }

    pub fn linear(&self, var: Var) -> Linear {
        let mut linear = Linear::default();
        self.expand(var, 1, MAX_DEPTH, &mut linear);
        linear
    }

    fn expand(&self, var: Var, sign: i128, depth: usize, sum: &mut Linear) {
        if let Some(bits) = self.variables.constant_bits(var) {
            sum.constant += sign * i128::from(bits);
            return;
        }
        let step = self.steps.get(&var).filter(|_| depth > 0);
        let signs: &[i128] = match step.map(|step| &step.op) {
            Some(IrOp::Primitive(Primitive::Add)) => &[1, 1],
            Some(IrOp::Primitive(Primitive::Subtract)) => &[1, -1],
            Some(IrOp::Value(op)) if op.accepted_range().is_some() => &[1],
            _ => return sum.terms.entry(var.register).or_insert((var, 0)).1 += sign,
        };
        for (operand, factor) in step.iter().flat_map(|step| &step.arguments).zip(signs) {
            self.expand(*operand, sign * factor, depth - 1, sum);
        }
    }

    /// Whether `var` is one of `limits`, or the least of some numbers that include one.
    pub fn is_at_most(&self, var: Var, limits: &FxHashSet<Var>) -> bool {
        limits.contains(&var)
            || self.steps.get(&var).is_some_and(|step| {
                matches!(step.op, IrOp::Primitive(Primitive::Min))
                    && step.arguments.iter().any(|operand| limits.contains(operand))
            })
    }

    /// The change in `var` whenever the loop goes on, if that is a constant.
    pub fn slope(&self, var: Var, loop_op: &Loop) -> Option<i128> {
        let Loop { state, body, last, .. } = loop_op;
        let inner = Definitions::new(body, self.variables);
        let is_counter = |var: Var| last.is_some() && state.last() == Some(&var);
        let is_invariant = |var: Var| !state.contains(&var) && !inner.steps.contains_key(&var);
        let of_term = |var: Var| match state.iter().position(|carried| *carried == var) {
            _ if is_invariant(var) => Some(0),
            _ if is_counter(var) => Some(1),
            Some(x) => self.increment(var, body.results[1 + x], body.results[0], MAX_DEPTH),
            None => match *self.operands(var, &Op::Index)? {
                [list, index] if is_invariant(list) && is_counter(index) => self.stride(list),
                _ => None,
            },
        };
        let terms = self.linear(var).terms.into_values();
        terms.map(|(var, factor)| Some(factor * of_term(var)?)).sum()
    }

    /// What `var` would be one iteration before the first, given the loop's initial state.
    pub fn before_loop(&self, var: Var, slope: i128, state: &[Var], initial: &[Var]) -> Linear {
        let Linear { constant, terms } = self.linear(var);
        let mut sum = Linear { constant: constant - slope, ..Linear::default() };
        for (var, factor) in terms.into_values() {
            let first = state.iter().position(|carried| *carried == var).map(|x| initial[x]);
            self.expand(first.unwrap_or(var), factor, MAX_DEPTH, &mut sum);
        }
        sum
    }

    /// Whether `var` is 1 in the first iteration, 2 in the second, and so on.
    pub fn counts_iterations(&self, var: Var, loop_op: &Loop, initial: &[Var]) -> bool {
        self.slope(var, loop_op) == Some(1)
            && self.before_loop(var, 1, &loop_op.state, initial) == Linear::default()
    }

    /// The difference between a list's neighbouring items, if it is a range in either direction.
    fn stride(&self, list: Var) -> Option<i128> {
        if let Some(list) = self.variables.constant_value(list) {
            let has_stride = |stride: &i128| {
                list.items().windows(2).all(|pair| match pair {
                    [Value::Int(x), Value::Int(y)] => i128::from(*y) - i128::from(*x) == *stride,
                    _ => false,
                })
            };
            return [1, -1].into_iter().find(has_stride);
        }
        let reversed = self.operands(list, &Op::Reversed).map(|operands| operands[0]);
        self.operands(reversed.unwrap_or(list), &Op::Range).map(|_| reversed.map_or(1, |_| -1))
    }

    fn operands(&self, var: Var, wanted: &Op) -> Option<&[Var]> {
        let step = self.steps.get(&var)?;
        step.is(wanted).then(|| &step.arguments[..])
    }

    /// `next - carried`, on every path on which `continues` may hold.
    fn increment(&self, carried: Var, next: Var, continues: Var, depth: usize) -> Option<i128> {
        let Some(step @ IrStep { op: IrOp::If(sides), .. }) = self.steps.get(&next).copied() else {
            let Linear { constant, terms } = self.linear(next);
            return terms.into_values().eq([(carried, 1)]).then_some(constant);
        };
        // After an early return, a loop goes on if `again > has_returned`.
        let continues = self.steps.get(&continues).map_or(continues, |step| match step.op {
            IrOp::Primitive(Primitive::Compare(ComparisonOperator::Greater))
                if step.arguments.iter().all(|var| var.repr == Repr::Bool) =>
            {
                step.arguments[0]
            }
            _ => continues,
        });
        let mut increments = sides.iter().filter_map(|side| {
            let [next, continues] = [next, continues].map(|var| {
                step.outputs.iter().position(|out| *out == var).map_or(var, |x| side.results[x])
            });
            let may_continue = self.variables.constant_bits(continues) != Some(0);
            may_continue.then(|| self.increment(carried, next, continues, depth.checked_sub(1)?))
        });
        let first = increments.next()?;
        first.filter(|_| increments.all(|other| other == first))
    }
}
