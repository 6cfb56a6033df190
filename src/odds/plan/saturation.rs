//! Saturation analysis: bounds an explosion once a `min` hides the effect of further throws.
//!
//! `min(d6!, 20)` then has finite support, and so has exact fractions.

use super::ir::{IrBlock, IrOp};
use super::{Aggregate, FaceSource, PoolSpec, Primitive, Statistic, Var, Variables};
use crate::odds::die::ResolvedDie;
use crate::program::{Explosion, Value};
use crate::source::with_stack;

/// Beyond this, truncating the tail is much cheaper than following it to saturation.
const MAX_THROWS: i64 = 200;

pub fn limit_explosions(block: &mut IrBlock, variables: &mut Variables) {
    for position in 0..block.steps.len() {
        block.steps[position].update_blocks(|inner| limit_explosions(inner, variables));
        if let Some(throws) = throws_to_saturate(block, position, variables)
            && let IrOp::Pool(pool) = &mut block.steps[position].op
            && let FaceSource::Dice(dice) = &mut pool.face_source
            && let Some((_, rethrow)) = &mut dice.explosion
        {
            rethrow.limit = Some(variables.int(throws));
        }
    }
}

/// The number of extra throws after which one die alone saturates every statistic.
fn throws_to_saturate(block: &IrBlock, position: usize, variables: &Variables) -> Option<i64> {
    let step = &block.steps[position];
    let IrOp::Pool(pool) = &step.op else { return None };
    let increments = min_increments(pool, variables)?;
    let mut throws = 0;
    for (out, increment) in step.outputs.iter().zip(increments) {
        throws = throws.max(saturation_point(*out, block, position, variables)? / increment);
    }
    (throws <= MAX_THROWS).then_some(throws)
}

/// For each statistic, the least that an exploding throw adds. `None` unless the explosion is
/// unbounded, every exploding throw adds something, and no throw subtracts.
fn min_increments(pool: &PoolSpec<IrBlock>, variables: &Variables) -> Option<Vec<i64>> {
    let FaceSource::Dice(dice) = &pool.face_source else { return None };
    dice.explosion.as_ref().filter(|(_, rethrow)| rethrow.limit.is_none())?;
    // The first operand is the number of dice, which may vary.
    pool.operands()[1..].iter().all(|var| var.is_constant).then_some(())?;
    let known = |var: &Var| variables.constant_value(*var).unwrap_or(Value::Nothing);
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

/// A value from which up all values of `var` look alike to the block after its defining `step`.
fn saturation_point(var: Var, block: &IrBlock, step: usize, variables: &Variables) -> Option<i64> {
    if block.results.contains(&var) {
        return None;
    }
    let later = block.steps.iter().enumerate().skip(step + 1);
    let mut readers = later.filter(|(_, step)| step.free_vars.contains(&var));
    // Following only single uses keeps a long chain of sums from branching.
    let (position, reader) = readers.next().filter(|_| readers.next().is_none())?;
    let result = || with_stack(|| saturation_point(reader.outputs[0], block, position, variables));
    let IrOp::Primitive(primitive) = reader.op else { return None };
    let other = variables.bounds(*reader.arguments.iter().find(|operand| **operand != var)?);
    match primitive {
        Primitive::Min => result().into_iter().chain([other.high]).min(),
        Primitive::Max => result(),
        Primitive::Add => result()?.checked_sub(other.low),
        Primitive::Subtract if reader.arguments[0] == var => result()?.checked_add(other.high),
        _ => None,
    }
}
