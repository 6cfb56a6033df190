//! Saturation analysis: bounds an explosion once a `min` hides the effect of further throws.
//!
//! `min(d6!, 20)` then has finite support, and so has exact fractions.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::ir::{IrBlock, IrOp, IrStep};
use super::{Aggregate, FaceSource, PoolSpec, Primitive, Statistic, Var, Variables};
use crate::odds::die::ResolvedDie;
use crate::program::{Explosion, Value};

/// Beyond this, truncating the tail is much cheaper than following it to saturation.
const MAX_THROWS: i64 = 200;

pub fn limit_explosions(block: &mut IrBlock, variables: &mut Variables) {
    let points = OnceCell::new();
    for position in 0..block.steps.len() {
        block.steps[position].update_blocks(|inner| limit_explosions(inner, variables));
        let point =
            |var| points.get_or_init(|| saturation_points(block, variables)).get(&var).copied();
        if let Some(throws) = throws_to_saturate(&block.steps[position], point, variables)
            && let IrOp::Pool(pool) = &mut block.steps[position].op
            && let FaceSource::Dice(dice) = &mut pool.groups[0].face_source
            && let Some((_, rethrow)) = &mut dice.explosion
        {
            rethrow.limit = Some(variables.int(throws));
        }
    }
}

/// The number of extra throws after which one die alone saturates every statistic.
fn throws_to_saturate(
    step: &IrStep,
    saturation_point: impl Fn(Var) -> Option<i64>,
    variables: &Variables,
) -> Option<i64> {
    let IrOp::Pool(pool) = &step.op else { return None };
    let increments = min_increments(pool, variables)?;
    let mut throws = 0;
    for (out, increment) in step.outputs.iter().zip(increments) {
        throws = throws.max(saturation_point(*out)? / increment);
    }
    (throws <= MAX_THROWS).then_some(throws)
}

/// For each statistic, the least that an exploding throw adds. `None` unless the explosion is
/// unbounded, every exploding throw adds something, and no throw subtracts.
fn min_increments(pool: &PoolSpec<IrBlock>, variables: &Variables) -> Option<Vec<i64>> {
    let FaceSource::Dice(dice) = &pool.only_group()?.face_source else { return None };
    dice.has_unlimited_explosion().then_some(())?;
    // The first operand is the number of dice, which may vary.
    pool.operands()[1..].iter().all(|var| var.is_constant).then_some(())?;
    let known = |var: &Var| variables.constant_or_nothing(*var);
    let die = ResolvedDie::new(&dice.map(known)).ok()?;
    let (explosion, rule) = die.explosion.as_ref()?;
    let min_increment = |statistic: &Statistic<Value>| {
        let is_additive = match explosion {
            Explosion::Extra => statistic.is_additive(),
            Explosion::Add => *statistic == Statistic::unfiltered(Aggregate::Sum),
        };
        let is_monotone = is_additive && die.faces().all(|x| statistic.contribution(&x) >= 0);
        let exploding = die.faces().filter(|face| is_monotone && rule.pattern.matches(face));
        exploding.map(|face| statistic.contribution(&face)).min().filter(|increment| *increment > 0)
    };
    pool.statistics.iter().map(|statistic| min_increment(&statistic.map(known))).collect()
}

/// For each variable that has one, a value from which up all its values look alike to the block.
fn saturation_points(block: &IrBlock, variables: &Variables) -> FxHashMap<Var, i64> {
    let (readers, mut points) = (block.reader_counts(), FxHashMap::default());
    for reader in block.steps.iter().rev() {
        for var in reader.free_vars.iter().filter(|var| readers[*var] == 1) {
            let result = reader.outputs.first().and_then(|out| points.get(out)).copied();
            points.extend(operand_point(*var, reader, result, variables).map(|x| (*var, x)));
        }
    }
    points
}

/// The saturation point of `var`, from that of its only reader's `result`.
fn operand_point(
    var: Var,
    reader: &IrStep,
    result: Option<i64>,
    variables: &Variables,
) -> Option<i64> {
    let IrOp::Primitive(primitive) = reader.op else { return None };
    let other = variables.bounds(*reader.arguments.iter().find(|operand| **operand != var)?);
    match primitive {
        Primitive::Min => result.into_iter().chain([other.high]).min(),
        Primitive::Max => result,
        Primitive::Add => result?.checked_sub(other.low),
        Primitive::Subtract if reader.arguments[0] == var => result?.checked_add(other.high),
        _ => None,
    }
}
