//! Faces in their external form, for input and display.

use std::fmt;

use serde::Serialize;

use crate::program::{Type, Value};

/// What a die showed, or the item that was drawn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Face {
    Number(i64),
    YesNo(bool),
    /// A word, or a drawn item of any other kind as it is written.
    Text(String),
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
