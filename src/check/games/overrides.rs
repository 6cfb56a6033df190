//! An `override` with a goal of its own plays its base for that goal.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{calls_in, played_by};
use crate::check::definitions::Definitions;
use crate::program::{Expr, ExprKind, Function, FunctionId};
use crate::source::with_stack;

/// Points each call that such an override leads to, of a game that it replaces, at a copy with no
/// goal. From anywhere else, such as a test, `base.NAME` stays a game.
pub fn replace_goals(defs: &mut Definitions) {
    let is_game = |(id, _): &(FunctionId, _)| defs.program[*id].goal.is_some();
    let games: Vec<_> = defs.checked_functions().into_iter().filter(is_game).collect();
    let (symbols, by_def) =
        (defs.symbols, FxHashMap::from_iter(games.iter().map(|&(id, def)| (def, id))));
    for (game, def) in games {
        let versions = std::iter::successors(symbols[def].previous, |&def| symbols[def].previous);
        // Newest first, since a copy may call an older version.
        for &base in versions.filter_map(|def| by_def.get(&def)) {
            let mut callers = played_by(&defs.program, game);
            callers
                .retain(|&id| calls_in(&defs.program[id].body).iter().any(|call| call.0 == base));
            if callers.is_empty() {
                continue;
            }
            let copy =
                defs.add_variant(base, Function { goal: None, ..defs.program[base].clone() });
            for caller in callers {
                redirect(
                    &mut Arc::make_mut(&mut defs.program.functions[caller.0]).body,
                    base,
                    copy,
                );
            }
        }
    }
}

fn redirect(expr: &mut Expr, from: FunctionId, to: FunctionId) {
    if let ExprKind::Call(callee, _) = &mut expr.kind
        && *callee == from
    {
        *callee = to;
    }
    with_stack(|| expr.for_each_child_mut(&mut |child| redirect(child, from, to)));
}
