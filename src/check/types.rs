//! Type relations (subtyping, join, coercion) and type descriptions for messages.
//!
//! The bounds in every type are sound, so a type gives a value's range as well as its
//! representation. `Never` is the bottom type. It is also the error type, which suppresses
//! follow-on diagnostics.

use std::sync::Arc;

use crate::program::{Bounds, FieldType, RecordType, Type};
use crate::source::limits::{self, Limit};

const D66_BOUNDS: Bounds = Bounds { low: 11, high: 66 };

pub fn list_of(item: Type) -> Type {
    Type::List(Arc::new(item))
}

pub fn pool_of(face: Type) -> Type {
    Type::Pool(Arc::new(face))
}

/// An anonymous record type.
pub fn record_of(fields: Vec<FieldType>) -> Type {
    Type::Record(Arc::new(RecordType { declared: None, fields, tags: None }))
}

pub fn field_named<'t>(record: &'t RecordType, name: &str) -> Option<(usize, &'t Type)> {
    let position = record.fields.iter().position(|field| field.name == name)?;
    Some((position, &record.fields[position].ty))
}

/// The type of a list's items or a pool's faces.
pub fn item_type(ty: &Type) -> Option<&Type> {
    match ty {
        Type::List(item) | Type::Pool(item) => Some(item),
        _ => None,
    }
}

/// The bounds of a whole number.
pub fn bounds(ty: &Type) -> Option<Bounds> {
    match ty {
        Type::Int(bounds) => Some(*bounds),
        Type::D66 => Some(D66_BOUNDS),
        _ => None,
    }
}

/// Whether this is a numeric pool, which coerces to its sum.
pub fn has_sum(ty: &Type) -> bool {
    matches!(ty, Type::Pool(face) if face.is_number())
}

/// A record keeps its fields' bounds, since those were declared.
pub fn without_bounds(ty: &Type) -> Type {
    match ty {
        Type::Int(_) | Type::D66 => Type::INT,
        Type::List(item) => list_of(without_bounds(item)),
        Type::Pool(face) => pool_of(without_bounds(face)),
        _ => ty.clone(),
    }
}

/// Replaces each numeric pool in the type, at any depth, with `Int`.
pub fn with_pools_summed(ty: &Type) -> Type {
    match ty {
        _ if has_sum(ty) => Type::INT,
        Type::List(item) => list_of(with_pools_summed(item)),
        Type::Record(record) if ty.contains(&has_sum) => {
            map_fields(record, |_, x| with_pools_summed(x))
        }
        _ => ty.clone(),
    }
}

/// Maps each field's position and type to a new type.
pub fn map_fields(record: &RecordType, mut new: impl FnMut(usize, &Type) -> Type) -> Type {
    let each = record.fields.iter().enumerate();
    let fields = each.map(|(at, old)| FieldType { name: old.name.clone(), ty: new(at, &old.ty) });
    let (declared, tags) = (record.declared.clone(), record.tags.clone());
    Type::Record(Arc::new(RecordType { declared, fields: fields.collect(), tags }))
}

/// The least upper bound, in the order `Pool` < `Int` < `Number`.
pub fn join(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Never, other) | (other, Type::Never) => Some(other.clone()),
        (Type::List(a), Type::List(b)) => join(a, b).map(list_of),
        (Type::Pool(a), Type::Pool(b)) => join(a, b).map(pool_of),
        (pool, other) | (other, pool) if has_sum(pool) => join(&Type::INT, other),
        (Type::Number, other) | (other, Type::Number) => other.is_number().then_some(Type::Number),
        (Type::Record(a), Type::Record(b)) if a.declared == b.declared => {
            let joined = pair_fields(b, a)?.into_iter().map(|(b, a)| join(a, b));
            let joined: Vec<Type> = joined.collect::<Option<_>>()?;
            Some(map_fields(a, |position, _| joined[position].clone()))
        }
        _ => Some(Type::Int(bounds(a)?.hull(bounds(b)?))),
    }
}

