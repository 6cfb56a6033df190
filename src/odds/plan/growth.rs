//! Bounds the magnitude of each result, so that a truncated tail's share of a mean can be bounded.
//!
//! An interval cannot bound an exploding die or a count of rounds. But a roll has a limited number
//! of steps, and such a number gains a bounded amount at each. So this abstract interpretation gives
//! each variable a bound that is linear in the steps taken. Anything else gets the 64-bit limit.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::ir::{IrBlock, IrOp, IrStep, Loop, Routine};
use super::operation::ValueOp;
use super::tracking::TrackingOp;
use super::{
    Aggregate, DiceGroup, DieFaceSet, FaceSource, PoolSpec, Primitive, Repr, Var, Variables,
};
use crate::program::{Op, PatternOp, Value};
use crate::source::{limits, with_stack};

/// No number is larger in magnitude.
pub const MAX_MAGNITUDE: f64 = i64::MAX as f64;
/// The most dice in a pool, or items in a list.
const MAX_ITEMS: f64 = limits::LIST_LENGTH.max as f64;
/// The fewest steps that a throw takes, and that an iteration or a call does.
const THROW_STEPS: f64 = 8.0;
const ITERATION_STEPS: f64 = 2.0;
/// After this many steps, calls share one summary of their rule whatever their arguments.
const SPECIALISATION_BUDGET: usize = 200_000;
/// The input that stands for the results of a rule's calls to itself.
const RECURSION: u64 = 1 << 63;

/// The bound `scale * input + fixed + rate * steps`, on a number or on the numbers in a list.
///
/// `input` is the largest magnitude among `inputs`, a bit set of the parameters of the enclosing
/// rule, or of the variables that enter an iteration. `steps` counts from that point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    inputs: u64,
    scale: f64,
    fixed: f64,
    rate: f64,
}

impl Growth {
    const UNKNOWN: Self = Self::fixed(MAX_MAGNITUDE);

    /// The bound's fixed part and its rate, for these arguments of the entry.
    pub fn at(self, arguments: &[Value]) -> (f64, f64) {
        let arguments: Vec<_> = arguments.iter().map(|x| Self::fixed(magnitude(x))).collect();
        let Self { fixed, rate, .. } = self.substitute(&arguments);
        (fixed, rate)
    }

    const fn fixed(fixed: f64) -> Self {
        Self { inputs: 0, scale: 0.0, fixed, rate: 0.0 }
    }

    fn rate(rate: f64) -> Self {
        Self { rate, ..Self::default() }
    }

    /// Inputs may share a bit, which only loosens the bound.
    fn input(position: usize) -> Self {
        Self { inputs: 1 << (position % 63), scale: 1.0, ..Self::default() }
    }

    fn as_fixed(self) -> Option<f64> {
        (self.inputs == 0 && self.rate == 0.0).then_some(self.fixed)
    }

    fn combine(self, other: Self, combine: fn(f64, f64) -> f64) -> Self {
        Self {
            inputs: self.inputs | other.inputs,
            scale: combine(self.scale, other.scale),
            fixed: combine(self.fixed, other.fixed),
            rate: combine(self.rate, other.rate),
        }
    }

    fn join(self, other: Self) -> Self {
        self.combine(other, f64::max)
    }

    fn plus(self, other: Self) -> Self {
        self.combine(other, |x, y| x + y)
    }

    fn times(self, factor: f64) -> Self {
        let factors = Self { inputs: 0, scale: factor, fixed: factor, rate: factor };
        self.combine(factors, |x, y| if x == 0.0 || y == 0.0 { 0.0 } else { x * y })
    }

    fn product(self, other: Self) -> Self {
        match (self.as_fixed(), other.as_fixed()) {
            (Some(factor), _) => other.times(factor),
            (_, Some(factor)) => self.times(factor),
            // Repeated squaring outgrows any geometric tail, however steep.
            _ if self.inputs != 0 && other.inputs != 0 => Self::fixed(f64::INFINITY),
            _ => Self::UNKNOWN,
        }
    }

