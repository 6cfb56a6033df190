//! Locals and temporaries: their scopes, and their inferred types.

use rustc_hash::FxHashMap;

use super::value_sets::ValueSet;
use super::{BodyChecker, PoolInfo};
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::{assign, op};
use crate::check::types::{join, without_bounds};
use crate::program::{Expr, ExprKind, LocalId, Op, Type};
use crate::source::Span;
use crate::syntax::tree::Name;

/// What holds for every value of a local, or for every result.
#[derive(Clone, PartialEq)]
pub struct ValueInfo {
    pub ty: Type,
    pub pool: PoolInfo,
}

/// What may be assigned to a local.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeConstraint {
    /// Anything that joins with its type so far.
    Inferred,
    /// Its own type. Bounds are checked on the way into a parameter, and not afterwards.
    SameBaseType,
    /// Its own type, within the bounds.
    Declared,
}

pub struct LocalSlot<'a> {
    pub name: Option<&'a str>,
    pub span: Span,
    pub info: ValueInfo,
    pub constraint: TypeConstraint,
    pub is_read: bool,
    pub is_assigned: bool,
    /// Whether a script always assigns it before reading it.
    pub is_overwritten: bool,
    /// Its possible values, if it is assigned only once and they may have gaps.
    pub value_set: Option<ValueSet>,
}

/// What earlier passes have inferred.
pub struct InferredTypes {
    pub passes: usize,
    /// Keyed by the span of each local's declaration.
    pub locals: FxHashMap<Span, ValueInfo>,
    /// For each local that held a pool, where it is assigned a plain number.
    pub summed_at: FxHashMap<Span, Span>,
    pub result: ValueInfo,
    pub first_result_at: Option<Span>,
    /// The parameters whose dice are counted, as a bit set.
    pub counted_parameters: u128,
}

/// A local, or the field at this position of the record in it.
#[derive(Clone, Copy)]
pub struct LocalBinding(pub LocalId, pub Option<usize>);

#[derive(Default)]
pub struct LocalScope<'a> {
    bindings: FxHashMap<String, LocalBinding>,
    /// The undo log: each name's previous binding, oldest first.
    shadowed: Vec<(String, Option<LocalBinding>)>,
    /// Set inside `in_value_context`: the index of the context's first local, and its description.
    pub value_context: Option<(usize, &'a str)>,
}

impl ValueInfo {
    pub fn from_type(ty: Type) -> Self {
        Self { ty, pool: PoolInfo::UNKNOWN }
    }

    pub fn join(&self, other: &Self) -> Option<Self> {
        let ty = join(&self.ty, &other.ty)?;
        let pool = match (&self.ty, &other.ty) {
            (Type::Never, _) => other.pool,
            (_, Type::Never) => self.pool,
            _ if matches!(ty, Type::Pool(_)) => self.pool.join(other.pool),
            _ => PoolInfo::UNKNOWN,
        };
        Some(Self { ty, pool })
    }

    pub fn without_bounds(&self) -> Self {
        let pool = PoolInfo { count: PoolInfo::UNKNOWN.count, ..self.pool };
        Self { ty: without_bounds(&self.ty), pool }
    }
}

impl InferredTypes {
    pub fn new(result: Type) -> Self {
        let (locals, summed_at) = Default::default();
        let result = ValueInfo::from_type(result);
        Self { passes: 1, locals, summed_at, result, first_result_at: None, counted_parameters: 0 }
    }
}

impl LocalScope<'_> {
    pub fn get(&self, name: &str) -> Option<LocalBinding> {
        self.bindings.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bindings.keys().map(String::as_str)
    }

    pub fn bind(&mut self, name: &str, binding: LocalBinding) {
        self.shadowed.push((name.into(), self.bindings.insert(name.into(), binding)));
    }

    pub fn restore(&mut self, name: &str, previous: Option<LocalBinding>) {
        match previous {
            Some(binding) => self.bindings.insert(name.into(), binding),
            None => self.bindings.remove(name),
        };
    }
}

