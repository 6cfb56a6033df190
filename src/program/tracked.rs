//! Pools that remember which die shows each face, so that it can be thrown again.
//!
//! Only a program that re-rolls a finished pool needs them. Results and comparisons never see the
//! dice, because [`Op::Untracked`](super::Op::Untracked) guards both.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Pattern, Value};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TrackedPool {
    /// From low to high.
    pub(super) faces: Vec<Value>,
    /// In the order thrown, except that neighbours of one kind are sorted, being interchangeable.
    dice: Vec<Die>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Die {
    pub kind: DieKind,
    /// `Nothing` while the die is lifted, to be thrown again.
    pub face: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DieKind {
    /// The face is not one throw of a die.
    Unknown,
    Sides(i64),
    Faces(Arc<[Value]>),
}

impl DieKind {
    /// From a number of sides, or a list of faces.
    pub fn new(die: &Value) -> Self {
        match die {
            Value::Int(sides) => Self::Sides(*sides),
            Value::List(faces) => Self::Faces(faces.clone()),
            _ => Self::Unknown,
        }
    }

    /// The inverse of [`Self::new`].
    pub fn to_value(&self) -> Value {
        match self {
            Self::Sides(sides) => Value::Int(*sides),
            Self::Faces(faces) => Value::List(faces.clone()),
            Self::Unknown => Value::Nothing,
        }
    }
}

impl Die {
    pub fn is_lifted(&self) -> bool {
        self.face == Value::Nothing
    }
}

impl Value {
    /// The pool of these dice. It is tracked if any of them is known.
    pub fn from_dice(mut dice: Vec<Die>) -> Self {
        let standing = dice.iter().filter(|die| !die.is_lifted());
        let mut faces: Vec<_> = standing.map(|die| die.face.clone()).collect();
        faces.sort();
        if dice.iter().all(|die| die.kind == DieKind::Unknown) {
            return Self::List(faces.into());
        }
        for alike in dice.chunk_by_mut(|x, y| x.kind == y.kind) {
            alike.sort_by_key(|die| (!die.is_lifted(), die.face.clone()));
        }
        Self::Tracked(Arc::new(TrackedPool { faces, dice }))
    }

    /// A pool's dice, in the order in which they are thrown again.
    pub fn dice(&self) -> Cow<'_, [Die]> {
        match self {
            Self::Tracked(pool) => Cow::Borrowed(&pool.dice),
            _ => Cow::Owned(self.dice_of_kind(&DieKind::Unknown)),
        }
    }

    /// This pool, as the throws of one kind of die.
    pub fn tracked(&self, kind: &DieKind) -> Self {
        Self::from_dice(self.dice_of_kind(kind))
    }

    fn dice_of_kind(&self, kind: &DieKind) -> Vec<Die> {
        self.items().iter().map(|face| Die { kind: kind.clone(), face: face.clone() }).collect()
    }

    /// This value with only the faces of its pools, at any depth.
    pub fn untracked(&self) -> Self {
        let items = || self.items().iter().map(Self::untracked).collect();
        match self {
            Self::Tracked(_) | Self::List(_) => Self::List(items()),
            Self::Record(_) => Self::Record(items()),
            _ => self.clone(),
        }
    }

    /// The part of this list or pool that has these of its items. Among equals the first are kept.
    pub fn subset(&self, kept: Arc<[Self]>) -> Self {
        let Self::Tracked(pool) = self else { return Self::List(kept) };
        let mut wanted = FxHashMap::<&Self, usize>::default();
        kept.iter().for_each(|face| *wanted.entry(face).or_default() += 1);
        let dice = pool.dice.iter().filter(|die| {
            wanted.get_mut(&die.face).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        });
        Self::from_dice(dice.cloned().collect())
    }
}

/// The ascending positions of at most `most` matching dice: the lowest, and among equals the first.
pub fn pick_dice(dice: &[Die], pattern: &Pattern<Value>, most: usize) -> Vec<usize> {
    let mut picked: Vec<_> =
        (0..dice.len()).filter(|at| pattern.matches(&dice[*at].face)).collect();
    picked.sort_by_key(|at| &dice[*at].face);
    picked.truncate(most);
    picked.sort_unstable();
    picked
}
