//! Lowers a column of `Tags`, whose cells list only the tags that each row has.

use rustc_hash::FxHashMap;

use super::{BodyChecker, Expected};
use crate::check::ir_builders::{boolean, int, op};
use crate::check::rows::single_entry;
use crate::check::types::record_of;
use crate::program::{Expr, FieldType, Op};
use crate::source::{Diagnostic, Span, limits};
use crate::syntax::tree::{Cell, Expr as Ast, ExprKind, Name};

/// The values of a column's tags, counting those that a row lacks.
const TAG_VALUES: limits::Limit = limits::Limit { max: 2_000_000, unit: "tags in a column" };

impl<'a> BodyChecker<'_, 'a> {
    /// Each cell as a record with a field for every tag in the column.
    pub fn lower_tag_cells(&mut self, cells: &[&'a Cell]) -> Vec<Expr> {
        let is_bare = |value: &Ast| matches!(value.kind, ExprKind::Bool(_));
        let (mut names, mut figures) = (Vec::new(), FxHashMap::<&str, Option<Span>>::default());
        for (name, value) in cells.iter().filter_map(|cell| tags_of(cell)).flatten() {
            let figure = figures.entry(&name.text).or_insert_with(|| {
                names.push(name.text.as_str());
                None
            });
            *figure = figure.or((!is_bare(value)).then_some(name.span));
        }
        let limit = [(limits::FIELDS, 1), (TAG_VALUES, cells.len())]
            .into_iter()
            .find(|(limit, rows)| names.len().saturating_mul(*rows) > limit.max);
        if let Some((limit, _)) = limit {
            let error = limit.exceeded().label(cells[0].span, "this column has too many tags");
            return vec![self.emit_error(error); cells.len()];
        }
        let mut doubtful = FxHashMap::default();
        let records = cells.iter().map(|cell| {
            let Some(tags) = tags_of(cell) else { return self.lower_cell(cell, &mut None) };
            let values = names.iter().map(|&name| {
                match (tags.iter().find(|(tag, _)| tag.text == name), figures[name]) {
                    (None, None) => boolean(false, cell.span),
                    (None, Some(_)) => int(0, cell.span),
                    (Some((tag, Ast { kind: ExprKind::Bool(has), .. })), Some(figure)) => {
                        doubtful.entry(name).or_insert((tag.span, figure));
                        int(i64::from(*has), tag.span)
                    }
                    (Some((_, value)), _) => {
                        self.prescan([value]);
                        let value = self.lower_expr(value, Expected::Any);
                        self.sum_pools(value)
                    }
                }
            });
            let values: Vec<_> = values.collect();
            let fields = names.iter().zip(&values);
            let fields = fields.map(|(&name, x)| FieldType { name: name.into(), ty: x.ty.clone() });
            let ty = record_of(fields.collect());
            op(Op::MakeRecord, values, ty, cell.span)
        });
        let records = records.collect();
        for (name, (bare, figure)) in doubtful {
            let warning =
                Diagnostic::warning("bare-tag", format!("`{name}` is taken to be 1 here"))
                    .label(bare, "this has no figure")
                    .label(figure, "but this has");
            self.report(warning.help("Write its figure after it."));
        }
        records
    }
}

fn tags_of(cell: &Cell) -> Option<&[(Name, Ast)]> {
    if let ExprKind::Record(tags) = &single_entry(cell)?.kind { Some(tags) } else { None }
}
