//! Finds the pools in a game's situations of which only the size and the highest few dice are read.
//!
//! Those are a sufficient statistic: a player who sees the other dice learns nothing from them, so
//! situations that differ only there are one.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::{Parameter, Role};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep, Routine};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Repr, Var, Variables};
use crate::program::Op;

/// `is_inner` marks the cuts other than the last.
pub fn mark_roles(
    routines: &[Routine],
    is_inner: &[bool],
    variables: &Variables,
    roles: &mut [Vec<Role>],
) {
    let mut pools = FxHashMap::default();
    for (cut, routine) in routines.iter().enumerate().filter(|(cut, _)| is_inner[*cut]) {
        for (position, &var) in routine.parameters.iter().enumerate() {
            pools.extend(reads(routine, var, variables).map(|reads| ((cut, position), reads)));
        }
    }
    // The greatest fixed point: a pool needs as many dice as any that it is passed to.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (parameter, (before, passed_to)) in pools.clone() {
            let mut needs = passed_to.iter().map(|next| Some(pools.get(next)?.0));
            let needed = needs.try_fold(before, |most, need| Some(most.max(need?)));
            has_changed |= needed != Some(before);
            match needed {
                Some(needed) => pools.insert(parameter, (needed, passed_to)),
                None => pools.remove(&parameter),
            };
        }
    }
    for ((cut, position), (needed, _)) in pools.into_iter().filter(|(_, reads)| reads.0 > 0) {
        roles[cut][position] = Role::TopDice(needed);
    }
}

/// Makes each new pool that is passed to such a parameter the one that stands for all its kind.
pub fn raise_arguments(routine: &mut Routine, roles: &[Vec<Role>], variables: &mut Variables) {
    fn raise(block: &mut IrBlock, given: &[Var], roles: &[Vec<Role>], variables: &mut Variables) {
        let Some(mut last) = block.steps.pop() else { return };
        last.update_blocks(|inner| raise(inner, given, roles, variables));
        let callee = if let IrOp::Call(callee) = last.op { &roles[callee][..] } else { &[] };
        for (pool, role) in last.arguments.iter_mut().zip(callee).filter(|x| !given.contains(x.0)) {
            if let Role::TopDice(count) = *role {
                let (op, raised) =
                    (IrOp::Value(ValueOp::RaiseLowDice(count)), variables.fresh_like(*pool));
                block.steps.push(IrStep::pure(
                    op,
                    vec![replace(pool, raised)],
                    vec![raised],
                    last.span,
                ));
            }
        }
        last.reanalyse();
        block.steps.push(last);
    }
    // A decision's cut runs before its choices are known, so it can compute nothing from them.
    if !routine.body.steps.iter().any(|step| matches!(step.op, IrOp::Offer)) {
        raise(&mut routine.body, &routine.parameters, roles, variables);
    }
}

/// How many dice of a parameter its cut reads, and where it is passed on, if it has no other use.
fn reads(routine: &Routine, pool: Var, variables: &Variables) -> Option<(usize, Vec<Parameter>)> {
    let (mut needed, mut passed_to) = ((pool.repr == Repr::Interned).then_some(0), Vec::new());
    routine.body.walk(&mut |step| {
        let count = match (&step.op, &step.arguments[..]) {
            _ if !step.free_vars.contains(&pool) => Some(0),
            (IrOp::If(sides), _) if sides.iter().all(|x| !x.results.contains(&pool)) => Some(0),
            (IrOp::Value(ValueOp::Op(Op::Len)), _) => Some(0),
            (IrOp::Value(ValueOp::Op(Op::KeepHighest)), [_, count]) => {
                Some(variables.bounds(*count).high)
            }
            (IrOp::Value(ValueOp::Op(Op::Beats)), &[x, y]) => {
                most_dice(routine, if x == pool { y } else { x }, variables)
            }
            (&IrOp::Call(callee), arguments) => {
                passed_to.extend(
                    (0..arguments.len()).filter(|x| arguments[*x] == pool).map(|x| (callee, x)),
                );
                Some(0)
            }
            _ => None,
        };
        needed = needed.zip(count.and_then(|x| u8::try_from(x).ok())).map(|(x, y)| y.max(x));
    });
    Some((needed?.into(), passed_to))
}

/// The most dice in a pool that the cut itself rolls.
fn most_dice(routine: &Routine, pool: Var, variables: &Variables) -> Option<i64> {
    let mut most = None;
    routine.body.walk(&mut |step: &IrStep| {
        if let IrOp::Pool(spec) = &step.op
            && step.outputs == [pool]
            && !spec.can_grow()
        {
            let each = spec.groups.iter().map(|group| variables.bounds(group.count).high);
            most = each.reduce(i64::saturating_add);
        }
    });
    most
}