impl<'a> BodyChecker<'_, 'a> {
    /// Declares the next parameter. They come before every other local.
    pub fn declare_parameter(&mut self, name: &'a Name, ty: Type) -> LocalId {
        self.parameter_count += 1;
        self.declare_local(&name.text, name.span, ty, TypeConstraint::SameBaseType)
    }

    /// Declares a script's free variable as a parameter with an inferred type.
    pub fn declare_free_variable(&mut self, name: &'a Name, ty: Type) {
        let local = self.declare_parameter(name, ty);
        self.locals[local.0].constraint = TypeConstraint::Inferred;
    }

    /// Declares a free variable that an earlier script assigned.
    pub fn declare_session_variable(&mut self, name: &'a Name, info: &ValueInfo) {
        self.declare_free_variable(name, info.ty.clone());
        if !self.inferred.locals.contains_key(&name.span) {
            self.locals[self.parameter_count - 1].info.pool =
                PoolInfo { parameters: 0, ..info.pool };
        }
    }

    pub fn declare_anonymous_parameter(&mut self, ty: Type, span: Span) -> LocalId {
        self.parameter_count += 1;
        self.new_temporary(ty, span)
    }

    pub fn declare_local(
        &mut self,
        name: &'a str,
        span: Span,
        ty: Type,
        constraint: TypeConstraint,
    ) -> LocalId {
        let (local, first) = (self.new_temporary(Type::Never, span), ValueInfo::from_type(ty));
        let inferred = self.inferred.locals.get(&span).and_then(|inferred| first.join(inferred));
        let slot = &mut self.locals[local.0];
        (slot.name, slot.info, slot.constraint) =
            (Some(name), inferred.unwrap_or(first), constraint);
        self.names.bind(name, LocalBinding(local, None));
        local
    }

    pub fn new_temporary(&mut self, ty: Type, span: Span) -> LocalId {
        self.locals.push(LocalSlot {
            name: None,
            span,
            info: ValueInfo::from_type(ty),
            constraint: TypeConstraint::Declared,
            is_read: false,
            is_assigned: false,
            is_overwritten: false,
            value_set: None,
        });
        LocalId(self.locals.len() - 1)
    }

    /// A temporary that will hold only `value`.
    pub fn new_temporary_for(&mut self, value: &Expr) -> LocalId {
        let local = self.new_temporary(Type::Never, value.span);
        self.locals[local.0].info = self.value_info(value);
        local
    }

    /// Binds `name` to a local, or to its field at this position.
    pub fn bind_alias(&mut self, name: &str, local: LocalId, field: Option<usize>) {
        self.names.bind(name, LocalBinding(local, field));
    }

    /// Binds an outcome to `result`, and a record's fields to their names.
    pub fn bind_outcome(&mut self, outcome: LocalId, ty: &Type) {
        if let Type::Record(record) = ty {
            for (position, field) in record.fields.iter().enumerate() {
                self.bind_alias(&field.name, outcome, Some(position));
            }
        }
        self.bind_alias("result", outcome, None);
    }

    pub fn lookup_local(&self, name: &str) -> Option<LocalId> {
        self.names.get(name).map(|LocalBinding(local, _)| local)
    }

    /// Whether any local of this name has been read.
    pub fn is_name_read(&self, name: &str) -> bool {
        self.locals.iter().any(|slot| slot.name == Some(name) && slot.is_read)
    }

    pub fn read_local(&mut self, local: LocalId, span: Span) -> Expr {
        self.locals[local.0].is_read = true;
        self.peek_local(local, span)
    }

    /// Reads a local without marking it as used, for generated code.
    pub fn peek_local(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self.locals[local.0].info.ty.clone(), span)
    }

    pub fn read_binding(&mut self, binding: LocalBinding, span: Span) -> Expr {
        let ty = self.type_of_binding(binding);
        let whole = self.read_local(binding.0, span);
        match binding.1 {
            Some(field) => op(Op::Field(field), vec![whole], ty, span),
            None => whole,
        }
    }

    pub fn type_of_binding(&self, LocalBinding(local, field): LocalBinding) -> Type {
        match (&self.locals[local.0].info.ty, field) {
            (Type::Record(record), Some(field)) => record.fields[field].ty.clone(),
            (ty, _) => ty.clone(),
        }
    }

    /// Evaluates `value` once into a temporary, and returns an expression that reads it.
    pub fn spill(&mut self, value: Expr, statements: &mut Vec<Expr>) -> Expr {
        if matches!(value.kind, ExprKind::Constant(_)) {
            return value;
        }
        let (local, span) = (self.new_temporary_for(&value), value.span);
        statements.push(assign(local, value, span));
        self.read_local(local, span)
    }

    /// As `spill`, for callers where no local can be assigned before the last read.
    pub fn spill_unless_local(&mut self, value: Expr, statements: &mut Vec<Expr>) -> Expr {
        if matches!(value.kind, ExprKind::Local(_)) { value } else { self.spill(value, statements) }
    }

    /// Whether evaluating `value` may assign a named local, which makes evaluation order matter.
    pub fn assigns_named_local(&self, value: &Expr) -> bool {
        value.contains(|part| matches!(part.kind, ExprKind::Assign { local, .. } if self.locals[local.0].name.is_some()))
    }

    pub fn value_info(&self, value: &Expr) -> ValueInfo {
        ValueInfo { ty: narrowest_type(value), pool: self.pool_info(value) }
    }

    /// Checks code in a nested scope that may neither assign outer locals nor `return`.
    pub fn in_value_context<T>(&mut self, what: &'a str, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.value_context.replace((self.locals.len(), what));
        let first = self.names.shadowed.len();
        let result = f(self);
        for (name, previous) in self.names.shadowed.split_off(first).into_iter().rev() {
            self.names.restore(&name, previous);
        }
        self.names.value_context = outer;
        result
    }
}
