//! Renders pool and list methods as English.

use super::phrases::Phrase;
use super::writer::Writer;
use crate::check::strip_brackets;
use crate::program::Type;
use crate::source::english::join_list;
use crate::syntax::tree::{Argument, Expr, ExprKind::*};

/// These are rendered after the dice, so they chain without brackets.
const POSTFIX_METHODS: [&str; 7] =
    ["reroll", "change", "reroll_all", "explode", "extra", "keep", "drop"];

impl<'a> Writer<'a> {
    pub fn method(&mut self, owner: &'a Expr, name: &str, args: &'a [Argument]) -> Phrase {
        if matches!(name, "any" | "all") {
            return Phrase::compound(format!("yes if {}", self.quantifier(owner, name)));
        }
        self.is_too_complex |= matches!(name, "first" | "rest" | "sorted" | "reversed" | "without");
        let positional: Vec<_> = args.iter().filter(|given| given.name.is_none()).collect();
        let named = |name: &str| {
            let given = args.iter().find(|x| x.name.as_ref().is_some_and(|x| x.text == name));
            given.map(|given| &given.value)
        };
        let is_roll_count = name == "count" && !args.is_empty() && is_direct_roll(owner);
        let is_list = matches!(self.type_of(owner), Some(Type::List(_)));
        let items = match &owner.kind {
            Comprehension { .. } => self.comprehension(owner),
            _ if is_roll_count => self.text(owner),
            Dice { die, .. } if die.shorthand.is_empty() => self.text(owner),
            _ if POSTFIX_METHODS.contains(&name)
                && (is_direct_roll(owner) || self.is_variable(without_postfix_methods(owner))) =>
            {
                self.text(owner)
            }
            _ => self.operand(owner),
        };
        let each = positional.iter().map(|given| match name {
            "highest" | "lowest" | "beats" | "without" | "subsets" => self.term(&given.value),
            _ => self.pattern(&given.value, None),
        });
        let operands = join_list(each.collect::<Vec<_>>(), "or");
        let mut text = match (name, operands.is_empty()) {
            ("sum", _) => format!("the total of {items}"),
            ("len", _) => format!("the number of {items}"),
            ("count", true) => format!("the number of yeses in {items}"),
            ("count", false) if is_list => format!("the number of {items} that are {operands}"),
            ("count", false) if self.is_variable(without_postfix_methods(owner)) => {
                format!("the number of dice showing {operands} in {items}")
            }
            ("count", false) => format!("the number of dice showing {operands}, rolling {items}"),
            ("keep", _) => format!("{items}, keeping each that shows {operands}"),
            ("drop", _) => format!("{items}, dropping each that shows {operands}"),
            ("highest" | "lowest", false) => format!("the {name} {operands} of {items}"),
            ("highest" | "max", _) => format!("the highest of {items}"),
            ("lowest" | "min", _) => format!("the lowest of {items}"),
            ("beats", _) => {
                format!("the pairs that {items} wins outright against {operands}, highest first")
            }
            ("reroll", _) => format!("{items}, re-rolling once each that shows {operands}"),
            ("change", _) => {
                let to = named("to").map(|face| self.operand(face)).unwrap_or_default();
                format!("{items}, turning each that shows {operands} to {to}")
            }
            ("reroll_all", _) => format!("{items}, re-rolling each as long as it shows {operands}"),
            ("explode", _) => {
                format!("{items}, rolling again and adding whenever one shows {operands}")
            }
            ("extra", _) => format!("{items}, with an extra die whenever one shows {operands}"),
            ("subsets", true) => format!("the ways to pick any of {items}"),
            ("subsets", false) => format!("the ways to pick {operands} of {items}"),
            ("first", _) => format!("the first of {items}"),
            ("rest", _) => format!("all but the first of {items}"),
            ("sorted", _) => format!("{items} from low to high"),
            ("reversed", _) => format!("{items} in reverse order"),
            _ => format!("{items} {name} {operands}"),
        };
        if let Some(most) = named("most") {
            text += &format!(" (no more than {} of them, lowest first)", self.operand(most));
        }
        if let Some(limit) = named("limit") {
            let times = match self.constant_int(limit) {
                Some(1) => "once".into(),
                Some(2) => "twice".into(),
                _ => format!("{} times", self.operand(limit)),
            };
            text += &format!(" (at most {times} for each die)");
        }
        let is_atomic = name == "len" && self.is_variable(owner);
        let mut phrase = if is_atomic { Phrase::atomic(text) } else { Phrase::compound(text) };
        let roll = format!("roll {items}, and count each that shows {operands}");
        phrase.imperative = is_roll_count.then_some(roll);
        phrase
    }

    /// `.any()` or `.all()`, as a condition.
    pub fn quantifier(&mut self, list: &'a Expr, method: &str) -> String {
        let Comprehension { item, generators, condition } = &list.kind else {
            return format!("{method} of {} hold", self.operand(list));
        };
        self.collect_locals(list);
        let word = if method == "any" { "some" } else { "every" };
        let each =
            generators.iter().map(|(name, over)| format!("{word} {}", self.generator(name, over)));
        let mut domain = join_list(each.collect::<Vec<_>>(), "and");
        domain.extend(condition.iter().map(|only| format!(" where {}", self.condition(only))));
        format!("(for {domain}, {})", self.condition(item))
    }
}

/// Whether it is a dice expression followed only by postfix methods.
fn is_direct_roll(expr: &Expr) -> bool {
    matches!(strip_brackets(without_postfix_methods(expr)).kind, Dice { .. })
}

fn without_postfix_methods(mut expr: &Expr) -> &Expr {
    while let Call(callee, _) = &strip_brackets(expr).kind
        && let Field(owner, method) = &callee.kind
        && POSTFIX_METHODS.contains(&&*method.text)
    {
        expr = owner;
    }
    expr
}
