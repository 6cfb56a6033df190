//! Records where base code reads a value that a house rule changed, for explanations to show.

use super::BodyChecker;
use crate::check::definitions::{ParameterDefault, TypedConstant};
use crate::check::ir_builders::constant_value;
use crate::check::symbol_table::{DefId, DefInfo};
use crate::program::{Attribute, Expr, HouseOverride, Op, Type, Value};
use crate::source::Span;
use crate::syntax::tree::Definition;

impl BodyChecker<'_, '_> {
    pub(super) fn record_house_constant(
        &mut self,
        def: DefId,
        found: &TypedConstant,
        read_at: Span,
    ) {
        let DefInfo { name, definition, .. } = self.definitions.symbols[def];
        // A setting may have overridden the house rule's value.
        if let Definition::Const { value: given, .. } = definition
            && self.is_in_base(read_at)
            && self.is_in_house_rule(given.span)
            && self
                .definitions
                .declared_constant(def, read_at)
                .is_some_and(|x| x.value == found.value)
        {
            let (name, TypedConstant { value, ty }) = (name.text.clone(), found.clone());
            let (given_at, only_if) = (given.span, None);
            self.house_values.push(HouseOverride {
                name,
                value,
                ty,
                defined_at: given_at,
                read_at,
                only_if,
            });
        }
    }

    /// `projection` reads a field or an attribute, of type `ty`.
    pub(super) fn record_house_projection(
        &mut self,
        owner: &Expr,
        projection: &Op,
        ty: &Type,
        read_at: Span,
    ) {
        if !self.is_in_base(read_at) {
            return;
        }
        let (changes, static_value) = match projection {
            Op::Attribute(attribute) => {
                (self.house_cell_changes(&owner.ty, attribute), constant_value(owner))
            }
            Op::Field(field) => {
                let static_value =
                    constant_value(owner).and_then(|record| record.items().get(*field));
                (
                    self.house_default_change(&owner.ty, *field).map(|change| vec![change]),
                    static_value,
                )
            }
            _ => return,
        };
        for HouseChange { name, value, given_at, when } in changes.into_iter().flatten() {
            if static_value.is_none_or(|static_value| *static_value == when) {
                let (ty, only_if) = (ty.clone(), static_value.is_none().then_some(when));
                self.house_values.push(HouseOverride {
                    name,
                    value,
                    ty,
                    defined_at: given_at,
                    read_at,
                    only_if,
                });
            }
        }
    }

    fn house_cell_changes(&self, owner: &Type, attribute: &Attribute) -> Option<Vec<HouseChange>> {
        let words = self.definitions.enum_of_type(owner)?;
        let (_, column) = words.columns.iter().find(|(name, _)| *name == attribute.name)?;
        let cells = words.rows.iter().map(|(word, row)| (*word, row.cells[*column].span));
        let changed = cells.filter(|(_, cell)| self.is_in_house_rule(*cell));
        let changes = changed.map(|(word, given_at)| HouseChange {
            name: format!("{}.{}", words.declared.words[word as usize], attribute.name),
            value: attribute.values[word as usize].clone(),
            given_at,
            when: Value::Word(word),
        });
        Some(changes.collect())
    }

    fn house_default_change(&mut self, owner: &Type, field: usize) -> Option<HouseChange> {
        let record = self.definitions.record_of_type(owner)?;
        let field = &record.fields[field];
        let Some(ParameterDefault::Value(value)) = &field.default else { return None };
        self.is_in_house_rule(field.span).then(|| HouseChange {
            name: format!("default {owner}.{}", field.name.text),
            value: value.clone(),
            given_at: field.span,
            when: value.clone(),
        })
    }

    /// Whether house rules apply and `span` is outside them. Their own lines are already marked.
    fn is_in_base(&self, span: Span) -> bool {
        !self.definitions.program.house_rules.is_empty() && !self.is_in_house_rule(span)
    }

    fn is_in_house_rule(&self, span: Span) -> bool {
        self.definitions.program.house_rule_at(span, self.definitions.sources).is_some()
    }
}

/// A cell or a default supplied by a house rule.
struct HouseChange {
    name: String,
    value: Value,
    given_at: Span,
    /// The change applies when the enum word, or the field, has this value.
    when: Value,
}
