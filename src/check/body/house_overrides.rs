//! Records where base code reads a value that a house rule changed, for explanations to show.

use super::BodyChecker;
use crate::check::definitions::{Column, EnumInfo, ParameterDefault, TypedConstant};
use crate::check::ir_builders::constant_value;
use crate::check::symbol_table::{DefId, DefInfo};
use crate::program::{Expr, HouseOverride, Type, Value};
use crate::source::Span;
use crate::syntax::tree::Definition;

/// A cell or a default: its name, value and span, and the word or field value that selects it.
type HouseChange = (String, Value, Span, Value);

impl BodyChecker<'_, '_> {
    pub fn record_house_constant(&mut self, def: DefId, found: &TypedConstant, read_at: Span) {
        let DefInfo { name, definition, .. } = self.symbols[def];
        // A setting may have overridden the house rule's value.
        if let Definition::Const { value: given, .. } = definition
            && self.is_in_base(read_at)
            && self.is_in_house_rule(given.span)
            && let Some(TypedConstant { value, ty }) =
                self.definitions.declared_constant(def, read_at)
            && value == found.value
        {
            let (name, defined_at, only_if) = (name.text.clone(), given.span, None);
            self.house_overrides.push(HouseOverride {
                name,
                value,
                ty,
                defined_at,
                read_at,
                only_if,
            });
        }
    }

    /// For a read of the field at `position`, of type `ty`.
    pub fn record_house_default(
        &mut self,
        owner: &Expr,
        position: usize,
        ty: &Type,
        read_at: Span,
    ) {
        if self.is_in_base(read_at)
            && let Some(record) = self.definitions.record_of_type(&owner.ty)
            && let field = &record.fields[position]
            && let Some(ParameterDefault::Value(value)) = &field.default
            && self.is_in_house_rule(field.span)
        {
            let name = format!("default {}.{}", owner.ty, field.name.text);
            let known = constant_value(owner).and_then(|x| x.items().get(position));
            self.record_change(
                (name, value.clone(), field.span, value.clone()),
                known,
                ty,
                read_at,
            );
        }
    }

    /// For a read of the column at `position`. A cell with dice is marked where it is rolled.
    pub fn record_house_cells(
        &mut self,
        owner: &Expr,
        words: &EnumInfo,
        position: usize,
        column: &Column,
        read_at: Span,
    ) {
        if !self.is_in_base(read_at) {
            return;
        }
        for &(word, row) in &words.rows {
            let span = row.cells[position].span;
            // A setting may have overridden the house rule's cell.
            if self.is_in_house_rule(span)
                && let Some(cell) = column.cell(word).filter(|x| self.is_in_house_rule(x.span))
                && let Some(value) = cell.plain()
            {
                let name = format!("{}.{}", owner.ty.show(&Value::Word(word)), column.name);
                let change = (name, value.clone(), span, Value::Word(word));
                self.record_change(change, constant_value(owner), &column.ty, read_at);
            }
        }
    }

    /// `known` is the word or the field's value, if it is a constant.
    fn record_change(
        &mut self,
        change: HouseChange,
        known: Option<&Value>,
        ty: &Type,
        read_at: Span,
    ) {
        let (name, value, defined_at, when) = change;
        if known.is_none_or(|known| *known == when) {
            let (ty, only_if) = (ty.clone(), known.is_none().then_some(when));
            self.house_overrides.push(HouseOverride {
                name,
                value,
                ty,
                defined_at,
                read_at,
                only_if,
            });
        }
    }

    /// Whether house rules apply and `span` is outside them. Their own lines are already marked.
    fn is_in_base(&self, span: Span) -> bool {
        !self.definitions.program.house_rules.is_empty() && !self.is_in_house_rule(span)
    }

    fn is_in_house_rule(&self, span: Span) -> bool {
        self.definitions.program.house_rule_at(span, self.sources).is_some()
    }
}
