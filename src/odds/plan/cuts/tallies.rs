//! Finds the parameters of a game's cuts that need not be told apart by value.
//!
//! A *tally* reaches the objective only linearly, so it can be a reward on an edge. A *counter* only
//! grows and is only compared with bounded numbers, so it saturates. Both are found by forward
//! abstract interpretation of each cut, once for each parameter, then a greatest fixed point.

use num_rational::Ratio;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parameter, Role};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep, Routine};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Options, Primitive, Repr, Rewrite, Var, Variables};
use crate::program::Op;
use crate::source::with_stack;

/// Larger slopes are not followed, so that the arithmetic on them cannot overflow.
const MAX_SLOPE: i128 = 1 << 24;

/// How a variable depends on the parameter being traced.
#[derive(Clone, Copy, PartialEq)]
struct Affine {
    slope: Ratio<i128>,
    /// If the slope is 1, a lower bound on the variable less the parameter.
    offset: Option<i64>,
}

#[derive(Default)]
struct Uses {
    /// For each tail call, the callee's parameters that depend on this one.
    exits: Vec<Vec<(Parameter, Affine)>>,
    /// The value from which up every comparison comes out the same, if there are any.
    threshold: Option<i64>,
}

/// The role of each parameter of each routine.
pub fn find_roles(
    routines: &[Routine],
    is_cut: &[bool],
    last: Option<usize>,
    variables: &Variables,
    is_accumulator: &dyn Fn(Var) -> bool,
    options: Options,
) -> Vec<Vec<Role>> {
    let mut roles: Vec<_> =
        routines.iter().map(|x| vec![Role::State; x.parameters.len()]).collect();
    let (mut traced, mut accumulators) = (Vec::new(), Vec::new());
    for (cut, routine) in
        routines.iter().enumerate().filter(|(x, _)| is_cut[*x] && Some(*x) != last)
    {
        for (position, &var) in routine.parameters.iter().enumerate() {
            let mut tracer = Tracer { routines, is_cut, variables, uses: Uses::default() };
            let mut known =
                [(var, Affine { slope: 1.into(), offset: Some(0) })].into_iter().collect();
            let is_number = matches!(var.repr, Repr::Int | Repr::Interned);
            if is_number && tracer.block(&routine.body, &mut known).is_some() {
                traced.push(((cut, position), tracer.uses));
                accumulators.extend(is_accumulator(var).then_some((cut, position)));
            }
        }
    }
    let tallies = last.map(|last| tally_slopes(&traced, (last, 0))).unwrap_or_default();
    let tallies = tallies.into_iter().map(|(parameter, slope)| (parameter, Role::Tally(slope)));
    let counters = counter_limits(&traced).into_iter().map(|(x, limit)| (x, Role::Counter(limit)));
    let mut possible: FxHashMap<_, _> =
        counters.filter(|_| options.applies(Rewrite::Counters)).collect();
    possible.extend(tallies.filter(|_| options.applies(Rewrite::Tallies)));
    // What a designer would not call a tally stays in the situation, unless one flows into it.
    let uses: FxHashMap<_, _> = traced.into_iter().collect();
    while let Some(parameter) = accumulators.pop() {
        if let Some((role, uses)) = possible.remove(&parameter).zip(uses.get(&parameter)) {
            roles[parameter.0][parameter.1] = role;
            accumulators.extend(uses.exits.iter().flatten().map(|(next, _)| *next));
        }
    }
    roles
}

