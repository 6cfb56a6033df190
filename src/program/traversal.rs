//! Traversals of the expression tree.

use super::{
    Alteration, Decision, Expr, ExprKind, Iterable, LocalId, MessagePart, PathStep, RethrowClause,
    RollExpr, RollFaces,
};
use crate::source::with_stack;

/// The body of both child visitors. `$operands` is the method that iterates over a pattern.
macro_rules! visit_children {
    ($expr:ident, $visit:ident, $operands:ident $(, $mut:tt)?) => {
        match &$($mut)? $expr.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Discard => {}
            ExprKind::Op(_, operands)
            | ExprKind::TestOp(_, operands)
            | ExprKind::Block(operands) => {
                for operand in operands {
                    $visit(operand);
                }
            }
            ExprKind::PatternOp(_, subject, pattern) => {
                $visit(subject);
                pattern.$operands().for_each($visit);
            }
            ExprKind::Call(_, arguments) => {
                for (_, value) in arguments {
                    $visit(value);
                }
            }
            ExprKind::Roll(roll) => {
                let RollExpr { count, faces, reroll, explosion } = &$($mut)? **roll;
                $visit(count);
                match faces {
                    RollFaces::Sides(die) | RollFaces::Items(die) => $visit(die),
                    RollFaces::Listed(faces) => {
                        for face in faces {
                            $visit(face);
                        }
                    }
                }
                let explosion = if let Some((_, clause)) = explosion { Some(clause) } else { None };
                for clause in [reroll.into(), explosion].into_iter().flatten() {
                    let RethrowClause { pattern, limit } = clause;
                    if let Some(pattern) = pattern {
                        pattern.$operands().for_each(&mut *$visit);
                    }
                    if let Some(limit) = limit {
                        $visit(limit);
                    }
                }
            }
            ExprKind::Alter(alteration) => {
                let Alteration { pool, pattern, to, most } = &$($mut)? **alteration;
                $visit(pool);
                pattern.$operands().chain(to).chain(most).for_each($visit);
            }
            ExprKind::Draw { deck, count } => {
                $visit(deck);
                if let Some(count) = count {
                    $visit(count);
                }
            }
            ExprKind::Decide(decisions) => {
                for Decision { player, options, habit, .. } in decisions {
                    [player, options].into_iter().chain(habit).for_each(&mut *$visit);
                }
            }
            ExprKind::Assign { path, value, .. } => {
                for step in path {
                    if let PathStep::Index(index) = step {
                        $visit(index);
                    }
                }
                $visit(value);
            }
            ExprKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    $visit(condition);
                    $visit(body);
                }
                $visit(otherwise);
            }
            ExprKind::For { iterable, body, .. } => {
                match &$($mut)? **iterable {
                    Iterable::Range(start, end) => [start, end].into_iter().for_each(&mut *$visit),
                    Iterable::List(list) => $visit(list),
                }
                $visit(body);
            }
            ExprKind::Of { count: first, item: second }
            | ExprKind::While { condition: first, body: second }
            | ExprKind::Repeat { body: first, until: second } => {
                $visit(first);
                $visit(second);
            }
            ExprKind::Collect(inner)
            | ExprKind::Yield(inner)
            | ExprKind::Return(inner)
            | ExprKind::Tagged(_, inner) => $visit(inner),
            ExprKind::Fail(_, parts) => {
                for part in parts {
                    if let MessagePart::Value(value) = part {
                        $visit(value);
                    }
                }
            }
        }
    };
}

impl Expr {
    /// Visits the direct children in evaluation order.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_children!(self, visit, operands)
    }

    /// As [`Self::for_each_child`], to change them.
    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_children!(self, visit, operands_mut, mut)
    }

    /// Visits this expression and its descendants in pre-order.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        with_stack(|| self.for_each_child(&mut |child| child.walk(visit)));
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

    /// Whether this expression or any descendant passes `test`.
    pub fn contains(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found = found || test(expr));
        found
    }
}
