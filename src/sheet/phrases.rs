//! Renders values and arithmetic as English.

use super::names::{format_number, join_items, possessive};
use super::writer::Writer;
use crate::check::{name_of, strip_brackets};
use crate::program::Type;
use crate::source::english::join_list;
use crate::source::with_stack;
use crate::syntax::tree::BinaryOperator::*;
use crate::syntax::tree::{Expr, ExprKind::*, Name, UnaryOperator};

#[derive(Clone)]
pub struct Phrase {
    pub text: String,
    /// Whether following words could be misread as part of it.
    needs_brackets: bool,
    /// If it ends in "but at least 0", the text before that, as an operand.
    pub unclamped: Option<String>,
    /// The imperative form, for a step of its own.
    pub imperative: Option<String>,
}

impl Phrase {
    pub fn atomic(text: impl Into<String>) -> Self {
        Self { text: text.into(), needs_brackets: false, unclamped: None, imperative: None }
    }

    pub fn compound(text: String) -> Self {
        Self { needs_brackets: true, ..Self::atomic(text) }
    }

    pub fn as_operand(&self) -> String {
        if self.needs_brackets { format!("({})", self.text) } else { self.text.clone() }
    }
}

impl<'a> Writer<'a> {
    /// A standalone value, never bracketed.
    pub fn text(&mut self, expr: &'a Expr) -> String {
        self.phrase(strip_brackets(expr)).text
    }

    /// A value among others, bracketed if it is compound.
    pub fn operand(&mut self, expr: &'a Expr) -> String {
        self.phrase(strip_brackets(expr)).as_operand()
    }

    /// A value in a sentence, where arithmetic needs no brackets.
    pub fn term(&mut self, expr: &'a Expr) -> String {
        if is_arithmetic(expr) { self.text(expr) } else { self.operand(expr) }
    }

    pub fn phrase(&mut self, expr: &'a Expr) -> Phrase {
        if let Some(binding) = name_of(expr).and_then(|name| self.bindings.get_mut(name)) {
            binding.uses += 1;
            return binding.phrase.clone();
        }
        if let Some(def) = self.definition_of(expr) {
            return Phrase::atomic(self.render_named_constant(def));
        }
        if let Some(spelling) = self.spelling_of(expr) {
            return Phrase::atomic(spelling);
        }
        if let Some(word) = self.word_of(expr) {
            return Phrase::atomic(self.lexicon.to_words(word));
        }
        with_stack(|| match &expr.kind {
            Int(number) => Phrase::atomic(format_number(number)),
            Number(_) => Phrase::atomic(format_number(self.modules.model.sources.text(expr.span))),
            Bool(holds) => Phrase::atomic(if *holds { "yes" } else { "no" }),
            Name(side) if matches!(&**side, "us" | "them") && self.is_numeric_parameter(expr) => {
                Phrase::atomic(format!("{} number", possessive(side)))
            }
            Name(name) => Phrase::atomic(self.render_variable(name)),
            Word(word) => Phrase::atomic(word.spelling.clone()),
            Field(owner, field) => Phrase::atomic(self.render_field(owner, &field.text)),
            OrMore(least) => Phrase::atomic(format!("{}+", self.operand(least))),
            Unary(UnaryOperator::Plus, x) => Phrase::atomic(format!("+{}", self.operand(x))),
            Unary(UnaryOperator::Minus, x) => Phrase::atomic(format!("−{}", self.operand(x))),
            Unary(UnaryOperator::Not, _) => self.render_boolean(expr),
            Binary(..) => self.render_binary(expr),
            Dice { count, die } => self.render_dice(count.as_deref(), die),
            Decision(decision) => self.render_decision(decision),
            Call(callee, args) => self.render_call(callee, args),
            Of(count, each) => {
                Phrase::compound(self.operand(count) + " rolls of " + &self.operand(each))
            }
            Range(..) | ComparisonPattern(..) | Wildcard => {
                Phrase::atomic(self.pattern(expr, None))
            }
            List(items) | Names(items) => match &items[..] {
                [] => Phrase::atomic("none"),
                [only] => self.phrase(strip_brackets(only)),
                _ => Phrase::compound(join_list(items.iter().map(|item| self.term(item)), "and")),
            },
            Comprehension { .. } => Phrase::compound(self.comprehension(expr)),
            Record(fields) => Phrase::compound(self.render_fields(fields)),
            With(record, fields) => {
                self.is_too_complex = true;
                let changes = self.render_fields(fields);
                Phrase::atomic(format!("{} (but {changes})", self.operand(record)))
            }
            Index(list, position) => {
                self.is_too_complex = true;
                let (position, list) = (self.operand(position), self.term(list));
                Phrase::compound(format!("number {position} of {list}"))
            }
            If { condition, then, otherwise: Some(otherwise) } => {
                let rest = self.text(otherwise);
                let link = if let If { .. } = otherwise.kind { "else" } else { "otherwise" };
                let (then, condition) = (self.term(then), self.condition(condition));
                Phrase::compound(format!("{then} if {condition}; {link} {rest}"))
            }
            Block(only) if only.len() == 1 => self.phrase(strip_brackets(&only[0])),
            _ => Phrase::compound(self.render_inline(expr)),
        })
    }

