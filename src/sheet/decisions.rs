//! Renders decisions and goals as English: `red chooses "charge"` is "red chooses “charge”".

use super::grammar::with_predicate;
use super::names::possessive;
use super::phrases::Phrase;
use super::writer::Writer;
use crate::check::{name_of, strip_brackets, walk};
use crate::program::Type;
use crate::source::english::join_list;
use crate::syntax::tree::{Decision, Expr, ExprKind::*, Goal, GoalKind, UnaryOperator};

/// A larger enum is named, and its words are left to its own entry.
const MAX_WORDS_LISTED: usize = 8;

impl<'a> Writer<'a> {
    pub fn render_goal(&mut self, goal: &'a Goal) -> String {
        let (player, objective) = (self.term(&goal.player), strip_brackets(&goal.objective));
        // Only here do `result` and its fields read as variables.
        let outer = (self.locals.clone(), std::mem::take(&mut self.aliases));
        self.aliases.insert("result", "the result");
        walk(objective, &mut |part| {
            let is_outcome = |name: &&str| {
                self.definition_of(part).is_none() && !self.modules.model.symbols.has_word(name)
            };
            let name = name_of(part).filter(is_outcome);
            self.locals.extend(name);
        });
        let aim = match (goal.kind, &objective.kind) {
            (GoalKind::Most, _) => {
                format!("to make {} as high as possible, on average", self.term(objective))
            }
            (GoalKind::Least, _) => {
                format!("to make {} as low as possible, on average", self.term(objective))
            }
            (_, Name(name)) if name == "result" => "for the best chance of a yes".into(),
            (_, Name(_)) => format!("for the best chance of a yes for {}", self.text(objective)),
            (_, Unary(UnaryOperator::Not, flag)) if name_of(flag).is_some() => {
                format!("for the best chance of a no for {}", self.text(flag))
            }
            _ => format!("for the best chance that {}", self.condition(objective)),
        };
        (self.locals, self.aliases) = outer;
        let others = if player == "you" { "" } else { "; any other player wants the opposite" };
        format!("{}{others}", with_predicate(&player, &format!("plays {aim}"), true))
    }

    /// A decision as a value, and as a step of its own.
    pub fn render_decision(&mut self, decision: &'a Decision) -> Phrase {
        let (player, label) = (self.term(&decision.player), &decision.label.text);
        let (text, offer) = match &decision.options {
            None => (
                format!("yes if {}", self.decision_predicate(decision, true)),
                format!("“{label}”, yes or no{}", self.render_habit(decision)),
            ),
            Some(options) => {
                let options = self.render_options(strip_brackets(options));
                let offer = format!("“{label}” from {options}{}", self.render_habit(decision));
                (format!("{} choice of {offer}", possessive(&player)), offer)
            }
        };
        let mut phrase = Phrase::compound(text);
        phrase.imperative = Some(with_predicate(&player, &format!("chooses {offer}"), true));
        phrase
    }

    /// A yes-or-no decision as a condition, or its negation unless `holds`.
    pub fn decision_predicate(&mut self, decision: &'a Decision, holds: bool) -> String {
        let predicate = format!("chooses “{}”{}", decision.label.text, self.render_habit(decision));
        with_predicate(&self.term(&decision.player), &predicate, holds)
    }

    /// " (usually 1)", or nothing if there is no habit.
    fn render_habit(&mut self, decision: &'a Decision) -> String {
        let Some(habit) = decision.habit.as_ref().map(strip_brackets) else { return String::new() };
        match (&decision.options, &habit.kind) {
            (Some(_), _) => format!(" (usually {})", self.text(habit)),
            (None, Bool(true)) => " (usually chosen)".into(),
            (None, Bool(false)) => " (usually not chosen)".into(),
            (None, _) => format!(" (usually chosen if {})", self.condition(habit)),
        }
    }

    fn render_options(&mut self, options: &'a Expr) -> String {
        let whole_enum = self.word_of(options).and_then(|name| {
            let listed =
                self.type_of(options).and_then(|ty| self.modules.type_definition(ty.item()));
            // A script has no types on record.
            let scope = &self.modules.model.symbols[self.modules.scopes[self.module]];
            listed.or_else(|| self.modules.id(*scope.types.get(name)?))
        });
        self.needs.definitions.extend(whole_enum);
        match (&options.kind, whole_enum.map(|def| (def, &self.modules.declaration(def).ty))) {
            (Range(Some(low), Some(high)), _) => {
                format!("{} to {}", self.term(low), self.term(high))
            }
            (List(items), _) => join_list(items.iter().map(|item| self.term(item)), "or"),
            (_, Some((_, Type::Enum(ty)))) if ty.words.len() <= MAX_WORDS_LISTED => {
                join_list((0..ty.words.len() as u32).map(|at| self.lexicon.word_text(ty, at)), "or")
            }
            (_, Some((def, _))) => format!("any {}", self.title(def)),
            _ => self.text(options),
        }
    }
}