/// The slope of the objective in each parameter for which it is the same on every path.
fn tally_slopes(
    traced: &[(Parameter, Uses)],
    objective: Parameter,
) -> FxHashMap<Parameter, Ratio<i128>> {
    let mut slopes: FxHashMap<_, _> = [(objective, Ratio::from(1))].into_iter().collect();
    let through = |slopes: &FxHashMap<_, Ratio<i128>>, exit: &[(Parameter, Affine)]| {
        let mut terms = exit.iter().map(|(next, x)| Some(slopes.get(next)? * x.slope));
        terms.try_fold(Ratio::from(0), |sum, term| small(sum + term?))
    };
    let linear = || traced.iter().filter(|(_, uses)| uses.threshold.is_none());
    for is_verifying in [false, true] {
        let mut before = None;
        while before.replace(slopes.len()) != Some(slopes.len()) {
            for (parameter, uses) in linear() {
                let known = slopes.get(parameter).copied();
                let mut found = uses.exits.iter().map(|exit| through(&slopes, exit));
                if is_verifying && found.any(|slope| slope != known) {
                    slopes.remove(parameter);
                } else if !is_verifying && known.is_none() {
                    let slope = found.flatten().find(|slope| *slope != 0.into());
                    slopes.extend(slope.map(|slope| (*parameter, slope)));
                }
            }
        }
    }
    slopes
}

/// The value at which each counter saturates: the greatest threshold that it can go on to meet.
fn counter_limits(traced: &[(Parameter, Uses)]) -> FxHashMap<Parameter, i64> {
    let mut counters: FxHashSet<_> = traced.iter().map(|(parameter, _)| *parameter).collect();
    let mut limits = FxHashMap::default();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (parameter, uses) in traced {
            let nexts = || uses.exits.iter().flatten();
            let grows =
                |(next, x): &(Parameter, Affine)| counters.contains(next) && x.offset >= Some(0);
            if !nexts().all(grows) {
                has_changed |= counters.remove(parameter);
            }
            let limit =
                nexts().map(|(next, _)| limits.get(next).copied()).fold(uses.threshold, Ord::max);
            has_changed |=
                limit.is_some_and(|limit| limits.insert(*parameter, limit) != Some(limit));
        }
    }
    limits.retain(|parameter, _| counters.contains(parameter));
    limits
}

fn small(slope: Ratio<i128>) -> Option<Ratio<i128>> {
    (slope.numer().abs().max(*slope.denom()) <= MAX_SLOPE).then_some(slope)
}

/// The variables that depend on the parameter.
type Known = FxHashMap<Var, Affine>;

/// Its methods give `None` on meeting a use that is neither linear nor saturating.
struct Tracer<'a> {
    routines: &'a [Routine],
    is_cut: &'a [bool],
    variables: &'a Variables,
    uses: Uses,
}

