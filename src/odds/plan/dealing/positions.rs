//! Deals an ordered hand that is read only at constant positions, one card for each.
//!
//! The cards of a hand are exchangeable: any k of its positions have the distribution of the first
//! k. So the cards that are never read need not be drawn.

use crate::odds::plan::ir::{IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{
    Aggregate, DiceGroup, FaceSource, PoolSpec, Primitive, Repr, Statistic, Var, Variables,
};
use crate::program::{Bounds, ComparisonOperator, Op};

/// The deck, the count and the cards' representation, if the step draws a hand in order.
pub fn as_ordered_draw(step: &IrStep) -> Option<(Var, Var, Repr)> {
    let IrOp::Pool(spec) = &step.op else { return None };
    let DiceGroup { count, face_source: FaceSource::Deck(deck) } = spec.only_group()? else {
        return None;
    };
    spec.yields_as_drawn().then_some((*deck, *count, spec.face_repr))
}

/// Replaces the draw that is step `at` of the block. `None` if it is left as it was.
pub fn deal_by_position(block: &mut IrBlock, at: usize, variables: &mut Variables) -> Option<()> {
    let draw = block.steps[at].clone();
    let ((mut deck, count, face_repr), span) = (as_ordered_draw(&draw)?, draw.span);
    let hand = draw.outputs[0];
    let positions = positions_read(block, hand, variables)?;
    let held = 1..=variables.bounds(count).low;
    positions.iter().all(|position| held.contains(position)).then_some(())?;

    let mut steps = Vec::from_iter(check_size(&draw, deck, count, variables).into_iter().flatten());
    let mut cards: Vec<(i64, Var)> = Vec::new();
    for position in positions {
        if let Some(&(_, previous)) = cards.last() {
            let [gone, rest] = [(); 2].map(|()| variables.fresh_like(deck));
            steps.push(IrStep::pure(Op::MakeList.into(), vec![previous], vec![gone], span));
            steps.push(IrStep::pure(Op::Without.into(), vec![deck, gone], vec![rest], span));
            deck = rest;
        }
        let group = DiceGroup { count: variables.int(1), face_source: FaceSource::Deck(deck) };
        let statistics = vec![Statistic::unfiltered(Aggregate::Card)];
        let one = PoolSpec { groups: vec![group], face_repr, statistics };
        let card = variables.fresh(face_repr, Bounds::ANY);
        steps.push(draw.with_op(IrOp::Pool(Box::new(one)), Vec::new(), vec![card]));
        cards.push((position, card));
    }
    replace_reads(block, hand, &cards, variables);
    block.steps.splice(at..=at, steps);
    Some(())
}

/// Steps that make the whole draw only if the deck is too small, so that it fails as it did.
fn check_size(
    draw: &IrStep,
    deck: Var,
    count: Var,
    variables: &mut Variables,
) -> Option<[IrStep; 3]> {
    draw.effects.may_abort.then(|| {
        let [size, is_short] = [Repr::Int, Repr::Bool].map(|x| variables.fresh(x, Bounds::ANY));
        let less = IrOp::Primitive(Primitive::Compare(ComparisonOperator::Less));
        let fails = IrBlock { steps: vec![draw.clone()], results: Vec::new() };
        let branch = IrOp::If(Box::new([fails, IrBlock::default()]));
        [
            IrStep::pure(Op::Len.into(), vec![deck], vec![size], draw.span),
            IrStep::pure(less, vec![size, count], vec![is_short], draw.span),
            IrStep::pure(branch, vec![is_short], Vec::new(), draw.span),
        ]
    })
}

/// The distinct positions in the order first read, unless the hand has no use or any other.
fn positions_read(block: &IrBlock, hand: Var, variables: &Variables) -> Option<Vec<i64>> {
    let (mut positions, mut is_needed) = (Vec::new(), block.results.contains(&hand));
    block.walk(&mut |step| match position_read(step, hand, variables) {
        Some(position) if positions.contains(&position) => {}
        Some(position) => positions.push(position),
        None if step.free_vars.contains(&hand) => {
            is_needed |= step.operands().any(|var| var == hand)
                || step.op.blocks().iter().any(|inner| inner.results.contains(&hand));
        }
        None => {}
    });
    (!is_needed && !positions.is_empty()).then_some(positions)
}

fn position_read(step: &IrStep, hand: Var, variables: &Variables) -> Option<i64> {
    match &step.op {
        _ if step.arguments.first() != Some(&hand) => None,
        IrOp::Value(ValueOp::Op(Op::Index)) => variables.constant_bits(step.arguments[1]),
        IrOp::Value(ValueOp::Op(Op::First)) => Some(1),
        _ => None,
    }
}

fn replace_reads(block: &mut IrBlock, hand: Var, cards: &[(i64, Var)], variables: &Variables) {
    for step in block.steps.iter_mut().filter(|step| step.free_vars.contains(&hand)) {
        let position = position_read(step, hand, variables);
        match cards.iter().find(|(at, _)| Some(*at) == position) {
            Some(&(_, card)) => {
                let copy = IrOp::Value(ValueOp::Identity);
                *step = IrStep::pure(copy, vec![card], step.outputs.clone(), step.span);
            }
            None => step.update_blocks(|inner| replace_reads(inner, hand, cards, variables)),
        }
    }
}