/// Whether `from` converts to `to` by summing pools, reordering fields and checking bounds.
pub fn is_coercible(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Type::Never, _) => true,
        (Type::List(a), Type::List(b)) | (Type::Pool(a), Type::Pool(b)) => is_coercible(a, b),
        (_, Type::Number) => from.is_number() || has_sum(from),
        (_, Type::Int(_) | Type::D66) => bounds(from).is_some() || has_sum(from),
        (Type::Record(from), Type::Record(to)) => {
            (from.declared.is_none() || from.declared == to.declared)
                && pair_fields(from, to)
                    .is_some_and(|pairs| pairs.iter().all(|(a, b)| is_coercible(a, b)))
        }
        _ => false,
    }
}

/// Whether every `from` is a `to` with no conversion.
pub fn is_subtype(from: &Type, to: &Type) -> bool {
    agree(from, to, &|from, to| match (bounds(from), to) {
        (Some(from), Type::Int(to)) => to.covers(from),
        _ => *to == Type::Number,
    })
}

/// Ignores bounds.
pub fn has_same_representation(from: &Type, to: &Type) -> bool {
    agree(from, to, &|_, _| true)
}

fn agree(from: &Type, to: &Type, numbers: &dyn Fn(&Type, &Type) -> bool) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Type::Never, _) => true,
        (Type::List(a), Type::List(b)) | (Type::Pool(a), Type::Pool(b)) => agree(a, b, numbers),
        (Type::Record(from), Type::Record(to)) => {
            let mut pairs = from.fields.iter().zip(&to.fields);
            from.fields.len() == to.fields.len()
                && pairs.all(|(a, b)| a.name == b.name && agree(&a.ty, &b.ty, numbers))
        }
        _ => from.is_number() && to.is_number() && numbers(from, to),
    }
}

/// Pairs field types by name, in the order of `to`. `None` if the field names differ.
fn pair_fields<'t>(from: &'t RecordType, to: &'t RecordType) -> Option<Vec<(&'t Type, &'t Type)>> {
    if from.fields.len() != to.fields.len() {
        return None;
    }
    let pairs = to.fields.iter().zip(&from.fields).map(|(field, aligned)| {
        let same_position = (field.name == aligned.name).then_some(&aligned.ty);
        Some((same_position.or_else(|| Some(field_named(from, &field.name)?.1))?, &field.ty))
    });
    pairs.collect()
}

/// Within these limits, traversing a type or its values is cheap.
pub fn exceeded_limit(ty: &Type) -> Option<Limit> {
    fn measure(ty: &Type, depth: usize, parts: &mut usize) -> Option<Limit> {
        *parts += 1;
        match ty {
            _ if depth > limits::VALUE_DEPTH.max => Some(limits::VALUE_DEPTH),
            _ if *parts > limits::FIELDS.max => Some(limits::FIELDS),
            Type::List(item) => measure(item, depth + 1, parts),
            Type::Record(ty) => ty.fields.iter().find_map(|x| measure(&x.ty, depth + 1, parts)),
            _ => None,
        }
    }
    measure(ty, 0, &mut 0)
}

/// Describes a value of this type for a message: "a whole number".
pub fn describe(ty: &Type) -> String {
    match ty {
        Type::Int(_) | Type::D66 => "a whole number".into(),
        Type::Number => "a number".into(),
        Type::Bool => "yes or no".into(),
        Type::Enum(_) => format!("a word of `{ty}`"),
        Type::Record(_) => format!("a record `{ty}`"),
        Type::List(item) if **item == Type::Never => "an empty list".into(),
        Type::List(_) => format!("a list `{}`", without_bounds(ty)),
        Type::Pool(face) => match **face {
            Type::Enum(_) => format!("a pool of `{face}` words"),
            Type::Bool => "a pool of yes and no".into(),
            _ => "a pool of dice".into(),
        },
        Type::Nothing | Type::Never => "nothing".into(),
    }
}
