//! Records what the rules call each variable, so that a warning can name those that are large.

use super::{FlatValue, Flattener};
use crate::odds::Cause;
use crate::odds::plan::Backend;
use crate::program::{Expr, ExprKind, Op, Type};
use crate::source::{Span, with_stack};

impl Flattener<'_> {
    /// To a designer, dice that have a name are their total.
    pub fn name_total(&mut self, expr: &Expr, value: &FlatValue) {
        if let ExprKind::Op(Op::Sum, dice) = &expr.kind
            && let (ExprKind::Local(local), Type::Pool(_)) = (&dice[0].kind, &dice[0].ty)
        {
            self.name_after(local.0, value);
        }
    }

    /// A variable keeps the first name that it is read by.
    pub fn name_after(&mut self, local: usize, value: &FlatValue) {
        if self.options.backend == Backend::Exact
            && let Some(declared) = self.frame.function.locals.get(local)
            && let Some(name) = &declared.name
        {
            self.name(value, &declared.ty, &mut vec![name], declared.span);
        }
    }

    fn name<'t>(&mut self, value: &FlatValue, ty: &'t Type, path: &mut Vec<&'t str>, span: Span) {
        if let Type::Record(record) = ty {
            for (value, field) in value.fields().iter().zip(&record.fields) {
                path.push(&field.name);
                with_stack(|| self.name(value, &field.ty, path, span));
                path.pop();
            }
        } else if let Some(var) = value.var().filter(|var| !var.is_constant) {
            let is_list = matches!(ty, Type::List(_));
            let cause = || Cause { name: Some(path.join(".")), span, count: 0, is_list };
            self.variables.names.entry(var.register).or_insert_with(cause);
        }
    }
}
