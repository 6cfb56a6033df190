//! Describes a pool of dice and the statistics computed from it.
//!
//! `T` is the operand type: a variable at compile time, and a value at run time.

use super::{Repr, Var};
use crate::program::{Explosion, Pattern};

#[derive(Clone, Debug)]
pub struct PoolSpec<Item> {
    pub count: Var,
    pub face_source: FaceSource<Item>,
    pub face_repr: Repr,
    /// One for each result.
    pub statistics: Vec<Statistic<Var>>,
}

#[derive(Clone, Debug)]
pub enum FaceSource<Item> {
    Dice(DiceSpec<Var>),
    /// `n of item`
    Repeats(Item),
    /// The items of a list, drawn without replacement.
    Deck(Var),
}

#[derive(Clone, Debug)]
pub struct DiceSpec<T> {
    pub faces: DieFaceSet<T>,
    pub reroll: Option<RethrowSpec<T>>,
    pub explosion: Option<(Explosion, RethrowSpec<T>)>,
}

#[derive(Clone, Debug)]
pub enum DieFaceSet<T> {
    Sides(T),
    Listed(Vec<T>),
}

#[derive(Clone, Debug)]
pub struct RethrowSpec<T> {
    /// `None` stands for the highest face.
    pub pattern: Option<Pattern<T>>,
    pub limit: Option<T>,
}

/// An aggregate of the dice that remain after applying each view in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistic<T> {
    pub views: Vec<PoolView<T>>,
    pub aggregate: Aggregate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PoolView<T> {
    /// Keeps the faces that match, or else those that do not.
    Filter { pattern: Pattern<T>, keeps: bool },
    /// Keeps or drops this many from one end.
    Rank { count: T, from_top: bool, keeps: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Count,
    /// The faces in ascending order, as an interned list.
    Sorted,
    /// The cards in draw order, as an interned list. Allows no views or other statistics.
    AsDrawn,
    /// The only card drawn. Allows no views or other statistics.
    Card,
}

impl<T> Statistic<T> {
    pub fn unfiltered(aggregate: Aggregate) -> Self {
        Self { views: Vec::new(), aggregate }
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Statistic<U> {
        use PoolView::*;
        let views = self.views.iter().map(|view| match *view {
            Filter { ref pattern, keeps } => Filter { pattern: pattern.map(&mut convert), keeps },
            Rank { ref count, from_top, keeps } => Rank { count: convert(count), from_top, keeps },
        });
        Statistic { views: views.collect(), aggregate: self.aggregate }
    }

    /// Whether it is a sum of independent per-die contributions.
    pub fn is_additive(&self) -> bool {
        !self.depends_on_rank() && matches!(self.aggregate, Aggregate::Sum | Aggregate::Count)
    }

    pub fn depends_on_rank(&self) -> bool {
        self.views.iter().any(|view| matches!(view, PoolView::Rank { .. }))
    }
}

impl<T> DiceSpec<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> DiceSpec<U> {
        use DieFaceSet::*;
        let faces = match &self.faces {
            Sides(sides) => Sides(convert(sides)),
            Listed(faces) => Listed(faces.iter().map(&mut convert).collect()),
        };
        let mut rethrow = |rethrow: &RethrowSpec<T>| RethrowSpec {
            pattern: rethrow.pattern.as_ref().map(|pattern| pattern.map(&mut convert)),
            limit: rethrow.limit.as_ref().map(&mut convert),
        };
        let reroll = self.reroll.as_ref().map(&mut rethrow);
        let explosion = self.explosion.as_ref().map(|(mode, spec)| (*mode, rethrow(spec)));
        DiceSpec { faces, reroll, explosion }
    }

    /// Whether the pool may end with more dice than were rolled.
    pub fn can_grow(&self) -> bool {
        matches!(self.explosion, Some((Explosion::Extra, _)))
    }
}

impl<Item> PoolSpec<Item> {
    pub fn item(&self) -> Option<&Item> {
        if let FaceSource::Repeats(item) = &self.face_source { Some(item) } else { None }
    }

    pub fn item_mut(&mut self) -> Option<&mut Item> {
        if let FaceSource::Repeats(item) = &mut self.face_source { Some(item) } else { None }
    }

    /// Its operands, excluding the free variables of a repeated item.
    pub fn operands(&self) -> Vec<Var> {
        let mut operands = vec![self.count];
        match &self.face_source {
            FaceSource::Dice(dice) => drop(dice.map(|var| operands.push(*var))),
            FaceSource::Repeats(_) => {}
            FaceSource::Deck(deck) => operands.push(*deck),
        }
        for statistic in &self.statistics {
            statistic.map(|var| operands.push(*var));
        }
        operands
    }

    pub fn map_item<'a, New>(&'a self, convert: impl FnOnce(&'a Item) -> New) -> PoolSpec<New> {
        let face_source = match &self.face_source {
            FaceSource::Dice(dice) => FaceSource::Dice(dice.clone()),
            FaceSource::Repeats(item) => FaceSource::Repeats(convert(item)),
            FaceSource::Deck(deck) => FaceSource::Deck(*deck),
        };
        let (count, face_repr) = (self.count, self.face_repr);
        PoolSpec { count, face_source, face_repr, statistics: self.statistics.clone() }
    }
}
