//! The source construct that each instruction was lowered from.
//!
//! Several constructs lower to the same instructions: `if`, `match` and `and` are all an `If`. An
//! origin affects explanations, never results.

use super::{ModifierOperation, Op, Value};
use crate::source::Span;

/// How an expression was written. A span here includes any brackets around its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The instruction and its span say all there is to say.
    Plain,
    /// A whole number in digits, with any sign.
    Literal,
    /// A constant that was written as a name or a path, such as `militia.grade`.
    Name,
    /// An inserted wrapper of one operand: a bounds check, a pool's sum, a lone die's face, a tag.
    Implicit,
    /// An inserted loop that coerces each item of a list.
    ItemCoercion,
    /// An inserted block that fills temporaries for its last expression.
    Temporaries,
    If,
    /// `header` ends with the subjects.
    Match {
        header: Span,
    },
    /// A `for` statement, as opposed to a comprehension's.
    For,
    /// `+=` and `-=` are compound.
    Assign {
        target: Span,
        is_compound: bool,
    },
    Call {
        callee: Span,
    },
    Count {
        receiver: Span,
    },
    /// An omitted `count` is the same as `die`.
    Dice {
        count: Span,
        die: Span,
    },
    /// The product of a modifier line's `per` count and its amount, in that order.
    Per,
    /// A table's `-`.
    NotAllowed,
}

/// The line or row that an expression stands in. The expression keeps an origin of its own.
#[derive(Clone, Debug)]
pub enum SourceTag {
    /// Wraps the whole amount of a modifier line that applies: `per` is multiplied in, and the
    /// sign of a `-` line is not. A base is a first line that always adds, and is no product.
    Modifier { label: String, operation: ModifierOperation, line: Span, is_base: bool },
    /// Wraps the clamp of a `cap` line, whose first operand is the running total.
    Cap { line: Span },
    /// The selected table cell, rung or `match` arm, with the spans of its keys.
    Selected { keys: Vec<Span> },
    /// The column that a table's odds were rounded down to, before any shift.
    OddsColumn { heading: Span },
}

impl ModifierOperation {
    /// Takes the running total, and then the line's amount.
    pub fn to_op(self) -> Op {
        match self {
            Self::Add => Op::Add,
            Self::Subtract => Op::Subtract,
            Self::Multiply => Op::Multiply,
        }
    }

    /// The amount that leaves the total as it is.
    pub fn identity(self) -> Value {
        Value::Int(i64::from(self == Self::Multiply))
    }
}
