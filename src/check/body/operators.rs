//! Arithmetic, comparisons, `and`, `or`, `not` and `in`.

use super::pool_info::ComparisonSite;
use super::{BodyChecker, Expected};
use crate::check::ast_queries::{name_of, strip_brackets};
use crate::check::ir_builders::{
    all, any, constant_value, op, pattern_op, sequence, with_temporaries,
};
use crate::check::messages::{error, format_list, wrong_type};
use crate::check::types::{self, describe, is_coercible, item_type, join, list_of, without_bounds};
use crate::program::{ComparisonOperator, Expr, Op, PatternOp, Type};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::tree::{
    BinaryOperator::{self, *},
    Expr as Ast, ExprKind, UnaryOperator,
};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_unary(&mut self, operator: UnaryOperator, operand: &'a Ast, span: Span) -> Expr {
        if operator == UnaryOperator::Not {
            let operand = self.lower_expr_as(operand, &Type::Bool, "what follows `not`");
            return op(Op::Not, vec![operand], Type::Bool, span);
        }
        let operand = self.lower_expr(operand, Expected::Any);
        let operand = self.coerce(operand, &Type::Number, "what follows a sign");
        match operator {
            UnaryOperator::Minus => build_arithmetic(Op::Negate, vec![operand], span),
            _ if constant_value(&operand).is_some() => Expr { span, ..operand },
            _ => operand,
        }
    }

    pub fn lower_binary(
        &mut self,
        left: &'a Ast,
        operator: BinaryOperator,
        right: &'a Ast,
        span: Span,
        expected: Expected,
    ) -> Expr {
        match operator {
            And => all(vec![self.lower_condition(left), self.lower_condition(right)], span),
            Or => self.lower_or(left, right, span),
            Compare(comparison) => self.lower_comparison(left, comparison, right, span, expected),
            In => self.lower_membership(left, right, false, span),
            NotIn => {
                op(Op::Not, vec![self.lower_membership(left, right, true, span)], Type::Bool, span)
            }
            _ => {
                let is_ambiguous = self.check_ambiguous_count(left, right);
                let left =
                    self.lower_expr(left, Expected::of(expected.ty().filter(|ty| is_list(ty))));
                let value = self.lower_arithmetic(left, operator, right, span);
                if is_ambiguous { self.poison(value) } else { value }
            }
        }
    }

    /// In speech `roll == 5 or 6` lists two scores, so that error has its own help.
    fn lower_or(&mut self, left: &'a Ast, right: &'a Ast, span: Span) -> Expr {
        let first = self.lower_condition(left);
        let second = self.lower_expr(right, Expected::Hint(&Type::Bool));
        if let ExprKind::Binary(subject, Compare(ComparisonOperator::Equal), one) = &left.kind
            && !is_coercible(&second.ty, &Type::Bool)
        {
            let [subject, one, other] =
                [subject.span, one.span, right.span].map(|x| self.snippet(x));
            let label = format!("this is {}", describe(&second.ty));
            let found =
                error("wrong-type", "each side of `or` must be yes or no", right.span, label);
            let help = help!(
                "For either of them, write {}.",
                Fix::replace(span, format!("{subject} in [{one}, {other}]"))
            );
            self.report(found.help(help));
            return self.poison(sequence(vec![first], second, span));
        }
        any(vec![first, self.coerce(second, &Type::Bool, "a condition")], span)
    }

    /// `+`, `-`, `*` or `/`, whose left operand is already lowered.
    pub fn lower_arithmetic(
        &mut self,
        left: Expr,
        operator: BinaryOperator,
        right: &'a Ast,
        span: Span,
    ) -> Expr {
        let right = self.lower_expr(right, Expected::of(Some(&left.ty).filter(|ty| is_list(ty))));
        let (operation, symbol) = match operator {
            Add if is_list(&left.ty) || (left.ty == Type::Never && is_list(&right.ty)) => {
                return self.concat_lists(left, right, span);
            }
            Multiply if is_list(&left.ty) || is_list(&right.ty) => {
                return self.repeat_list([left, right], span);
            }
            Add => (Op::Add, "+"),
            Subtract => (Op::Subtract, "-"),
            Multiply => (Op::Multiply, "*"),
            _ => (Op::Divide, "/"),
        };
        let what = format!("each side of `{symbol}`");
        let left = self.coerce(left, &Type::Number, &what);
        build_arithmetic(operation, vec![left, self.coerce(right, &Type::Number, &what)], span)
    }

    fn repeat_list(&mut self, sides: [Expr; 2], span: Span) -> Expr {
        let list = usize::from(!is_list(&sides[0].ty));
        let (ty, mut operands) = (sides[list].ty.clone(), Vec::from(sides));
        let count = self.coerce(operands.remove(1 - list), &Type::INT, "the number of copies");
        operands.insert(1 - list, count);
        op(Op::Repeat, operands, ty, span)
    }

    fn concat_lists(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        if !is_list(&right.ty) && right.ty != Type::Never {
            let mut help = help!("To add one item, write {}.", self.wrap(right.span, "[", "]"));
            if !self.surroundings(left.span).1.starts_with("+=")
                && item_type(&left.ty).is_some_and(|item| is_coercible(item, &Type::Number))
            {
                help = help
                    .then(help!("To add up the list, write {}.", self.append(left.span, ".sum()")));
            }
            let diagnostic = wrong_type("`+` joins a list only to another list", &right);
            return self.emit_error(diagnostic.help(help));
        }
        let (lists, ty) = self.unify(vec![left, right], "lists");
        op(Op::Concat, lists, ty, span)
    }

    fn lower_comparison(
        &mut self,
        left: &'a Ast,
        comparison: ComparisonOperator,
        right: &'a Ast,
        span: Span,
        expected: Expected,
    ) -> Expr {
        let is_roll20 = is_roll20_count(left, comparison, right);
        let [left, right] = self.lower_operand_pair(left, comparison, right, span);
        let site =
            ComparisonSite { span, is_roll20, is_condition: expected.ty() == Some(&Type::Bool) };
        self.lint_total(&left, comparison, &right, site);
        self.lint_total(&right, mirrored(comparison), &left, site);
        let (left, right) = (self.sum_pools(left), self.sum_pools(right));
        self.lint_bare_percentage(&left.ty, &right);
        self.lint_bare_percentage(&right.ty, &left);
        let Some(ty) = common_type(&left.ty, &right.ty) else {
            return self.report_incomparable(left, &right.ty, right.span);
        };
        if !matches!(comparison, ComparisonOperator::Equal | ComparisonOperator::NotEqual) {
            self.require_ordered_scalar(&ty, span);
        }
        let sides = [left, right].map(|side| self.coerce(side, &ty, "this"));
        self.build_relation(Op::Compare(comparison), sides.into(), span)
    }

    /// Warns of `figures < 50%`, which asks whether there is less than half a figure.
    pub fn lint_bare_percentage(&mut self, compared: &Type, value: &Expr) {
        let text = self.snippet(value.span);
        let is_nonzero_number = |digits: &&str| digits.parse::<f64>().is_ok_and(|size| size != 0.0);
        let Some(digits) = text.strip_suffix('%').filter(is_nonzero_number) else { return };
        if types::bounds(compared).is_some() {
            let message = "a whole number is compared with a percentage";
            let warning = Diagnostic::warning("bare-percentage", message)
                .label(value.span, format!("this is just the fraction {digits}/100"));
            self.report(warning.help(help!(
                "For a share of something write `{text} * …`; for a score on `d%`, {}.",
                Fix::replace(value.span, digits)
            )));
        }
    }

    /// In an `expect` it is never constant-folded, since a failure shows both sides.
    fn build_relation(&self, relation: Op, sides: Vec<Expr>, span: Span) -> Expr {
        if self.is_in_expect && sides.iter().all(|side| side.ty != Type::Never) {
            return Expr::new(crate::program::ExprKind::Op(relation, sides), Type::Bool, span);
        }
        op(relation, sides, Type::Bool, span)
    }

    /// Lowers two operands that should share a type, so that either can resolve the other's words.
    fn lower_operand_pair(
        &mut self,
        left: &'a Ast,
        comparison: ComparisonOperator,
        right: &'a Ast,
        span: Span,
    ) -> [Expr; 2] {
        let is_local = |expr: &Ast| name_of(expr).is_some_and(|x| self.is_variable(x, expr.span));
        let right_leads = self.may_need_hint(left)
            && (!self.may_need_hint(right) || (is_local(right) && !is_local(left)));
        let (first, second) = if right_leads { (right, left) } else { (left, right) };
        let shared = (!is_local(first)).then(|| self.sibling_hint(&[left, right], Expected::Any));
        let shared = shared.flatten().filter(|_| self.may_need_hint(first));
        let first = self.lower_expr(first, Expected::of(shared.as_ref()));
        let is_negated = comparison == ComparisonOperator::NotEqual;
        let is_equality = is_negated || comparison == ComparisonOperator::Equal;
        let found =
            is_equality.then(|| self.check_tag_test((second, &first), (true, is_negated), span));
        let second = match found.flatten() {
            Some(error) if error.is_error() => self.emit_error(error),
            warning => {
                self.report_all(warning);
                self.lower_expr(second, Expected::Hint(&first.ty))
            }
        };
        if right_leads { [second, first] } else { [first, second] }
    }

    /// Rejects `<` and similar operators on booleans, lists, pools and unordered types.
    pub fn require_ordered_scalar(&mut self, ty: &Type, span: Span) {
        if !matches!(ty, Type::Bool | Type::List(_) | Type::Pool(_)) {
            return self.require_order(ty, span);
        }
        let message = format!("{} cannot be ranked as higher or lower", describe(ty));
        let help = "Compare numbers or words, or test these with `==` and `!=`.";
        self.report(error("no-order", message, span, "this puts them in order").help(help));
    }

    fn report_incomparable(&mut self, value: Expr, other: &Type, other_span: Span) -> Expr {
        let (found, wanted) = (self.describe(&value.ty), self.describe(other));
        let help = match (&value.ty, other) {
            (Type::Pool(_), _) | (_, Type::Pool(_)) => {
                "Count the faces you want with `.count(…)`.".into()
            }
            (Type::List(item), one) | (one, Type::List(item)) if is_coercible(one, item) => {
                "To look for an item in a list, use `in`, as in `6 in faces`.".into()
            }
            (Type::Enum(words), _) => {
                format!("Compare it with {}.", format_list(words.sources(), "or"))
            }
            _ => format!("Compare it with {found}."),
        };
        let message = format!("{found} cannot be compared with {wanted}");
        let diagnostic = error("wrong-type", message, value.span, format!("this is {found}"))
            .label(other_span, format!("this is {wanted}"));
        self.report(diagnostic.help(help));
        self.poison(value)
    }

    fn lower_membership(
        &mut self,
        item: &'a Ast,
        collection: &'a Ast,
        is_negated: bool,
        span: Span,
    ) -> Expr {
        if let ExprKind::Range(..) | ExprKind::OrMore(_) = strip_brackets(collection).kind {
            let item = self.lower_expr(item, Expected::Any);
            let item = self.sum_pools(item);
            let pattern = self.lower_filter([collection], &item.ty);
            return pattern_op(PatternOp::Matches, item, pattern, Type::Bool, span);
        }
        let is_literal = matches!(collection.kind, ExprKind::List(_));
        let (item, list) = if self.may_need_hint(item) && !is_literal {
            let list = self.lower_expr(collection, Expected::Any);
            if let Some(error) = self.check_tag_test((item, &list), (false, is_negated), span) {
                self.report(error);
                return self.poison(list);
            }
            (self.lower_expr(item, Expected::of(item_type(&list.ty))), list)
        } else {
            let members =
                if let ExprKind::List(members) = &collection.kind { &members[..] } else { &[] };
            let names: Vec<_> = members.iter().chain([item]).collect();
            let shared =
                self.sibling_hint(&names, Expected::Any).filter(|_| self.may_need_hint(item));
            let item = self.lower_expr(item, Expected::of(shared.as_ref()));
            let hint = list_of(item.ty.clone());
            (item, self.lower_expr(collection, Expected::Hint(&hint)))
        };
        let is_pool = matches!(list.ty, Type::Pool(_));
        let (item, list) =
            (self.sum_pools(item), if is_pool { list } else { self.sum_pools(list) });
        let each = item_type(&list.ty).cloned().or_else(|| self.require_list(&list, "looked in"));
        let Some(each) = each else { return self.poison(item) };
        let Some(ty) = common_type(&item.ty, &each) else {
            return self.report_incomparable(item, &each, list.span);
        };
        let list = if is_pool { list } else { self.coerce(list, &list_of(ty.clone()), "this") };
        let (mut item, mut statements) = (self.coerce(item, &ty, "this"), Vec::new());
        // The operation takes the list first, but the item must be evaluated first.
        if self.assigns_named_local(&list) {
            item = self.spill(item, &mut statements);
        } else if !is_atomic(&list) {
            item = self.spill_unless_local(item, &mut statements);
        }
        let contains = self.build_relation(Op::Contains, vec![list, item], span);
        with_temporaries(statements, contains, span)
    }
}