    pub fn comprehension(&mut self, expr: &'a Expr) -> String {
        let Comprehension { item, generators, condition } = &expr.kind else {
            return self.text(expr);
        };
        self.collect_locals(expr);
        self.is_too_complex = true;
        let each =
            generators.iter().map(|(name, over)| format!("each {}", self.generator(name, over)));
        let mut text = join_list(each.collect::<Vec<_>>(), "and");
        if name_of(item) != Some(&generators[0].0.text) {
            text = format!("{} for {text}", self.term(item));
        }
        text.extend(condition.iter().map(|only| format!(" where {}", self.condition(only))));
        text
    }

    /// "unit in side"
    pub fn generator(&mut self, name: &Name, over: &'a Expr) -> String {
        let variable =
            if name.text == "_" { "one".into() } else { self.lexicon.to_words(&name.text) };
        match &over.kind {
            Range(Some(low), Some(high)) => {
                format!("{variable} from {} to {}", self.term(low), self.term(high))
            }
            _ => format!("{variable} in {}", self.operand(over)),
        }
    }

    fn render_field(&mut self, owner: &'a Expr, field: &str) -> String {
        if self.enum_of(owner).is_some() {
            self.needs.definitions.extend(self.type_entry(owner));
        }
        self.is_too_complex |= self.is_intermediate_record(owner);
        let (owner_text, field) = (self.operand(owner), self.lexicon.to_words(field));
        match owner.kind {
            _ if self.is_parted_cell(owner) => format!("{field} in {owner_text}"),
            Field(..) if self.definition_of(owner).is_none() => format!("{owner_text} {field}"),
            Name(_) | Field(..) => format!("{} {field}", possessive(&owner_text)),
            _ => format!("{field} from {owner_text}"),
        }
    }

    fn render_fields(&mut self, fields: &'a [(Name, Expr)]) -> String {
        join_items(fields.iter().map(|(name, value)| self.named_value(&name.text, value)).collect())
    }

    /// A field or an argument with its value: "charging", "charging: no" or "range: 6".
    pub fn named_value(&mut self, name: &str, value: &'a Expr) -> String {
        let label = self.lexicon.to_words(name);
        match &strip_brackets(value).kind {
            Bool(true) => label,
            _ if self.is_variable_named(value, name) => label,
            _ if matches!(name, "them" | "against") => format!("against {}", self.term(value)),
            _ if name == "us" => format!("for {}", self.term(value)),
            If { .. } => format!("{label}: {}", self.term(value)),
            _ => {
                let text = self.term(value);
                match text.strip_prefix("(yes if ").and_then(|rest| rest.strip_suffix(')')) {
                    Some(condition) => format!("{label} if {condition}"),
                    None => format!("{label}: {text}"),
                }
            }
        }
    }

    fn render_binary(&mut self, whole: &'a Expr) -> Phrase {
        let Binary(left, operator, right) = &whole.kind else { return self.render_boolean(whole) };
        let is_sum = matches!(operator, Add | Subtract);
        if is_sum && self.inline_depth > 0 && self.constant_int(right) == Some(0) {
            return self.phrase(strip_brackets(left));
        }
        let sign = match (operator, &left.kind, &right.kind) {
            (Divide, Int(numerator), Int(denominator)) => {
                return Phrase::atomic(format!("{numerator}/{denominator}"));
            }
            (Add, ..) if matches!(self.type_of(whole), Some(Type::List(_))) => {
                self.is_too_complex = true;
                "and"
            }
            (Add, ..) => "+",
            (Subtract, ..) => "−",
            (Multiply, ..) => "×",
            (Divide, ..) => "÷",
            _ => return self.render_boolean(whole),
        };
        Phrase::compound(format!("{} {sign} {}", self.term(left), self.term(right)))
    }

    fn render_boolean(&mut self, condition: &'a Expr) -> Phrase {
        Phrase::compound(format!("yes if {}", self.condition(condition)))
    }
}

/// Whether it is a sum or a product, with no brackets around it.
pub fn is_arithmetic(expr: &Expr) -> bool {
    matches!(expr.kind, Binary(_, Add | Subtract | Multiply | Divide, _))
}
