//! Scalar replacement of aggregates: a value as one variable for each leaf field.

use std::rc::Rc;

use super::Flattener;
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Repr, Var};
use crate::program::{Bounds, Op, Type, Value};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum FlatValue {
    Scalar(Var),
    /// With no fields, this is also the value of a statement.
    Record(Rc<[FlatValue]>),
}

impl From<Var> for FlatValue {
    fn from(var: Var) -> Self {
        Self::Scalar(var)
    }
}

impl FlatValue {
    pub fn unit() -> Self {
        Self::Record(Rc::default())
    }

    pub fn var(&self) -> Option<Var> {
        match self {
            Self::Scalar(var) => Some(*var),
            Self::Record(_) => None,
        }
    }

    pub fn fields(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => &[],
            Self::Record(fields) => fields,
        }
    }

    pub fn with_field(&self, field: usize, new: Self) -> Self {
        let mut fields = self.fields().to_vec();
        fields[field] = new;
        Self::Record(fields.into())
    }

    pub fn map(&self, convert: &mut impl FnMut(Var) -> Var) -> Self {
        match self {
            Self::Scalar(var) => Self::Scalar(convert(*var)),
            Self::Record(fields) => Self::Record(fields.iter().map(|x| x.map(convert)).collect()),
        }
    }

    pub fn vars(&self) -> Vec<Var> {
        self.var().into_iter().chain(self.fields().iter().flat_map(Self::vars)).collect()
    }
}

pub fn bounds_of(ty: &Type) -> Bounds {
    match ty {
        Type::Int(bounds) => *bounds,
        Type::D66 => Bounds::new(11, 66),
        _ => Bounds::ANY,
    }
}

impl Flattener<'_> {
    /// New variables for a value of this type. `is_checked` says that its bounds can be trusted.
    pub fn fresh(&mut self, ty: &Type, is_checked: bool) -> FlatValue {
        match ty {
            Type::Record(record) => {
                let is_checked = is_checked || record.declared.is_some();
                let fields = record.fields.iter().map(|field| self.fresh(&field.ty, is_checked));
                FlatValue::Record(fields.collect())
            }
            Type::Nothing | Type::Never => FlatValue::unit(),
            _ => {
                let bounds = if is_checked { bounds_of(ty) } else { Bounds::ANY };
                self.variables.fresh(Repr::of(ty), bounds).into()
            }
        }
    }

    pub fn constant(&mut self, value: &Value, ty: &Type) -> FlatValue {
        match (ty, value) {
            (Type::Record(record), _) => {
                let fields = record.fields.iter().zip(value.items());
                FlatValue::Record(fields.map(|(field, x)| self.constant(x, &field.ty)).collect())
            }
            (Type::Nothing | Type::Never, _) => FlatValue::unit(),
            (_, Value::Int(number)) => self.variables.int(*number).into(),
            _ => self.variables.constant_from(Repr::of(ty), value).into(),
        }
    }

    /// Converts a value to its type's representation, as required where control flow joins.
    pub fn coerce(&mut self, flat: FlatValue, ty: &Type, span: Span) -> FlatValue {
        match (&flat, ty) {
            (_, Type::Nothing | Type::Never) => FlatValue::unit(),
            (FlatValue::Record(fields), Type::Record(record)) => {
                let pairs = fields.iter().zip(&record.fields);
                let fields = pairs.map(|(x, field)| self.coerce(x.clone(), &field.ty, span));
                FlatValue::Record(fields.collect())
            }
            (FlatValue::Scalar(var), _) if var.repr != Repr::of(ty) => {
                self.emit_op(ValueOp::Identity, vec![*var], Repr::of(ty), Bounds::ANY, span).into()
            }
            _ => flat,
        }
    }

    /// Packs the whole value into one variable.
    pub fn pack(&mut self, flat: &FlatValue, span: Span) -> Var {
        flat.var().unwrap_or_else(|| {
            let fields = flat.fields().iter().map(|field| self.pack(field, span)).collect();
            self.emit_interned(ValueOp::Op(Op::MakeRecord), fields, span)
        })
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(&mut self, whole: Var, ty: &Type, span: Span) -> FlatValue {
        let Type::Record(record) = ty else { return whole.into() };
        if let Some(parts) = self.known_parts.get(&whole).cloned() {
            let fields = parts.vars.into_iter().zip(&record.fields);
            return FlatValue::Record(
                fields.map(|(x, field)| self.unpack_as(x, &field.ty, span)).collect(),
            );
        }
        let fields = record.fields.iter().enumerate().map(|(position, field)| {
            let bounds = if record.declared.is_some() { bounds_of(&field.ty) } else { Bounds::ANY };
            let read = ValueOp::Op(Op::Field(position));
            let var = self.emit_op(read, vec![whole], Repr::of(&field.ty), bounds, span);
            self.unpack(var, &field.ty, span)
        });
        FlatValue::Record(fields.collect())
    }
}
