//! Renders assignments and a rule's result as steps.

use super::definitions::DefinitionId;
use super::grammar::{is_plural, quote_if_clause};
use super::steps::{Clause, ProcedureWriter, ValueUsage, last_statement, leaf};
use super::writer::SheetWriter;
use crate::check::{DeclarationKind, name_of, path_of, strip_brackets};
use crate::program::Type;
use crate::source::english::join_list;
use crate::syntax::tree::{BinaryOperator, Expr, ExprKind};

impl<'a> ProcedureWriter<'_, 'a> {
    pub fn render_assignment(
        &mut self,
        target: &'a Expr,
        operator: Option<BinaryOperator>,
        value: &'a Expr,
    ) -> Vec<Clause> {
        let name = self.writer.render_value(target);
        let is_new = name_of(target).is_some_and(|name| self.defined.insert(name));
        let usage =
            if is_new { ValueUsage::Assigned(&name) } else { ValueUsage::Reassigned(&name) };
        // A roll in one branch is easier to follow as a step of its own.
        let is_choice_of_rolls =
            matches!(value.kind, ExprKind::If { .. }) && self.writer.may_roll(value);
        match operator {
            Some(operator) => leaf(self.render_adjustment(&name, operator, value)),
            None if is_choice_of_rolls || has_statements(value) => {
                self.render_statement(value, usage)
            }
            None => match self.render_bounded_adjustment(target, &name, value) {
                Some(text) => leaf(text),
                None => self.render_result(strip_brackets(value), usage),
            },
        }
    }

    fn render_adjustment(&mut self, name: &str, operator: BinaryOperator, by: &'a Expr) -> String {
        match operator {
            BinaryOperator::Subtract => format!("reduce {name} by {}", self.writer.render_term(by)),
            _ => format!("add {} to {name}", self.writer.render_term(by)),
        }
    }

    /// `hands = max(0, hands - lost)` is "reduce hands by lost, but not below 0".
    fn render_bounded_adjustment(
        &mut self,
        target: &Expr,
        name: &str,
        value: &'a Expr,
    ) -> Option<String> {
        use BinaryOperator::{Add, Subtract};
        let target = path_of(target)?;
        let forms = [("max", Subtract, "below"), ("min", Add, "above")];
        forms.into_iter().find_map(|(function, operator, side)| {
            let [a, b] = self.writer.match_builtin(function, value)?;
            let (by, limit) = [(a, b), (b, a)].into_iter().find_map(|(sum, limit)| {
                let ExprKind::Binary(start, sign, by) = &sum.kind else { return None };
                (*sign == operator && path_of(start)? == target).then_some((by, limit))
            })?;
            let change = self.render_adjustment(name, operator, by);
            Some(format!("{change}, but not {side} {}", self.writer.render_term(limit)))
        })
    }

    /// The step for a plain value.
    pub fn render_result(&mut self, expr: &'a Expr, usage: ValueUsage) -> Vec<Clause> {
        if matches!(usage, ValueUsage::Result | ValueUsage::Returned)
            && let Some(fields) = self.writer.result_fields(expr)
        {
            return self.render_result_fields(fields, usage);
        }
        let phrase = self.writer.render_phrase(expr);
        let value = if self.writer.word_of(expr).is_some() {
            quote_if_clause(phrase.text)
        } else {
            phrase.text
        };
        let clause =
            phrase.imperative.or_else(|| value.starts_with("yes if ").then(|| value.clone()));
        leaf(match (usage, clause) {
            (ValueUsage::Unused, _) => format!("work out {value}"),
            (ValueUsage::Inline, _) => value,
            (ValueUsage::Result, Some(clause)) => clause,
            (ValueUsage::Result, None) => format!("the result is {value}"),
            (ValueUsage::Returned, _) => format!("stop: the result is {value}"),
            (ValueUsage::Assigned("roll"), _) if matches!(expr.kind, ExprKind::Dice { .. }) => {
                format!("roll {value}")
            }
            (ValueUsage::Assigned(name), Some(_))
                if value.to_lowercase() == name.to_lowercase() =>
            {
                format!("work out {value}")
            }
            (ValueUsage::Assigned(name), Some(clause)) => format!("{name}: {clause}"),
            (ValueUsage::Assigned(name), None) => format!("{name} = {value}"),
            (ValueUsage::Reassigned(name), Some(ref clause))
                if matches!(self.writer.type_of(expr), Some(Type::Record(_)))
                    && let Some(rule) = clause.strip_prefix("see ")
                    && let Some(rule) = rule.strip_suffix(&format!(" for {name}")) =>
            {
                format!("apply {rule} to {name}")
            }
            (ValueUsage::Reassigned(name), _) if is_plural(name) => {
                format!("{name} become {value}")
            }
            (ValueUsage::Reassigned(name), _) => format!("{name} becomes {value}"),
        })
    }

    /// A step for each field, except those that only forward an earlier step's value.
    fn render_result_fields(
        &mut self,
        fields: Vec<(&'a str, &'a Expr)>,
        usage: ValueUsage,
    ) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for (name, value) in fields {
            if !self.writer.is_forwarded(value, name) {
                let name = self.writer.lexicon.to_words(name);
                clauses
                    .extend(self.render_result(strip_brackets(value), ValueUsage::Assigned(&name)));
            }
        }
        match usage {
            ValueUsage::Result => clauses,
            _ if clauses.is_empty() => leaf("stop".into()),
            _ => leaf(format!(
                "stop, with {}",
                join_list(clauses.into_iter().map(|x| x.text), "and")
            )),
        }
    }
}

impl<'a> SheetWriter<'a> {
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
        let ExprKind::Field(owner, field) = &value.kind else {
            return self.is_variable_named(value, name);
        };
        field.text == name
            && self.enum_of(owner).is_none()
            && (self.has_unique_type(owner)
                || (name_of(owner).is_some() && self.is_intermediate_record(owner)))
    }

    /// The fields of a result that is a record.
    fn result_fields(&self, result: &'a Expr) -> Option<Vec<(&'a str, &'a Expr)>> {
        let (callee, arguments) = match &result.kind {
            ExprKind::Record(fields) => {
                return Some(fields.iter().map(|(name, value)| (&*name.text, value)).collect());
            }
            ExprKind::Call(callee, arguments) => (callee, arguments),
            _ => return None,
        };
        let is_record =
            |&def: &DefinitionId| self.modules.declaration(def).kind == DeclarationKind::Record;
        let def = self.definition_of(callee).filter(is_record)?;
        let each = self.bind_arguments(def, arguments).into_iter().filter_map(|(field, value)| {
            // "No" and "none" are omitted, as is 0 when any argument is given, unless a variable
            // has the field's name.
            let is_significant = |default: &&Expr| match &default.kind {
                _ if self.has_variable(&field.name.text) => true,
                ExprKind::Bool(holds) => *holds,
                ExprKind::List(items) => !items.is_empty(),
                ExprKind::Int(0) => arguments.is_empty(),
                _ => true,
            };
            Some((&*field.name.text, value.or(field.default.as_ref().filter(is_significant))?))
        });
        Some(each.collect())
    }
}

fn has_statements(value: &Expr) -> bool {
    match &strip_brackets(value).kind {
        ExprKind::If { then, otherwise, .. } => {
            has_statements(then)
                || otherwise.as_deref().is_none_or(|rest| {
                    matches!(rest.kind, ExprKind::If { .. }) || has_statements(rest)
                })
        }
        ExprKind::Match { .. } | ExprKind::Block(_) | ExprKind::Fail(_) | ExprKind::Return(_) => {
            true
        }
        _ => false,
    }
}
