//! Decides whether the iterations of a `for` commute, apart from the order of what they yield.

use rustc_hash::FxHashMap;

use crate::program::{Expr, ExprKind, FunctionId, LocalId, Op, Program};
use crate::source::{stack, with_stack};

/// How often each local is read or assigned.
pub type Mentions = FxHashMap<LocalId, usize>;

pub fn mentions(expr: &Expr) -> Mentions {
    let mut counts = Mentions::default();
    expr.walk(&mut |part| {
        if let ExprKind::Local(local)
        | ExprKind::Assign { local, .. }
        | ExprKind::For { local, .. } = part.kind
        {
            *counts.entry(local).or_default() += 1;
        }
    });
    counts
}

/// Whether the loop runs to its end, and changes an outer local only by adding to it, or by taking
/// a least or a greatest. `outer` counts the mentions in its function, and a parameter as one.
pub fn commutes(for_loop: &Expr, outer: &Mentions, endings: &mut Endings) -> bool {
    let (inner, mut commutes) = (mentions(for_loop), true);
    let mut updates = FxHashMap::<LocalId, (Option<&Op>, usize)>::default();
    for_loop.walk(&mut |part| match &part.kind {
        ExprKind::Assign { local, .. } | ExprKind::For { local, .. }
            if inner[local] == outer[local] => {}
        ExprKind::Assign { local, path, value } if path.is_empty() => {
            let fold = fold_of(*local, value);
            let (first, count) = updates.entry(*local).or_insert((fold, 0));
            commutes &= fold.is_some() && fold == *first;
            *count += 1;
        }
        ExprKind::Call(callee, _) => commutes &= endings.always_ends(*callee),
        ExprKind::Assign { .. }
        | ExprKind::For { .. }
        | ExprKind::Return(_)
        | ExprKind::Discard
        | ExprKind::While { .. }
        | ExprKind::Repeat { .. } => commutes = false,
        _ => {}
    });
    commutes && updates.iter().all(|(local, (_, count))| inner[local] == 2 * count)
}

/// The commutative operation by which `value` combines the local with something else.
fn fold_of(local: LocalId, value: &Expr) -> Option<&'static Op> {
    let ExprKind::Op(op, operands) = &value.kind else { return None };
    let position = operands.iter().position(|x| matches!(x.kind, ExprKind::Local(x) if x == local));
    match (op, position?) {
        (Op::Add, _) | (Op::Subtract, 0) => Some(&Op::Add),
        (Op::Min, _) => Some(&Op::Min),
        (Op::Max, _) => Some(&Op::Max),
        _ => None,
    }
}

/// Memoises which functions have neither an unbounded loop nor recursion, at any depth.
pub struct Endings<'a> {
    pub program: &'a Program,
    pub known: FxHashMap<FunctionId, bool>,
}

impl Endings<'_> {
    fn always_ends(&mut self, id: FunctionId) -> bool {
        if let Some(&ends) = self.known.get(&id) {
            return ends;
        }
        self.known.insert(id, false);
        if stack::overflows(1, self.program[id].span) {
            return false;
        }
        let (program, mut ends) = (self.program, true);
        program[id].body.walk(&mut |expr| match expr.kind {
            ExprKind::While { .. } | ExprKind::Repeat { .. } => ends = false,
            ExprKind::Call(callee, _) => ends &= with_stack(|| self.always_ends(callee)),
            _ => {}
        });
        self.known.insert(id, ends);
        ends
    }
}
