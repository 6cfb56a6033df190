//! A plan's SSA variables. Each has one definition, and its own register at run time.

use rustc_hash::FxHashMap;

use super::{Repr, ValueInterner};
use crate::odds::Cause;
use crate::program::{Bounds, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub register: u32,
    pub repr: Repr,
    pub is_constant: bool,
}

#[derive(Debug, Default)]
pub struct Variables {
    /// Each variable's interval, used only to remove checks. A constant's is its value.
    bounds: Vec<Bounds>,
    constants: FxHashMap<(Repr, i64), Var>,
    /// Apart from the constants of equal value, so that a pass can tell that they are dead.
    placeholders: FxHashMap<Repr, Var>,
    /// What the rules call each register that has a name.
    pub names: FxHashMap<u32, Cause>,
    pub interner: ValueInterner,
    /// Whether only constants have known intervals.
    pub ignores_ranges: bool,
}

impl Variables {
    pub fn fresh(&mut self, repr: Repr, bounds: Bounds) -> Var {
        self.bounds.push(bounds);
        Var { register: self.count() - 1, repr, is_constant: false }
    }

    pub fn fresh_like_each(&mut self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|var| self.fresh_like(*var)).collect()
    }

    pub fn fresh_like(&mut self, var: Var) -> Var {
        self.fresh(var.repr, Bounds::ANY)
    }

    pub fn constant(&mut self, repr: Repr, bits: i64) -> Var {
        *self.constants.entry((repr, bits)).or_insert_with(|| {
            self.bounds.push(Bounds::new(bits, bits));
            Var { register: self.bounds.len() as u32 - 1, repr, is_constant: true }
        })
    }

    pub fn int(&mut self, number: i64) -> Var {
        self.constant(Repr::Int, number)
    }

    pub fn boolean(&mut self, value: bool) -> Var {
        self.constant(Repr::Bool, value.into())
    }

    /// A fixed value for a variable that is dead on some path, so that such paths merge.
    pub fn placeholder(&mut self, repr: Repr) -> Var {
        let bits = self.interner.encode(repr, &Value::Nothing);
        *self.placeholders.entry(repr).or_insert_with(|| {
            self.bounds.push(Bounds::new(bits, bits));
            Var { register: self.bounds.len() as u32 - 1, repr, is_constant: true }
        })
    }

    pub fn is_placeholder(&self, var: Var) -> bool {
        self.placeholders.get(&var.repr) == Some(&var)
    }

    pub fn constant_from(&mut self, repr: Repr, value: &Value) -> Var {
        let bits = self.interner.encode(repr, value);
        self.constant(repr, bits)
    }

    /// A constant in the narrowest representation that holds it.
    pub fn constant_of(&mut self, value: &Value) -> Var {
        let repr = match value {
            Value::Int(_) => Repr::Int,
            Value::Bool(_) => Repr::Bool,
            Value::Word(_) => Repr::Enum,
            _ => Repr::Interned,
        };
        self.constant_from(repr, value)
    }

    pub fn count(&self) -> u32 {
        self.bounds.len() as u32
    }

    pub fn bounds(&self, var: Var) -> Bounds {
        let is_known = var.repr != Repr::Interned && (var.is_constant || !self.ignores_ranges);
        if is_known { self.bounds[var.register as usize] } else { Bounds::ANY }
    }

    /// Bounds on all of these.
    pub fn hull(&self, vars: &[Var]) -> Bounds {
        vars.iter().map(|var| self.bounds(*var)).reduce(Bounds::hull).unwrap_or(Bounds::ANY)
    }

    pub fn constant_bits(&self, var: Var) -> Option<i64> {
        var.is_constant.then(|| self.bounds[var.register as usize].low)
    }

    pub fn constant_value(&self, var: Var) -> Option<Value> {
        self.constant_bits(var).map(|bits| self.interner.decode(var.repr, bits))
    }

    pub fn constant_or_nothing(&self, var: Var) -> Value {
        self.constant_value(var).unwrap_or(Value::Nothing)
    }

    /// The register file with the constants loaded.
    pub fn initial_registers(&self) -> Vec<i64> {
        self.bounds.iter().map(|bounds| bounds.low).collect()
    }
}

pub fn registers(vars: &[Var]) -> Vec<u32> {
    vars.iter().map(|var| var.register).collect()
}
