//! Builds the steps that replace a pool: arithmetic, and draws from what is left of it.

use std::mem::{replace, take};

use super::{Group, LazyPool};
use crate::odds::plan::ir::{Effects, IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::statistics::view_op;
use crate::odds::plan::{
    Aggregate, FaceSource, PoolSpec, PoolView, Primitive, Repr, Statistic, Var, Variables,
};
use crate::program::{Bounds, ComparisonOperator, Op, Pattern};

/// Filters, which a face must pass together.
pub type Filters = [PoolView<Var>];

pub struct Emitter<'a> {
    pub pool: &'a LazyPool,
    pub variables: &'a mut Variables,
    pub steps: Vec<IrStep>,
}

impl LazyPool {
    pub(super) fn step(
        &self,
        groups: Vec<Group>,
        statistics: Vec<Statistic<Var>>,
        outputs: Vec<Var>,
        may_abort: bool,
    ) -> IrStep {
        let op = IrOp::Pool(Box::new(PoolSpec { groups, face_repr: self.repr, statistics }));
        IrStep::new(op, Vec::new(), outputs, Effects { rolls: true, may_abort }, self.span)
    }
}

pub fn comparing(op: ComparisonOperator, operand: Var) -> PoolView<Var> {
    PoolView::Filter { pattern: Pattern::from_comparison(op, operand), keeps: true }
}

pub fn count_of(filters: &Filters) -> Statistic<Var> {
    Statistic { views: filters.to_vec(), aggregate: Aggregate::Count }
}

impl<'a> Emitter<'a> {
    pub fn new(pool: &'a LazyPool, variables: &'a mut Variables) -> Self {
        Self { pool, variables, steps: Vec::new() }
    }

    pub fn take_steps(&mut self) -> Vec<IrStep> {
        take(&mut self.steps)
    }

    /// The statistics of these dice, given that none passes `excluded`, if there is such a test.
    pub fn draw(
        &mut self,
        groups: &[Group],
        excluded: Option<&Filters>,
        statistics: Vec<Statistic<Var>>,
    ) -> Vec<Var> {
        let roll = |this: &mut Self| {
            let groups: Vec<_> = groups.iter().map(|x| this.restricted(x, excluded)).collect();
            let most = groups.iter().map(|group| this.variables.bounds(group.count).high.max(0));
            let counts = Bounds::new(0, most.fold(0, i64::saturating_add));
            let mut output = |x: &Statistic<Var>| match x.aggregate {
                Aggregate::Count => this.variables.fresh(Repr::Int, counts),
                _ => this.variables.fresh(Repr::Int, Bounds::ANY),
            };
            let outputs: Vec<_> = statistics.iter().map(&mut output).collect();
            // An unconditional draw must stay behind the pool's check. The rest depend on one.
            let may_abort = this.pool.may_abort && excluded.is_none();
            this.steps.push(this.pool.step(groups, statistics, outputs.clone(), may_abort));
            outputs
        };
        if excluded.is_none() || !matches!(groups[0].face_source, FaceSource::Deck(_)) {
            return roll(self);
        }
        // Sifting a deck is too slow to repeat on every path.
        self.isolated(roll)
    }

    pub fn draw_one(
        &mut self,
        group: &Group,
        excluded: Option<&Filters>,
        x: Statistic<Var>,
    ) -> Var {
        self.draw(std::slice::from_ref(group), excluded, vec![x])[0]
    }

    fn restricted(&mut self, group: &Group, excluded: Option<&Filters>) -> Group {
        let Some(excluded) = excluded else { return group.clone() };
        let face_source = match group.face_source {
            FaceSource::Deck(deck) => {
                let gone = excluded.iter().fold(deck, |cards, filter| self.sift(cards, filter));
                let without = ValueOp::Op(Op::Without);
                FaceSource::Deck(self.value_op(without, vec![deck, gone], Repr::Interned))
            }
            _ => FaceSource::Repeats(self.block(|this| {
                this.conditioned(|this| {
                    let die = Group { count: this.variables.int(1), ..group.clone() };
                    let statistics =
                        vec![Statistic::unfiltered(Aggregate::Sum), count_of(excluded)];
                    let outputs = [0, 1]
                        .map(|x| this.variables.fresh([this.pool.repr, Repr::Int][x], Bounds::ANY));
                    this.steps.push(this.pool.step(vec![die], statistics, outputs.into(), false));
                    (this.compare_to(ComparisonOperator::Equal, outputs[1], 0), vec![outputs[0]])
                })
            })),
        };
        Group { count: group.count, face_source }
    }

