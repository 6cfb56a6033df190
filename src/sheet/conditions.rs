//! Renders conditions as English: `not unit.in_cover` is "unit is not in cover".

use super::calls::CallText;
use super::comparisons::negate;
use super::grammar::{flag_sentence, starts_with_verb, subject_and_verb};
use super::phrases::Phrase;
use super::writer::Writer;
use crate::check::strip_brackets;
use crate::source::with_stack;
use crate::syntax::tree::{BinaryOperator, Expr, ExprKind::*, UnaryOperator};

impl<'a> Writer<'a> {
    pub fn condition(&mut self, expr: &'a Expr) -> String {
        self.predicate(expr, true)
    }

    /// Renders `expr`, or its negation unless `holds`.
    fn predicate(&mut self, expr: &'a Expr, holds: bool) -> String {
        use BinaryOperator::{And, Compare, In, NotIn, Or};
        let expr = strip_brackets(expr);
        with_stack(|| match &expr.kind {
            Unary(UnaryOperator::Not, inner) => self.predicate(inner, !holds),
            Binary(_, And | Or, _) => self.render_connective(expr, holds),
            Binary(left, Compare(how), right) if holds => self.comparison(left, *how, right),
            Binary(left, Compare(how), right) => self.comparison(left, negate(*how), right),
            Binary(item, operator @ (In | NotIn), among) => {
                let start = subject_and_verb(&self.term(item), "is");
                format!("{start} {}", self.membership(among, (*operator == In) == holds))
            }
            Field(of, field) if self.is_variable(expr) => self.field_flag(of, &field.text, holds),
            Decision(plain) if plain.options.is_none() => self.decision_predicate(plain, holds),
            Name(_) if self.is_variable(expr) => self.render_flag(expr, holds),
            _ => self
                .render_call_predicate(expr, holds)
                .unwrap_or_else(|| format!("{} {}", self.operand(expr), applies(holds))),
        })
    }

    /// Flattens a chain of one connective. A repeated subject is printed once.
    fn render_connective(&mut self, expr: &'a Expr, holds: bool) -> String {
        let (connective, mut pending) = (connective_of(expr, holds), vec![expr]);
        let (mut clauses, mut subject) = (Vec::new(), String::new());
        while let Some(part) = pending.pop().map(strip_brackets) {
            let is_ambiguous = connective == Some("or") && !pending.is_empty();
            let clause = match (&part.kind, connective_of(part, holds)) {
                (Binary(left, _, right), own) if own == connective => {
                    pending.extend([&**right, &**left]);
                    continue;
                }
                (_, None) => match self.predicate(part, holds) {
                    // "Not a or b" could be read as "neither".
                    claim if claim.starts_with("not ") && is_ambiguous => format!("({claim})"),
                    clause => clause,
                },
                _ => format!("({})", self.predicate(part, holds)),
            };
            let verb =
                [" is ", " are ", " has ", " have "].iter().filter_map(|x| clause.find(x)).min();
            let own = verb.map(|end| &clause[..=end]).filter(|x| !x.contains('(')).unwrap_or("");
            // Two rolls with the same text are still two rolls.
            let is_repeated = own == subject && !self.subject_may_roll(part);
            clauses.push(clause[if is_repeated { own.len() } else { 0 }..].to_owned());
            subject = own.into();
        }
        clauses.join(&format!(" {} ", connective.unwrap_or_default()))
    }

    fn subject_may_roll(&self, claim: &Expr) -> bool {
        match &claim.kind {
            Binary(subject, ..) => self.may_roll(subject),
            _ => self.may_roll(claim),
        }
    }

    /// `has_routed(attacker)` is "attacker has routed".
    fn render_call_predicate(&mut self, expr: &'a Expr, holds: bool) -> Option<String> {
        let Call(callee, args) = &expr.kind else { return None };
        let Some(def) = self.definition_of(callee) else {
            let Field(list, method) = &callee.kind else { return None };
            let clause = matches!(&*method.text, "any" | "all")
                .then(|| self.quantifier(list, &method.text))?;
            return Some(if holds { clause } else { format!("it is not so that {clause}") });
        };
        let render = |writer: &mut Self, last: &'a Expr| match connective_of(last, holds) {
            Some(_) => Phrase::atomic(format!("({})", writer.predicate(last, holds))),
            None => Phrase::atomic(writer.predicate(last, holds)),
        };
        if let Some(inlined) = self.try_inline(def, (args, &render)) {
            return Some(inlined.text);
        }
        let declared = self.modules.declaration(def);
        let first = self.bind(def, args).first()?.1;
        let owner = first.filter(|first| self.is_participant(def, first))?;
        let CallText { subject: whose, suffix: rest } = self.call_text(def, args);
        let title = self.title(def);
        Some(match whose {
            _ if starts_with_verb(&declared.name) && def.override_depth == 0 => {
                let words = self.lexicon.to_words(&declared.name);
                flag_sentence(&self.operand(owner), &words, false, holds) + &rest
            }
            Some(subject) => format!("{title} {} to {subject}{rest}", applies(holds)),
            None => format!("{title}{rest} {}", applies(holds)),
        })
    }
}

fn applies(holds: bool) -> &'static str {
    if holds { "applies" } else { "does not apply" }
}

/// A condition's top-level connective, after pushing negation inwards by De Morgan's laws.
fn connective_of(expr: &Expr, holds: bool) -> Option<&'static str> {
    match &strip_brackets(expr).kind {
        Unary(UnaryOperator::Not, inner) => connective_of(inner, !holds),
        Binary(_, operator @ (BinaryOperator::And | BinaryOperator::Or), _) => {
            Some(if (*operator == BinaryOperator::And) == holds { "and" } else { "or" })
        }
        _ => None,
    }
}
