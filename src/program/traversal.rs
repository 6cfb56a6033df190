//! Traversals of the expression tree.

use super::{
    Alteration, Decision, Expr, ExprKind, Iterable, LocalId, MessagePart, PathStep, Pattern,
    RollExpr, RollFaces,
};
use crate::source::with_stack;

impl Expr {
    /// Visits the direct children in evaluation order.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Discard => {}
            ExprKind::Op(_, operands)
            | ExprKind::TestOp(_, operands)
            | ExprKind::Block(operands) => operands.iter().for_each(visit),
            ExprKind::PatternOp(_, subject, pattern) => {
                visit(subject);
                pattern.operands().for_each(visit);
            }
            ExprKind::Call(_, arguments) => arguments.iter().for_each(|(_, value)| visit(value)),
            ExprKind::Roll(roll) => roll.for_each_operand(visit),
            ExprKind::Alter(alteration) => {
                let Alteration { pool, pattern, to, most } = &**alteration;
                [pool].into_iter().chain(pattern.operands()).chain(to).chain(most).for_each(visit);
            }
            ExprKind::Draw { deck, count } => {
                visit(deck);
                count.iter().for_each(|count| visit(count));
            }
            ExprKind::Decide(decisions) => {
                for Decision { player, options, habit, .. } in decisions {
                    [player, options].into_iter().chain(habit).for_each(&mut *visit);
                }
            }
            ExprKind::Assign { path, value, .. } => {
                for step in path {
                    if let PathStep::Index(index) = step {
                        visit(index);
                    }
                }
                visit(value);
            }
            ExprKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    visit(condition);
                    visit(body);
                }
                visit(otherwise);
            }
            ExprKind::For { iterable, body, .. } => {
                match &**iterable {
                    Iterable::Range(first, last) => [first, last].into_iter().for_each(&mut *visit),
                    Iterable::List(list) => visit(list),
                }
                visit(body);
            }
            ExprKind::Of { count: first, item: second }
            | ExprKind::While { condition: first, body: second }
            | ExprKind::Repeat { body: first, until: second } => {
                visit(first);
                visit(second);
            }
            ExprKind::Collect(inner)
            | ExprKind::Yield(inner)
            | ExprKind::Return(inner)
            | ExprKind::Tagged(_, inner) => visit(inner),
            ExprKind::Fail(_, parts) => {
                for part in parts {
                    if let MessagePart::Value(value) = part {
                        visit(value);
                    }
                }
            }
        }
    }

    /// As [`Self::for_each_child`], to change them.
    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Discard => {}
            ExprKind::Op(_, operands)
            | ExprKind::TestOp(_, operands)
            | ExprKind::Block(operands) => operands.iter_mut().for_each(visit),
            ExprKind::PatternOp(_, subject, pattern) => {
                visit(subject);
                pattern.operands_mut().for_each(visit);
            }
            ExprKind::Call(_, arguments) => {
                arguments.iter_mut().for_each(|(_, value)| visit(value))
            }
            ExprKind::Roll(roll) => roll.for_each_operand_mut(visit),
            ExprKind::Alter(alteration) => {
                let Alteration { pool, pattern, to, most } = &mut **alteration;
                let operands = [pool].into_iter().chain(pattern.operands_mut());
                operands.chain(to).chain(most).for_each(visit);
            }
            ExprKind::Draw { deck, count } => {
                visit(deck);
                count.iter_mut().for_each(|count| visit(count));
            }
            ExprKind::Decide(decisions) => {
                for Decision { player, options, habit, .. } in decisions {
                    [player, options].into_iter().chain(habit).for_each(&mut *visit);
                }
            }
            ExprKind::Assign { path, value, .. } => {
                for step in path {
                    if let PathStep::Index(index) = step {
                        visit(index);
                    }
                }
                visit(value);
            }
            ExprKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    visit(condition);
                    visit(body);
                }
                visit(otherwise);
            }
            ExprKind::For { iterable, body, .. } => {
                match &mut **iterable {
                    Iterable::Range(first, last) => [first, last].into_iter().for_each(&mut *visit),
                    Iterable::List(list) => visit(list),
                }
                visit(body);
            }
            ExprKind::Of { count: first, item: second }
            | ExprKind::While { condition: first, body: second }
            | ExprKind::Repeat { body: first, until: second } => {
                visit(first);
                visit(second);
            }
            ExprKind::Collect(inner)
            | ExprKind::Yield(inner)
            | ExprKind::Return(inner)
            | ExprKind::Tagged(_, inner) => visit(inner),
            ExprKind::Fail(_, parts) => {
                for part in parts {
                    if let MessagePart::Value(value) = part {
                        visit(value);
                    }
                }
            }
        }
    }

    /// Visits this expression and its descendants in pre-order.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        with_stack(|| self.for_each_child(&mut |child| child.walk(visit)));
    }

    /// Whether this expression or any of its descendants passes the test.
    pub fn any(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// The number of expressions in it, itself included.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// The local that this instruction itself assigns, or loops with.
    pub fn assigned_local(&self) -> Option<LocalId> {
        match self.kind {
            ExprKind::Assign { local, .. } | ExprKind::For { local, .. } => Some(local),
            _ => None,
        }
    }
}

impl RollExpr {
    fn for_each_operand<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(&self.count);
        match &self.faces {
            RollFaces::Sides(die) | RollFaces::Items(die) => visit(die),
            RollFaces::Listed(faces) => faces.iter().for_each(&mut *visit),
        }
        let explosion = self.explosion.iter().map(|(_, rethrow)| rethrow);
        for rethrow in self.reroll.iter().chain(explosion) {
            let operands = rethrow.pattern.iter().flat_map(Pattern::operands);
            operands.chain(&rethrow.limit).for_each(&mut *visit);
        }
    }

    fn for_each_operand_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit(&mut self.count);
        match &mut self.faces {
            RollFaces::Sides(die) | RollFaces::Items(die) => visit(die),
            RollFaces::Listed(faces) => faces.iter_mut().for_each(&mut *visit),
        }
        let explosion = self.explosion.iter_mut().map(|(_, rethrow)| rethrow);
        for rethrow in self.reroll.iter_mut().chain(explosion) {
            let operands = rethrow.pattern.iter_mut().flat_map(Pattern::operands_mut);
            operands.chain(&mut rethrow.limit).for_each(&mut *visit);
        }
    }
}
