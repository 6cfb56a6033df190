//! Deals a pool that is read against its own statistics, as in `p.keep(== p.highest())`.
//!
//! Each phase draws the statistics whose operands are known, conditional on the values of those
//! drawn before: it is their joint distribution, restricted to those values.

use rustc_hash::FxHashMap;

use super::LazyPool;
use super::emitter::{Emitter, comparing, count_of};
use super::reads::{Read, Reads};
use crate::odds::plan::ir::IrBlock;
use crate::odds::plan::{Aggregate, PoolView, Primitive, Repr, Statistic, Var, Variables};
use crate::program::ComparisonOperator::{Equal, Greater, Less};

/// Each phase repeats the work of those before it, for every one of their results.
const MAX_PHASES: usize = 3;

pub fn deal_in_phases(
    block: &mut IrBlock,
    whole: Var,
    pool: &LazyPool,
    variables: &mut Variables,
) -> Option<()> {
    let reads = Reads::trace(block, whole)?;
    let phases = split_into_phases(block, &reads.reads)?;
    let mut emitter = Emitter::new(pool, variables);
    let mut known = Vec::new();
    let mut insertions = Vec::new();
    for phase in phases {
        emit_phase(&mut emitter, &phase, &mut known);
        insertions.push((phase[0].position, emitter.take_steps()));
    }
    reads.replace(block, insertions);
    Some(())
}

/// Each phase starts at a read, and ends before the first whose operands are not yet defined there.
fn split_into_phases<'a>(block: &IrBlock, reads: &'a [Read]) -> Option<Vec<Vec<&'a Read>>> {
    let mut definitions = FxHashMap::default();
    for (position, step) in block.steps.iter().enumerate() {
        definitions.extend(step.outputs.iter().map(|out| (*out, position)));
    }
    let outer = block.free_vars();
    let is_ready = |read: &Read, start: usize| {
        read.statistic.operands().iter().all(|var| match definitions.get(var) {
            Some(position) => *position < start,
            None => var.is_constant || outer.contains(var),
        })
    };
    let mut phases: Vec<Vec<&Read>> = Vec::new();
    for read in reads {
        match phases.last_mut() {
            Some(phase) if is_ready(read, phase[0].position) => phase.push(read),
            _ if is_ready(read, read.position) => phases.push(vec![read]),
            _ => return None,
        }
    }
    (phases.len() <= MAX_PHASES).then_some(phases)
}

/// `known` holds each distinct statistic that has been drawn, with its value.
fn emit_phase(emitter: &mut Emitter, phase: &[&Read], known: &mut Vec<(Statistic<Var>, Var)>) {
    let mut wanted = Vec::new();
    for Read { statistic, .. } in phase {
        if !wanted.contains(statistic) && known.iter().all(|(drawn, _)| drawn != statistic) {
            wanted.push(statistic.clone());
        }
    }
    let values = match known.is_empty() {
        true => emitter.draw(&emitter.pool.groups, None, wanted.clone()),
        false => emitter.conditioned(|emitter| draw_given(emitter, &wanted, known)),
    };
    known.extend(wanted.into_iter().zip(values));
    for read in phase {
        for (_, value) in known.iter().filter(|(drawn, _)| *drawn == read.statistic) {
            emitter.define(read.out, *value);
        }
    }
}

/// Draws `wanted` together with a test of whether the pool agrees with what is known of it.
///
/// A known best or worst die rules out the faces beyond it, and needs only that some die shows it.
/// That leaves a count, which is much cheaper than a rank.
fn draw_given(
    emitter: &mut Emitter,
    wanted: &[Statistic<Var>],
    known: &[(Statistic<Var>, Var)],
) -> (Var, Vec<Var>) {
    let (mut statistics, mut excluded, mut extreme) = (wanted.to_vec(), None, None);
    for (position, (statistic, value)) in known.iter().enumerate() {
        match as_extreme(emitter, statistic).filter(|_| extreme.is_none()) {
            Some((filters, from_top)) => {
                let beyond = faces_beyond(emitter, *value, from_top);
                excluded = Some([filters, &[beyond]].concat());
                extreme = Some(position);
                statistics.push(count_of(&[filters, &[comparing(Equal, *value)]].concat()));
            }
            None => statistics.push(statistic.clone()),
        }
    }
    let mut values = emitter.draw(&emitter.pool.groups, excluded.as_deref(), statistics);
    let mut agrees = emitter.variables.boolean(true);
    for (position, drawn) in values.split_off(wanted.len()).into_iter().enumerate() {
        let value = known[position].1;
        let holds = if extreme == Some(position) {
            let is_shown = emitter.compare_to(Greater, drawn, 0);
            let is_none = emitter.compare_to(Equal, value, 0);
            emitter.primitive(Primitive::Max, is_shown, is_none)
        } else {
            emitter.primitive(Primitive::Compare(Equal), drawn, value)
        };
        agrees = emitter.primitive(Primitive::Min, agrees, holds);
    }
    (agrees, values)
}

/// The filters and the end, if this is the best or worst of the dice that pass some filters. The
/// faces must be positive, so that 0 can only mean that none passed.
fn as_extreme<'a>(
    emitter: &Emitter,
    statistic: &'a Statistic<Var>,
) -> Option<(&'a [PoolView<Var>], bool)> {
    let (last, filters) = statistic.views.split_last()?;
    let PoolView::Rank { count, from_top, keeps: true } = last else { return None };
    let is_extreme = statistic.aggregate == Aggregate::Sum
        && emitter.variables.constant_bits(*count) == Some(1)
        && filters.iter().all(|view| matches!(view, PoolView::Filter { .. }))
        && emitter.pool.repr == Repr::Int
        && emitter.pool.face_bounds(emitter.variables).low > 0;
    is_extreme.then_some((filters, *from_top))
}

/// Every face is beyond an extreme of 0.
fn faces_beyond(emitter: &mut Emitter, extreme: Var, from_top: bool) -> PoolView<Var> {
    if from_top {
        return comparing(Greater, extreme);
    }
    let is_none = emitter.compare_to(Equal, extreme, 0);
    let ceiling = emitter.with_constant(Primitive::Multiply, is_none, i64::MAX);
    comparing(Less, emitter.primitive(Primitive::Max, extreme, ceiling))
}
