//! The public `Value`, which carries its field and variant names and so needs no type.

use std::fmt;

use crate::program::{self, Type};
use crate::source::with_stack;
use crate::study::ResultShape;

/// What a question comes to. It displays as a designer would write it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// A whole number, or the sum of a pool of numbers.
    Int(i64),
    /// A number that is not whole: its numerator and denominator, in lowest terms.
    Fraction(i64, i64),
    /// Yes or no.
    Bool(bool),
    /// One of the words of an enum, a ladder or a script.
    Word(String),
    /// Named fields, in the order declared.
    Record(Vec<(String, Value)>),
    /// A list, or a pool of words.
    List(Vec<Value>),
}

impl Value {
    pub(super) fn from_outcome(value: &program::Value, shape: &ResultShape) -> Self {
        match Self::new(value, &shape.ty) {
            Self::Record(fields) if shape.is_tuple => {
                Self::List(fields.into_iter().map(|(_, value)| value).collect())
            }
            value => value,
        }
    }

    pub(super) fn new(value: &program::Value, ty: &Type) -> Self {
        with_stack(|| match (value, ty) {
            (program::Value::Int(number), _) => Self::Int(*number),
            (program::Value::Fraction(x), _) => Self::Fraction(*x.numer(), *x.denom()),
            (program::Value::Bool(answer), _) => Self::Bool(*answer),
            (_, Type::List(ty) | Type::Pool(ty)) => {
                Self::List(value.items().iter().map(|item| Self::new(item, ty)).collect())
            }
            (_, Type::Record(record)) => {
                let fields = record.fields.iter().zip(value.items());
                Self::Record(
                    fields.map(|(f, value)| (f.name.clone(), Self::new(value, &f.ty))).collect(),
                )
            }
            _ => Self::Word(ty.show_key(value)),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(out),
            Self::Fraction(numerator, denominator) => write!(out, "{numerator}/{denominator}"),
            Self::Bool(answer) => out.pad(if *answer { "yes" } else { "no" }),
            Self::Word(word) => out.pad(word),
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
                write!(out, "({})", fields.collect::<Vec<_>>().join(", "))
            }
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
        }
    }
}
