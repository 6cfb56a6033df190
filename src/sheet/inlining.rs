//! Inlines imported dice rules by partial evaluation: `targets.reaches(5)` is "D6 is 5 or more".
//!
//! Such rules are generic in the die and the count. With the arguments substituted and the dead
//! branches removed, little is left, and a player has nothing to look up.

use super::definitions::EntryId;
use super::phrases::Phrase;
use super::writer::Writer;
use crate::check::{name_of, strip_brackets};
use crate::program::Type;
use crate::syntax::tree::BinaryOperator::*;
use crate::syntax::tree::ComparisonOperator::NotEqual;
use crate::syntax::tree::{Argument, Definition, Expr, ExprKind::*, UnaryOperator};

const MAX_INLINE_DEPTH: usize = 2;

/// The value bound to a name inside an inlined rule.
pub struct InlineBinding {
    pub phrase: Phrase,
    pub int_value: Option<i64>,
    bool_value: Option<bool>,
    /// Whether printing it twice would read as rolling it twice.
    may_roll: bool,
    pub uses: usize,
    pub is_sum: bool,
}

/// A call's arguments, and the function that renders the callee's last expression.
type InlineCall<'s, 'a> = (&'a [Argument], &'s dyn Fn(&mut Writer<'a>, &'a Expr) -> Phrase);

impl<'a> Writer<'a> {
    /// `None` unless the call reduces to one simple phrase.
    pub fn try_inline(&mut self, def: EntryId, call: InlineCall<'_, 'a>) -> Option<Phrase> {
        let declared = self.modules.declaration(def);
        let is_scalar = |ty: &Type| matches!(ty, Type::Int(_) | Type::Number | Type::Bool);
        if def.module == 0
            || self.inline_depth >= MAX_INLINE_DEPTH
            || !declared.assumptions.is_empty()
            || !declared.inputs.iter().all(|input| is_scalar(&input.ty))
            || !self.modules.rolls_dice(def)
        {
            return None;
        }
        // A dry run that skips the arguments, so that nested calls are each rendered only once.
        self.inline(def, call, false)?;
        self.inline(def, call, true)
    }

    fn inline(&mut self, def: EntryId, call: InlineCall<'_, 'a>, is_final: bool) -> Option<Phrase> {
        let ((args, render), definition) = (call, &self.modules.entry(def).definition);
        let Definition::Rule { body, .. } = definition else { return None };
        let mut inner = Writer::for_definition(self.modules, def);
        inner.inline_depth = self.inline_depth + 1;
        inner.collect_locals(body);
        let bound = self.bind(def, args).into_iter();
        for ((param, argument), slot) in bound.zip(&self.modules.declaration(def).inputs) {
            let binding = match argument {
                Some(argument) => self.make_binding(argument, is_final),
                None => inner.make_binding(param.default.as_ref()?, is_final),
            };
            if slot.ty == Type::Bool && binding.bool_value.is_none() {
                return None;
            }
            inner.bindings.insert(&param.name.text, binding);
        }
        let (last, has_ties) = inner.reduce_body(body)?;
        let phrase = render(&mut inner, last);
        if inner.is_too_complex || inner.bindings.values().any(|x| x.may_roll && x.uses > 1) {
            return None;
        }
        if is_final {
            self.needs.extend(inner.needs);
        }
        Some(if has_ties { Phrase::compound(phrase.text + ", re-rolling ties") } else { phrase })
    }

    fn make_binding(&mut self, value: &'a Expr, is_final: bool) -> InlineBinding {
        let (int_value, bool_value) = (self.constant_int(value), self.constant_bool(value));
        let forwarded = name_of(value).and_then(|name| self.bindings.get(name));
        let may_roll =
            forwarded.map_or(int_value.is_none() && !self.is_variable(value), |x| x.may_roll);
        let phrase = if is_final { self.phrase(strip_brackets(value)) } else { Phrase::atomic("") };
        let is_sum =
            matches!(&value.kind, Binary(_, Add, more) if self.constant_int(more) != Some(0));
        InlineBinding { phrase, int_value, bool_value, may_roll, uses: 0, is_sum }
    }

    /// Substitutes a body's assignments. Returns its result, and whether ties are re-rolled.
    fn reduce_body(&mut self, body: &'a Expr) -> Option<(&'a Expr, bool)> {
        let (last, earlier) = statements(body).split_last()?;
        let mut has_ties = false;
        for statement in earlier {
            let Repeat { body, until } = &statement.kind else {
                self.bind_assignment(statement)?;
                continue;
            };
            statements(body).iter().try_for_each(|statement| self.bind_assignment(statement))?;
            if self.constant_bool(until) != Some(true) {
                has_ties = self.is_tie_break(until, last).then_some(true)?;
            }
        }
        let mut last = strip_brackets(last);
        while let If { condition, then, otherwise } = &last.kind {
            let holds = self.constant_bool(condition)?;
            last = strip_brackets(if holds { then } else { otherwise.as_ref()? });
        }
        let is_value = !matches!(last.kind, Block(_) | Match { .. } | Fail(_) | Return(_));
        is_value.then_some((last, has_ties))
    }

    fn bind_assignment(&mut self, statement: &'a Expr) -> Option<()> {
        let Assign { target, operator: None, value } = &statement.kind else { return None };
        let binding = self.make_binding(value, true);
        self.bindings.insert(name_of(target)?, binding).is_none().then_some(())
    }

    /// Whether a loop ends exactly when the two operands of `difference` are unequal.
    fn is_tie_break(&self, until: &Expr, difference: &Expr) -> bool {
        let is_same_name = |x, y| name_of(x).is_some() && name_of(x) == name_of(y);
        match (&until.kind, &difference.kind) {
            (Binary(rest, Or, never), _) if self.constant_bool(never) == Some(false) => {
                self.is_tie_break(rest, difference)
            }
            (Binary(a, Compare(NotEqual), b), Binary(c, Subtract, d)) => {
                is_same_name(a, c) && is_same_name(b, d)
            }
            _ => false,
        }
    }

    /// Constant-folds a condition, if the arguments determine it.
    fn constant_bool(&self, condition: &Expr) -> Option<bool> {
        match &strip_brackets(condition).kind {
            Bool(holds) => Some(*holds),
            Name(name) => self.bindings.get(&**name)?.bool_value,
            Unary(UnaryOperator::Not, inner) => Some(!self.constant_bool(inner)?),
            Binary(left, Compare(comparison), right) => {
                Some(comparison.holds(&self.constant_int(left)?, &self.constant_int(right)?))
            }
            Binary(left, operator @ (And | Or), right) => {
                let (absorbing, sides) =
                    (*operator == Or, [left, right].map(|x| self.constant_bool(x)));
                sides.contains(&Some(absorbing)).then_some(absorbing).or(sides[0].and(sides[1]))
            }
            _ => None,
        }
    }
}

fn statements(body: &Expr) -> &[Expr] {
    if let Block(all) = &body.kind { all } else { std::slice::from_ref(body) }
}