/// The result is an integer if all the operands are and the operation is not a division.
pub fn build_arithmetic(operation: Op, operands: Vec<Expr>, span: Span) -> Expr {
    let is_integer = operation != Op::Divide && operands.iter().all(|x| x.ty != Type::Number);
    op(operation, operands, if is_integer { Type::INT } else { Type::Number }, span)
}

/// Whether this is a constant or a local, so that it can be reordered with any roll.
pub fn is_atomic(value: &Expr) -> bool {
    use crate::program::ExprKind::{Constant, Local};
    matches!(value.kind, Constant(_) | Local(_))
}

/// A type in which two values can be compared. An anonymous record takes the other's type.
pub fn common_type(a: &Type, b: &Type) -> Option<Type> {
    let wider = || [(a, b), (b, a)].into_iter().find(|(from, to)| is_coercible(from, to));
    join(a, b).or_else(|| Some(strip_bounds(wider()?.1)))
}

fn strip_bounds(ty: &Type) -> Type {
    match ty {
        Type::Record(record) => types::map_fields(record, |_, field| strip_bounds(field)),
        Type::List(item) => list_of(strip_bounds(item)),
        _ => without_bounds(ty),
    }
}

/// `3d6>3`, written without spaces, which in Roll20 counts the dice that show 3 or more.
fn is_roll20_count(left: &Ast, comparison: ComparisonOperator, right: &Ast) -> bool {
    matches!(comparison, ComparisonOperator::Greater | ComparisonOperator::Less)
        && matches!(
            (&left.kind, &right.kind),
            (ExprKind::Dice { count: Some(_), .. }, ExprKind::Int(_))
        )
        && left.span.end + 1 == right.span.start
}

fn is_list(ty: &Type) -> bool {
    matches!(ty, Type::List(_))
}

/// The equivalent comparison with its operands swapped.
fn mirrored(comparison: ComparisonOperator) -> ComparisonOperator {
    match comparison {
        ComparisonOperator::Less => ComparisonOperator::Greater,
        ComparisonOperator::AtMost => ComparisonOperator::AtLeast,
        ComparisonOperator::Greater => ComparisonOperator::Less,
        ComparisonOperator::AtLeast => ComparisonOperator::AtMost,
        same => same,
    }
}
