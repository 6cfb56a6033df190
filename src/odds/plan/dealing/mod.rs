//! Lazy dealing: draws part of a pool when it is first read, conditional on what is known so far.
//!
//! The pool becomes a chain of ordinary steps, so a count that has been used is dead, and states
//! merge. Between the steps, the undealt dice are described by their number and by the faces that
//! they cannot show. There are five forms:
//!
//! - [`classes`]: many statistics with constant operands, as from an unrolled loop over faces.
//! - [`loops`]: a loop that goes through the faces, or through the sorted dice.
//! - [`phases`]: statistics whose operands depend on other statistics of the same pool.
//! - [`positions`]: an ordered hand that is read at constant positions.
//! - [`ranks`]: sorted dice that are read at constant positions, as when two pools are paired off.
//!
//! They find their [`reads`], follow a loop's counters by [`induction`], and build their steps with
//! an [`emitter`]. Sorted dice are taken through a [`cursor`]. [`merging`] joins pools beforehand.
//!
//! Invariant: a group's first draw is unconditional, and so accounts for any truncated tail. A pool
//! that passes a decision is an argument of the next cut, and so is never dealt.

mod classes;
mod cursor;
mod emitter;
mod induction;
mod loops;
mod merging;
mod phases;
mod positions;
mod ranks;
mod reads;

pub use ranks::deal_by_rank;

use super::ir::{IrBlock, IrOp, IrStep};
use super::operation::ValueOp;
use super::{DiceGroup, FaceSource, Repr, Var, Variables};
use crate::program::{Bounds, Op};
use crate::source::Span;

/// A pool with fewer distinct hands is as cheap to list.
const MIN_HANDS: f64 = 30.0;
/// Tracing a pool's reads scans its block, so only this many are traced in each.
const MAX_TRACED_POOLS: usize = 64;

type Group = DiceGroup<IrBlock>;

/// Runs after fusion, which leaves a pool whole only if its reads cannot precede its roll.
pub fn deal_lazily(block: &mut IrBlock, variables: &mut Variables) {
    for step in &mut block.steps {
        step.update_blocks(|inner| deal_lazily(inner, variables));
    }
    let mut traced = 0;
    // Backwards, since only the steps from a pool onwards are replaced.
    for position in (0..block.steps.len()).rev() {
        let step = &block.steps[position];
        if traced < MAX_TRACED_POOLS && positions::as_ordered_draw(step).is_some() {
            traced += 1;
            if positions::deal_by_position(block, position, variables).is_some() {
                continue;
            }
        }
        let step = &block.steps[position];
        if traced < MAX_TRACED_POOLS
            && let Some(whole) = whole_pool(step)
            && let Some(pool) = LazyPool::new(step, variables)
            && pool.has_many_hands(pool.face_count(variables), variables)
        {
            traced += 1;
            let dealt = loops::deal_in_order(block, position, whole, &pool, variables)
                .or_else(|| loops::deal_by_face(block, whole, &pool, variables))
                .or_else(|| phases::deal_in_phases(block, whole, &pool, variables));
            if dealt.is_some() {
                block.steps.splice(position..=position, pool.check());
            }
        }
    }
    classes::deal_by_class(block, variables);
}

/// Whether a step draws from what is left of a pool, as dice or as cards.
pub fn is_later_draw(step: &IrStep) -> bool {
    let restricts = |step: &IrStep| {
        matches!(step.op, IrOp::Conditioned(_) | IrOp::Value(ValueOp::Op(Op::Without)))
    };
    matches!(step.op, IrOp::Pool(_) | IrOp::Isolated(_))
        && step.op.blocks().iter().any(|block| block.steps.iter().any(restricts))
}

/// A step's output, if that is all the dice or cards of a pool.
fn whole_pool(step: &IrStep) -> Option<Var> {
    let IrOp::Pool(spec) = &step.op else { return None };
    (spec.yields_sorted() || spec.yields_as_drawn()).then(|| step.outputs[0])
}

/// A pool that can be dealt in parts: it has a fixed number of dice, whose faces fit a register.
struct LazyPool {
    groups: Vec<Group>,
    repr: Repr,
    /// Whether its operands may be invalid.
    may_abort: bool,
    span: Span,
}

impl LazyPool {
    fn new(step: &IrStep, variables: &Variables) -> Option<Self> {
        let IrOp::Pool(spec) = &step.op else { return None };
        let is_single = |group: &Group| variables.bounds(group.count).high <= 1;
        let is_excluded = spec.can_grow()
            || spec.face_repr == Repr::Interned
            || spec.only_group().is_some_and(is_single)
            || spec.items().any(|item| item.effects().may_abort);
        let (repr, may_abort, span) = (spec.face_repr, step.effects.may_abort, step.span);
        (!is_excluded).then(|| Self { groups: spec.groups.clone(), repr, may_abort, span })
    }

    /// What stays in the pool's place, so that it fails where it did.
    fn check(&self) -> Option<IrStep> {
        self.may_abort.then(|| self.step(self.groups.clone(), Vec::new(), Vec::new(), true))
    }

    fn has_many_hands(&self, faces: usize, variables: &Variables) -> bool {
        let dice: f64 = self.groups.iter().map(|x| variables.bounds(x.count).high as f64).sum();
        count_hands(dice, faces) >= MIN_HANDS
    }

    /// An upper bound on the number of distinct faces.
    fn face_count(&self, variables: &Variables) -> usize {
        let Bounds { low, high } = self.face_bounds(variables);
        usize::try_from(high.abs_diff(low).saturating_add(1)).unwrap_or(usize::MAX)
    }

    /// Bounds on the faces, as the contents of a register.
    fn face_bounds(&self, variables: &Variables) -> Bounds {
        let each = self.groups.iter().map(|group| source_bounds(&group.face_source, variables));
        let Bounds { low, high } = each.reduce(Bounds::hull).unwrap_or(Bounds::ANY);
        match self.repr {
            Repr::Bool => Bounds::new(0, 1),
            Repr::Enum => Bounds::new(low.max(0), high.min(u32::MAX.into())),
            _ => Bounds::new(low, high),
        }
    }
}

/// How many distinct hands the dice have. Faces past the first `MIN_HANDS` are not counted.
fn count_hands(dice: f64, faces: usize) -> f64 {
    let hands = |hands: f64, face: usize| hands * (dice + face as f64) / face as f64;
    (1..faces.min(MIN_HANDS as usize)).fold(1.0, hands)
}

fn source_bounds(source: &FaceSource<IrBlock>, variables: &Variables) -> Bounds {
    match source {
        FaceSource::Dice(dice) => dice.face_bounds(variables),
        FaceSource::Repeats(item) => variables.hull(&item.results),
        FaceSource::Deck(deck) => {
            let deck = variables.constant_or_nothing(*deck);
            let cards = deck.items().iter().map(|x| Bounds::new(x.as_int(), x.as_int()));
            cards.reduce(Bounds::hull).unwrap_or(Bounds::ANY)
        }
    }
}
