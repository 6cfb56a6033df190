//! `(attacker, defender) = exchange(…)`: a record's fields, in order, under new names.

use super::{BodyChecker, Expected};
use crate::check::ast_queries::name_of;
use crate::check::ir_builders::{assign, nothing, op};
use crate::check::messages::{duplicate, error, format_list, wrong_type};
use crate::check::symbol_table::DefId;
use crate::check::types::field_named;
use crate::program::{Expr, ExprKind, Op, Origin, RecordType, Type};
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
                Some((field, ty)) => {
                    let record = self.peek_local(record, written.span);
                    op(Op::Field(*field), vec![record], ty.clone(), written.span)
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

    /// The position of each field that the file at `span` knows, in the order that it knows them.
    /// A house rule that it does not see may have added others.
    fn known_fields(&self, record: &RecordType, span: Span) -> Vec<usize> {
        let Some((id, _)) = record.declared else { return (0..record.fields.len()).collect() };
        let known = self.symbols.inputs_seen_at(DefId(id as usize), span).iter();
        known.filter_map(|field| Some(field_named(record, &field.name.text)?.0)).collect()
    }

    /// The position and type of each field. Empty after an error.
    fn unpacked_fields(&mut self, count: usize, target: Span, value: &Expr) -> Vec<(usize, Type)> {
        let diagnostic = match &value.ty {
            Type::Never if !self.has_errors => {
                return (0..count).map(|x| (x, Type::Never)).collect();
            }
            Type::Never => return Vec::new(),
            Type::Record(record) => {
                let known = self.known_fields(record, target);
                let has = known.len();
                if has == count {
                    return known.into_iter().map(|x| (x, record.fields[x].ty.clone())).collect();
                }
                let fields = if has == 1 { "field" } else { "fields" };
                let message = format!("there are {count} names here for {has} {fields}");
                let all = format_list(known.iter().map(|&x| &*record.fields[x].name), "and");
                error("wrong-arguments", message, target, format!("{count} names"))
                    .label(value.span, format!("this has {all}"))
                    .help("Give each field a name, in order, or an underscore to leave it out.")
            }
            _ => wrong_type("only a record can be unpacked", value)
                .help("Give a record here, or set each name on a line of its own."),
        };
        self.report(diagnostic);
        Vec::new()
    }
}
