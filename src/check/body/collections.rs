//! List and record literals, ranges, comprehensions and record updates.

use rustc_hash::FxHashMap;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::TailExprs;
use crate::check::coverage::{bounds_of, narrowest_type};
use crate::check::ir_builders::{collect, constant_value, op, when, yield_item};
use crate::check::messages::{duplicate, wrong_type};
use crate::check::types::{self, field_named, item_type, list_of, without_bounds};
use crate::program::{Bounds, Expr, FieldType, Op, Type};
use crate::source::{Span, limits, with_stack};
use crate::syntax::tree::{Expr as Ast, Name};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_list(&mut self, items: &'a [Ast], span: Span, expected: Expected) -> Expr {
        let items = self.lower_siblings(items, expected_item(expected));
        self.build_list(items, "items", span)
    }

    pub fn build_list(&mut self, items: Vec<Expr>, what: &str, span: Span) -> Expr {
        if items.len() > limits::LIST_LENGTH.max {
            return self
                .emit_error(limits::LIST_LENGTH.exceeded().label(span, "this list is too long"));
        }
        let (items, item) = self.unify(items, what);
        self.check_size(op(Op::MakeList, items, list_of(item), span))
    }

    /// Lowers values that should share a type, so that each can resolve the others' enum words.
    pub fn lower_siblings(
        &mut self,
        values: impl IntoIterator<Item = &'a Ast>,
        expected: Expected,
    ) -> Vec<Expr> {
        let values: Vec<_> = values.into_iter().collect();
        let mut shared = self.sibling_hint(&TailExprs::of(values.iter().copied()).values, expected);
        values.into_iter().map(|value| self.lower_sibling(value, &mut shared)).collect()
    }

    /// Lowers a value with its siblings' type as the hint, or sets that hint from the value.
    pub fn lower_sibling(&mut self, value: &'a Ast, shared: &mut Option<Type>) -> Expr {
        let value = self.lower_expr(value, Expected::of(shared.as_ref()));
        let contains_enum = |ty: &Type| ty.contains(&|part| matches!(part, Type::Enum(_)));
        if shared.is_none() && contains_enum(&value.ty) {
            *shared = Some(value.ty.clone());
        }
        value
    }

    pub fn lower_range(&mut self, first: &'a Ast, last: &'a Ast, span: Span) -> Expr {
        let ([first, last], item) = self.lower_range_ends(first, last);
        op(Op::Range, vec![first, last], list_of(item), span)
    }

    /// The ends of a range, and the type of the numbers in it.
    pub fn lower_range_ends(&mut self, first: &'a Ast, last: &'a Ast) -> ([Expr; 2], Type) {
        let ends = [first, last].map(|end| self.lower_int(end, "each end of a range"));
        let (low, high) = (bounds_of(&ends[0]).low, bounds_of(&ends[1]).high);
        (ends, Type::Int(if low <= high { Bounds::new(low, high) } else { Bounds::ANY }))
    }

    pub fn lower_comprehension(
        &mut self,
        item: &'a Ast,
        generators: &'a [(Name, Ast)],
        condition: Option<&'a Ast>,
        span: Span,
        expected: Expected,
    ) -> Expr {
        if generators.len() > limits::NESTING.max {
            return self
                .emit_error(limits::NESTING.exceeded().label(span, "each `for` is a level"));
        }
        let mut ty = Type::Never;
        let mut innermost = |this: &mut Self| {
            let condition = condition.map(|condition| this.lower_condition(condition));
            let item = this.lower_expr(item, expected_item(expected));
            ty = narrowest_type(&item);
            match condition {
                Some(condition) => when(condition, yield_item(item), span),
                None => yield_item(item),
            }
        };
        let body = self.in_value_context("a list's `for`", |this| {
            this.lower_generators(generators, span, &mut innermost)
        });
        let list = collect(body, ty.clone(), span);
        if ty == Type::Never && self.has_errors { self.poison(list) } else { self.check_size(list) }
    }

    fn lower_generators(
        &mut self,
        generators: &'a [(Name, Ast)],
        span: Span,
        innermost: &mut dyn FnMut(&mut Self) -> Expr,
    ) -> Expr {
        let Some(((name, over), inner)) = generators.split_first() else { return innermost(self) };
        self.lower_for(name, over, span, |this| {
            with_stack(|| this.lower_generators(inner, span, innermost))
        })
    }

    /// `(hits: 2, lost: no)`. Where a declared record is expected, it constructs that record.
    pub fn lower_record(&mut self, fields: &'a [(Name, Ast)], span: Span, hint: Expected) -> Expr {
        if let Some(declared) = hint.ty().and_then(|ty| self.definitions.record_of_type(ty)) {
            let given = fields.iter().map(|(name, value)| (Some(name), value));
            return self.lower_constructor(&declared, given.collect(), span);
        }
        let values = fields.iter().map(|(name, value)| {
            (name.text.clone(), self.lower_expr(value, expected_field(hint, &name.text)))
        });
        let values = values.collect();
        if self.has_duplicates(fields) {
            return self.error_expr(span);
        }
        self.build_record(values, span)
    }

    pub fn build_record(&mut self, fields: Vec<(String, Expr)>, span: Span) -> Expr {
        // A field's bounds are checked on every assignment, so only declared ones are kept.
        let each =
            fields.into_iter().map(|(name, x)| (FieldType { name, ty: without_bounds(&x.ty) }, x));
        let (fields, values) = each.unzip();
        self.check_size(op(Op::MakeRecord, values, types::record_of(fields), span))
    }

    fn has_duplicates(&mut self, fields: &[(Name, Ast)]) -> bool {
        let (mut seen, mut has_duplicates) = (FxHashMap::default(), false);
        for (name, _) in fields {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.report(duplicate("field", &name.text, name.span, first));
                has_duplicates = true;
            }
        }
        has_duplicates
    }

    pub fn lower_record_update(
        &mut self,
        record: &'a Ast,
        changes: &'a [(Name, Ast)],
        span: Span,
        expected: Expected,
    ) -> Expr {
        let mut record = self.lower_expr(record, Expected::of(expected.ty()));
        self.has_duplicates(changes);
        if changes.len() > limits::NESTING.max {
            return self
                .emit_error(limits::NESTING.exceeded().label(span, "each field is a level"));
        }
        if !matches!(record.ty, Type::Record(_) | Type::Never) {
            let diagnostic = wrong_type("`with` copies only a record", &record);
            record = self.emit_error(diagnostic.help("Put a record before `with`."));
        }
        let (owner, names) = (record.span, &self.definitions.program.record_names);
        let name = constant_value(&record).and_then(|value| names.get(value)).map(String::from);
        let updated = changes.iter().fold(record, |record, (name, value)| {
            self.lower_field_update(record, owner, name, value, span)
        });
        // Folding would lose the name of the constant that it began as.
        if let (Some(name), Some(value)) = (name, constant_value(&updated)) {
            self.definitions.program.record_names.insert(value, name);
        }
        updated
    }

    fn lower_field_update(
        &mut self,
        record: Expr,
        owner: Span,
        name: &Name,
        value: &'a Ast,
        span: Span,
    ) -> Expr {
        let Type::Record(fields) = record.ty.clone() else {
            self.has_unlowered_code = true;
            self.lower_expr(value, Expected::Hint(&Type::Never));
            return record;
        };
        let Some((position, field_type)) = field_named(&fields, &name.text) else {
            self.report_unknown_field(&record.ty, owner, name);
            self.lower_expr(value, Expected::Hint(&Type::Never));
            return record;
        };
        let value = self.lower_expr(value, Expected::Hint(field_type));
        let may_widen = fields.declared.is_none() && without_bounds(field_type) == *field_type;
        let wider = types::join(field_type, &without_bounds(&value.ty)).filter(|_| may_widen);
        let to = wider.as_ref().unwrap_or(field_type);
        let ty = match &wider {
            Some(wider) => types::map_fields(&fields, |at, old| {
                if at == position { wider } else { old }.clone()
            }),
            None => record.ty.clone(),
        };
        let what = format!("`{}`", name.text);
        let operands = vec![self.coerce(record, &ty, &what), self.coerce(value, to, &what)];
        op(Op::WithField(position), operands, ty, span)
    }

    pub fn check_size(&mut self, value: Expr) -> Expr {
        let span = value.span;
        match types::exceeded_limit(&value.ty) {
            Some(limit) => self.emit_error(limit.exceeded().label(span, "this holds too much")),
            None => value,
        }
    }
}

fn expected_item(expected: Expected) -> Expected {
    match expected.ty() {
        Some(Type::Never) => expected,
        ty => Expected::of(ty.and_then(item_type).filter(|item| **item != Type::Never)),
    }
}

pub fn expected_field<'t>(expected: Expected<'t>, name: &str) -> Expected<'t> {
    match expected.ty() {
        Some(Type::Never) => expected,
        Some(Type::Record(record)) => Expected::of(field_named(record, name).map(|(_, ty)| ty)),
        _ => Expected::Any,
    }
}
