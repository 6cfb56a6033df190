//! Locates the change sites, which are the expressions in which the sides differ, and their guards.
//!
//! Functions are paired by name, and their trees aligned from the top. Both only steer the search,
//! so a poor alignment costs time and never gives wrong odds.

use std::iter::zip;

use rustc_hash::{FxHashMap, FxHashSet};

use super::PerSide;
use super::dependence::{changed_words, children, is_same_expr, is_same_instruction};
use crate::program::{
    Expr, ExprId, ExprKind, Function, FunctionId, FunctionKind, Op, Program, Type, Value,
};
use crate::source::with_stack;

/// Matching up the operands that were not added or dropped is quadratic.
const MAX_PAIRS_MATCHED: usize = 10_000;

/// Where a roll meets a site.
pub struct Mark<'a> {
    pub site: usize,
    pub expr: &'a Expr,
    /// For an enum's cell: the word that the expression must give.
    pub word: Option<Value>,
}

#[derive(Default)]
pub struct ChangeSites<'a> {
    pub marks: Vec<Mark<'a>>,
    /// By site: whether it is one cell, row or modifier line, and so a change in its own right.
    pub is_plain: Vec<bool>,
    /// The site of each column's and word's cell, however many expressions read it.
    cells: FxHashMap<(String, String), usize>,
    pending: Vec<(FunctionId, FunctionId)>,
    /// An amendment reorders a ladder's rungs, so those that differ may not have changed.
    is_in_ladder: bool,
}

impl<'a> ChangeSites<'a> {
    pub fn new(programs: PerSide<&'a Program>, entries: PerSide<FunctionId>) -> Self {
        let mut sites = Self { pending: pair_by_name(programs, entries), ..Self::default() };
        let mut visited = FxHashSet::default();
        while let Some(pair) = sites.pending.pop() {
            let (old, new) = (&programs[0][pair.0], &programs[1][pair.1]);
            if visited.insert(pair) {
                sites.is_in_ladder = new.kind == FunctionKind::Ladder;
                sites.compare(&old.body, &new.body, false);
            }
        }
        sites
    }

    fn compare(&mut self, old: &'a Expr, new: &'a Expr, is_in_row: bool) {
        let [before, after] = [old, new].map(children);
        match (&old.kind, &new.kind) {
            (ExprKind::Op(Op::Attribute(a), _), ExprKind::Op(Op::Attribute(b), _)) => {
                for word in changed_words(a, b) {
                    self.add_cell(&b.name, after[0], word);
                }
            }
            (ExprKind::Call(a, _), ExprKind::Call(b, _)) => self.pending.push((*a, *b)),
            (a, b) if is_same_instruction(a, b) => {}
            _ => return self.add(&[old, new], is_in_row),
        }
        let is_in_row = is_in_row || matches!(new.kind, ExprKind::Tagged(..));
        let [before, after] = match before.len() == after.len() {
            true => [before, after],
            false => self.unmatched(before, after),
        };
        if before.len() == after.len() {
            zip(before, after).for_each(|(a, b)| with_stack(|| self.compare(a, b, is_in_row)));
            return;
        }
        let (unmatched, mut rows) = ([before, after].concat(), Vec::new());
        unmatched.iter().for_each(|expr| collect_rows(expr, &mut rows));
        match rows.is_empty() {
            true => unmatched.into_iter().for_each(|expr| self.add(&[expr], is_in_row)),
            false => rows.into_iter().for_each(|row| self.add(&[row], true)),
        }
    }

