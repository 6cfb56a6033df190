//! The plan's IR: structured SSA, as nested blocks of steps that each define fresh variables.
//!
//! A block may read any variable of an enclosing block, and exports values only as results.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operation::ValueOp;
use super::{Contest, GameCall, PoolSpec, Primitive, Var};
use crate::program::{FunctionId, Op};
use crate::source::{Span, with_stack};

#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub parameters: Vec<Var>,
    pub body: IrBlock,
    /// Whether it may be re-entered while its variables are live.
    pub is_recursive: bool,
    pub span: Span,
    pub function: Option<FunctionId>,
}

#[derive(Debug, Default)]
pub struct IrBlock {
    pub steps: Vec<IrStep>,
    pub results: Vec<Var>,
}

#[derive(Clone, Debug)]
pub struct IrStep {
    pub op: IrOp,
    pub arguments: Vec<Var>,
    pub outputs: Vec<Var>,
    pub span: Span,
    /// The distinct non-constant variables that it or its nested blocks read from outside.
    pub free_vars: Vec<Var>,
    /// Includes the effects of nested blocks.
    pub effects: Effects,
    own_effects: Effects,
}

#[derive(Clone, Debug)]
pub enum IrOp {
    Primitive(Primitive),
    Value(ValueOp),
    Discard,
    /// Takes the first block if its argument holds, else the second.
    If(Box<[IrBlock; 2]>),
    /// Its arguments are the initial state.
    Loop(Box<Loop>),
    /// Holds the index of a routine.
    Call(usize),
    Pool(Box<PoolSpec<IrBlock>>),
    Beats(Box<Contest<IrBlock>>),
    /// Takes a situation, and gives what best play makes of it.
    Play(GameCall),
    /// A decision in a game's cut. It is taken out before the cut is optimised.
    Offer,
    /// A block whose distribution is computed separately, and memoised.
    Isolated(Box<IrBlock>),
    /// A block's other results, given that its first holds and that it does not abort.
    Conditioned(Box<IrBlock>),
    /// The sum, difference or comparison of two independent numbers.
    Pair(Primitive, Box<[IrBlock; 2]>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub state: Vec<Var>,
    /// Its results are: the continue flag; the next state; the loop's outputs on exit.
    pub body: IrBlock,
    /// In a `for`, which always terminates and never revisits a state, what the last state
    /// variable counts up to.
    pub last: Option<Var>,
    /// Which state variables affect termination.
    pub controls_exit: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub rolls: bool,
    /// It may fail, discard the outcome or diverge. Such steps are never removed, and
    /// only `Rewrite::AbortOrder` reorders them.
    /// Overflow does not count, or no dead counter could be removed.
    pub may_abort: bool,
}

impl Effects {
    pub fn aborting_if(may_abort: bool) -> Self {
        Self { rolls: false, may_abort }
    }

    fn union(self, other: Self) -> Self {
        Self { rolls: self.rolls || other.rolls, may_abort: self.may_abort || other.may_abort }
    }
}

impl IrStep {
    pub fn new(op: IrOp, inputs: Vec<Var>, outputs: Vec<Var>, own: Effects, span: Span) -> Self {
        let (arguments, free_vars) = (inputs, Vec::new());
        let mut step =
            Self { op, arguments, outputs, span, free_vars, effects: own, own_effects: own };
        step.reanalyse();
        step
    }

    /// A step whose only effects are those of its nested blocks.
    pub fn pure(op: IrOp, arguments: Vec<Var>, outputs: Vec<Var>, span: Span) -> Self {
        Self::new(op, arguments, outputs, Effects::default(), span)
    }

    /// A step with the same span and own effects.
    pub fn with_op(&self, op: IrOp, arguments: Vec<Var>, outputs: Vec<Var>) -> Self {
        Self::new(op, arguments, outputs, self.own_effects, self.span)
    }

    /// Whether it applies this operation to values.
    pub fn is(&self, wanted: &Op) -> bool {
        matches!(&self.op, IrOp::Value(ValueOp::Op(op)) if op == wanted)
    }

    /// What it reads outside its nested blocks: its arguments, then its pools' operands.
    pub fn operands(&self) -> impl Iterator<Item = Var> {
        self.arguments.iter().copied().chain(self.op.pools().iter().flat_map(PoolSpec::operands))
    }

