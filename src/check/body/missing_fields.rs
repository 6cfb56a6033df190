//! Helps for a field that is read from the wrong value, from no value, or is not declared at all.

use super::{BodyChecker, Expected};
use crate::check::symbol_table::DefId;
use crate::check::types::field_named;
use crate::program::Type;
use crate::source::{Fix, Help, Span, help};
use crate::syntax::tree::Definition;

const MAX_OWNERS: usize = 4;

impl BodyChecker<'_, '_> {
    pub fn has_field(&self, ty: &Type, field: &str) -> bool {
        match ty {
            Type::Record(record) => field_named(record, field).is_some(),
            _ => self.definitions.enum_of_type(ty).is_some_and(|x| x.find_column(field).is_some()),
        }
    }

    /// Replaces `span` with `unit.uphill`, for each local that has such a field or column.
    pub fn owner_help(&self, field: &str, span: Span) -> Option<Help> {
        let has_field = |ty: &Type| self.has_field(ty, field);
        let mut paths = Vec::new();
        for (name, ty) in self.typed_locals() {
            if has_field(&ty) {
                paths.push(name.to_owned());
            } else if let Type::Record(record) = &ty {
                let inner = record.fields.iter().filter(|inner| has_field(&inner.ty));
                paths.extend(inner.map(|inner| format!("{name}.{}", inner.name)));
            }
        }
        paths.truncate(MAX_OWNERS);
        let fixes = paths.iter().map(|path| Fix::replace(span, format!("{path}.{field}")));
        (!paths.is_empty()).then(|| Help::write_one_of(fixes))
    }

    /// For a condition that nothing declares: makes it a field of the first record parameter.
    pub fn new_condition_help(&self, field: &str, span: Span, hint: Expected) -> Option<Help> {
        hint.ty().filter(|ty| **ty == Type::Bool)?;
        let mut parameters = self.locals[..self.parameter_count].iter();
        let (owner, (place, addition)) = parameters.find_map(|slot| {
            Some((slot.name?, self.field_addition(&slot.info.ty, field, span, hint)?))
        })?;
        let read = Fix::replace(span, format!("{owner}.{field}"));
        let help = help!("To make it a field, {place} {addition}, and write {read} here.");
        Some(help.with(addition.and(read)))
    }

    /// How to give the declared record `ty` the field, which is read at `span`.
    pub fn new_field_help(
        &self,
        ty: &Type,
        field: &str,
        span: Span,
        hint: Expected,
    ) -> Option<Help> {
        let (place, addition) = self.field_addition(ty, field, span, hint)?;
        Some(help!("For a new field, {place} {}.", addition))
    }

    /// Where the declaration goes, in words that lead up to it, and the declaration.
    fn field_addition(
        &self,
        ty: &Type,
        field: &str,
        span: Span,
        hint: Expected,
    ) -> Option<(String, Fix)> {
        let record =
            self.symbols[DefId(ty.declaration_id().filter(|_| matches!(ty, Type::Record(_)))?)];
        let Definition::Record(fields) = record.definition else { return None };
        let default = match hint.ty() {
            Some(Type::Bool) => "no",
            Some(ty) if ty.is_number() => "0",
            _ => "…",
        };
        let (name, member) = (&record.name.text, format!("{field} = {default}"));
        if record.name.span.file == span.file {
            let last = fields.iter().rfind(|last| last.span.file == span.file)?.span;
            let after = &self.sources.file(span.file).text[last.end as usize..];
            let line = after.split('\n').next().unwrap_or_default();
            // A doc that follows the last field stays with it.
            let fix = match line.split('#').next().is_some_and(|code| code.contains('}')) {
                true => Fix::after(last, format!(", {member}")),
                false => Fix::after(
                    Span { end: last.end + line.len() as u32, ..last },
                    format!("\n  {member}"),
                ),
            };
            return Some((
                format!("end `record {name}` with"),
                Fix { spellings: vec![member], ..fix },
            ));
        }
        let amendment = self.declare(span, &format!("amend {name} {{ {member} }}"));
        let files = self.scope().files;
        let is_house_rule = record.scope == self.spec.scope
            && files.contains(&span.file)
            && self.scope().layer_of(record.name.span.file) < self.scope().layer_of(span.file);
        let place = if is_house_rule { "add" } else { "use a house rule such as" };
        Some((place.into(), amendment.only_if(is_house_rule)))
    }

    /// The named locals in scope, in the order of their declarations.
    fn typed_locals(&self) -> impl Iterator<Item = (&str, Type)> {
        let names = self.locals.iter().filter_map(|slot| slot.name);
        names.filter_map(|name| Some((name, self.type_of_binding(self.names.get(name)?))))
    }
}
