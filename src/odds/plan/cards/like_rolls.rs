//! Recognises a comprehension whose items are independent and identically distributed.

use super::order::{Mentions, mentions};
use crate::odds::plan::Repr;
use crate::program::{Expr, ExprKind, Iterable, LocalId, Program};

/// The parts of `[item for local in iterable]`.
pub fn as_simple_comprehension(list: &Expr) -> Option<(&Expr, LocalId, &Iterable)> {
    let ExprKind::Collect(body) = &list.kind else { return None };
    let ExprKind::For { local, iterable, body } = &body.kind else { return None };
    let ExprKind::Yield(item) = &body.kind else { return None };
    Some((item, *local, iterable))
}

/// Whether `list`, once sorted, is the pool `n of item`. `outer` counts its function's mentions.
pub fn has_like_rolls(list: &Expr, outer: &Mentions, program: &Program) -> bool {
    let Some((item, counter, _)) = as_simple_comprehension(list) else { return false };
    let (inner, repr) = (mentions(item), Repr::of(&item.ty));
    let (mut is_closed, mut rolls, mut callees) =
        (!inner.contains_key(&counter), false, Vec::new());
    item.walk(&mut |part| match part.kind {
        ExprKind::Assign { local, .. } | ExprKind::For { local, .. } => {
            is_closed &= inner[&local] == outer[&local];
        }
        ExprKind::Return(_) | ExprKind::Discard => is_closed = false,
        ExprKind::Call(callee, _) => callees.push(callee),
        _ => rolls |= part.throws(),
    });
    let has_faces = repr != Repr::Interned && repr == Repr::of(list.ty.item());
    is_closed && has_faces && (rolls || program.rolls_dice(&callees))
}