    /// The operands that only one side has. An amendment puts its rows first, so the common
    /// suffix is taken before the common prefix.
    fn unmatched(&mut self, old: Vec<&'a Expr>, new: Vec<&'a Expr>) -> PerSide<Vec<&'a Expr>> {
        let (mut old, mut new) = (old, new);
        let suffix =
            zip(old.iter().rev(), new.iter().rev()).take_while(|(a, b)| self.is_same(a, b)).count();
        old.truncate(old.len() - suffix);
        new.truncate(new.len() - suffix);
        let prefix = zip(&old, &new).take_while(|(a, b)| self.is_same(a, b)).count();
        let (mut old, mut new) = (old.split_off(prefix), new.split_off(prefix));
        if old.len().saturating_mul(new.len()) <= MAX_PAIRS_MATCHED {
            old.retain(|a| {
                new.iter().position(|b| self.is_same(a, b)).map(|at| new.remove(at)).is_none()
            });
        }
        [old, new]
    }

    /// If so, the functions that they call are compared in their turn.
    fn is_same(&mut self, old: &Expr, new: &Expr) -> bool {
        let mut calls = Vec::new();
        let is_same = is_same_expr(old, new, &mut calls);
        self.pending.extend(calls.into_iter().filter(|_| is_same));
        is_same
    }

    fn add(&mut self, exprs: &[&'a Expr], is_plain: bool) {
        let site = self.is_plain.len();
        self.is_plain.push(is_plain && !self.is_in_ladder);
        self.marks.extend(exprs.iter().map(|&expr| Mark { site, expr, word: None }));
    }

    fn add_cell(&mut self, column: &str, expr: &'a Expr, position: u32) {
        let word = match expr.ty {
            Type::Enum(_) => Value::Word(position),
            _ => Value::Int(position.into()),
        };
        let key = (column.into(), expr.ty.show_key(&word));
        let site = *self.cells.entry(key).or_insert(self.is_plain.len());
        self.is_plain.resize(self.is_plain.len().max(site + 1), true);
        self.marks.push(Mark { site, expr, word: Some(word) });
    }

    /// The conditions that may decide whether a roll meets a site: in each function on the way to
    /// one, those that come before it; and all those in the functions that such conditions call.
    pub fn guards(&self, program: &'a Program, entry: FunctionId) -> Vec<&'a Expr> {
        let marked: FxHashSet<_> = self.marks.iter().map(|mark| ExprId::of(mark.expr)).collect();
        let functions = program.reachable_from(&[entry]);
        let mut found = FxHashMap::<FunctionId, Vec<&Expr>>::default();
        loop {
            let known = found.len();
            for &id in &functions {
                let (mut conditions, mut guard_count) = (Vec::new(), None);
                program[id].body.walk(&mut |expr| {
                    conditions.extend(is_condition(expr).then_some(expr));
                    let leads_on =
                        matches!(&expr.kind, ExprKind::Call(to, _) if found.contains_key(to));
                    if leads_on || marked.contains(&ExprId::of(expr)) {
                        guard_count = Some(conditions.len());
                    }
                });
                if let Some(count) = guard_count {
                    conditions.truncate(count);
                    found.insert(id, conditions);
                }
            }
            if found.len() == known {
                break;
            }
        }
        let mut guards: Vec<_> =
            functions.iter().filter_map(|id| found.remove(id)).flatten().collect();
        let mut called = Vec::new();
        for guard in &guards {
            guard.walk(&mut |part| {
                if let ExprKind::Call(callee, _) = part.kind {
                    called.push(callee);
                }
            });
        }
        for id in program.reachable_from(&called) {
            program[id].body.walk(&mut |x| guards.extend(is_condition(x).then_some(x)));
        }
        guards
    }
}

/// Whether it is yes or no in its own right, unlike an `and` or an `or`.
pub fn is_condition(expr: &Expr) -> bool {
    expr.ty == Type::Bool
        && matches!(
            expr.kind,
            ExprKind::Local(_) | ExprKind::Op(..) | ExprKind::PatternOp(..) | ExprKind::Call(..)
        )
}

/// The outermost rows, arms and modifier lines.
fn collect_rows<'a>(expr: &'a Expr, rows: &mut Vec<&'a Expr>) {
    match expr.kind {
        ExprKind::Tagged(..) => rows.push(expr),
        _ => with_stack(|| expr.for_each_child(&mut |child| collect_rows(child, rows))),
    }
}

/// Each named function of the variant, with the likest of the baseline's that have its name.
fn pair_by_name(
    programs: PerSide<&Program>,
    entries: PerSide<FunctionId>,
) -> Vec<(FunctionId, FunctionId)> {
    use FunctionKind::{Ladder, Modifiers, Rule, Table};
    let [old, new] = [0, 1].map(|side| {
        let all = programs[side].reachable_from(&[entries[side]]).into_iter();
        let all = all.map(|id| (id, &programs[side][id]));
        all.filter(|(_, x)| matches!(x.kind, Rule | Modifiers | Ladder | Table)).collect::<Vec<_>>()
    });
    let likeness = |a: &Function, b: &Function| {
        (a.span == b.span, is_same_expr(&a.body, &b.body, &mut Vec::new()), a.kind == b.kind)
    };
    let pairs = new.iter().filter_map(|(id, function)| {
        let namesakes = old.iter().filter(|(_, other)| other.name == function.name);
        Some((namesakes.max_by_key(|(_, other)| likeness(other, function))?.0, *id))
    });
    pairs.collect()
}
