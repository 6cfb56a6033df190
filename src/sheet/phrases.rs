//! Renders values and arithmetic as English.

use super::names::{format_number, join_items, possessive};
use super::writer::SheetWriter;
use crate::check::{name_of, strip_brackets};
use crate::program::Type;
use crate::source::english::join_list;
use crate::source::with_stack;
use crate::syntax::tree::{BinaryOperator, Expr, ExprKind, Name, UnaryOperator};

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

impl<'a> SheetWriter<'a> {
    /// A standalone value, never bracketed.
    pub fn render_value(&mut self, expr: &'a Expr) -> String {
        self.render_phrase(strip_brackets(expr)).text
    }

    /// A value among others, bracketed if it is compound.
    pub fn render_operand(&mut self, expr: &'a Expr) -> String {
        self.render_phrase(strip_brackets(expr)).as_operand()
    }

    /// A value in a sentence, where arithmetic needs no brackets.
    pub fn render_term(&mut self, expr: &'a Expr) -> String {
        if is_arithmetic(expr) { self.render_value(expr) } else { self.render_operand(expr) }
    }

    pub fn render_phrase(&mut self, expr: &'a Expr) -> Phrase {
        if let Some(binding) = name_of(expr).and_then(|name| self.inline_bindings.get_mut(name)) {
            binding.uses += 1;
            return binding.phrase.clone();
        }
        if let Some(def) = self.definition_of(expr) {
            return Phrase::atomic(self.render_named_constant(def));
        }
        if let Some(word) = self.word_of(expr) {
            return Phrase::atomic(self.lexicon.to_words(word));
        }
        with_stack(|| match &expr.kind {
            ExprKind::Int(number) => Phrase::atomic(format_number(number)),
            ExprKind::Number(_) => {
                Phrase::atomic(format_number(self.modules.model.sources.text(expr.span)))
            }
            ExprKind::Bool(holds) => Phrase::atomic(if *holds { "yes" } else { "no" }),
            ExprKind::Name(side)
                if matches!(&**side, "us" | "them") && self.is_numeric_parameter(expr) =>
            {
                Phrase::atomic(format!("{} number", possessive(side)))
            }
            ExprKind::Name(name) => Phrase::atomic(self.render_variable(name)),
            ExprKind::Field(owner, field) => Phrase::atomic(self.render_field(owner, &field.text)),
            ExprKind::OrMore(least) => Phrase::atomic(format!("{}+", self.render_operand(least))),
            ExprKind::Unary(UnaryOperator::Plus, x) => {
                Phrase::atomic(format!("+{}", self.render_operand(x)))
            }
            ExprKind::Unary(UnaryOperator::Minus, x) => {
                Phrase::atomic(format!("−{}", self.render_operand(x)))
            }
            ExprKind::Unary(UnaryOperator::Not, _) => self.render_boolean(expr),
            ExprKind::Binary(left, operator, right) => {
                self.render_binary(expr, left, *operator, right)
            }
            ExprKind::Dice { count, die } => self.render_dice(count.as_deref(), die),
            ExprKind::Call(callee, arguments) => self.render_call(callee, arguments),
            ExprKind::Of(count, each) => Phrase::compound(format!(
                "{} rolls of {}",
                self.render_operand(count),
                self.render_operand(each)
            )),
            ExprKind::Range(..) | ExprKind::ComparisonPattern(..) | ExprKind::Wildcard => {
                Phrase::atomic(self.render_pattern(expr, None))
            }
            _ => self.render_compound(expr),
        })
    }

    fn render_compound(&mut self, expr: &'a Expr) -> Phrase {
        match &expr.kind {
            ExprKind::List(items) => match &items[..] {
                [] => Phrase::atomic("none"),
                [only] => self.render_phrase(strip_brackets(only)),
                _ => Phrase::compound(join_list(
                    items.iter().map(|item| self.render_term(item)),
                    "and",
                )),
            },
            ExprKind::Comprehension { .. } => Phrase::compound(self.render_comprehension(expr)),
            ExprKind::Record(fields) => Phrase::compound(self.render_fields(fields)),
            ExprKind::With(record, fields) => {
                self.is_too_complex = true;
                let changes = self.render_fields(fields);
                Phrase::atomic(format!("{} (but {changes})", self.render_operand(record)))
            }
            ExprKind::Index(list, position) => {
                self.is_too_complex = true;
                Phrase::compound(format!(
                    "number {} of {}",
                    self.render_operand(position),
                    self.render_term(list)
                ))
            }
            ExprKind::If { condition, then, otherwise: Some(otherwise) } => {
                let rest = self.render_value(otherwise);
                let link = if matches!(otherwise.kind, ExprKind::If { .. }) {
                    "else"
                } else {
                    "otherwise"
                };
                Phrase::compound(format!(
                    "{} if {}; {link} {rest}",
                    self.render_term(then),
                    self.render_condition(condition)
                ))
            }
            ExprKind::Block(only) if only.len() == 1 => {
                self.render_phrase(strip_brackets(&only[0]))
            }
            _ => Phrase::compound(self.render_inline(expr)),
        }
    }