    /// Visits it, then the steps nested in it, in pre-order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for block in self.op.blocks() {
            with_stack(|| block.walk(visit));
        }
    }

    /// Recomputes `free_vars` and `effects` after a change to `op`.
    pub fn reanalyse(&mut self) {
        let mut free_vars: Vec<_> = self.operands().collect();
        self.effects = self.own_effects;
        for block in self.op.blocks() {
            free_vars.extend(block.free_vars());
            self.effects = self.effects.union(block.effects());
        }
        if let IrOp::Loop(loop_op) = &self.op {
            free_vars.retain(|var| !loop_op.state.contains(var));
        }
        self.free_vars = distinct_non_constants(free_vars);
    }

    /// Updates each directly nested block, then reanalyses the step.
    pub fn update_blocks(&mut self, mut update: impl FnMut(&mut IrBlock)) {
        let blocks = self.op.blocks_mut();
        if !blocks.is_empty() {
            with_stack(|| blocks.into_iter().for_each(&mut update));
            self.reanalyse();
        }
    }
}

impl From<Op> for IrOp {
    fn from(op: Op) -> Self {
        Self::Value(ValueOp::Op(op))
    }
}

impl IrOp {
    pub fn pools(&self) -> &[PoolSpec<IrBlock>] {
        match self {
            Self::Pool(pool) => std::slice::from_ref(pool),
            Self::Beats(contest) => &contest.pools,
            _ => &[],
        }
    }

    pub fn blocks(&self) -> Vec<&IrBlock> {
        match self {
            Self::If(blocks) | Self::Pair(_, blocks) => blocks.iter().collect(),
            Self::Loop(loop_op) => vec![&loop_op.body],
            Self::Isolated(block) | Self::Conditioned(block) => vec![block],
            _ => self.pools().iter().flat_map(PoolSpec::items).collect(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut IrBlock> {
        let pools = match self {
            Self::If(blocks) | Self::Pair(_, blocks) => return blocks.iter_mut().collect(),
            Self::Loop(loop_op) => return vec![&mut loop_op.body],
            Self::Isolated(block) | Self::Conditioned(block) => return vec![block],
            Self::Pool(pool) => std::slice::from_mut(&mut **pool),
            Self::Beats(contest) => &mut contest.pools,
            _ => &mut [],
        };
        pools.iter_mut().flat_map(PoolSpec::items_mut).collect()
    }
}

impl IrBlock {
    pub fn free_vars(&self) -> Vec<Var> {
        let defined: FxHashSet<_> = self.steps.iter().flat_map(|step| &step.outputs).collect();
        let used = self.steps.iter().flat_map(|step| &step.free_vars).chain(&self.results);
        distinct_non_constants(used.filter(|var| !defined.contains(var)).copied().collect())
    }

    /// How many steps and results read each variable.
    pub fn reader_counts(&self) -> FxHashMap<Var, usize> {
        let mut counts = FxHashMap::default();
        for var in self.steps.iter().flat_map(|step| &step.free_vars).chain(&self.results) {
            *counts.entry(*var).or_default() += 1;
        }
        counts
    }

    pub fn effects(&self) -> Effects {
        self.steps.iter().map(|step| step.effects).fold(Effects::default(), Effects::union)
    }

    /// Visits every step in pre-order, including nested ones.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a IrStep)) {
        self.steps.iter().for_each(|step| step.walk(visit));
    }

    /// Whether any step passes the test, at any depth.
    pub fn any(&self, test: impl Fn(&IrStep) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |step| found = found || test(step));
        found
    }

    /// Removes the steps whose first output is one of these, at any depth.
    pub fn remove_steps(&mut self, outputs: &FxHashSet<Var>) {
        self.steps.retain(|step| !step.outputs.first().is_some_and(|out| outputs.contains(out)));
        for step in &mut self.steps {
            step.update_blocks(|inner| inner.remove_steps(outputs));
        }
    }
}

// A long table nests blocks so deeply that derived `Clone` and `Drop` would overflow the stack.
impl Clone for IrBlock {
    fn clone(&self) -> Self {
        Self { steps: with_stack(|| self.steps.clone()), results: self.results.clone() }
    }
}

impl Drop for IrBlock {
    fn drop(&mut self) {
        with_stack(|| self.steps.clear());
    }
}

/// Keeps the order of first occurrence.
fn distinct_non_constants(mut vars: Vec<Var>) -> Vec<Var> {
    let mut seen = FxHashSet::default();
    vars.retain(|var| !var.is_constant && seen.insert(var.register));
    vars
}
