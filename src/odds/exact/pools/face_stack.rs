//! The faces of one kind of die that are still to be dealt, and how its dice divide among them.

use super::makeup::FaceSet;
use super::{DieSplitter, decks};
use crate::odds::exact::prelude::*;
use crate::program::Value;

pub struct FaceStack<W> {
    /// The last is dealt next.
    faces: Vec<Value>,
    /// In the order of `faces`, and not shortened with it. Empty for dice.
    cards: Vec<(i64, usize)>,
    /// Likewise, and empty for cards.
    die: DieSplitter<W>,
    /// The cached powers of [`Self::deferred_weight`].
    powers: Vec<W>,
    /// The most words in a split's weight.
    pub words: usize,
}

impl<W: Weight> FaceStack<W> {
    /// For at most `count` dice.
    pub fn new(
        set: &FaceSet<W>,
        count: usize,
        descends: bool,
        decode: impl Fn(i64) -> Value,
    ) -> Result<Self> {
        let (mut faces, mut cards, mut weights, words): (Vec<_>, _, _, _) = match set {
            FaceSet::Dice(die) => {
                let faces = die.rows.iter().map(|row| decode(row[0])).collect();
                (faces, Vec::new(), die.weights().to_vec(), power_words(die.scale(), count))
            }
            FaceSet::Cards(cards) => (
                cards.iter().map(|x| decode(x.0)).collect(),
                cards.clone(),
                Vec::new(),
                count / 8 + 1,
            ),
        };
        Budget::check_memory(count, 8 * words)?;
        if !descends {
            faces.reverse();
            cards.reverse();
            weights.reverse();
        }
        Ok(Self { faces, cards, die: DieSplitter::new(weights), powers: Vec::new(), words })
    }

    pub fn faces(&self) -> &[Value] {
        &self.faces
    }

    pub fn truncate(&mut self, faces: usize) {
        self.faces.truncate(faces);
        self.powers.clear();
    }

    /// The fewest of these dice that can show the face just taken off, and the weights from that
    /// number up.
    pub fn split(&self, dice: usize, budget: &mut Budget) -> Result<(usize, Weights<W>)> {
        let face = self.faces.len();
        if !self.cards.is_empty() {
            return decks::hypergeometric(&self.cards[..=face], dice, budget);
        }
        let (fewest, weights) = self.die.split(face, dice, budget)?;
        Ok((fewest, Weights::new(weights, W::ONE)))
    }

    /// The factor that splits have deferred, for this many dice on any of the remaining faces.
    pub fn deferred(&mut self, dice: usize, budget: &mut Budget) -> Result<&W> {
        while self.powers.len() <= dice {
            let base = self.deferred_weight();
            budget.progress(multiply_cost(self.words, base.words()))?;
            let power = self.powers.last().map_or(W::ONE, |last| last.times(&base));
            self.powers.push(power);
        }
        Ok(&self.powers[dice])
    }

    fn deferred_weight(&self) -> W {
        match self.faces.len().checked_sub(1).filter(|_| self.cards.is_empty()) {
            Some(last) => W::sum([&self.die.below[last], &self.die.faces[last]]).deferred_power(1),
            None => W::ONE,
        }
    }

    /// How many faces can remain for two dice to be the same, as a d6 and a d8 are below 7.
    pub fn shared_faces(&self, other: &Self) -> usize {
        let (ours, theirs) = (&self.die.faces, &other.die.faces);
        let is_shared = |&face: &usize| {
            // Fractions defer a weight, so theirs must be equal and not only in proportion.
            let scaled = ours[face].times(&theirs[0].deferred_factor());
            self.faces[face] == other.faces[face]
                && scaled == theirs[face].times(&ours[0].deferred_factor())
                && (W::IS_EXACT || scaled.to_float(&W::ONE).is_normal())
        };
        (0..ours.len().min(theirs.len())).take_while(is_shared).count()
    }
}
