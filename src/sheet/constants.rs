//! Constant folding, and the rendering of constants.

use super::definitions::EntryId;
use super::writer::Writer;
use crate::check::strip_brackets;
use crate::program::{Type, Value};
use crate::syntax::tree::{Definition, Expr, ExprKind, UnaryOperator};

impl<'a> Writer<'a> {
    /// The value of an integer literal or constant.
    pub fn constant_int(&self, expr: &Expr) -> Option<i64> {
        match &strip_brackets(expr).kind {
            ExprKind::Int(number) => Some(*number),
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

    /// Of two arguments, the other one and the one that is a constant.
    pub fn split_limit(&self, a: &'a Expr, b: &'a Expr) -> Option<(&'a Expr, i64)> {
        [(a, b), (b, a)].into_iter().find_map(|(x, limit)| Some((x, self.constant_int(limit)?)))
    }

    /// A constant among other words. A record or a list is referred to by name.
    pub fn render_named_constant(&mut self, def: EntryId) -> String {
        let declared = self.modules.declaration(def);
        if matches!(declared.ty, Type::Record(_) | Type::List(_)) && def.override_depth == 0 {
            self.needs.definitions.push(def);
            return self.lexicon.to_words(&declared.name);
        }
        let text = self.render_constant(def);
        // Among other words, the `+` of `4+` would read as "or more".
        if declared.ty.is_number() { text.trim_end_matches('+').into() } else { text }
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