impl Tracer<'_> {
    /// The dependence of each of the block's results.
    fn block(&mut self, block: &IrBlock, known: &mut Known) -> Option<Vec<Option<Affine>>> {
        for step in &block.steps {
            let outputs = with_stack(|| self.step(step, known))?;
            known.extend(step.outputs.iter().zip(outputs).filter_map(|(out, x)| Some((*out, x?))));
        }
        Some(block.results.iter().map(|var| known.get(var).copied()).collect())
    }

    fn step(&mut self, step: &IrStep, known: &mut Known) -> Option<Vec<Option<Affine>>> {
        let arguments: Vec<_> = step.arguments.iter().map(|var| known.get(var).copied()).collect();
        let bind = |vars: &[Var]| -> Known {
            vars.iter().zip(&arguments).filter_map(|(var, x)| Some((*var, (*x)?))).collect()
        };
        match &step.op {
            &IrOp::Call(cut) if self.is_cut[cut] => {
                let passed =
                    arguments.iter().enumerate().filter_map(|(at, x)| Some(((cut, at), (*x)?)));
                self.uses.exits.push(passed.collect());
                Some(Vec::new())
            }
            IrOp::If(blocks) if arguments[0].is_none() => {
                let sides = [self.block(&blocks[0], known)?, self.block(&blocks[1], known)?];
                match blocks.iter().position(always_fails) {
                    Some(failing) => Some(sides[1 - failing].clone()),
                    None => sides[0].iter().zip(&sides[1]).map(|(x, y)| join(*x, *y)).collect(),
                }
            }
            _ if step.free_vars.iter().all(|var| !known.contains_key(var)) => Some(Vec::new()),
            IrOp::Loop(loop_op) => {
                known.extend(bind(&loop_op.state));
                let results = self.block(&loop_op.body, known)?;
                let (next, outputs) = results[1..].split_at(arguments.len());
                // The first iteration's offsets hold for all only if none falls.
                let mut pairs = arguments.iter().zip(next);
                let is_steady = pairs.all(|(first, next)| join(*first, *next) == Some(*first));
                let mut pairs = arguments.iter().zip(next);
                let is_linear = pairs.all(|(first, next)| join(*first, *next).is_some());
                let forget = |x: &Option<Affine>| {
                    x.map(|x| Affine { offset: x.offset.filter(|_| is_steady), ..x })
                };
                let is_sound = is_steady || self.uses.threshold.is_none();
                (results[0].is_none() && is_linear && is_sound)
                    .then(|| outputs.iter().map(forget).collect())
            }
            &IrOp::Call(callee) if !self.routines[callee].is_recursive => {
                let callee = &self.routines[callee];
                self.block(&callee.body, &mut bind(&callee.parameters))
            }
            IrOp::Value(ValueOp::Identity) => Some(arguments),
            _ => self.arithmetic(step, &arguments).map(|result| vec![result]),
        }
    }

    fn arithmetic(&mut self, step: &IrStep, operands: &[Option<Affine>]) -> Option<Option<Affine>> {
        use {IrOp::Primitive as Int, IrOp::Value as Any, Primitive::*};
        let slope = |at: usize| operands.get(at).copied().flatten().map_or(0.into(), |x| x.slope);
        let (dependent, traced) =
            operands.iter().enumerate().find_map(|(at, x)| Some((at, (*x)?)))?;
        let other = step.arguments.get(1 - dependent.min(1)).filter(|_| operands.contains(&None));
        let bounds = other.map(|var| self.variables.bounds(*var));
        let factor = || small(self.variables.constant_value(*other?)?.as_ratio());
        let (slope, offset) = match &step.op {
            Int(Add) => {
                (slope(0) + slope(1), bounds.and_then(|x| traced.offset?.checked_add(x.low)))
            }
            Any(ValueOp::Op(Op::Add)) => (slope(0) + slope(1), None),
            Int(Subtract) | Any(ValueOp::Op(Op::Subtract)) => (slope(0) - slope(1), None),
            Any(ValueOp::Op(Op::Negate)) => (-slope(0), None),
            Int(Multiply) | Any(ValueOp::Op(Op::Multiply)) => (traced.slope * factor()?, None),
            Any(ValueOp::Op(Op::Divide)) if dependent == 0 => {
                (traced.slope / factor().filter(|x| *x != 0.into())?, None)
            }
            Int(Compare(_) | Min) if step.arguments[dependent].repr == Repr::Int => {
                let threshold = bounds?.high.checked_add(1)?.checked_sub(traced.offset?)?;
                self.uses.threshold = self.uses.threshold.max(Some(threshold));
                return Some(None);
            }
            _ => return None,
        };
        let offset = offset.filter(|offset| *offset > i64::MIN / 2);
        Some(Some(Affine { slope: small(slope)?, offset }).filter(|_| slope != 0.into()))
    }
}

fn always_fails(block: &IrBlock) -> bool {
    block.steps.last().is_some_and(|step| matches!(step.op, IrOp::Value(ValueOp::Fail(..))))
}

/// The dependence of a value that is one or the other, if their slopes agree.
fn join(first: Option<Affine>, second: Option<Affine>) -> Option<Option<Affine>> {
    match (first, second) {
        (None, None) => Some(None),
        (Some(x), Some(y)) if x.slope == y.slope => {
            Some(Some(Affine { offset: x.offset.min(y.offset), ..x }))
        }
        _ => None,
    }
}
