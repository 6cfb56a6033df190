//! Renders assignments and a rule's result as steps.

use super::definitions::EntryId;
use super::grammar::{is_plural, quote_if_clause};
use super::steps::{Clause, StepWriter, Usage, leaf};
use super::writer::Writer;
use crate::check::{DeclarationKind, last_statement, name_of, path_of, strip_brackets};
use crate::program::Type;
use crate::source::english::join_list;
use crate::syntax::tree::{BinaryOperator, Expr, ExprKind::*};

impl<'a> StepWriter<'_, 'a> {
    pub fn assignment(&mut self, assignment: &'a Expr) -> Vec<Clause> {
        let Assign { target, operator, value } = &assignment.kind else { return Vec::new() };
        if let Names(names) = &target.kind {
            self.defined.extend(target.assigned_names());
            let record = self.writer.text(value);
            let each = names.iter().map(|name| match name.kind {
                Wildcard => "(unused)".into(),
                _ => self.writer.text(name),
            });
            let names = join_list(each.collect::<Vec<_>>(), "and");
            return leaf(format!("work out {record}, and call its results {names}"));
        }
        let name = self.writer.text(target);
        let is_new = name_of(target).is_some_and(|name| self.defined.insert(name));
        let usage = if is_new { Usage::Assigned(&name) } else { Usage::Reassigned(&name) };
        // A roll in one branch is easier to follow as a step of its own.
        let is_choice_of_rolls = matches!(value.kind, If { .. }) && self.writer.may_roll(value);
        match *operator {
            Some(operator) => leaf(self.adjustment(&name, operator, value)),
            None if is_choice_of_rolls || has_statements(value) => self.statement(value, usage),
            None => match self.bounded_adjustment(target, &name, value) {
                Some(text) => leaf(text),
                None => self.result(strip_brackets(value), usage),
            },
        }
    }

    fn adjustment(&mut self, name: &str, operator: BinaryOperator, by: &'a Expr) -> String {
        match operator {
            BinaryOperator::Subtract => format!("reduce {name} by {}", self.writer.term(by)),
            _ => format!("add {} to {name}", self.writer.term(by)),
        }
    }

    /// `hands = max(0, hands - lost)` is "reduce hands by lost, but not below 0".
    fn bounded_adjustment(&mut self, target: &Expr, name: &str, value: &'a Expr) -> Option<String> {
        use BinaryOperator::{Add, Subtract};
        let target = path_of(target)?;
        let forms = [("max", Subtract, "below"), ("min", Add, "above")];
        forms.into_iter().find_map(|(function, operator, side)| {
            let [a, b] = self.writer.match_builtin(function, value)?;
            let (by, limit) = [(a, b), (b, a)].into_iter().find_map(|(sum, limit)| {
                let Binary(start, sign, by) = &sum.kind else { return None };
                (*sign == operator && path_of(start)? == target).then_some((by, limit))
            })?;
            let change = self.adjustment(name, operator, by);
            Some(format!("{change}, but not {side} {}", self.writer.term(limit)))
        })
    }

    /// The step for a plain value.
    pub fn result(&mut self, expr: &'a Expr, usage: Usage) -> Vec<Clause> {
        if matches!(usage, Usage::Result | Usage::Returned)
            && let Some(fields) = self.writer.result_fields(expr)
        {
            return self.field_steps(fields, usage);
        }
        let phrase = self.writer.phrase(expr);
        let is_word = self.writer.word_of(expr).is_some();
        let value = if is_word { quote_if_clause(phrase.text) } else { phrase.text };
        let clause =
            phrase.imperative.or_else(|| value.starts_with("yes if ").then(|| value.clone()));
        let is_dice = matches!(expr.kind, Dice { .. });
        leaf(match (usage, clause) {
            (Usage::Unused, _) => format!("work out {value}"),
            (Usage::Inline, _) => value,
            (Usage::Result, Some(clause)) => clause,
            (Usage::Result, None) => format!("the result is {value}"),
            (Usage::Returned, _) => format!("stop: the result is {value}"),
            (Usage::Assigned("roll"), _) if is_dice => format!("roll {value}"),
            (Usage::Assigned(name), Some(_)) if value.to_lowercase() == name.to_lowercase() => {
                format!("work out {value}")
            }
            (Usage::Assigned(name), Some(clause)) => format!("{name}: {clause}"),
            (Usage::Assigned(name), None) => format!("{name} = {value}"),
            (Usage::Reassigned(name), Some(ref clause))
                if matches!(self.writer.type_of(expr), Some(Type::Record(_)))
                    && let Some(rule) = clause.strip_prefix("see ")
                    && let Some(rule) = rule.strip_suffix(&format!(" for {name}")) =>
            {
                format!("apply {rule} to {name}")
            }
            (Usage::Reassigned(name), _) if is_plural(name) => format!("{name} become {value}"),
            (Usage::Reassigned(name), _) => format!("{name} becomes {value}"),
        })
    }

    /// A step for each field, except those that only forward an earlier step's value.
    fn field_steps(&mut self, fields: Vec<(&'a str, &'a Expr)>, usage: Usage) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for (name, value) in fields {
            if !self.writer.is_forwarded(value, name) {
                let name = self.writer.lexicon.to_words(name);
                clauses.extend(self.result(strip_brackets(value), Usage::Assigned(&name)));
            }
        }
        match usage {
            Usage::Result => clauses,
            _ if clauses.is_empty() => leaf("stop".into()),
            _ => leaf(format!("stop, with {}", join_list(clauses.iter().map(|x| &x.text), "and"))),
        }
    }
}

