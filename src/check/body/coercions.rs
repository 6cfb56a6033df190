//! Implicit coercions, the unification of sibling types, and type mismatch errors.

use std::sync::Arc;

use super::{BodyChecker, Expected};
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::{collect, implicit, op, sequence, with_temporaries, yield_item};
use crate::check::messages::{error, format_list};
use crate::check::symbol_table::DefId;
use crate::check::types::{
    self, describe, field_named, has_same_representation, has_sum, is_coercible, is_subtype,
};
use crate::program::{
    EnumType, Expr, ExprKind, FunctionKind, Iterable, Op, Origin, RecordType, Type,
};
use crate::source::{Diagnostic, Fix, Help, Span, help, with_stack};
use crate::syntax::Precedence;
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

    fn type_mismatch_error(&self, value: &Expr, to: &Type, what: &str) -> Diagnostic {
        let (text, from) = (self.snippet(value.span), &value.ty);
        if *from == Type::Number && types::bounds(to).is_some() {
            let message = format!("{what} must be a whole number, but this may be a fraction");
            let label = if text.contains('/') { "`/` never rounds" } else { "nothing rounds this" };
            return error("needs-rounding", message, value.span, label).help(help!(
                "Say how to round it: {} goes down, {} up, and {} to the nearest.",
                self.wrap(value.span, "floor(", ")"),
                self.wrap(value.span, "ceil(", ")"),
                self.wrap(value.span, "round(", ")")
            ));
        }
        let (wanted, found) = (self.describe(to), self.describe(from));
        let message = format!("{what} must be {wanted}, but this is {found}");
        let help = match (from, to) {
            (Type::Bool, _) if to.is_number() => {
                help!(
                    "To count yes as 1, write {}.",
                    self.wrap_operand(value.span, Precedence::Condition, "(if ", " then 1 else 0)")
                )
            }
            (_, Type::Bool) if from.is_number() || has_sum(from) => {
                help!(
                    "Compare it with something, as in {}.",
                    self.wrap_operand(value.span, Precedence::Arithmetic, "", " > 0")
                )
            }
            (Type::List(item), _) if to.is_number() && is_coercible(item, to) => {
                help!("For the total of the list, write {}.", self.append(value.span, ".sum()"))
            }
            (Type::Pool(_), _) if to.is_number() => {
                "Count the ones you want with `.count(…)`.".into()
            }
            (Type::Pool(_), Type::List(_)) => {
                help!("For a list of its faces, write {}.", self.append(value.span, ".sorted()"))
            }
            (_, Type::List(item)) if is_coercible(from, item) => {
                help!("For a list of one, write {}.", self.wrap(value.span, "[", "]"))
            }
            (_, Type::Pool(_)) => {
                "Give dice here, or declare it `Int` if only the total matters.".into()
            }
            (_, Type::Record(record))
                if matches!(from, Type::Enum(_))
                    && let Some(field) = record.fields.iter().find(|field| field.ty == *from) =>
            {
                let (owner, name) = (what.trim_matches('`'), &field.name);
                let is_setting = self.spec.is_question
                    && self.spec.kind == FunctionKind::Synthetic
                    && self.surroundings(value.span).0 == format!("{owner}=");
                match is_setting {
                    true => help!(
                        "Set just that field: {}.",
                        Fix::replace(
                            Span { start: 0, ..value.span },
                            format!("{owner}.{name}={text}")
                        )
                    ),
                    false => help!(
                        "Put it in the record's field: {}.",
                        self.wrap(value.span, &format!("({name}: "), ")")
                    ),
                }
            }
            (_, Type::Enum(words)) => {
                format!("Give {}.", format_list(words.sources(), "or")).into()
            }
            _ => {
                self.suggest_field_access(value, to).unwrap_or_else(|| help!("Give {wanted} here."))
            }
        };
        error("wrong-type", message, value.span, format!("this is {found}")).help(help)
    }

    fn suggest_field_access(&self, value: &Expr, to: &Type) -> Option<Help> {
        let text = self.operand(value.span, Precedence::Postfix);
        if let Type::Record(record) = &value.ty {
            let field = record.fields.iter().find(|field| is_coercible(&field.ty, to))?;
            return Some(help!(
                "Pick one of its fields, as in {}.",
                self.append(value.span, &format!(".{}", field.name))
            ));
        }
        let (column, _) = *self.definitions.enum_of_type(&value.ty)?.columns.first()?;
        Some(help!("Pick one of its columns, as in `{text}.{column}`."))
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

    /// `value` conflicts with its siblings (`what`). The one at `first` has type `earlier`.
    pub fn type_clash(&self, what: &str, value: &Expr, earlier: &Type, first: Span) -> Diagnostic {
        let mut value = value;
        while let ExprKind::Block(statements) = &value.kind
            && let Some(last) = statements.last()
        {
            value = last;
        }
        let shadowing_help = self
            .shadowed_word_help(value.span, earlier)
            .or_else(|| self.shadowed_word_help(first, &value.ty));
        let (earlier, found) = (self.describe(earlier), self.describe(&value.ty));
        let message = format!("these {what} are of different kinds");
        let help = || help!("Make each of them {earlier}, or each {found}.");
        error("mixed-types", message, value.span, format!("this is {found}"))
            .label(first, format!("this is {earlier}"))
            .help(shadowing_help.unwrap_or_else(help))
    }

    /// Describes one side of a clash. Two modules may each declare a `Result`, so it says whose.
    pub fn describe(&self, ty: &Type) -> String {
        describe(&self.qualified(ty))
    }

    /// The type, with other modules' enums and records named as they are written here.
    fn qualified(&self, ty: &Type) -> Type {
        let declared = ty.declaration_id().filter(|&id| id < self.symbols.definitions.len());
        let owner = declared
            .map(|id| self.symbols[DefId(id)].scope)
            .filter(|&owner| owner != self.spec.scope);
        let name = owner.map(|owner| {
            let aliases = self.scope().modules.iter().filter(|(_, used)| **used == Some(owner));
            format!(
                "{}.{ty}",
                aliases.map(|(alias, _)| *alias).min().unwrap_or(self.symbols[owner].name)
            )
        });
        let is_hidden = declared.is_some_and(|id| self.scope().is_hidden(DefId(id)));
        let name = name.or_else(|| is_hidden.then(|| format!("base.{ty}")));
        match (ty, name) {
            (Type::Enum(words), Some(name)) => {
                Type::Enum(Arc::new(EnumType { name, ..EnumType::clone(words) }))
            }
            (Type::Record(record), Some(name)) => Type::Record(Arc::new(RecordType {
                declared: record.declared.as_ref().map(|(id, _)| (*id, name)),
                fields: record.fields.clone(),
            })),
            (Type::Record(record), None) if record.declared.is_none() => {
                types::map_fields(record, |_, field| self.qualified(field))
            }
            (Type::List(item), _) => types::list_of(self.qualified(item)),
            (Type::Pool(face), _) => types::pool_of(self.qualified(face)),
            _ => ty.clone(),
        }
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