    /// The join of those `values` that are among its inputs.
    fn select(self, values: &[Self]) -> Self {
        let read = (0..values.len()).filter(|x| self.inputs & Self::input(*x).inputs != 0);
        read.map(|x| values[x]).fold(Self::default(), Self::join)
    }

    fn with_input(self, input: Self) -> Self {
        input.times(self.scale).plus(Self { inputs: 0, scale: 0.0, ..self })
    }

    fn substitute(self, arguments: &[Self]) -> Self {
        self.with_input(self.select(arguments))
    }

    /// The bound on `start` after any number of repetitions of this one.
    fn repeated(self, start: Self) -> Self {
        match self.scale <= 1.0 {
            true => start.plus(Self::rate(self.fixed / ITERATION_STEPS + self.rate)),
            false => Self::fixed((MAX_MAGNITUDE * self.scale).max(self.fixed).max(start.fixed)),
        }
    }
}

/// The growth of each result of the first routine.
pub fn result_growth(routines: &[Routine], variables: &Variables) -> Vec<Growth> {
    let (summaries, active, known) = Default::default();
    let mut analysis =
        Analysis { routines, variables, summaries, active, known, is_in_loop: false, visited: 0 };
    analysis.summarise(0, vec![None; routines[0].parameters.len()])
}

/// A routine, and the bits of each argument's bound where that is fixed.
type Specialisation = (usize, Vec<Option<u64>>);

struct Analysis<'a> {
    routines: &'a [Routine],
    variables: &'a Variables,
    summaries: FxHashMap<Specialisation, Vec<Growth>>,
    /// The routines being summarised, outermost first.
    active: Vec<usize>,
    known: FxHashMap<Var, Growth>,
    is_in_loop: bool,
    visited: usize,
}

