//! Renders comparisons as English: `dp >= 4` is "DP is 4 or more".

use super::grammar::{is_plural, quote_if_clause, subject_and_verb};
use super::writer::Writer;
use crate::check::name_of;
use crate::program::Type;
use crate::source::english::join_list;
use crate::syntax::tree::ComparisonOperator::*;
use crate::syntax::tree::{ComparisonOperator as Comparison, Expr, ExprKind::*};

/// More words than this are easier to read as "or higher".
const MAX_WORDS_LISTED: usize = 4;

impl<'a> Writer<'a> {
    pub fn comparison(
        &mut self,
        left: &'a Expr,
        comparison: Comparison,
        right: &'a Expr,
    ) -> String {
        let is_sum =
            name_of(left).and_then(|name| self.bindings.get(name)).is_some_and(|x| x.is_sum);
        let subject = if is_sum { self.text(left) } else { self.term(left) };
        let has_plural_subject =
            self.type_of(left).is_none() && self.is_variable(left) && is_plural(&subject);
        let not = if comparison == NotEqual { "not " } else { "" };
        let rest = match comparison {
            Equal | NotEqual if self.is_variable(right) => {
                format!("{not}the same as {}", self.term(right))
            }
            Equal | NotEqual => format!("{not}{}", self.complement(right)),
            _ => self.relation(comparison, right, Some(left)),
        };
        let verb = if has_plural_subject { "are" } else { "is" };
        format!("{} {rest}", subject_and_verb(&subject, verb))
    }

    /// A value that follows "is".
    pub fn complement(&mut self, value: &'a Expr) -> String {
        let text = self.term(value);
        if self.word_of(value).is_some() { quote_if_clause(text) } else { text }
    }

    /// What follows "is": "4 or more", "not cavalry". `subject` is what is being compared.
    pub fn relation(&mut self, how: Comparison, with: &'a Expr, subject: Option<&Expr>) -> String {
        let is_ranking = !matches!(how, Equal | NotEqual);
        let ranked = subject.into_iter().chain([with]).find(|x| self.enum_of(x).is_some());
        let ranked = ranked.filter(|_| is_ranking);
        if let Some(words) = ranked.and_then(|ranked| self.matching_words(how, with, ranked))
            && (1..=MAX_WORDS_LISTED).contains(&words.len())
            && let Some(ty) = ranked.and_then(|ranked| self.enum_of(ranked))
        {
            let words =
                words.iter().filter_map(|word| Some(self.lexicon.word_text(ty, ty.find(word)?)));
            return join_list(words, "or");
        }
        if let Some(def) = ranked.and_then(|ranked| self.type_entry(ranked)) {
            self.needs.ordered_enums.insert(def);
            self.needs.definitions.push(def);
        }
        let value = self.term(with);
        let is_numeral = !value.contains(' ') && value.ends_with(|c: char| !c.is_alphabetic());
        match (how, ranked.is_some()) {
            (Equal, _) => value,
            (NotEqual, _) => format!("not {value}"),
            (Less, true) => format!("lower than {value}"),
            (Greater, true) => format!("higher than {value}"),
            (AtMost, true) => format!("{value} or lower"),
            (AtLeast, true) => format!("{value} or higher"),
            (Less, _) => format!("less than {value}"),
            (Greater, _) => format!("more than {value}"),
            (AtMost, _) if is_numeral => format!("{value} or less"),
            (AtLeast, _) if is_numeral => format!("{value} or more"),
            (AtMost, _) => format!("at most {value}"),
            (AtLeast, _) => format!("at least {value}"),
        }
    }

    /// The words of the enum of `of` that satisfy the comparison with the word `with`.
    pub fn matching_words(&self, how: Comparison, with: &Expr, of: &Expr) -> Option<Vec<&'a str>> {
        let (words, word) = (&self.enum_of(of)?.words, self.word_of(with)?);
        let rank = words.iter().position(|other| other == word)?;
        let matching = words.iter().enumerate().filter(|(own, _)| how.holds(own, &rank));
        Some(matching.map(|(_, word)| word.as_str()).collect())
    }

    /// What follows "is", for `in`.
    pub fn membership(&mut self, among: &'a Expr, holds: bool) -> String {
        let not = if holds { "" } else { "not " };
        let choices: Vec<_> = match (&among.kind, self.constant_value(among)) {
            (List(items), _) => items.iter().map(|item| self.complement(item)).collect(),
            (_, Some((Type::List(ty), list))) => {
                list.items().iter().map(|x| self.value_text(ty, x)).collect()
            }
            (Range(Some(_), Some(_)), _) => {
                return format!("{not}in the range {}", self.pattern(among, None));
            }
            (Range(..), _) => return format!("{not}{}", self.pattern(among, None)),
            _ => Vec::new(),
        };
        match (choices.len(), holds) {
            (0, _) => format!("{not}among {}", self.operand(among)),
            (1, _) => format!("{not}{}", choices[0]),
            (_, true) => format!("either {}", join_list(choices, "or")),
            (_, false) => format!("neither {}", join_list(choices, "nor")),
        }
    }
}

pub fn negate(comparison: Comparison) -> Comparison {
    match comparison {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => AtLeast,
        AtMost => Greater,
        Greater => AtMost,
        AtLeast => Less,
    }
}
