//! Renders calls: `strength(attacker, charging: yes)` is "Strength (attacker, charging)".
//!
//! A reader assumes that a parameter is the caller's variable of the same name, so only the
//! arguments that differ from those are printed. A modifier's amount prints fewer still.

use super::definitions::EntryId;
use super::writer::Writer;
use crate::check::{DeclarationKind, name_of, strip_brackets};
use crate::program::Type;
use crate::syntax::tree::{Argument, Expr, ExprKind::*, Field};

/// A call that prints more arguments than this is unreadable.
const MAX_ARGUMENTS: usize = 3;

impl<'a> Writer<'a> {
    pub fn render_call(&mut self, def: EntryId, args: &'a [Argument]) -> String {
        if self.modules.declaration(def).kind != DeclarationKind::Record {
            return self.reference(def) + &self.arguments(def, args, None);
        }
        let given = self.bind(def, args).into_iter().filter_map(|(field, x)| Some((field, x?)));
        let fields: Vec<_> =
            given.map(|(field, x)| self.named_value(&field.name.text, x)).collect();
        if fields.is_empty() { self.reference(def) } else { fields.join(", ") }
    }

    /// The title of a definition that must then be on the sheet. A helper cannot be named, nor can
    /// another module's rule, which was not written for this game's players.
    pub fn reference(&mut self, def: EntryId) -> String {
        let is_rule = self.modules.declaration(def).kind == DeclarationKind::Rule;
        self.is_unreadable |= self.modules.entry(def).is_helper || (is_rule && def.module != 0);
        self.needs.definitions.push(def);
        self.title(def)
    }

    /// " (defender, charging)", without the argument `omitted`. It may be empty.
    pub fn arguments(
        &mut self,
        def: EntryId,
        args: &'a [Argument],
        omitted: Option<&Expr>,
    ) -> String {
        let (bound, mut printed) = (self.bind(def, args), Vec::new());
        for (position, &(param, value)) in bound.iter().enumerate() {
            let differs = value.is_some_and(|value| self.tells_calls_apart(def, position, value));
            let name = param.name.text.as_str();
            let is_zero = |default: &Expr| matches!(default.kind, Bool(false) | Int(0));
            match value {
                None if !self.has_parameter(name) && param.default.iter().all(is_zero) => {}
                None => {
                    let default = Writer::for_definition(self.modules, def).render_default(param);
                    printed.push(format!("{}: {default}", self.lexicon.to_words(name)));
                }
                Some(value) if omitted.is_some_and(|x| x.span == value.span) => {}
                Some(value) if !differs && self.goes_without_saying(name, value) => {}
                Some(value)
                    if matches!(self.type_of(value), Some(Type::Record(_)))
                        || (bound.len() == 1 && !matches!(value.kind, Bool(_))) =>
                {
                    printed.push(self.term(value));
                }
                Some(value) => printed.push(self.named_value(name, value)),
            }
        }
        self.is_unreadable |=
            printed.len() > MAX_ARGUMENTS || printed.iter().any(|x| x.contains('('));
        if printed.is_empty() { String::new() } else { format!(" ({})", printed.join(", ")) }
    }

    fn goes_without_saying(&self, parameter: &str, argument: &Expr) -> bool {
        let is_figure = self.type_of(argument).is_some_and(Type::is_number);
        let is_in_amount = !self.amount_parts.is_empty();
        self.is_input(argument)
            && (name_of(argument) == Some(parameter) || (is_in_amount && !is_figure))
    }

    /// Whether another amount calls `def` with something else at `position`.
    fn tells_calls_apart(&self, def: EntryId, position: usize, argument: &Expr) -> bool {
        self.amount_parts.iter().any(|&part| match &part.kind {
            Call(callee, args) if self.definition_of(callee) == Some(def) => {
                let other = self.bind(def, args)[position].1;
                other.map(|x| self.source_of(x)) != Some(self.source_of(argument))
            }
            _ => false,
        })
    }

    /// Each parameter with its argument, if it has one.
    fn bind(&self, def: EntryId, args: &'a [Argument]) -> Vec<(&'a Field, Option<&'a Expr>)> {
        let (entry, model) = (self.modules.entry(def), &self.modules.model);
        let file = args.first().map(|first| model.sources.rule_file_span(first.value.span).file);
        let scope = &model.symbols[self.modules.scopes[def.module]];
        let known = file.map_or(&[][..], |file| scope.inputs_seen_from(entry, file));
        let bound = entry.inputs().iter().map(|param| {
            let by_name = || args.iter().find(|x| x.name.iter().any(|x| x.text == param.name.text));
            let position = known.iter().position(|x| x.name.text == param.name.text);
            let by_position = position.and_then(|at| args.get(at)).filter(|x| x.name.is_none());
            let argument = by_position.or_else(by_name);
            (param, argument.map(|argument| &argument.value))
        });
        bound.collect()
    }

    pub fn render_default(&mut self, param: &'a Field) -> String {
        param.default.as_ref().map_or("standard".into(), |default| self.term(default))
    }

    /// A field or an argument with its value: "charging", "charging: no" or "range: 6".
    pub fn named_value(&mut self, name: &str, value: &'a Expr) -> String {
        let label = self.lexicon.to_words(name);
        match strip_brackets(value).kind {
            Bool(true) => label,
            _ => format!("{label}: {}", self.term(value)),
        }
    }
}
