//! Lowers the cells of an enum's or a ladder's column, and the reads of it.
//!
//! A column of plain values is read by one [`Op::Attribute`]. In a column with dice, that gives the
//! number of the word's distinct cell, and a function of that number has a branch for each roll.

use std::rc::Rc;
use std::sync::Arc;

use super::{BodyChecker, Expected, FunctionSpec, PoolInfo};
use crate::check::definitions::{CellContent, CellValue, Column, EnumInfo};
use crate::check::ir_builders::{choose, constant, constant_value, equal, int, nothing, op};
use crate::check::rows::single_entry;
use crate::check::types::join;
use crate::program::{
    Attribute, Bounds, Expr, ExprKind, Fault, FunctionId, FunctionKind, Op, Type, Value,
};
use crate::source::{Span, with_stack};
use crate::syntax::tree::Cell;

#[derive(Clone)]
pub struct ColumnAccess {
    /// From a word to its value or, if there is a `roller`, to that function's argument.
    attribute: Arc<Attribute>,
    roller: Option<FunctionId>,
}

impl<'a> BodyChecker<'_, 'a> {
    /// The cells, converted to one type, and a placeholder for the body.
    pub fn lower_column_cells(
        &mut self,
        cells: &[&'a Cell],
        name: &str,
        (declared, has_tags): (Option<&Type>, bool),
    ) -> (Vec<(Expr, PoolInfo)>, Expr) {
        let values = match has_tags {
            true => self.lower_tag_cells(cells),
            false => self.lower_plain_cells(cells, name, declared),
        };
        let (values, _) = self.unify(values, "cells");
        // Flow analysis looks only at the body.
        let computed = values.iter().filter(|value| constant_value(value).is_none()).cloned();
        let statements = computed.chain([nothing(self.spec.span)]).collect();
        let pools: Vec<_> = values.iter().map(|value| self.pool_info(value)).collect();
        let values = values.into_iter().zip(pools).collect();
        (values, Expr::new(ExprKind::Block(statements), Type::Nothing, self.spec.span))
    }

    fn lower_plain_cells(
        &mut self,
        cells: &[&'a Cell],
        name: &str,
        declared: Option<&Type>,
    ) -> Vec<Expr> {
        let entries = cells.iter().copied().filter_map(single_entry);
        let mut shared = self.branch_hint(entries, Expected::of(declared));
        let values = cells.iter().map(|cell| {
            let value = self.lower_cell(cell, &mut shared);
            match declared {
                Some(ty) => self.coerce(value, ty, &format!("`{name}`")),
                None => value,
            }
        });
        values.collect()
    }

    /// `word.column`. A missing cell is an error at once if its row `is_named` outright.
    pub fn lower_column_read(
        &mut self,
        words: &EnumInfo<'a>,
        heading: (&str, usize),
        (word, is_named): (Expr, bool),
        span: Span,
    ) -> Expr {
        self.definitions.record_member_read(&word, heading.0, span);
        // A setting on a cell sees its own column as it was, as one on a constant does.
        let (settings, def) = (self.definitions.settings, words.def());
        let own = self.spec.setting.filter(|&at| settings[at].sets(def, heading.0));
        let position = own.unwrap_or(settings.len());
        let Some(column) = self.definitions.column_before(position, words, heading, span) else {
            return self.poison(word);
        };
        let named = constant_value(&word).filter(|_| is_named);
        if let Some(Err(missing)) = named.map(|word| &column.cells[word.as_int() as usize]) {
            return self.emit_error(Fault::MissingCell(missing.clone()).to_diagnostic(span));
        }
        self.record_house_cells(&word, words, heading.1, &column, span);
        if self.definitions.holes.is_some() && word.ty != Type::Never {
            let access = column.access.get_or_init(|| self.build_access(&column));
            // A setting's own view of the column is not the one that a cell fills in.
            let is_plain = access.roller.is_none() && own.is_none();
            let source = (&*column, is_plain.then(|| access.attribute.clone()));
            if let Some(hole) = self.definitions.column_hole((def, heading.1), source, &word, span)
            {
                return hole;
            }
        }
        self.read_column(&column, word, span)
    }

    /// `word.column.field` for a column with dice, which rolls only the dice of that field.
    pub fn try_read_column_field(&mut self, cell: &Expr, field: usize, span: Span) -> Option<Expr> {
        let (column, word) = self.definitions.rolled_read(cell)?;
        let column = column.field(field)?;
        Some(self.read_column(&column, word.clone(), span))
    }

    fn read_column(&mut self, column: &Rc<Column>, word: Expr, span: Span) -> Expr {
        let access = column.access.get_or_init(|| self.build_access(column));
        let lookup = Op::Attribute(access.attribute.clone());
        let known = constant_value(&word).and_then(|word| column.cell(word.as_int() as u32));
        let Some(roller) = access.roller else {
            return op(lookup, vec![word], column.ty.clone(), span);
        };
        let result = self.definitions.program[roller].result_type.clone();
        let ty = match (known, &result) {
            (Some(cell), _) if let Some(value) = cell.plain() => {
                return constant(value.clone(), result, span);
            }
            (Some(CellValue { ty: narrower @ Type::Int(_), .. }), Type::Int(_)) => narrower.clone(),
            _ => result,
        };
        // Left unfolded, since an explanation names the row.
        let position = Expr::new(ExprKind::Op(lookup, vec![word]), position_type(column), span);
        Expr::new(ExprKind::Call(roller, vec![(0, position)]), ty, span)
    }

    fn build_access(&mut self, column: &Rc<Column>) -> ColumnAccess {
        let plain: Option<Vec<_>> = column.values.iter().map(|x| x.plain().cloned()).collect();
        let roller = plain.is_none().then(|| self.add_roller(column));
        let positions = || (0..column.values.len() as i64).map(Value::Int).collect();
        let values = plain.unwrap_or_else(positions);
        let unread = values.first().cloned().unwrap_or_else(|| column.ty.placeholder());
        let value = |cell: &Result<usize, _>| cell.as_ref().map_or(&unread, |&at| &values[at]);
        let missing = (0..).zip(&column.cells);
        let attribute = Attribute {
            name: column.name.clone(),
            values: column.cells.iter().map(value).cloned().collect(),
            missing: missing.filter_map(|(word, x)| Some((word, x.clone().err()?))).collect(),
        };
        ColumnAccess { attribute: Arc::new(attribute), roller }
    }

    fn add_roller(&mut self, column: &Rc<Column>) -> FunctionId {
        let spec = FunctionSpec {
            name: column.name.clone(),
            kind: FunctionKind::Column,
            declared_result: column.declared.clone().filter(|ty| *ty == Type::Number),
            ..FunctionSpec::hidden(self.spec.scope, column.span)
        };
        let lowered = BodyChecker::lower(self.definitions, spec, |body| body.lower_roller(column));
        let roller = self.definitions.add_function(lowered);
        self.definitions.rolled_columns.insert(roller, column.clone());
        roller
    }

    /// A branch for each cell with dice, and one for all the plain cells.
    fn lower_roller(&mut self, column: &Column) -> Expr {
        let span = column.span;
        let position = self.declare_anonymous_parameter(position_type(column), span);
        let position = self.read_local(position, span);
        let (mut conditions, mut bodies) = (Vec::new(), Vec::new());
        for (at, cell) in (0..).zip(&column.values).filter(|(_, cell)| cell.plain().is_none()) {
            conditions.push(equal(position.clone(), int(at, span), span));
            bodies.push(self.roll_cell(cell));
        }
        let plain = || column.values.iter().filter_map(|cell| Some((cell.plain()?, &cell.ty)));
        if let Some((first, ty)) = plain().next() {
            let ty = plain().fold(ty.clone(), |all, (_, ty)| join(&all, ty).unwrap_or(all));
            let values = column.values.iter().map(|cell| cell.plain().unwrap_or(first).clone());
            let (name, values) = (column.name.clone(), values.collect());
            let attribute = Attribute { name, values, missing: Default::default() };
            bodies.push(op(Op::Attribute(Arc::new(attribute)), vec![position], ty, span));
        }
        let (mut bodies, ty) = self.unify(bodies, "cells");
        let otherwise = bodies.pop().unwrap_or_else(|| nothing(span));
        choose(conditions.into_iter().zip(bodies).collect(), otherwise, ty, span)
    }

    fn roll_cell(&mut self, CellValue { content, ty, span }: &CellValue) -> Expr {
        match content {
            CellContent::Plain(value) => constant(value.clone(), ty.clone(), *span),
            CellContent::Rolled(id) => {
                Expr::new(ExprKind::Call(*id, Vec::new()), ty.clone(), *span)
            }
            CellContent::Fields(fields) => {
                let fields = fields.iter().map(|field| with_stack(|| self.roll_cell(field)));
                op(Op::MakeRecord, fields.collect(), ty.clone(), *span)
            }
        }
    }
}

fn position_type(column: &Column) -> Type {
    Type::Int(Bounds::new(0, column.values.len() as i64 - 1))
}
