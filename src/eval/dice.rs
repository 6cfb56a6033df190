//! The [`DiceSource`] trait, and its seeded pseudo-random implementation.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::program::{Type, Value};
use crate::source::{Diagnostic, Span};

/// `Err` if the faces or choices that were given do not fit the roll.
pub type ReplayResult<T = ()> = Result<T, Box<Diagnostic>>;

/// A source of faces. Only one that was given its faces beforehand can fail.
pub trait DiceSource {
    /// Announces `count` throws of `die`. Rethrows are re-rolls and explosions.
    fn begin_throws(&mut self, _die: &DieRef, _count: usize, _is_rethrow: bool) -> ReplayResult {
        Ok(())
    }

    /// The position, from 0, of the face that comes up.
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize>;

    /// Checks that no faces are left over.
    fn finish(&self) -> ReplayResult {
        Ok(())
    }
}

/// A die, or what is left of a deck. It has at least one face, and all are equally likely.
#[derive(Clone, Copy, Debug)]
pub struct DieRef<'a> {
    pub(super) faces: DieFaces<'a>,
    /// The type of a face.
    pub(super) ty: &'a Type,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum DieFaces<'a> {
    Numbered(usize),
    Listed(&'a [Value]),
    Deck(&'a [Value]),
}

impl DieRef<'_> {
    pub fn sides(&self) -> usize {
        match self.faces {
            DieFaces::Numbered(sides) => sides,
            DieFaces::Listed(faces) | DieFaces::Deck(faces) => faces.len(),
        }
    }

    pub fn face(&self, position: usize) -> Value {
        match self.faces {
            DieFaces::Numbered(_) => Value::Int(position as i64 + 1),
            DieFaces::Listed(faces) | DieFaces::Deck(faces) => faces[position].clone(),
        }
    }

    pub(super) fn highest(&self) -> Value {
        match self.faces {
            DieFaces::Numbered(sides) => Value::Int(sides as i64),
            DieFaces::Listed(faces) | DieFaces::Deck(faces) => {
                faces.iter().max().cloned().unwrap_or(Value::Nothing)
            }
        }
    }
}

/// Pseudo-random faces (xoshiro256++), reproducible on every platform and in every release.
#[derive(Clone, Debug)]
pub struct SeededDice(Xoshiro256PlusPlus);

impl SeededDice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A uniform integer in `0..count`, by Lemire's multiply-and-reject method.
    ///
    /// rand's own range sampling changes between its versions, which a seed's rolls must not.
    pub fn below(&mut self, count: usize) -> usize {
        let count = count.max(1) as u64;
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(count);
            let remainder = product as u64;
            if remainder >= count || remainder >= count.wrapping_neg() % count {
                return (product >> 64) as usize;
            }
        }
    }
}

impl DiceSource for SeededDice {
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        Ok(self.below(die.sides()))
    }
}

/// Rejects every throw, for constant evaluation.
pub struct NoDice;

impl DiceSource for NoDice {
    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        let error = Diagnostic::error("dice-not-allowed", "a fixed value may not roll dice");
        Err(Box::new(error.label(die.span, "this rolls").help("Roll inside a rule instead.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faces(seed: u64, sides: usize, count: usize) -> Vec<usize> {
        let mut dice = SeededDice::new(seed);
        (0..count).map(|_| 1 + dice.below(sides)).collect()
    }

    /// The expected values were computed independently from SplitMix64 and xoshiro256++.
    #[test]
    fn a_seed_gives_the_same_faces_for_good() {
        assert_eq!(faces(0, 6, 12), [2, 3, 3, 1, 3, 1, 6, 6, 2, 1, 2, 1]);
        assert_eq!(faces(7, 20, 10), [2, 4, 15, 9, 20, 10, 15, 7, 20, 2]);
        assert_eq!(faces(u64::MAX, 1_000_000, 4), [339066, 900476, 890285, 273668]);
    }

    /// With just over half of all 64-bit numbers as sides, every other draw has to be rejected.
    #[test]
    #[cfg(target_pointer_width = "64")]
    fn draws_that_would_bias_a_die_are_rejected() {
        assert_eq!(
            faces(1, (1 << 63) + 1, 3),
            [6882635817876368236, 3168237733809651674, 3639362766720477221]
        );
    }
}
