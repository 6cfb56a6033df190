//! The types of values. A type carries its names, so it can show a value without a program.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::source::Diagnostic;
use crate::syntax::words::{find_word_loosely, is_name, word_source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int(Bounds),
    /// An `Int` that is one of a d66's faces.
    D66,
    Number,
    Bool,
    Enum(Arc<EnumType>),
    Record(Arc<RecordType>),
    List(Arc<Type>),
    /// A multiset of faces: integers, words or booleans.
    Pool(Arc<Type>),
    /// The type of a statement.
    Nothing,
    /// The bottom type: that of `fail`, `return` and the items of `[]`.
    Never,
}

/// Inclusive bounds. An open end is the least or greatest `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumType {
    /// Distinguishes structurally identical enums.
    pub id: u32,
    pub name: String,
    /// The words' keys, from lowest to highest. A [`Value::Word`] is a position in this list.
    pub words: Vec<String>,
    /// Each word as its author spelt it, which for a word declared as a name is its key.
    pub spellings: Vec<String>,
    /// Whether the words are a ladder's rungs. Otherwise their order may be arbitrary.
    pub is_ranked: bool,
}

/// An extra column of an enum or a ladder: a value for each word.
#[derive(Debug, PartialEq, Eq)]
pub struct Attribute {
    pub name: String,
    /// Where a cell is missing this repeats another's value, so that it widens no bounds.
    pub values: Vec<Value>,
    /// By word, the error for reading its missing cell.
    pub missing: BTreeMap<u32, Arc<Diagnostic>>,
}

#[derive(Debug, Eq)]
pub struct RecordType {
    /// The identity and name of a declared record; `(hits: 2)` has neither.
    pub declared: Option<(u32, String)>,
    pub fields: Vec<FieldType>,
    /// For a cell of `Tags`, each field as the sheet spells it.
    pub tags: Option<Arc<[String]>>,
}

/// Spellings are only for show, so tags are the same type as any record with their fields.
impl PartialEq for RecordType {
    fn eq(&self, other: &Self) -> bool {
        self.declared == other.declared && self.fields == other.fields
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldType {
    pub name: String,
    pub ty: Type,
}

/// 11 to 66, by tens and units.
pub fn d66_faces() -> impl Iterator<Item = i64> {
    (1..=6).flat_map(|tens| (1..=6).map(move |units| 10 * tens + units))
}

impl EnumType {
    /// An enum whose words are spelt as their keys.
    pub fn new(id: u32, name: &str, words: Vec<String>, is_ranked: bool) -> Self {
        Self { id, name: name.into(), spellings: words.clone(), words, is_ranked }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.words.len() as u32).map(Value::Word)
    }

    /// Each word as a rule writes it.
    pub fn sources(&self) -> impl Iterator<Item = String> {
        self.names().map(word_source)
    }

    /// The word's spelling, unless that is just a name, which prose may reword.
    pub fn spelling(&self, position: u32) -> Option<&str> {
        let spelling = self.spellings.get(position as usize)?;
        (*spelling != self.words[position as usize] || !is_name(spelling)).then_some(spelling)
    }

    /// The position of the word that a spelling stands for.
    pub fn find(&self, typed: &str) -> Option<u32> {
        let all = (0..).zip(&self.words).zip(&self.spellings);
        find_word_loosely(typed, all.map(|((at, key), spelling)| (at, &**key, &**spelling)))
    }
}

impl Bounds {
    pub const ANY: Self = Self { low: i64::MIN, high: i64::MAX };

    pub fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn contains(self, number: i64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The narrowest bounds that cover both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }
}

impl Type {
    pub const INT: Self = Self::Int(Bounds::ANY);

    /// The element type of a pool or a list; for any other type, the type itself.
    pub fn item(&self) -> &Self {
        match self {
            Self::Pool(item) | Self::List(item) => item,
            _ => self,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::D66 | Self::Number)
    }

    /// The number of the definition that declares an enum or a record.
    pub fn declaration_id(&self) -> Option<usize> {
        match self {
            Self::Enum(declared) => Some(declared.id as usize),
            Self::Record(record) => Some(record.declared.as_ref()?.0 as usize),
            _ => None,
        }
    }

    /// Whether the type or any component satisfies `predicate`.
    pub fn contains(&self, predicate: &dyn Fn(&Self) -> bool) -> bool {
        match self {
            _ if predicate(self) => true,
            Self::List(item) | Self::Pool(item) => item.contains(predicate),
            Self::Record(record) => record.fields.iter().any(|field| field.ty.contains(predicate)),
            _ => false,
        }
    }

    /// Some value of the type, for a variable that is not yet assigned.
    pub fn placeholder(&self) -> Value {
        match self {
            Self::Int(bounds) => Value::Int(0.clamp(bounds.low, bounds.high.max(bounds.low))),
            Self::D66 => Value::Int(11),
            Self::Number => Value::Int(0),
            Self::Bool => Value::Bool(false),
            Self::Enum(_) => Value::Word(0),
            Self::Record(x) => Value::Record(x.fields.iter().map(|x| x.ty.placeholder()).collect()),
            Self::List(_) | Self::Pool(_) => Value::pool(Vec::new()),
            Self::Nothing | Self::Never => Value::Nothing,
        }
    }

