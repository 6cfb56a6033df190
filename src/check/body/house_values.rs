//! Records where base code reads a value that a house rule changed, for explanations to show.

use super::BodyChecker;
use crate::check::definitions::{ParameterDefault, TypedConstant};
use crate::check::ir_builders::constant_value;
use crate::check::symbol_table::{DefId, DefInfo};
use crate::program::{Attribute, Expr, HouseOverride, Op, Type, Value};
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
            self.house_values.push(HouseOverride { name, value, ty, defined_at, read_at, only_if });
        }
    }

    /// `op` reads a field or an attribute, of type `ty`.
    pub fn record_house_field(&mut self, owner: &Expr, op: &Op, ty: &Type, read_at: Span) {
        let known = constant_value(owner);
        let (changes, known) = match op {
            _ if !self.is_in_base(read_at) => return,
            Op::Attribute(attribute) => (self.cell_changes(&owner.ty, attribute), known),
            Op::Field(at) => {
                (self.default_change(&owner.ty, *at), known.and_then(|x| x.items().get(*at)))
            }
            _ => return,
        };
        let applies = |(.., when): &HouseChange| known.is_none_or(|known| known == when);
        for (name, value, defined_at, when) in changes.into_iter().flatten().filter(applies) {
            let (ty, only_if) = (ty.clone(), known.is_none().then_some(when));
            self.house_values.push(HouseOverride { name, value, ty, defined_at, read_at, only_if });
        }
    }

    fn cell_changes(&self, owner: &Type, attribute: &Attribute) -> Option<Vec<HouseChange>> {
        let words = self.definitions.enum_of_type(owner)?;
        let (_, column) = words.columns.iter().find(|(name, _)| *name == attribute.name)?;
        let cells = words.rows.iter().map(|(word, row)| (*word, row.cells[*column].span));
        let changes = cells.filter(|(_, cell)| self.is_in_house_rule(*cell)).map(|(word, cell)| {
            let name = format!("{}.{}", words.declared.words[word as usize], attribute.name);
            (name, attribute.values[word as usize].clone(), cell, Value::Word(word))
        });
        Some(changes.collect())
    }

    fn default_change(&mut self, owner: &Type, field: usize) -> Option<Vec<HouseChange>> {
        let field = &self.definitions.record_of_type(owner)?.fields[field];
        let Some(ParameterDefault::Value(value)) = &field.default else { return None };
        let name = format!("default {owner}.{}", field.name.text);
        let change = (name, value.clone(), field.span, value.clone());
        self.is_in_house_rule(field.span).then(|| vec![change])
    }

    /// Whether house rules apply and `span` is outside them. Their own lines are already marked.
    fn is_in_base(&self, span: Span) -> bool {
        !self.definitions.program.house_rules.is_empty() && !self.is_in_house_rule(span)
    }

    fn is_in_house_rule(&self, span: Span) -> bool {
        self.definitions.program.house_rule_at(span, self.sources).is_some()
    }
}
