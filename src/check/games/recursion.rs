//! Recursion among rules with decisions: a game never calls itself, and a rule with a decision that
//! is left to play does so only in tail position. The engine compiles such a call to a jump.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{call_cycles, calls_in, decisions_in, played_by};
use crate::check::ir_builders::implicit;
use crate::check::messages::{error, quote};
use crate::check::types::is_subtype;
use crate::program::{Expr, ExprId, ExprKind, FunctionId, Op, Origin, Program, Type};
use crate::source::{Diagnostic, Sources, Span, with_stack};

pub fn check_recursion(
    program: &mut Program,
    games: &[FunctionId],
    sources: &Sources,
) -> Vec<Diagnostic> {
    // Only a game can make a decision that has no habit, so that is faulted before any calls it.
    let mut is_played = program.functions_reaching(&|_, decision| decision.habit.is_none());
    let (mut players, mut found) = (Vec::new(), Vec::new());
    for (game, goal) in games.iter().filter_map(|&id| Some((id, program[id].goal.as_ref()?))) {
        let deciding = program.deciding_functions(&goal.player.ty);
        played_by(program, game).iter().for_each(|id| is_played[id.0] |= deciding[id.0]);
        players.push(goal.player.ty.clone());
    }
    for members in call_cycles(program) {
        let cycle = FxHashSet::from_iter(members.iter().copied());
        if let Some(&game) = members.iter().find(|&&id| program[id].goal.is_some()) {
            let mut calls = members.iter().flat_map(|&id| calls_in(&program[id].body));
            let call = calls.find(|(callee, _)| *callee == game);
            found.extend(call.map(|(_, call)| game_calls_itself(program, game, call.span)));
        } else if members.iter().any(|id| is_played[id.0])
            && program[members[0]].callees().iter().any(|x| cycle.contains(x))
        {
            for id in &members {
                sink_bounds_checks(&mut Arc::make_mut(&mut program.functions[id.0]).body, true);
            }
            found.extend(
                members
                    .iter()
                    .find_map(|&id| check_tail_calls(program, id, &cycle, &players, sources)),
            );
        }
    }
    found
}

fn game_calls_itself(program: &Program, game: FunctionId, call: Span) -> Diagnostic {
    let (name, goal) = (&program[game].name, &program[game].goal);
    let message = format!("the game `{name}` calls itself");
    error("game-calls-itself", message, call, "this would start a new game inside it")
        .label(goal.as_ref().map_or(call, |goal| goal.span), "this line makes it a game")
        .help(format!(
            "Move the play into a second rule with no `wants`, and have `{name}` call that. \
             The second rule may call itself as its last step."
        ))
}

fn check_tail_calls(
    program: &Program,
    id: FunctionId,
    cycle: &FxHashSet<FunctionId>,
    players: &[Type],
    sources: &Sources,
) -> Option<Diagnostic> {
    let (body, mut tails) = (&program[id].body, FxHashSet::default());
    add_tails(body, &mut tails);
    body.walk(&mut |expr| {
        if let ExprKind::Return(value) = &expr.kind {
            add_tails(value, &mut tails);
        }
    });
    let is_stray =
        |(callee, call): &(_, &Expr)| cycle.contains(callee) && !tails.contains(&ExprId::of(call));
    let (callee, call) = calls_in(body).into_iter().find(is_stray)?;
    let decisions = played_by(program, id).into_iter().flat_map(|x| decisions_in(&program[x]));
    let decision =
        decisions.min_by_key(|x| x.habit.is_some() && !players.contains(&x.player.ty))?;

    let is_converted = body.contains(|expr| {
        let is_wrapper =
            matches!(expr.origin, Origin::Implicit | Origin::ItemCoercion | Origin::Temporaries);
        is_wrapper && expr.span == call.span && tails.contains(&ExprId::of(expr))
    });
    let (name, other) = (&program[id].name, &program[callee].name);
    let help = match is_converted {
        true => format!(
            "Give `{name}` and `{other}` the same result, by writing the same `-> …` on both."
        ),
        false => format!(
            "Leave nothing around the call, as in `return {}`, and pass any running total in \
             as an input. Or use a `while` loop.",
            quote(sources, call.span)
        ),
    };
    let message =
        format!("`{name}` has a decision, so it can come round again only as its last step");
    Some(
        error("not-last-step", message, call.span, "there is more to do after this")
            .label(decision.span, format!("\"{}\" is chosen here", decision.label))
            .help(help),
    )
}

/// A result's bounds are checked around the whole of an `if`. This moves the check into the
/// branches that need it, which a call that has the same result type does not.
fn sink_bounds_checks(expr: &mut Expr, is_result: bool) {
    if is_result
        && let ExprKind::Op(check @ Op::CheckBounds(..), operand) = &mut expr.kind
        && expr.ty != Type::Never
    {
        let (check, ty, value) = (check.clone(), expr.ty.clone(), operand.remove(0));
        *expr = value;
        check_tails(expr, &check, &ty);
    }
    let is_return = matches!(expr.kind, ExprKind::Return(_));
    with_stack(|| expr.for_each_child_mut(&mut |child| sink_bounds_checks(child, is_return)));
}

fn check_tails(expr: &mut Expr, check: &Op, ty: &Type) {
    if is_subtype(&expr.ty, ty) {
        return;
    }
    let tails: Vec<&mut Expr> = match &mut expr.kind {
        ExprKind::Block(statements) => statements.last_mut().into_iter().collect(),
        ExprKind::If { branches, otherwise } => {
            branches.iter_mut().map(|(_, body)| body).chain([&mut **otherwise]).collect()
        }
        ExprKind::Tagged(_, inner) => vec![inner],
        _ => return *expr = implicit(check.clone(), expr.clone(), ty.clone()),
    };
    tails.into_iter().for_each(|tail| with_stack(|| check_tails(tail, check, ty)));
    expr.ty = ty.clone();
}

/// Adds the expressions whose value is that of `expr`, unchanged.
fn add_tails(expr: &Expr, tails: &mut FxHashSet<ExprId>) {
    with_stack(|| match &expr.kind {
        ExprKind::Block(statements) => {
            statements.last().into_iter().for_each(|x| add_tails(x, tails))
        }
        ExprKind::If { branches, otherwise } => {
            branches.iter().for_each(|(_, body)| add_tails(body, tails));
            add_tails(otherwise, tails);
        }
        ExprKind::Tagged(_, inner) => add_tails(inner, tails),
        _ => _ = tails.insert(ExprId::of(expr)),
    })
}
