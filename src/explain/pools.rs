//! Builds the display form of a pool, with each die marked as kept, dropped or counted.

use rustc_hash::FxHashMap;

use super::step::{DieStatus, DisplayDie, DisplayPool};
use crate::eval::Face;
use crate::eval::trace::{Node, ThrowKind, TracedThrow};
use crate::program::{Explosion, ExprKind, Op, PatternOp, Type, Value};

/// A larger pool shows only its first and last dice.
const MAX_DICE_SHOWN: usize = 40;
const DICE_AT_EACH_END: usize = 10;

/// Which of a pool's faces the enclosing methods kept and counted.
#[derive(Clone, Default)]
pub struct PoolUsage {
    /// The faces that were left after the last keep or drop.
    pub kept: Option<Value>,
    pub counted: Option<Value>,
}

impl PoolUsage {
    /// The usage of `node`'s first operand, given that `self` is the usage of `node`.
    pub fn for_operand(self, node: &Node) -> Self {
        let operand = |position: usize| node.children.get(position)?.value.as_ref();
        match node.kind() {
            _ if node.is_selection() => Self { kept: self.kept.or(node.value.clone()), ..self },
            Some(ExprKind::PatternOp(PatternOp::Count, _, pattern)) => {
                let mut positions = 1..;
                let pattern =
                    pattern.try_map(|_| positions.next().and_then(operand).cloned().ok_or(()));
                let matched = operand(0).zip(pattern.ok());
                let counted = matched.map(|(pool, pattern)| PatternOp::Keep.apply(pool, &pattern));
                Self { kept: None, counted }
            }
            Some(ExprKind::Op(Op::Beats, _)) => {
                let descending = |side| operand(side).map_or(&[][..], Value::items).iter().rev();
                let pairs = descending(0).zip(descending(1));
                let winners = pairs.filter(|(ours, theirs)| ours > theirs).map(|(ours, _)| ours);
                Self { kept: None, counted: Some(Value::List(winners.cloned().collect())) }
            }
            _ => Self::default(),
        }
    }

    /// A pool that was rolled earlier, or made by `of`.
    pub fn display_pool(&self, faces: &[Value], ty: &Type) -> DisplayPool {
        let statuses = self.statuses(faces.iter());
        elide_middle(faces.len(), |position| DisplayDie {
            fate: statuses.get(position).copied().unwrap_or(DieStatus::Kept),
            ..plain_die(&faces[position], ty)
        })
    }

    /// Notes which pool `shown` is: what was kept of the value of `node`.
    pub fn identify(&self, node: &Node, shown: DisplayPool) -> DisplayPool {
        let address = self.kept.as_ref().or(node.value.as_ref()).map_or(0, Value::address);
        DisplayPool { address, ..shown }
    }

    pub fn has_marks(&self) -> bool {
        self.kept.is_some() || self.counted.is_some()
    }

    /// A finished pool, with its re-rolls or changes.
    pub fn display_altered(&self, pool: &Value, throws: &[TracedThrow], ty: &Type) -> DisplayPool {
        self.display_throws(&[&TracedThrow::of_pool(pool)[..], throws].concat(), ty)
    }

    /// The dice of one roll, in the order that they were first thrown.
    pub fn display_throws(&self, throws: &[TracedThrow], ty: &Type) -> DisplayPool {
        self.display_rolls([throws], ty)
    }

    /// The dice of several rolls, as one pool.
    pub fn display_rolls<'t>(
        &self,
        rolls: impl IntoIterator<Item = &'t [TracedThrow]>,
        ty: &Type,
    ) -> DisplayPool {
        let mut dice: Vec<_> = rolls.into_iter().flat_map(|throws| dice_of(throws, ty)).collect();
        let statuses = self.statuses(dice.iter().map(|(_, value)| value));
        dice.iter_mut().zip(statuses).for_each(|((shown, _), status)| shown.fate = status);
        elide_middle(dice.len(), |position| dice[position].0.clone())
    }

    /// Among equal faces the earlier are kept. Empty if no method kept, dropped or counted.
    fn statuses<'v>(&self, faces: impl Iterator<Item = &'v Value>) -> Vec<DieStatus> {
        if !self.has_marks() {
            return Vec::new();
        }
        let (mut kept, mut counted) = (take_from(&self.kept), take_from(&self.counted));
        let status = |face| match () {
            _ if self.kept.is_some() && !kept(face) => DieStatus::Dropped,
            _ if counted(face) => DieStatus::Counted,
            _ => DieStatus::Kept,
        };
        faces.map(status).collect()
    }
}

/// Each die of a roll, with its final value.
fn dice_of(throws: &[TracedThrow], ty: &Type) -> Vec<(DisplayDie, Value)> {
    let mut dice: Vec<(DisplayDie, Value)> = Vec::new();
    // For each original die, the index of its latest extra die.
    let mut latest = Vec::new();
    for TracedThrow { die, kind, face } in throws {
        match kind {
            ThrowKind::First => {
                latest.push(dice.len());
                dice.push((plain_die(face, ty), face.clone()));
            }
            ThrowKind::Reroll => {
                let (shown, value) = &mut dice[*die];
                shown.rerolled.push(std::mem::replace(&mut shown.face, Face::new(face, ty)));
                *value = face.clone();
            }
            ThrowKind::Change => {
                let (shown, value) = &mut dice[*die];
                shown.changed_from = Some(std::mem::replace(&mut shown.face, Face::new(face, ty)));
                *value = face.clone();
            }
            ThrowKind::Explosion(Explosion::Add) => {
                let (shown, value) = &mut dice[*die];
                shown.added.push(Face::new(face, ty));
                *value = Value::Int(value.as_int().saturating_add(face.as_int()));
            }
            ThrowKind::Explosion(Explosion::Extra) => {
                let parent = std::mem::replace(&mut latest[*die], dice.len());
                dice[parent].0.brought_extra = true;
                dice.push((plain_die(face, ty), face.clone()));
            }
        }
    }
    dice
}

/// A function that removes one copy of a face from the pool, and returns whether there was one.
fn take_from(pool: &Option<Value>) -> impl FnMut(&Value) -> bool {
    let mut counts = FxHashMap::<_, usize>::default();
    for face in pool.iter().flat_map(Value::items) {
        *counts.entry(face).or_default() += 1;
    }
    move |face| counts.get_mut(face).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

fn plain_die(face: &Value, ty: &Type) -> DisplayDie {
    let (rerolled, added, face) = (Vec::new(), Vec::new(), Face::new(face, ty));
    DisplayDie {
        rerolled,
        changed_from: None,
        face,
        added,
        brought_extra: false,
        fate: DieStatus::Kept,
    }
}

fn elide_middle(count: usize, die: impl Fn(usize) -> DisplayDie) -> DisplayPool {
    if count <= MAX_DICE_SHOWN {
        return DisplayPool { dice: (0..count).map(die).collect(), left_out: 0, address: 0 };
    }
    let ends = (0..DICE_AT_EACH_END).chain(count - DICE_AT_EACH_END..count);
    DisplayPool {
        dice: ends.map(die).collect(),
        left_out: count - 2 * DICE_AT_EACH_END,
        address: 0,
    }
}