impl Analysis<'_> {
    fn summarise(&mut self, index: usize, fixed: Vec<Option<u64>>) -> Vec<Growth> {
        let (routine, key) = (&self.routines[index], (index, fixed));
        if let Some(summary) = self.summaries.get(&key) {
            return summary.clone();
        }
        let given = key.1.iter().enumerate().map(|(position, fixed)| {
            fixed.map_or(Growth::input(position), |bits| Growth::fixed(f64::from_bits(bits)))
        });
        self.active.push(index);
        let mut results = self.scope(&routine.body, routine.parameters.iter().zip(given), false);
        self.active.pop();

        let all = join_all(&results);
        let recursive = match all.inputs {
            RECURSION => all.repeated(Growth::default()),
            _ => Growth { scale: all.scale.max(2.0), ..all }.repeated(Growth::default()),
        };
        results.iter_mut().filter(|x| x.inputs & RECURSION != 0).for_each(|x| *x = recursive);
        self.summaries.insert(key, results.clone());
        results
    }

    /// The results of a block that has inputs and a count of steps of its own.
    fn scope<'v>(
        &mut self,
        block: &IrBlock,
        inputs: impl Iterator<Item = (&'v Var, Growth)>,
        is_loop: bool,
    ) -> Vec<Growth> {
        let known = replace(&mut self.known, inputs.map(|(var, x)| (*var, x)).collect());
        let was_in_loop = replace(&mut self.is_in_loop, is_loop);
        let results = self.block(block);
        (self.known, self.is_in_loop) = (known, was_in_loop);
        results
    }

    fn block(&mut self, block: &IrBlock) -> Vec<Growth> {
        for step in &block.steps {
            self.visited += 1;
            let outputs = with_stack(|| self.step(step));
            self.known.extend(step.outputs.iter().copied().zip(outputs));
        }
        self.of_each(&block.results)
    }

    /// Outputs that are left out are unknown.
    fn step(&mut self, step: &IrStep) -> Vec<Growth> {
        let arguments = self.of_each(&step.arguments);
        match &step.op {
            IrOp::Primitive(primitive) => vec![apply(*primitive, arguments[0], arguments[1])],
            IrOp::Value(op) => vec![self.value_op(op, &step.arguments, &arguments)],
            IrOp::If(blocks) => {
                let [then, otherwise] = blocks.each_ref().map(|block| self.block(block));
                then.into_iter().zip(otherwise).map(|(x, y)| x.join(y)).collect()
            }
            IrOp::Isolated(block) => self.block(block),
            IrOp::Conditioned(block) => self.block(block).split_off(1),
            IrOp::Pair(primitive, blocks) => {
                let [x, y] = blocks.each_ref().map(|block| self.block(block)[0]);
                vec![apply(*primitive, x, y)]
            }
            IrOp::Loop(loop_op) => self.iterate(loop_op, &step.free_vars, arguments),
            IrOp::Call(callee) => self.call(*callee, &arguments, step.outputs.len()),
            IrOp::Pool(pool) => self.pool(pool),
            IrOp::Beats(contest) => {
                let compared = contest.winners.len();
                let others = contest.pools.iter().flat_map(|x| self.pool(x).split_off(compared));
                std::iter::repeat_n(Growth::fixed(MAX_ITEMS), compared).chain(others).collect()
            }
            _ => Vec::new(),
        }
    }

    fn call(&mut self, callee: usize, arguments: &[Growth], results: usize) -> Vec<Growth> {
        if self.active.last() == Some(&callee) && !self.is_in_loop {
            return vec![Growth { inputs: RECURSION, scale: 1.0, ..Growth::default() }; results];
        } else if self.active.contains(&callee) {
            return Vec::new();
        }
        let specialises =
            !self.routines[callee].is_recursive && self.visited < SPECIALISATION_BUDGET;
        let fixed = arguments.iter().map(|x| x.as_fixed().filter(|_| specialises));
        let summary = self.summarise(callee, fixed.map(|x| x.map(f64::to_bits)).collect());
        summary.into_iter().map(|result| result.substitute(arguments)).collect()
    }

    fn iterate(&mut self, loop_op: &Loop, free: &[Var], mut initial: Vec<Growth>) -> Vec<Growth> {
        let Loop { state, body, .. } = loop_op;
        initial.extend(self.of_each(free));
        let inputs = initial.iter().enumerate().map(|(position, outer)| match outer.as_fixed() {
            Some(_) if position >= state.len() => *outer,
            _ => Growth::input(position),
        });
        let results = self.scope(body, state.iter().chain(free).zip(inputs), true);
        let (next, outputs) = results[1..].split_at(state.len());
        let at_exit = |output: &Growth| {
            // One iteration's effect on all the state that the output depends on.
            let mut iteration = Growth { inputs: output.inputs, ..Growth::default() };
            loop {
                let reached = iteration.inputs;
                iteration = iteration.join(iteration.select(next));
                if iteration.inputs == reached {
                    return output.with_input(iteration.repeated(iteration.select(&initial)));
                }
            }
        };
        outputs.iter().map(at_exit).collect()
    }

    fn pool(&mut self, pool: &PoolSpec<IrBlock>) -> Vec<Growth> {
        let groups = pool.groups.iter().map(|group| self.group(group, pool));
        let add =
            |x: Vec<Growth>, y: Vec<Growth>| x.iter().zip(y).map(|(x, y)| x.plus(y)).collect();
        groups.reduce(add).unwrap_or_default()
    }

    /// The growth of each of the pool's statistics, if it held only this group.
    fn group(&mut self, group: &DiceGroup<IrBlock>, pool: &PoolSpec<IrBlock>) -> Vec<Growth> {
        let count = self.of(group.count).as_fixed().unwrap_or(MAX_ITEMS).min(MAX_ITEMS);
        let (face, explodes) = match &group.face_source {
            FaceSource::Dice(dice) => {
                let face = match &dice.faces {
                    DieFaceSet::Sides(sides) => {
                        let most = limits::SIDES.max as f64;
                        Growth::fixed(self.of(*sides).as_fixed().unwrap_or(most).min(most))
                    }
                    DieFaceSet::Computed(_) => Growth::UNKNOWN,
                    DieFaceSet::Listed(faces) => join_all(&self.of_each(faces)),
                };
                (face, dice.explosion.is_some())
            }
            FaceSource::Repeats(item) => (join_all(&self.block(item)), false),
            FaceSource::Deck(deck) => (self.of(*deck), false),
        };
        let throws = if explodes { Growth::rate(1.0 / THROW_STEPS) } else { Growth::fixed(count) };
        let statistics = pool.statistics.iter().map(|statistic| match statistic.aggregate {
            Aggregate::Count => throws,
            aggregate if explodes || aggregate == Aggregate::Sum => throws.product(face),
            _ => face,
        });
        statistics.collect()
    }

    fn value_op(&self, op: &ValueOp, vars: &[Var], operands: &[Growth]) -> Growth {
        use Op::*;
        let op = match op {
            ValueOp::Op(op) => op,
            ValueOp::Sift(PatternOp::Count, _)
            | ValueOp::Tracking(TrackingOp::Runs | TrackingOp::RunLength) => {
                return Growth::fixed(MAX_ITEMS);
            }
            _ => return join_all(operands),
        };
        match op {
            Add | Subtract => operands[0].plus(operands[1]),
            Multiply => operands[0].product(operands[1]),
            Divide if vars[1].is_constant => operands[0].times(operands[1].fixed.recip()),
            Divide if vars[1].repr == Repr::Int => operands[0],
            Divide => Growth::UNKNOWN,
            Round(_) => operands[0].plus(Growth::fixed(1.0)),
            Sum => operands[0].times(MAX_ITEMS),
            Len | Beats => Growth::fixed(MAX_ITEMS),
            Attribute(attribute) => Growth::fixed(largest(&attribute.values)),
            Compare(_) | Not | Contains | Any | All => Growth::fixed(1.0),
            Index | Subsets | KeepHighest | KeepLowest | DropHighest | DropLowest | Without => {
                operands[0]
            }
            Modulo | Negate | Abs | Min | Max | Clamp | MakeRecord | Field(_) | WithField(_)
            | CheckBounds(..) | MakeList | Range | Concat | WithItem | ListMin | ListMax
            | First | Rest | Reversed | Sorted | Merge | Repeat | Untracked => join_all(operands),
        }
    }

    fn of_each(&self, vars: &[Var]) -> Vec<Growth> {
        vars.iter().map(|var| self.of(*var)).collect()
    }

    /// The variable's growth, or its interval where that says more.
    fn of(&self, var: Var) -> Growth {
        if matches!(var.repr, Repr::Bool | Repr::Enum) {
            return Growth::fixed(1.0);
        } else if let Some(value) = self.variables.constant_value(var) {
            return Growth::fixed(magnitude(&value));
        }
        let growth = self.known.get(&var).copied().unwrap_or(Growth::UNKNOWN);
        let bounds = self.variables.bounds(var);
        let most = bounds.low.unsigned_abs().max(bounds.high.unsigned_abs()) as f64;
        let reach = growth.fixed + (growth.scale + growth.rate) * MAX_ITEMS / 10.0;
        if most < MAX_MAGNITUDE && most <= reach { Growth::fixed(most) } else { growth }
    }
}

fn apply(primitive: Primitive, x: Growth, y: Growth) -> Growth {
    match primitive {
        Primitive::Add | Primitive::Subtract => x.plus(y),
        Primitive::Multiply => x.product(y),
        Primitive::Divide(_) => x,
        Primitive::Modulo => y,
        Primitive::Min | Primitive::Max => x.join(y),
        Primitive::Compare(_) => Growth::fixed(1.0),
    }
}

fn join_all(all: &[Growth]) -> Growth {
    all.iter().copied().fold(Growth::default(), Growth::join)
}

/// Of a number, or of the largest in a list.
fn magnitude(value: &Value) -> f64 {
    value.as_float().abs().max(largest(value.items()))
}

/// Nested lists are not searched, since sharing can make them vast.
fn largest(items: &[Value]) -> f64 {
    let of_item =
        |item: &Value| if item.items().is_empty() { magnitude(item) } else { MAX_MAGNITUDE };
    items.iter().map(of_item).fold(0.0, f64::max)
}
