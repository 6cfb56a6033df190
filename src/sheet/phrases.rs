//! Renders the short expressions of cells and amounts: figures, names, dice and arithmetic.
//!
//! Anything else keeps its source text and sets [`Writer::is_unreadable`], so that the caller can
//! fall back on the author's words.

use super::names::{format_number, possessive};
use super::steps::pool_method;
use super::writer::Writer;
use crate::check::{name_of, strip_brackets};
use crate::program::Type;
use crate::source::english::join_list;
use crate::source::with_stack;
use crate::syntax::NormalisedText;
use crate::syntax::tree::BinaryOperator::*;
use crate::syntax::tree::{Argument, Expr, ExprKind::*, UnaryOperator};

pub struct Phrase {
    pub text: String,
    /// Whether following words could be misread as part of it.
    needs_brackets: bool,
}

impl Phrase {
    pub fn atomic(text: impl Into<String>) -> Self {
        Self { text: text.into(), needs_brackets: false }
    }

    pub fn compound(text: String) -> Self {
        Self { text, needs_brackets: true }
    }
}

impl<'a> Writer<'a> {
    /// What `render` gives, unless any of it is unreadable. Only then are its dependencies kept.
    pub fn if_plain<T>(&mut self, render: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (was, count) = (std::mem::take(&mut self.is_unreadable), self.needs.definitions.len());
        let rendered = render(self).filter(|_| !self.is_unreadable);
        self.is_unreadable = was;
        if rendered.is_none() {
            self.needs.definitions.truncate(count);
        }
        rendered
    }

    /// A standalone value, never bracketed.
    pub fn text(&mut self, expr: &'a Expr) -> String {
        self.phrase(expr).text
    }

    /// A value among others, bracketed if it is compound. Nested brackets are unreadable.
    pub fn operand(&mut self, expr: &'a Expr) -> String {
        let Phrase { text, needs_brackets } = self.phrase(expr);
        self.is_unreadable |= needs_brackets && text.contains('(');
        if needs_brackets { format!("({text})") } else { text }
    }

    /// A value in a sentence, where arithmetic needs no brackets.
    pub fn term(&mut self, expr: &'a Expr) -> String {
        match expr.kind {
            Binary(_, Add | Subtract | Multiply | Divide, _) => self.text(expr),
            _ => self.operand(expr),
        }
    }

    fn phrase(&mut self, expr: &'a Expr) -> Phrase {
        let expr = strip_brackets(expr);
        with_stack(|| self.try_phrase(expr)).unwrap_or_else(|| {
            self.is_unreadable = true;
            Phrase::compound(NormalisedText::new(self.source_of(expr)).display)
        })
    }

    fn try_phrase(&mut self, expr: &'a Expr) -> Option<Phrase> {
        if let Some(def) = self.definition_of(expr) {
            return Some(Phrase::atomic(self.render_named_constant(def)));
        }
        if let Some(spelling) = self.spelling_of(expr) {
            return Some(Phrase::atomic(spelling));
        }
        if let Some(word) = self.word_of(expr) {
            return Some(Phrase::atomic(self.lexicon.to_words(word)));
        }
        Some(Phrase::atomic(match &expr.kind {
            Int(number) => format_number(number),
            Number(_) => format_number(self.source_of(expr)),
            Bool(holds) => if *holds { "yes" } else { "no" }.into(),
            Name(name) => self.lexicon.to_words(name),
            Word(word) => word.spelling.clone(),
            Field(owner, field) => self.render_field(owner, &field.text),
            OrMore(least) => format!("{}+", self.operand(least)),
            Unary(UnaryOperator::Plus, size) => format!("+{}", self.operand(size)),
            Unary(UnaryOperator::Minus, size) => format!("−{}", self.operand(size)),
            Range(..) | ComparisonPattern(..) | Wildcard => self.pattern(expr, None),
            List(items) if items.is_empty() => "none".into(),
            _ => return self.try_compound(expr),
        }))
    }

    fn try_compound(&mut self, expr: &'a Expr) -> Option<Phrase> {
        Some(Phrase::compound(match &expr.kind {
            Dice { count, die } => return Some(self.render_dice(count.as_deref(), die)),
            Call(callee, args) => match (self.definition_of(callee), pool_method(callee)) {
                (Some(def), _) => return Some(Phrase::atomic(self.render_call(def, args))),
                (_, Some((dice, "count"))) => {
                    format!("1 for each {} on {}", self.faces(args), self.operand(dice))
                }
                _ => self.render_builtin(name_of(callee)?, args)?,
            },
            Binary(left, operator, right) => {
                let sign = match (operator, &left.kind, &right.kind) {
                    (Divide, Int(a), Int(b)) => return Some(Phrase::atomic(format!("{a}/{b}"))),
                    (Add, ..) if !matches!(self.type_of(expr), Some(Type::List(_))) => '+',
                    (Subtract, ..) => '−',
                    (Multiply, ..) => '×',
                    (Divide, ..) => '÷',
                    _ => return None,
                };
                format!("{} {sign} {}", self.term(left), self.term(right))
            }
            List(items) => join_list(items.iter().map(|item| self.term(item)), "and"),
            Record(fields) => {
                let each = fields.iter().map(|(name, value)| self.named_value(&name.text, value));
                each.collect::<Vec<_>>().join(", ")
            }
            _ => return None,
        }))
    }

    /// Rounding, and limits that are constants.
    fn render_builtin(&mut self, name: &str, args: &'a [Argument]) -> Option<String> {
        Some(match (name, args) {
            ("floor", [x]) => format!("{}, rounded down", self.term(&x.value)),
            ("ceil", [x]) => format!("{}, rounded up", self.term(&x.value)),
            ("min" | "max", [a, b]) => {
                let (value, limit) = self.split_limit(&a.value, &b.value)?;
                let side = if name == "min" { "most" } else { "least" };
                format!("{}, but at {side} {}", self.term(value), format_number(limit))
            }
            _ => return None,
        })
    }

    /// The patterns that a pool's dice are counted by.
    pub fn faces(&mut self, patterns: &'a [Argument]) -> String {
        self.is_unreadable |= patterns.is_empty();
        join_list(patterns.iter().map(|given| self.pattern(&given.value, None)), "or")
    }

    fn render_field(&mut self, owner: &'a Expr, field: &str) -> String {
        if let Some(table) = self.enum_of(owner).and(self.type_entry(owner)) {
            self.needs.definitions.push(table);
            let is_rival = |part: &&Expr| {
                let Field(other, name) = &part.kind else { return false };
                name.text == field && self.source_of(other) != self.source_of(owner)
            };
            let parts = &self.amount_parts;
            if self.is_input(owner) && !parts.is_empty() && !parts.iter().any(is_rival) {
                return format!("{} from {}", self.lexicon.to_words(field), self.title(table));
            }
        }
        let (owner_text, field) = (self.operand(owner), self.lexicon.to_words(field));
        match owner.kind {
            Field(..) if self.definition_of(owner).is_none() => format!("{owner_text} {field}"),
            Name(_) | Field(..) => format!("{} {field}", possessive(&owner_text)),
            _ => format!("{field} from {owner_text}"),
        }
    }
}
