//! Inlines imported dice rules by partial evaluation: `targets.reaches(5)` is "D6 is 5 or more".
//!
//! Such rules are generic in the die and the count. With the arguments substituted and the dead
//! branches removed, little is left, and a player has nothing to look up.

use super::definitions::DefinitionId;
use super::phrases::Phrase;
use super::writer::SheetWriter;
use crate::check::{name_of, strip_brackets};
use crate::program::Type;
use crate::syntax::tree::{
    Argument, BinaryOperator, ComparisonOperator, Definition, Expr, ExprKind, UnaryOperator,
};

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

/// Renders a rule's last expression.
type RenderResult<'s, 'a> = &'s dyn Fn(&mut SheetWriter<'a>, &'a Expr) -> Phrase;

impl<'a> SheetWriter<'a> {
    /// `None` unless the call reduces to one simple phrase.
    pub fn try_inline(
        &mut self,
        def: DefinitionId,
        arguments: &'a [Argument],
        render: RenderResult<'_, 'a>,
    ) -> Option<Phrase> {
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
        self.inline_call(def, arguments, render, false)?;
        self.inline_call(def, arguments, render, true)
    }

    fn inline_call(
        &mut self,
        def: DefinitionId,
        arguments: &'a [Argument],
        render: RenderResult<'_, 'a>,
        is_final: bool,
    ) -> Option<Phrase> {
        let Definition::Rule { body, .. } = &self.modules.entry(def).definition else {
            return None;
        };
        let mut inner = SheetWriter::for_definition(self.modules, def);
        inner.inline_depth = self.inline_depth + 1;
        inner.collect_locals(body);
        for ((param, argument), slot) in self
            .bind_arguments(def, arguments)
            .into_iter()
            .zip(&self.modules.declaration(def).inputs)
        {
            let binding = match argument {
                Some(argument) => self.make_binding(argument, is_final),
                None => inner.make_binding(param.default.as_ref()?, is_final),
            };
            if slot.ty == Type::Bool && binding.bool_value.is_none() {
                return None;
            }
            inner.inline_bindings.insert(&param.name.text, binding);
        }
        let phrase = inner.inline_body(body, render)?;
        if inner.is_too_complex
            || inner.inline_bindings.values().any(|binding| binding.may_roll && binding.uses > 1)
        {
            return None;
        }
        if is_final {
            self.dependencies.extend(inner.dependencies);
        }
        Some(phrase)
    }

    fn make_binding(&mut self, value: &'a Expr, should_render: bool) -> InlineBinding {
        let (int_value, bool_value) = (self.constant_int(value), self.constant_bool(value));
        let forwarded = name_of(value).and_then(|name| self.inline_bindings.get(name));
        let may_roll =
            forwarded.map_or(int_value.is_none() && !self.is_variable(value), |x| x.may_roll);
        let phrase = if should_render {
            self.render_phrase(strip_brackets(value))
        } else {
            Phrase::atomic("")
        };
        let is_sum = matches!(&value.kind, ExprKind::Binary(_, BinaryOperator::Add, more) if self.constant_int(more) != Some(0));
        InlineBinding { phrase, int_value, bool_value, may_roll, uses: 0, is_sum }
    }

    /// Substitutes a body's assignments, and renders its result.
    fn inline_body(&mut self, body: &'a Expr, render: RenderResult<'_, 'a>) -> Option<Phrase> {
        let (last, earlier) = statements(body).split_last()?;
        let mut rerolls_ties = false;
        for statement in earlier {
            let ExprKind::Repeat { body, until } = &statement.kind else {
                self.bind_assignment(statement)?;
                continue;
            };
            statements(body).iter().try_for_each(|statement| self.bind_assignment(statement))?;
            if self.constant_bool(until) != Some(true) {
                rerolls_ties = self.is_tie_break(until, last).then_some(true)?;
            }
        }
        let mut last = strip_brackets(last);
        while let ExprKind::If { condition, then, otherwise } = &last.kind {
            last = strip_brackets(if self.constant_bool(condition)? {
                then
            } else {
                otherwise.as_ref()?
            });
        }
        if matches!(
            last.kind,
            ExprKind::Block(_) | ExprKind::Match { .. } | ExprKind::Fail(_) | ExprKind::Return(_)
        ) {
            return None;
        }
        let phrase = render(self, last);
        Some(if rerolls_ties {
            Phrase::compound(phrase.text + ", re-rolling ties")
        } else {
            phrase
        })
    }

    fn bind_assignment(&mut self, statement: &'a Expr) -> Option<()> {
        let ExprKind::Assign { target, operator: None, value } = &statement.kind else {
            return None;
        };
        let binding = self.make_binding(value, true);
        self.inline_bindings.insert(name_of(target)?, binding).is_none().then_some(())
    }

    /// Whether a loop ends exactly when the two operands of `difference` are unequal.
    fn is_tie_break(&self, until: &Expr, difference: &Expr) -> bool {
        use BinaryOperator::{Compare, Or, Subtract};
        match (&until.kind, &difference.kind) {
            (ExprKind::Binary(rest, Or, never), _) if self.constant_bool(never) == Some(false) => {
                self.is_tie_break(rest, difference)
            }
            (
                ExprKind::Binary(a, Compare(ComparisonOperator::NotEqual), b),
                ExprKind::Binary(c, Subtract, d),
            ) => [(a, c), (b, d)]
                .iter()
                .all(|(x, y)| name_of(x).is_some() && name_of(x) == name_of(y)),
            _ => false,
        }
    }

    /// Constant-folds a condition, if the arguments determine it.
    fn constant_bool(&self, condition: &Expr) -> Option<bool> {
        match &strip_brackets(condition).kind {
            ExprKind::Bool(holds) => Some(*holds),
            ExprKind::Name(name) => self.inline_bindings.get(&**name)?.bool_value,
            ExprKind::Unary(UnaryOperator::Not, inner) => Some(!self.constant_bool(inner)?),
            ExprKind::Binary(left, BinaryOperator::Compare(comparison), right) => {
                Some(comparison.holds(&self.constant_int(left)?, &self.constant_int(right)?))
            }
            ExprKind::Binary(
                left,
                operator @ (BinaryOperator::And | BinaryOperator::Or),
                right,
            ) => {
                let (absorbing, sides) =
                    (*operator == BinaryOperator::Or, [left, right].map(|x| self.constant_bool(x)));
                if sides.contains(&Some(absorbing)) {
                    Some(absorbing)
                } else {
                    sides[0].and(sides[1])
                }
            }
            _ => None,
        }
    }
}

fn statements(body: &Expr) -> &[Expr] {
    if let ExprKind::Block(all) = &body.kind { all } else { std::slice::from_ref(body) }
}
