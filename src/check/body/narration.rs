//! `say` and the texts of `fail`.
//!
//! A `say` is lowered to an empty statement that carries a [`Narration`]. Once the flow of the
//! whole body has been checked, each such statement is removed and its narration moves to a
//! neighbour, as does that of any `if`, `match` or `for` that does nothing but say.

use std::sync::Arc;

use super::{BodyChecker, Expected};
use crate::check::ir_builders::{choose, constant, equal, int, nothing};
use crate::check::messages::error;
use crate::check::types::has_sum;
use crate::program::{
    EnumType, Expr, ExprKind, MessagePart, Narration, Origin, Remark, SayPart, Type, UNREACHABLE,
    Value,
};
use crate::source::{Fix, Span, help, with_stack};
use crate::syntax::tree::{Expr as Ast, TextSegment};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_say(&mut self, segments: &'a [TextSegment], span: Span) -> Expr {
        (self.has_narration, self.definitions.program.has_narration) = (true, true);
        let parts = self.lower_text(segments, |this, ast| {
            this.in_value_context("a brace", |x| x.lower_expr(ast, Expected::Any))
        });
        let faults = parts.iter().filter_map(|part| match part {
            SayPart::Value(value) => self.definitions.check_brace(value),
            _ => None,
        });
        let faults: Vec<_> = faults.collect();
        // A house rule may give dice to a rule that its base calls in a brace. The line then goes unsaid.
        let is_inherited = self.scope().files.iter().rev().skip(1).any(|&file| file == span.file);
        if is_inherited && !faults.is_empty() {
            return nothing(span);
        }
        self.report_all(faults);
        let narration = Narration { before: vec![Remark::Say(parts, span)], after: Vec::new() };
        Expr { narration: Some(narration.into()), ..nothing(span) }
    }

    pub fn lower_fail(&mut self, segments: &'a [TextSegment], span: Span) -> Expr {
        let parts = self.lower_text(segments, Self::lower_subject);
        let message = parts.iter().map(|part| match part {
            SayPart::Text(text) => MessagePart::Text(text.clone()),
            SayPart::Value(x) => MessagePart::Value(Expr { ty: x.ty.to_prose(), ..x.clone() }),
            SayPart::Plural { one, other, number } => match &parts[*number] {
                SayPart::Value(number) => MessagePart::Value(pick_form(number, [one, other])),
                _ => MessagePart::Text(other.clone()),
            },
        });
        Expr::new(ExprKind::Fail("refused", message.collect()), Type::Never, span)
    }

    fn lower_text(
        &mut self,
        segments: &'a [TextSegment],
        lower: impl Fn(&mut Self, &'a Ast) -> Expr,
    ) -> Vec<SayPart> {
        let mut parts = Vec::new();
        for segment in segments {
            let part = match segment {
                TextSegment::Literal(text) => SayPart::Text(text.clone()),
                TextSegment::Interpolation(ast) => SayPart::Value(lower(self, ast)),
                TextSegment::Plural { one, other, span } => {
                    self.plural(&mut parts, one, other, *span)
                }
            };
            parts.push(part);
        }
        parts
    }

    /// Ties a plural to the nearest number in `before`, in a brace or in digits.
    fn plural(&mut self, before: &mut [SayPart], one: &str, other: &str, span: Span) -> SayPart {
        let is_space = |part: &SayPart| matches!(part, SayPart::Text(x) if x.trim().is_empty());
        let adjacent = before.iter().rposition(|part| !is_space(part));
        for (number, part) in before.iter_mut().enumerate().rev() {
            // One die is a number, and so is the total of any dice that the word follows directly.
            if let SayPart::Value(pool) = part
                && has_sum(&pool.ty)
                && (adjacent == Some(number) || self.pool_info(pool).count.high == 1)
            {
                *pool = self.sum_pools(pool.clone());
            }
            match part {
                SayPart::Value(value) if value.ty.is_number() || value.ty == Type::Never => {
                    return SayPart::Plural { one: one.into(), other: other.into(), number };
                }
                SayPart::Text(text) if let Some(figure) = last_figure(text) => {
                    return SayPart::Text(if figure == "1" { one } else { other }.into());
                }
                _ => {}
            }
        }
        let message = "no number comes before this to say which form is meant";
        self.report(error("plural-without-number", message, span, "one, or several?").help(help!(
            "Put the number in braces earlier in the text, or write just {}.",
            Fix::replace(span, other)
        )));
        SayPart::Text(other.into())
    }

    /// Leaves `expr` as it would have been with no `say` in it, but for its narrations.
    pub(super) fn set_narration_aside(&mut self, expr: &mut Expr) {
        let ExprKind::Block(statements) = &mut expr.kind else {
            if self.only_says(expr) {
                let remark = Remark::Statement(std::mem::replace(expr, nothing(expr.span)));
                expr.narration = Some(Narration { before: vec![remark], after: vec![] }.into());
            }
            return with_stack(|| expr.for_each_child_mut(&mut |x| self.set_narration_aside(x)));
        };
        let (mut kept, mut said, written) = (Vec::<Expr>::new(), Vec::new(), statements.len());
        for mut statement in statements.drain(..) {
            if self.only_says(&statement) {
                said.push(Remark::Statement(statement));
                continue;
            }
            with_stack(|| self.set_narration_aside(&mut statement));
            if !said.is_empty() {
                narration_of(&mut statement).before.splice(..0, said.drain(..));
            }
            kept.push(statement);
        }
        if !said.is_empty() {
            if kept.last().is_none_or(|last| last.ty != Type::Nothing) {
                kept.push(nothing(expr.span));
            }
            kept.last_mut().into_iter().for_each(|x| narration_of(x).after.append(&mut said));
        }
        let is_shortened = kept.len() < written && expr.origin == Origin::Plain;
        match kept.len() {
            1 if is_shortened => *expr = kept.remove(0),
            _ => *statements = kept,
        }
    }

    /// Whether a statement says something, and can have no other effect.
    fn only_says(&mut self, statement: &Expr) -> bool {
        // Only these keep their temporaries to themselves.
        let is_written =
            matches!(statement.origin, Origin::If | Origin::Match { .. } | Origin::For)
                || matches!(&statement.kind, ExprKind::Block(lines) if lines.is_empty());
        if statement.ty != Type::Nothing || !is_written {
            return false;
        }
        let (mut says, mut acts) = (false, false);
        statement.walk(&mut |expr| {
            says |= expr.narration.is_some();
            acts |= match &expr.kind {
                ExprKind::Assign { local, .. } => self.locals[local.0].name.is_some(),
                ExprKind::Fail(_, parts) => {
                    !matches!(&parts[..], [MessagePart::Text(text)] if text == UNREACHABLE)
                }
                ExprKind::While { .. } | ExprKind::Repeat { .. } | ExprKind::Return(_) => true,
                ExprKind::Discard | ExprKind::TestOp(..) => true,
                // A rule that is called for nothing but its own `fail`.
                ExprKind::Block(lines) => {
                    lines.iter().rev().skip(1).any(|line| line.ty != Type::Nothing)
                }
                ExprKind::If { branches, otherwise } if expr.ty == Type::Nothing => {
                    let mut bodies = branches.iter().map(|(_, body)| body).chain([&**otherwise]);
                    bodies.any(|body| !matches!(body.ty, Type::Nothing | Type::Never))
                }
                ExprKind::For { body, .. } => body.ty != Type::Nothing,
                _ => false,
            };
        });
        says && !acts && self.definitions.is_deterministic(statement)
    }
}

fn narration_of(expr: &mut Expr) -> &mut Narration {
    Arc::make_mut(expr.narration.get_or_insert_default())
}

/// The last number that stands as a word of its own in `text`.
fn last_figure(text: &str) -> Option<&str> {
    let words = text.split_whitespace().rev();
    let mut words = words.map(|word| word.trim_matches(|x: char| !x.is_alphanumeric()));
    words.find(|word| !word.is_empty() && word.chars().all(|x| x.is_ascii_digit() || x == '.'))
}

/// The form for `number`, as a word of an enum that has only the two.
fn pick_form(number: &Expr, forms: [&String; 2]) -> Expr {
    let span = number.span;
    let ty = Type::Enum(EnumType::new(u32::MAX, "", forms.map(String::clone).into(), false).into());
    let form = |position| constant(Value::Word(position), ty.clone(), span);
    let is_one = equal(number.clone(), int(1, span), span);
    choose(vec![(is_one, form(0))], form(1), ty.clone(), span)
}