    fn sift(&mut self, cards: Var, filter: &PoolView<Var>) -> Var {
        let (op, operands) = view_op(cards, filter);
        self.value_op(op, operands, Repr::Interned)
    }

    /// The values that `fill` gives, conditional on the flag that it gives first.
    pub fn conditioned(&mut self, fill: impl FnOnce(&mut Self) -> (Var, Vec<Var>)) -> Vec<Var> {
        let block = self.block(|this| {
            let (holds, values) = fill(this);
            [vec![holds], values].concat()
        });
        let outputs = self.outputs_like(&block.results[1..]);
        self.push(IrOp::Conditioned(Box::new(block)), Vec::new(), outputs)
    }

    pub fn isolated(&mut self, fill: impl FnOnce(&mut Self) -> Vec<Var>) -> Vec<Var> {
        let block = self.block(fill);
        let outputs = self.outputs_like(&block.results);
        self.push(IrOp::Isolated(Box::new(block)), Vec::new(), outputs)
    }

    pub fn branch(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Vec<Var>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Var>,
    ) -> Vec<Var> {
        let blocks = [self.block(then), self.block(otherwise)];
        let outputs = self.variables.fresh_like_each(&blocks[0].results);
        self.push(IrOp::If(Box::new(blocks)), vec![condition], outputs)
    }

    fn block(&mut self, fill: impl FnOnce(&mut Self) -> Vec<Var>) -> IrBlock {
        let outer = self.take_steps();
        let results = fill(self);
        IrBlock { steps: replace(&mut self.steps, outer), results }
    }

    fn outputs_like(&mut self, results: &[Var]) -> Vec<Var> {
        results.iter().map(|x| self.variables.fresh(x.repr, self.variables.bounds(*x))).collect()
    }

    fn push(&mut self, op: IrOp, arguments: Vec<Var>, outputs: Vec<Var>) -> Vec<Var> {
        self.steps.push(IrStep::pure(op, arguments, outputs.clone(), self.pool.span));
        outputs
    }

    pub fn value_op(&mut self, op: ValueOp, operands: Vec<Var>, repr: Repr) -> Var {
        let out = self.variables.fresh(repr, Bounds::ANY);
        self.push(IrOp::Value(op), operands, vec![out])[0]
    }

    /// Defines a variable that one of the replaced steps defined.
    pub fn define(&mut self, out: Var, value: Var) {
        self.push(IrOp::Value(ValueOp::Identity), vec![value], vec![out]);
    }

    pub fn primitive(&mut self, op: Primitive, x: Var, y: Var) -> Var {
        use Primitive::*;
        match (op, [x, y].map(|var| self.variables.constant_bits(var))) {
            (Add | Subtract, [_, Some(0)]) | (Multiply, [_, Some(1)]) => return x,
            (Add, [Some(0), _]) | (Multiply, [_, Some(0)]) => return y,
            _ => {}
        }
        let bounds = op.bounds(self.variables.bounds(x), self.variables.bounds(y));
        let out = self.variables.fresh(op.result_repr(x.repr), bounds);
        self.push(IrOp::Primitive(op), vec![x, y], vec![out])[0]
    }

    pub fn with_constant(&mut self, op: Primitive, x: Var, y: i64) -> Var {
        let y = self.variables.int(y);
        self.primitive(op, x, y)
    }

    pub fn compare_to(&mut self, op: ComparisonOperator, x: Var, y: i64) -> Var {
        self.with_constant(Primitive::Compare(op), x, y)
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = Var>) -> Var {
        let zero = self.variables.int(0);
        terms.into_iter().fold(zero, |sum, term| self.primitive(Primitive::Add, sum, term))
    }

    /// The number of dice in the whole pool.
    pub fn size(&mut self) -> Var {
        self.sum(self.pool.groups.iter().map(|group| group.count))
    }
}