    /// Whether a well-typed value also lies within the type's bounds.
    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int(bounds), Value::Int(number)) => bounds.contains(*number),
            (Self::D66, Value::Int(number)) => d66_faces().any(|face| face == *number),
            (Self::List(ty) | Self::Pool(ty), _) => value.items().iter().all(|x| ty.admits(x)),
            (Self::Record(record), Value::Record(values)) => {
                record.fields.iter().zip(values.iter()).all(|(field, value)| field.ty.admits(value))
            }
            _ => true,
        }
    }

    /// Run-time type check, for debug assertions. Only a list's first and last items are checked,
    /// so that it is cheap enough for every evaluation step.
    pub fn is_type_of(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int(_) | Self::D66, Value::Int(_)) => self.admits(value),
            (Self::Number, Value::Int(_) | Value::Fraction(_)) => true,
            (Self::Bool, Value::Bool(_)) | (Self::Nothing, _) => true,
            (Self::Enum(ty), Value::Word(word)) => (*word as usize) < ty.words.len(),
            (Self::List(ty) | Self::Pool(ty), Value::List(_) | Value::Tracked(_)) => {
                let items = value.items();
                let last = items.iter().skip(1).next_back();
                items.first().into_iter().chain(last).all(|item| ty.is_type_of(item))
            }
            (Self::Record(record), Value::Record(values)) => {
                let mut fields = record.fields.iter().zip(values.iter());
                record.fields.len() == values.len()
                    && fields.all(|(field, value)| field.ty.is_type_of(value))
            }
            _ => false,
        }
    }

    /// This type with the underscores in its words replaced by spaces: `out of range`.
    pub fn to_prose(&self) -> Self {
        match self {
            Self::Enum(ty) => {
                let prose = |(at, key): (u32, &str)| {
                    ty.spelling(at).map_or_else(|| key.replace('_', " "), String::from)
                };
                let spellings = (0..).zip(ty.names()).map(prose).collect();
                Self::Enum(Arc::new(EnumType { spellings, ..EnumType::clone(ty) }))
            }
            Self::List(item) => Self::List(Arc::new(item.to_prose())),
            Self::Pool(item) => Self::Pool(Arc::new(item.to_prose())),
            _ => self.clone(),
        }
    }

    /// Formats a value of this type for people, with words as their author spelt them.
    pub fn show(&self, value: &Value) -> String {
        self.format(value, |ty, at| ty.spellings[at].clone())
    }

    /// Formats a value for programs, with words as their keys.
    pub fn show_key(&self, value: &Value) -> String {
        self.format(value, |ty, at| ty.words[at].clone())
    }

    /// Formats a value in source syntax.
    pub fn show_source(&self, value: &Value) -> String {
        self.format(value, |ty, at| word_source(&ty.words[at]))
    }

    fn format(&self, value: &Value, show_word: fn(&EnumType, usize) -> String) -> String {
        match (self, value) {
            (_, Value::Int(number)) => number.to_string(),
            (_, Value::Fraction(number)) => number.to_string(),
            (_, Value::Bool(true)) => "yes".into(),
            (_, Value::Bool(false)) => "no".into(),
            (Self::Enum(ty), Value::Word(word)) => show_word(ty, *word as usize),
            (Self::List(ty) | Self::Pool(ty), Value::List(_) | Value::Tracked(_)) => {
                let items: Vec<_> =
                    value.items().iter().map(|item| ty.format(item, show_word)).collect();
                format!("[{}]", items.join(", "))
            }
            (Self::Record(record), Value::Record(values)) => {
                let fields: Vec<_> = (record.fields.iter().zip(values.iter()))
                    .map(|(field, value)| {
                        format!("{}: {}", field.name, field.ty.format(value, show_word))
                    })
                    .collect();
                format!("({})", fields.join(", "))
            }
            _ => "nothing".into(),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.low, self.high) {
            (i64::MIN, i64::MAX) => write!(out, "Int"),
            (i64::MIN, high) => write!(out, "..{high}"),
            (low, i64::MAX) => write!(out, "{low}.."),
            (low, high) => write!(out, "{low}..{high}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bounds) => bounds.fmt(out),
            Self::D66 => write!(out, "d66"),
            Self::Number => write!(out, "Number"),
            Self::Bool => write!(out, "Bool"),
            Self::Enum(ty) => write!(out, "{}", ty.name),
            Self::Record(record) => match &record.declared {
                Some((_, name)) => write!(out, "{name}"),
                None => {
                    let fields = record.fields.iter();
                    let fields: Vec<_> = fields.map(|f| format!("{}: {}", f.name, f.ty)).collect();
                    write!(out, "({})", fields.join(", "))
                }
            },
            Self::List(item) => write!(out, "[{item}]"),
            Self::Pool(_) => write!(out, "Pool"),
            Self::Nothing | Self::Never => write!(out, "nothing"),
        }
    }
}
