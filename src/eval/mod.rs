//! The reference evaluator, which defines the language.
//!
//! It is a tree-walking interpreter that asks a [`DiceSource`] for each face and a [`Chooser`]
//! for each decision. Faster engines, such as the exact one, are correct only if they agree with it.

mod alterations;
mod calls;
mod chooser;
mod decisions;
mod dice;
mod error;
mod evaluator;
mod face;
mod inputs;
mod loops;
mod propagation;
pub mod provenance;
mod replay;
mod shadow;
pub mod story;
mod test_hook;
mod throws;
pub mod trace;
mod witness_search;

pub use chooser::{Chooser, MixtureStream, NoChoices, StrategyChooser, pick_weighted};
pub use decisions::{Advice, Offer, OptionAdvice, Situation, Strategy};
pub use dice::{DiceSource, DieRef, NoDice, ReplayResult, SeededDice};
pub use error::{EvalError, EvalErrorKind};
pub use evaluator::Evaluator;
pub use face::{Choices, Face, to_dice_argument};
pub use replay::{ReplayDice, find_face, split_faces};
pub use test_hook::{SuspendedTest, TestHook};
pub use witness_search::find_witness;
