//! Faces and choices in their external form, for input and display.

use std::fmt;

use serde::{Serialize, Serializer};

use super::trace::Manner;
use crate::program::{Type, Value};
use crate::syntax::words::word_source;

/// What a die showed, the item that was drawn, or the option that was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Face {
    Number(i64),
    YesNo(bool),
    #[serde(serialize_with = "serialize_key")]
    Word {
        key: String,
        spelling: String,
    },
    /// A drawn item of any other kind, as it is written.
    Text(String),
}

fn serialize_key<S: Serializer>(key: &str, _: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(key)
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
            Value::Word(_) => Self::Word { key: ty.show_key(value), spelling: ty.show(value) },
            _ => Self::Text(ty.show_source(value)),
        }
    }

    /// The text that replays it.
    pub fn to_source(&self) -> String {
        match self {
            Self::Word { key, .. } => word_source(key),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Face {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::YesNo(answer) => out.write_str(if *answer { "yes" } else { "no" }),
            Self::Word { spelling: text, .. } | Self::Text(text) => out.write_str(text),
        }
    }
}

/// The faces as one shell word that replays them: `6,1`, quoted if they contain brackets or quotes.
pub fn to_dice_argument(faces: &[Face]) -> String {
    let text = faces.iter().map(Face::to_source).collect::<Vec<_>>().join(",");
    if text.contains(['(', '[', '"']) { format!("'{}'", text.replace('\'', r"'\''")) } else { text }
}
