//! `(attacker, defender) = exchange(…)`: a record's fields, in order, under new names.

use super::{BodyChecker, Expected};
use crate::check::ast_queries::name_of;
use crate::check::ir_builders::{assign, nothing, op};
use crate::check::messages::{duplicate, error, format_list};
use crate::check::types::describe;
use crate::program::{Expr, ExprKind, Op, Origin, Type};
use crate::source::Span;
use crate::syntax::tree::Expr as Ast;

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_unpacking(
        &mut self,
        names: &'a [Ast],
        target: Span,
        value: &'a Ast,
        span: Span,
    ) -> Expr {
        let value = self.lower_expr(value, Expected::Any);
        let fields = self.unpacked_fields(names.len(), target, &value);
        let record = self.new_temporary_for(&value);
        let origin = Origin::Assign { target, is_compound: false };
        let mut statements = vec![assign(record, value, span).with_origin(origin)];
        for (position, written) in names.iter().enumerate() {
            let Some(name) = name_of(written) else { continue };
            if let Some(first) = names[..position].iter().find(|x| name_of(x) == Some(name)) {
                self.report(duplicate("name", name, written.span, first.span));
            }
            let field = match fields.get(position) {
                Some(ty) => {
                    let record = self.peek_local(record, written.span);
                    op(Op::Field(position), vec![record], ty.clone(), written.span)
                }
                None => self.error_expr(written.span),
            };
            // The first statement explains the whole line.
            let store = self.lower_name_assignment(name, written.span, field);
            statements.push(store.with_origin(Origin::Plain));
        }
        statements.push(nothing(span));
        Expr::new(ExprKind::Block(statements), Type::Nothing, span)
    }

    /// The type of each field. Empty after an error.
    fn unpacked_fields(&mut self, count: usize, target: Span, value: &Expr) -> Vec<Type> {
        let diagnostic = match &value.ty {
            Type::Record(record) if record.fields.len() == count => {
                return record.fields.iter().map(|field| field.ty.clone()).collect();
            }
            Type::Never if !self.has_errors => return vec![Type::Never; count],
            Type::Never => return Vec::new(),
            Type::Record(record) => {
                let has = record.fields.len();
                let fields = if has == 1 { "field" } else { "fields" };
                let message = format!("there are {count} names here for {has} {fields}");
                let all = format_list(record.fields.iter().map(|field| &*field.name), "and");
                error("wrong-arguments", message, target, format!("{count} names"))
                    .label(value.span, format!("this has {all}"))
                    .help("Give each field a name, in order, or an underscore to leave it out.")
            }
            other => {
                let label = format!("this is {}", describe(other));
                error("wrong-type", "only a record can be unpacked", value.span, label)
                    .help("Give a record here, or set each name on a line of its own.")
            }
        };
        self.report(diagnostic);
        Vec::new()
    }
}
