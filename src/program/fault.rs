//! Run-time faults of a checked program, and their diagnostics.

use std::sync::Arc;

use super::{DecisionFault, Type, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Label, Span};

/// The message of a failure that the checker has proved no roll can reach.
pub const UNREACHABLE: &str = "the rules give no result here";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A `fail`, or a table's `-`.
    ExplicitFail {
        code: &'static str,
        message: String,
    },
    /// With the error that names the cell.
    MissingCell(Arc<Diagnostic>),
    DivideByZero,
    Overflow,
    OutOfBounds {
        what: String,
        value: Value,
        allowed: Type,
    },
    InvertedBounds {
        low: String,
        high: String,
    },
    IndexOutOfRange {
        index: i64,
        length: usize,
    },
    /// The "first", "lowest" or "highest" item of an empty list.
    EmptyList(&'static str),
    /// A negative count for an action such as "roll" or "draw".
    NegativeCount {
        count: i64,
        action: &'static str,
    },
    InvalidSides(i64),
    NoFaces,
    /// A face to be re-rolled is not one throw of a die.
    UnknownDie,
    DeckExhausted {
        wanted: i64,
        left: usize,
    },
    /// Every face is thrown again, with no `limit:`.
    InfiniteRethrow,
    Limit(Limit),
}

impl Fault {
    pub fn to_diagnostic(&self, span: Span) -> Diagnostic {
        let error = |code, message: String, label: &str, help: &str| {
            Diagnostic::error(code, message).label(span, label).help(help)
        };
        match self {
            Self::ExplicitFail { code, message }
                if let Some(fault) = DecisionFault::ALL.iter().find(|x| x.code() == *code) =>
            {
                Diagnostic::error(code, message).label(span, "it is chosen here").help(fault.help())
            }
            Self::ExplicitFail { code, message } => {
                Diagnostic::error(code, message).label(span, "the rules refuse here")
            }
            Self::MissingCell(error) => {
                let mut error = Diagnostic::clone(error);
                error.labels.insert(0, Label { span, message: "it is read here".into() });
                error
            }
            Self::DivideByZero => error(
                "divide-by-zero",
                "this divides by zero".into(),
                "the second number came to 0",
                "Deal with 0 in an `if` first, or divide by `max(1, …)`.",
            ),
            Self::Overflow => error(
                "overflow",
                "this number passes the limit of 64 bits, about 9 followed by 18 digits".into(),
                "too large to hold",
                "Hold it down with `min` or `clamp`.",
            ),
            Self::OutOfBounds { what, value, allowed } => error(
                "out-of-bounds",
                format!("{what} must be within `{allowed}`, but is {}", allowed.show(value)),
                &format!("this came to {}", allowed.show(value)),
                &out_of_bounds_help(value, allowed),
            ),
            Self::InvertedBounds { low, high } => error(
                "crossed-bounds",
                format!("no number is at least {low} and at most {high}"),
                "the lowest is above the highest",
                "Give the lowest first: `clamp(value, lowest, highest)`.",
            ),
            Self::IndexOutOfRange { index, length } => error(
                "no-such-item",
                format!("there is no item {index} in a list of {length}"),
                &format!("this asks for item {index}"),
                "Items are numbered from 1 up to the list's `.len()`.",
            ),
            Self::EmptyList(wanted) => error(
                "empty-list",
                format!("an empty list has no {wanted} item"),
                "the list was empty",
                "Deal with `.len() == 0` in an `if` first.",
            ),
            Self::NegativeCount { count, action } => error(
                "negative-count",
                format!("cannot {action} {count}: that is fewer than none"),
                &format!("the count came to {count}"),
                "Stop the count at none with `max(0, …)`.",
            ),
            Self::InvalidSides(sides) => error(
                "no-sides",
                format!("a die cannot have {sides} sides"),
                &format!("the sides came to {sides}"),
                "Keep at least one side with `max(1, …)`.",
            ),
            Self::NoFaces => error(
                "no-sides",
                "a die must have at least one face".into(),
                "its list was empty",
                "Put a face in the list.",
            ),
            Self::UnknownDie => error(
                "unknown-die",
                "there is no telling which die to throw again".into(),
                "not every face here is one throw of a die",
                "Only rolled dice can be re-rolled: not an exploded total, what `of` gives, or a \
                 plain value. Re-roll first, and explode or add to the pool afterwards.",
            ),
            Self::DeckExhausted { wanted, left } => error(
                "short-deck",
                format!("cannot draw {wanted} from a deck of {left}"),
                "the deck runs out",
                "Draw no more than the deck's `.len()`.",
            ),
            Self::InfiniteRethrow => error(
                "endless-die",
                "every face of this die is thrown again, so it would never stop".into(),
                "no face stands",
                "Leave a face out of the pattern, or add a `limit:` on the further throws.",
            ),
            Self::Limit(limit) => limit.exceeded().label(span, "the limit was reached here"),
        }
    }
}

fn out_of_bounds_help(value: &Value, allowed: &Type) -> String {
    let (Value::Int(number), Type::Int(bounds)) = (value, allowed) else {
        return "Give a value within the bounds, or widen them.".into();
    };
    let (call, end) = if *number < bounds.low { ("max", bounds.low) } else { ("min", bounds.high) };
    format!(
        "Give a value within the bounds, stop it at {end} with `{call}({end}, …)`, or widen them."
    )
}
