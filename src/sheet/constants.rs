//! Constant folding, and the rendering of constants.

use super::definitions::EntryId;
use super::writer::Writer;
use crate::check::strip_brackets;
use crate::program::{Type, Value};
use crate::source::with_stack;
use crate::syntax::tree::{Definition, Expr, ExprKind, UnaryOperator};

impl<'a> Writer<'a> {
    /// The value of an integer literal or constant.
    pub fn constant_int(&self, expr: &Expr) -> Option<i64> {
        for (name, pick) in [("min", i64::min as fn(_, _) -> _), ("max", i64::max)] {
            if let Some([a, b]) = self.match_builtin(name, expr) {
                return with_stack(|| Some(pick(self.constant_int(a)?, self.constant_int(b)?)));
            }
        }
        match &strip_brackets(expr).kind {
            ExprKind::Int(number) => Some(*number),
            ExprKind::Name(name) if let Some(bound) = self.bindings.get(&**name) => bound.int_value,
            ExprKind::Unary(UnaryOperator::Plus, size) => self.constant_int(size),
            ExprKind::Unary(UnaryOperator::Minus, size) => self.constant_int(size)?.checked_neg(),
            _ => match self.constant_value(strip_brackets(expr))? {
                (_, Value::Int(number)) => Some(*number),
                _ => None,
            },
        }
    }

    pub fn constant_value(&self, expr: &Expr) -> Option<(&'a Type, &'a Value)> {
        let declared =
            self.modules.declaration(self.definition_of(expr).filter(|x| x.override_depth == 0)?);
        Some((&declared.ty, declared.value.as_ref()?))
    }

    /// "5 (rear element)". A record or a list is referred to by name only.
    pub fn render_named_constant(&mut self, def: EntryId) -> String {
        let (declared, entry) = (self.modules.declaration(def), self.modules.entry(def));
        let name = self.lexicon.to_words(&declared.name);
        if matches!(declared.ty, Type::Record(_) | Type::List(_)) && def.override_depth == 0 {
            self.needs.definitions.push(def);
            return name;
        }
        let is_assumed = !entry.assumptions.is_empty();
        self.needs.definitions.extend((is_assumed && def.override_depth == 0).then_some(def));
        // Among other words, the `+` of `4+` would read as "or more".
        let (value, dagger) = (self.render_constant(def), if is_assumed { "†" } else { "" });
        format!("{}{dagger} ({name})", value.trim_end_matches('+'))
    }

    /// A constant's value. `50%`, `3:2` and `4+` stay as they were written.
    pub fn render_constant(&self, def: EntryId) -> String {
        let declared = self.modules.declaration(def);
        let Definition::Const { value, .. } = &self.modules.entry(def).definition else {
            return String::new();
        };
        let is_literal = matches!(value.kind, ExprKind::Number(_) | ExprKind::OrMore(_));
        match declared.value.as_ref().filter(|_| !is_literal && def.override_depth == 0) {
            Some(evaluated) => self.value_text(&declared.ty, evaluated),
            None => Writer::for_definition(self.modules, def).term(value),
        }
    }
}
