//! Encodes every value in 64 bits, interning large ones, so that a state is a row of integers.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::program::{Type, Value};

/// The size of a value. It is fixed, so that budgets are the same on every platform.
pub const VALUE_BYTES: usize = 24;

/// How a register's 64 bits represent a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    Int,
    Bool,
    Enum,
    /// An index into the [`ValueInterner`]. Equal values have equal indexes.
    Interned,
}

impl Repr {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Int(_) | Type::D66 => Self::Int,
            Type::Bool => Self::Bool,
            Type::Enum(_) => Self::Enum,
            _ => Self::Interned,
        }
    }
}

/// Interns fractions, lists and pools.
#[derive(Clone, Debug, Default)]
pub struct ValueInterner {
    values: Vec<Value>,
    positions: HashTable<(u64, u32)>,
    bytes: usize,
}

impl ValueInterner {
    #[inline]
    pub fn decode(&self, repr: Repr, bits: i64) -> Value {
        match repr {
            Repr::Int => Value::Int(bits),
            Repr::Bool => Value::Bool(bits != 0),
            Repr::Enum => Value::Word(bits as u32),
            Repr::Interned => self.values[bits as usize].clone(),
        }
    }

    pub fn encode(&mut self, repr: Repr, value: &Value) -> i64 {
        if repr != Repr::Interned {
            return value.as_int();
        }
        let hash = FxBuildHasher.hash_one(value);
        let is_equal = |&(_, position): &(u64, u32)| self.values[position as usize] == *value;
        if let Some(&(_, position)) = self.positions.find(hash, is_equal) {
            return position.into();
        }
        self.positions.insert_unique(hash, (hash, self.values.len() as u32), |&(hash, _)| hash);
        self.values.push(value.clone());
        self.bytes += VALUE_BYTES * (4 + value.items().len());
        self.values.len() as i64 - 1
    }

    /// Approximate memory use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Encodes a value as one cell for each leaf field.
    pub fn encode_fields(&mut self, ty: &Type, value: &Value, emit: &mut impl FnMut(i64)) {
        match ty {
            Type::Record(record) => {
                for (field, value) in record.fields.iter().zip(value.items()) {
                    self.encode_fields(&field.ty, value, emit);
                }
            }
            Type::Nothing | Type::Never => {}
            _ => emit(self.encode(Repr::of(ty), value)),
        }
    }

    /// The inverse of [`Self::encode_fields`].
    pub fn decode_fields(&self, ty: &Type, cells: &mut impl Iterator<Item = i64>) -> Value {
        match ty {
            Type::Record(record) => Value::Record(
                record.fields.iter().map(|field| self.decode_fields(&field.ty, cells)).collect(),
            ),
            Type::Nothing | Type::Never => Value::Nothing,
            _ => cells.next().map_or(Value::Nothing, |bits| self.decode(Repr::of(ty), bits)),
        }
    }
}
