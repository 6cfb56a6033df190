//! Implicit coercions, and the unification of sibling types.

use super::{BodyChecker, Expected};
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::{collect, implicit, op, sequence, with_temporaries, yield_item};
use crate::check::messages::error;
use crate::check::types::{
    self, describe, field_named, has_same_representation, has_sum, is_coercible, is_subtype,
};
use crate::program::{Expr, ExprKind, Iterable, Op, Origin, RecordType, Type};
use crate::source::{Span, with_stack};
use crate::syntax::tree::Expr as Ast;

impl<'a> BodyChecker<'_, 'a> {
    /// Lowers an expression and coerces it to `to`. `what` names its destination: "`figures`".
    pub fn lower_expr_as(&mut self, expr: &'a Ast, to: &Type, what: &str) -> Expr {
        let value = self.lower_expr(expr, Expected::Hint(to));
        self.coerce(value, to, what)
    }

    pub fn coerce(&mut self, value: Expr, to: &Type, what: &str) -> Expr {
        if is_coercible(&value.ty, to) {
            return self.convert(value, to, what);
        }
        if *to != Type::Never {
            self.report(self.type_mismatch_error(&value, to, what));
        }
        self.poison(value)
    }

    /// Replaces an erroneous value with the error placeholder, keeping its assignments.
    pub fn poison(&mut self, value: Expr) -> Expr {
        let span = value.span;
        sequence(vec![value], self.error_expr(span), span)
    }

    /// Replaces each numeric pool in the value, at any depth, with its sum, and any other with its
    /// faces alone.
    pub fn sum_pools(&mut self, value: Expr) -> Expr {
        let to = types::with_pools_summed(&value.ty);
        let value = self.convert(value, &to, "the total");
        let has_pool = to.contains(&|part| matches!(part, Type::Pool(_)));
        let ty = value.ty.clone();
        if has_pool { implicit(Op::Untracked, value, ty) } else { value }
    }

    /// Inserts the conversion to `to`, which `value` must be coercible to.
    fn convert(&mut self, value: Expr, to: &Type, what: &str) -> Expr {
        if is_subtype(&value.ty, to) || is_subtype(&narrowest_type(&value), to) {
            return value;
        }
        // A sum is an integer even where a fraction is allowed, and a conditional must be typed so.
        let to = if *to == Type::Number && has_sum(&value.ty) { &Type::INT } else { to };
        let (from, span) = (value.ty.clone(), value.span);
        if has_same_representation(&from, to) && !matches!(to, Type::Record(_)) {
            return implicit(Op::CheckBounds(to.clone(), what.into()), value, to.clone());
        }
        with_stack(|| match (self.convert_tails(value, to, what), &from, to) {
            (Ok(converted), ..) => converted,
            (Err(list), _, Type::List(item)) => self.convert_items(*list, item, what),
            (Err(record), Type::Record(from), Type::Record(fields)) => {
                let (statements, fields) = self.field_values(*record, from, fields);
                with_temporaries(statements, op(Op::MakeRecord, fields, to.clone(), span), span)
            }
            (Err(pool), ..) => {
                let ty = self.pool_sum_type(&pool);
                self.convert(implicit(Op::Sum, *pool, ty), to, what)
            }
        })
    }

    /// Pushes the conversion into tail positions, so that no pool is carried only to be summed.
    fn convert_tails(&mut self, value: Expr, to: &Type, what: &str) -> Result<Expr, Box<Expr>> {
        let kind = match value.kind {
            ExprKind::If { branches, otherwise } => {
                let mut convert_body = |body| self.convert(body, to, what);
                let branches =
                    branches.into_iter().map(|(c, body)| (c, convert_body(body))).collect();
                ExprKind::If { branches, otherwise: Box::new(convert_body(*otherwise)) }
            }
            ExprKind::Block(mut statements) => {
                let last = statements.pop().map(|last| self.convert(last, to, what));
                statements.extend(last);
                ExprKind::Block(statements)
            }
            ExprKind::Tagged(tag, inner) => {
                ExprKind::Tagged(tag, Box::new(self.convert(*inner, to, what)))
            }
            _ => return Err(Box::new(value)),
        };
        Ok(Expr { kind, ty: to.clone(), ..value })
    }

    fn convert_items(&mut self, list: Expr, item: &Type, what: &str) -> Expr {
        let (span, origin) = (list.span, list.origin);
        match list.kind {
            ExprKind::Op(Op::MakeList, items) => {
                let items = items.into_iter().map(|each| self.convert(each, item, what)).collect();
                op(Op::MakeList, items, types::list_of(item.clone()), span)
            }
            ExprKind::Collect(body) => {
                collect(self.convert_yield(*body, item, what), item.clone(), span)
                    .with_origin(origin)
            }
            _ => {
                let from = types::item_type(&list.ty).cloned().unwrap_or(Type::Never);
                let local = self.new_temporary(from, span);
                let body =
                    Box::new(yield_item(self.convert(self.peek_local(local, span), item, what)));
                let for_loop =
                    ExprKind::For { local, iterable: Box::new(Iterable::List(list)), body };
                let for_loop = Expr::new(for_loop, Type::Nothing, span);
                collect(for_loop, item.clone(), span).with_origin(Origin::ItemCoercion)
            }
        }
    }

    /// Converts the item yielded inside a comprehension's loops and condition.
    fn convert_yield(&mut self, step: Expr, item: &Type, what: &str) -> Expr {
        let mut inner = |step| with_stack(|| self.convert_yield(step, item, what));
        let kind = match step.kind {
            ExprKind::For { local, iterable, body } => {
                ExprKind::For { local, iterable, body: Box::new(inner(*body)) }
            }
            ExprKind::If { branches, otherwise } => {
                let branches = branches.into_iter().map(|(c, body)| (c, inner(body))).collect();
                ExprKind::If { branches, otherwise }
            }
            ExprKind::Yield(value) => ExprKind::Yield(Box::new(self.convert(*value, item, what))),
            kind => kind,
        };
        Expr { kind, ..step }
    }

    /// The statements to run first, and then the value of each field of `to`.
    fn field_values(
        &mut self,
        record: Expr,
        from: &RecordType,
        to: &RecordType,
    ) -> (Vec<Expr>, Vec<Expr>) {
        let (mut statements, span) = (Vec::new(), record.span);
        let same_field_order = from.fields.iter().zip(&to.fields).all(|(a, b)| a.name == b.name);
        let values = match record.kind {
            ExprKind::Op(Op::MakeRecord, values) if same_field_order => values,
            _ => {
                let spilled = self.spill_unless_local(record, &mut statements);
                let fields = to.fields.iter().filter_map(|field| field_named(from, &field.name));
                fields
                    .map(|(at, ty)| op(Op::Field(at), vec![spilled.clone()], ty.clone(), span))
                    .collect()
            }
        };
        let each = values.into_iter().zip(&to.fields);
        let converted = each.map(|(value, f)| self.convert(value, &f.ty, &format!("`{}`", f.name)));
        (statements, converted.collect())
    }

    /// Coerces the values to the join of their types. `what` names them: "branches".
    pub fn unify(&mut self, values: Vec<Expr>, what: &str) -> (Vec<Expr>, Type) {
        let (mut ty, mut first) = (Type::Never, None);
        let mut unified = Vec::with_capacity(values.len());
        for value in values {
            if let Some(joined) = types::join(&ty, &narrowest_type(&value)) {
                first = first.or((joined != Type::Never).then_some(value.span));
                ty = joined;
                unified.push(value);
                continue;
            }
            self.report(self.type_clash(what, &value, &ty, first.unwrap_or(value.span)));
            unified.push(self.poison(value));
        }
        (unified.into_iter().map(|value| self.coerce(value, &ty, "this")).collect(), ty)
    }

    /// Reports an error unless the values of `ty` are ordered.
    pub fn require_order(&mut self, ty: &Type, span: Span) {
        let non_contiguous_word =
            |part: &Type| self.definitions.enum_of_type(part)?.noncontiguous_word;
        let diagnostic = if let Some(word) = non_contiguous_word(ty) {
            let label = format!("`{word}` stands on rungs that are not neighbours");
            error("no-order", format!("the words of `{ty}` have no order"), span, label)
                .help("Test for the words that you mean, with `==` or `in [ … ]`.")
        } else if ty.contains(&|part| non_contiguous_word(part).is_some()) {
            let message = format!("{} has no order", describe(ty));
            error("no-order", message, span, "it holds words of a ladder that have none")
                .help("Compare the parts that you mean.")
        } else {
            return;
        };
        self.report(diagnostic);
    }
}
