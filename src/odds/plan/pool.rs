//! Describes a pool of dice and the statistics computed from it.
//!
//! `T` is the operand type: a variable at compile time, and a value at run time.

use super::{Repr, Var, Variables};
use crate::program::{Bounds, Explosion, Pattern};

#[derive(Clone, Debug)]
pub struct PoolSpec<Item> {
    /// One for each kind of die, in the order thrown. There is at least one, and a deck is alone.
    pub groups: Vec<DiceGroup<Item>>,
    pub face_repr: Repr,
    /// One for each result.
    pub statistics: Vec<Statistic<Var>>,
}

/// Two pools that `beats` compares. Its results are the pairs won in each comparison, then each
/// pool's other statistics.
#[derive(Clone, Debug)]
pub struct Contest<Item> {
    /// Each begins with one statistic for each comparison, whose views select the dice compared.
    pub pools: [PoolSpec<Item>; 2],
    /// For each comparison, the pool whose wins it counts. The first is 0.
    pub winners: Vec<usize>,
}

/// Some dice of one kind.
#[derive(Clone, Debug)]
pub struct DiceGroup<Item> {
    pub count: Var,
    pub face_source: FaceSource<Item>,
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
    /// An interned list of faces, or number of sides.
    Computed(T),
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

    /// Whether it counts from this end of only the dice that a pattern has let through.
    pub fn ranks_matches(&self, top: bool) -> bool {
        let mut later = self.views.iter().skip_while(|view| matches!(view, PoolView::Rank { .. }));
        later.any(|view| matches!(view, PoolView::Rank { from_top, .. } if *from_top == top))
    }

    pub fn depends_on_rank(&self) -> bool {
        self.views.iter().any(|view| matches!(view, PoolView::Rank { .. }))
    }
}

impl Statistic<Var> {
    pub fn operands(&self) -> Vec<Var> {
        let mut operands = Vec::new();
        self.map(|var| operands.push(*var));
        operands
    }
}

impl DiceSpec<Var> {
    /// Bounds on one die's face, with what its explosions add.
    pub fn face_bounds(&self, variables: &Variables) -> Bounds {
        match (&self.faces, self.explosion.is_some()) {
            (DieFaceSet::Sides(_), true) => Bounds::new(1, i64::MAX),
            (DieFaceSet::Sides(sides), false) => {
                Bounds::new(1, variables.bounds(*sides).high.max(1))
            }
            (DieFaceSet::Listed(faces), false) => variables.hull(faces),
            _ => Bounds::ANY,
        }
    }
}

impl<T> DiceSpec<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> DiceSpec<U> {
        use DieFaceSet::*;
        let faces = match &self.faces {
            Sides(sides) => Sides(convert(sides)),
            Computed(die) => Computed(convert(die)),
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

    pub fn has_unlimited_explosion(&self) -> bool {
        self.explosion.as_ref().is_some_and(|(_, rethrow)| rethrow.limit.is_none())
    }
}

impl<Item> Contest<Item> {
    /// Whether it is one `beats` between whole pools of fixed size, and nothing else.
    pub fn is_lone(&self) -> bool {
        self.pools.iter().all(|pool| pool.yields_sorted() && !pool.can_grow())
    }
}

impl<Item> PoolSpec<Item> {
    /// Its one group, unless its dice are unlike.
    pub fn only_group(&self) -> Option<&DiceGroup<Item>> {
        if let [only] = &self.groups[..] { Some(only) } else { None }
    }

    /// Whether its one result is all its faces, sorted.
    pub fn yields_sorted(&self) -> bool {
        self.statistics == [Statistic::unfiltered(Aggregate::Sorted)]
    }

    /// Whether its one result is all its cards, as drawn.
    pub fn yields_as_drawn(&self) -> bool {
        self.statistics == [Statistic::unfiltered(Aggregate::AsDrawn)]
    }

    pub fn face_sources(&self) -> impl Iterator<Item = &FaceSource<Item>> {
        self.groups.iter().map(|group| &group.face_source)
    }

    pub fn is_drawn(&self) -> bool {
        self.face_sources().any(|source| matches!(source, FaceSource::Deck(_)))
    }

    /// Whether it may end with more dice than were rolled.
    pub fn can_grow(&self) -> bool {
        self.face_sources().any(|x| matches!(x, FaceSource::Dice(dice) if dice.can_grow()))
    }

    /// What its `of` groups repeat.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.face_sources().filter_map(|source| match source {
            FaceSource::Repeats(item) => Some(item),
            _ => None,
        })
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.groups.iter_mut().filter_map(|group| match &mut group.face_source {
            FaceSource::Repeats(item) => Some(item),
            _ => None,
        })
    }

    /// Its operands, excluding the free variables of repeated items.
    pub fn operands(&self) -> Vec<Var> {
        let mut operands = Vec::new();
        for group in &self.groups {
            operands.push(group.count);
            match &group.face_source {
                FaceSource::Dice(dice) => drop(dice.map(|var| operands.push(*var))),
                FaceSource::Repeats(_) => {}
                FaceSource::Deck(deck) => operands.push(*deck),
            }
        }
        operands.extend(self.statistics.iter().flat_map(Statistic::operands));
        operands
    }

    pub fn map_items<'a, New>(&'a self, mut convert: impl FnMut(&'a Item) -> New) -> PoolSpec<New> {
        let groups = self.groups.iter().map(|group| {
            let face_source = match &group.face_source {
                FaceSource::Dice(dice) => FaceSource::Dice(dice.clone()),
                FaceSource::Repeats(item) => FaceSource::Repeats(convert(item)),
                FaceSource::Deck(deck) => FaceSource::Deck(*deck),
            };
            DiceGroup { count: group.count, face_source }
        });
        let (face_repr, statistics) = (self.face_repr, self.statistics.clone());
        PoolSpec { groups: groups.collect(), face_repr, statistics }
    }
}