    pub fn render_comprehension(&mut self, expr: &'a Expr) -> String {
        let ExprKind::Comprehension { item, generators: walks, condition } = &expr.kind else {
            return self.render_value(expr);
        };
        self.collect_locals(expr);
        self.is_too_complex = true;
        let each =
            walks.iter().map(|(name, over)| format!("each {}", self.render_generator(name, over)));
        let mut text = join_list(each.collect::<Vec<_>>(), "and");
        if name_of(item) != Some(&walks[0].0.text) {
            text = format!("{} for {text}", self.render_term(item));
        }
        text.extend(condition.iter().map(|only| format!(" where {}", self.render_condition(only))));
        text
    }

    /// "unit in side"
    pub fn render_generator(&mut self, name: &Name, over: &'a Expr) -> String {
        let variable =
            if name.text == "_" { "one".into() } else { self.lexicon.to_words(&name.text) };
        match &over.kind {
            ExprKind::Range(Some(low), Some(high)) => {
                format!("{variable} from {} to {}", self.render_term(low), self.render_term(high))
            }
            _ => format!("{variable} in {}", self.render_operand(over)),
        }
    }

    fn render_field(&mut self, owner: &'a Expr, field: &str) -> String {
        if self.enum_of(owner).is_some() {
            self.dependencies.definitions.extend(self.type_definition_of(owner));
        }
        self.is_too_complex |= self.is_intermediate_record(owner);
        let (owner_text, field) = (self.render_operand(owner), self.lexicon.to_words(field));
        match owner.kind {
            ExprKind::Field(..) if self.definition_of(owner).is_none() => {
                format!("{owner_text} {field}")
            }
            ExprKind::Name(_) | ExprKind::Field(..) => {
                format!("{} {field}", possessive(&owner_text))
            }
            _ => format!("{field} from {owner_text}"),
        }
    }

    fn render_fields(&mut self, fields: &'a [(Name, Expr)]) -> String {
        join_items(
            fields.iter().map(|(name, value)| self.render_named_value(&name.text, value)).collect(),
        )
    }

    /// A field or an argument with its value: "charging", "charging: no" or "range: 6".
    pub fn render_named_value(&mut self, name: &str, value: &'a Expr) -> String {
        let label = self.lexicon.to_words(name);
        match &strip_brackets(value).kind {
            ExprKind::Bool(true) => label,
            _ if self.is_variable_named(value, name) => label,
            _ if matches!(name, "them" | "against") => {
                format!("against {}", self.render_term(value))
            }
            _ if name == "us" => format!("for {}", self.render_term(value)),
            ExprKind::If { .. } => format!("{label}: {}", self.render_term(value)),
            _ => {
                let text = self.render_term(value);
                match text.strip_prefix("(yes if ").and_then(|rest| rest.strip_suffix(')')) {
                    Some(condition) => format!("{label} if {condition}"),
                    None => format!("{label}: {text}"),
                }
            }
        }
    }

    fn render_binary(
        &mut self,
        whole: &'a Expr,
        left: &'a Expr,
        operator: BinaryOperator,
        right: &'a Expr,
    ) -> Phrase {
        let is_sum = matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract);
        if is_sum && self.inline_depth > 0 && self.constant_int(right) == Some(0) {
            return self.render_phrase(strip_brackets(left));
        }
        let sign = match (operator, &left.kind, &right.kind) {
            (BinaryOperator::Divide, ExprKind::Int(numerator), ExprKind::Int(denominator)) => {
                return Phrase::atomic(format!("{numerator}/{denominator}"));
            }
            (BinaryOperator::Add, ..) if matches!(self.type_of(whole), Some(Type::List(_))) => {
                self.is_too_complex = true;
                "and"
            }
            (BinaryOperator::Add, ..) => "+",
            (BinaryOperator::Subtract, ..) => "−",
            (BinaryOperator::Multiply, ..) => "×",
            (BinaryOperator::Divide, ..) => "÷",
            _ => return self.render_boolean(whole),
        };
        Phrase::compound(format!("{} {sign} {}", self.render_term(left), self.render_term(right)))
    }

    fn render_boolean(&mut self, condition: &'a Expr) -> Phrase {
        Phrase::compound(format!("yes if {}", self.render_condition(condition)))
    }
}

/// Whether it is a sum or a product, with no brackets around it.
pub fn is_arithmetic(expr: &Expr) -> bool {
    use BinaryOperator::{Add, Divide, Multiply, Subtract};
    matches!(expr.kind, ExprKind::Binary(_, Add | Subtract | Multiply | Divide, _))
}