impl<'a> Writer<'a> {
    /// Names each local after the result field that it is returned in, which saves a step.
    pub fn alias_result_locals(&mut self, body: &'a Expr) {
        for (field, value) in self.result_fields(last_statement(body)).unwrap_or_default() {
            if let Some(local) = name_of(value).filter(|name| self.assigned.contains(name))
                && self.parameter(value).is_none()
                && !self.has_variable(field)
            {
                self.aliases.entry(local).or_insert(field);
            }
        }
    }

    /// Whether a result field just forwards the variable or field of the same name.
    fn is_forwarded(&self, value: &Expr, name: &str) -> bool {
        let Field(owner, field) = &value.kind else { return self.is_variable_named(value, name) };
        field.text == name
            && self.enum_of(owner).is_none()
            && (self.has_unique_type(owner)
                || (name_of(owner).is_some() && self.is_intermediate_record(owner)))
    }

    /// The fields of a result that is a record.
    fn result_fields(&self, result: &'a Expr) -> Option<Vec<(&'a str, &'a Expr)>> {
        let (callee, args) = match &result.kind {
            Record(fields) => {
                return Some(fields.iter().map(|(name, value)| (&*name.text, value)).collect());
            }
            Call(callee, args) => (callee, args),
            _ => return None,
        };
        let is_record =
            |&def: &EntryId| self.modules.declaration(def).kind == DeclarationKind::Record;
        let def = self.definition_of(callee).filter(is_record)?;
        let each = self.bind(def, args).into_iter().filter_map(|(field, value)| {
            // "No" and "none" are omitted, as is 0 when any argument is given, unless a variable
            // has the field's name.
            let is_significant = |default: &&Expr| match &default.kind {
                _ if self.has_variable(&field.name.text) => true,
                Bool(holds) => *holds,
                List(items) => !items.is_empty(),
                Int(0) => args.is_empty(),
                _ => true,
            };
            Some((&*field.name.text, value.or(field.default.as_ref().filter(is_significant))?))
        });
        Some(each.collect())
    }
}

fn has_statements(value: &Expr) -> bool {
    match &strip_brackets(value).kind {
        If { then, otherwise: Some(rest), .. } => {
            has_statements(then) || matches!(rest.kind, If { .. }) || has_statements(rest)
        }
        If { .. } | Match { .. } | Block(_) | Fail(_) | Return(_) => true,
        _ => false,
    }
}
