//! Renders built-in functions as English.

use super::phrases::{Phrase, is_arithmetic};
use super::writer::Writer;
use crate::check::{name_of, strip_brackets};
use crate::source::english::join_list;
use crate::syntax::tree::BinaryOperator::*;
use crate::syntax::tree::{Argument, Expr, ExprKind};

impl<'a> Writer<'a> {
    pub fn render_builtin(&mut self, name: &str, args: &'a [Argument]) -> Phrase {
        let values: Vec<_> = args.iter().map(|given| strip_brackets(&given.value)).collect();
        if let ("min" | "max", &[a, b]) = (name, &values[..]) {
            let (is_min, constants) = (name == "min", [a, b].map(|x| self.constant_int(x)));
            if let ([Some(first), Some(second)], 1..) = (constants, self.inline_depth) {
                return self.phrase(if (first < second) == is_min { a } else { b });
            }
            let is_limit = |limit: &Expr, value: &Expr| {
                // Avoids "at least least".
                let is_awkward = matches!(name_of(limit), Some("least" | "most"));
                self.constant_int(limit).is_some()
                    || (is_arithmetic(value) && self.is_variable(limit) && !is_awkward)
            };
            if let Some((x, limit)) = [(a, b), (b, a)].into_iter().find(|x| is_limit(x.1, x.0)) {
                return self.render_bounded(x, is_min, limit);
            }
        }
        Phrase::compound(match (name, &values[..]) {
            ("min" | "max", _) => {
                let end = if name == "min" { "low" } else { "high" };
                let degree = if values.len() == 2 { "er" } else { "est" };
                let all = join_list(values.iter().map(|value| self.operand(value)), "and");
                format!("the {end}{degree} of {all}")
            }
            ("floor", [value]) => format!("{}, rounded down", self.term(value)),
            ("ceil", [value]) => format!("{}, rounded up", self.term(value)),
            ("trunc", [value]) => format!("{}, rounded towards zero", self.term(value)),
            ("pool", _) => {
                let parts = join_list(values.iter().map(|value| self.operand(value)), "and");
                format!("{parts} together")
            }
            ("round", [x]) => format!("{}, rounded to the nearest, halves up", self.term(x)),
            ("abs", [Expr { kind: ExprKind::Binary(a, Subtract, b), .. }]) => {
                format!("the difference between {} and {}", self.operand(a), self.operand(b))
            }
            ("abs", [value]) => format!("{}, ignoring any minus sign", self.term(value)),
            ("clamp", [value, low, high]) => {
                let [value, low, high] = [value, low, high].map(|part| self.term(part));
                format!("{value}, but at least {low} and at most {high}")
            }
            ("mod", [value, by]) => {
                format!("the remainder of {} ÷ {}", self.operand(value), self.operand(by))
            }
            ("draw", [deck]) => format!("one drawn from {}", self.term(deck)),
            ("draw", [deck, n]) => format!("{} drawn from {}", self.operand(n), self.term(deck)),
            _ => {
                let all = join_list(values.iter().map(|value| self.term(value)), "and");
                format!("{} of {all}", self.lexicon.to_words(name))
            }
        })
    }

    /// "hits − saves, but at least 0"
    fn render_bounded(&mut self, value: &'a Expr, is_cap: bool, limit: &'a Expr) -> Phrase {
        let (unbounded, side) = (self.phrase(value), if is_cap { "most" } else { "least" });
        let start =
            if is_arithmetic(value) { unbounded.text.clone() } else { unbounded.as_operand() };
        let mut phrase = Phrase::compound(format!("{start}, but at {side} {}", self.term(limit)));
        if !is_cap && matches!(limit.kind, ExprKind::Int(0)) {
            phrase.unclamped = Some(unbounded.as_operand());
        }
        phrase
    }

    /// The two arguments, if it is a call of this built-in function.
    pub fn match_builtin<'e>(&self, name: &str, expr: &'e Expr) -> Option<[&'e Expr; 2]> {
        let ExprKind::Call(callee, args) = &strip_brackets(expr).kind else { return None };
        let [a, b] = &args[..] else { return None };
        (name_of(callee) == Some(name) && self.definition_of(callee).is_none())
            .then(|| [a, b].map(|given| strip_brackets(&given.value)))
    }
}
