//! Reports a value of the wrong type, and spells the conversion that would mend it.

use std::sync::Arc;

use super::BodyChecker;
use crate::check::messages::{error, format_list};
use crate::check::symbol_table::DefId;
use crate::check::types::{self, describe, has_sum, is_coercible};
use crate::program::{EnumType, Expr, ExprKind, FunctionKind, RecordType, Type};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::Precedence;

impl BodyChecker<'_, '_> {
    pub fn type_mismatch_error(&self, value: &Expr, to: &Type, what: &str) -> Diagnostic {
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
                tags: None,
            })),
            (Type::Record(record), None) if record.declared.is_none() => {
                types::map_fields(record, |_, field| self.qualified(field))
            }
            (Type::List(item), _) => types::list_of(self.qualified(item)),
            (Type::Pool(face), _) => types::pool_of(self.qualified(face)),
            _ => ty.clone(),
        }
    }
}
