//! Faces and choices in their external form, for input and display.

use std::fmt;

use serde::Serialize;

use super::trace::Manner;
use crate::program::{Type, Value};

/// What a die showed, the item that was drawn, or the option that was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Face {
    Number(i64),
    YesNo(bool),
    /// A word, or a drawn item of any other kind as it is written.
    Text(String),
}

/// The options that a roll's decisions took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// In replay order.
    pub made: Vec<Face>,
    /// How many of the first were given.
    given_count: usize,
    /// Whether any was drawn at random or from a mixture.
    pub(super) is_drawn: bool,
}

impl Choices {
    pub(super) fn push(&mut self, choice: Face, manner: Manner) {
        self.made.push(choice);
        self.given_count += usize::from(manner == Manner::Given);
        self.is_drawn |= matches!(manner, Manner::Mixed | Manner::Random);
    }

    /// Those that a replay needs beside the seed.
    pub fn given(&self) -> &[Face] {
        &self.made[..self.given_count]
    }

    /// Those that a replay needs beside the dice.
    pub fn to_replay(&self) -> &[Face] {
        if self.is_drawn { &self.made } else { self.given() }
    }
}

impl Face {
    pub fn new(value: &Value, ty: &Type) -> Self {
        match *value {
            Value::Int(number) => Self::Number(number),
            Value::Bool(answer) => Self::YesNo(answer),
            _ => Self::Text(ty.show(value)),
        }
    }
}

impl fmt::Display for Face {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::YesNo(answer) => out.write_str(if *answer { "yes" } else { "no" }),
            Self::Text(text) => out.write_str(text),
        }
    }
}

/// The faces as one shell word that replays them: `6,1`, quoted if they contain brackets.
pub fn to_dice_argument(faces: &[Face]) -> String {
    let text = faces.iter().map(Face::to_string).collect::<Vec<_>>().join(",");
    if text.contains(['(', '[']) { format!("'{text}'") } else { text }
}
